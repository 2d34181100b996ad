/* The actions of translated code. */
#ifndef FORMIC_NATIVE_ACTS_H
#define FORMIC_NATIVE_ACTS_H

#include "backend/native/turn.h"

FMI_INLINE int64_t fmn_mirror_place(fmi_space space, int32_t x, int32_t y, int32_t z) {
    return space.depth ? fmi_cube_index(space, x, y, z) : fmi_mirror_place(space, x, y);
}

FMI_INLINE void fmn_carry_mirrors(const fmi_kind *kind, fmn_traits traits, int64_t from, int64_t to) {
    for (uint32_t i = 0; i <= traits.columns; i++) {
        if (i < traits.columns && !(traits.mirrors >> i & 1)) continue;
        const fmi_mirror *mirror = i < traits.columns ? &kind->table.columns[i].mirror : &kind->presence;
        if (!mirror->built) continue;
        uint8_t *cells = mirror->cells;
        const uint8_t mark = cells[from];
        cells[from] = 0;
        cells[to] = mark;
    }
}

/* A refusal in a turn on one thread, if it is `taken`. */
FMI_INLINE bool fmn_refuse(fmn_kind k, int32_t slot, bool taken) {
    k.flags[slot] |= taken * FMI_REFUSED_NOW;
    k.kind->refusals_now |= taken;
    return false;
}

/* A grid entity's move to whole numbers, carried out at once. */
FMI_INLINE int32_t fmn_step(fmn_turn *turn, fmn_kind k, fmn_traits traits, int32_t slot, bool alive, int32_t from_x,
                            int32_t from_y, int32_t from_z, int64_t to_x, int64_t to_y, int64_t to_z, bool blind) {
    const fmi_space space = traits.space;
    fmi_cube_grid_point to = fmi_cube_confine_grid_point(space, to_x, to_y, to_z);
    if (FMI_UNLIKELY(!alive || k.kind->index.valid || (traits.solid && turn->world->vacancies.built))) {
        return space.depth ? fmi_cube_move_to(fmn_core(turn), k.kind, slot, to.x, to.y, to.z)
                           : fmi_move_to(fmn_core(turn), k.kind, slot, to.x, to.y);
    }
    uint8_t *barred = traits.solid ? turn->world->blocked : traits.rock ? turn->world->rock : 0;
    const int32_t from = fmi_cube_index(space, from_x, from_y, from_z), aim = fmi_cube_index(space, to.x, to.y, to.z);
    const bool refused = traits.solid ? barred[aim] & (aim != from) : traits.rock && barred[aim];
    /* A branch here would be a coin flip in a crowd, but is easy to guess for one that has looked before it moves. */
    if (blind && (traits.solid || traits.rock)) {
        to = (fmi_cube_grid_point){fmn_either_int(refused, from_x, to.x), fmn_either_int(refused, from_y, to.y),
                                   space.depth ? fmn_either_int(refused, from_z, to.z) : 0};
        fmn_refuse(k, slot, refused);
    } else if (FMI_UNLIKELY(refused)) {
        return fmi_note_refusal(k.kind, slot);
    }
    if (traits.solid) {
        barred[from] = blind && refused;
        barred[aim] = 1;
        fmn_carry_mirrors(k.kind, traits, fmn_mirror_place(space, from_x, from_y, from_z),
                          fmn_mirror_place(space, to.x, to.y, to.z));
    }
    ((int32_t *)k.x)[slot] = to.x;
    ((int32_t *)k.y)[slot] = to.y;
    if (space.depth) ((int32_t *)k.z)[slot] = to.z;
    return !refused;
}

/* A move to or by numbers that are known to be usable, buffered. */
FMI_INLINE int32_t fmn_buffer_move(fmn_turn *turn, fmi_space space, fmi_op op, double x, double y, double z) {
    if (fmn_hold(turn, op, x, y, z)) return 1;
    fmn_release(turn, space);
    return fmn_add_move(turn, space, op, x, y, z) ? 1 : FMI_ERROR;
}

/* The same for a solid on the grid, if no turn moves twice and nothing else can have moved it by then. */
FMI_INLINE int32_t fmn_buffer_step(fmn_turn *turn, fmi_space space, int32_t x, int32_t y, int32_t z, int64_t to_x,
                                   int64_t to_y, int64_t to_z) {
    fmi_action *action = fmi_buffer_add(fmn_core(turn), FMI_STEP, 0, 0);
    if (!action) return FMI_ERROR;
    space.depth ? fmi_cube_aim(action, space, x, y, z, to_x, to_y, to_z) : fmi_aim(action, space, x, y, to_x, to_y);
    return 1;
}

/* A `set` or an `add` on a cell, buffered. */
FMI_INLINE int32_t fmn_buffer_write(fm_context *context, fmi_op op, uint32_t column, int32_t cell, double value) {
    fmi_action *action = fmi_buffer_add(context, op, column, 0);
    if (!action) return FMI_ERROR;
    action->target = (uint32_t)cell;
    action->site = context->site;
    action->value = value;
    return 1;
}

/* The death of one that is not solid, at once, and whether it was alive. */
FMI_INLINE int32_t fmn_remove(fmn_kind k, int32_t slot, bool alive) {
    if (!alive) return false;
    k.kind->live--;
    if (fmn_seldom(k.kind->holes != NULL)) fmi_holes_add(k.kind, slot, 1);
    if (fmn_seldom(k.kind->index.valid) && fmi_index_follows(&k.kind->index) && k.kind->index.crowded) {
        fmi_trees_remove(&k.kind->index, slot);
    }
    k.flags[slot] |= FMI_DEAD;
    return true;
}

FMI_INLINE void fmn_put(fmn_kind k, fmn_traits traits, int32_t slot, double x, double y, double z) {
    if (traits.continuous) {
        ((double *)k.x)[slot] = x + 0.0;
        ((double *)k.y)[slot] = y + 0.0;
        if (traits.space.depth) ((double *)k.z)[slot] = z + 0.0;
    } else {
        ((int32_t *)k.x)[slot] = (int32_t)x;
        ((int32_t *)k.y)[slot] = (int32_t)y;
        if (traits.space.depth) ((int32_t *)k.z)[slot] = (int32_t)z;
    }
}

/* The slot of a newborn at a place inside the space, whose fields the caller fills in, or FM_NONE to ask the core. */
FMI_INLINE int32_t fmn_add(fmn_turn *turn, fmn_kind k, fmn_traits traits, bool parent_alive, double x, double y,
                           double z) {
    fm_world *world = turn->world;
    fmi_kind *kind = k.kind;
    const int32_t cell = fmi_cube_under(traits.space, x, y, z), slot = (int32_t)kind->used;
    if (FMI_UNLIKELY(kind->live == kind->capacity || kind->used == kind->slot_limit || kind->index.valid ||
                     (traits.solid && (world->blocked[cell] || world->vacancies.built || kind->mirrored)) ||
                     !parent_alive || (traits.rock && world->rock[cell]))) {
        return FM_NONE;
    }
    if (slot < 0) __builtin_unreachable();
    kind->used++;
    kind->live++;
    k.id[slot] = world->next_id++;
    if (traits.solid) {
        world->vacancies.count--;
        world->blocked[cell] = 1;
    }
    fmn_put(k, traits, slot, x, y, z);
    k.flags[slot] = 0;
    return slot;
}

/* A user's action, buffered. Its draws go by its ordinal, in which a move that is held back counts. */
FMI_INLINE int32_t fmn_emit(fmn_turn *turn, fmi_op op, uint32_t action, uint32_t args, int32_t target) {
    fmi_action *buffered = fmi_buffer_users(fmn_core(turn), op, action, args, target);
    if (!buffered) return FMI_ERROR;
    buffered->ordinal += turn->held > FMN_MAY_HOLD;
    return 1;
}

/* Takes up a buffered action in a loop of them, and is false if a party is dead. `targets` is NULL for a cell. */
FMI_INLINE bool fmn_begin_action(fmn_turn *turn, const fmi_action *action, uint64_t apply_key, fmn_kind sources,
                                 const uint8_t *targets) {
    fm_context *context = turn->context;
    context->act.source = (fm_entity){sources.kind->number, (int32_t)action->source};
    context->act.args = fmi_payload(action);
    context->site = action->site;
    context->key = turn->key = apply_key + action->ordinal * FMI_STEP_ACTION;
    fmn_take(turn, (int32_t)action->source, 0, 0);
    return !((sources.flags[action->source] | (targets ? targets[action->target] : 0)) & FMI_DEAD);
}

/* A user's action, applied at once. */
FMI_INLINE int32_t fmn_apply(fmn_turn *turn, int32_t action, fmi_kind *kind, int32_t slot, int32_t target) {
    const bool done = fmn_drew(turn, fmi_apply(fmn_core(turn), action, kind, slot, target, turn->context->values));
    return turn->context->error.status ? FMI_ERROR : done;
}

/* As fmi_increase in a parallel layer, for an amount that fits one digit of the sum. */
FMI_INLINE void fmn_increase_by_whole(fm_context *context, int32_t global, int32_t amount) {
    fmi_exact_sum *sum = &context->increases[global];
    context->increased |= (uint64_t)1 << global;
    sum->digits[FMI_SUM_UNITS] += amount;
    if (FMI_UNLIKELY(++sum->terms >= FMI_SUM_TERMS)) fmi_sum_carry(sum);
}

#endif
