//go:build windows

package controls

import (
	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/shape"
	"deskhand/internal/desktop/win32/winapi"
)

func (c control) buttonType() uint32 { return c.style & winapi.BSTypeMask }

func (c control) describeButton(e *desktop.Element) {
	e.Name = shape.Label(c.text())
	switch c.buttonType() {
	case winapi.BSGroupBox:
		return
	case winapi.BSCheckbox, winapi.BSAutoCheckbox, winapi.BS3State, winapi.BSAuto3State:
		e.Role = desktop.Checkbox
	case winapi.BSRadioButton, winapi.BSAutoRadioButton:
		e.Role = desktop.Radio
	default:
		e.Role = desktop.Button
	}
	e.Actions = desktop.Press
	switch c.send(winapi.BMGetCheck, 0, 0) {
	case winapi.BSTChecked:
		e.State |= desktop.Checked
	case winapi.BSTIndeterminate:
		e.State |= desktop.Mixed
	}
}

// press does what the button does once it has been clicked. BM_CLICK would also
// take the focus, and may fail in a window that is not active.
func (c control) press() error {
	switch checked := uintptr(c.send(winapi.BMGetCheck, 0, 0)); c.buttonType() {
	case winapi.BSAutoCheckbox:
		c.send(winapi.BMSetCheck, (checked+1)%2, 0)
	case winapi.BSAuto3State:
		c.send(winapi.BMSetCheck, (checked+1)%3, 0)
	case winapi.BSAutoRadioButton:
		for _, other := range c.group() {
			if other.kind == button && other.buttonType() == winapi.BSAutoRadioButton {
				other.send(winapi.BMSetCheck, 0, 0)
			}
		}
		c.send(winapi.BMSetCheck, winapi.BSTChecked, 0)
	}
	if err := c.sender.Err(); err != nil {
		return err
	}
	const clicked = 0 // BN_CLICKED
	return c.notify(clicked)
}

// group returns the siblings from the start of c's group to that of the next.
func (c control) group() []control {
	var group []control
	found := false
	for _, h := range c.Parent().Children() {
		sibling := c.at(h)
		if sibling.style&winapi.WSGroup != 0 {
			if found {
				break
			}
			group = nil
		}
		group, found = append(group, sibling), found || h == c.HWND
	}
	return group
}
