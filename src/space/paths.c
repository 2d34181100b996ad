#include "space/paths.h"

#include <math.h>
#include <string.h>

#include "base/maths_portable.h"
#include "space/steps.h"

FMI_INLINE bool is_rock(const fmi_paths *paths, int32_t cell) { return paths->rock && paths->rock[cell]; }

/* Calls a function with a copy of the space whose sort the compiler knows, so that each has a loop of its own. */
FMI_INLINE fmi_space known_as(fmi_space space, fmi_cell_shape shape, bool deep) {
    space.shape = shape;
    space.depth = deep ? space.depth : 0;
    if (deep && !space.depth) __builtin_unreachable();
    return space;
}
#define BY_SORT(function, space, ...)                                                                                  \
    ((space).shape == FMI_HEXAGONS ? function(known_as(space, FMI_HEXAGONS, false), __VA_ARGS__)                       \
     : (space).depth               ? function(known_as(space, FMI_SQUARES, true), __VA_ARGS__)                         \
                                   : function(known_as(space, FMI_SQUARES, false), __VA_ARGS__))

FMI_INLINE fmi_steps steps_to(fmi_space space, const fmi_paths *paths, int32_t cell) {
    return (fmi_steps){paths->nodes[cell].straight, paths->nodes[cell].diagonal, space.depth ? paths->skews[cell] : 0};
}

FMI_INLINE fmi_steps plus(fmi_steps a, fmi_steps b) {
    return (fmi_steps){a.straight + b.straight, a.diagonal + b.diagonal, a.skew + b.skew};
}

FMI_INLINE double length(fmi_space space, fmi_steps way) {
    return fmi_steps_length(space, way.straight, way.diagonal, way.skew);
}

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

/* Records a way to a cell unless one as short is known. `target` is FM_NONE in a search of everything. */
FMI_INLINE void reach(fmi_space space, fmi_paths *paths, int32_t cell, int32_t parent, fmi_steps way, int32_t target) {
    fmi_path_node *node = &paths->nodes[cell];
    const bool known = node->search == paths->search;
    if (known && (node->place == UINT32_MAX || length(space, steps_to(space, paths, cell)) <= length(space, way)))
        return;
    const double estimate = length(space, target == FM_NONE ? way : plus(way, fmi_fewest_steps(space, cell, target)));
    const uint32_t place = known ? node->place : paths->waiting++;
    *node = (fmi_path_node){paths->search, way.straight, way.diagonal, parent, 0};
    if (space.depth) paths->skews[cell] = way.skew;
    lift(paths, place, (fmi_path_entry){estimate, way.straight + way.diagonal + way.skew, cell});
}

/* A*, or Dijkstra's search without a target. */
FMI_INLINE bool explore(fmi_space space, fmi_paths *paths, int32_t target) {
    while (paths->waiting > 0) {
        const int32_t cell = take_first(paths);
        if (cell == target) return true;
        const fmi_steps here = steps_to(space, paths, cell);
        int32_t next[FMI_MOST_DIRECTIONS];
        fmi_list_steps(space, paths->rock, cell, next);
#pragma GCC unroll 8
        for (int i = 0; i < fmi_directions(space); i++) {
            if (next[i] != FM_NONE) reach(space, paths, next[i], cell, plus(here, fmi_step_of(space, i)), target);
        }
    }
    return false;
}

FMI_INLINE double step_length(fmi_space space, int direction) { return length(space, fmi_step_of(space, direction)); }

/* Where the cost will not do, this notes the cell and gives infinity. */
FMI_INLINE double cost_of(fmi_costs *costs, int32_t cell) {
    const double cost = fmi_load(costs->values, costs->type, cell);
    if (cost > 0) return cost;
    if (costs->bad_cell == FM_NONE) costs->bad_cell = cell;
    return INFINITY;
}

/* A goal's counts are 0, which is also a total of 0. */
FMI_INLINE double total_of(fmi_path_node way) { return fmi_from_bits((uint64_t)way.diagonal << 32 | way.straight); }

/* As `reach`, by cost. Among equals the lower cell goes first, so a path owes nothing to the layout of the heap. */
FMI_INLINE void reach_for(fmi_paths *paths, int32_t cell, int32_t parent, double total) {
    fmi_path_node *node = &paths->nodes[cell];
    const bool known = node->search == paths->search;
    if (known ? total_of(*node) <= total : total == INFINITY) return;
    const uint32_t place = known ? node->place : paths->waiting++;
    const uint64_t bits = fmi_to_bits(total);
    *node = (fmi_path_node){paths->search, (uint32_t)bits, (uint32_t)(bits >> 32), parent, 0};
    lift(paths, place, (fmi_path_entry){total, UINT32_MAX - (uint32_t)cell, cell});
}

/* Dijkstra's search, back from the goals, so a step pays for the cell that the search leaves. It has no estimate of
 * what remains, since that would need the least cost of all the cells. `start` is FM_NONE in a search of everything. */
FMI_INLINE bool explore_by_cost(fmi_space space, fmi_paths *paths, fmi_costs *costs, int32_t start) {
    while (paths->waiting > 0 && costs->bad_cell == FM_NONE) {
        const int32_t cell = take_first(paths);
        if (cell == start) return true;
        const double total = total_of(paths->nodes[cell]), cost = cost_of(costs, cell);
        int32_t next[FMI_MOST_DIRECTIONS];
        fmi_list_steps(space, paths->rock, cell, next);
#pragma GCC unroll 8
        for (int i = 0; i < fmi_directions(space); i++) {
            if (next[i] != FM_NONE) reach_for(paths, next[i], cell, total + step_length(space, i) * cost);
        }
    }
    return false;
}

static bool search_by_cost(fmi_paths *paths, fmi_costs *costs, int32_t start) {
    return BY_SORT(explore_by_cost, paths->space, paths, costs, start);
}

void fmi_distances_begin(fmi_paths *paths) {
    paths->waiting = 0;
    if (++paths->search != 0) return;
    memset(paths->nodes, 0, paths->space.cells * sizeof *paths->nodes);
    paths->search = 1;
}

void fmi_distances_goal(fmi_paths *paths, int32_t cell) {
    if (!is_rock(paths, cell)) reach(paths->space, paths, cell, FM_NONE, (fmi_steps){0}, FM_NONE);
}

void fmi_distances_write(fmi_paths *paths, fmi_costs *costs, void *values, int type) {
    const bool by_cost = costs->values;
    if (by_cost) {
        search_by_cost(paths, costs, FM_NONE);
        if (costs->bad_cell != FM_NONE) return;
    } else {
        BY_SORT(explore, paths->space, paths, FM_NONE);
    }
    for (uint32_t cell = 0; cell < paths->space.cells; cell++) {
        const fmi_path_node node = paths->nodes[cell];
        const double distance = node.search != paths->search ? INFINITY
                                : by_cost                    ? total_of(node)
                                          : length(paths->space, steps_to(paths->space, paths, (int32_t)cell));
        fmi_store(values, type, (int32_t)cell, distance);
    }
}

double fmi_path_find(fmi_paths *paths, int32_t from, int32_t to) {
    if (is_rock(paths, to)) return -1;
    fmi_distances_begin(paths);
    fmi_distances_goal(paths, from);
    return BY_SORT(explore, paths->space, paths, to) ? length(paths->space, steps_to(paths->space, paths, to)) : -1;
}

uint32_t fmi_path_step_count(const fmi_paths *paths, int32_t to) {
    const fmi_steps way = steps_to(paths->space, paths, to);
    return way.straight + way.diagonal + way.skew;
}

double fmi_path_find_cheapest(fmi_paths *paths, fmi_costs *costs, int32_t from, int32_t to) {
    if (is_rock(paths, from)) return -1;
    fmi_distances_begin(paths);
    fmi_distances_goal(paths, to);
    if (!search_by_cost(paths, costs, from)) return -1;
    const double total = total_of(paths->nodes[from]);
    /* The parents lead to the goal, so turn them round. */
    uint32_t steps = 0;
    for (int32_t cell = from, previous = FM_NONE; cell != FM_NONE; steps++) {
        const int32_t next = paths->nodes[cell].parent;
        paths->nodes[cell] = (fmi_path_node){.search = paths->search, .straight = steps, .parent = previous};
        if (paths->skews) paths->skews[cell] = 0;
        previous = cell;
        cell = next;
    }
    return total;
}

FMI_INLINE int32_t steepest_step(fmi_space space, const uint8_t *rock, fmi_costs *costs, const void *values, int type,
                                 int32_t cell) {
    int32_t next[FMI_MOST_DIRECTIONS], best = FM_NONE;
    fmi_list_steps(space, rock, cell, next);
    const double here = fmi_load(values, type, cell);
    double least = INFINITY;
#pragma GCC unroll 8
    for (int i = 0; i < fmi_directions(space); i++) {
        if (next[i] == FM_NONE) continue;
        const double there = fmi_load(values, type, next[i]);
        const double total = there + step_length(space, i) * (costs && there < here ? cost_of(costs, next[i]) : 1);
        if (there < here && total < least) {
            least = total;
            best = i;
        }
    }
    const fmi_offsets to = best == FM_NONE ? (fmi_offsets){0} : fmi_step_offsets(space, fmi_cell_y(space, cell), best);
    return fmi_offsets_number(to.x, to.y, to.z);
}

int32_t fmi_steepest_step(fmi_space space, const uint8_t *rock, fmi_costs *costs, const void *values, int type,
                          int32_t cell) {
    return costs->values ? BY_SORT(steepest_step, space, rock, costs, values, type, cell)
                         : BY_SORT(steepest_step, space, rock, NULL, values, type, cell);
}
