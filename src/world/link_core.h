/* How links lie in memory, and the verbs on them. Also read as FFI declarations; links.h has the inline forms.
 *
 * A link kind's rows are an fmi_kind that has `links`. Its int32 `x` and `y` are the slots of `from` and `to`. Rows lie
 * in order of id, and inside a callback none is moved or used again. Their holes outlive a tick, so even a measure may
 * meet some. The rest is derived from the rows, and no result may depend on how it lies. */
#ifndef FORMIC_WORLD_LINK_CORE_H
#define FORMIC_WORLD_LINK_CORE_H

#include "world/core.h"

/* The end of a link that an entity is at. In an undirected kind within one kind of entity, the two sides are alike. */
enum { FMI_FROM_SIDE, FMI_TO_SIDE };

enum { FMI_LONGEST_RUN = 512, FMI_HUB = 0xffff, FMI_TALLIED_HORIZONS = 4 };

/* Part of `others`, ascending, and of `rows`. If `room` is FMI_HUB, `count` is 0 and `start` is the root of a tree. */
typedef struct fmi_run {
    uint32_t start;
    uint16_t count, room;
} fmi_run;

/* A node of a hub's treap. Node 0 stands for none, and has a total of 0. */
typedef struct fmi_hub_node {
    fmi_run run;        /* never empty */
    uint32_t low, high; /* its first and last other */
    uint32_t left, right;
    uint32_t total; /* of its run and all below it */
    bool tallied;   /* its tally holds */
} fmi_hub_node;

/* What link_horizons.c knows of the rows in a node's run and all below it. */
typedef struct fmi_hub_tally {
    uint32_t beyond; /* they are all less */
    struct {
        uint32_t horizon, older;
    } known[FMI_TALLIED_HORIZONS];
} fmi_hub_tally;

typedef struct fmi_links {
    fmi_kind *ends[2]; /* by side */
    fmi_run *heads[2]; /* by side, then by slot. That of an unused slot is empty. */
    uint32_t *others, *rows;
    fmi_hub_node *nodes;
    uint32_t edits; /* changes whenever a link comes or goes, or any run or row moves */
    uint8_t directed;
    uint8_t sides; /* 1 if both have the same heads, else 2 */

    /* See link_pool.c. */
    uint32_t size, base_end, overflow, most_base;
    uint32_t reach[2]; /* heads from here on are zero */
    uint32_t node_room, nodes_used, free_node, free_nodes;

    /* See link_rows.c. */
    fmi_arena arena;
    uint32_t spare;
    struct fmi_row_word *words;
    fmi_hub_tally *tallies; /* by node */
} fmi_links;

/* One run of an entity's links. It is good until `edits` changes. */
typedef struct fmi_linked {
    const uint32_t *others, *rows;
    uint32_t first, count; /* how many of the entity's links come before it, and are in it */
} fmi_linked;

/* links.c. In all of these `kind` is the link kind, `slot` is at `side`, and `other` is at the other end. */
int32_t fmi_degree(const fmi_kind *kind, int32_t side, int32_t slot);
int32_t fmi_link_rank(const fmi_kind *kind, int32_t side, int32_t slot, int32_t other); /* its others up to that one */
void fmi_linked_at(const fmi_kind *kind, int32_t side, int32_t slot, int32_t position, fmi_linked *out);

/* link_horizons.c. An older link is one whose row is below the horizon. Only one thread may ask. The second gives the
 * position of that which `before` older ones precede, and the third of the first from `position` on, or the degree. */
int32_t fmi_older_links(const fmi_kind *kind, int32_t side, int32_t slot, uint32_t horizon);
int32_t fmi_nth_older_link(const fmi_kind *kind, int32_t side, int32_t slot, uint32_t horizon, uint32_t before);
int32_t fmi_next_older_link(const fmi_kind *kind, int32_t side, int32_t slot, uint32_t horizon, uint32_t position);

/* link_actions.c. The row or FM_NONE. In an `apply` it keeps that row's fields for a refusal, and may be FMI_ERROR. */
int32_t fmi_link_to(fm_context *context, fmi_kind *kind, int32_t side, int32_t slot, int32_t other);

/* Actions, as in core.h. A new link takes its fields from context->values, and unless it is buffered its row is then
 * kind->used - 1. fmi_die takes a link's row too. */
int32_t fmi_link(fm_context *context, fmi_kind *kind, int32_t side, int32_t slot, int32_t other);
int32_t fmi_unlink(fm_context *context, fmi_kind *kind, int32_t side, int32_t slot, int32_t other);

/* The degree as an `apply` sees it: the links of a party that it kills stay until it has been kept. */
int32_t fmi_degree_in_apply(const fm_context *context, const fmi_kind *kind, int32_t side, int32_t slot);

/* For an `apply`. False, with an error, if others may be applied beside it. */
bool fmi_may_use_links(fm_context *context);

#endif
