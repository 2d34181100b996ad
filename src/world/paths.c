#include "world/paths.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "world/internal.h"

enum { STRAIGHT = 4, DIRECTIONS = 8 };

/* Diagonal STRAIGHT + i passes between straight steps i and i + 1. Ties go to the earlier direction. */
static const int8_t DX[DIRECTIONS] = {1, 0, -1, 0, 1, -1, -1, 1};
static const int8_t DY[DIRECTIONS] = {0, 1, 0, -1, 1, 1, -1, -1};

FMI_INLINE bool is_rock(const fm_world *world, int32_t cell) { return world->rock && world->rock[cell]; }

FMI_INLINE int32_t floor_at(const fm_world *world, int32_t x, int32_t y) {
    const fmi_space space = world->space;
    if (x < 0 || x >= space.width || y < 0 || y >= space.height) {
        if (!space.wrap) return FM_NONE;
        x = x < 0 ? space.width - 1 : x == space.width ? 0 : x;
        y = y < 0 ? space.height - 1 : y == space.height ? 0 : y;
    }
    return is_rock(world, y * space.width + x) ? FM_NONE : y * space.width + x;
}

/* The cell that each step from here leads to, or FM_NONE. */
FMI_INLINE void list_steps(const fm_world *world, int32_t cell, int32_t next[DIRECTIONS]) {
    const int32_t y = cell / world->space.width, x = cell - y * world->space.width;
    for (int i = 0; i < DIRECTIONS; i++) {
        const bool open = i < STRAIGHT || (next[i - STRAIGHT] != FM_NONE && next[(i + 1) % STRAIGHT] != FM_NONE);
        next[i] = open ? floor_at(world, x + DX[i], y + DY[i]) : FM_NONE;
    }
}

FMI_INLINE double length(double straight, double diagonal) { return straight + diagonal * M_SQRT2; }

/* Among equals the one that has come farthest goes first, which crosses open ground without fanning out. */
FMI_INLINE bool precedes(fmi_path_entry a, fmi_path_entry b) {
    return a.estimate < b.estimate || (a.estimate == b.estimate && a.steps > b.steps);
}

FMI_INLINE void put(fmi_paths *paths, uint32_t place, fmi_path_entry entry) {
    paths->heap[place] = entry;
    paths->nodes[entry.cell].place = place;
}

static void lift(fmi_paths *paths, uint32_t place, fmi_path_entry entry) {
    for (; place > 0 && precedes(entry, paths->heap[(place - 1) / 2]); place = (place - 1) / 2) {
        put(paths, place, paths->heap[(place - 1) / 2]);
    }
    put(paths, place, entry);
}

static int32_t take_first(fmi_paths *paths) {
    const int32_t first = paths->heap[0].cell;
    const fmi_path_entry last = paths->heap[--paths->waiting];
    uint32_t place = 0;
    for (uint32_t child = 1; child < paths->waiting; place = child, child = 2 * child + 1) {
        child += child + 1 < paths->waiting && precedes(paths->heap[child + 1], paths->heap[child]);
        if (!precedes(paths->heap[child], last)) break;
        put(paths, place, paths->heap[child]);
    }
    put(paths, place, last);
    paths->nodes[first].place = UINT32_MAX;
    return first;
}

FMI_INLINE int32_t gap(int32_t a, int32_t b, int32_t size, bool wrap) {
    const int32_t direct = abs(a - b);
    return wrap && size - direct < direct ? size - direct : direct;
}

/* Records a way to a cell unless one as short is known. `target` is FM_NONE in a search of everything. */
FMI_INLINE void reach(fmi_space space, fmi_paths *paths, int32_t cell, fmi_path_node way, int32_t target) {
    fmi_path_node *node = &paths->nodes[cell];
    const bool known = node->search == paths->search;
    if (known &&
        (node->place == UINT32_MAX || length(node->straight, node->diagonal) <= length(way.straight, way.diagonal))) {
        return;
    }
    double straight = way.straight, diagonal = way.diagonal;
    if (target != FM_NONE) {
        const int32_t across = gap(cell % space.width, target % space.width, space.width, space.wrap);
        const int32_t down = gap(cell / space.width, target / space.width, space.height, space.wrap);
        straight += abs(across - down);
        diagonal += across < down ? across : down;
    }
    const uint32_t place = known ? node->place : paths->waiting++;
    *node = way;
    lift(paths, place, (fmi_path_entry){length(straight, diagonal), way.straight + way.diagonal, cell});
}

/* A*, or Dijkstra's search without a target. */
FMI_INLINE bool explore(const fm_world *world, fmi_paths *paths, int32_t target) {
    while (paths->waiting > 0) {
        const int32_t cell = take_first(paths);
        if (cell == target) return true;
        const fmi_path_node here = paths->nodes[cell];
        int32_t next[DIRECTIONS];
        list_steps(world, cell, next);
        for (int i = 0; i < DIRECTIONS; i++) {
            const fmi_path_node way = {here.search, here.straight + (i < STRAIGHT), here.diagonal + (i >= STRAIGHT),
                                       cell, 0};
            if (next[i] != FM_NONE) reach(world->space, paths, next[i], way, target);
        }
    }
    return false;
}

void fmi_distances_begin(const fm_world *world, fmi_paths *paths) {
    paths->waiting = 0;
    if (++paths->search != 0) return;
    memset(paths->nodes, 0, world->space.cells * sizeof *paths->nodes);
    paths->search = 1;
}

void fmi_distances_goal(const fm_world *world, fmi_paths *paths, int32_t cell) {
    const fmi_path_node way = {.search = paths->search, .parent = FM_NONE};
    if (!is_rock(world, cell)) reach(world->space, paths, cell, way, FM_NONE);
}

void fmi_distances_fill(const fm_world *world, fmi_paths *paths, fmi_column *column) {
    explore(world, paths, FM_NONE);
    for (uint32_t cell = 0; cell < world->space.cells; cell++) {
        const fmi_path_node node = paths->nodes[cell];
        const double distance = node.search == paths->search ? length(node.straight, node.diagonal) : INFINITY;
        fmi_store(column->data, column->type, (int32_t)cell, distance);
    }
}

double fmi_path_find(const fm_world *world, fmi_paths *paths, int32_t from, int32_t to) {
    if (is_rock(world, to)) return -1;
    fmi_distances_begin(world, paths);
    fmi_distances_goal(world, paths, from);
    return explore(world, paths, to) ? length(paths->nodes[to].straight, paths->nodes[to].diagonal) : -1;
}

int32_t fmi_downhill(fm_context *context, const fmi_column *column, double x, double y) {
    if (FMI_UNLIKELY(!fmi_finite(x) || !fmi_finite(y))) {
        return FMI_RAISE(context, FM_INVALID, "a position must be two finite numbers, got %s and %s", FMI_SHOWN(x),
                         FMI_SHOWN(y));
    }
    const int32_t cell = fmi_cell_at(context->world->space, x, y);
    if (cell == FM_NONE) return FMI_STAY;
    int32_t next[DIRECTIONS], best = FMI_STAY;
    list_steps(context->world, cell, next);
    const double here = fmi_load(column->seen, column->type, cell);
    double least = INFINITY;
    for (int i = 0; i < DIRECTIONS; i++) {
        if (next[i] == FM_NONE) continue;
        const double there = fmi_load(column->seen, column->type, next[i]);
        const double total = there + (i < STRAIGHT ? 1 : M_SQRT2);
        if (there < here && total < least) {
            least = total;
            best = (DY[i] + 1) * 3 + DX[i] + 1;
        }
    }
    return best;
}
