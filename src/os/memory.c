#include "os/memory.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static void *map(uint64_t size, int flags) {
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

void *fmi_memory_map(uint64_t size, bool huge) {
    void *start = map(size, MAP_PRIVATE | MAP_NORESERVE);
    if (start && huge) madvise(start, size, MADV_HUGEPAGE);
    return start;
}

void fmi_memory_prepare(void *start, size_t size) {
    enum { POPULATE_WRITE = 23 }; /* older headers lack it, and older kernels do without */
    const size_t before = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)start - before, before + size, POPULATE_WRITE);
}

void *fmi_memory_share(uint64_t size) { return map(size, MAP_SHARED); }

void fmi_memory_unmap(void *start, uint64_t size) {
    if (start) munmap(start, size);
}

static uint64_t lower_to_file(uint64_t limit, const char *path) {
    FILE *file = fopen(path, "re");
    if (!file) return limit;
    char line[32];
    uint64_t stated = fgets(line, sizeof line, file) ? strtoull(line, NULL, 10) : 0; /* "max" reads as 0 */
    fclose(file);
    return stated && stated < limit ? stated : limit;
}

uint64_t fmi_memory_limit(void) {
    uint64_t limit = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    limit = lower_to_file(limit, "/sys/fs/cgroup/memory.max");
    limit = lower_to_file(limit, "/sys/fs/cgroup/memory/memory.limit_in_bytes");
    struct rlimit own;
    if (getrlimit(RLIMIT_AS, &own) == 0 && own.rlim_cur < limit) limit = own.rlim_cur;
    return limit;
}

uintptr_t fmi_stack_end(void) {
    static _Thread_local void *end;
    static _Thread_local bool asked; /* for the first thread, that reads a file */
    pthread_attr_t attributes;
    if (!asked && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        size_t size;
        pthread_attr_getstack(&attributes, &end, &size);
        pthread_attr_destroy(&attributes);
    }
    asked = true;
    return (uintptr_t)end;
}
