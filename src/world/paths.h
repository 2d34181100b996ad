/* The verbs that search for ways around rock. Entities are no obstacle. Also read as FFI declarations. */
#ifndef FORMIC_WORLD_PATHS_H
#define FORMIC_WORLD_PATHS_H

#include "space/paths.h"
#include "world/core.h"

/* workspace.c. This thread's scratch, which its first search reserves, or NULL with the cause in context->error. */
fmi_paths *fmi_workspace_paths(fm_context *context);

/* Below, `cost` is a column of the cells, or NULL. A cost that is not above 0 is an error, which this raises. */
int32_t fmi_bad_cost(fm_context *context, const fmi_column *cost, int32_t cell, double value);

/* As fmi_path_find, but either cell may be FM_NONE. It is NaN on failure. */
double fmi_path(fm_context *context, fmi_paths *paths, const fmi_column *cost, int32_t from, int32_t to);

/* Fills a float column with each cell's distance to the nearest goal: infinity if none. It gives 0, or FMI_ERROR. */
int32_t fmi_distances_fill(fm_context *context, fmi_column *column, const fmi_column *cost);

/* The best step down a column from the cell under a point, as fmi_steepest_step gives it. That is FMI_STAY
 * outside the space, and FMI_ERROR on failure. It only reads. */
int32_t fmi_downhill(fm_context *context, const fmi_column *column, const fmi_column *cost, double x, double y,
                     double z);

#endif
