package driver

import (
	"context"
	"image"
	"slices"

	"deskhand/internal/desktop"
	"deskhand/internal/outline"
)

// uncovered is reach for a click. If the page lays something over the element, as it
// does a bar that stays in place, it scrolls the element to the middle or refuses.
func (a *act) uncovered(ctx context.Context, l outline.Line) (image.Rectangle, error) {
	area, err := a.reach(ctx, l)
	if err != nil {
		return area, err
	}
	cover, err := a.coverOf(ctx, l, area)
	if err == nil && cover != nil && a.offers(l.Element, desktop.Reveal) {
		if l.Element, err = a.reveal(ctx, l.Element); err != nil {
			return area, err
		}
		if area, err = a.reach(ctx, l); err == nil {
			cover, err = a.coverOf(ctx, l, area)
		}
	}
	if err != nil || cover == nil {
		return area, err
	}
	what := "another part of the page"
	if cover.Name != "" {
		what = name(outline.Line{Element: cover, Label: cover.Name})
	}
	return area, desktop.NotActionable.Errorf("%s lies under %s, which would get the click. Close that first, or see the picture", name(l), what)
}

func (a *act) coverOf(ctx context.Context, l outline.Line, area image.Rectangle) (cover *desktop.Element, err error) {
	finder, ok := a.Trees.(desktop.CoverFinder)
	if !ok || !l.InDocument {
		return nil, nil
	}
	err = within(ctx, a.Window, patience, func(ctx context.Context) (err error) {
		cover, err = finder.Cover(ctx, a.Window, l.Ref, centre(area))
		return err
	})
	return cover, err
}

// behindDialog reports whether the page shows a dialog that l is no part of.
func (a *act) behindDialog(l outline.Line) bool {
	return l.InDocument && slices.ContainsFunc(a.latest.lines, func(d outline.Line) bool {
		return d.Role == desktop.Dialog && d.InDocument && d.More == 0 && !contains(d.Element, l.Ref)
	})
}

// admitPress refuses an element's own action where a page's dialog keeps clicks from it.
func (a *act) admitPress(ctx context.Context, l outline.Line) error {
	if !a.behindDialog(l) {
		return nil
	}
	if _, err := a.uncovered(ctx, l); !noRoute(err) {
		return err
	}
	return nil
}
