/* Resolves the moves of a solid grid kind, where each source has made one at most and nothing else can block a cell.
 *
 * Each mover marks the cell that it wants. One that alone wants a free cell, and whose own cell nobody wants, goes at
 * once. The rest go by rank. The marks of a few lie in the spare bits of `blocked`; for many, see step_marks.c. */
#include "world/steps.h"

enum { BLOCKED = 1, WANTED = 2 /* and the next bit if it is wanted twice */ };

/* Makes steps of the moves that compiled code has not. They mean the same, should the others turn out not to suit. */
static void make_steps(fm_context *context, void *unsuited, uint32_t job) {
    const fmi_buffer *buffer = &context->world->buffer;
    fmi_chunk *chunk = &buffer->chunks[job];
    const fmi_space space = context->world->space;
    const int32_t *xs = context->kind->x, *ys = context->kind->y;
    const fmi_action *place = chunk->first[FMI_SELF_GROUP];
    uint32_t mover = UINT32_MAX;
    for (uint32_t left = chunk->steps < chunk->in_group[FMI_SELF_GROUP] ? chunk->in_group[FMI_SELF_GROUP] : 0; left;
         left--) {
        fmi_action *action = (fmi_action *)fmi_action_at(buffer, place);
        const uint32_t slot = action->source;
        place = fmi_action_end(action);
        mover = action->op == FMI_STEP ? slot : mover;
        if (action->op == FMI_STEP) continue;
        if (action->op == FMI_REFUSE) {
            fmi_note_refusal(context->kind, (int32_t)slot);
            continue;
        }
        if (action->op > FMI_MOVE_TO || action->payload || slot == mover ||
            fmi_gauge(FMI_CHEBYSHEV, action->x, action->y) >= 0x1p52) {
            FMI_STORE(*(uint8_t *)unsuited, 1);
            return;
        }
        const bool by = action->op == FMI_MOVE;
        fmi_aim(action, space, xs[slot], ys[slot], (by ? xs[slot] : 0) + (int64_t)action->x,
                (by ? ys[slot] : 0) + (int64_t)action->y);
        action->op = FMI_STEP;
        chunk->steps++;
        mover = slot;
    }
}

static void mark_cells(const fmi_buffer *buffer, const fmi_chunk *chunk, uint8_t *blocked) {
    const fmi_action *step = chunk->first[FMI_SELF_GROUP];
    for (uint32_t left = chunk->steps; left; left--, step++) {
        step = fmi_find_step(buffer, step);
        const uint8_t marks = blocked[step->to];
        blocked[step->to] = marks | ((WANTED | (marks & WANTED) << 1) & -(step->to != step->from));
    }
}

/* Returns the end of the list of those who must go by rank. */
static fmi_contender *move_undisputed(const fmi_buffer *buffer, const fmi_chunk *chunk, uint8_t *blocked,
                                      const fmi_kind *kind, fmi_contender *waiting) {
    int32_t *xs = kind->x, *ys = kind->y;
    const fmi_action *step = chunk->first[FMI_SELF_GROUP];
    for (uint32_t left = chunk->steps; left; left--, step++) {
        step = fmi_find_step(buffer, step);
        const uint32_t slot = step->source, from = step->from, to = step->to;
        xs[slot] = step->to_x; /* until it is refused */
        ys[slot] = step->to_y;
        waiting->first = step;
        const uint8_t behind = blocked[from], ahead = blocked[to];
        const uint8_t goes = (behind == BLOCKED) & (ahead == WANTED);
        blocked[from] = behind ^ goes;
        blocked[to] = ahead - goes;
        waiting += (from != to) ^ goes;
    }
    return waiting;
}

/* Does what fmi_move_by_marks does, on one thread. */
static void move_few(fm_world *world, const fmi_kind *kind) {
    fmi_buffer *buffer = &world->buffer;
    const fmi_chunk *chunks = buffer->chunks, *end = chunks + buffer->chunk_count;
    uint8_t *blocked = world->blocked;
    for (const fmi_chunk *chunk = chunks; chunk < end; chunk++) mark_cells(buffer, chunk, blocked);
    fmi_contender *waiting = buffer->contenders;
    for (const fmi_chunk *chunk = chunks; chunk < end; chunk++) {
        waiting = move_undisputed(buffer, chunk, blocked, kind, waiting);
    }
    buffer->contender_count = (uint32_t)(waiting - buffer->contenders);
    const uint64_t key = fmi_rank_key(world);
    const int64_t *ids = kind->id;
    for (fmi_contender *at = buffer->contenders; at < waiting; at++) {
        fmi_step_contends(at, at->first, key, ids);
        blocked[at->to] &= BLOCKED;
    }
}

/* With a depth, puts each mover in the plane of its goal, until it is refused. */
static void change_planes(void *user, uint32_t job, uint32_t worker) {
    (void)worker;
    const fm_world *world = user;
    const fmi_space space = world->space;
    int32_t *zs = world->contexts[0]->kind->z;
    const fmi_action *step = world->buffer.chunks[job].first[FMI_SELF_GROUP];
    for (uint32_t left = world->buffer.chunks[job].steps; left; left--, step++) {
        step = fmi_find_step(&world->buffer, step);
        zs[step->source] = fmi_cell_z(space, (int32_t)step->to);
    }
}

static void move_by_rank(const fm_world *world, fmi_kind *kind) {
    const fmi_space space = world->space;
    const uint32_t count = world->buffer.contender_count;
    fmi_contender *contenders = world->buffer.contenders;
    uint8_t *blocked = world->blocked;
    fmi_sort_by_rank(&world->buffer);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t from = contenders[i].from, to = contenders[i].to;
        contenders[i].to = blocked[from] = blocked[to]; /* whether it is refused */
        blocked[to] = BLOCKED;
    }
    uint32_t refusals = 0;
    for (uint32_t i = 0; i < count; i++) {
        const fmi_contender step = contenders[i];
        contenders[refusals] = step;
        refusals += step.to;
    }
    for (uint32_t i = 0; i < refusals; i++) {
        const fmi_contender *step = &contenders[i];
        ((int32_t *)kind->x)[step->source] = fmi_cell_x(space, (int32_t)step->from);
        ((int32_t *)kind->y)[step->source] = fmi_cell_y(space, (int32_t)step->from);
        if (kind->deep) ((int32_t *)kind->z)[step->source] = fmi_cell_z(space, (int32_t)step->from);
        fmi_note_refusal(kind, (int32_t)step->source);
    }
}

fm_status fmi_resolve_steps(fm_world *world, bool *done, fm_error *error) {
    fmi_buffer *buffer = &world->buffer;
    fmi_kind *kind = world->contexts[0]->kind;
    const fmi_chunk *chunks = buffer->chunks, *end = chunks + buffer->chunk_count;
    uint8_t unsuited = kind->continuous || kind->live != kind->used, ready = 1;
    for (const fmi_chunk *chunk = chunks; chunk < end; chunk++) {
        unsuited |= chunk->births > 0;
        ready &= chunk->steps == chunk->in_group[FMI_SELF_GROUP];
    }
    const fm_status status =
        unsuited || ready ? FM_OK : fmi_share(world, buffer->chunk_count, make_steps, &unsuited, error);
    *done = !status && !unsuited;
    if (!*done) return status;
    fmi_mirrors_stamp(kind, false);
    if (kind->deep) fmi_pool_run(world->pool, buffer->chunk_count, change_planes, world);
    if (!fmi_move_by_marks(world, kind)) move_few(world, kind);
    world->layer->undisputed = buffer->contender_count == 0;
    move_by_rank(world, kind);
    fmi_mirrors_stamp(kind, true);
    return FM_OK;
}
