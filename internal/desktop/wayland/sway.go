//go:build linux

package wayland

import (
	"cmp"
	"context"
	"encoding/json"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/godbus/dbus/v5"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/wayland/wire"
)

// personSeat is the seat that sway makes by itself and gives every real device.
const personSeat = "seat0"

// transactionLimit is how long sway may go on showing the old layout while its tree
// tells the new one: it waits up to 200 ms for resized apps to draw.
const transactionLimit = 220 * time.Millisecond

type sway struct {
	noIdle
	conn      *wire.Conn
	bus       *dbus.Conn // may be nil
	path      string
	apps      Apps
	events    net.Conn
	listeners listeners
	chords    chords
	workers   sync.WaitGroup
	bound     registry
	camera    camera
	elders    elders
	xwayland  *xwayland
	version   string
	// stacksUp is set from sway 1.10 on, which draws in another order.
	stacksUp bool
	entered  atomic.Uint64 // the window that the agent's seat entered after the person was last in it

	seatsMu sync.Mutex
	seats   map[string]*virtualSeat

	mu       sync.Mutex
	relaid   time.Time // when the layout last changed
	lastSeen *scene
}

func openSway(ctx context.Context, conn *wire.Conn, bus *dbus.Conn, path string, apps Apps, x *xwayland) (*sway, error) {
	s := &sway{conn: conn, bus: bus, path: path, apps: apps, relaid: time.Now(), seats: map[string]*virtualSeat{}}
	s.bound.conn, s.camera.turn = conn, make(chan struct{}, 1)
	s.xwayland = x
	var version struct {
		Text         string `json:"human_readable"`
		Major, Minor int
	}
	err := s.ask(ctx, ipcVersion, "", &version)
	s.version, s.stacksUp = version.Text, version.Major != 1 || version.Minor >= 10
	if err := cmp.Or(err, s.makeElders(ctx)); err != nil {
		return nil, err
	}
	if s.events, err = s.dial(ctx, ipcSubscribe, `["window","workspace","binding"]`, new(any)); err != nil {
		return nil, err
	}
	s.workers.Go(s.listen)
	s.agentSeatSince(ctx) // Apps that start from now on can be known to have it.
	return s, nil
}

func (s *sway) listen() {
	for {
		kind, payload, err := readIPC(s.events)
		if err != nil {
			return
		}
		var event struct {
			Change    string
			Container node
			Binding   struct{ Command string }
		}
		_ = json.Unmarshal(payload, &event) // One that cannot be read counts as a change of the layout.
		if name, ours := strings.CutPrefix(event.Binding.Command, swayChord); ours {
			s.chords.press(name)
		}
		if event.Change == "reload" {
			s.rebindChords()
		}
		if event.Change == "mark" || event.Container.isFloor() || kind == ipcBindingEvent {
			continue
		}
		if kind != ipcWindowEvent || !slices.Contains([]string{"title", "focus", "urgent"}, event.Change) {
			s.mu.Lock()
			s.relaid = time.Now()
			s.mu.Unlock()
		}
		if event.Container.Focused {
			s.entered.CompareAndSwap(uint64(event.Container.ID), 0)
		}
		s.listeners.tell(0)
	}
}

func (s *sway) close() {
	_ = s.events.Close()
	s.conn.Close() // It ends the watches, and takes the virtual devices away.
	s.workers.Wait()
	s.camera.film.close()
}

func (s *sway) scene(ctx context.Context) (*scene, error) {
	var root node
	if err := s.ask(ctx, ipcTree, "", &root); err != nil {
		return nil, err
	}
	now := sceneOf(&root)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lastSeen != nil && resized(s.lastSeen, now) { // No event tells of that.
		s.relaid = time.Now()
	}
	s.lastSeen = &scene{panes: slices.Clone(now.panes)}
	return now, nil
}

func resized(before, now *scene) bool {
	return slices.ContainsFunc(now.panes, func(p pane) bool {
		old, err := before.pane(p.ID)
		return err == nil && old.Area() != p.Area()
	})
}

// unsettled returns how much longer the screen may differ from the tree.
func (s *sway) unsettled() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Until(s.relaid.Add(transactionLimit))
}

// A seatState is what sway tells of a seat. It is zero for one that does not exist.
type seatState struct {
	Name         string
	Focus        desktop.WindowID // zero while a locker or launcher has taken the keyboard
	Capabilities int
	Devices      []seatDevice
}

type seatDevice struct{ Identifier, Name, Type string }

func (d seatDevice) isVirtual(kind string) bool {
	return d.Type == kind && strings.Contains(d.Name, "virtual")
}

// hasPointer is one of the capabilities of a seat.
const hasPointer = 1

func (s seatState) hasVirtual(kind string) bool {
	return slices.ContainsFunc(s.Devices, func(d seatDevice) bool { return d.isVirtual(kind) })
}

// plugged reports whether the seat still has its virtual devices. sway moves them to
// another seat, or to none, when its config is applied anew.
func (s seatState) plugged() bool { return s.hasVirtual("keyboard") && s.hasVirtual("pointer") }

func (s *sway) seat(ctx context.Context, name string) (seatState, error) {
	var seats []seatState
	err := s.ask(ctx, ipcSeats, "", &seats)
	for _, seat := range seats {
		if seat.Name == name {
			return seat, err
		}
	}
	return seatState{}, err
}

func (s *sway) Locked(ctx context.Context) (bool, error) {
	seat, err := s.seat(ctx, personSeat)
	return err == nil && seat.Focus == 0 && lockerRuns(), err
}

func (s *sway) activate(ctx context.Context, p pane) error {
	return s.command(ctx, "[con_id=%d] focus", p.ID)
}

func (s *sway) Watch(ctx context.Context, w desktop.Window, notify func(desktop.Event)) (func(), error) {
	if w.ID == 0 {
		return s.listeners.add(0, notify), nil
	}
	return s.watchDamage(ctx, w, notify)
}

func (s *sway) Checks(ctx context.Context, _ bool) []desktop.Check {
	windows := desktop.Check{Ability: "windows", OK: true, Detail: "Wayland under sway " + s.version}
	if s.ask(ctx, ipcVersion, "", new(any)) != nil {
		windows = lack{"sway does not answer", "Log in to the desktop again"}.check(windows.Ability)
	}
	background := s.checkProtocols(desktop.AbilityBackgroundInput, "through the seat "+agentSeat+", to GTK and Qt apps that started after it", inputProtocols...)
	if background.OK && s.agentSeatSince(ctx).IsZero() {
		background = noAgentSeat.check(background.Ability)
	}
	return []desktop.Check{
		windows,
		s.checkProtocols(desktop.AbilityScreenRecording, "pictures of what shows of a window", pictureProtocols...),
		s.checkProtocols(desktop.AbilityInput, "through a virtual pointer and keyboard", inputProtocols...),
		background,
	}
}

// missing returns the lack of the first of these protocols that sway does not offer.
func (s *sway) missing(protocols ...string) *lack {
	for _, name := range protocols {
		if !s.conn.Offers(name, 1) {
			return &lack{"sway does not offer deskhand " + name, "Start deskhand outside any sandbox, under sway 1.7 or later"}
		}
	}
	return nil
}

func (s *sway) checkProtocols(ability, detail string, protocols ...string) desktop.Check {
	if l := s.missing(protocols...); l != nil {
		return l.check(ability)
	}
	return desktop.Check{Ability: ability, OK: true, Detail: detail}
}
