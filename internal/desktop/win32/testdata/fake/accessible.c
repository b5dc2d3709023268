/* An MSAA object with children that have none of their own, as a window that
 * draws its controls itself has. Only windows of the class ProbeCanvas get one. */
#include "fake.h"

#include <initguid.h>
#include <oleacc.h>

static struct {
  int role, state;
  const wchar_t *name, *value, *action;
} parts[] = {
    {ROLE_SYSTEM_TOOLBAR, 0, L"Drawn"},
    {ROLE_SYSTEM_CHECKBUTTON, STATE_SYSTEM_CHECKED, L"Bold", NULL, L"Uncheck"},
    {ROLE_SYSTEM_PUSHBUTTON, STATE_SYSTEM_INVISIBLE, L"Hidden"},
    {ROLE_SYSTEM_TEXT, 0, L"Font", L"Serif"},
    {ROLE_SYSTEM_TEXT, STATE_SYSTEM_PROTECTED, L"Key", L"hunter2"},
    {ROLE_SYSTEM_LISTITEM, STATE_SYSTEM_SELECTABLE, L"Entry", NULL, L"Double click"},
};

static IAccessibleVtbl accessible;

static int part(IAccessible *self, VARIANT child) {
  use(self);
  if (V_VT(&child) == VT_I4 && V_I4(&child) >= 0 && V_I4(&child) < (LONG)ARRAYSIZE(parts)) return V_I4(&child);
  return EXPECT(!"a child that does not exist"), 0;
}

static HRESULT text(const wchar_t *s, BSTR *out) { return *out = SysAllocString(s), s ? S_OK : S_FALSE; }
static HRESULT number(int n, VARIANT *out) { return V_VT(out) = VT_I4, V_I4(out) = n, S_OK; }

static HRESULT WINAPI count(IAccessible *self, LONG *out) { return *out = ARRAYSIZE(parts) - 1, S_OK; }
static HRESULT WINAPI child(IAccessible *self, VARIANT c, IDispatch **out) { return *out = NULL, S_FALSE; }
static HRESULT WINAPI name(IAccessible *self, VARIANT c, BSTR *out) { return text(parts[part(self, c)].name, out); }
static HRESULT WINAPI value(IAccessible *self, VARIANT c, BSTR *out) { return text(parts[part(self, c)].value, out); }
static HRESULT WINAPI action(IAccessible *self, VARIANT c, BSTR *out) { return text(parts[part(self, c)].action, out); }
static HRESULT WINAPI role(IAccessible *self, VARIANT c, VARIANT *out) { return number(parts[part(self, c)].role, out); }
static HRESULT WINAPI state(IAccessible *self, VARIANT c, VARIANT *out) { return number(parts[part(self, c)].state, out); }
static HRESULT WINAPI act(IAccessible *self, VARIANT c) { return note(L"default %ls", parts[part(self, c)].name), S_OK; }
static HRESULT WINAPI setValue(IAccessible *self, VARIANT c, BSTR to) { return note(L"set %ls to %ls", parts[part(self, c)].name, to), S_OK; }

static HRESULT WINAPI choose(IAccessible *self, LONG how, VARIANT c) {
  EXPECT(how == SELFLAG_TAKESELECTION);
  return note(L"select %ls", parts[part(self, c)].name), S_OK;
}

static HRESULT WINAPI place(IAccessible *self, LONG *x, LONG *y, LONG *width, LONG *height, VARIANT c) {
  return *x = 100 + 30 * part(self, c), *y = 60, *width = 30, *height = 20, S_OK;
}

EXPORT HRESULT fake_AccessibleObjectFromWindow(HWND h, DWORD id, REFIID iid, void **out) {
  wchar_t class[32];
  EXPECT(id == (DWORD)OBJID_CLIENT && SAME(iid, IID_IAccessible));
  if (!GetClassNameW(h, class, ARRAYSIZE(class)) || wcscmp(class, L"ProbeCanvas")) return *out = NULL, E_FAIL;
  return *out = newObject(&accessible, 0), S_OK;
}

void setUpAccessible(void) {
  accessible = (IAccessibleVtbl){
      .get_accChildCount = count, .get_accChild = child, .get_accName = name, .get_accValue = value, .get_accDefaultAction = action,
      .get_accRole = role, .get_accState = state, .accDoDefaultAction = act, .put_accValue = setValue, .accSelect = choose, .accLocation = place};
  FILL_IN(accessible);
}
