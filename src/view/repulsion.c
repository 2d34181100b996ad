/* Every node pushes every other away. As in Barnes and Hut's method, a quadtree lets a distant group push as one. The
 * nodes of a leaf walk the tree together, one in each lane of a vector. */
#include <math.h>

#include "view/graph.h"

enum { LANES = 16, DEEPEST = 20 };

#define NEAREST_GROUP 1.1F /* a group pushes as one if it is this many times its width away */

typedef struct body {
    float x, y, mass;
    uint32_t node;
} body;

typedef struct bounds {
    float left, top, right, bottom;
} bounds;

/* Groups lie in the order of a walk from the root, so a group's first part follows it. */
typedef struct group {
    body whole;
    bounds box;
    uint32_t first, count; /* of its bodies */
    uint32_t after;        /* the next group that is no part of it */
} group;

typedef struct quadtree {
    body *bodies;
    group *groups;
    uint32_t count;
} quadtree;

/* Each group that is split has two parts or more. */
size_t fmi_repulsion_scratch(uint32_t node_count) { return (size_t)node_count * (sizeof(body) + 2 * sizeof(group)); }

static float lesser(float a, float b) { return a < b ? a : b; }
static float greater(float a, float b) { return a > b ? a : b; }

/* Puts first those below `middle` along x or y, and returns how many they are. */
static uint32_t partition(body *bodies, uint32_t count, bool by_y, float middle) {
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        const body one = bodies[i];
        bodies[i] = bodies[below];
        bodies[below] = one;
        below += (by_y ? one.y : one.x) < middle;
    }
    return below;
}

static group group_of(const quadtree *tree, uint32_t first, uint32_t count) {
    group made = {.box = {INFINITY, INFINITY, -INFINITY, -INFINITY}, .first = first, .count = count};
    for (const body *one = tree->bodies + first; one < tree->bodies + first + count; one++) {
        made.box = (bounds){lesser(made.box.left, one->x), lesser(made.box.top, one->y),
                            greater(made.box.right, one->x), greater(made.box.bottom, one->y)};
        made.whole.x += one->x * one->mass, made.whole.y += one->y * one->mass, made.whole.mass += one->mass;
    }
    made.whole.x /= made.whole.mass, made.whole.y /= made.whole.mass;
    return made;
}

// NOLINTNEXTLINE(misc-no-recursion): DEEPEST bounds it, and then halving
static void grow(quadtree *tree, uint32_t first, uint32_t count, int32_t depth) {
    if (!count) return;
    group *made = &tree->groups[tree->count++];
    *made = group_of(tree, first, count);
    if (count > LANES) {
        body *bodies = tree->bodies + first;
        const float x = (made->box.left + made->box.right) / 2, y = (made->box.top + made->box.bottom) / 2;
        uint32_t ends[5] = {0, 0, partition(bodies, count, true, y), 0, count};
        ends[1] = partition(bodies, ends[2], false, x);
        ends[3] = ends[2] + partition(bodies + ends[2], count - ends[2], false, x);
        bool split = depth < DEEPEST;
        for (int32_t i = 0; i < 4; i++) split &= ends[i + 1] - ends[i] < count;
        for (uint32_t i = 1; !split && i < 4; i++) ends[i] = count / 4 * i;
        for (int32_t i = 0; i < 4; i++) grow(tree, first + ends[i], ends[i + 1] - ends[i], depth + 1);
    }
    made->after = tree->count;
}

typedef struct lanes {
    float x[LANES], y[LANES], push_x[LANES], push_y[LANES], clear_x[LANES], clear_y[LANES];
} lanes;

static inline void feel(lanes *restrict felt, body source, float room_squared, float soft) {
    for (int32_t i = 0; i < LANES; i++) {
        const float dx = felt->x[i] - source.x, dy = felt->y[i] - source.y, squared = dx * dx + dy * dy;
        const float inverse = 1 / (squared + soft), lack = room_squared - squared;
        const float overlap = (lack + fabsf(lack)) * inverse * 0.125F;
        felt->push_x[i] += dx * inverse * source.mass, felt->push_y[i] += dy * inverse * source.mass;
        felt->clear_x[i] += dx * overlap, felt->clear_y[i] += dy * overlap;
    }
}

static void repel_leaf(const quadtree *tree, const group *leaf, float room, float soft, fmi_repulsion *out) {
    const body *own = tree->bodies + leaf->first;
    lanes felt = {0};
    for (uint32_t i = 0; i < leaf->count; i++) felt.x[i] = own[i].x, felt.y[i] = own[i].y;
    for (uint32_t place = 0; place < tree->count;) {
        const group *other = &tree->groups[place];
        const float dx = greater(0, greater(leaf->box.left - other->whole.x, other->whole.x - leaf->box.right));
        const float dy = greater(0, greater(leaf->box.top - other->whole.y, other->whole.y - leaf->box.bottom));
        const float reach =
            NEAREST_GROUP * greater(other->box.right - other->box.left, other->box.bottom - other->box.top);
        const bool as_one = other != leaf && dx * dx + dy * dy >= reach * reach;
        if (as_one) feel(&felt, other->whole, room * room, soft);
        for (uint32_t i = 0; !as_one && other->count <= LANES && i < other->count; i++) {
            feel(&felt, tree->bodies[other->first + i], room * room, soft);
        }
        place = as_one ? other->after : place + 1;
    }
    for (uint32_t i = 0; i < leaf->count; i++) {
        out[own[i].node] = (fmi_repulsion){felt.push_x[i], felt.push_y[i], felt.clear_x[i], felt.clear_y[i]};
    }
}

void fmi_repel(const fmi_spring_graph *graph, float room, fmi_repulsion *out, void *scratch) {
    quadtree tree = {.bodies = scratch, .groups = (group *)((body *)scratch + graph->node_count)};
    for (uint32_t i = 0; i < graph->node_count; i++) {
        tree.bodies[i] = (body){graph->nodes[i].x, graph->nodes[i].y, graph->nodes[i].mass, i};
    }
    grow(&tree, 0, graph->node_count, 0);
    const bounds all = tree.groups[0].box;
    const float width = greater(all.right - all.left, all.bottom - all.top);
    const float soft = 1e-3F * width * width / (float)graph->node_count + 1e-20F;
    for (uint32_t i = 0; i < tree.count; i++) {
        if (tree.groups[i].count <= LANES) repel_leaf(&tree, &tree.groups[i], room, soft, out);
    }
}
