//go:build linux

package wayland

import (
	"context"
	"os"
	"slices"
	"time"

	"deskhand/internal/desktop"
)

// agentSeat is the seat for background input. The person makes it, not deskhand:
// sway cannot take a seat away again, and an app that expects only one may listen
// to the wrong one.
const agentSeat = "deskhand"

var noAgentSeat = lack{
	"sway has no seat for deskhand, so keys and clicks reach only the active window",
	"Add `exec swaymsg seat " + agentSeat + " fallback false && deskhand doctor` to sway's config and log in again",
}

// seatToolkits are the libraries whose apps listen to every seat.
var seatToolkits = []string{"/libgtk-3.so", "/libgtk-4.so", "/libQt5WaylandClient.so", "/libQt6WaylandClient.so"}

// oneSeatApps load one of those but take input by themselves, from one seat.
var oneSeatApps = []string{"/libxul.so", chromiumFile, "/libjvm.so", "/libSDL"}

// agentSeatSince returns the time at which deskhand first saw its seat, or zero if
// there is none. sway does not tell when a seat was made.
func (s *sway) agentSeatSince(ctx context.Context) time.Time {
	if id, _ := s.bound.named(ctx, "wl_seat", agentSeat); id == 0 {
		return time.Time{}
	}
	path := s.path + "." + agentSeat // The socket's name differs for each run of sway.
	if f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = f.Close()
	}
	info, err := os.Stat(path)
	if err != nil {
		return time.Now()
	}
	return info.ModTime()
}

// admitBackground refuses unless the agent's seat is known to reach p, and to
// leave the screen as it is.
func (s *sway) admitBackground(ctx context.Context, sc *scene, p pane) error {
	since := s.agentSeatSince(ctx)
	var cause string
	switch {
	case since.IsZero() || p.Active || !s.conn.Offers(toplevels, 1):
		return errNoBackground
	case !p.OnScreen() || len(sc.covers(p)) > 0:
		cause = "the window is covered or hidden, and sway would bring it forward"
	case p.x11 || !loadsAny(p.PID, seatToolkits...) || loadsAny(p.PID, oneSeatApps...):
		cause = "this app takes input only from the person's own seat"
	case !startOf(p.PID).After(since):
		cause = "this app started before deskhand had a seat, and would ignore it"
	default:
		return nil
	}
	return desktop.BackgroundUnavailable.Errorf("%s. Use an element's index, or send it again with delivery_mode foreground", cause)
}

// focusAgent gives p the focus of the agent's seat. sway's own commands move only the person's.
func (s *sway) focusAgent(ctx context.Context, p pane) error {
	now, err := s.seat(ctx, agentSeat)
	if err != nil {
		return err
	}
	if known := s.entered.Swap(uint64(p.ID)) == uint64(p.ID); now.Focus == p.ID {
		if !known { // An app goes by the last seat that came or left, so this one must come again.
			s.unplug(agentSeat)
		}
		return s.conn.Sync(ctx)
	}
	seat, err := s.bound.named(ctx, "wl_seat", agentSeat)
	if err != nil {
		return err
	}
	list := followTasks(s.conn, func() {})
	defer list.close(ctx)
	matches, err := list.now(ctx)
	matches = slices.DeleteFunc(matches, func(t toplevel) bool { return t.title != p.Title || t.appID != p.AppID })
	if err != nil {
		return err
	}
	if len(matches) != 1 || seat == 0 {
		return errNoBackground
	}
	s.conn.Send(matches[0].id, activateToplevel, seat)
	return s.conn.Sync(ctx)
}
