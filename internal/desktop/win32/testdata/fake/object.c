/* Objects that count their references, and the log. */
#include "fake.h"

#include <objbase.h>
#include <stdarg.h>
#include <stdio.h>

enum { LOG = 16384 };
static wchar_t diary[LOG];
static SRWLOCK lock;
static LONG alive;

void note(const wchar_t *format, ...) {
  AcquireSRWLockExclusive(&lock);
  size_t used = wcslen(diary);
  va_list args;
  va_start(args, format);
  _vsnwprintf(diary + used, LOG - 2 - used, format, args);
  va_end(args);
  if (wcslen(diary) < LOG - 2) wcscat(diary, L"|");
  ReleaseSRWLockExclusive(&lock);
}

/* fake_log hands the log over and empties it. */
EXPORT BSTR fake_log(void) {
  AcquireSRWLockExclusive(&lock);
  BSTR text = SysAllocString(diary);
  memset(diary, 0, sizeof diary);
  ReleaseSRWLockExclusive(&lock);
  return text;
}

EXPORT int fake_alive(void) { return alive; }

void *newObject(const void *methods, int number) {
  Object *o = calloc(1, sizeof *o);
  *o = (Object){.methods = methods, .references = 1, .number = number};
  InterlockedIncrement(&alive);
  return o;
}

Object *use(void *self) {
  APTTYPE type;
  APTTYPEQUALIFIER qualifier;
  EXPECT(((Object *)self)->references > 0);
  EXPECT(CoGetApartmentType(&type, &qualifier) == S_OK && type == APTTYPE_MTA);
  return self;
}

static ULONG WINAPI addRef(IUnknown *self) { return InterlockedIncrement(&use(self)->references); }

static ULONG WINAPI release(IUnknown *self) {
  LONG left = InterlockedDecrement(&use(self)->references);
  if (left == 0) InterlockedDecrement(&alive);
  return left;
}

static HRESULT WINAPI noOther(IUnknown *self, REFIID iid, void **out) {
  *out = NULL;
  return E_NOINTERFACE;
}

static HRESULT WINAPI trap(void) {
  note(L"FAULT: a call of the wrong slot");
  return E_NOTIMPL;
}

void fillIn(void *methods, size_t size) {
  IUnknownVtbl *unknown = methods;
  unknown->AddRef = addRef, unknown->Release = release;
  if (!unknown->QueryInterface) unknown->QueryInterface = noOther;
  for (void **slot = methods; (char *)slot < (char *)methods + size; slot++)
    if (!*slot) *slot = trap;
}

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *unused) {
  if (reason == DLL_PROCESS_ATTACH) setUpAccessible(), setUpAutomation(), setUpCapture();
  return TRUE;
}
