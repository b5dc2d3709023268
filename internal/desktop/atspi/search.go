package atspi

import (
	"context"
	"slices"
	"sort"
	"strings"

	"deskhand/internal/desktop"
)

const (
	// scanBatch bounds the objects listed by one call, and so how long it holds
	// up the app.
	scanBatch = 1_500
	// maxHits is the most matches on a page whose surroundings are read.
	maxHits = 400
)

// wordRoles are the roles whose names hold all the words of a Chromium page.
var wordRoles = []role{
	roleStatic, roleLink, roleImage, rolePushButton, roleToggleButton, roleMenuButton, roleCheckBox, roleRadioButton,
	roleSwitch, roleComboBox, roleMenuItem, roleCheckMenuItem, roleRadioMenuItem, roleListItem, roleTreeItem,
	rolePageTab, roleSlider, roleSpinButton, roleEntry, roleText, rolePassword, roleDialog, roleListBox,
}

// searchPage reads the parts of a page that match the query. It asks one question
// of each object, a fifth of what reading it takes.
func (r *reader) searchPage(ctx context.Context, page *node, e *desktop.Element) {
	m := rule{deep: true, limit: scanBatch}
	if r.quirks.textLeaves {
		m.roles = wordRoles
	}
	objects := page.matches(ctx, m)
	if len(objects) >= scanBatch {
		objects = page.scan(ctx, m, 0)
	}
	if len(objects) < fewChildren {
		r.readChildren(ctx, page, e)
		return
	}
	hits := r.hits(ctx, page, objects)
	e.After = max(len(hits)-maxHits, 0)
	sub := &reader{visit: r.visit, whole: true, selection: r.selection, seen: map[address]bool{}}
	sub.trails = page.trailsTo(ctx, hits[:min(len(hits), maxHits)])
	sub.readChildren(ctx, page, e)
}

// scan lists the descendants of o that match m, which are too many for one call.
func (o object) scan(ctx context.Context, m rule, depth int) []object {
	children := o.children(ctx)
	return slices.Concat(each(len(children), func(i int) []object {
		below := children[i].matches(ctx, m)
		if len(below) >= m.limit && depth < maxDepth {
			below = children[i].scan(ctx, m, depth+1)
		}
		return append([]object{children[i]}, below...)
	})...)
}

// hits returns the objects whose words contain the query, also where it runs on
// from one into the next, and the fields, whose values are judged once read.
func (r *reader) hits(ctx context.Context, page *node, objects []object) []object {
	words := each(len(objects), func(i int) string { return strings.ToLower(r.words(ctx, objects[i])) })
	ends, joined := make([]int, len(words)), strings.Join(words, "")
	for i, end := 0, 0; i < len(words); i++ {
		end += len(words[i])
		ends[i] = end
	}
	var hits []object
	for at := 0; at < len(joined); {
		found := strings.Index(joined[at:], r.query)
		if found < 0 {
			break
		}
		first := sort.SearchInts(ends, at+found+1)
		last := sort.SearchInts(ends, at+found+len(r.query))
		hits = append(hits, objects[first:last+1]...)
		at = ends[first]
	}
	fields := rule{deep: true, limit: maxHits, roles: []role{roleEntry, roleText, roleSpinButton}}
	if len(objects) < scanBatch || len(hits) == 0 {
		hits = append(hits, page.matches(ctx, fields)...)
	}
	return hits
}

func (r *reader) words(ctx context.Context, o object) string {
	name := o.passingName(ctx)
	if name != "" || r.quirks.textLeaves {
		return name
	}
	kind, set := o.put(askRole, 0, 0), answer[interfaces]{o.put(askInterfaces, 0, 0), readInterfaces}
	if role(integer(ctx, kind)).isField() || set.get(ctx)&hasText == 0 {
		return ""
	}
	return clean(text(ctx, o.call(textInterface, "GetText", "ii", 0, -1)))
}

// trailsTo returns, for n and each object between it and a hit, the children to
// read. An object that is not listed is read whole: a hit's row, or its paragraph.
func (n *node) trailsTo(ctx context.Context, hits []object) map[address][]address {
	trails := map[address][]address{n.address: nil}
	whole := map[address]bool{}
	for _, chain := range each(len(hits), func(i int) []object { return hits[i].ancestry(ctx, n.address) }) {
		if chain[len(chain)-1].address != n.address {
			continue
		}
		for i := 1; i < len(chain); i++ {
			at, child := chain[i].address, chain[i-1].address
			if !slices.Contains(trails[at], child) {
				trails[at] = append(trails[at], child)
			}
			if at != n.address && chain[i].surrounds(ctx, i) {
				whole[at] = true
			}
		}
	}
	for at := range trails {
		chain := n.object.object(at).ancestry(ctx, n.address)
		if slices.ContainsFunc(chain, func(o object) bool { return whole[o.address] }) {
			delete(trails, at)
		}
	}
	return trails
}

// surrounds reports whether o gives meaning to a hit that lies levels below it.
func (o object) surrounds(ctx context.Context, levels int) bool {
	const near, few = 4, 24
	if levels > near {
		return false
	}
	switch o.role(ctx) {
	case roleTableRow, roleListItem, roleParagraph, roleHeading, roleLabel:
		return o.count(ctx, askChildCount) <= few
	default:
		return false
	}
}

func (r *reader) kidsOnTrail(ctx context.Context, trail []address) []kid {
	kids := each(len(trail), func(i int) kid {
		o := r.object(trail[i])
		return kid{object: o, index: o.index(ctx)}
	})
	slices.SortStableFunc(kids, func(a, b kid) int { return a.index - b.index })
	return kids
}
