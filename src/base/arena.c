#include "base/arena.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
/* The address sanitizer sees one mapping, so each array gets a fence on either side, wider than a row of cells. */
enum { FENCE = 1 << 18 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { FENCE = 0 };
#endif

enum { OVERREAD = 64, HUGE_PAGES_FROM = 16 << 20 };

void *fmi_arena_take(fmi_arena *arena, uint64_t count, uint64_t item_size) {
    if (count == 0) return NULL;
    const uint64_t start = arena->used + FENCE, size = count * item_size;
    arena->used = start + (size + OVERREAD + FM_BLOCK_SIZE - 1) / FM_BLOCK_SIZE * FM_BLOCK_SIZE + FENCE;
    if (!arena->base) return NULL;
    assert(arena->used <= arena->size);
    ASAN_POISON_MEMORY_REGION(arena->base + start - FENCE, FENCE);
    ASAN_POISON_MEMORY_REGION(arena->base + start + size, arena->used - start - size);
    return arena->base + start;
}

fm_status fmi_arena_open(fmi_arena *arena, fm_error *error) {
    uint64_t size = arena->used ? arena->used : FM_BLOCK_SIZE;
    void *base = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED) {
        return fmi_fail(error, FM_MEMORY, "the system refused %s of memory", fmi_format_size((double)size).text);
    }
#if defined(MADV_HUGEPAGE) && !defined(__wasm__)
    /* Entities touch cells at random, so a large world otherwise spends its time on page-table walks. */
    if (size >= HUGE_PAGES_FROM && !arena->sparse) madvise(base, size, MADV_HUGEPAGE);
#endif
    *arena = (fmi_arena){.base = base, .size = size};
    return FM_OK;
}

void fmi_arena_close(fmi_arena *arena) {
    if (arena->base) {
        ASAN_UNPOISON_MEMORY_REGION(arena->base, arena->size);
        munmap(arena->base, arena->size);
    }
    *arena = (fmi_arena){0};
}

#ifndef __wasm__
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
#endif
