package desktop

import (
	"context"
	"image"
	"os"
	"time"
)

// A Session knows whether the person is there.
type Session interface {
	// Locked reports whether the screen is locked. Every call asks it, so it
	// costs well under a millisecond.
	Locked(ctx context.Context) (bool, error)
	// Idle returns the time since the person's last input.
	Idle(ctx context.Context) (time.Duration, error)
}

// A Screen describes the display as a whole.
type Screen interface {
	// ScreenSize returns the main display's size, and its pixels per unit.
	ScreenSize(ctx context.Context) (size image.Point, scale float64, err error)
	// PointerPosition returns where the person's pointer is on the screen.
	PointerPosition(ctx context.Context) (image.Point, error)
}

// A Selection is a place that text is pasted from.
type Selection uint8

// The selections.
const (
	ClipboardSelection Selection = iota
	PrimarySelection             // what a middle click pastes on Linux
)

// A Stamp identifies one filling of a selection. The zero Stamp is an empty one.
type Stamp struct {
	Serial uint64 // differs after every filling
	PID    int    // who filled it; 0 if unknown
}

// A Clipboard tells when a selection was filled, and never what it holds.
type Clipboard interface {
	Stamp(ctx context.Context, s Selection) (Stamp, error)
}

// Shortcuts covers the chords that work across the whole desktop.
type Shortcuts interface {
	// Reserved reports whether the desktop, not the focused window, would take c.
	Reserved(ctx context.Context, c Chord) (bool, error)
	// Grab calls pressed whenever the person presses c, until stop is called.
	Grab(ctx context.Context, c Chord, pressed func()) (stop func(), err error)
}

// An Overlay shows small pictures above all windows. They take no input and
// appear in no capture and no window list.
type Overlay interface {
	// ShowSprite puts img with its top left at a screen position, replacing the
	// sprite of that name. Moving an unchanged img is cheap.
	ShowSprite(ctx context.Context, name string, img *image.RGBA, at image.Point) error
	HideSprite(ctx context.Context, name string) error
}

// An App is an installed application.
type App struct {
	ID      string // its desktop file id, bundle id or app user model id
	Name    string
	Path    string   // what starts it
	Aliases []string // other names that its windows may have as App or AppID
}

// LaunchOptions says how to start an app.
type LaunchOptions struct {
	Open        []string // files and URLs
	Args        []string
	NewInstance bool
	Files       []*os.File // inherited as descriptors 3 and up
}

// A Launcher starts installed apps.
type Launcher interface {
	Installed(ctx context.Context) ([]App, error)
	// Launch starts app with accessibility on, so that it outlives deskhand and
	// does not take the person's focus. The pid may be that of a short-lived stub.
	Launch(ctx context.Context, app App, opts LaunchOptions) (pid int, err error)
}

// A Process is a running program.
type Process struct {
	PID, Parent int
	Name        string // its program's file name
	Mine        bool   // it runs as the same user as deskhand
}

// Processes reaches running programs.
type Processes interface {
	// Process is [NotFound] for a pid that does not run.
	Process(pid int) (Process, error)
	// Kill ends a process by force.
	Kill(pid int) error
}

// CommandLines is an extra of some [Processes].
type CommandLines interface {
	// CommandLine returns a process's arguments joined by spaces, or "".
	CommandLine(pid int) string
}
