/* Random points in polygons. Also read as FFI declarations. */
#ifndef FORMIC_WORLD_AREAS_H
#define FORMIC_WORLD_AREAS_H

#include "formic/world.h"

/* Its top and bottom are level. `total` is its area and that of all before it. */
typedef struct fmi_trapezoid {
    double total, top, bottom, top_left, top_right, bottom_left, bottom_right;
} fmi_trapezoid;

/* A feature, cut into pieces that each have some area. */
typedef struct fmi_trapezoids {
    uint64_t count;
    fmi_trapezoid pieces[];
} fmi_trapezoids;

/* Takes three draws. Returns x, and leaves y in context->second. `area` is an fmi_trapezoids with a piece or more. */
double fmi_random_point(fm_context *context, const void *area);

#endif
