package browser

import (
	"slices"
	"strings"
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

func FuzzFlags(f *testing.F) {
	f.Add("--remote-debugging-port\x009222\x00--kiosk")
	f.Add("/usr/bin/chromium --remote-debugging-port=9222 page.html")
	f.Fuzz(func(t *testing.T, line string) {
		kept, _ := WithoutDebugging("windows", strings.Split(line, "\x00"))
		for _, arg := range kept {
			for _, mark := range []string{"--", "-", "/"} {
				if strings.HasPrefix(strings.TrimSpace(arg), mark+"remote-debugging-port") {
					t.Fatalf("%q is kept", arg)
				}
			}
		}
		if port := debuggingPort(line); strings.ContainsFunc(port, func(r rune) bool { return r < '0' || r > '9' }) {
			t.Fatalf("the port is %q", port)
		}
	})
}
