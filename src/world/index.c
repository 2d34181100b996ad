/* The spatial index: a counting sort of a kind's entities by bin.
 *
 * The order of neighbours is the order of the entries, so it must follow from the state alone. The size of a bin
 * depends only on the population, and an index that was patched is dropped when its layer ends. It is patched only
 * once the running layer has queried it; before that a change drops it, as if it had never been built.
 *
 * Patching keeps a continuous entity in its entry while it has travelled less than half a bin, and queries look that
 * much farther. Any other mover, and a newborn, becomes a stray in a list at its new bin. */
#include <math.h>
#include <string.h>

#include "world/internal.h"

enum { TWO_PASSES_FROM = 32768, FINEST_SCALE = 1 << 20 };

static double bins_at(fmi_space space, double scale) { return ceil(space.width * scale) * ceil(space.height * scale); }

/* The most bins that a population may be spread over. A grid kind gets one for each cell if that is affordable. */
static uint64_t bin_limit(fmi_space space, bool continuous, uint64_t population) {
    if (continuous) return population + 16;
    return space.cells <= 8 * population + 1024 ? space.cells : 2 * population + 1024;
}

uint64_t fmi_index_bin_room(const fm_world *world, const fmi_kind *kind) {
    return bin_limit(world->space, kind->continuous, kind->capacity);
}

void fmi_index_choose_bins(fmi_space space, fmi_kind *kind) {
    const double limit = (double)bin_limit(space, kind->continuous, kind->live);
    double scale = 1;
    while (kind->continuous && scale < FINEST_SCALE && bins_at(space, 2 * scale) <= limit) scale *= 2;
    while (bins_at(space, scale) > limit) scale /= 2;
    kind->index.scale = scale;
    kind->index.shift = -ilogb(scale);
    kind->index.columns = (int32_t)ceil(space.width * scale);
    kind->index.rows = (int32_t)ceil(space.height * scale);
}

static uint32_t bin_count(const fmi_index *index) { return (uint32_t)index->columns * (uint32_t)index->rows; }

FMI_INLINE void put(fmi_entries entries, uint32_t at, double x, double y, uint32_t slot) {
    entries.x[at] = x;
    entries.y[at] = y;
    entries.slot[at] = slot;
}

/* Four at a time, since a grid kind has several bins for each entity. */
static void add_up(uint32_t *counts, uint32_t length, uint32_t sum) {
    typedef uint32_t four __attribute__((vector_size(16)));
    four carry = {sum, sum, sum, sum}, zero = {0}, run;
    uint32_t i = 0;
    for (; i + 4 <= length; i += 4) {
        memcpy(&run, counts + i, sizeof run);
        run += __builtin_shufflevector(zero, run, 3, 4, 5, 6);
        run += __builtin_shufflevector(zero, run, 2, 3, 4, 5);
        const four sums = run + carry;
        carry += __builtin_shufflevector(run, run, 3, 3, 3, 3);
        memcpy(counts + i, &sums, sizeof sums);
    }
    for (sum = carry[0]; i < length; i++) counts[i] = sum += counts[i];
}

FMI_INLINE uint32_t bin_of(const fmi_kind *kind, uint32_t slot) {
    if (kind->continuous) return fmi_bin(&kind->index, fmi_x(kind, slot), fmi_y(kind, slot));
    return fmi_grid_bin(&kind->index, ((const int32_t *)kind->x)[slot], ((const int32_t *)kind->y)[slot]);
}

/* Sorts items `begin` to `end` - 1, which fill the same places among the entries and lie in bins `first` to `last` - 1.
 * The items are those of `from`, or else the kind's slots. */
FMI_INLINE void sort_run(const fmi_kind *owner, const fmi_entries *from, uint32_t begin, uint32_t end, uint32_t first,
                         uint32_t last) {
    const fmi_kind kind = *owner; /* a copy, which the stores below cannot change */
    uint32_t *start = kind.index.start;
    memset(start + first, 0, (last - first) * sizeof *start);
    for (uint32_t i = begin; i < end; i++)
        start[from ? fmi_bin(&kind.index, from->x[i], from->y[i]) : bin_of(&kind, i)]++;
    add_up(start + first, last - first, begin);
    for (uint32_t i = end; i-- > begin;) {
        double x = from ? from->x[i] : fmi_x(&kind, i), y = from ? from->y[i] : fmi_y(&kind, i);
        put(kind.index.entries, --start[from ? fmi_bin(&kind.index, x, y) : bin_of(&kind, i)], x, y,
            from ? from->slot[i] : i);
    }
}

/* A large kind is first dealt into buckets of neighbouring bins, each small enough to sort within the cache. */
typedef struct sorting {
    const fm_world *world;
    const fmi_kind *kind;
    uint32_t stripe, shift;
    bool deal; /* or only count */
    uint32_t bucket_start[FMI_SORT_BUCKETS + 1];
} sorting;

static void visit_stripe(void *user, uint32_t job, uint32_t worker) {
    (void)worker;
    const sorting *s = user;
    const fmi_kind kind = *s->kind;
    const fmi_entries spare = s->world->spare;
    const uint32_t shift = s->shift, end = (job + 1) * s->stripe < kind.used ? (job + 1) * s->stripe : kind.used;
    const bool deal = s->deal;
    uint32_t *places = s->world->histograms + job * FMI_SORT_BUCKETS;
    if (!deal) memset(places, 0, FMI_SORT_BUCKETS * sizeof *places);
    for (uint32_t slot = job * s->stripe; slot < end; slot++) {
        uint32_t at = places[bin_of(&kind, slot) >> shift]++;
        if (deal) put(spare, at, fmi_x(&kind, slot), fmi_y(&kind, slot), slot);
    }
}

static void sort_bucket(void *user, uint32_t job, uint32_t worker) {
    (void)worker;
    const sorting *s = user;
    const fmi_entries spare = s->world->spare;
    uint32_t bins = bin_count(&s->kind->index), last = (job + 1) << s->shift;
    sort_run(s->kind, &spare, s->bucket_start[job], s->bucket_start[job + 1], job << s->shift,
             last < bins ? last : bins);
}

static void sort_in_two_passes(const fm_world *world, const fmi_kind *kind, fmi_pool *pool) {
    sorting s = {.world = world, .kind = kind, .stripe = kind->used / FMI_SORT_STRIPES + 1};
    const uint32_t last_bin = bin_count(&kind->index) - 1;
    while (last_bin >> s.shift >= FMI_SORT_BUCKETS) s.shift++;
    fmi_pool_run(pool, FMI_SORT_STRIPES, visit_stripe, &s);
    for (uint32_t bucket = 0, sum = 0; bucket < FMI_SORT_BUCKETS; bucket++) {
        for (uint32_t stripe = 0; stripe < FMI_SORT_STRIPES; stripe++) {
            uint32_t *place = &world->histograms[stripe * FMI_SORT_BUCKETS + bucket], count = *place;
            *place = sum;
            sum += count;
        }
        s.bucket_start[bucket + 1] = sum;
    }
    s.deal = true;
    fmi_pool_run(pool, FMI_SORT_STRIPES, visit_stripe, &s);
    fmi_pool_run(pool, (last_bin >> s.shift) + 1, sort_bucket, &s);
}

void fmi_index_build(fm_world *world, fmi_kind *kind, fmi_pool *pool) {
    fmi_index *index = &kind->index;
    if (FMI_LOAD(index->valid)) return;
    if (index->crowded) fmi_trees_drop(kind);
    fmi_index_choose_bins(world->space, kind);
    if (kind->used >= TWO_PASSES_FROM) {
        sort_in_two_passes(world, kind, pool);
    } else {
        sort_run(kind, NULL, 0, kind->used, 0, bin_count(index));
    }
    index->start[bin_count(index)] = kind->used;
    index->population = kind->live;
    index->patched = index->tracking = 0;
    index->strays = 0;
    index->drift = 0;
    FMI_STORE(index->valid, 1);
}

void fmi_index_prepare(fm_world *world, fmi_kind *kind) {
    fmi_lock(world);
    fmi_index_build(world, kind, NULL);
    if (world->layer) world->layer->queries[kind->number] = 1;
    FMI_STORE(kind->index.queried, 1);
    fmi_unlock(world);
}

void fmi_index_settle(fmi_kind *kind) {
    fmi_index *index = &kind->index;
    if (index->crowded) fmi_trees_drop(kind);
    if (index->patched) index->valid = index->patched = 0;
    index->queried = 0;
}

static void start_tracking(fmi_kind *kind) {
    fmi_index *index = &kind->index;
    const uint32_t entries = index->start[bin_count(index)];
    for (uint32_t i = 0; i < entries; i++) index->entry[index->entries.slot[i]] = i;
    if (kind->continuous) memset(index->travelled, 0, entries * sizeof *index->travelled);
    index->tracking = 1;
}

static void link_stray(fmi_index *index, uint32_t slot, uint32_t bin) {
    uint32_t next = index->stray_next[slot] = index->stray_head[bin];
    index->stray_previous[slot] = 0;
    if (next) index->stray_previous[next - 1] = slot + 1;
    index->stray_head[bin] = slot + 1;
}

static void unlink_stray(fmi_index *index, uint32_t slot, uint32_t bin) {
    uint32_t next = index->stray_next[slot], previous = index->stray_previous[slot];
    if (next) index->stray_previous[next - 1] = previous;
    *(previous ? &index->stray_next[previous - 1] : &index->stray_head[bin]) = next;
}

static void make_stray(fmi_index *index, uint32_t slot, uint32_t bin) {
    if (index->strays == 0) memset(index->stray_head, 0, bin_count(index) * sizeof *index->stray_head);
    index->entry[slot] = FMI_STRAY;
    link_stray(index, slot, bin);
    /* The bins were sized for those it was built with. */
    if (++index->strays > index->population / 2 + 64) index->valid = 0;
}

void fmi_index_add(fmi_kind *kind, int32_t slot) {
    if (!kind->index.tracking) start_tracking(kind);
    make_stray(&kind->index, slot, fmi_bin(&kind->index, fmi_x(kind, slot), fmi_y(kind, slot)));
}

static bool stays_in_entry(fmi_space space, fmi_kind *kind, int32_t slot, double x, double y) {
    fmi_index *index = &kind->index;
    double from_x = fmi_x(kind, slot), from_y = fmi_y(kind, slot);
    if (!kind->continuous) return fmi_bin(index, from_x, from_y) == fmi_bin(index, x, y);
    double dx = x - from_x, dy = y - from_y;
    if (space.wrap) {
        dx = fmi_short_way(dx, space.width);
        dy = fmi_short_way(dy, space.height);
    }
    double travelled = index->travelled[slot] += fmi_gauge(FMI_CHEBYSHEV, dx, dy);
    if (travelled * index->scale > 0.5) return false;
    index->drift = travelled > index->drift ? travelled : index->drift;
    return true;
}

void fmi_index_move(const fm_world *world, fmi_kind *kind, int32_t slot, double x, double y) {
    fmi_index *index = &kind->index;
    if (FMI_UNLIKELY(!index->tracking)) start_tracking(kind);
    const uint32_t entry = index->entry[slot];
    if (entry == FMI_STRAY) {
        unlink_stray(index, slot, fmi_bin(index, fmi_x(kind, slot), fmi_y(kind, slot)));
        link_stray(index, slot, fmi_bin(index, x, y));
    } else if (stays_in_entry(world->space, kind, slot, x, y)) {
        index->entries.x[entry] = x;
        index->entries.y[entry] = y;
    } else {
        index->entries.x[entry] = index->entries.y[entry] = NAN; /* in reach of nobody */
        make_stray(index, slot, fmi_bin(index, x, y));
    }
}
