package x11_test

import (
	"slices"
	"testing"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/x11"
	"deskhand/internal/testdesk"
)

func TestTheDevicesGoWhenInputHasEndedAndComeAgain(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	desk, ctx := testdesk.Start(t), t.Context()
	probe, pad := desk.Probe(testdesk.GTK4, testdesk.ProbeOptions{Rows: 10}), desk.Pad()
	devices, seat := desk.Devices(), desk.Seat()
	display, err := x11.Open(ctx, x11.OptionsFromEnv(desk.Getenv))
	must(err)
	defer func() { must(display.Close()) }()
	display.ShortenLeases(100 * time.Millisecond)
	for _, want := range []string{"a", "aa"} {
		in, err := display.OpenInput(ctx, desktop.Window{ID: probe.ID}, desktop.Background)
		must(err)
		_, err = in.Text(ctx, "a")
		must(err)
		probe.AwaitState("the text", func(s testdesk.State) bool { return s.Name == want })
		if slices.Equal(desk.Devices(), devices) {
			t.Error("there is no device of ours during input")
		}
		must(in.Close())
		testdesk.EventuallyEqual(t, "the devices", devices, desk.Devices)
		testdesk.EventuallyEqual(t, "the person's seat", seat, desk.Seat)
	}
	desk.Person().Type("mine")
	pad.AwaitState("the person's text", func(s testdesk.State) bool { return s.Notes == "mine" })
}
