//go:build windows

package controls

import (
	"fmt"
	"strconv"
	"strings"
	"unsafe"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/shape"
	"deskhand/internal/desktop/win32/winapi"
)

// Prefix starts every ref of this package.
const Prefix = "win:"

type kind uint8

const (
	unknown kind = iota
	button
	static
	edit
	richEdit
	comboBox
	listBox
	trackbar
	progress
	statusBar
)

var kinds = map[string]kind{
	"button": button, "static": static, "edit": edit, "tedit": edit, "tmemo": edit, "combobox": comboBox, "listbox": listBox,
	"msctls_trackbar32": trackbar, "msctls_progress32": progress, "msctls_statusbar32": statusBar,
}

func kindOf(h winapi.HWND) kind {
	switch class := strings.ToLower(h.Class()); {
	case strings.HasPrefix(class, "richedit"), strings.HasPrefix(class, "windowsforms10.richedit"):
		return richEdit
	case strings.HasPrefix(class, "windowsforms10.edit."), strings.EqualFold(h.BaseClass(), "edit"):
		return edit
	default:
		return kinds[class]
	}
}

// Ref returns the ref of a control, and whether this package knows its class.
func Ref(h winapi.HWND) (desktop.Ref, bool) {
	return desktop.Ref(fmt.Sprint(Prefix, uintptr(h))), kindOf(h) != unknown
}

// A control is one window, for the length of one call.
type control struct {
	winapi.HWND
	kind   kind
	style  uint32
	scope  winapi.Scope
	sender *winapi.Sender
}

func newControl(s *winapi.Sender, scope winapi.Scope, h winapi.HWND) control {
	return control{HWND: h, kind: kindOf(h), style: h.Style(), scope: scope, sender: s}
}

func (c control) at(h winapi.HWND) control { return newControl(c.sender, c.scope, h) }

//go:uintptrescapes
func (c control) send(message uint32, wParam, lParam uintptr) int {
	return c.sender.Send(c.HWND, message, wParam, lParam)
}

// units returns enough of the control's text for a cut at limit runes to be noticed.
func (c control) units(limit int) []uint16 {
	text := make([]uint16, max(0, min(c.send(winapi.WMGetTextLength, 0, 0), 2*limit+1))+1)
	n := c.send(winapi.WMGetText, uintptr(len(text)), uintptr(unsafe.Pointer(&text[0])))
	return text[:max(0, min(n, len(text)-1))]
}

func (c control) text() string { return winapi.String(c.units(shape.TreeValue)) }

// label returns the text of the static control just before a field, which is
// how a dialog names its fields.
func (c control) label() string {
	if parent := c.at(c.Parent()); parent.kind == comboBox || parent.Class() == "ComboBoxEx32" {
		return parent.label()
	}
	if before := c.at(c.Related(winapi.GWHWndPrev)); before.kind == static && before.Visible() {
		var e desktop.Element
		before.describeStatic(&e)
		return e.Name
	}
	return ""
}

func (c control) element(limit int) *desktop.Element {
	ref, _ := Ref(c.HWND)
	e := &desktop.Element{Ref: ref, Role: desktop.Group, Bounds: c.scope.Local(c.Rect()), Caret: -1, End: -1}
	if c.HWND == c.scope.Window {
		e.Role, e.Name = desktop.Frame, c.Title()
		return e
	}
	switch c.kind {
	case button:
		c.describeButton(e)
	case edit, richEdit:
		c.describeEdit(e, limit)
	case static:
		c.describeStatic(e)
	case comboBox:
		c.describeComboBox(e)
	case listBox:
		e.Role, e.Name = desktop.List, c.label()
	case trackbar:
		e.Role, e.Name, e.Value = desktop.Slider, c.label(), strconv.Itoa(c.send(winapi.TBMGetPos, 0, 0))
		e.Actions = desktop.SetValue
	case progress:
		e.Role, e.Name, e.Value = desktop.ProgressBar, c.label(), strconv.Itoa(c.send(winapi.PBMGetPos, 0, 0))
	case statusBar:
		e.Role, e.Name = desktop.Status, c.text()
	case unknown:
	}
	if e.Role.Interactive() || e.Role == desktop.List {
		e.State |= desktop.Focusable
		e.Actions |= desktop.Focus
	}
	if c.HWND == c.scope.Focus {
		e.State |= desktop.Focused
	}
	c.disable(e)
	return e
}

func (c control) describeStatic(e *desktop.Element) {
	// A picture answers with its handle where the text would be.
	if shows := c.style & winapi.SSTypeMask; shows == winapi.SSIcon || shows == winapi.SSBitmap {
		e.Role = desktop.Image
		return
	}
	e.Role, e.Name = desktop.Text, shape.Lines(c.text())
	if c.style&winapi.SSNoPrefix == 0 && !strings.Contains(e.Name, "\t") {
		e.Name = shape.Label(e.Name)
	}
}

// disable marks e if its control takes no input. A message would get past that,
// and past a modal dialog, which disables its owner.
func (c control) disable(e *desktop.Element) {
	if !c.Enabled() {
		e.State |= desktop.Disabled
		e.Actions = 0
	}
}

// notify tells the parent what a control tells it after the person's input. It
// is posted, because the handler may open a modal dialog.
func (c control) notify(code int) error {
	id := winapi.GetDlgCtrlID.Int(uintptr(c.HWND))
	return winapi.Refusal(c.Parent().Post(winapi.WMCommand, winapi.Words(id, code), uintptr(c.HWND)))
}

func (c control) setNumber(text string) error {
	low, high := c.send(winapi.TBMGetRangeMin, 0, 0), c.send(winapi.TBMGetRangeMax, 0, 0)
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || n < low || n > high {
		return desktop.InvalidArguments.Errorf("the slider takes a whole number from %d to %d. Give one of those", low, high)
	}
	c.send(winapi.TBMSetPos, 1, uintptr(n))
	var message uint32 = winapi.WMHScroll
	if c.style&winapi.TBSVert != 0 {
		message = winapi.WMVScroll
	}
	for _, code := range []int{winapi.TBThumbPosition, winapi.TBEndTrack} {
		c.at(c.Parent()).send(message, winapi.Words(code, n), uintptr(c.HWND))
	}
	return nil
}
