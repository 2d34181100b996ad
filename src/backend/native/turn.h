/* What translated code holds while it takes a turn, and how it hands that to the core. */
#ifndef FORMIC_NATIVE_TURN_H
#define FORMIC_NATIVE_TURN_H

#include "backend/native/either.h"
#include "world/actions.h"

enum {
    FMN_POLL = 4096, /* turns between looks at `halt` */
    FMN_BATCH = 32   /* the turns that are fetched, or begun, together */
};

/* A turn under way. It never leaves the translated code, so a compiler keeps it in registers. */
typedef struct fmn_turn {
    fm_context *context;
    fm_world *world;
    const int64_t *ids;
    uint64_t key, draws;
    int64_t first_id;      /* if not 0, the sources' ids count up from it without a gap */
    const uint64_t *drawn; /* the first `ahead` draws of the turn, FMN_BATCH apart */
    uint32_t ahead;
    uint32_t normals; /* which of those begin a normal draw that has been made too: see normals.h */
    int32_t source;
    int32_t held; /* FMI_MOVE or FMI_MOVE_TO, or one of the two below */
    double held_x, held_y, held_z;
    bool held_near; /* far out, the sum of doubles that the core takes is not that of integers */
    int64_t whole_x, whole_y, whole_z;
} fmn_turn;

enum { FMN_BUFFERS, FMN_MAY_HOLD };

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
    void *x, *y, *z;
    int64_t *id;
} fmn_kind;

FMI_INLINE fmn_kind fmn_kind_at(const fm_world *world, int32_t number) {
    fmi_kind *kind = &world->kinds[number];
    return (fmn_kind){kind, kind->flags, kind->x, kind->y, kind->z, kind->id};
}

FMI_INLINE fmn_turn fmn_begin(fm_context *context) {
    return (fmn_turn){.context = context,
                      .world = context->world,
                      .ids = context->ids,
                      .key = context->key,
                      .draws = context->draws,
                      .source = context->source};
}

/* Takes up an entity's turn, in which it has made some draws already. */
FMI_INLINE void fmn_take(fmn_turn *turn, int32_t source, uint64_t draws, const uint64_t *drawn) {
    turn->source = source;
    turn->draws = draws;
    turn->drawn = drawn;
}

/* Saves a turn that has no other reason to visit its row from reading its id there. */
FMI_INLINE void fmn_count_ids(fmn_turn *turn, uint32_t sources) {
    turn->first_id = turn->ids[sources - 1] - turn->ids[0] == sources - 1 ? turn->ids[0] : 0;
}

FMI_INLINE uint64_t fmn_owner(const fmn_turn *turn, bool entity) {
    return !entity || turn->first_id ? turn->first_id + turn->source : turn->ids[turn->source];
}

/* The next draw, which is used up only if `taken`. */
FMI_INLINE uint64_t fmn_draw_if(fmn_turn *turn, bool entity, bool taken) {
    const uint64_t draw = turn->draws;
    turn->draws += taken;
    if (turn->ahead && __builtin_expect(draw < turn->ahead, 1)) return turn->drawn[draw * FMN_BATCH];
    return fmi_mix(turn->key + fmn_owner(turn, entity) * FMI_STEP_OWNER + (draw + 1) * FMI_STEP_DRAW);
}

FMI_INLINE uint64_t fmn_draw(fmn_turn *turn, bool entity) { return fmn_draw_if(turn, entity, true); }

/* What fmn_draw_ahead needs of an entity. */
FMI_INLINE uint64_t fmn_stream(const fmn_turn *turn) {
    uint64_t owner = fmn_owner(turn, true);
#ifdef __x86_64__
    __asm__("" : "+r"(owner)); /* gcc would gather ids into vectors, which is slower than loading each */
#endif
    return owner * FMI_STEP_OWNER;
}

/* The first draws of a batch of turns, in a loop that a compiler vectorises. */
FMI_INLINE void fmn_draw_ahead(const fmn_turn *turn, const uint64_t *restrict streams, uint64_t *restrict drawn) {
    for (uint64_t draw = 0; draw < turn->ahead; draw++) {
        const uint64_t key = turn->key + (draw + 1) * FMI_STEP_DRAW;
        for (uint32_t i = 0; i < FMN_BATCH; i++) drawn[draw * FMN_BATCH + i] = fmi_mix(key + streams[i]);
    }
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

/* A move of one that is not solid gets in nobody's way, and only that entity's own births and actions of the model's
 * can tell when it is made. So a `together` turn holds its move back, and makes it as it ends. It buffers it after all
 * before a birth, an action on a cell or on itself, or a second move. */
FMI_INLINE bool fmn_hold(fmn_turn *turn, fmi_op op, double x, double y, double z) {
    if (turn->held != FMN_MAY_HOLD) return false;
    turn->held = op;
    turn->held_x = x;
    turn->held_y = y;
    turn->held_z = z;
    /* Here a compiler can still see that they were integers, and drops both the tests and the conversions. */
    turn->held_near = x > -0x1p52 && x < 0x1p52 && y > -0x1p52 && y < 0x1p52 && z > -0x1p52 && z < 0x1p52;
    turn->whole_x = turn->held_near ? (int64_t)x : 0;
    turn->whole_y = turn->held_near ? (int64_t)y : 0;
    turn->whole_z = turn->held_near ? (int64_t)z : 0;
    return true;
}

/* Buffers a move. False if the budget is passed. */
FMI_INLINE bool fmn_add_move(fmn_turn *turn, fmi_space space, fmi_op op, double x, double y, double z) {
    fmi_action *action = fmi_buffer_add(fmn_core(turn), op, 0, space.depth != 0);
    if (!action) return false;
    action->x = x;
    action->y = y;
    if (space.depth) *fmi_payload(action) = z;
    return true;
}

/* There is room, since a layer that holds moves cannot pass its budget. */
FMI_INLINE void fmn_release(fmn_turn *turn, fmi_space space) {
    if (turn->held > FMN_MAY_HOLD)
        fmn_add_move(turn, space, (fmi_op)turn->held, turn->held_x, turn->held_y, turn->held_z);
    turn->held = FMN_BUFFERS;
}

/* Writes where the held move leads in a row of `xs`, `ys` and any `zs`. The core sees to one that rock refuses. */
FMI_INLINE void fmn_arrive(fmn_turn *turn, fmn_kind k, fmn_traits traits, int32_t row, void *xs, void *ys, void *zs) {
    if (turn->held <= FMN_MAY_HOLD) return;
    const fmi_space space = traits.space;
    const bool by = turn->held == FMI_MOVE, rises = by && space.depth;
    const double dx = turn->held_x, dy = turn->held_y, dz = turn->held_z;
    if (traits.continuous) {
        const fmi_cube_point to =
            fmi_cube_confine_point(space, by ? ((double *)k.x)[row] + dx : dx, by ? ((double *)k.y)[row] + dy : dy,
                                   rises ? ((double *)k.z)[row] + dz : dz, true);
        if (traits.rock && turn->world->rock[fmi_cube_under(space, to.x, to.y, to.z)]) return fmn_release(turn, space);
        ((double *)xs)[row] = to.x;
        ((double *)ys)[row] = to.y;
        if (space.depth) ((double *)zs)[row] = to.z;
        return;
    }
    if (FMI_UNLIKELY(!turn->held_near)) return fmn_release(turn, space);
    const fmi_cube_grid_point to = fmi_cube_confine_grid_point(space, (by ? ((int32_t *)k.x)[row] : 0) + turn->whole_x,
                                                               (by ? ((int32_t *)k.y)[row] : 0) + turn->whole_y,
                                                               (rises ? ((int32_t *)k.z)[row] : 0) + turn->whole_z);
    if (traits.rock && turn->world->rock[fmi_cube_index(space, to.x, to.y, to.z)]) return fmn_release(turn, space);
    ((int32_t *)xs)[row] = to.x;
    ((int32_t *)ys)[row] = to.y;
    if (space.depth) ((int32_t *)zs)[row] = to.z;
}

/* Asks for what a move of a kind will read to keep its index up. */
FMI_INLINE void fmn_fetch_patch(const fmi_index *index, int32_t slot) {
    __builtin_prefetch(index->entry + slot);
    if (index->points.continuous) __builtin_prefetch(index->travelled + slot);
}

#define fmn_drew(turn, call)                                                                                           \
    ({                                                                                                                 \
        const __auto_type result = call;                                                                               \
        (turn)->draws = (turn)->context->draws;                                                                        \
        result;                                                                                                        \
    })

/* src/backend/native/failure.c. Both return -1. */
__attribute__((cold)) int32_t fmi_native_fail(fm_context *context, const char *where, const char *message);
__attribute__((cold)) int32_t fmi_native_fail_core(fm_context *context, const char *where);

#endif
