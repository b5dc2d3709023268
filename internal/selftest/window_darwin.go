package selftest

import (
	_ "embed" // for the AppKit window
	"encoding/json"
	"os"
	"syscall"
)

//go:embed window.jxa
var appKitWindow string

// The script tells its state itself, so nothing else here uses the reporter.
var _ = (*reporter).update

// showWindow becomes an AppKit window through osascript, which every Mac has. It
// so shares no binding with the back end that it tests.
func showWindow(l look, _ *reporter) error {
	const osascript = "/usr/bin/osascript"
	orders, err := json.Marshal(map[string]any{"look": l, "side": windowSide, "field": fieldName, "button": buttonName})
	if err != nil {
		return err
	}
	return syscall.Exec(osascript, []string{osascript, "-l", "JavaScript", "-e", appKitWindow, string(orders)}, os.Environ())
}
