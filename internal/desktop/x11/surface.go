//go:build linux

package x11

import (
	"context"
	"image"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb/composite"
	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/xproto"

	"deskhand/internal/notify"
)

const (
	// keepSurfaceFor is how long a window stays redirected after its last use.
	keepSurfaceFor = time.Minute
	// paintWithin is how long an app gets to draw what was hidden, and paintGap
	// the pause that ends its drawing if that leaves a part to the background.
	paintWithin = 400 * time.Millisecond
	paintGap    = 25 * time.Millisecond
)

// A surface is a window whose pixels the server keeps off the screen, so that
// they exist under a cover too. The server ends that when we disconnect.
type surface struct {
	window  xproto.Window
	pixmap  xproto.Pixmap
	damage  damage.Damage
	changes damage.Damage // what the [mirror] has yet to read
	size    image.Point
	border  int
	stop    []func()
	lapse   *time.Timer
	drawn   notify.Alarm
	// reminded says that the app has drawn all that it will, though not all there is.
	reminded atomic.Bool

	mu sync.Mutex
	// foreign is what nobody has drawn on since the window was redirected. It may
	// hold a cover's pixels. undrawn is what the app itself has yet to draw.
	foreign, undrawn region
	phase            surfacePhase
	touched, broken  bool
	lastDrawn        time.Time
}

// A surfacePhase says whose drawing the server is reporting.
type surfacePhase uint8

const (
	beforeRedirect surfacePhase = iota
	serverDraws
	appDraws
)

func (s *surface) note(c *conn, e event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case c.is(e, extDamage) && damage.Damage(e.u32(8)) == s.damage && s.phase != beforeRedirect:
		s.foreign = s.foreign.minus(e.rectangle(16))
		if s.phase == appDraws {
			s.undrawn, s.touched, s.lastDrawn = s.undrawn.minus(e.rectangle(16)), true, time.Now()
			s.drawn.Ring()
		}
	case e.kind() == xproto.ConfigureNotify && e.subject() == s.window && e.rectangle(16).Size() != s.size,
		e.kind() == xproto.DestroyNotify && e.subject() == s.window,
		e.kind() == xproto.VisibilityNotify && e.window(4) == s.window && s.phase == appDraws,
		e.kind() == xproto.UnmapNotify && e.subject() == s.window:
		// The server gives the window other storage now, and our pixmap is left behind.
		s.broken = true
		s.drawn.Ring()
	}
}

func (s *surface) inPixmap(p image.Point) image.Point { return p.Add(image.Pt(s.border, s.border)) }

func (s *surface) enter(phase surfacePhase) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.phase = phase
}

func (s *surface) isBroken() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.broken
}

// painted waits for the app to draw what was hidden, and reports whether it has.
// An app that has been slow once is not waited for again, unless it is drawing.
func (s *surface) painted(ctx context.Context) (bool, error) {
	for {
		s.mu.Lock()
		done, quiet := len(s.undrawn) == 0 || s.broken, s.touched && len(s.foreign) == 0
		wait := time.Until(s.lastDrawn.Add(paintWithin))
		if quiet {
			wait = time.Until(s.lastDrawn.Add(paintGap))
		}
		s.mu.Unlock()
		if done || wait <= 0 {
			s.drawn.Ring() // Another caller may be waiting too.
			return done || quiet, nil
		}
		select {
		case <-s.drawn:
		case <-time.After(wait):
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
}

// expect gives the app its time to draw anew.
func (s *surface) expect() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastDrawn = time.Now()
}

// unsafe returns what a picture must leave blank, and whether the app has drawn at all.
func (s *surface) unsafe() (region, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.foreign, s.touched
}

// surfaces holds the redirected windows.
type surfaces struct {
	c       *conn
	dropped func(*surface)

	mu  sync.Mutex
	all map[xproto.Window]*surface
}

// of returns the surface of a viewable window, redirecting it if need be.
func (ss *surfaces) of(ctx context.Context, w xproto.Window) (*surface, error) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	for _, s := range ss.all {
		if s.isBroken() {
			ss.drop(s)
		}
	}
	if s := ss.all[w]; s != nil {
		s.lapse.Reset(keepSurfaceFor)
		return s, nil
	}
	s := &surface{window: w, drawn: notify.NewAlarm()}
	s.lapse = time.AfterFunc(keepSurfaceFor, func() {
		ss.mu.Lock()
		defer ss.mu.Unlock()
		ss.drop(s)
		ss.c.flush()
	})
	ss.all[w] = s
	if err := ss.c.exclusively(func() error { return ss.redirect(ctx, s) }); err != nil {
		ss.drop(s)
		return nil, err
	}
	return s, nil
}

// redirect runs with the server grabbed, so that the covers stay where they are
// and the server's drawing can be told from the app's.
func (ss *surfaces) redirect(ctx context.Context, s *surface) error {
	c := ss.c
	hidden, err := ss.measure(ctx, s)
	if err != nil {
		return err
	}
	s.foreign, s.undrawn = hidden, hidden
	s.pixmap, s.damage, s.changes = xproto.Pixmap(c.newID()), damage.Damage(c.newID()), damage.Damage(c.newID())
	s.stop = []func(){
		c.listen(func(e event) { s.note(c, e) }),
		c.follow(s.window, xproto.EventMaskStructureNotify|xproto.EventMaskVisibilityChange),
		func() {
			ss.dropped(s)
			damage.Destroy(c.x, s.damage)
			damage.Destroy(c.x, s.changes)
			xproto.FreePixmap(c.x, s.pixmap)
			composite.UnredirectWindow(c.x, s.window, composite.RedirectAutomatic)
		},
	}
	damage.Create(c.x, s.changes, xproto.Drawable(s.window), damage.ReportLevelNonEmpty)
	// This level reports each pixel once, so the events end when all is drawn.
	damage.Create(c.x, s.damage, xproto.Drawable(s.window), damage.ReportLevelDeltaRectangles)
	damage.Subtract(c.x, s.damage, 0, 0)
	if err := c.sync(ctx); err != nil {
		return err
	}
	s.enter(serverDraws)
	composite.RedirectWindow(c.x, s.window, composite.RedirectAutomatic)
	named := composite.NameWindowPixmapChecked(c.x, s.window, s.pixmap)
	damage.Subtract(c.x, s.damage, 0, 0)
	if err := c.sync(ctx); err != nil {
		return err
	}
	s.enter(appDraws)
	s.expect()
	return explain(named.Check())
}

// measure sets the surface's size, and returns the part of it that has no pixels yet.
func (ss *surfaces) measure(ctx context.Context, s *surface) (region, error) {
	c := ss.c
	origin := xproto.TranslateCoordinates(c.x, s.window, c.root, 0, 0)
	g, err := await(ctx, c, xproto.GetGeometry(c.x, xproto.Drawable(s.window)).Reply)
	if err != nil {
		return nil, err
	}
	s.size, s.border = image.Pt(int(g.Width), int(g.Height)), int(g.BorderWidth)
	o, err := await(ctx, c, origin.Reply)
	if err != nil {
		return nil, err
	}
	path, err := c.lineage(ctx, s.window)
	if err != nil {
		return nil, err
	}
	if whole, err := c.redirected(ctx, path); err != nil || whole {
		return nil, err
	}
	layers, err := c.layers(ctx)
	if err != nil {
		return nil, err
	}
	screen, err := c.screenBounds(ctx)
	return obscured(rectangle(o.DstX, o.DstY, g.Width, g.Height), screen, above(layers, path[len(path)-1])), err
}

// redirected reports whether the server keeps any of the windows off the screen
// already, as it does for a compositor and for a window with an alpha channel.
func (c *conn) redirected(ctx context.Context, windows []xproto.Window) (bool, error) {
	pixmap := xproto.Pixmap(c.newID())
	for _, w := range windows {
		named := composite.NameWindowPixmapChecked(c.x, w, pixmap)
		xproto.FreePixmap(c.x, pixmap)
		if err := c.sync(ctx); err != nil || named.Check() == nil {
			return true, err
		}
	}
	return false, nil
}

func (ss *surfaces) drop(s *surface) {
	if ss.all[s.window] != s {
		return
	}
	delete(ss.all, s.window)
	s.lapse.Stop()
	for _, stop := range s.stop {
		stop()
	}
}

func (ss *surfaces) close() {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	for _, s := range ss.all {
		s.lapse.Stop()
	}
}
