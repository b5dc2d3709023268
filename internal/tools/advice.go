package tools

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"sync"

	"deskhand/internal/desktop"
)

// advise puts a refusal's next step in terms of what the client can call.
func (c *call) advise(err error) error {
	r := desktop.AsRefusal(err)
	cause := r.Cause.Error()
	if errors.Is(err, desktop.BackgroundUnavailable) {
		first, rest, _ := strings.Cut(cause, "\n")
		cause = strings.TrimSuffix(first, ".") + ". " + c.foregroundAdvice() + "\n" + rest
	}
	if c.record.Tool == computerUseName {
		cause = inWindowTerms(cause)
	}
	return r.Code.Errorf("%s", cause)
}

func (c *call) foregroundAdvice() string {
	const borrows = ` "foreground", which borrows the person's focus`
	switch {
	case c.record.Tool == "replay_trajectory":
		return "Call bring_to_front, then do the turns from this one on"
	case c.record.Tool == "run_steps":
		return "Send the steps from this one on with delivery_mode" + borrows
	case c.Info.Name == qwenBuiltIn:
		return "Call bring_to_front, then send it again"
	case c.record.Tool == computerUseName:
		return "Send it again with deliveryMode" + borrows
	default:
		return "Send it again with delivery_mode" + borrows
	}
}

// windowTerms are computer_use's words for the other tools and their arguments.
var windowTerms = map[string]string{
	"list_windows": "windows", "get_window_state": "observe", "press_key": "the action key", "type_text": "the action type",
	"window_id": "windowId", "element_index": "elementToken",
}

var quoteOrName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(\\.|[^"\\])*"|[a-z]+(_[a-z]+)+`) })

// inWindowTerms rewords text for computer_use, and leaves what it quotes alone.
func inWindowTerms(text string) string {
	return quoteOrName().ReplaceAllStringFunc(text, func(s string) string { return cmp.Or(windowTerms[s], s) })
}
