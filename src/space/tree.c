/* Builds search trees and keeps them up to date. They are weight-balanced, and last no longer than a layer. */
#include "space/tree.h"

#include <math.h>
#include <stdlib.h>

#include "space/targets.h"

enum {
    BUILD_COST = 128, /* in visits to entries, for each point */
    MOST_FAILURES = 12,
    LOPSIDED = 3,    /* a subtree may weigh this many times its sibling, */
    ROTATE_TWICE = 2 /* and an inner grandchild this much heavier than the outer one needs two rotations */
};

static const uint32_t FIRST_STRAY = 1U << 31;

FMI_INLINE double lesser(double a, double b) { return a < b ? a : b; }
FMI_INLINE double greater(double a, double b) { return a > b ? a : b; }

static uint32_t summarise(const fmi_tree *tree, uint32_t at) {
    fmi_node *nodes = tree->nodes;
    fmi_node *node = &nodes[at];
    const fmi_node *a = &nodes[node->child[0]], *b = &nodes[node->child[1]];
    node->size = a->size + b->size + 1;
    node->box = (fmi_bounds){
        lesser(node->x, lesser(a->box.left, b->box.left)), greater(node->x, greater(a->box.right, b->box.right)),
        lesser(node->y, lesser(a->box.top, b->box.top)), greater(node->y, greater(a->box.bottom, b->box.bottom))};
    if (FMI_UNLIKELY(tree->depths)) {
        fmi_node_depth *own = &tree->depths[at];
        const fmi_node_depth *first = &tree->depths[node->child[0]], *second = &tree->depths[node->child[1]];
        own->front = lesser(own->z, lesser(first->front, second->front));
        own->back = greater(own->z, greater(first->back, second->back));
    }
    return at;
}

/* Lifts the child on one side, and returns it. */
static uint32_t rotate(const fmi_tree *tree, uint32_t at, int side) {
    fmi_node *nodes = tree->nodes;
    const uint32_t lifted = nodes[at].child[side];
    nodes[at].child[side] = nodes[lifted].child[!side];
    nodes[lifted].child[!side] = summarise(tree, at);
    return summarise(tree, lifted);
}

FMI_INLINE uint64_t weight(const fmi_node *nodes, uint32_t at, int side) {
    return nodes[nodes[at].child[side]].size + (uint64_t)1;
}

static uint32_t balance(const fmi_tree *tree, uint32_t at) {
    fmi_node *nodes = tree->nodes;
    const int heavy = weight(nodes, at, 1) > weight(nodes, at, 0);
    if (weight(nodes, at, heavy) <= LOPSIDED * weight(nodes, at, !heavy)) return summarise(tree, at);
    const uint32_t child = nodes[at].child[heavy];
    if (weight(nodes, child, !heavy) >= ROTATE_TWICE * weight(nodes, child, heavy)) {
        nodes[at].child[heavy] = rotate(tree, child, !heavy);
    }
    return rotate(tree, at, heavy);
}

static int compare(const fmi_node *a, const fmi_node *b) {
    const int side = fmi_group_side(a, b->value, b->cell);
    return side ? side : (a->order > b->order) - (a->order < b->order);
}

/* These return the subtree's new root. */
static uint32_t insert(const fmi_tree *tree, uint32_t at, uint32_t item) {
    fmi_node *nodes = tree->nodes;
    if (!at) {
        nodes[item].child[0] = nodes[item].child[1] = 0;
        return summarise(tree, item);
    }
    uint32_t *child = &nodes[at].child[compare(&nodes[item], &nodes[at]) > 0];
    *child = insert(tree, *child, item);
    return balance(tree, at);
}

static uint32_t take_out(const fmi_tree *tree, uint32_t at, uint32_t item) {
    fmi_node *nodes = tree->nodes;
    uint32_t *children = nodes[at].child;
    if (at != item) {
        uint32_t *child = &children[compare(&nodes[item], &nodes[at]) > 0];
        *child = take_out(tree, *child, item);
        return balance(tree, at);
    }
    nodes[at].size = 0;
    if (!children[0] || !children[1]) return children[0] | children[1];
    uint32_t heir = children[1];
    while (nodes[heir].child[0]) heir = nodes[heir].child[0];
    const uint32_t rest = take_out(tree, children[1], heir);
    nodes[heir].child[0] = children[0];
    nodes[heir].child[1] = rest;
    return balance(tree, heir);
}

static uint32_t join(const fmi_tree *tree, fmi_node *const *sorted, uint32_t count) {
    fmi_node *nodes = tree->nodes;
    if (count == 0) return 0;
    fmi_node *middle = sorted[count / 2];
    middle->child[0] = join(tree, sorted, count / 2);
    middle->child[1] = join(tree, sorted + count / 2 + 1, count - count / 2 - 1);
    return summarise(tree, (uint32_t)(middle - nodes));
}

/* Strays come after all the entries, bin by bin. */
static uint64_t stray_order(uint32_t bin, uint32_t place) { return (bin + (uint64_t)1) << 32 | place; }

static double value_of(const fmi_tree *tree, int32_t slot) {
    return tree->key.values ? fmi_load(tree->key.values, tree->key.type, slot) : 0;
}

/* Fills in a node that is not in the tree, and says whether it belongs there. No filter finds a NaN. */
static bool describe(const fmi_tree *tree, const fmi_index *index, int32_t slot, uint64_t order) {
    const double value = value_of(tree, slot);
    const fmi_point at = fmi_point_of(index->points, slot);
    const uint32_t cell = tree->key.by_cell ? fmi_cell_of_point(index->space, index->points, slot) : 0;
    tree->nodes[slot + 1] = (fmi_node){.value = value, .cell = cell, .order = order, .x = at.x, .y = at.y};
    if (tree->depths) tree->depths[slot + 1].z = fmi_z_of(index->points, slot);
    return !(index->points.flags[slot] & FMI_DEAD) && !isnan(value);
}

static int compare_pointed(const void *a, const void *b) {
    return compare(*(fmi_node *const *)a, *(fmi_node *const *)b);
}

/* The nodes are followed by their depths, and then by room to sort pointers to them. */
uint64_t fmi_tree_size(fmi_space space, uint32_t slots) {
    return (slots + (uint64_t)1) * (sizeof(fmi_node) + (space.depth ? sizeof(fmi_node_depth) : 0) + sizeof(fmi_node *));
}

static bool build(fmi_tree *tree, const fmi_index *index) {
    const uint64_t bytes = fmi_tree_size(index->space, index->slots);
    if (!tree->nodes && bytes == (size_t)bytes) tree->nodes = malloc(bytes);
    if (!tree->nodes) return false;
    const uint32_t bins = fmi_bin_count(index);
    fmi_node_depth *depths = (fmi_node_depth *)(tree->nodes + index->slots + 1);
    fmi_node **sorted = (fmi_node **)(depths + (index->space.depth ? index->slots + 1 : 0));
    tree->depths = index->space.depth ? depths : NULL;
    if (tree->depths) depths[0] = (fmi_node_depth){0, INFINITY, -INFINITY};
    uint32_t count = 0;
    tree->nodes[0] = (fmi_node){.box = {INFINITY, -INFINITY, INFINITY, -INFINITY}};
    for (uint32_t i = 0; i < index->start[bins]; i++) {
        const int32_t slot = (int32_t)index->entries.slot[i];
        if (!fmi_is_stray(index, slot) && describe(tree, index, slot, i)) sorted[count++] = &tree->nodes[slot + 1];
    }
    for (uint32_t bin = 0; index->strays && bin < bins; bin++) {
        for (uint32_t at = index->stray_head[bin], place = FIRST_STRAY; at; at = index->stray_next[at - 1]) {
            if (describe(tree, index, (int32_t)at - 1, stray_order(bin, place++))) {
                sorted[count++] = &tree->nodes[at];
            }
        }
    }
    if (tree->key.values || tree->key.by_cell) qsort((void *)sorted, count, sizeof(fmi_node *), compare_pointed);
    tree->root = join(tree, sorted, count);
    tree->next_stray = FIRST_STRAY;
    return true;
}

void fmi_tree_note_scan(fmi_index *index, fmi_tree *tree, fmi_tree_key key, uint32_t used, uint64_t visits) {
    if (FMI_LOAD(tree->state) != FMI_TREE_NONE) return;
    FMI_STORE(index->crowded, 1);
    __atomic_fetch_add(&tree->scans, 1, __ATOMIC_RELAXED);
    const uint64_t excess = __atomic_add_fetch(&tree->excess, visits - FMI_CROWD, __ATOMIC_RELAXED);
    if (excess < (uint64_t)used * BUILD_COST << 2 * tree->failures) return;
    /* One thread builds it, while the others go on scanning. */
    uint8_t none = FMI_TREE_NONE;
    if (!__atomic_compare_exchange_n(&tree->state, &none, FMI_TREE_BUILDING, false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED)) {
        return;
    }
    tree->key = key;
    const bool built = build(tree, index);
    if (key.watched) *key.watched = 1;
    FMI_STORE(tree->state, built ? FMI_TREE_READY : FMI_TREE_ABANDONED);
}

void fmi_tree_note_search(fmi_tree *tree, int64_t *gain, uint32_t used, uint64_t visits) {
    const uint64_t scan = FMI_CROWD + FMI_LOAD(tree->excess) / FMI_LOAD(tree->scans);
    *gain += (int64_t)scan - (int64_t)visits * FMI_NODE_COST;
    if (*gain >= -(int64_t)used * FMI_NODE_COST) return;
    *gain = 0;
    FMI_STORE(tree->state, FMI_TREE_ABANDONED);
}

/* An index that is no longer valid takes its trees with it when it is next built. */
static bool is_kept_up(const fmi_index *index, const fmi_tree *tree) {
    return index->valid && tree->state == FMI_TREE_READY;
}

void fmi_trees_remove(const fmi_index *index, int32_t slot) {
    for (fmi_tree *tree = index->trees; tree < index->trees + index->tree_count; tree++) {
        for (uint32_t sets = index->valid ? tree->kept_targets : 0; sets; sets &= sets - 1) {
            fmi_targets *targets = &tree->targets[__builtin_ctz(sets)];
            if (targets->state == FMI_TARGETS_READY) fmi_targets_remove(targets, slot);
        }
        if (is_kept_up(index, tree) && tree->nodes[slot + 1].size) {
            tree->root = take_out(tree, tree->root, (uint32_t)slot + 1);
        }
    }
}

void fmi_trees_update(const fmi_index *index, int32_t slot, fmi_change change) {
    for (fmi_tree *tree = index->trees; tree < index->trees + index->tree_count; tree++) {
        for (uint32_t sets = index->valid ? tree->kept_targets : 0; sets; sets &= sets - 1) {
            fmi_targets *targets = &tree->targets[__builtin_ctz(sets)];
            if (targets->state == FMI_TARGETS_READY) fmi_targets_update(targets, slot, change == FMI_BORN);
        }
        if (!is_kept_up(index, tree)) continue;
        const uint32_t item = (uint32_t)slot + 1;
        const fmi_node *node = &tree->nodes[item];
        if (change == FMI_WRITTEN && node->value == value_of(tree, slot)) continue;
        if (change != FMI_BORN && node->size) tree->root = take_out(tree, tree->root, item);
        const bool linked = change != FMI_WRITTEN && fmi_is_stray(index, slot);
        const uint32_t bin = fmi_bin_of(index, slot);
        if (describe(tree, index, slot, linked ? stray_order(bin, --tree->next_stray) : node->order)) {
            tree->root = insert(tree, tree->root, item);
        }
        if (tree->next_stray == 0) tree->state = FMI_TREE_ABANDONED;
    }
}

void fmi_trees_drop(fmi_index *index) {
    for (fmi_tree *tree = index->trees; tree < index->trees + index->tree_count; tree++) {
        if (tree->state == FMI_TREE_READY) tree->failures = 0;
        if (tree->state == FMI_TREE_ABANDONED) tree->failures += tree->failures < MOST_FAILURES;
        if (tree->key.watched) *tree->key.watched = 0;
        for (uint32_t sets = tree->kept_targets; sets; sets &= sets - 1) {
            fmi_targets *targets = &tree->targets[__builtin_ctz(sets)];
            if (targets->state == FMI_TARGETS_READY) targets->state = FMI_TARGETS_NONE;
            if (targets->watched) *targets->watched = 0;
        }
        /* Other threads may be reading `targets`. */
        tree->key = (fmi_tree_key){0};
        tree->state = FMI_TREE_NONE;
        tree->kept_targets = 0;
        tree->excess = tree->scans = 0;
    }
    FMI_STORE(index->crowded, 0);
}

void fmi_trees_free(fmi_index *index) {
    for (uint32_t i = 0; index->trees && i < index->tree_count; i++) {
        const fmi_tree *tree = &index->trees[i];
        for (int set = 0; tree->targets && set < FMI_MOST_TARGETS; set++) fmi_arena_close(&tree->targets[set].arena);
        free(tree->targets);
        free(tree->nodes);
    }
}
