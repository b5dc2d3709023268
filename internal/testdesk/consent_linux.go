package testdesk

import (
	"context"

	"deskhand/internal/desktop"
)

// ConsentTitle is the title of GNOME's dialog that asks for the pointer and keyboard.
const ConsentTitle = "Remote Desktop"

// Answer plays the person in that dialog, once it shows.
func (c *Compositor) Answer(allow bool) {
	c.tb.Helper()
	ctx, w := context.Background(), c.Find(ConsentTitle)
	w.PID = c.portal // The shell lends the portal a connection, and so passes for the dialog's program.
	press := func(name string) {
		c.tb.Helper()
		Eventually(c.tb, name+" to be pressed", func() bool {
			tree, _ := c.person.Trees.Tree(ctx, w, desktop.TreeOptions{})
			for e := range tree.All() {
				if e.Name == name && !e.State.Has(desktop.Disabled) && c.person.Actor.Act(ctx, w, e.Ref, desktop.Press, "") == nil {
					return true
				}
			}
			return false
		})
	}
	if allow {
		press("Allow Remote Interaction")
		press("Share")
	} else {
		press("Cancel")
	}
	Eventually(c.tb, "the dialog to close", func() bool {
		_, err := c.person.Pictures.Capture(ctx, w)
		return err != nil && desktop.AsRefusal(err).Code == desktop.WindowGone
	})
}
