package desktop

import (
	"context"
	"errors"
	"fmt"
)

// A Code is the reason for a refusal. It is an error, so that
// errors.Is(err, StaleElement) tests for it.
type Code string

// The refusal codes.
const (
	InvalidArguments      Code = "invalid_arguments"
	BadSettings           Code = "bad_settings"
	SwitchedOff           Code = "switched_off"
	Protected             Code = "protected"
	NoDesktop             Code = "no_desktop"
	PermissionMissing     Code = "permission_missing"
	WindowGone            Code = "window_gone"
	AmbiguousWindow       Code = "ambiguous_window"
	NotFound              Code = "not_found"
	StaleElement          Code = "stale_element"
	NotActionable         Code = "not_actionable"
	NotResponding         Code = "not_responding"
	BackgroundUnavailable Code = "background_unavailable"
	Interrupted           Code = "interrupted"
	Mismatch              Code = "mismatch"
	Unsupported           Code = "unsupported"
)

func (c Code) Error() string { return string(c) }

// Errorf returns a [Refusal]. The text gives the cause and then the next step;
// it may wrap an error with %w.
func (c Code) Errorf(format string, args ...any) error {
	return &Refusal{Code: c, Cause: fmt.Errorf(format, args...)}
}

// The refusals that every back end has cause for.
var (
	ErrWindowClosed = WindowGone.Errorf("the window has closed. Call list_windows")
	ErrElementGone  = StaleElement.Errorf("the element is no longer in the window. Read the window again")
)

// A Refusal is an error meant for the agent.
type Refusal struct {
	Code  Code
	Cause error
}

func (r *Refusal) Error() string { return string(r.Code) + ": " + r.Cause.Error() }

// Unwrap returns the code and the cause.
func (r *Refusal) Unwrap() []error { return []error{r.Code, r.Cause} }

// AsRefusal returns the refusal in err, or the nearest one for an error that
// holds none.
func AsRefusal(err error) *Refusal {
	if r, ok := errors.AsType[*Refusal](err); ok {
		return r
	}
	if code, ok := errors.AsType[Code](err); ok {
		return &Refusal{code, err}
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return &Refusal{NotResponding, errors.New("the app did not answer in time. Try again later")}
	case errors.Is(err, context.Canceled):
		return &Refusal{Interrupted, errors.New("the call was cancelled. Read the window to see what happened")}
	default:
		return &Refusal{NotActionable, err}
	}
}
