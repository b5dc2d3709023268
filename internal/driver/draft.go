package driver

import (
	"bytes"
	"context"
	"image"
	"slices"

	"deskhand/internal/desktop"
	"deskhand/internal/picture"
)

// startPicture takes and encodes a picture while the caller reads the tree. finish
// gives the picture with the tree's protected fields painted over. The caller must
// call abandon in the end.
func (c *call) startPicture(ctx context.Context, w desktop.Window, encode func(*image.RGBA) *picture.Picture) (finish func(*snapshot) (*picture.Picture, error), abandon func()) {
	return c.startPictureAhead(ctx, w, nil, encode)
}

// startPictureAhead is startPicture for a picture of the window as it is once caughtUp has
// closed. A cut from the screen is begun at once and encoded while it is still being
// checked, and is used only if the check leaves it as it was.
func (c *call) startPictureAhead(ctx context.Context, w desktop.Window, caughtUp <-chan struct{}, encode func(*image.RGBA) *picture.Picture) (finish func(*snapshot) (*picture.Picture, error), abandon func()) {
	cutting := desktop.Cutting{CaughtUp: caughtUp}
	if _, cuts := c.Pictures.(desktop.ScreenCutter); !cuts {
		return c.startEncoding(ctx, w, func(ctx context.Context, w desktop.Window) (*image.RGBA, error) {
			if err := cutting.Await(ctx); err != nil {
				return nil, err
			}
			return c.capture(ctx, w)
		}, encode)
	}
	var (
		draft, final *image.RGBA
		err          error
	)
	ctx, cancel := context.WithCancel(ctx)
	drafted, done := make(chan struct{}), make(chan struct{})
	cutting.Draft = func(img *image.RGBA) {
		if draft == nil {
			draft = img
			close(drafted)
		}
	}
	go func() {
		defer close(done)
		final, err = c.cut(ctx, w, cutting)
	}()
	checked := func(context.Context, desktop.Window) (*image.RGBA, error) { <-done; return final, err }
	used := false
	finishEarly, abandonEarly := c.startEncoding(ctx, w, func(ctx context.Context, w desktop.Window) (*image.RGBA, error) {
		select {
		case <-drafted:
			used = true
			return &image.RGBA{Pix: slices.Clone(draft.Pix), Stride: draft.Stride, Rect: draft.Rect}, nil // It may be painted on.
		case <-done:
			return checked(ctx, w)
		}
	}, encode)
	finish = func(s *snapshot) (*picture.Picture, error) {
		pic, failure := finishEarly(s)
		if <-done; err != nil {
			return nil, err
		}
		if !used || final == draft || final.Rect == draft.Rect && bytes.Equal(final.Pix, draft.Pix) {
			return pic, failure
		}
		finish, abandon := c.startEncoding(ctx, w, checked, encode)
		defer abandon()
		return finish(s)
	}
	return finish, func() { cancel(); abandonEarly(); <-done }
}
