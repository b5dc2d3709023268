//go:build windows

package win32

import (
	"strings"

	"deskhand/internal/desktop/win32/winapi"
)

// A posting is a kind of posted input.
type posting uint8

const (
	postedPointer posting = 1 << iota
	postedKeys
	postedChords

	postedAnything = postedPointer | postedKeys | postedChords
)

// quirks says how the windows of one framework differ.
type quirks struct {
	classPrefix, framework string
	// ignores is the posted input that it accepts and drops.
	ignores posting
	// hangsAutomation means that a request for the whole subtree may never end.
	hangsAutomation bool
	// lazyPage means that it builds the tree of a page only once it has been asked.
	lazyPage bool
}

var frameworks = []quirks{
	// These read the real pointer and keyboard, or take keys only while active.
	{classPrefix: "Chrome_", framework: "Chromium", ignores: postedAnything, lazyPage: true},
	{classPrefix: "Mozilla", framework: "Firefox", ignores: postedAnything, lazyPage: true},
	{classPrefix: "HwndWrapper", framework: "WPF", ignores: postedAnything},
	{classPrefix: "Tk", framework: "Tk", ignores: postedKeys | postedChords},
	{classPrefix: "gdk", framework: "GTK", ignores: postedPointer},
	// XAML gets its input from the compositor, not from the message queue.
	{classPrefix: frameClass, framework: "UWP", ignores: postedAnything},
	{classPrefix: "Windows.UI.", framework: "UWP", ignores: postedAnything},
	{classPrefix: "WinUIDesktop", framework: "WinUI", ignores: postedAnything},
	{classPrefix: "Microsoft.UI.", framework: "WinUI", ignores: postedAnything},
	{classPrefix: "InputSiteWindowClass", framework: "WinUI", ignores: postedAnything},
	{classPrefix: "CASCADIA_HOSTING", framework: "Windows Terminal", ignores: postedAnything},
	// A sheet has a billion cells.
	{classPrefix: "SAL", framework: "LibreOffice", ignores: postedChords, hangsAutomation: true},
}

// quirksOf goes by h's own class, and then by those of the windows around it.
func quirksOf(h winapi.HWND) quirks {
	for _, class := range []string{h.Class(), h.Root().Class()} {
		for _, q := range frameworks {
			if strings.HasPrefix(class, q.classPrefix) {
				return q
			}
		}
	}
	return quirks{}
}
