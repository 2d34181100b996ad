#include "network/graph.h"

#include <stdlib.h>
#include <string.h>

static fmi_graph_room *room_for(fm_context *context, uint32_t size) {
    fmi_graph_room *room = context->graph_room;
    if (room && room->size >= size) return room;
    free(room);
    const size_t each = sizeof(double) + 4 * sizeof(uint32_t), head = (sizeof *room + each - 1) / each;
    room = context->graph_room = calloc(head + size, each);
    if (!room) {
        (void)FMI_RAISE(context, FM_MEMORY, "there is no memory to search a network in");
        return NULL;
    }
    room->size = size;
    room->cost = (double *)((char *)room + head * each);
    room->met = (uint32_t *)(room->cost + size);
    room->parent = room->met + size;
    room->queue = room->parent + size;
    room->place = room->queue + size;
    return room;
}

fmi_graph fmi_graph_of(fm_context *context, const fmi_kind *kind) {
    const fmi_kind *from = kind->links->ends[FMI_FROM_SIDE], *to = kind->links->ends[FMI_TO_SIDE];
    const bool bipartite = from != to;
    const uint32_t second = bipartite ? from->used : 0;
    return (fmi_graph){kind->links,
                       {0, second},
                       second + to->used,
                       bipartite,
                       room_for(context, (bipartite ? from->slots : 0) + to->slots)};
}

uint32_t fmi_graph_stamp(const fmi_graph *graph) {
    fmi_graph_room *room = graph->room;
    if (room->stamp == UINT32_MAX) {
        memset(room->met, 0, room->size * sizeof *room->met);
        room->stamp = 0;
    }
    return ++room->stamp;
}

bool fmi_graph_halted(fm_context *context) {
    if (!FMI_LOAD(context->halt[0])) return false;
    (void)FMI_RAISE(context, FM_INTERRUPTED, "interrupted");
    return true;
}
