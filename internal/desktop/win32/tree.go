//go:build windows

package win32

import (
	"context"
	"errors"
	"strings"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/com"
	"deskhand/internal/desktop/win32/controls"
	"deskhand/internal/desktop/win32/msaa"
	"deskhand/internal/desktop/win32/shape"
	"deskhand/internal/desktop/win32/uia"
	"deskhand/internal/desktop/win32/winapi"
	"deskhand/internal/notify"
)

// inWindow runs f in one of a window's lanes, once its app has shown that it
// answers and may be reached.
func inWindow[T any](ctx context.Context, b *backend, w desktop.Window, kind string, f func(winapi.Scope) (T, error)) (T, error) {
	var zero T
	h, err := reach(w)
	if err != nil {
		return zero, err
	}
	return com.Run(ctx, &b.lanes, laneOf(h, kind), func() (T, error) {
		s := winapi.NewSender(ctx)
		if s.Send(h, winapi.WMNull, 0, 0); s.Err() != nil {
			return zero, s.Err()
		}
		value, err := f(b.scope(h))
		if _, gone := handle(w); gone != nil && (err != nil || kind == "read") {
			return zero, gone
		}
		return value, err
	})
}

func (b *backend) Tree(ctx context.Context, w desktop.Window, opts desktop.TreeOptions) (*desktop.Element, error) {
	return inWindow(ctx, b, w, "read", func(scope winapi.Scope) (*desktop.Element, error) {
		root, err := b.readAwake(ctx, w, scope, opts)
		if err != nil {
			return nil, err
		}
		if len(root.Children) == 0 {
			return nil, desktop.Unsupported.Errorf("the app tells nothing of its content to UI Automation or MSAA. " +
				"Use the picture, or ask the person to turn on the app's screen reader support")
		}
		if opts.Root != "" {
			if root = shape.Find(root, opts.Root); root == nil {
				return nil, desktop.ErrElementGone
			}
		}
		if !opts.Whole {
			shape.Showing(root)
		}
		return root, nil
	})
}

// wakeLimit is how long a browser gets to build its first tree.
const wakeLimit = time.Second

// readAwake waits for the page of a browser that has not been asked before.
func (b *backend) readAwake(ctx context.Context, w desktop.Window, scope winapi.Scope, opts desktop.TreeOptions) (*desktop.Element, error) {
	if !quirksOf(scope.Window).lazyPage {
		return b.readAll(ctx, scope, opts)
	}
	if _, woken := b.woken.LoadOrStore([2]int64{int64(w.PID), started(w.PID)}, true); woken {
		return b.readAll(ctx, scope, opts)
	}
	changed := notify.NewAlarm()
	stop, err := b.Watch(ctx, w, func(desktop.Event) { changed.Ring() })
	if err != nil {
		return nil, err
	}
	defer stop()
	waiting, cancel := context.WithTimeout(ctx, wakeLimit)
	defer cancel()
	for {
		last := waiting.Err() != nil
		if root, err := b.readAll(ctx, scope, opts); err != nil || last || hasPage(root) {
			return root, err
		}
		select {
		case <-changed:
		case <-waiting.Done():
		}
	}
}

func hasPage(root *desktop.Element) bool {
	for e := range root.All() {
		if e.Role == desktop.Document && len(e.Children) > 0 {
			return true
		}
	}
	return false
}

func (b *backend) readAll(ctx context.Context, scope winapi.Scope, opts desktop.TreeOptions) (*desktop.Element, error) {
	if !quirksOf(scope.Window).hangsAutomation {
		if client, err := b.automation(); err == nil {
			root, err := client.Tree(scope, opts, controls.MenuBar(winapi.NewSender(ctx), scope, opts.Whole))
			if !errors.Is(err, uia.ErrEmpty) {
				return root, err
			}
		}
	}
	return controls.Tree(ctx, scope, opts)
}

func (b *backend) Inspect(ctx context.Context, w desktop.Window, ref desktop.Ref) (*desktop.Element, error) {
	cell, madeUp := shape.FirstCell(ref)
	return inWindow(ctx, b, w, "read", func(scope winapi.Scope) (*desktop.Element, error) {
		l, err := b.find(ctx, scope, cell)
		if err != nil {
			return nil, err
		}
		defer l.close()
		if madeUp {
			return shape.RowOf(l.Element), nil
		}
		return l.Element, nil
	})
}

func (b *backend) Act(ctx context.Context, w desktop.Window, ref desktop.Ref, a desktop.Action, text string) error {
	_, err := inWindow(ctx, b, w, "act", func(scope winapi.Scope) (any, error) {
		l, err := b.find(ctx, scope, ref)
		if err != nil {
			return nil, err
		}
		defer l.close()
		// Whoever asked may have given up while the element was read.
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		return nil, keepInPlace(scope.Window, func() error {
			if err := l.act(a, text); err != nil {
				return err
			}
			_ = drain(winapi.NewSender(ctx), scope.Window) // It is done even if the app is now busy.
			return nil
		})
	})
	return err
}

// A live element has just been read again by one of the three sources.
type live struct {
	*desktop.Element
	act   func(desktop.Action, string) error
	close func()
}

func (b *backend) find(ctx context.Context, scope winapi.Scope, ref desktop.Ref) (*live, error) {
	switch {
	case strings.HasPrefix(string(ref), uia.Prefix):
		return b.findAutomated(ctx, scope, ref)
	case strings.HasPrefix(string(ref), controls.Prefix):
		return b.findControl(ctx, scope, ref)
	case strings.HasPrefix(string(ref), msaa.Prefix):
		if l := msaa.Find(scope, ref); l != nil {
			return &live{l.Element, l.Act, l.Close}, nil
		}
	}
	return nil, desktop.ErrElementGone
}

func (b *backend) findControl(ctx context.Context, scope winapi.Scope, ref desktop.Ref) (*live, error) {
	l, err := controls.Find(ctx, scope, ref)
	if err != nil {
		return nil, err
	}
	if l == nil {
		return nil, desktop.ErrElementGone
	}
	return &live{Element: l.Element, close: func() {}, act: func(a desktop.Action, text string) error {
		if a&l.Actions == desktop.Focus {
			b.focusControl(scope.Window, l.Window)
			return nil
		}
		return l.Act(a, text)
	}}, nil
}

// findAutomated prefers a classic control's own messages to the patterns that UI
// Automation puts over them, which take the focus and cannot insert.
func (b *backend) findAutomated(ctx context.Context, scope winapi.Scope, ref desktop.Ref) (*live, error) {
	client, err := b.automation()
	if err != nil {
		return nil, desktop.ErrElementGone
	}
	l, err := client.Find(scope, ref)
	if err != nil {
		return nil, err
	}
	found := &live{l.Element, l.Act, l.Close}
	controlRef, classic := controls.Ref(l.Window)
	if !classic {
		return found, nil
	}
	control, err := b.findControl(ctx, scope, controlRef)
	if err != nil || control.Role != l.Role {
		return found, nil //nolint:nilerr // The patterns still serve.
	}
	merged := *l.Element
	merged.Actions |= control.Actions
	if l.Role == desktop.Textbox && !l.State.Has(desktop.Password) {
		merged.Value, merged.Caret, merged.End = control.Value, control.Caret, control.End
		merged.State |= control.State & (desktop.Multiline | desktop.Partial | desktop.Password)
	}
	found.Element, found.act = &merged, func(a desktop.Action, text string) error {
		if control.Actions.Has(a) {
			return control.act(a, text)
		}
		return l.Act(a, text)
	}
	return found, nil
}
