package driver

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
	"deskhand/internal/policy"
)

const (
	// burst is how many characters are sent before the app must catch up and the
	// lock is checked again.
	burst = 100
	// insertFrom is the length from which text is inserted, where a field allows that.
	insertFrom = 500
	// wary is how many characters are typed one by one into a field that a protected
	// one follows, since forms move the focus on when a short field is full.
	wary = 24
	// slowestKey is how long a page may take over each key.
	slowestKey = 30 * time.Millisecond
)

// Type types text into the request's element, or the window's focused widget.
// Newlines and tabs are the Return and Tab keys.
type Type struct {
	Text  string
	Delay time.Duration // between characters
}

// A typist is a Type in progress.
type typist struct {
	*act
	delay time.Duration
	sent  int
}

func (t Type) run(ctx context.Context, a *act) error {
	ty := &typist{act: a, delay: t.Delay}
	err := ty.typeAll(ctx, t.Text)
	if err == nil || errors.Is(err, desktop.Mismatch) && ty.sent == utf8.RuneCountInString(t.Text) || ty.sent == 0 && !errors.Is(err, desktop.Interrupted) {
		return err
	}
	r := desktop.AsRefusal(causeOf(ctx, err))
	return r.Code.Errorf("%d of %d characters were typed; then %w", ty.sent, utf8.RuneCountInString(t.Text), r.Cause)
}

// typeAll types field by field. Before each it finds out where the keys will go,
// and after each it reads back, so that a wrong text is never submitted.
func (t *typist) typeAll(ctx context.Context, text string) error {
	field, err := t.focus(ctx)
	if noRoute(err) {
		return t.insertInstead(ctx, text, err)
	}
	for text != "" && err == nil {
		if t.Element == nil && field != nil && field.Indexed {
			t.Element = field
		}
		t.watchPixels(ctx)
		part := partFor(field, text)
		if err = t.typePart(ctx, field, part); err != nil || part == text {
			break
		}
		if text[len(part)] == '\n' {
			if err = t.admitKeys(ctx, desktop.KeyReturn); err != nil {
				break
			}
		}
		t.Effect = NoneSeen // What was read back may be submitted or left behind.
		if err = t.typeKeys(ctx, text[len(part):][:1]); err != nil {
			break
		}
		if text = text[len(part)+1:]; text != "" && len(t.latest.lines) > 0 {
			field, err = t.refocused(ctx)
			err = errors.Join(err, t.stillInFront(ctx))
		}
	}
	return err
}

// partFor returns the start of text that stays in the field.
func partFor(field *outline.Line, text string) string {
	leaves := "\n\t"
	switch {
	case field == nil || field.State.Has(desktop.Paragraph):
	case field.Role == desktop.Terminal:
		return text
	case field.State.Has(desktop.Multiline) && field.State.Has(desktop.Editable) && field.Role != desktop.Cell:
		if leaves = "\t"; field.Actions.Has(desktop.Insert) && !field.InDocument {
			return text
		}
		text = strings.TrimSuffix(text, "\n") // A chat box sends on Return.
	}
	if i := strings.IndexAny(text, leaves); i >= 0 {
		return text[:i]
	}
	return text
}

// stillInFront stops typing that a key has sent into a dialog or a prompt.
func (t *typist) stillInFront(ctx context.Context) error {
	if err := t.list(ctx); err != nil {
		return err
	}
	if dialog, blocked := t.modalOver(t.Window); blocked {
		return desktop.Interrupted.Errorf("a dialog opened. Deal with it first:\n%s", t.describe(dialog))
	}
	return policy.Prompt(t.Window, t.latest.tree)
}

// typePart puts text into one field, and reads it back if the field can be read.
func (t *typist) typePart(ctx context.Context, field *outline.Line, text string) error {
	if text == "" {
		return nil
	}
	if field == nil || !readable(field.Element) {
		if err := t.admitKeys(ctx, "p", desktop.KeySpace); err != nil {
			return err
		}
		return t.typeKeys(ctx, text)
	}
	// Editors indent and complete what is typed, so lines are inserted where they can be.
	bulky := strings.ContainsAny(text, "\n\t") || len(text) > insertFrom
	if in, ok := t.hand.input.(desktop.Reorderer); ok && !bulky {
		bulky = in.MayReorder(ctx)
	}
	var err error
	inserts := bulky && t.delay == 0 && t.offers(field.Element, desktop.Insert)
	if inserts {
		err = t.insert(ctx, field, text)
	}
	if !inserts || t.declined(ctx, field.Element, err) {
		if err = t.typeWarily(ctx, field, text); err == nil {
			// Reading back after each key would take the app as long again as the keys do.
			_ = t.pingFor(ctx, t.Window, patienceAgain)
		}
	}
	if err != nil {
		return err
	}
	return t.readBack(ctx, *field, text)
}

// readBack confirms the text. A busy page tells of no change while keys wait for
// it, so a field that is still too short gets more time.
func (t *typist) readBack(ctx context.Context, field outline.Line, text string) error {
	added, length := holds(field.Element, text), utf8.RuneCountInString(text)
	typed := func(e *desktop.Element) bool { // A page may not yet have told that all its text was selected.
		return added(e) || field.InDocument && e.Value == text && field.Value != text
	}
	err := t.expect(ctx, field, "the typed text", typed)
	if !errors.Is(err, desktop.Mismatch) || !field.InDocument {
		return err
	}
	full := utf8.RuneCountInString(field.Value) - max(field.End-field.Caret, field.Caret-field.End) + length
	if arrived, _ := t.events.until(ctx, after(min(patienceTree, readBack+time.Duration(length)*slowestKey)), func(bool) (bool, error) {
		e, err := t.inspect(ctx, t.Window, field.Ref)
		return err == nil && (typed(e) || utf8.RuneCountInString(e.Value) >= full), err
	}); !arrived && length < burst {
		return err
	}
	return t.expect(ctx, field, "the typed text", typed)
}

// admitKeys refuses if one of the keys would choose Paste, as a mnemonic in an open
// menu or by activating the current item.
func (t *typist) admitKeys(ctx context.Context, keys ...desktop.Key) error {
	for _, key := range keys {
		if err := t.admitPaste(ctx, policy.ChordPastes(desktop.Chord{Key: key}, t.latest.tree)...); err != nil {
			return err
		}
	}
	return nil
}

func readable(e *desktop.Element) bool {
	return e.State.Has(desktop.Editable) && !e.State.Has(desktop.Partial) && e.Role != desktop.Cell && e.Role != desktop.Table &&
		e.Role != desktop.Terminal && e.Role != desktop.Document
}

// holds returns the test of whether a field that was as before now has text typed into it.
func holds(before *desktop.Element, text string) func(*desktop.Element) bool {
	// Web editors keep spaces as no-break spaces, and end in a line break of their own.
	plain := func(s string) string {
		return strings.TrimRight(strings.NewReplacer("\u00a0", " ", "\r\n", "\n").Replace(s), "\n")
	}
	old := []rune(before.Value)
	from, to := min(before.Caret, before.End), max(before.Caret, before.End)
	if from < 0 || to > len(old) {
		return func(e *desktop.Element) bool {
			return e.Value != before.Value && strings.Contains(plain(e.Value), plain(text))
		}
	}
	want := plain(string(old[:from]) + text + string(old[to:]))
	return func(e *desktop.Element) bool {
		now := []rune(e.Value)
		completed := e.Caret != e.End && max(e.Caret, e.End) == len(now) && min(e.Caret, e.End) >= 0 // An address bar offers the rest, selected.
		return plain(e.Value) == want || completed && plain(string(now[:min(e.Caret, e.End)])) == want
	}
}

func (t *typist) insert(ctx context.Context, field *outline.Line, text string) error {
	err := t.actOn(ctx, field.Element, desktop.Insert, text)
	if err == nil {
		t.sent += utf8.RuneCountInString(text)
	}
	return err
}

// insertInstead is the route for a desktop or app that takes no background keys.
func (t *typist) insertInstead(ctx context.Context, text string, noKeys error) error {
	field := t.Element
	if field == nil {
		var err error
		if field, err = t.focused(ctx, nil); err != nil {
			return err
		}
	}
	if field == nil || !t.offers(field.Element, desktop.Insert) || partFor(field, text) != text {
		return noKeys
	}
	t.Element = field
	if err := t.insert(ctx, field, text); err != nil {
		return err
	}
	return t.expect(ctx, *field, "the typed text", holds(field.Element, text))
}

// typeWarily types into a field, watching for the focus to move on by itself if
// the next field is protected.
func (t *typist) typeWarily(ctx context.Context, field *outline.Line, text string) error {
	runes, done := []rune(text), 0
	for ; done < min(wary, len(runes)-1) && t.precedesSecret(field); done++ {
		if err := t.typeKeys(ctx, string(runes[done])); err != nil {
			return err
		}
		last := field.Value
		e, arrived, err := t.confirm(ctx, field.Ref, func(e *desktop.Element) bool {
			return holds(field.Element, string(runes[:done+1]))(e) || e.Value != last && len(e.Value) > len(last)+done || !e.State.Has(desktop.Focused)
		})
		if err == nil && arrived {
			e, err = t.inspect(ctx, t.Window, field.Ref) // Its focus may have been read before its new value.
		}
		if err != nil {
			return err
		}
		if !e.State.Has(desktop.Focused) || !arrived {
			if _, err := t.refocused(ctx); err != nil {
				return err
			}
			done++
			break
		}
	}
	return t.typeKeys(ctx, string(runes[done:]))
}

func (t *typist) precedesSecret(field *outline.Line) bool {
	lines := t.latest.lines
	i := slices.IndexFunc(lines, func(l outline.Line) bool { return l.Ref == field.Ref })
	next := slices.IndexFunc(lines[i+1:], func(l outline.Line) bool { return l.Role == desktop.Textbox })
	return i >= 0 && next >= 0 && !field.State.Has(desktop.Multiline) && lines[i+1+next].State.Has(desktop.Password)
}

// typeKeys sends text as key presses.
func (t *typist) typeKeys(ctx context.Context, text string) error {
	t.keyed = true
	for rest, unanswered := []rune(text), 0; len(rest) > 0; {
		if t.delay > 0 && t.sent > 0 {
			if err := errors.Join(desktop.Pause(ctx, t.delay), t.unlocked(ctx)); err != nil {
				return err
			}
		}
		n, err := t.typeRun(ctx, rest)
		t.sent, rest, unanswered = t.sent+n, rest[n:], unanswered+n
		if err == nil && unanswered >= burst && len(rest) > 0 {
			unanswered, err = 0, errors.Join(t.pingFor(ctx, t.Window, patienceTree), t.unlocked(ctx))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// typeRun sends the first key of text, or as many plain characters as may go together.
func (t *typist) typeRun(ctx context.Context, text []rune) (n int, err error) {
	if key, ok := map[rune]desktop.Key{'\n': desktop.KeyReturn, '\t': desktop.KeyTab}[text[0]]; ok {
		if err := t.key(ctx, desktop.Chord{Key: key}); err != nil {
			return 0, err
		}
		return 1, nil
	}
	text, t.submits = text[:min(len(text), burst)], false
	if t.delay > 0 {
		text = text[:1]
	}
	if i := slices.IndexFunc(text, func(r rune) bool { return r == '\n' || r == '\t' }); i >= 0 {
		text = text[:i]
	}
	err = t.send(ctx, true, func(in desktop.Input) error {
		sent, err := in.Text(ctx, string(text[n:]))
		n += sent
		return err
	})
	return n, err
}
