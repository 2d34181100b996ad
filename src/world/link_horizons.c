/* Counts and finds an entity's links below a horizon, which is a row: those that a set had when it was made.
 *
 * A node of a hub remembers its counts for the last few horizons, until an edit passes through it. A set comes only to
 * the nodes that hold newer links than it, so a brief one displaces little of what an older one has counted. */
#include <string.h>

#include "world/link_internal.h"

static uint32_t older_in_run(const fmi_links *links, fmi_run run, uint32_t horizon) {
    const uint32_t *rows = links->rows + run.start;
    fmi_four older = {0}, place = {0, 1, 2, 3};
    for (uint32_t i = 0; i < run.count; i += 4, place += 4) {
        older -= (*(const fmi_four *)(rows + i) < (int32_t)horizon) & (place < (int32_t)run.count);
    }
    return (uint32_t)(older[0] + older[1] + older[2] + older[3]);
}

/* Those of a node and all below it. */
static uint32_t older(const fmi_links *links, uint32_t number, uint32_t horizon) {
    if (!number) return 0;
    fmi_hub_node *node = &links->nodes[number];
    fmi_hub_tally *tally = &links->tallies[number];
    if (!node->tallied) {
        *tally = (fmi_hub_tally){.beyond = UINT32_MAX};
        node->tallied = true;
    }
    if (horizon >= tally->beyond) return node->total;
    for (int i = 0; i < FMI_TALLIED_HORIZONS; i++) {
        if (tally->known[i].horizon == horizon) return tally->known[i].older;
    }
    const uint32_t count = older(links, node->left, horizon) + older_in_run(links, node->run, horizon) +
                           older(links, node->right, horizon);
    if (count == node->total) {
        tally->beyond = horizon;
    } else {
        memmove(tally->known + 1, tally->known, sizeof tally->known - sizeof *tally->known);
        tally->known[0].horizon = horizon;
        tally->known[0].older = count;
    }
    return count;
}

int32_t fmi_older_links(const fmi_kind *kind, int32_t side, int32_t slot, uint32_t horizon) {
    const fmi_links *links = kind->links;
    const fmi_run head = links->heads[side][slot];
    return (int32_t)(fmi_is_hub(head) ? older(links, head.start, horizon) : older_in_run(links, head, horizon));
}

int32_t fmi_nth_older_link(const fmi_kind *kind, int32_t side, int32_t slot, uint32_t horizon, uint32_t before) {
    const fmi_links *links = kind->links;
    fmi_run run = links->heads[side][slot];
    uint32_t first = 0;
    for (uint32_t number = fmi_is_hub(run) ? run.start : 0; number;) {
        const fmi_hub_node *node = &links->nodes[number];
        const uint32_t left = older(links, node->left, horizon);
        if (before < left) {
            number = node->left;
            continue;
        }
        const uint32_t passed = older(links, number, horizon) - older(links, node->right, horizon);
        if (before < passed) {
            before -= left;
            first += links->nodes[node->left].total;
            run = node->run;
            break;
        }
        before -= passed;
        first += node->total - links->nodes[node->right].total;
        number = node->right;
    }
    const uint32_t *rows = links->rows + run.start;
    uint32_t at = 0;
    for (; before || rows[at] >= horizon; at++) before -= rows[at] < horizon;
    return (int32_t)(first + at);
}

static uint32_t next_in_run(const fmi_links *links, fmi_run run, uint32_t horizon, uint32_t at) {
    while (at < run.count && links->rows[run.start + at] >= horizon) at++;
    return at;
}

/* Positions count from the first below the node. It gives the node's total if there is none. */
static uint32_t next_below(const fmi_links *links, uint32_t number, uint32_t horizon, uint32_t at) {
    const fmi_hub_node *node = &links->nodes[number];
    if (at >= node->total || (at == 0 && !older(links, number, horizon))) return node->total;
    const uint32_t first = links->nodes[node->left].total, end = first + node->run.count;
    if (at < first) at = next_below(links, node->left, horizon, at);
    if (at >= first && at < end) at = first + next_in_run(links, node->run, horizon, at - first);
    return at < end ? at : end + next_below(links, node->right, horizon, at - end);
}

int32_t fmi_next_older_link(const fmi_kind *kind, int32_t side, int32_t slot, uint32_t horizon, uint32_t position) {
    const fmi_links *links = kind->links;
    const fmi_run head = links->heads[side][slot];
    return (int32_t)(fmi_is_hub(head) ? next_below(links, head.start, horizon, position)
                                      : next_in_run(links, head, horizon, position));
}

void fmi_links_forget_tallies(const fmi_links *links) {
    for (uint32_t number = 1; number <= links->nodes_used; number++) links->nodes[number].tallied = false;
}
