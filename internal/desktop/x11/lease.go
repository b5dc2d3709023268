//go:build linux

package x11

import (
	"context"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"

	"deskhand/internal/desktop"
)

const (
	// leaseFor is how long an app goes on believing that it has the focus after
	// our last input. Pages close their drop-downs when they lose it, and an agent
	// takes its time between two calls.
	leaseFor = time.Minute
	maxSeats = 4
)

// A lease is our dealing with one app. While it holds a seat, the app's grabs and
// questions about "the" pointer go to that seat. It ends when the person turns to
// the app, or some time after the last input unless a menu is still open.
type lease struct {
	app      uint32
	pid      int
	kit      toolkit
	window   xproto.Window // the last one that got input
	seat     *seat
	believer xproto.Window // the window that was given the focus
	open     bool          // an input is under way
	tucked   bool          // its menus lie under other windows
	used     time.Time
}

// lease returns the lease of cl's app, with a seat.
func (h *hands) lease(ctx context.Context, cl client) (*lease, error) {
	app := h.c.clientOf(cl.id())
	h.endIfReused(ctx, app, cl.PID)
	l := h.leases[app]
	if l == nil {
		l = &lease{app: app, pid: cl.PID, kit: toolkitOf(cl.PID)}
		h.leases[app] = l
	}
	l.window, l.used = cl.id(), time.Now()
	h.expiry.Reset(h.leaseFor + h.leaseFor/10)
	if l.seat != nil {
		return l, nil
	}
	s, err := h.freeSeat(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.matchKeymap(ctx, h.c); err != nil {
		return nil, err
	}
	l.seat, s.holder = s, l
	return l, nil
}

// freeSeat finds a seat that no open menu holds.
func (h *hands) freeSeat(ctx context.Context) (*seat, error) {
	if i := slices.IndexFunc(h.seats, func(s *seat) bool { return s.holder == nil }); i >= 0 {
		return h.seats[i], nil
	}
	for _, s := range h.seats {
		menus, err := h.menus(ctx, s.holder)
		if err != nil {
			return nil, err
		}
		if len(menus) == 0 && !s.holder.open {
			h.unseat(ctx, s.holder)
			return s, nil
		}
	}
	if len(h.seats) == maxSeats {
		return nil, desktop.BackgroundUnavailable.Errorf("menus are open in %d other apps. Close one with the escape key first", maxSeats)
	}
	return h.addSeat(ctx)
}

// menus returns the app's open popups, tooltips aside.
func (h *hands) menus(ctx context.Context, l *lease) ([]xproto.Window, error) {
	popups, err := h.popupsOf(ctx, l)
	if err != nil {
		return nil, err
	}
	var menus []xproto.Window
	for _, popup := range popups {
		kind := h.c.named(popup, "_NET_WM_WINDOW_TYPE")
		if err := h.c.sync(ctx); err != nil {
			return nil, err
		}
		if !h.c.isPassive(first[xproto.Atom](kind)) {
			menus = append(menus, popup)
		}
	}
	return menus, nil
}

// believe makes the window take itself for the focused one, which also keeps Qt
// and Chromium from asking to be activated when they are clicked.
func (h *hands) believe(ctx context.Context, l *lease, cl client) error {
	c, w := h.c, cl.id()
	if !l.kit.messages {
		return h.focusSeat(ctx, l, w)
	}
	if l.believer != w {
		h.disbelieve(ctx, l)
		if cl.Active {
			return nil
		}
		l.believer = w
		h.journal.Believers = append(h.journal.Believers, w)
		h.note()
	}
	c.sendFocus(xproto.FocusIn, w) // Each time, since a menu that closes takes the belief with it.
	return nil
}

func (h *hands) focusSeat(ctx context.Context, l *lease, w xproto.Window) error {
	c, s := h.c, l.seat
	focus, err := c.focusOf(ctx, s.keyboard)
	if err != nil {
		return err
	}
	if c.ungrab(s.keyboard); focus == w {
		return nil
	}
	lineage, err := c.lineage(ctx, w)
	if err != nil {
		return err
	}
	free, err := c.grab(s.keyboard, s.pad, flowing, 0).won(ctx)
	if free { // Otherwise the app's menu has the keyboard, and gets the keys anyway.
		s.focus(c, lineage)
		l.believer = w
	}
	return err
}

func (c *conn) sendFocus(kind byte, w xproto.Window) {
	e := pack(kind, byte(xproto.NotifyDetailNonlinear), uint16(0), w, byte(xproto.NotifyModeNormal), make([]byte, 23))
	xproto.SendEvent(c.x, false, w, 0, string(e))
}

// disillusion tells w the truth about the focus, which the person has in the given
// lineage. An app knows one focus, so theirs is confirmed if it is in the same app.
func (c *conn) disillusion(w xproto.Window, focus []xproto.Window) {
	if slices.Contains(focus, w) {
		return
	}
	c.sendFocus(xproto.FocusOut, w)
	for _, theirs := range slices.Backward(focus) {
		if c.clientOf(theirs) == c.clientOf(w) {
			c.sendFocus(xproto.FocusOut, theirs) // GTK passes on only a change, and Firefox needs to hear of one.
			c.sendFocus(xproto.FocusIn, theirs)
			return
		}
	}
}

// disbelieve ends what believe began.
func (h *hands) disbelieve(ctx context.Context, l *lease) {
	c, w := h.c, l.believer
	if w == 0 {
		return
	}
	l.believer = 0
	focus, _ := c.focusPath(ctx) // If it is unknown, it is taken to be elsewhere.
	if l.kit.messages {
		c.disillusion(w, focus)
		h.journal.Believers = slices.DeleteFunc(h.journal.Believers, func(b xproto.Window) bool { return b == w })
		h.note()
		return
	}
	l.seat.focus(c, nil)
	if len(focus) > 0 && c.clientOf(focus[0]) == l.app {
		// GTK took our keyboard's leaving for the person's. A grab and its end remind it.
		c.grab(person.keyboard, l.seat.pad, frozen, 0)
		c.ungrab(person.keyboard)
	}
}

// unseat takes the seat back from an app.
func (h *hands) unseat(ctx context.Context, l *lease) {
	s := l.seat
	if s == nil {
		return
	}
	h.disbelieve(ctx, l)
	// The server knows an app by any window of it, and ours may have closed.
	windows, _ := h.windowsOf(ctx, l.app)
	for _, w := range append(windows[:min(len(windows), 3)], l.window) {
		h.c.assign(w, person)
	}
	s.rest(ctx, h.c, h.blank)
	l.seat, s.holder = nil, nil
	h.noteGuests()
}

// windowsOf returns an app's top-level windows, also those that are not shown.
func (h *hands) windowsOf(ctx context.Context, app uint32) ([]xproto.Window, error) {
	children := xproto.QueryTree(h.c.x, h.c.root)
	o, err := h.c.order(ctx)
	if err != nil {
		return nil, err
	}
	tree, err := await(ctx, h.c, children.Reply)
	if err != nil {
		return nil, err
	}
	all := slices.Concat(tree.Children, o.stacking)
	return slices.DeleteFunc(all, func(w xproto.Window) bool { return h.c.clientOf(w) != app }), nil
}

func (h *hands) end(ctx context.Context, l *lease) {
	h.unseat(ctx, l)
	h.untuck(ctx, l)
	delete(h.leases, l.app)
	h.sentry.dismiss(l.app)
}

// endDeparted ends the leases of apps that have quit, where one of the windows shows
// that another app has their number now.
func (h *hands) endDeparted(ctx context.Context, windows []xproto.Window) {
	pids := map[*lease]func() int{}
	for _, w := range windows {
		if l := h.leases[h.c.clientOf(w)]; l != nil {
			pids[l] = h.c.askPID(w)
		}
	}
	if len(pids) == 0 || h.c.sync(ctx) != nil {
		return
	}
	for l, pid := range pids {
		if now := pid(); now != 0 { // A window that has closed shows nothing.
			h.endIfReused(ctx, l.app, now)
		}
	}
}

// endIfReused ends the lease of an app that has quit, if process pid has its number now.
func (h *hands) endIfReused(ctx context.Context, app uint32, pid int) {
	if l := h.leases[app]; l != nil && l.pid != pid {
		h.end(ctx, l)
	}
}

// expire ends the leases that have run out, and after the last removes the seats.
func (h *hands) expire() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return
	}
	ctx, cancel := briefly(context.Background())
	defer cancel()
	defer h.c.flush()
	for _, l := range h.leases {
		if menus, _ := h.menus(ctx, l); !l.open && len(menus) == 0 && time.Since(l.used) >= h.leaseFor {
			h.end(ctx, l)
		}
	}
	if len(h.leases) > 0 || !h.lull(ctx) || h.removeSeats(ctx) != nil {
		h.expiry.Reset(h.leaseFor / 4)
	}
}

// lull reports whether the person and every app are at rest, so that no app is
// about to use a device that is gone.
func (h *hands) lull(ctx context.Context) bool {
	idle, err := h.d.Idle(ctx)
	return (err != nil || idle >= pauseNeeded) && h.c.pingAll(ctx) == nil
}
