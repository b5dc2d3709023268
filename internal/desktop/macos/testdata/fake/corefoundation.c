#include "fake.h"
#include <time.h>

static struct object yes = {BOOLEAN, 1, true, .a = 1}, no = {BOOLEAN, 1, true};
Ref kCFBooleanTrue = &yes, kCFBooleanFalse = &no, kCFRunLoopDefaultMode;
const long kCFTypeArrayCallBacks[5], kCFTypeDictionaryKeyCallBacks[6], kCFTypeDictionaryValueCallBacks[5];

__attribute__((constructor)) static void start(void) { kCFRunLoopDefaultMode = constant("kCFRunLoopDefaultMode"); }

CFTypeID CFGetTypeID(Ref object) { return IS(object, ANY) ? object->kind : ANY; }
CFTypeID CFStringGetTypeID(void) { return STRING; }
CFTypeID CFNumberGetTypeID(void) { return NUMBER; }
CFTypeID CFBooleanGetTypeID(void) { return BOOLEAN; }
CFTypeID CFArrayGetTypeID(void) { return ARRAY; }
CFTypeID CFDictionaryGetTypeID(void) { return DICTIONARY; }
CFTypeID CFURLGetTypeID(void) { return URL; }

Boolean CFEqual(Ref a, Ref b) {
    return IS(a, ANY) && IS(b, ANY) && a->kind == b->kind && a->a == b->a && a->b == b->b && a->size == b->size &&
           (!a->size || !memcmp(a->bytes, b->bytes, a->size));
}

// Neighbours collide, so that a caller must go on to CFEqual.
unsigned long CFHash(Ref object) { return IS(object, ANY) ? (unsigned long)object->b / 4 : 0; }

Ref CFStringCreateWithCharacters(Ref allocator, const UniChar *chars, CFIndex count) {
    return MUST(!allocator && chars && count >= 0) ? fake_new(STRING, 0, 0, 0, chars, 2 * count) : NULL;
}
CFIndex CFStringGetLength(Ref string) { return IS(string, STRING) ? string->size / 2 : 0; }
void CFStringGetCharacters(Ref string, CFRange range, UniChar *buffer) {
    if (IS(string, STRING) && MUST(range.location >= 0 && range.location + range.length <= string->size / 2))
        memcpy(buffer, (UniChar *)string->bytes + range.location, 2 * range.length);
}

CFTypeID CFAttributedStringGetTypeID(void) { return RICH_TEXT; }
Ref CFAttributedStringGetString(Ref string) { return IS(string, RICH_TEXT) ? string->items[0] : NULL; }
const void *CFDataGetBytePtr(Ref data) { return IS(data, DATA) ? data : NULL; } // UCKeyTranslate checks that it lives.

enum { kCFNumberFloat64Type = 6 };
Ref CFNumberCreate(Ref allocator, CFIndex type, const void *value) {
    return MUST(!allocator && type == kCFNumberFloat64Type) ? fake_new(NUMBER, *(double *)value, 0, 0, NULL, 0) : NULL;
}
Boolean CFNumberGetValue(Ref number, CFIndex type, void *value) {
    if (!IS(number, NUMBER) || !MUST(type == kCFNumberFloat64Type)) return false;
    *(double *)value = number->a;
    return true;
}
Boolean CFBooleanGetValue(Ref boolean) { return IS(boolean, BOOLEAN) && boolean->a; }

Ref CFArrayCreate(Ref allocator, const Ref *values, CFIndex count, const void *callbacks) {
    if (!MUST(!allocator && callbacks == kCFTypeArrayCallBacks)) return NULL;
    Ref array = fake_new(ARRAY, 0, 0, 0, NULL, 0);
    for (CFIndex i = 0; i < count; i++) fake_append(array, CFRetain(values[i]));
    return array;
}
CFIndex CFArrayGetCount(Ref array) { return IS(array, ARRAY) ? array->count : 0; }
Ref CFArrayGetValueAtIndex(Ref array, CFIndex index) {
    return IS(array, ARRAY) && MUST(index >= 0 && index < array->count) ? array->items[index] : NULL;
}

Ref CFDictionaryCreate(Ref allocator, const Ref *keys, const Ref *values, CFIndex count, const void *forKeys, const void *forValues) {
    if (!MUST(!allocator && forKeys == kCFTypeDictionaryKeyCallBacks && forValues == kCFTypeDictionaryValueCallBacks)) return NULL;
    Ref dictionary = fake_new(DICTIONARY, 0, 0, 0, NULL, 0);
    for (CFIndex i = 0; i < count; i++) {
        fake_append(dictionary, CFRetain(keys[i]));
        fake_append(dictionary, CFRetain(values[i]));
    }
    return dictionary;
}
CFIndex CFDictionaryGetCount(Ref dictionary) { return IS(dictionary, DICTIONARY) ? dictionary->count / 2 : 0; }
Ref CFDictionaryGetValue(Ref dictionary, Ref key) {
    for (CFIndex i = 0; i < CFDictionaryGetCount(dictionary); i++)
        if (CFEqual(dictionary->items[2 * i], key)) return dictionary->items[2 * i + 1];
    return NULL;
}
void CFDictionaryGetKeysAndValues(Ref dictionary, Ref *keys, Ref *values) {
    for (CFIndex i = 0; i < CFDictionaryGetCount(dictionary); i++) {
        keys[i] = dictionary->items[2 * i];
        values[i] = dictionary->items[2 * i + 1];
    }
}

Ref CFURLGetString(Ref url) { return IS(url, URL) ? url->items[0] : NULL; }
Ref CFURLCreateFromFileSystemRepresentation(Ref allocator, const uint8_t *path, CFIndex length, Boolean isDirectory) {
    if (!MUST(!allocator && isDirectory)) return NULL;
    Ref url = fake_new(URL, 0, 0, 0, NULL, 0), string = fake_new(STRING, 0, 0, 0, NULL, 2 * length);
    for (CFIndex i = 0; i < length; i++) ((UniChar *)string->bytes)[i] = path[i];
    fake_append(url, string);
    return url;
}
Ref CFBundleCopyInfoDictionaryInDirectory(Ref url) {
    Ref info = NULL;
    if (IS(url, URL)) ask(&info, "bundle", "o", url);
    return info;
}

// A run loop's items are its sources, and a source's items wait to be delivered.
static pthread_cond_t woken = PTHREAD_COND_INITIALIZER;
Ref watchers;

Ref CFRunLoopGetCurrent(void) {
    static __thread struct object loop = {LOOP, 1, true};
    return &loop;
}

typedef struct {
    CFIndex version;
    void *info, *retain, *release, *copyDescription, *equal, *hash, *schedule, *cancel;
    void (*perform)(void *info);
} CFRunLoopSourceContext;

Ref CFRunLoopSourceCreate(Ref allocator, CFIndex order, CFRunLoopSourceContext *context) {
    if (!MUST(!allocator && !order && context->version == 0 && context->perform && !context->cancel)) return NULL;
    Ref source = fake_new(SOURCE, 0, 0, 0, NULL, 0);
    source->callback = context->perform;
    return source;
}

Ref CFMachPortCreateRunLoopSource(Ref allocator, Ref port, CFIndex order) {
    return MUST(!allocator && !order) && IS(port, PORT) ? CFRetain(port->items[0]) : NULL;
}
void CFMachPortInvalidate(Ref port) {
    if (IS(port, PORT)) port->a = 0;
}

void CFRunLoopAddSource(Ref loop, Ref source, Ref mode) {
    pthread_mutex_lock(&lock);
    if (IS(loop, LOOP) && IS(source, SOURCE) && MUST(mode == kCFRunLoopDefaultMode)) fake_append(loop, CFRetain(source));
    pthread_mutex_unlock(&lock);
}

void CFRunLoopRemoveSource(Ref loop, Ref source, Ref mode) {
    if (!IS(loop, LOOP) || !IS(source, SOURCE) || !MUST(mode == kCFRunLoopDefaultMode)) return;
    pthread_mutex_lock(&lock);
    for (long i = 0; i < loop->count; i++) {
        if (loop->items[i] != source) continue;
        loop->items[i] = loop->items[--loop->count];
        CFRelease(source);
    }
    pthread_mutex_unlock(&lock);
}

void enqueue(Ref source, Ref item) {
    fake_append(source, item);
    pthread_cond_broadcast(&woken);
}

// As on macOS, a signal alone does not wake the loop.
void CFRunLoopSourceSignal(Ref source) {
    pthread_mutex_lock(&lock);
    if (IS(source, SOURCE) && !source->count) fake_append(source, kCFBooleanTrue);
    pthread_mutex_unlock(&lock);
}
void CFRunLoopWakeUp(Ref loop) {
    pthread_mutex_lock(&lock);
    if (IS(loop, LOOP)) pthread_cond_broadcast(&woken);
    pthread_mutex_unlock(&lock);
}

static void deliver(Ref source, Ref item) {
    Ref owner = source->owner;
    if (!owner) ((void (*)(void *))source->callback)(NULL);
    else if (!IS(owner, ANY)) return;
    else if (owner->kind == OBSERVER) ((void (*)(Ref, Ref, Ref, void *))owner->callback)(owner, NULL, item, owner->context);
    else MUST(((Ref (*)(void *, uint32_t, Ref, void *))owner->callback)(NULL, (uint32_t)item->a, item, owner->context) == item);
}

enum { kCFRunLoopRunFinished = 1, kCFRunLoopRunTimedOut = 3, kCFRunLoopRunHandledSource = 4 };

int32_t CFRunLoopRunInMode(Ref mode, double seconds, Boolean returnAfterSourceHandled) {
    Ref loop = CFRunLoopGetCurrent();
    if (ON_MAIN_THREAD && MUST(mode == kCFRunLoopDefaultMode && seconds == 0)) return ask(NULL, "mainLoop", ""), kCFRunLoopRunTimedOut;
    if (!MUST(mode == kCFRunLoopDefaultMode && returnAfterSourceHandled && loop->count)) return kCFRunLoopRunFinished;
    struct timespec until = {.tv_sec = time(NULL) + (time_t)seconds};
    pthread_mutex_lock(&lock);
    do {
        for (long i = 0; i < loop->count; i++) {
            Ref source = loop->items[i];
            if (!source->count) continue;
            Ref item = source->items[--source->count];
            pthread_mutex_unlock(&lock);
            deliver(source, item);
            CFRelease(item);
            return kCFRunLoopRunHandledSource;
        }
    } while (seconds > 0 && pthread_cond_timedwait(&woken, &lock, &until) == 0);
    pthread_mutex_unlock(&lock);
    return kCFRunLoopRunTimedOut;
}
