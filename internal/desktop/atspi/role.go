package atspi

import "deskhand/internal/desktop"

// A role is an AT-SPI role. Zero stands for an object that is gone.
type role uint32

const (
	roleAcceleratorLabel role = 1
	roleAlert            role = 2
	roleAnimation        role = 3
	roleCanvas           role = 6
	roleCheckBox         role = 7
	roleCheckMenuItem    role = 8
	roleColumnHeader     role = 10
	roleComboBox         role = 11
	roleDateEditor       role = 12
	roleDial             role = 15
	roleDialog           role = 16
	roleDirectoryPane    role = 17
	roleDrawingArea      role = 18
	roleFileChooser      role = 19
	roleFiller           role = 20
	roleFrame            role = 23
	roleIcon             role = 26
	roleImage            role = 27
	roleLabel            role = 29
	roleLayeredPane      role = 30
	roleList             role = 31
	roleListItem         role = 32
	roleMenu             role = 33
	roleMenuBar          role = 34
	roleMenuItem         role = 35
	rolePageTab          role = 37
	rolePageTabList      role = 38
	rolePanel            role = 39
	rolePassword         role = 40
	rolePopupMenu        role = 41
	roleProgressBar      role = 42
	rolePushButton       role = 43
	roleRadioButton      role = 44
	roleRadioMenuItem    role = 45
	roleRootPane         role = 46
	roleRowHeader        role = 47
	roleScrollBar        role = 48
	roleScrollPane       role = 49
	roleSeparator        role = 50
	roleSlider           role = 51
	roleSpinButton       role = 52
	roleSplitPane        role = 53
	roleStatusBar        role = 54
	roleTable            role = 55
	roleTableCell        role = 56
	roleTableColumn      role = 57
	roleTableRowHeader   role = 58
	roleTerminal         role = 60
	roleText             role = 61
	roleToggleButton     role = 62
	roleToolBar          role = 63
	roleToolTip          role = 64
	roleTree             role = 65
	roleTreeTable        role = 66
	roleViewport         role = 68
	roleWindow           role = 69
	roleParagraph        role = 73
	roleApplication      role = 75
	roleEditBar          role = 77
	roleEntry            role = 79
	roleDocumentFrame    role = 82
	roleHeading          role = 83
	roleSection          role = 85
	roleLink             role = 88
	roleTableRow         role = 90
	roleTreeItem         role = 91
	roleSpreadsheet      role = 92
	rolePresentation     role = 93
	roleDocumentText     role = 94
	roleDocumentWeb      role = 95
	roleDocumentEmail    role = 96
	roleListBox          role = 98
	roleNotification     role = 101
	roleInfoBar          role = 102
	roleLevelBar         role = 103
	roleStatic           role = 116
	roleDescriptionList  role = 121
	roleMenuButton       role = 129
	roleSwitch           role = 130
)

var counterparts = [...]desktop.Role{
	roleAlert: desktop.Alert, roleNotification: desktop.Alert, roleInfoBar: desktop.Alert,
	rolePushButton: desktop.Button, roleToggleButton: desktop.Button, roleMenuButton: desktop.Button,
	roleCanvas: desktop.Canvas, roleDrawingArea: desktop.Canvas,
	roleTableCell: desktop.Cell, roleRowHeader: desktop.Cell, roleTableRowHeader: desktop.Cell,
	roleCheckBox:     desktop.Checkbox,
	roleColumnHeader: desktop.Column, roleTableColumn: desktop.Column,
	roleComboBox: desktop.Combobox,
	roleDialog:   desktop.Dialog, roleFileChooser: desktop.Dialog,
	roleDocumentFrame: desktop.Document, roleSpreadsheet: desktop.Document, rolePresentation: desktop.Document,
	roleDocumentText: desktop.Document, roleDocumentWeb: desktop.Document, roleDocumentEmail: desktop.Document,
	roleHeading: desktop.Heading,
	roleImage:   desktop.Image, roleIcon: desktop.Image, roleAnimation: desktop.Image,
	roleLink: desktop.Link,
	roleList: desktop.List, roleListBox: desktop.List, roleDescriptionList: desktop.List,
	roleListItem: desktop.ListItem,
	roleMenu:     desktop.Menu, rolePopupMenu: desktop.Menu,
	roleMenuBar:  desktop.MenuBar,
	roleMenuItem: desktop.MenuItem, roleCheckMenuItem: desktop.MenuItem, roleRadioMenuItem: desktop.MenuItem,
	roleProgressBar: desktop.ProgressBar, roleLevelBar: desktop.ProgressBar,
	roleRadioButton: desktop.Radio,
	roleTableRow:    desktop.Row,
	roleScrollBar:   desktop.Scrollbar,
	roleSeparator:   desktop.Separator,
	roleSlider:      desktop.Slider, roleDial: desktop.Slider,
	roleSpinButton:  desktop.SpinButton,
	roleStatusBar:   desktop.Status,
	roleSwitch:      desktop.Switch,
	rolePageTab:     desktop.Tab,
	rolePageTabList: desktop.TabList,
	roleTable:       desktop.Table,
	roleTerminal:    desktop.Terminal,
	roleLabel:       desktop.Text, roleStatic: desktop.Text, roleAcceleratorLabel: desktop.Text,
	roleText: desktop.Textbox, roleEntry: desktop.Textbox, rolePassword: desktop.Textbox,
	roleEditBar: desktop.Textbox, roleDateEditor: desktop.Textbox,
	roleToolBar: desktop.Toolbar,
	roleTree:    desktop.Tree, roleTreeTable: desktop.Tree,
	roleTreeItem: desktop.TreeItem,
}

// counterpart is the role that r has where its surroundings say nothing else.
func (r role) counterpart() desktop.Role {
	if int(r) < len(counterparts) && counterparts[r] != "" {
		return counterparts[r]
	}
	return desktop.Group
}

func (r role) isField() bool { return r.counterpart() == desktop.Textbox }

func (r role) isMenu() bool { return r == roleMenu || r == rolePopupMenu }

// isLayout reports whether r only arranges other objects, so that its name is
// not worth a call.
func (r role) isLayout() bool {
	switch r {
	case roleFiller, roleViewport, roleScrollPane, roleSplitPane, roleLayeredPane, roleRootPane,
		roleSection, roleParagraph, roleTableRow, rolePageTabList, roleSeparator:
		return true
	default:
		return false
	}
}
