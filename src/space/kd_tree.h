/* A k-d tree: the form that targets take in a space with a depth, where bins serve a clump or a rare match badly.
 *
 * It is balanced when it is built. After that a point goes down by the cuts, boxes only grow, and a full leaf is cut in
 * two. Its answers are those of a scan, in no set order. */
#ifndef FORMIC_SPACE_KD_TREE_H
#define FORMIC_SPACE_KD_TREE_H

#include "space/tree.h"

enum { FMI_KD_LEAF = 16 };

typedef struct fmi_kd_point {
    double at[3];
    uint32_t slot;
} fmi_kd_point;

typedef struct fmi_kd_node {
    double low[3], high[3]; /* all its points lie within */
    double cut;
    uint32_t size, parent;
    uint32_t child; /* the first of two, or 0 in a leaf */
    uint32_t first; /* of a leaf's FMI_KD_LEAF places among the points */
    uint8_t axis;
} fmi_kd_node;

typedef struct fmi_kd_tree {
    fmi_kd_node *nodes; /* the root comes first */
    fmi_kd_point *points, *scratch;
    uint32_t *leaf; /* by slot: 1 + the node that holds it, or 0 */
    uint32_t node_count, leaf_count, most_leaves;
} fmi_kd_tree;

/* Call it in both passes over the arena. */
void fmi_kd_lay_out(fmi_kd_tree *tree, fmi_arena *arena, uint32_t slots);

/* Takes in `count` of the first `used` slots. */
void fmi_kd_build(fmi_kd_tree *tree, fmi_points points, uint32_t used, const uint32_t *slots, uint32_t count);

/* Puts a slot where it now stands. False if the tree has grown too lopsided, and must be built again. */
bool fmi_kd_place(fmi_kd_tree *tree, fmi_points points, uint32_t slot);
void fmi_kd_remove(fmi_kd_tree *tree, uint32_t slot);

/* As fmi_targets_search. */
int32_t fmi_kd_search(const fmi_kd_tree *tree, fmi_space space, fmi_question question, const fmi_search *search,
                      fmi_entries out, uint64_t *visits);

#endif
