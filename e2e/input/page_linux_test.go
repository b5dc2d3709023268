//go:build long

package input

import (
	"strings"
	"testing"

	"deskhand/internal/testdesk"
)

func TestFiveHundredChineseCharactersReachABusyPage(t *testing.T) {
	s := newScene(t)
	app := s.Chromium(s.Serve(`<title>Busy page</title><textarea aria-label=Notes rows=20 cols=80></textarea><script>
		const field = document.querySelector("textarea");
		field.oninput = () => { if (field.value.length >= 500) document.title = field.value; };
		setInterval(() => { for (const end = Date.now() + 40; Date.now() < end;); }, 80);
	</script>`))
	s.agent.Read(app.ID, `textbox "Notes"`)
	s.pad.Activate()
	var text strings.Builder
	for i := range rune(500) {
		text.WriteRune('一' + 7*i)
	}
	s.agent.Do("type_text", testdesk.Args{"window_id": app.ID, "role": "textbox", "name": "Notes", "text": text.String()})
	testdesk.EventuallyEqual(t, "the page's text", text.String(), func() string { got, _, _ := strings.Cut(app.Title(), " - "); return got })

	// Chromium listens to the newest keyboard alone, which is ours.
	app.Activate()
	s.Person().Type("Mine")
	s.AwaitWindow(text.String() + "Mine")
}
