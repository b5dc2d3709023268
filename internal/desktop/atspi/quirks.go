package atspi

import "strings"

// quirks is how one toolkit departs from the protocol, or from the others.
type quirks struct {
	// Reading.

	atk          bool // it has a socket of its own, and Collection lists the showing children in one call
	lazy         bool // it builds its tree only once attributes and relations have been asked for
	fillsLate    bool // the first question of each kind gets an empty answer, while a page's process is asked
	placesLate   bool // what is showing lags behind a scroll by up to 500 ms
	rolesChange  bool // a script may give an element another role
	reusesPaths  bool // a new object may get the path of the last one that was destroyed
	textLeaves   bool // a page's text comes in child objects, not only around U+FFFC in its parent
	bisects      bool // objects that are out of view still say where they are
	clipsByArea  bool // SHOWING stays set on what is scrolled away, so areas decide
	noShowing    bool // SHOWING means nothing, and hidden pages of a stack keep their areas
	menusHide    bool // the items of a closed menu are not VISIBLE, and its hidden items have no area
	popupsHidden bool // a context menu is nobody's child, and is found only by its events
	classNames   bool // a nameless widget gives the name of its class
	innerNames   bool // a container's name repeats its label, or was meant for the app's authors
	unordered    bool // children are not listed in reading order
	noTextPoints bool // GetOffsetAtPoint is never answered
	comboNames   bool // a combo box's name is its chosen option
	leaksHidden  bool // a field that hides its text is no password field, and GetText gives the secret
	parentsStray bool // Parent does not lead back to the frame, so the one that listed a child counts
	focusProxies bool // a widget that hands its focus to another is FOCUSED whenever that one is
	ghostMenuBar bool // its own widgets repeat the native menu bar, and are placed as if that took no room
	listsFlow    bool // a list may be rows or columns of icons, and has cells for its model's unseen columns
	treesForget  bool // it makes a new object each time that it is asked for a column's header, or a tree's cell
	parksAside   bool // a dock that is behind another one's tab is SHOWING, outside the window
	cellsShift   bool // a table files its cells in the wrong places unless they are first asked for in order
	tabsScroll   bool // a tab that its strip has no room for is VISIBLE and not SHOWING

	// Units.

	coords     uint32
	scaling    scaling
	pagePixels bool // a page counts in pixels, whatever the scale of the views around it
	textPixels bool // hit tests and the places of characters count in pixels, and the places of objects in units
	utf16      bool // offsets and lengths count UTF-16 units, not characters and bytes
	padsWide   bool // U+FEFF follows each character outside the BMP, so that offsets count UTF-16 units
	keysDetour bool // while anyone listens for events, each key goes by the registry before it is handled

	// Acting.

	press       press
	focuses     bool // GrabFocus does not activate the window, as it does in GTK 3 and the browsers
	reveals     bool // ScrollTo works
	edits       bool // EditableText tells the app as typing would
	choosesText bool // an option is chosen by its own action, even in a closed list
}

// A scaling says how a toolkit's units relate to the window's.
type scaling uint8

const (
	// wholeScale is screen positions divided by a whole number. The frame's area
	// may include the window manager's border, or a shadow.
	wholeScale scaling = iota
	// fineScale is wholeScale with any factor.
	fineScale
	// frameScale is any factor, with a frame whose area is exactly the window's.
	frameScale
	// insetScale is a whole number, and positions count from inside the border
	// that the toolkit draws around the frame.
	insetScale
)

// A press says how well the default action stands in for a click.
type press uint8

const (
	pressAtOnce press = iota
	// pressInline runs the handler inside the call. A modal dialog then blocks the
	// connection that the call came on, so each press gets one of its own; see wire.CallHeld.
	pressInline
	// pressLate animates a button first, for 100 ms in Qt and 250 ms in GTK 4, and
	// Qt's Toggle does not report a click. The pointer is better where there is one.
	pressLate
)

var (
	gtk3Quirks = quirks{
		atk: true, innerNames: true, unordered: true, comboNames: true, tabsScroll: true,
		scaling: wholeScale, press: pressInline, edits: true,
	}

	officeQuirks = quirks{
		atk: true, unordered: true, comboNames: true, parentsStray: true, ghostMenuBar: true,
		press: pressInline, edits: true,
	}

	gtk4Quirks = quirks{
		bisects: true, clipsByArea: true, noShowing: true, classNames: true, leaksHidden: true, noTextPoints: true, unordered: true,
		coords: windowCoords, scaling: insetScale, press: pressLate, edits: true,
	}

	qtQuirks = quirks{
		bisects: true, clipsByArea: true, menusHide: true, reusesPaths: true, popupsHidden: true, unordered: true, comboNames: true, focusProxies: true,
		listsFlow: true, parksAside: true, treesForget: true, scaling: frameScale, utf16: true, keysDetour: true, press: pressLate, focuses: true, edits: true,
	}

	chromiumQuirks = quirks{
		atk: true, lazy: true, placesLate: true, rolesChange: true, textLeaves: true, bisects: true, unordered: true,
		scaling: fineScale, pagePixels: true, press: pressAtOnce, reveals: true, choosesText: true,
	}

	geckoQuirks = quirks{
		atk: true, lazy: true, fillsLate: true, rolesChange: true, bisects: true,
		padsWide: true, textPixels: true, reveals: true,
	}

	// An unknown toolkit is asked only what every toolkit answers.
	otherQuirks = quirks{press: pressLate}
)

func quirksOf(toolkit, version, appName string) *quirks {
	switch toolkit = strings.ToLower(toolkit); {
	case toolkit == "chromium":
		return &chromiumQuirks
	case toolkit == "gecko":
		return &geckoQuirks
	case toolkit == "qt" && appName == "dolphin":
		q := qtQuirks
		q.cellsShift, q.parentsStray = true, true
		return &q
	case toolkit == "qt":
		return &qtQuirks
	case toolkit == "vcl" || appName == "soffice":
		return &officeQuirks
	case toolkit == "gail" || toolkit == "gtk" && version < "4":
		return &gtk3Quirks
	case toolkit == "gtk":
		return &gtk4Quirks
	default:
		return &otherQuirks
	}
}
