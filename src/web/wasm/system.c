/* Stands in for what a page lacks: threads, a clock and mapped memory. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/pool.h"

uint32_t fmi_core_count(void) { return 1; }

void fmi_pool_run(fmi_pool *pool, uint32_t count, fmi_job *job, void *user) {
    (void)pool;
    for (uint32_t i = 0; i < count; i++) job(user, i, 0);
}

void fmi_pool_deal(fmi_pool *pool, uint32_t count, fmi_job *job, void *user) { fmi_pool_run(pool, count, job, user); }

/* Only profiles ask. */
double fmi_now(void) { return 0; }

uint64_t fmi_memory_limit(void) { return INT32_MAX; }

/* Memory that has just grown is zero and costs nothing until it is touched. A page never gives its world back. */
void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset) {
    (void)address, (void)protection, (void)flags, (void)file, (void)offset;
    char *start = sbrk((intptr_t)size + FM_BLOCK_SIZE);
    return start == MAP_FAILED ? start : start + -(uintptr_t)start % FM_BLOCK_SIZE;
}

int munmap(void *address, size_t size) {
    (void)address, (void)size;
    return 0;
}
