package atspi

import (
	"context"
	"image"
	"slices"
	"strings"

	"deskhand/internal/desktop"
)

// findFrame returns the top-level object of the visit's window. Other windows are
// asked for their title, state and area at most, and only while last, the frame
// found before, does not fit.
func (v *visit) findFrame(ctx context.Context, last address) (address, error) {
	if last != (address{}) {
		v.object(last).expect(askName, askState)
	}
	tops := v.root().children(ctx)
	if frame := v.object(last); slices.Contains(tops, frame) {
		if v.open(ctx, frame) && (frame.name(ctx) == v.window.Title || v.misfit(ctx, frame) <= maxMisfit) {
			return last, nil
		}
	}
	scores := each(len(tops), func(i int) int { return v.likeness(ctx, tops[i]) })
	best := slices.Max(append(scores, 0))
	if best == 0 {
		return address{}, desktop.Unsupported.Errorf("%.40q offers no accessibility tree for this window. "+
			"If it has just opened, read it again; otherwise use the picture", v.window.App)
	}
	first := slices.Index(scores, best)
	if slices.Contains(scores[first+1:], best) {
		return address{}, desktop.Unsupported.Errorf("another window of %.40q has the same title and shape, so their "+
			"trees cannot be told apart. Use bring_to_front on one of them and read it, or use the picture", v.window.App)
	}
	return tops[first].address, nil
}

func (v *visit) open(ctx context.Context, top object) bool {
	s := top.state(ctx)
	return s.has(stateShowing|stateVisible) || !v.window.OnScreen() && !s.has(stateDefunct)
}

// likeness scores how well a top-level object fits the window. Zero is not at all.
func (v *visit) likeness(ctx context.Context, top object) int {
	top.expect(askState, askName, askExtents)
	if r := top.role(ctx); r == 0 || r.isMenu() || r == roleToolTip || !v.open(ctx, top) {
		return 0
	}
	name, title := top.name(ctx), v.window.Title
	misfit := v.misfit(ctx, top)
	fits, claimed := misfit <= maxMisfit, v.app.claimed(top.address, v.window.ID)
	// The signs are in order of weight: each outweighs all that follow.
	signs := []bool{
		fits && name == title,
		name == title && (name != "" || fits),
		name != "" && title != "" && (strings.HasPrefix(name, title) || strings.HasPrefix(title, name)),
		fits,
	}
	if !slices.Contains(signs, true) || claimed && !signs[0] || !fits && !signs[1] {
		return 0
	}
	score := 0
	for _, sign := range signs {
		score = score<<1 | bit(sign)
	}
	score = score<<8 | max(maxMisfit-misfit, 0)
	return score<<2 | bit(!claimed)<<1 | bit(top.state(ctx).has(stateActive) == v.window.Active)
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// popups returns the window's open menus and lists that are top-level objects of
// their own, and so are not found by walking its frame.
func (v *visit) popups(ctx context.Context) []object {
	var found []object
	candidates := v.root().children(ctx)
	if v.quirks.popupsHidden {
		candidates = v.objects(v.app.lastShown())
	}
	for i, open := range each(len(candidates), func(i int) bool { return v.ownsPopup(ctx, candidates[i]) }) {
		if open {
			found = append(found, candidates[i])
		}
	}
	return found
}

func (v *visit) ownsPopup(ctx context.Context, top object) bool {
	if top.address == v.frame || v.app.claimed(top.address, v.window.ID) {
		return false
	}
	r := top.role(ctx)
	byRole := r.isMenu() || r == roleWindow && !v.quirks.popupsHidden
	// Chromium calls its popups frames, and says they are showing when they are not.
	if !byRole && (!v.quirks.lazy || v.popupAreas == nil) || !top.state(ctx).has(stateShowing) {
		return false
	}
	if v.popupAreas == nil {
		return v.window.Active || v.object(v.frame).state(ctx).has(stateActive)
	}
	if len(v.popupAreas()) == 0 {
		return false
	}
	area := v.transform(ctx).apply(top.area(ctx))
	return slices.ContainsFunc(v.popupAreas(), func(popup image.Rectangle) bool {
		if !v.window.Placed { // A Wayland app may not know where its popup is.
			return distance(area.Sub(area.Min), popup.Sub(popup.Min)) <= maxMisfit
		}
		return distance(area, popup) <= 2*maxMisfit
	})
}
