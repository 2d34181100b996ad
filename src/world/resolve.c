/* Resolves a parallel layer's actions, group by group, as if their sources took turns by rank.
 *
 * Order matters only between sources that touch the same thing. So each source first claims what it will touch, in a
 * table. One whose claims nobody shares is resolved at once, on whichever thread holds its chunk. The rest are
 * sorted by rank and resolved on one thread. A clash in the table only sends a source the slow way. */
#include <string.h>

#include "world/actions.h"
#include "world/link_internal.h"

enum { CLAIMED = 1, SHARED = 2, CLAIMS_PER_ACTION = 16, BATCH = 128, AHEAD = 16, FEW_ACTIONS = 4096 };

typedef struct resolution {
    fm_world *world;
    fmi_kind *kind; /* NULL after a cell rule, which only deposits */
    fmi_group group;
    uint64_t rank_key, apply_key, claim_count;
    uint64_t realm_size; /* if not 0, each place in each realm has a claim of its own */
    bool shared;         /* among several threads */
    bool solid;          /* the kind is */
    bool by_rank;        /* an action of the group is `alone` or on links, so no source may go ahead */
    uint8_t *claims;
    uint8_t *tangled; /* solids may go where no claim foretells, so none of them may move in parallel */
} resolution;

/* A walk through a chunk's actions of one group. */
typedef struct walk {
    const fmi_action *place;
    uint32_t left;
} walk;

FMI_INLINE walk walk_of(const resolution *r, uint32_t job) {
    const fmi_chunk *chunk = &r->world->buffer.chunks[job];
    return (walk){chunk->first[r->group], chunk->in_group[r->group]};
}

/* Stakes a claim, or tells whether it is undisputed. */
FMI_INLINE bool claim(const resolution *r, bool stake, uint32_t realm, uint32_t place) {
    /* Fibonacci hashing: it keeps the places of one realm apart better than chance would. */
    const uint64_t hash = ((uint64_t)realm << 32 | place) * 0x9e3779b97f4a7c15u;
    uint8_t *entry = r->claims + (r->realm_size ? realm * r->realm_size + place : fmi_below(hash, r->claim_count));
    if (!stake) return !(*entry & SHARED);
    if (!r->shared) {
        *entry = (uint8_t)(*entry << 1 | CLAIMED) & (CLAIMED | SHARED);
    } else if (__atomic_fetch_or(entry, CLAIMED, __ATOMIC_RELAXED) == CLAIMED) {
        __atomic_fetch_or(entry, SHARED, __ATOMIC_RELAXED);
    }
    return true;
}

FMI_INLINE bool claim_solid_move(const resolution *r, bool stake, const fmi_action *action) {
    const fmi_space space = r->world->space;
    const fmi_kind *kind = r->kind;
    const int32_t slot = (int32_t)action->source, from = fmi_cell_of(space, kind, slot);
    if (action->op == FMI_STEP)
        return claim(r, stake, 0, from) && (action->to == action->from || claim(r, stake, 0, action->to));
    double x = action->op == FMI_MOVE ? fmi_x(kind, slot) + action->x : action->x;
    double y = action->op == FMI_MOVE ? fmi_y(kind, slot) + action->y : action->y;
    const fmi_point at = fmi_confine_point(space, x, y, kind->continuous);
    int32_t to = fmi_cell_under(space, at.x, at.y);
    if (FMI_UNLIKELY(action->payload)) {
        const double z = *fmi_payload(action) + (action->op == FMI_MOVE ? fmi_z(kind, slot) : 0);
        to += (int32_t)fmi_confine(z, space.depth, space.wrap, kind->continuous) * fmi_plane_size(space);
    }
    return claim(r, stake, 0, from) && (to == from || claim(r, stake, 0, to));
}

FMI_INLINE bool tangle(const resolution *r) {
    if (!FMI_LOAD(*r->tangled)) FMI_STORE(*r->tangled, 1);
    return false;
}

/* Stakes an action's claims, or tells whether it can go ahead of its rank; `first` is whether it is its source's first
 * in the group. Births take ids in order, and solids that
 * are killed, swapped or moved by a user's action share the count of vacancies, so those always wait. */
FMI_INLINE bool claim_action(const resolution *r, bool stake, const fmi_action *action, bool first) {
    const fmi_kind *kind = r->kind;
    if (!kind && action->op != FMI_DEPOSIT) __builtin_unreachable(); /* a cell rule only deposits */
    if (action->op == FMI_ON_CELL) return claim(r, stake, 0, action->target) & !r->solid;
    switch (action->op) {
    case FMI_STEP:
    case FMI_MOVE:
    case FMI_MOVE_TO:
        if (!r->solid) return true;
        return first ? !FMI_LOAD(*r->tangled) && claim_solid_move(r, stake, action) : tangle(r);
    case FMI_SPAWN:
    case FMI_SPAWN_AT: return r->world->kinds[action->what].solid && tangle(r);
    case FMI_ON_SELF: return !r->solid || tangle(r);
    case FMI_KILL:
    case FMI_SWAP:
    case FMI_ON_ENTITY: {
        uint32_t other =
            action->op != FMI_ON_ENTITY ? action->what : (uint32_t)r->world->actions[action->what].desc.target_kind;
        const bool own = !first || claim(r, stake, kind->number, action->source);
        return own & claim(r, stake, other, action->target) & !r->solid & !r->world->kinds[other].solid;
    }
    case FMI_DIE:
    case FMI_REFUSE: return true;
    case FMI_DEPOSIT:
        return r->world->fields[action->what].radius < 1 && !r->world->remote &&
               claim(r, stake, 1u + action->what, action->target);
    default: return claim(r, stake, 0, action->target);
    }
}

static void claim_chunk(fm_context *context, void *user, uint32_t job) {
    const resolution copy = *(resolution *)user, *r = &copy; /* which the stores below cannot change */
    uint32_t previous = UINT32_MAX;
    for (walk w = walk_of(r, job); w.left; w.left--) {
        const fmi_action *action = fmi_action_at(&context->world->buffer, w.place);
        w.place = fmi_action_end(action);
        claim_action(r, true, action, action->source != previous);
        previous = action->source;
    }
}

/* Actions to be carried out together, so that a compiled `apply` can loop over them. */
typedef struct batch {
    const fmi_action *actions[BATCH];
    uint32_t count, failed; /* the second is the lowest source whose error has been put off */
} batch;

/* False if an error ends the job. Sources that go by rank have no error put off. */
static bool flush(fm_context *context, const resolution *r, batch *b, bool by_rank) {
    for (uint32_t done = 0; done < b->count; done++) {
        const bool has_failed = b->failed != UINT32_MAX;
        if (has_failed && b->actions[done]->source >= b->failed) continue;
        const uint32_t count = has_failed ? 1 : b->count - done;
        done += fmi_carry_out_all(context, b->actions + done, count, r->apply_key);
        if (!context->error.status) {
            done--;
        } else if (by_rank || !fmi_defer_error(context, b->failed = b->actions[done]->source)) {
            return false;
        }
    }
    b->count = 0;
    return true;
}

/* Adds a source's actions, if they are `taken`. That is a coin flip to the processor, so it takes no branch. */
FMI_INLINE bool add_source(fm_context *context, const resolution *r, batch *b, const fmi_action *action, uint32_t count,
                           bool taken, bool by_rank) {
    for (;; action = fmi_action_at(&r->world->buffer, fmi_action_end(action))) {
        b->actions[b->count] = action;
        b->count += taken;
        if (FMI_UNLIKELY(b->count == BATCH) && !flush(context, r, b, by_rank)) return false;
        if (--count == 0) return true;
    }
}

static void hand_over(const resolution *r, fmi_contender *waiting, uint32_t count) {
    if (count == 0) return;
    fmi_buffer *buffer = &r->world->buffer;
    fmi_contender *out = buffer->contenders + __atomic_fetch_add(&buffer->contender_count, count, __ATOMIC_RELAXED);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t source = waiting[i].first->source;
        const uint64_t rank = fmi_rank(r->rank_key, r->kind ? (uint64_t)r->kind->id[source] : source);
        out[i] = (fmi_contender){rank, .first = waiting[i].first, .count = waiting[i].count};
    }
}

/* Entities that are not solid cannot get in each other's way, so without births their own actions need no claims. */
FMI_INLINE void sweep_freely(fm_context *context, const resolution *r, walk w, bool deep) {
    const fm_world *world = r->world;
    const fmi_space space = world->space;
    const uint8_t *rock = world->rock, *flags = r->kind->flags;
    const bool grid = !r->kind->continuous;
    void *xs = r->kind->x, *ys = r->kind->y;
    for (uint32_t failed = UINT32_MAX; w.left; w.left--) {
        const fmi_action *action = fmi_action_at(&world->buffer, w.place);
        const int32_t slot = (int32_t)action->source;
        w.place = fmi_action_end(action);
        if (FMI_UNLIKELY(action->source >= failed)) continue;
        if (!deep && action->op == FMI_MOVE && !(flags[slot] & FMI_DEAD)) {
            if (!grid) {
                double x = ((double *)xs)[slot] + action->x, y = ((double *)ys)[slot] + action->y;
                if (fmi_inside(space, x, y) && !rock) {
                    ((double *)xs)[slot] = x;
                    ((double *)ys)[slot] = y;
                    continue;
                }
            } else if (fmi_gauge(FMI_CHEBYSHEV, action->x, action->y) < 0x1p52 &&
                       fmi_step_freely(space, rock, xs, ys, slot, (int64_t)action->x, (int64_t)action->y)) {
                continue;
            }
        }
        fmi_carry_out(context, action, r->apply_key);
        if (context->error.status && !fmi_defer_error(context, failed = action->source)) return;
    }
}

/* Nor do their deaths, which threads count apart. */
static void sweep_deaths(const fmi_buffer *buffer, fmi_kind *kind, const fmi_chunk *chunk) {
    uint8_t *flags = kind->flags;
    uint32_t deaths = 0;
    const fmi_action *action = chunk->first[FMI_DEATH_GROUP];
    for (uint32_t left = chunk->in_group[FMI_DEATH_GROUP]; left; left--, action++) {
        action = fmi_action_at(buffer, action);
        deaths += !(flags[action->source] & FMI_DEAD);
        flags[action->source] |= FMI_DEAD;
    }
    if (deaths) __atomic_fetch_sub(&kind->live, deaths, __ATOMIC_RELAXED);
}

static void sweep_chunk(fm_context *context, void *user, uint32_t job) {
    fmi_buffer *buffer = &context->world->buffer;
    const resolution copy = *(resolution *)user, *r = &copy; /* which the stores below cannot change */
    walk w = walk_of(r, job);
    if (r->group == FMI_SELF_GROUP && !r->kind->solid && !r->by_rank && !buffer->chunks[job].births) {
        r->kind->deep ? sweep_freely(context, user, w, true) : sweep_freely(context, user, w, false);
        return;
    }
    if (r->group == FMI_DEATH_GROUP && !r->kind->solid && !r->kind->links) {
        sweep_deaths(buffer, r->kind, &buffer->chunks[job]);
        return;
    }
    batch ready;
    ready.count = 0;
    ready.failed = UINT32_MAX;
    while (w.left) {
        /* The claims are read in a loop of their own, where no store waits for one of them. */
        fmi_contender sources[BATCH];
        bool alone[BATCH];
        uint32_t size = 0, waiting = 0;
        for (; w.left && size < BATCH; size++) {
            const fmi_action *first = fmi_action_at(buffer, w.place), *action = first;
            uint32_t count = 0;
            bool undisputed = !r->by_rank;
            do {
                if (!r->by_rank) undisputed &= claim_action(r, false, action, count == 0);
                count++;
                w.place = fmi_action_end(action);
            } while (--w.left && (action = fmi_action_at(buffer, w.place))->source == first->source);
            sources[size].first = first;
            sources[size].count = count;
            alone[size] = undisputed;
        }
        for (uint32_t i = 0; i < size; i++) {
            const fmi_action *first = sources[waiting].first = sources[i].first;
            const uint32_t count = sources[waiting].count = sources[i].count;
            waiting += !alone[i];
            if (!add_source(context, user, &ready, first, count, alone[i], false)) return;
        }
        hand_over(user, sources, waiting);
    }
    flush(context, user, &ready, false);
}

static void settle_contests(fm_context *context, void *user, uint32_t job) {
    (void)job;
    const fmi_buffer *buffer = &context->world->buffer;
    batch ready = {.failed = UINT32_MAX};
    fmi_sort_by_rank(buffer);
    for (uint32_t i = 0; i < buffer->contender_count; i++) {
        if (i + AHEAD < buffer->contender_count) {
            __builtin_prefetch(buffer->contenders[i + AHEAD].first);
            __builtin_prefetch(buffer->contenders[i + AHEAD].first + 1);
        }
        if (!add_source(context, user, &ready, buffer->contenders[i].first, buffer->contenders[i].count, true, true))
            return;
    }
    flush(context, user, &ready, true);
}

/* A table with a claim for each place is the smaller, where the actions are many. */
static void size_claims(resolution *r, uint64_t actions) {
    const fm_world *world = r->world;
    uint64_t realms = r->group == FMI_CELL_GROUP ? 1 + world->field_count : 1, size = world->space.cells;
    if (r->group == FMI_ENTITY_GROUP) {
        realms = world->kind_count;
        size = 0;
        for (uint32_t i = 0; i < world->kind_count; i++)
            size = world->kinds[i].used > size ? world->kinds[i].used : size;
    }
    const uint64_t room = world->buffer.claim_room,
                   hashed = actions * CLAIMS_PER_ACTION < room ? actions * CLAIMS_PER_ACTION : room;
    r->realm_size = realms * size <= hashed ? size : 0;
    r->claim_count = r->realm_size ? realms * size : hashed;
}

static bool needs_claims(const resolution *r) {
    return r->group == FMI_SELF_GROUP ? r->kind->solid : r->group != FMI_DEATH_GROUP;
}

static bool has_lone_action(const resolution *r) {
    const fm_world *world = r->world;
    bool declared = false;
    for (uint32_t i = 0; i < world->action_count; i++) declared |= world->actions[i].alone;
    for (uint32_t job = 0; declared && job < world->buffer.chunk_count; job++) {
        for (walk w = walk_of(r, job); w.left; w.left--) {
            const fmi_action *action = fmi_action_at(&world->buffer, w.place);
            if (fmi_is_users(action) && world->actions[action->what].alone) return true;
            w.place = fmi_action_end(action);
        }
    }
    return false;
}

static bool has_link_action(const resolution *r) {
    const fmi_buffer *buffer = &r->world->buffer;
    for (uint32_t job = 0; r->group == FMI_ENTITY_GROUP && r->world->link_count && job < buffer->chunk_count; job++) {
        if (buffer->chunks[job].links) return true;
    }
    return false;
}

/* Threads only flag the dead. Their links are removed here, before anything can look at them. */
static void drop_links_of_dead(fm_world *world, const uint32_t *dead_before) {
    for (uint32_t i = 0; i < world->kind_count; i++) {
        const fmi_kind *kind = &world->kinds[i];
        if (kind->linked && kind->used - kind->live != dead_before[i]) fmi_links_drop_dead(world, kind);
    }
}

static fm_status resolve_group(resolution *r, uint64_t actions, fm_error *error) {
    fm_world *world = r->world;
    fmi_buffer *buffer = &world->buffer;
    fm_status status = FM_OK;
    if (r->group == FMI_CELL_GROUP) {
        if (fmi_resolve_cell_writes(world, actions)) return FM_OK;
        const uint64_t deposits = fmi_resolve_deposits(world, actions);
        actions -= deposits;
        if (actions == 0 || (deposits && fmi_resolve_cell_writes(world, actions))) return FM_OK;
    }
    if (r->group == FMI_SELF_GROUP || r->group == FMI_DEATH_GROUP) r->kind->index.valid = 0;
    if (r->group == FMI_SELF_GROUP && r->kind->solid) {
        bool done;
        world->vacancies.built = 0; /* threads cannot share the tree */
        status = fmi_resolve_steps(world, &done, error);
        if (status || done) return status;
    }
    /* Deaths may come in any order, but those of solids share the count of vacancies. They are the last group. */
    if (r->group == FMI_DEATH_GROUP && (r->kind->solid || r->kind->links)) world->pool = NULL;
    r->shared = world->pool && world->threads > 1;
    r->by_rank = has_link_action(r) || has_lone_action(r);
    world->resolving = r->shared && !r->by_rank;
    *r->tangled = 0;
    buffer->contender_count = 0;
    if (needs_claims(r) && !r->by_rank) {
        size_claims(r, actions);
        memset(buffer->claims, 0, r->claim_count);
        status = fmi_share(world, buffer->chunk_count, claim_chunk, r, error);
    }
    if (!status) status = fmi_share(world, buffer->chunk_count, sweep_chunk, r, error);
    if (!status && buffer->contender_count) status = fmi_share(world, 1, settle_contests, r, error);
    return status;
}

fm_status fmi_resolve(fm_world *world, fm_error *error) {
    const fmi_layer *layer = world->layer;
    uint64_t in_group[FMI_GROUPS] = {0}, total = 0;
    for (uint32_t i = 0; i < world->buffer.chunk_count; i++) {
        for (int group = 0; group < FMI_GROUPS; group++) in_group[group] += world->buffer.chunks[i].in_group[group];
    }
    for (int group = 0; group < FMI_GROUPS; group++) total += in_group[group];
    if (total > layer->desc.actions) {
        fmi_over_budget(world->contexts[0]);
        return fmi_report(world->contexts[0], error);
    }

    fmi_kind *kind = world->contexts[0]->kind;
    uint8_t tangled;
    resolution r = {.world = world,
                    .kind = kind,
                    .solid = kind && kind->solid,
                    .claims = world->buffer.claims,
                    .tangled = &tangled,
                    .rank_key = fmi_rank_key(world),
                    .apply_key = fmi_random_key(world->seed, world->tick, layer->number, FMI_FOR_APPLY)};
    fmi_pool *pool = world->pool;
    if (total < FEW_ACTIONS && !world->tracing) world->pool = NULL; /* waking threads would cost more */
    fm_status status = fmi_resolve_increases(world, world->threads, error);
    for (r.group = 0; !status && r.group < FMI_GROUPS; r.group++) {
        if (!in_group[r.group]) continue;
        uint32_t dead[FM_MAX_KINDS];
        for (uint32_t i = 0; i < world->kind_count; i++) dead[i] = world->kinds[i].used - world->kinds[i].live;
        status = resolve_group(&r, in_group[r.group], error);
        drop_links_of_dead(world, dead);
    }
    world->resolving = 0;
    world->pool = pool;
    return status;
}
