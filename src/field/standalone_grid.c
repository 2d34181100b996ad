#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "field/standalone.h"
#include "os/memory.h"

static fm_status check_desc(const fm_grid_desc *desc, fm_error *error) {
    if (desc->width < 1 || desc->width > FM_GRID_MAX_SIDE) {
        return fmi_fail(error, FM_INVALID, "width must be 1..%d, got %u", FM_GRID_MAX_SIDE, desc->width);
    }
    if (desc->height < 1 || desc->height > FM_GRID_MAX_SIDE) {
        return fmi_fail(error, FM_INVALID, "height must be 1..%d, got %u", FM_GRID_MAX_SIDE, desc->height);
    }
    if (!isfinite(desc->origin_x) || !isfinite(desc->origin_y)) {
        return fmi_fail(error, FM_INVALID, "the origin must be finite, got (%s, %s)", FMI_SHOWN(desc->origin_x),
                        FMI_SHOWN(desc->origin_y));
    }
    if (!isfinite(desc->cell_size) || desc->cell_size < 0) {
        return fmi_fail(error, FM_INVALID, "cell_size must be finite and above 0, got %s", FMI_SHOWN(desc->cell_size));
    }
    return FM_OK;
}

fm_status fmi_grid_reserve(const fm_grid *grid, fmi_arena *arena, fm_error *error) {
    uint64_t needed = arena->used, limit = fmi_memory_limit();
    if (arena != &grid->arena) needed += grid->arena.size;
    for (const fm_field *field = grid->fields; field; field = field->sibling) needed += field->arena.size;
    if (needed <= limit) return fmi_arena_open(arena, error);
    return fmi_fail(error, FM_MEMORY, "a %u x %u grid and its fields need %s, but there is only %s of memory",
                    grid->terrain.width, grid->terrain.height, fmi_format_size((double)needed).text,
                    fmi_format_size((double)limit).text);
}

static void lay_out(fm_grid *grid, const fm_grid_desc *desc) {
    fmi_terrain_layout(&grid->terrain, &grid->arena,
                       (fmi_terrain){.width = desc->width, .height = desc->height, .wrap = desc->wrap}, true);
    grid->rock = fmi_arena_take(&grid->arena, fmi_terrain_cells(&grid->terrain), 1);
}

fm_status fm_grid_create(const fm_grid_desc *desc, fm_grid **out, fm_error *error) {
    *out = NULL;
    fm_status status = check_desc(desc, error);
    if (status != FM_OK) return status;
    fm_grid *grid = calloc(1, sizeof *grid);
    if (!grid) return fmi_fail(error, FM_MEMORY, "no memory for a grid");
    lay_out(grid, desc);
    status = fmi_grid_reserve(grid, &grid->arena, error);
    if (status != FM_OK) {
        free(grid);
        return status;
    }
    lay_out(grid, desc);
    grid->origin_x = desc->origin_x;
    grid->origin_y = desc->origin_y;
    grid->cell_size = desc->cell_size == 0 ? 1 : desc->cell_size;
    *out = grid;
    return FM_OK;
}

void fmi_grid_free_if_unused(fm_grid *grid) {
    if (!grid->given_up || grid->fields) return;
    fmi_arena_close(&grid->arena);
    free(grid);
}

void fm_grid_destroy(fm_grid *grid) {
    if (!grid) return;
    grid->given_up = true;
    fmi_grid_free_if_unused(grid);
}

void fm_grid_set_rock(fm_grid *grid, const uint8_t *rock) {
    size_t cells = fmi_terrain_cells(&grid->terrain);
    for (size_t cell = 0; cell < cells; cell++) grid->rock[cell] = rock && rock[cell];
    fmi_terrain_set_rock(&grid->terrain, rock ? grid->rock : NULL);
    for (fm_field *field = grid->fields; field; field = field->sibling) {
        field->progress = 0;
        size_t components = field->cells.components;
        for (size_t cell = 0; cell < cells; cell++) {
            if (grid->rock[cell]) memset(field->cells.values + cell * components, 0, components * sizeof(float));
        }
    }
}

const uint8_t *fm_grid_rock(const fm_grid *grid) { return grid->rock; }

bool fm_grid_cell(const fm_grid *grid, double x, double y, uint32_t *column, uint32_t *row) {
    fm_vector at = fmi_grid_to_cells(grid, x, y);
    fmi_field_spot spot;
    if (!fmi_terrain_locate(&grid->terrain, at.x, at.y, 0, &spot)) return false;
    *column = spot.x;
    *row = spot.y;
    return true;
}

void fm_grid_centre(const fm_grid *grid, uint32_t column, uint32_t row, fm_vector *out) {
    *out =
        (fm_vector){grid->origin_x + (column + 0.5) * grid->cell_size, grid->origin_y + (row + 0.5) * grid->cell_size};
}

static bool cover_axis(double from, double to, uint32_t size, uint32_t *first, uint32_t *count) {
    if (!(from < size && to >= 0)) return false;
    *first = from > 0 ? (uint32_t)from : 0;
    *count = (to < size ? (uint32_t)to + 1 : size) - *first;
    return true;
}

void fm_grid_cover(const fm_grid *grid, double x0, double y0, double x1, double y1, fm_cell_box *out) {
    fm_vector from = fmi_grid_to_cells(grid, x0, y0), to = fmi_grid_to_cells(grid, x1, y1);
    fm_cell_box box;
    bool any = x0 <= x1 && y0 <= y1 && cover_axis(from.x, to.x, grid->terrain.width, &box.x, &box.width) &&
               cover_axis(from.y, to.y, grid->terrain.height, &box.y, &box.height);
    *out = any ? box : (fm_cell_box){0};
}

fm_status fm_grid_chunk(const fm_grid *grid, uint32_t chunk, uint32_t chunks, size_t *begin, size_t *end,
                        fm_error *error) {
    if (chunk >= chunks) {
        return fmi_fail(error, FM_INVALID, "there is no chunk %u of %u; chunks are counted from 0", chunk, chunks);
    }
    *begin = fmi_terrain_chunk_start(&grid->terrain, chunk, chunks);
    *end = fmi_terrain_chunk_start(&grid->terrain, chunk + 1, chunks);
    return FM_OK;
}
