package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"deskhand/internal/desktop"
	"deskhand/internal/driver"
)

func actingTools() []*tool {
	acts := func(name, description string, sets []Set) tool {
		return tool{sets: sets, Name: name, Description: description, Destructive: true}
	}
	return []*tool{
		define[acting[click]](acts("click", "Click an element, given by element_index or by role and name, or the pixel x, y of the window's picture. "+
			"Actions work in the background and reply with their effect (confirmed, changed, none_seen) and what changed. "+
			"Use delivery_mode foreground only when a refusal says so.", inCore)),
		define[acting[doubleClick]](acts("double_click", "Double-click an element or a pixel.", nil)),
		define[acting[rightClick]](acts("right_click", "Right-click an element or a pixel.", nil)),
		define[acting[drag]](acts("drag", "Drag between two pixels of the window's picture.", inCore)),
		define[acting[scroll]](acts("scroll", "Scroll over an element, a pixel, or the middle of the window.", inCore)),
		define[acting[typeText]](acts("type_text", "Type text into an element or the window's focused field, and read it back. \\n is Return, \\t is Tab.", inCore)),
		define[acting[pressKey]](acts("press_key", "Press a key or chord, such as return, escape, down, f2 or ctrl+s.", inCore)),
		define[acting[hotkey]](acts("hotkey", "Press a chord given as a list, such as [\"ctrl\", \"s\"].", nil)),
		define[acting[setValue]](acts("set_value", "Replace a field's or cell's text, set a slider, set a checkbox to true or false, or pick a drop-down's option by its text.", inCore)),
		define[acting[invokeMenu]](acts("invoke_menu", "Choose a menu bar item by its path, such as [\"File\", \"Save As\"].", inCore)),
	}
}

// An action is the arguments of a tool that sends input.
type action interface {
	request() (driver.Request, error)
}

// acting makes a handler of an action.
type acting[A action] struct {
	Args A `arg:"inline"`
}

func (a acting[A]) request() (driver.Request, error) { return a.Args.request() }

func (a acting[A]) ignores() string { return strings.Join(ignoredBy(a.Args), " ") }

func (a acting[A]) validate() error {
	_, err := a.request()
	return err
}

func (a acting[A]) run(ctx context.Context, c *call) (Reply, error) {
	r, err := a.request()
	if err != nil {
		return Reply{}, err
	}
	var saveMarked func(context.Context, *driver.Outcome) string
	if k, ok := any(a.Args).(click); ok && k.DebugImageOut != "" {
		if saveMarked, err = c.markedPicture(k.DebugImageOut); err != nil {
			return Reply{}, err
		}
	}
	out, err := c.act(ctx, nil, r)
	if err != nil {
		return Reply{}, err
	}
	text := c.headline(r, out) + "\n" + c.report(out.Report, out.Window.ID)
	if saveMarked != nil {
		text += saveMarked(ctx, out)
	}
	return Reply{Text: text}, nil
}

// act performs a request, alone or as a step of batch. Every route to input passes here.
func (c *call) act(ctx context.Context, batch *driver.Batch, r driver.Request) (out *driver.Outcome, err error) {
	recording := c.recording()
	if r.Anchor = recording != nil; batch == nil {
		out, err = c.driver.Do(ctx, c.who, r)
	} else {
		out, err = c.driver.Step(ctx, c.who, batch, r)
	}
	switch a := r.Action.(type) {
	case driver.Type:
		c.record.Typed = utf8.RuneCountInString(a.Text)
	case driver.SetValue:
		c.record.Typed = utf8.RuneCountInString(a.Value)
	case driver.Key:
		if _, types := a.Chord.Key.Rune(); types && a.Chord.Mods&^desktop.Shift == 0 {
			c.record.Typed = 1
		} else {
			c.record.Chord = a.Chord.String()
		}
	}
	if out != nil {
		c.record.Window, c.record.At, c.record.Effect = out.Window, out.At, out.Effect
		if out.Element != nil && out.Element.Element != nil {
			c.record.Role, c.record.Name = out.Element.Role, out.Element.Label
		}
	}
	if recording != nil && out != nil && out.Anchor != nil && errors.Is(err, desktop.Mismatch) {
		out.Effect = driver.Mismatched // The input was sent, so a replay must send it too.
		c.keep(ctx, recording, r, out)
	}
	if err != nil {
		return nil, err
	}
	if out.OnScreen != nil {
		cursor, _ := c.cursor("") // There is always room for the default one.
		cursor.Move(*out.OnScreen)
	}
	if recording != nil {
		c.keep(ctx, recording, r, out)
	}
	return out, nil
}

// headline says what was done, to what, by which route and with what effect.
func (c *call) headline(r driver.Request, out *driver.Outcome) string {
	place := "the window"
	if p := r.On.Pixel; p != nil {
		place = pixelText(*p)
	} else if out.Element != nil {
		place = c.print.Name(*out.Element)
	}
	var deed string
	switch a := r.Action.(type) {
	case driver.Click:
		deed = [...]string{"", "middle-", "right-"}[a.Button] + [...]string{"", "", "double-", "triple-"}[a.Count] + "clicked"
	case driver.Drag:
		deed, place = "dragged "+place+" to", pixelText(a.To)
	case driver.Scroll:
		deed = "scrolled"
	case driver.Type:
		n := utf8.RuneCountInString(a.Text)
		deed = fmt.Sprintf("typed %d character%s into", n, flag(n != 1, "s"))
	case driver.Key:
		deed = "pressed " + a.Chord.String() + " in"
	case driver.SetValue:
		deed = "set"
	case driver.Menu:
		deed = "chose"
	case driver.Channel:
		deed, place = "acted on", "the page"
	}
	return effectLine(deed+" "+place, out)
}

func effectLine(deed string, out *driver.Outcome) string {
	return strings.Join(append([]string{fmt.Sprintf("%s (%s): %s", deed, out.Mode, out.Effect)}, out.Notes...), "; ")
}

func pixelText(p driver.Pixel) string {
	if p.Anchored { // Its numbers are those of no picture.
		return "a recorded point"
	}
	return fmt.Sprintf("(%g, %g)", p.X, p.Y)
}

// delivery is the arguments that every action has.
type delivery struct {
	target
	DeliveryMode string `json:"delivery_mode" enum:"background foreground"`
}

func (d delivery) to(on driver.Locator, action driver.Action) driver.Request {
	r := driver.Request{Target: d.window(), On: on, Action: action}
	if d.DeliveryMode == "foreground" {
		r.Mode = desktop.Foreground
	}
	return r
}

// element is the arguments that name an element.
type element struct {
	ElementIndex int    `json:"element_index" range:"1 "`
	Role         string `json:"role"`
	Name         string `json:"name"`
	Row          string `json:"row" arg:"unlisted" doc:"With role or name: the first text of the element's row."`
}

func (e element) locator() (driver.Locator, error) {
	l := driver.Locator{Index: e.ElementIndex, Role: desktop.Role(strings.ToLower(e.Role)), Name: e.Name, Row: e.Row}
	switch {
	case l.Index != 0 && l.ByName():
		return l, desktop.InvalidArguments.Errorf("element_index and role or name each name an element. Give only one of them")
	case l.Row != "" && !l.ByName():
		return l, desktop.InvalidArguments.Errorf("row only narrows a role or name. Give one of them, or leave it out")
	}
	return l, nil
}

// spot is the arguments that name an element or a pixel.
type spot struct {
	element
	X        *float64 `json:"x"`
	Y        *float64 `json:"y"`
	FromZoom bool     `json:"from_zoom" doc:"x, y are pixels of the last zoom."`
}

func (s spot) ignores() string { return flag(s.X == nil, "from_zoom") }

func (s spot) locator(needed bool) (driver.Locator, error) {
	l, err := s.element.locator()
	named := l.Index != 0 || l.ByName()
	switch {
	case err != nil:
	case (s.X == nil) != (s.Y == nil):
		err = desktop.InvalidArguments.Errorf("a pixel needs both x and y. Give both")
	case s.X != nil && named:
		err = desktop.InvalidArguments.Errorf("both an element and a pixel are named. Give only one of them")
	case s.X != nil:
		l.Pixel = &driver.Pixel{X: *s.X, Y: *s.Y, FromZoom: s.FromZoom}
	case needed && !named:
		err = desktop.InvalidArguments.Errorf("nothing to click is named. Give element_index, role and name, or x and y")
	}
	return l, err
}
