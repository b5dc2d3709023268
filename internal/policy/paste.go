package policy

import (
	"strings"

	"deskhand/internal/desktop"
)

// pasteWords start the label of a control that pastes.
var pasteWords = []string{"paste", "粘贴", "选择性粘贴", "貼上", "coller", "collage", "einfügen", "pegar", "colar", "incolla", "貼り付け", "ペースト", "вставить", "붙여넣기"}

// Pastes reports whether activating e pastes the clipboard.
func Pastes(e *desktop.Element) bool {
	if e.Role != desktop.MenuItem && e.Role != desktop.Button || e.State.Has(desktop.Disabled) {
		return false
	}
	name := strings.ToLower(strings.TrimSpace(e.Name))
	for _, word := range pasteWords {
		if rest, ok := strings.CutPrefix(name, word); ok && (rest == "" || rest[0] < 'a' || rest[0] > 'z') {
			return true
		}
	}
	return false
}

// ChordPastes returns the selections that a chord may paste. tree is the window
// that gets it, and may be nil: in an open menu a plain key can choose Paste.
func ChordPastes(c desktop.Chord, tree *desktop.Element) []desktop.Selection {
	clipboard := []desktop.Selection{desktop.ClipboardSelection}
	switch {
	case c.Key == "v" && c.Mods.Has(desktop.Ctrl|desktop.Meta):
		return clipboard
	case c.Key == desktop.KeyInsert && c.Mods.Has(desktop.Shift):
		return append(clipboard, desktop.PrimarySelection) // Terminals paste the primary selection.
	}
	_, mnemonic := c.Key.Rune()
	activates := c.Key == desktop.KeyReturn || c.Key == desktop.KeySpace
	for e := range tree.All() {
		current := e.State.Has(desktop.Focused | desktop.Selected)
		if (mnemonic && e.Role == desktop.MenuItem || activates && current) && !e.State.Has(desktop.Offscreen) && Pastes(e) {
			return clipboard
		}
	}
	return nil
}

// ForeignPaste is the refusal to paste what the agent did not copy.
func ForeignPaste() error {
	return desktop.Protected.Errorf("this would paste something that the agent did not copy itself, which may be the person's secret. Use type_text")
}

// Chord refuses a chord that the desktop would take in place of the window.
func Chord(c desktop.Chord) error {
	hint := "Use a chord that the app itself handles"
	if c.Mods.Has(desktop.Meta) {
		hint = "Outside macOS, apps use ctrl for their shortcuts"
	}
	return desktop.Protected.Errorf("the desktop, not the window, would take %s. %s", c, hint)
}
