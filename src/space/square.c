/* The parts of the square space that are too seldom used to be in line. */
#include <math.h>

#include "space/space.h"

enum { FINEST_SCALE = 1 << 20 };

double fmi_bring_in(double at, int32_t size, bool wrap, bool continuous) {
    if (at == 0) return 0; /* never -0 */
    if (!wrap) return at < 0 ? 0 : continuous ? nextafter(size, 0) : size - 1;
    double wrapped = at >= -size && at < 0 ? at : at >= size && at < 2.0 * size ? at - size : fmod(at, size);
    if (wrapped < 0) wrapped += size;
    return wrapped < size ? wrapped + 0.0 : 0; /* a tiny negative number plus `size` rounds to `size` */
}

static void cover_axis(int64_t at, int64_t size, bool wrap, double radius, int64_t *first, int64_t *count) {
    const int64_t back = (int64_t)fmin(radius, (double)(wrap ? (size - 1) / 2 : at));
    const int64_t on = (int64_t)fmin(radius, (double)(wrap ? size / 2 : size - 1 - at));
    *first = -back;
    *count = back + on + 1;
}

fmi_area fmi_area_around(fmi_space space, int32_t x, int32_t y, fmi_metric metric, double radius) {
    fmi_area area = {.x = x, .y = y, .metric = metric, .limit = fmi_gauge(metric, radius, 0)};
    int64_t height;
    cover_axis(x, space.width, space.wrap, radius, &area.left, &area.width);
    cover_axis(y, space.height, space.wrap, radius, &area.top, &height);
    area.size = area.width * height;
    return area;
}

fmi_area fmi_cube_area_around(fmi_space space, int32_t x, int32_t y, int32_t z, fmi_metric metric, double radius) {
    fmi_area area = fmi_area_around(space, x, y, metric, radius);
    int64_t planes;
    cover_axis(z, fmi_planes(space), space.wrap, radius, &area.front, &planes);
    area.z = z;
    area.height = area.size / area.width;
    area.size *= planes;
    return area;
}

static double planes_at(fmi_space space, double scale) { return space.depth ? ceil(space.depth * scale) : 1; }

static double bins_at(fmi_space space, double scale) {
    return ceil(space.width * scale) * ceil(space.height * scale) * planes_at(space, scale);
}

void fmi_choose_bins(fmi_index *index, uint64_t most) {
    const fmi_space space = index->space;
    double scale = 1;
    while (index->points.continuous && scale < FINEST_SCALE && bins_at(space, 2 * scale) <= (double)most) scale *= 2;
    while (bins_at(space, scale) > (double)most) scale /= 2;
    index->scale = scale;
    index->shift = -ilogb(scale);
    index->columns = (int32_t)ceil(space.width * scale);
    index->rows = (int32_t)ceil(space.height * scale);
    index->planes = (int32_t)planes_at(space, scale);
}

fmi_tiling fmi_tile(fmi_space space, uint32_t most) {
    const double rows = floor(fmax(2, fmin(sqrt((double)most * space.height / space.width), most / 2.0)));
    const double columns = floor(fmax(2, most / rows));
    const double under = 1 - 0x1p-50; /* so that no point inside is rounded into a tile past the last */
    return (fmi_tiling){(int32_t)columns,
                        (int32_t)rows,
                        {columns / space.width * under, rows / space.height * under},
                        {space.width / columns, space.height / rows},
                        {columns == 2 ? INFINITY : 0, rows == 2 ? INFINITY : 0}};
}
