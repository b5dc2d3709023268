// A stand-in for the parts of macOS that the back end calls. The prototypes and
// constants follow Apple's headers. This side checks types and ownership; what
// the apps and the window server answer is up to the Go test, through ask().
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <unistd.h>

typedef unsigned char Boolean;
typedef long CFIndex;
typedef unsigned long CFTypeID;
typedef uint16_t UniChar;
typedef int32_t AXError;
typedef struct { CFIndex location, length; } CFRange;
typedef struct { double x, y; } CGPoint;
typedef struct { double width, height; } CGSize;
typedef struct { CGPoint origin; CGSize size; } CGRect;

// The test mirrors this order up to IMAGE.
enum kind {
    ANY, STRING, NUMBER, BOOLEAN, NULL_VALUE, ARRAY, DICTIONARY, URL, ELEMENT, AXVALUE, MARKERS, RICH_TEXT, IMAGE,
    INPUT_SOURCE, DATA, LOOP, SOURCE, OBSERVER, PORT, EVENT, EVENT_SOURCE, MODE, COLOR_SPACE, BITMAP,
};

// An object's header is never freed, so that any use after its release is seen.
typedef struct object {
    enum kind kind;
    int references;
    bool constant;
    double a, b, c; // what they mean depends on the kind
    void *bytes;
    long size;
    struct object **items; // retained; a dictionary's alternate between key and value
    long count;
    void *callback, *context;
    struct object *owner; // the observer or port of a source; not retained
    struct object *next;
} *Ref;

extern pthread_mutex_t lock;
extern Ref kCFBooleanTrue, kCFBooleanFalse;

void fault(const char *function, const char *problem);
bool check(const char *function, Ref object, enum kind kind);

// IS reports a fault unless its object is alive and of that kind.
#define IS(object, kind) check(__func__, object, kind)
// MUST reports a fault unless its condition holds.
#define MUST(condition) ((condition) || (fault(__func__, "needs " #condition), false))
#define ON_MAIN_THREAD (gettid() == getpid())

Ref fake_new(enum kind kind, double a, double b, double c, const void *bytes, long size);
void fake_append(Ref container, Ref item); // It takes over the reference.
Ref constant(const char *ascii);
Ref CFRetain(Ref object);
void CFRelease(Ref object);
Boolean CFEqual(Ref a, Ref b);

// ask puts a question to the test, which may set *answer to a new object. Each
// letter of types is an argument: a long, a double or an object.
int32_t ask(Ref *answer, const char *question, const char *types, ...);

// enqueue makes the run loop that holds source deliver item, which it takes over.
// The lock is held.
void enqueue(Ref source, Ref item);
// watchers lists every observer and port that was ever made, under the lock.
extern Ref watchers;
