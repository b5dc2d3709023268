package driver

import (
	"context"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/policy"
)

// promptFlicker is how long a prompt may be missing from a tree and still be there.
// Firefox's has been seen to be missing from one read soon after it opened.
const promptFlicker = time.Second

func (c *call) notePrompt(s *snapshot) {
	if policy.Prompt(s.window, s.tree) == nil {
		return
	}
	t := c.tracker(s.window)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.prompted = time.Now()
}

// recallWarily is recall, but does not believe at once that a prompt has gone.
func (c *call) recallWarily(ctx context.Context, w desktop.Window) (*snapshot, error) {
	s, err := c.recall(ctx, w)
	if err != nil {
		return nil, err
	}
	t := c.tracker(w)
	t.mu.Lock()
	doubt := time.Until(t.prompted.Add(promptFlicker))
	t.mu.Unlock()
	if doubt <= 0 || policy.Prompt(w, s.tree) != nil {
		return s, nil
	}
	if err := desktop.Pause(ctx, doubt); err != nil {
		return nil, err
	}
	return c.read(ctx, w)
}
