//go:build linux

package wayland

import (
	"context"
	"errors"
	"image"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unicode"

	"github.com/godbus/dbus/v5"

	"deskhand/internal/desktop"
)

var kwinForbids = lack{
	"KWin gives pictures and input only to programs that the person has registered",
	"Run `deskhand install kde`",
}

func (l lack) forbid(what string) error {
	return desktop.PermissionMissing.Errorf("%s, so there is no %s. Elements can still be read and operated by index. For the person: %s", l.cause, what, l.fix)
}

type kwin struct {
	noIdle
	bus     *dbus.Conn
	socket  string
	apps    Apps
	script  kwinScript
	watches remoteWatches

	mu   sync.Mutex
	fake *fakeInput
}

func (d *Display) openKWin(ctx context.Context, socket, unique string) (*kwin, error) {
	k := &kwin{bus: d.bus, socket: socket, apps: d.apps}
	k.script = kwinScript{bus: d.bus, kwin: dbus.Sender(unique), lost: d.conn.Close, changed: func(handle string) { k.watches.tell(windowID(handle)) }}
	k.watches.set = func(ctx context.Context, handle string, on bool) error {
		_, err := k.script.ask(ctx, map[bool]string{true: "watch", false: "unwatch"}[on], handle)
		return err
	}
	if err := k.script.load(ctx, filepath.Dir(socket)); err != nil {
		k.script.unload()
		return nil, err
	}
	return k, nil
}

func (k *kwin) close() {
	k.script.unload()
	if k.fake != nil {
		k.fake.conn.Close()
	}
}

func (k *kwin) scene(ctx context.Context) (*scene, error) {
	text, err := k.script.ask(ctx, "scene", "")
	if err != nil {
		return nil, err
	}
	return parseReport(text)
}

func (k *kwin) activate(ctx context.Context, p pane) error {
	_, err := k.script.ask(ctx, "activate", p.handle)
	return err
}

func (k *kwin) pointer(ctx context.Context) (image.Point, error) { return pointerIn(k.scene(ctx)) }

func (k *kwin) Watch(ctx context.Context, w desktop.Window, notify func(desktop.Event)) (func(), error) {
	return k.watches.watch(ctx, k, w, notify)
}

func (k *kwin) Locked(ctx context.Context) (bool, error) {
	const saver = "org.freedesktop.ScreenSaver"
	locked, _ := saverActive(ctx, k.bus, saver, saver)
	return locked, ctx.Err()
}

func (k *kwin) capture(ctx context.Context, of *shot) (*image.RGBA, error) {
	return compose(of.pane, func(m popup) (image.Image, image.Rectangle, error) {
		img, err := k.shoot(ctx, m.handle)
		// KWin 5 includes the shadow that an app draws itself.
		if err == nil && (img.Rect.Size() == m.surface.Size() || skew(img, m.surface)+1 < skew(img, m.area)) {
			return img, m.surface, nil
		}
		return img, m.area, err
	})
}

var noScreenshots = lack{"KWin's screenshot effect is not loaded", "Turn on OpenGL compositing and the Screenshot effect in System Settings"}

func (k *kwin) shoot(ctx context.Context, handle string) (*image.RGBA, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	defer context.AfterFunc(ctx, func() { _ = r.Close() })()
	var told map[string]any
	wishes := options{"native-resolution": true, "include-decoration": false, "include-shadow": false, "include-cursor": false}
	err = k.bus.Object(kwinName, "/org/kde/KWin/ScreenShot2").
		CallWithContext(ctx, "org.kde.KWin.ScreenShot2.CaptureWindow", dbus.FlagNoAutoStart, handle, wishes, dbus.UnixFD(w.Fd())).Store(&told)
	_ = w.Close()
	switch refused, _ := errors.AsType[dbus.Error](err); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case strings.HasSuffix(refused.Name, ".NoAuthorized"):
		return nil, kwinForbids.forbid("picture")
	case strings.HasSuffix(refused.Name, ".InvalidWindow"):
		return nil, desktop.WindowGone.Errorf("the window has closed. Call list_windows")
	case strings.Contains(refused.Name, ".Unknown"):
		return nil, noScreenshots.refuse("picture")
	case err != nil:
		return nil, desktop.NotActionable.Errorf("KWin gave no picture (%w). Try again", err)
	}
	number := func(name string) int { n, _ := told[name].(uint32); return int(n) }
	// The formats are QImage's, and any other is one that cannot be read.
	format, known := map[int]uint32{4: formatXRGB, 5: formatARGB, 6: formatARGB, 16: formatXBGR, 17: formatXBGR, 18: formatXBGR}[number("format")]
	if !known {
		format = ^uint32(0)
	}
	s := shape{format, number("width"), number("height"), number("stride")}
	if _, err := s.check(); err != nil {
		return nil, err
	}
	pix := make([]byte, s.stride*s.height)
	n, _ := io.ReadFull(r, pix) // A short picture is refused below.
	return decode(s, pix[:n], false)
}

// qtKeys are Qt's codes of the named keys.
var qtKeys = map[desktop.Key]int32{
	desktop.KeyEscape: 0x00, desktop.KeyTab: 0x01, desktop.KeyBackspace: 0x03, desktop.KeyReturn: 0x04, desktop.KeyInsert: 0x06,
	desktop.KeyDelete: 0x07, desktop.KeyHome: 0x10, desktop.KeyEnd: 0x11, desktop.KeyLeft: 0x12, desktop.KeyUp: 0x13,
	desktop.KeyRight: 0x14, desktop.KeyDown: 0x15, desktop.KeyPageUp: 0x16, desktop.KeyPageDown: 0x17, desktop.KeyMenu: 0x55,
}

func qtChord(c desktop.Chord) int32 {
	const special, f1 = 0x01000000, 0x30
	code := int32(' ')
	if named, ok := qtKeys[c.Key]; ok {
		code = special | named
	} else if n, ok := c.Key.Function(); ok {
		code = special | (f1 + int32(n) - 1)
	} else if r, ok := c.Key.Rune(); ok {
		code = unicode.ToUpper(r)
	}
	for i, mod := range []desktop.Modifier{desktop.Shift, desktop.Ctrl, desktop.Alt, desktop.Meta} {
		if c.Mods.Has(mod) {
			code |= 0x02000000 << i
		}
	}
	return code
}

func (k *kwin) reserved(ctx context.Context, c desktop.Chord) (bool, error) {
	var action []string
	// Without the service there are no global shortcuts.
	_ = k.bus.Object("org.kde.kglobalaccel", "/kglobalaccel").CallWithContext(ctx, "org.kde.KGlobalAccel.action", dbus.FlagNoAutoStart, qtChord(c)).Store(&action)
	return len(action) > 0 || c.Key == desktop.KeyTab && c.Mods.Has(desktop.Alt), ctx.Err()
}

func (k *kwin) Checks(ctx context.Context, _ bool) []desktop.Check {
	pictures := desktop.Check{Ability: desktop.AbilityScreenRecording, OK: true, Detail: "pictures of covered windows too"}
	// KWin checks the permission first, so a window that does not exist tells it.
	switch _, err := k.shoot(ctx, "none"); {
	case errors.Is(err, desktop.PermissionMissing):
		pictures = kwinForbids.check(pictures.Ability)
	case !errors.Is(err, desktop.WindowGone):
		pictures = noScreenshots.check(pictures.Ability)
	}
	input := desktop.Check{Ability: desktop.AbilityInput, OK: true, Detail: "through KWin's fake input"}
	if conn, err := k.dialInput(ctx); err != nil {
		input = kwinForbids.check(input.Ability)
	} else {
		conn.Close()
	}
	return []desktop.Check{{Ability: "windows", OK: true, Detail: "Wayland under KWin"}, pictures, input, onlyActive.check(desktop.AbilityBackgroundInput)}
}
