#include "world/paths.h"

#include "world/internal.h"
#include "world/workspace.h"

int32_t fmi_bad_cost(fm_context *context, const fmi_column *cost, int32_t cell, double value) {
    const fmi_space space = context->world->space;
    (void)FMI_RAISE(context, FM_INVALID,
                    "a cost must be above 0, but `%s` is %s in the cell at %d, %d%s%s; set it in every cell, with "
                    "math.huge for one that blocks",
                    cost->name, FMI_SHOWN(value), fmi_cell_x(space, cell), fmi_cell_y(space, cell),
                    space.depth ? ", " : "", space.depth ? FMI_SHOWN(fmi_cell_z(space, cell)) : "");
    return FMI_ERROR;
}

static fmi_costs costs_in(const fmi_column *cost) {
    return (fmi_costs){cost ? cost->seen : NULL, cost ? cost->type : 0, FM_NONE};
}

/* After a search: 0, or FMI_ERROR if it met a cost that would not do. */
static int32_t check_costs(fm_context *context, const fmi_column *cost, fmi_costs costs) {
    if (!cost || costs.bad_cell == FM_NONE) return 0;
    return fmi_bad_cost(context, cost, costs.bad_cell, fmi_load(costs.values, costs.type, costs.bad_cell));
}

double fmi_path(fm_context *context, fmi_paths *paths, const fmi_column *cost, int32_t from, int32_t to) {
    if (from == FM_NONE || to == FM_NONE) return -1;
    if (!cost) return fmi_path_find(paths, from, to);
    fmi_costs costs = costs_in(cost);
    const double total = fmi_path_find_cheapest(paths, &costs, from, to);
    return check_costs(context, cost, costs) ? __builtin_nan("") : total;
}

int32_t fmi_distances_fill(fm_context *context, fmi_column *column, const fmi_column *cost) {
    fmi_costs costs = costs_in(cost);
    fmi_distances_write(fmi_workspace_paths(context), &costs, column->data, column->type);
    return check_costs(context, cost, costs);
}

int32_t fmi_downhill(fm_context *context, const fmi_column *column, const fmi_column *cost, double x, double y,
                     double z) {
    if (FMI_UNLIKELY(!fmi_finite(x) || !fmi_finite(y) || !fmi_finite(z))) return fmi_bad_point(context, x, y, z);
    const fm_world *world = context->world;
    const int32_t cell = fmi_cube_at(world->space, x, y, z);
    fmi_costs costs = costs_in(cost);
    const int32_t step = cell == FM_NONE
                             ? FMI_STAY
                             : fmi_steepest_step(world->space, world->rock, &costs, column->seen, column->type, cell);
    return check_costs(context, cost, costs) ? FMI_ERROR : step;
}

fmi_way fmi_workspace_way(fm_context *context, uint32_t number, const fmi_column *cost, int32_t from, int32_t to) {
    fmi_paths *paths = fmi_workspace_paths(context);
    if (!paths) return (fmi_way){.count = FMI_ERROR};
    int32_t *cells = fmi_workspace_steps(context, number);
    const double length = fmi_path(context, paths, cost, from, to);
    if (length != length) return (fmi_way){.count = FMI_ERROR};
    const uint32_t count = length < 0 ? 0 : fmi_path_step_count(paths, to);
    for (uint32_t left = count; left > 0; to = paths->nodes[to].parent) cells[--left] = to;
    return (fmi_way){length, (int32_t)count};
}
