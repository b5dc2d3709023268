package testdesk

import (
	"bufio"
	"cmp"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"deskhand/internal/desktop"
)

// Built returns the path of a file that scripts/test-windows.sh builds.
func Built(tb testing.TB, name string) string {
	tb.Helper()
	path, err := filepath.Abs(filepath.Join(Module(), ".cache", "windows", name))
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		tb.Fatalf("%v. Run these tests with scripts/test-windows.sh", err)
	}
	return path
}

// ProbeOptions says how a [Probe] differs from the usual one.
type ProbeOptions struct {
	Program string // the file name that it runs under
	Class   string // that of its window
	At      image.Point
}

// A Probe is a window of classic controls that tells what it received. Its
// commands are those of probe/on_windows.c.
type Probe struct {
	Title string
	PID   int
	ID    desktop.WindowID

	tb       testing.TB
	commands io.Writer
	answers  *bufio.Reader
}

var probes atomic.Int32

// StartProbe shows a probe, without the focus, until the test ends.
func StartProbe(tb testing.TB, opts ProbeOptions) *Probe {
	tb.Helper()
	program := Built(tb, "probe.exe")
	if opts.Program != "" {
		content, err := os.ReadFile(program)
		program = filepath.Join(tb.TempDir(), opts.Program)
		if err = cmp.Or(err, os.WriteFile(program, content, 0o700)); err != nil {
			tb.Fatal(err)
		}
	}
	p := &Probe{Title: fmt.Sprintf("Probe <%d>", probes.Add(1)), tb: tb}
	cmd := exec.Command(program, p.Title, cmp.Or(opts.Class, "Probe"), strconv.Itoa(20+opts.At.X), strconv.Itoa(20+opts.At.Y))
	commands, inErr := cmd.StdinPipe()
	answers, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr, cmd.Start()); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		_ = commands.Close()
		_ = cmd.Wait() // A test may have killed it.
	})
	p.PID, p.commands, p.answers = cmd.Process.Pid, commands, bufio.NewReader(answers)
	p.ID = desktop.WindowID(p.Number("handle"))
	return p
}

// For returns the same probe bound to another test, such as a subtest.
func (p *Probe) For(tb testing.TB) *Probe {
	bound := *p
	bound.tb = tb
	return &bound
}

// Ask sends the words of one command, and returns the answer.
func (p *Probe) Ask(words ...any) string {
	p.tb.Helper()
	fmt.Fprintln(p.commands, words...)
	answer, err := p.answers.ReadString(0)
	if answer = strings.TrimSuffix(answer, "\x00"); err != nil || answer == "unknown command" {
		p.tb.Fatalf("the probe answered %v with %q, %v", words, answer, err)
	}
	return answer
}

// Number is [Probe.Ask] for an answer that is a number.
func (p *Probe) Number(words ...any) int {
	p.tb.Helper()
	n, err := strconv.Atoi(p.Ask(words...))
	if err != nil {
		p.tb.Fatal(err)
	}
	return n
}

// Where returns the place of a control's top left on the screen.
func (p *Probe) Where(control string) (at image.Point) {
	p.tb.Helper()
	if _, err := fmt.Sscan(p.Ask("where", control), &at.X, &at.Y); err != nil {
		p.tb.Fatal(err)
	}
	return at
}

// Activate gives the probe the focus, as the person would.
func (p *Probe) Activate() {
	p.tb.Helper()
	Eventually(p.tb, "the probe to be active", func() bool { p.Ask("activate"); return p.Number("active") == 1 })
}

// Expect waits until exactly these events have come since the last call.
func (p *Probe) Expect(events ...string) {
	p.tb.Helper()
	var got string
	want := strings.Join(append(events, ""), "|")
	poll(func() bool { got += p.Ask("events"); return got == want || !strings.HasPrefix(want, got) })
	if got != want {
		p.tb.Fatalf("the probe received %q, want %q", got, want)
	}
}
