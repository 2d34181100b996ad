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

static bool locate_on_axis(double position, uint32_t size, bool wrap, uint32_t *out) {
    if (!(position >= 0 && position < size)) {
        if (!wrap || !isfinite(position)) return false;
        position = fmod(floor(position), size);
        if (position < 0) position += size;
    }
    *out = (uint32_t)position;
    return true;
}

bool fmi_terrain_locate(const fmi_terrain *terrain, double x, double y, double z, fmi_spot *spot) {
    spot->z = 0;
    return locate_on_axis(x, terrain->width, terrain->wrap, &spot->x) &&
           locate_on_axis(y, terrain->height, terrain->wrap, &spot->y) &&
           (!terrain->depth || locate_on_axis(z, terrain->depth, terrain->wrap, &spot->z));
}

int fmi_terrain_sides(const fmi_terrain *terrain, fmi_spot spot, size_t *cells) {
    const bool wrap = terrain->wrap;
    const uint32_t x = spot.x, y = spot.y, z = spot.z;
    const uint32_t east = fmi_axis_next(x, terrain->width, wrap), west = fmi_axis_previous(x, terrain->width, wrap);
    const uint32_t south = fmi_axis_next(y, terrain->height, wrap), north = fmi_axis_previous(y, terrain->height, wrap);
    cells[0] = fmi_terrain_cell(terrain, (fmi_spot){east, y, z});
    cells[1] = fmi_terrain_cell(terrain, (fmi_spot){west, y, z});
    cells[2] = fmi_terrain_cell(terrain, (fmi_spot){x, south, z});
    cells[3] = fmi_terrain_cell(terrain, (fmi_spot){x, north, z});
    if (fmi_terrain_is_plain(terrain)) return 4;
    if (terrain->depth) {
        cells[4] = fmi_terrain_cell(terrain, (fmi_spot){x, y, fmi_axis_next(z, terrain->depth, wrap)});
        cells[5] = fmi_terrain_cell(terrain, (fmi_spot){x, y, fmi_axis_previous(z, terrain->depth, wrap)});
        return FMI_MOST_SIDES;
    }
    const uint32_t aside = y & 1 ? east : west;
    cells[4] = fmi_terrain_cell(terrain, wrap || (aside != x && south != y) ? (fmi_spot){aside, south, 0} : spot);
    cells[5] = fmi_terrain_cell(terrain, wrap || (aside != x && north != y) ? (fmi_spot){aside, north, 0} : spot);
    return FMI_MOST_SIDES;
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
