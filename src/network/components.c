/* Connected components, by union and find over the rows of the links. */
#include "network/graph.h"
#include "network/network.h"

static uint32_t root_of(uint32_t *parent, uint32_t node) {
    while (parent[node] != node) node = parent[node] = parent[parent[node]];
    return node;
}

static void join_all(const fmi_graph *graph, const fmi_kind *kind, uint32_t *parent, uint32_t *size) {
    for (uint32_t node = 0; node < graph->count; node++) {
        parent[node] = node;
        size[node] = fmi_node_alive(graph, node);
    }
    const int32_t *from = kind->x, *to = kind->y;
    for (int32_t row = 0; row < (int32_t)kind->used; row++) {
        if (!fmi_alive(kind, row)) continue;
        const uint32_t a = root_of(parent, from[row]), b = root_of(parent, graph->first[FMI_TO_SIDE] + to[row]);
        if (a == b) continue;
        const uint32_t larger = size[a] < size[b] ? b : a, smaller = larger == a ? b : a;
        parent[smaller] = larger;
        size[larger] += size[smaller];
        size[smaller] = 0;
    }
}

/* Numbers them from 1, in the order of their first nodes. */
static void label(fm_context *context, const fmi_graph *graph, const fmi_column *const *columns) {
    uint32_t *numbers = graph->room->place, count = 0;
    for (uint32_t node = 0; node < graph->count; node++) numbers[node] = 0;
    for (uint32_t node = 0; node < graph->count; node++) {
        if (!fmi_node_alive(graph, node)) continue;
        uint32_t *number = &numbers[root_of(graph->room->parent, node)];
        if (!*number) *number = ++count;
        const int32_t side = fmi_node_side(graph, node), slot = fmi_node_slot(graph, node);
        const fmi_column *column = columns[side];
        if (!column) continue;
        fmi_store(column->data, column->type, slot, *number);
        if (column->mirror.built) fmi_mirror_write(context, graph->links->ends[side], slot, column);
        if (column->watched) fmi_watched_write(context, graph->links->ends[side], slot);
    }
}

int32_t fmi_components(fm_context *context, const fmi_kind *kind, const fmi_column *from, const fmi_column *to) {
    const fmi_graph graph = fmi_graph_of(context, kind);
    if (!graph.room) return FMI_ERROR;
    uint32_t *size = graph.room->queue, count = 0, largest = 0;
    join_all(&graph, kind, graph.room->parent, size);
    for (uint32_t node = 0; node < graph.count; node++) {
        count += size[node] > 0;
        largest = size[node] > largest ? size[node] : largest;
    }
    const fmi_column *const columns[] = {from, to};
    for (int side = 0; side < 2; side++) {
        if (columns[side] && !fmi_column_fits(columns[side], count))
            return FMI_RAISE(context, FM_INVALID, "there are %u components, too many for %s.%s to number; make it u32",
                             count, columns[side]->owner, columns[side]->name);
    }
    if (from || to) label(context, &graph, columns);
    context->second = largest;
    return (int32_t)count;
}
