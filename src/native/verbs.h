/* The verbs that translated code calls. Each does the common case in line, where the constants of the model fold in,
 * and leaves anything else to the core, so that the two cannot disagree. */
#ifndef FORMIC_NATIVE_VERBS_H
#define FORMIC_NATIVE_VERBS_H

#include "live/outbox.h"
#include "native/numbers.h"
#include "world/actions.h"
#include "world/paths.h"

enum {
    FMN_POLL = 4096,        /* turns between looks at `halt` */
    FMN_FETCH_FROM = 32768, /* a kind this large, and the cells under it, no longer fit the nearest caches */
    FMN_BATCH = 32          /* the turns whose memory is fetched together */
};

#ifdef __clang__
#define FMN_INDEPENDENT
#else
#define FMN_INDEPENDENT _Pragma("GCC ivdep")
#endif

/* A turn under way. It never leaves the translated code, so a compiler keeps it in registers. */
typedef struct fmn_turn {
    fm_context *context;
    fm_world *world;
    const int64_t *ids;
    uint64_t key, draws;
    int32_t source;
} fmn_turn;

/* What is known of a kind when it is compiled. */
typedef struct fmn_traits {
    fmi_space space;
    bool rock, solid, continuous;
    uint64_t mirrors; /* the columns that may have one */
    uint32_t columns;
} fmn_traits;

/* A kind, with the arrays that the compiler need not load again after each write. */
typedef struct fmn_kind {
    fmi_kind *kind;
    uint8_t *flags;
    void *x, *y;
    int64_t *id;
} fmn_kind;

FMI_INLINE fmn_kind fmn_kind_at(const fm_world *world, int32_t number) {
    fmi_kind *kind = &world->kinds[number];
    return (fmn_kind){kind, kind->flags, kind->x, kind->y, kind->id};
}

FMI_INLINE fmn_turn fmn_begin(fm_context *context) {
    return (fmn_turn){context, context->world, context->ids, context->key, context->draws, context->source};
}

FMI_INLINE uint64_t fmn_draw(fmn_turn *turn, bool entity) {
    uint64_t owner = entity ? (uint64_t)turn->ids[turn->source] : (uint64_t)turn->source;
    return fmi_mix(turn->key + owner * FMI_STEP_OWNER + ++turn->draws * FMI_STEP_DRAW);
}

/* The context, brought up to date for a call into the core. If that may draw, pass its result through fmn_drew. */
FMI_INLINE fm_context *fmn_core(const fmn_turn *turn) {
    turn->context->source = turn->source;
    turn->context->draws = turn->draws;
    return turn->context;
}

FMI_INLINE fm_context *fmn_core_at(const fmn_turn *turn, uint32_t top) {
    turn->context->top = top;
    return fmn_core(turn);
}

FMI_INLINE fm_context *fmn_core_from(const fmn_turn *turn, uint32_t site) {
    turn->context->site = site;
    return fmn_core(turn);
}

#define fmn_drew(turn, call)                                                                                           \
    ({                                                                                                                 \
        const __auto_type result = call;                                                                               \
        (turn)->draws = (turn)->context->draws;                                                                        \
        result;                                                                                                        \
    })

/* src/native/failure.c. Both return -1. */
__attribute__((cold)) int32_t fmi_native_fail(fm_context *context, const char *where, const char *message);
__attribute__((cold)) int32_t fmi_native_fail_core(fm_context *context, const char *where);

FMI_INLINE void fmn_carry_mirrors(const fmi_kind *kind, fmn_traits traits, int64_t from, int64_t to) {
    for (uint32_t i = 0; i <= traits.columns; i++) {
        if (i < traits.columns && !(traits.mirrors >> i & 1)) continue;
        const fmi_mirror *mirror = i < traits.columns ? &kind->table.columns[i].mirror : &kind->presence;
        if (!mirror->built) continue;
        uint8_t *cells = mirror->cells;
        cells[to] = cells[from];
        cells[from] = 0;
    }
}

/* A grid entity's move to whole numbers, carried out at once. */
FMI_INLINE int32_t fmn_step(fmn_turn *turn, fmn_kind k, fmn_traits traits, int32_t slot, int64_t to_x, int64_t to_y) {
    const fmi_space space = traits.space;
    const int32_t x = fmi_confine_whole(to_x, space.width, space.wrap),
                  y = fmi_confine_whole(to_y, space.height, space.wrap);
    const int32_t cell = y * space.width + x;
    int32_t *xs = k.x, *ys = k.y;
    uint8_t *barred = traits.solid ? turn->world->blocked : traits.rock ? turn->world->rock : 0;
    if (FMI_UNLIKELY(k.flags[slot] & FMI_DEAD || k.kind->index.valid ||
                     ((traits.solid || traits.rock) && barred[cell]) ||
                     (traits.solid && turn->world->vacancies.built))) {
        return fmi_move_to(fmn_core(turn), k.kind, slot, x, y);
    }
    if (traits.solid) {
        const int32_t from = ys[slot] * space.width + xs[slot];
        barred[from] = 0;
        barred[cell] = 1;
        fmn_carry_mirrors(k.kind, traits, fmi_mirror_place(space, xs[slot], ys[slot]), fmi_mirror_place(space, x, y));
    }
    xs[slot] = x;
    ys[slot] = y;
    return 1;
}

/* A move to or by numbers that are known to be usable, buffered. */
FMI_INLINE int32_t fmn_buffer_move(fmn_turn *turn, fmi_op op, double x, double y) {
    fmi_action *action = fmi_buffer_add(fmn_core(turn), op, 0, 0);
    if (!action) return FMI_ERROR;
    action->x = x;
    action->y = y;
    return 1;
}

/* The death of one that is not solid, at once. False if it has to go through the core. */
FMI_INLINE bool fmn_remove(const fmn_turn *turn, fmn_kind k, int32_t slot) {
    (void)turn;
    if (FMI_UNLIKELY(k.flags[slot] & FMI_DEAD)) return false;
    k.flags[slot] |= FMI_DEAD;
    k.kind->live--;
    fmi_index_follows(&k.kind->index);
    return true;
}

/* The slot of a newborn at a place inside the space, whose fields the caller fills in, or FM_NONE to ask the core. */
FMI_INLINE int32_t fmn_add(fmn_turn *turn, fmn_kind k, fmn_traits traits, double x, double y) {
    fm_world *world = turn->world;
    fmi_kind *kind = k.kind;
    const int32_t cell = (int32_t)y * traits.space.width + (int32_t)x, slot = (int32_t)kind->used;
    if (FMI_UNLIKELY(kind->live == kind->capacity || kind->used == kind->slot_limit || kind->index.valid ||
                     (traits.rock && world->rock[cell]) ||
                     (traits.solid && (world->blocked[cell] || world->vacancies.built || kind->mirrored)))) {
        return FM_NONE;
    }
    kind->used++;
    kind->live++;
    k.id[slot] = world->next_id++;
    if (traits.solid) {
        world->vacancies.count--;
        world->blocked[cell] = 1;
    }
    if (traits.continuous) {
        ((double *)k.x)[slot] = x + 0.0;
        ((double *)k.y)[slot] = y + 0.0;
    } else {
        ((int32_t *)k.x)[slot] = (int32_t)x;
        ((int32_t *)k.y)[slot] = (int32_t)y;
    }
    k.flags[slot] = 0;
    return slot;
}

FMI_INLINE int32_t fmn_random_empty(fmn_turn *turn, bool entity, fmi_space space, bool obstacles) {
    if (!obstacles) return (int32_t)fmi_below(fmn_draw(turn, entity), space.cells);
    if (FMI_UNLIKELY(!fmi_worth_guessing(turn->world->vacancies.count, space.cells))) {
        return fmn_drew(turn, fmi_random_empty(fmn_core(turn)));
    }
    for (const uint8_t *blocked = turn->world->blocked;;) {
        int32_t found = FM_NONE;
        for (int i = 0; i < FMI_GUESSES; i++) found = fmi_guess(blocked, space.cells, fmn_draw(turn, entity), found);
        if (found != FM_NONE) return found;
    }
}

/* Whether a mirror can count the square around a cell; the radius and `value` are known to suit one. */
FMI_INLINE bool fmn_mirror_serves(const fmi_mirror *mirror, fmi_space space, int32_t x, int32_t y, int32_t r) {
    return FMI_LOAD(mirror->built) && (!space.wrap || fmi_square_inside(space, x, y, r));
}

/* As fmi_pick with a radius below 1 and no filter, for two grid kinds, when fmi_index_plain holds. */
FMI_INLINE int32_t fmn_pick_here(fmn_turn *turn, bool entity, fmn_kind k, int32_t x, int32_t y, uint32_t skip,
                                 uint32_t top) {
    const fmi_entries out = turn->context->found;
    const uint32_t count = fmi_list_cell(&k.kind->index, k.flags, x, y, skip, out.slot + top);
    if (count > 1) out.slot[top] = out.slot[top + fmi_below(fmn_draw(turn, entity), count)];
    out.x[top] = out.y[top] = 0;
    return count > 0;
}

/* A user's action, applied at once. */
FMI_INLINE int32_t fmn_apply(fmn_turn *turn, int32_t action, fmi_kind *kind, int32_t slot, int32_t target) {
    const bool done = fmn_drew(turn, fmi_apply(fmn_core(turn), action, kind, slot, target, turn->context->values));
    return turn->context->error.status ? FMI_ERROR : done;
}

FMI_INLINE void fmn_fetch(const void *address) { __builtin_prefetch(address); }

FMI_INLINE void fmn_fetch_rows(const void *cells, int64_t size, int64_t stride, int32_t x, int32_t y, int32_t r) {
    for (int32_t dy = -r; dy <= r; dy++) fmn_fetch((const char *)cells + ((y + dy) * stride + x) * size);
}

FMI_INLINE void fmn_fetch_bin(const fmi_index *index, int32_t x, int32_t y) {
    if (FMI_LOAD(index->valid)) fmn_fetch(index->start + fmi_grid_bin(index, x, y));
}

FMI_INLINE void fmn_fetch_entries(const fmi_index *index, int32_t x, int32_t y) {
    if (FMI_LOAD(index->valid)) fmn_fetch(index->entries.slot + index->start[fmi_grid_bin(index, x, y)]);
}

FMI_INLINE double fmn_sample(fmn_turn *turn, int32_t channel, fmi_space space, double x, double y) {
    const fmi_field *field = &turn->world->fields[channel];
    if (FMI_UNLIKELY(FMI_LOAD(field->stale) || !(x >= 0 && x < space.width && y >= 0 && y < space.height))) {
        return fmi_channel_sample(turn->context, channel, x, y);
    }
    return field->values[(int32_t)y * space.width + (int32_t)x];
}

#endif
