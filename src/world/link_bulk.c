/* Adds many links at once. */
#include <string.h>

#include "world/link_internal.h"

enum { FEW = 8 /* fewer than one for this many rows and heads are added singly */ };

fmi_pairs fmi_links_pairs(const fmi_kind *kind) {
    return (fmi_pairs){fmi_link_ends(kind, FMI_FROM_SIDE) + kind->used, fmi_link_ends(kind, FMI_TO_SIDE) + kind->used,
                       kind->slot_limit - kind->used};
}

/* A new row never lies past the pair that it is made from. */
static int32_t add_singly(fm_context *context, fmi_kind *kind, uint32_t count) {
    const fmi_pairs pairs = fmi_links_pairs(kind);
    const uint32_t first = kind->used;
    for (uint32_t i = 0; i < count; i++) {
        if (fmi_links_add(context, kind, pairs.from[i], pairs.to[i], NULL) == FMI_ERROR) return FMI_ERROR;
    }
    return (int32_t)(kind->used - first);
}

static uint32_t drop_loops(const fmi_links *links, fmi_pairs pairs, uint32_t count) {
    if (links->ends[FMI_FROM_SIDE] != links->ends[FMI_TO_SIDE]) return count;
    const bool undirected = links->sides == 1;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const int32_t from = pairs.from[i], to = pairs.to[i], change = (from ^ to) & -(undirected & (to < from));
        pairs.from[kept] = from ^ change;
        pairs.to[kept] = to ^ change;
        kept += from != to;
    }
    return kept;
}

int32_t fmi_links_add_pairs(fm_context *context, fmi_kind *kind, uint32_t count) {
    const fmi_links *links = kind->links;
    const uint32_t first = kind->used;
    count = drop_loops(links, fmi_links_pairs(kind), count);
    const uint64_t work = (uint64_t)first + links->ends[FMI_FROM_SIDE]->used + links->ends[FMI_TO_SIDE]->used;
    if (count > kind->capacity - kind->live || count < work / FEW) return add_singly(context, kind, count);
    memset(kind->flags + first, 0, count);
    kind->used += count;
    kind->live += count;
    if (fmi_links_derive(kind)) fmi_link_rows_squeeze(context->world, NULL, kind, first);
    count = kind->used - first;
    fmi_link_row_clear(kind, first, count);
    int64_t *id = kind->id + first;
    for (int64_t i = 0, next = context->world->next_link_id; i < count; i++) id[i] = next + i;
    context->world->next_link_id += count;
    return (int32_t)count;
}
