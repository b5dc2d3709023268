// Package selftest tries every ability of a back end on two windows of its own,
// and believes only what those windows say that they received. It is how a
// person checks deskhand on a system that its own tests never ran on.
package selftest

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"deskhand/internal/desktop"
)

// patience is how long one step may take.
const patience = 20 * time.Second

// A test is one run.
type test struct {
	*desktop.Backend
	command func() *exec.Cmd
	// The bystander lies over the target and has the focus, as the person's own window would.
	target, bystander *child
}

// A step tries one ability, and may return a detail.
type step struct {
	ability string
	try     func(context.Context) (string, error)
}

// Run takes the focus for a few seconds and then gives it back. command returns
// a process that calls [ShowWindow].
func Run(ctx context.Context, b *desktop.Backend, command func() *exec.Cmd) Report {
	t := &test{Backend: b, command: command}
	report := Report{System: runtime.GOOS + "/" + runtime.GOARCH, Backend: b.Name}
	for _, checker := range b.Checkers {
		report.Checks = append(report.Checks, checker.Checks(ctx, false)...)
	}
	before, _ := b.Windows.Windows(ctx) // The first step reports a failure.
	defer t.finish(context.WithoutCancel(ctx), before)
	for i, s := range t.steps() {
		result := s.run(ctx)
		if report.Results = append(report.Results, result); i == 0 && result.Outcome != Passed || ctx.Err() != nil {
			break
		}
	}
	return report
}

func (t *test) steps() []step {
	return []step{
		{"list windows", t.open},
		{"read the tree", t.tree},
		{"picture, covered", func(ctx context.Context) (string, error) { return t.picture(ctx, true) }},
		{"press an element", t.inBackground(t.press)},
		{"set a value", t.inBackground(t.setValue)},
		{"change events", t.events},
		{"background click", t.inBackground(func(ctx context.Context) error { return t.click(ctx, desktop.Background) })},
		{"background keys", t.inBackground(func(ctx context.Context) error { return t.keys(ctx, desktop.Background) })},
		{"activate", t.inForeground(func(context.Context) error { return nil })},
		{"picture", func(ctx context.Context) (string, error) { return t.picture(ctx, false) }},
		{"foreground click", t.inForeground(func(ctx context.Context) error { return t.click(ctx, desktop.Foreground) })},
		{"foreground keys", t.inForeground(func(ctx context.Context) error { return t.keys(ctx, desktop.Foreground) })},
		{"global chord", t.inForeground(t.chord)},
		{"overlay", t.overlay},
		{"screen and lock", t.session},
		{"installed apps", t.apps},
		{"end a process", t.kill},
	}
}

func (s step) run(ctx context.Context) (result Result) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	start := time.Now()
	detail, err := s.try(ctx)
	result = Result{Ability: s.ability, Outcome: Passed, Milliseconds: time.Since(start).Milliseconds(), Detail: detail}
	if errors.Is(err, desktop.Unsupported) || errors.Is(err, desktop.BackgroundUnavailable) {
		result.Outcome, result.Detail = Absent, desktop.AsRefusal(err).Cause.Error()
	} else if err != nil {
		result.Outcome, result.Detail = Failed, err.Error()
	}
	return result
}

func lacks(what string) error { return desktop.Unsupported.Errorf("this desktop offers no %s", what) }

func (t *test) open(ctx context.Context) (_ string, err error) {
	title := fmt.Sprintf("Self-test %d", os.Getpid())
	if t.target, err = startChild(ctx, t.command(), look{title + " target", color.RGBA{0x20, 0x60, 0xC0, 0xFF}}); err != nil {
		return "", err
	}
	w, err := t.window(ctx, t.target)
	if err != nil {
		return "", err
	}
	if t.bystander, err = startChild(ctx, t.command(), look{title + " bystander", color.RGBA{0xE0, 0xA0, 0x20, 0xFF}}); err != nil {
		return "", err
	}
	if w.PID != 0 && w.PID != t.target.cmd.Process.Pid {
		return "", fmt.Errorf("the window of pid %d is listed with pid %d", t.target.cmd.Process.Pid, w.PID)
	}
	return fmt.Sprintf("app=%s, %dx%d", w.App, w.Bounds.Dx(), w.Bounds.Dy()), t.activate(ctx, t.bystander, true)
}

func (t *test) finish(ctx context.Context, before []desktop.Window) {
	for _, c := range []*child{t.target, t.bystander} {
		if c != nil {
			c.stop()
		}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if i := slices.IndexFunc(before, func(w desktop.Window) bool { return w.Active }); i >= 0 && t.Activator != nil {
		_ = t.Activator.Activate(ctx, before[i]) // The person may have closed it.
	}
}

// retry repeats f until it succeeds, is refused for good, or ctx ends. The
// events that would spare it this are among the things under test.
func retry[T any](ctx context.Context, f func() (T, error)) (T, error) {
	tick := time.NewTicker(20 * time.Millisecond)
	defer tick.Stop()
	var cause error
	for {
		value, err := f()
		if err == nil || errors.Is(err, desktop.Unsupported) || errors.Is(err, desktop.PermissionMissing) {
			return value, err
		}
		if cause == nil || ctx.Err() == nil { // The last try may only say that time is up.
			cause = err
		}
		select {
		case <-tick.C:
		case <-ctx.Done():
			return value, cause
		}
	}
}

func (t *test) window(ctx context.Context, c *child) (desktop.Window, error) {
	return retry(ctx, func() (desktop.Window, error) {
		list, err := t.Windows.Windows(ctx)
		if i := slices.IndexFunc(list, func(w desktop.Window) bool { return w.Title == c.Title }); i >= 0 {
			return list[i], nil
		}
		return desktop.Window{}, errors.Join(fmt.Errorf("the test window is not among the %d listed", len(list)), err)
	})
}

// activate gives a test window the focus. With mayFail it only tries to.
func (t *test) activate(ctx context.Context, c *child, mayFail bool) error {
	w, err := t.window(ctx, c)
	if err != nil {
		return err
	}
	err = lacks("activation")
	if t.Activator != nil {
		err = t.Activator.Activate(ctx, w)
	}
	if mayFail {
		return nil
	}
	return err
}

func (t *test) inForeground(f func(context.Context) error) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		if err := t.activate(ctx, t.target, false); err != nil {
			return "", err
		}
		if w, err := t.window(ctx, t.target); err != nil || !w.Active {
			return "", errors.Join(errors.New("the test window did not become active"), err)
		}
		return "", f(ctx)
	}
}

// inBackground also checks that the person would have noticed nothing.
func (t *test) inBackground(f func(context.Context) error) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		if err := t.activate(ctx, t.bystander, true); err != nil {
			return "", err
		}
		before, _ := t.bystander.current()
		if err := f(ctx); err != nil {
			return "", err
		}
		w, err := t.window(ctx, t.target)
		if after, _ := t.bystander.current(); after != before {
			return "", errors.New("input strayed into the other test window")
		}
		if w.Active {
			return "", errors.New("it arrived, but the test window has the focus")
		}
		return "", err
	}
}
