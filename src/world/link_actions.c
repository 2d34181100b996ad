/* The actions on links, and what a death does to them. */
#include "world/actions.h"
#include "world/link_internal.h"

FMI_INLINE bool is_applying(const fm_context *context) { return FMI_UNLIKELY(context->mode == FMI_APPLY); }

bool fmi_may_use_links(fm_context *context) {
    const fmi_action_type *type = &context->world->actions[context->action];
    if (type->alone) return true;
    (void)FMI_RAISE(context, FM_INVALID,
                    "the action \"%s\" was not known to use links; in its `apply`, call that verb or its method by "
                    "name, not through a string",
                    type->desc.name);
    return false;
}

FMI_INLINE bool is_dead(const fmi_kind *of, int32_t slot) { return of->used != of->live && !fmi_alive(of, slot); }

FMI_INLINE bool is_parted(const fmi_kind *kind, int32_t side, int32_t slot, int32_t other) {
    return is_dead(kind->links->ends[side], slot) || is_dead(kind->links->ends[!side], other);
}

int32_t fmi_degree_in_apply(const fm_context *context, const fmi_kind *kind, int32_t side, int32_t slot) {
    const fmi_links *links = kind->links;
    if (is_dead(links->ends[side], slot)) return 0;
    int32_t degree = fmi_degree(kind, side, slot);
    for (const fmi_undo *party = context->undo; party < context->undo + 2 && party->slot != FM_NONE; party++) {
        if (party->kind != links->ends[!side] || !is_dead(party->kind, party->slot)) continue;
        degree -= fmi_links_find(links, side, slot, party->slot) != FM_NONE;
    }
    return degree;
}

int32_t fmi_link_to(fm_context *context, fmi_kind *kind, int32_t side, int32_t slot, int32_t other) {
    const int32_t row = fmi_links_find(kind->links, side, slot, other);
    if (!is_applying(context)) return row;
    if (!fmi_may_use_links(context)) return FMI_ERROR;
    if (row == FM_NONE || is_parted(kind, side, slot, other)) return FM_NONE;
    return !kind->table.count || fmi_link_note(context, kind, row, FMI_LINK_WRITTEN) ? row : FMI_ERROR;
}

static int32_t make(fm_context *context, fmi_kind *kind, int32_t side, int32_t slot, int32_t other,
                    const double *values) {
    if (is_parted(kind, side, slot, other)) return 0;
    const int32_t row = fmi_links_add(context, kind, side ? other : slot, side ? slot : other, values);
    if (row < 0) return row == FM_NONE ? 0 : FMI_ERROR;
    return !is_applying(context) || fmi_link_note(context, kind, row, FMI_LINK_MADE) ? 1 : FMI_ERROR;
}

/* Outside an `apply` the dead have no links. */
static int32_t unmake(fm_context *context, fmi_kind *kind, int32_t side, int32_t slot, int32_t other) {
    const int32_t row = fmi_links_find(kind->links, side, slot, other);
    if (row == FM_NONE || (is_applying(context) && is_parted(kind, side, slot, other))) return 0;
    if (is_applying(context) && !fmi_link_note(context, kind, row, FMI_LINK_REMOVED)) return FMI_ERROR;
    fmi_links_part(kind, row, side, slot, other);
    return 1;
}

static int32_t buffer(fm_context *context, fmi_op op, fmi_kind *kind, int32_t side, int32_t other) {
    fmi_action *action = fmi_buffer_values(context, op, kind->number, op == FMI_LINK ? kind->table.count : 0, 0);
    if (!action) return FMI_ERROR;
    action->target = (uint32_t)fmi_real_slot(kind->links->ends[!side], other);
    action->side = (uint32_t)side;
    context->chunk.links++;
    return op == FMI_LINK && kind->table.arrays && !fmi_nurse(context, kind, fmi_payload(action)) ? FMI_ERROR : 1;
}

static int32_t act(fm_context *context, fmi_op op, fmi_kind *kind, int32_t side, int32_t slot, int32_t other) {
    if (context->mode == FMI_PARALLEL) return buffer(context, op, kind, side, other);
    if (is_applying(context) && !fmi_may_use_links(context)) return FMI_ERROR;
    fmi_run_prefetch(kind->links, kind->links->heads[side][slot], op == FMI_LINK);
    fmi_run_prefetch(kind->links, kind->links->heads[!side][other], op == FMI_LINK);
    const int32_t result = op == FMI_LINK ? make(context, kind, side, slot, other, context->values)
                                          : unmake(context, kind, side, slot, other);
    return result || is_applying(context) ? result : fmi_note_refusal(kind->links->ends[side], slot);
}

int32_t fmi_link(fm_context *context, fmi_kind *kind, int32_t side, int32_t slot, int32_t other) {
    return act(context, FMI_LINK, kind, side, slot, other);
}

int32_t fmi_unlink(fm_context *context, fmi_kind *kind, int32_t side, int32_t slot, int32_t other) {
    return act(context, FMI_UNLINK, kind, side, slot, other);
}

/* Asks the processor for the heads of an action's two ends, or for their runs once those have arrived. */
FMI_INLINE void prefetch(const fm_world *world, const fmi_action *const *actions, uint32_t i, bool runs) {
    const fmi_action *action = actions[i];
    const bool again = i > 0 && actions[i - 1]->source == action->source && actions[i - 1]->what == action->what;
    if (!fmi_is_on_links(action)) return;
    const fmi_links *links = world->kinds[action->what].links;
    const uint32_t side = action->side;
    const fmi_run *own = &links->heads[side][action->source], *other = &links->heads[!side][action->target];
    if (runs) {
        if (!again) fmi_run_prefetch(links, *own, action->op == FMI_LINK);
        fmi_run_prefetch(links, *other, action->op == FMI_LINK);
    } else {
        __builtin_prefetch(own, 1);
        __builtin_prefetch(other, 1);
    }
}

uint32_t fmi_link_carry_out_all(fm_context *context, const fmi_action *const *actions, uint32_t count) {
    enum { AHEAD = 8 };
    fm_world *world = context->world;
    for (uint32_t i = 0; i < 2 * AHEAD && i < count; i++) prefetch(world, actions, i, false);
    for (uint32_t i = 0; i < AHEAD && i < count; i++) prefetch(world, actions, i, true);
    for (uint32_t i = 0; i < count; i++) {
        const fmi_action *action = actions[i];
        if (!fmi_is_on_links(action)) return i;
        if (i + 2 * AHEAD < count) prefetch(world, actions, i + 2 * AHEAD, false);
        if (i + AHEAD < count) prefetch(world, actions, i + AHEAD, true);
        fmi_kind *kind = &world->kinds[action->what];
        const int32_t side = (int32_t)action->side, slot = (int32_t)action->source, other = (int32_t)action->target;
        context->site = action->site;
        const int32_t result = action->op == FMI_LINK ? make(context, kind, side, slot, other, fmi_payload(action))
                                                      : unmake(context, kind, side, slot, other);
        if (result == FMI_ERROR) return i;
        if (!result) fmi_note_refusal(context->kind, slot);
    }
    return count;
}

int32_t fmi_link_end(fm_context *context, fmi_kind *kind, int32_t row) {
    if (is_applying(context) &&
        is_parted(kind, FMI_FROM_SIDE, fmi_link_ends(kind, FMI_FROM_SIDE)[row], fmi_link_ends(kind, FMI_TO_SIDE)[row]))
        return 0;
    if (is_applying(context) && !(fmi_may_use_links(context) && fmi_link_note(context, kind, row, FMI_LINK_REMOVED)))
        return FMI_ERROR;
    for (int side = 0; side < 2; side++) {
        fmi_run_prefetch(kind->links, kind->links->heads[side][fmi_link_ends(kind, side)[row]], false);
    }
    fmi_links_remove(kind, row);
    return 1;
}

/* They stay until the threads are done, or until the action has been kept. Meanwhile `is_parted` hides them from it. */
void fmi_links_bury(const fm_context *context, const fmi_kind *of, int32_t slot) {
    if (!context->world->resolving && !is_applying(context)) fmi_links_drop(context->world, of, slot);
}
