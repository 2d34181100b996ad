/* The ground that fields share: its size, its edges and its rock. */
#ifndef FORMIC_FIELD_TERRAIN_H
#define FORMIC_FIELD_TERRAIN_H

#include <stddef.h>

#include "base/arena.h"
#include "base/inline.h"
#include "field/layout.h"

/* The coordinates of a cell. */
typedef struct fmi_field_spot {
    uint32_t x, y, z;
} fmi_field_spot;

/* Call it in both passes over the arena. `outline` has the sizes, the edges and the shape, and under 2^32 cells. */
void fmi_terrain_layout(fmi_terrain *terrain, fmi_arena *arena, fmi_terrain outline, bool has_rock);

/* Keeps `rock`, which may be NULL, and derives the rest. Call it again whenever the bytes change. */
void fmi_terrain_set_rock(fmi_terrain *terrain, const uint8_t *rock);

/* The first cell of chunk `chunk` of `chunks`; chunk `chunks` starts at the end of the grid. */
size_t fmi_terrain_chunk_start(const fmi_terrain *terrain, uint32_t chunk, uint32_t chunks);

static inline uint32_t fmi_terrain_planes(const fmi_terrain *terrain) { return terrain->depth ? terrain->depth : 1; }
static inline uint32_t fmi_terrain_rows(const fmi_terrain *terrain) {
    return terrain->height * fmi_terrain_planes(terrain);
}
static inline size_t fmi_terrain_cells(const fmi_terrain *terrain) {
    return (size_t)terrain->width * fmi_terrain_rows(terrain);
}

static inline size_t fmi_terrain_cell(const fmi_terrain *terrain, fmi_field_spot spot) {
    return ((size_t)spot.z * terrain->height + spot.y) * terrain->width + spot.x;
}

static inline fmi_field_spot fmi_terrain_spot(const fmi_terrain *terrain, uint32_t cell) {
    const uint32_t row = cell / terrain->width, z = terrain->depth ? row / terrain->height : 0;
    return (fmi_field_spot){cell - row * terrain->width, row - z * terrain->height, z};
}

/* Whether it is a plane of squares. */
static inline bool fmi_terrain_is_plain(const fmi_terrain *terrain) { return !terrain->hex && !terrain->depth; }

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

bool fmi_axis_wrap(double position, uint32_t size, uint32_t *out);

FMI_INLINE bool fmi_axis_locate(double position, uint32_t size, bool wrap, uint32_t *out) {
    if (FMI_UNLIKELY(!(position >= 0 && position < size))) return wrap && fmi_axis_wrap(position, size, out);
    *out = (uint32_t)position;
    return true;
}

/* Floors, then wraps. False if the position is outside or not finite. */
FMI_INLINE bool fmi_terrain_locate(const fmi_terrain *terrain, double x, double y, double z, fmi_field_spot *spot) {
    spot->z = 0;
    return fmi_axis_locate(x, terrain->width, terrain->wrap, &spot->x) &&
           fmi_axis_locate(y, terrain->height, terrain->wrap, &spot->y) &&
           (!terrain->depth || fmi_axis_locate(z, terrain->depth, terrain->wrap, &spot->z));
}

/* The cells that share a side with one, and their number. A wall gives the cell itself, as fmi_axis_next does. They
 * come in opposite pairs: along x, along y, and then along z or, among hexagons, the other two below and above. */
enum { FMI_MOST_SIDES = 6 };
FMI_INLINE int fmi_terrain_sides(const fmi_terrain *terrain, fmi_field_spot spot, size_t *cells) {
    const bool wrap = terrain->wrap;
    const uint32_t x = spot.x, y = spot.y, z = spot.z;
    const uint32_t east = fmi_axis_next(x, terrain->width, wrap), west = fmi_axis_previous(x, terrain->width, wrap);
    const uint32_t south = fmi_axis_next(y, terrain->height, wrap), north = fmi_axis_previous(y, terrain->height, wrap);
    cells[0] = fmi_terrain_cell(terrain, (fmi_field_spot){east, y, z});
    cells[1] = fmi_terrain_cell(terrain, (fmi_field_spot){west, y, z});
    cells[2] = fmi_terrain_cell(terrain, (fmi_field_spot){x, south, z});
    cells[3] = fmi_terrain_cell(terrain, (fmi_field_spot){x, north, z});
    if (fmi_terrain_is_plain(terrain)) return 4;
    if (terrain->depth) {
        cells[4] = fmi_terrain_cell(terrain, (fmi_field_spot){x, y, fmi_axis_next(z, terrain->depth, wrap)});
        cells[5] = fmi_terrain_cell(terrain, (fmi_field_spot){x, y, fmi_axis_previous(z, terrain->depth, wrap)});
        return FMI_MOST_SIDES;
    }
    const uint32_t aside = y & 1 ? east : west;
    cells[4] = fmi_terrain_cell(terrain, wrap || (aside != x && south != y) ? (fmi_field_spot){aside, south, 0} : spot);
    cells[5] = fmi_terrain_cell(terrain, wrap || (aside != x && north != y) ? (fmi_field_spot){aside, north, 0} : spot);
    return FMI_MOST_SIDES;
}

#endif
