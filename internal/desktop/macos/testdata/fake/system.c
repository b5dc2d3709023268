// libproc, HIToolbox and the Objective-C runtime.
#include "fake.h"

struct proc_bsdshortinfo {
    uint32_t pbsi_pid, pbsi_ppid, pbsi_pgid, pbsi_status;
    char pbsi_comm[16];
    uint32_t pbsi_flags, pbsi_uid, pbsi_gid, pbsi_ruid, pbsi_rgid, pbsi_svuid, pbsi_svgid, pbsi_rfu;
};

// The test describes a process by a number object: its parent in a, its user in
// b and its path in the bytes.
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
    int length = snprintf(buffer, size, "%s", (char *)process->bytes);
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

pid_t responsibility_get_pid_responsible_for_pid(pid_t pid) { return ask(NULL, "responsible", "l", (long)pid); }

Boolean IsSecureEventInputEnabled(void) { return ask(NULL, "secureInput", ""); }
int32_t CopySymbolicHotKeys(Ref *outHotKeyArray) { return ask(outHotKeyArray, "hotKeys", ""); }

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
