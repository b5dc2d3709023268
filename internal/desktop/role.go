package desktop

// A Role says what an element is. The set follows ARIA and is the same on every
// OS. A back end maps whatever has no counterpart to [Group].
type Role string

// The roles of elements that take input.
const (
	Button     Role = "button"
	Cell       Role = "cell"
	Checkbox   Role = "checkbox"
	Column     Role = "columnheader"
	Combobox   Role = "combobox"
	Link       Role = "link"
	ListItem   Role = "listitem"
	MenuItem   Role = "menuitem" // also a menu's title in a menu bar; its items are its descendants
	Option     Role = "option"
	Radio      Role = "radio"
	Slider     Role = "slider"
	SpinButton Role = "spinbutton"
	Switch     Role = "switch"
	Tab        Role = "tab"
	Terminal   Role = "terminal"
	Textbox    Role = "textbox"
	TreeItem   Role = "treeitem"
)

// The roles of content and structure.
const (
	Alert       Role = "alert"
	Canvas      Role = "canvas"
	Dialog      Role = "dialog"
	Document    Role = "document"
	Frame       Role = "window"
	Group       Role = "group"
	Heading     Role = "heading"
	Image       Role = "image"
	List        Role = "list"
	Menu        Role = "menu"
	MenuBar     Role = "menubar"
	ProgressBar Role = "progressbar"
	Row         Role = "row"
	Scrollbar   Role = "scrollbar"
	Separator   Role = "separator"
	Status      Role = "status"
	TabList     Role = "tablist"
	Table       Role = "table"
	Text        Role = "text"
	Toolbar     Role = "toolbar"
	Tree        Role = "tree"
)

// Interactive reports whether elements of this role take input.
func (r Role) Interactive() bool {
	switch r {
	case Button, Cell, Checkbox, Column, Combobox, Link, ListItem, MenuItem, Option,
		Radio, Slider, SpinButton, Switch, Tab, Terminal, Textbox, TreeItem:
		return true
	default:
		return false
	}
}

// Toggle reports whether elements of this role are checked or not.
func (r Role) Toggle() bool { return r == Checkbox || r == Switch || r == Radio }
