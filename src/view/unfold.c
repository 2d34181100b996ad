/* Lays a graph out from nothing. Springs alone leave a large one tangled, so neighbours are merged until three nodes
 * are left, and the merging is undone level by level, with the springs let work at each. */
#include <math.h>
#include <stdlib.h>

#include "view/graph.h"

enum { FEWEST_NODES = 3, LEAST_ROUNDS = 10, MOST_ROUNDS = 250 };

#define LEVEL_WORK 3e7
#define LAST_WORK 2e8
#define NONE UINT32_MAX

/* For each node, the springs that end at it. */
typedef struct adjacency {
    uint32_t *start;
    fmi_spring *springs; /* from it, as `a` */
} adjacency;

static bool list_neighbours(const fmi_spring_graph *graph, adjacency *out) {
    uint32_t *start = out->start = calloc((size_t)graph->node_count + 2, sizeof *start);
    out->springs = calloc(2 * (size_t)graph->spring_count + 1, sizeof *out->springs);
    if (!start || !out->springs) return false;
    for (uint32_t i = 0; i < graph->spring_count; i++)
        start[graph->springs[i].a + 2]++, start[graph->springs[i].b + 2]++;
    for (uint32_t i = 0; i < graph->node_count; i++) start[i + 2] += start[i + 1];
    for (uint32_t i = 0; i < graph->spring_count; i++) {
        const fmi_spring spring = graph->springs[i];
        out->springs[start[spring.a + 1]++] = spring;
        out->springs[start[spring.b + 1]++] = (fmi_spring){spring.b, spring.a, spring.strength};
    }
    return true;
}

/* The neighbour that pulls hardest for its mass, among those that have a group or those that have none. */
static uint32_t closest(const fmi_spring_graph *graph, const adjacency *near, const uint32_t *groups, uint32_t node,
                        bool grouped) {
    uint32_t best = NONE;
    float most = 0;
    for (uint32_t i = near->start[node]; i < near->start[node + 1]; i++) {
        const fmi_spring spring = near->springs[i];
        const float pull = spring.strength / graph->nodes[spring.b].mass * (1 + 0.1F * fmi_scatter(i, 0));
        if ((groups[spring.b] != NONE) == grouped && pull > most) most = pull, best = spring.b;
    }
    return best;
}

/* Pairs nodes with neighbours, adds those left over to a neighbour's pair, and pairs those that have no neighbours.
 * Returns the number of groups, which is at most half of the nodes, rounded up. */
static uint32_t find_groups(const fmi_spring_graph *graph, const adjacency *near, uint32_t *groups) {
    uint32_t count = 0, waiting = NONE;
    for (uint32_t i = 0; i < graph->node_count; i++) groups[i] = NONE;
    for (uint32_t i = 0; i < graph->node_count; i++) {
        const uint32_t other = groups[i] == NONE ? closest(graph, near, groups, i, false) : NONE;
        if (other != NONE) groups[i] = groups[other] = count++;
    }
    for (uint32_t i = 0; i < graph->node_count; i++) {
        if (groups[i] != NONE) continue;
        const uint32_t other = closest(graph, near, groups, i, true);
        groups[i] = other != NONE ? groups[other] : waiting != NONE ? waiting : count++;
        if (other == NONE) waiting = waiting == NONE ? groups[i] : NONE;
    }
    return count;
}

/* Makes one spring of all those between two nodes. */
static bool merge_springs(fmi_spring_graph *graph) {
    adjacency near = {0};
    uint32_t *places = calloc(graph->node_count, sizeof *places); /* 1 + that of the latest spring to each node */
    const bool fits = places && list_neighbours(graph, &near);
    graph->spring_count = 0;
    for (uint32_t i = 0; fits && i < near.start[graph->node_count]; i++) {
        const fmi_spring spring = near.springs[i];
        if (spring.a >= spring.b) continue;
        if (places[spring.b] && graph->springs[places[spring.b] - 1].a == spring.a) {
            graph->springs[places[spring.b] - 1].strength += spring.strength;
        } else {
            graph->springs[graph->spring_count++] = spring;
            places[spring.b] = graph->spring_count;
        }
    }
    free(places), free(near.start), free(near.springs);
    return fits;
}

static bool coarsen(const fmi_spring_graph *graph, const adjacency *near, uint32_t *groups, fmi_spring_graph *out) {
    out->node_count = find_groups(graph, near, groups);
    out->nodes = calloc((size_t)out->node_count + 1, sizeof *out->nodes);
    out->springs = calloc((size_t)graph->spring_count + 1, sizeof *out->springs);
    if (!out->nodes || !out->springs) return false;
    for (uint32_t i = 0; i < graph->node_count; i++) out->nodes[groups[i]].mass += graph->nodes[i].mass;
    for (uint32_t i = 0; i < graph->spring_count; i++) {
        const fmi_spring spring = graph->springs[i];
        out->springs[out->spring_count++] = (fmi_spring){groups[spring.a], groups[spring.b], spring.strength};
    }
    return merge_springs(out);
}

/* Each node starts at its group, moved toward its neighbours' groups so that a chain keeps its order. */
static void refine(const fmi_spring_graph *graph, const adjacency *near, const uint32_t *groups,
                   const fmi_spring_graph *coarse) {
    const float loose = 0.2F / sqrtf((float)coarse->node_count);
    for (uint32_t i = 0; i < graph->node_count; i++) {
        const fmi_spring_node own = coarse->nodes[groups[i]];
        float x = 0, y = 0, total = 0;
        for (uint32_t j = near->start[i]; j < near->start[i + 1]; j++) {
            const fmi_spring spring = near->springs[j];
            const fmi_spring_node other = coarse->nodes[groups[spring.b]];
            x += spring.strength * (other.x - own.x), y += spring.strength * (other.y - own.y),
                total += spring.strength;
        }
        const float share = total > 0 ? 0.5F / total : 0, away = share * sqrtf(x * x + y * y);
        const float shake = away > 0 ? 0.2F * away : loose;
        graph->nodes[i].x = own.x + share * x + shake * fmi_scatter(i, 0);
        graph->nodes[i].y = own.y + share * y + shake * fmi_scatter(i, 1);
    }
}

/* Centres the nodes, at a mean square distance of 1. */
static void normalise(const fmi_spring_graph *graph) {
    double x = 0, y = 0, spread = 1e-30;
    for (uint32_t i = 0; i < graph->node_count; i++) x += graph->nodes[i].x, y += graph->nodes[i].y;
    for (uint32_t i = 0; i < graph->node_count; i++) {
        fmi_spring_node *node = &graph->nodes[i];
        node->x -= (float)(x / graph->node_count), node->y -= (float)(y / graph->node_count);
        spread += (double)node->x * node->x + (double)node->y * node->y;
    }
    const float factor = (float)sqrt(graph->node_count / spread);
    for (uint32_t i = 0; i < graph->node_count; i++) graph->nodes[i].x *= factor, graph->nodes[i].y *= factor;
}

// NOLINTNEXTLINE(misc-no-recursion): each level has half the nodes
static bool unfold(const fmi_spring_graph *graph, bool last) {
    static const float CORNERS[FEWEST_NODES][2] = {{-0.5F, 0}, {0.5F, 0}, {0, -0.866F}};
    bool fits = true;
    if (graph->node_count <= FEWEST_NODES) {
        for (uint32_t i = 0; i < graph->node_count; i++)
            graph->nodes[i].x = CORNERS[i][0], graph->nodes[i].y = CORNERS[i][1];
    } else {
        adjacency near = {0};
        fmi_spring_graph coarse = {0};
        uint32_t *groups = calloc(graph->node_count, sizeof *groups);
        fits =
            groups && list_neighbours(graph, &near) && coarsen(graph, &near, groups, &coarse) && unfold(&coarse, false);
        if (fits) refine(graph, &near, groups, &coarse);
        free(groups), free(near.start), free(near.springs), free(coarse.nodes), free(coarse.springs);
    }
    if (!fits) return false;
    normalise(graph);
    const uint32_t rounds = fmi_rounds_for(graph, last ? LAST_WORK : LEVEL_WORK, LEAST_ROUNDS, MOST_ROUNDS);
    /* However few the rounds, a node can cross half of the layout. */
    const float pace = fmaxf(1.5F, 2 * sqrtf((float)graph->node_count) / (float)rounds);
    for (uint32_t i = 0; i < graph->node_count; i++) graph->nodes[i].pace = pace;
    fits = fmi_relax(graph, rounds, last);
    normalise(graph);
    return fits;
}

bool fmi_unfold(const fmi_spring_graph *graph) { return unfold(graph, true); }
