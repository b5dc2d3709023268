/* A window with a menu bar in the test's own process, since Wine shows a menu to
 * no other. It logs the items that are chosen. */
#include "fake.h"

enum { SAVE = 100, GREYED, DEEP };

static LRESULT CALLBACK windowProc(HWND h, UINT message, WPARAM w, LPARAM l) {
  switch (message) {
  case WM_INITMENUPOPUP: EnableMenuItem((HMENU)w, GREYED, MF_GRAYED); return 0;
  case WM_COMMAND: note(L"%ls", w == SAVE ? L"save" : w == DEEP ? L"deep" : L"another"); return 0;
  case WM_MENUCOMMAND: note(L"%ls by position", GetMenuItemID((HMENU)l, w) == DEEP ? L"deep" : L"another"); return 0;
  case WM_DESTROY: PostQuitMessage(0); return 0;
  }
  return DefWindowProcW(h, message, w, l);
}

static DWORD WINAPI serve(void *byPosition) {
  HMENU bar = CreateMenu(), file = CreatePopupMenu(), more = CreatePopupMenu();
  AppendMenuW(more, MF_STRING, DEEP, L"Deep");
  AppendMenuW(file, MF_STRING | MF_CHECKED, SAVE, L"&Save && go\tCtrl+S");
  AppendMenuW(file, MF_SEPARATOR, 0, NULL);
  AppendMenuW(file, MF_STRING, GREYED, L"Greyed");
  AppendMenuW(file, MF_POPUP, (UINT_PTR)more, L"More");
  AppendMenuW(bar, MF_POPUP, (UINT_PTR)file, L"&File");
  SetMenuInfo(bar, &(MENUINFO){sizeof(MENUINFO), MIM_STYLE, byPosition ? MNS_NOTIFYBYPOS : 0});
  RegisterClassW(&(WNDCLASSW){.lpszClassName = L"FakeMenus", .lpfnWndProc = windowProc});
  ShowWindow(CreateWindowW(L"FakeMenus", L"Menus", WS_OVERLAPPEDWINDOW, 400, 20, 200, 200, 0, bar, 0, 0), SW_SHOWNOACTIVATE);
  for (MSG m; GetMessageW(&m, NULL, 0, 0) > 0;) DispatchMessageW(&m);
  return 0;
}

EXPORT void fake_open_menus(void *byPosition) { CloseHandle(CreateThread(NULL, 0, serve, byPosition, 0, NULL)); }
EXPORT void fake_close_menus(void) { SendMessageW(FindWindowW(L"FakeMenus", NULL), WM_CLOSE, 0, 0); }
