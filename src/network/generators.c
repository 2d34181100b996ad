#include "network/generators.h"

#include <stdlib.h>

#include "base/distributions.h"
#include "network/pair_set.h"

enum { AHEAD = 16 /* how far a scattered read is asked for before its use */ };

static uint64_t draw_below(fmi_stream stream, uint64_t count) { return fmi_below(fmi_stream_draw(stream), count); }

static bool expect(fmi_edges *edges, uint64_t count) {
    edges->needed = count;
    if (count > edges->room) edges->fault = FMI_EDGES_TOO_MANY;
    return !edges->fault;
}

void *fmi_edges_scratch(fmi_edges *edges, uint32_t count, uint32_t size) {
    void *scratch = calloc((size_t)count + 1, size);
    if (!scratch) edges->fault = FMI_EDGES_NO_MEMORY;
    return scratch;
}

static fmi_pair_set set_for(fmi_edges *edges, uint64_t most, bool directed) {
    const fmi_pair_set set = fmi_pair_set_make(most, directed);
    if (!set.keys) edges->fault = FMI_EDGES_NO_MEMORY;
    return set;
}

/* The possible edges lie in a row for each node. */
static uint32_t row_length(fmi_nodes nodes, uint32_t from) {
    return nodes.bipartite ? nodes.others : nodes.count - 1 - (nodes.directed ? 0 : from);
}

static uint32_t in_row(fmi_nodes nodes, uint32_t from, uint32_t place) {
    return nodes.bipartite ? place : nodes.directed ? place + (place >= from) : from + 1 + place;
}

uint64_t fmi_possible_edges(fmi_nodes nodes) {
    const uint64_t ordered = (uint64_t)nodes.count * row_length(nodes, 0);
    return nodes.bipartite || nodes.directed ? ordered : ordered / 2;
}

void fmi_complete(fmi_edges *edges, fmi_nodes nodes) {
    if (!expect(edges, fmi_possible_edges(nodes))) return;
    for (uint32_t from = 0; from < nodes.count; from++) {
        for (uint32_t place = 0; place < row_length(nodes, from); place++)
            fmi_edges_add(edges, from, in_row(nodes, from, place));
    }
}

/* Batagelj and Brandes (2005): the gaps between the edges that are taken are geometric. */
void fmi_erdos_renyi(fmi_edges *edges, fmi_nodes nodes, fmi_stream stream, double p) {
    if (p >= 1) fmi_complete(edges, nodes);
    if (p >= 1 || p <= 0) return;
    const double mean_gap = 1 / (p + fmi_log_shortfall(-p));
    uint32_t from = 0;
    for (uint64_t place = 0;; place++) {
        const double gap = fmi_draw_exponential(stream, mean_gap);
        if (!(gap < 0x1p62)) return;
        place += (uint64_t)(int64_t)gap;
        for (; from < nodes.count && place >= row_length(nodes, from); from++) place -= row_length(nodes, from);
        if (from == nodes.count || !fmi_edges_add(edges, from, in_row(nodes, from, (uint32_t)place))) return;
    }
}

/* Takes a few too many by chance, and then drops some. Every set of a size is as likely as any other at each step. */
void fmi_erdos_renyi_exactly(fmi_edges *edges, fmi_nodes nodes, fmi_stream stream, uint64_t count) {
    if (!count || !expect(edges, count)) return;
    const double spare = 3 * FMI_SQRT((double)count) + 3;
    while (edges->count < count && !edges->fault) {
        edges->count = 0;
        fmi_erdos_renyi(edges, nodes, stream, ((double)count + spare) / (double)fmi_possible_edges(nodes));
    }
    if (edges->fault) return;
    for (uint64_t left = edges->count; left > count;) {
        uint32_t *dropped = &edges->from[draw_below(stream, edges->count)];
        left -= *dropped != UINT32_MAX;
        *dropped = UINT32_MAX;
    }
    const uint64_t drawn = edges->count;
    edges->count = 0;
    edges->needed = count;
    for (uint64_t i = 0; i < drawn; i++) {
        if (edges->from[i] != UINT32_MAX) fmi_edges_add(edges, edges->from[i], edges->to[i]);
    }
}

static bool add_mutual(fmi_edges *edges, fmi_nodes nodes, uint32_t from, uint32_t to) {
    return fmi_edges_add(edges, from, to) && (!nodes.directed || fmi_edges_add(edges, to, from));
}

/* To wrap an axis of one or two nodes would give loops or repeats. */
void fmi_square_lattice(fmi_edges *edges, fmi_nodes nodes, uint32_t width, bool wrap) {
    const bool wraps_across = wrap && width > 2, wraps_down = wrap && nodes.count / width > 2;
    for (uint32_t node = 0, x = 0; node < nodes.count && !edges->fault; node++, x = x + 1 < width ? x + 1 : 0) {
        if (x + 1 < width && node + 1 < nodes.count) add_mutual(edges, nodes, node, node + 1);
        if (x + 1 == width && wraps_across) add_mutual(edges, nodes, node, node - x);
        if (nodes.count - node > width) add_mutual(edges, nodes, node, node + width);
        if (nodes.count - node <= width && wraps_down) add_mutual(edges, nodes, node, x);
    }
}

/* Each node holds `held` edges: to the next `reach` nodes and, if directed, then to those before it. */
typedef struct ring {
    const uint32_t *to;
    uint32_t count, reach, held;
} ring;

static bool still_holds(const ring *r, uint32_t from, uint32_t to) {
    const uint32_t ahead = to > from ? to - from : to + (r->count - from), behind = r->count - ahead;
    const uint32_t *own = r->to + (uint64_t)from * r->held;
    if (ahead <= r->reach) return own[ahead - 1] == to;
    return behind <= r->held - r->reach && own[r->reach + behind - 1] == to;
}

static void rewire(fmi_edges *edges, const ring *r, bool directed, fmi_stream stream, double p) {
    uint64_t chosen = 0, replayed = *stream.draws;
    for (uint64_t i = 0; i < edges->count; i++) chosen += fmi_unit(fmi_stream_draw(stream)) < p;
    const fmi_stream choices = {stream.key, &replayed};
    const fmi_pair_set rewired = set_for(edges, chosen, directed);
    int32_t *gained = fmi_edges_scratch(edges, r->count, sizeof *gained); /* in degree */
    const int64_t room = (int64_t)r->count - 1 - 2 * (int64_t)r->reach;
    for (uint64_t i = 0; !edges->fault && i < edges->count; i++) {
        const uint32_t from = edges->from[i];
        if (!(fmi_unit(fmi_stream_draw(choices)) < p) || gained[from] >= room) continue;
        uint32_t to;
        do {
            to = (uint32_t)draw_below(stream, r->count);
        } while (to == from || still_holds(r, from, to) || (!directed && still_holds(r, to, from)) ||
                 !fmi_pair_set_add(&rewired, (fmi_pair){from, to}));
        gained[edges->to[i]] -= !directed;
        gained[to] += !directed;
        edges->to[i] = to;
    }
    free(gained);
    free(rewired.keys);
}

/* Watts and Strogatz (1998). An edge keeps its first node, and stays whole if that is linked to all the others. */
void fmi_watts_strogatz(fmi_edges *edges, fmi_nodes nodes, fmi_stream stream, uint32_t k, double p) {
    const uint32_t count = nodes.count, reach = k / 2, held = nodes.directed ? 2 * reach : reach;
    if (k == count) fmi_complete(edges, nodes);
    if (k == count || !expect(edges, (uint64_t)count * held)) return;
    for (uint32_t from = 0; from < count; from++) {
        for (uint32_t step = 1; step <= held; step++) {
            const uint32_t to = step <= reach ? from + step : from + (count - (step - reach));
            fmi_edges_add(edges, from, to < count ? to : to - count);
        }
    }
    if (p > 0) rewire(edges, &(ring){edges->to, count, reach, held}, nodes.directed, stream, p);
}

static uint32_t *end_at(const fmi_edges *edges, uint64_t end) { return (end % 2 ? edges->to : edges->from) + end / 2; }

/* Barabasi and Albert (1999), from a star. To take an end of an edge at random is to take a node by its degree. */
void fmi_barabasi_albert(fmi_edges *edges, fmi_nodes nodes, fmi_stream stream, uint32_t m) {
    if (!expect(edges, (uint64_t)m * (nodes.count - m))) return;
    uint32_t *chosen_by = fmi_edges_scratch(edges, nodes.count, sizeof *chosen_by);
    for (uint32_t leaf = 1; chosen_by && leaf <= m; leaf++) fmi_edges_add(edges, leaf, 0);
    for (uint32_t from = m + 1; chosen_by && from < nodes.count; from++) {
        const uint64_t older = edges->count;
        while (edges->count < older + m) {
            const uint32_t to = *end_at(edges, draw_below(stream, 2 * older));
            if (chosen_by[to] != from) fmi_edges_add(edges, from, to);
            chosen_by[to] = from;
        }
    }
    free(chosen_by);
}

static fmi_pair pair_at(const fmi_edges *edges, uint64_t edge) {
    return (fmi_pair){edges->from[edge], edges->to[edge]};
}

static void swap_nodes(uint32_t *a, uint32_t *b) {
    const uint32_t held = *a;
    *a = *b;
    *b = held;
}

static void swap_edges(const fmi_edges *edges, uint64_t a, uint64_t b) {
    swap_nodes(edges->from + a, edges->from + b);
    swap_nodes(edges->to + a, edges->to + b);
}

/* Deals out each node once for each of its degree, in a random order. An odd one out is dropped. */
static void match_stubs(fmi_edges *edges, fmi_nodes nodes, fmi_stream stream, const uint32_t *degrees) {
    uint64_t stubs = 0;
    for (uint32_t node = 0; node < nodes.count; node++) stubs += degrees[node];
    if (!expect(edges, nodes.directed ? stubs : stubs / 2)) return;
    const uint64_t dropped = !nodes.directed && stubs % 2 ? draw_below(stream, stubs) : UINT64_MAX;
    uint64_t dealt = 0, met = 0;
    for (uint32_t node = 0; node < nodes.count; node++) {
        for (uint32_t i = 0; i < degrees[node]; i++) {
            if (met++ == dropped) continue;
            const uint64_t last = dealt++, other = draw_below(stream, dealt);
            if (nodes.directed) {
                edges->from[last] = edges->to[last] = node;
                swap_nodes(edges->to + last, edges->to + other);
            } else {
                *end_at(edges, last) = node;
                swap_nodes(end_at(edges, last), end_at(edges, other));
            }
        }
    }
    edges->count = edges->needed;
}

/* The edges below `good` are in the set. The last trades ends with others until it will do, and joins them. */
static bool mend_last(const fmi_edges *edges, const fmi_pair_set *set, uint64_t good, fmi_stream stream,
                      uint64_t *tries) {
    const uint64_t last = edges->count - 1;
    for (int left = 256; !fmi_pair_set_add(set, pair_at(edges, last)); left--) {
        if (!left || !*tries || !last) return false;
        --*tries;
        const uint64_t drawn = draw_below(stream, 4 * last), other = drawn / 4;
        uint32_t *given = end_at(edges, 2 * last + drawn % 2),
                 *taken = end_at(edges, 2 * other + (set->directed ? drawn : drawn / 2) % 2);
        const fmi_pair before = pair_at(edges, other);
        swap_nodes(given, taken);
        if (other >= good) continue;
        if (fmi_pair_set_add(set, pair_at(edges, other))) {
            fmi_pair_set_remove(set, before);
        } else {
            swap_nodes(given, taken);
        }
    }
    return true;
}

/* Matches stubs at random, and mends loops and repeats by trading ends. It drops those that it cannot mend soon. */
void fmi_configuration(fmi_edges *edges, fmi_nodes nodes, fmi_stream stream, const uint32_t *degrees) {
    match_stubs(edges, nodes, stream, degrees);
    const fmi_pair_set set = set_for(edges, edges->count, nodes.directed);
    uint64_t good = 0, tries = 8 * edges->count + 100000;
    for (uint64_t i = 0; !edges->fault && i < edges->count; i++) {
        if (i + AHEAD < edges->count) fmi_pair_set_prefetch(&set, pair_at(edges, i + AHEAD));
        if (fmi_pair_set_add(&set, pair_at(edges, i))) swap_edges(edges, good++, i);
    }
    while (!edges->fault && good < edges->count) {
        if (mend_last(edges, &set, good, stream, &tries)) {
            swap_edges(edges, good++, edges->count - 1);
        } else {
            edges->count--;
        }
    }
    free(set.keys);
}
