package sandbox

import (
	"context"
	"encoding/hex"
	"image"
	"io"
	"net"
	"strings"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// DialX connects to the desktop's X server, whatever this process's own
// environment says.
func (d *Desktop) DialX(ctx context.Context) (*xgb.Conn, error) {
	socket := "/tmp/.X11-unix/X" + strings.TrimPrefix(d.Getenv("DISPLAY"), ":")
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	xgb.Logger.SetOutput(io.Discard) // It would call the end of the desktop an error.
	x, err := xgb.NewConnNetWithCookieHex(conn, hex.EncodeToString(d.cookie))
	if err != nil {
		_ = conn.Close()
	}
	return x, err
}

// Screenshot returns the whole screen, as a person in front of it would see it.
func (d *Desktop) Screenshot(ctx context.Context) (*image.RGBA, error) {
	x, err := d.DialX(ctx)
	if err != nil {
		return nil, err
	}
	defer x.Close()
	screen := xproto.Setup(x).DefaultScreen(x)
	const allPlanes = 1<<32 - 1
	reply, err := xproto.GetImage(x, xproto.ImageFormatZPixmap, xproto.Drawable(screen.Root),
		0, 0, screen.WidthInPixels, screen.HeightInPixels, allPlanes).Reply()
	if err != nil {
		return nil, err
	}
	pix := reply.Data // Xvfb gives blue, green, red and padding.
	for i := 0; i < len(pix); i += 4 {
		pix[i], pix[i+2], pix[i+3] = pix[i+2], pix[i], 0xff
	}
	area := image.Rect(0, 0, int(screen.WidthInPixels), int(screen.HeightInPixels))
	return &image.RGBA{Pix: pix, Stride: 4 * area.Dx(), Rect: area}, nil
}

// Atom returns the atom of a name on a connection from [Desktop.DialX], or 0 if
// the server is gone.
func Atom(x *xgb.Conn, name string) xproto.Atom {
	reply, err := xproto.InternAtom(x, false, uint16(len(name)), name).Reply()
	if err != nil || reply == nil {
		return xproto.AtomNone
	}
	return reply.Atom
}

// Property returns a property of a window, or nil if either is missing.
func Property(x *xgb.Conn, w xproto.Window, name string) []byte {
	reply, err := xproto.GetProperty(x, false, w, Atom(x, name), xproto.AtomAny, 0, 1<<16).Reply()
	if err != nil || reply == nil || reply.Type == xproto.AtomNone {
		return nil
	}
	return reply.Value
}
