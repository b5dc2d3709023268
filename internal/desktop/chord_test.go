package desktop_test

import (
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"deskhand/internal/desktop"
)

var chords = map[string]string{
	"return": "return", "Enter": "return", "ESC": "escape", " ": "space", "ArrowUp": "up", "F12": "f12", "f": "f", "7": "7", "é": "é", "界": "界",
	"Page Up": "pageup", "page-down": "pagedown", "Page_Down": "pagedown", "PgUp": "pageup", "BackSpace": "backspace", "Ins": "insert",
	"A": "shift+a", "Ж": "shift+ж", "Ctrl+S": "ctrl+s", "shift + Control + s": "ctrl+shift+s", "option+Super+fn+tab": "alt+cmd+fn+tab",
	"+": "+", "-": "-", "_": "_", "ctrl++": "ctrl++", "ctrl+plus": "ctrl++", "ctrl+-": "ctrl+-", "ctrl+ ": "ctrl+space",

	"": "", "ctrl": "", "ctrl+": "", "++": "", "+a": "", "a+b": "", "hyper+a": "", "ab": "", "f0": "", "f25": "", "f01": "", "\n": "", "\x00": "", "\xff": "",
	"İ": "", // No key with shift gives it: its small letter is the i of I.
}

func TestChordIsReadAsPeopleWriteIt(t *testing.T) {
	for text, want := range chords {
		if c, err := desktop.ParseChord(text); c.String() != want || errors.Is(err, desktop.InvalidArguments) != (want == "") {
			t.Errorf("%q gave %q and %v, want %q", text, c, err, want)
		}
	}
}

func TestOrderAndCaseOfModifiersDoNotMatter(t *testing.T) {
	names := map[string]desktop.Modifier{"ctrl": desktop.Ctrl, "ALT": desktop.Alt, "Option": desktop.Alt, "shift": desktop.Shift, "Cmd": desktop.Meta, "fn": desktop.Fn}
	rapid.Check(t, func(t *rapid.T) {
		held := rapid.SliceOfN(rapid.SampledFrom([]string{"ctrl", "ALT", "Option", "shift", "Cmd", "fn"}), 1, 6).Draw(t, "held")
		key := rapid.StringMatching(`[!-~]|f[1-9]|PageUp|Return`).Draw(t, "key")
		want := desktop.Chord{Key: desktop.Key(strings.ToLower(key))}
		for _, name := range held {
			want.Mods |= names[name]
		}
		if got, err := desktop.ParseChord(strings.Join(append(held, key), "+")); err != nil || got != want {
			t.Fatalf("got %v and %v, want %v", got, err, want)
		}
	})
}

func FuzzChord(f *testing.F) {
	for text := range chords {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := desktop.ParseChord(text)
		if err != nil {
			if !errors.Is(err, desktop.InvalidArguments) || len(err.Error()) > 1000 || strings.Contains(err.Error(), "\n") {
				t.Fatalf("the refusal is %q", err)
			}
		} else if again, err := desktop.ParseChord(c.String()); err != nil || again != c {
			t.Fatalf("%q is %q, which is %q: %v", text, c, again, err)
		}
	})
}
