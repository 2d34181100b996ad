/* Resolution as the manual tells it: one source at a time, by rank, on plain structs. */
#ifndef FORMIC_SPEC_RESOLVE_REFERENCE_H
#define FORMIC_SPEC_RESOLVE_REFERENCE_H

#include <math.h>
#include <stdlib.h>

#include "dice.h"

enum { KINDS = 2, MOST_STEPS = 4, MOST_IDS = 40000, MOST_CELLS = 128 * 128 };

typedef enum verb { SET, ADD, DIG, MOVE, MOVE_TO, SPAWN, HOP, KILL, SHOVE, DIE, WRITE, VERBS } verb;
static const int GROUP[VERBS] = {
    [WRITE] = 0, [SET] = 1, [ADD] = 1,  [DIG] = 1,   [MOVE] = 2, [MOVE_TO] = 2,
    [SPAWN] = 2, [HOP] = 2, [KILL] = 3, [SHOVE] = 3, [DIE] = 4,
};

typedef struct step {
    verb verb;
    int kind, cell, target, number; /* `target` is an id */
    double x, y;
} step;

typedef struct being {
    int kind, tag, step_count;
    bool alive, refused;
    double x, y;
    step steps[MOST_STEPS];
} being;

typedef struct reference {
    int width, height, next_id;
    bool wrap, rock, solid[KINDS], continuous[KINDS];
    bool taken[MOST_CELLS];
    int cells[MOST_CELLS];
    being beings[MOST_IDS]; /* by id */
} reference;

/* What the actions do to a number. The order of two calls shows in the result. */
static inline int stir(int value, int by) { return (value * 3 + by) % 1009; }

static inline double confine(const reference *r, int kind, double at, int size) {
    if (r->wrap) return at - size * floor(at / size);
    return at < 0 ? 0 : at < size ? at : r->continuous[kind] ? nextafter(size, 0) : size - 1;
}

static inline bool may_enter(const reference *r, int kind, double x, double y) {
    if (r->rock && scattered_rock((int)x, (int)y, NULL)) return false;
    return !r->solid[kind] || !r->taken[(int)y * r->width + (int)x];
}

static inline void mark(reference *r, const being *b, bool taken) {
    if (b->alive && r->solid[b->kind]) r->taken[(int)b->y * r->width + (int)b->x] = taken;
}

static inline bool go(reference *r, being *b, double x, double y) {
    x = confine(r, b->kind, x, r->width);
    y = confine(r, b->kind, y, r->height);
    mark(r, b, false);
    const bool moves = b->alive && may_enter(r, b->kind, x, y);
    if (moves) {
        b->x = x;
        b->y = y;
    }
    mark(r, b, true);
    return moves;
}

static inline bool end_life(reference *r, being *b) {
    const bool lived = b->alive;
    mark(r, b, false);
    b->alive = false;
    return lived;
}

static inline bool bear(reference *r, const step *s) {
    if (!may_enter(r, s->kind, s->x, s->y)) return false;
    being *young = &r->beings[r->next_id++];
    *young = (being){.kind = s->kind, .tag = s->number, .alive = true, .x = s->x, .y = s->y};
    mark(r, young, true);
    return true;
}

/* The users' actions. Each changes things first and may refuse afterwards. */
static inline bool apply(reference *r, being *source, being *target, const step *s) {
    source->tag = stir(source->tag, s->verb == DIG ? r->cells[s->cell] : target->tag);
    if (s->verb == DIG) {
        r->cells[s->cell] = stir(r->cells[s->cell], s->number);
    } else {
        const double x = target->x, y = target->y;
        target->tag = stir(target->tag, s->number);
        if (target->tag % 5 == 0) end_life(r, target);
        go(r, target, x + 1, y);
        if (s->verb == SHOVE) go(r, source, floor(x), floor(y));
    }
    return source->tag % 3 != 0;
}

static inline bool apply_or_undo(reference *r, being *source, being *target, const step *s) {
    const being source_before = *source, target_before = *target;
    const int cell_before = r->cells[s->cell];
    if (!target->alive) return false;
    if (apply(r, source, target, s)) return true;
    end_life(r, source);
    end_life(r, target);
    *source = source_before;
    *target = target_before;
    mark(r, source, true);
    mark(r, target, true);
    r->cells[s->cell] = cell_before;
    return false;
}

static inline bool take_step(reference *r, being *b, const step *s) {
    if (!b->alive) return false;
    switch (s->verb) {
    case WRITE: b->tag = s->number; return true;
    case SET: r->cells[s->cell] = s->number; return true;
    case ADD: r->cells[s->cell] += s->number; return true;
    case MOVE: return go(r, b, b->x + s->x, b->y + s->y);
    case MOVE_TO: return go(r, b, s->x, s->y);
    case SPAWN: return bear(r, s);
    case KILL: return end_life(r, &r->beings[s->target]);
    case DIE: return end_life(r, b);
    default: return apply_or_undo(r, b, s->verb == SHOVE ? &r->beings[s->target] : b, s);
    }
}

typedef struct ranked {
    uint64_t rank;
    int id;
} ranked;

static inline int by_rank(const void *a, const void *b) {
    const uint64_t first = ((const ranked *)a)->rank, second = ((const ranked *)b)->rank;
    return (first > second) - (first < second);
}

static inline void resolve(reference *r, uint64_t seed, uint64_t tick) {
    static ranked turns[MOST_IDS];
    const int count = r->next_id;
    const uint64_t key = fmi_random_key(seed, tick, 0, FMI_FOR_RANKS);
    for (int id = 0; id < count; id++) turns[id] = (ranked){fmi_mix(key + id * FMI_STEP_OWNER), id};
    qsort(turns, count, sizeof *turns, by_rank);
    for (int group = 0; group <= GROUP[DIE]; group++) {
        for (int turn = 0; turn < count; turn++) {
            being *b = &r->beings[turns[turn].id];
            for (const step *s = b->steps; s < b->steps + b->step_count; s++) {
                if (GROUP[s->verb] == group && !take_step(r, b, s)) b->refused = true;
            }
        }
    }
}

#endif
