/* Asks the processor for what the next turns will read. */
#ifndef FORMIC_NATIVE_FETCH_H
#define FORMIC_NATIVE_FETCH_H

#include "backend/native/turn.h"
#include "world/lookups.h"

FMI_INLINE void fmn_fetch(const void *address) { __builtin_prefetch(address); }

/* A row may lie beyond the edge. A prefetch takes any address, but C's pointers may not leave their array. */
FMI_INLINE void fmn_fetch_rows(const void *cells, int64_t size, int64_t stride, int32_t x, int32_t y, int32_t r) {
    for (int32_t dy = -r; dy <= r; dy++) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        fmn_fetch((const void *)((uintptr_t)cells + (uintptr_t)(((y + dy) * stride + x) * size)));
    }
}

/* The same for bytes in a space with a depth, whose rows are numbered through all the planes. */
FMI_INLINE void fmn_fetch_planes(const uint8_t *cells, fmi_space space, int32_t x, int32_t row, int32_t r) {
    for (int32_t dz = -r; r <= 1 && dz <= r; dz++) fmn_fetch_rows(cells, 1, space.width, x, row + dz * space.height, r);
}

FMI_INLINE void fmn_fetch_bin(const fmi_index *index, int32_t x, int32_t y) {
    if (FMI_LOAD(index->valid)) fmn_fetch(index->start + fmi_grid_bin(index, x, y));
}

FMI_INLINE void fmn_fetch_entries(const fmi_index *index, int32_t x, int32_t y) {
    if (FMI_LOAD(index->valid)) fmn_fetch(index->entries.slot + index->start[fmi_grid_bin(index, x, y)]);
}

FMI_INLINE void fmn_fetch_chain(fmi_chains chains, const uint8_t *flags, int32_t cell) {
    if (!chains.head) return;
    const uint32_t link = chains.head[cell], slot = link - (link > 0);
    fmn_fetch(chains.next + slot);
    fmn_fetch(flags + slot);
}

/* The heads of a cell's lists and a mover's own links, and then what those lead to: see fmi_bin_lists. */
FMI_INLINE void fmn_fetch_heads(const uint32_t *words, uint32_t head, uint32_t own) {
    if (!words) return;
    fmn_fetch(words + head);
    fmn_fetch(words + own);
}

FMI_INLINE void fmn_fetch_links(const uint32_t *words, uint32_t head, uint32_t own) {
    if (!words) return;
    fmn_fetch(words + words[head]);
    fmn_fetch(words + words[head + 1]);
    fmn_fetch(words + words[own]);
    fmn_fetch(words + (words[own + 1] & ~FMI_LINKED_STRAY));
}

#endif
