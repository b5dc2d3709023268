package atspi

import (
	"context"
	"image"
	"sync"

	"deskhand/internal/desktop/atspi/wire"
)

// An object is an accessible object during one visit. Its methods give zero
// values if it is gone or the context has ended; see [visit.err].
type object struct {
	*visit
	address
}

func (o object) none() bool { return o.path == "" }

// An answer is a reply on its way.
type answer[T any] struct {
	call   *wire.Call
	decode func(*wire.Reader) T
}

func (a answer[T]) try(ctx context.Context) (value T, ok bool) {
	reply, err := a.call.Wait(ctx)
	if err != nil {
		return value, false
	}
	if decoded := a.decode(&reply); reply.Err() == nil {
		return decoded, true
	}
	return value, false
}

func (a answer[T]) get(ctx context.Context) T {
	value, _ := a.try(ctx)
	return value
}

// send starts a call.
func (o object) send(m wire.Method, args ...any) *wire.Call {
	if o.bus != o.app.name {
		// It is embedded from another process, as WebKit's pages are.
		return o.app.bus.conn.Start(o.bus, o.path, m, args...)
	}
	return o.pace.start(func() *wire.Call { return o.conn.Start(o.bus, o.path, m, args...) })
}

func (o object) call(iface, member, in string, args ...any) *wire.Call {
	return o.send(wire.Method{Interface: iface, Member: member, In: in}, args...)
}

// A question is a call that is harmless to make of any object at any time, even
// one that has since become a password field. A visit asks each only once.
type question uint8

const (
	askRole question = iota
	askInterfaces
	askState
	askName
	askDescription
	askAttributes
	askRelations
	askParent
	askIndex
	askChildCount
	askChildren
	askChild // takes an index
	askShowing
	askSelected
	askExtents
	askLayer
	askLength
	askNumber
	askChosen
	askFirstAction
	askRows
	askColumns
	askHeader   // takes a column
	askCell     // takes a row and a column
	askAtPoint  // takes x and y
	askContains // takes x and y
	askRowAt    // takes an index
)

// A request is a question to one object.
type request struct {
	to   address
	q    question
	a, b int
}

func (o object) put(q question, a, b int) *wire.Call {
	switch q {
	case askRole:
		return o.send(getRole)
	case askInterfaces:
		return o.call(accessibleInterface, "GetInterfaces", "")
	case askState:
		return o.call(accessibleInterface, "GetState", "")
	case askAttributes:
		return o.call(accessibleInterface, "GetAttributes", "")
	case askRelations:
		return o.call(accessibleInterface, "GetRelationSet", "")
	case askIndex:
		return o.call(accessibleInterface, "GetIndexInParent", "")
	case askChildren:
		return o.send(getChildren)
	case askChild:
		return o.call(accessibleInterface, "GetChildAtIndex", "i", a)
	case askShowing:
		return o.send(getMatches, rule{states: stateShowing}.args()...)
	case askSelected:
		return o.send(getMatches, rule{states: stateSelected, deep: true, limit: 1}.args()...)
	case askExtents:
		return o.call(componentInterface, "GetExtents", "u", o.quirks.coords)
	case askLayer:
		return o.call(componentInterface, "GetLayer", "")
	case askChosen:
		return o.call(selectionInterface, "GetSelectedChild", "i", 0)
	case askFirstAction:
		return o.call(actionInterface, "GetName", "i", 0)
	case askHeader:
		return o.call(tableInterface, "GetColumnHeader", "i", a)
	case askCell:
		return o.call(tableInterface, "GetAccessibleAt", "ii", a, b)
	case askAtPoint:
		return o.call(componentInterface, "GetAccessibleAtPoint", "iiu", a, b, o.quirks.coords)
	case askContains:
		return o.call(componentInterface, "Contains", "iiu", a, b, o.quirks.coords)
	case askRowAt:
		return o.call(tableInterface, "GetRowAtIndex", "i", a)
	default:
		return o.send(getProperty, properties[q].iface, properties[q].name)
	}
}

var properties = [...]struct{ iface, name string }{
	askName:        {accessibleInterface, "Name"},
	askDescription: {accessibleInterface, "Description"},
	askParent:      {accessibleInterface, "Parent"},
	askChildCount:  {accessibleInterface, "ChildCount"},
	askLength:      {textInterface, "CharacterCount"},
	askNumber:      {valueInterface, "CurrentValue"},
	askRows:        {tableInterface, "NRows"},
	askColumns:     {tableInterface, "NColumns"},
}

// expect sends questions ahead of the need for their answers.
func (o object) expect(questions ...question) {
	for _, q := range questions {
		o.ask(request{to: o.address, q: q}, false)
	}
}

func reply[T any](o object, q question, decode func(*wire.Reader) T) answer[T] {
	return answer[T]{o.ask(request{to: o.address, q: q}, true), decode}
}

// role is remembered, except where it can change: a text field's when it turns
// into a password field, and anything but plain text on a web page.
func (o object) role(ctx context.Context) role {
	if o.quirks.reusesPaths {
		r := role(reply(o, askRole, (*wire.Reader).Uint32).get(ctx))
		if was := o.app.recall(o.address).role; r != 0 && r != was {
			o.app.learn(o.address, func(f *facts) {
				if was != 0 {
					*f = facts{}
				}
				f.role = r
			})
		}
		return r
	}
	if r := o.app.recall(o.address).role; r != 0 {
		return r
	}
	call := o.ask(request{to: o.address, q: askRole}, false)
	r := role(answer[uint32]{call, (*wire.Reader).Uint32}.get(ctx))
	if r.isField() || o.quirks.rolesChange && r != roleStatic && r != rolePanel {
		reply(o, askRole, (*wire.Reader).Uint32)
	} else if r != 0 {
		o.app.learn(o.address, func(f *facts) { f.role = r })
	}
	return r
}

func (o object) has(ctx context.Context, wanted interfaces) bool {
	set := o.app.recall(o.address).interfaces
	if set == 0 {
		set = answer[interfaces]{o.ask(request{to: o.address, q: askInterfaces}, false), readInterfaces}.get(ctx)
		o.app.learn(o.address, func(f *facts) { f.interfaces = set })
	}
	return set&wanted != 0
}

func (o object) inPopupLayer(ctx context.Context) bool {
	const popup = 5
	layer := o.app.recall(o.address).layer
	if layer == 0 {
		layer = max(integer(ctx, o.ask(request{to: o.address, q: askLayer}, false)), 0)
		o.app.learn(o.address, func(f *facts) { f.layer = layer })
	}
	return layer == popup
}

func (o object) state(ctx context.Context) states {
	if s, ok := reply(o, askState, readStates).try(ctx); ok {
		return s
	}
	return stateDefunct
}

func (o object) name(ctx context.Context) string { return reply(o, askName, variantText).get(ctx) }

// passingName asks outside the visit's record, for objects that are too many to
// keep or will not be met again.
func (o object) passingName(ctx context.Context) string {
	return answer[string]{o.put(askName, 0, 0), variantText}.get(ctx)
}

func (o object) description(ctx context.Context) string {
	return reply(o, askDescription, variantText).get(ctx)
}

func (o object) attributes(ctx context.Context) map[string]string {
	return reply(o, askAttributes, readPairs).get(ctx)
}

// labels returns the objects that label o.
func (o object) labels(ctx context.Context) []object {
	const labelledBy = 2
	return o.objects(reply(o, askRelations, func(r *wire.Reader) (labels []address) {
		for range r.Array(8) {
			if kind, targets := r.Uint32(), readAddresses(r); kind == labelledBy {
				labels = append(labels, targets...)
			}
		}
		return labels
	}).get(ctx))
}

func (o object) parent(ctx context.Context) object {
	if met := o.app.recall(o.address).parent; o.quirks.parentsStray && met != (address{}) {
		return o.object(met)
	}
	return o.object(reply(o, askParent, func(r *wire.Reader) address {
		r.Variant()
		return readAddress(r)
	}).get(ctx))
}

func (o object) index(ctx context.Context) int {
	if i, ok := reply(o, askIndex, (*wire.Reader).Int).try(ctx); ok {
		return i
	}
	return -1
}

// count answers one of the questions whose answer is a count.
func (o object) count(ctx context.Context, q question) int { return reply(o, q, variantInt).get(ctx) }

func (o object) children(ctx context.Context) []object {
	return o.objects(reply(o, askChildren, readAddresses).get(ctx))
}

func (o object) child(ctx context.Context, i int) object {
	return o.find(ctx, askChild, i, 0)
}

// find answers one of the questions that lead to another object.
func (o object) find(ctx context.Context, q question, a, b int) object {
	return o.follow(ctx, o.ask(request{o.address, q, a, b}, true))
}

// follow returns the object that a call answers with.
func (o object) follow(ctx context.Context, call *wire.Call) object {
	return o.object(answer[address]{call, readAddress}.get(ctx))
}

func (o object) matches(ctx context.Context, m rule) []object {
	return o.objects(answer[[]address]{o.send(getMatches, m.args()...), readAddresses}.get(ctx))
}

// extents returns o's area in the toolkit's units, and whether o can have one.
func (o object) extents(ctx context.Context) (image.Rectangle, bool) {
	return reply(o, askExtents, readRect).try(ctx)
}

func (o object) area(ctx context.Context) image.Rectangle {
	r, _ := o.extents(ctx)
	return r
}

func (o object) number(ctx context.Context) (float64, bool) {
	if !o.has(ctx, hasValue) {
		return 0, false
	}
	return reply(o, askNumber, variantFloat).try(ctx)
}

func (o object) limit(property string) answer[float64] {
	return answer[float64]{o.send(getProperty, valueInterface, property), variantFloat}
}

// chosen returns the first selected child. It is not for browsers: Firefox
// crashes if there is none.
func (o object) chosen(ctx context.Context) object {
	if !o.has(ctx, hasSelection) {
		return o.object(address{})
	}
	return o.object(reply(o, askChosen, readAddress).get(ctx))
}

// each runs f for 0 to n-1 side by side, so that their calls share round trips,
// and returns the results in order.
func each[T any](n int, f func(i int) T) []T {
	const width = 64
	results := make([]T, n)
	work := func(first int) {
		for i := first; i < n; i += width {
			results[i] = f(i)
		}
	}
	var wg sync.WaitGroup
	for first := 1; first < min(n, width); first++ {
		wg.Go(func() { work(first) })
	}
	work(0)
	wg.Wait()
	return results
}

// yes reports whether a call answers true.
func yes(ctx context.Context, call *wire.Call) bool {
	return answer[bool]{call, (*wire.Reader).Bool}.get(ctx)
}

// text returns the string that a call answers with.
func text(ctx context.Context, call *wire.Call) string {
	return answer[string]{call, (*wire.Reader).Text}.get(ctx)
}

// integer returns the number that a call answers with, or -1.
func integer(ctx context.Context, call *wire.Call) int {
	if n, ok := (answer[int]{call, (*wire.Reader).Int}).try(ctx); ok {
		return n
	}
	return -1
}
