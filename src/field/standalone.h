/* What the handles of formic/field.h point to. */
#ifndef FORMIC_FIELD_STANDALONE_H
#define FORMIC_FIELD_STANDALONE_H

#include <stdatomic.h>

#include "field/field.h"

struct fm_grid {
    fmi_terrain terrain;
    fmi_arena arena;
    uint8_t *rock;
    double origin_x, origin_y, cell_size;
    fm_field *fields; /* a list; the grid is freed once it is empty and the handle has been given up */
    bool given_up;
};

struct fm_field {
    fmi_field cells;
    fmi_arena arena;
    fm_grid *grid;
    fm_field *sibling;
    atomic_uint_least64_t progress; /* a checksum of the chunks run in this step; 0 between steps */
};

/* A position in cells. */
static inline fm_vector fmi_grid_to_cells(const fm_grid *grid, double x, double y) {
    return (fm_vector){(x - grid->origin_x) / grid->cell_size, (y - grid->origin_y) / grid->cell_size};
}

/* Opens a planned arena, unless it is larger than the memory there is. */
fm_status fmi_grid_reserve(const fm_grid *grid, fmi_arena *arena, fm_error *error);

void fmi_grid_free_if_unused(fm_grid *grid);

#endif
