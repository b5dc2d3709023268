//go:build linux

package wayland

import (
	"cmp"
	"context"
	"image"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/godbus/dbus/v5"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/wayland/wire"
)

const fakeInputs, fakeInputVersion = "org_kde_kwin_fake_input", 4

// The requests of fake input.
const fakeAuthenticate, fakeButton, fakeAxis, fakeMoveTo, fakeKey = 0, 2, 3, 9, 10

// A fakeInput is KWin's own pointer and keyboard for other programs. Its keys go
// through the person's layout and locks.
type fakeInput struct {
	conn     *wire.Conn
	id       wire.Object
	keymap   atomic.Pointer[string]
	capsLock atomic.Bool
}

// dialInput connects anew, since KWin decides what a client may use when it connects.
func (k *kwin) dialInput(ctx context.Context) (*wire.Conn, error) {
	conn, err := wire.Dial(ctx, k.socket)
	if err == nil && !conn.Offers(fakeInputs, fakeInputVersion) {
		conn.Close()
		return nil, kwinForbids.forbid("pointer or keyboard")
	}
	return conn, err
}

// plug returns the devices, and reports whether they are new.
func (k *kwin) plug(ctx context.Context) (*fakeInput, bool, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.fake != nil {
		return k.fake, false, k.fake.conn.Sync(ctx)
	}
	conn, err := k.dialInput(ctx)
	if err != nil {
		return nil, false, err
	}
	f := &fakeInput{conn: conn, id: conn.BindFirst(fakeInputs, fakeInputVersion, wire.New)}
	conn.Send(f.id, fakeAuthenticate, "deskhand", "Lets an AI agent click and type")
	const getKeyboard, fetchStates, capsLock = 1, 0, 0
	if seat := conn.BindFirst("wl_seat", 1, wire.New); seat != 0 {
		conn.Send(seat, getKeyboard, wire.Handler(f.onKeyboard))
	}
	if locks := conn.BindFirst("org_kde_kwin_keystate", 1, func(e *wire.Event) {
		if e.Int() == capsLock {
			f.capsLock.Store(e.Int() != 0)
		}
	}); locks != 0 {
		conn.Send(locks, fetchStates)
	}
	if err := conn.Sync(ctx); err != nil {
		conn.Close()
		return nil, false, err
	}
	k.fake = f
	return f, true, nil
}

func (f *fakeInput) onKeyboard(e *wire.Event) {
	const keymapEvent, maxKeymap = 0, 1 << 22
	if e.Opcode != keymapEvent {
		return
	}
	if file := f.conn.File(); file != nil {
		defer file.Close()
		text, _ := io.ReadAll(io.NewSectionReader(file, 0, maxKeymap)) // Keys that are not read are not used.
		f.keymap.Store(new(string(text)))
	}
}

type kwinDevices struct {
	keyboard
	*fakeInput
	kwin     *kwin
	target   pane
	layout   layout
	scrolled bool
	numbers  *bool // what takesNumbers has found
	trip
}

func (k *kwin) devices(_ context.Context, _ *scene, p pane, mode desktop.Mode) (devices, error) {
	if mode == desktop.Background {
		return nil, errNoBackground
	}
	return &kwinDevices{kwin: k, target: p}, nil
}

func (d *kwinDevices) ready(ctx context.Context) (err error) {
	var news bool
	if d.fakeInput, news, err = d.kwin.plug(ctx); err != nil {
		return err
	}
	var group uint32
	// The service exists only while there are several layouts.
	_ = d.kwin.bus.Object("org.kde.keyboard", "/Layouts").CallWithContext(ctx, "org.kde.KeyboardLayouts.getLayout", dbus.FlagNoAutoStart).Store(&group)
	d.layout = parseLayout(*cmp.Or(d.keymap.Load(), new("")), int(group))
	d.keyboard = keyboard{sync: d.conn.Sync, send: func(code int, down bool, _ desktop.Modifier) {
		d.conn.Send(d.id, fakeKey, cmp.Or(d.layout.moved[code], code), state(down))
	}}
	if news {
		return awaitPlugging(ctx, d.kwin.apps, d.target)
	}
	return nil
}

// grabbingEffects take the pointer and keyboard while the active window stays so.
var grabbingEffects = []string{"overview", "windowview", "desktopgrid", "presentwindows", "tileseditor", "cube"}

func (d *kwinDevices) focused(ctx context.Context) (bool, error) {
	var effects []string
	// A KWin without effects has none that is active.
	_ = d.kwin.bus.Object(kwinName, "/Effects").CallWithContext(ctx, "org.freedesktop.DBus.Properties.Get", dbus.FlagNoAutoStart, "org.kde.kwin.Effects", "activeEffects").Store(&effects)
	handle, err := d.kwin.script.ask(ctx, "focused", "")
	return handle == strconv.Quote(d.target.handle) && !slices.ContainsFunc(effects, func(e string) bool { return slices.Contains(grabbingEffects, e) }), err
}

func (d *kwinDevices) request(ctx context.Context, request int, args ...any) error {
	d.conn.Send(d.id, request, args...)
	return d.conn.Sync(ctx)
}

func (d *kwinDevices) move(ctx context.Context, to image.Point) error {
	if err := d.leave(ctx, d.kwin.pointer); err != nil {
		return err
	}
	return d.request(ctx, fakeMoveTo, wire.Fixed(to.X), wire.Fixed(to.Y))
}

func (d *kwinDevices) reaches(ctx context.Context, at image.Point) (bool, error) {
	now, err := d.kwin.pointer(ctx)
	return now == at, err
}

func (d *kwinDevices) button(ctx context.Context, code int, down bool) error {
	return d.request(ctx, fakeButton, code, state(down))
}

func (d *kwinDevices) wheel(ctx context.Context, axis, sign int) error {
	if !d.scrolled { // GTK 4 scrolls nothing for its first event from these devices.
		const twoFrames = 35 * time.Millisecond // It merges the events of one frame.
		d.scrolled = true
		if err := cmp.Or(d.request(ctx, fakeAxis, axis, wire.Fixed(float64(sign)/256)), d.kwin.apps.Ping(ctx, d.target.Window), desktop.Pause(ctx, twoFrames)); err != nil {
			return err
		}
	}
	return d.request(ctx, fakeAxis, axis, wire.Fixed(sign*notchLength))
}

func (d *kwinDevices) tap(ctx context.Context, key desktop.Key) error {
	return d.strikeKey(ctx, key, func(r rune) (stroke, error) {
		s, ok := d.layout.characters[r]
		if !ok {
			s, ok = shortcutStroke(key, d.held)
		}
		if !ok {
			return s, errNoKey
		}
		return s, nil
	})
}

func (d *kwinDevices) write(ctx context.Context, text []rune) (int, error) {
	switch {
	case slices.ContainsFunc(text, d.lacks) && !d.takesNumbers(ctx):
		return 0, errNoKey
	case !d.lacks(text[0]):
		return 1, d.typeRune(ctx, text[0])
	}
	// Once begun, the number must be finished.
	ctx, cancel := releasing(ctx)
	defer cancel()
	err := d.strike(ctx, stroke{d.layout.characters['u'].code, desktop.Ctrl | desktop.Shift})
	for _, digit := range strconv.FormatInt(int64(text[0]), 16) + " " {
		err = cmp.Or(err, d.typeRune(ctx, digit))
	}
	return 1, err
}

func (d *kwinDevices) typeRune(ctx context.Context, r rune) error {
	s := d.layout.characters[r]
	if d.capsLock.Load() && unicode.ToUpper(r) != unicode.ToLower(r) {
		s.mods ^= desktop.Shift
	}
	return d.strike(ctx, s)
}

// takesNumbers reports whether to type a character by its number, after ctrl+shift+u. The
// browsers and LibreOffice know that, and have widgets that take no inserted text.
func (d *kwinDevices) takesNumbers(ctx context.Context) bool {
	if d.numbers != nil {
		return *d.numbers
	}
	d.numbers = new(false)
	if strings.ContainsFunc("u0123456789abcdef ", d.lacks) || !loadsAny(d.target.PID, chromiumFile, "/libxul.so", "/libvclplug_gtk") {
		return false
	}
	tree, _ := d.kwin.apps.Tree(ctx, d.target.Window, desktop.TreeOptions{}) // Without one no field is known.
	for e := range tree.All() {
		takesText := e.State.Has(desktop.Editable) || e.Role == desktop.Cell
		*d.numbers = *d.numbers || e.State.Has(desktop.Focused) && takesText && !e.State.Has(desktop.Password)
	}
	return *d.numbers
}

func (d *kwinDevices) lacks(r rune) bool { return d.layout.characters[r] == stroke{} }

func (d *kwinDevices) putBack(ctx context.Context) error { return d.end(ctx, d) }
