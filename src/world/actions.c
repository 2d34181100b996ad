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

FMI_INLINE int32_t buffer_place(fm_context *context, fmi_op op, double x, double y) {
    fmi_action *action = fmi_buffer_add(context, op, 0, 0);
    if (!action) return FMI_ERROR;
    action->x = x;
    action->y = y;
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

FMI_INLINE bool usable(const fmi_kind *kind, double x, double y) {
    return kind->continuous ? fmi_finite(x) && fmi_finite(y) : fmi_whole(x) && fmi_whole(y);
}

static int32_t bad_position(fm_context *context, const fmi_kind *kind, const char *verb, double x, double y) {
    x = fmi_canonical(x);
    y = fmi_canonical(y);
    if (fmi_finite(x) && fmi_finite(y)) {
        return FMI_RAISE(context, FM_INVALID,
                         "%s needs whole numbers for \"%s\", got %s, %s; round them, or declare the kind continuous",
                         verb, kind->name, FMI_SHOWN(x), FMI_SHOWN(y));
    }
    return FMI_RAISE(context, FM_INVALID, "%s needs finite numbers, got %s, %s", verb, FMI_SHOWN(x), FMI_SHOWN(y));
}

FMI_INLINE int32_t go_to(fm_world *world, fmi_kind *kind, int32_t slot, double x, double y) {
    const fmi_point to = fmi_confine_point(world->space, x, y, kind->continuous);
    return fmi_alive(kind, slot) && fmi_entity_move(world, kind, slot, to.x, to.y);
}

FMI_INLINE int32_t go_by(fm_world *world, fmi_kind *kind, int32_t slot, double dx, double dy) {
    return go_to(world, kind, slot, fmi_x(kind, slot) + dx, fmi_y(kind, slot) + dy);
}

int32_t fmi_move(fm_context *context, fmi_kind *kind, int32_t slot, double dx, double dy) {
    if (FMI_UNLIKELY(!usable(kind, dx, dy))) return bad_position(context, kind, "move", dx, dy);
    if (buffering(context)) return buffer_place(context, FMI_MOVE, dx, dy);
    return outcome(context, kind, slot, go_by(context->world, kind, slot, dx, dy));
}

int32_t fmi_step(fm_context *context, fmi_kind *kind, int32_t slot, int32_t dx, int32_t dy) {
    if (buffering(context)) return buffer_place(context, FMI_MOVE, dx, dy);
    const fm_world *world = context->world;
    if (kind->solid || FMI_LOAD(kind->index.valid) || !fmi_alive(kind, slot) ||
        !fmi_step_freely(world->space, world->rock, kind->x, kind->y, slot, dx, dy)) {
        return fmi_move(context, kind, slot, dx, dy);
    }
    return 1;
}

int32_t fmi_move_to(fm_context *context, fmi_kind *kind, int32_t slot, double x, double y) {
    if (FMI_UNLIKELY(!usable(kind, x, y))) return bad_position(context, kind, "move_to", x, y);
    if (buffering(context)) return buffer_place(context, FMI_MOVE_TO, x, y);
    return outcome(context, kind, slot, go_to(context->world, kind, slot, x, y));
}

int32_t fmi_refuse(fm_context *context, fmi_kind *kind, int32_t slot) {
    if (buffering(context)) return buffer(context, FMI_REFUSE, 0, 0, 0);
    return kind ? outcome(context, kind, slot, 0) : 0;
}

FMI_INLINE int32_t end_life(fm_context *context, fmi_kind *kind, int32_t slot) {
    if (!fmi_alive(kind, slot)) return 0;
    if (FMI_UNLIKELY(kind->links)) return fmi_link_end(context, kind, slot);
    fmi_entity_remove(context->world, kind, slot);
    return FMI_UNLIKELY(kind->linked) ? fmi_links_bury(context, kind, slot) : 1;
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

static int32_t bear(fm_context *context, const fmi_kind *kind, int32_t slot, fmi_kind *young, const double *values) {
    if (!fmi_alive(kind, slot)) return 0;
    double x = fmi_x(kind, slot), y = fmi_y(kind, slot);
    if (kind->continuous && !young->continuous) {
        const fmi_space space = context->world->space;
        const int32_t cell = fmi_cell_under(space, x, y);
        x = fmi_cell_x(space, cell);
        y = fmi_cell_y(space, cell);
    }
    return fmi_entity_add(context, young, x, y, values);
}

FMI_INLINE bool reachable(fmi_space space, double x, double y) { return space.wrap || fmi_inside(space, x, y); }

static int32_t place(fm_context *context, fmi_kind *young, double x, double y, const double *values) {
    const fmi_space space = context->world->space;
    if (!reachable(space, x, y)) return 0;
    const fmi_point at = fmi_confine_point(space, x, y, young->continuous);
    return fmi_entity_add(context, young, at.x, at.y, values);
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

int32_t fmi_spawn_at(fm_context *context, fmi_kind *kind, int32_t slot, fmi_kind *young, double x, double y) {
    if (!usable(young, x, y)) return bad_position(context, young, "spawn_at", x, y);
    if (!buffering(context)) {
        return outcome(context, kind, slot, fmi_alive(kind, slot) ? place(context, young, x, y, context->values) : 0);
    }
    fmi_action *action = buffer_birth(context, FMI_SPAWN_AT, young, 2);
    if (!action) return FMI_ERROR;
    fmi_payload(action)[young->table.count] = x;
    fmi_payload(action)[young->table.count + 1] = y;
    return 1;
}

int32_t fmi_place(fm_context *context, fmi_kind *young, double x, double y) {
    const fmi_space space = context->world->space;
    if (FMI_UNLIKELY(!usable(young, x, y))) return bad_position(context, young, "spawn", x, y);
    if (FMI_UNLIKELY(!reachable(space, x, y))) {
        return FMI_RAISE(context, FM_INVALID, "cannot spawn at %s, %s: x lies in [0, %d) and y in [0, %d)",
                         FMI_SHOWN(x), FMI_SHOWN(y), space.width, space.height);
    }
    return place(context, young, x, y, context->values);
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
    const int32_t cell = fmi_cell_at(world->space, x, y);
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
    if (action->op == FMI_MOVE) return go_by(world, kind, slot, action->x, action->y);
    if (action->op == FMI_MOVE_TO) return go_to(world, kind, slot, action->x, action->y);
    if (action->op == FMI_STEP) return go_to(world, kind, slot, action->to_x, action->to_y);
    context->site = action->site;
    switch (action->op) {
    case FMI_SET:
    case FMI_ADD: return write_cell(context, action->op, target, action->what, action->value);
    case FMI_DEPOSIT:
        return fmi_deposit_now(
            context, action->what, target,
            (double[]){action->value, action->payload ? *payload : 0, action->payload > 1 ? payload[1] : 0});
    case FMI_SPAWN: return bear(context, kind, slot, &world->kinds[action->what], payload);
    case FMI_SPAWN_AT:
        return place(context, &world->kinds[action->what], payload[action->payload - 2], payload[action->payload - 1],
                     payload);
    case FMI_KILL: return end_life(context, &world->kinds[action->what], target);
    case FMI_SWAP: return change_places(world, kind, slot, &world->kinds[action->what], target);
    case FMI_LINK:
    case FMI_UNLINK: return fmi_link_carry_out(context, action);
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
        } else {
            fmi_carry_out(context, actions[done], apply_key);
            done += !context->error.status;
        }
        if (context->error.status) return done;
    }
    return count;
}
