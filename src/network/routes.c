/* Shortest ways along links, following their direction. Of those that are as short, the first found is kept. */
#include "network/graph.h"
#include "network/network.h"

static const uint32_t NO_NODE = UINT32_MAX;

static fmi_walk walk_out(const fmi_graph *graph, uint32_t node) {
    const int32_t side = fmi_node_side(graph, node);
    fmi_walk walk = fmi_walk_from(graph->links, side, fmi_node_slot(graph, node));
    if (side && graph->links->directed) walk.degree = 0;
    return walk;
}

static bool leads_to(const fmi_graph *graph, fmi_walk walk, uint32_t node) {
    return (!graph->bipartite || fmi_node_side(graph, node) != walk.side) &&
           fmi_links_find(graph->links, walk.side, walk.slot, fmi_node_slot(graph, node)) != FM_NONE;
}

typedef struct reached {
    uint32_t count; /* the first among them */
    uint64_t steps; /* to all */
} reached;

/* Breadth first, until it has met `goal`. */
static reached spread(const fmi_graph *graph, uint32_t start, uint32_t goal) {
    const uint32_t stamp = fmi_graph_stamp(graph);
    uint32_t *met = graph->room->met, *queue = graph->room->queue, *parent = graph->room->parent;
    reached all = {1, 0};
    met[start] = stamp;
    queue[0] = start;
    for (uint32_t next = 0, level_end = 0, depth = 0; next < all.count; next++) {
        if (goal != NO_NODE && met[goal] == stamp) break;
        if (next == level_end) {
            depth++;
            level_end = all.count;
        }
        fmi_walk w = walk_out(graph, queue[next]);
        const uint32_t first = graph->first[!w.side];
        if (w.degree > FMI_LONGEST_RUN && goal != NO_NODE && leads_to(graph, w, goal)) {
            met[goal] = stamp;
            parent[goal] = queue[next];
            break;
        }
        while (fmi_walk_on(&w)) {
            for (uint32_t i = 0; i < w.run.count; i++) {
                const uint32_t other = first + w.run.others[i];
                if (met[other] == stamp) continue;
                met[other] = stamp;
                parent[other] = queue[next];
                queue[all.count++] = other;
                all.steps += depth;
            }
        }
    }
    return all;
}

double fmi_mean_path(fm_context *context, const fmi_kind *kind) {
    const fmi_graph graph = fmi_graph_of(context, kind);
    if (!graph.room) return FMI_ERROR;
    double pairs = 0, steps = 0;
    for (uint32_t node = 0; node < graph.count; node++) {
        if (fmi_graph_halted(context)) return FMI_ERROR;
        const reached all = spread(&graph, node, NO_NODE);
        pairs += all.count - 1;
        steps += (double)all.steps;
    }
    return fmi_canonical(steps / pairs);
}

/* Below, `queue` is a binary heap by cost, and `place` says where a node is in it. */
static bool comes_before(const fmi_graph_room *room, uint32_t a, uint32_t b) {
    return room->cost[a] < room->cost[b] || (room->cost[a] == room->cost[b] && a < b);
}

static void put(const fmi_graph_room *room, uint32_t place, uint32_t node) {
    room->queue[place] = node;
    room->place[node] = place;
}

static void sift_up(const fmi_graph_room *room, uint32_t place, uint32_t node) {
    for (; place && comes_before(room, node, room->queue[(place - 1) / 2]); place = (place - 1) / 2)
        put(room, place, room->queue[(place - 1) / 2]);
    put(room, place, node);
}

static uint32_t take_cheapest(const fmi_graph_room *room, uint32_t left) {
    const uint32_t cheapest = room->queue[0], last = room->queue[left];
    uint32_t place = 0;
    for (uint32_t child = 1; child < left; place = child, child = 2 * child + 1) {
        child += child + 1 < left && comes_before(room, room->queue[child + 1], room->queue[child]);
        put(room, place, room->queue[child]);
    }
    sift_up(room, place, last);
    return cheapest;
}

static bool bad_weight(fm_context *context, const fmi_kind *kind, const fmi_column *weight, uint32_t row) {
    const int32_t *from = kind->x, *to = kind->y;
    fmi_kind *const *ends = kind->links->ends;
    (void)FMI_RAISE(context, FM_INVALID,
                    "a weight cannot be below 0 or NaN, but `%s` is %s on the link from id %s to id %s; "
                    "math.huge blocks a link",
                    weight->name, FMI_SHOWN(fmi_load(weight->seen, weight->type, row)),
                    FMI_SHOWN((double)ends[0]->id[from[row]]), FMI_SHOWN((double)ends[1]->id[to[row]]));
    return false;
}

/* Dijkstra (1959). It is false on failure. */
static bool spread_by_weight(fm_context *context, const fmi_kind *kind, const fmi_graph *graph,
                             const fmi_column *weight, uint32_t start, uint32_t goal) {
    const fmi_graph_room *room = graph->room;
    const uint32_t stamp = fmi_graph_stamp(graph);
    room->met[start] = stamp;
    room->cost[start] = 0;
    put(room, 0, start);
    for (uint32_t waiting = 1; waiting;) {
        const uint32_t node = take_cheapest(room, --waiting);
        if (node == goal) break;
        fmi_walk w = walk_out(graph, node);
        while (fmi_walk_on(&w)) {
            for (uint32_t i = 0; i < w.run.count; i++) {
                const uint32_t other = graph->first[!w.side] + w.run.others[i];
                const double step = fmi_load(weight->seen, weight->type, w.run.rows[i]), cost = room->cost[node] + step;
                if (!(step >= 0)) return bad_weight(context, kind, weight, w.run.rows[i]);
                const bool is_new = room->met[other] != stamp;
                if (!(cost < (is_new ? __builtin_inf() : room->cost[other]))) continue;
                room->met[other] = stamp;
                room->cost[other] = cost;
                room->parent[other] = node;
                sift_up(room, is_new ? waiting++ : room->place[other], other);
            }
        }
    }
    return true;
}

int32_t fmi_route(fm_context *context, const fmi_kind *kind, int32_t from_side, int32_t from, int32_t to_side,
                  int32_t to, const fmi_column *weight) {
    const fmi_graph graph = fmi_graph_of(context, kind);
    if (!graph.room) return FMI_ERROR;
    const fmi_graph_room *room = graph.room;
    const uint32_t start = graph.first[from_side] + from, goal = graph.first[to_side] + to;
    if (!fmi_node_alive(&graph, start) || !fmi_node_alive(&graph, goal)) return FM_NONE;
    if (!weight) {
        spread(&graph, start, goal);
    } else if (!spread_by_weight(context, kind, &graph, weight, start, goal)) {
        return FMI_ERROR;
    }
    if (room->met[goal] != room->stamp) return FM_NONE;
    int32_t count = 0;
    for (uint32_t node = goal; node != start; node = room->parent[node]) count++;
    for (uint32_t node = goal, left = count; left; node = room->parent[node])
        room->queue[--left] = fmi_node_slot(&graph, node);
    context->second = weight ? room->cost[goal] : count;
    return count;
}

int32_t fmi_route_step(const fm_context *context, int32_t step) { return (int32_t)context->graph_room->queue[step]; }
