package atspi

import (
	"context"
	"errors"
	"math"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/atspi/wire"
)

// Act implements [desktop.Actor]. The element is inspected first, so that nothing
// is sent to an app that has stopped answering.
func (c *Client) Act(ctx context.Context, w desktop.Window, ref desktop.Ref, a desktop.Action, text string) error {
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return desktop.InvalidArguments.Errorf("the text holds a NUL or is not UTF-8. Remove those bytes")
	}
	v, err := c.visit(ctx, w, towards(ref))
	if err != nil {
		return err
	}
	n, t, err := v.resolve(ctx, ref)
	if err == nil {
		err = n.act(ctx, t, a, text)
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func errDeclined() error {
	return desktop.NotActionable.Errorf("the app declined the action. Click the element or use keys instead")
}

func (n *node) act(ctx context.Context, t target, a desktop.Action, text string) error {
	if t.part == sheetCell && a == desktop.Reveal && n.isSheet() {
		return n.scrollToCell(ctx, cell{n.address, t.args[0], t.args[1]})
	}
	e := n.describe(ctx, false)
	if !n.actions(ctx, e).Has(a) || t.part != wholeObject && a != desktop.Select && a != desktop.Reveal {
		return desktop.NotActionable.Errorf("the element does not offer this action. Click it or use keys instead")
	}
	switch a {
	case desktop.Press:
		return n.press(ctx)
	case desktop.Focus:
		return n.do(ctx, componentInterface, "GrabFocus", "")
	case desktop.Select:
		return n.selector(ctx, e.Role)()
	case desktop.Reveal:
		return n.revealer(ctx)()
	case desktop.SetValue:
		if n.showsOtherScale(ctx, e) {
			return errDeclined()
		}
		if n.holdsNumber(ctx, e.Role) {
			return n.setNumber(ctx, text)
		}
		return n.do(ctx, editableInterface, "SetTextContents", "s", text)
	case desktop.Insert:
		return n.insert(ctx, text)
	default:
		return errDeclined()
	}
}

func (n *node) press(ctx context.Context) error {
	i := n.actionIndex(ctx, clickNames)
	if i < 0 {
		return errDeclined()
	}
	return n.do(ctx, actionInterface, "DoAction", "i", i)
}

func (n *node) selectChild(ctx context.Context, i int) error {
	if i < 0 {
		return errStale("is gone")
	}
	if n.state(ctx).has(stateMultiselectable) || n.kind == roleLayeredPane {
		_ = n.do(ctx, selectionInterface, "ClearSelection", "") // Some lists always keep one item.
	}
	return n.do(ctx, selectionInterface, "SelectChild", "i", i)
}

func (n *node) selectRow(ctx context.Context) error {
	row := n.up.rowOf(ctx, n.object)
	if row < 0 {
		return errStale("is gone")
	}
	_ = n.up.do(ctx, selectionInterface, "ClearSelection", "") // Some lists always keep one row.
	if yes(ctx, n.up.call(tableInterface, "IsRowSelected", "i", row)) {
		return nil
	}
	return n.up.do(ctx, tableInterface, "AddRowSelection", "i", row)
}

// showsOtherScale reports whether a spin button's number is not the one that it
// shows, as with a zoom that is kept as its logarithm.
func (n *node) showsOtherScale(ctx context.Context, e *desktop.Element) bool {
	shown, isNumber := desktop.ShownNumber(e.Value)
	if e.Role != desktop.SpinButton || !isNumber || !n.holdsNumber(ctx, e.Role) {
		return false
	}
	const rounding = 1
	held, ok := n.number(ctx)
	return ok && math.Abs(shown-held) > rounding
}

func (n *node) setNumber(ctx context.Context, text string) error {
	number, err := desktop.ParseNumber(text)
	if err != nil {
		return err
	}
	lowest, highest := n.limit("MinimumValue"), n.limit("MaximumValue")
	if low, high := lowest.get(ctx), highest.get(ctx); low < high && (number < low || number > high) {
		return desktop.InvalidArguments.Errorf("the number is outside the element's range. Give one from %g to %g", low, high)
	}
	return n.setValue(ctx, number)
}

func (o object) setValue(ctx context.Context, number float64) error {
	return o.do(ctx, propertiesInterface, "Set", "ssv", valueInterface, "CurrentValue", number)
}

func (n *node) insert(ctx context.Context, text string) error {
	from, to := n.insertionRange(ctx)
	if from < 0 {
		from = n.count(ctx, askLength)
	}
	if to > from {
		if err := n.do(ctx, editableInterface, "DeleteText", "ii", from, to); err != nil {
			return err
		}
	}
	size, units := len(text), utf8.RuneCountInString(text)
	if n.quirks.utf16 {
		size = len(utf16.Encode([]rune(text)))
		units = size
	}
	if err := n.do(ctx, editableInterface, "InsertText", "isi", from, text, size); err != nil {
		return err
	}
	_ = n.do(ctx, textInterface, "SetCaretOffset", "i", from+units) // The text is in, whatever becomes of the caret.
	return nil
}

// do makes a call that changes something. Its handler may open a modal dialog and
// not return until that closes, so the call is done once the app has answered
// either it or a later one.
func (o object) do(ctx context.Context, iface, member, in string, args ...any) error {
	m := wire.Method{Interface: iface, Member: member, In: in}
	if err := ctx.Err(); err != nil {
		return err
	}
	var call *wire.Call
	if o.quirks.press == pressInline && o.app.socket != "" && o.bus == o.app.name {
		conn, held, err := wire.CallHeld(ctx, o.app.socket, o.path, m, args...)
		if err != nil {
			return busError(ctx, err)
		}
		defer conn.Close()
		call = held
	} else {
		call = o.send(m, args...)
	}
	// Calls on two connections keep no order, so one later answer proves nothing.
	const laterAnswers = 4
	for range laterAnswers {
		select {
		case <-call.Done():
			return outcome(ctx, call)
		case <-o.root().send(getRole).Done():
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func outcome(ctx context.Context, call *wire.Call) error {
	reply, err := call.Wait(ctx)
	if errors.Is(err, wire.ErrClosed) {
		return nil // The action ended the app.
	}
	// Setting a property answers with nothing.
	if accepted := reply.Bool(); err != nil || !accepted && reply.Err() == nil {
		return errDeclined()
	}
	return nil
}
