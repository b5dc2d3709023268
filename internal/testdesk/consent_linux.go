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
	c.pressInDialog(false, map[bool][]string{true: {"Allow Remote Interaction", "Share"}, false: {"Cancel"}}[allow]...)
	Eventually(c.tb, "the dialog to close", func() bool { return !c.Has(ConsentTitle) })
}

// AnswerScreenshots plays the person in the shell's own dialog about screenshots, once it shows.
func (c *Compositor) AnswerScreenshots(allow bool) {
	c.tb.Helper()
	c.pressInDialog(true, map[bool]string{true: "Allow", false: "Deny"}[allow])
	const keyReturn = 0xff0d
	c.KeysOfGNOME(keyReturn)
}

// KeysOfGNOME has the person press keysyms together, wherever the focus is.
func (c *Compositor) KeysOfGNOME(keysyms ...uint32) {
	c.tb.Helper()
	const service = "org.gnome.Mutter.RemoteDesktop"
	if c.keyboard == nil { // It stays, since apps lose the focus when the last keyboard goes.
		var path dbus.ObjectPath
		bus := c.Bus()
		c.check(bus.Object(service, "/org/gnome/Mutter/RemoteDesktop").Call(service+".CreateSession", 0).Store(&path))
		c.keyboard = bus.Object(service, path)
		c.check(c.keyboard.Call(service+".Session.Start", 0).Err)
	}
	for _, down := range []bool{true, false} {
		for _, keysym := range keysyms {
			c.check(c.keyboard.Call(service+".Session.NotifyKeyboardKeysym", 0, keysym, down).Err)
		}
	}
}

// pressInDialog presses buttons by their names. Those of the shell itself have no action, and get the focus.
func (c *Compositor) pressInDialog(ofShell bool, names ...string) {
	c.tb.Helper()
	var address string
	c.check(c.Bus().Object("org.a11y.Bus", "/org/a11y/bus").Call("org.a11y.Bus.GetAddress", 0).Store(&address))
	bus, err := dbus.Connect(address)
	c.check(err)
	defer bus.Close()
	const root = "/org/a11y/atspi/accessible/root"
	var press func(a accessible, name string) bool
	press = func(a accessible, name string) (done bool) {
		object := bus.Object(a.Bus, a.Path)
		own, _ := object.GetProperty("org.a11y.atspi.Accessible.Name")
		if own.Value() == name && !ofShell && object.Call("org.a11y.atspi.Action.DoAction", 0, int32(0)).Store(&done) == nil && done {
			return true
		}
		var states []uint32
		const showing, button = 1 << 25, 43
		if ofShell && object.Call("org.a11y.atspi.Accessible.GetState", 0).Store(&states) == nil && a.Path != root && states[0]&showing == 0 {
			return false
		}
		var role uint32
		if own.Value() == name && ofShell && object.Call("org.a11y.atspi.Accessible.GetRole", 0).Store(&role) == nil && role == button {
			return object.Call("org.a11y.atspi.Component.GrabFocus", 0).Store(&done) == nil && done
		}
		var children []accessible
		_ = object.Call("org.a11y.atspi.Accessible.GetChildren", 0).Store(&children)
		// Backwards, since a switch follows its label, which has the same name.
		slices.Reverse(children)
		return (ofShell || own.Value() != "gnome-shell") && slices.ContainsFunc(children, func(child accessible) bool { return press(child, name) })
	}
	for _, name := range names {
		Eventually(c.tb, name+" to be pressed", func() bool {
			return press(accessible{"org.a11y.atspi.Registry", root}, name)
		})
	}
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
