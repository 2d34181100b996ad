/* What translated code holds while it takes a turn, and how it hands that to the core. */
#ifndef FORMIC_NATIVE_TURN_H
#define FORMIC_NATIVE_TURN_H

#include "world/actions.h"

/* A turn under way. It never leaves the translated code, so a compiler keeps it in registers. */
typedef struct fmn_turn {
    fm_context *context;
    fm_world *world;
    const int64_t *ids;
    uint64_t key, draws;
    int32_t source;
    bool on; /* false in the arm of an `if` that runs without being taken: see compile/native/guards.lua */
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
    return (fmn_turn){context, context->world, context->ids, context->key, context->draws, context->source, true};
}

FMI_INLINE uint64_t fmn_draw(fmn_turn *turn, bool entity) {
    uint64_t owner = entity ? (uint64_t)turn->ids[turn->source] : (uint64_t)turn->source;
    const uint64_t bits = fmi_mix(turn->key + owner * FMI_STEP_OWNER + (turn->draws + 1) * FMI_STEP_DRAW);
    turn->draws += turn->on;
    return bits;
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

/* Choices made with masks, since a compiler turns `?:` back into the branch that they are there to avoid. */
FMI_INLINE int64_t fmn_either_int(bool first, int64_t a, int64_t b) { return b ^ ((a ^ b) & -(int64_t)first); }

FMI_INLINE double fmn_either_real(bool first, double a, double b) {
    typedef double pair __attribute__((vector_size(16)));
    const fmi_words yes = (fmi_words)(pair){a}, no = (fmi_words)(pair){b};
    return __builtin_constant_p(first) ? first ? a : b : ((pair)(no ^ ((yes ^ no) & (fmi_words){-(uint64_t)first})))[0];
}

#define fmn_either(first, a, b)                                                                                        \
    _Generic(b, float: fmn_either_real, double: fmn_either_real, default: fmn_either_int)(first, a, b)

#endif
