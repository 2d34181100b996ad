/* Links, for the core and for compiled code: see link_core.h for their layout. To walk those of an entity:
 *
 *     for (uint32_t at = 0, degree = fmi_links_degree(links, side, slot); at < degree;) {
 *         const fmi_linked run = fmi_links_run(links, side, slot, at);
 *         for (uint32_t i = 0; i < run.count; i++) visit(run.others[i], run.rows[i]);
 *         at += run.count;
 *     }
 */
#ifndef FORMIC_WORLD_LINKS_H
#define FORMIC_WORLD_LINKS_H

#include "base/inline.h"
#include "world/link_core.h"

FMI_INLINE bool fmi_is_hub(fmi_run head) { return FMI_UNLIKELY(head.room == FMI_HUB); }

FMI_INLINE uint32_t fmi_links_degree(const fmi_links *links, int32_t side, int32_t slot) {
    const fmi_run head = links->heads[side][slot];
    return fmi_is_hub(head) ? links->nodes[head.start].total : head.count;
}

FMI_INLINE fmi_linked fmi_linked_of(const fmi_links *links, fmi_run run, uint32_t first) {
    return (fmi_linked){links->others + run.start, links->rows + run.start, first, run.count};
}

/* The run that holds the link which `position` others come before. That is below the degree, or 0. */
FMI_INLINE fmi_linked fmi_links_run(const fmi_links *links, int32_t side, int32_t slot, uint32_t position) {
    const fmi_run head = links->heads[side][slot];
    if (!fmi_is_hub(head)) return fmi_linked_of(links, head, 0);
    const fmi_hub_node *nodes = links->nodes, *node = nodes + head.start;
    for (uint32_t before = 0;;) {
        const uint32_t first = before + nodes[node->left].total;
        if (position < first) {
            node = nodes + node->left;
        } else if (position - first >= node->run.count && node->right) {
            before = first + node->run.count;
            node = nodes + node->right;
        } else {
            return fmi_linked_of(links, node->run, first);
        }
    }
}

/* The child of a node that holds `other`, or would. 0 if the node itself does. */
FMI_INLINE uint32_t fmi_hub_child(const fmi_hub_node *node, uint32_t other) {
    return other < node->low ? node->left : other > node->high ? node->right : 0;
}

/* The run that holds `other`, or would. */
FMI_INLINE fmi_linked fmi_links_run_for(const fmi_links *links, int32_t side, int32_t slot, uint32_t other) {
    const fmi_run head = links->heads[side][slot];
    if (!fmi_is_hub(head)) return fmi_linked_of(links, head, 0);
    const fmi_hub_node *nodes = links->nodes, *node = nodes + head.start;
    uint32_t before = 0;
    for (uint32_t child; (child = fmi_hub_child(node, other)); node = nodes + child) {
        if (other > node->high) before += node->total - nodes[child].total;
    }
    return fmi_linked_of(links, node->run, before + nodes[node->left].total);
}

/* A short run is taken whole, four entries at a time, so that no branch waits for memory. The pool has a margin. */
enum { FMI_SHORT_RUN = 64 };
typedef int32_t fmi_four __attribute__((vector_size(16), aligned(4), may_alias));

/* How many of an ascending run are below `other`. */
FMI_INLINE uint32_t fmi_run_below(const uint32_t *others, uint32_t count, uint32_t other) {
    if (count <= FMI_SHORT_RUN) {
        fmi_four below = {0}, place = {0, 1, 2, 3};
        _Pragma("GCC unroll 1") for (uint32_t i = 0; i < count; i += 4, place += 4) {
            below -= (*(const fmi_four *)(others + i) < (int32_t)other) & (place < (int32_t)count);
        }
        return (uint32_t)(below[0] + below[1] + below[2] + below[3]);
    }
    const uint32_t *at = others;
    for (; count > 1; count -= count / 2) at += at[count / 2] < other ? count / 2 : 0;
    return (uint32_t)(at - others) + (*at < other);
}

/* How many of an entity's others have a slot of `other` or less. */
FMI_INLINE uint32_t fmi_links_rank(const fmi_links *links, int32_t side, int32_t slot, int32_t other) {
    const uint32_t next = (uint32_t)other + 1;
    const fmi_linked run = fmi_links_run_for(links, side, slot, next);
    return run.first + fmi_run_below(run.others, run.count, next);
}

/* The row of a link, or FM_NONE. */
FMI_INLINE int32_t fmi_links_find(const fmi_links *links, int32_t side, int32_t slot, int32_t other) {
    const fmi_linked run = fmi_links_run_for(links, side, slot, (uint32_t)other);
    const uint32_t at = fmi_run_below(run.others, run.count, (uint32_t)other);
    return (at < run.count) & (run.others[at] == (uint32_t)other) ? (int32_t)run.rows[at] : FM_NONE;
}

/* links.c. These act at once, outside any `apply`, on slots of the living.
 *
 * The first gives the new row, FM_NONE for a loop or a repeat, or FMI_ERROR. Without `values` the fields are zero. */
int32_t fmi_links_add(fm_context *context, fmi_kind *kind, int32_t from, int32_t to, const double *values);
void fmi_links_remove(fmi_kind *kind, int32_t row);

/* Removes all the links of an entity, which may be flagged as dead already; or of all that are so flagged. */
void fmi_links_drop(fm_world *world, const fmi_kind *of, int32_t slot);
void fmi_links_drop_dead(fm_world *world, const fmi_kind *of);

/* link_bulk.c. To add many, write their ends into the rows that follow the last, and then call the second. It takes
 * them in order, with fields of zero, leaves out loops and repeats, and gives how many it kept, or FMI_ERROR. */
typedef struct fmi_pairs {
    int32_t *from, *to;
    uint32_t room; /* at least what the capacity has left, unless this layer has made millions already */
} fmi_pairs;

fmi_pairs fmi_links_pairs(const fmi_kind *kind);
int32_t fmi_links_add_pairs(fm_context *context, fmi_kind *kind, uint32_t count);

/* Raises the error of a kind that has no room for another link. */
int32_t fmi_links_full(fm_context *context, const fmi_kind *kind);

/* link_derive.c. Derives all the rest anew from the rows, their flags, `used` and `live`. It flags as dead each row
 * that repeats an earlier one, and gives how many. */
uint32_t fmi_links_derive(fmi_kind *kind);

/* link_rows.c. Closes the holes among the rows of every link kind. Never inside a callback. */
void fmi_links_close(fm_world *world);

#endif
