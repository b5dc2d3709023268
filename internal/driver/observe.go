package driver

import (
	"context"
	"errors"
	"strings"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
	"deskhand/internal/picture"
)

// maxMatches is how many lines a query may give.
const maxMatches = 1000

// A Look says what to observe.
type Look struct {
	Target
	Tree, Picture bool
	Query         string // search the whole window, off-screen parts too
	Root          int    // the index of the element whose subtree is wanted
	Changes       bool   // only what changed since the client last saw the window
}

// An Observation is what was seen of a window. A half that was asked for and is
// missing comes with the reason.
type Observation struct {
	Window  desktop.Window
	Dialogs []desktop.Window // its open dialogs

	Lines   []outline.Line
	Dropped int  // matching lines beyond Lines
	Canvas  bool // the window has a part that no query searches
	NoTree  error

	// Changes stands in for Lines if Compared.
	Changes  []outline.Change
	Compared bool

	Picture   *picture.Picture
	NoPicture error
}

// Observe reads a window's tree and takes its picture, side by side.
func (d *Driver) Observe(ctx context.Context, client *Client, look Look) (o *Observation, err error) {
	err = d.enter(ctx, client, func(ctx context.Context, c *call) error {
		w, err := c.resolve(ctx, look.Target)
		if err == nil {
			o, err = c.observe(ctx, w, look)
		}
		if err == nil {
			c.readAtRest(w)
		}
		return err
	})
	return o, err
}

func (c *call) observe(ctx context.Context, w desktop.Window, look Look) (*Observation, error) {
	var finish func(*snapshot) (*picture.Picture, error)
	caughtUp := make(chan struct{})
	if look.Picture {
		var abandon func()
		finish, abandon = c.startPictureAhead(ctx, w, caughtUp, c.wholePicture(w))
		defer abandon()
	}
	defer c.tracker(w).hold(ctx, w)()
	if err := c.ping(ctx, w); err != nil {
		return nil, err
	}
	o := &Observation{Window: w, Dialogs: c.listable(ctx, c.dialogsOf(w))}
	close(caughtUp)
	// Even a picture or a search needs what is showing, for the gate.
	read := c.recall
	if look.Tree && look.Query == "" && look.Root == 0 {
		read = c.read
	}
	s, err := read(ctx, w)
	if err != nil {
		return nil, err
	}
	if look.Tree {
		if err := c.outlineFor(ctx, s, look, o); err != nil {
			return nil, err
		}
	}
	if look.Picture {
		o.Picture, o.NoPicture = finish(s)
	}
	if o.Picture == nil && (!look.Tree || o.NoTree != nil) {
		return nil, c.orGone(ctx, w, errors.Join(o.NoPicture, o.NoTree))
	}
	c.client.View.update(w.ID, func(v *viewed) {
		if o.Picture != nil {
			v.picture = o.Picture.Mapping
		}
	})
	return o, ctx.Err()
}

func (c *call) outlineFor(ctx context.Context, s *snapshot, look Look, o *Observation) (err error) {
	w := s.window
	switch {
	case s.tree == nil:
		o.NoTree = s.noTree
	case look.Query != "" || look.Root != 0:
		o.Canvas = s.hasCanvas()
		o.Lines, o.Dropped, err = c.search(ctx, w, look.Root, look.Query)
	default:
		o.Lines = s.lines
		if seen := c.client.View.of(w.ID); look.Changes && seen.read {
			o.Changes, o.Compared = outline.Diff(seen.lines, s.lines), true
		}
		c.client.View.show(w.ID, s.lines, c.family(w))
	}
	return err
}

// search returns the lines of a subtree, of the matches of a query, or of both.
func (c *call) search(ctx context.Context, w desktop.Window, root int, query string) (lines []outline.Line, dropped int, err error) {
	opts := desktop.TreeOptions{Whole: query != "", Query: query}
	if desktop.Role(strings.ToLower(query)).Interactive() {
		opts.Query = "" // The back end does not match roles.
	}
	var top outline.Line
	if root != 0 {
		if top, err = c.byIndex(ctx, w, root); err != nil {
			return nil, 0, err
		}
		opts.Root = top.Ref
		opts.Whole = opts.Whole || top.Role == desktop.Combobox || top.Role == desktop.MenuItem
	}
	s, err := c.readTree(ctx, w, opts)
	if err != nil {
		return nil, 0, err
	}
	lines = s.lines
	for i := range lines {
		// A subtree's lines must have the identity that they have in the whole.
		lines[i].InDocument = lines[i].InDocument || top.InDocument
		if lines[i].Row == nil {
			lines[i].Row = top.Row
		}
	}
	if query != "" {
		lines = outline.Filter(lines, query)
	}
	if len(lines) > maxMatches {
		lines, dropped = lines[:maxMatches], len(lines)-maxMatches
	}
	return lines, dropped, c.index(w, lines)
}
