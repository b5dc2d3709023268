package demo

import (
	"context"
	"errors"
	"image"
	"os"
	"path/filepath"
	"strings"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"deskhand/internal/sandbox"
)

// A scene is the two editors, as the X server rather than deskhand sees them.
type scene struct {
	x    *xgb.Conn
	root xproto.Window
	own  xproto.Window // the person's
}

func setScene(ctx context.Context, desk *sandbox.Desktop) (*scene, error) {
	notes := filepath.Join(desk.Home(), ownName)
	if err := os.WriteFile(notes, []byte(ownText), 0o600); err != nil {
		return nil, err
	}
	x, err := desk.DialX(ctx)
	if err != nil {
		return nil, err
	}
	s := &scene{x: x, root: xproto.Setup(x).DefaultScreen(x).Root}
	const slate = 0x2f4058
	xproto.ChangeWindowAttributes(x, s.root, xproto.CwBackPixel, []uint32{slate})
	xproto.ClearArea(x, false, s.root, 0, 0, 0, 0)
	if _, err = s.open(ctx, desk, image.Rect(40, 30, 700, 430)); err == nil {
		s.own, err = s.open(ctx, desk, image.Rect(520, 190, 1080, 460), notes)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *scene) close() { s.x.Close() }

// open starts an editor, and places its window once that has the focus.
func (s *scene) open(ctx context.Context, desk *sandbox.Desktop, area image.Rectangle, files ...string) (w xproto.Window, err error) {
	before := s.active()
	cmd := desk.Command(editor, append([]string{"--disable-server"}, files...)...)
	cmd.Dir = desk.Home()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	go cmd.Wait() //nolint:errcheck // It ends with the desktop.
	if !await(ctx, func() bool { w = s.active(); return w != 0 && w != before }) {
		return 0, errors.New(editor + " showed no window. Check that it runs on this machine")
	}
	const place = xproto.ConfigWindowX | xproto.ConfigWindowY | xproto.ConfigWindowWidth | xproto.ConfigWindowHeight
	return w, xproto.ConfigureWindowChecked(s.x, w, place,
		[]uint32{uint32(area.Min.X), uint32(area.Min.Y), uint32(area.Dx()), uint32(area.Dy())}).Check()
}

// undisturbed checks that the person's window has the focus and no new text,
// which the editor would mark with a star.
func (s *scene) undisturbed(ctx context.Context) error {
	if !await(ctx, func() bool { return s.active() == s.own }) {
		return errors.New("the window in front lost the focus")
	}
	if strings.HasPrefix(string(sandbox.Property(s.x, s.own, "_NET_WM_NAME")), "*") {
		return errors.New("the window in front got some of the agent's keys")
	}
	return nil
}

func (s *scene) active() xproto.Window {
	return xproto.Window(xgb.Get32(append(sandbox.Property(s.x, s.root, "_NET_ACTIVE_WINDOW"), 0, 0, 0, 0)))
}
