#include "field/terrain.h"

#include <assert.h>
#include <math.h>

void fmi_terrain_layout(fmi_terrain *terrain, fmi_arena *arena, fmi_terrain outline, bool has_rock) {
    *terrain = outline;
    assert(outline.width > 0 && outline.height > 0 && fmi_terrain_cells(terrain) <= UINT32_MAX);
    if (!has_rock) return;
    terrain->open = fmi_arena_take(arena, fmi_terrain_cells(terrain), sizeof *terrain->open);
    terrain->floor_before =
        fmi_arena_take(arena, (uint64_t)fmi_terrain_rows(terrain) + 1, sizeof *terrain->floor_before);
}

void fmi_terrain_set_rock(fmi_terrain *terrain, const uint8_t *rock) {
    terrain->rock = rock;
    if (!rock) return;
    assert(terrain->open);
    size_t width = terrain->width;
    uint32_t floor_cells = 0;
    for (size_t y = 0; y < fmi_terrain_rows(terrain); y++) {
        int8_t *open = terrain->open + y * width;
        for (size_t x = 0; x < width; x++) {
            bool is_floor = !rock[y * width + x];
            open[x] = is_floor ? -1 : 0;
            floor_cells += is_floor;
        }
        terrain->floor_before[y + 1] = floor_cells;
    }
}

bool fmi_axis_wrap(double position, uint32_t size, uint32_t *out) {
    if (!isfinite(position)) return false;
    position = fmod(floor(position), size);
    *out = (uint32_t)(position < 0 ? position + size : position);
    return true;
}

/* The index of the floor cell that has `rank` floor cells before it. */
static size_t find_floor_cell(const fmi_terrain *terrain, uint32_t rank) {
    uint32_t row = 0;
    for (uint32_t past = fmi_terrain_rows(terrain); past - row > 1;) {
        uint32_t middle = row + (past - row) / 2;
        if (terrain->floor_before[middle] <= rank) {
            row = middle;
        } else {
            past = middle;
        }
    }
    size_t cell = (size_t)row * terrain->width;
    for (uint32_t seen = terrain->floor_before[row];; cell++) {
        if (terrain->open[cell] && seen++ == rank) return cell;
    }
}

size_t fmi_terrain_chunk_start(const fmi_terrain *terrain, uint32_t chunk, uint32_t chunks) {
    assert(chunks > 0 && chunk <= chunks);
    size_t cells = fmi_terrain_cells(terrain);
    if (chunk == 0) return 0;
    if (chunk == chunks) return cells;
    uint64_t floor_cells = terrain->rock ? terrain->floor_before[fmi_terrain_rows(terrain)] : cells;
    uint32_t rank = (uint32_t)(floor_cells * chunk / chunks);
    return terrain->rock && floor_cells ? find_floor_cell(terrain, rank) : rank;
}
