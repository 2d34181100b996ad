/* Counts the living of a kind, past the holes that the dead leave. Where there are holes, a Fenwick tree has the number
 * of dead in each block of slots. It is built when a layer first needs it, and deaths that come one at a time keep it
 * up. Any other death shows in its total, and then it is built again. */
#include <stdlib.h>
#include <string.h>

#include "base/lock.h"
#include "world/inline.h"
#include "world/link_core.h"

enum { BLOCK = 64, FEW = 4 * BLOCK /* so many slots are simply scanned */ };

static const uint64_t ONES = FMI_DEAD * 0x0101010101010101u;

typedef struct fmi_holes {
    uint64_t layer; /* the `layers_begun` that it holds for */
    uint32_t blocks, total;
    uint32_t dead[]; /* by `node` */
} holes;

/* Where the count for a block, from 1, lies. Without gaps, those near the root would all share one set of the cache. */
FMI_INLINE uint32_t node(uint32_t block) { return block + (block >> 10) * 16; }

static uint32_t dead_among(const uint8_t *flags, uint32_t begin, uint32_t end) {
    uint32_t dead = 0;
    for (uint32_t slot = begin; slot < end; slot++) dead += flags[slot] & FMI_DEAD;
    return dead;
}

static uint32_t most_blocks(const fmi_kind *kind) {
    return (kind->slots + (kind->links ? kind->links->spare : 0)) / BLOCK + 1;
}

static bool is_current(const fm_world *world, const fmi_kind *kind, const holes *tree) {
    return tree && FMI_LOAD(tree->layer) == world->layers_begun && tree->total == kind->used - kind->live &&
           kind->used / BLOCK < tree->blocks;
}

/* It has room for the kind to double. */
static void build(const fm_world *world, const fmi_kind *kind, holes *tree) {
    const uint32_t used = kind->used, wanted = 2 * (used / BLOCK + 1);
    const uint32_t blocks = wanted < most_blocks(kind) ? wanted : most_blocks(kind);
    for (uint32_t block = 1; block <= blocks; block++) {
        tree->dead[node(block)] =
            dead_among(kind->flags, (block - 1) * BLOCK, block <= used / BLOCK ? block * BLOCK : used);
    }
    for (uint32_t block = 1; block <= blocks; block++) {
        const uint32_t parent = block + (block & -block);
        if (parent <= blocks) tree->dead[node(parent)] += tree->dead[node(block)];
    }
    tree->blocks = blocks;
    tree->total = used - kind->live;
    FMI_STORE(tree->layer, world->layers_begun);
}

/* NULL if the kind is small, or there is no memory. */
static const holes *tree_of(fm_world *world, fmi_kind *kind) {
    if (kind->used <= FEW) return NULL;
    holes *tree = FMI_LOAD(kind->holes);
    if (is_current(world, kind, tree)) return tree;
    fmi_lock(&world->lock);
    tree = kind->holes ? kind->holes
                       : calloc(1, sizeof *tree + (node(most_blocks(kind)) + (size_t)1) * sizeof *tree->dead);
    if (tree && !is_current(world, kind, tree)) build(world, kind, tree);
    FMI_STORE(kind->holes, tree);
    fmi_unlock(&world->lock);
    return tree;
}

void fmi_holes_add(const fmi_kind *kind, int32_t slot, int32_t change) {
    holes *tree = kind->holes;
    for (uint32_t block = (uint32_t)slot / BLOCK + 1; block <= tree->blocks; block += block & -block) {
        tree->dead[node(block)] += (uint32_t)change;
    }
    tree->total += (uint32_t)change;
}

void fmi_holes_forget(const fmi_kind *kind) {
    if (kind->holes) kind->holes->blocks = 0;
}

int32_t fmi_living_before(fm_context *context, fmi_kind *kind, int32_t end) {
    if ((uint32_t)end == kind->used) return (int32_t)kind->live;
    if (kind->used == kind->live) return end;
    const holes *tree = tree_of(context->world, kind);
    const uint32_t whole = tree ? (uint32_t)end / BLOCK : 0;
    uint32_t dead = dead_among(kind->flags, whole * BLOCK, (uint32_t)end);
    for (uint32_t block = whole; block; block &= block - 1) dead += tree->dead[node(block)];
    return end - (int32_t)dead;
}

int32_t fmi_nth_living(fm_context *context, fmi_kind *kind, int32_t n) {
    if (kind->used == kind->live) return n;
    const holes *tree = tree_of(context->world, kind);
    uint32_t before = (uint32_t)n, block = 0;
    for (uint32_t step = tree ? 1U << (31 - __builtin_clz(tree->blocks)) : 0; step; step /= 2) {
        if (block + step > tree->blocks) continue;
        __builtin_prefetch(&tree->dead[node(block + step / 2)]);
        __builtin_prefetch(&tree->dead[node(block + step + step / 2)]);
        const uint32_t living = step * BLOCK - tree->dead[node(block + step)], passed = -(uint32_t)(living <= before);
        block += step & passed;
        before -= living & passed;
    }
    int32_t slot = (int32_t)(block * BLOCK);
    for (uint64_t eight; before >= 8; slot += 8) {
        memcpy(&eight, kind->flags + slot, sizeof eight);
        before -= (uint32_t)((~eight & ONES) * ONES >> 56);
    }
    for (; before || !fmi_alive(kind, slot); slot++) before -= fmi_alive(kind, slot);
    return slot;
}

int32_t fmi_first_living(fm_context *context, fmi_kind *kind) {
    if (kind->live == 0) return (int32_t)kind->used;
    for (int32_t slot = 0; slot < BLOCK; slot++) {
        if (fmi_alive(kind, slot)) return slot;
    }
    return fmi_nth_living(context, kind, 0);
}
