package browser

import (
	"slices"
	"testing"
)

func TestDebuggingFlagsAreDroppedInEverySpellingThatChromiumTakes(t *testing.T) {
	for _, c := range []struct {
		goos       string
		args, kept []string
	}{
		{"linux", []string{"--remote-debugging-port=9222", "--kiosk"}, []string{"--kiosk"}},
		{"linux", []string{"-Remote-Debugging-Port", "9222", "page.html"}, []string{"page.html"}},
		{"linux", []string{" \t--remote-debugging-port=9222", "\n--user-data-dir ", "/home/ada"}, nil},
		{"linux", []string{"/inspection/report.html"}, []string{"/inspection/report.html"}},
		{"windows", []string{"/remote-debugging-port=9222", `/user-data-dir=C:\ada`, "/kiosk"}, []string{"/kiosk"}},
	} {
		if kept, dropped := WithoutDebugging(c.goos, c.args); !slices.Equal(kept, c.kept) {
			t.Errorf("on %s, %q kept %q and dropped %q", c.goos, c.args, kept, dropped)
		}
	}
}
