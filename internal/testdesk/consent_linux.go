package testdesk

import (
	"context"
	"slices"

	"github.com/godbus/dbus/v5"
)

// ConsentTitle is the title of GNOME's dialog that asks for the pointer and keyboard.
const ConsentTitle = "Remote Desktop"

// An accessible is an object on the accessibility bus.
type accessible struct {
	Bus  string
	Path dbus.ObjectPath
}

// Answer plays the person in that dialog, once it shows. deskhand does not operate it.
func (c *Compositor) Answer(allow bool) {
	c.tb.Helper()
	c.Find(ConsentTitle)
	var address string
	c.check(c.Bus().Object("org.a11y.Bus", "/org/a11y/bus").Call("org.a11y.Bus.GetAddress", 0).Store(&address))
	bus, err := dbus.Connect(address)
	c.check(err)
	defer bus.Close()
	var press func(a accessible, name string) bool
	press = func(a accessible, name string) (done bool) {
		object := bus.Object(a.Bus, a.Path)
		own, _ := object.GetProperty("org.a11y.atspi.Accessible.Name")
		if own.Value() == name && object.Call("org.a11y.atspi.Action.DoAction", 0, int32(0)).Store(&done) == nil && done {
			return true
		}
		var children []accessible
		_ = object.Call("org.a11y.atspi.Accessible.GetChildren", 0).Store(&children)
		// Backwards, since a switch follows its label, which has the same name.
		slices.Reverse(children)
		return own.Value() != "gnome-shell" && slices.ContainsFunc(children, func(child accessible) bool { return press(child, name) })
	}
	for _, name := range map[bool][]string{true: {"Allow Remote Interaction", "Share"}, false: {"Cancel"}}[allow] {
		Eventually(c.tb, name+" to be pressed", func() bool {
			return press(accessible{"org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root"}, name)
		})
	}
	Eventually(c.tb, "the dialog to close", func() bool { return !c.Has(ConsentTitle) })
}

// AllowInput has the person allow GNOME's pointer and keyboard to an agent, and to the rig itself.
func (c *Compositor) AllowInput(agent *Agent) {
	c.tb.Helper()
	agent.Do("check_permissions", Args{"prompt": true})
	c.Answer(true)
	for _, checker := range c.person.Checkers {
		checker.Checks(context.Background(), true)
	}
	c.Answer(true)
}
