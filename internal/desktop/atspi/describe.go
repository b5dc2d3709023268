package atspi

import (
	"cmp"
	"context"
	"html"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"deskhand/internal/desktop"
)

// describe reads n without its children. With full a field's whole text is read,
// and otherwise what is in view.
func (n *node) describe(ctx context.Context, full bool) *desktop.Element {
	e := &desktop.Element{Ref: n.ref(wholeObject), Role: n.roleHere(ctx), Caret: -1, End: -1}
	if n.away {
		e.State = desktop.Offscreen
	}
	if n.bare() {
		return e
	}
	if !n.kind.isLayout() {
		n.expect(askName)
	}
	if e.Role != desktop.Text || n.inPage && n.kind != roleStatic {
		e.State |= n.flags(ctx, e.Role)
	}
	n.readValue(ctx, e, full)
	e.Name = n.label(ctx, e)
	return e
}

// bare reports whether nothing about n but its children is worth a call.
func (n *node) bare() bool {
	if n.quirks.noShowing {
		return n.up != nil && (n.kind == rolePanel || n.kind.isLayout()) && n.kind != roleFiller
	}
	return n.kind == roleFiller && n.quirks.atk || n.kind == roleViewport || n.kind == roleSeparator
}

// roleHere returns n's role, which depends on where it is.
func (n *node) roleHere(ctx context.Context) desktop.Role {
	r := n.kind.counterpart()
	switch {
	case n.up == nil && n.address == n.frame && r != desktop.Dialog && r != desktop.Alert:
		return desktop.Frame
	case n.kind == roleFileChooser && n.up != nil:
		return desktop.Group // It is the widget inside the dialog.
	case n.kind == roleMenu && !n.quirks.rolesChange && n.quirks.atk && n.has(ctx, hasAction):
		return desktop.MenuItem // ATK has one object for a submenu and its title.
	case n.inCombo && (r == desktop.MenuItem || r == desktop.ListItem || r == desktop.Cell):
		return desktop.Option
	case n.inCombo && r == desktop.Menu:
		return desktop.List
	case n.kind == roleIcon && n.up != nil && n.state(ctx).has(stateSelectable):
		return desktop.ListItem
	case n.kind == roleIcon && n.up != nil && n.up.kind.isField():
		return desktop.Button
	case n.kind == rolePushButton && n.quirks.classNames && n.wrapsButton(ctx):
		return desktop.Group
	case n.kind == rolePageTab && n.quirks.atk && !n.state(ctx).has(stateSensitive) && n.name(ctx) == "":
		return desktop.Group // It is the page of a notebook that shows no tabs.
	case n.isTick(ctx):
		return desktop.Checkbox
	case n.inPage:
		return n.roleInPage(ctx, r)
	default:
		return r
	}
}

func (n *node) roleInPage(ctx context.Context, r desktop.Role) desktop.Role {
	switch {
	case r == desktop.Text && n.isTextLeaf(ctx):
		return r
	case r == desktop.Text:
		return desktop.Group // Its text comes as children.
	case n.kind == roleToggleButton && n.attributes(ctx)["xml-roles"] == "switch":
		return desktop.Switch
	case n.kind == roleDateEditor:
		return desktop.Group // Its day, month and year are the fields.
	case r == desktop.Group && n.state(ctx).has(stateEditable) && n.state(ctx).has(stateFocusable) && n.has(ctx, hasText):
		return desktop.Textbox
	case r == desktop.ListItem && n.up.kind == roleListBox:
		return desktop.Option
	case r == desktop.ListItem && !n.state(ctx).has(stateFocusable|stateSelectable):
		return desktop.Group // It is a bullet point.
	default:
		return r
	}
}

// isTextLeaf tells a run of text from inline markup, which has the same role.
func (n *node) isTextLeaf(ctx context.Context) bool {
	return n.kind == roleStatic && n.quirks.textLeaves && n.name(ctx) != ""
}

// wrapsButton recognises GTK 4's menu button, whose child is the real button.
func (n *node) wrapsButton(ctx context.Context) bool {
	if s := n.state(ctx); s.has(stateFocusable) {
		return false
	}
	children := n.children(ctx)
	return len(children) > 0 && children[0].role(ctx).counterpart() == desktop.Button
}

func (n *node) flags(ctx context.Context, r desktop.Role) desktop.State {
	s := n.state(ctx)
	var flags desktop.State
	for _, f := range [...]struct {
		flag desktop.State
		on   bool
	}{
		{desktop.Disabled, !s.has(stateSensitive|stateEnabled) && r.Interactive()},
		{desktop.Focused, s.has(stateFocused) && n.mayHaveFocus(ctx)},
		{desktop.Active, s.has(stateActive) && n.address == n.frame && n.quirks.atk && !n.quirks.rolesChange},
		{desktop.Focusable, s.has(stateFocusable)},
		{desktop.Checked, s.has(stateChecked) && (r != desktop.Button || !s.has(stateExpandable)) || s.has(statePressed) && (n.kind == roleToggleButton || n.quirks.noShowing)},
		{desktop.Mixed, s.has(stateIndeterminate) && r.Interactive()},
		// Qt marks the current tab as focused.
		{desktop.Selected, s.has(stateSelected) || s.has(stateFocused) && r == desktop.Tab && !n.quirks.atk},
		{desktop.Expanded, s.has(stateExpanded)},
		{desktop.Collapsed, s.has(stateExpandable) && !s.has(stateExpanded) && r != desktop.Combobox},
		{desktop.Editable, s.has(stateEditable) && !s.has(stateReadOnly) && r != desktop.Group && r != desktop.Table},
		{desktop.Multiline, s.has(stateMultiline) && r == desktop.Textbox},
		{desktop.Paragraph, r == desktop.Textbox && n.isParagraph()},
	} {
		if f.on {
			flags |= f.flag
		}
	}
	return flags
}

// mayHaveFocus is false where Qt marks the current tab or item as focused while
// another widget has the keyboard, and where Writer leaves the mark on a paragraph
// that the caret has left.
func (n *node) mayHaveFocus(ctx context.Context) bool {
	if n.isParagraph() {
		from, _ := n.insertionRange(ctx)
		return from >= 0
	}
	if !n.quirks.clipsByArea || n.quirks.noShowing || n.kind != rolePageTab && !n.isItem(ctx) {
		return true
	}
	return n.up != nil && n.up.state(ctx).has(stateFocused)
}

// isParagraph reports whether n is a paragraph of a word processor's document.
func (n *node) isParagraph() bool {
	return (n.kind == roleParagraph || n.kind == roleHeading) && n.nearest(func(a *node) bool { return a.kind == roleDocumentText }) != nil
}

func (n *node) readValue(ctx context.Context, e *desktop.Element, full bool) {
	switch e.Role {
	case desktop.Textbox, desktop.Terminal:
		n.readField(ctx, e, full)
	case desktop.SpinButton:
		if n.has(ctx, hasText) {
			n.readField(ctx, e, full)
		}
		// The parts of Chromium's date fields have a number and no text.
		if e.Value != "" || e.State.Has(desktop.Password) || e.State.Has(desktop.Editable) && n.has(ctx, hasText) {
			return
		}
		fallthrough
	case desktop.Slider, desktop.ProgressBar:
		if number, ok := n.number(ctx); ok {
			e.Value = strconv.FormatFloat(number, 'f', -1, 32)
		}
	case desktop.Combobox:
		if e.State.Has(desktop.Editable) && n.has(ctx, hasText) {
			n.readField(ctx, e, full)
			return
		}
		e.Value = clean(n.option(ctx))
	case desktop.Document:
		if e.URL = n.url(ctx); n.loading(ctx, e.URL) {
			e.Value = stillLoading
		}
	default:
	}
}

// option returns what a combo box shows as chosen.
func (n *node) option(ctx context.Context) string {
	switch {
	case n.quirks.noShowing:
		// A row of libadwaita has its title first, and then a list of the one option.
		const depth = 12
		if list := n.firstList(ctx, depth); !list.none() {
			return list.firstLabel(ctx, depth)
		}
		return n.firstLabel(ctx, depth)
	case n.quirks.rolesChange:
		if selected := reply(n.object, askSelected, readAddresses).get(ctx); len(selected) > 0 {
			return n.object.object(selected[0]).name(ctx)
		}
		if label := n.firstLabel(ctx, 3); label != "" || !n.has(ctx, hasText) {
			return label
		}
		return strings.ReplaceAll(n.textRange(ctx, 0, min(n.count(ctx, askLength), maxShown)), "\ufffc", "")
	case n.quirks.comboNames && !n.quirks.atk:
		return n.name(ctx)
	default:
		return n.chosen(ctx).name(ctx)
	}
}

// firstLabel returns the first static text within depth levels below o.
func (o object) firstLabel(ctx context.Context, depth int) string {
	r := o.role(ctx)
	if r.counterpart() == desktop.Text {
		if o.quirks.noShowing && !o.mapped(ctx) {
			return ""
		}
		return o.name(ctx)
	}
	if depth == 0 || r == roleScrollPane || r.isMenu() {
		return ""
	}
	for _, child := range o.children(ctx) {
		if text := child.firstLabel(ctx, depth-1); text != "" {
			return text
		}
	}
	return ""
}

// firstList returns the first list within depth levels below o that is not in a popup.
func (o object) firstList(ctx context.Context, depth int) object {
	for _, child := range o.children(ctx) {
		switch r := child.role(ctx); {
		case r == roleList:
			return child
		case depth > 0 && (r == rolePanel || r == roleFiller) && !child.inPopupLayer(ctx):
			if list := child.firstList(ctx, depth-1); !list.none() {
				return list
			}
		}
	}
	return o.object(address{})
}

func (n *node) url(ctx context.Context) string {
	if n.kind != roleDocumentWeb {
		return ""
	}
	key := "DocURL"
	if n.quirks.textLeaves {
		key = "URI"
	}
	return text(ctx, n.call(documentInterface, "GetAttributeValue", "s", key))
}

// label returns the name of e, the element that n is being read into.
func (n *node) label(ctx context.Context, e *desktop.Element) string {
	control := e.Role.Interactive()
	if !control && n.up != nil && (n.kind.isLayout() || n.inPage && e.Role == desktop.Group && n.namedByContent()) {
		if !n.inPage || !e.State.Has(desktop.Focusable) {
			return ""
		}
	}
	if e.Role == desktop.Group && n.kind == rolePushButton {
		return ""
	}
	name := n.ownName(ctx, e.Role)
	if e.Role == desktop.Combobox && n.quirks.comboNames && name == e.Value {
		name = ""
	}
	switch {
	case name != "":
		return name
	case e.Role == desktop.Text && n.has(ctx, hasText):
		return clean(n.textRange(ctx, 0, min(n.count(ctx, askLength), maxShown)))
	case e.Role == desktop.Cell && !n.inPage:
		return n.cellName(ctx)
	case e.Role == desktop.ListItem && n.hasChildren(ctx):
		return "" // Its content says more than its tooltip.
	case control && !n.isItem(ctx) && n.kind != roleTableCell && e.Role != desktop.Cell:
		// The further lines of a tooltip explain, and do not name.
		first, _, _ := strings.Cut(plainText(clean(n.borrowedName(ctx, e.Role))), "\n")
		return first
	default:
		return ""
	}
}

func (n *node) namedByContent() bool {
	return n.kind == roleLabel || n.kind == roleStatic || n.kind == roleListItem
}

func (n *node) ownName(ctx context.Context, r desktop.Role) string {
	name := clean(n.name(ctx))
	if r == desktop.Text {
		return name
	}
	if n.quirks.classNames && n.up != nil {
		name = withoutClassName(name, r)
	}
	if r == desktop.Tab && n.quirks.textLeaves && !n.inPage {
		name = memoryUsage().ReplaceAllString(name, "")
	}
	return strings.TrimSpace(name)
}

// memoryUsage matches the ever-changing end of a Chromium tab's name.
var memoryUsage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(` [-–] [^-–]{1,40} [-–] [0-9.,]+\pZ?[KMG][Bo]$`)
})

// withoutClassName mends the names of GTK 4, which fall back on the class of the
// widget, and repeat a label after its form with a mnemonic.
func withoutClassName(name string, r desktop.Role) string {
	plain := strings.Replace(name, "_", "", 1)
	if half := len(plain) / 2; half > 0 && plain[half] == ' ' && plain[:half] == plain[half+1:] {
		return plain[:half]
	}
	humps := 0
	for i, c := range name {
		if c > unicode.MaxASCII || !unicode.IsLetter(c) || i == 0 && unicode.IsLower(c) {
			return name
		}
		if unicode.IsUpper(c) && i+1 < len(name) && unicode.IsLower(rune(name[i+1])) {
			humps++
		}
	}
	// "PayPal" may well be on a button, but hardly names a view.
	view := !r.Interactive() || r == desktop.Textbox || r == desktop.ListItem || r == desktop.Cell
	if humps >= 2 && (view || strings.HasPrefix(name, "Gtk") || strings.HasPrefix(name, "Adw")) {
		return ""
	}
	return name
}

// borrowedName finds words for a control that has no name of its own.
func (n *node) borrowedName(ctx context.Context, r desktop.Role) string {
	n.expect(askRelations, askDescription)
	for _, label := range n.labels(ctx) {
		// A field may be labelled by another one, whose name could be its content.
		if name := label.name(ctx); name != "" && label.role(ctx).counterpart() == desktop.Text {
			return strings.TrimSpace(name)
		}
	}
	if r == desktop.Textbox {
		if hint := n.placeholder(ctx); hint != "" {
			return hint
		}
	}
	if description := n.description(ctx); description != "" || n.inPage || n.up == nil {
		return description
	}
	// A tool item holds the tooltip of the button inside it.
	if (n.up.kind == rolePanel || n.up.kind == rolePushButton) && r == desktop.Button {
		return n.up.description(ctx)
	}
	return ""
}

// plainText takes the tags out of a tooltip in Qt's rich text.
func plainText(s string) string {
	if !strings.HasPrefix(s, "<") || !strings.Contains(s, "</") {
		return s
	}
	var words []string
	for part := range strings.SplitSeq(s, "<") {
		_, text, _ := strings.Cut(part, ">")
		words = append(words, strings.Fields(html.UnescapeString(text))...)
	}
	return strings.Join(words, " ")
}

func (n *node) placeholder(ctx context.Context) string {
	attributes := n.attributes(ctx)
	return cmp.Or(attributes["placeholder-text"], attributes["placeholder"])
}

func (n *node) hint(ctx context.Context) string {
	words := []string{n.placeholder(ctx)}
	attributes := n.attributes(ctx)
	for _, key := range [...]string{"autocomplete", "text-input-type", "html-input-name", "id"} {
		words = append(words, attributes[key])
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}
