package tools

import (
	"context"
	"strings"

	"deskhand/internal/desktop"
	"deskhand/internal/memory"
)

func memoryTools() []*tool {
	row := func(name, description string) tool {
		return tool{sets: inScreen, memory: true, Name: name, ReadOnly: true, Description: description}
	}
	return []*tool{
		define[screenTimeline](row("screen_timeline", "Where the person's time went, by app and window. Covers today unless told otherwise.")),
		define[screenSearch](row("screen_search", "Find text that the person had on screen earlier, newest first.")),
		define[screenGet](row("screen_get", "Read the whole text of a remembered screen.")),
	}
}

// recollection is the arguments that narrow a question to memory.
type recollection struct {
	Day  string `json:"day" doc:"today, yesterday or YYYY-MM-DD"`
	Last string `json:"last" doc:"Such as 30m, 2h or 7d. Wins over day."`
	App  string `json:"app" doc:"Part of its name."`
}

// recall answers from memory, as far as this client's rules let it.
func (c *call) recall(ask func(memory.View) (string, error)) (Reply, error) {
	rules, err := c.driver.Rules(c.who)
	if err != nil {
		return Reply{}, err
	}
	if !rules.Memory {
		return Reply{}, desktop.SwitchedOff.Errorf("screen memory is off. The person can turn it on at the page of `deskhand open`; screen_now works without it")
	}
	text, err := ask(c.service.Memory.View(rules))
	if note := c.service.Memory.Gap(); note != "" {
		text = strings.TrimRight(text, "\n") + "\n" + note
	}
	return Reply{Text: text}, err
}

type screenTimeline struct {
	recollection
	ByApp bool `json:"by_app" doc:"Only the totals."`
	Text  bool `json:"text" doc:"Add excerpts."`
}

func (a screenTimeline) run(ctx context.Context, c *call) (Reply, error) {
	return c.recall(func(v memory.View) (string, error) {
		line, err := v.Timeline(ctx, memory.Filter(a.recollection), memory.TimelineOptions{MaxSpans: memory.MaxListedSpans, Excerpts: a.Text && !a.ByApp})
		return line.Render(a.ByApp, outlineBudget), err
	})
}

type screenSearch struct {
	Query string `json:"query" arg:"required" doc:"Words, or parts of words, that must all occur."`
	recollection
	Limit int `json:"limit" range:"1 40" doc:"Default 10."`
}

func (a screenSearch) run(ctx context.Context, c *call) (Reply, error) {
	return c.recall(func(v memory.View) (string, error) {
		results, err := v.Search(ctx, a.Query, memory.Filter(a.recollection), a.Limit)
		return results.Render(outlineBudget), err
	})
}

type screenGet struct {
	Entry  int64 `json:"entry" arg:"required" doc:"The N of [entry N]."`
	Offset int   `json:"offset" range:"0 1000000" doc:"The character to go on from."`
}

func (a screenGet) run(ctx context.Context, c *call) (Reply, error) {
	return c.recall(func(v memory.View) (string, error) {
		entry, err := v.Get(ctx, a.Entry)
		return entry.Render(a.Offset, outlineBudget), err
	})
}
