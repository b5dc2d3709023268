// Reference counting, the record of faults, and the line to the test.
#include "fake.h"
#include <stdarg.h>

pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static char faults[4096];
static long live[BITMAP + 1];
static int32_t (*hook)(const char *question, long size, Ref *answer);

void fake_connect(void *callback) { hook = callback; }
const char *fake_faults(void) { return faults; }
long fake_live(enum kind kind) { return __atomic_load_n(&live[kind], __ATOMIC_SEQ_CST); }

void fault(const char *function, const char *problem) {
    pthread_mutex_lock(&lock);
    size_t used = strlen(faults);
    snprintf(faults + used, sizeof faults - used, "%s: %s\n", function, problem);
    pthread_mutex_unlock(&lock);
}

bool check(const char *function, Ref object, enum kind kind) {
    const char *problem = !object                              ? "NULL object"
                          : object->references <= 0            ? "object was already released"
                          : kind != ANY && object->kind != kind ? "wrong type"
                                                                : NULL;
    if (problem) fault(function, problem);
    return !problem;
}

static void count(enum kind kind, long change) {
    __atomic_add_fetch(&live[kind], change, __ATOMIC_SEQ_CST);
    __atomic_add_fetch(&live[ANY], change, __ATOMIC_SEQ_CST);
}

Ref fake_new(enum kind kind, double a, double b, double c, const void *bytes, long size) {
    if (kind == BOOLEAN) return a ? kCFBooleanTrue : kCFBooleanFalse;
    Ref object = malloc(sizeof *object);
    *object = (struct object){kind, 1, .a = a, .b = b, .c = c, .bytes = calloc(1, size + 1), .size = size};
    if (bytes) memcpy(object->bytes, bytes, size);
    count(kind, 1);
    return object;
}

void fake_append(Ref container, Ref item) {
    container->items = realloc(container->items, (container->count + 1) * sizeof(Ref));
    container->items[container->count++] = item;
}

Ref constant(const char *ascii) {
    Ref string = fake_new(STRING, 0, 0, 0, NULL, 2 * strlen(ascii));
    for (long i = 0; ascii[i]; i++) ((UniChar *)string->bytes)[i] = ascii[i];
    string->constant = true;
    count(STRING, -1);
    return string;
}

Ref CFRetain(Ref object) {
    if (IS(object, ANY) && !object->constant) __atomic_add_fetch(&object->references, 1, __ATOMIC_SEQ_CST);
    return object;
}

void CFRelease(Ref object) {
    if (!IS(object, ANY) || object->constant || __atomic_sub_fetch(&object->references, 1, __ATOMIC_SEQ_CST) > 0) return;
    pthread_mutex_lock(&lock);
    for (long i = 0; i < object->count; i++) CFRelease(object->items[i]);
    free(object->items);
    free(object->bytes);
    object->count = object->size = 0;
    count(object->kind, -1);
    pthread_mutex_unlock(&lock);
}

static void print(FILE *out, Ref object) {
    switch (object ? object->kind : NULL_VALUE) {
    case STRING:
        fputc('"', out);
        for (long i = 0; i < object->size / 2; i++) fprintf(out, "\\u%04x", ((UniChar *)object->bytes)[i]);
        fputc('"', out);
        break;
    case URL: print(out, object->items[0]); break;
    case NUMBER: fprintf(out, "%.17g", object->a); break;
    case BOOLEAN: fputs(object->a ? "true" : "false", out); break;
    case ELEMENT: fprintf(out, "%.0f", object->b); break;
    case AXVALUE: fprintf(out, "[%.17g,%.17g]", object->a, object->b); break;
    case MARKERS: fputs("\"markers\"", out); break;
    case ARRAY:
        fputc('[', out);
        for (long i = 0; i < object->count; i++) {
            if (i) fputc(',', out);
            print(out, object->items[i]);
        }
        fputc(']', out);
        break;
    default: fputs("null", out);
    }
}

int32_t ask(Ref *answer, const char *question, const char *types, ...) {
    char *json;
    size_t size;
    FILE *out = open_memstream(&json, &size);
    va_list args;
    va_start(args, types);
    fprintf(out, "[\"%s\"", question);
    for (; *types; types++) {
        fputc(',', out);
        if (*types == 'l') fprintf(out, "%ld", va_arg(args, long));
        if (*types == 'd') fprintf(out, "%.17g", va_arg(args, double));
        if (*types == 'o') print(out, va_arg(args, Ref));
    }
    va_end(args);
    fputc(']', out);
    fclose(out);
    Ref result = NULL;
    int32_t code = hook(json, size, &result);
    free(json);
    // Like macOS, this leaves the caller's variable alone on an error.
    if (answer && code >= 0) *answer = result;
    else if (result) CFRelease(result);
    return code;
}
