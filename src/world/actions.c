/* The built-in actions. Each is checked when emitted, then buffered or carried out at once, as the mode asks. */
#include "world/actions.h"

#include "field/deposit.h"
#include "world/event_queue.h"
#include "world/link_internal.h"

FMI_INLINE bool buffering(const fm_context *context) { return context->mode == FMI_PARALLEL; }

FMI_INLINE int32_t note_refusal(fmi_kind *kind, int32_t slot, int32_t result) {
    return result ? result : fmi_note_refusal(kind, slot);
}

/* What is refused inside an action's `apply` is that function's to judge, and not its entity's own refusal. */
FMI_INLINE int32_t outcome(const fm_context *context, fmi_kind *kind, int32_t slot, int32_t result) {
    return context->mode == FMI_APPLY ? result : note_refusal(kind, slot, result);
}

/* Where these take `deep`, it is whether the space has a depth. Otherwise z is 0. */
FMI_INLINE int32_t buffer_place(fm_context *context, fmi_op op, fmi_cube_point at, bool deep) {
    fmi_action *action = fmi_buffer_add(context, op, 0, deep);
    if (!action) return FMI_ERROR;
    action->x = at.x;
    action->y = at.y;
    if (deep) *fmi_payload(action) = at.z;
    return 1;
}

FMI_INLINE int32_t buffer(fm_context *context, fmi_op op, uint32_t what, int32_t target, double value) {
    fmi_action *action = fmi_buffer_add(context, op, what, 0);
    if (!action) return FMI_ERROR;
    action->target = (uint32_t)target;
    action->site = context->site;
    action->value = value;
    return 1;
}

FMI_INLINE bool is_finite(fmi_cube_point at) { return fmi_finite(at.x) && fmi_finite(at.y) && fmi_finite(at.z); }

FMI_INLINE bool usable(const fmi_kind *kind, fmi_cube_point at) {
    return kind->continuous ? is_finite(at) : fmi_whole(at.x) && fmi_whole(at.y) && fmi_whole(at.z);
}

static int32_t bad_position(fm_context *context, const fmi_kind *kind, const char *verb, double x, double y, double z) {
    const fmi_point_text shown = fmi_format_point(x, y, z, kind->deep);
    if (is_finite((fmi_cube_point){x, y, z})) {
        return FMI_RAISE(context, FM_INVALID,
                         "%s needs whole numbers for \"%s\", got %s; round them, or declare the kind continuous", verb,
                         kind->name, shown.text);
    }
    return FMI_RAISE(context, FM_INVALID, "%s needs finite numbers, got %s", verb, shown.text);
}

FMI_INLINE int32_t go_to(fm_world *world, fmi_kind *kind, int32_t slot, fmi_cube_point goal, bool deep) {
    const fmi_space space = world->space;
    const fmi_point to = fmi_confine_point(space, goal.x, goal.y, kind->continuous);
    if (!fmi_alive(kind, slot)) return 0;
    if (!deep) return fmi_entity_move(world, kind, slot, to.x, to.y);
    return fmi_cube_entity_move(world, kind, slot, to.x, to.y,
                                fmi_confine(goal.z, space.depth, space.wrap, kind->continuous));
}

/* `op` is FMI_MOVE or FMI_MOVE_TO. */
FMI_INLINE int32_t go(fm_world *world, fmi_kind *kind, int32_t slot, fmi_op op, fmi_cube_point at, bool deep) {
    if (op == FMI_MOVE) {
        at = (fmi_cube_point){fmi_x(kind, slot) + at.x, fmi_y(kind, slot) + at.y, deep ? fmi_z(kind, slot) + at.z : 0};
    }
    return go_to(world, kind, slot, at, deep);
}

FMI_INLINE int32_t move(fm_context *context, fmi_kind *kind, int32_t slot, fmi_op op, fmi_cube_point at, bool deep) {
    if (FMI_UNLIKELY(!usable(kind, at)))
        return bad_position(context, kind, op == FMI_MOVE ? "move" : "move_to", at.x, at.y, at.z);
    if (buffering(context)) return buffer_place(context, op, at, deep);
    return outcome(context, kind, slot, go(context->world, kind, slot, op, at, deep));
}

int32_t fmi_move(fm_context *context, fmi_kind *kind, int32_t slot, double dx, double dy) {
    return move(context, kind, slot, FMI_MOVE, (fmi_cube_point){dx, dy, 0}, false);
}

int32_t fmi_cube_move(fm_context *context, fmi_kind *kind, int32_t slot, double dx, double dy, double dz) {
    return move(context, kind, slot, FMI_MOVE, (fmi_cube_point){dx, dy, dz}, true);
}

int32_t fmi_step(fm_context *context, fmi_kind *kind, int32_t slot, int32_t dx, int32_t dy) {
    if (buffering(context)) return buffer_place(context, FMI_MOVE, (fmi_cube_point){dx, dy, 0}, false);
    const fm_world *world = context->world;
    if (kind->solid || FMI_LOAD(kind->index.valid) || !fmi_alive(kind, slot) ||
        !fmi_step_freely(world->space, world->rock, kind->x, kind->y, slot, dx, dy)) {
        return fmi_move(context, kind, slot, dx, dy);
    }
    return 1;
}

int32_t fmi_move_to(fm_context *context, fmi_kind *kind, int32_t slot, double x, double y) {
    return move(context, kind, slot, FMI_MOVE_TO, (fmi_cube_point){x, y, 0}, false);
}

int32_t fmi_cube_move_to(fm_context *context, fmi_kind *kind, int32_t slot, double x, double y, double z) {
    return move(context, kind, slot, FMI_MOVE_TO, (fmi_cube_point){x, y, z}, true);
}

int32_t fmi_refuse(fm_context *context, fmi_kind *kind, int32_t slot) {
    if (buffering(context)) return buffer(context, FMI_REFUSE, 0, 0, 0);
    return kind ? outcome(context, kind, slot, 0) : 0;
}

FMI_INLINE int32_t end_life(fm_context *context, fmi_kind *kind, int32_t slot) {
    if (!fmi_alive(kind, slot)) return 0;
    if (FMI_UNLIKELY(kind->links)) return fmi_link_end(context, kind, slot);
    fmi_entity_remove(context->world, kind, slot);
    if (FMI_UNLIKELY(kind->linked)) fmi_links_bury(context, kind, slot);
    return 1;
}

/* A death in an `apply` may yet be undone. */
FMI_INLINE int32_t end_life_at_once(fm_context *context, fmi_kind *kind, int32_t slot) {
    fm_world *world = context->world;
    if (FMI_UNLIKELY(world->events) && context->mode != FMI_APPLY) fmi_events_bury(world, kind, slot);
    return end_life(context, kind, slot);
}

int32_t fmi_die(fm_context *context, fmi_kind *kind, int32_t slot) {
    return buffering(context) ? buffer(context, FMI_DIE, 0, 0, 0) : end_life_at_once(context, kind, slot);
}

int32_t fmi_kill(fm_context *context, fmi_kind *kind, int32_t slot, fmi_kind *other_kind, int32_t other) {
    if (buffering(context)) return buffer(context, FMI_KILL, other_kind->number, fmi_real_slot(other_kind, other), 0);
    return outcome(context, kind, slot, fmi_alive(kind, slot) ? end_life_at_once(context, other_kind, other) : 0);
}

static int32_t change_places(fm_world *world, fmi_kind *kind, int32_t slot, fmi_kind *other_kind, int32_t other) {
    return fmi_alive(kind, slot) && fmi_alive(other_kind, other) &&
           fmi_entity_swap(world, kind, slot, other_kind, other);
}

int32_t fmi_swap_places(fm_context *context, fmi_kind *kind, int32_t slot, fmi_kind *other_kind, int32_t other) {
    if (buffering(context)) return buffer(context, FMI_SWAP, other_kind->number, fmi_real_slot(other_kind, other), 0);
    return outcome(context, kind, slot, change_places(context->world, kind, slot, other_kind, other));
}

FMI_INLINE int32_t add(fm_context *context, fmi_kind *young, fmi_cube_point at, const double *values, bool deep) {
    return deep ? fmi_cube_entity_add(context, young, at.x, at.y, at.z, values)
                : fmi_entity_add(context, young, at.x, at.y, values);
}

static int32_t bear(fm_context *context, const fmi_kind *kind, int32_t slot, fmi_kind *young, const double *values) {
    return fmi_alive(kind, slot) ? add(context, young, fmi_place_of(young, kind, slot), values, young->deep) : 0;
}

FMI_INLINE bool reachable(fmi_space space, fmi_cube_point at, bool deep) {
    return space.wrap || (deep ? fmi_cube_inside(space, at.x, at.y, at.z) : fmi_inside(space, at.x, at.y));
}

FMI_INLINE int32_t place(fm_context *context, fmi_kind *young, fmi_cube_point at, const double *values, bool deep) {
    const fmi_space space = context->world->space;
    if (!reachable(space, at, deep)) return 0;
    return add(context, young, fmi_cube_confine_point(space, at.x, at.y, at.z, young->continuous), values, deep);
}

static int32_t place_buffered(fm_context *context, fmi_kind *young, const double *payload) {
    const double *at = payload + young->table.count;
    return place(context, young, (fmi_cube_point){at[0], at[1], young->deep ? at[2] : 0}, payload, young->deep);
}

FMI_INLINE fmi_action *buffer_birth(fm_context *context, fmi_op op, fmi_kind *young, uint32_t extra) {
    fmi_action *action = fmi_buffer_values(context, op, young->number, young->table.count, extra);
    return action && young->table.arrays && !fmi_nurse(context, young, fmi_payload(action)) ? NULL : action;
}

int32_t fmi_spawn(fm_context *context, fmi_kind *kind, int32_t slot, fmi_kind *young) {
    if (buffering(context)) return buffer_birth(context, FMI_SPAWN, young, 0) ? 1 : FMI_ERROR;
    if (context->mode == FMI_APPLY && !fmi_apply_is_alone(context)) return FMI_ERROR;
    return outcome(context, kind, slot, bear(context, kind, slot, young, context->values));
}

FMI_INLINE int32_t spawn_at(fm_context *context, fmi_kind *kind, int32_t slot, fmi_kind *young, fmi_cube_point at,
                            bool deep) {
    if (!usable(young, at)) return bad_position(context, young, "spawn_at", at.x, at.y, at.z);
    if (!buffering(context)) {
        return outcome(context, kind, slot,
                       fmi_alive(kind, slot) ? place(context, young, at, context->values, deep) : 0);
    }
    fmi_action *action = buffer_birth(context, FMI_SPAWN_AT, young, 2 + deep);
    if (!action) return FMI_ERROR;
    double *coordinates = fmi_payload(action) + young->table.count;
    coordinates[0] = at.x;
    coordinates[1] = at.y;
    if (deep) coordinates[2] = at.z;
    return 1;
}

int32_t fmi_spawn_at(fm_context *context, fmi_kind *kind, int32_t slot, fmi_kind *young, double x, double y) {
    return spawn_at(context, kind, slot, young, (fmi_cube_point){x, y, 0}, false);
}

int32_t fmi_cube_spawn_at(fm_context *context, fmi_kind *kind, int32_t slot, fmi_kind *young, double x, double y,
                          double z) {
    return spawn_at(context, kind, slot, young, (fmi_cube_point){x, y, z}, true);
}

static int32_t outside(fm_context *context, double x, double y, double z) {
    const fmi_space space = context->world->space;
    const fmi_point_text shown = fmi_format_point(x, y, z, space.depth);
    if (space.depth) {
        return FMI_RAISE(context, FM_INVALID, "cannot spawn at %s: x lies in [0, %d), y in [0, %d) and z in [0, %d)",
                         shown.text, space.width, space.height, space.depth);
    }
    return FMI_RAISE(context, FM_INVALID, "cannot spawn at %s: x lies in [0, %d) and y in [0, %d)", shown.text,
                     space.width, space.height);
}

FMI_INLINE int32_t spawn_in_world(fm_context *context, fmi_kind *young, fmi_cube_point at, bool deep) {
    if (FMI_UNLIKELY(!usable(young, at))) return bad_position(context, young, "spawn", at.x, at.y, at.z);
    if (FMI_UNLIKELY(!reachable(context->world->space, at, deep))) return outside(context, at.x, at.y, at.z);
    return place(context, young, at, context->values, deep);
}

int32_t fmi_place(fm_context *context, fmi_kind *young, double x, double y) {
    return spawn_in_world(context, young, (fmi_cube_point){x, y, 0}, false);
}

int32_t fmi_cube_place(fm_context *context, fmi_kind *young, double x, double y, double z) {
    return spawn_in_world(context, young, (fmi_cube_point){x, y, z}, true);
}

FMI_INLINE int32_t write_cell(fm_context *context, fmi_op op, int32_t cell, int32_t number, double value) {
    const fmi_column *column = &context->world->cell.columns[number];
    if (op == FMI_ADD) {
        value += fmi_load(column->data, column->type, cell);
        if (!fmi_fits(column->type, column->low, column->high, value)) return fmi_misfit(context, column, value);
    }
    fmi_store(column->data, column->type, cell, value);
    return 1;
}

FMI_INLINE int32_t cell_action(fm_context *context, fmi_op op, int32_t cell, int32_t column, double value) {
    fmi_kind *kind = context->mode == FMI_SEQUENTIAL ? context->kind : NULL;
    if (cell == FM_NONE || (kind && !fmi_alive(kind, context->source)))
        return fmi_refuse(context, kind, context->source);
    return buffering(context) ? buffer(context, op, column, cell, value) : write_cell(context, op, cell, column, value);
}

int32_t fmi_cell_set(fm_context *context, int32_t cell, int32_t column, double value) {
    return cell_action(context, FMI_SET, cell, column, value);
}

int32_t fmi_cell_add(fm_context *context, int32_t cell, int32_t column, double amount) {
    return cell_action(context, FMI_ADD, cell, column, amount);
}

int32_t fmi_deposit(fm_context *context, int32_t channel, double x, double y, double z, double amount, double amount_y,
                    double amount_z) {
    const fm_world *world = context->world;
    const fmi_field *field = &world->fields[channel];
    if (FMI_UNLIKELY(!fmi_finite(x) || !fmi_finite(y) || !fmi_finite(z) || !fmi_finite(amount) ||
                     !fmi_finite(amount_y) || !fmi_finite(amount_z))) {
        fm_error error;
        fmi_deposit_check(field, &(fmi_dose){x, y, z, {amount, amount_y, amount_z}}, &error);
        return FMI_RAISE(context, error.status, "%s", error.message);
    }
    const int32_t cell = world->space.depth ? fmi_cube_at(world->space, x, y, z) : fmi_cell_at(world->space, x, y);
    fmi_kind *kind = context->kind;
    if (cell == FM_NONE || (kind && !fmi_alive(kind, context->source)))
        return fmi_refuse(context, kind, context->source);
    if (context->mode != FMI_PARALLEL && context->mode != FMI_CELL_RULE) {
        int32_t result = fmi_deposit_now(context, channel, cell, (double[]){amount, amount_y, amount_z});
        return result == 0 ? fmi_refuse(context, kind, context->source) : result;
    }
    fmi_action *action = fmi_buffer_add(context, FMI_DEPOSIT, (uint32_t)channel, field->components - 1);
    if (!action) return FMI_ERROR;
    action->target = (uint32_t)cell;
    action->site = context->site;
    action->value = amount;
    if (action->payload) *fmi_payload(action) = amount_y;
    if (action->payload > 1) fmi_payload(action)[1] = amount_z;
    return 1;
}

int32_t fmi_emit(fm_context *context, int32_t action, int32_t target) {
    static const fmi_op OPS[] = {
        [FM_TARGET_SELF] = FMI_ON_SELF, [FM_TARGET_CELL] = FMI_ON_CELL, [FM_TARGET_ENTITY] = FMI_ON_ENTITY};
    const fmi_action_type *type = &context->world->actions[action];
    if (type->desc.target != FM_TARGET_CELL) {
        const bool on_self = type->desc.target == FM_TARGET_SELF;
        target = on_self ? context->source : fmi_real_slot(&context->world->kinds[type->desc.target_kind], target);
    }
    return fmi_buffer_users(context, OPS[type->desc.target], action, type->args.count, target) ? 1 : FMI_ERROR;
}

void fmi_stop(fm_context *context) { FMI_STORE(context->world->stopped, 1); }

FMI_INLINE int32_t carry_out(fm_context *context, const fmi_action *action, uint64_t apply_key) {
    fm_world *world = context->world;
    fmi_kind *kind = context->kind;
    const int32_t slot = (int32_t)action->source, target = (int32_t)action->target;
    const double *payload = fmi_payload(action);
    if (!kind && action->op != FMI_DEPOSIT) __builtin_unreachable(); /* a cell rule only deposits */
    if (kind && !fmi_alive(kind, slot)) return 0;
    if (action->op == FMI_MOVE || action->op == FMI_MOVE_TO) {
        const fmi_cube_point at = {action->x, action->y, action->payload ? *payload : 0};
        return action->payload ? go(world, kind, slot, action->op, at, true)
                               : go(world, kind, slot, action->op, at, false);
    }
    if (action->op == FMI_STEP) {
        const fmi_cube_point to = {action->to_x, action->to_y, fmi_cell_z(world->space, (int32_t)action->to)};
        return go_to(world, kind, slot, to, kind->deep);
    }
    context->site = action->site;
    switch (action->op) {
    case FMI_SET:
    case FMI_ADD: return write_cell(context, action->op, target, action->what, action->value);
    case FMI_DEPOSIT:
        return fmi_deposit_now(
            context, action->what, target,
            (double[]){action->value, action->payload ? *payload : 0, action->payload > 1 ? payload[1] : 0});
    case FMI_SPAWN: return bear(context, kind, slot, &world->kinds[action->what], payload);
    case FMI_SPAWN_AT: return place_buffered(context, &world->kinds[action->what], payload);
    case FMI_KILL: return end_life(context, &world->kinds[action->what], target);
    case FMI_SWAP: return change_places(world, kind, slot, &world->kinds[action->what], target);
    case FMI_DIE: return end_life(context, kind, slot);
    case FMI_REFUSE: return 0;
    default:
        context->key = apply_key + action->ordinal * FMI_STEP_ACTION;
        context->source = slot;
        context->draws = 0;
        return fmi_apply(context, action->what, kind, slot, target, payload);
    }
}

void fmi_carry_out(fm_context *context, const fmi_action *action, uint64_t apply_key) {
    const int32_t result = carry_out(context, action, apply_key);
    if (context->kind) note_refusal(context->kind, (int32_t)action->source, result);
}

uint32_t fmi_carry_out_all(fm_context *context, const fmi_action *const *actions, uint32_t count, uint64_t apply_key) {
    const fmi_kind *kind = context->kind;
    for (uint32_t done = 0; done < count;) {
        const fmi_action_type *type =
            fmi_is_users(actions[done]) ? &context->world->actions[actions[done]->what] : NULL;
        if (type && type->apply_all && kind->number < 64 && type->compiled >> kind->number & 1) {
            const int32_t mode = context->mode;
            context->mode = FMI_APPLY;
            done += type->apply_all(context, actions + done, count - done, apply_key);
            context->mode = mode;
        } else if (fmi_is_on_links(actions[done])) {
            done += fmi_link_carry_out_all(context, actions + done, count - done);
        } else {
            fmi_carry_out(context, actions[done], apply_key);
            done += !context->error.status;
        }
        if (context->error.status) return done;
    }
    return count;
}
