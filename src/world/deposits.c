/* Resolves a layer's deposits where all are small and fall on one cell each.
 *
 * Their order shows only in how the sum in a cell is rounded, and not even there if all on a field are alike. So they
 * are dealt into buckets of neighbouring cells, which the threads share out. Within a bucket only those that have a
 * cell in common are put in order of rank. No other action on a cell can see a channel, so those are left for later. */
#include <string.h>

#include "field/field.h"
#include "world/actions.h"

enum {
    MOST_STRIPES = 64, /* runs of chunks */
    STRIPES_PER_THREAD = 2,
    MOST_BUCKETS = 256,
    PER_BUCKET = 2048,
    COMPARED = 8, /* the fields whose deposits are checked for being alike */
    TALLIES = 16384,
    RANK_BINS = 4096
};

struct fmi_deposit_item {
    float *value;
    float share;
    uint32_t source;
};
typedef struct fmi_deposit_item item;

typedef struct stripe {
    uint32_t places[MOST_BUCKETS]; /* at first, counts */
    double amounts[COMPARED];      /* NaN until one is met */
    uint32_t others;               /* its actions that are no deposits */
    bool unsuited, mixed;
} stripe;

typedef struct depositing {
    fm_world *world;
    fmi_kind *kind; /* NULL after a cell rule */
    uint64_t rank_key;
    uint32_t stripe_count, bucket_count, shift;
    bool mixed;
    uint32_t starts[MOST_BUCKETS + 1];
    stripe stripes[MOST_STRIPES];
} depositing;

typedef enum pass { SURVEY, DEAL, ADD } pass;

static uint64_t room_needed(const fm_world *world) {
    uint64_t most = 0, components = 0;
    for (uint32_t i = 0; i < world->field_count; i++)
        components += !world->channels[i].field.rally ? 1 : world->space.depth ? 3 : 2;
    for (const fmi_layer *layer = world->layers; layer < world->layers + world->layer_count; layer++) {
        if (layer->type == FMI_DRIVE && world->kinds[layer->desc.kind].links) continue;
        const uint64_t sources = !layer->desc.actions       ? 0
                                 : layer->type == FMI_CELLS ? world->space.cells
                                                            : world->kinds[layer->desc.kind].capacity;
        most = sources > most ? sources : most;
    }
    return most * components < UINT32_MAX ? most * components : UINT32_MAX;
}

void fmi_deposits_lay_out(fm_world *world, fmi_arena *arena) {
    world->deposit_room = (uint32_t)room_needed(world);
    world->deposits = fmi_arena_take(arena, 2 * (uint64_t)world->deposit_room, sizeof(item));
}

FMI_INLINE void add(float *value, float share) { *value = fmi_field_cut(*value + share); }

FMI_INLINE bool is_small(const fmi_action *action) {
    bool small = fabs(action->value) < FMI_FIELD_SMALL;
    for (uint32_t i = 0; i < action->payload; i++) small &= fabs(fmi_payload(action)[i]) < FMI_FIELD_SMALL;
    return small;
}

/* Whether the amount is the one that all before it on its field had. */
FMI_INLINE bool is_alike(double *amounts, uint32_t field, double amount) {
    if (field >= COMPARED) return false;
    if (FMI_UNLIKELY(isnan(amounts[field]))) amounts[field] = amount;
    return amounts[field] == amount;
}

FMI_INLINE void walk_stripe(depositing *d, uint32_t job, pass doing) {
    const fm_world *world = d->world;
    const fmi_buffer buffer = world->buffer;
    const fmi_field *fields = world->fields;
    const uint8_t *rock = world->rock;
    const uint32_t shift = d->shift, last = (job + 1) * buffer.chunk_count / d->stripe_count;
    stripe *own = &d->stripes[job];
    bool alike = true;
    uint32_t others = 0, applier = UINT32_MAX; /* the last source of an action that may have killed it */
    for (uint32_t chunk = job * buffer.chunk_count / d->stripe_count; chunk < last; chunk++) {
        const fmi_action *action = buffer.chunks[chunk].first[FMI_CELL_GROUP];
        for (uint32_t left = buffer.chunks[chunk].in_group[FMI_CELL_GROUP]; left; action = fmi_action_end(action)) {
            action = fmi_action_at(&buffer, action);
            left--;
            if (FMI_UNLIKELY(action->op != FMI_DEPOSIT)) {
                others++;
                applier = action->op == FMI_ON_CELL ? action->source : applier;
                continue;
            }
            if (doing == SURVEY &&
                (action->source == applier || fields[action->what].radius >= 1 || !is_small(action))) {
                own->unsuited = true;
                return;
            }
            const uint32_t cell = action->target, components = 1U + action->payload;
            if (rock && rock[cell]) {
                if (doing != SURVEY && d->kind) fmi_note_refusal(d->kind, (int32_t)action->source);
                continue;
            }
            if (doing == SURVEY) {
                own->places[cell >> shift] += components;
                alike = alike && components == 1 && is_alike(own->amounts, action->what, action->value);
                continue;
            }
            float *value = fields[action->what].values + (size_t)cell * components;
            const float share = fmi_field_cut((float)action->value);
            if (doing == ADD) {
                add(value, share);
                continue;
            }
            item *to = world->deposits + own->places[cell >> shift];
            own->places[cell >> shift] += components;
            to[0] = (item){value, share, action->source};
            for (uint32_t i = 1; i < components; i++) {
                to[i] = (item){value + i, fmi_field_cut((float)fmi_payload(action)[i - 1]), action->source};
            }
        }
    }
    if (doing != SURVEY) return;
    own->mixed = !alike;
    own->others = others;
}

static void survey_stripe(void *user, uint32_t job, uint32_t worker) {
    (void)worker;
    depositing *d = user;
    stripe *own = &d->stripes[job];
    memset(own->places, 0, d->bucket_count * sizeof *own->places);
    for (int i = 0; i < COMPARED; i++) own->amounts[i] = NAN;
    own->unsuited = false;
    walk_stripe(d, job, SURVEY);
}

static void deal_stripe(void *user, uint32_t job, uint32_t worker) {
    (void)worker;
    walk_stripe(user, job, DEAL);
}

FMI_INLINE uint64_t rank_of(const depositing *d, const item *at) {
    return fmi_rank(d->rank_key, d->kind ? (uint64_t)d->kind->id[at->source] : at->source);
}

/* Adds in order of rank, and a source's own in the order that they came. It deals them into bins by `skipped` bits into
 * their ranks, and a crowded bin again by the next bits. Both arrays are used up. */
static void add_by_rank(const depositing *d, item *items, item *spare, uint32_t count, int skipped) {
    enum { FEW = 24 };
    if (count <= FEW || skipped >= 64) {
        for (uint32_t i = 0; i < count; i++) {
            const item moving = items[i];
            const uint64_t rank = rank_of(d, &moving);
            uint32_t at = i;
            for (; at > 0 && rank_of(d, items + at - 1) > rank; at--) items[at] = items[at - 1];
            items[at] = moving;
        }
        for (uint32_t i = 0; i < count; i++) add(items[i].value, items[i].share);
        return;
    }
    const int bits = count < RANK_BINS / 2 ? 33 - __builtin_clz(count) : __builtin_ctz(RANK_BINS);
    uint32_t starts[RANK_BINS + 1];
    memset(starts, 0, ((1U << bits) + 1) * sizeof *starts);
    for (uint32_t i = 0; i < count; i++) starts[rank_of(d, items + i) << skipped >> (64 - bits)]++;
    uint32_t most = starts[0];
    for (uint32_t bin = 1; bin <= 1U << bits; bin++) {
        most = starts[bin] > most ? starts[bin] : most;
        starts[bin] += starts[bin - 1];
    }
    for (uint32_t i = count; i-- > 0;) spare[--starts[rank_of(d, items + i) << skipped >> (64 - bits)]] = items[i];
    if (most <= FEW) {
        add_by_rank(d, spare, items, count, 64); /* none is far from its place */
        return;
    }
    for (uint32_t bin = 0; bin < 1U << bits; bin++) {
        add_by_rank(d, spare + starts[bin], items + starts[bin], starts[bin + 1] - starts[bin], skipped + bits);
    }
}

FMI_INLINE uint32_t tally_of(const item *at) { return (uintptr_t)at->value / sizeof(float) % TALLIES; }

static void add_bucket(void *user, uint32_t job, uint32_t worker) {
    (void)worker;
    const depositing *d = user;
    item *items = d->world->deposits + d->starts[job];
    const uint32_t count = d->starts[job + 1] - d->starts[job];
    if (!d->mixed) {
        for (uint32_t i = 0; i < count; i++) add(items[i].value, items[i].share);
        return;
    }
    /* A clash in the tallies only sends a deposit the slow way. */
    uint8_t tallies[TALLIES];
    for (uint32_t i = 0; i < count; i++) tallies[tally_of(items + i)] = 0;
    for (uint32_t i = 0; i < count; i++) tallies[tally_of(items + i)] = (tallies[tally_of(items + i)] << 1 | 1) & 3;
    item *spare = items + d->world->deposit_room;
    uint32_t alone = 0, waiting = 0;
    for (uint32_t i = 0; i < count; i++) {
        const item at = items[i];
        const bool shares = tallies[tally_of(&at)] > 1;
        spare[alone] = items[waiting] = at;
        alone += !shares;
        waiting += shares;
    }
    for (uint32_t i = 0; i < alone; i++) add(spare[i].value, spare[i].share);
    add_by_rank(d, items, spare, waiting, 0);
}

/* Moves a chunk's other actions up over its deposits, each within its own block. */
static void drop_deposits(void *user, uint32_t job, uint32_t worker) {
    (void)worker;
    const fmi_buffer *buffer = user;
    fmi_chunk *chunk = &buffer->chunks[job];
    const fmi_action *action = chunk->first[FMI_CELL_GROUP];
    char *to = (char *)action;
    uint32_t kept = 0;
    for (uint32_t left = chunk->in_group[FMI_CELL_GROUP], block = UINT32_MAX; left; left--) {
        block = action->op == FMI_JUMP ? action->target : block;
        const fmi_action *at = fmi_action_at(buffer, action);
        action = fmi_action_end(at);
        if (at->op == FMI_DEPOSIT) continue;
        if (block != UINT32_MAX) {
            *(fmi_action *)to = (fmi_action){.op = FMI_JUMP, .target = block};
            to = buffer->blocks + (size_t)block * FMI_ACTION_BLOCK;
            block = UINT32_MAX;
        }
        const size_t size = (size_t)((const char *)action - (const char *)at);
        to = (char *)memmove(to, at, size) + size;
        kept++;
    }
    chunk->in_group[FMI_CELL_GROUP] = kept;
}

static uint32_t least(uint64_t a, uint32_t b) { return a < b ? (uint32_t)a : b; }

/* Turns the stripes' counts into places. False if a deposit does not suit, or there is no room. */
static bool plan(depositing *d) {
    d->mixed = false;
    for (const stripe *at = d->stripes; at < d->stripes + d->stripe_count; at++) {
        if (at->unsuited) return false;
        d->mixed |= at->mixed;
        for (uint32_t i = 0; i < COMPARED; i++) {
            d->mixed |= !isnan(at->amounts[i]) && !is_alike(d->stripes[0].amounts, i, at->amounts[i]);
        }
    }
    uint64_t sum = d->starts[0] = 0;
    for (uint32_t bucket = 0; bucket < d->bucket_count; bucket++) {
        for (stripe *at = d->stripes; at < d->stripes + d->stripe_count; at++) {
            const uint32_t count = at->places[bucket];
            at->places[bucket] = (uint32_t)sum;
            sum += count;
        }
        d->starts[bucket + 1] = (uint32_t)sum;
    }
    return sum <= d->world->deposit_room;
}

uint64_t fmi_resolve_deposits(fm_world *world, uint64_t count) {
    if (world->field_count == 0 || world->remote) return 0;
    const uint32_t threads = fmi_pool_threads(world->pool), last_cell = world->space.cells - 1;
    depositing d;
    d.world = world;
    d.kind = world->contexts[0]->kind;
    d.rank_key = fmi_rank_key(world);
    d.stripe_count = least((uint64_t)threads * STRIPES_PER_THREAD, MOST_STRIPES);
    d.shift = 0;
    while (last_cell >> d.shift >= least(count / PER_BUCKET + 4 * threads, MOST_BUCKETS)) d.shift++;
    d.bucket_count = (last_cell >> d.shift) + 1;
    fmi_pool_run(world->pool, d.stripe_count, survey_stripe, &d);
    if (!plan(&d)) return 0;
    uint64_t deposits = count;
    for (uint32_t job = 0; job < d.stripe_count; job++) deposits -= d.stripes[job].others;
    if (deposits == 0) return 0;
    if (!d.mixed && threads == 1 && !world->tracing) {
        for (uint32_t job = 0; job < d.stripe_count; job++) walk_stripe(&d, job, ADD);
    } else {
        fmi_pool_run(world->pool, d.stripe_count, deal_stripe, &d);
        fmi_pool_run(world->pool, d.bucket_count, add_bucket, &d);
    }
    if (deposits < count) fmi_pool_run(world->pool, world->buffer.chunk_count, drop_deposits, &world->buffer);
    return deposits;
}
