/* Search trees, for the queries that would scan a crowd in the index.
 *
 * A tree holds an index's living points by the value of one field, then perhaps by cell, and then in the order of the
 * index. Each node knows the size and the bounding box of its subtree, so a query can count a whole subtree, or pass it
 * by. It gives the answer that a scan would, so when a tree is built may depend on the threads' timing. */
#ifndef FORMIC_SPACE_TREE_H
#define FORMIC_SPACE_TREE_H

#include "base/random.h"
#include "space/index.h"

/* A scan of no more entries than this is always cheaper than a search of a tree. */
enum { FMI_CROWD = 256 };

/* A visit to a node costs about as much as this many to entries of the index. */
enum { FMI_NODE_COST = 12 };

/* A tree by cell answers for a radius below this, or below 1 if it has to list the neighbours. */
enum { FMI_CELL_RADIUS = 4, FMI_CELL_SPAN = 2 * FMI_CELL_RADIUS - 1 };
enum { FMI_MOST_CELLS = FMI_CELL_SPAN * FMI_CELL_SPAN * FMI_CELL_SPAN };

/* Node 1 + s is that of slot s. Node 0 stands for an empty subtree. */
typedef struct fmi_node {
    double value;
    uint32_t cell;
    uint32_t size; /* 0 if it is not in the tree */
    uint64_t order;
    uint32_t child[2];
    double x, y;
    fmi_bounds box;
} fmi_node;

/* What a depth adds to a node. It lies apart, so that a flat space needs no room for it. */
typedef struct fmi_node_depth {
    double z, front, back;
} fmi_node_depth;

typedef enum fmi_tree_state { FMI_TREE_NONE, FMI_TREE_BUILDING, FMI_TREE_READY, FMI_TREE_ABANDONED } fmi_tree_state;

/* What a tree is sorted by. */
typedef struct fmi_tree_key {
    const void *values; /* by slot; NULL for no field */
    uint8_t *watched;   /* a flag that is set while the tree needs to hear of writes to them; may be NULL */
    uint8_t type;
    bool by_cell;
} fmi_tree_key;

typedef struct fmi_tree {
    fmi_node *nodes;             /* allocated when it is first built, and kept */
    fmi_node_depth *depths;      /* by node, in the same allocation; NULL without a depth */
    struct fmi_targets *targets; /* NULL, or FMI_MOST_TARGETS sets for its field; only in a tree that is not by cell */
    uint8_t kept_targets;        /* a bit for each of those that was built to be kept up */
    fmi_tree_key key;
    uint8_t state;
    uint8_t failures; /* the times in a row that it cost more than scanning */
    uint32_t root;
    uint32_t next_stray;    /* counts down, since a stray goes to the head of its list */
    uint64_t excess, scans; /* the visits that crowded scans made beyond FMI_CROWD each, and their number */
} fmi_tree;

/* An index has two trees for each field, and two for no field, which is number 0. */
FMI_INLINE uint32_t fmi_tree_count(uint32_t fields) { return 2 * (fields + 1); }
FMI_INLINE fmi_tree *fmi_tree_of(const fmi_index *index, uint32_t field, bool by_cell) {
    return &index->trees[2 * field + by_cell];
}

/* Orders a node against the group of those with one value and cell. */
FMI_INLINE int fmi_group_side(const fmi_node *node, double value, uint32_t cell) {
    if (node->value != value) return node->value < value ? -1 : 1;
    return (node->cell > cell) - (node->cell < cell);
}

/* tree.c. `used` is the number of slots in use. */
uint64_t fmi_tree_size(fmi_space space, uint32_t slots);
/* Notes a scan that made more than FMI_CROWD visits, and builds the tree once such scans have cost as much as that. */
void fmi_tree_note_scan(fmi_index *index, fmi_tree *tree, fmi_tree_key key, uint32_t used, uint64_t visits);
/* Adds what a search saved to its thread's `gain`, and abandons the tree if scanning was cheaper. */
void fmi_tree_note_search(fmi_tree *tree, int64_t *gain, uint32_t used, uint64_t visits);

/* Call these after a change to a point, if the index is `crowded`. */
typedef enum fmi_change { FMI_BORN, FMI_MOVED, FMI_WRITTEN } fmi_change;
void fmi_trees_update(const fmi_index *index, int32_t slot, fmi_change change);
void fmi_trees_remove(const fmi_index *index, int32_t slot);

void fmi_trees_drop(fmi_index *index);
void fmi_trees_free(fmi_index *index);

/* tree_search.c */
typedef enum fmi_question { FMI_NEIGHBOURS, FMI_COUNT, FMI_PICK, FMI_NEAREST } fmi_question;

/* Answers as a scan would, in `out`, and sets `visits`. `value` is 0 for a tree without a field. */
int32_t fmi_tree_search(const fmi_tree *tree, fmi_space space, fmi_question question, const fmi_search *search,
                        double value, fmi_stream stream, fmi_entries out, uint64_t *visits);

#endif
