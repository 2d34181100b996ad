/* The memory of channels and rally fields. LuaJIT reads this file too, so it holds plain declarations only. */
#ifndef FORMIC_FIELD_LAYOUT_H
#define FORMIC_FIELD_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

typedef struct fmi_terrain {
    uint32_t width, height;
    uint32_t depth; /* 0 if it has no third axis; its rows run on from one z to the next */
    bool wrap;
    bool hex;            /* odd rows lie half a cell to the right */
    const uint8_t *rock; /* the owner's byte per cell, non-zero for rock; NULL if there is none */

    /* Derived from `rock`, and unused without it. */
    int8_t *open;           /* per cell, -1 for floor and 0 for rock, which widens into a vector mask */
    uint32_t *floor_before; /* the floor cells above each row, then those of the whole grid */
} fmi_terrain;

typedef struct fmi_field {
    float *values; /* values[cell * components + c]; a step swaps it with `next` */
    float *next;   /* scratch, or the same array as `values` in a rally field that fades in place */
    const fmi_terrain *terrain;
    uint32_t components; /* 1 in a channel, and one for each axis in a rally field */
    uint32_t stale;      /* non-zero while a device holds newer values */
    uint32_t neighbours; /* 4 or 8 on a plane of squares, and otherwise 6 */
    float rate, keep;    /* diffuse / neighbours and 1 - evaporate */
    double radius;
    double open_weight; /* fmi_open_weight of the radius */
} fmi_field;

/* A value or a gradient. The parts that it lacks are 0. */
typedef struct fmi_parts {
    double x, y, z;
} fmi_parts;

/* A deposit. On a flat terrain z is 0, and the amounts past a field's components are not read. */
typedef struct fmi_dose {
    double x, y, z, amounts[3];
} fmi_dose;

#endif
