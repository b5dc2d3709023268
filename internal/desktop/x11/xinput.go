//go:build linux

package x11

import (
	"context"
	"image"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// The requests of XInput 2.
const (
	xiQueryPointer     = 40
	xiChangeHierarchy  = 43
	xiSetClientPointer = 44
	xiSelectEvents     = 46
	xiQueryVersion     = 47
	xiQueryDevice      = 48
	xiSetFocus         = 49
	xiGetFocus         = 50
	xiGrabDevice       = 51
	xiUngrabDevice     = 52
	xiAllowEvents      = 53
	xiPassiveGrab      = 54
	xiPassiveUngrab    = 55
)

// Its events, and values that its requests take.
const (
	xiKeyPress    = 2
	xiKeyRelease  = 3
	xiButtonPress = 4
	xiFocusIn     = 9

	xiRawButtonPress   = 15
	xiRawButtonRelease = 16

	xiMasterPointer = 1
	xiSlaveKeyboard = 4

	xiSyncDevice   = 1
	xiReplayDevice = 2

	xiGrabButton  = 0
	xiGrabKeycode = 1
	xiGrabFocusIn = 3
	xiAnyModifier = 1 << 31
)

// A device is an input device's id.
type device uint16

const (
	allDevices = device(0)
	allMasters = device(1)
)

// A pair is a master pointer with its keyboard.
type pair struct{ pointer, keyboard device }

// person is the pair that real devices feed. The server makes it first, and it
// cannot be removed.
var person = pair{2, 3}

// A grabMode says whether a grabbed device's events flow or queue up.
type grabMode byte

const (
	frozen grabMode = iota
	flowing
)

type deviceInfo struct {
	id, attached device
	kind         uint16
	name         string
}

func (c *conn) devices(ctx context.Context) ([]deviceInfo, error) {
	reply, err := await(ctx, c, c.ask(extInput, xiQueryDevice, uint32(0)).Reply)
	return parseDevices(reply), err
}

// parseDevices reads the reply to XIQueryDevice, as far as it is whole.
func parseDevices(reply []byte) []deviceInfo {
	var list []deviceInfo
	for r := (reader{data: reply}).from(packetSize); len(r.data) > 0; {
		head := r.take(12)
		info := deviceInfo{id: device(le.Uint16(head)), kind: le.Uint16(head[2:]), attached: device(le.Uint16(head[4:]))}
		size := int(le.Uint16(head[8:]))
		info.name = string(r.take(xgb.Pad(size))[:size])
		for range le.Uint16(head[6:]) {
			r.take(max(0, 4*int(le.Uint16(r.take(4)[2:]))-4))
		}
		if r.short {
			break
		}
		list = append(list, info)
	}
	return list
}

// A reader takes a reply apart. Past the end it yields zeros and notes that.
type reader struct {
	data  []byte
	short bool
}

func (r reader) from(offset int) *reader {
	r.take(offset)
	return &r
}

func (r *reader) take(n int) []byte {
	if n > len(r.data) {
		r.data, r.short = nil, true
		return make([]byte, n)
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (c *conn) addPair(name string) {
	const addMaster, sendCore, enable = uint16(1), true, true
	c.tell(extInput, xiChangeHierarchy, uint32(1), addMaster, uint16(2+xgb.Pad(len(name))/4), uint16(len(name)), sendCore, enable, name)
}

// removePair removes a master. Any real device that was attached to it goes to the person.
func (c *conn) removePair(pointer device) {
	const removeMaster, attach = uint16(2), uint16(1)
	c.tell(extInput, xiChangeHierarchy, uint32(1), removeMaster, uint16(3), pointer, attach, person.pointer, person.keyboard)
}

// assign makes p the pair that the owner of w means when it names none, as in a
// menu's grab. For w zero it applies to this connection.
func (c *conn) assign(w xproto.Window, p pair) {
	c.tell(extInput, xiSetClientPointer, w, p.pointer, uint16(0))
}

func (c *conn) selectDeviceEvents(w xproto.Window, d device, mask uint32) {
	c.tell(extInput, xiSelectEvents, w, uint32(1), d, uint16(1), mask)
}

func (c *conn) setFocus(keyboard device, w xproto.Window) {
	c.tell(extInput, xiSetFocus, w, uint32(xproto.TimeCurrentTime), keyboard, uint16(0))
}

func (c *conn) focusOf(ctx context.Context, keyboard device) (xproto.Window, error) {
	reply, err := await(ctx, c, c.ask(extInput, xiGetFocus, keyboard, uint16(0)).Reply)
	if err != nil {
		return 0, err
	}
	return xproto.Window(le.Uint32(reply[8:])), nil
}

// A grabAttempt is a grab whose outcome may be looked at.
type grabAttempt struct {
	c      *conn
	cookie *xgb.Cookie
}

// partner returns the mode of a grab for the other device of the pair. The person's
// two freeze together, so that their keys and clicks stay in order.
func (m grabMode) partner(d device) grabMode {
	if d == person.pointer || d == person.keyboard {
		return m
	}
	return flowing
}

func (c *conn) grab(d device, w xproto.Window, mode grabMode, cursor xproto.Cursor) grabAttempt {
	const ownerEvents = uint16(0)
	return grabAttempt{c, c.ask(extInput, xiGrabDevice, w, uint32(xproto.TimeCurrentTime), cursor, d, mode, mode.partner(d),
		ownerEvents, uint16(1), uint32(1<<xiButtonPress))}
}

// won reports whether the grab is ours. It is not while another client has one.
func (g grabAttempt) won(ctx context.Context) (bool, error) {
	reply, err := await(ctx, g.c, g.cookie.Reply)
	return err == nil && reply[8] == xproto.GrabStatusSuccess, err
}

// ungrab ends our grab of d, and does nothing if we have none.
func (c *conn) ungrab(d device) {
	c.tell(extInput, xiUngrabDevice, uint32(xproto.TimeCurrentTime), d, uint16(0))
}

func (c *conn) allow(d device, mode uint16) {
	c.tell(extInput, xiAllowEvents, uint32(xproto.TimeCurrentTime), d, mode, uint64(0))
}

// trapFocus has the keyboard grabbed for us whenever its focus enters w. The
// server then reports the move as a grab, which window managers overlook.
func (c *conn) trapFocus(keyboard device, w xproto.Window, mode grabMode) {
	c.trap(keyboard, w, xiGrabFocusIn, mode, 0)
}

func (c *conn) untrapFocus(keyboard device, w xproto.Window) { c.untrap(keyboard, w, xiGrabFocusIn) }

// trap sets a passive grab of some kind, for any key and any modifiers.
func (c *conn) trap(d device, w xproto.Window, kind byte, mode grabMode, mask uint32) {
	c.ask(extInput, xiPassiveGrab, uint32(0), w, uint64(0), d, uint16(1), uint16(1),
		kind, mode, mode.partner(d), false, uint16(0), mask, uint32(xiAnyModifier))
}

func (c *conn) untrap(d device, w xproto.Window, kind byte) {
	c.tell(extInput, xiPassiveUngrab, w, uint32(0), d, uint16(1), uint32(kind), uint32(xiAnyModifier))
}

// clickButtons counts the buttons that come before those of the wheel.
const clickButtons = 3

// plainPresses goes through the buttons that click, with each set of the modifiers that
// apps use. Presses with Alt or Super, and the wheel, are left to the desktop.
func plainPresses(each func(button uint32, mods []uint32)) {
	const plain = xproto.ModMaskShift | xproto.ModMaskLock | xproto.ModMaskControl | xproto.ModMask2
	var mods []uint32
	for set := range uint32(plain + 1) {
		if set&^plain == 0 {
			mods = append(mods, set)
		}
	}
	for button := range uint32(clickButtons) {
		each(button+1, mods)
	}
}

// trapPresses freezes the person's pointer for us when they press a button in w,
// and their keyboard with it.
func (c *conn) trapPresses(w xproto.Window) {
	plainPresses(func(button uint32, mods []uint32) {
		c.ask(extInput, xiPassiveGrab, uint32(0), w, uint32(0), button, person.pointer, uint16(len(mods)), uint16(1),
			byte(xiGrabButton), frozen, frozen, false, uint16(0), uint32(1<<xiButtonPress), mods)
	})
}

func (c *conn) untrapPresses(w xproto.Window) {
	plainPresses(func(button uint32, mods []uint32) {
		c.tell(extInput, xiPassiveUngrab, w, button, person.pointer, uint16(len(mods)), uint32(xiGrabButton), mods)
	})
}

// isDeviceEvent reports whether e is an XInput 2 event of this kind.
func (c *conn) isDeviceEvent(e event, kind uint16) bool {
	return e.kind() == xproto.GeGeneric && e[1] == c.ext[extInput].MajorOpcode && e.u16(8) == kind
}

// A pointerState says where a pointer is.
type pointerState struct {
	at      image.Point
	child   xproto.Window // the child of the asked window that it is in
	pressed bool
	mods    uint32 // that are held on its keyboard
}

func (c *conn) pointerIn(ctx context.Context, w xproto.Window, d device) (pointerState, error) {
	reply, err := await(ctx, c, c.ask(extInput, xiQueryPointer, w, d, uint16(0)).Reply)
	if err != nil {
		return pointerState{}, err
	}
	e := event(reply)
	return pointerState{
		at:      image.Pt(int(int16(e.u16(18))), int(int16(e.u16(22)))),
		child:   e.window(12),
		pressed: e.u16(34) > 0 && e.u32(56) != 0,
		mods:    e.u32(36),
	}, nil
}
