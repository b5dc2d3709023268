package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"os"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// authority returns an Xauthority file whose cookie fits any host and display.
// The server reads it before it has chosen a display number.
func authority(cookie []byte) []byte {
	file := []byte{0xff, 0xff}
	for _, field := range []string{"", "", "MIT-MAGIC-COOKIE-1", string(cookie)} {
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
	if err == nil {
		lockDisplay(number, cmd.Process.Pid)
	}
	return errors.Join(adopted, err)
}

// lockDisplay writes the lock that a server leaves out when it picks its own number.
// KWin would take the number for free, and remove the socket. A lock whose process
// has ended counts for nothing.
func lockDisplay(number string, server int) {
	lock := "/tmp/.X" + number + "-lock"
	_ = os.Remove(lock)                                                                       // It is stale, since the number was free.
	if file, err := os.OpenFile(lock, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o444); err == nil { //nolint:gosec // Every server must read it.
		_, _ = fmt.Fprintf(file, "%10d\n", server)
		_ = file.Close()
	}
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
		if neverAnswers(x) {
			return nil
		}
	}
	return d.failed(cmd, cmp.Or(ctx.Err(), errExited))
}

// neverAnswers reports whether the window manager is KWin, which takes no question
// about frames, and has set up its workspaces.
func neverAnswers(x *xgb.Conn) bool {
	root := xproto.Setup(x).DefaultScreen(x).Root
	check := Property(x, root, "_NET_SUPPORTING_WM_CHECK")
	return len(check) == 4 && bytes.HasPrefix(Property(x, xproto.Window(xgb.Get32(check)), "_NET_WM_NAME"), []byte("KWin")) &&
		Property(x, root, "_NET_CURRENT_DESKTOP") != nil
}

// frameQuestion returns a function that asks the window manager what frame a
// hidden window would get. The answer is the only event that x will receive.
func frameQuestion(x *xgb.Conn) (func(), error) {
	window, err := xproto.NewWindowId(x)
	if err != nil {
		return nil, err
	}
	root := xproto.Setup(x).DefaultScreen(x).Root
	xproto.CreateWindow(x, 0, window, root, 0, 0, 1, 1, 0, xproto.WindowClassInputOutput, 0,
		xproto.CwEventMask, []uint32{xproto.EventMaskPropertyChange})
	message := xproto.ClientMessageEvent{
		Format: 32, Window: window, Type: Atom(x, "_NET_REQUEST_FRAME_EXTENTS"),
		Data: xproto.ClientMessageDataUnionData32New(make([]uint32, 5)),
	}
	return func() {
		xproto.SendEvent(x, false, root, xproto.EventMaskSubstructureRedirect, string(message.Bytes()))
	}, nil
}
