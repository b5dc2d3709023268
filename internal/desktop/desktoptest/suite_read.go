package desktoptest

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"deskhand/internal/desktop"
)

func (c trial) windows() {
	w := c.window()
	if w.App == "" || w.Bounds.Empty() || !w.OnScreen() || w.Kind == desktop.ShellWindow || c.s.PID != 0 && w.PID != c.s.PID {
		c.Errorf("the window of pid %d is listed as %+v", c.s.PID, w)
	}
	seen, active := map[desktop.WindowID]bool{}, 0
	for _, other := range c.list() {
		if other.ID == 0 || other.ID >= 1<<53 || seen[other.ID] {
			c.Errorf("%q has the bad or repeated id %d", other.Title, other.ID)
		}
		seen[other.ID] = true
		if other.Active {
			active++
		}
	}
	if active > 1 || !seen[w.ID] {
		c.Errorf("%d windows are active, and the id %d lasted: %v", active, w.ID, seen[w.ID])
	}
}

func (c trial) system() {
	var checks []desktop.Check
	for _, checker := range c.b.Checkers {
		checks = append(checks, checker.Checks(c.ctx(), false)...)
	}
	for _, ability := range abilities() {
		i := slices.IndexFunc(checks, func(check desktop.Check) bool { return check.Ability == ability })
		if i < 0 || !checks[i].OK && checks[i].Fix == "" {
			c.Errorf("%s needs a check, with a fix if it fails: %+v", ability, checks)
		}
	}
	if c.b.Session != nil {
		if locked, err := c.b.Session.Locked(c.ctx()); locked || err != nil {
			c.Errorf("Locked gave %v, %v", locked, err)
		}
	}
	if c.b.Screen != nil {
		if size, scale, err := c.b.Screen.ScreenSize(c.ctx()); size.X <= 0 || size.Y <= 0 || scale <= 0 || err != nil {
			c.Errorf("ScreenSize gave %v, %v, %v", size, scale, err)
		}
	}
	if c.b.Processes != nil && c.s.PID != 0 {
		if p, err := c.b.Processes.Process(c.s.PID); p.PID != c.s.PID || p.Name == "" || !p.Mine || err != nil {
			c.Errorf("Process gave %+v, %v", p, err)
		}
		if _, err := c.b.Processes.Process(math.MaxInt32 - 3); !errors.Is(err, desktop.NotFound) {
			c.Errorf("a pid that does not run gave %v", err)
		}
	}
}

func (c trial) tree() {
	button, field := c.element(desktop.Button, c.s.Button), c.element(desktop.Textbox, c.s.Field)
	if !field.State.Has(desktop.Editable) || (field.State | button.State).Has(desktop.Offscreen|desktop.Disabled|desktop.Password) {
		c.Errorf("the field's state is %#b and the button's %#b", field.State, button.State)
	}
	seen := map[desktop.Ref]bool{}
	for e := range c.read(desktop.TreeOptions{}).All() {
		if e.Ref == "" || e.Role == "" || seen[e.Ref] {
			c.Errorf("%s %q has the empty or repeated ref %q", e.Role, e.Name, e.Ref)
		}
		seen[e.Ref] = true
	}
	if !seen[button.Ref] || !seen[field.Ref] {
		c.Error("refs differ between two reads")
	}
	if sub := c.read(desktop.TreeOptions{Root: button.Ref}); sub.Ref != button.Ref || lookUp(sub, desktop.Textbox, c.s.Field) != nil {
		c.Errorf("the button's subtree is %+v", sub)
	}
	if e := lookUp(c.read(desktop.TreeOptions{Whole: true, Query: strings.ToUpper(c.s.Button)}), desktop.Button, c.s.Button); e == nil || e.Ref != button.Ref {
		c.Errorf("a query in capitals found %+v", e)
	}
	if c.s.SetText != nil {
		c.s.SetText(c.T, c.s.Sample)
		c.settle("the field's value", c.s.Sample, func() any { return c.element(desktop.Textbox, c.s.Field).Value })
	}
}

func (c trial) inspect() {
	button, field := c.inspected(desktop.Button, c.s.Button), c.inspected(desktop.Textbox, c.s.Field)
	if button.Role != desktop.Button || button.Name != c.s.Button || field.Name != c.s.Field || field.Value != c.s.Text(c.T) {
		c.Errorf("Inspect gave %+v and %+v", button, field)
	}
	for _, e := range []*desktop.Element{button, field} {
		if area := c.window().Area(); e.Bounds.Empty() || !e.Bounds.Inset(2).In(area) || len(e.Children) > 0 {
			c.Errorf("%q has the bounds %v in %v, and %d children", e.Name, e.Bounds, area, len(e.Children))
		}
	}
}

func (c trial) password() {
	c.given(c.s.Password != "" && c.s.Secret != "")
	for _, e := range []*desktop.Element{c.element(desktop.Textbox, c.s.Password), c.inspected(desktop.Textbox, c.s.Password)} {
		if !e.State.Has(desktop.Password) || e.Value != "" {
			c.Errorf("the password field is %+v", e)
		}
	}
	for e := range c.read(desktop.TreeOptions{Whole: true, Selection: true}).All() {
		if strings.Contains(fmt.Sprintf("%+v", *e), c.s.Secret) {
			c.Errorf("the secret is in %+v", e)
		}
	}
}

func (c trial) far() {
	c.given(c.s.Far != "")
	c.element(desktop.Button, c.s.Button)
	if e := lookUp(c.read(desktop.TreeOptions{}), "", c.s.Far); e != nil {
		c.Errorf("a plain read has %+v", e)
	}
	e := lookUp(c.read(desktop.TreeOptions{Whole: true, Query: c.s.Far}), "", c.s.Far)
	c.need(e != nil, "search beyond the view")
	if !e.State.Has(desktop.Offscreen) {
		c.Errorf("%+v is not marked as off screen", e)
	}
}

func (c trial) picture() {
	c.need(c.b.Pictures != nil, "pictures")
	verify := c.undisturbed()
	w := c.window()
	img, err := c.b.Pictures.Capture(c.ctx(), w)
	c.check(err)
	scale := float64(img.Rect.Dx()) / float64(w.Bounds.Dx())
	if img.Rect.Min.X != 0 || img.Rect.Min.Y != 0 || scale < 1 || math.Abs(float64(img.Rect.Dy())-scale*float64(w.Bounds.Dy())) > 2 {
		c.Fatalf("a window of %v gave a picture of %v", w.Bounds, img.Rect)
	}
	if c.s.Mark != nil {
		got := img.RGBAAt(int(scale*float64(c.s.MarkAt.X)), int(scale*float64(c.s.MarkAt.Y)))
		got.A = math.MaxUint8
		if want := color.RGBAModel.Convert(c.s.Mark); got != want {
			c.Errorf("the first picture has %v at %v, want %v", got, c.s.MarkAt, want)
		}
	}
	verify()
}

func (c trial) watch() {
	c.given(c.s.SetText != nil)
	c.need(len(c.b.Watchers) > 0, "events")
	c.element(desktop.Textbox, c.s.Field)
	var events atomic.Int64
	for _, watcher := range c.b.Watchers {
		stop, err := watcher.Watch(c.ctx(), c.window(), func(e desktop.Event) {
			if e == desktop.TreeChanged {
				events.Add(1)
			}
		})
		c.check(err)
		defer stop()
	}
	c.ping()
	events.Store(0)
	c.s.SetText(c.T, "watched")
	c.settle("a change of the tree is reported", true, func() any { return events.Load() > 0 })
}

func (c trial) frozen() {
	c.given(c.s.Freeze != nil)
	w, button := c.window(), c.element(desktop.Button, c.s.Button)
	func() {
		defer c.s.Freeze(c.T)()
		ctx, cancel := context.WithTimeout(c.ctx(), 200*time.Millisecond)
		defer cancel()
		ended := make(chan error, 1)
		go func() {
			_, err := c.b.Trees.Tree(ctx, w, desktop.TreeOptions{})
			ended <- err
		}()
		select {
		case err := <-ended:
			if err == nil || desktop.AsRefusal(err).Code != desktop.NotResponding {
				c.Errorf("reading a frozen app gave %v", err)
			}
		case <-time.After(patience):
			c.Error("reading a frozen app outlasts its context")
		}
		c.window()
	}()
	if c.element(desktop.Button, c.s.Button).Ref != button.Ref {
		c.Error("the button has another ref after the app woke")
	}
}

func (c trial) stale() {
	c.given(c.s.RemoveButton != nil)
	ref := c.element(desktop.Button, c.s.Button).Ref
	c.s.RemoveButton(c.T)
	c.settle("inspecting the removed button", desktop.StaleElement, func() any {
		_, err := c.b.Trees.Inspect(c.ctx(), c.window(), ref)
		return code(err)
	})
	if c.b.Actor != nil && c.b.Actor.Act(c.ctx(), c.window(), ref, desktop.Press, "") == nil {
		c.Error("the removed button took a press")
	}
}

func (c trial) gone() {
	c.given(c.s.Close != nil)
	w := c.window()
	c.s.Close(c.T)
	c.settle("the closed window is listed", false, func() any { _, ok := c.listed(); return ok })
	if c.b.Pictures != nil {
		if _, err := c.b.Pictures.Capture(c.ctx(), w); !errors.Is(err, desktop.WindowGone) {
			c.Errorf("picturing the closed window gave %v", err)
		}
	}
}

func code(err error) desktop.Code {
	if err == nil {
		return ""
	}
	return desktop.AsRefusal(err).Code
}
