/* Finds free cells. The answer depends on which cells are free and never on how they came to be, so nothing here is
 * state. */
#include <math.h>
#include <string.h>

#include "world/internal.h"

enum { NEAR_GUESSES = 8 };

static uint32_t leaves(const fm_world *world) { return (world->space.cells + FMI_VACANCY_RUN - 1) / FMI_VACANCY_RUN; }

static uint32_t count_free(const uint8_t *blocked, uint32_t begin, uint32_t end) {
    uint32_t taken = 0;
    for (uint32_t cell = begin; cell < end; cell++) taken += blocked[cell];
    return end - begin - taken;
}

void fmi_vacancies_reset(fm_world *world) {
    uint32_t cells = world->space.cells;
    if (world->blocked != world->rock) {
        if (world->rock) {
            memcpy(world->blocked, world->rock, cells);
        } else {
            memset(world->blocked, 0, cells);
        }
    }
    world->vacancies.count = world->rock ? count_free(world->rock, 0, cells) : cells;
    world->vacancies.built = 0;
}

void fmi_vacancy_tree_add(fm_world *world, int32_t cell, int32_t change) {
    for (uint32_t node = (uint32_t)cell / FMI_VACANCY_RUN + 1, last = leaves(world); node <= last;
         node += node & -node) {
        world->vacancies.tree[node] += (uint32_t)change;
    }
}

static void build_tree(fm_world *world) {
    fmi_lock(world);
    if (!FMI_LOAD(world->vacancies.built)) {
        uint32_t *tree = world->vacancies.tree, last = leaves(world), cells = world->space.cells;
        for (uint32_t node = 1; node <= last; node++) {
            uint32_t end = node * FMI_VACANCY_RUN;
            tree[node] = count_free(world->blocked, end - FMI_VACANCY_RUN, end < cells ? end : cells);
        }
        for (uint32_t node = 1; node <= last; node++) {
            if (node + (node & -node) <= last) tree[node + (node & -node)] += tree[node];
        }
        FMI_STORE(world->vacancies.built, 1);
    }
    fmi_unlock(world);
}

static int32_t nth_vacancy(fm_world *world, uint32_t n) {
    if (!FMI_LOAD(world->vacancies.built)) build_tree(world);
    uint32_t leaf = 0, last = leaves(world);
    for (uint32_t step = 1u << (31 - __builtin_clz(last)); step; step /= 2) {
        if (leaf + step > last || world->vacancies.tree[leaf + step] > n) continue;
        leaf += step;
        n -= world->vacancies.tree[leaf];
    }
    const uint8_t *at = memchr(world->blocked + leaf * FMI_VACANCY_RUN, 0, FMI_VACANCY_RUN);
    for (; n; n--) at = memchr(at + 1, 0, FMI_VACANCY_RUN);
    return (int32_t)(at - world->blocked);
}

int32_t fmi_random_empty(fm_context *context) {
    fm_world *world = context->world;
    const uint32_t cells = world->space.cells, vacant = world->vacancies.count;
    const uint8_t *blocked = world->blocked;
    if (!blocked) return (int32_t)fmi_below(fmi_draw(context), cells);
    if (vacant == 0) return FM_NONE;
    if (!fmi_worth_guessing(vacant, cells)) return nth_vacancy(world, fmi_choose(context, vacant));
    for (;;) {
        int32_t found = FM_NONE;
        for (int i = 0; i < FMI_GUESSES; i++) found = fmi_guess(blocked, cells, fmi_draw(context), found);
        if (found != FM_NONE) return found;
    }
}

typedef struct area {
    const fm_world *world;
    int64_t x, y, left, top, width, height; /* the offsets in reach, each cell once */
    fmi_metric metric;
    double limit;
} area;

static void reach(int64_t at, int64_t size, bool wrap, double radius, int64_t *first, int64_t *count) {
    int64_t back = (int64_t)fmin(radius, (double)(wrap ? (size - 1) / 2 : at));
    int64_t on = (int64_t)fmin(radius, (double)(wrap ? size / 2 : size - 1 - at));
    *first = -back;
    *count = back + on + 1;
}

static int32_t free_cell(const area *a, int64_t n) {
    int64_t dx = a->left + n % a->width, dy = a->top + n / a->width;
    if (fmi_gauge(a->metric, (double)dx, (double)dy) > a->limit) return FM_NONE;
    int32_t cell = fmi_cell_at(a->world->space, (double)(a->x + dx), (double)(a->y + dy));
    return a->world->blocked && a->world->blocked[cell] ? FM_NONE : cell;
}

int32_t fmi_random_empty_near(fm_context *context, const fmi_kind *kind, int32_t slot, double radius, bool manhattan) {
    if (!(radius >= 0)) return fmi_bad_radius(context, radius);
    const fmi_space space = context->world->space;
    area a = {.world = context->world, .x = (int64_t)fmi_x(kind, slot), .y = (int64_t)fmi_y(kind, slot)};
    a.metric = fmi_metric_of(kind, manhattan);
    a.limit = fmi_gauge(a.metric, radius, 0);
    reach(a.x, space.width, space.wrap, radius, &a.left, &a.width);
    reach(a.y, space.height, space.wrap, radius, &a.top, &a.height);
    const int64_t size = a.width * a.height;
    for (int i = 0; i < NEAR_GUESSES; i++) {
        int32_t cell = free_cell(&a, fmi_choose(context, (uint32_t)size));
        if (cell != FM_NONE) return cell;
    }
    uint32_t vacant = 0;
    for (int64_t n = 0; n < size; n++) vacant += free_cell(&a, n) != FM_NONE;
    uint32_t chosen = fmi_choose(context, vacant);
    for (int64_t n = 0; n < size; n++) {
        int32_t cell = free_cell(&a, n);
        if (cell != FM_NONE && chosen-- == 0) return cell;
    }
    return FM_NONE;
}
