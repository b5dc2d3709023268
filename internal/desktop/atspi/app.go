package atspi

import (
	"context"
	"sync"
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/atspi/wire"
)

// Limits on what is remembered of one app. Forgetting costs only time.
const (
	maxFacts   = 20_000
	maxWindows = 64
	maxPlan    = 6_000
)

// justNow is how long an app counts as answering after it has.
const justNow = 5 * time.Millisecond

// An app is one toolkit's presence on the bus.
type app struct {
	bus  *bus
	name string
	pid  int

	turn   gate       // guards the four fields below
	knock  *wire.Call // the latest call that asked whether the app answers
	heard  time.Time  // when that was answered
	quirks *quirks    // nil until the app has answered once
	socket string     // the address of the app's own socket, if it has one

	mu      sync.Mutex
	direct  *wire.Conn // to socket
	facts   map[address]facts
	secrets map[address]bool // fields once seen as passwords, which stay so when revealed
	windows map[desktop.WindowID]*memo
	shown   []address // the last objects that said they had appeared
	watch   *watch
	listed  []desktop.Window // see listWindows
}

// facts is what is remembered of an object. Only role, interfaces and layer are
// taken as true; the rest are hints about what to ask.
type facts struct {
	role       role
	interfaces interfaces
	parent     address
	frame      address
	layer      int
	size       pageSize
	rank       int  // its place in reading order among its siblings, from 1
	few        bool // it had few children, so listing them will be cheap

	// Of a tree; see [cellFinder].
	cells      []address // the objects that it last gave, those in view first
	shownCells int
}

// A memo is what is remembered of a window.
type memo struct {
	frame address
	plan  []request // what the last plain read asked
	focus address   // where the focus was last found out of view
	awake bool      // it has been given time to build its tree

	placesText bool // it has been given time to learn where its characters are

	// Of a spreadsheet.
	emptyCells map[cell]address // the objects of those in view
	lastRow    int              // where its data last ended
	formulaBar map[role]address
}

func newApp(b *bus, name string, pid int) *app {
	return &app{
		bus: b, name: name, pid: pid, turn: newGate(),
		facts: map[address]facts{}, secrets: map[address]bool{}, windows: map[desktop.WindowID]*memo{},
	}
}

// greet returns a connection to the app once it has answered on it. Whatever is
// asked of an app starts here, and at most one greeting is ever unanswered, so a
// frozen app wakes to no backlog. An answer that is younger than within will do.
func (a *app) greet(ctx context.Context, within time.Duration) (*wire.Conn, error) {
	if err := a.turn.enter(ctx); err != nil {
		return nil, err
	}
	defer a.turn.leave()
	if time.Since(a.heard) < within {
		return a.conn(), nil
	}
	if a.knock != nil {
		if _, err := a.knock.Wait(ctx); err != nil && ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	conn := a.conn()
	a.knock = conn.Start(a.name, rootPath, getProperty, applicationInterface, "ToolkitName")
	reply, err := a.knock.Wait(ctx)
	if err != nil && conn != a.bus.conn && conn.Closed() {
		conn = a.bus.conn
		a.knock = conn.Start(a.name, rootPath, getRole)
		_, err = a.knock.Wait(ctx)
	}
	if err != nil {
		return conn, err
	}
	if a.quirks != nil {
		a.heard = time.Now()
		return conn, nil
	}
	if err := a.meet(ctx, variantText(&reply)); err != nil {
		return nil, err
	}
	return a.conn(), nil
}

func (a *app) conn() *wire.Conn {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.direct != nil && !a.direct.Closed() {
		return a.direct
	}
	return a.bus.conn
}

// meet learns the app's toolkit and connects to its own socket, which halves the
// cost of a call.
func (a *app) meet(ctx context.Context, toolkit string) error {
	// An ATK app reports events and keystrokes to the bus for as long as anyone
	// who asked for its socket is connected.
	conn, err := a.bus.dial(ctx, nil)
	if err != nil {
		return err
	}
	defer conn.Close()
	version := answer[string]{conn.Start(a.name, rootPath, getProperty, applicationInterface, "Version"), variantText}
	name := answer[string]{conn.Start(a.name, rootPath, getProperty, accessibleInterface, "Name"), variantText}
	q := quirksOf(toolkit, version.get(ctx), name.get(ctx))
	if q.atk {
		a.socket = text(ctx, conn.Start(a.name, rootPath, getSocket))
		if direct, err := wire.Dial(ctx, a.socket, nil); err == nil {
			a.mu.Lock()
			a.direct = direct
			a.mu.Unlock()
		} else {
			a.socket = "" // A sandboxed app's socket is out of reach.
		}
	}
	if ctx.Err() == nil {
		a.quirks = q
	}
	return ctx.Err()
}

func (a *app) close() {
	a.mu.Lock()
	conns := []*wire.Conn{a.direct}
	if a.watch != nil {
		conns = append(conns, a.watch.conn)
	}
	a.mu.Unlock()
	for _, conn := range conns {
		if conn != nil {
			conn.Close()
		}
	}
}

func (a *app) recall(at address) facts {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.facts[at]
}

func (a *app) learn(at address, change func(*facts)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.facts) >= maxFacts {
		clear(a.facts)
	}
	f := a.facts[at]
	change(&f)
	a.facts[at] = f
}

// secret reports whether a field is, or ever was, a password field.
func (a *app) secret(at address, now bool) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if now {
		a.secrets[at] = true
	}
	return a.secrets[at]
}

func (a *app) memo(id desktop.WindowID) memo {
	a.mu.Lock()
	defer a.mu.Unlock()
	if m := a.windows[id]; m != nil {
		return *m
	}
	return memo{}
}

func (a *app) note(id desktop.WindowID, change func(*memo)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.windows[id] == nil {
		if len(a.windows) >= maxWindows {
			clear(a.windows)
		}
		a.windows[id] = &memo{}
	}
	change(a.windows[id])
}

// claimed reports whether a frame was joined to a window other than id.
func (a *app) claimed(frame address, id desktop.WindowID) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	for other, m := range a.windows {
		if other != id && m.frame == frame {
			return true
		}
	}
	return false
}
