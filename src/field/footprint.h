/* The cells that a deposit with a radius reaches, as deposit.h describes them. Their weights are added up in this
 * order, so kernels/footprint.cl keeps to it too. */
#ifndef FORMIC_FIELD_FOOTPRINT_H
#define FORMIC_FIELD_FOOTPRINT_H

#include <stdlib.h>

#include "base/inline.h"
#include "field/terrain.h"
#include "formic/field.h"

typedef void fmi_reached(void *user, size_t cell, int distance);

/* The offsets from `centre`, `least` to `most`, that a deposit covers on one axis. */
typedef struct fmi_cover {
    int64_t centre, size;
    int least, most;
} fmi_cover;

typedef struct fmi_cover_walk {
    const fmi_terrain *terrain;
    fmi_cover across, down, deep;
    fmi_reached *visit;
    void *user;
} fmi_cover_walk;

FMI_INLINE fmi_cover fmi_cover_of(int64_t centre, int64_t size, bool wrap, int reach) {
    /* Wrapped offsets take the short way, so no cell is met twice. */
    const int64_t before = wrap ? (size - 1) / 2 : centre, after = size - 1 - before;
    return (fmi_cover){centre, size, before < reach ? (int)-before : -reach, after < reach ? (int)after : reach};
}

FMI_INLINE size_t fmi_covered(fmi_cover axis, int offset) {
    const int64_t at = axis.centre + offset;
    return (size_t)(at < 0 ? at + axis.size : at < axis.size ? at : at - axis.size);
}

FMI_INLINE int fmi_longer(int a, int b) { return abs(a) > abs(b) ? abs(a) : abs(b); }

/* `reached`, indexed by dx, comes in holding the row one nearer the centre and leaves holding this one. */
FMI_INLINE void fmi_walk_square_row(fmi_cover_walk w, int dy, bool *reached) {
    const size_t row_start = fmi_covered(w.down, dy) * (size_t)w.across.size;
    for (int step = 1; step >= -1; step -= 2) {
        for (int dx = step > 0 ? 0 : -1; dx >= w.across.least && dx <= w.across.most; dx += step) {
            const size_t cell = row_start + fmi_covered(w.across, dx);
            const bool adjoins = reached[dx] || (dx != 0 && reached[dx - step]);
            reached[dx] = adjoins && !fmi_terrain_is_rock(w.terrain, cell);
            if (reached[dx]) w.visit(w.user, cell, fmi_longer(dx, dy));
        }
    }
}

FMI_INLINE void fmi_walk_squares(fmi_cover_walk w) {
    bool southward[2 * FM_FIELD_MAX_RADIUS + 1], northward[sizeof southward];
    const int centre = -w.across.least, width = centre + w.across.most + 1;
    for (int i = 0; i < width; i++) southward[i] = i == centre;
    fmi_walk_square_row(w, 0, southward + centre);
    for (int i = 0; i < width; i++) northward[i] = southward[i];
    for (int dy = 1; dy <= w.down.most; dy++) fmi_walk_square_row(w, dy, southward + centre);
    for (int dy = -1; dy >= w.down.least; dy--) fmi_walk_square_row(w, dy, northward + centre);
}

/* One of the eight blocks that have the centre at a corner. Bit i of `octant` turns axis i backwards, and such a block
 * passes through the cells with no offset on that axis but leaves them to another. */
FMI_INLINE void fmi_walk_octant(fmi_cover_walk w, int octant) {
    enum { SIDE = FM_FIELD_MAX_RADIUS + 1 };
    uint8_t reached[SIDE][SIDE / 8]; /* a bit for each cell of this plane so far, and of the last one after those */
    const int back_x = octant & 1, back_y = octant >> 1 & 1, back_z = octant >> 2;
    const int wide = back_x ? -w.across.least : w.across.most, high = back_y ? -w.down.least : w.down.most;
    for (int k = 0; k <= (back_z ? -w.deep.least : w.deep.most); k++) {
        for (int j = 0; j <= high; j++) {
            const size_t row =
                fmi_covered(w.deep, back_z ? -k : k) * (size_t)w.down.size + fmi_covered(w.down, back_y ? -j : j);
            bool before = !j && !k;
            for (int i = 0; i <= wide; i++) {
                const size_t cell = row * (size_t)w.across.size + fmi_covered(w.across, back_x ? -i : i);
                const int bit = 1 << i % 8, held = k || i % 8 ? reached[j][i / 8] : 0;
                before = (before || held & bit || (j && reached[j - 1][i / 8] & bit)) &&
                         !fmi_terrain_is_rock(w.terrain, cell);
                reached[j][i / 8] = (uint8_t)(before ? held | bit : held & ~bit);
                if (before && i >= back_x && j >= back_y && k >= back_z)
                    w.visit(w.user, cell, fmi_longer(i, fmi_longer(j, k)));
            }
        }
    }
}

/* The wedge of those `a` steps in one direction and then `b` in the next, where a > 0. A path may take the long way
 * round a wrapped space, but a cell is visited only at its shortest offset. */
FMI_INLINE void fmi_walk_sextant(fmi_cover_walk w, int sextant, int reach) {
    static const int8_t HALVES[] = {2, 1, -1, -2, -1, 1, 2}, ROWS[] = {0, 1, 1, 0, -1, -1, 0};
    const int64_t width = w.across.size, height = w.down.size;
    bool reached[FM_FIELD_MAX_RADIUS + 1];
    for (int b = 0; b < reach; b++) {
        for (int a = 0; a + b <= reach; a++) {
            const int halves = a * HALVES[sextant] + b * HALVES[sextant + 1],
                      dy = a * ROWS[sextant] + b * ROWS[sextant + 1];
            int64_t y = w.down.centre + dy, x = w.across.centre + (halves + (w.down.centre & 1) - (y & 1)) / 2;
            bool inside = x >= 0 && x < width && y >= 0 && y < height;
            if (!inside && w.terrain->wrap) {
                x = (x % width + width) % width;
                y = (y % height + height) % height;
                inside = true;
            }
            const size_t cell = (size_t)(y * width + x);
            const bool adjoins = a + b == 0 || (b && reached[a]) || (a && reached[a - 1]);
            reached[a] = adjoins && inside && !fmi_terrain_is_rock(w.terrain, cell);
            const bool shortest =
                !w.terrain->wrap || (dy >= w.down.least && dy <= w.down.most && halves > -width && halves <= width);
            if (a && reached[a] && shortest) w.visit(w.user, cell, a + b);
        }
    }
}

/* The centre must be floor. */
FMI_INLINE void fmi_walk_footprint(const fmi_terrain *terrain, fmi_field_spot centre, int reach, fmi_reached *visit,
                                   void *user) {
    const fmi_cover_walk w = {terrain,
                              fmi_cover_of(centre.x, terrain->width, terrain->wrap, reach),
                              fmi_cover_of(centre.y, terrain->height, terrain->wrap, reach),
                              fmi_cover_of(centre.z, fmi_terrain_planes(terrain), terrain->wrap, reach),
                              visit,
                              user};
    if (terrain->hex) {
        visit(user, fmi_terrain_cell(terrain, centre), 0);
        for (int sextant = 0; sextant < 6; sextant++) fmi_walk_sextant(w, sextant, reach);
    } else if (terrain->depth) {
        for (int octant = 0; octant < 8; octant++) fmi_walk_octant(w, octant);
    } else {
        fmi_walk_squares(w);
    }
}

#endif
