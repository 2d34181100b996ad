/* Lets a graph's nodes move under three forces. A spring pulls with the cube of its length, and all nodes repel with
 * the inverse of their distance. (Fruchterman and Reingold have the square, which huddles the leaves of a tree.) Each
 * connected part is also drawn to the middle as a whole, so that small parts gather round a large one and none is
 * squeezed.
 *
 * No force has a length of its own. In each round the repulsion is made just as strong as keeps the size of the whole,
 * which the virial theorem gives. So a graph that grows needs no swelling, and its old nodes can stay where they are.
 */
#include <math.h>
#include <stdlib.h>

#include "view/graph.h"

enum { NODE_WORK = 200, SPRING_WORK = 6 };

#define FARTHEST                                                                                                       \
    1.9 /* from the middle, in root mean squares, so that a few strays do not take the room of the rest                \
         */
#define MOMENTUM 0.7F
#define LAST_PACE 0.05 /* in the last round, as a share of that in the first */

typedef struct motion {
    float pull_x, pull_y, stiffness, last_x, last_y;
    uint32_t part; /* the first node of those that it is connected to */
} motion;

typedef struct centre {
    double x, y, mass;
} centre;

typedef struct relaxing {
    const fmi_spring_graph *graph;
    motion *motions;
    centre *parts; /* by their first nodes */
    fmi_repulsion *repulsions;
    void *scratch;
} relaxing;

/* The graph as a whole, in one round. */
typedef struct survey {
    centre middle;
    double within, between; /* moments of inertia: of the parts about their centres, and of those about the middle */
    double largest;         /* the mass of a part */
    double pairs;           /* the sum of the products of masses */
    double width;
} survey;

uint32_t fmi_rounds_for(const fmi_spring_graph *graph, double work, uint32_t least, uint32_t most) {
    const double round = (double)graph->node_count * NODE_WORK + (double)graph->spring_count * SPRING_WORK;
    return (uint32_t)fmax(least, fmin(most, work / round));
}

static uint32_t part_of(motion *motions, uint32_t node) {
    while (motions[node].part != node) node = motions[node].part = motions[motions[node].part].part;
    return node;
}

static void find_parts(const fmi_spring_graph *graph, motion *motions) {
    for (uint32_t i = 0; i < graph->node_count; i++) motions[i].part = i;
    for (uint32_t i = 0; i < graph->spring_count; i++) {
        const uint32_t a = part_of(motions, graph->springs[i].a), b = part_of(motions, graph->springs[i].b);
        motions[a > b ? a : b].part = a > b ? b : a;
    }
    for (uint32_t i = 0; i < graph->node_count; i++) motions[i].part = motions[motions[i].part].part;
}

static double squared_gap(double x, double y, centre from) {
    return (x - from.x) * (x - from.x) + (y - from.y) * (y - from.y);
}

static survey take_survey(const relaxing *work) {
    const fmi_spring_graph *graph = work->graph;
    survey found = {0};
    float left = INFINITY, top = INFINITY, right = -INFINITY, bottom = -INFINITY;
    for (uint32_t i = 0; i < graph->node_count; i++) {
        const fmi_spring_node node = graph->nodes[i];
        centre *part = &work->parts[work->motions[i].part];
        if (work->motions[i].part == i) *part = (centre){0, 0, 0};
        part->x += (double)node.x * node.mass, part->y += (double)node.y * node.mass, part->mass += node.mass;
        found.pairs += found.middle.mass * node.mass;
        found.middle.x += (double)node.x * node.mass, found.middle.y += (double)node.y * node.mass;
        found.middle.mass += node.mass;
        left = node.x < left ? node.x : left, right = node.x > right ? node.x : right;
        top = node.y < top ? node.y : top, bottom = node.y > bottom ? node.y : bottom;
    }
    found.middle.x /= found.middle.mass, found.middle.y /= found.middle.mass;
    found.width = fmaxf(right - left, bottom - top);
    for (uint32_t i = 0; i < graph->node_count; i++) {
        centre *part = &work->parts[work->motions[i].part];
        if (work->motions[i].part == i) {
            part->x /= part->mass, part->y /= part->mass;
            found.between += part->mass * squared_gap(part->x, part->y, found.middle);
            found.largest = fmax(found.largest, part->mass);
        }
        found.within += graph->nodes[i].mass * squared_gap(graph->nodes[i].x, graph->nodes[i].y, *part);
    }
    return found;
}

/* Returns the sum of each spring's force times its length. */
static double pull(const relaxing *work) {
    const fmi_spring_graph *graph = work->graph;
    motion *motions = work->motions;
    double virial = 0;
    for (uint32_t i = 0; i < graph->node_count; i++) motions[i].pull_x = motions[i].pull_y = motions[i].stiffness = 0;
    for (uint32_t i = 0; i < graph->spring_count; i++) {
        const fmi_spring spring = graph->springs[i];
        const float dx = graph->nodes[spring.b].x - graph->nodes[spring.a].x;
        const float dy = graph->nodes[spring.b].y - graph->nodes[spring.a].y;
        const float squared = dx * dx + dy * dy, tension = spring.strength * squared;
        motion *a = &motions[spring.a], *b = &motions[spring.b];
        a->pull_x += dx * tension, a->pull_y += dy * tension, a->stiffness += 3 * tension;
        b->pull_x -= dx * tension, b->pull_y -= dy * tension, b->stiffness += 3 * tension;
        virial += (double)tension * squared;
    }
    return virial;
}

/* `left` falls from 1 to 0 over the rounds. The forces die away first, so that parting the nodes has the last word. */
static void take_round(const relaxing *work, double left, bool spread) {
    const double pace = LAST_PACE + (1 - LAST_PACE) * left * left, by_force = spread ? fmin(1, 3 * left * left) : 1;
    const fmi_spring_graph *graph = work->graph;
    const survey whole = take_survey(work);
    const double virial = pull(work), gap = whole.width / sqrt(graph->node_count);
    /* At 1 the parts would be as dense among each other as the nodes within them. */
    const double closeness = 0.12 + 0.6 * whole.largest / whole.middle.mass;
    const double gravity = virial > 0 && whole.within > 0 ? closeness * virial / whole.within : 1;
    const double repulsion = (virial + gravity * whole.between) / whole.pairs;
    const double farthest = FARTHEST * sqrt((whole.within + whole.between) / whole.middle.mass);
    fmi_repel(graph, spread ? (float)fmin(0.52 * gap, 0.05 * whole.width) : 0, work->repulsions, work->scratch);
    for (uint32_t i = 0; i < graph->node_count; i++) {
        fmi_spring_node *node = &graph->nodes[i];
        motion *own = &work->motions[i];
        const fmi_repulsion push = work->repulsions[i];
        const centre part = work->parts[own->part];
        const double force_x = own->pull_x + node->mass * (repulsion * push.x + gravity * (whole.middle.x - part.x));
        const double force_y = own->pull_y + node->mass * (repulsion * push.y + gravity * (whole.middle.y - part.y));
        const double stiffness = own->stiffness + 2 * gravity * node->mass, longest = gap * pace * node->pace;
        double x = force_x / stiffness + MOMENTUM * own->last_x, y = force_y / stiffness + MOMENTUM * own->last_y;
        double share = fmin(1, by_force * longest / sqrt(x * x + y * y + 1e-30));
        own->last_x = (float)(x * share), own->last_y = (float)(y * share);
        const double beyond = spread ? fmax(0, 1 - farthest / sqrt(squared_gap(node->x, node->y, whole.middle))) : 0;
        x = own->last_x + push.clear_x + beyond * (whole.middle.x - node->x);
        y = own->last_y + push.clear_y + beyond * (whole.middle.y - node->y);
        share = fmin(1, longest / sqrt(x * x + y * y + 1e-30));
        node->x += (float)(x * share), node->y += (float)(y * share);
    }
}

bool fmi_relax(const fmi_spring_graph *graph, uint32_t rounds, bool spread) {
    const uint32_t count = graph->node_count;
    if (count < 2) return true;
    const relaxing work = {graph, calloc(count, sizeof(motion)), calloc(count, sizeof(centre)),
                           calloc(count, sizeof(fmi_repulsion)), malloc(fmi_repulsion_scratch(count))};
    const bool fits = work.motions && work.parts && work.repulsions && work.scratch;
    if (fits) find_parts(graph, work.motions);
    for (uint32_t round = 0; fits && round < rounds; round++) take_round(&work, 1 - (double)round / rounds, spread);
    free(work.motions), free(work.parts), free(work.repulsions), free(work.scratch);
    return fits;
}
