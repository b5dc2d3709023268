/* The client side of UI Automation, over the scene. The calls that would cross
 * into another process are logged. */
#include "fake.h"

#include <initguid.h>
#include <uiautomation.h>

#include "scene.h"

/* The node n lies at (100, 100 + 10n) on the screen, and is 80 by 10. */
static Node nodes[NODES];
static HWND window;
static HRESULT failure;
static int failures;
static HANDLE stuck;
static BOOL autoFocus, asleep;
static DWORD timeouts[2];

typedef struct {
  enum TreeScope scope;
  BOOL has[200];
} Request;

typedef struct {
  Request request;
  Node nodes[NODES];
} Cache;

static IUIAutomation2Vtbl automation;
static IUIAutomationCacheRequestVtbl request;
static IUIAutomationTreeWalkerVtbl walker;
static IUIAutomationElementVtbl element;
static IUIAutomationElementArrayVtbl elements;
static IUIAutomationTextRangeVtbl range;
static IUIAutomationTextRangeArrayVtbl ranges;
static IUnknownVtbl plain;

static HRESULT give(void *out, const void *methods, int number) {
  *(void **)out = newObject(methods, number);
  return S_OK;
}

static HRESULT giveWith(void *out, const void *methods, int number, void *data) {
  give(out, methods, number);
  (*(Object **)out)->data = data;
  return S_OK;
}

/* Patterns. */

static HRESULT did(void *self, const wchar_t *what, int flip) {
  Node *n = &nodes[use(self)->number];
  EXPECT(!autoFocus);
  if (n->flags & GONE) return UIA_E_ELEMENTNOTAVAILABLE;
  if (failures > 0 && failure == (HRESULT)UIA_E_ELEMENTNOTENABLED) return failures--, failure;
  note(L"%ls %ls", what, n->name);
  n->flags ^= flip;
  return S_OK;
}

static HRESULT WINAPI invoke(IUIAutomationInvokePattern *self) { return did(self, L"invoke", 0); }
static HRESULT WINAPI toggle(IUIAutomationTogglePattern *self) { return did(self, L"toggle", ON); }
static HRESULT WINAPI choose(IUIAutomationSelectionItemPattern *self) { return did(self, L"select", ON); }
static HRESULT WINAPI expand(IUIAutomationExpandCollapsePattern *self) { return did(self, L"expand", ON); }
static HRESULT WINAPI collapse(IUIAutomationExpandCollapsePattern *self) { return did(self, L"collapse", ON); }
static HRESULT WINAPI reveal(IUIAutomationScrollItemPattern *self) { return did(self, L"reveal", OFFSCREEN); }
static HRESULT WINAPI doDefault(IUIAutomationLegacyIAccessiblePattern *self) { return did(self, L"default", 0); }
static HRESULT WINAPI setFocus(IUIAutomationElement *self) { return did(self, L"focus", 0); }

static HRESULT WINAPI setValue(IUIAutomationValuePattern *self, BSTR value) {
  EXPECT(SysStringLen(value) == wcslen(value));
  nodes[use(self)->number].value = _wcsdup(value);
  return did(self, L"set", 0);
}

static HRESULT WINAPI setNumber(IUIAutomationRangeValuePattern *self, double value) {
  nodes[use(self)->number].number = value;
  return did(self, L"slide", 0);
}

/* A range's data is its node. An array of ranges holds one, and has its fields. */
static HRESULT giveRange(void *out, const void *methods, Node *n, int from, int to) {
  giveWith(out, methods, from, n);
  (*(Object **)out)->end = to;
  return S_OK;
}

static HRESULT WINAPI documentRange(IUIAutomationTextPattern *self, IUIAutomationTextRange **out) {
  Node *n = &nodes[use(self)->number];
  return giveRange(out, &range, n, 0, wcslen(n->text));
}

static HRESULT WINAPI visibleRanges(IUIAutomationTextPattern *self, IUIAutomationTextRangeArray **out) {
  Node *n = &nodes[use(self)->number];
  return giveRange(out, &ranges, n, 0, wcscspn(n->text, L"\r"));
}

static HRESULT WINAPI selection(IUIAutomationTextPattern *self, IUIAutomationTextRangeArray **out) {
  Node *n = &nodes[use(self)->number];
  return giveRange(out, &ranges, n, n->from, n->to);
}

static HRESULT WINAPI rangeCount(IUIAutomationTextRangeArray *self, int *out) { return use(self), *out = 1, S_OK; }

static HRESULT WINAPI rangeAt(IUIAutomationTextRangeArray *self, int i, IUIAutomationTextRange **out) {
  Object *o = use(self);
  EXPECT(i == 0);
  return giveRange(out, &range, o->data, o->number, o->end);
}

static HRESULT WINAPI rangeText(IUIAutomationTextRange *self, int most, BSTR *out) {
  Object *o = use(self);
  Node *n = o->data;
  EXPECT(most > 0 && !(n->flags & PASSWORD));
  *out = SysAllocStringLen(n->text + o->number, min(most, o->end - o->number));
  return S_OK;
}

static HRESULT WINAPI moveEnd(IUIAutomationTextRange *self, enum TextPatternRangeEndpoint own, IUIAutomationTextRange *other, enum TextPatternRangeEndpoint theirs) {
  *(own == TextPatternRangeEndpoint_Start ? &use(self)->number : &use(self)->end) = theirs == TextPatternRangeEndpoint_Start ? use(other)->number : use(other)->end;
  return S_OK;
}

static IUIAutomationInvokePatternVtbl invoking = {.Invoke = invoke};
static IUIAutomationTogglePatternVtbl toggling = {.Toggle = toggle};
static IUIAutomationSelectionItemPatternVtbl selecting = {.Select = choose};
static IUIAutomationExpandCollapsePatternVtbl expanding = {.Expand = expand, .Collapse = collapse};
static IUIAutomationScrollItemPatternVtbl revealing = {.ScrollIntoView = reveal};
static IUIAutomationLegacyIAccessiblePatternVtbl legacy = {.DoDefaultAction = doDefault};
static IUIAutomationValuePatternVtbl valued = {.SetValue = setValue};
static IUIAutomationRangeValuePatternVtbl ranged = {.SetValue = setNumber};
static IUIAutomationTextPatternVtbl texted = {.get_DocumentRange = documentRange, .GetVisibleRanges = visibleRanges, .GetSelection = selection};

#define PATTERN(name, table, flag) {UIA_##name##PatternId, &IID_IUIAutomation##name##Pattern, &table, sizeof table, flag}
static const struct {
  PATTERNID id;
  const IID *iid;
  void *methods;
  size_t size;
  int flag;
} patterns[] = {
    PATTERN(Invoke, invoking, INVOKE),      PATTERN(Toggle, toggling, TOGGLE),          PATTERN(SelectionItem, selecting, SELECT),
    PATTERN(ScrollItem, revealing, REVEAL), PATTERN(ExpandCollapse, expanding, EXPAND), PATTERN(LegacyIAccessible, legacy, LEGACY),
    PATTERN(Value, valued, 0),              PATTERN(RangeValue, ranged, RANGE),         PATTERN(Text, texted, 0),
};

static HRESULT WINAPI patternAs(IUIAutomationElement *self, PATTERNID id, REFIID iid, void **out) {
  int n = use(self)->number;
  *out = NULL;
  for (size_t i = 0; i < ARRAYSIZE(patterns); i++) {
    if (patterns[i].id != id) continue;
    EXPECT(IsEqualGUID(iid, patterns[i].iid));
    if (id == UIA_TextPatternId) note(L"text of %ls", nodes[n].name);
    if (id == UIA_ValuePatternId ? !!nodes[n].value : id == UIA_TextPatternId ? !!nodes[n].text : nodes[n].flags & patterns[i].flag) give(out, patterns[i].methods, n);
  }
  return S_OK;
}

/* Elements, whose data is their cache. */

static void putInt(VARIANT *v, int n) { V_VT(v) = VT_I4, V_I4(v) = n; }
static void putBool(VARIANT *v, int b) { V_VT(v) = VT_BOOL, V_BOOL(v) = b ? VARIANT_TRUE : VARIANT_FALSE; }

static void putText(VARIANT *v, const wchar_t *text) {
  if (text) V_VT(v) = VT_BSTR, V_BSTR(v) = SysAllocString(text);
}

static void putArray(VARIANT *v, VARTYPE type, const void *items, int count) {
  V_VT(v) = VT_ARRAY | type, V_ARRAY(v) = SafeArrayCreateVector(type, 0, count);
  memcpy(V_ARRAY(v)->pvData, items, count * V_ARRAY(v)->cbElements);
}

static void putProperty(VARIANT *v, const Node *n, int i, PROPERTYID id) {
  int flags = n->flags;
  if (id == UIA_RuntimeIdPropertyId && !(flags & NO_ID)) putArray(v, VT_I4, (int[]){42, -7, i}, 3);
  if (id == UIA_BoundingRectanglePropertyId) putArray(v, VT_R8, (double[]){100, 100 + 10 * i, 80, 10}, 4);
  if (id == UIA_ControlTypePropertyId) putInt(v, n->type);
  if (id == UIA_NamePropertyId) putText(v, n->name);
  if (id == UIA_AutomationIdPropertyId) putText(v, n->id);
  if (id == UIA_ClassNamePropertyId) putText(v, n->class);
  if (id == UIA_IsEnabledPropertyId) putBool(v, !(flags & DISABLED));
  if (id == UIA_IsPasswordPropertyId) putBool(v, flags & PASSWORD);
  if (id == UIA_IsOffscreenPropertyId) putBool(v, flags & OFFSCREEN);
  if (id == UIA_IsKeyboardFocusablePropertyId) putBool(v, n->type == UIA_EditControlTypeId);
  if (id == UIA_NativeWindowHandlePropertyId) putInt(v, HandleToLong(i == 0 ? window : flags & OTHER_WINDOW ? GetDesktopWindow() : 0));
  if (id == UIA_IsInvokePatternAvailablePropertyId) putBool(v, flags & INVOKE);
  if (id == UIA_IsScrollItemPatternAvailablePropertyId) putBool(v, flags & REVEAL);
  if (id == UIA_IsTextPatternAvailablePropertyId) putBool(v, !!n->text);
  if (id == UIA_ValueValuePropertyId) EXPECT(!(flags & PASSWORD)), putText(v, n->value);
  if (id == UIA_ValueIsReadOnlyPropertyId && n->value) putBool(v, flags & READ_ONLY);
  if (id == UIA_RangeValueValuePropertyId && flags & RANGE) V_VT(v) = VT_R8, V_R8(v) = n->number;
  if (id == UIA_RangeValueIsReadOnlyPropertyId && flags & RANGE) putBool(v, FALSE);
  if (id == UIA_GridItemRowPropertyId && flags & CELL) putInt(v, n->number);
  if (id == UIA_ExpandCollapseExpandCollapseStatePropertyId && flags & EXPAND) putInt(v, flags & ON ? ExpandCollapseState_Expanded : ExpandCollapseState_Collapsed);
  if (id == UIA_SelectionItemIsSelectedPropertyId && flags & SELECT) putBool(v, flags & ON);
  if (id == UIA_ToggleToggleStatePropertyId && flags & TOGGLE) putInt(v, flags & ON ? ToggleState_On : ToggleState_Off);
  if (id == UIA_LegacyIAccessibleDefaultActionPropertyId && flags & LEGACY) putText(v, L"Press");
  if (id == UIA_HeadingLevelPropertyId) putInt(v, flags & HEADING ? 80051 : 80050); /* level 1 and none, which the headers lack */
}

static HRESULT WINAPI cachedProperty(IUIAutomationElement *self, PROPERTYID id, BOOL ignoreDefault, VARIANT *out) {
  Object *o = use(self);
  Cache *cache = o->data;
  EXPECT(cache && ignoreDefault);
  if (!cache || !cache->request.has[id - UIA_RuntimeIdPropertyId]) return EXPECT(!"a property that was not requested"), E_INVALIDARG;
  /* The caller must have room for all of it, and go by its type alone. */
  memset(out, 0xAB, sizeof *out);
  V_VT(out) = VT_EMPTY;
  putProperty(out, &cache->nodes[o->number], o->number, id);
  if (V_VT(out) == VT_EMPTY) V_VT(out) = VT_UNKNOWN, V_UNKNOWN(out) = newObject(&plain, 0); /* "not supported" */
  return S_OK;
}

static HRESULT giveCached(IUIAutomationElement **out, int n, IUIAutomationCacheRequest *with) {
  Cache *cache = malloc(sizeof *cache);
  cache->request = *(Request *)use(with)->data;
  memcpy(cache->nodes, nodes, sizeof nodes);
  for (int i = 0; i < NODES; i++)
    if (asleep && nodes[i].type == UIA_DocumentControlTypeId) cache->nodes[i].flags |= GONE;
  asleep = FALSE;
  return giveWith(out, &element, n, cache);
}

static HRESULT WINAPI buildCache(IUIAutomationElement *self, IUIAutomationCacheRequest *with, IUIAutomationElement **out) {
  int n = use(self)->number;
  *out = NULL;
  EXPECT(timeouts[0] && timeouts[1]);
  if (((Request *)use(with)->data)->scope == TreeScope_Subtree) {
    note(L"subtree");
    if (stuck) WaitForSingleObject(stuck, INFINITE);
    if (failures > 0) return failures--, failure;
  }
  return nodes[n].flags & GONE ? (HRESULT)UIA_E_ELEMENTNOTAVAILABLE : giveCached(out, n, with);
}

/* child returns the wanted child of an array's parent, or minus the count. */
static int child(Object *array, int wanted) {
  Node *all = ((Cache *)array->data)->nodes;
  int depth = all[array->number].depth, count = 0;
  for (int i = array->number + 1; i < NODES && all[i].depth > depth; i++)
    if (all[i].depth == depth + 1 && !(all[i].flags & GONE) && count++ == wanted) return i;
  return -count;
}

static HRESULT WINAPI cachedChildren(IUIAutomationElement *self, IUIAutomationElementArray **out) {
  Object *o = use(self);
  *out = NULL;
  if (!o->data || ((Cache *)o->data)->request.scope != TreeScope_Subtree) return EXPECT(!"children that were not requested"), E_INVALIDARG;
  return child(o, -1) == 0 ? S_OK : giveWith(out, &elements, o->number, o->data);
}

static HRESULT WINAPI elementCount(IUIAutomationElementArray *self, int *out) { return *out = -child(use(self), -1), S_OK; }

static HRESULT WINAPI elementAt(IUIAutomationElementArray *self, int i, IUIAutomationElement **out) {
  return giveWith(out, &element, child(use(self), i), use(self)->data);
}

/* Requests, conditions and the walker. */

static HRESULT WINAPI addProperty(IUIAutomationCacheRequest *self, PROPERTYID id) {
  return ((Request *)use(self)->data)->has[id - UIA_RuntimeIdPropertyId] = TRUE, S_OK;
}

static HRESULT WINAPI setScope(IUIAutomationCacheRequest *self, enum TreeScope scope) { return ((Request *)use(self)->data)->scope = scope, S_OK; }

static HRESULT WINAPI normalize(IUIAutomationTreeWalker *self, IUIAutomationElement *from, IUIAutomationCacheRequest *with, IUIAutomationElement **out) {
  use(self), use(from);
  return giveCached(out, 0, with);
}

enum { WINDOWLESS = 1, WINDOWED };

static HRESULT WINAPI propertyCondition(IUIAutomation2 *self, PROPERTYID id, VARIANT value, IUIAutomationCondition **out) {
  EXPECT(id == UIA_NativeWindowHandlePropertyId && V_VT(&value) == VT_I4 && V_I4(&value) == 0);
  return give(out, &plain, WINDOWLESS);
}

static HRESULT WINAPI notCondition(IUIAutomation2 *self, IUIAutomationCondition *of, IUIAutomationCondition **out) {
  EXPECT(use(of)->number == WINDOWLESS);
  return give(out, &plain, WINDOWED);
}

static HRESULT WINAPI newWalker(IUIAutomation2 *self, IUIAutomationCondition *over, IUIAutomationTreeWalker **out) {
  EXPECT(use(over)->number == WINDOWED);
  return give(out, &walker, 0);
}

static HRESULT WINAPI newRequest(IUIAutomation2 *self, IUIAutomationCacheRequest **out) { return giveWith(out, &request, 0, calloc(1, sizeof(Request))); }
static HRESULT WINAPI setAutoFocus(IUIAutomation2 *self, BOOL on) { return autoFocus = on, S_OK; }
static HRESULT WINAPI setConnectionTimeout(IUIAutomation2 *self, DWORD ms) { return timeouts[0] = ms, S_OK; }
static HRESULT WINAPI setTransactionTimeout(IUIAutomation2 *self, DWORD ms) { return timeouts[1] = ms, S_OK; }

static HRESULT WINAPI fromHandle(IUIAutomation2 *self, UIA_HWND h, IUIAutomationElement **out) {
  use(self);
  window = h;
  return give(out, &element, 0);
}

void setUpAutomation(void) {
  automation = (IUIAutomation2Vtbl){
      .ElementFromHandle = fromHandle, .CreateCacheRequest = newRequest, .CreateTreeWalker = newWalker,
      .CreatePropertyCondition = propertyCondition, .CreateNotCondition = notCondition, .put_AutoSetFocus = setAutoFocus,
      .put_ConnectionTimeout = setConnectionTimeout, .put_TransactionTimeout = setTransactionTimeout};
  request = (IUIAutomationCacheRequestVtbl){.AddProperty = addProperty, .put_TreeScope = setScope};
  walker = (IUIAutomationTreeWalkerVtbl){.NormalizeElementBuildCache = normalize};
  element = (IUIAutomationElementVtbl){
      .SetFocus = setFocus, .BuildUpdatedCache = buildCache, .GetCachedPropertyValueEx = cachedProperty,
      .GetCurrentPatternAs = patternAs, .GetCachedChildren = cachedChildren};
  elements = (IUIAutomationElementArrayVtbl){.get_Length = elementCount, .GetElement = elementAt};
  range = (IUIAutomationTextRangeVtbl){.GetText = rangeText, .MoveEndpointByRange = moveEnd};
  ranges = (IUIAutomationTextRangeArrayVtbl){.get_Length = rangeCount, .GetElement = rangeAt};
  FILL_IN(automation), FILL_IN(request), FILL_IN(walker), FILL_IN(element), FILL_IN(elements), FILL_IN(range), FILL_IN(ranges), FILL_IN(plain);
  for (size_t i = 0; i < ARRAYSIZE(patterns); i++) fillIn(patterns[i].methods, patterns[i].size);
}

/* Each new client starts with a fresh scene. */
EXPORT HRESULT fake_CoCreateInstance(REFCLSID class, IUnknown *outer, DWORD context, REFIID iid, void **out) {
  EXPECT(SAME(class, CLSID_CUIAutomation8) && SAME(iid, IID_IUIAutomation2) && !outer && context & CLSCTX_INPROC_SERVER);
  memcpy(nodes, scene, sizeof scene);
  autoFocus = TRUE, timeouts[0] = timeouts[1] = failures = 0, stuck = NULL;
  return give(out, &automation, 0);
}

/* What a test can make happen. */

EXPORT void fake_remove(const wchar_t *name) {
  for (int i = 0; i < NODES; i++)
    if (!wcscmp(nodes[i].name, name)) nodes[i].flags |= GONE;
}

EXPORT void fake_keep_title_bar_only(void) {
  for (int i = 1; i < NODES; i++)
    if (nodes[i].depth == 1 && nodes[i].type != UIA_TitleBarControlTypeId) nodes[i].flags |= GONE;
}

EXPORT void fake_sleep(void) { asleep = TRUE; } /* The next request lacks the page. */
EXPORT void fake_fail_in_passing(int times) { failure = E_FAIL, failures = times; }
EXPORT void fake_answer_with_nothing(void) { failure = S_OK, failures = 1; }
EXPORT void fake_time_out(void) { failure = UIA_E_TIMEOUT, failures = 1; }
EXPORT void fake_decline(void) { failure = UIA_E_ELEMENTNOTENABLED, failures = 1; }
EXPORT void fake_hang(void) { stuck = CreateEventW(NULL, TRUE, FALSE, NULL); }
EXPORT void fake_wake(void) { SetEvent(stuck); }
