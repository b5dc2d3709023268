package tools

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"deskhand/internal/browser"
	"deskhand/internal/config"
	"deskhand/internal/desktop"
	"deskhand/internal/driver"
	"deskhand/internal/memory"
	"deskhand/internal/notify"
)

// Options configures a [Service].
type Options struct {
	Dirs     config.Dirs
	Settings *config.Store
	Open     func(context.Context) (*desktop.Backend, error)
	Version  string
	// Private is set on a private desktop, where the person presses no keys.
	Private bool
	// Hold, if set, keeps the daemon from exiting until release is called.
	Hold func(reason string) (release func())
	// Recovered, if set, is told each time the driver comes back by itself.
	Recovered func(what string)
}

// A Service answers the tool calls for one desktop. It is safe for concurrent use.
type Service struct {
	Driver *driver.Driver
	Memory *memory.Memory
	opts   Options

	browsers browser.Profiles

	records  notify.List[Record]
	changes  notify.Changes
	offChord offChord

	mu     sync.Mutex
	shared map[string]*state // by [ClientInfo.Key]
}

// NewService returns a service that connects to the desktop at first use.
func NewService(opts Options) *Service {
	if opts.Hold == nil {
		opts.Hold = func(string) func() { return func() {} }
	}
	if opts.Recovered == nil {
		opts.Recovered = func(string) {}
	}
	s := &Service{Memory: memory.New(opts.Dirs, opts.Settings), opts: opts, shared: map[string]*state{}}
	s.Driver = driver.New(driver.Options{
		Open: opts.Open, Settings: opts.Settings, IndexFile: filepath.Join(opts.Dirs.Data, "element-count"), Opened: s.opened,
	})
	s.browsers.Dir = filepath.Join(opts.Dirs.Data, "browsers")
	if opts.Private {
		// A browser serves one desktop for each profile, and this one must go with its desktop.
		s.browsers.Dir = filepath.Join(os.TempDir(), "deskhand-browsers")
	}
	s.offChord.unsubscribe = opts.Settings.Subscribe(func() { go s.holdOffChord(false) })
	return s
}

func (s *Service) opened(lost bool) {
	if lost {
		s.opts.Recovered("the connection to the desktop was lost and has been opened again")
	}
	s.changes.Publish()
	s.holdOffChord(true)
}

// Close ends what clients left running and releases the desktop.
func (s *Service) Close() error {
	s.offChord.unsubscribe()
	s.mu.Lock()
	shared := slices.Collect(maps.Values(s.shared))
	s.mu.Unlock()
	for _, st := range shared {
		st.close()
	}
	return errors.Join(s.Driver.Stop(), s.Memory.Close())
}

// Subscribe calls done, which must be quick, after each call and each step of a batch.
func (s *Service) Subscribe(done func(Record)) (cancel func()) { return s.records.Add(done) }

// OnConnect calls connected each time the driver has connected to the desktop.
func (s *Service) OnConnect(connected func()) (cancel func()) {
	return s.changes.Add(connected)
}

// offChord is the state of the chord that turns the switch off.
type offChord struct {
	unsubscribe func()
	changes     notify.Changes

	mu      sync.Mutex
	name    string
	release context.CancelFunc
	err     error // why it is not held
}

// HoldsOffChord reports whether the open connection listens for the off chord.
func (s *Service) HoldsOffChord() bool {
	s.offChord.mu.Lock()
	defer s.offChord.mu.Unlock()
	return s.offChord.name != "" && s.offChord.err == nil
}

// OnOffChord calls changed whenever [Service.HoldsOffChord] may give something new.
func (s *Service) OnOffChord(changed func()) (cancel func()) {
	return s.offChord.changes.Add(changed)
}

// holdOffChord takes the chord of the settings on a new connection, or a new chord
// on the open one, and returns when that is let go.
func (s *Service) holdOffChord(connected bool) {
	settings, _ := s.opts.Settings.Current() // A broken file leaves the last good chord.
	backend, _ := s.Driver.State()
	c := &s.offChord
	c.mu.Lock()
	if s.opts.Private || backend == "" || !connected && c.name == settings.OffChord {
		c.mu.Unlock()
		return
	}
	if c.release != nil {
		c.release()
	}
	ctx, release := context.WithCancel(context.Background())
	defer release()
	c.name, c.release, c.err = settings.OffChord, release, nil
	c.mu.Unlock()
	c.changes.Publish()
	defer c.changes.Publish()

	chord, err := desktop.ParseChord(settings.OffChord)
	if err == nil {
		err = s.Driver.HoldChord(ctx, chord, func() {
			go func() {
				if err := s.opts.Settings.TurnOff(); err != nil {
					slog.Error("the switch is off, but that could not be saved", "error", err)
				}
			}()
		})
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if ctx.Err() == nil {
		c.err = err
	}
}
