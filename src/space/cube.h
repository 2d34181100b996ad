/* The third axis: `depth` planes of square cells, one after another. Each function is its like in space.h with a z
 * after the y. Those of cells and edges hold for a flat space too, where z is 0. */
#ifndef FORMIC_SPACE_CUBE_H
#define FORMIC_SPACE_CUBE_H

/* Only space.h includes this. */

typedef struct fmi_cube_point {
    double x, y, z;
} fmi_cube_point;

typedef struct fmi_cube_grid_point {
    int32_t x, y, z;
} fmi_cube_grid_point;

FMI_INLINE int32_t fmi_planes(fmi_space space) { return space.depth ? space.depth : 1; }
FMI_INLINE int32_t fmi_plane_size(fmi_space space) { return space.width * space.height; }

FMI_INLINE int32_t fmi_cube_index(fmi_space space, int32_t x, int32_t y, int32_t z) {
    return fmi_cell_index(space, x, z * space.height + y);
}

FMI_INLINE int32_t fmi_cell_z(fmi_space space, int32_t cell) { return space.depth ? cell / fmi_plane_size(space) : 0; }

FMI_INLINE int32_t fmi_cube_under(fmi_space space, double x, double y, double z) {
    return fmi_cube_index(space, (int32_t)x, (int32_t)y, (int32_t)z);
}

FMI_INLINE bool fmi_cube_inside(fmi_space space, double x, double y, double z) {
    return fmi_inside(space, x, y) && z >= 0 && z < fmi_planes(space);
}

FMI_INLINE int32_t fmi_cube_at(fmi_space space, double x, double y, double z) {
    const int32_t cell = fmi_cell_at(space, x, y);
    if (!space.depth || cell == FM_NONE) return cell;
    if (!(z >= 0 && z < space.depth)) {
        if (!space.wrap || !fmi_finite(z)) return FM_NONE;
        z = fmi_confine(__builtin_floor(z), space.depth, true, false);
    }
    return cell + (int32_t)z * fmi_plane_size(space);
}

FMI_INLINE fmi_cube_point fmi_cube_confine_point(fmi_space space, double x, double y, double z, bool continuous) {
    const fmi_point flat = fmi_confine_point(space, x, y, continuous);
    return (fmi_cube_point){flat.x, flat.y, space.depth ? fmi_confine(z, space.depth, space.wrap, continuous) : 0};
}

FMI_INLINE fmi_cube_grid_point fmi_cube_confine_grid_point(fmi_space space, int64_t x, int64_t y, int64_t z) {
    const fmi_grid_point flat = fmi_confine_grid_point(space, x, y);
    return (fmi_cube_grid_point){flat.x, flat.y, space.depth ? fmi_confine_whole(z, space.depth, space.wrap) : 0};
}

FMI_INLINE double fmi_depth_offset(fmi_space space, double dz) {
    return space.wrap ? fmi_short_way(dz, space.depth) : dz;
}

FMI_INLINE fmi_cube_point fmi_cube_offset(fmi_space space, double dx, double dy, double dz) {
    const fmi_point flat = fmi_offset(space, dx, dy);
    return (fmi_cube_point){flat.x, flat.y, fmi_depth_offset(space, dz)};
}

/* The gauge of an offset, from that of its x and y. */
FMI_INLINE double fmi_deepen_gauge(fmi_metric metric, double flat, double dz) {
    if (metric == FMI_EUCLID) return flat + dz * dz;
    dz = __builtin_fabs(dz);
    return metric == FMI_MANHATTAN ? flat + dz : flat > dz ? flat : dz;
}

FMI_INLINE double fmi_cube_gauge(fmi_metric metric, double dx, double dy, double dz) {
    return fmi_deepen_gauge(metric, fmi_gauge(metric, dx, dy), dz);
}

FMI_INLINE double fmi_cube_length(fmi_metric metric, double dx, double dy, double dz) {
    const double gauge = fmi_cube_gauge(metric, dx, dy, dz);
    return metric == FMI_EUCLID ? __builtin_sqrt(gauge) : gauge;
}

FMI_INLINE int32_t fmi_cube_area_cell(fmi_space space, const fmi_area *area, int64_t number) {
    const int64_t row = number / area->width;
    const int64_t dx = area->left + number % area->width, dy = area->top + row % area->height,
                  dz = area->front + row / area->height;
    if (fmi_cube_gauge(area->metric, (double)dx, (double)dy, (double)dz) > area->limit) return FM_NONE;
    return fmi_cube_index(space, fmi_wrap(area->x + dx, space.width), fmi_wrap(area->y + dy, space.height),
                          fmi_wrap(area->z + dz, space.depth));
}

/* A count is the sum of those in the planes within reach. `type` is FM_NONE for bytes that may be read in vectors. */
FMI_INLINE int32_t fmi_cube_count_values(fmi_space space, const void *cells, int type, int32_t x, int32_t y, int32_t z,
                                         int32_t r, bool manhattan, double value) {
    const int64_t stride = (int64_t)fmi_plane_size(space) * (type == FM_NONE ? 1 : FMI_TYPE[type].size);
    const int32_t first = space.wrap || z > r ? -r : -z,
                  last = space.wrap || r < space.depth - z ? r : space.depth - 1 - z;
    int32_t count = 0;
    for (int32_t dz = first; dz <= last; dz++) {
        const uint8_t *plane = (const uint8_t *)cells + fmi_wrap((int64_t)z + dz, space.depth) * stride;
        const int32_t reach = manhattan ? r - __builtin_abs(dz) : r;
        count += type == FM_NONE ? fmi_count_byte_values(space, plane, x, y, reach, manhattan, (uint8_t)value)
                                 : fmi_count_values(space, plane, type, x, y, reach, manhattan, value);
    }
    return count;
}

FMI_INLINE int32_t fmi_cube_count_byte_values(fmi_space space, const uint8_t *cells, int32_t x, int32_t y, int32_t z,
                                              int32_t r, bool manhattan, uint8_t wanted) {
    return fmi_cube_count_values(space, cells, FM_NONE, x, y, z, r, manhattan, wanted);
}

/* Bins lie in planes too, and those in reach of a point are one or two runs of planes by what space.h says. */
FMI_INLINE uint32_t fmi_cube_bin(const fmi_index *index, double x, double y, double z) {
    return fmi_bin(index, x, y) + (uint32_t)((int32_t)(z * index->scale) * index->rows * index->columns);
}

FMI_INLINE uint32_t fmi_cube_grid_bin(const fmi_index *index, int32_t x, int32_t y, int32_t z) {
    return fmi_grid_bin(index, x, y) + (uint32_t)((z >> index->shift) * index->rows * index->columns);
}

FMI_INLINE fmi_runs fmi_planes_in_reach(const fmi_index *index, double z, double reach) {
    return fmi_axis_runs(z, reach, index->space.depth, index->space.wrap, index->scale, index->planes);
}

#endif
