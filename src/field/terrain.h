/* The ground that fields share: its size, its edges and its rock. */
#ifndef FORMIC_FIELD_TERRAIN_H
#define FORMIC_FIELD_TERRAIN_H

#include <stddef.h>

#include "base/arena.h"
#include "field/layout.h"

/* Call it in both passes over the arena. The terrain must hold fewer than 2^32 cells. */
void fmi_terrain_layout(fmi_terrain *terrain, fmi_arena *arena, uint32_t width, uint32_t height, bool wrap,
                        bool has_rock);

/* Keeps `rock`, which may be NULL, and derives the rest. Call it again whenever the bytes change. */
void fmi_terrain_set_rock(fmi_terrain *terrain, const uint8_t *rock);

/* Floors, then wraps. False if the position is outside or not finite. */
bool fmi_terrain_locate(const fmi_terrain *terrain, double x, double y, uint32_t *column, uint32_t *row);

/* The first cell of chunk `chunk` of `chunks`; chunk `chunks` starts at the end of the grid. */
size_t fmi_terrain_chunk_start(const fmi_terrain *terrain, uint32_t chunk, uint32_t chunks);

static inline size_t fmi_terrain_cells(const fmi_terrain *terrain) { return (size_t)terrain->width * terrain->height; }

static inline bool fmi_terrain_is_rock(const fmi_terrain *terrain, size_t cell) {
    return terrain->rock && !terrain->open[cell];
}

static inline bool fmi_terrain_row_has_rock(const fmi_terrain *terrain, uint32_t row) {
    return terrain->rock && terrain->floor_before[row + 1] - terrain->floor_before[row] != terrain->width;
}

/* A step along an axis of `size` cells. At a wall it stays put, which is how an outside neighbour counts as the cell.
 */
static inline uint32_t fmi_axis_next(uint32_t at, uint32_t size, bool wrap) {
    if (at + 1 < size) return at + 1;
    return wrap ? 0 : at;
}

static inline uint32_t fmi_axis_previous(uint32_t at, uint32_t size, bool wrap) {
    if (at > 0) return at - 1;
    return wrap ? size - 1 : at;
}

#endif
