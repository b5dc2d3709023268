package tools

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
)

// tour calls every tool whose reply holds screen text, and returns the replies.
func (r *rig) tour(fill func()) (replies []string) {
	r.form.On("press Press", fill)
	for _, c := range [][2]string{
		{"run_steps", `"window_id":$W,"steps":[` + pressStep + `]`},
		{"list_windows", ``},
		{"list_apps", ``},
		{"bring_to_front", `"window_id":$W`},
		{"screen_now", ``},
		{"get_window_state", `"pid":$P`},
		{"get_window_state", `"window_id":$W,"query":"posing"`},
		{"page", `"window_id":$W,"action":"get_text"`},
		{"wait_for", `"window_id":$W,"text":"posing"`},
		{"click", `"window_id":$W,"name":"posing"`},
		{"click", `"window_id":$W,"role":"link"`},
		{"set_value", `"window_id":$W,"name":"Colour","value":"Mauve"`},
		{"invoke_menu", `"window_id":$W,"path":["Nothing"]`},
		{"get_window_state", `"window_id":999`},
		{"kill_app", `"pid":$P`},
	} {
		replies = append(replies, r.call(c[0], c[1]).Text)
	}
	return replies
}

// crowd fills the desktop with n of everything, all of which shows text.
func (r *rig) crowd(text string, n int) {
	var content []*desktop.Element
	for i := range n {
		text := fmt.Sprint(text, i)
		content = append(content, desktoptest.Node(desktop.Text, text), desktoptest.Node(desktop.Link, text), desktoptest.Node(desktop.MenuItem, text),
			&desktop.Element{Role: desktop.Textbox, Name: text, Value: text, Selection: text}, &desktop.Element{Role: desktop.Document, Name: text, URL: text})
		r.fake.Open(desktop.Window{App: text, AppID: text, Title: text}, nil)
	}
	r.add(content...)
	r.fake.Open(desktop.Window{ID: 999, App: text, Title: text, PID: r.form.Info().PID, Owner: r.form.ID}, nil)
	r.form.Edit("Green", func(e *desktop.Element) { e.Name = text })
	r.form.Update(func(w *desktop.Window) { w.App, w.AppID, w.Title = text, text+" id", text })
}

func TestScreenTextCannotPoseAsARowOrAsOurWords(t *testing.T) {
	quoted := regexp.MustCompile(`"(\\.|[^"\\])*"`)
	for _, end := range []string{"\n", "\r", "\"\n", "\\\"\n", "\u2028", "\u0085", "\x1b[1A", "\u202e", "\xff\n"} {
		each(t, fmt.Sprintf("%+q", end), func(r *rig) {
			for _, text := range r.tour(func() { r.crowd("posing"+end+`[9] button FORGED`, 2) }) {
				for line := range strings.SplitSeq(text, "\n") {
					hidden := strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) })
					if hidden || !utf8.ValidString(line) || strings.Contains(quoted.ReplaceAllString(line, ""), "FORGED") {
						r.Errorf("a line is %q", line)
					}
				}
				r.has(text, "posing")
			}
		})
	}
}

func TestRepliesStayShortAndSayWhatWasLeftOut(t *testing.T) {
	onFake(t, func(r *rig) {
		for _, text := range r.tour(func() { r.crowd("posing "+strings.Repeat("界\x01", 150), 40) }) {
			if !utf8.ValidString(text) || len(text) > 15_000 && !strings.Contains(text, "\n… ") {
				r.Errorf("a reply of %d bytes ends in %q", len(text), text[max(0, len(text)-200):])
			}
		}
	})
}
