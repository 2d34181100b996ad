/* Search trees, for the queries that would scan a crowd in the index.
 *
 * A tree holds a kind's living by the value of one field, then perhaps by cell, and then in the order of the index.
 * Each node knows the size and the bounding box of its subtree, so a query can count a whole subtree, or pass it by. It
 * gives the answer that a scan would, so when a tree is built may depend on the threads' timing. */
#ifndef FORMIC_WORLD_TREE_H
#define FORMIC_WORLD_TREE_H

#include "world/internal.h"

/* A visit to a node costs about as much as this many to entries of the index. */
enum { FMI_NODE_COST = 12 };

/* A tree by cell answers for a radius below this, or below 1 if it has to list the neighbours. */
enum { FMI_CELL_RADIUS = 4, FMI_MOST_CELLS = (2 * FMI_CELL_RADIUS - 1) * (2 * FMI_CELL_RADIUS - 1) };

typedef struct fmi_box {
    double left, right, top, bottom;
} fmi_box;

/* Node 1 + s is that of slot s. Node 0 stands for an empty subtree. */
typedef struct fmi_node {
    double value;
    uint32_t cell;
    uint32_t size; /* 0 if it is not in the tree */
    uint64_t order;
    uint32_t child[2];
    double x, y;
    fmi_box box;
} fmi_node;

typedef enum fmi_tree_state { FMI_TREE_NONE, FMI_TREE_BUILDING, FMI_TREE_READY, FMI_TREE_ABANDONED } fmi_tree_state;

typedef struct fmi_tree {
    fmi_node *nodes; /* allocated when it is first built, and kept */
    fmi_column *column;
    bool by_cell;
    uint8_t state;
    uint8_t failures; /* the times in a row that it cost more than scanning */
    uint32_t root;
    uint32_t next_stray;    /* counts down, since a stray goes to the head of its list */
    uint64_t excess, scans; /* the visits that crowded scans made beyond FMI_CROWD each, and their number */
} fmi_tree;

/* A kind has two for each field, and two for no field. */
FMI_INLINE uint32_t fmi_tree_count(const fmi_kind *kind) { return 2 * (kind->table.count + 1); }

FMI_INLINE fmi_tree *fmi_tree_of(const fmi_kind *kind, const fmi_column *column, bool by_cell) {
    return &kind->index.trees[2 * (column ? column - kind->table.columns + 1 : 0) + by_cell];
}

/* Orders a node against the group of those with one value and cell. */
FMI_INLINE int fmi_group_side(const fmi_node *node, double value, uint32_t cell) {
    if (node->value != value) return node->value < value ? -1 : 1;
    return (node->cell > cell) - (node->cell < cell);
}

/* tree.c */
/* Notes a scan that made more than FMI_CROWD visits, and builds the tree once such scans have cost as much as that. */
void fmi_tree_note_scan(const fm_context *context, fmi_kind *kind, fmi_column *column, bool by_cell, uint64_t visits);
/* Notes a search of the tree, and abandons the tree if scanning was cheaper. */
void fmi_tree_note_search(fm_context *context, fmi_tree *tree, const fmi_kind *kind, uint64_t visits);
void fmi_trees_free(fmi_kind *kind);

/* tree_search.c */
typedef enum fmi_question { FMI_NEIGHBOURS, FMI_COUNT, FMI_PICK, FMI_NEAREST } fmi_question;

/* Answers as the verb of that name in query.c does. `value` is 0 for a tree without a field. */
int32_t fmi_tree_search(fm_context *context, fmi_tree *tree, const fmi_kind *kind, fmi_question question,
                        const fmi_search *search, double value);

#endif
