// An element holds its pid in a, its node in b and its own timeout in c. An
// AXValue holds two numbers in a and b, and its type in c.
#include "fake.h"

enum { kAXErrorIllegalArgument = -25201 };
enum { kAXValueTypeCGPoint = 1, kAXValueTypeCGSize = 2, kAXValueTypeCFRange = 4, kAXValueTypeAXError = 5 };

Ref kAXTrustedCheckOptionPrompt;
static double globalTimeout = 6;

__attribute__((constructor)) static void start(void) { kAXTrustedCheckOptionPrompt = constant("AXTrustedCheckOptionPrompt"); }

// MESSAGE sends a question about element, with the timeout that holds for it.
#define MESSAGE(answer, question, types, ...) \
    (IS(element, ELEMENT) ? ask(answer, question, "od" types, element, element->c ?: globalTimeout, ##__VA_ARGS__) : kAXErrorIllegalArgument)

Boolean AXIsProcessTrusted(void) { return ask(NULL, "grant", "ll", 0L, 0L); }
Boolean AXIsProcessTrustedWithOptions(Ref options) {
    if (!IS(options, DICTIONARY) || !MUST(options->count == 2 && CFEqual(options->items[0], kAXTrustedCheckOptionPrompt))) return false;
    return ask(NULL, "grant", "ll", 0L, (long)(options->items[1] == kCFBooleanTrue));
}

CFTypeID AXUIElementGetTypeID(void) { return ELEMENT; }
Ref AXUIElementCreateApplication(pid_t pid) { return fake_new(ELEMENT, pid, pid, 0, NULL, 0); }
Ref AXUIElementCreateSystemWide(void) { return fake_new(ELEMENT, 0, 0, 0, NULL, 0); }

AXError AXUIElementGetPid(Ref element, pid_t *pid) {
    if (!IS(element, ELEMENT) || !element->a) return kAXErrorIllegalArgument;
    *pid = (pid_t)element->a;
    return 0;
}

AXError AXUIElementSetMessagingTimeout(Ref element, float seconds) {
    if (!IS(element, ELEMENT) || !MUST(seconds >= 0 && seconds < 60)) return kAXErrorIllegalArgument;
    if (element->b) element->c = seconds;
    else globalTimeout = seconds ?: 6;
    return 0;
}

AXError AXUIElementCopyAttributeValue(Ref element, Ref attribute, Ref *value) {
    return IS(attribute, STRING) ? MESSAGE(value, "get", "o", attribute) : kAXErrorIllegalArgument;
}

AXError AXUIElementCopyMultipleAttributeValues(Ref element, Ref attributes, uint32_t options, Ref *values) {
    if (!IS(attributes, ARRAY) || !MUST(options == 0)) return kAXErrorIllegalArgument;
    for (long i = 0; i < attributes->count; i++) IS(attributes->items[i], STRING);
    return MESSAGE(values, "getMany", "o", attributes);
}

AXError AXUIElementCopyAttributeValues(Ref element, Ref attribute, CFIndex index, CFIndex maxValues, Ref *values) {
    return IS(attribute, STRING) ? MESSAGE(values, "getSlice", "oll", attribute, index, maxValues) : kAXErrorIllegalArgument;
}

AXError AXUIElementCopyParameterizedAttributeValue(Ref element, Ref attribute, Ref parameter, Ref *result) {
    return IS(attribute, STRING) && IS(parameter, ANY) ? MESSAGE(result, "getWith", "oo", attribute, parameter) : kAXErrorIllegalArgument;
}

// The test returns a small result in place of an error code.
AXError AXUIElementGetAttributeValueCount(Ref element, Ref attribute, CFIndex *count) {
    int32_t result = IS(attribute, STRING) ? MESSAGE(NULL, "count", "o", attribute) : kAXErrorIllegalArgument;
    return result < 0 ? result : (*count = result, 0);
}

AXError AXUIElementIsAttributeSettable(Ref element, Ref attribute, Boolean *settable) {
    int32_t result = IS(attribute, STRING) ? MESSAGE(NULL, "settable", "o", attribute) : kAXErrorIllegalArgument;
    return result < 0 ? result : (*settable = result, 0);
}

AXError _AXUIElementGetWindow(Ref element, uint32_t *id) {
    int32_t result = MESSAGE(NULL, "window", "");
    return result < 0 ? result : (*id = result, 0);
}

AXError AXUIElementSetAttributeValue(Ref element, Ref attribute, Ref value) {
    return IS(attribute, STRING) && IS(value, ANY) ? MESSAGE(NULL, "set", "oo", attribute, value) : kAXErrorIllegalArgument;
}

AXError AXUIElementCopyActionNames(Ref element, Ref *names) { return MESSAGE(names, "actions", ""); }

AXError AXUIElementPerformAction(Ref element, Ref action) {
    return IS(action, STRING) ? MESSAGE(NULL, "perform", "o", action) : kAXErrorIllegalArgument;
}

AXError AXUIElementCopyElementAtPosition(Ref element, float x, float y, Ref *found) {
    return MESSAGE(found, "hit", "dd", (double)x, (double)y);
}

CFTypeID AXValueGetTypeID(void) { return AXVALUE; }
uint32_t AXValueGetType(Ref value) { return IS(value, AXVALUE) ? (uint32_t)value->c : 0; }

Ref AXValueCreate(uint32_t type, const void *value) {
    const CFRange *range = value;
    return MUST(type == kAXValueTypeCFRange) ? fake_new(AXVALUE, range->location, range->length, type, NULL, 0) : NULL;
}

Boolean AXValueGetValue(Ref value, uint32_t type, void *out) {
    if (!IS(value, AXVALUE) || !MUST(type == value->c)) return false;
    if (type == kAXValueTypeCGPoint) *(CGPoint *)out = (CGPoint){value->a, value->b};
    if (type == kAXValueTypeCGSize) *(CGSize *)out = (CGSize){value->a, value->b};
    if (type == kAXValueTypeCFRange) *(CFRange *)out = (CFRange){value->a, value->b};
    if (type == kAXValueTypeAXError) *(AXError *)out = value->a;
    return true;
}

// An observer holds its pid in a. Its items are its source and then the names of
// its notifications.
AXError AXObserverCreate(pid_t application, void *callback, Ref *outObserver) {
    if (!MUST(application > 0 && callback)) return kAXErrorIllegalArgument;
    Ref observer = fake_new(OBSERVER, application, 0, 0, NULL, 0);
    fake_append(observer, fake_new(SOURCE, 0, 0, 0, NULL, 0));
    observer->callback = callback;
    observer->items[0]->owner = observer;
    pthread_mutex_lock(&lock);
    observer->next = watchers;
    watchers = *outObserver = observer;
    pthread_mutex_unlock(&lock);
    return 0;
}

Ref AXObserverGetRunLoopSource(Ref observer) { return IS(observer, OBSERVER) ? observer->items[0] : NULL; }

AXError AXObserverAddNotification(Ref observer, Ref element, Ref notification, void *refcon) {
    AXError code = IS(notification, STRING) ? MESSAGE(NULL, "observe", "o", notification) : kAXErrorIllegalArgument;
    if (code || !IS(observer, OBSERVER) || !MUST(element->a == observer->a)) return code ?: kAXErrorIllegalArgument;
    pthread_mutex_lock(&lock);
    fake_append(observer, CFRetain(notification));
    observer->context = refcon;
    pthread_mutex_unlock(&lock);
    return 0;
}

// fake_notify posts a notification of an app, and takes over the reference.
void fake_notify(pid_t pid, Ref notification) {
    pthread_mutex_lock(&lock);
    for (Ref observer = watchers; observer; observer = observer->next) {
        if (observer->kind != OBSERVER || observer->references <= 0 || observer->a != pid) continue;
        for (long i = 1; i < observer->count; i++)
            if (CFEqual(observer->items[i], notification)) enqueue(observer->items[0], CFRetain(notification));
    }
    pthread_mutex_unlock(&lock);
    CFRelease(notification);
}
