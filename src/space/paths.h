/* Shortest ways around rock, by the steps of the space. Also read as FFI declarations. */
#ifndef FORMIC_SPACE_PATHS_H
#define FORMIC_SPACE_PATHS_H

#include "space/layout.h"

/* Steps are counted by kind, so that equal lengths compare equal whatever order they were added up in. A search
 * by cost keeps the bits of a double in their place. */
typedef struct fmi_path_node {
    uint32_t search; /* the other members count only if this is the running search */
    uint32_t straight, diagonal;
    int32_t parent; /* FM_NONE at a source */
    uint32_t place; /* in the heap */
} fmi_path_node;

typedef struct fmi_path_entry {
    double estimate;
    uint32_t steps;
    int32_t cell;
} fmi_path_entry;

/* One thread's searches. The arrays start zeroed, with an item for each cell. */
typedef struct fmi_paths {
    fmi_space space;
    const uint8_t *rock; /* may be NULL */
    fmi_path_node *nodes;
    fmi_path_entry *heap;
    uint32_t *skews; /* NULL unless the space has depth: the third count of each node */
    uint32_t search, waiting;
} fmi_paths;

/* The length of a shortest way between two cells, or -1. The nodes' parents then lead from `to` back to `from`. */
double fmi_path_find(fmi_paths *paths, int32_t from, int32_t to);
uint32_t fmi_path_step_count(const fmi_paths *paths, int32_t to); /* of the way just found */

/* What a step into each cell costs, for each unit of its length. One is checked only when a search needs it. */
typedef struct fmi_costs {
    const void *values; /* NULL if all are 1 */
    int type;
    int32_t bad_cell; /* a search that needs a cost which is not above 0 stops, and sets this */
} fmi_costs;

/* As fmi_path_find, by cost. */
double fmi_path_find_cheapest(fmi_paths *paths, fmi_costs *costs, int32_t from, int32_t to);

/* Begin, name the goals, then write each cell's distance to the nearest, as a float: infinity if none. */
void fmi_distances_begin(fmi_paths *paths);
void fmi_distances_goal(fmi_paths *paths, int32_t cell);
void fmi_distances_write(fmi_paths *paths, fmi_costs *costs, void *values, int type);

/* The best step down some values from a cell, as ((dz + 1) * 3 + dy + 1) * 3 + dx + 1, which is FMI_STAY where no
 * neighbour is lower. Ties go to the earlier direction. */
enum { FMI_STAY = 13 };
int32_t fmi_steepest_step(fmi_space space, const uint8_t *rock, fmi_costs *costs, const void *values, int type,
                          int32_t cell);

#endif
