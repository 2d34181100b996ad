/* The questions about cells: what is around one, and which are free. */
#include <string.h>

#include "world/internal.h"

enum { LONGEST_WRAPPED_REACH = 4096 };

int32_t fmi_bad_radius(fm_context *context, double radius) {
    return FMI_RAISE(context, FM_INVALID, "a radius must be 0 or more, got %s", FMI_SHOWN(radius));
}

int32_t fmi_bad_point(fm_context *context, double x, double y) {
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
    if (radius <= LONGEST_WRAPPED_REACH) return (int32_t)radius;
    return FMI_RAISE(context, FM_INVALID, "on a wrapped space a cell's radius may be %d at most, got %s",
                     LONGEST_WRAPPED_REACH, FMI_SHOWN(radius));
}

int32_t fmi_cell_count(fm_context *context, int32_t x, int32_t y, double radius, bool manhattan,
                       const fmi_column *column, double value) {
    const fmi_space space = context->world->space;
    const int32_t r = fmi_cell_reach(context, radius), cell = fmi_cell_index(space, x, y);
    if (r < 0) return r;
    if (column->size == 1) {
        if (!fmi_fits(FM_U8, column->low, column->high, value)) return 0;
        const uint8_t *cells = column->seen, wanted = (uint8_t)(int32_t)value;
        return fmi_count_byte_values(space, cells, x, y, r, manhattan, wanted) - (cells[cell] == wanted);
    }
    value = fmi_comparable(column->type, value);
    return fmi_count_values(space, column->seen, column->type, x, y, r, manhattan, value) -
           (fmi_load(column->seen, column->type, cell) == value);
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
    const int32_t cell = fmi_cell_of(space, kind, slot);
    const fmi_area area = fmi_area_around(space, fmi_cell_x(space, cell), fmi_cell_y(space, cell),
                                          fmi_metric_of(kind, slot, manhattan), radius);
    return fmi_random_vacancy_in(space, &area, context->world->blocked, fmi_stream_of(context));
}
