//go:build linux

package x11

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
)

// A toolkit holds the quirks of the library that an app is made with. The zero
// value serves any app: it gets real events from our own keyboard.
type toolkit struct {
	// messages says that keys and the focus are better sent as messages. Those
	// carry their own modifiers, and no window manager can see them.
	messages bool
	// greedy says that its menus grab every pointer, the person's too.
	greedy bool
	// keepsKeymap says that it reads the person's keymap, whichever keyboard a key
	// came from. Others may read that of the seat that they hold.
	keepsKeymap bool
	// slowToBelieve says that it learns of the focus only after the events that came
	// with it, and asks to be activated if one of those is a press.
	slowToBelieve bool
	// slowToRemap says that it hears of a new keymap on another connection than that
	// of its keys, and so perhaps after them.
	slowToRemap bool
	// reenters says that it takes up the next key while IBus has the last, which
	// turns a text back to front.
	reenters bool
	// chordsByPlace says that it knows a chord's letter by its key, and so not on a spare one.
	chordsByPlace bool
}

// toolkits is searched in order for a file that the app has loaded.
var toolkits = []struct {
	file string
	toolkit
}{
	// Qt reads the modifiers of a real key from the person's keyboard, whichever one it came from.
	{"/libQt5XcbQpa", toolkit{messages: true, greedy: true, keepsKeymap: true, slowToBelieve: true}},
	{"/libQt6XcbQpa", toolkit{messages: true, greedy: true, keepsKeymap: true, slowToBelieve: true}},
	// GTK 4 drops every message about input.
	{"/libgtk-4.so", toolkit{keepsKeymap: true, reenters: true}},
	// This covers Firefox and LibreOffice. Some, such as AbiWord, read the keymap of the seat.
	{"/libgtk-3.so", toolkit{messages: true}},
}

// toolkitOf tells an app's toolkit from the files that its process has loaded.
// One that hides them, or runs on another machine, is taken to be greedy.
func toolkitOf(pid int) toolkit {
	if isChromium(pid) { // It also loads GTK or Qt, for the theme alone.
		return toolkit{messages: true, greedy: true, slowToRemap: true, chordsByPlace: true}
	}
	loaded, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	if err != nil {
		return toolkit{greedy: true}
	}
	for _, t := range toolkits {
		if bytes.Contains(loaded, []byte(t.file)) {
			return t.toolkit
		}
	}
	return toolkit{}
}

// isChromium reports whether a process is Chromium or built on it, as Electron
// apps are. It is cheap enough to ask of every window.
func isChromium(pid int) bool {
	program, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	if err != nil {
		return false
	}
	_, err = os.Stat(fmt.Sprintf("/proc/%d/root%s/resources.pak", pid, filepath.Dir(program)))
	return err == nil
}
