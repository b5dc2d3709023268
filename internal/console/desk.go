package console

import (
	"context"
	"sync"
	"time"

	"deskhand/internal/daemon"
	"deskhand/internal/desktop"
	"deskhand/internal/picture"
)

const maxDriverEvents = 24

// daemonDesk is the [Desk] of a running daemon.
type daemonDesk struct {
	*daemon.Daemon

	mu      sync.Mutex
	events  []DriverEvent // newest first; the daemon keeps the recoveries
	failure string        // why the page's last attempt to connect failed
}

func (d *daemonDesk) Agents() (agents []Agent) {
	for _, a := range d.Status().Agents {
		agents = append(agents, Agent{Name: clip(a.Name), Since: a.Since})
	}
	return agents
}

func (d *daemonDesk) Driver() Driver {
	driver := Driver{State: DriverIdle, Events: []DriverEvent{}}
	for _, r := range d.Status().Recoveries {
		driver.Events = append(driver.Events, DriverEvent{At: r.Time, Kind: "recovered", Detail: r.What})
	}
	backend, stopped := d.Tools.Driver.State()

	d.mu.Lock()
	defer d.mu.Unlock()
	driver.Events = newest(append(driver.Events, d.events...), maxDriverEvents)
	switch {
	case stopped:
		driver.State = DriverStopped
	case backend != "":
		driver.State, driver.Backend, driver.HearsChord = DriverRunning, backend, d.Tools.HoldsOffChord()
	case d.failure != "":
		driver.State = DriverFailed
	}
	return driver
}

// note logs an event, unless it is the same failure once more.
func (d *daemonDesk) note(kind, failure string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if failure == "" || failure != d.failure {
		d.events = newest(append(d.events, DriverEvent{At: time.Now(), Kind: kind, Detail: failure}), maxDriverEvents)
	}
	d.failure = failure
}

func (d *daemonDesk) Start(ctx context.Context) error {
	d.Tools.Driver.Start()
	_, err := d.Checks(ctx, false)
	return err
}

func (d *daemonDesk) Stop() error {
	defer d.note("stopped", "")
	return d.Tools.Driver.Stop()
}

func (d *daemonDesk) Checks(ctx context.Context, prompt bool) ([]desktop.Check, error) {
	checks, err := d.Tools.Checks(ctx, prompt)
	if _, stopped := d.Tools.Driver.State(); stopped {
		return nil, nil
	}
	if err != nil && ctx.Err() == nil {
		d.note("failed", desktop.AsRefusal(err).Cause.Error())
	}
	return checks, err
}

func (d *daemonDesk) Watch(ctx context.Context, id desktop.WindowID, show func(*picture.Picture) bool) error {
	return d.Tools.Driver.Preview(ctx, id, show)
}
