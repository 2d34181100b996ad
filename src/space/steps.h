/* Steps to neighbouring cells: 6 among hexagons, 8 on a plane of squares, and 26 in three dimensions. */
#ifndef FORMIC_SPACE_STEPS_H
#define FORMIC_SPACE_STEPS_H

#include "space/space.h"

enum { FMI_MOST_DIRECTIONS = 26 };

/* How many steps change one coordinate, two and three. All between hexagons are straight. */
typedef struct fmi_steps {
    uint32_t straight, diagonal, skew;
} fmi_steps;

typedef struct fmi_offsets {
    int8_t x, y, z;
} fmi_offsets;

FMI_INLINE int fmi_directions(fmi_space space) { return space.shape == FMI_HEXAGONS ? 6 : space.depth ? 26 : 8; }

/* From a cell in row `y`. A step comes after those that it passes between. */
FMI_INLINE fmi_offsets fmi_step_offsets(fmi_space space, int32_t y, int direction) {
    static const fmi_offsets HEXAGONS[] = {{1, 0, 0}, {0, 1, 0}, {-1, 1, 0}, {-1, 0, 0}, {-1, -1, 0}, {0, -1, 0}};
    static const fmi_offsets SQUARES[FMI_MOST_DIRECTIONS] = {
        {1, 0, 0},  {0, 1, 0},  {-1, 0, 0},  {0, -1, 0},  {1, 1, 0},  {-1, 1, 0},  {-1, -1, 0},  {1, -1, 0}, {0, 0, 1},
        {1, 0, 1},  {0, 1, 1},  {-1, 0, 1},  {0, -1, 1},  {1, 1, 1},  {-1, 1, 1},  {-1, -1, 1},  {1, -1, 1}, {0, 0, -1},
        {1, 0, -1}, {0, 1, -1}, {-1, 0, -1}, {0, -1, -1}, {1, 1, -1}, {-1, 1, -1}, {-1, -1, -1}, {1, -1, -1}};
    if (space.shape != FMI_HEXAGONS) return SQUARES[direction];
    const fmi_offsets even = HEXAGONS[direction];
    return (fmi_offsets){(int8_t)(even.x + (even.y & y & 1)), even.y, 0};
}

FMI_INLINE fmi_steps fmi_step_of(fmi_space space, int direction) {
    const fmi_offsets to = fmi_step_offsets(space, 0, direction);
    const int axes = space.shape == FMI_HEXAGONS ? 1 : (to.x & 1) + (to.y & 1) + (to.z & 1);
    return (fmi_steps){axes == 1, axes == 2, axes == 3};
}

FMI_INLINE double fmi_steps_length(fmi_space space, double straight, double diagonal, double skew) {
    const double flat = straight + diagonal * 1.41421356237309504880;
    return space.depth ? flat + skew * 1.73205080756887729353 : flat;
}

/* The number of an offset among the 27 of a cube, row by row. */
FMI_INLINE int fmi_offsets_number(int dx, int dy, int dz) { return ((dz + 1) * 3 + dy + 1) * 3 + dx + 1; }

FMI_INLINE fmi_cube_grid_point fmi_coordinates_of(fmi_space space, int32_t cell) {
    return (fmi_cube_grid_point){fmi_cell_x(space, cell), fmi_cell_y(space, cell), fmi_cell_z(space, cell)};
}

/* A coordinate at most one step outside, wrapped, or -1 past a wall. */
FMI_INLINE int32_t fmi_step_along(int32_t at, int32_t size, bool wrap) {
    return (uint32_t)at < (uint32_t)size ? at : !wrap ? -1 : at < 0 ? size - 1 : 0;
}

/* The cell that each step leads to, or FM_NONE where a wall or rock is in the way. No step cuts a corner: all of the
 * square or the cube that it crosses must be floor. `rock` may be NULL. */
FMI_INLINE void fmi_list_steps(fmi_space space, const uint8_t *rock, int32_t cell, int32_t *next) {
    const fmi_cube_grid_point from = fmi_coordinates_of(space, cell);
    bool open[27];
    open[fmi_offsets_number(0, 0, 0)] = true;
#pragma GCC unroll 26
    for (int i = 0; i < fmi_directions(space); i++) {
        const fmi_offsets to = fmi_step_offsets(space, from.y, i);
        const bool clear = space.shape == FMI_HEXAGONS || ((!to.x || open[fmi_offsets_number(0, to.y, to.z)]) &&
                                                           (!to.y || open[fmi_offsets_number(to.x, 0, to.z)]) &&
                                                           (!to.z || open[fmi_offsets_number(to.x, to.y, 0)]));
        const int32_t x = fmi_step_along(from.x + to.x, space.width, space.wrap);
        const int32_t y = fmi_step_along(from.y + to.y, space.height, space.wrap);
        const int32_t z = space.depth ? fmi_step_along(from.z + to.z, space.depth, space.wrap) : 0;
        next[i] = clear && (x | y | z) >= 0 ? fmi_cube_index(space, x, y, z) : FM_NONE;
        if (next[i] != FM_NONE && rock && rock[next[i]]) next[i] = FM_NONE;
        if (space.shape != FMI_HEXAGONS) open[fmi_offsets_number(to.x, to.y, to.z)] = next[i] != FM_NONE;
    }
}

FMI_INLINE int32_t fmi_axis_way(int32_t from, int32_t to, int32_t size, bool wrap) {
    const int32_t direct = to - from;
    return !wrap ? direct : direct > size / 2 ? direct - size : direct < -(size / 2) ? direct + size : direct;
}

/* Over open ground. */
FMI_INLINE fmi_steps fmi_fewest_steps(fmi_space space, int32_t from, int32_t to) {
    const fmi_cube_grid_point a = fmi_coordinates_of(space, from), b = fmi_coordinates_of(space, to);
    const int32_t dx = fmi_axis_way(a.x, b.x, space.width, space.wrap),
                  dy = fmi_axis_way(a.y, b.y, space.height, space.wrap);
    if (space.shape == FMI_HEXAGONS) {
        const fmi_metric metric = fmi_hex_metric(a.y);
        return (fmi_steps){(uint32_t)fmi_hex_steps(metric, fmi_hex_way(space, metric, dx, dy), dy), 0, 0};
    }
    const uint32_t across = __builtin_abs(dx), down = __builtin_abs(dy);
    const uint32_t deep = space.depth ? __builtin_abs(fmi_axis_way(a.z, b.z, space.depth, space.wrap)) : 0;
    const uint32_t longer = across > down ? across : down, shorter = across + down - longer;
    const uint32_t most = longer > deep ? longer : deep, least = shorter < deep ? shorter : deep;
    const uint32_t middle = across + down + deep - most - least;
    return (fmi_steps){most - middle, middle - least, least};
}

#endif
