//go:build long

package win32

import (
	"context"
	"errors"
	"image"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/com"
	"deskhand/internal/desktop/win32/winapi"
	"deskhand/internal/testdesk"
)

// beside is a place where a probe does not overlap the usual one.
var beside = testdesk.ProbeOptions{At: image.Pt(500, 0)}

// A rig is the back end and one probe.
type rig struct {
	*testing.T
	b     *desktop.Backend
	probe *testdesk.Probe
}

func newRig(t *testing.T, opts testdesk.ProbeOptions) rig {
	t.Helper()
	b, err := Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = b.Close() })
	return rig{t, b, testdesk.StartProbe(t, opts)}
}

// person starts the window that the person works in.
func (r rig) person(opts testdesk.ProbeOptions) *testdesk.Probe {
	r.Helper()
	p := testdesk.StartProbe(r.T, opts)
	p.Activate()
	return p
}

func (r rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r rig) refused(code desktop.Code, cause string, err error) {
	r.Helper()
	if !errors.Is(err, code) || !strings.Contains(err.Error(), cause) {
		r.Errorf("got %v, want %s for %q", err, code, cause)
	}
}

func (r rig) listed(wanted func(desktop.Window) bool) (desktop.Window, bool) {
	r.Helper()
	list, err := r.b.Windows.Windows(r.Context())
	r.check(err)
	if i := slices.IndexFunc(list, wanted); i >= 0 {
		return list[i], true
	}
	return desktop.Window{}, false
}

func (r rig) await(wanted func(desktop.Window) bool) (w desktop.Window) {
	r.Helper()
	testdesk.Eventually(r.T, "a window", func() (ok bool) { w, ok = r.listed(wanted); return ok })
	return w
}

func (r rig) window() desktop.Window {
	r.Helper()
	return r.await(func(w desktop.Window) bool { return w.ID == r.probe.ID })
}

func (r rig) tree(opts desktop.TreeOptions) *desktop.Element {
	r.Helper()
	root, err := r.b.Trees.Tree(r.Context(), r.window(), opts)
	r.check(err)
	return root
}

func (r rig) named(root *desktop.Element, role desktop.Role, name string) *desktop.Element {
	r.Helper()
	for e := range root.All() {
		if e.Role == role && e.Name == name {
			return e
		}
	}
	r.Fatalf("no %s %q in:\n%.1500s", role, name, sketch(root))
	return nil
}

func (r rig) inspect(role desktop.Role, name string) *desktop.Element {
	r.Helper()
	e, err := r.b.Trees.Inspect(r.Context(), r.window(), r.named(r.tree(desktop.TreeOptions{Whole: true}), role, name).Ref)
	r.check(err)
	return e
}

func (r rig) act(role desktop.Role, name string, a desktop.Action, text string) error {
	r.Helper()
	return r.b.Actor.Act(r.Context(), r.window(), r.inspect(role, name).Ref, a, text)
}

// input sends through one route, and closes it once the app has caught up.
func (r rig) input(mode desktop.Mode, send func(desktop.Input) error) error {
	r.Helper()
	in, err := r.b.Input.OpenInput(r.Context(), r.window(), mode)
	if err != nil {
		return err
	}
	return errors.Join(send(in), r.b.Pingers[0].Ping(r.Context(), r.window()), in.Close())
}

// onCanvas returns a point of the probe's red canvas in the window's coordinates.
func (r rig) onCanvas(x, y int) image.Point {
	r.Helper()
	return r.probe.Where("canvas").Add(image.Pt(x, y)).Sub(r.window().Bounds.Min)
}

func click(at image.Point) []desktop.PointerEvent {
	return []desktop.PointerEvent{{Kind: desktop.Move, At: at}, {Kind: desktop.Down, At: at, Count: 1}, {Kind: desktop.Up, At: at, Count: 1}}
}

// sketch gives a tree's roles, names and values, one element a line.
func sketch(e *desktop.Element) string {
	line := strings.TrimSpace(string(e.Role) + " " + e.Name)
	if value := e.Value + e.URL; value != "" {
		line += " = " + strings.ReplaceAll(value, "\n", `\n`)
	}
	for _, child := range e.Children {
		line += strings.ReplaceAll("\n"+sketch(child), "\n", "\n  ")
	}
	return line
}

// A fake is testdata/fake, a library that stands in for what Wine lacks.
type fake struct {
	*testing.T
	dll string
}

// useFake puts the library's functions in place of the system's. When the test
// has ended, the library must have seen no fault and every object be released.
func useFake(t *testing.T, procs ...**winapi.Proc) fake {
	t.Helper()
	f := fake{t, strings.TrimSuffix(testdesk.Built(t, "fake.dll"), ".dll")}
	for _, p := range procs {
		f.replace(p, (*p).Name)
	}
	t.Cleanup(func() {
		testdesk.EventuallyEqual(t, "the count of unreleased objects", 0, func() int { return f.proc("alive").Int() })
		f.log()
	})
	return f
}

func (f fake) proc(name string) *winapi.Proc {
	f.Helper()
	p := &winapi.Proc{DLL: f.dll, Name: "fake_" + name}
	if err := p.Find(); err != nil {
		f.Fatal(err)
	}
	return p
}

func (f fake) replace(p **winapi.Proc, name string) {
	f.Helper()
	old := *p
	*p = f.proc(name)
	f.Cleanup(func() { *p = old })
}

// log returns what the library has noted since the last call.
func (f fake) log() string {
	f.Helper()
	address := f.proc("log").Call()
	text := *(*com.BSTR)(unsafe.Pointer(&address))
	defer text.Free()
	if strings.Contains(text.String(), "FAULT") {
		f.Errorf("the fake noted: %s", text)
	}
	return strings.TrimSuffix(text.String(), "|")
}

func (f fake) expect(want string) {
	f.Helper()
	if got := f.log(); got != want {
		f.Errorf("the fake noted %q, want %q", got, want)
	}
}

// briefly returns the context of a call that is expected to run out of time.
func briefly(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}
