package tools

import (
	"context"
	"fmt"
	"strings"

	"deskhand/internal/driver"
	"deskhand/internal/outline"
)

func screenTools() []*tool {
	return []*tool{
		define[screenNow](tool{sets: inScreen, Name: "screen_now", ReadOnly: true,
			Description: "Read what the person is looking at: the front window's app, title, URL, selection and text."}),
	}
}

type screenNow struct {
	Shot bool `json:"shot" doc:"Add a picture."`
}

func (a screenNow) run(ctx context.Context, c *call) (Reply, error) {
	r, err := c.driver.Front(ctx, c.who, driver.FrontOptions{Selection: true, Picture: a.Shot})
	if err != nil {
		return Reply{}, err
	}
	c.record.Window, c.record.Picture = r.Window, r.Picture
	var b strings.Builder
	b.WriteString(outline.DataWarning + "\n" + windowLine(r.Window))
	if r.Picture != nil {
		fmt.Fprintf(&b, " picture=%dx%d", r.Picture.Size.X, r.Picture.Size.Y)
	}
	b.WriteString("\n")
	for _, f := range []struct {
		name, text string
		limit      int
	}{
		{"app_id", r.Window.AppID, 200}, {"url", r.URL, 1000}, {"skipped", strings.Join(r.Skipped, ", "), 200}, {"selection", r.Selection, 3000},
	} {
		if f.text != "" && (f.name != "app_id" || !strings.EqualFold(f.text, r.Window.App)) {
			b.WriteString(f.name + "=" + outline.Quote(f.text, f.limit) + "\n")
		}
	}
	b.WriteString(why("picture", r.NoPicture) + why("text", r.NoTree))
	b.WriteString(quotedLines(r.Text, outlineBudget-b.Len()))
	return Reply{Text: b.String()}.with(r.Picture), nil
}

// quotedLines writes screen text line by line, each in quotes, within about budget bytes.
func quotedLines(text string, budget int) string {
	var b strings.Builder
	for rest := text; rest != ""; {
		line, next, _ := strings.Cut(rest, "\n")
		quoted := outline.Quote(line, 4000)
		if b.Len()+len(quoted) > budget {
			fmt.Fprintf(&b, "… cut: %s more characters did not fit\n", outline.Count(len([]rune(rest))))
			break
		}
		if rest = next; strings.TrimSpace(line) != "" {
			b.WriteString(quoted + "\n")
		}
	}
	return b.String()
}
