/* What the files of links call in each other, and what the rest of the core calls in them. */
#ifndef FORMIC_WORLD_LINK_INTERNAL_H
#define FORMIC_WORLD_LINK_INTERNAL_H

#include "world/internal.h"
#include "world/links.h"

FMI_INLINE fmi_kind *fmi_first_link_kind(const fm_world *world) { return world->kinds + world->kind_count; }
FMI_INLINE fmi_kind *fmi_kinds_end(const fm_world *world) { return fmi_first_link_kind(world) + world->link_count; }

/* The slot at one end of each row. */
FMI_INLINE int32_t *fmi_link_ends(const fmi_kind *kind, int32_t side) { return side ? kind->y : kind->x; }

/* Asks the processor for what an edit will search and shift: a run, and the next if it is full and to grow. */
FMI_INLINE void fmi_run_prefetch(const fmi_links *links, fmi_run head, bool growing) {
    enum { LINE = 16, PUSHED = 24 };
    if (fmi_is_hub(head)) return;
    const uint32_t length = head.count + 3U + (growing & (head.count == head.room)) * PUSHED;
    _Pragma("GCC unroll 4") for (uint32_t i = 0; i < 4 * LINE; i += LINE) {
        const uint32_t at = head.start + (i < length ? i : length);
        __builtin_prefetch(links->others + at, 1);
        __builtin_prefetch(links->rows + at, 1);
    }
}

/* link_hubs.c. A new node has no place in a tree yet, and its run is to be filled before it gets one. */
uint32_t fmi_hub_node_new(fmi_links *links, fmi_run run);
uint32_t fmi_hub_insert(fmi_links *links, uint32_t root, uint32_t node); /* gives the new root */
void fmi_hub_free(fmi_links *links, uint32_t root);
/* The node that holds `other`, or would. The totals on the way to it get the change. */
fmi_hub_node *fmi_hub_seek(const fmi_links *links, uint32_t root, uint32_t other, int32_t change);
/* Takes out the emptied node that held `other`. A tree of one node becomes a plain run. */
void fmi_hub_prune(fmi_links *links, fmi_run *head, uint32_t other);

/* Takes a hub's nodes in order, or in the reverse. */
typedef void fmi_hub_visitor(void *user, fmi_hub_node *node);
void fmi_hub_visit(const fmi_links *links, uint32_t root, bool backwards, fmi_hub_visitor *visit, void *user);

/* link_horizons.c. Call it when rows have moved. */
void fmi_links_forget_tallies(const fmi_links *links);

/* link_pool.c. To spread entries is to start each run at fmi_spread_at of the number before it. */
void fmi_link_pool_lay_out(fmi_kind *kind, fmi_arena *arena);
uint64_t fmi_link_pool_spread(const fmi_links *links, uint32_t entries);
FMI_INLINE uint32_t fmi_spread_at(uint64_t spread, uint32_t before) {
    return before + (uint32_t)(before * spread >> 32);
}
/* Both may move any run. The first gives room for one more to a full run; `slot` is FM_NONE if that is a hub's. */
void fmi_link_pool_widen(const fmi_kind *kind, fmi_run *run, int32_t side, int32_t slot);
fmi_run fmi_link_pool_split(const fmi_kind *kind, fmi_run *run); /* gives the upper half */
void fmi_link_pool_tidy(const fmi_kind *kind);

/* links.c. The first is fmi_links_remove for a caller that knows the row's ends, and the second takes either back. */
void fmi_links_part(fmi_kind *kind, int32_t row, int32_t side, int32_t slot, int32_t other);
void fmi_links_revive(fmi_kind *kind, int32_t row);
void fmi_link_row_clear(const fmi_kind *kind, uint32_t first, uint32_t count); /* their fields */

/* link_rows.c. The first gives the bytes that the budget counts for the arena of their own, which the second opens. */
uint64_t fmi_link_rows_lay_out(fmi_kind *kind, fmi_arena *arena, bool shadowed);
fm_status fmi_link_rows_open(fmi_kind *kind, fm_error *error);
/* Drops the dead from row `first` on. Inside a callback there is no `pool`. */
void fmi_link_rows_squeeze(const fm_world *world, fmi_pool *pool, fmi_kind *kind, uint32_t first);
void fmi_link_rows_compact(const fm_world *world, fmi_kind *kind);
void fmi_links_tidy(const fm_world *world);             /* between callbacks: it closes holes where they are many */
void fmi_links_restart(fmi_kind *kind, uint32_t count); /* as fmi_kind_restart, once that has been done for its ends */

/* link_slots.c. Call it before the holes of a kind of entity are closed. It uses world->order. */
void fmi_links_follow_compaction(fm_world *world, const fmi_kind *of);

/* link_undo.c. A note is false, with an error, if there is no memory for it. */
typedef enum fmi_link_change { FMI_LINK_MADE, FMI_LINK_REMOVED, FMI_LINK_WRITTEN } fmi_link_change;
bool fmi_link_note(fm_context *context, fmi_kind *kind, int32_t row, fmi_link_change change);
void fmi_links_undo(fm_world *world);

/* link_actions.c. Ends the life of a living link, or removes the links of an entity that has just died. */
int32_t fmi_link_end(fm_context *context, fmi_kind *kind, int32_t row);
void fmi_links_bury(const fm_context *context, const fmi_kind *of, int32_t slot);
/* Carries out buffered actions, and gives how many. It stops before one that is not on links, or at one that fails. */
uint32_t fmi_link_carry_out_all(fm_context *context, const fmi_action *const *actions, uint32_t count);

#endif
