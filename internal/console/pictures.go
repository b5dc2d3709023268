package console

import (
	"context"
	"encoding/base64"
	"hash/crc32"
	"slices"
	"strconv"

	"deskhand/internal/desktop"
	"deskhand/internal/picture"
)

// dataURL lets a picture travel in JSON, like everything else.
func dataURL(p *picture.Picture) string {
	return "data:" + p.MIME + ";base64," + base64.StdEncoding.EncodeToString(p.Data)
}

type pictureParams struct {
	ID string `json:"id"`
}

func (c *Console) picture(ctx context.Context, p pictureParams) (string, error) {
	wanted := func(s shot) bool { return s.ID == p.ID }
	shots := c.log.activity().Pictures
	if i := slices.IndexFunc(shots, wanted); i >= 0 {
		return dataURL(shots[i].picture), nil
	}
	if peer := c.privates.find(func(_ string, a activity) bool { return slices.ContainsFunc(a.Pictures, wanted) }); peer != nil {
		return forward[string](ctx, peer, "picture", p)
	}
	return "", desktop.NotFound.Errorf("that picture is no longer kept. Only the last %d are", maxPictures)
}

type liveParams struct {
	Desktop string           `json:"desktop"`
	Window  desktop.WindowID `json:"window"`
	After   string           `json:"after"`
}

// A frame is a picture of a window, the reason that there is none, or neither if nothing changed.
type frame struct {
	Revision string `json:"revision"`
	URL      string `json:"url,omitempty"`
	Refusal  string `json:"refusal,omitempty"`
}

// live returns a window's picture once it differs from the one that the page has.
func (c *Console) live(ctx context.Context, p liveParams) (frame, error) {
	if name := p.Desktop; name != "" {
		peer := c.privates.find(func(n string, _ activity) bool { return n == name })
		if peer == nil {
			return frame{Refusal: string(desktop.NoDesktop)}, nil
		}
		p.Desktop = ""
		return forward[frame](ctx, peer, "live", p)
	}
	ctx, cancel := context.WithTimeout(ctx, longPoll)
	defer cancel()
	f := frame{Revision: p.After}
	err := c.opts.Desk.Watch(ctx, p.Window, func(pic *picture.Picture) bool {
		if revision := strconv.FormatUint(uint64(crc32.ChecksumIEEE(pic.Data)), 36); revision != p.After {
			f = frame{Revision: revision, URL: dataURL(pic)}
		}
		return f.URL == ""
	})
	if err != nil && ctx.Err() == nil {
		return frame{Refusal: string(desktop.AsRefusal(err).Code)}, nil
	}
	return f, nil
}
