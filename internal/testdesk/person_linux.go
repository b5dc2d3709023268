package testdesk

import (
	"image"
	"slices"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

// Keysyms of keys that have no character. A Latin-1 character is its own keysym.
const (
	KeyTab      xproto.Keysym = 0xff09
	KeyReturn   xproto.Keysym = 0xff0d
	KeyEscape   xproto.Keysym = 0xff1b
	KeyDown     xproto.Keysym = 0xff54
	KeyShift    xproto.Keysym = 0xffe1
	KeyCtrl     xproto.Keysym = 0xffe3
	KeyCapsLock xproto.Keysym = 0xffe5
	KeyAlt      xproto.Keysym = 0xffe9
	KeySuper    xproto.Keysym = 0xffeb
)

// A Person uses the desktop's own keyboard and mouse. The methods return once
// the server has the events, and may be called from any goroutine.
type Person struct {
	desk *Desk
	x    *xgb.Conn
	keys *xproto.GetKeyboardMappingReply
}

// Person returns a person who knows the keyboard's present layout.
func (d *Desk) Person() *Person {
	d.tb.Helper()
	setup := xproto.Setup(d.X)
	keys, err := xproto.GetKeyboardMapping(d.X, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	d.check(err)
	return &Person{d, d.X, keys}
}

// Unstoppable returns a person whose input goes on while a program has grabbed the
// server, as that of real devices does.
func (p *Person) Unstoppable() *Person {
	d := p.desk
	d.tb.Helper()
	x, err := dial(d.Desktop)
	d.check(err)
	d.tb.Cleanup(x.Close)
	d.check(xtest.GrabControlChecked(x, true).Check())
	return &Person{d, x, p.keys}
}

// Move moves the pointer to a point of the screen.
func (p *Person) Move(to image.Point) { p.send(xproto.MotionNotify, 0, to) }

// Click clicks the left button at a point of the screen.
func (p *Person) Click(at image.Point) { p.ClickButton(at, 1) }

// ClickButton clicks an X button: 2 is middle, 3 right, 4 and 5 the wheel.
func (p *Person) ClickButton(at image.Point, button byte) {
	p.HoldButton(at, button)()
}

// HoldButton presses an X button, and keeps it down until release is called.
func (p *Person) HoldButton(at image.Point, button byte) (release func()) {
	p.Move(at)
	p.send(xproto.ButtonPress, button, at)
	return func() { p.send(xproto.ButtonRelease, button, at) }
}

// Type types characters that the layout has, plain or with Shift.
func (p *Person) Type(text string) {
	for _, r := range text {
		key := xproto.Keysym(r)
		if r == '\n' {
			key = KeyReturn
		}
		if _, shifted := p.find(key); shifted {
			p.Press(KeyShift, key)
		} else {
			p.Press(key)
		}
	}
}

// Press presses the keys in order and releases them in reverse.
func (p *Person) Press(keys ...xproto.Keysym) { p.Hold(keys...)() }

// Hold presses the keys in order and keeps them down until release is called.
func (p *Person) Hold(keys ...xproto.Keysym) (release func()) {
	var codes []byte
	for _, key := range keys {
		code, _ := p.find(key)
		codes = append(codes, code)
		p.send(xproto.KeyPress, code, image.Point{})
	}
	return func() {
		for _, code := range slices.Backward(codes) {
			p.send(xproto.KeyRelease, code, image.Point{})
		}
	}
}

func (p *Person) find(key xproto.Keysym) (code byte, shifted bool) {
	width := int(p.keys.KeysymsPerKeycode)
	for level := range 2 {
		for i := level; i < len(p.keys.Keysyms); i += width {
			if p.keys.Keysyms[i] == key {
				return byte(xproto.Setup(p.desk.X).MinKeycode) + byte(i/width), level == 1
			}
		}
	}
	p.desk.tb.Errorf("the person's keyboard has no keysym %#x", key)
	return 0, false
}

func (p *Person) send(kind, detail byte, at image.Point) {
	if err := xtest.FakeInputChecked(p.x, kind, detail, 0, p.desk.Root, int16(at.X), int16(at.Y), 0).Check(); err != nil {
		p.desk.tb.Errorf("the person's input failed: %v", err)
	}
}

// Middle returns the centre of r.
func Middle(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }
