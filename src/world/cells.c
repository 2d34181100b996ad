/* A cell's neighbourhood. It goes by offset, so on a small wrapped space one cell can be met twice. */
#include <stdlib.h>

#include "world/internal.h"
#include "world/mirror.h"

enum { LONGEST_WRAPPED_REACH = 4096 };

int32_t fmi_cell_reach(fm_context *context, double radius) {
    const fmi_space space = context->world->space;
    if (!(radius >= 0)) return fmi_bad_radius(context, radius);
    if (!space.wrap) {
        double everywhere = (space.width - 1.0) + (space.height - 1.0);
        return (int32_t)(radius < everywhere ? radius : everywhere);
    }
    if (radius <= LONGEST_WRAPPED_REACH) return (int32_t)radius;
    return FMI_RAISE(context, FM_INVALID, "on a wrapped space a cell's radius may be %d at most, got %s",
                     LONGEST_WRAPPED_REACH, FMI_SHOWN(radius));
}

FMI_INLINE int32_t count_by_offset(fmi_space space, int64_t x, int64_t y, int64_t r, bool manhattan, const void *cells,
                                   int type, double value) {
    int32_t count = 0;
    const int64_t top = space.wrap || y > r ? y - r : 0;
    const int64_t bottom = space.wrap || y + r < space.height ? y + r : space.height - 1;
    for (int64_t row = top; row <= bottom; row++) {
        const int64_t half = manhattan ? r - llabs(row - y) : r,
                      first = (int64_t)fmi_wrap(row, space.height) * space.width;
        const int64_t left = space.wrap || x > half ? x - half : 0;
        const int64_t right = space.wrap || x + half < space.width ? x + half : space.width - 1;
        for (int64_t at = left; at <= right; at++) {
            count += fmi_load(cells, type, (int32_t)(first + fmi_wrap(at, space.width))) == value;
        }
    }
    return count;
}

int32_t fmi_cell_count(fm_context *context, int32_t x, int32_t y, double radius, bool manhattan,
                       const fmi_column *column, double value) {
    const fmi_space space = context->world->space;
    const int32_t r = fmi_cell_reach(context, radius), cell = y * space.width + x;
    if (r < 0) return r;
    if (column->size == 1 && !manhattan && r <= FMI_MIRROR_REACH && fmi_square_inside(space, x, y, r) &&
        fmi_fits(FM_U8, column->low, column->high, value)) {
        const uint8_t *cells = column->seen, wanted = (uint8_t)(int32_t)value;
        return fmi_count_bytes(cells + cell - r * space.width - r, space.width, 2 * r + 1, 2 * r + 1, wanted) -
               (cells[cell] == wanted);
    }
    value = fmi_comparable(column->type, value);
    const int32_t own = fmi_load(column->seen, column->type, cell) == value;
    if (column->size == 1 && column->type != FM_I8)
        return count_by_offset(space, x, y, r, manhattan, column->seen, FM_U8, value) - own;
    return count_by_offset(space, x, y, r, manhattan, column->seen, column->type, value) - own;
}
