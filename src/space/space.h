/* The geometry of a space: its cells, edges, metrics, neighbourhoods and bins. Indexes, trees, paths, the world and the
 * view ask these questions and work none of them out themselves. square*, hex.h and cube.h answer.
 * Each takes the space by value, so that code which knows it at compile time pays for no branch. */
#ifndef FORMIC_SPACE_SPACE_H
#define FORMIC_SPACE_SPACE_H

#include "base/types.h"
#include "space/layout.h"

/* A position, or the offset from one to another. */
typedef struct fmi_point {
    double x, y;
} fmi_point;

/* The coordinates of a cell. */
typedef struct fmi_grid_point {
    int32_t x, y;
} fmi_grid_point;

typedef struct fmi_bounds {
    double left, right, top, bottom;
} fmi_bounds;

/* Cells. They are numbered from 0 to `cells` - 1. */
FMI_INLINE int32_t fmi_cell_index(fmi_space space, int32_t x, int32_t y);
FMI_INLINE int32_t fmi_cell_x(fmi_space space, int32_t cell);
FMI_INLINE int32_t fmi_cell_y(fmi_space space, int32_t cell);
FMI_INLINE int32_t fmi_cell_under(fmi_space space, double x, double y); /* a point inside */
FMI_INLINE int32_t fmi_cell_at(fmi_space space, double x,
                               double y); /* any point; FM_NONE past a wall or if not finite */
FMI_INLINE fmi_point fmi_cell_centre(int32_t x, int32_t y);

/* Edges. To confine a finite point is to wrap it, or to stop it at a wall. An offset goes the short way round. */
FMI_INLINE bool fmi_inside(fmi_space space, double x, double y);
FMI_INLINE fmi_point fmi_confine_point(fmi_space space, double x, double y, bool continuous);
FMI_INLINE fmi_grid_point fmi_confine_grid_point(fmi_space space, int64_t x, int64_t y);
FMI_INLINE fmi_point fmi_offset(fmi_space space, double dx, double dy);

/* Metrics. A gauge orders offsets as their length does, and costs less. The last two count steps between
 * hexagons, from an even row and from an odd one. */
typedef enum fmi_metric { FMI_CHEBYSHEV, FMI_MANHATTAN, FMI_EUCLID, FMI_HEX_EVEN, FMI_HEX_ODD } fmi_metric;
FMI_INLINE fmi_metric fmi_metric_for(bool continuous, bool manhattan);
FMI_INLINE fmi_point fmi_offset_by(fmi_space space, fmi_metric metric, double dx, double dy); /* the shortest by it */
FMI_INLINE double fmi_gauge(fmi_metric metric, double dx, double dy);
FMI_INLINE double fmi_length(fmi_metric metric, double dx, double dy);
FMI_INLINE double fmi_least_gauge(fmi_space space, fmi_metric metric, fmi_point from, const fmi_bounds *to);
FMI_INLINE double fmi_most_gauge(fmi_space space, fmi_metric metric, fmi_point from, const fmi_bounds *to);
FMI_INLINE double fmi_diameter(fmi_space space, bool continuous); /* no two points are farther apart, by any metric */

/* The cells within a radius of one, each once. They are numbered below `size`, and a number may give FM_NONE. */
typedef struct fmi_area {
    int64_t size, x, y, left, top, width;
    fmi_metric metric;
    double limit;
    int64_t z, front, height; /* with a depth */
} fmi_area;
fmi_area fmi_area_around(fmi_space space, int32_t x, int32_t y, fmi_metric metric, double radius);
FMI_INLINE int32_t fmi_area_cell(fmi_space space, const fmi_area *area, int64_t number);
fmi_area fmi_cube_area_around(fmi_space space, int32_t x, int32_t y, int32_t z, fmi_metric metric, double radius);
FMI_INLINE int32_t fmi_cube_area_cell(fmi_space space, const fmi_area *area, int64_t number);

/* The offsets along x of the cells within `r` steps of one in row `y`, in the row `dy` from that. */
typedef struct fmi_stretch {
    int64_t first, count;
} fmi_stretch;
FMI_INLINE fmi_stretch fmi_row_within(fmi_space space, int64_t y, int64_t dy, int64_t r, bool manhattan);

/* Counts of a value within `r` steps of a cell, that cell included. They go by offset, so on a small wrapped space one
 * cell can be met twice. A mirror is a byte for each cell, with a margin that makes counts within its reach faster. */
enum { FMI_MIRROR_REACH = 7 };
FMI_INLINE int32_t fmi_count_values(fmi_space space, const void *cells, int type, int32_t x, int32_t y, int32_t r,
                                    bool manhattan, double value);
FMI_INLINE int32_t fmi_count_byte_values(fmi_space space, const uint8_t *cells, int32_t x, int32_t y, int32_t r,
                                         bool manhattan, uint8_t wanted);
FMI_INLINE int32_t fmi_count_mirrored(fmi_space space, const uint8_t *cells, int32_t x, int32_t y, int32_t r,
                                      bool manhattan, uint8_t wanted);
FMI_INLINE int64_t fmi_mirror_place(fmi_space space, int32_t x, int32_t y);
FMI_INLINE int64_t fmi_mirror_size(fmi_space space);
FMI_INLINE int64_t fmi_mirror_margin(fmi_space space); /* on either side */
FMI_INLINE bool fmi_meets_itself(fmi_space space, int32_t r);

/* Bins. They lie in rows, and those in reach of a point are one or two runs of rows by one or two runs of columns. */
typedef struct fmi_runs {
    int32_t first[2], last[2], count;
    bool crosses; /* some offset may go round an edge */
} fmi_runs;
typedef struct fmi_reach {
    fmi_runs across, down;
} fmi_reach;
void fmi_choose_bins(fmi_index *index, uint64_t most); /* the finest of which there are no more */
FMI_INLINE uint32_t fmi_bin(const fmi_index *index, double x, double y);
FMI_INLINE uint32_t fmi_grid_bin(const fmi_index *index, int32_t x, int32_t y);
FMI_INLINE fmi_reach fmi_bins_in_reach(const fmi_index *index, double x, double y, double reach);
/* True if no grid entry can be within `r` of a cell, which a glance at sparse bins often shows. */
FMI_INLINE bool fmi_bins_clear(const fmi_index *index, fmi_space space, int32_t x, int32_t y, int32_t r);

/* Tiles: equal bins of any size, which fill the space exactly. A corner is the few about a point. */
enum { FMI_FEWEST_TILES = 4 };
typedef struct fmi_tiling {
    int32_t columns, rows;
    fmi_point scale, side; /* tiles per unit of length, and its inverse */
    fmi_point beyond;      /* infinite on an axis that any corner spans, or else 0 */
} fmi_tiling;
typedef struct fmi_corner {
    uint32_t tiles[FMI_FEWEST_TILES];
    double reach; /* they hold all that is this near */
} fmi_corner;
fmi_tiling fmi_tile(fmi_space space, uint32_t most); /* there are no more, or else the fewest */
FMI_INLINE uint32_t fmi_tile_count(const fmi_tiling *tiling);
FMI_INLINE double fmi_tile_side(const fmi_tiling *tiling); /* the shorter */
FMI_INLINE uint32_t fmi_tile_of(const fmi_tiling *tiling, fmi_point at);
FMI_INLINE fmi_bounds fmi_tile_bounds(const fmi_tiling *tiling, uint32_t tile); /* but for rounding */
FMI_INLINE fmi_corner fmi_corner_of(const fmi_tiling *tiling, fmi_point at);
FMI_INLINE fmi_reach fmi_tiles_in_reach(fmi_space space, const fmi_tiling *tiling, fmi_point at, double reach);

#include "space/hex.h"
#include "space/square.h"
#include "space/square_counts.h"

/* The third axis is built on those. */
#include "space/cube.h"

FMI_INLINE fmi_point fmi_point_of(fmi_points points, uint32_t slot) {
    if (points.continuous) return (fmi_point){((const double *)points.x)[slot], ((const double *)points.y)[slot]};
    return (fmi_point){((const int32_t *)points.x)[slot], ((const int32_t *)points.y)[slot]};
}

FMI_INLINE double fmi_z_of(fmi_points points, uint32_t slot) {
    if (!points.z) return 0;
    return points.continuous ? ((const double *)points.z)[slot] : ((const int32_t *)points.z)[slot];
}

FMI_INLINE int32_t fmi_cell_of_point(fmi_space space, fmi_points points, int32_t slot) {
    if (FMI_UNLIKELY(space.depth)) {
        const fmi_point at = fmi_point_of(points, (uint32_t)slot);
        return fmi_cube_under(space, at.x, at.y, fmi_z_of(points, (uint32_t)slot));
    }
    if (points.continuous)
        return fmi_cell_under(space, ((const double *)points.x)[slot], ((const double *)points.y)[slot]);
    return fmi_cell_index(space, ((const int32_t *)points.x)[slot], ((const int32_t *)points.y)[slot]);
}

#endif
