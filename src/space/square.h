/* The square space, as space.h describes it: cells of side 1 in rows, with walls all round or wrapped into a torus. */
#ifndef FORMIC_SPACE_SQUARE_H
#define FORMIC_SPACE_SQUARE_H

/* Only space.h includes this. */

FMI_INLINE int32_t fmi_cell_index(fmi_space space, int32_t x, int32_t y) { return y * space.width + x; }
FMI_INLINE int32_t fmi_cell_x(fmi_space space, int32_t cell) { return cell % space.width; }
FMI_INLINE int32_t fmi_cell_y(fmi_space space, int32_t cell) {
    return FMI_UNLIKELY(space.depth) ? cell / space.width % space.height : cell / space.width;
}
FMI_INLINE int32_t fmi_cell_under(fmi_space space, double x, double y) {
    return fmi_cell_index(space, (int32_t)x, (int32_t)y);
}
FMI_INLINE fmi_point fmi_cell_centre(int32_t x, int32_t y) { return (fmi_point){x + 0.5, y + 0.5}; }

FMI_INLINE bool fmi_inside(fmi_space space, double x, double y) {
    return x >= 0 && x < space.width && y >= 0 && y < space.height;
}

FMI_INLINE bool fmi_square_inside(fmi_space space, int32_t x, int32_t y, int32_t r) {
    return x >= r && y >= r && x < space.width - r && y < space.height - r;
}

/* The place in [0, size) that a finite coordinate outside it, or -0, wraps or is clamped to. */
double fmi_bring_in(double at, int32_t size, bool wrap, bool continuous);

FMI_INLINE double fmi_confine(double at, int32_t size, bool wrap, bool continuous) {
    /* Doubles from +0 up are ordered as their bits are, so one comparison of integers does for two slower ones. */
    const union {
        double real[2];
        uint64_t bits[2];
    } both = {{at, size}};
    return __builtin_expect(both.bits[0] < both.bits[1], 1) ? at : fmi_bring_in(at, size, wrap, continuous);
}

FMI_INLINE int32_t fmi_wrap(int64_t at, int64_t size) {
    if (!FMI_UNLIKELY((uint64_t)at >= (uint64_t)size)) return (int32_t)at;
    at += at < 0 ? size : -size; /* a division is slow, and one step nearly always does */
    return (int32_t)((uint64_t)at < (uint64_t)size ? at : (at % size + size) % size);
}

/* As fmi_confine, for a whole number. */
FMI_INLINE int32_t fmi_confine_whole(int64_t at, int32_t size, bool wrap) {
    if (wrap) return fmi_wrap(at, size);
    at = at < 0 ? 0 : at;
    return (int32_t)(at < size ? at : size - 1);
}

/* A difference of two coordinates, the short way round. */
FMI_INLINE double fmi_short_way(double offset, double size) {
    return offset > size / 2 ? offset - size : offset < -size / 2 ? offset + size : offset;
}

FMI_INLINE int32_t fmi_cell_at(fmi_space space, double x, double y) {
    if (!fmi_inside(space, x, y)) {
        if (!space.wrap || !fmi_finite(x) || !fmi_finite(y)) return FM_NONE;
        x = fmi_confine(__builtin_floor(x), space.width, true, false);
        y = fmi_confine(__builtin_floor(y), space.height, true, false);
    }
    return fmi_cell_under(space, x, y);
}

FMI_INLINE fmi_point fmi_confine_point(fmi_space space, double x, double y, bool continuous) {
    return (fmi_point){fmi_confine(x, space.width, space.wrap, continuous),
                       fmi_confine(y, space.height, space.wrap, continuous)};
}

FMI_INLINE fmi_grid_point fmi_confine_grid_point(fmi_space space, int64_t x, int64_t y) {
    return (fmi_grid_point){fmi_confine_whole(x, space.width, space.wrap),
                            fmi_confine_whole(y, space.height, space.wrap)};
}

FMI_INLINE fmi_point fmi_offset(fmi_space space, double dx, double dy) {
    return space.wrap ? (fmi_point){fmi_short_way(dx, space.width), fmi_short_way(dy, space.height)}
                      : (fmi_point){dx, dy};
}

FMI_INLINE fmi_metric fmi_metric_for(bool continuous, bool manhattan) {
    return manhattan ? FMI_MANHATTAN : continuous ? FMI_EUCLID : FMI_CHEBYSHEV;
}

FMI_INLINE fmi_point fmi_offset_by(fmi_space space, fmi_metric metric, double dx, double dy) {
    fmi_point to = fmi_offset(space, dx, dy);
    if (fmi_is_hex(metric)) to.x = fmi_hex_way(space, metric, (int32_t)to.x, (int32_t)to.y);
    return to;
}

FMI_INLINE double fmi_gauge(fmi_metric metric, double dx, double dy) {
    if (metric == FMI_EUCLID) return dx * dx + dy * dy;
    if (fmi_is_hex(metric) && dy != 0) return (double)fmi_hex_steps(metric, (int64_t)dx, (int64_t)dy);
    dx = __builtin_fabs(dx);
    dy = __builtin_fabs(dy);
    return metric == FMI_MANHATTAN ? dx + dy : dx > dy ? dx : dy;
}

FMI_INLINE double fmi_length(fmi_metric metric, double dx, double dy) {
    return metric == FMI_EUCLID ? __builtin_sqrt(fmi_gauge(metric, dx, dy)) : fmi_gauge(metric, dx, dy);
}

/* The shortest or the longest of the offsets from `low` to `high` along an axis. */
FMI_INLINE double fmi_extreme_offset(double low, double high, double size, bool wrap, bool longest) {
    const double half = size / 2;
    if (!longest && low <= 0 && high >= 0) return 0;
    if (longest && wrap && ((low <= half && high >= half) || (low <= -half && high >= -half))) return half;
    const double a = __builtin_fabs(wrap ? fmi_short_way(low, size) : low),
                 b = __builtin_fabs(wrap ? fmi_short_way(high, size) : high);
    return (longest ? a > b : a < b) ? a : b;
}

/* The fewest or the most steps to the hexagons in a box. They grow with each offset's size, though not alike to the
 * left and to the right. */
FMI_INLINE double fmi_extreme_steps(fmi_space space, fmi_metric metric, fmi_point from, const fmi_bounds *to,
                                    bool most) {
    if (to->left > to->right) return __builtin_inf();
    const double low = to->left - from.x, high = to->right - from.x;
    const double across = fmi_extreme_offset(low, high, space.width, space.wrap, most);
    const double down = fmi_extreme_offset(to->top - from.y, to->bottom - from.y, space.height, space.wrap, most);
    if (across == 0) return down;
    if (most && low < high && space.wrap && 2 * across == space.width) return across + down;
    const double a = fmi_gauge(metric, fmi_offset_by(space, metric, low, down).x, down),
                 b = fmi_gauge(metric, fmi_offset_by(space, metric, high, down).x, down);
    return (most ? a > b : a < b) ? a : b;
}

FMI_INLINE double fmi_least_gauge(fmi_space space, fmi_metric metric, fmi_point from, const fmi_bounds *to) {
    if (fmi_is_hex(metric)) return fmi_extreme_steps(space, metric, from, to, false);
    return fmi_gauge(metric, fmi_extreme_offset(to->left - from.x, to->right - from.x, space.width, space.wrap, false),
                     fmi_extreme_offset(to->top - from.y, to->bottom - from.y, space.height, space.wrap, false));
}

FMI_INLINE double fmi_most_gauge(fmi_space space, fmi_metric metric, fmi_point from, const fmi_bounds *to) {
    if (fmi_is_hex(metric)) return fmi_extreme_steps(space, metric, from, to, true);
    return fmi_gauge(metric, fmi_extreme_offset(to->left - from.x, to->right - from.x, space.width, space.wrap, true),
                     fmi_extreme_offset(to->top - from.y, to->bottom - from.y, space.height, space.wrap, true));
}

FMI_INLINE double fmi_diameter(fmi_space space, bool continuous) {
    return (double)space.width + space.height + space.depth - (continuous ? 0 : 2);
}

FMI_INLINE int32_t fmi_area_cell(fmi_space space, const fmi_area *area, int64_t number) {
    if (FMI_UNLIKELY(space.depth)) return fmi_cube_area_cell(space, area, number);
    int64_t dx = area->left + number % area->width;
    const int64_t dy = area->top + number / area->width;
    if (fmi_is_hex(area->metric)) dx = fmi_hex_way(space, area->metric, (int32_t)dx, (int32_t)dy);
    if (fmi_gauge(area->metric, (double)dx, (double)dy) > area->limit) return FM_NONE;
    return fmi_cell_index(space, fmi_wrap(area->x + dx, space.width), fmi_wrap(area->y + dy, space.height));
}

FMI_INLINE uint32_t fmi_bin(const fmi_index *index, double x, double y) {
    return (uint32_t)((int32_t)(y * index->scale) * index->columns + (int32_t)(x * index->scale));
}

FMI_INLINE uint32_t fmi_grid_bin(const fmi_index *index, int32_t x, int32_t y) {
    return (uint32_t)((y >> index->shift) * index->columns + (x >> index->shift));
}

FMI_INLINE fmi_runs fmi_axis_runs(double at, double reach, double size, bool wrap, double scale, int32_t bins) {
    double low = at - reach, high = at + reach;
    if (!wrap || (low >= 0 && high < size)) {
        low = low > 0 ? low * scale : 0;
        high = high * scale < bins - 1 ? high * scale : bins - 1;
        /* With a reach of over half the space, the short way may be round the edge even so. */
        return (fmi_runs){{(int32_t)low}, {(int32_t)high}, 1, wrap && 2 * reach >= size};
    }
    if ((size - 2 * reach) * scale <= 2) return (fmi_runs){{0}, {bins - 1}, 1, true};
    int32_t end = (int32_t)((high >= size ? high - size : high) * scale);
    int32_t start = (int32_t)((low < 0 ? low + size : low) * scale);
    return (fmi_runs){{0, start < bins ? start : bins - 1}, {end, bins - 1}, 2, true};
}

FMI_INLINE fmi_reach fmi_bins_in_reach(const fmi_index *index, double x, double y, double reach) {
    const fmi_space space = index->space;
    return (fmi_reach){fmi_axis_runs(x, reach, space.width, space.wrap, index->scale, index->columns),
                       fmi_axis_runs(y, reach, space.height, space.wrap, index->scale, index->rows)};
}

FMI_INLINE bool fmi_bins_clear(const fmi_index *index, fmi_space space, int32_t x, int32_t y, int32_t r) {
    if (!fmi_square_inside(space, x, y, r)) return false;
    const int32_t shift = index->shift, top = (y - r) >> shift, bottom = (y + r) >> shift;
    const uint32_t *left = index->start + ((x - r) >> shift), *right = index->start + ((x + r) >> shift) + 1;
    for (int32_t row = top; row <= bottom; row++) {
        const uint32_t begin = left[row * index->columns], end = right[row * index->columns];
        if (end - begin > 4) return false;
        for (uint32_t i = begin; i < end; i++) {
            if ((__builtin_fabs(index->entries.x[i] - x) <= r) & (__builtin_fabs(index->entries.y[i] - y) <= r))
                return false;
        }
    }
    return true;
}

FMI_INLINE uint32_t fmi_tile_count(const fmi_tiling *tiling) { return (uint32_t)(tiling->columns * tiling->rows); }

FMI_INLINE double fmi_tile_side(const fmi_tiling *tiling) {
    return tiling->side.x < tiling->side.y ? tiling->side.x : tiling->side.y;
}

FMI_INLINE uint32_t fmi_tile_of(const fmi_tiling *tiling, fmi_point at) {
    return (uint32_t)((int32_t)(at.y * tiling->scale.y) * tiling->columns + (int32_t)(at.x * tiling->scale.x));
}

FMI_INLINE fmi_bounds fmi_tile_bounds(const fmi_tiling *tiling, uint32_t tile) {
    const uint32_t column = tile % (uint32_t)tiling->columns, row = tile / (uint32_t)tiling->columns;
    const fmi_point side = tiling->side;
    return (fmi_bounds){column * side.x, (column + 1) * side.x, row * side.y, (row + 1) * side.y};
}

/* The two tiles on either side of the nearest line between tiles, and the distance to the nearer of their far sides.
 * At a wall one of them is from the other end, which does no harm. */
FMI_INLINE double fmi_axis_corner(double at, double scale, double side, int32_t tiles, int32_t *pair) {
    const int32_t line = (int32_t)(at * scale + 0.5);
    pair[0] = line - 1 + (tiles & -(line == 0));
    pair[1] = line & -(line != tiles);
    return side - __builtin_fabs(at - line * side);
}

FMI_INLINE fmi_corner fmi_corner_of(const fmi_tiling *tiling, fmi_point at) {
    int32_t x[2], y[2];
    const int32_t columns = tiling->columns;
    const double across = fmi_axis_corner(at.x, tiling->scale.x, tiling->side.x, columns, x) + tiling->beyond.x;
    const double down = fmi_axis_corner(at.y, tiling->scale.y, tiling->side.y, tiling->rows, y) + tiling->beyond.y;
    return (fmi_corner){{y[0] * columns + x[0], y[0] * columns + x[1], y[1] * columns + x[0], y[1] * columns + x[1]},
                        across < down ? across : down};
}

FMI_INLINE fmi_reach fmi_tiles_in_reach(fmi_space space, const fmi_tiling *tiling, fmi_point at, double reach) {
    return (fmi_reach){fmi_axis_runs(at.x, reach, space.width, space.wrap, tiling->scale.x, tiling->columns),
                       fmi_axis_runs(at.y, reach, space.height, space.wrap, tiling->scale.y, tiling->rows)};
}

#endif
