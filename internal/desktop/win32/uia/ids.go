//go:build windows

package uia

import "deskhand/internal/desktop/win32/com"

const (
	classAutomation com.GUID = "e22ad333-b25f-460c-83d0-0581107395c9" // CLSID_CUIAutomation8
	iidAutomation   com.GUID = "34723aff-0c9d-49d0-9896-7ab52df8cd8a" // IID_IUIAutomation2
)

const (
	slotFromHandle        = 6  // IUIAutomation2::ElementFromHandle
	slotNewWalker         = 13 // IUIAutomation2::CreateTreeWalker
	slotNewRequest        = 20 // IUIAutomation2::CreateCacheRequest
	slotPropertyCondition = 23 // IUIAutomation2::CreatePropertyCondition
	slotNotCondition      = 31 // IUIAutomation2::CreateNotCondition
	slotAutoSetFocus      = 59 // IUIAutomation2::put_AutoSetFocus
	slotConnectTimeout    = 61 // IUIAutomation2::put_ConnectionTimeout
	slotCallTimeout       = 63 // IUIAutomation2::put_TransactionTimeout
	slotAddProperty       = 3  // IUIAutomationCacheRequest::AddProperty
	slotSetScope          = 7  // IUIAutomationCacheRequest::put_TreeScope
	slotNormalize         = 14 // IUIAutomationTreeWalker::NormalizeElementBuildCache
	slotSetFocus          = 3  // IUIAutomationElement::SetFocus
	slotBuildCache        = 9  // IUIAutomationElement::BuildUpdatedCache
	slotCachedProperty    = 13 // IUIAutomationElement::GetCachedPropertyValueEx
	slotPattern           = 14 // IUIAutomationElement::GetCurrentPatternAs
	slotCachedChildren    = 19 // IUIAutomationElement::GetCachedChildren
	slotLength            = 3  // IUIAutomationElementArray::get_Length IUIAutomationTextRangeArray::get_Length
	slotItem              = 4  // IUIAutomationElementArray::GetElement IUIAutomationTextRangeArray::GetElement
	slotInvoke            = 3  // IUIAutomationInvokePattern::Invoke
	slotToggle            = 3  // IUIAutomationTogglePattern::Toggle
	slotExpand            = 3  // IUIAutomationExpandCollapsePattern::Expand
	slotCollapse          = 4  // IUIAutomationExpandCollapsePattern::Collapse
	slotSelect            = 3  // IUIAutomationSelectionItemPattern::Select
	slotReveal            = 3  // IUIAutomationScrollItemPattern::ScrollIntoView
	slotSetValue          = 3  // IUIAutomationValuePattern::SetValue IUIAutomationRangeValuePattern::SetValue
	slotDefaultAction     = 4  // IUIAutomationLegacyIAccessiblePattern::DoDefaultAction
	slotLegacySetValue    = 5  // IUIAutomationLegacyIAccessiblePattern::SetValue
	slotSelection         = 5  // IUIAutomationTextPattern::GetSelection
	slotVisibleRanges     = 6  // IUIAutomationTextPattern::GetVisibleRanges
	slotDocumentRange     = 7  // IUIAutomationTextPattern::get_DocumentRange
	slotText              = 12 // IUIAutomationTextRange::GetText
	slotMoveEndpoint      = 15 // IUIAutomationTextRange::MoveEndpointByRange
)

const (
	scopeElement  = 1 // TreeScope_Element
	scopeSubtree  = 7 // TreeScope_Subtree
	endpointStart = 0 // TextPatternRangeEndpoint_Start
	endpointEnd   = 1 // TextPatternRangeEndpoint_End
	toggleOn      = 1 // ToggleState_On
	toggleMixed   = 2 // ToggleState_Indeterminate
	collapsed     = 0 // ExpandCollapseState_Collapsed
	leafNode      = 3 // ExpandCollapseState_LeafNode

	headingNone = 80050 // It is HeadingLevel_None, which the headers lack.
)

const (
	errNotEnabled   com.HResult = 0x80040200 // UIA_E_ELEMENTNOTENABLED
	errNotAvailable com.HResult = 0x80040201 // UIA_E_ELEMENTNOTAVAILABLE
	errTimeout      com.HResult = 0x80131505 // UIA_E_TIMEOUT
)

const (
	propRuntimeID     = 30000 // UIA_RuntimeIdPropertyId
	propBounds        = 30001 // UIA_BoundingRectanglePropertyId
	propType          = 30003 // UIA_ControlTypePropertyId
	propName          = 30005 // UIA_NamePropertyId
	propFocused       = 30008 // UIA_HasKeyboardFocusPropertyId
	propFocusable     = 30009 // UIA_IsKeyboardFocusablePropertyId
	propEnabled       = 30010 // UIA_IsEnabledPropertyId
	propAutomationID  = 30011 // UIA_AutomationIdPropertyId
	propClass         = 30012 // UIA_ClassNamePropertyId
	propHelp          = 30013 // UIA_HelpTextPropertyId
	propPassword      = 30019 // UIA_IsPasswordPropertyId
	propWindow        = 30020 // UIA_NativeWindowHandlePropertyId
	propOffscreen     = 30022 // UIA_IsOffscreenPropertyId
	propCanInvoke     = 30031 // UIA_IsInvokePatternAvailablePropertyId
	propCanReveal     = 30035 // UIA_IsScrollItemPatternAvailablePropertyId
	propHasText       = 30040 // UIA_IsTextPatternAvailablePropertyId
	propValue         = 30045 // UIA_ValueValuePropertyId
	propReadOnly      = 30046 // UIA_ValueIsReadOnlyPropertyId
	propNumber        = 30047 // UIA_RangeValueValuePropertyId
	propNumberFixed   = 30048 // UIA_RangeValueIsReadOnlyPropertyId
	propRow           = 30064 // UIA_GridItemRowPropertyId
	propExpansion     = 30070 // UIA_ExpandCollapseExpandCollapseStatePropertyId
	propSelected      = 30079 // UIA_SelectionItemIsSelectedPropertyId
	propToggle        = 30086 // UIA_ToggleToggleStatePropertyId
	propDefaultAction = 30100 // UIA_LegacyIAccessibleDefaultActionPropertyId
	propHeading       = 30173 // UIA_HeadingLevelPropertyId
)

const (
	typeButton      = 50000 // UIA_ButtonControlTypeId
	typeCheckBox    = 50002 // UIA_CheckBoxControlTypeId
	typeComboBox    = 50003 // UIA_ComboBoxControlTypeId
	typeEdit        = 50004 // UIA_EditControlTypeId
	typeHyperlink   = 50005 // UIA_HyperlinkControlTypeId
	typeImage       = 50006 // UIA_ImageControlTypeId
	typeListItem    = 50007 // UIA_ListItemControlTypeId
	typeList        = 50008 // UIA_ListControlTypeId
	typeMenu        = 50009 // UIA_MenuControlTypeId
	typeMenuBar     = 50010 // UIA_MenuBarControlTypeId
	typeMenuItem    = 50011 // UIA_MenuItemControlTypeId
	typeProgressBar = 50012 // UIA_ProgressBarControlTypeId
	typeRadioButton = 50013 // UIA_RadioButtonControlTypeId
	typeScrollBar   = 50014 // UIA_ScrollBarControlTypeId
	typeSlider      = 50015 // UIA_SliderControlTypeId
	typeSpinner     = 50016 // UIA_SpinnerControlTypeId
	typeStatusBar   = 50017 // UIA_StatusBarControlTypeId
	typeTab         = 50018 // UIA_TabControlTypeId
	typeTabItem     = 50019 // UIA_TabItemControlTypeId
	typeText        = 50020 // UIA_TextControlTypeId
	typeToolBar     = 50021 // UIA_ToolBarControlTypeId
	typeTree        = 50023 // UIA_TreeControlTypeId
	typeTreeItem    = 50024 // UIA_TreeItemControlTypeId
	typeDataGrid    = 50028 // UIA_DataGridControlTypeId
	typeDataItem    = 50029 // UIA_DataItemControlTypeId
	typeDocument    = 50030 // UIA_DocumentControlTypeId
	typeSplitButton = 50031 // UIA_SplitButtonControlTypeId
	typeWindow      = 50032 // UIA_WindowControlTypeId
	typeHeaderItem  = 50035 // UIA_HeaderItemControlTypeId
	typeTable       = 50036 // UIA_TableControlTypeId
	typeTitleBar    = 50037 // UIA_TitleBarControlTypeId
	typeSeparator   = 50038 // UIA_SeparatorControlTypeId
	typeAppBar      = 50040 // UIA_AppBarControlTypeId
)

const (
	patternInvoke     = 10000 // UIA_InvokePatternId
	patternValue      = 10002 // UIA_ValuePatternId
	patternRange      = 10003 // UIA_RangeValuePatternId
	patternExpand     = 10005 // UIA_ExpandCollapsePatternId
	patternSelectItem = 10010 // UIA_SelectionItemPatternId
	patternText       = 10014 // UIA_TextPatternId
	patternToggle     = 10015 // UIA_TogglePatternId
	patternScrollItem = 10017 // UIA_ScrollItemPatternId
	patternLegacy     = 10018 // UIA_LegacyIAccessiblePatternId
)

var patternInterfaces = map[int]com.GUID{
	patternInvoke:     "fb377fbe-8ea6-46d5-9c73-6499642d3059", // IID_IUIAutomationInvokePattern
	patternValue:      "a94cd8b1-0844-4cd6-9d2d-640537ab39e9", // IID_IUIAutomationValuePattern
	patternRange:      "59213f4f-7346-49e5-b120-80555987a148", // IID_IUIAutomationRangeValuePattern
	patternExpand:     "619be086-1f4e-4ee4-bafa-210128738730", // IID_IUIAutomationExpandCollapsePattern
	patternSelectItem: "a8efa66a-0fda-421a-9194-38021f3578ea", // IID_IUIAutomationSelectionItemPattern
	patternText:       "32eba289-3583-42c9-9c59-3b6d9a1e9b6a", // IID_IUIAutomationTextPattern
	patternToggle:     "94cf8058-9b8d-4ab9-8bfd-4cd0a33c8c70", // IID_IUIAutomationTogglePattern
	patternScrollItem: "b488300f-d015-4f19-9c29-bb595e3645ef", // IID_IUIAutomationScrollItemPattern
	patternLegacy:     "828055ad-355b-4435-86d5-3b51c14a9b1b", // IID_IUIAutomationLegacyIAccessiblePattern
}
