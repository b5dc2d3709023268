package driver

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
)

// SetValue gives the request's element a value: a field or cell its text, a slider
// its number, a check box true or false, a drop-down, list or table the option or
// row with this text.
type SetValue struct{ Value string }

func (s SetValue) run(ctx context.Context, a *act) error {
	l := *a.Element
	a.mark(l.Bounds)
	if l.Role.Toggle() {
		return a.setChecked(ctx, l, s.Value)
	}
	switch l.Role {
	case desktop.Combobox, desktop.List, desktop.TabList:
		err := a.choose(ctx, l, s.Value)
		if field, ok := a.latest.fieldOf(l); ok && errors.Is(err, desktop.NotFound) {
			a.note(awaitsReturn)
			if err := a.turnTo(ctx, field); err != nil {
				return err
			}
			return s.run(ctx, a)
		}
		if !errors.Is(err, desktop.NotFound) || !l.State.Has(desktop.Editable) {
			return err
		}
	case desktop.Table, desktop.Tree:
		return a.chooseRow(ctx, l, s.Value)
	case desktop.Slider, desktop.SpinButton:
		if _, ok := number(s.Value); !ok {
			return desktop.InvalidArguments.Errorf("%s takes a number, and %s is none. Give one such as 42", name(l), outline.Quote(s.Value, 40))
		}
	default:
	}
	if err := a.write(ctx, l, s.Value); err != nil {
		return err
	}
	if l.Role == desktop.Cell && strings.HasPrefix(s.Value, "=") {
		return nil // A cell shows its formula's result.
	}
	if l.Role == desktop.Combobox || l.Role == desktop.Textbox && a.before.inToolbar(l.Ref) {
		a.note(awaitsReturn)
	}
	return a.expect(ctx, l, "that value", func(e *desktop.Element) bool { return sameValue(e, s.Value) })
}

const awaitsReturn = "the box holds the text, and the app may not use it until you press return there"

// fieldOf returns the text field of a native combo box that is made of a field and a list.
func (s *snapshot) fieldOf(box outline.Line) (outline.Line, bool) {
	i := slices.IndexFunc(s.lines, func(l outline.Line) bool { return l.Ref == box.Ref && l.More == 0 })
	if i < 0 || box.Role != desktop.Combobox || box.InDocument || box.State.Has(desktop.Editable) {
		return outline.Line{}, false
	}
	for _, l := range outline.Inside(s.lines, i) {
		if l.Role == desktop.Textbox {
			return l, true
		}
	}
	return outline.Line{}, false
}

// turnTo makes a part of the action's element its element.
func (a *act) turnTo(ctx context.Context, part outline.Line) error {
	part.Label = cmp.Or(part.Label, a.Element.Label)
	part, err := a.verify(ctx, a.Window, entryOf(part))
	if err != nil {
		return err
	}
	a.Element = &part
	return a.admit(ctx, part)
}

func (s *snapshot) inToolbar(ref desktop.Ref) bool {
	for e := range s.tree.All() {
		if e.Role == desktop.Toolbar && contains(e, ref) {
			return true
		}
	}
	return false
}

func number(s string) (float64, bool) {
	f, err := strconv.ParseFloat(strings.TrimSpace(s), 64)
	return f, err == nil && !math.IsNaN(f) && !math.IsInf(f, 0)
}

func sameValue(e *desktop.Element, want string) bool {
	x, numeric := number(want)
	y, ok := number(e.Value)
	if !ok && (e.Role == desktop.SpinButton || e.Role == desktop.Slider) {
		y, ok = desktop.ShownNumber(e.Value)
	}
	if ok && numeric && e.Role != desktop.Textbox {
		return math.Abs(x-y) <= 1e-6*math.Abs(x)
	}
	return strings.TrimRight(e.Value, "\n") == strings.TrimRight(want, "\n") || e.Role == desktop.Cell && e.Value == "" && e.Name == want
}

// write replaces an element's content, by its own action or else by keys.
func (a *act) write(ctx context.Context, l outline.Line, value string) error {
	if a.offers(l.Element, desktop.SetValue) {
		if err := a.actOn(ctx, l.Element, desktop.SetValue, value); !a.declined(ctx, l.Element, err) {
			return err
		}
	}
	datePart := l.Role == desktop.SpinButton && l.InDocument && !l.State.Has(desktop.Editable) // Digits replace its value.
	if !l.State.Has(desktop.Editable) && !datePart {
		return desktop.NotActionable.Errorf("%s takes no value. Use click, drag or press_key", name(l))
	}
	if partFor(&l, strings.TrimSuffix(value, "\n")) != strings.TrimSuffix(value, "\n") || !l.State.Has(desktop.Multiline) && strings.HasSuffix(value, "\n") {
		return desktop.InvalidArguments.Errorf("a newline or tab in the value would leave %s. Leave them out, or use type_text", name(l))
	}
	if _, err := a.focus(ctx); err != nil {
		return err
	}
	if l.Role == desktop.SpinButton && !l.InDocument {
		a.note(awaitsReturn)
	}
	// Typing over a cell replaces it. Delete then drops what the sheet offers to
	// complete the text with, or clears the cell if nothing was typed.
	before, behind := []desktop.Chord{a.chords().selectAll()}, []desktop.Chord{}
	switch {
	case datePart:
		before = nil
	case l.Role == desktop.Cell && value == "":
		before, behind = nil, []desktop.Chord{{Key: desktop.KeyDelete}}
	case l.Role == desktop.Cell:
		before, behind = nil, []desktop.Chord{{Key: desktop.KeyDelete}, {Key: desktop.KeyReturn}}
	case value == "":
		behind = []desktop.Chord{{Key: desktop.KeyBackspace}}
	}
	if err := a.keys(ctx, before); err != nil {
		return err
	}
	if err := (&typist{act: a}).typeKeys(ctx, value); err != nil {
		return err
	}
	return a.keys(ctx, behind)
}

// declined reports whether err says that a field turned down an edit that it had
// offered, as KDE's editors do, and the field is as it was. Keys may then still work.
func (a *act) declined(ctx context.Context, field *desktop.Element, err error) bool {
	if !errors.Is(err, desktop.NotActionable) || !field.State.Has(desktop.Editable) {
		return false
	}
	now, err := a.inspect(ctx, a.Window, field.Ref)
	return err == nil && now.Value == field.Value
}

func (a *act) keys(ctx context.Context, chords []desktop.Chord) error {
	for _, chord := range chords {
		if err := a.key(ctx, chord); err != nil {
			return err
		}
	}
	return nil
}

// truth reads the value of a toggle.
func truth(s string) (on, ok bool) {
	word := strings.ToLower(strings.TrimSpace(s))
	on = slices.Contains([]string{"true", "checked", "on", "yes", "1"}, word)
	return on, on || slices.Contains([]string{"false", "unchecked", "off", "no", "0"}, word)
}

func (a *act) setChecked(ctx context.Context, l outline.Line, value string) error {
	on, ok := truth(value)
	if !ok {
		return desktop.InvalidArguments.Errorf("%s takes true or false, not %s. Give one of those", name(l), outline.Quote(value, 40))
	}
	is := func(e *desktop.Element) bool {
		return e.State.Has(desktop.Checked) == on && !e.State.Has(desktop.Mixed)
	}
	if !is(l.Element) {
		if err := a.click(ctx, l, Click{Count: 1}); err != nil {
			return err
		}
	}
	return a.expect(ctx, l, strconv.FormatBool(on), is)
}

func isChoice(l outline.Line) bool {
	return l.More == 0 && (l.Role == desktop.Option || l.Role == desktop.MenuItem || l.Role == desktop.ListItem || l.Role == desktop.Tab)
}

// choose picks an option by its own action, or else by opening the list and clicking.
func (a *act) choose(ctx context.Context, box outline.Line, text string) error {
	s, err := a.readTree(ctx, a.Window, desktop.TreeOptions{Root: box.Ref, Whole: true})
	if err != nil {
		return err
	}
	options := slices.DeleteFunc(slices.Clone(s.lines), func(l outline.Line) bool { return !isChoice(l) })
	found := outline.Find(options, "", text)
	if _, typable := a.latest.fieldOf(box); text == "" || len(found) == 0 && (len(options) > 0 || typable) {
		return desktop.NotFound.Errorf("%s has no option %s. It has:\n%s", name(box), outline.Quote(text, 100), candidates(options))
	}
	var option outline.Line
	if len(found) > 0 {
		if option, err = a.verify(ctx, a.Window, entryOf(found[0])); err != nil {
			return err
		}
		text = cmp.Or(option.Name, option.Label)
	}
	switch {
	case box.Role == desktop.Combobox && box.Value == text:
	case option.Element != nil && option.State.Has(desktop.Disabled):
		return a.admit(ctx, option)
	case option.Element != nil && a.offers(option.Element, desktop.Select):
		err = a.actOn(ctx, option.Element, desktop.Select, "")
	case option.Element != nil && (box.Role != desktop.Combobox || !option.State.Has(desktop.Offscreen)):
		err = a.click(ctx, option, Click{Count: 1})
	default:
		text, err = a.chooseFromPopup(ctx, box, text)
	}
	if err != nil {
		return err
	}
	if box.Role != desktop.Combobox {
		return a.expect(ctx, option, "it as selected", func(e *desktop.Element) bool { return e.State.Has(desktop.Selected) })
	}
	return a.expect(ctx, box, "that option", func(e *desktop.Element) bool { return e.Value == text || e.Name == text })
}

// chooseRow selects the one row of a table or tree that has a cell with this text.
func (a *act) chooseRow(ctx context.Context, table outline.Line, text string) error {
	s, err := a.readTree(ctx, a.Window, desktop.TreeOptions{Root: table.Ref, Whole: true, Query: outline.Plain(text)})
	if err != nil {
		return err
	}
	found := outline.Find(slices.DeleteFunc(s.lines, func(l outline.Line) bool {
		return text == "" || l.More != 0 || l.Role != desktop.Cell && l.Role != desktop.TreeItem && !isChoice(l)
	}), "", text)
	switch {
	case len(found) == 0:
		return desktop.NotFound.Errorf("%s has no row %s. To fill a cell, name that cell", name(table), outline.Quote(text, 100))
	case len(found) > 1:
		if err := a.index(a.Window, found[:min(len(found), maxCandidates)]); err != nil {
			return err
		}
		return desktop.InvalidArguments.Errorf("%d cells are %s. Click one by its element_index:\n%s", len(found), outline.Quote(text, 100), candidates(found))
	}
	cell, err := a.verify(ctx, a.Window, entryOf(found[0]))
	if err == nil {
		err = a.admit(ctx, cell)
	}
	switch {
	case err != nil:
	case a.offers(cell.Element, desktop.Select):
		err = a.actOn(ctx, cell.Element, desktop.Select, "")
	default:
		err = a.click(ctx, cell, Click{Count: 1})
	}
	if err != nil {
		return err
	}
	return a.expect(ctx, cell, "it as selected", func(e *desktop.Element) bool { return e.State.Has(desktop.Selected) })
}

// chooseFromPopup opens a drop-down, clicks an option and returns its exact text.
func (a *act) chooseFromPopup(ctx context.Context, box outline.Line, text string) (string, error) {
	option, err := a.open(ctx, box, text, isChoice)
	if err == nil {
		err = a.click(ctx, option, Click{Count: 1})
	}
	if err != nil {
		a.closeMenus(ctx, 1, isChoice)
	}
	return cmp.Or(option.Name, option.Label), err
}
