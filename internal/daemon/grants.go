package daemon

import (
	"context"

	"deskhand/internal/desktop"
)

// On macOS a daemon has the privacy grants of the app whose client started it,
// and Screen Recording only if that was given before it started. So a client that
// is allowed more than the daemon replaces it.

func (p Place) grants() desktop.Grants {
	if p.Grants == nil {
		return desktop.Grants{}
	}
	return p.Grants()
}

// offerGrants returns conn, unless this process has grants that its daemon lacks.
// It then connects again and says so, which is [ErrNotRunning] if the daemon
// leaves. Asking the system is slow, so a daemon that lacks nothing skips it.
func (p Place) offerGrants(ctx context.Context, conn *Conn, h hello) (*Conn, error) {
	if len(conn.Grants.Missing) == 0 {
		return conn, nil
	}
	if h.Grants = p.grants(); !h.Grants.Exceed(conn.Grants) {
		return conn, nil
	}
	conn.Close()
	return connect(ctx, p.base(), h)
}

// outrankedBy never holds for an older build, which the newer would replace in turn.
func (d *Daemon) outrankedBy(h hello) bool {
	return h.Grants.Holder != "" && !d.Build.newerThan(h.Build) && h.Grants.Exceed(d.grants())
}
