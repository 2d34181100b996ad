/* Buffered actions. Each thread fills blocks of one shared buffer, with a list for each group. There a source's actions
 * follow each other in the order it emitted them, and a jump leads from the end of one block to the next. */
#ifndef FORMIC_WORLD_ACTIONS_H
#define FORMIC_WORLD_ACTIONS_H

#include "world/internal.h"

enum { FMI_ACTION_BLOCK = 16384 };

/* The groups are resolved in this order. */
typedef enum fmi_group { FMI_CELL_GROUP, FMI_SELF_GROUP, FMI_ENTITY_GROUP, FMI_DEATH_GROUP, FMI_GROUPS } fmi_group;

/* The group is the high half of the byte. */
typedef enum fmi_op {
    FMI_SET = FMI_CELL_GROUP << 4,
    FMI_ADD,
    FMI_DEPOSIT,
    FMI_ON_CELL,
    FMI_MOVE = FMI_SELF_GROUP << 4, /* with a depth, this and the next have z as their payload */
    FMI_MOVE_TO,
    FMI_SPAWN,
    FMI_SPAWN_AT, /* its payload ends with the coordinates */
    FMI_ON_SELF,
    FMI_REFUSE, /* it was aimed at nothing */
    FMI_STEP,   /* a solid's first move on the grid, as `from` and `to`: see steps.c */
    FMI_KILL = FMI_ENTITY_GROUP << 4,
    FMI_ON_ENTITY,
    FMI_SWAP,
    FMI_LINK, /* `what` is the link kind */
    FMI_UNLINK,
    FMI_DIE = FMI_DEATH_GROUP << 4,
    FMI_JUMP = 0xff /* `target` is the block that follows */
} fmi_op;

FMI_INLINE double *fmi_payload(const fmi_action *action) { return (double *)(action + 1); }

/* The action at a place in the buffer, which may hold a jump. */
FMI_INLINE const fmi_action *fmi_action_at(const fmi_buffer *buffer, const fmi_action *place) {
    if (FMI_UNLIKELY(place->op == FMI_JUMP)) {
        return (const fmi_action *)(buffer->blocks + (size_t)place->target * FMI_ACTION_BLOCK);
    }
    return place;
}

/* With a branch, the processor need not wait for one action to know where the next is. */
FMI_INLINE const fmi_action *fmi_action_end(const fmi_action *action) {
    if (!FMI_UNLIKELY(action->payload)) return action + 1;
    __asm__ volatile("");
    if (action->payload == 1) return (const fmi_action *)(fmi_payload(action) + 1);
    __asm__ volatile("");
    return (const fmi_action *)(fmi_payload(action) + action->payload);
}

/* Moves a living grid entity that is not solid, and that no index follows. False, with no change, if rock is there. */
FMI_INLINE bool fmi_step_freely(fmi_space space, const uint8_t *rock, int32_t *xs, int32_t *ys, int32_t slot,
                                int64_t dx, int64_t dy) {
    const fmi_grid_point to = fmi_confine_grid_point(space, xs[slot] + dx, ys[slot] + dy);
    if (rock && rock[fmi_cell_index(space, to.x, to.y)]) return false;
    xs[slot] = to.x;
    ys[slot] = to.y;
    return true;
}

/* Fills in a step from a cell towards any whole point. */
FMI_INLINE void fmi_aim(fmi_action *step, fmi_space space, int32_t x, int32_t y, int64_t to_x, int64_t to_y) {
    const fmi_grid_point to = fmi_confine_grid_point(space, to_x, to_y);
    step->from = (uint32_t)fmi_cell_index(space, x, y);
    step->to = (uint32_t)fmi_cell_index(space, to.x, to.y);
    step->to_x = to.x;
    step->to_y = to.y;
}

/* The same with a depth. The step's z is that of `to`. */
FMI_INLINE void fmi_cube_aim(fmi_action *step, fmi_space space, int32_t x, int32_t y, int32_t z, int64_t to_x,
                             int64_t to_y, int64_t to_z) {
    fmi_aim(step, space, x, y, to_x, to_y);
    step->from += (uint32_t)(z * fmi_plane_size(space));
    step->to += (uint32_t)(fmi_confine_whole(to_z, space.depth, space.wrap) * fmi_plane_size(space));
}

/* buffer.c. Few layers use the room that is there `for_links`, so the budget leaves it out. */
void fmi_buffer_lay_out(fm_world *world, fmi_arena *arena, bool for_links);
bool fmi_buffer_grow(fm_context *context, fmi_group group);
int32_t fmi_over_budget(fm_context *context);

/* nursery.c. The first makes a buffered birth's values name lasting copies of its arrays, or leaves an error. */
bool fmi_nurse(fm_context *context, fmi_kind *young, double *values);
void fmi_nursery_free(fmi_nursery *nursery);

/* Room for an action of the entity whose turn it is, or NULL if the budget is passed. */
FMI_INLINE fmi_action *fmi_buffer_add(fm_context *context, fmi_op op, uint32_t what, uint32_t payload) {
    const size_t size = sizeof(fmi_action) + payload * sizeof(double);
    const fmi_group group = (fmi_group)(op >> 4);
    const size_t room = (size_t)(context->block_end[group] - context->cursor[group]);
    if (FMI_UNLIKELY(room < size) && !fmi_buffer_grow(context, group)) return NULL;
    fmi_action *action = (fmi_action *)context->cursor[group];
    context->cursor[group] += size;
    context->chunk.in_group[group]++;
    context->emitted = (context->emitted & -(uint32_t)(context->emitter == (uint32_t)context->source)) + 1;
    context->emitter = (uint32_t)context->source;
    if (op == FMI_SPAWN || op == FMI_SPAWN_AT) context->chunk.births++;
    if (op == FMI_STEP) context->chunk.steps++;
    action->op = (uint8_t)op;
    action->payload = (uint8_t)payload;
    action->what = (uint16_t)what;
    action->source = (uint32_t)context->source;
    return action;
}

/* The same, with the first `count` of the context's values as the start of its payload. */
FMI_INLINE fmi_action *fmi_buffer_values(fm_context *context, fmi_op op, uint32_t what, uint32_t count,
                                         uint32_t extra) {
    fmi_action *action = fmi_buffer_add(context, op, what, count + extra);
    if (!action) return NULL;
    action->site = context->site;
    for (uint32_t i = 0; i < count; i++) fmi_payload(action)[i] = context->values[i];
    return action;
}

/* A user's action on a cell, or on a real slot. */
FMI_INLINE fmi_action *fmi_buffer_users(fm_context *context, fmi_op op, uint32_t what, uint32_t count, int32_t target) {
    fmi_action *action = fmi_buffer_values(context, op, what, count, 0);
    if (!action) return NULL;
    action->target = (uint32_t)target;
    action->ordinal = context->emitted - 1;
    return action;
}

/* actions.c. Carries out a buffered action of context->kind now. */
void fmi_carry_out(fm_context *context, const fmi_action *action, uint64_t apply_key);

/* The same for several in turn. It gives the place of the one that has failed, or else `count`. */
uint32_t fmi_carry_out_all(fm_context *context, const fmi_action *const *actions, uint32_t count, uint64_t apply_key);

FMI_INLINE bool fmi_is_users(const fmi_action *action) {
    return action->op == FMI_ON_CELL || action->op == FMI_ON_SELF || action->op == FMI_ON_ENTITY;
}

FMI_INLINE bool fmi_is_on_links(const fmi_action *action) { return action->op == FMI_LINK || action->op == FMI_UNLINK; }

/* Marks an entity as refused, and is false. */
FMI_INLINE bool fmi_note_refusal(fmi_kind *kind, int32_t slot) {
    kind->flags[slot] |= FMI_REFUSED_NOW;
    if (!FMI_LOAD(kind->refusals_now)) FMI_STORE(kind->refusals_now, 1);
    return false;
}

/* apply.c. Runs an action type's function now, and returns whether it took effect. */
bool fmi_apply(fm_context *context, int32_t action, fmi_kind *kind, int32_t slot, int32_t target, const double *args);

/* Whether the action that is being applied is `alone`. If not, it leaves an error. */
bool fmi_apply_is_alone(fm_context *context);

FMI_INLINE uint64_t fmi_rank_key(const fm_world *world) {
    return fmi_random_key(world->seed, world->tick, world->layer->number, FMI_FOR_RANKS);
}

/* Where the source with an id, or a cell, comes in the order of a layer's actions. */
FMI_INLINE uint64_t fmi_rank(uint64_t key, uint64_t owner) { return fmi_mix(key + owner * FMI_STEP_OWNER); }

/* ranks.c. The second sorts a buffer's `contenders` in place, and needs as many `buckets` as the first says. */
uint64_t fmi_rank_buckets(uint64_t sources);
void fmi_sort_by_rank(const fmi_buffer *buffer);

/* steps.c. Resolves the actions of a solid kind on itself, and sets `done`, if they are only single moves. */
fm_status fmi_resolve_steps(fm_world *world, bool *done, fm_error *error);

/* cell_writes.c. Resolves the given number of actions on cells, and is true, if their order cannot matter. */
bool fmi_resolve_cell_writes(const fm_world *world, uint64_t actions);

/* resolve.c */
fm_status fmi_resolve(fm_world *world, fm_error *error);

#endif
