package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

const cookieKind = "MIT-MAGIC-COOKIE-1"

// authority returns an Xauthority file whose cookie fits any host and display.
// The server reads it before it has chosen a display number.
func authority(cookie []byte) []byte {
	file := []byte{0xff, 0xff}
	for _, field := range []string{"", "", cookieKind, string(cookie)} {
		file = append(binary.BigEndian.AppendUint16(file, uint16(len(field))), field...)
	}
	return file
}

func (d *Desktop) startServer(ctx context.Context, k *keeper, size image.Point) error {
	d.cookie = make([]byte, 16)
	_, _ = rand.Read(d.cookie) // It never fails.
	auth := d.path("run", "Xauthority")
	if err := os.WriteFile(auth, authority(d.cookie), 0o600); err != nil {
		return err
	}
	cmd := d.Command("Xvfb", "-displayfd", "3", "-auth", auth, "-nolisten", "tcp", "-noreset",
		"-screen", "0", fmt.Sprintf("%dx%dx24", size.X, size.Y), "-dpi", "96", "-s", "0")
	ready, err := d.startAnnouncing(cmd)
	if err != nil {
		return err
	}
	d.server = cmd
	adopted := k.adopt(cmd.Process.Pid)
	number, err := ready(ctx)
	d.setenv("DISPLAY=:" + number)
	return errors.Join(adopted, err)
}

// DialX connects to the desktop's X server, whatever this process's own
// environment says.
func (d *Desktop) DialX(ctx context.Context) (*xgb.Conn, error) {
	socket := "/tmp/.X11-unix/X" + strings.TrimPrefix(d.Getenv("DISPLAY"), ":")
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	xgb.Logger.SetOutput(io.Discard) // It would complain that it found no cookie.
	x, err := xgb.NewConnNet(&greeter{Conn: conn, cookie: d.cookie})
	if err != nil {
		_ = conn.Close()
	}
	return x, err
}

// A greeter replaces the first message to the server with one that holds the
// desktop's cookie, since xgb takes cookies only from the process's environment.
type greeter struct {
	net.Conn
	cookie []byte
}

func (g *greeter) Write(p []byte) (int, error) {
	if g.cookie == nil {
		return g.Conn.Write(p)
	}
	// Little-endian, version 11.0, two lengths, and two fields padded to four bytes.
	hello := []byte{'l', 0, 11, 0, 0, 0, byte(len(cookieKind)), 0, byte(len(g.cookie)), 0, 0, 0}
	hello = append(append(hello, cookieKind+"\x00\x00"...), g.cookie...)
	g.cookie = nil
	_, err := g.Conn.Write(hello)
	return len(p), err
}

// startManager returns once the window manager answers requests. Announcing
// itself is not enough: openbox overlooks a window that comes just after that.
func (d *Desktop) startManager(ctx context.Context, command []string) error {
	cmd := d.Command(command[0], command[1:]...)
	if err := d.startPart(cmd); err != nil {
		return err
	}
	x, err := d.DialX(ctx)
	if err != nil {
		return d.failed(d.server, err)
	}
	defer x.Close()
	ask, err := frameQuestion(x)
	if err != nil {
		return d.failed(d.server, err)
	}
	answered := make(chan struct{})
	go func() {
		_, _ = x.WaitForEvent()
		close(answered)
	}()
	// A question that is sent before the manager listens is lost.
	again := time.NewTicker(5 * time.Millisecond)
	defer again.Stop()
	for ctx.Err() == nil && !exited(cmd) {
		ask()
		select {
		case <-answered:
			return nil
		case <-again.C:
		}
	}
	return d.failed(cmd, cmp.Or(ctx.Err(), errExited))
}

// frameQuestion returns a function that asks the window manager what frame a
// hidden window would get. The answer is the only event that x will receive.
func frameQuestion(x *xgb.Conn) (func(), error) {
	const request = "_NET_REQUEST_FRAME_EXTENTS"
	atom, err := xproto.InternAtom(x, false, uint16(len(request)), request).Reply()
	if err != nil {
		return nil, err
	}
	window, err := xproto.NewWindowId(x)
	if err != nil {
		return nil, err
	}
	root := xproto.Setup(x).DefaultScreen(x).Root
	xproto.CreateWindow(x, 0, window, root, 0, 0, 1, 1, 0, xproto.WindowClassInputOutput, 0,
		xproto.CwEventMask, []uint32{xproto.EventMaskPropertyChange})
	message := xproto.ClientMessageEvent{
		Format: 32, Window: window, Type: atom.Atom,
		Data: xproto.ClientMessageDataUnionData32New(make([]uint32, 5)),
	}
	return func() {
		xproto.SendEvent(x, false, root, xproto.EventMaskSubstructureRedirect, string(message.Bytes()))
	}, nil
}
