package desktoptest

import (
	"context"
	"fmt"
	"image"
	"slices"
	"sync"
	"unicode"

	"deskhand/internal/desktop"
)

// An input edits a window as a plain toolkit would.
type input struct {
	backend
	id      desktop.WindowID
	mode    desktop.Mode
	pressed *desktop.Element // what the left button went down on
	once    sync.Once
}

func (b backend) OpenInput(ctx context.Context, target desktop.Window, mode desktop.Mode) (desktop.Input, error) {
	w, err := b.find(ctx, "OpenInput", target.ID)
	if err != nil {
		return nil, err
	}
	return &input{backend: b, id: w.ID, mode: mode}, w.handle(func() error {
		b.inputs++
		w.note("%s", mode)
		return nil
	})
}

// send delivers one event, if the mode allows it now.
func (in *input) send(ctx context.Context, method string, take func(*Window)) error {
	w, err := in.ask(ctx, method, in.id)
	if err != nil {
		return err
	}
	return w.handle(func() error {
		if in.mode == desktop.Foreground && !w.info.Active {
			return desktop.Interrupted.Errorf("the window lost the focus. Read it to see what happened")
		}
		if in.mode == desktop.Background && w.foreground {
			return desktop.BackgroundUnavailable.Errorf("%q ignores background input", w.info.App)
		}
		take(w)
		return nil
	})
}

func (in *input) Close() error {
	in.once.Do(func() { in.locking(func() { in.inputs-- }) })
	return nil
}

func (in *input) Focus(ctx context.Context) error { return in.send(ctx, "Focus", func(*Window) {}) }

func (in *input) Pointer(ctx context.Context, events []desktop.PointerEvent) error {
	return in.send(ctx, "Pointer", func(w *Window) {
		for _, event := range events {
			w.note("%s", describe(event))
			e := w.at(event.At)
			if e == nil || event.Button != desktop.LeftButton || e.State.Has(desktop.Disabled) {
				continue
			}
			if event.Kind == desktop.Down {
				in.pressed = e
				if e.State.Has(desktop.Focusable) {
					w.focus(e)
				}
			} else if event.Kind == desktop.Up && in.pressed == e {
				w.click(e)
			}
		}
	})
}

func describe(e desktop.PointerEvent) string {
	at := fmt.Sprintf("%d,%d", e.At.X, e.At.Y)
	if e.Mods != 0 {
		at += " " + desktop.Chord{Mods: e.Mods}.String()
	}
	if e.Count > 1 {
		at += fmt.Sprint(" x", e.Count)
	}
	button := [...]string{"left", "middle", "right"}[e.Button]
	switch e.Kind {
	case desktop.Down:
		return "down " + button + " " + at
	case desktop.Up:
		return "up " + button + " " + at
	case desktop.Wheel:
		return fmt.Sprintf("wheel %d,%d at %s", e.Notches.X, e.Notches.Y, at)
	default:
		return "move " + at
	}
}

// at returns the last element in reading order that shows at a point.
func (w *Window) at(p image.Point) (hit *desktop.Element) {
	for e := range w.root.All() {
		if p.In(e.Bounds) && !e.State.Has(desktop.Offscreen) {
			hit = e
		}
	}
	return hit
}

func (w *Window) click(e *desktop.Element) {
	usual := desktop.Element{Role: e.Role}
	furnish(&usual)
	if usual.Actions.Has(desktop.Select) {
		w.act(e, desktop.Select, "")
	} else if (usual.Actions | e.Actions).Has(desktop.Press) {
		w.act(e, desktop.Press, "")
	}
}

// focused returns the element that gets keys, or one that belongs to nothing.
func (w *Window) focused() *desktop.Element {
	if e := w.first(func(e *desktop.Element) bool { return e.State.Has(desktop.Focused) }); e != nil {
		return e
	}
	return &desktop.Element{}
}

func (in *input) Text(ctx context.Context, text string) (sent int, err error) {
	for _, r := range text {
		if err := in.send(ctx, "Text", func(w *Window) {
			w.note("text %c", r)
			if e := w.focused(); e.State.Has(desktop.Editable) {
				insert(e, string(r))
			}
		}); err != nil {
			return sent, err
		}
		sent++
	}
	return sent, nil
}

func (in *input) Key(ctx context.Context, c desktop.Chord) error {
	return in.send(ctx, "Key", func(w *Window) {
		w.note("key %s", c)
		switch e := w.focused(); {
		case c.Key == desktop.KeyTab:
			w.tab(e, c.Mods.Has(desktop.Shift))
		case e.State.Has(desktop.Editable):
			w.edit(e, c)
		case c.Key == desktop.KeySpace || c.Key == desktop.KeyReturn:
			w.click(e)
		}
	})
}

func (w *Window) tab(from *desktop.Element, backwards bool) {
	stops := slices.DeleteFunc(slices.Collect(w.root.All()), func(e *desktop.Element) bool {
		return !e.State.Has(desktop.Focusable) || e.State.Has(desktop.Disabled|desktop.Offscreen)
	})
	if backwards {
		slices.Reverse(stops)
	}
	if len(stops) > 0 {
		w.focus(stops[(slices.Index(stops, from)+1)%len(stops)])
	}
}

func (w *Window) edit(e *desktop.Element, c desktop.Chord) {
	command := c.Mods.Has(desktop.Ctrl | desktop.Meta)
	r, printable := c.Key.Rune()
	switch {
	case command && c.Key == "a":
		e.Caret, e.End = 0, len([]rune(e.Value))
	case command && (c.Key == "c" || c.Key == "x"):
		w.fake.stamps[desktop.ClipboardSelection] = desktop.Stamp{Serial: w.fake.next(), PID: w.info.PID}
		if c.Key == "x" {
			insert(e, "")
		}
	case c.Key == desktop.KeyEnd:
		setValue(e, e.Value)
	case c.Key == desktop.KeyHome:
		e.Caret, e.End = 0, 0
	case c.Key == desktop.KeyBackspace || c.Key == desktop.KeyDelete:
		if e.Caret == e.End && c.Key == desktop.KeyBackspace {
			e.Caret--
		} else if e.Caret == e.End {
			e.End++
		}
		insert(e, "")
	case c.Key == desktop.KeyReturn && e.State.Has(desktop.Multiline):
		insert(e, "\n")
	case c.Key == desktop.KeySpace:
		insert(e, " ")
	case printable && c.Mods == 0:
		insert(e, string(r))
	case printable && c.Mods == desktop.Shift:
		insert(e, string(unicode.ToUpper(r)))
	}
}
