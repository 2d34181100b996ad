/* Shortest ways around rock, also read as FFI declarations. A step goes to one of the eight neighbours, costs 1 or the
 * square root of 2, and never cuts the corner of a rock. Entities are no obstacle. */
#ifndef FORMIC_WORLD_PATHS_H
#define FORMIC_WORLD_PATHS_H

#include "world/core.h"

/* Steps are counted by kind, so that equal lengths compare equal whatever order they were added up in. */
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

/* One thread's scratch: zeroed, with an item for each cell in both arrays. */
typedef struct fmi_paths {
    fmi_path_node *nodes;
    fmi_path_entry *heap;
    uint32_t search, waiting;
} fmi_paths;

/* workspace.c. This thread's scratch, which its first search reserves, or NULL with the cause in context->error. */
fmi_paths *fmi_workspace_paths(fm_context *context);

/* The length of a shortest way between two cells, or -1. The nodes' parents then lead from `to` back to `from`. */
double fmi_path_find(const fm_world *world, fmi_paths *paths, int32_t from, int32_t to);

/* Begin, name the goals, then fill a float column with each cell's distance to the nearest: infinity if none. */
void fmi_distances_begin(const fm_world *world, fmi_paths *paths);
void fmi_distances_goal(const fm_world *world, fmi_paths *paths, int32_t cell);
void fmi_distances_fill(const fm_world *world, fmi_paths *paths, fmi_column *column);

/* The best step down a column from the cell under a point, as (dy + 1) * 3 + dx + 1. That is FMI_STAY outside the
 * space and where no neighbour is lower, and FMI_ERROR for a point that is not finite. It only reads. */
enum { FMI_STAY = 4 };
int32_t fmi_downhill(fm_context *context, const fmi_column *column, double x, double y);

#endif
