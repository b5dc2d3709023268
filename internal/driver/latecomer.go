package driver

import (
	"context"
	"time"

	"deskhand/internal/desktop"
)

// lateLimit is how long after its action a dialog still counts as that action's.
const lateLimit = 3 * time.Second

// guardFocus gives the person their focus back, once, if a window of the app that is not
// among known takes it after the reply has gone. A compositor focuses every new window,
// and may list it some time before that.
func (a *act) guardFocus(person desktop.Window, known []desktop.Window) {
	if a.Window.Placed || person.ID == 0 || person.PID == a.Window.PID {
		return
	}
	a.driver.guard++
	guard, pid := a.driver.guard, a.Window.PID
	a.afterReply(lateLimit, func(ctx context.Context, c *call) (bool, error) {
		if c.driver.guard != guard {
			return true, nil
		}
		gave, err := c.giveBack(ctx, person, func(w desktop.Window) bool {
			_, old := windowByID(known, w.ID)
			return !old && w.PID == pid
		})
		now := c.active()
		return gave || now.ID != 0 && now.ID != person.ID, err // The person may have moved on.
	})
}

// guardLaunch keeps the focus with the person while an app that is starting opens its
// windows, as it does long after its splash screen. A window that is active as it
// appears has taken the focus. One that gets it later was given it, which ends the guard.
func (c *call) guardLaunch(person desktop.Window, limit time.Duration, ours func(*call, desktop.Window) bool) {
	if person.ID == 0 {
		return
	}
	turn, newUntil := c.driver.turns.Load(), map[desktop.WindowID]time.Time{}
	for _, w := range c.windows {
		newUntil[w.ID] = *after(grace)
	}
	c.afterReply(limit, func(ctx context.Context, c *call) (bool, error) {
		if err := c.list(ctx); err != nil {
			return false, err
		}
		acted := turn != c.driver.turns.Load() // The action may have been bring_to_front.
		turn = c.driver.turns.Load()
		for _, w := range c.windows {
			if _, known := newUntil[w.ID]; !known {
				newUntil[w.ID] = *after(patienceAgain)
			} else if acted {
				newUntil[w.ID] = time.Time{}
			}
		}
		switch now := c.active(); {
		case now.ID == 0:
		case !ours(c, now):
			person = now
		case time.Now().After(newUntil[now.ID]):
			return true, nil
		default:
			gave, err := c.giveBack(ctx, person, func(w desktop.Window) bool { return w.ID == now.ID })
			return !gave, err
		}
		return false, nil
	})
}

// afterReply runs look in the background, between actions, whenever the windows change,
// until it is done, the time is up, the switch is off or the screen is locked.
func (c *call) afterReply(limit time.Duration, look func(context.Context, *call) (done bool, err error)) {
	own := &call{connection: c.connection, driver: c.driver, client: c.client, rules: c.rules}
	own.users.Go(func() {
		var events signal
		ctx, cancel := context.WithTimeout(own.closed, limit+patience)
		defer cancel()
		defer watchAll(ctx, own.Watchers, desktop.Window{}, events.notify)()
		// Nobody is left to hear of a failure.
		_, _ = events.until(ctx, after(limit), func(bool) (done bool, err error) {
			select {
			case own.driver.turn <- struct{}{}:
				defer func() { <-own.driver.turn }()
				err = own.reenter(ctx, func(ctx context.Context) (err error) {
					done, err = look(ctx, own)
					return err
				})
				return done, err
			case <-ctx.Done():
				return true, nil
			}
		})
	})
}
