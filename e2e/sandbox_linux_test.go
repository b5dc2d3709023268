package e2e

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"testing"

	"deskhand/internal/testdesk"
)

func TestSandboxRunsACommandAndClearsUp(t *testing.T) {
	hand := testdesk.Start(t).Deskhand()
	got := hand.Run("sandbox", "--size", "640x480", "--", "sh", "-c", `echo "$HOME"; xdpyinfo | grep dimensions; exit 7`)
	home, _, _ := strings.Cut(got.Stdout, "\n")
	if got.Exit != 7 || !strings.Contains(got.Stdout, "640x480") {
		t.Errorf("got %+v", got)
	}
	if _, err := os.Stat(home); !strings.HasSuffix(home, "/home") || !os.IsNotExist(err) {
		t.Errorf("the home folder %q: %v", home, err)
	}
	for want, args := range map[string][]string{
		"WIDTHxHEIGHT":    {"--size", "640x480x24"},
		"sides from 1":    {"--size", "640x99999"},
		"no-such-program": {"--", "no-such-program"},
		"apt-get install": {"--window-manager", "no-such-manager"},
	} {
		if got := hand.Run(append([]string{"sandbox"}, args...)...); got.Exit == 0 || !strings.Contains(got.Stderr, want) {
			t.Errorf("%q gave %+v, want %q", args, got, want)
		}
	}
}

func TestSandboxObeysThePersonsSwitch(t *testing.T) {
	hand := testdesk.Start(t).Deskhand()
	hand.Env = []string{"DESKHAND_HOME=", "XDG_CONFIG_HOME=" + hand.Home, "XDG_DATA_HOME=" + hand.Home}
	hand.Run("off")
	got := hand.Run("sandbox", "--", testdesk.Binary(t), "call", "list_windows")
	if got.Exit != 1 || !strings.Contains(got.Stdout+got.Stderr, "switched_off") {
		t.Errorf("got %+v", got)
	}
}

func TestSandboxWithoutACommandLeadsAShellToIt(t *testing.T) {
	cmd := testdesk.Start(t).Deskhand().Command("sandbox", "--size", "321x240")
	var script strings.Builder
	out, _ := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(out); lines.Scan() && !strings.Contains(lines.Text(), "Ctrl-C"); {
		script.WriteString(lines.Text() + "\n")
	}
	if said, err := exec.Command("sh", "-ec", script.String()+"xdpyinfo").CombinedOutput(); !strings.Contains(string(said), "321x240") {
		t.Errorf("%v: %.300s", err, said)
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}
