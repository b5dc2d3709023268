package driver

import (
	"context"

	"deskhand/internal/desktop"
	"deskhand/internal/policy"
)

// stamps returns the present filling of each selection.
func (c *call) stamps(ctx context.Context) (stamps [2]desktop.Stamp) {
	for i := range stamps {
		if c.Clipboard != nil {
			stamps[i], _ = c.Clipboard.Stamp(ctx, desktop.Selection(i)) // One that cannot be read is credited to nobody.
		}
	}
	return stamps
}

// creditCopies notes the selections that the window's app filled during the action.
func (a *act) creditCopies(ctx context.Context, before [2]desktop.Stamp) {
	now := a.stamps(ctx)
	a.mu.Lock()
	defer a.mu.Unlock()
	for i, stamp := range now {
		if stamp != before[i] && (stamp.PID == 0 || stamp.PID == a.Window.PID) {
			a.copied[i] = stamp
		}
	}
}

// admitPaste refuses unless each selection is empty or was filled by an agent's action.
func (c *call) admitPaste(ctx context.Context, selections ...desktop.Selection) error {
	for _, s := range selections {
		if c.Clipboard == nil {
			return policy.ForeignPaste()
		}
		stamp, err := c.Clipboard.Stamp(ctx, s)
		c.mu.Lock()
		ours := stamp == c.copied[s]
		c.mu.Unlock()
		if err != nil || !ours && stamp != (desktop.Stamp{}) {
			return policy.ForeignPaste()
		}
	}
	return nil
}
