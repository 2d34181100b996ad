/* A link kind as a graph. A node is a slot of the kind at `from`, or after those, one of another kind at `to`. So the
 * nodes' order does not depend on where holes lie. */
#ifndef FORMIC_NETWORK_GRAPH_H
#define FORMIC_NETWORK_GRAPH_H

#include "world/internal.h"
#include "world/links.h"

/* A thread's scratch, by node. The system gives it pages as they are first used. */
typedef struct fmi_graph_room {
    uint32_t size, stamp;
    double *cost;
    uint32_t *met; /* equal to `stamp` for those met by the present search */
    uint32_t *parent, *queue, *place;
} fmi_graph_room;

typedef struct fmi_graph {
    const fmi_links *links;
    uint32_t first[2]; /* by side: the node of slot 0 */
    uint32_t count;
    bool bipartite;
    fmi_graph_room *room; /* NULL on failure */
} fmi_graph;

fmi_graph fmi_graph_of(fm_context *context, const fmi_kind *kind);

/* Begins a search, and gives its stamp. */
uint32_t fmi_graph_stamp(const fmi_graph *graph);

/* Whether the run has been halted, which this then raises. */
bool fmi_graph_halted(fm_context *context);

FMI_INLINE int32_t fmi_node_side(const fmi_graph *graph, uint32_t node) {
    return graph->bipartite && node >= graph->first[FMI_TO_SIDE];
}

FMI_INLINE int32_t fmi_node_slot(const fmi_graph *graph, uint32_t node) {
    return (int32_t)(node - graph->first[fmi_node_side(graph, node)]);
}

FMI_INLINE bool fmi_node_alive(const fmi_graph *graph, uint32_t node) {
    return fmi_alive(graph->links->ends[fmi_node_side(graph, node)], fmi_node_slot(graph, node));
}

/* A walk over the runs of one entity's links: `for (fmi_walk w = fmi_walk_from(...); fmi_walk_on(&w);)`. */
typedef struct fmi_walk {
    fmi_linked run;
    const fmi_links *links;
    int32_t side, slot;
    uint32_t degree;
} fmi_walk;

FMI_INLINE fmi_walk fmi_walk_from(const fmi_links *links, int32_t side, int32_t slot) {
    return (fmi_walk){.links = links, .side = side, .slot = slot, .degree = fmi_links_degree(links, side, slot)};
}

FMI_INLINE bool fmi_walk_on(fmi_walk *walk) {
    const uint32_t position = walk->run.first + walk->run.count;
    if (position >= walk->degree) return false;
    walk->run = fmi_links_run(walk->links, walk->side, walk->slot, position);
    return true;
}

#endif
