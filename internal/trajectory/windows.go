package trajectory

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
)

// titleMarks are what apps add to a title for unsaved changes and unread items.
var titleMarks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[*•●]|(^|\s)[(\[][0-9][0-9,.+]*[)\]](\s|$)`) })

func unmarked(title string) string {
	return strings.Join(strings.Fields(titleMarks().ReplaceAllString(title, " ")), " ")
}

// Windows finds the windows that stand for a recording's. The zero value is ready.
type Windows struct {
	chosen map[desktop.WindowID]desktop.WindowID
}

// Find returns the open window that stands for a recorded one: the one chosen
// before, or the app's only one with that title. Marks such as "*" and "(3)" may
// differ. Any other number may be what tells two documents apart.
func (ws *Windows) Find(recorded Window, open []desktop.Window) (desktop.Window, error) {
	if i := slices.IndexFunc(open, func(w desktop.Window) bool { return w.ID == ws.chosen[recorded.ID] && w.App == recorded.App }); i >= 0 {
		return open[i], nil
	}
	own := slices.DeleteFunc(slices.Clone(open), func(w desktop.Window) bool {
		return w.App != recorded.App || (w.Kind == desktop.DialogWindow) != recorded.Dialog
	})
	for _, plain := range []func(string) string{strings.TrimSpace, unmarked} {
		switch found := slices.DeleteFunc(slices.Clone(own), func(w desktop.Window) bool { return plain(w.Title) != plain(recorded.Title) }); len(found) {
		case 0:
		case 1:
			if ws.chosen == nil {
				ws.chosen = map[desktop.WindowID]desktop.WindowID{}
			}
			ws.chosen[recorded.ID] = found[0].ID
			return found[0], nil
		default:
			return desktop.Window{}, desktop.AmbiguousWindow.Errorf("%d windows are like %s. Close all but one", len(found), outline.Quote(recorded.Title, 200))
		}
	}
	var others strings.Builder
	for _, w := range own {
		others.WriteString("\n" + outline.Window(w))
	}
	return desktop.Window{}, desktop.NotFound.Errorf("%s has no window like %s. Open it first%s", outline.Quote(recorded.App, 60), outline.Quote(recorded.Title, 200), &others)
}
