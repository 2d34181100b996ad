/* Gives links the new slots of their ends, when a kind of entity closes its holes. The order of slots stays. */
#include <string.h>

#include "world/link_internal.h"

enum { JOBS = 16, IN_PARALLEL_FROM = 1 << 16 };

typedef struct following {
    const fmi_kind *kind;
    const uint32_t *slots; /* the new one for each; 0 for the dead, whom only holes name */
    int32_t side;          /* at which they are */
} following;

FMI_INLINE void renumber(const uint32_t *restrict slots, uint32_t *restrict values, uint32_t count) {
    _Pragma("GCC unroll 4") for (uint32_t i = 0; i < count; i++) values[i] = slots[values[i]];
}

static void follow_node(void *user, fmi_hub_node *node) {
    const following *f = user;
    renumber(f->slots, f->kind->links->others + node->run.start, node->run.count);
    node->low = f->slots[node->low];
    node->high = f->slots[node->high];
}

static uint32_t part(uint32_t whole, uint32_t job) { return (uint32_t)((uint64_t)whole * job / JOBS); }

static void follow_part(void *user, uint32_t job, uint32_t worker) {
    (void)worker;
    const following *f = user;
    const fmi_links *links = f->kind->links;
    const uint32_t first = part(f->kind->used, job);
    renumber(f->slots, (uint32_t *)fmi_link_ends(f->kind, f->side) + first, part(f->kind->used, job + 1) - first);
    const int32_t across = !f->side;
    if (across >= links->sides) return; /* the other side has the same heads */
    const fmi_run *heads = links->heads[across], *end = heads + part(links->reach[across], job + 1);
    for (const fmi_run *head = heads + part(links->reach[across], job); head < end; head++) {
        if (fmi_is_hub(*head)) {
            fmi_hub_visit(links, head->start, false, follow_node, user);
        } else {
            renumber(f->slots, links->others + head->start, head->count);
        }
    }
}

static void squeeze_heads(fmi_links *links, int32_t side) {
    fmi_run *heads = links->heads[side];
    const uint8_t *flags = links->ends[side]->flags;
    const uint32_t used = links->ends[side]->used, reach = links->reach[side];
    uint32_t kept = 0;
    for (uint32_t slot = 0; slot < reach && slot < used; slot++) {
        heads[kept] = heads[slot];
        kept += ~flags[slot] & FMI_DEAD;
    }
    memset(heads + kept, 0, (reach - kept) * sizeof *heads);
    links->reach[side] = kept;
}

void fmi_links_follow_compaction(fm_world *world, const fmi_kind *of) {
    fmi_links_drop_dead(world, of);
    for (uint32_t slot = 0, next = 0; slot < of->used; slot++) {
        const uint32_t alive = fmi_alive(of, (int32_t)slot);
        world->order[slot] = next & -alive;
        next += alive;
    }
    for (fmi_kind *kind = fmi_first_link_kind(world); kind < fmi_kinds_end(world); kind++) {
        fmi_links *links = kind->links;
        for (int32_t side = 0; side < 2; side++) {
            if (links->ends[side] != of) continue;
            following f = {kind, world->order, side};
            fmi_pool_run(kind->used >= IN_PARALLEL_FROM ? world->pool : NULL, JOBS, follow_part, &f);
            if (side < links->sides) squeeze_heads(links, side);
            links->edits++;
        }
    }
}
