package wayland

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"image"
	"image/color"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/freedesktop"
)

func TestAKeymapReadsBackAsItWasWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := []rune(rapid.StringMatching(`[ -~é-öЖ-я一-龥🙂]{1,200}`).Draw(t, "text"))
		written := keymapFor(text)
		if _, ok := written[text[0]]; !ok {
			t.Fatalf("the keymap lacks the first character, %q", text[0])
		}
		read := parseLayout(written.xkb(), 0).characters
		for r, s := range written {
			if read[r] != s {
				t.Fatalf("%q was put at %+v and is found at %+v", r, s, read[r])
			}
		}
	})
}

const germanAndRussian = `xkb_keycodes { <ESC> = 9; <AD01> = 24; <AD06> = 29; <LCTL> = 37; <KPMU> = 63; <CAPS> = 66; <KP7> = 79; };
xkb_symbols {
	key <ESC>  { [ Escape ] };
	key <AD01> {
		type[Group1]= "FOUR_LEVEL_SEMIALPHABETIC",
		symbols[Group1]= [ q, Q, at, Greek_OMEGA ],
		symbols[Group2]= [ Cyrillic_shorti, Cyrillic_SHORTI ]
	};
	key <AD06> { [ z, Z, U20AC ], [ 0x100043d, comma ] };
	key <LCTL> { [ Caps_Lock ] };
	key <CAPS> { [ Control_L ] };
	key <KP7>  { [ KP_Home, 7 ] };
};`

func TestALayoutIsReadGroupByGroup(t *testing.T) {
	for group, want := range []map[rune]stroke{
		{'q': {16, 0}, 'Q': {16, desktop.Shift}, '@': {16, level3}, 'z': {21, 0}, 'Z': {21, desktop.Shift}, '€': {21, level3}},
		{'н': {21, 0}, ',': {21, desktop.Shift}},
	} {
		l := parseLayout(germanAndRussian, group)
		if !maps.Equal(l.characters, want) || l.moved[29] != 58 {
			t.Errorf("group %d is %+v", group, l)
		}
	}
}

func TestSwaysBindingsAreFoundThroughVariablesBlocksAndIncludes(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"config": "set $mod Mod1\r\nset $modifier Control\n# bindsym $mod+x kill\ninclude more*\ninclude config\n" +
			"bindsym --release $mod+Shift+$left move left\nmode \"resize\" {\n  bindsym Escape mode default\n}\n" +
			"bindsym --to-code {\n  $modifier+Next workspace next\n}\nbindcode $mod+\\\n38 exec a\n",
		"more.conf": "set $left h\nbindsym $mod+exclam exec b\nbindsym XF86AudioMute exec c",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	config := newSwayConfig()
	config.include(filepath.Join(dir, "config"))
	var got []string
	for _, c := range config.bound {
		got = append(got, c.String())
	}
	if want := []string{"alt+shift+1", "alt+shift+h", "ctrl+pagedown", "alt+a"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnAppIsNamedAfterItsProgramInAFolderWithSpaces(t *testing.T) {
	program, err := os.ReadFile("/bin/sleep")
	path := filepath.Join(t.TempDir(), "My Apps", "sleep")
	if err := errors.Join(err, os.Mkdir(filepath.Dir(path), 0o700), os.WriteFile(path, program, 0o700)); err != nil {
		t.Fatal(err)
	}
	app := exec.CommandContext(t.Context(), path, "60")
	if err := app.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = app.Wait() })
	for (freedesktop.Processes{}).CommandLine(app.Process.Pid) == "" { // The kernel tells it a moment after the start.
		time.Sleep(time.Millisecond)
	}
	if got := appName(app.Process.Pid, "org.example.Other"); got != "sleep" {
		t.Errorf("it is named %q", got)
	}
}

func TestEveryFormatOfPixelsGivesTheSameColour(t *testing.T) {
	for name, pixel := range map[string][]byte{
		"XR24": {0x30, 0x20, 0x10, 0}, "XB24": {0x10, 0x20, 0x30, 0}, "BG24": {0x10, 0x20, 0x30}, "RG24": {0x30, 0x20, 0x10},
		"XR30": {0xc0, 0x00, 0x02, 0x04}, "XB30": {0x40, 0x00, 0x02, 0x0c},
	} {
		s := shape{binary.LittleEndian.Uint32([]byte(name)), 1, 2, len(pixel)}
		img, err := decode(s, append(make([]byte, len(pixel)), pixel...), true)
		if err != nil || img.RGBAAt(0, 0) != (color.RGBA{0x10, 0x20, 0x30, 0xff}) {
			t.Errorf("%s gave %v, %v", name, img, err)
		}
	}
}

const menuOverADialog = `{"outputs": [{"area": {"width": 800, "height": 600}}], "windows": [
	{"id": "back", "area": {"width": 300, "height": 300}},
	{"id": "front", "owner": "back", "modal": true, "area": {"x": 100, "y": 100, "width": 300, "height": 300}},
	{"id": "menu", "owner": "front", "popup": true, "area": {"x": 50, "y": 50, "width": 60, "height": 60}},
	{"id": "submenu", "owner": "menu", "popup": true, "area": {"x": 500, "y": 50, "width": 600, "height": 60}}]}`

func TestAPointBelongsToWhatIsOnTop(t *testing.T) {
	s, err := parseReport(menuOverADialog)
	if err != nil || len(s.panes) != 2 || s.panes[0].Owner != s.panes[1].ID {
		t.Fatalf("got %+v, %v", s, err)
	}
	for at, want := range map[image.Point][]string{
		{10, 10}: {"back"}, {60, 60}: {"front"}, {200, 200}: {"front"}, {510, 60}: {"front"}, {450, 450}: nil, {900, 60}: nil,
	} {
		var got []string
		for _, p := range s.panes {
			if s.shows(p, at) {
				got = append(got, p.handle)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%v shows %q, want %q", at, got, want)
		}
	}
}

func FuzzIPC(f *testing.F) {
	var seed bytes.Buffer
	_ = writeIPC(&seed, ipcTree, `{"nodes": [null, {"rect": {"width": 9, "height": 9}, "nodes": [{"floating_nodes": [{"shell": "x", "window": 1}]}]}]}`)
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		_, payload, err := readIPC(bytes.NewReader(data))
		var root node
		if err != nil || json.Unmarshal(payload, &root) != nil {
			return
		}
		for _, o := range sceneOf(&root).outputs {
			if o.scale <= 0 || o.area.Empty() {
				t.Errorf("an output is %+v", o)
			}
		}
	})
}

func FuzzReport(f *testing.F) {
	f.Add(menuOverADialog)
	f.Add(`{"windows": [{"id": "a", "owner": "a", "popup": true}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := parseReport(text); err == nil && slices.ContainsFunc(s.panes, func(p pane) bool { return p.ID == 0 || p.App == "" }) {
			t.Errorf("a window lacks its id or app: %+v", s.panes)
		}
	})
}

func FuzzLayout(f *testing.F) {
	f.Add(germanAndRussian, 1)
	f.Fuzz(func(t *testing.T, text string, group int) {
		for r, s := range parseLayout(text, group).characters {
			if s.code <= 0 {
				t.Errorf("%q is at %+v", r, s)
			}
		}
	})
}

func FuzzSwayConfig(f *testing.F) {
	f.Add("set $m Mod1\nbindsym {\n$m+a x\n}\n}\nbindcode 38 y\ninclude z")
	f.Fuzz(func(t *testing.T, text string) {
		config := newSwayConfig()
		if config.parse(text, func(string) {}); slices.ContainsFunc(config.bound, func(c desktop.Chord) bool { return c.Key == "" }) {
			t.Errorf("a binding has no key: %v", config.bound)
		}
	})
}

func FuzzPixels(f *testing.F) {
	f.Add(uint32(formatXRGB), 2, 1, 8, make([]byte, 8))
	f.Fuzz(func(t *testing.T, format uint32, width, height, stride int, pix []byte) {
		if img, err := decode(shape{format, width, height, stride}, pix, false); err == nil && img.Rect.Size() != image.Pt(width, height) {
			t.Errorf("the picture is %v", img.Rect)
		}
	})
}
