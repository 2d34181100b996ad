#include "space/kd_tree.h"

#include <math.h>
#include <string.h>

enum { DEEPEST = 64 };

void fmi_kd_lay_out(fmi_kd_tree *tree, fmi_arena *arena, uint32_t slots) {
    tree->most_leaves = slots / (FMI_KD_LEAF / 2) + 2; /* a cut leaves both sides half full at least */
    tree->nodes = fmi_arena_take(arena, 2 * (uint64_t)tree->most_leaves, sizeof *tree->nodes);
    tree->points = fmi_arena_take(arena, FMI_KD_LEAF * (uint64_t)tree->most_leaves, sizeof *tree->points);
    tree->scratch = fmi_arena_take(arena, slots + (uint64_t)FMI_KD_LEAF + 1, sizeof *tree->scratch);
    tree->leaf = fmi_arena_take(arena, slots, sizeof *tree->leaf);
}

FMI_INLINE fmi_kd_point point_of(fmi_points points, uint32_t slot) {
    const fmi_point flat = fmi_point_of(points, slot);
    return (fmi_kd_point){{flat.x, flat.y, fmi_z_of(points, slot)}, slot};
}

FMI_INLINE void enclose(fmi_kd_node *node, const fmi_kd_point *point) {
    for (int axis = 0; axis < 3; axis++) {
        node->low[axis] = point->at[axis] < node->low[axis] ? point->at[axis] : node->low[axis];
        node->high[axis] = point->at[axis] > node->high[axis] ? point->at[axis] : node->high[axis];
    }
}

/* Moves to `place` the point that would be there if they were sorted along an axis, with no greater before it. */
static void select_place(fmi_kd_point *points, uint32_t count, int64_t place, int axis) {
    for (int64_t first = 0, last = (int64_t)count - 1; first < last;) {
        const double pivot =
            points[first + (int64_t)fmi_below(fmi_mix((uint64_t)(first ^ last << 32)), (uint64_t)(last - first))]
                .at[axis];
        int64_t left = first, right = last;
        while (left <= right) {
            while (points[left].at[axis] < pivot) left++;
            while (points[right].at[axis] > pivot) right--;
            if (left > right) break;
            const fmi_kd_point held = points[left];
            points[left++] = points[right];
            points[right--] = held;
        }
        if (place > right) first = left;
        if (place < left) last = right;
    }
}

/* Makes a node the root of some points. Its first leaf takes the places from `room` on, unless that is UINT32_MAX. */
static void grow(fmi_kd_tree *tree, uint32_t at, uint32_t parent, fmi_kd_point *points, uint32_t count, uint32_t room) {
    fmi_kd_node node = {
        {INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, .size = count, .parent = parent};
    for (uint32_t i = 0; i < count; i++) enclose(&node, &points[i]);
    if (count <= FMI_KD_LEAF) {
        node.first = room != UINT32_MAX ? room : FMI_KD_LEAF * tree->leaf_count++;
        memcpy(tree->points + node.first, points, count * sizeof *points);
        for (uint32_t i = 0; i < count; i++) tree->leaf[points[i].slot] = at + 1;
        tree->nodes[at] = node;
        return;
    }
    for (uint8_t axis = 1; axis < 3; axis++) {
        if (node.high[axis] - node.low[axis] > node.high[node.axis] - node.low[node.axis]) node.axis = axis;
    }
    const uint32_t half = count / 2;
    select_place(points, count, half, node.axis);
    node.cut = points[half].at[node.axis];
    node.child = tree->node_count;
    tree->node_count += 2;
    tree->nodes[at] = node;
    grow(tree, node.child, at, points, half, room);
    grow(tree, node.child + 1, at, points + half, count - half, UINT32_MAX);
}

void fmi_kd_build(fmi_kd_tree *tree, fmi_points points, uint32_t used, const uint32_t *slots, uint32_t count) {
    memset(tree->leaf, 0, used * sizeof *tree->leaf);
    for (uint32_t i = 0; i < count; i++) tree->scratch[i] = point_of(points, slots[i]);
    tree->node_count = 1;
    tree->leaf_count = 0;
    grow(tree, 0, 0, tree->scratch, count, UINT32_MAX);
}

void fmi_kd_remove(fmi_kd_tree *tree, uint32_t slot) {
    if (!tree->leaf[slot]) return;
    uint32_t at = tree->leaf[slot] - 1;
    fmi_kd_point *points = tree->points + tree->nodes[at].first, *own = points;
    while (own->slot != slot) own++;
    *own = points[tree->nodes[at].size - 1];
    tree->leaf[slot] = 0;
    for (; at; at = tree->nodes[at].parent) tree->nodes[at].size--;
    tree->nodes[0].size--;
}

bool fmi_kd_place(fmi_kd_tree *tree, fmi_points points, uint32_t slot) {
    const fmi_kd_point point = point_of(points, slot);
    fmi_kd_remove(tree, slot);
    uint32_t at = 0, depth = 0;
    for (fmi_kd_node *node = tree->nodes; node->child; node = &tree->nodes[at], depth++) {
        const fmi_kd_node *children = &tree->nodes[node->child];
        const double along = point.at[node->axis];
        enclose(node, &point);
        node->size++;
        at = node->child + (along == node->cut ? children[1].size < children[0].size : along > node->cut);
    }
    fmi_kd_node *leaf = &tree->nodes[at];
    if (leaf->size < FMI_KD_LEAF) {
        enclose(leaf, &point);
        tree->points[leaf->first + leaf->size++] = point;
        tree->leaf[slot] = at + 1;
        return true;
    }
    if (depth >= DEEPEST || tree->leaf_count == tree->most_leaves) return false;
    memcpy(tree->scratch, tree->points + leaf->first, FMI_KD_LEAF * sizeof point);
    tree->scratch[FMI_KD_LEAF] = point;
    grow(tree, at, leaf->parent, tree->scratch, FMI_KD_LEAF + 1, leaf->first);
    return true;
}

/* Offsets are worked out as a scan does, and rounding never reverses the order of two, so a box's bounds are exact. */
typedef struct probe {
    const fmi_kd_tree *tree;
    fmi_space space;
    fmi_metric metric;
    double from[3], size[3];
    double limit; /* of the gauge; a search for the nearest lowers it */
    uint32_t skip, count;
    fmi_entries out;
    uint64_t visits;
} probe;

FMI_INLINE double box_gauge(const probe *p, const fmi_kd_node *node, bool longest) {
    double parts[3];
    for (int axis = 0; axis < 3; axis++) {
        parts[axis] = fmi_extreme_offset(node->low[axis] - p->from[axis], node->high[axis] - p->from[axis],
                                         p->size[axis], p->space.wrap, longest);
    }
    return fmi_cube_gauge(p->metric, parts[0], parts[1], parts[2]);
}

FMI_INLINE void scan_leaf(probe *p, const fmi_kd_node *leaf, fmi_question question) {
    const fmi_kd_point *point = p->tree->points + leaf->first;
    p->visits += leaf->size;
    for (const fmi_kd_point *end = point + leaf->size; point < end; point++) {
        const fmi_cube_point to =
            fmi_cube_offset(p->space, point->at[0] - p->from[0], point->at[1] - p->from[1], point->at[2] - p->from[2]);
        const double gauge = fmi_cube_gauge(p->metric, to.x, to.y, to.z);
        if (question == FMI_COUNT) {
            p->count += gauge <= p->limit;
            continue;
        }
        if (gauge > p->limit || point->slot == p->skip) continue;
        if (question == FMI_NEAREST && gauge < p->limit) {
            p->limit = gauge;
            p->count = 0;
        }
        if (p->count++ >= FMI_CROWD) continue;
        p->out.x[p->count - 1] = to.x;
        p->out.y[p->count - 1] = to.y;
        p->out.z[p->count - 1] = to.z;
        p->out.slot[p->count - 1] = point->slot;
    }
}

/* The nearer child goes first. A count takes in the asker. */
FMI_INLINE void walk(probe *p, fmi_question question) {
    const fmi_kd_node *nodes = p->tree->nodes;
    struct {
        const fmi_kd_node *node;
        double least;
    } waiting[DEEPEST + 2];
    waiting[0].node = nodes;
    waiting[0].least = 0;
    for (int top = 1; top > 0;) {
        const fmi_kd_node *node = waiting[--top].node;
        const double least = waiting[top].least;
        const bool is_crowd = question != FMI_COUNT && p->count > FMI_CROWD;
        if (is_crowd && question != FMI_NEAREST) return;
        if (!node->size || least > p->limit || (is_crowd && least == p->limit)) continue;
        p->visits++;
        if (question == FMI_COUNT && box_gauge(p, node, true) <= p->limit) {
            p->count += node->size;
        } else if (!node->child) {
            scan_leaf(p, node, question);
        } else {
            const fmi_kd_node *children = nodes + node->child;
            const double gauges[2] = {box_gauge(p, children, false), box_gauge(p, children + 1, false)};
            const int nearer = gauges[1] < gauges[0];
            for (int i = 0; i < 2; i++, top++) {
                waiting[top].node = children + (nearer ^ !i);
                waiting[top].least = gauges[nearer ^ !i];
            }
        }
    }
}

int32_t fmi_kd_search(const fmi_kd_tree *tree, fmi_space space, fmi_question question, const fmi_search *search,
                      fmi_entries out, uint64_t *visits) {
    probe p = {tree,
               space,
               search->metric,
               {search->x, search->y, search->z},
               {space.width, space.height, space.depth},
               fmi_gauge(search->metric, search->radius, 0),
               search->skip,
               .out = out};
    if (question == FMI_NEAREST) {
        walk(&p, FMI_NEAREST);
    } else if (question == FMI_COUNT) {
        walk(&p, FMI_COUNT);
        p.count -= p.skip != UINT32_MAX && tree->leaf[p.skip];
    } else {
        walk(&p, FMI_NEIGHBOURS);
    }
    *visits += p.visits;
    return question != FMI_COUNT && p.count > FMI_CROWD ? FM_NONE : (int32_t)p.count;
}
