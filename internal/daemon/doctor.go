package daemon

import (
	"context"

	"deskhand/internal/desktop"
	"deskhand/internal/tools"
)

// A Diagnosis says what works on a daemon's desktop.
type Diagnosis struct {
	Backend   string           `json:"backend,omitempty"`
	NoDesktop string           `json:"no_desktop,omitempty"` // why there are no checks
	Checks    []desktop.Check  `json:"checks"`
	Apps      []tools.AppCheck `json:"apps,omitempty"`
	NoApps    string           `json:"no_apps,omitempty"` // why the apps were not tried
}

// Diagnose asks the daemon what works. If appsFor is not nil, each open app is
// tried as that client would find it.
func (c *Conn) Diagnose(ctx context.Context, appsFor *tools.ClientInfo) (d Diagnosis, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout+answerGrace)
	defer cancel()
	err = c.Ask(ctx, askDoctor, appsFor, &d)
	return d, err
}

func (d *Daemon) doctor(ctx context.Context, appsFor *tools.ClientInfo) (found Diagnosis, _ error) {
	defer d.Hold("deskhand doctor")()
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	d.Tools.Driver.Start()
	var err error
	if found.Checks, err = d.Tools.Checks(ctx, false); err != nil {
		found.NoDesktop = desktop.AsRefusal(err).Cause.Error()
		return found, nil
	}
	found.Backend, _ = d.Tools.Driver.State()
	if appsFor != nil {
		client := d.Tools.Connect(*appsFor)
		defer client.Close()
		if found.Apps, err = client.CheckApps(ctx); err != nil {
			found.NoApps = desktop.AsRefusal(err).Cause.Error()
		}
	}
	return found, nil
}
