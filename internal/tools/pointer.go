package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/png" // A marked picture is drawn on a decoded one.
	"time"

	"deskhand/internal/desktop"
	"deskhand/internal/driver"
)

var buttons = map[string]desktop.MouseButton{"middle": desktop.MiddleButton, "right": desktop.RightButton}

// clicking is the arguments that the three click tools share.
type clicking struct {
	delivery
	spot
	Modifier []string `json:"modifier" doc:"Keys to hold: ctrl, shift, alt, cmd."`
}

func (a clicking) click(button string, count int) (driver.Request, error) {
	on, err := a.locator(true)
	mods, modErr := desktop.ParseModifiers(a.Modifier)
	return a.to(on, driver.Click{Button: buttons[button], Count: count, Mods: mods}), errors.Join(err, modErr)
}

type click struct {
	clicking
	Button        string `json:"button" enum:"left right middle" help:"left by default."`
	Count         int    `json:"count" range:"1 3" help:"2 is a double click."`
	Action        string `json:"action" arg:"unlisted" enum:"press show_menu pick confirm cancel open" doc:"show_menu is a right click, open a double click, cancel the Escape key; the others click."`
	DebugImageOut string `json:"debug_image_out" arg:"unlisted" doc:"Save a picture with the clicked point marked here."`
}

func (a click) ignores() string {
	return a.clicking.ignores() + " " + map[string]string{
		"show_menu": flag(a.Button != "right", "button"),
		"open":      flag(a.Count != 2, "count"),
		"cancel":    "element_index role name row x y from_zoom modifier button count",
	}[a.Action]
}

func (a click) request() (driver.Request, error) {
	switch a.Action {
	case "show_menu":
		a.Button = "right"
	case "open":
		a.Count = 2
	case "cancel":
		return a.to(driver.Locator{}, driver.Key{Chord: desktop.Chord{Key: desktop.KeyEscape}}), nil
	}
	return a.click(a.Button, cmp.Or(a.Count, 1))
}

// markedPicture checks a path, and returns the function that saves there the
// window with the action's point marked and says how that went.
func (c *call) markedPicture(given string) (func(context.Context, *driver.Outcome) string, error) {
	path, write, err := c.outFile(given)
	return func(ctx context.Context, out *driver.Outcome) string {
		o, err := c.aside(ctx, driver.Look{WindowID: out.Window.ID, Picture: true})
		if err != nil {
			return why("debug image", err)
		}
		return cmp.Or(why("debug image", write(asPNG(o.Picture, out.At))), fmt.Sprintf("debug_image_path=%q", path))
	}, err
}

// aside observes a window without changing what the client is held to have seen.
func (c *call) aside(ctx context.Context, look driver.Look) (*driver.Observation, error) {
	unseen := *c.who
	unseen.View = nil
	return c.driver.Observe(ctx, &unseen, look)
}

type doubleClick struct{ clicking }

func (a doubleClick) request() (driver.Request, error) { return a.click("left", 2) }

type rightClick struct{ clicking }

func (a rightClick) request() (driver.Request, error) { return a.click("right", 1) }

type drag struct {
	delivery
	FromX      float64  `json:"from_x" arg:"required" help:"Where the button goes down."`
	FromY      float64  `json:"from_y" arg:"required"`
	ToX        float64  `json:"to_x" arg:"required" help:"Where it is released."`
	ToY        float64  `json:"to_y" arg:"required"`
	FromZoom   bool     `json:"from_zoom"`
	Button     string   `json:"button" enum:"left right middle" help:"left by default."`
	Modifier   []string `json:"modifier" help:"Keys to hold: ctrl, shift, alt, cmd."`
	DurationMS int      `json:"duration_ms" range:"0 10000" help:"How long the move takes; by default as long as the app needs."`
	Steps      int      `json:"steps" arg:"unlisted" range:"1 200" doc:"How many moves on the way; 20 by default."`
}

func (a drag) request() (driver.Request, error) {
	mods, err := desktop.ParseModifiers(a.Modifier)
	from := driver.Locator{Pixel: &driver.Pixel{X: a.FromX, Y: a.FromY, FromZoom: a.FromZoom}}
	return a.to(from, driver.Drag{
		To: driver.Pixel{X: a.ToX, Y: a.ToY, FromZoom: a.FromZoom}, Button: buttons[a.Button], Mods: mods,
		Steps: cmp.Or(a.Steps, 20), Duration: milliseconds(a.DurationMS),
	}), err
}

func milliseconds(n int) time.Duration { return time.Duration(n) * time.Millisecond }

type scroll struct {
	delivery
	spot
	Direction string `json:"direction" arg:"required" enum:"up down left right"`
	Amount    int    `json:"amount" range:"1 50" doc:"Default: 3 wheel notches, or 1 page."`
	By        string `json:"by" enum:"line page" help:"line, a notch of the wheel, by default."`
}

func (a scroll) request() (driver.Request, error) {
	on, err := a.locator(false)
	step := map[string]image.Point{"up": {Y: -1}, "down": {Y: 1}, "left": {X: -1}, "right": {X: 1}}[a.Direction]
	if a.By == "page" {
		return a.to(on, driver.Scroll{By: step.Mul(cmp.Or(a.Amount, 1)), Pages: true}), err
	}
	return a.to(on, driver.Scroll{By: step.Mul(cmp.Or(a.Amount, 3))}), err
}
