/* The elements that the fake of UI Automation shows in any window. */

enum {
  DISABLED = 1 << 0,
  OFFSCREEN = 1 << 1,
  PASSWORD = 1 << 2,
  READ_ONLY = 1 << 3,
  ON = 1 << 4, /* toggled, selected or expanded */
  GONE = 1 << 5,
  NO_ID = 1 << 6,
  OTHER_WINDOW = 1 << 7,
  HEADING = 1 << 8,
  INVOKE = 1 << 9,
  TOGGLE = 1 << 10,
  SELECT = 1 << 11,
  EXPAND = 1 << 12,
  RANGE = 1 << 13,
  REVEAL = 1 << 14,
  LEGACY = 1 << 15,
  CELL = 1 << 16,
};

typedef struct {
  int depth, type;
  const wchar_t *name;
  int flags;
  const wchar_t *value, *text, *id, *class; /* the first two give it their pattern */
  double number;                            /* of a range, or a cell's row */
  int from, to;                             /* the selection in its text */
} Node;

static const Node scene[] = {
    {0, UIA_WindowControlTypeId, L"Scene"},
    {1, UIA_TitleBarControlTypeId, L""},
    {2, UIA_MenuBarControlTypeId, L"System", .id = L"MenuBar"},
    {2, UIA_ButtonControlTypeId, L"Close", INVOKE},
    {1, UIA_MenuBarControlTypeId, L"Application", .id = L"MenuBar"},
    {1, UIA_ButtonControlTypeId, L"Säve 🙂", INVOKE},
    {1, UIA_ButtonControlTypeId, L"Off", INVOKE | DISABLED},
    {1, UIA_ButtonControlTypeId, L"Old", LEGACY},
    {1, UIA_ButtonControlTypeId, L"Anonymous", INVOKE | NO_ID},
    {1, UIA_CheckBoxControlTypeId, L"Paid", TOGGLE},
    {1, UIA_RadioButtonControlTypeId, L"Large", SELECT},
    {1, UIA_SliderControlTypeId, L"Volume", RANGE, .number = 2.5},
    {1, UIA_EditControlTypeId, L"Name", 0, L"Ada", .id = L"customer"},
    {1, UIA_EditControlTypeId, L"Password", PASSWORD, L"hunter2", L"hunter2"},
    {2, UIA_TextControlTypeId, L"hunter2"},
    {1, UIA_EditControlTypeId, L"Notes", 0, NULL, L"🙂 one\r\ntwo three", .from = 8, .to = 11},
    {1, UIA_TextControlTypeId, L"Shell", 0, NULL, L"C:\\> dir", .class = L"TermControl"},
    {1, UIA_ComboBoxControlTypeId, L"Colour", EXPAND},
    {2, UIA_ListItemControlTypeId, L"Red", SELECT | ON | OFFSCREEN},
    {1, UIA_ListControlTypeId, L"Items"},
    {2, UIA_ListItemControlTypeId, L"Near", SELECT | INVOKE},
    {2, UIA_ListItemControlTypeId, L"Far", SELECT | REVEAL | OFFSCREEN},
    {1, UIA_TableControlTypeId, L"Sheet"},
    {2, UIA_DataItemControlTypeId, L"A1", CELL, L"1"},
    {2, UIA_DataItemControlTypeId, L"B1", CELL, L"2"},
    {2, UIA_DataItemControlTypeId, L"A2", CELL, L"3", .number = 1},
    {1, UIA_DocumentControlTypeId, L"Page", READ_ONLY, L"https://example.test/a", L"Title picked", .from = 6, .to = 12},
    {2, UIA_TextControlTypeId, L"Title", HEADING},
    {2, UIA_HyperlinkControlTypeId, L"More", INVOKE | READ_ONLY, L"https://example.test/b"},
    {1, UIA_WindowControlTypeId, L"Another window", OTHER_WINDOW},
    {2, UIA_TextControlTypeId, L"Its content"},
};

enum { NODES = ARRAYSIZE(scene) };
