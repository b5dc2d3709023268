package policy

import (
	"testing"

	"deskhand/internal/desktop"
)

func TestAPrivateWindowIsKnownInAnyLanguageAndAPageAboutOneIsNot(t *testing.T) {
	const page = "Incognito — Mozilla Firefox (tips) in Chrome (2)"
	for added, private := range map[string]bool{
		" - Chromium":                            false,
		" - Google Chrome - Ada (Work)":          false,
		" — Mozilla Firefox":                     false,
		" — Original profile — Mozilla Firefox":  false,
		" - Chromium (Incognito)":                true,
		" – Google Chrome (Ανώνυμη περιήγηση)":   true,
		" — Mozilla Firefox (yksityinen selaus)": true,
		" — Mozilla Firefox privat surfning":     true,
		" — Ιδιωτική περιήγηση Mozilla Firefox":  true,
		" — Mozilla Firefox 隐私浏览":                true,
	} {
		tree := &desktop.Element{Role: desktop.Frame, Name: page + added, Children: []*desktop.Element{{Role: desktop.Document, Name: page}}}
		if err := Remember(desktop.Window{App: "firefox", Title: tree.Name}, tree); (err != nil) != private {
			t.Errorf("%q: %v", added, err)
		}
	}
}
