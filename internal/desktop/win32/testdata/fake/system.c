/* Answers of the system that Wine cannot give. */
#include "fake.h"

#include <dwmapi.h>
#include <wtsapi32.h>

static HWND cloaked;
static int border;
static LONG lockState;
static WTS_CONNECTSTATE_CLASS connection;

EXPORT void fake_cloak(HWND h) { cloaked = h; }
EXPORT void fake_border(int width) { border = width; }

EXPORT HRESULT fake_DwmGetWindowAttribute(HWND h, DWORD attribute, void *out, DWORD size) {
  if (attribute == DWMWA_CLOAKED && size == sizeof(DWORD)) return *(DWORD *)out = h == cloaked ? DWM_CLOAKED_SHELL : 0, S_OK;
  EXPECT(attribute == DWMWA_EXTENDED_FRAME_BOUNDS && size == sizeof(RECT));
  if (!GetWindowRect(h, out)) return E_HANDLE;
  InflateRect(out, -border, -border);
  return S_OK;
}

/* It draws the whole window in a colour that gives each pixel's place. */
EXPORT BOOL fake_PrintWindow(HWND h, HDC dc, UINT flags) {
  RECT r;
  DIBSECTION bitmap;
  EXPECT(flags == PW_RENDERFULLCONTENT);
  GetWindowRect(h, &r);
  GetObjectW(GetCurrentObject(dc, OBJ_BITMAP), sizeof bitmap, &bitmap);
  EXPECT(bitmap.dsBm.bmWidth == r.right - r.left && bitmap.dsBm.bmHeight == r.bottom - r.top);
  for (int y = 0; y < 64; y++)
    for (int x = 0; x < 64; x++) SetPixel(dc, x, y, RGB(x, y, 1));
  return TRUE;
}

/* It reports success and draws nothing, as for a window that the GPU draws. */
EXPORT BOOL fake_PrintWindowBlack(HWND h, HDC dc, UINT flags) { return TRUE; }

EXPORT void fake_session(BOOL locked, BOOL connected) {
  lockState = locked ? WTS_SESSIONSTATE_LOCK : WTS_SESSIONSTATE_UNLOCK;
  connection = connected ? WTSActive : WTSDisconnected;
}

EXPORT BOOL fake_WTSQuerySessionInformationW(HANDLE server, DWORD session, WTS_INFO_CLASS class, WTSINFOEXW **out, DWORD *size) {
  static WTSINFOEXW info;
  EXPECT(server == WTS_CURRENT_SERVER_HANDLE && session == WTS_CURRENT_SESSION && class == WTSSessionInfoEx);
  info = (WTSINFOEXW){.Level = 1, .Data.WTSInfoExLevel1 = {.SessionId = 1, .SessionState = connection, .SessionFlags = lockState}};
  *out = &info, *size = sizeof info;
  return TRUE;
}

EXPORT void fake_WTSFreeMemory(void *memory) { note(L"free"); }

/* This process has the medium level, and every other the high one. */
EXPORT BOOL fake_GetTokenInformation(HANDLE token, TOKEN_INFORMATION_CLASS class, TOKEN_MANDATORY_LABEL *out, DWORD room, DWORD *size) {
  DWORD sid = room - sizeof *out;
  EXPECT(class == TokenIntegrityLevel);
  out->Label = (SID_AND_ATTRIBUTES){out + 1, SE_GROUP_INTEGRITY};
  BOOL ok = CreateWellKnownSid(token == GetCurrentProcessToken() ? WinMediumLabelSid : WinHighLabelSid, NULL, out + 1, &sid);
  *size = sizeof *out + sid;
  return ok;
}

/* It logs the input and delivers none. */
EXPORT UINT fake_SendInput(UINT count, INPUT *inputs, int size) {
  EXPECT(size == sizeof(INPUT));
  for (INPUT *in = inputs; in < inputs + count; in++) {
    if (in->type == INPUT_KEYBOARD)
      note(L"%lc%ls", in->ki.dwFlags & KEYEVENTF_KEYUP ? L'-' : L'+', in->ki.wVk == VK_LMENU ? L"alt" : in->ki.wVk == VK_LSHIFT ? L"shift" : L"other");
    else
      note(in->mi.dwFlags & MOUSEEVENTF_LEFTDOWN ? L"+left" : in->mi.dwFlags & MOUSEEVENTF_LEFTUP ? L"-left" : L"move");
  }
  return count;
}

EXPORT BOOL fake_GetCursorPos(POINT *at) { return *at = (POINT){7, -9}, TRUE; }
EXPORT BOOL fake_SetCursorPos(int x, int y) { return note(L"pointer %d,%d", x, y), TRUE; }
