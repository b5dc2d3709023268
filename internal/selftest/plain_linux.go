package selftest

import (
	"encoding/binary"
	"errors"
	"os"
	"unicode"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// showPlainWindow shows a window of one colour that counts clicks in its
// button's band and collects the characters of keys.
func showPlainWindow(l look, r *reporter) error {
	x, err := xgb.NewConn()
	if err != nil {
		return err
	}
	defer x.Close()
	if err := createPlainWindow(x, l); err != nil {
		return err
	}
	height := int16(windowSide)
	for {
		event, failure := x.WaitForEvent()
		switch e := event.(type) {
		case nil:
			return errors.Join(errors.New("the X connection ended"), failure)
		case xproto.MapNotifyEvent:
			r.update(func(s *state) { s.Plain = true })
		case xproto.ConfigureNotifyEvent:
			height = int16(e.Height)
		case xproto.ClientMessageEvent:
			// It is a ping, whose answer says that the keys before it have been read.
			e.Window = xproto.Setup(x).DefaultScreen(x).Root
			xproto.SendEvent(x, false, e.Window, xproto.EventMaskSubstructureNotify|xproto.EventMaskSubstructureRedirect, string(e.Bytes()))
		case xproto.ButtonReleaseEvent:
			if e.Detail == xproto.ButtonIndex1 && e.EventY > height/3*buttonBand {
				r.update(func(s *state) { s.Presses++ })
			}
		case xproto.KeyPressEvent:
			symbol := keySymbol(x, e)
			r.update(func(s *state) { s.Text = typed(s.Text, symbol) })
		}
	}
}

func createPlainWindow(x *xgb.Conn, l look) error {
	screen := xproto.Setup(x).DefaultScreen(x)
	window, err := xproto.NewWindowId(x)
	if err != nil {
		return err
	}
	atoms := map[string]xproto.Atom{}
	for _, name := range []string{"_NET_WM_PID", "WM_PROTOCOLS", "_NET_WM_PING"} {
		reply, err := xproto.InternAtom(x, false, uint16(len(name)), name).Reply()
		if err != nil {
			return err
		}
		atoms[name] = reply.Atom
	}
	setNumber := func(name string, kind xproto.Atom, n uint32) {
		xproto.ChangeProperty(x, xproto.PropModeReplace, window, atoms[name], kind, 32, 1, binary.LittleEndian.AppendUint32(nil, n))
	}
	const events = xproto.EventMaskKeyPress | xproto.EventMaskButtonPress | xproto.EventMaskButtonRelease | xproto.EventMaskStructureNotify
	xproto.CreateWindow(x, screen.RootDepth, window, screen.Root, 80, 80, windowSide, windowSide, 0, xproto.WindowClassInputOutput, screen.RootVisual,
		xproto.CwBackPixel|xproto.CwEventMask, []uint32{uint32(l.Mark.R)<<16 | uint32(l.Mark.G)<<8 | uint32(l.Mark.B), events})
	for name, text := range map[xproto.Atom]string{xproto.AtomWmName: l.Title, xproto.AtomWmClass: "selftest\x00Selftest\x00"} {
		xproto.ChangeProperty(x, xproto.PropModeReplace, window, name, xproto.AtomString, 8, uint32(len(text)), []byte(text))
	}
	setNumber("_NET_WM_PID", xproto.AtomCardinal, uint32(os.Getpid()))
	setNumber("WM_PROTOCOLS", xproto.AtomAtom, uint32(atoms["_NET_WM_PING"]))
	// The first of the size hints says that the person chose the position.
	hints := append([]byte{1}, make([]byte, 18*4-1)...)
	xproto.ChangeProperty(x, xproto.PropModeReplace, window, xproto.AtomWmNormalHints, xproto.AtomWmSizeHints, 32, 18, hints)
	return xproto.MapWindowChecked(x, window).Check()
}

// keySymbol asks afresh each time, since typing lends spare keys to the
// characters that the layout lacks.
func keySymbol(x *xgb.Conn, e xproto.KeyPressEvent) xproto.Keysym {
	mapping, err := xproto.GetKeyboardMapping(x, e.Detail, 1).Reply()
	if err != nil || len(mapping.Keysyms) < 2 {
		return 0
	}
	if e.State&xproto.ModMaskShift != 0 && mapping.Keysyms[1] != 0 {
		return mapping.Keysyms[1]
	}
	return mapping.Keysyms[0]
}

// typed returns text after a key.
func typed(text string, symbol xproto.Keysym) string {
	const backspace, firstUnicode = 0xFF08, 0x01000000
	switch runes := []rune(text); {
	case symbol == backspace && len(runes) > 0:
		return string(runes[:len(runes)-1])
	case symbol > firstUnicode:
		return text + string(rune(symbol-firstUnicode))
	case symbol <= unicode.MaxLatin1 && unicode.IsPrint(rune(symbol)):
		return text + string(rune(symbol))
	default:
		return text
	}
}
