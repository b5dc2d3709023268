package atspi

import (
	"image"

	"deskhand/internal/desktop/atspi/wire"
)

// Well-known names and paths.
const (
	registryName = "org.a11y.atspi.Registry"
	registryPath = "/org/a11y/atspi/registry"
	objectPrefix = "/org/a11y/atspi/accessible/"
	rootPath     = objectPrefix + "root"
	nullPath     = "/org/a11y/atspi/null"
)

// The D-Bus interfaces of accessible objects.
const (
	propertiesInterface  = "org.freedesktop.DBus.Properties"
	accessibleInterface  = "org.a11y.atspi.Accessible"
	actionInterface      = "org.a11y.atspi.Action"
	applicationInterface = "org.a11y.atspi.Application"
	collectionInterface  = "org.a11y.atspi.Collection"
	componentInterface   = "org.a11y.atspi.Component"
	documentInterface    = "org.a11y.atspi.Document"
	editableInterface    = "org.a11y.atspi.EditableText"
	hyperlinkInterface   = "org.a11y.atspi.Hyperlink"
	hypertextInterface   = "org.a11y.atspi.Hypertext"
	selectionInterface   = "org.a11y.atspi.Selection"
	tableInterface       = "org.a11y.atspi.Table"
	textInterface        = "org.a11y.atspi.Text"
	valueInterface       = "org.a11y.atspi.Value"
)

// The methods that are called from more than one place. Properties.GetAll must
// never join them: Qt reads a second argument that is not there, and crashes.
var (
	getProperty = wire.Method{Interface: propertiesInterface, Member: "Get", In: "ss"}
	getChildren = wire.Method{Interface: accessibleInterface, Member: "GetChildren"}
	getRole     = wire.Method{Interface: accessibleInterface, Member: "GetRole"}
	getSocket   = wire.Method{Interface: applicationInterface, Member: "GetApplicationBusAddress"}
	getMatches  = wire.Method{Interface: collectionInterface, Member: "GetMatches", In: "(aiia{ss}iaiiasib)uib"}
)

// The coordinate systems.
const (
	screenCoords uint32 = iota
	windowCoords
)

// An interfaces is a set of the optional interfaces. Calling one that an object
// lacks makes an ATK app log a critical error, so the set is checked first.
type interfaces uint8

const (
	hasAction interfaces = 1 << iota
	hasEditable
	hasHypertext
	hasSelection
	hasTable
	hasText
	hasValue
	hasAccessible // every object has it, so a known set is never empty
)

func readInterfaces(r *wire.Reader) interfaces {
	set := hasAccessible
	for range r.Array(4) {
		name := r.Text()
		for i, known := range [...]string{
			actionInterface, editableInterface, hypertextInterface, selectionInterface,
			tableInterface, textInterface, valueInterface,
		} {
			if name == known {
				set |= 1 << i
			}
		}
	}
	return set
}

// A states is a set of AT-SPI states.
type states uint64

const (
	stateActive          states = 1 << 1
	stateBusy            states = 1 << 3
	stateChecked         states = 1 << 4
	stateDefunct         states = 1 << 6
	stateEditable        states = 1 << 7
	stateEnabled         states = 1 << 8
	stateExpandable      states = 1 << 9
	stateExpanded        states = 1 << 10
	stateFocusable       states = 1 << 11
	stateFocused         states = 1 << 12
	stateMultiline       states = 1 << 17
	stateMultiselectable states = 1 << 18
	statePressed         states = 1 << 20
	stateSelectable      states = 1 << 22
	stateSelected        states = 1 << 23
	stateSensitive       states = 1 << 24
	stateShowing         states = 1 << 25
	stateVertical        states = 1 << 29
	stateVisible         states = 1 << 30
	stateManages         states = 1 << 31 // its children are made on demand, and may be millions
	stateIndeterminate   states = 1 << 32
	stateHasPopup        states = 1 << 42
	stateReadOnly        states = 1 << 43
)

func (s states) has(t states) bool { return s&t != 0 }

func readStates(r *wire.Reader) states {
	var s states
	for i := range r.Array(4) {
		s |= states(r.Uint32()) << (32 * i)
	}
	return s
}

// An address names an object on the bus. The zero address names none.
type address struct{ bus, path string }

func readAddress(r *wire.Reader) address {
	r.Struct()
	if at := (address{r.Text(), r.Text()}); at.path != nullPath && at.path != "" {
		return at
	}
	return address{}
}

func readAddresses(r *wire.Reader) []address {
	var list []address
	for range r.Array(8) {
		list = append(list, readAddress(r))
	}
	return list
}

// readRect gives an empty rectangle for the many ways of saying "nowhere".
func readRect(r *wire.Reader) image.Rectangle {
	x, y, w, h := r.Int(), r.Int(), r.Int(), r.Int()
	if w <= 0 || h <= 0 || x < -1<<30 || y < -1<<30 {
		return image.Rectangle{}
	}
	return image.Rect(x, y, x+w, y+h)
}

func readPairs(r *wire.Reader) map[string]string {
	pairs := map[string]string{}
	for range r.Array(8) {
		key := r.Text()
		pairs[key] = r.Text()
	}
	return pairs
}

func variantText(r *wire.Reader) string {
	if r.Variant() != "s" {
		return ""
	}
	return r.Text()
}

func variantInt(r *wire.Reader) int {
	if r.Variant() != "i" {
		return 0
	}
	return r.Int()
}

func variantFloat(r *wire.Reader) float64 {
	if r.Variant() != "d" {
		return 0
	}
	return r.Float()
}

// A rule selects objects for Collection.GetMatches.
type rule struct {
	states states // it has all of these
	roles  []role // it has one of these, if any are given
	deep   bool   // descendants count, not only children
	limit  int    // 0 is no limit
}

func (m rule) args() []any {
	const matchAll, matchAny, documentOrder = 1, 2, uint32(1)
	roles, roleMatch := make([]uint32, 5), matchAll
	for _, r := range m.roles {
		roles[r/32] |= 1 << (r % 32)
		roleMatch = matchAny
	}
	return []any{
		wire.Struct{},
		[]uint32{uint32(m.states), uint32(m.states >> 32)},
		matchAll,
		wire.Empty{},
		matchAll, roles, roleMatch,
		[]string{},
		matchAll, false, documentOrder, m.limit, m.deep,
	}
}
