// Package cursor shows the person where an agent acts: a labelled arrow on the
// desktop's overlay. It draws in a goroutine of its own, so it never delays an
// action, and that goroutine exists only while the arrow shows.
package cursor

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/image/colornames"

	"deskhand/internal/desktop"
	"deskhand/internal/notify"
)

const frame = time.Second / 60

// Settings are what an agent may choose of its cursor.
type Settings struct {
	Style
	Enabled  bool
	Glide    time.Duration // how long a move takes
	IdleHide time.Duration // how long it stays after a move; 0 is until it is disabled
}

// A Stage runs draw with the overlay, under a context that ends when nothing may show any more.
type Stage func(ctx context.Context, draw func(context.Context, desktop.Overlay) error) error

// A Cursor is one agent's arrow. It is safe for concurrent use.
type Cursor struct {
	stage Stage
	wake  notify.Alarm

	mu       sync.Mutex
	settings Settings
	sprite   *image.RGBA // nil until the style is drawn
	at       *image.Point
	running  bool
}

// New returns a cursor that does not show yet.
func New(label string, stage Stage) *Cursor {
	return &Cursor{stage: stage, wake: notify.NewAlarm(), settings: Settings{
		Style:   Style{Label: label, Size: 24, Fill: []color.NRGBA{{0x2f, 0x5f, 0xe0, 0xff}}, Edge: color.NRGBA{0xff, 0xff, 0xff, 0xff}, Opacity: 1},
		Enabled: true, Glide: 120 * time.Millisecond, IdleHide: 3 * time.Second,
	}}
}

// State returns the settings, where the cursor was last sent (nil if nowhere), and whether it shows.
func (c *Cursor) State() (s Settings, at *image.Point, showing bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.settings, c.at, c.running && c.settings.Enabled
}

// Change edits the settings.
func (c *Cursor) Change(edit func(*Settings)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	edit(&c.settings)
	c.sprite = nil
	c.nudge()
}

// Move sends the cursor to a place on the screen, and returns at once.
func (c *Cursor) Move(to image.Point) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.at = &to
	if c.nudge(); c.settings.Enabled && !c.running {
		c.running = true
		go c.run()
	}
}

// Close hides the cursor.
func (c *Cursor) Close() { c.Change(func(s *Settings) { s.Enabled = false }) }

func (c *Cursor) nudge() {
	c.wake.Ring()
}

func (c *Cursor) run() {
	for again := true; again; {
		err := c.stage(context.Background(), c.show)
		c.mu.Lock()
		again = err == nil && c.settings.Enabled && len(c.wake) > 0 // A move came as it was hiding.
		c.running = again
		c.mu.Unlock()
	}
}

// show follows the moves until the cursor has been still for long enough.
func (c *Cursor) show(ctx context.Context, overlay desktop.Overlay) error {
	name := fmt.Sprintf("cursor-%p", c)
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = overlay.HideSprite(ctx, name) // It fails only when the desktop is gone.
	}()
	var (
		from, at, to image.Point
		start        time.Time
		next         <-chan time.Time
	)
	for placed := false; ; placed = true {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-c.wake:
			from, start = at, time.Now()
		case <-next:
			if at == to {
				return nil
			}
		}
		s, sprite, target := c.look()
		if !s.Enabled {
			return nil
		}
		if to, at = target, target; placed && time.Since(start) < s.Glide {
			at = between(from, to, float64(time.Since(start))/float64(s.Glide))
		}
		if err := overlay.ShowSprite(ctx, name, sprite, at); err != nil {
			return err
		}
		if next = nil; at != to {
			next = time.After(frame)
		} else if s.IdleHide > 0 {
			next = time.After(s.IdleHide)
		}
	}
}

// look returns what to draw. It renders without the lock, which Move must get at once.
func (c *Cursor) look() (Settings, *image.RGBA, image.Point) {
	c.mu.Lock()
	s, sprite, at := c.settings, c.sprite, *c.at
	c.mu.Unlock()
	if sprite == nil && s.Enabled {
		sprite = s.render()
		c.mu.Lock()
		if len(c.wake) == 0 {
			c.sprite = sprite
		}
		c.mu.Unlock()
	}
	return s, sprite, at
}

// between eases out from one point to another as t goes from 0 to 1.
func between(from, to image.Point, t float64) image.Point {
	const steps = 1000
	return from.Add(to.Sub(from).Mul(int(steps * t * (2 - t))).Div(steps))
}

// ParseColor reads "#rgb", "#rrggbb", "#rrggbbaa" or a CSS colour name.
func ParseColor(text string) (color.NRGBA, error) {
	if c, ok := colornames.Map[strings.ToLower(text)]; ok {
		return color.NRGBA(c), nil
	}
	digits := strings.TrimPrefix(text, "#")
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	if len(digits) == 6 {
		digits += "ff"
	}
	n, err := strconv.ParseUint(digits, 16, 32)
	if err != nil || len(digits) != 8 {
		return color.NRGBA{}, desktop.InvalidArguments.Errorf("%.40q is not a colour. Write it as #rrggbb, or give its CSS name", text)
	}
	return color.NRGBA{R: uint8(n >> 24), G: uint8(n >> 16), B: uint8(n >> 8), A: uint8(n)}, nil
}
