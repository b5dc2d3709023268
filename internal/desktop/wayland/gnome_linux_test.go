//go:build long

package wayland_test

import (
	"strings"
	"testing"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/desktoptest"
	"deskhand/internal/testdesk"
)

func TestGNOMEConforms(t *testing.T) {
	gnome := testdesk.GNOME(t, true)
	backend := gnome.Open()
	for _, checker := range backend.Checkers {
		checker.Checks(t.Context(), true)
	}
	gnome.Answer(true)
	for _, toolkit := range []testdesk.Toolkit{testdesk.GTK3, testdesk.GTK4, testdesk.Qt6} {
		t.Run(string(toolkit), func(t *testing.T) {
			subject := gnome.For(t).Subject(toolkit)
			subject.Lacks = onlyForeground
			desktoptest.Run(t, backend, subject)
		})
	}
}

func TestTasksOnGNOME(t *testing.T) {
	gnome := testdesk.GNOME(t, true)
	agent := gnome.Deskhand().Connect()
	gnome.AllowInput(agent)
	doEverything(t, gnome, agent)
	pad := gnome.Pad()
	agent.Refused(desktop.Protected, "press_key", args{"window_id": find(agent, "pad"), "key": "alt+f2"})
	if input := pad.Input(); len(input) > 0 {
		t.Errorf("the window got %+v", input)
	}
}

func TestGNOMEAsksThePersonOnce(t *testing.T) {
	gnome := testdesk.GNOME(t, true)
	hand := gnome.Deskhand()
	agent, pad := hand.Connect(), gnome.Pad()
	key := args{"window_id": find(agent, "pad"), "key": "k", "delivery_mode": "foreground"}
	refused := func(why string) {
		t.Helper()
		testdesk.Eventually(t, why, func() bool {
			return strings.Contains(agent.Refused(desktop.PermissionMissing, "press_key", key).Text, why)
		})
	}
	refused("is asking the person")
	gnome.Find(testdesk.ConsentTitle)
	agent.Refused(desktop.Protected, "get_window_state", args{"window_id": gnome.Find(testdesk.ConsentTitle).ID})
	gnome.Answer(false)
	refused("has not allowed")
	if said := hand.Run("doctor").Stdout; gnome.Has(testdesk.ConsentTitle) || !strings.Contains(said, "check_permissions") || len(pad.Input()) > 0 {
		t.Errorf("after a no, the window got %+v and doctor said:\n%s", pad.Input(), said)
	}

	agent.Do("check_permissions", args{"prompt": true})
	gnome.Answer(true)
	agent.Do("press_key", key)
	hand.Run("stop")
	key["window_id"] = find(agent, "pad")
	agent.Do("press_key", key)
	testdesk.EventuallyEqual(t, "the keys", []string{"k", "k"}, pad.Keys)
}

func TestGNOMEWithoutTheExtensionIsReadAndRefusesTheRest(t *testing.T) {
	gnome := testdesk.GNOME(t, false)
	probe := gnome.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Probe"})
	workThroughTheAppAlone(t, gnome.Deskhand(), probe, "deskhand install gnome")
}
