/* The tree that holds the runs of an entity with more links than one run may have: a treap, in order of their others,
 * whose priorities are a hash of the node's number. */
#include <assert.h>

#include "world/link_internal.h"

static uint64_t priority(uint32_t node) { return fmi_mix(node * FMI_STEP_OWNER); }

static uint32_t add_up(fmi_hub_node *nodes, uint32_t number) {
    fmi_hub_node *node = &nodes[number];
    node->total = node->run.count + nodes[node->left].total + nodes[node->right].total;
    node->tallied = false;
    return number;
}

uint32_t fmi_hub_node_new(fmi_links *links, fmi_run run) {
    assert(links->free_nodes > 0);
    const uint32_t number = links->free_node ? links->free_node : ++links->nodes_used;
    if (links->free_node) links->free_node = links->nodes[number].left;
    links->free_nodes--;
    const uint32_t *others = links->others + run.start;
    links->nodes[number] = (fmi_hub_node){run, others[0], others[run.count - 1], .total = run.count};
    return number;
}

static void release(fmi_links *links, uint32_t number) {
    links->nodes[number].left = links->free_node;
    links->free_node = number;
    links->free_nodes++;
}

void fmi_hub_free(fmi_links *links, uint32_t root) {
    if (!root) return;
    fmi_hub_free(links, links->nodes[root].left);
    fmi_hub_free(links, links->nodes[root].right);
    release(links, root);
}

uint32_t fmi_hub_insert(fmi_links *links, uint32_t root, uint32_t node) {
    fmi_hub_node *nodes = links->nodes;
    if (!root) return node;
    const bool left = nodes[node].low < nodes[root].low;
    uint32_t *down = left ? &nodes[root].left : &nodes[root].right;
    const uint32_t child = *down = fmi_hub_insert(links, *down, node);
    if (priority(child) <= priority(root)) return add_up(nodes, root);
    uint32_t *inner = left ? &nodes[child].right : &nodes[child].left;
    *down = *inner;
    *inner = add_up(nodes, root);
    return add_up(nodes, child);
}

fmi_hub_node *fmi_hub_seek(const fmi_links *links, uint32_t root, uint32_t other, int32_t change) {
    for (fmi_hub_node *node = &links->nodes[root];; node = &links->nodes[root]) {
        node->total += (uint32_t)change;
        node->tallied = false;
        root = fmi_hub_child(node, other);
        if (!root) return node;
    }
}

static uint32_t join(fmi_hub_node *nodes, uint32_t left, uint32_t right) {
    if (!left || !right) return left | right;
    if (priority(left) > priority(right)) {
        nodes[left].right = join(nodes, nodes[left].right, right);
        return add_up(nodes, left);
    }
    nodes[right].left = join(nodes, left, nodes[right].left);
    return add_up(nodes, right);
}

void fmi_hub_prune(fmi_links *links, fmi_run *head, uint32_t other) {
    fmi_hub_node *nodes = links->nodes;
    uint32_t *place = &head->start;
    while (nodes[*place].run.count) place = other < nodes[*place].low ? &nodes[*place].left : &nodes[*place].right;
    const uint32_t emptied = *place;
    *place = join(nodes, nodes[emptied].left, nodes[emptied].right);
    release(links, emptied);
    const uint32_t root = head->start;
    if (nodes[root].left || nodes[root].right) return;
    *head = nodes[root].run;
    release(links, root);
}

void fmi_hub_visit(const fmi_links *links, uint32_t root, bool backwards, fmi_hub_visitor *visit, void *user) {
    while (root) {
        fmi_hub_node *node = &links->nodes[root];
        fmi_hub_visit(links, backwards ? node->right : node->left, backwards, visit, user);
        visit(user, node);
        root = backwards ? node->left : node->right;
    }
}
