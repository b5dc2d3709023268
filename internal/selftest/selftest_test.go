package selftest

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"deskhand/internal/desktop/native"
)

// With this variable set, the test binary is a test window.
const windowVariable = "SELFTEST_WINDOW"

var testWindows = map[string]func() error{"usual": ShowWindow}

func addWindow(kind string, show func() error) bool { //nolint:unused // Only Linux has a second kind.
	testWindows[kind] = show
	return true
}

func TestMain(m *testing.M) {
	if show := testWindows[os.Getenv(windowVariable)]; show != nil {
		fmt.Fprintln(os.Stderr, show())
		os.Exit(1)
	}
	os.Exit(native.Main(m.Run))
}

func windowCommand(kind string) func() *exec.Cmd {
	return func() *exec.Cmd {
		self, _ := os.Executable()
		cmd := exec.Command(self)
		cmd.Env = append(os.Environ(), windowVariable+"="+kind)
		return cmd
	}
}

func TestReportCountsOutcomesAndKeepsEachOnOneLine(t *testing.T) {
	report := Report{Version: "9", System: "plan9/mips", Backend: "rio", Results: []Result{
		{"list windows", Passed, 3, ""}, {"picture", Failed, 12, "one\ntwo"}, {"overlay", Absent, 0, "none"},
	}}
	const want = `Self-test of deskhand 9 on plan9/mips, with the rio back end
ok      list windows  3 ms
FAILED  picture       12 ms  one two
absent  overlay       0 ms  none
1 ok, 1 absent, 1 failed
`
	if got := report.String(); got != want || report.OK() {
		t.Errorf("OK is %v for:\n%s", report.OK(), got)
	}
}
