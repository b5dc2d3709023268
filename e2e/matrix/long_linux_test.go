//go:build long

package matrix

import (
	"os"
	"strings"
	"testing"

	"deskhand/bench/peer"
	"deskhand/internal/testdesk"
)

func everyApp(t *testing.T, connect func(*testing.T, *testdesk.Desk) Driver, managers ...string) {
	t.Helper()
	apps := map[string]opener{"LibreOffice": openCalc, "xterm": openXterm}
	for _, toolkit := range testdesk.Toolkits() {
		apps[ToolkitName(toolkit)] = probeOf(toolkit)
	}
	for _, manager := range managers {
		t.Run(strings.Fields(manager)[0], func(t *testing.T) {
			for _, app := range columns {
				t.Run(strings.ReplaceAll(app, " ", ""), func(t *testing.T) { column(t, manager, app, apps[app], connect) })
			}
		})
	}
}

func TestMatrix(t *testing.T) {
	everyApp(t, ours, testdesk.Openbox, testdesk.Xfwm, "mutter --x11 --sm-disable", "kwin_x11")
}

func TestMatrixOfThePeer(t *testing.T) {
	if os.Getenv("UPDATE_SUPPORT") == "" {
		t.Skip("the peer's verdicts only go to the page")
	}
	everyApp(t, func(t *testing.T, desk *testdesk.Desk) Driver { return Peer{peer.Start(t, desk), desk} }, testdesk.Openbox)
}
