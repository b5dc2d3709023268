package sandbox_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
	"deskhand/internal/sandbox"
)

func start(tb testing.TB, opts sandbox.Options) *sandbox.Desktop {
	tb.Helper()
	d, err := sandbox.Start(tb.Context(), opts)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := d.Close(); err != nil {
			tb.Error(err)
		}
	})
	return d
}

func TestStartsWithEachWindowManager(t *testing.T) {
	for _, manager := range []string{"", "xfwm4 --compositor=off", sandbox.NoWindowManager} {
		x, err := start(t, sandbox.Options{WindowManager: manager, Size: image.Pt(800, 600)}).DialX(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		screen := xproto.Setup(x).DefaultScreen(x)
		root, err := xproto.GetWindowAttributes(x, screen.Root).Reply()
		x.Close()
		if err != nil {
			t.Fatal(err)
		}
		managed := root.AllEventMasks&xproto.EventMaskSubstructureRedirect != 0
		if managed == (manager == sandbox.NoWindowManager) || screen.WidthInPixels != 800 {
			t.Errorf("%q: managed is %v and the width %d", manager, managed, screen.WidthInPixels)
		}
	}
}

func TestKeepsThePersonsSessionOut(t *testing.T) {
	t.Setenv("WAYLAND_DISPLAY", "wayland-0")
	t.Setenv("XDG_CONFIG_HOME", "/own")
	t.Setenv("DESKHAND_HOME", "")
	t.Setenv("DESKHAND_CONFIG_DIR", "")
	d := start(t, sandbox.Options{Env: []string{"GDK_SCALE=2"}})
	out, err := d.Command("sh", "-c", `echo "$WAYLAND_DISPLAY|$XDG_CONFIG_HOME|$HOME|$GDK_SCALE|$DESKHAND_SANDBOX|$DESKHAND_CONFIG_DIR"`).Output()
	if want := "||" + d.Home() + "|2|1|/own/deskhand\n"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
	t.Setenv("XAUTHORITY", os.DevNull)
	if x, err := xgb.NewConnDisplay(d.Getenv("DISPLAY")); err == nil {
		x.Close()
		t.Error("a client without the cookie got in")
	}
}

func TestRefusalsNameTheCauseAndLeaveNothing(t *testing.T) {
	for _, tc := range []struct {
		name string
		opts sandbox.Options
		path string
		code desktop.Code
		want string
	}{
		{"no server", sandbox.Options{}, "/nonexistent", desktop.Unsupported, "apt-get install xvfb"},
		{"bad size", sandbox.Options{Size: image.Pt(-1, 5)}, "", desktop.InvalidArguments, "-1x5"},
		{"failing manager", sandbox.Options{WindowManager: "openbox --bogus"}, "", desktop.NoDesktop, "--bogus"},
		{"unknown service", sandbox.Options{Services: []string{"org.example.None"}}, "", desktop.Unsupported, "org.example.None"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tmp, err := os.MkdirTemp("", "") // A socket's path must be short.
			if err != nil {
				t.Fatal(err)
			}
			t.Setenv("TMPDIR", tmp)
			if tc.path != "" {
				t.Setenv("PATH", tc.path)
			}
			if _, err := sandbox.Start(t.Context(), tc.opts); !errors.Is(err, tc.code) || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got %v, want %s with %q", err, tc.code, tc.want)
			}
			if err := os.Remove(tmp); err != nil {
				t.Error(err)
			}
		})
	}
}

// TestOwner is the process that TestNothingOutlivesAKilledOwner kills.
func TestOwner(t *testing.T) {
	if os.Getenv("SANDBOX_TEST_OWNER") == "" {
		t.Skip("it runs only as a child")
	}
	d := start(t, sandbox.Options{})
	// One app leaves the process group, one forgets its environment, one does both, one is frozen.
	pids, err := d.Command("sh", "-c", `exec 3>&1 >/dev/null 2>&1
		setsid sleep 600 3>&- & echo $! >&3
		env -i sleep 600 3>&- & echo $! >&3
		cd; setsid env -i sleep 600 3>&- & echo $! >&3
		sleep 600 3>&- & echo $! >&3; sleep 0.2; kill -STOP $!`).Output()
	if err != nil {
		t.Fatal(err)
	}
	fmt.Println(d.Home(), strings.Join(strings.Fields(string(pids)), " "))
	time.Sleep(time.Minute)
}

func TestNothingOutlivesAKilledOwner(t *testing.T) {
	owner := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestOwner$")
	owner.Env = append(os.Environ(), "SANDBOX_TEST_OWNER=1")
	out, _ := owner.StdoutPipe()
	if err := owner.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(out).ReadString('\n')
	fields := strings.Fields(line)
	if len(fields) != 5 {
		t.Fatalf("the owner said %q", line)
	}
	dir := filepath.Dir(fields[0])
	traces := func() []string {
		found, _ := filepath.Glob(dir)
		processes, _ := filepath.Glob("/proc/[0-9]*")
		for _, p := range processes {
			env, _ := os.ReadFile(p + "/environ")
			args, _ := os.ReadFile(p + "/cmdline")
			if strings.Contains(string(env)+string(args), dir) || len(args) > 0 && slices.Contains(fields[1:], filepath.Base(p)) {
				found = append(found, string(args))
			}
		}
		return found
	}
	if before := traces(); len(before) < 9 {
		t.Fatalf("the desktop is incomplete: %q", before)
	}
	_ = owner.Process.Kill()
	_ = owner.Wait()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for left := traces(); len(left) > 0; left = traces() {
		if ctx.Err() != nil {
			t.Fatalf("left behind: %q", left)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func TestAPersonsOwnProgramInTheFolderOutlivesTheDesktop(t *testing.T) {
	d := start(t, sandbox.Options{})
	own := exec.CommandContext(t.Context(), "sh", "-c", "read -r _; exit 0")
	own.Dir, own.Env = d.Home(), []string{"HOME=/"}
	in, _ := own.StdinPipe()
	if err := errors.Join(own.Start(), d.Close(), in.Close(), own.Wait()); err != nil {
		t.Error(err)
	}
}

func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		d := start(b, sandbox.Options{})
		b.StopTimer()
		_ = d.Close()
		b.StartTimer()
	}
}
