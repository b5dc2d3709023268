package driver

import (
	"context"
	"errors"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
)

// How long an app may take over a round trip, how long if it failed the last one,
// and how long over a whole tree.
const (
	patience      = 1500 * time.Millisecond
	patienceAgain = 250 * time.Millisecond
	patienceTree  = 20 * time.Second
)

// A snapshot is one read of a window, with its secrets removed. It never changes.
type snapshot struct {
	window  desktop.Window
	at      moment // when the read began, if it is of all that is showing
	began   time.Time
	tree    *desktop.Element
	noTree  error // why tree is nil
	lines   []outline.Line
	secrets []desktop.Ref // the protected fields that are showing
}

// focused returns the innermost element that has the focus, or nil.
func (s *snapshot) focused() *desktop.Element {
	var found *desktop.Element
	for e := range s.tree.All() {
		if e.State.Has(desktop.Focused) && (found == nil || !found.State.Has(desktop.Password)) {
			found = e
		}
	}
	return found
}

// web reports whether the window shows a web page. Another process than the one
// that answers round trips then makes its content.
func (s *snapshot) web() bool {
	for e := range s.tree.All() {
		if e.Role == desktop.Document && e.URL != "" {
			return true
		}
	}
	return false
}

// ping makes sure that w's app is answering and has dealt with what it was sent.
func (c *call) ping(ctx context.Context, w desktop.Window) error {
	t := c.tracker(w)
	t.mu.Lock()
	wait := patience
	if t.frozen {
		wait = patienceAgain
	}
	t.mu.Unlock()
	err := c.pingFor(ctx, w, wait)
	t.mu.Lock()
	t.frozen = errors.Is(err, desktop.NotResponding)
	t.mu.Unlock()
	return err
}

func (c *call) pingFor(ctx context.Context, w desktop.Window, wait time.Duration) error {
	return within(ctx, w, wait, func(ctx context.Context) error {
		for _, p := range c.Pingers {
			if err := p.Ping(ctx, w); err != nil {
				return err
			}
		}
		return nil
	})
}

// within gives w's app a time for what ask asks of it.
func within(ctx context.Context, w desktop.Window, wait time.Duration, ask func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	err := ask(limited)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return desktop.NotResponding.Errorf("the app of window %d is frozen or busy. Try again later", w.ID)
	}
	return err
}

// readTree reads a part of w, or all of it, and passes it through the gate.
func (c *call) readTree(ctx context.Context, w desktop.Window, opts desktop.TreeOptions) (*snapshot, error) {
	return c.readAdmitted(ctx, w, opts, c.rules.Frames) // A search also reaches frames that are out of view.
}

func (c *call) readAdmitted(ctx context.Context, w desktop.Window, opts desktop.TreeOptions, admit func(*desktop.Element) error) (*snapshot, error) {
	t := c.tracker(w)
	s := &snapshot{window: w, began: time.Now()}
	err := c.lacks("accessibility trees")
	if c.Trees != nil {
		err = within(ctx, w, patienceTree, func(ctx context.Context) (err error) {
			s.tree, err = c.Trees.Tree(ctx, w, opts)
			return err
		})
	}
	if errors.Is(err, desktop.Unsupported) || errors.Is(err, desktop.PermissionMissing) {
		s.tree, s.noTree = nil, err
	} else if err != nil {
		return nil, c.orGone(ctx, w, err)
	}
	if err := admit(s.tree); err != nil {
		return nil, err
	}
	t.mu.Lock()
	s.secrets = t.secrets.Scrub(s.tree)
	t.mu.Unlock()
	s.lines = outline.Build(s.tree)
	return s, nil
}

// orGone returns err, unless the reason for it is that w has closed.
func (c *call) orGone(ctx context.Context, w desktop.Window, err error) error {
	if err == nil {
		return nil
	}
	if windows, listErr := c.Windows.Windows(ctx); listErr == nil {
		if _, open := windowByID(windows, w.ID); !open {
			return gone(w.ID)
		}
	}
	return err
}

// read reads what is showing in w. The caller holds w's tracker, or ends when its watch does.
func (c *call) read(ctx context.Context, w desktop.Window) (*snapshot, error) {
	t := c.tracker(w)
	_, at := t.events.restart(moment{})
	s, err := c.readAdmitted(ctx, w, desktop.TreeOptions{}, func(tree *desktop.Element) error { return c.rules.Content(w, tree) })
	if err != nil {
		return nil, err
	}
	if err := c.index(w, s.lines); err != nil {
		return nil, err
	}
	c.notePrompt(s)
	s.at = at
	t.keep(s)
	return s, nil
}

// inspect reads one element in full, with its secret removed if it has one.
func (c *call) inspect(ctx context.Context, w desktop.Window, ref desktop.Ref) (e *desktop.Element, err error) {
	err = within(ctx, w, patience, func(ctx context.Context) (err error) {
		e, err = c.Trees.Inspect(ctx, w, ref)
		return err
	})
	if err != nil {
		return nil, c.orGone(ctx, w, err)
	}
	t := c.tracker(w)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.secrets.Scrub(e)
	return e, nil
}
