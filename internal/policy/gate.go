// Package policy decides what an agent may read and touch. Every read and action
// enters through a [Gate], and is then checked against the [Rules] that it gives.
package policy

import (
	"context"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
)

// Settings is the live source of the person's settings, such as a [config.Store].
type Settings interface {
	Current() (config.Settings, error)
	Subscribe(changed func()) (cancel func())
}

// A Gate is the off switch.
type Gate struct{ settings Settings }

// NewGate returns a gate that follows settings.
func NewGate(settings Settings) *Gate { return &Gate{settings} }

// Rules returns the rules in force for a client, whether or not the switch is on.
func (g *Gate) Rules(o config.Overrides) (Rules, error) {
	s, err := g.settings.Current()
	return Rules{s.With(o)}, err
}

// Enter admits one read or action. The context that it returns ends the moment
// the switch goes off, with the refusal as its cause. Call leave when done.
func (g *Gate) Enter(ctx context.Context, o config.Overrides) (_ context.Context, _ Rules, leave func(), _ error) {
	ctx, cancel := context.WithCancelCause(ctx)
	unsubscribe := g.settings.Subscribe(func() {
		if _, err := g.open(o); err != nil {
			cancel(err)
		}
	})
	leave = func() {
		unsubscribe()
		cancel(nil)
	}
	rules, err := g.open(o)
	if err != nil {
		leave()
		return nil, Rules{}, nil, err
	}
	return ctx, rules, leave, nil
}

func (g *Gate) open(o config.Overrides) (Rules, error) {
	rules, err := g.Rules(o)
	if err == nil && !rules.Enabled {
		err = desktop.SwitchedOff.Errorf("the person has switched deskhand off. Only they can switch it on: ask them, and do not look for another way")
	}
	return rules, err
}

func refuse(cause string) error {
	return desktop.Protected.Errorf("%s. Ask the person to do this step", cause)
}

// Locked is the refusal while the screen is locked.
func Locked() error {
	return desktop.Protected.Errorf("the screen is locked. Try again once the person has unlocked it")
}
