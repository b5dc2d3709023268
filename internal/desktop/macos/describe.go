//go:build darwin || linux

package macos

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/macos/sys"
)

// basics are the attributes that are read of every element, in one trip. The
// value is not among them: it may be a password, or megabytes long.
func basics(more ...string) []string {
	return append([]string{
		"AXRole", "AXSubrole", "AXTitle", "AXDescription", "AXTitleUIElement", "AXPosition", "AXSize",
		"AXEnabled", "AXFocused", "AXSelected", "AXExpanded",
	}, more...)
}

// roleOf maps a subrole, or else a role.
func roleOf(d sys.Dict, q quirk) desktop.Role {
	if d.Text("AXRole") == "AXTextArea" && q&terminal != 0 {
		return desktop.Terminal
	}
	return cmp.Or(subroles[d.Text("AXSubrole")], roles[d.Text("AXRole")], desktop.Group)
}

var subroles = map[string]desktop.Role{
	"AXSwitch": desktop.Switch, "AXTabButton": desktop.Tab, "AXSortButton": desktop.Column,
	"AXSecureTextField": desktop.Textbox, "AXApplicationDialog": desktop.Dialog,
	"AXApplicationAlertDialog": desktop.Alert, "AXApplicationAlert": desktop.Alert, "AXApplicationStatus": desktop.Status,
}

var roles = map[string]desktop.Role{
	"AXButton": desktop.Button, "AXMenuButton": desktop.Button, "AXDisclosureTriangle": desktop.Button,
	"AXColorWell": desktop.Button, "AXCheckBox": desktop.Checkbox, "AXRadioButton": desktop.Radio,
	"AXPopUpButton": desktop.Combobox, "AXComboBox": desktop.Combobox, "AXLink": desktop.Link,
	"AXTextField": desktop.Textbox, "AXTextArea": desktop.Textbox, "AXSecureTextField": desktop.Textbox,
	"AXSlider": desktop.Slider, "AXIncrementor": desktop.SpinButton,
	"AXMenuBar": desktop.MenuBar, "AXMenu": desktop.Menu, "AXMenuBarItem": desktop.MenuItem, "AXMenuItem": desktop.MenuItem,
	"AXTable": desktop.Table, "AXOutline": desktop.Tree, "AXRow": desktop.Row, "AXCell": desktop.Cell,
	"AXList": desktop.List, "AXGrid": desktop.List, "AXTabGroup": desktop.TabList, "AXToolbar": desktop.Toolbar,
	"AXWindow": desktop.Frame, "AXSheet": desktop.Dialog, "AXPopover": desktop.Dialog, "AXWebArea": desktop.Document,
	"AXStaticText": desktop.Text, "AXHeading": desktop.Heading, "AXImage": desktop.Image, "AXLayoutArea": desktop.Canvas,
	"AXProgressIndicator": desktop.ProgressBar, "AXBusyIndicator": desktop.ProgressBar, "AXLevelIndicator": desktop.ProgressBar,
	"AXScrollBar": desktop.Scrollbar, "AXSplitter": desktop.Separator,
}

func refOf(e sys.Element) desktop.Ref { return desktop.Ref(strconv.FormatUint(uint64(e), 10)) }

func elementOf(ref desktop.Ref) sys.Element {
	n, _ := strconv.ParseUint(string(ref), 10, 64) // Anything else becomes 0, which is stale.
	return sys.Element(n)
}

func secure(d sys.Dict) bool {
	return d.Text("AXSubrole") == "AXSecureTextField" || d.Text("AXRole") == "AXSecureTextField"
}

// A reader turns accessibility objects into elements. Once the app has stopped
// answering it keeps that error and asks nothing more; other errors mean that
// one object lacks an attribute or has just gone.
type reader struct {
	lib *sys.Lib
	target
	wholeText bool
	selection bool
	err       error
}

func (r *reader) note(err error) {
	if r.err == nil && unreachable(err) {
		r.err = err
	}
}

func (r *reader) read(ctx context.Context, e sys.Element, names ...string) sys.Dict {
	if r.err != nil || e == 0 {
		return nil
	}
	d, err := r.lib.Attributes(ctx, e, names...)
	r.note(err)
	return d
}

// describe makes an element, without children, from an object's basics.
func (r *reader) describe(ctx context.Context, e sys.Element, d sys.Dict) *desktop.Element {
	el := &desktop.Element{
		Ref: refOf(e), Role: roleOf(d, r.app.quirks), Name: cmp.Or(d.Text("AXTitle"), d.Text("AXDescription")),
		Bounds: boundsOf(d).Sub(r.surface.Bounds.Min), Caret: -1, End: -1,
	}
	if el.Role.Interactive() {
		mark(el, desktop.Disabled, d["AXEnabled"] != nil && !d.True("AXEnabled"))
		mark(el, desktop.Expanded, d.True("AXExpanded"))
	}
	mark(el, desktop.Focused, d.True("AXFocused") && el.Role != desktop.Frame)
	mark(el, desktop.Selected, d.True("AXSelected"))
	r.addValue(ctx, el, e, d)
	if el.Name == "" {
		el.Name = r.borrowName(ctx, el.Role, e, d)
	}
	return el
}

func mark(el *desktop.Element, state desktop.State, on bool) {
	if on {
		el.State |= state
	}
}

// addValue makes the second trip, for the roles that have more to tell.
func (r *reader) addValue(ctx context.Context, el *desktop.Element, e sys.Element, d sys.Dict) {
	switch el.Role {
	case desktop.Text:
		el.Name = cmp.Or(r.read(ctx, e, "AXValue").Text("AXValue"), el.Name)
	case desktop.Textbox, desktop.Terminal, desktop.Combobox:
		r.addText(ctx, el, e, d)
	case desktop.Checkbox, desktop.Switch, desktop.Radio, desktop.Tab:
		value := r.read(ctx, e, "AXValue")
		on := desktop.Checked
		if value.Int("AXValue") == 2 {
			on = desktop.Mixed
		} else if el.Role == desktop.Tab {
			on = desktop.Selected
		}
		mark(el, on, value.True("AXValue"))
	case desktop.Slider, desktop.SpinButton, desktop.ProgressBar:
		value := r.read(ctx, e, "AXValue")
		el.Value = value.Text("AXValue")
		if number, ok := value["AXValue"].(float64); ok {
			el.Value = strconv.FormatFloat(number, 'f', -1, 64)
		}
	case desktop.MenuItem:
		mark(el, desktop.Checked, r.read(ctx, e, "AXMenuItemMarkChar").Text("AXMenuItemMarkChar") != "")
	case desktop.Row:
		mark(el, desktop.Expanded, d.Text("AXSubrole") == "AXOutlineRow" && r.read(ctx, e, "AXDisclosing").True("AXDisclosing"))
	case desktop.Document:
		el.URL = r.read(ctx, e, "AXURL").Text("AXURL")
		if r.selection {
			el.Selection = r.pageSelection(ctx, e)
		}
	default:
	}
}

func (r *reader) pageSelection(ctx context.Context, e sys.Element) string {
	text, err := r.lib.SelectedMarkedText(ctx, e)
	r.note(err)
	return text
}

// plainText is the longest text of which a plain read takes more than what shows.
const plainText = 4000

func (r *reader) addText(ctx context.Context, el *desktop.Element, e sys.Element, d sys.Dict) {
	mark(el, desktop.Editable|desktop.Focusable, d.Text("AXRole") != "AXPopUpButton")
	mark(el, desktop.Multiline, d.Text("AXRole") == "AXTextArea")
	mark(el, desktop.Password, secure(d))
	names := []string{"AXPlaceholderValue", "AXDOMIdentifier", "AXIdentifier"}
	if !secure(d) {
		names = append(names, "AXNumberOfCharacters", "AXVisibleCharacterRange", "AXSelectedTextRange")
		if r.selection {
			names = append(names, "AXSelectedText")
		}
		if !el.State.Has(desktop.Multiline) {
			names = append(names, "AXValue")
		}
	}
	f := r.read(ctx, e, names...)
	el.Hint = strings.Join(strings.Fields(f.Text(names[0])+" "+f.Text(names[1])+" "+f.Text(names[2])), " ")
	if secure(d) {
		return
	}
	el.Value, el.Selection = f.Text("AXValue"), f.Text("AXSelectedText")
	if el.State.Has(desktop.Multiline) {
		r.addLongText(ctx, el, e, f)
	}
	if runes := []rune(el.Value); len(runes) > desktop.MaxValue {
		el.Value, el.State = string(runes[:desktop.MaxValue]), el.State|desktop.Partial
	}
	if selected, ok := f["AXSelectedTextRange"].(sys.Range); ok && !el.State.Has(desktop.Partial) {
		el.Caret, el.End = desktop.RuneRange(el.Value, selected.Start, selected.Start+selected.Length)
	}
}

func (r *reader) addLongText(ctx context.Context, el *desktop.Element, e sys.Element, f sys.Dict) {
	length := f.Int("AXNumberOfCharacters")
	part := sys.Range{Length: min(length, desktop.MaxValue)}
	if shown, ok := f["AXVisibleCharacterRange"].(sys.Range); ok && !r.wholeText && length > plainText {
		part = sys.Range{Start: shown.Start, Length: min(shown.Length, desktop.MaxValue)}
	}
	if part.Length < length && r.err == nil {
		text, err := r.lib.TextIn(ctx, e, part)
		if r.note(err); err == nil {
			el.Value, el.State = text, el.State|desktop.Partial
			return
		}
	}
	el.Value = r.read(ctx, e, "AXValue").Text("AXValue")
}

// borrowName names an element that has no name of its own: by its label, a cell
// by its content, and a button by its tooltip or kind, such as "close button".
func (r *reader) borrowName(ctx context.Context, role desktop.Role, e sys.Element, d sys.Dict) string {
	if name := r.textOf(ctx, sys.Get[sys.Element](d, "AXTitleUIElement")); name != "" {
		return name
	}
	switch role {
	case desktop.Cell:
		children := r.read(ctx, e, "AXChildren").Elements("AXChildren")
		for _, child := range children[:min(len(children), 4)] {
			if name := r.textOf(ctx, child); name != "" {
				return name
			}
		}
	case desktop.Button:
		more := r.read(ctx, e, "AXHelp", "AXRoleDescription")
		if d.Text("AXSubrole") != "" {
			return more.Text("AXRoleDescription")
		}
		return more.Text("AXHelp")
	default:
	}
	return ""
}

// textOf returns the text of a label, or the name of the file that Finder shows in
// a field. No other field counts: a name that changed with what is typed would
// retire its element.
func (r *reader) textOf(ctx context.Context, e sys.Element) string {
	if d := r.read(ctx, e, "AXRole", "AXFilename"); d.Text("AXRole") != "AXStaticText" {
		return d.Text("AXFilename")
	}
	return r.read(ctx, e, "AXValue").Text("AXValue")
}
