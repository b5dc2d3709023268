// libproc, HIToolbox and the Objective-C runtime.
#include "fake.h"

struct proc_bsdshortinfo {
    uint32_t pbsi_pid, pbsi_ppid, pbsi_pgid, pbsi_status;
    char pbsi_comm[16];
    uint32_t pbsi_flags, pbsi_uid, pbsi_gid, pbsi_ruid, pbsi_rgid, pbsi_svuid, pbsi_svgid, pbsi_rfu;
};

// The test describes a process by a number object: its parent in a, its user in
// b, in c whether its file is gone, and its path in the bytes.
int proc_pidinfo(int pid, int flavor, uint64_t arg, void *buffer, int size) {
    Ref process = NULL;
    if (MUST(flavor == 13 && !arg && size == sizeof(struct proc_bsdshortinfo))) ask(&process, "process", "l", (long)pid);
    if (!process) return 0;
    struct proc_bsdshortinfo *info = buffer;
    *info = (struct proc_bsdshortinfo){pid, process->a, pid, 2, .pbsi_flags = ~0u, .pbsi_uid = process->b, .pbsi_gid = ~0u};
    const char *name = strrchr(process->bytes, '/') + 1;
    memcpy(info->pbsi_comm, name, strnlen(name, sizeof info->pbsi_comm));
    CFRelease(process);
    return size;
}

int proc_pidpath(int pid, void *buffer, uint32_t size) {
    Ref process = NULL;
    if (MUST(size >= 1024 && size <= 4096)) ask(&process, "process", "l", (long)pid);
    if (!process) return 0;
    int length = process->c ? 0 : snprintf(buffer, size, "%s", (char *)process->bytes);
    CFRelease(process);
    return length;
}

int proc_listallpids(void *buffer, int size) {
    Ref pids;
    ask(&pids, "pids", "");
    int count = 0;
    for (; count < pids->count && count < size / (int)sizeof(pid_t); count++) ((pid_t *)buffer)[count] = pids->items[count]->a;
    CFRelease(pids);
    return count;
}

// The test gives the path that a process was started by, and then its arguments.
int sysctl(int *name, unsigned count, char *old, size_t *size, void *new, size_t newSize) {
    Ref words = NULL;
    if (MUST(count == 3 && name[0] == 1 && name[1] == 49 && !new && !newSize && *size == 1 << 20)) ask(&words, "started", "l", (long)name[2]);
    if (!words) return -1;
    *(int *)old = words->count - 1;
    char *end = old + sizeof(int);
    for (long i = 0; i < words->count; i++) {
        for (long k = 0; k < words->items[i]->size / 2; k++) *end++ = ((UniChar *)words->items[i]->bytes)[k];
        for (int padding = i ? 1 : 5; padding; padding--) *end++ = 0;
    }
    *size = stpcpy(end, "TOKEN=secret") + 1 - old;
    CFRelease(words);
    return 0;
}

pid_t responsibility_get_pid_responsible_for_pid(pid_t pid) { return ask(NULL, "responsible", "l", (long)pid); }

Boolean IsSecureEventInputEnabled(void) { return MUST(ON_MAIN_THREAD) && ask(NULL, "secureInput", ""); }
int32_t CopySymbolicHotKeys(Ref *outHotKeyArray) { return MUST(ON_MAIN_THREAD) ? ask(outHotKeyArray, "hotKeys", "") : -50; }

static struct object layoutKey = {STRING, 1, true};
Ref kTISPropertyUnicodeKeyLayoutData = &layoutKey;

uint8_t LMGetKbdType(void) { return 198; }
Ref TISCopyCurrentKeyboardLayoutInputSource(void) {
    MUST(ON_MAIN_THREAD);
    Ref source = fake_new(INPUT_SOURCE, 0, 0, 0, NULL, 0);
    fake_append(source, fake_new(DATA, 0, 0, 0, NULL, 0));
    return source;
}
void *TISGetInputSourceProperty(Ref source, Ref key) {
    return IS(source, INPUT_SOURCE) && MUST(ON_MAIN_THREAD && key == kTISPropertyUnicodeKeyLayoutData) ? source->items[0] : NULL;
}

int32_t UCKeyTranslate(void *layout, uint16_t key, uint16_t action, uint32_t modifiers, uint32_t keyboardType, uint32_t options,
                       uint32_t *deadKeyState, unsigned long maxLength, unsigned long *length, UniChar *text) {
    if (!IS(layout, DATA) || !MUST(!action && modifiers <= 0xFF && keyboardType == LMGetKbdType() && options == 1 && !*deadKeyState)) return -50;
    Ref typed;
    ask(&typed, "layout", "ll", (long)key, (long)modifiers);
    *length = typed->size / 2;
    if (MUST(*length <= maxLength)) memcpy(text, typed->bytes, typed->size);
    CFRelease(typed);
    return 0;
}

Ref NSPasteboardTypeString;
static const char pasteboardClass, generalPasteboard, *selectors[] = {"generalPasteboard", "changeCount"};
static __thread long pools;

const void *objc_getClass(const char *name) { return strcmp(name, "NSPasteboard") ? NULL : &pasteboardClass; }
const void *sel_registerName(const char *name) { return !strcmp(name, selectors[0]) ? selectors[0] : !strcmp(name, selectors[1]) ? selectors[1] : NULL; }

void *objc_autoreleasePoolPush(void) { return pools++, fake_new(NULL_VALUE, 0, 0, 0, NULL, 0); }
void objc_autoreleasePoolPop(void *pool) {
    if (MUST(pools-- > 0)) CFRelease(pool);
}

intptr_t objc_msgSend(const void *self, const void *selector) {
    MUST(pools > 0);
    if (self == &pasteboardClass && selector == selectors[0]) return (intptr_t)&generalPasteboard;
    if (self == &generalPasteboard && selector == selectors[1]) return ask(NULL, "pasteboard", "");
    fault(__func__, "unrecognized selector");
    return 0;
}
