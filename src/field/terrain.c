#include "field/terrain.h"

#include <assert.h>
#include <math.h>

void fmi_terrain_layout(fmi_terrain *terrain, fmi_arena *arena, uint32_t width, uint32_t height, bool wrap,
                        bool has_rock) {
    assert(width > 0 && height > 0 && (uint64_t)width * height <= UINT32_MAX);
    *terrain = (fmi_terrain){.width = width, .height = height, .wrap = wrap};
    if (!has_rock) return;
    terrain->open = fmi_arena_take(arena, fmi_terrain_cells(terrain), sizeof *terrain->open);
    terrain->floor_before = fmi_arena_take(arena, (uint64_t)height + 1, sizeof *terrain->floor_before);
}

void fmi_terrain_set_rock(fmi_terrain *terrain, const uint8_t *rock) {
    terrain->rock = rock;
    if (!rock) return;
    assert(terrain->open);
    size_t width = terrain->width;
    uint32_t floor_cells = 0;
    for (size_t y = 0; y < terrain->height; y++) {
        int8_t *open = terrain->open + y * width;
        for (size_t x = 0; x < width; x++) {
            bool is_floor = !rock[y * width + x];
            open[x] = is_floor ? -1 : 0;
            floor_cells += is_floor;
        }
        terrain->floor_before[y + 1] = floor_cells;
    }
}

static bool locate_on_axis(double position, uint32_t size, bool wrap, uint32_t *out) {
    if (!(position >= 0 && position < size)) {
        if (!wrap || !isfinite(position)) return false;
        position = fmod(floor(position), size);
        if (position < 0) position += size;
    }
    *out = (uint32_t)position;
    return true;
}

bool fmi_terrain_locate(const fmi_terrain *terrain, double x, double y, uint32_t *column, uint32_t *row) {
    return locate_on_axis(x, terrain->width, terrain->wrap, column) &&
           locate_on_axis(y, terrain->height, terrain->wrap, row);
}

/* The index of the floor cell that has `rank` floor cells before it. */
static size_t find_floor_cell(const fmi_terrain *terrain, uint32_t rank) {
    uint32_t row = 0;
    for (uint32_t past = terrain->height; past - row > 1;) {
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
    uint64_t floor_cells = terrain->rock ? terrain->floor_before[terrain->height] : cells;
    uint32_t rank = (uint32_t)(floor_cells * chunk / chunks);
    return terrain->rock && floor_cells ? find_floor_cell(terrain, rank) : rank;
}
