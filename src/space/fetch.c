/* Prefetches for searches of an index. */
#include "space/index.h"

enum { MOST_BINS = 3 /* on either side */ };

FMI_INLINE void fetch_ends(const void *values, size_t size, uint32_t begin, uint32_t end) {
    __builtin_prefetch((const char *)values + begin * size);
    __builtin_prefetch((const char *)values + end * size);
}

FMI_INLINE void fetch(const fmi_index *index, double x, double y, double radius, bool entries) {
    if (!FMI_LOAD(index->valid) || index->space.depth) return;
    const fmi_reach bins =
        fmi_bins_in_reach(index, x, y, radius * index->scale < MOST_BINS ? radius : MOST_BINS / index->scale);
    const uint32_t left = (uint32_t)bins.across.first[0], right = (uint32_t)bins.across.last[0] + 1;
    for (int32_t row = bins.down.first[0]; row <= bins.down.last[0]; row++) {
        const uint32_t *start = index->start + row * index->columns;
        if (entries) {
            fetch_ends(index->entries.x, sizeof(double), start[left], start[right]);
            fetch_ends(index->entries.y, sizeof(double), start[left], start[right]);
            fetch_ends(index->entries.slot, sizeof(uint32_t), start[left], start[right]);
        } else {
            fetch_ends(start, sizeof *start, left, right);
        }
    }
}

void fmi_index_fetch_bins(const fmi_index *index, double x, double y, double radius) {
    fetch(index, x, y, radius, false);
}

void fmi_index_fetch_entries(const fmi_index *index, double x, double y, double radius) {
    fetch(index, x, y, radius, true);
}
