/* A window of classic controls that tells what it received.
 *
 *   probe.exe TITLE CLASS X Y
 *
 * Each line of standard input is a command, and gets one answer. It ends
 * when that input does, unless it was started with none. */
#define COBJMACROS
#include <windows.h>

#include <commctrl.h>
#include <shlobj.h>
#include <stdarg.h>
#include <stdio.h>
#include <wchar.h>
#include <windowsx.h>

enum { LINE = 16384, COMMAND = WM_APP };
enum { NAME = 100, PASSWORD, NOTES, PRESS, PAID, SMALL, LARGE, OFF, COLOUR, ITEMS, VOLUME, CANVAS, SAVE, SELECT_ALL };

static HWND window, lastFocus;
static HANDLE thawed, frozen;
static wchar_t events[LINE], answer[LINE];
static int inputs;

static void append(wchar_t *to, const wchar_t *format, ...) {
  size_t used = wcslen(to);
  va_list args;
  va_start(args, format);
  _vsnwprintf(to + used, LINE - 1 - used, format, args);
  va_end(args);
}

static BOOL isDown(int key) { return GetKeyState(key) < 0; }

static const wchar_t *modifiers(void) {
  static const wchar_t *names[] = {L"", L" ctrl", L" shift", L" ctrl shift"};
  return names[isDown(VK_CONTROL) + 2 * isDown(VK_SHIFT)];
}

/* The canvas is red, and notes raw input. */
static LRESULT CALLBACK canvasProc(HWND h, UINT message, WPARAM w, LPARAM l) {
  static BOOL dragging;
  const wchar_t *what = NULL;
  switch (message) {
  case WM_LBUTTONDOWN: what = L"down", dragging = FALSE; SetFocus(h); break;
  case WM_LBUTTONDBLCLK: what = L"double"; break;
  case WM_LBUTTONUP: what = L"up"; break;
  case WM_RBUTTONDOWN: what = L"right"; break;
  case WM_MOUSEMOVE: /* Wine echoes earlier moves, so only a drag with Shift is noted, and once. */
    if (w & MK_LBUTTON && isDown(VK_SHIFT) && !dragging) append(events, L"drag|"), dragging = TRUE;
    break;
  case WM_MOUSEWHEEL: append(events, L"wheel %d|", GET_WHEEL_DELTA_WPARAM(w)); return 0;
  case WM_MOUSEHWHEEL: append(events, L"sideways %d|", GET_WHEEL_DELTA_WPARAM(w)); return 0;
  case WM_KEYDOWN:
    if (w == VK_F5 || w == VK_LEFT || w == 'K') append(events, L"key %d%ls|", (int)w, modifiers());
  }
  if (what) append(events, L"%ls %d,%d%ls|", what, GET_X_LPARAM(l), GET_Y_LPARAM(l), modifiers());
  return DefWindowProcW(h, message, w, l);
}

static HWND control(const wchar_t *name) {
  return GetDlgItem(window, !wcscmp(name, L"name") ? NAME : !wcscmp(name, L"notes") ? NOTES : !wcscmp(name, L"canvas") ? CANVAS : PASSWORD);
}

static BOOL CALLBACK noteStacking(HWND h, LPARAM unused) {
  if (IsWindowVisible(h)) append(answer, L" %p", h);
  return TRUE;
}

static void copy(void) {
  OpenClipboard(window);
  EmptyClipboard();
  SetClipboardData(CF_UNICODETEXT, GlobalAlloc(GMEM_MOVEABLE | GMEM_ZEROINIT, 8));
  CloseClipboard();
}

/* shortcut puts this program into the Start menu, and answers with the file. */
static void shortcut(void) {
  IShellLinkW *link;
  IPersistFile *file;
  CoInitialize(NULL);
  CoCreateInstance(&CLSID_ShellLink, NULL, CLSCTX_INPROC_SERVER, &IID_IShellLinkW, (void **)&link);
  IShellLinkW_SetPath(link, __wargv[0]);
  IShellLinkW_QueryInterface(link, &IID_IPersistFile, (void **)&file);
  SHGetFolderPathW(NULL, CSIDL_PROGRAMS | CSIDL_FLAG_CREATE, NULL, 0, answer);
  append(answer, L"\\Probe Café.lnk");
  IPersistFile_Save(file, answer, TRUE);
}

static void activate(void) {
  DWORD other = GetWindowThreadProcessId(GetForegroundWindow(), NULL);
  AttachThreadInput(GetCurrentThreadId(), other, TRUE);
  SetForegroundWindow(window);
  AttachThreadInput(GetCurrentThreadId(), other, FALSE);
}

static void obey(const wchar_t *line) {
  wchar_t name[64];
  int x, y, rest;
  RECT r;
  POINT p;
  if (swscanf(line, L"text %63ls", name) == 1) GetWindowTextW(control(name), answer, LINE);
  else if (swscanf(line, L"set %63ls%n", name, &rest) == 1) SetWindowTextW(control(name), line + rest + 1);
  else if (swscanf(line, L"where %63ls", name) == 1 && GetWindowRect(control(name), &r)) append(answer, L"%ld %ld", r.left, r.top);
  else if (swscanf(line, L"move %d %d", &x, &y) == 2) SetWindowPos(window, 0, x, y, 0, 0, SWP_NOSIZE | SWP_NOZORDER | SWP_NOACTIVATE);
  else if (swscanf(line, L"popup %d", &x) == 1) /* a green one, for any owner */
    CreateWindowExW(WS_EX_TOOLWINDOW | WS_EX_NOACTIVATE | WS_EX_TOPMOST, L"ProbePopup", L"", WS_POPUP | WS_VISIBLE, 60, 200, 40, 40, LongToHandle(x), 0, 0, 0);
  else if (swscanf(line, L"enter %d", &x) == 1) SetWindowLongW(window, GWL_STYLE, WS_CHILD | WS_VISIBLE), SetParent(window, LongToHandle(x));
  else if (!wcscmp(line, L"secure")) SwitchDesktop(CreateDesktopW(L"ProbeSecure", NULL, NULL, 0, GENERIC_ALL, NULL));
  else if (!wcscmp(line, L"return")) SwitchDesktop(GetThreadDesktop(GetCurrentThreadId()));
  else if (!wcscmp(line, L"shortcut")) shortcut();
  else if (!wcscmp(line, L"handle")) append(answer, L"%ld", HandleToLong(window));
  else if (!wcscmp(line, L"events")) wcscpy(answer, events), events[0] = 0;
  else if (!wcscmp(line, L"inputs")) append(answer, L"%d", inputs);
  else if (!wcscmp(line, L"held")) append(answer, L"%d", (GetAsyncKeyState(VK_CONTROL) | GetAsyncKeyState(VK_SHIFT) | GetAsyncKeyState(VK_MENU) | GetAsyncKeyState(VK_LBUTTON)) < 0);
  else if (!wcscmp(line, L"seat") && GetCursorPos(&p)) append(answer, L"%p %ld,%ld", GetForegroundWindow(), p.x, p.y), EnumWindows(noteStacking, 0);
  else if (!wcscmp(line, L"activate")) activate();
  else if (!wcscmp(line, L"active")) append(answer, L"%d", GetForegroundWindow() == window);
  else if (!wcscmp(line, L"topmost")) SetWindowPos(window, HWND_TOPMOST, 0, 0, 0, 0, SWP_NOSIZE | SWP_NOMOVE | SWP_NOACTIVATE);
  else if (!wcscmp(line, L"minimize")) ShowWindow(window, SW_MINIMIZE);
  else if (!wcscmp(line, L"remove")) DestroyWindow(GetDlgItem(window, PRESS));
  else if (!wcscmp(line, L"copy")) copy();
  else if (!wcscmp(line, L"close")) ShowWindow(window, SW_HIDE);
  else if (!wcscmp(line, L"dialog")) PostMessageW(window, COMMAND + 1, 0, 0);
  else if (!wcscmp(line, L"offchord")) {
    static const BYTE keys[] = {VK_CONTROL, VK_MENU, VK_SHIFT, VK_ESCAPE};
    for (int i = 0; i < 8; i++) keybd_event(keys[i < 4 ? i : 7 - i], 0, i < 4 ? 0 : KEYEVENTF_KEYUP, 0);
  } else append(answer, L"unknown command");
}

static void command(int id, int code, HWND from) {
  if (from && code == EN_CHANGE) NotifyWinEvent(EVENT_OBJECT_VALUECHANGE, from, OBJID_CLIENT, CHILDID_SELF); /* as Windows does, and Wine does not */
  else if (from && code == EN_SETFOCUS) lastFocus = from;
  else if (id == PRESS && code == BN_CLICKED) append(events, L"press|");
  else if (id == PAID) append(events, L"paid %d|", Button_GetCheck(from));
  else if (id == SMALL || id == LARGE) append(events, L"size %d%d|", IsDlgButtonChecked(window, SMALL), IsDlgButtonChecked(window, LARGE));
  else if (id == COLOUR && code == CBN_SELCHANGE) append(events, L"colour %d|", ComboBox_GetCurSel(from));
  else if (id == ITEMS && code == LBN_SELCHANGE) append(events, L"item %d|", ListBox_GetCurSel(from));
  else if (id == SELECT_ALL) Edit_SetSel(GetFocus(), 0, -1);
  else if (id == SAVE || id == OFF) append(events, id == SAVE ? L"save|" : L"disabled|");
}

static LRESULT CALLBACK windowProc(HWND h, UINT message, WPARAM w, LPARAM l) {
  switch (message) {
  case COMMAND: obey((wchar_t *)l); return 0;
  case COMMAND + 1: append(events, L"answer %d|", MessageBoxW(h, L"Really?", L"Probe question", MB_YESNO | MB_ICONQUESTION)); return 0;
  case COMMAND + 2: SetEvent(frozen); WaitForSingleObject(thawed, INFINITE); return 0;
  case WM_COMMAND: command(LOWORD(w), HIWORD(w), (HWND)l); return 0;
  case WM_SETFOCUS: SetFocus(lastFocus); return 0;
  case WM_HSCROLL:
    if (LOWORD(w) == TB_ENDTRACK) append(events, L"volume %d|", (int)SendMessageW((HWND)l, TBM_GETPOS, 0, 0));
    return 0;
  }
  return DefWindowProcW(h, message, w, l);
}

static DWORD WINAPI takeCommands(void *unused) {
  static char bytes[4 * LINE];
  static wchar_t line[LINE];
  DWORD n;
  if (GetFileType(GetStdHandle(STD_INPUT_HANDLE)) != FILE_TYPE_PIPE) return 0;
  for (size_t used = 0; ReadFile(GetStdHandle(STD_INPUT_HANDLE), bytes + used, 1, &n, NULL) && n;) {
    if (bytes[used++] != '\n') continue;
    bytes[used - 1] = 0, answer[0] = 0, used = 0;
    MultiByteToWideChar(CP_UTF8, 0, bytes, -1, line, LINE);
    if (!wcscmp(line, L"freeze")) PostMessageW(window, COMMAND + 2, 0, 0), WaitForSingleObject(frozen, INFINITE);
    else if (!wcscmp(line, L"thaw")) SetEvent(thawed);
    else SendMessageW(window, COMMAND, 0, (LPARAM)line);
    /* The answer ends in a NUL, since it may hold line breaks. */
    WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), bytes, WideCharToMultiByte(CP_UTF8, 0, answer, -1, bytes, sizeof bytes, 0, 0), &n, NULL);
  }
  ExitProcess(0);
}

static HWND add(int id, const wchar_t *class, const wchar_t *label, DWORD style, int height) {
  static int y = 4;
  BOOL button = !wcscmp(class, WC_BUTTONW);
  if (!button) CreateWindowW(WC_STATICW, label, WS_CHILD | WS_VISIBLE, 4, y, 80, 20, window, 0, 0, 0);
  HWND h = CreateWindowW(class, button ? label : L"", WS_CHILD | WS_VISIBLE | style, 90, y, 200, height, window, LongToHandle(id), 0, 0);
  y += (id == COLOUR ? 24 : height) + 4;
  return h;
}

static void fill(void) {
  add(CANVAS, L"ProbeCanvas", L"", 0, 80);
  lastFocus = add(NAME, WC_EDITW, L"&Name", ES_AUTOHSCROLL, 22);
  add(NOTES, WC_EDITW, L"Notes", ES_MULTILINE | ES_AUTOVSCROLL, 44);
  add(PRESS, WC_BUTTONW, L"&Press", 0, 26);
  add(PAID, WC_BUTTONW, L"Paid", BS_AUTOCHECKBOX, 20);
  Button_SetCheck(add(SMALL, WC_BUTTONW, L"Small", BS_AUTORADIOBUTTON | WS_GROUP, 20), BST_CHECKED);
  add(LARGE, WC_BUTTONW, L"Large", BS_AUTORADIOBUTTON, 20);
  add(OFF, WC_BUTTONW, L"Off", WS_DISABLED | WS_GROUP, 20);
  HWND colour = add(COLOUR, WC_COMBOBOXW, L"Colour", CBS_DROPDOWNLIST, 100);
  ComboBox_AddString(colour, L"Red"), ComboBox_AddString(colour, L"Grün");
  ComboBox_SetCurSel(colour, 0);
  HWND items = add(ITEMS, WC_LISTBOXW, L"Items", LBS_NOTIFY | WS_VSCROLL, 64);
  for (int i = 0; i < 200; i++) {
    wchar_t name[16];
    _snwprintf(name, 16, L"Item %d", i);
    ListBox_AddString(items, name);
  }
  add(VOLUME, TRACKBAR_CLASSW, L"Volume", 0, 24);
  add(PASSWORD, WC_EDITW, L"Password", ES_PASSWORD | ES_AUTOHSCROLL, 22);
}

int WINAPI wWinMain(HINSTANCE instance, HINSTANCE unused, wchar_t *line, int show) {
  wchar_t **args = __wargv;
  if (__argc != 5) return 2;
  SetProcessDPIAware();
  InitCommonControls();
  RegisterClassW(&(WNDCLASSW){.lpszClassName = args[2], .lpfnWndProc = windowProc, .hbrBackground = GetStockObject(WHITE_BRUSH)});
  RegisterClassW(&(WNDCLASSW){.lpszClassName = L"ProbeCanvas", .lpfnWndProc = canvasProc, .style = CS_DBLCLKS, .hbrBackground = CreateSolidBrush(RGB(255, 0, 0))});
  RegisterClassW(&(WNDCLASSW){.lpszClassName = L"ProbePopup", .lpfnWndProc = DefWindowProcW, .hbrBackground = CreateSolidBrush(RGB(0, 255, 0))});
  window = CreateWindowW(args[2], args[1], WS_OVERLAPPEDWINDOW, _wtoi(args[3]), _wtoi(args[4]), 320, 520, 0, 0, 0, 0);
  fill();
  ShowWindow(window, SW_SHOWNOACTIVATE);
  UpdateWindow(window);
  thawed = CreateEventW(NULL, FALSE, FALSE, NULL), frozen = CreateEventW(NULL, FALSE, FALSE, NULL);
  CreateThread(NULL, 0, takeCommands, NULL, 0, NULL);
  HACCEL shortcuts = CreateAcceleratorTableW((ACCEL[]){{FVIRTKEY | FCONTROL, 'A', SELECT_ALL}, {FVIRTKEY | FCONTROL, 'S', SAVE}}, 2);
  for (MSG m; GetMessageW(&m, NULL, 0, 0) > 0;) {
    inputs += (m.message >= WM_KEYFIRST && m.message <= WM_KEYLAST) || (m.message > WM_MOUSEMOVE && m.message <= WM_MOUSELAST);
    if (TranslateAcceleratorW(window, shortcuts, &m)) continue;
    TranslateMessage(&m);
    DispatchMessageW(&m);
  }
  return 0;
}
