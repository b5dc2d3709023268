package driver

import (
	"context"
	"slices"
	"time"

	"deskhand/internal/desktop"
)

// lateLimit is how long after its action a dialog still counts as that action's.
const lateLimit = 3 * time.Second

// guardFocus gives the person their focus back, once, if a slow app opens a dialog after the
// reply has gone. It ends with the next action. A compositor focuses every new window.
func (a *act) guardFocus(person desktop.Window) {
	if a.Window.Placed || a.Effect != NoneSeen || person.ID == 0 || person.PID == a.Window.PID {
		return
	}
	c := &call{connection: a.connection, driver: a.driver, client: a.client, rules: a.rules}
	turn, pid, known := c.driver.turns.Load(), a.Window.PID, slices.Clone(a.windows)
	c.users.Go(func() {
		var events signal
		ctx, cancel := context.WithTimeout(c.closed, lateLimit+patience)
		defer cancel()
		defer watchAll(ctx, c.Watchers, desktop.Window{}, events.notify)()
		// Nobody is left to hear of a failure.
		_, _ = events.until(ctx, after(lateLimit), func(bool) (bool, error) {
			select {
			case c.driver.turn <- struct{}{}:
				defer func() { <-c.driver.turn }()
			case <-ctx.Done():
				return true, nil
			}
			if c.driver.turns.Load() != turn {
				return true, nil
			}
			gave, err := c.giveBack(ctx, person, func(w desktop.Window) bool {
				_, old := windowByID(known, w.ID)
				return !old && w.PID == pid
			})
			now := c.active()
			return gave || now.ID != 0 && now.ID != person.ID, err // The person may have moved on.
		})
	})
}
