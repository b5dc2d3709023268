#include "fake.h"

Ref kCGColorSpaceSRGB;

__attribute__((constructor)) static void start(void) { kCGColorSpaceSRGB = constant("kCGColorSpaceSRGB"); }

static Ref answer(const char *question, long argument) {
    Ref object = NULL;
    ask(&object, question, "l", argument);
    return object;
}

bool CGPreflightScreenCaptureAccess(void) { return ask(NULL, "grant", "ll", 1L, 0L); }
bool CGRequestScreenCaptureAccess(void) { return ask(NULL, "grant", "ll", 1L, 1L); }
Ref CGSessionCopyCurrentDictionary(void) { return answer("session", 0); }

Ref CGWindowListCopyWindowInfo(uint32_t option, uint32_t relativeToWindow) {
    enum { kCGWindowListOptionOnScreenOnly = 1 << 0, kCGWindowListExcludeDesktopElements = 1 << 4 };
    MUST(!relativeToWindow && !(option & ~(kCGWindowListOptionOnScreenOnly | kCGWindowListExcludeDesktopElements)));
    return answer("windows", option & kCGWindowListOptionOnScreenOnly);
}

// The main display is a Retina one of 1440 by 900 points.
uint32_t CGMainDisplayID(void) { return 7; }
Ref CGDisplayCopyDisplayMode(uint32_t display) { return MUST(display == 7) ? fake_new(MODE, 0, 0, 0, NULL, 0) : NULL; }
size_t CGDisplayModeGetWidth(Ref mode) { return IS(mode, MODE) * 1440; }
size_t CGDisplayModeGetHeight(Ref mode) { return IS(mode, MODE) * 900; }
size_t CGDisplayModeGetPixelWidth(Ref mode) { return IS(mode, MODE) * 2880; }
void CGDisplayModeRelease(Ref mode) {
    if (IS(mode, MODE)) CFRelease(mode);
}

// An image or bitmap holds its width in a, its height in b, and RGBA bytes.
Ref CGWindowListCreateImage(CGRect bounds, uint32_t listOption, uint32_t windowID, uint32_t imageOption) {
    enum { kCGWindowListOptionIncludingWindow = 1 << 3 };
    enum { kCGWindowImageBoundsIgnoreFraming = 1 << 0, kCGWindowImageBestResolution = 1 << 3 };
    Ref image = NULL;
    if (MUST(listOption == kCGWindowListOptionIncludingWindow && imageOption == (kCGWindowImageBoundsIgnoreFraming | kCGWindowImageBestResolution)))
        ask(&image, "picture", "ldddd", (long)windowID, bounds.origin.x, bounds.origin.y, bounds.size.width, bounds.size.height);
    return image;
}
size_t CGImageGetWidth(Ref image) { return IS(image, IMAGE) ? image->a : 0; }
size_t CGImageGetHeight(Ref image) { return IS(image, IMAGE) ? image->b : 0; }
Ref CGColorSpaceCreateWithName(Ref name) { return MUST(name == kCGColorSpaceSRGB) ? fake_new(COLOR_SPACE, 0, 0, 0, NULL, 0) : NULL; }

Ref CGBitmapContextCreate(void *data, size_t width, size_t height, size_t bitsPerComponent, size_t bytesPerRow, Ref space, uint32_t info) {
    enum { kCGImageAlphaPremultipliedLast = 1, kCGBitmapByteOrder32Big = 4 << 12 };
    if (!IS(space, COLOR_SPACE) || !MUST(!data && bitsPerComponent == 8 && bytesPerRow == 4 * width) ||
        !MUST(info == (kCGImageAlphaPremultipliedLast | kCGBitmapByteOrder32Big)))
        return NULL;
    return fake_new(BITMAP, width, height, 0, NULL, bytesPerRow * height);
}
void *CGBitmapContextGetData(Ref context) { return IS(context, BITMAP) ? context->bytes : NULL; }
void CGContextDrawImage(Ref context, CGRect rect, Ref image) {
    if (IS(context, BITMAP) && IS(image, IMAGE) && MUST(!rect.origin.x && !rect.origin.y && context->size == image->size) &&
        MUST(rect.size.width == image->a && rect.size.height == image->b))
        memcpy(context->bytes, image->bytes, image->size);
}

// An event holds its type in a, its source's state table in b, and its text, if one
// was set, as its item.
typedef struct {
    CGPoint at, inWindow;
    uint64_t flags;
    int64_t fields[128];
} Event;

enum {
    kCGMouseEventNumber = 0, kCGMouseEventDeltaX = 4, kCGMouseEventDeltaY = 5,
    kCGMouseEventClickState = 1, kCGMouseEventButtonNumber = 3, kCGKeyboardEventKeycode = 9,
    kCGScrollWheelEventDeltaAxis1 = 11, kCGScrollWheelEventDeltaAxis2 = 12,
    kCGMouseEventWindowUnderMousePointer = 91,
};
enum { kCGEventKeyDown = 10, kCGEventKeyUp = 11, kCGEventFlagsChanged = 12, kCGEventScrollWheel = 22 };

static Event *body(const char *function, Ref event) {
    static Event ignored;
    return check(function, event, EVENT) ? event->bytes : &ignored;
}
#define BODY(event) body(__func__, event)

// A new event carries alpha shift and command, as if the person held them.
static Ref create(Ref source, uint32_t type) {
    return fake_new(EVENT, type, source && IS(source, EVENT_SOURCE) ? source->a : 0, 0, &(Event){.flags = 0x110000}, sizeof(Event));
}

Ref CGEventSourceCreate(int32_t state) {
    static int tables = 1; // Each private source has one of its own.
    if (!MUST(state >= -1 && state <= 1)) return NULL;
    return fake_new(EVENT_SOURCE, state < 0 ? __atomic_add_fetch(&tables, 1, __ATOMIC_SEQ_CST) : state, 0, 0, NULL, 0);
}
uint32_t CGEventSourceCounterForEventType(int32_t state, uint32_t type) {
    return MUST(state == 1 && (type == 1 || type == 3 || type == 25)) ? ask(NULL, "presses", "l", (long)type) : 0;
}
void CGEventSourceSetLocalEventsSuppressionInterval(Ref source, double seconds) { (void)(IS(source, EVENT_SOURCE) && MUST(seconds == 0)); }
double CGEventSourceSecondsSinceLastEventType(int32_t state, uint32_t type) { return MUST(state == 1 && type == ~0u) ? 12.5 : 0; }

Ref CGEventCreate(Ref source) {
    Ref event = create(source, 0), pointer = answer("pointer", 0);
    BODY(event)->at = (CGPoint){pointer->a, pointer->b};
    CFRelease(pointer);
    return event;
}

Ref CGEventCreateMouseEvent(Ref source, uint32_t type, CGPoint position, uint32_t button) {
    MUST((type >= 1 && type <= 7) || (type >= 25 && type <= 27));
    Ref event = create(source, type);
    BODY(event)->at = position;
    BODY(event)->fields[kCGMouseEventButtonNumber] = button;
    return event;
}

Ref CGEventCreateKeyboardEvent(Ref source, uint16_t key, bool down) {
    MUST(ON_MAIN_THREAD);
    Ref event = create(source, key >= 54 && key <= 63 ? kCGEventFlagsChanged : down ? kCGEventKeyDown : kCGEventKeyUp);
    BODY(event)->fields[kCGKeyboardEventKeycode] = key;
    return event;
}

Ref CGEventCreateScrollWheelEvent2(Ref source, uint32_t units, uint32_t wheelCount, int32_t wheel1, int32_t wheel2, int32_t wheel3) {
    MUST(units == 1 && wheelCount == 2 && !wheel3);
    Ref event = create(source, kCGEventScrollWheel);
    BODY(event)->fields[kCGScrollWheelEventDeltaAxis1] = wheel1;
    BODY(event)->fields[kCGScrollWheelEventDeltaAxis2] = wheel2;
    return event;
}

CGPoint CGEventGetLocation(Ref event) { return BODY(event)->at; }
void CGEventSetLocation(Ref event, CGPoint location) { BODY(event)->at = location; }
void CGEventSetWindowLocation(Ref event, CGPoint location) { BODY(event)->inWindow = location; }
uint64_t CGEventGetFlags(Ref event) { return BODY(event)->flags; }
void CGEventSetFlags(Ref event, uint64_t flags) { BODY(event)->flags = flags; }
int64_t CGEventGetIntegerValueField(Ref event, uint32_t field) { return MUST(field < 128) ? BODY(event)->fields[field] : 0; }
void CGEventSetIntegerValueField(Ref event, uint32_t field, int64_t value) {
    if (MUST(field < 128)) BODY(event)->fields[field] = value;
}

void CGEventKeyboardSetUnicodeString(Ref event, unsigned long length, const UniChar *text) {
    if (IS(event, EVENT) && MUST(length <= 20 && !event->count)) fake_append(event, fake_new(STRING, 0, 0, 0, text, 2 * length));
}

void CGEventPostToPid(pid_t pid, Ref event) {
    Event *e = BODY(event);
    ask(NULL, "post", "ldlloddlllllddllld", (long)pid, event->a, e->flags, e->fields[kCGKeyboardEventKeycode],
        event->count ? event->items[0] : NULL, e->at.x, e->at.y, e->fields[kCGMouseEventButtonNumber],
        e->fields[kCGMouseEventClickState], e->fields[kCGScrollWheelEventDeltaAxis1], e->fields[kCGScrollWheelEventDeltaAxis2],
        e->fields[kCGMouseEventWindowUnderMousePointer], e->inWindow.x, e->inWindow.y,
        e->fields[kCGMouseEventNumber], e->fields[kCGMouseEventDeltaX], e->fields[kCGMouseEventDeltaY], event->b);
}

void CGEventPost(uint32_t tap, Ref event) {
    if (MUST(tap == 0)) CGEventPostToPid(0, event);
}

// A tap's port holds in a whether it is enabled. Its item is its source.
Ref CGEventTapCreate(uint32_t tap, uint32_t place, uint32_t options, uint64_t mask, void *callback, void *userInfo) {
    if (!MUST(tap == 1 && place == 0 && options == 1 && mask == 1 << kCGEventKeyDown && callback) || !ask(NULL, "mayTap", "")) return NULL;
    Ref port = fake_new(PORT, 1, 0, 0, NULL, 0);
    fake_append(port, fake_new(SOURCE, 0, 0, 0, NULL, 0));
    port->callback = callback;
    port->context = userInfo;
    port->items[0]->owner = port;
    pthread_mutex_lock(&lock);
    port->next = watchers;
    watchers = port;
    pthread_mutex_unlock(&lock);
    return port;
}

void CGEventTapEnable(Ref port, bool enable) {
    if (IS(port, PORT)) port->a = enable;
}

// fake_tap shows an event to the taps. Any type but a key press disables them first.
void fake_tap(uint32_t type, uint16_t key, uint64_t flags) {
    pthread_mutex_lock(&lock);
    for (Ref port = watchers; port; port = port->next) {
        if (port->kind != PORT || port->references <= 0 || !port->a) continue;
        Event e = {.flags = flags, .fields = {[kCGKeyboardEventKeycode] = key}};
        port->a = type == kCGEventKeyDown;
        enqueue(port->items[0], fake_new(EVENT, type, 0, 0, &e, sizeof e));
    }
    pthread_mutex_unlock(&lock);
}
