//go:build linux

package x11

import (
	"cmp"
	"context"
	"encoding/json"
	"image"
	"maps"
	"slices"
	"strings"

	"github.com/jezek/xgb/shape"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

// ownerPrefix begins the name that one deskhand gives to its devices, to its
// journal, and to a selection that it owns for as long as it lives.
const ownerPrefix = "deskhand-"

// A journal lists the changes to the server that would outlast our process. It
// is kept in a property of the root and written ahead of each change, so that
// anyone can undo them. Grabs and redirections end with the connection.
type journal struct {
	Holes     []hole           `json:",omitempty"`
	Shift     *shift           `json:",omitempty"`
	Keys      []xproto.Keycode `json:",omitempty"` // spare keys that were given symbols
	Believers []xproto.Window  `json:",omitempty"` // windows that were told they have the focus
	Refuge    xproto.Window    `json:",omitempty"` // see [hands.buildRefuge]
	Guests    []guest          `json:",omitempty"`
	Buttons   []byte           `json:",omitempty"` // held on the person's pointer
	Locks     uint16           `json:",omitempty"` // modifiers locked on the person's keyboard
}

// A hole is a pixel taken out of a window's input shape.
type hole struct {
	Window xproto.Window
	At     image.Point
	Plain  bool // the window had no shape of its own
}

func (h hole) apply(c *conn, op shape.Op) {
	pixel := []xproto.Rectangle{{X: int16(h.At.X), Y: int16(h.At.Y), Width: 1, Height: 1}}
	shape.Rectangles(c.x, op, shape.SkInput, xproto.ClipOrderingUnsorted, h.Window, 0, 0, pixel)
}

func (h hole) mend(c *conn) {
	if h.Plain {
		shape.Mask(c.x, shape.SoSet, shape.SkInput, h.Window, 0, 0, xproto.PixmapNone)
	} else {
		h.apply(c, shape.SoUnion)
	}
}

// A shift is a frame that was moved to bring a point of it onto the screen.
type shift struct {
	Window    xproto.Window
	Home      image.Point
	Unmanaged bool
}

func (s shift) moveTo(c *conn, to image.Point) {
	c.pastManager(s.Window, s.Unmanaged, func() { c.place(s.Window, to) })
}

// pastManager moves a frame past the window manager, which would otherwise be asked.
func (c *conn) pastManager(w xproto.Window, unmanaged bool, move func()) {
	xproto.ChangeWindowAttributes(c.x, w, xproto.CwOverrideRedirect, []uint32{1})
	move()
	if !unmanaged {
		xproto.ChangeWindowAttributes(c.x, w, xproto.CwOverrideRedirect, []uint32{0})
	}
}

func (c *conn) place(w xproto.Window, at image.Point) {
	xproto.ConfigureWindow(c.x, w, xproto.ConfigWindowX|xproto.ConfigWindowY, []uint32{uint32(at.X), uint32(at.Y)})
}

func (j *journal) mendHoles(c *conn) {
	for _, h := range j.Holes {
		h.mend(c)
	}
	j.Holes = nil
}

func (j *journal) unshift(c *conn) {
	if j.Shift != nil {
		j.Shift.moveTo(c, j.Shift.Home)
		j.Shift = nil
	}
}

func (j *journal) returnKeys(ctx context.Context, c *conn, keyboards ...device) error {
	if len(j.Keys) == 0 {
		return nil
	}
	m, err := c.keymapOf(ctx, person.keyboard)
	if err != nil {
		return err
	}
	// A layout that the person has chosen since may have a use for some of them.
	keys := slices.DeleteFunc(slices.Sorted(slices.Values(j.Keys)), func(code xproto.Keycode) bool { return !m.isLent(code) })
	for _, keyboard := range keyboards {
		c.lendKeys(keyboard, m, keys, nil)
	}
	j.Keys = nil
	return nil
}

// releasePerson lets go of the person's pointer and keyboard, which c must be driving.
func (j *journal) releasePerson(c *conn) {
	for _, button := range j.Buttons {
		c.fake(xproto.ButtonRelease, button, image.Point{})
	}
	if j.Locks != 0 {
		c.changeLocks(person.keyboard, j.Locks, 0)
	}
	j.Buttons, j.Locks = nil, 0
}

// fake makes an event on the pair that c is driving.
func (c *conn) fake(kind, detail byte, at image.Point) {
	xtest.FakeInput(c.x, kind, detail, 0, c.root, int16(at.X), int16(at.Y), 0)
}

func (c *conn) tap(key xproto.Keycode) {
	c.fake(xproto.KeyPress, byte(key), image.Point{})
	c.fake(xproto.KeyRelease, byte(key), image.Point{})
}

// readJournal returns the journal of this name, which is empty if there is none.
func readJournal(ctx context.Context, c *conn, name xproto.Atom) (j journal, err error) {
	noted := c.property(c.root, name)
	if err = c.sync(ctx); err == nil {
		_ = json.Unmarshal(noted.bytes(), &j)
	}
	return j, err
}

func (j *journal) write(c *conn, name xproto.Atom) {
	data, _ := json.Marshal(j) // It holds only numbers.
	xproto.ChangeProperty(c.x, xproto.PropModeReplace, c.root, name, xproto.AtomString, 8, uint32(len(data)), data)
}

// sweep undoes what any deskhand that is no longer running has left behind, and
// returns the names of those that still run. It finds them by their devices, beside
// any that are named.
func sweep(ctx context.Context, c *conn, named ...string) (alive map[string]bool, err error) {
	if !c.has(inputExtensions...) {
		return nil, nil
	}
	alive, dead, err := c.census(ctx, named)
	if err != nil || len(dead) == 0 {
		return alive, err
	}
	// Two sweepers must not both remove a device, whose id may be in use again.
	forEachDead := func(do func(xproto.Atom) error) error {
		return c.exclusively(func() (err error) {
			alive, dead, err = c.census(ctx, named)
			for name := range dead {
				err = cmp.Or(err, do(name))
			}
			return cmp.Or(err, c.sync(ctx))
		})
	}
	if err := forEachDead(func(name xproto.Atom) error { return undo(ctx, c, name) }); err != nil {
		return nil, err
	}
	_ = c.park(ctx, slices.Concat(slices.Collect(maps.Values(dead))...)) // A frozen app must not keep the devices there.
	err = forEachDead(func(name xproto.Atom) error { return dismantle(ctx, c, name, dead[name]) })
	return alive, err
}

// census tells the owners that run from the others, whose pointers it returns.
func (c *conn) census(ctx context.Context, named []string) (alive map[string]bool, dead map[xproto.Atom][]device, err error) {
	owners, err := c.pairsByOwner(ctx)
	if err != nil {
		return nil, nil, err
	}
	alive, dead = map[string]bool{}, map[xproto.Atom][]device{}
	for _, owner := range slices.AppendSeq(slices.Clone(named), maps.Keys(owners)) {
		name, err := c.atom(ctx, owner)
		if err != nil {
			return nil, nil, err
		}
		holder, err := await(ctx, c, xproto.GetSelectionOwner(c.x, name).Reply)
		if err != nil {
			return nil, nil, err
		}
		if alive[owner] = holder.Owner != 0; !alive[owner] {
			dead[name] = owners[owner]
		}
	}
	return alive, dead, nil
}

func (c *conn) pairsByOwner(ctx context.Context) (map[string][]device, error) {
	devices, err := c.devices(ctx)
	owners := map[string][]device{}
	for _, d := range devices {
		if owner, _, _ := strings.Cut(d.name, " "); d.kind == xiMasterPointer && strings.HasPrefix(owner, ownerPrefix) {
			owners[owner] = append(owners[owner], d.id)
		}
	}
	return owners, err
}

// undo carries out one journal, and leaves in it only what dismantle needs. c must
// be driving the person's pair.
func undo(ctx context.Context, c *conn, name xproto.Atom) error {
	focus, err := c.focusPath(ctx)
	if err != nil {
		return err
	}
	j, err := readJournal(ctx, c, name)
	if err != nil {
		return err
	}
	j.mendHoles(c)
	j.unshift(c)
	j.releasePerson(c)
	if err := j.returnKeys(ctx, c, person.keyboard); err != nil {
		return err
	}
	for _, w := range j.Believers {
		c.disillusion(w, focus)
	}
	(&journal{Refuge: j.Refuge}).write(c, name)
	return nil
}

// dismantle removes a journal and its owner's devices, which also gives every app
// the person's pair again.
func dismantle(ctx context.Context, c *conn, name xproto.Atom, pointers []device) error {
	j, err := readJournal(ctx, c, name)
	if err != nil {
		return err
	}
	xproto.DeleteProperty(c.x, c.root, name)
	devices, err := c.devices(ctx)
	if err != nil {
		return err
	}
	// A keyboard that is removed while it has a window's focus would tell the
	// window manager that the focus has gone nowhere.
	refuge := c.helperWindow()
	xproto.MapWindow(c.x, refuge)
	for _, pointer := range pointers {
		// The removal ends the pointer's grab, and no app must then see it enter.
		if state, err := c.pointerIn(ctx, c.root, pointer); err == nil {
			c.placeOnTop(refuge, state.at)
		}
		for _, d := range devices {
			if d.id == pointer {
				c.sneakFocus(d.attached, refuge)
			}
		}
		c.removePair(pointer)
	}
	xproto.DestroyWindow(c.x, refuge)
	if j.Refuge != 0 {
		xproto.KillClient(c.x, uint32(j.Refuge))
	}
	return nil
}
