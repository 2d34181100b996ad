/* How translated code goes through an entity's links. A horizon is a row that they must be below. */
#ifndef FORMIC_NATIVE_NETWORKS_H
#define FORMIC_NATIVE_NETWORKS_H

#include "world/links.h"

/* Whether any link at all has been made since the horizon was taken. */
FMI_INLINE bool fmn_any_beyond(const fmi_kind *kind, int64_t horizon) { return kind->used > horizon; }

/* Where a walk goes on that has come to the end of a run. It passes over a hub's runs of newer links. */
FMI_INLINE uint32_t fmn_go_on(const fmi_kind *kind, int32_t side, int32_t slot, int64_t horizon, uint32_t position) {
    return fmn_any_beyond(kind, horizon) ? (uint32_t)fmi_next_older_link(kind, side, slot, (uint32_t)horizon, position)
                                         : position;
}

/* One run of the links of an entity, which stay as they are while it is walked. */
typedef struct fmn_run {
    fmi_linked linked;
    uint32_t degree;
} fmn_run;

FMI_INLINE fmn_run fmn_hub_run(const fmi_kind *kind, int32_t side, int32_t slot, uint32_t position) {
    fmi_linked linked;
    fmi_linked_at(kind, side, slot, (int32_t)position, &linked);
    return (fmn_run){linked, fmi_links_degree(kind->links, side, slot)};
}

FMI_INLINE fmn_run fmn_first_run(const fmi_kind *kind, int32_t side, int32_t slot) {
    const fmi_run head = kind->links->heads[side][slot];
    if (fmi_is_hub(head)) return fmn_hub_run(kind, side, slot, 0);
    return (fmn_run){fmi_linked_of(kind->links, head, 0), head.count};
}

/* False after the last. */
FMI_INLINE bool fmn_next_run(fmn_run *run, const fmi_kind *kind, int32_t side, int32_t slot, int64_t horizon) {
    const uint32_t end = run->linked.first + run->linked.count;
    if (!FMI_UNLIKELY(end < run->degree)) return false;
    const uint32_t position = fmn_go_on(kind, side, slot, horizon, end);
    if (position == run->degree) return false;
    *run = fmn_hub_run(kind, side, slot, position);
    return true;
}

enum { FMN_LEAD = 40, FMN_LONGEST_GAP = 16 };

/* How far beyond each link of a run to look for one whose fields are worth fetching. Runs lie in order of slot, so a
 * loop that has just taken the run before this one will probably take the next too. What lies between may be anything.
 */
FMI_INLINE uint32_t fmn_lead(const fmi_kind *kind, fmi_linked run, uint32_t *last_end) {
    const uint32_t start = (uint32_t)(run.others - kind->links->others), gap = start - *last_end;
    *last_end = start + run.count;
    return (gap < FMN_LONGEST_GAP) & (*last_end + FMN_LEAD <= kind->links->size) ? FMN_LEAD : 0;
}

/* The row need not exist. */
#define fmn_fetch_row(array, row) __builtin_prefetch((const void *)((uintptr_t)(array) + (row) * sizeof *(array)))

/* A walk during which links may come and go. It finds its place again by the last other that it met. */
typedef struct fmn_link_walk {
    fmi_linked run;
    uint32_t at, edits;
    int32_t other, row;
} fmn_link_walk;

FMI_INLINE fmn_link_walk fmn_walk_links(const fmi_kind *kind, int32_t side, int32_t slot) {
    return (fmn_link_walk){fmn_first_run(kind, side, slot).linked, 0, kind->links->edits, FM_NONE, FM_NONE};
}

/* False after the last. */
FMI_INLINE bool fmn_next_link(fmn_link_walk *walk, const fmi_kind *kind, int32_t side, int32_t slot, int64_t horizon) {
    for (;;) {
        const bool edited = walk->edits != kind->links->edits;
        if (edited || walk->at == walk->run.count) {
            const uint32_t position = edited ? (uint32_t)fmi_link_rank(kind, side, slot, walk->other)
                                             : fmn_go_on(kind, side, slot, horizon, walk->run.first + walk->at);
            if (position >= fmi_links_degree(kind->links, side, slot)) return false;
            walk->run = fmi_links_run(kind->links, side, slot, position);
            walk->at = position - walk->run.first;
            walk->edits = kind->links->edits;
        }
        walk->other = (int32_t)walk->run.others[walk->at];
        walk->row = (int32_t)walk->run.rows[walk->at++];
        if (walk->row < horizon) return true;
    }
}

FMI_INLINE int32_t fmn_count_links(const fmi_kind *kind, int32_t side, int32_t slot, int64_t horizon) {
    if (!fmn_any_beyond(kind, horizon)) return (int32_t)fmi_links_degree(kind->links, side, slot);
    return fmi_older_links(kind, side, slot, (uint32_t)horizon);
}

/* A walk that has just met the link which `before` others come before. There must be one. */
FMI_INLINE fmn_link_walk fmn_nth_link(const fmi_kind *kind, int32_t side, int32_t slot, uint32_t before) {
    const fmi_linked run = fmi_links_run(kind->links, side, slot, before);
    const uint32_t at = before - run.first;
    return (fmn_link_walk){.other = (int32_t)run.others[at], .row = (int32_t)run.rows[at]};
}

FMI_INLINE fmn_link_walk fmn_nth_link_below(const fmi_kind *kind, int32_t side, int32_t slot, int64_t horizon,
                                            uint32_t before) {
    if (!fmn_any_beyond(kind, horizon)) return fmn_nth_link(kind, side, slot, before);
    return fmn_nth_link(kind, side, slot, (uint32_t)fmi_nth_older_link(kind, side, slot, (uint32_t)horizon, before));
}

#endif
