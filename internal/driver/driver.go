// Package driver reads and operates windows on any back end. It owns targeting,
// element indexes, the choice of route, settling and read-back, and passes every
// call through the policy gate.
//
// Reads run side by side. Actions take turns.
package driver

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/picture"
	"deskhand/internal/policy"
)

// Options configures a [Driver].
type Options struct {
	// Open connects to the desktop. It is called at first use, and again after the
	// connection was lost or stopped.
	Open func(context.Context) (*desktop.Backend, error)
	// Settings is the person's settings.
	Settings policy.Settings
	// IndexFile keeps element indexes from being used again by a later driver.
	IndexFile string
	// Opened, if set, runs in its own goroutine after each new connection. lost is
	// set if the one before it broke.
	Opened func(lost bool)
}

// A Driver operates one desktop. It is safe for concurrent use.
type Driver struct {
	opts    Options
	gate    *policy.Gate
	indexes counter
	turn    chan struct{} // held by the action in progress
	turns   atomic.Int64  // that have begun
	guard   int           // the one [act.guardFocus] that is in force; guarded by turn

	mu      sync.Mutex
	conn    *connection
	lost    bool
	stopped bool
}

// New returns a driver that has not connected yet.
func New(opts Options) *Driver {
	return &Driver{opts: opts, gate: policy.NewGate(opts.Settings), indexes: counter{path: opts.IndexFile}, turn: make(chan struct{}, 1)}
}

// A connection is an open back end and what the driver knows through it.
type connection struct {
	*desktop.Backend
	closed  context.Context //nolint:containedctx // It is the connection's own lifetime, not a call's.
	close   context.CancelCauseFunc
	users   sync.WaitGroup
	encoder picture.Encoder

	mu       sync.Mutex
	trackers map[desktop.WindowID]*tracker
	copied   [2]desktop.Stamp // the fillings of each selection that an agent's action made
}

func (c *connection) lost() bool {
	select {
	case <-c.Lost:
		return true
	default:
		return false
	}
}

// shut interrupts the connection's users, waits for them, and closes it.
func (c *connection) shut(cause error) error {
	c.close(cause)
	c.users.Wait()
	c.forget(func(desktop.WindowID, int) bool { return true })
	return c.Close()
}

// connect returns the open connection, on which the caller must call users.Done.
func (d *Driver) connect(ctx context.Context) (*connection, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.conn != nil && d.conn.lost() {
		_ = d.conn.shut(desktop.NoDesktop.Errorf("the desktop went away. Try again")) // Nothing is left to undo.
		d.conn, d.lost = nil, true
	}
	if d.stopped {
		return nil, errStopped
	}
	if d.conn == nil {
		b, err := d.opts.Open(ctx)
		if err != nil {
			return nil, err
		}
		d.conn = &connection{Backend: b, trackers: map[desktop.WindowID]*tracker{}}
		d.conn.closed, d.conn.close = context.WithCancelCause(context.Background())
		if d.opts.Opened != nil {
			go d.opts.Opened(d.lost)
		}
		d.lost = false
	}
	d.conn.users.Add(1)
	return d.conn, nil
}

// State returns the name of the open back end, or "", and whether the driver is stopped.
func (d *Driver) State() (backend string, stopped bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.conn != nil && !d.conn.lost() {
		backend = d.conn.Name
	}
	return backend, d.stopped
}

var errStopped = desktop.NoDesktop.Errorf("the driver was stopped. Read the window to see what happened")

// Stop interrupts the calls in progress, undoes what the back end changed on the
// desktop and disconnects, until Start is called.
func (d *Driver) Stop() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	conn := d.conn
	d.conn, d.stopped = nil, true
	if conn == nil {
		return nil
	}
	return conn.shut(errStopped)
}

// Start lets the next call connect again, and reports whether the driver was stopped.
func (d *Driver) Start() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	was := d.stopped
	d.stopped = false
	return was
}

// Rules returns the rules in force for a client, whether or not the switch is on.
func (d *Driver) Rules(c *Client) (policy.Rules, error) { return d.gate.Rules(c.Overrides) }

// Admit runs work only if the switch is on, under a context that ends when it
// goes off. It is for work that needs no desktop.
func (d *Driver) Admit(ctx context.Context, c *Client, work func(context.Context, policy.Rules) error) error {
	ctx, rules, leave, err := d.gate.Enter(ctx, c.Overrides)
	if err != nil {
		return err
	}
	defer leave()
	return causeOf(ctx, work(ctx, rules))
}

// A call is one read or action that has passed the gate.
type call struct {
	*connection
	driver  *Driver
	client  *Client
	rules   policy.Rules
	windows []desktop.Window // as last listed, excluded ones included
	acts    bool             // it may change the window that it names
}

// enter runs work if the switch is on and the screen is not locked.
func (d *Driver) enter(ctx context.Context, client *Client, work func(context.Context, *call) error) error {
	return d.Admit(ctx, client, func(ctx context.Context, rules policy.Rules) error {
		return d.use(ctx, func(ctx context.Context, conn *connection) error {
			c := &call{connection: conn, driver: d, client: client, rules: rules}
			if err := c.unlocked(ctx); err != nil {
				return err
			}
			return work(ctx, c)
		})
	})
}

// reenter is enter for work that goes on after its call has replied, on the connection that it has.
func (c *call) reenter(ctx context.Context, work func(context.Context) error) error {
	return c.driver.Admit(ctx, c.client, func(ctx context.Context, rules policy.Rules) error {
		c.rules = rules
		if err := c.unlocked(ctx); err != nil {
			return err
		}
		return work(ctx)
	})
}

// connected runs work if the switch is on. It is for work that tells nothing of the screen.
func (d *Driver) connected(ctx context.Context, client *Client, work func(context.Context, *connection) error) error {
	return d.Admit(ctx, client, func(ctx context.Context, _ policy.Rules) error { return d.use(ctx, work) })
}

// use runs work on the connection, under a context that ends if it is closed.
func (d *Driver) use(ctx context.Context, work func(context.Context, *connection) error) error {
	conn, err := d.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.users.Done()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(conn.closed, func() { cancel(context.Cause(conn.closed)) })()
	return causeOf(ctx, work(ctx, conn))
}

// causeOf replaces an error that only says that ctx ended by the refusal that ended it.
func causeOf(ctx context.Context, err error) error {
	_, refused := errors.AsType[*desktop.Refusal](err)
	if cause, ok := errors.AsType[*desktop.Refusal](context.Cause(ctx)); ok && err != nil && !refused {
		return cause
	}
	return err
}

func (c *call) unlocked(ctx context.Context) error {
	if c.Session == nil {
		return nil
	}
	locked, err := c.Session.Locked(ctx)
	if locked {
		return policy.Locked()
	}
	return err
}

func (c *connection) lacks(ability string) error {
	return desktop.Unsupported.Errorf("the %s desktop offers no %s. Run `deskhand doctor` for what works here", c.Name, ability)
}

// A Client is one caller. Its fields are set before first use.
type Client struct {
	// PID is the calling process. The nearest of its ancestors that has a window is
	// the agent's host, which gets no input.
	PID       int
	Overrides config.Overrides
	// MaxImageDimension, if set, replaces the setting of that name.
	MaxImageDimension *int
	// HostLimits, if set, bound every picture whatever the settings say.
	HostLimits picture.Limits
	// View is what the client has been shown. Clients may share one; nil remembers nothing.
	View *View
}
