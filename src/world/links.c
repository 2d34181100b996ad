/* Adds and removes single links. */
#include <string.h>

#include "world/link_internal.h"

enum { MOST_NEW_NODES = 4 /* for one link */ };

int32_t fmi_degree(const fmi_kind *kind, int32_t side, int32_t slot) {
    return (int32_t)fmi_links_degree(kind->links, side, slot);
}

int32_t fmi_link_rank(const fmi_kind *kind, int32_t side, int32_t slot, int32_t other) {
    return (int32_t)fmi_links_rank(kind->links, side, slot, other);
}

void fmi_linked_at(const fmi_kind *kind, int32_t side, int32_t slot, int32_t position, fmi_linked *out) {
    *out = fmi_links_run(kind->links, side, slot, (uint32_t)position);
}

/* Of four entries, those that are `changing` take the value of the one `from` places on. */
FMI_INLINE void shift_four(uint32_t *entries, int from, fmi_four changing) {
    const fmi_four own = *(fmi_four *)entries, shifted = *(fmi_four *)(entries + from);
    *(fmi_four *)entries = own ^ ((own ^ shifted) & changing);
}

FMI_INLINE void put(const fmi_links *links, fmi_run *run, uint32_t other, uint32_t row) {
    uint32_t *others = links->others + run->start, *rows = links->rows + run->start;
    const int32_t count = run->count++, at = (int32_t)fmi_run_below(others, (uint32_t)count, other);
    if (count <= FMI_SHORT_RUN) {
        _Pragma("GCC unroll 1") for (int32_t i = ((count + 3) & ~3) - 3; i > 0; i -= 4) {
            const fmi_four place = (fmi_four){0, 1, 2, 3} + i, changing = (place > at) & (place <= count);
            shift_four(others + i, -1, changing);
            shift_four(rows + i, -1, changing);
        }
    } else {
        memmove(others + at + 1, others + at, (size_t)(count - at) * sizeof *others);
        memmove(rows + at + 1, rows + at, (size_t)(count - at) * sizeof *rows);
    }
    others[at] = other;
    rows[at] = row;
}

FMI_INLINE void take(const fmi_links *links, fmi_run *run, uint32_t other) {
    uint32_t *others = links->others + run->start, *rows = links->rows + run->start;
    const int32_t count = --run->count;
    if (count <= FMI_SHORT_RUN) {
        _Pragma("GCC unroll 1") for (int32_t i = 0; i < count; i += 4) {
            const fmi_four changing =
                (*(fmi_four *)(others + i) >= (int32_t)other) & ((fmi_four){0, 1, 2, 3} + i < count);
            shift_four(others + i, 1, changing);
            shift_four(rows + i, 1, changing);
        }
        return;
    }
    const uint32_t at = fmi_run_below(others, (uint32_t)count, other);
    memmove(others + at, others + at + 1, ((uint32_t)count - at) * sizeof *others);
    memmove(rows + at, rows + at + 1, ((uint32_t)count - at) * sizeof *rows);
}

static void bound(const fmi_links *links, fmi_hub_node *node) {
    node->low = links->others[node->run.start];
    node->high = links->others[node->run.start + node->run.count - 1];
}

static void enter_hub(const fmi_kind *kind, fmi_run *head, uint32_t other, uint32_t row) {
    fmi_links *links = kind->links;
    if (!fmi_is_hub(*head)) *head = (fmi_run){fmi_hub_node_new(links, *head), 0, FMI_HUB};
    fmi_hub_node *node = fmi_hub_seek(links, head->start, other, 0);
    if (node->run.count == FMI_LONGEST_RUN) {
        const fmi_run upper = fmi_link_pool_split(kind, &node->run);
        bound(links, node);
        /* The new node's way down passes the old one, and adds up the totals again. */
        head->start = fmi_hub_insert(links, head->start, fmi_hub_node_new(links, upper));
    }
    node = fmi_hub_seek(links, head->start, other, 1);
    if (node->run.count == node->run.room) fmi_link_pool_widen(kind, &node->run, 0, FM_NONE);
    put(links, &node->run, other, row);
    bound(links, node);
}

FMI_INLINE void enter(const fmi_kind *kind, int32_t side, int32_t slot, uint32_t other, uint32_t row) {
    const fmi_links *links = kind->links;
    fmi_run *head = &links->heads[side][slot];
    if (fmi_is_hub(*head) || FMI_UNLIKELY(head->count == FMI_LONGEST_RUN)) {
        enter_hub(kind, head, other, row);
        return;
    }
    if (head->count == head->room) fmi_link_pool_widen(kind, head, side % links->sides, slot);
    put(links, head, other, row);
}

FMI_INLINE void leave(fmi_links *links, int32_t side, int32_t slot, uint32_t other) {
    fmi_run *head = &links->heads[side][slot];
    if (!fmi_is_hub(*head)) {
        take(links, head, other);
        return;
    }
    fmi_hub_node *node = fmi_hub_seek(links, head->start, other, -1);
    take(links, &node->run, other);
    if (node->run.count) {
        bound(links, node);
    } else {
        fmi_hub_prune(links, head, other);
    }
}

/* Removals can leave hubs with many short runs. It takes as many edits as there are links to use up the nodes so. */
static void join(fmi_kind *kind, int32_t row) {
    const int32_t from = fmi_link_ends(kind, FMI_FROM_SIDE)[row], to = fmi_link_ends(kind, FMI_TO_SIDE)[row];
    kind->flags[row] = 0;
    kind->live++;
    kind->links->edits++;
    if (FMI_UNLIKELY(kind->links->free_nodes < MOST_NEW_NODES)) {
        fmi_links_derive(kind);
        return;
    }
    enter(kind, FMI_FROM_SIDE, from, (uint32_t)to, (uint32_t)row);
    enter(kind, FMI_TO_SIDE, to, (uint32_t)from, (uint32_t)row);
}

int32_t fmi_links_full(fm_context *context, const fmi_kind *kind) {
    if (kind->used < kind->slot_limit) {
        return FMI_RAISE(context, FM_CAPACITY,
                         "link kind \"%s\" passed its capacity of %u; raise `capacity` where it is declared",
                         kind->name, kind->capacity);
    }
    return FMI_RAISE(context, FM_MEMORY,
                     "there is no memory for more than %u new links of \"%s\" in one layer, since those that it "
                     "removes keep their places until it ends; make them in several layers or ticks",
                     kind->links->spare, kind->name);
}

void fmi_link_row_clear(const fmi_kind *kind, uint32_t first, uint32_t count) {
    for (const fmi_column *column = kind->table.columns; column < kind->table.columns + kind->table.count; column++) {
        memset(fmi_row_at(column, column->data, (int32_t)first), 0, (size_t)count * column->size);
    }
}

int32_t fmi_links_add(fm_context *context, fmi_kind *kind, int32_t from, int32_t to, const double *values) {
    const fmi_links *links = kind->links;
    if (from == to && links->ends[FMI_FROM_SIDE] == links->ends[FMI_TO_SIDE]) return FM_NONE;
    if (fmi_links_find(links, FMI_FROM_SIDE, from, to) != FM_NONE) return FM_NONE;
    if (FMI_UNLIKELY(kind->live == kind->capacity || kind->used == kind->slot_limit))
        return fmi_links_full(context, kind);
    const int32_t row = (int32_t)kind->used++;
    const bool turned = links->sides == 1 && to < from;
    kind->id[row] = context->world->next_link_id++;
    fmi_link_ends(kind, FMI_FROM_SIDE)[row] = turned ? to : from;
    fmi_link_ends(kind, FMI_TO_SIDE)[row] = turned ? from : to;
    if (values) {
        fmi_row_store(&kind->table, row, values);
    } else {
        fmi_link_row_clear(kind, (uint32_t)row, 1);
    }
    join(kind, row);
    return row;
}

void fmi_links_revive(fmi_kind *kind, int32_t row) {
    if (kind->holes) fmi_holes_add(kind, row, -1);
    join(kind, row);
}

FMI_INLINE void flag_dead(fmi_kind *kind, int32_t row) {
    kind->flags[row] = FMI_DEAD;
    kind->live--;
    kind->links->edits++;
    if (FMI_UNLIKELY(kind->holes)) fmi_holes_add(kind, row, 1);
}

void fmi_links_part(fmi_kind *kind, int32_t row, int32_t side, int32_t slot, int32_t other) {
    __builtin_prefetch(kind->flags + row, 1);
    leave(kind->links, side, slot, (uint32_t)other);
    leave(kind->links, !side, other, (uint32_t)slot);
    flag_dead(kind, row);
}

void fmi_links_remove(fmi_kind *kind, int32_t row) {
    fmi_links_part(kind, row, FMI_FROM_SIDE, fmi_link_ends(kind, FMI_FROM_SIDE)[row],
                   fmi_link_ends(kind, FMI_TO_SIDE)[row]);
}

static void drop_side(fmi_kind *kind, int32_t side, int32_t slot) {
    fmi_links *links = kind->links;
    const fmi_run *across = links->heads[!side];
    for (uint32_t at = 0, degree = fmi_links_degree(links, side, slot); at < degree;) {
        const fmi_linked run = fmi_links_run(links, side, slot, at);
        for (uint32_t i = 0; i < run.count; i++) fmi_run_prefetch(links, across[run.others[i]], false);
        for (uint32_t i = 0; i < run.count; i++) {
            leave(links, !side, (int32_t)run.others[i], (uint32_t)slot);
            flag_dead(kind, (int32_t)run.rows[i]);
        }
        at += run.count;
    }
    fmi_run *head = &links->heads[side][slot];
    if (fmi_is_hub(*head)) fmi_hub_free(links, head->start);
    *head = (fmi_run){0};
}

void fmi_links_drop(fm_world *world, const fmi_kind *of, int32_t slot) {
    for (fmi_kind *kind = fmi_first_link_kind(world); kind < fmi_kinds_end(world); kind++) {
        for (int side = 0; side < kind->links->sides; side++) {
            if (kind->links->ends[side] == of) drop_side(kind, side, slot);
        }
    }
}

void fmi_links_drop_dead(fm_world *world, const fmi_kind *of) {
    for (uint32_t slot = 0, left = of->used - of->live; left; slot++) {
        if (fmi_alive(of, (int32_t)slot)) continue;
        fmi_links_drop(world, of, (int32_t)slot);
        left--;
    }
}
