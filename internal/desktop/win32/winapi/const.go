package winapi

// Window messages.
const (
	WMNull          = 0x0000
	WMActivate      = 0x0006
	WMSetFocus      = 0x0007
	WMGetText       = 0x000D
	WMGetTextLength = 0x000E
	WMNCHitTest     = 0x0084
	WMKeyDown       = 0x0100
	WMKeyUp         = 0x0101
	WMChar          = 0x0102
	WMCommand       = 0x0111
	WMHScroll       = 0x0114
	WMVScroll       = 0x0115
	WMInitMenu      = 0x0116
	WMInitMenuPopup = 0x0117
	WMMenuCommand   = 0x0126
	WMMouseMove     = 0x0200
	WMLButtonDown   = 0x0201
	WMLButtonUp     = 0x0202
	WMLButtonDblClk = 0x0203
	WMRButtonDown   = 0x0204
	WMRButtonUp     = 0x0205
	WMRButtonDblClk = 0x0206
	WMMButtonDown   = 0x0207
	WMMButtonUp     = 0x0208
	WMMButtonDblClk = 0x0209
	WMMouseWheel    = 0x020A
	WMMouseHWheel   = 0x020E
	WMHotkey        = 0x0312
	WMApp           = 0x8000
)

// Arguments and results of messages.
const (
	WAActive        = 1
	HTTransparent   = -1
	HTClient        = 1
	MKLButton       = 0x01
	MKRButton       = 0x02
	MKShift         = 0x04
	MKControl       = 0x08
	MKMButton       = 0x10
	WheelDelta      = 120
	SMTOAbortIfHung = 0x02
	SMTOErrorOnExit = 0x20
)

// Window styles.
const (
	WSTabStop       = 0x00010000
	WSGroup         = 0x00020000
	WSThickFrame    = 0x00040000
	WSSysMenu       = 0x00080000
	WSCaption       = 0x00C00000
	WSDisabled      = 0x08000000
	WSVisible       = 0x10000000
	WSChild         = 0x40000000
	WSPopup         = 0x80000000
	WSExTopmost     = 0x00000008
	WSExTransparent = 0x00000020
	WSExToolWindow  = 0x00000080
	WSExAppWindow   = 0x00040000
	WSExLayered     = 0x00080000
	WSExNoActivate  = 0x08000000
	CSDblClks       = 0x0008
)

// Indexes and flags of window functions.
const (
	GWLStyle      = -16
	GWLExStyle    = -20
	GCLStyle      = -26
	GAParent      = 1
	GARoot        = 2
	GWHWndNext    = 2
	GWHWndPrev    = 3
	GWOwner       = 4
	GWChild       = 5
	SWPNoSize     = 0x01
	SWPNoMove     = 0x02
	SWPNoActivate = 0x10
	SWPShowWindow = 0x40
	RDWInvalidate = 0x01
	RDWNoChildren = 0x40
	ULWAlpha      = 2
	ACSrcAlpha    = 1
	ComplexRegion = 3
	SrcCopy       = 0x00CC0020

	PWRenderFullContent = 2
	DesktopReadObjects  = 1
	UOIName             = 2

	SMCXScreen        = 0
	SMCYScreen        = 1
	SMSwapButton      = 23
	SMCXDoubleClk     = 36
	SMCYDoubleClk     = 37
	SMXVirtualScreen  = 76
	SMYVirtualScreen  = 77
	SMCXVirtualScreen = 78
	SMCYVirtualScreen = 79
)

// Real input and hot keys.
const (
	InputMouse             = 0
	InputKeyboard          = 1
	KeyEventFExtendedKey   = 1
	KeyEventFKeyUp         = 2
	KeyEventFUnicode       = 4
	MouseEventFMove        = 0x0001
	MouseEventFLeftDown    = 0x0002
	MouseEventFLeftUp      = 0x0004
	MouseEventFRightDown   = 0x0008
	MouseEventFRightUp     = 0x0010
	MouseEventFMiddleDown  = 0x0020
	MouseEventFMiddleUp    = 0x0040
	MouseEventFWheel       = 0x0800
	MouseEventFHWheel      = 0x1000
	MouseEventFVirtualDesk = 0x4000
	MouseEventFAbsolute    = 0x8000
	ModAlt                 = 1
	ModControl             = 2
	ModShift               = 4
	ModWin                 = 8
	ModNoRepeat            = 0x4000
)

// Accessibility events and objects.
const (
	EventSystemForeground     = 0x0003
	EventSystemMinimizeStart  = 0x0016
	EventSystemMinimizeEnd    = 0x0017
	EventObjectCreate         = 0x8000
	EventObjectDestroy        = 0x8001
	EventObjectShow           = 0x8002
	EventObjectHide           = 0x8003
	EventObjectLocationChange = 0x800B
	EventObjectNameChange     = 0x800C
	EventObjectValueChange    = 0x800E
	EventObjectCloaked        = 0x8017
	EventObjectUncloaked      = 0x8018
	EventObjectEnd            = 0x80FF
	ObjIDWindow               = 0
	ObjIDClient               = -4
	ObjIDCursor               = -9
)

// Buttons and static controls.
const (
	BMGetCheck        = 0x00F0
	BMSetCheck        = 0x00F1
	BSTypeMask        = 0x0F
	BSCheckbox        = 2
	BSAutoCheckbox    = 3
	BSRadioButton     = 4
	BS3State          = 5
	BSAuto3State      = 6
	BSGroupBox        = 7
	BSAutoRadioButton = 9
	BSTChecked        = 1
	BSTIndeterminate  = 2
	SSTypeMask        = 0x1F
	SSIcon            = 3
	SSBitmap          = 0x0E
	SSNoPrefix        = 0x80
)

// Edit controls.
const (
	EMGetSel          = 0x00B0
	EMSetSel          = 0x00B1
	EMReplaceSel      = 0x00C2
	EMGetPasswordChar = 0x00D2
	ESMultiline       = 0x0004
	ESPassword        = 0x0020
	ESAutoHScroll     = 0x0080
	ESReadOnly        = 0x0800
	ENChange          = 0x0300
)

// List boxes and combo boxes.
const (
	LBSetSel             = 0x0185
	LBSetCurSel          = 0x0186
	LBGetSel             = 0x0187
	LBGetText            = 0x0189
	LBGetTextLen         = 0x018A
	LBGetCount           = 0x018B
	LBGetTopIndex        = 0x018E
	LBSetTopIndex        = 0x0197
	LBGetItemRect        = 0x0198
	LBGetItemHeight      = 0x01A1
	LBNSelChange         = 1
	LBSMultipleSel       = 0x0008
	LBSOwnerDrawFixed    = 0x0010
	LBSOwnerDrawVariable = 0x0020
	LBSHasStrings        = 0x0040
	LBSExtendedSel       = 0x0800
	CBGetCount           = 0x0146
	CBGetCurSel          = 0x0147
	CBGetLBText          = 0x0148
	CBGetLBTextLen       = 0x0149
	CBSetCurSel          = 0x014E
	CBShowDropDown       = 0x014F
	CBGetDroppedState    = 0x0157
	CBNSelChange         = 1
	CBNSelEndOK          = 9
	CBSHasStrings        = 0x0200
)

// Trackbars and progress bars.
const (
	TBMGetPos       = 0x0400
	TBMGetRangeMin  = 0x0401
	TBMGetRangeMax  = 0x0402
	TBMSetPos       = 0x0405
	TBSVert         = 0x0002
	TBThumbPosition = 4
	TBEndTrack      = 8
	PBMGetPos       = 0x0408
)

// Menus.
const (
	MIMStyle       = 0x0010
	MNSNotifyByPos = 0x08000000
	MIIMState      = 0x0001
	MIIMID         = 0x0002
	MIIMSubmenu    = 0x0004
	MIIMString     = 0x0040
	MIIMFType      = 0x0100
	MFTSeparator   = 0x0800
	MFSDisabled    = 0x0003
	MFSChecked     = 0x0008
)
