/* The questions about cells: what is around one, and which are free. */
#include <string.h>

#include "world/internal.h"

int32_t fmi_bad_radius(fm_context *context, double radius) {
    return FMI_RAISE(context, FM_INVALID, "a radius must be 0 or more, got %s", FMI_SHOWN(radius));
}

int32_t fmi_bad_point(fm_context *context, double x, double y, double z) {
    if (context->world->space.depth) {
        return FMI_RAISE(
            context, FM_INVALID,
            "the space has a depth, so a position must be three finite numbers x, y and z, got %s, %s and %s",
            FMI_SHOWN(x), FMI_SHOWN(y), FMI_SHOWN(z));
    }
    return FMI_RAISE(context, FM_INVALID, "a position must be two finite numbers, got %s and %s", FMI_SHOWN(x),
                     FMI_SHOWN(y));
}

int32_t fmi_cell_reach(fm_context *context, double radius) {
    const fmi_space space = context->world->space;
    if (!(radius >= 0)) return fmi_bad_radius(context, radius);
    if (!space.wrap) {
        double everywhere = fmi_diameter(space, false);
        return (int32_t)(radius < everywhere ? radius : everywhere);
    }
    const int32_t longest = space.depth ? FMI_LONGEST_DEEP_REACH : FMI_LONGEST_FLAT_REACH;
    if (radius <= longest) return (int32_t)radius;
    return FMI_RAISE(context, FM_INVALID, "on a wrapped space a cell's radius may be %d at most, got %s", longest,
                     FMI_SHOWN(radius));
}

FMI_INLINE int32_t count_around(fm_context *context, int32_t x, int32_t y, int32_t z, double radius, bool manhattan,
                                const fmi_column *column, double value, bool deep) {
    const fmi_space space = context->world->space;
    const bool is_short = radius >= 0 && radius <= FMI_MIRROR_REACH;
    const int32_t r = is_short ? (int32_t)radius : fmi_cell_reach(context, radius),
                  cell = fmi_cube_index(space, x, y, z);
    if (r < 0) return r;
    if (column->size == 1) {
        if (!fmi_fits(FM_U8, column->low, column->high, value)) return 0;
        const uint8_t *cells = column->seen, wanted = (uint8_t)(int32_t)value;
        const int32_t count = deep ? fmi_cube_count_byte_values(space, cells, x, y, z, r, manhattan, wanted)
                                   : fmi_count_byte_values(space, cells, x, y, r, manhattan, wanted);
        return count - (cells[cell] == wanted);
    }
    value = fmi_comparable(column->type, value);
    const int32_t count = deep ? fmi_cube_count_values(space, column->seen, column->type, x, y, z, r, manhattan, value)
                               : fmi_count_values(space, column->seen, column->type, x, y, r, manhattan, value);
    return count - (fmi_load(column->seen, column->type, cell) == value);
}

int32_t fmi_cell_count(fm_context *context, int32_t x, int32_t y, double radius, bool manhattan,
                       const fmi_column *column, double value) {
    return count_around(context, x, y, 0, radius, manhattan, column, value, false);
}

int32_t fmi_cube_cell_count(fm_context *context, int32_t x, int32_t y, int32_t z, double radius, bool manhattan,
                            const fmi_column *column, double value) {
    return count_around(context, x, y, z, radius, manhattan, column, value, true);
}

void fmi_vacancies_reset(fm_world *world) {
    const uint32_t cells = world->space.cells;
    if (world->blocked != world->rock) {
        if (world->rock) {
            memcpy(world->blocked, world->rock, cells);
        } else {
            memset(world->blocked, 0, cells);
        }
    }
    fmi_vacancies_count(&world->vacancies, cells, world->rock);
}

int32_t fmi_random_empty(fm_context *context) {
    fm_world *world = context->world;
    return fmi_random_vacancy(&world->vacancies, world->space.cells, world->blocked, fmi_stream_of(context));
}

int32_t fmi_random_empty_near(fm_context *context, const fmi_kind *kind, int32_t slot, double radius, bool manhattan) {
    if (!(radius >= 0)) return fmi_bad_radius(context, radius);
    const fmi_space space = context->world->space;
    const int32_t x = (int32_t)fmi_x(kind, slot), y = (int32_t)fmi_y(kind, slot);
    const fmi_metric metric = fmi_metric_of(kind, slot, manhattan);
    const fmi_area area = space.depth ? fmi_cube_area_around(space, x, y, (int32_t)fmi_z(kind, slot), metric, radius)
                                      : fmi_area_around(space, x, y, metric, radius);
    return fmi_random_vacancy_in(space, &area, context->world->blocked, fmi_stream_of(context));
}
