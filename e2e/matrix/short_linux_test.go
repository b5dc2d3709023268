//go:build !long

package matrix

import (
	"testing"

	"deskhand/internal/testdesk"
)

func TestASliceOfTheMatrix(t *testing.T) {
	for toolkit, manager := range map[testdesk.Toolkit]string{
		testdesk.GTK3: testdesk.Xfwm, testdesk.GTK4: testdesk.Openbox, testdesk.Qt6: testdesk.Xfwm, testdesk.Chromium: testdesk.Openbox,
	} {
		t.Run(string(toolkit), func(t *testing.T) { column(t, manager, ToolkitName(toolkit), probeOf(toolkit), ours) })
	}
}
