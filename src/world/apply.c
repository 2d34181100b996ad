/* Users' actions: remembers the two parties, so that a refusal can put them back. One that is `alone` may also add to
 * globals and clone its parties. It cannot look for those clones, so no index hears of them until it has been kept. */
#include "world/actions.h"
#include "world/event_queue.h"
#include "world/link_internal.h"

static const fmi_table *table_of(const fm_world *world, const fmi_undo *undo) {
    return undo->kind ? &undo->kind->table : &world->cell;
}

FMI_INLINE void remember(const fm_world *world, fmi_undo *undo, fmi_kind *kind, int32_t slot, uint64_t columns,
                         bool stays) {
    undo->kind = kind;
    undo->slot = slot;
    if (slot == FM_NONE) return;
    const fmi_table *table = table_of(world, undo);
    undo->columns = columns &= table->count < 64 ? (1ULL << table->count) - 1 : UINT64_MAX;
    undo->stays = stays;
    for (uint64_t left = columns & table->arrays; left; left &= left - 1) {
        const fmi_column *column = &table->columns[__builtin_ctzll(left)];
        fmi_array_copy(column, undo->arrays + column->aside, fmi_row_at(column, column->data, slot));
    }
    for (columns &= ~table->arrays; columns; columns &= columns - 1) {
        const int i = __builtin_ctzll(columns);
        undo->values[i] = fmi_load(table->columns[i].data, table->columns[i].type, slot);
    }
    if (!kind || stays) return;
    undo->x = fmi_x(kind, slot);
    undo->y = fmi_y(kind, slot);
    undo->z = fmi_z(kind, slot);
}

/* Both leave the world before either returns, since each may stand where the other was. */
static void restore(fm_world *world, const fmi_undo *parties) {
    for (const fmi_undo *undo = parties; undo < parties + 2 && undo->slot != FM_NONE; undo++) {
        fmi_kind *kind = undo->kind;
        const fmi_column *columns = table_of(world, undo)->columns;
        for (uint64_t left = undo->columns; left; left &= left - 1) {
            const int i = __builtin_ctzll(left);
            const fmi_column *column = &columns[i];
            if (column->array.form) {
                fmi_array_copy(column, fmi_row_at(column, column->data, undo->slot), undo->arrays + column->aside);
            } else {
                fmi_store(column->data, column->type, undo->slot, undo->values[i]);
            }
        }
        if (!kind || !fmi_alive(kind, undo->slot)) continue;
        if (!undo->stays && (fmi_x(kind, undo->slot) != undo->x || fmi_y(kind, undo->slot) != undo->y ||
                             fmi_z(kind, undo->slot) != undo->z)) {
            fmi_entity_remove(world, kind, undo->slot);
        } else if (kind->mirrored) {
            fmi_mirrors_enter(world->space, kind, undo->slot);
        }
    }
    for (const fmi_undo *undo = parties; undo < parties + 2 && undo->slot != FM_NONE; undo++) {
        if (undo->kind && !fmi_alive(undo->kind, undo->slot)) {
            fmi_entity_revive(world, undo->kind, undo->slot, (fmi_cube_point){undo->x, undo->y, undo->z});
        }
    }
}

FMI_INLINE bool is_alone(const fm_context *context) { return context->world->actions[context->action].alone; }

static void begin_alone(fm_context *context, uint32_t arg_count) {
    fmi_lone_undo *lone = &context->lone_undo;
    for (uint32_t i = 0; i < arg_count; i++) lone->args[i] = context->act.args[i];
    context->act.args = lone->args;
    lone->increased = 0;
    context->world->link_journal.used = 0;
    for (fmi_undo *undo = context->undo; undo < context->undo + 2; undo++)
        undo->used = undo->kind ? undo->kind->used : 0;
}

static void undo_alone(fm_context *context) {
    fm_world *world = context->world;
    const fmi_lone_undo *lone = &context->lone_undo;
    fmi_links_undo(world);
    for (uint64_t left = lone->increased; left; left &= left - 1) {
        const int i = __builtin_ctzll(left);
        fmi_store(world->globals.columns[i].data, world->globals.columns[i].type, 0, lone->globals[i]);
    }
    for (const fmi_undo *undo = context->undo; undo < context->undo + 2 && undo->kind; undo++) {
        const uint32_t clones = undo->kind->used - undo->used;
        undo->kind->used -= clones;
        undo->kind->live -= clones;
        world->next_id -= clones;
    }
}

static void announce_clones(const fmi_undo *parties) {
    for (const fmi_undo *undo = parties; undo < parties + 2 && undo->kind; undo++) {
        if (undo != parties && undo->kind == parties->kind) return;
        for (uint32_t slot = undo->used; slot < undo->kind->used; slot++)
            fmi_entity_announce(undo->kind, (int32_t)slot);
    }
}

bool fmi_apply_is_alone(fm_context *context) {
    if (is_alone(context)) return true;
    (void)FMI_RAISE(
        context, FM_INVALID,
        "the action \"%s\" was not known to clone or to increase a global; in its `apply`, call that verb or "
        "its method by name, not through a string",
        context->world->actions[context->action].desc.name);
    return false;
}

FMI_INLINE bool begin(fm_context *context, int32_t action, fmi_kind *kind, int32_t slot, int32_t target,
                      const double *args, bool compiled) {
    const fm_world *world = context->world;
    const fmi_action_type *type = &world->actions[action];
    const fm_action_desc *desc = &type->desc;
    fmi_kind *target_kind = desc->target == FM_TARGET_CELL   ? NULL
                            : desc->target == FM_TARGET_SELF ? kind
                                                             : &world->kinds[desc->target_kind];
    if (desc->target == FM_TARGET_SELF) target = slot;
    if (!fmi_alive(kind, slot) || (target_kind && !fmi_alive(target_kind, target))) return fmi_note_refusal(kind, slot);

    context->act = (fm_act){.source = {kind->number, slot}, .target = {FM_NONE, 0}, .cell = target};
    if (target_kind) {
        context->act.target = (fm_entity){target_kind->number, target};
        context->act.cell = FM_NONE;
    }
    context->act.args = args;
    context->action = action;
    const bool is_own = target_kind == kind && target == slot, stays = compiled && type->stays;
    const uint64_t of_source = compiled ? type->written[0] : UINT64_MAX,
                   of_target = compiled ? type->written[1] : UINT64_MAX;
    remember(world, &context->undo[0], kind, slot, is_own ? of_source | of_target : of_source, stays);
    remember(world, &context->undo[1], target_kind, is_own ? FM_NONE : target, of_target, stays);
    if (FMI_UNLIKELY(type->alone)) begin_alone(context, type->args.count);
    if (FMI_UNLIKELY(world->events)) fmi_requests_of(context)->before_apply = fmi_requests_of(context)->count;
    context->outer_mode = context->mode;
    context->mode = FMI_APPLY;
    return true;
}

bool fmi_apply_begin(fm_context *context, int32_t action, fmi_kind *kind, int32_t slot, int32_t target) {
    return begin(context, action, kind, slot, target, context->values, false);
}

void fmi_apply_undo(fm_context *context) {
    if (is_alone(context)) undo_alone(context);
    restore(context->world, context->undo);
    if (context->world->events) fmi_requests_of(context)->count = fmi_requests_of(context)->before_apply;
}

static void keep_events(fm_context *context) {
    if (context->mode != FMI_FULL && context->mode != FMI_SEQUENTIAL) return;
    for (const fmi_undo *undo = context->undo; undo < context->undo + 2 && undo->slot != FM_NONE; undo++) {
        if (undo->kind && !fmi_alive(undo->kind, undo->slot)) fmi_events_bury(context->world, undo->kind, undo->slot);
    }
    fmi_requests_keep(context);
}

bool fmi_apply_end(fm_context *context, bool keep) {
    context->mode = context->outer_mode;
    if (!keep) {
        fmi_apply_undo(context);
    } else if (FMI_UNLIKELY(is_alone(context))) {
        announce_clones(context->undo);
    }
    if (FMI_UNLIKELY(context->world->events) && keep) keep_events(context);
    for (const fmi_undo *undo = context->undo; undo < context->undo + 2 && undo->slot != FM_NONE; undo++) {
        if (!undo->kind) continue;
        fmi_trees_follow(undo->kind, undo->slot, FMI_WRITTEN);
        if (FMI_UNLIKELY(undo->kind->linked) && !fmi_alive(undo->kind, undo->slot))
            fmi_links_bury(context, undo->kind, undo->slot);
    }
    return keep || fmi_note_refusal(context->undo[0].kind, context->undo[0].slot);
}

bool fmi_apply(fm_context *context, int32_t action, fmi_kind *kind, int32_t slot, int32_t target, const double *args) {
    const fm_world *world = context->world;
    const bool compiled = kind->number < 64 && world->actions[action].compiled >> kind->number & 1;
    if (!begin(context, action, kind, slot, target, args, compiled)) return false;
    return fmi_apply_end(context, world->actions[action].desc.apply(context, &context->act, world->user));
}
