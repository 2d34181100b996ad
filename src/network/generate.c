/* Links the living by a generator, whose nodes they are in order of id. */
#include <inttypes.h>
#include <stdlib.h>

#include "network/generators.h"
#include "network/graph.h"
#include "network/network.h"

static fmi_kind *end_of(const fmi_kind *kind, int32_t side) { return kind->links->ends[side]; }

static fmi_nodes nodes_of(const fmi_kind *kind) {
    const fmi_kind *from = end_of(kind, FMI_FROM_SIDE), *to = end_of(kind, FMI_TO_SIDE);
    return (fmi_nodes){from->live, to->live, kind->links->directed, from != to};
}

/* No edge is a repeat, so a list far beyond the capacity is given up before it takes memory. */
static fmi_edges edges_of(const fmi_kind *kind) {
    const fmi_pairs rows = fmi_links_pairs(kind);
    const uint64_t most = 2 * (uint64_t)kind->capacity + 256;
    return (fmi_edges){(uint32_t *)rows.from, (uint32_t *)rows.to, .room = rows.room < most ? rows.room : most};
}

/* Adds edges whose ends are slots. */
static int32_t add(fm_context *context, fmi_kind *kind, const fmi_edges *edges) {
    if (edges->fault == FMI_EDGES_NO_MEMORY)
        return FMI_RAISE(context, FM_MEMORY, "there is no memory to generate a network in");
    if (edges->needed > kind->capacity)
        return FMI_RAISE(context, FM_CAPACITY,
                         "this network has %" PRIu64 " links, but the link kind \"%s\" has room for %u; "
                         "raise its `capacity`",
                         edges->needed, kind->name, kind->capacity);
    return edges->fault ? fmi_links_full(context, kind) : fmi_links_add_pairs(context, kind, (uint32_t)edges->count);
}

static void turn_into_slots(fmi_edges *edges, uint32_t *nodes, const fmi_kind *of) {
    uint32_t *slots = edges->fault || of->live == of->used ? NULL : fmi_edges_scratch(edges, of->live, sizeof *slots);
    if (!slots) return;
    for (uint32_t slot = 0, node = 0; slot < of->used; slot++) {
        if (fmi_alive(of, (int32_t)slot)) slots[node++] = slot;
    }
    for (uint64_t i = 0; i < edges->count; i++) nodes[i] = slots[nodes[i]];
    free(slots);
}

static int32_t add_by_node(fm_context *context, fmi_kind *kind, fmi_edges *edges) {
    turn_into_slots(edges, edges->from, end_of(kind, FMI_FROM_SIDE));
    turn_into_slots(edges, edges->to, end_of(kind, FMI_TO_SIDE));
    return add(context, kind, edges);
}

static int32_t too_few(fm_context *context, const fmi_kind *kind, const char *option, double value, double least) {
    const fmi_kind *from = end_of(kind, FMI_FROM_SIDE);
    return FMI_RAISE(context, FM_INVALID,
                     "%s = %s needs at least %s of the kind \"%s\", but %u are alive; spawn them before world:generate",
                     option, FMI_SHOWN(value), FMI_SHOWN(least), from->name, from->live);
}

int32_t fmi_generate_complete(fm_context *context, fmi_kind *kind) {
    fmi_edges edges = edges_of(kind);
    fmi_complete(&edges, nodes_of(kind));
    return add_by_node(context, kind, &edges);
}

int32_t fmi_generate_lattice(fm_context *context, fmi_kind *kind, double width, bool wrap) {
    const fmi_nodes nodes = nodes_of(kind);
    if (!nodes.count) return 0;
    if (width > nodes.count) return too_few(context, kind, "width", width, width);
    const uint32_t row = (uint32_t)(width ? width : __builtin_sqrt(nodes.count));
    if (!width && row * row != nodes.count)
        return FMI_RAISE(context, FM_INVALID, "%u nodes make no square lattice; give its `width`", nodes.count);
    if (wrap && nodes.count % row)
        return FMI_RAISE(context, FM_INVALID, "a lattice that wraps needs whole rows, but %u is no multiple of %u",
                         nodes.count, row);
    fmi_edges edges = edges_of(kind);
    fmi_square_lattice(&edges, nodes, row, wrap);
    return add_by_node(context, kind, &edges);
}

int32_t fmi_generate_erdos_renyi(fm_context *context, fmi_kind *kind, double p, double links) {
    const uint64_t possible = fmi_possible_edges(nodes_of(kind));
    if ((p < 0) == (links < 0))
        return FMI_RAISE(context, FM_INVALID,
                         "\"erdos_renyi\" needs just one of `p`, the chance of each link, and `links`, their number");
    if (links > (double)possible)
        return FMI_RAISE(context, FM_INVALID,
                         "links = %s is more than the %" PRIu64 " that the living can have; "
                         "spawn them before world:generate, or ask for fewer",
                         FMI_SHOWN(links), possible);
    fmi_edges edges = edges_of(kind);
    if (links < 0) {
        fmi_erdos_renyi(&edges, nodes_of(kind), fmi_stream_of(context), p);
    } else {
        fmi_erdos_renyi_exactly(&edges, nodes_of(kind), fmi_stream_of(context), (uint64_t)links);
    }
    return add_by_node(context, kind, &edges);
}

int32_t fmi_generate_ring(fm_context *context, fmi_kind *kind, double k) {
    return fmi_generate_watts_strogatz(context, kind, k, 0);
}

int32_t fmi_generate_watts_strogatz(fm_context *context, fmi_kind *kind, double k, double p) {
    if (k > nodes_of(kind).count) return too_few(context, kind, "k", k, k);
    fmi_edges edges = edges_of(kind);
    fmi_watts_strogatz(&edges, nodes_of(kind), fmi_stream_of(context), (uint32_t)k, p);
    return add_by_node(context, kind, &edges);
}

int32_t fmi_generate_barabasi_albert(fm_context *context, fmi_kind *kind, double m) {
    if (m >= nodes_of(kind).count) return too_few(context, kind, "m", m, m + 1);
    fmi_edges edges = edges_of(kind);
    fmi_barabasi_albert(&edges, nodes_of(kind), fmi_stream_of(context), (uint32_t)m);
    return add_by_node(context, kind, &edges);
}

int32_t fmi_generate_configuration(fm_context *context, fmi_kind *kind, const fmi_column *degree) {
    const fmi_graph graph = fmi_graph_of(context, kind);
    if (!graph.room) return FMI_ERROR;
    const fmi_kind *of = end_of(kind, FMI_FROM_SIDE);
    uint32_t *degrees = graph.room->queue;
    for (int32_t slot = 0, node = 0; slot < (int32_t)of->used; slot++) {
        if (!fmi_alive(of, slot)) continue;
        const double wanted = fmi_load(degree->data, degree->type, slot);
        if (!(fmi_whole(wanted) && wanted >= 0 && wanted < of->live))
            return FMI_RAISE(context, FM_INVALID,
                             "a degree must be a whole number from 0 to %u, the number of others, but %s.%s is %s "
                             "for id %" PRId64,
                             of->live - 1, degree->owner, degree->name, FMI_SHOWN(wanted), of->id[slot]);
        degrees[node++] = (uint32_t)wanted;
    }
    fmi_edges edges = edges_of(kind);
    fmi_configuration(&edges, nodes_of(kind), fmi_stream_of(context), degrees);
    return add_by_node(context, kind, &edges);
}

static int by_slot(const void *a, const void *b) { return *(const int32_t *)a - *(const int32_t *)b; }

static void sort_slots(uint32_t *slots, uint64_t count) {
    if (count > 32) qsort(slots, count, sizeof *slots, by_slot);
    for (uint64_t i = 1; i < count; i++) {
        const uint32_t slot = slots[i];
        uint64_t at = i;
        for (; at && slots[at - 1] > slot; at--) slots[at] = slots[at - 1];
        slots[at] = slot;
    }
}

int32_t fmi_generate_within(fm_context *context, fmi_kind *kind, double radius) {
    fmi_kind *from = end_of(kind, FMI_FROM_SIDE), *to = end_of(kind, FMI_TO_SIDE);
    const bool once = from == to && !kind->links->directed;
    fmi_edges edges = edges_of(kind);
    for (int32_t slot = 0; slot < (int32_t)from->used && !edges.fault; slot++) {
        if (!fmi_alive(from, slot)) continue;
        const int32_t count = fmi_neighbours(context, from, slot, to, radius, false, NULL, 0);
        if (count < 0) return FMI_ERROR;
        const uint32_t *found = fmi_found(context).slot;
        const uint64_t first = edges.count;
        for (int32_t i = 0; i < count; i++) {
            if (!once || found[i] > (uint32_t)slot) fmi_edges_add(&edges, slot, found[i]);
        }
        sort_slots(edges.to + first, edges.count - first);
    }
    return add(context, kind, &edges);
}
