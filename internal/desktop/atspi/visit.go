package atspi

import (
	"context"
	"errors"
	"image"
	"sync"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/atspi/wire"
)

// A visit is one read of, or one action on, a window. It holds the answers that
// the app has given during it, and no older ones.
type visit struct {
	app    *app
	quirks *quirks
	conn   *wire.Conn
	window desktop.Window
	frame  address
	pace   *pace // nil unless the read is gentle
	// popupAreas is nil where the display does not tell.
	popupAreas func() []image.Rectangle

	mu    sync.Mutex
	asked map[request]asked
	used  []request // the requests whose answers were needed, in order
}

type asked struct {
	call *wire.Call
	used bool
}

// A primer sends a visit's likely questions at its start, so that they share a round trip.
// It is given those that the last plain read of the window needed.
type primer func(v *visit, plan []request)

// replay sends all of the plan, so that a window that has changed little is read in one
// round trip however deep its tree is.
func replay(v *visit, plan []request) {
	v.asked = make(map[request]asked, len(plan))
	for _, r := range plan {
		v.ask(r, false)
	}
}

// visit finds w's app and frame. prime may be nil.
func (c *Client) visit(ctx context.Context, w desktop.Window, prime primer) (*visit, error) {
	b, err := c.connect(ctx)
	if err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, desktop.Unsupported.Errorf("this desktop has no accessibility bus (%s). %s", err.Error(), fixNoBus)
	}
	refusal := errNotOnBus(w)
	for _, refresh := range []bool{false, true} {
		apps, err := b.appsOf(ctx, w.PID, refresh)
		if err != nil {
			return nil, busError(ctx, err)
		}
		for _, a := range apps {
			v, err := c.visitApp(ctx, a, w, prime)
			if err == nil || ctx.Err() != nil {
				return v, ctx.Err()
			}
			if errors.Is(err, desktop.Unsupported) {
				refusal = err
			}
		}
		if len(apps) == 0 {
			break
		}
	}
	return nil, refusal
}

func (c *Client) visitApp(ctx context.Context, a *app, w desktop.Window, prime primer) (*visit, error) {
	conn, err := a.greet(ctx, justNow)
	if err != nil {
		return nil, err
	}
	last := a.memo(w.ID)
	v := &visit{app: a, quirks: a.quirks, conn: conn, window: w, asked: map[request]asked{}}
	if c.opts.Popups != nil {
		v.popupAreas = sync.OnceValue(func() []image.Rectangle { return c.opts.Popups(ctx, w) })
	}
	if prime != nil {
		prime(v, last.plan)
	}
	if v.frame, err = v.findFrame(ctx, last.frame); err != nil {
		return nil, err
	}
	a.note(w.ID, func(m *memo) {
		if m.frame != v.frame {
			*m = memo{frame: v.frame}
		}
	})
	return v, nil
}

func errNotOnBus(w desktop.Window) error {
	return desktop.Unsupported.Errorf("%.40q offers no accessibility tree. Chromium, Electron and Firefox apps offer one "+
		"only if accessibility was on when they started: it is on now, so restart the app. "+
		"A GTK 2 app needs the modules gail and atk-bridge installed, and a start by launch_app. "+
		"Others, such as xterm, have none: use the picture", w.App)
}

func busError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return desktop.Unsupported.Errorf("the accessibility bus failed (%w). Try again, or use the picture", err)
}

// err reports whether answers have been missing for a reason other than their
// objects being gone, in which case nothing that was read can be trusted.
func (v *visit) err(ctx context.Context) error {
	if ctx.Err() != nil || v.conn.Closed() {
		return busError(ctx, wire.ErrClosed)
	}
	return nil
}

func (v *visit) ask(r request, use bool) *wire.Call {
	v.mu.Lock()
	defer v.mu.Unlock()
	a, known := v.asked[r]
	if known && (a.used || !use) {
		return a.call
	}
	if !known {
		a.call = v.object(r.to).put(r.q, r.a, r.b)
	}
	if a.used = use; use {
		v.used = append(v.used, r)
	}
	v.asked[r] = a
	return a.call
}

// keepPlan makes this visit's questions the ones that the next read starts with.
func (v *visit) keepPlan() {
	v.app.note(v.window.ID, func(m *memo) { m.plan = v.used[:min(len(v.used), maxPlan)] })
}

func (v *visit) object(at address) object { return object{v, at} }

func (v *visit) root() object { return object{v, address{v.app.name, rootPath}} }

func (v *visit) objects(list []address) []object {
	objects := make([]object, len(list))
	for i, at := range list {
		objects[i] = object{v, at}
	}
	return objects
}
