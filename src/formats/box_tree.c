#include "formats/box_tree.h"

#include <stdlib.h>

#include "base/random.h"

enum { LEAF = 4 };
static const uint32_t SEVERAL = UINT32_MAX;

/* Node n has the children 2n and 2n + 1. Its `first` and `count` are of the boxes under it. */
typedef struct tree {
    fmi_box *boxes, *nodes;
    fmi_box_visit *visit;
    void *context;
} tree;

static double centre(const fmi_box *box, int axis) { return box->low[axis] + box->high[axis]; }

static void select_median(fmi_box *boxes, uint32_t count, int axis) {
    for (int64_t low = 0, high = count - 1, middle = count / 2; low < high;) {
        const uint64_t draw = fmi_mix((uint64_t)(low << 32 | high)) % (uint64_t)(high - low + 1);
        const double pivot = centre(&boxes[low + (int64_t)draw], axis);
        int64_t i = low, j = high;
        while (i <= j) {
            while (centre(&boxes[i], axis) < pivot) i++;
            while (centre(&boxes[j], axis) > pivot) j--;
            if (i > j) break;
            const fmi_box held = boxes[i];
            boxes[i++] = boxes[j];
            boxes[j--] = held;
        }
        if (j < middle) low = i;
        if (middle < i) high = j;
    }
}

static void build(const tree *t, size_t n, uint32_t first, uint32_t count) {
    fmi_box node = t->boxes[first];
    for (const fmi_box *box = t->boxes + first; box < t->boxes + first + count; box++) {
        for (int axis = 0; axis < 2; axis++) {
            node.low[axis] = box->low[axis] < node.low[axis] ? box->low[axis] : node.low[axis];
            node.high[axis] = box->high[axis] > node.high[axis] ? box->high[axis] : node.high[axis];
        }
        if (box->owner != node.owner) node.owner = SEVERAL;
    }
    node.first = first, node.count = count;
    t->nodes[n] = node;
    if (count <= LEAF) return;
    /* The centres' spread picks the axis, since long boxes that lie side by side all span the other. */
    double low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        low[axis] = high[axis] = centre(&t->boxes[first], axis);
        for (uint32_t i = first; i < first + count; i++) {
            const double at = centre(&t->boxes[i], axis);
            low[axis] = at < low[axis] ? at : low[axis], high[axis] = at > high[axis] ? at : high[axis];
        }
    }
    select_median(t->boxes + first, count, high[1] - low[1] > high[0] - low[0]);
    build(t, 2 * n, first, count / 2);
    build(t, 2 * n + 1, first + count / 2, count - count / 2);
}

static bool may_meet(const fmi_box *a, const fmi_box *b) {
    return (a->owner != b->owner || a->owner == SEVERAL) && a->low[0] <= b->high[0] && b->low[0] <= a->high[0] &&
           a->low[1] <= b->high[1] && b->low[1] <= a->high[1];
}

static void join(const tree *t, size_t m, size_t n) {
    const fmi_box *a = &t->nodes[m], *b = &t->nodes[n];
    if (!may_meet(a, b)) return;
    if (a->count <= LEAF && b->count <= LEAF) {
        for (uint32_t i = a->first; i < a->first + a->count; i++) {
            for (uint32_t j = m == n ? i + 1 : b->first; j < b->first + b->count; j++) {
                if (may_meet(&t->boxes[i], &t->boxes[j])) t->visit(t->context, &t->boxes[i], &t->boxes[j]);
            }
        }
    } else if (m == n) {
        join(t, 2 * n, 2 * n), join(t, 2 * n, 2 * n + 1), join(t, 2 * n + 1, 2 * n + 1);
    } else if (a->count > b->count) {
        join(t, 2 * m, n), join(t, 2 * m + 1, n);
    } else {
        join(t, m, 2 * n), join(t, m, 2 * n + 1);
    }
}

bool fmi_boxes_meet(fmi_box *boxes, uint32_t count, fmi_box_visit *visit, void *context) {
    size_t leaves = 1;
    while (leaves * LEAF < count) leaves *= 2;
    const tree t = {boxes, malloc(2 * leaves * sizeof *boxes), visit, context};
    if (!t.nodes) return false;
    if (count) build(&t, 1, 0, count), join(&t, 1, 1);
    free(t.nodes);
    return true;
}
