package desktoptest

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strings"

	"deskhand/internal/desktop"
)

// A Window is a window of a [Fake] together with the app behind it. Its methods
// find an element by its Name or its Ref, and panic if there is none.
type Window struct {
	ID   desktop.WindowID
	fake *Fake

	// The fake's lock guards the rest.
	info       desktop.Window
	root       *desktop.Element
	picture    *image.RGBA
	awake      chan struct{} // closed unless the app is frozen
	log        []string
	handlers   map[string]func()
	foreground bool // it takes no background input
}

// Open shows a window in front and makes it active. It fills in an ID, a PID and
// Bounds that are zero. A nil root makes an app without accessibility.
//
// The fake owns root from now on. An element without a Ref gets one, and with it
// whichever it lacks of Bounds (a line each, from the top) and the State and
// Actions usual for its role. An element that comes with a Ref stays as it is.
func (f *Fake) Open(info desktop.Window, root *desktop.Element) *Window {
	w := &Window{fake: f, root: root, awake: make(chan struct{}), handlers: map[string]func(){}}
	close(w.awake)
	f.locking(func() {
		info.ID = cmp.Or(info.ID, desktop.WindowID(f.next()))
		info.PID = cmp.Or(info.PID, 5_000_000+int(f.next())) // It is above any real pid.
		if info.Bounds.Empty() {
			info.Bounds, info.Placed = image.Rect(100, 100, 740, 580), true
		}
		if _, ok := f.processes[info.PID]; !ok {
			f.processes[info.PID] = desktop.Process{PID: info.PID, Parent: 1, Name: info.App, Mine: true}
		}
		w.ID, w.info = info.ID, info
		w.complete()
		f.windows = slices.Insert(f.windows, 0, w)
	})
	if info.OnScreen() {
		w.Activate()
	} else {
		f.notify(0, desktop.WindowsChanged)
	}
	return w
}

// OpenForm opens a window of the app "form" with the focused text field "Name",
// the password field "Password", the check box "Agree", the drop-down "Colour"
// (Red, Green, Blue), the button "Press" and the text "Presses: 0" that counts.
func (f *Fake) OpenForm(title string) *Window {
	w := f.Open(desktop.Window{App: "form", AppID: "form", Title: title}, Node(desktop.Frame, title,
		Node(desktop.Textbox, "Name"),
		&desktop.Element{Role: desktop.Textbox, Name: "Password", State: desktop.Password},
		Node(desktop.Checkbox, "Agree"),
		&desktop.Element{Role: desktop.Combobox, Name: "Colour", Value: "Red", Children: []*desktop.Element{
			{Role: desktop.Option, Name: "Red", State: desktop.Offscreen | desktop.Selected},
			{Role: desktop.Option, Name: "Green", State: desktop.Offscreen},
			{Role: desktop.Option, Name: "Blue", State: desktop.Offscreen},
		}},
		Node(desktop.Button, "Press"),
		Node(desktop.Text, "Presses: 0"),
	))
	w.Edit("Name", w.focus)
	status := string(w.Element("Presses: 0").Ref)
	w.On("press Press", func() {
		text := fmt.Sprint("Presses: ", w.Count("press Press"))
		w.Edit(status, func(e *desktop.Element) { e.Name = text })
	})
	return w
}

// Node is a short way to write an element.
func Node(role desktop.Role, name string, children ...*desktop.Element) *desktop.Element {
	return &desktop.Element{Role: role, Name: name, Children: children}
}

// complete fills in new elements.
func (w *Window) complete() {
	const height = 24
	top := 0
	for e := range w.root.All() {
		if e != w.root {
			top = max(top, e.Bounds.Max.Y)
		}
	}
	for e := range w.root.All() {
		if e.Ref != "" {
			continue
		}
		e.Ref = desktop.Ref(fmt.Sprint("ref", w.fake.next()))
		switch {
		case !e.Bounds.Empty():
		case e == w.root:
			e.Bounds = w.info.Area()
		case !e.State.Has(desktop.Offscreen):
			e.Bounds = image.Rect(10, top, 210, top+height)
			top += height
		}
		furnish(e)
	}
}

// Info returns the window as a back end lists it.
func (w *Window) Info() (info desktop.Window) {
	w.fake.locking(func() { info = w.info })
	return info
}

// Update changes the window's title, bounds or other facts. change must not call the fake.
func (w *Window) Update(change func(*desktop.Window)) {
	w.fake.locking(func() { change(&w.info) })
	w.fake.notify(0, desktop.WindowsChanged)
}

// Activate restores, raises and focuses the window, as the person would.
func (w *Window) Activate() {
	w.Update(func(info *desktop.Window) {
		others := slices.DeleteFunc(w.fake.windows, func(other *Window) bool { return other == w })
		for _, other := range others {
			other.info.Active = false
		}
		w.fake.windows = slices.Insert(others, 0, w)
		info.Active, info.Minimized, info.OtherSpace = true, false, false
	})
}

// Close removes the window. If it was active, the one behind it becomes so.
func (w *Window) Close() {
	w.Update(func(info *desktop.Window) {
		w.fake.windows = slices.DeleteFunc(w.fake.windows, func(other *Window) bool { return other == w })
		if info.Active && len(w.fake.windows) > 0 {
			w.fake.windows[0].info.Active = true
		}
		info.Active = false
	})
}

// Freeze keeps the app from answering until thaw is called. Its window can still
// be listed and pictured.
func (w *Window) Freeze() (thaw func()) {
	awake := make(chan struct{})
	w.fake.locking(func() { w.awake = awake })
	return func() { close(awake) }
}

// RefuseBackground makes raw background input [desktop.BackgroundUnavailable].
func (w *Window) RefuseBackground() { w.fake.locking(func() { w.foreground = true }) }

// Element returns a copy of an element, secret Value included and Children left out.
func (w *Window) Element(name string) (e desktop.Element) {
	w.fake.locking(func() { e = *w.named(name) })
	e.Children = nil
	return e
}

// Edit changes an element as its app would, and reports that. The name "" is the
// root. change must not call the fake.
func (w *Window) Edit(name string, change func(*desktop.Element)) {
	w.fake.locking(func() {
		change(w.named(name))
		w.complete()
	})
	w.changed()
}

// Redraw is Edit in a toolkit that tells of no change. Only the drawing of the element is reported.
func (w *Window) Redraw(name string, change func(*desktop.Element)) {
	var area image.Rectangle
	w.fake.locking(func() {
		e := w.named(name)
		change(e)
		area = e.Bounds
	})
	for _, watch := range w.fake.watchesOf(w.ID) {
		watch.drawn(area)
	}
}

// Remove takes an element out of the tree.
func (w *Window) Remove(name string) {
	w.Edit(name, func(gone *desktop.Element) {
		parent := w.parent(gone)
		parent.Children = slices.DeleteFunc(parent.Children, func(e *desktop.Element) bool { return e == gone })
	})
}

func (w *Window) changed() { w.fake.notify(w.ID, desktop.TreeChanged, desktop.Repainted) }

func (w *Window) first(match func(*desktop.Element) bool) *desktop.Element {
	for e := range w.root.All() {
		if match(e) {
			return e
		}
	}
	return nil
}

func (w *Window) named(name string) *desktop.Element {
	e := w.first(func(e *desktop.Element) bool { return name == "" || e.Name == name || string(e.Ref) == name })
	if e == nil {
		panic(fmt.Sprintf("desktoptest: window %q has no element %q", w.info.Title, name))
	}
	return e
}

func (w *Window) parent(child *desktop.Element) *desktop.Element {
	return w.first(func(e *desktop.Element) bool { return slices.Contains(e.Children, child) })
}

// Log returns what the app has received, oldest first. Its lines look like this:
//
//	act Save              any element action, before the line of its outcome
//	press Save            by an action, a left click, or Space or Return on the element
//	focus Name            select Green    reveal Row 9    menu Canvas
//	set Name              insert Name
//	background            foreground      raw input was opened
//	down left 30,12       up right 30,12 ctrl+ x2         move 5,5    wheel 0,3 at 30,12
//	key ctrl+s            text é          one line for each character
func (w *Window) Log() (log []string) {
	w.fake.locking(func() { log = slices.Clone(w.log) })
	return log
}

// Count returns how many lines of the log start with prefix.
func (w *Window) Count(prefix string) int {
	return len(slices.DeleteFunc(w.Log(), func(line string) bool { return !strings.HasPrefix(line, prefix) }))
}

// On has the app react whenever it logs exactly this line, such as "press Save".
// react runs before the back-end method returns, and may call the fake.
func (w *Window) On(line string, react func()) { w.fake.locking(func() { w.handlers[line] = react }) }

func (w *Window) note(format string, args ...any) {
	w.log = append(w.log, fmt.Sprintf(format, args...))
}

// handle lets the app take one event under the lock, and then reports any
// change and runs the handlers of what it logged.
func (w *Window) handle(take func() error) (err error) {
	var reactions []func()
	var changed bool
	w.fake.locking(func() {
		before, logged := w.fingerprint(), len(w.log)
		err = take()
		changed = before != w.fingerprint()
		for _, line := range w.log[logged:] {
			if react := w.handlers[line]; react != nil {
				reactions = append(reactions, react)
			}
		}
	})
	if changed {
		w.changed()
	}
	for _, react := range reactions {
		react()
	}
	return err
}

func (w *Window) fingerprint() string {
	var b strings.Builder
	for e := range w.root.All() {
		fmt.Fprintln(&b, e.State, e.Value, e.Caret, e.End)
	}
	return b.String()
}

// SetPicture replaces the window's pixels. It may be larger than the window's
// bounds, as on a display with several pixels to a unit.
func (w *Window) SetPicture(img *image.RGBA) {
	w.fake.locking(func() { w.picture = img })
	w.fake.notify(w.ID, desktop.Repainted)
}

// Capture draws each element that takes input as a box on white, in a grey that
// follows its name, value and state.
func (b backend) Capture(ctx context.Context, target desktop.Window) (*image.RGBA, error) {
	w, err := b.find(ctx, "Capture", target.ID)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if !w.info.OnScreen() {
		return nil, desktop.NotActionable.Errorf("the window is not on screen, so it has no pixels. Bring it to the front")
	}
	if w.picture != nil {
		return &image.RGBA{Pix: slices.Clone(w.picture.Pix), Stride: w.picture.Stride, Rect: w.picture.Rect}, nil
	}
	img := image.NewRGBA(w.info.Area())
	draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
	for e := range w.root.All() {
		if e.Role.Interactive() {
			grey := color.Gray{Y: uint8((len(e.Name) + len(e.Value) + int(e.State)) % 199)}
			draw.Draw(img, e.Bounds, image.NewUniform(grey), image.Point{}, draw.Src)
		}
	}
	return img, nil
}
