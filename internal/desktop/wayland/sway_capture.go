//go:build linux

package wayland

import (
	"cmp"
	"context"
	"image"
	"image/draw"
	"slices"
	"sync"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/wayland/wire"
	"deskhand/internal/desktop/x11"
)

const screencopy = "zwlr_screencopy_manager_v1"

var pictureProtocols = []string{screencopy, layerShell, "wl_shm"}

// The requests of screencopy's manager and frames.
const (
	captureRegion, destroyScreencopy     = 1, 2
	copyNow, destroyFrame, copyOnChanges = 0, 1, 2
)

// capture cuts the window from the screen, and paints over whatever else may be there.
func (s *sway) capture(ctx context.Context, of *shot) (*image.RGBA, error) {
	before, p := of.scene, of.pane
	if l := s.missing(pictureProtocols...); l != nil {
		return nil, l.refuse("picture")
	}
	if err := desktop.Pause(ctx, s.unsettled()); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(before.covers(p), p.area.In) {
		return nil, errHidden
	}
	if err := s.uncluttered(ctx); err != nil {
		return nil, err
	}
	menus, err := s.xwayland.unmanaged(ctx, before, p)
	if err != nil {
		return nil, err
	}
	img, scale, err := s.cut(ctx, of, menus)
	if err != nil {
		return nil, err
	}
	cluttered := make(chan error, 1)
	go func() { cluttered <- s.uncluttered(ctx) }()
	after, err := s.scene(ctx)
	if err := cmp.Or(<-cluttered, err); err != nil {
		return nil, err
	}
	if now, err := after.pane(p.ID); err != nil {
		return nil, err
	} else if now.area != p.area || !now.OnScreen() || s.unsettled() > 0 || !slices.Equal(after.covers(now), before.covers(p)) {
		return nil, errMoving
	}
	later, err := s.xwayland.unmanaged(ctx, after, p)
	if err != nil {
		return nil, err
	}
	covers := before.covers(p)
	for _, u := range slices.Concat(menus, later) {
		if !u.Own {
			covers = append(covers, u.Bounds)
		}
	}
	if len(covers) > 0 {
		img = cloned(img)
	}
	of.bleeding = append(before.bleeding(p), after.bleeding(p)...)
	for _, cover := range covers {
		draw.Draw(img, scaled(cover.Sub(p.area.Min), scale).Inset(-1), unseen, image.Point{}, draw.Src)
	}
	return img, nil
}

var errHidden = desktop.Unsupported.Errorf("the window is covered or off the screen, and sway pictures only what shows. Use the outline, or bring_to_front")

// cut returns a window's part of the screen without the panels, at its finest scale.
func (s *sway) cut(ctx context.Context, of *shot, menus []x11.Unmanaged) (img *image.RGBA, scale float64, err error) {
	sc, area := of.scene, of.pane.area
	var own []image.Rectangle
	for _, u := range menus {
		if u.Own {
			own = append(own, u.Bounds)
		}
	}
	outputs := slices.DeleteFunc(slices.Clone(sc.outputs), func(o output) bool { return !o.usable.Overlaps(area) })
	if len(outputs) == 0 {
		return nil, 0, errHidden
	}
	scale = 1
	for _, o := range outputs {
		scale = max(scale, o.scale)
	}
	whole := scaled(area.Sub(area.Min), scale)
	for _, o := range outputs {
		part := area.Intersect(o.usable)
		how := of.how
		if part != area || len(sc.covers(of.pane)) > 0 { // It would not stay as it is.
			how.Draft = nil
		}
		piece, err := (&sitting{s, sc, of.pane, o, part, own}).take(ctx, how)
		if err != nil {
			return nil, 0, err
		}
		if part == area && piece.Rect == whole {
			return piece, scale, nil
		}
		if img == nil {
			img = blankCanvas(whole)
		}
		paste(img, scaled(part.Sub(area.Min), scale), piece)
	}
	return img, scale, nil
}

// shoot returns an area of an output's next frame, and that frame's time. The caller has the
// camera's turn. What change sends is in that frame: sent earlier, it would get one of its own.
func (s *sway) shoot(ctx context.Context, o output, area image.Rectangle, into *image.RGBA, change func()) (*image.RGBA, time.Duration, error) {
	f, err := s.newFrame(ctx, s.bound.one(screencopy, 2), o, area)
	if err != nil {
		return nil, 0, err
	}
	defer f.close()
	if err := f.load(&s.bound, &s.camera.film); err != nil {
		return nil, 0, err
	}
	s.conn.Together(func() {
		change()
		f.copy(copyNow, s.camera.film)
	})
	if err := f.await(ctx); err != nil {
		return nil, 0, err
	}
	shape := f.shape
	if shape.format == formatARGB {
		shape.format = formatXRGB // A screen has no alpha.
	}
	img, err := decodeInto(into, shape, s.camera.film.pix, f.upsideDown)
	if err != nil {
		return nil, 0, err
	}
	return upright(img, o.transform), f.when, nil
}

// A frame is one copy of a part of an output. Its events fill its fields, which may
// be read once the event that follows them has come.
type frame struct {
	conn       *wire.Conn
	id         wire.Object
	offered    chan struct{}
	done       chan struct{}
	shape      shape
	upsideDown bool
	ready      bool
	when       time.Duration
	damage     image.Rectangle // in the output's pixels
}

var errNoFrame = desktop.NotActionable.Errorf("sway gave no picture: the screen may be switched off. Use the outline")

func (s *sway) newFrame(ctx context.Context, manager wire.Object, o output, area image.Rectangle) (*frame, error) {
	id, err := s.bound.named(ctx, "wl_output", o.name)
	if err != nil {
		return nil, err
	} else if id == 0 {
		return nil, errNoFrame
	}
	f := &frame{conn: s.conn, offered: make(chan struct{}), done: make(chan struct{})}
	offer, finish := sync.OnceFunc(func() { close(f.offered) }), sync.OnceFunc(func() { close(f.done) })
	const buffer, flags, ready, failed, damage, withoutCursor = 0, 1, 2, 3, 4, 0
	area = area.Sub(o.area.Min)
	f.id = s.conn.Send(manager, captureRegion, wire.Handler(func(e *wire.Event) {
		switch e.Opcode {
		case buffer:
			f.shape = shape{e.Uint(), e.Int(), e.Int(), e.Int()}
			offer()
		case flags:
			f.upsideDown = e.Uint()&1 != 0
		case damage:
			at := image.Pt(e.Int(), e.Int())
			f.damage = f.damage.Union(image.Rectangle{at, at.Add(image.Pt(e.Int(), e.Int()))})
		case ready, failed:
			f.ready = e.Opcode == ready
			_ = e.Uint() // the high half of the seconds
			f.when = time.Duration(e.Uint())*time.Second + time.Duration(e.Uint())
			offer()
			finish()
		}
	}), withoutCursor, id, area.Min.X, area.Min.Y, area.Dx(), area.Dy())
	if err := s.conn.Await(ctx, f.offered); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

// load makes *film a buffer that fits the frame.
func (f *frame) load(r *registry, film **buffer) (err error) {
	if f.shape == (shape{}) {
		return errNoFrame
	}
	if _, err := f.shape.check(); err != nil {
		return err
	}
	if *film == nil || (*film).shape != f.shape {
		(*film).close()
		*film, err = r.newBuffer(f.shape)
	}
	return err
}

func (f *frame) copy(request int, into *buffer) { f.conn.Send(f.id, request, into.id) }

func (f *frame) await(ctx context.Context) error {
	if err := f.conn.Await(ctx, f.done); err != nil {
		return err
	}
	if !f.ready {
		return errNoFrame
	}
	return nil
}

func (f *frame) close() { f.conn.Send(f.id, destroyFrame) }

// watchDamage reports the repaints of w's part of the screen. It copies one pixel
// of each frame, since only a copy comes with its damage.
func (s *sway) watchDamage(ctx context.Context, w desktop.Window, notify func(desktop.Event)) (func(), error) {
	sc, err := s.scene(ctx)
	if err != nil {
		return nil, err
	}
	p, err := sc.pane(w.ID)
	if err != nil || !s.conn.Offers(screencopy, 2) {
		return func() {}, err
	}
	watching, stop := context.WithCancel(context.Background())
	for _, o := range sc.outputs {
		if o.area.Overlaps(p.area) {
			s.workers.Go(func() { s.followDamage(watching, o, p, notify) })
		}
	}
	remove := s.listeners.add(w.ID, notify)
	return func() { stop(); remove() }, nil
}

// headStart is how long a new watch leaves the next frame to a picture.
const headStart = 8 * time.Millisecond

func (s *sway) followDamage(ctx context.Context, o output, p pane, notify func(desktop.Event)) {
	var film *buffer
	defer func() { film.close() }()
	// Damage adds up for each manager, so every watch needs its own.
	manager := s.conn.BindFirst(screencopy, 2, wire.New)
	defer s.conn.Send(manager, destroyScreencopy)
	// A frame that is asked for now would make a picture wait for the one after.
	if desktop.Pause(ctx, headStart) != nil {
		return
	}
	for first := true; ; first = false {
		f, err := s.newFrame(ctx, manager, o, image.Rect(0, 0, 1, 1).Add(o.area.Min))
		if err != nil {
			return
		}
		if err = f.load(&s.bound, &film); err == nil {
			f.copy(copyOnChanges, film)
			err = f.await(ctx)
		}
		if f.close(); err != nil {
			return
		}
		s.mu.Lock()
		if now, err := s.lastSeen.pane(p.ID); err == nil {
			p = now
		}
		s.mu.Unlock()
		// The first frame counts as damaged all over.
		if when := f.when; !first && (o.transform != "normal" || f.damage.Overlaps(scaled(p.area.Sub(o.area.Min), o.scale))) {
			s.workers.Go(func() {
				if !s.camera.hushed(ctx, p.ID, when) && ctx.Err() == nil {
					notify(desktop.Repainted)
				}
			})
		}
	}
}
