/* Local clustering coefficients, ignoring direction. */
#include "network/graph.h"
#include "network/network.h"

enum { SEARCH_COST = 8 /* of finding one link, in steps of a walk */ };

static uint32_t list_neighbours(const fmi_graph *graph, int32_t slot) {
    const uint32_t stamp = fmi_graph_stamp(graph);
    uint32_t *met = graph->room->met, count = 0;
    for (int32_t side = 0; side < graph->links->sides; side++) {
        for (fmi_walk w = fmi_walk_from(graph->links, side, slot); fmi_walk_on(&w);) {
            for (const uint32_t *other = w.run.others; other < w.run.others + w.run.count; other++) {
                if (met[*other] != stamp) graph->room->queue[count++] = *other;
                met[*other] = stamp;
            }
        }
    }
    return count;
}

/* How many of those listed are next to one. It goes through the shorter list, so a hub costs its neighbours little. */
static uint32_t count_shared(const fmi_graph *graph, uint32_t listed, int32_t slot) {
    const fmi_links *links = graph->links;
    const uint32_t *met = graph->room->met, stamp = graph->room->stamp;
    uint32_t shared = 0;
    for (int32_t side = 0; side < links->sides; side++) {
        fmi_walk w = fmi_walk_from(links, side, slot);
        if (w.degree / SEARCH_COST > listed) {
            for (const uint32_t *other = graph->room->queue; other < graph->room->queue + listed; other++) {
                shared += fmi_links_find(links, side, slot, (int32_t)*other) != FM_NONE &&
                          (!side || fmi_links_find(links, 0, slot, (int32_t)*other) == FM_NONE);
            }
            continue;
        }
        while (fmi_walk_on(&w)) {
            for (const uint32_t *other = w.run.others; other < w.run.others + w.run.count; other++)
                shared += met[*other] == stamp && (!side || fmi_links_find(links, 0, slot, (int32_t)*other) == FM_NONE);
        }
    }
    return shared;
}

static double coefficient(const fmi_graph *graph, int32_t slot) {
    const uint32_t degree = graph->bipartite ? 0 : list_neighbours(graph, slot);
    if (degree < 2) return 0;
    uint64_t closed = 0;
    for (uint32_t i = 0; i < degree; i++) closed += count_shared(graph, degree, (int32_t)graph->room->queue[i]);
    return (double)closed / ((double)degree * (degree - 1));
}

double fmi_clustering(fm_context *context, const fmi_kind *kind, int32_t slot) {
    const fmi_graph graph = fmi_graph_of(context, kind);
    return graph.room ? coefficient(&graph, slot) : FMI_ERROR;
}

double fmi_mean_clustering(fm_context *context, const fmi_kind *kind) {
    const fmi_graph graph = fmi_graph_of(context, kind);
    if (!graph.room) return FMI_ERROR;
    double sum = 0, count = 0;
    for (uint32_t node = 0; node < graph.count; node++) {
        if (fmi_graph_halted(context)) return FMI_ERROR;
        if (!fmi_node_alive(&graph, node)) continue;
        sum += coefficient(&graph, (int32_t)node);
        count++;
    }
    return fmi_canonical(sum / count);
}
