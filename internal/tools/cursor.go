package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"os"
	"strings"

	"deskhand/internal/cursor"
	"deskhand/internal/desktop"
	"deskhand/internal/driver"
)

// maxCursors is how many cursors a session may have.
const maxCursors = 16

func cursorTools() []*tool {
	row := func(name, description string) tool {
		return tool{whileOff: true, Name: name, Description: description, ReadOnly: strings.HasPrefix(name, "get_")}
	}
	return []*tool{
		define[moveCursor](tool{Name: "move_cursor", Description: "Move the agent's cursor, an overlay, to a point of the screen. The person's pointer stays put."}),
		define[getCursorState](row("get_agent_cursor_state", "Get the position, look and state of the agent's cursor.")),
		define[setCursorEnabled](row("set_agent_cursor_enabled", "Show or hide the agent's cursor.")),
		define[setCursorMotion](row("set_agent_cursor_motion", "Set the glide time, label, size and colour of the agent's cursor.")),
		define[setCursorStyle](row("set_agent_cursor_style", "Set the colours or picture of the agent's cursor.")),
	}
}

type cursorID struct {
	CursorID string `json:"cursor_id" doc:"A session's name, or any name for a further cursor. Actions move the default one."`
}

// cursor returns the cursor with this id, making it at first use.
func (c *call) cursor(id string) (*cursor.Cursor, error) {
	c.state.mu.Lock()
	defer c.state.mu.Unlock()
	s := c.session
	if named := c.state.sessions[id]; named != nil {
		s, id = named, ""
	} else if id == "default" {
		id = ""
	}
	if s.cursors[id] == nil {
		if len(s.cursors) >= maxCursors && id != "" {
			return nil, desktop.InvalidArguments.Errorf("there are %d cursors already. Use the cursor_id of one", maxCursors)
		}
		if s.cursors == nil {
			s.cursors = map[string]*cursor.Cursor{}
		}
		who := &driver.Client{Overrides: c.Info.Overrides}
		s.cursors[id] = cursor.New(label(cmp.Or(id, s.name, c.Info.Name, "agent")), func(ctx context.Context, draw func(context.Context, desktop.Overlay) error) error {
			return c.driver.Overlay(ctx, who, draw)
		})
	}
	return s.cursors[id], nil
}

// label keeps a cursor's label short, so that it cannot cover the person's work.
func label(text string) string { return fmt.Sprintf("%.24s", text) }

// changeCursor edits a cursor's settings and replies with its state.
func (c *call) changeCursor(id string, edit func(*cursor.Settings)) (Reply, error) {
	cur, err := c.cursor(id)
	if err != nil {
		return Reply{}, err
	}
	if edit != nil {
		cur.Change(edit)
	}
	s, at, showing := cur.State()
	hex := func(colors ...color.NRGBA) (text string) {
		for i, c := range colors {
			text += fmt.Sprintf("%s#%02x%02x%02x", flag(i > 0, ","), c.R, c.G, c.B)
		}
		return text
	}
	text := fmt.Sprintf("cursor %q enabled=%t showing=%t", s.Label, s.Enabled, showing)
	if at != nil {
		text += fmt.Sprintf(" x=%d y=%d", at.X, at.Y)
	}
	return say("%s size=%d opacity=%g colors=%s bloom_color=%s image=%t glide_duration_ms=%d idle_hide_ms=%d",
		text, s.Size, s.Opacity, hex(s.Fill...), hex(s.Edge), s.Image != nil, s.Glide.Milliseconds(), s.IdleHide.Milliseconds())
}

type moveCursor struct {
	cursorID
	X float64 `json:"x" arg:"required" range:"-32768 32767"`
	Y float64 `json:"y" arg:"required" range:"-32768 32767"`
}

func (a moveCursor) run(ctx context.Context, c *call) (Reply, error) {
	cur, err := c.cursor(a.CursorID)
	if err == nil {
		err = c.driver.Overlay(ctx, c.who, func(context.Context, desktop.Overlay) error { return nil })
	}
	if err != nil {
		return Reply{}, err
	}
	cur.Move(image.Pt(int(a.X), int(a.Y)))
	return c.changeCursor(a.CursorID, nil)
}

type getCursorState struct{ cursorID }

func (a getCursorState) run(_ context.Context, c *call) (Reply, error) {
	return c.changeCursor(a.CursorID, nil)
}

type setCursorEnabled struct {
	cursorID
	Enabled bool `json:"enabled" arg:"required"`
}

func (a setCursorEnabled) run(_ context.Context, c *call) (Reply, error) {
	return c.changeCursor(a.CursorID, func(s *cursor.Settings) { s.Enabled = a.Enabled })
}

type setCursorMotion struct {
	cursorID
	GlideMS     *float64 `json:"glide_duration_ms" range:"0 5000" help:"How long a move takes."`
	IdleHideMS  *float64 `json:"idle_hide_ms" range:"0 60000" doc:"How long it shows after a move; 0: until it is disabled."`
	Label       *string  `json:"cursor_label" help:"The first 24 characters show."`
	Color       string   `json:"cursor_color" help:"#rrggbb or a CSS name."`
	Size        *float64 `json:"cursor_size" range:"8 96" help:"The arrow's height."`
	Opacity     *float64 `json:"cursor_opacity" range:"0 1"`
	Icon        string   `json:"cursor_icon" arg:"inert"`
	ArcFlow     float64  `json:"arc_flow" arg:"inert"`
	ArcSize     float64  `json:"arc_size" arg:"inert"`
	StartHandle float64  `json:"start_handle" arg:"inert"`
	EndHandle   float64  `json:"end_handle" arg:"inert"`
	Spring      float64  `json:"spring" arg:"inert"`
	DwellMS     float64  `json:"dwell_after_click_ms" arg:"inert" range:"0 5000"`
	TurnRadius  float64  `json:"turn_radius" arg:"inert" range:"1 1000"`
}

// colorsOf reads the colours that are given.
func colorsOf(texts ...string) (colors []color.NRGBA, err error) {
	for _, text := range texts {
		if text != "" {
			c, bad := cursor.ParseColor(text)
			colors, err = append(colors, c), cmp.Or(err, bad)
		}
	}
	return colors, err
}

func (a setCursorMotion) run(_ context.Context, c *call) (Reply, error) {
	fill, err := colorsOf(a.Color)
	if err != nil {
		return Reply{}, err
	}
	return c.changeCursor(a.CursorID, func(s *cursor.Settings) {
		s.Glide = milliseconds(int(*cmp.Or(a.GlideMS, new(float64(s.Glide.Milliseconds())))))
		s.IdleHide = milliseconds(int(*cmp.Or(a.IdleHideMS, new(float64(s.IdleHide.Milliseconds())))))
		s.Label, s.Opacity = label(*cmp.Or(a.Label, &s.Label)), *cmp.Or(a.Opacity, &s.Opacity)
		if s.Size = int(*cmp.Or(a.Size, new(float64(s.Size)))); fill != nil {
			s.Fill = fill
		}
	})
}

type setCursorStyle struct {
	cursorID
	GradientColors []string `json:"gradient_colors" range:"0 16" doc:"The arrow's colours from top to bottom, as #rrggbb."`
	BloomColor     string   `json:"bloom_color" doc:"The colour of its edge."`
	ImagePath      *string  `json:"image_path" doc:"A PNG or JPEG in place of the arrow; empty for the arrow again."`
}

func (a setCursorStyle) run(_ context.Context, c *call) (Reply, error) {
	fill, fillErr := colorsOf(a.GradientColors...)
	edge, err := colorsOf(a.BloomColor)
	var img image.Image
	if err = errors.Join(fillErr, err); err == nil && a.ImagePath != nil && *a.ImagePath != "" {
		img, err = c.readImage(*a.ImagePath)
	}
	if err != nil {
		return Reply{}, err
	}
	return c.changeCursor(a.CursorID, func(s *cursor.Settings) {
		if fill != nil {
			s.Fill = fill
		}
		if s.Edge = append(edge, s.Edge)[0]; a.ImagePath != nil {
			s.Image = img
		}
	})
}

func (c *call) readImage(given string) (image.Image, error) {
	const maxSide = 1024
	path, err := c.path(given)
	if err != nil {
		return nil, err
	}
	bad := desktop.InvalidArguments.Errorf("%.200q is no PNG or JPEG file of at most %d pixels a side. Give one", given, maxSide)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, bad
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, bad
	}
	defer f.Close()
	if size, _, err := image.DecodeConfig(f); err != nil || max(size.Width, size.Height) > maxSide {
		return nil, bad
	}
	img, _, err := image.Decode(io.NewSectionReader(f, 0, 16<<20))
	if err != nil {
		return nil, bad
	}
	return img, nil
}
