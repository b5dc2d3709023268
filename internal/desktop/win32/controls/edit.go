//go:build windows

package controls

import (
	"strings"
	"unsafe"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/shape"
	"deskhand/internal/desktop/win32/winapi"
)

func (c control) describeEdit(e *desktop.Element, limit int) {
	e.Role, e.Name = desktop.Textbox, c.label()
	if c.style&winapi.ESMultiline != 0 {
		e.State |= desktop.Multiline
	}
	if c.style&winapi.ESReadOnly == 0 {
		e.State |= desktop.Editable
		e.Actions = desktop.SetValue | desktop.Insert
	}
	if c.style&winapi.ESPassword != 0 || c.send(winapi.EMGetPasswordChar, 0, 0) != 0 {
		e.State |= desktop.Password
		return
	}
	text := c.units(limit)
	shape.SetValue(e, winapi.String(text), limit)
	var start, end uint32
	c.send(winapi.EMGetSel, uintptr(unsafe.Pointer(&start)), uintptr(unsafe.Pointer(&end)))
	if c.kind == richEdit {
		// Its positions count a line's end once, although its text has two characters there.
		text = winapi.Units(shape.Lines(winapi.String(text)))
	}
	if start <= end && int(end) <= len(text) && !e.State.Has(desktop.Partial) {
		e.Caret, e.End = shape.Offset(text, int(start)), shape.Offset(text, int(end))
		e.Selection = string([]rune(e.Value)[e.Caret:e.End])
	}
}

// insert replaces the selection as typing would: it can be undone, and the app
// hears of it. WM_SETTEXT does neither.
func (c control) insert(text string) {
	const canUndo = 1
	text = strings.ReplaceAll(shape.Lines(text), "\n", "\r\n")
	c.send(winapi.EMReplaceSel, canUndo, uintptr(unsafe.Pointer(winapi.Wide(text))))
}
