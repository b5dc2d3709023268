//go:build darwin || linux

package sys

import (
	"context"
	"errors"
	"fmt"
	"time"
	"unsafe"
)

// An AXError is a result code of the accessibility API.
type AXError int32

// The codes that callers tell apart.
const (
	ErrFailure        AXError = -25200
	ErrInvalidElement AXError = -25202
	ErrCannotComplete AXError = -25204 // the app did not answer in time, or cannot be reached
	ErrNoAttribute    AXError = -25205
	ErrNotImplemented AXError = -25208
	ErrDisabled       AXError = -25211 // the Accessibility grant is missing
	ErrNoValue        AXError = -25212
)

func (e AXError) Error() string { return fmt.Sprintf("accessibility error %d", int32(e)) }

func (e AXError) orNil() error {
	if e == 0 {
		return nil
	}
	return e
}

// The kinds of AXValue.
const (
	axValuePoint = 1
	axValueSize  = 2
	axValueRange = 4
	axValueError = 5
)

// MessagingTimeout is how long a message waits for its app.
const MessagingTimeout = 2 * time.Second

// actionTimeout is shorter, since an app may not answer an action until the menu
// or dialog that it opened has closed.
const actionTimeout = MessagingTimeout / 8

type axAPI struct {
	AXIsProcessTrusted            func() bool
	AXIsProcessTrustedWithOptions func(options ref) bool
	PromptOption                  ref `c:"kAXTrustedCheckOptionPrompt"`

	AXUIElementGetTypeID           func() uint
	AXUIElementCreateApplication   func(pid int32) ref
	AXUIElementCreateSystemWide    func() ref
	AXUIElementGetPid              func(element ref, pid *int32) AXError
	AXUIElementSetMessagingTimeout func(element ref, seconds float32) AXError

	AXUIElementCopyAttributeValue              func(element, name ref, value *ref) AXError
	AXUIElementCopyMultipleAttributeValues     func(element, names ref, options uint32, values *ref) AXError
	AXUIElementCopyAttributeValues             func(element, name ref, index, limit int, values *ref) AXError
	AXUIElementGetAttributeValueCount          func(element, name ref, count *int) AXError
	AXUIElementCopyParameterizedAttributeValue func(element, name, parameter ref, value *ref) AXError
	AXUIElementIsAttributeSettable             func(element, name ref, settable *bool) AXError
	AXUIElementSetAttributeValue               func(element, name, value ref) AXError
	AXUIElementCopyActionNames                 func(element ref, names *ref) AXError
	AXUIElementPerformAction                   func(element, action ref) AXError
	AXUIElementCopyElementAtPosition           func(application ref, x, y float32, element *ref) AXError

	AXValueGetTypeID func() uint
	AXValueCreate    func(kind uint32, value unsafe.Pointer) ref
	AXValueGetType   func(value ref) uint32
	AXValueGetValue  func(value ref, kind uint32, out unsafe.Pointer) bool
}

// axWindowAPI is private to Apple, and callers can do without it.
type axWindowAPI struct {
	GetWindow func(element ref, id *uint32) AXError `c:"_AXUIElementGetWindow"`
}

func (l *Lib) loadAX() (*axAPI, error) {
	ax, err := bind[axAPI](l.resolve, applicationServices)()
	if err != nil {
		return nil, err
	}
	// Only a timeout on the system-wide element holds for all elements.
	if system := ax.AXUIElementCreateSystemWide(); system != 0 {
		_ = ax.AXUIElementSetMessagingTimeout(system, float32(MessagingTimeout.Seconds())) // The default has an end too.
		l.cf.CFRelease(system)
	}
	return ax, nil
}

func (l *Lib) decodeAX(ax *axAPI, kind uint, object ref) any {
	if kind == ax.AXUIElementGetTypeID() {
		return l.intern(ax, object)
	}
	if kind != ax.AXValueGetTypeID() {
		return nil
	}
	switch ax.AXValueGetType(object) {
	case axValuePoint:
		return unwrap[Point](ax, object, axValuePoint)
	case axValueSize:
		return unwrap[Size](ax, object, axValueSize)
	case axValueRange:
		return unwrap[Range](ax, object, axValueRange)
	case axValueError:
		return unwrap[AXError](ax, object, axValueError)
	default:
		return nil
	}
}

func unwrap[T Point | Size | Range | AXError](ax *axAPI, object ref, kind uint32) any {
	var v T
	if !ax.AXValueGetValue(object, kind, unsafe.Pointer(&v)) {
		return nil
	}
	return v
}

// Trusted reports whether this process has the Accessibility grant. With prompt,
// macOS shows its consent dialog if it has not.
func (l *Lib) Trusted(prompt bool) (bool, error) {
	ax, err := l.ax()
	if err != nil {
		return false, err
	}
	defer l.begin().end()
	if !prompt {
		return ax.AXIsProcessTrusted(), nil
	}
	options := l.cf.CFDictionaryCreate(0, []ref{ax.PromptOption}, []ref{l.cf.True}, 1, l.cf.KeyCallbacks, l.cf.ValueCallbacks)
	defer l.release(options)
	return ax.AXIsProcessTrustedWithOptions(options), nil
}

// Application returns the root element of a process, without asking it.
func (l *Lib) Application(pid int) Element {
	return l.root(func(ax *axAPI) ref { return ax.AXUIElementCreateApplication(int32(pid)) })
}

// SystemWide returns the element that stands for the whole desktop.
func (l *Lib) SystemWide() Element {
	return l.root(func(ax *axAPI) ref { return ax.AXUIElementCreateSystemWide() })
}

func (l *Lib) root(create func(*axAPI) ref) Element {
	ax, err := l.ax()
	if err != nil {
		return 0 // The first call on it reports err.
	}
	e, _ := l.take(ax, create(ax)).(Element)
	return e
}

// A trip is one message to the app that owns an element.
type trip struct {
	*scope
	*axAPI
	element ref
}

// copied decodes the result of a Copy function, which is set only on success.
func (t *trip) copied(call func(out *ref) AXError) (any, error) {
	var out ref
	if code := call(&out); code != 0 {
		return nil, code
	}
	return t.take(t.axAPI, out), nil
}

// send makes a trip and returns as soon as ctx ends. A C call cannot be
// cancelled, so it runs on its own goroutine until the messaging timeout. Only
// one runs per app, which answers one at a time anyway: a frozen app costs one
// thread, and a message whose context ended while it queued is never sent.
func send[T any](ctx context.Context, l *Lib, e Element, call func(*trip) (T, error)) (T, error) {
	var none T
	ax, err := l.ax()
	if err != nil {
		return none, err
	}
	object, lane := l.borrow(e)
	if object == 0 {
		return none, ErrInvalidElement
	}
	select {
	case lane <- struct{}{}:
	case <-ctx.Done():
		l.release(object)
		return none, ctx.Err()
	}
	return detach(ctx, func() (T, error) {
		defer func() { <-lane }()
		t := trip{scope: l.begin(), axAPI: ax, element: object}
		defer t.end()
		t.own(object)
		if err := ctx.Err(); err != nil {
			return none, err
		}
		return call(&t)
	})
}

// detach runs call to its end, but waits for it only until ctx ends.
func detach[T any](ctx context.Context, call func() (T, error)) (T, error) {
	var (
		value, none T
		err         error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		value, err = call()
	}()
	select {
	case <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// Attributes reads several attributes in one trip. Those that e lacks are absent.
func (l *Lib) Attributes(ctx context.Context, e Element, names ...string) (Dict, error) {
	return send(ctx, l, e, func(t *trip) (Dict, error) {
		start := time.Now()
		// With no options, one missing attribute does not fail the others.
		array, err := t.copied(func(out *ref) AXError {
			return t.AXUIElementCopyMultipleAttributeValues(t.element, t.texts(names), 0, out)
		})
		values, _ := array.([]any)
		dict := make(Dict, len(names))
		for i, value := range values[:min(len(values), len(names))] {
			// The call succeeds even so if the app stopped answering for one of them.
			if code, failed := value.(AXError); code == ErrCannotComplete && time.Since(start) > MessagingTimeout/2 {
				return nil, code
			} else if !failed && value != nil {
				dict[names[i]] = value
			}
		}
		return dict, err
	})
}

// Attribute reads one attribute. It is nil if e lacks it.
func (l *Lib) Attribute(ctx context.Context, e Element, name string) (any, error) {
	value, err := send(ctx, l, e, func(t *trip) (any, error) {
		return t.copied(func(out *ref) AXError { return t.AXUIElementCopyAttributeValue(t.element, t.text(name), out) })
	})
	if errors.Is(err, ErrNoValue) || errors.Is(err, ErrNoAttribute) {
		err = nil
	}
	return value, err
}

// Count returns the length of an array attribute without fetching it.
func (l *Lib) Count(ctx context.Context, e Element, name string) (int, error) {
	return send(ctx, l, e, func(t *trip) (int, error) {
		var count int
		code := t.AXUIElementGetAttributeValueCount(t.element, t.text(name), &count)
		return count, code.orNil()
	})
}

// First returns at most limit elements of an array attribute that is not empty.
func (l *Lib) First(ctx context.Context, e Element, name string, limit int) ([]Element, error) {
	array, err := send(ctx, l, e, func(t *trip) (any, error) {
		return t.copied(func(out *ref) AXError {
			return t.AXUIElementCopyAttributeValues(t.element, t.text(name), 0, limit, out)
		})
	})
	return only[Element](array), err
}

// TextIn returns a part of an element's text.
func (l *Lib) TextIn(ctx context.Context, e Element, part Range) (string, error) {
	value, err := send(ctx, l, e, func(t *trip) (any, error) {
		return t.copied(func(out *ref) AXError {
			return t.AXUIElementCopyParameterizedAttributeValue(t.element, t.text("AXStringForRange"), t.encode(t.axAPI, part), out)
		})
	})
	text, _ := value.(string)
	return text, err
}

// Settable reports whether an attribute can be written.
func (l *Lib) Settable(ctx context.Context, e Element, name string) (bool, error) {
	return send(ctx, l, e, func(t *trip) (bool, error) {
		var settable bool
		code := t.AXUIElementIsAttributeSettable(t.element, t.text(name), &settable)
		return settable, code.orNil()
	})
}

// Set writes an attribute.
func Set[V Value](ctx context.Context, l *Lib, e Element, name string, value V) error {
	_, err := send(ctx, l, e, func(t *trip) (struct{}, error) {
		return struct{}{}, t.AXUIElementSetAttributeValue(t.element, t.text(name), t.encode(t.axAPI, value)).orNil()
	})
	return err
}

// Actions lists what e can perform.
func (l *Lib) Actions(ctx context.Context, e Element) ([]string, error) {
	array, err := send(ctx, l, e, func(t *trip) (any, error) {
		return t.copied(func(out *ref) AXError { return t.AXUIElementCopyActionNames(t.element, out) })
	})
	return only[string](array), err
}

// Perform asks for an action. After [ErrCannotComplete] it may well have begun.
func (l *Lib) Perform(ctx context.Context, e Element, action string) error {
	_, err := send(ctx, l, e, func(t *trip) (struct{}, error) {
		_ = t.AXUIElementSetMessagingTimeout(t.element, float32(actionTimeout.Seconds()))
		code := t.AXUIElementPerformAction(t.element, t.text(action))
		_ = t.AXUIElementSetMessagingTimeout(t.element, 0) // Zero restores the global timeout.
		return struct{}{}, code.orNil()
	})
	return err
}

// ElementAt returns the topmost element at a point of the screen.
func (l *Lib) ElementAt(ctx context.Context, at Point) (Element, error) {
	value, err := send(ctx, l, l.SystemWide(), func(t *trip) (any, error) {
		return t.copied(func(out *ref) AXError {
			return t.AXUIElementCopyElementAtPosition(t.element, float32(at.X), float32(at.Y), out)
		})
	})
	e, _ := value.(Element)
	return e, err
}

// WindowNumber returns the window server's id of the window that e is or lies in.
func (l *Lib) WindowNumber(ctx context.Context, e Element) (uint32, error) {
	api, err := l.axWindow()
	if err != nil {
		return 0, err
	}
	return send(ctx, l, e, func(t *trip) (uint32, error) {
		var id uint32
		code := api.GetWindow(t.element, &id)
		return id, code.orNil()
	})
}

// SelectedMarkedText returns the text that is selected in a web page, which
// WebKit and Chromium describe by opaque markers.
func (l *Lib) SelectedMarkedText(ctx context.Context, page Element) (string, error) {
	value, err := send(ctx, l, page, func(t *trip) (any, error) {
		var markers ref
		if code := t.AXUIElementCopyAttributeValue(t.element, t.text("AXSelectedTextMarkerRange"), &markers); code != 0 || markers == 0 {
			return "", code.orNil()
		}
		t.own(markers)
		return t.copied(func(out *ref) AXError {
			return t.AXUIElementCopyParameterizedAttributeValue(t.element, t.text("AXStringForTextMarkerRange"), markers, out)
		})
	})
	text, _ := value.(string)
	return text, err
}
