package desktop

import (
	"context"
	"image"
	"iter"
)

// A Ref names one accessible object for as long as that object lives. It is
// opaque above the back end, and the same in every read.
type Ref string

// A State is a set of facts about an element.
type State uint32

// The states of an element.
const (
	Disabled State = 1 << iota
	Focused
	Focusable
	Checked // also a pressed toggle button
	Mixed
	Selected
	Expanded
	Collapsed
	Editable
	Multiline
	Offscreen // scrolled out of view, or inside a closed menu or list
	Password  // the toolkit marks it as secret, so Value was not read
	Paragraph // one paragraph of a word processor's text, so Return starts another element
	Partial   // Value holds only a part of the text
	Active    // the window, whose root this is, takes itself for the focused one
)

// Has reports whether any state of t is in s.
func (s State) Has(t State) bool { return s&t != 0 }

// An Element is one node of a window's accessibility tree.
type Element struct {
	Ref   Ref
	Role  Role
	Name  string // its label; for static text the text itself; for a sheet's cell the address
	Value string // a field's text, a slider's number, the chosen option, a sheet cell's content
	Hint  string // for fields: placeholder, autocomplete purpose, input type and id, space-separated
	URL   string // for documents
	State State

	// Before and After count the children, or rows, that were left out because
	// they lie outside the view on that side.
	Before, After int
	Children      []*Element

	// Selection is the selected text, when [TreeOptions.Selection] asks for it.
	Selection string

	// The fields below are certain to be set only by [TreeReader.Inspect].

	Bounds     image.Rectangle // may lie outside the window, as menus do; empty if unknown
	Actions    Action          // the set that works on this element
	Caret, End int             // the selected range of Value in runes, equal if none; -1 if unknown
}

// All yields e and its descendants in reading order. e may be nil.
func (e *Element) All() iter.Seq[*Element] {
	return func(yield func(*Element) bool) { e.walk(yield) }
}

func (e *Element) walk(yield func(*Element) bool) bool {
	if e == nil {
		return true
	}
	if !yield(e) {
		return false
	}
	for _, c := range e.Children {
		if !c.walk(yield) {
			return false
		}
	}
	return true
}

// TreeOptions says what to read. The zero value reads what is showing.
type TreeOptions struct {
	// Root limits the read to one element's subtree.
	Root Ref
	// Whole includes what is scrolled away or inside closed menus and lists,
	// marked [Offscreen]. Hidden widgets stay out.
	Whole bool
	// Query, with Whole, lets the back end leave out subtrees in which no Name or
	// Value contains it, ignoring case. The rest of a matching row stays in.
	Query string
	// Selection asks for [Element.Selection].
	Selection bool
	// Gently asks for the same tree in short turns, so that the app stays quick for
	// a person who is using it. The read may take longer.
	Gently bool
}

// A Flusher is a [TreeReader] for apps that hold back from their trees where things
// have scrolled to.
type Flusher interface {
	// Flush asks w's app to catch up, which takes it a few milliseconds. No event
	// tells when it has.
	Flush(ctx context.Context, w Window)
	// FilledFields returns the fields of such an app's page that hold text, in view
	// or not. all is false if the page is too large to tell.
	FilledFields(ctx context.Context, w Window) (fields []Ref, all bool)
}

// A CoverFinder is a [TreeReader] that can ask a web page what a click would hit.
type CoverFinder interface {
	// Cover returns what the page lays over an element at a point of w, or nil if a
	// click there reaches the element. It has a Role and a Name if it is a control.
	Cover(ctx context.Context, w Window, ref Ref, at image.Point) (*Element, error)
}

// A TreeReader reads accessibility trees, always afresh.
type TreeReader interface {
	// Tree reads w, with its open menus and lists as descendants, and touches no
	// other window. Cells always come inside a [Row], which the back end makes up
	// where the toolkit has none. The cost of a plain read follows what is
	// showing, not the size of the content. An app that offers no tree is
	// [Unsupported], with the reason and the fix. The caller owns the result.
	Tree(ctx context.Context, w Window, opts TreeOptions) (*Element, error)

	// Inspect reads one element in full, without children. Role and Name are as
	// Tree gives them; Value is the whole text up to [MaxValue] runes. An element
	// that is gone, hidden or no longer in w is [StaleElement].
	Inspect(ctx context.Context, w Window, ref Ref) (*Element, error)
}

// MaxValue is the most text that Inspect reads from one element.
const MaxValue = 1 << 20

// An Action is something that an element does on request, without input events.
// Actions combine into a set.
type Action uint16

// The actions of an element. A back end offers one only where the app takes it
// as it would take the person's own input, and leaves the person's focus alone.
const (
	Press    Action = 1 << iota // what a left click does
	Focus                       // become the window's focused widget
	Select                      // become the chosen item of its list, table or drop-down
	Reveal                      // scroll into view
	ShowMenu                    // what a right click does
	SetValue                    // replace the text, or set the number
	Insert                      // put text in place of the selection

	// PressBlocks goes with Press where the app stops answering if the press opens
	// a modal dialog. The driver then prefers the pointer.
	PressBlocks
)

// Has reports whether any action of b is in a.
func (a Action) Has(b Action) bool { return a&b != 0 }

// An Actor performs element actions.
type Actor interface {
	// Act performs one action that Inspect offered. text is the argument of
	// [SetValue] and [Insert]. An app that declines is [NotActionable].
	Act(ctx context.Context, w Window, ref Ref, a Action, text string) error
}
