/* world:paste, and world:paint once its features have become a raster. Also read as FFI declarations. */
#ifndef FORMIC_WORLD_PASTE_H
#define FORMIC_WORLD_PASTE_H

#include "world/core.h"

typedef struct fmi_raster {
    const void *values; /* row by row */
    fm_type type;
    int32_t width, height;
    double gap;    /* this value, like NaN, stands for no data */
    uint8_t marks; /* those of gaps.h to put on the cells */
} fmi_raster;

/* Copies a raster into a column of the cells, or if that is NULL into a channel, with its north-west corner at a point.
 * One that `fills` a space with a depth holds all its planes, and has no corner. It gives 0, or FMI_ERROR. */
int32_t fmi_paste(fm_context *context, const fmi_raster *raster, const fmi_column *column, int32_t channel, double x,
                  double y, double z, bool fills);

#endif
