package tools

import (
	"fmt"
	"strings"

	"deskhand/internal/desktop"
	"deskhand/internal/driver"
	"deskhand/internal/outline"
	"deskhand/internal/picture"
)

// How many bytes a reply may have, and how many of them an outline, an action's changes
// or the list of a window's dialogs.
const (
	maxReply      = 19_900
	outlineBudget = 18_000
	changesBudget = 6_000
	dialogsBudget = 1_200
)

// A Reply is a tool's result.
type Reply struct {
	Text    string
	Image   []byte
	MIME    string // of Image
	IsError bool   // Text starts with a refusal code
}

// Refuse returns the reply for an error.
func Refuse(err error) Reply {
	return Reply{Text: desktop.AsRefusal(err).Error(), IsError: true}.clipped()
}

func say(format string, args ...any) (Reply, error) {
	return Reply{Text: fmt.Sprintf(format, args...)}, nil
}

func (r Reply) with(p *picture.Picture) Reply {
	if p != nil {
		r.Image, r.MIME = p.Data, p.MIME
	}
	return r
}

// clipped keeps the reply within its limit, in whole lines.
func (r Reply) clipped() Reply {
	r.Text = strings.TrimRight(r.Text, "\n")
	if len(r.Text) > maxReply {
		end := strings.LastIndexByte(r.Text[:maxReply-100], '\n')
		if end < 0 {
			end = maxReply - 100
		}
		r.Text = strings.ToValidUTF8(r.Text[:end], "") + "\n… " + outline.Count(len(r.Text)-end) + " more bytes did not fit: ask for less"
	}
	return r
}

// why returns the reason that a half of an observation is missing.
func why(half string, err error) string {
	if err == nil {
		return ""
	}
	return "no " + half + ": " + desktop.AsRefusal(err).Cause.Error() + "\n"
}

func windowLine(w desktop.Window) string {
	if w.Modal {
		return outline.Window(w) + " modal"
	}
	return outline.Window(w)
}

// report writes what changed. The changes of the window named main need no heading.
func (c *call) report(r driver.Report, main desktop.WindowID) string {
	var b strings.Builder
	for i, s := range r {
		switch {
		case s.Kind != 0:
			b.WriteString(string(s.Kind) + " " + windowLine(s.Window) + "\n")
		case s.Window.ID != main || i > 0:
			b.WriteString("in " + windowLine(s.Window) + "\n")
		}
		budget := min(changesBudget, outlineBudget-b.Len())
		b.WriteString(c.print.Changes(s.Changes, budget) + c.print.Outline(s.Lines, budget))
	}
	return b.String()
}
