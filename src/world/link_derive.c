/* Derives a link kind's runs from its rows, in place and in linear time. */
#include <string.h>

#include "world/link_internal.h"

enum { AHEAD = 24, FEW = 48 /* are sorted by insertion */, DIGIT = 6, NODE_RUN = FMI_LONGEST_RUN * 3 / 4 };

static void insertion_sort(uint32_t *restrict others, uint32_t *restrict rows, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        const uint32_t other = others[i], row = rows[i];
        uint32_t at = i;
        for (; at > 0 && others[at - 1] > other; at--) {
            others[at] = others[at - 1];
            rows[at] = rows[at - 1];
        }
        others[at] = other;
        rows[at] = row;
    }
}

/* A radix sort in place, from the highest digit in which they differ. */
static void sort(uint32_t *restrict others, uint32_t *restrict rows, uint32_t count) {
    enum { BUCKETS = 1 << DIGIT };
    if (count <= FEW) {
        insertion_sort(others, rows, count);
        return;
    }
    uint32_t differing = 0, falls = 0;
    for (uint32_t i = 1; i < count; i++) {
        differing |= others[i] ^ others[0];
        falls |= others[i] < others[i - 1];
    }
    if (!falls) return;
    const int bits = 32 - __builtin_clz(differing), shift = bits > DIGIT ? bits - DIGIT : 0;
    uint32_t next[BUCKETS], ends[BUCKETS] = {0};
    for (uint32_t i = 0; i < count; i++) ends[(others[i] >> shift) % BUCKETS]++;
    for (uint32_t bucket = 0, sum = 0; bucket < BUCKETS; bucket++) {
        next[bucket] = sum;
        ends[bucket] = sum += ends[bucket];
    }
    for (uint32_t bucket = 0, begin = 0; bucket < BUCKETS; begin = ends[bucket++]) {
        while (next[bucket] < ends[bucket]) {
            const uint32_t at = next[bucket], other = others[at], row = rows[at];
            const uint32_t to = next[(other >> shift) % BUCKETS]++;
            others[at] = others[to];
            rows[at] = rows[to];
            others[to] = other;
            rows[to] = row;
        }
        sort(others + begin, rows + begin, ends[bucket] - begin);
    }
}

/* Of the entries for one other, it keeps that of the first row. Gives how many are left. */
static uint32_t drop_repeats(uint8_t *flags, uint32_t *others, uint32_t *rows, uint32_t count) {
    uint32_t repeats = 0;
    for (uint32_t i = 1; i < count; i++) repeats |= others[i] == others[i - 1];
    if (!repeats) return count;
    uint32_t last = 0;
    for (uint32_t i = 1; i < count; i++) {
        if (others[i] != others[last]) {
            others[++last] = others[i];
            rows[last] = rows[i];
        } else {
            flags[rows[i] > rows[last] ? rows[i] : rows[last]] = FMI_DEAD;
            rows[last] = rows[i] < rows[last] ? rows[i] : rows[last];
        }
    }
    return last + 1;
}

static fmi_run plant_hub(fmi_links *links, uint32_t start, uint32_t count) {
    uint32_t root = 0;
    for (uint32_t left = (count + NODE_RUN - 1) / NODE_RUN; left; left--) {
        const uint16_t length = (uint16_t)(count / left);
        root = fmi_hub_insert(links, root, fmi_hub_node_new(links, (fmi_run){start, length, length}));
        start += length;
        count -= length;
    }
    return (fmi_run){root, 0, FMI_HUB};
}

/* Each head's `start` counts its entity's links, and is then the place for the next of them. */
FMI_INLINE void deal(const fmi_kind *kind, bool placing) {
    const fmi_links links = *kind->links;
    const int32_t *ends[2] = {kind->x, kind->y};
    const uint8_t *flags = kind->flags;
    for (uint32_t row = 0, used = kind->used; row < used; row++) {
        _Pragma("GCC unroll 2") for (int side = 0; side < 2; side++) {
            fmi_run *heads = links.heads[side];
            if (row + 2 * AHEAD < used) {
                __builtin_prefetch(&heads[ends[side][row + 2 * AHEAD]], 1);
                const uint32_t soon = placing ? heads[ends[side][row + AHEAD]].start : 0;
                if (placing) __builtin_prefetch(links.others + soon, 1);
                if (placing) __builtin_prefetch(links.rows + soon, 1);
            }
            if (flags[row] & FMI_DEAD) continue;
            const uint32_t at = heads[ends[side][row]].start++;
            if (!placing) continue;
            links.others[at] = (uint32_t)ends[!side][row];
            links.rows[at] = row;
        }
    }
}

static void empty(fmi_links *links) {
    for (int side = 0; side < links->sides; side++) {
        memset(links->heads[side], 0, links->reach[side] * sizeof(fmi_run));
        links->reach[side] = 0;
    }
    links->base_end = links->nodes_used = links->free_node = 0;
    links->overflow = links->size;
    links->free_nodes = links->node_room;
    links->edits++;
}

uint32_t fmi_links_derive(fmi_kind *kind) {
    fmi_links *links = kind->links;
    empty(links);
    if (kind->live == 0) return 0;
    const uint64_t spread = fmi_link_pool_spread(links, 2 * kind->live);
    deal(kind, false);
    uint32_t before = 0, kept = 0;
    for (int side = 0; side < links->sides; side++) {
        links->reach[side] = links->ends[side]->used;
        for (fmi_run *head = links->heads[side]; head < links->heads[side] + links->reach[side]; head++) {
            const uint32_t count = head->start;
            head->start = fmi_spread_at(spread, before);
            before += count;
        }
    }
    links->base_end = fmi_spread_at(spread, before);
    deal(kind, true);
    before = 0;
    for (int side = 0; side < links->sides; side++) {
        for (fmi_run *head = links->heads[side]; head < links->heads[side] + links->reach[side]; head++) {
            const uint32_t start = fmi_spread_at(spread, before), dealt = head->start - start;
            before += dealt;
            sort(links->others + start, links->rows + start, dealt);
            const uint32_t count = drop_repeats(kind->flags, links->others + start, links->rows + start, dealt);
            const uint32_t room = fmi_spread_at(spread, before) - start;
            kept += count;
            *head = count > FMI_LONGEST_RUN ? plant_hub(links, start, count)
                                            : (fmi_run){start, (uint16_t)count,
                                                        (uint16_t)(room < FMI_LONGEST_RUN ? room : FMI_LONGEST_RUN)};
        }
    }
    const uint32_t repeats = kind->live - kept / 2;
    kind->live -= repeats;
    return repeats;
}
