package wayland_test

import (
	"strings"
	"testing"

	"deskhand/internal/desktop/desktoptest"
	"deskhand/internal/testdesk"
)

func TestSwayConforms(t *testing.T) {
	for _, toolkit := range []testdesk.Toolkit{testdesk.GTK3, testdesk.GTK4, testdesk.Qt6} {
		t.Run(string(toolkit), func(t *testing.T) {
			sway := testdesk.Sway(t)
			sway.Swaymsg("seat deskhand fallback false")
			backend := sway.Open()
			desktoptest.Run(t, backend, sway.Subject(toolkit))
		})
	}
}

func TestALetterIsWrittenOnSway(t *testing.T) {
	sway := testdesk.Sway(t)
	writeALetter(t, sway, sway.Deskhand().Connect())
}

func TestPictureBoundsAndClicksAgreeOnSway(t *testing.T) {
	const floating, ownTitleBar = "for_window [app_id=.*] floating enable", "GTK_CSD=1"
	for _, c := range []struct {
		name    string
		toolkit testdesk.Toolkit
		env     string
		config  []string
	}{
		{"tiled", testdesk.GTK3, "", nil},
		{"with a shadow", testdesk.GTK3, ownTitleBar, []string{floating}},
		{"at twice the scale", testdesk.GTK4, ownTitleBar, []string{floating, "output * resolution 2000x1600 scale 2"}},
		{"at a fractional scale", testdesk.Qt6, "", []string{floating, "output * resolution 1800x1200 scale 1.5"}},
		{"on a turned screen", testdesk.GTK3, "", []string{floating, "output * transform 90"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			sway := testdesk.Sway(t, c.config...)
			probe := sway.Probe(c.toolkit, testdesk.ProbeOptions{Title: "Probe", Env: strings.Fields(c.env)})
			agent := sway.Deskhand().Connect()
			id := find(agent, "Probe")
			hitDot(t, agent, probe, id)
			hitButton(t, agent, probe, id)
		})
	}
}
