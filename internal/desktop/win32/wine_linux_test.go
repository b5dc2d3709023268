//go:build long

package win32

import "testing"

func TestTheWindowsBuildPassesItsTestsUnderWine(t *testing.T) {
	t.Log(script(t, "", "test-windows.sh"))
}
