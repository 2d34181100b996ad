/* The spatial index: a counting sort of points by bin.
 *
 * The order of neighbours is the order of the entries, so it must follow from the state alone. The size of a bin
 * depends only on the population, and an index that was patched is dropped when its layer ends. It is patched only
 * once the running layer has queried it; before that a change drops it, as if it had never been built.
 *
 * Patching keeps a continuous point in its entry while it has travelled less than half a bin, and queries look that
 * much farther. Any other mover, and a newborn, becomes a stray in a list at its new bin. */
#include <math.h>
#include <string.h>

#include "space/tree.h"

enum {
    ALONE_BELOW = 8192,     /* fewer points are not worth sharing among threads, */
    ONE_PASS_BELOW = 65536, /* and one thread sorts this many within its cache */
    POINTS_PER_BUCKET = 4096,
    MOST_BUCKETS = 512,
    STRIPES_PER_THREAD = 2,
    MOST_STRIPES = 64,
    AHEAD = 4,  /* the dealt points that are fetched before they are reached */
    BLOCK = 256 /* the points whose bins are worked out together */
};

/* A point on its way through the sort. Once it is among the entries, `bin` is its place there. */
typedef struct dealt {
    uint32_t slot, bin;
    union {
        fmi_point real;
        fmi_grid_point whole; /* the record then ends here */
    };
} dealt;

fmi_entries fmi_entries_lay_out(fmi_arena *arena, fmi_space space, uint64_t count) {
    fmi_entries entries;
    entries.x = fmi_arena_take(arena, count, sizeof *entries.x);
    entries.y = fmi_arena_take(arena, count, sizeof *entries.y);
    entries.slot = fmi_arena_take(arena, count, sizeof *entries.slot);
    entries.z = fmi_arena_take(arena, space.depth ? count : 0, sizeof *entries.z);
    return entries;
}

fmi_sort_room fmi_sort_room_lay_out(fmi_arena *arena, uint32_t slots) {
    void *spare = fmi_arena_take(arena, slots, sizeof(dealt));
    return (fmi_sort_room){spare, fmi_arena_take(arena, slots ? MOST_STRIPES * MOST_BUCKETS : 0, sizeof(uint32_t))};
}

void fmi_index_lay_out(fmi_index *index, fmi_arena *arena) {
    const uint64_t bins = fmi_bin_limit(index, index->capacity);
    index->entries = fmi_entries_lay_out(arena, index->space, index->slots);
    index->start = fmi_arena_take(arena, bins + 1, sizeof *index->start);
    index->stray_head = fmi_arena_take(arena, bins, sizeof *index->stray_head);
    index->stray_next = fmi_arena_take(arena, index->slots, sizeof *index->stray_next);
    index->stray_previous = fmi_arena_take(arena, index->slots, sizeof *index->stray_previous);
    index->entry = fmi_arena_take(arena, index->slots, sizeof *index->entry);
    index->travelled = fmi_arena_take(arena, index->points.continuous ? index->slots : 0, sizeof *index->travelled);
    index->trees = fmi_arena_take(arena, index->tree_count, sizeof *index->trees);
}

/* Grid points get a bin for each cell if that is affordable. */
uint64_t fmi_bin_limit(const fmi_index *index, uint64_t population) {
    if (index->points.continuous) return population + 16;
    return index->space.cells <= 8 * population + 1024 ? index->space.cells : 2 * population + 1024;
}

FMI_INLINE void put(fmi_entries entries, uint32_t at, fmi_point point, uint32_t slot) {
    entries.x[at] = point.x;
    entries.y[at] = point.y;
    entries.slot[at] = slot;
}

/* Four at a time, since grid points have several bins each. */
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

FMI_INLINE uint32_t bin_of(const fmi_index *index, uint32_t slot, bool deep) {
    const fmi_points points = index->points;
    if (deep) return fmi_bin_of(index, slot);
    if (points.continuous) return fmi_bin(index, ((const double *)points.x)[slot], ((const double *)points.y)[slot]);
    return fmi_grid_bin(index, ((const int32_t *)points.x)[slot], ((const int32_t *)points.y)[slot]);
}

/* Each of these loops is over one sort of point, and vectorises. */
static void find_bins(const fmi_index *shared, uint32_t begin, uint32_t end, uint32_t *restrict bins) {
    const fmi_index index = *shared; /* a copy, which the stores below cannot change */
    if (index.points.z && index.points.continuous) {
        const double *x = index.points.x, *y = index.points.y, *z = index.points.z;
        for (size_t slot = begin; slot < end; slot++) bins[slot] = fmi_cube_bin(&index, x[slot], y[slot], z[slot]);
    } else if (index.points.z) {
        const int32_t *x = index.points.x, *y = index.points.y, *z = index.points.z;
        for (size_t slot = begin; slot < end; slot++) bins[slot] = fmi_cube_grid_bin(&index, x[slot], y[slot], z[slot]);
    } else if (index.points.continuous) {
        const double *x = index.points.x, *y = index.points.y;
        for (size_t slot = begin; slot < end; slot++) bins[slot] = fmi_bin(&index, x[slot], y[slot]);
    } else {
        const int32_t *x = index.points.x, *y = index.points.y;
        for (size_t slot = begin; slot < end; slot++) bins[slot] = fmi_grid_bin(&index, x[slot], y[slot]);
    }
}

/* The sort carries only x and y, so that a flat space has less to move. */
static void fetch_depths(const fmi_index *index, uint32_t begin, uint32_t end) {
    const fmi_entries entries = index->entries;
    const fmi_points points = index->points;
    for (uint32_t i = begin; points.z && i < end; i++) entries.z[i] = fmi_z_of(points, entries.slot[i]);
}

/* `entry` holds each slot's bin until it gets its place. */
static void sort_in_one_pass(const fmi_index *index, uint32_t used) {
    const fmi_entries entries = index->entries;
    const fmi_points points = index->points;
    uint32_t *start = index->start, *entry = index->entry;
    find_bins(index, 0, used, entry);
    memset(start, 0, fmi_bin_count(index) * sizeof *start);
    for (uint32_t slot = 0; slot < used; slot++) start[entry[slot]]++;
    add_up(start, fmi_bin_count(index), 0);
    for (uint32_t slot = used; slot-- > 0;) entries.slot[entry[slot] = --start[entry[slot]]] = slot;
    /* Scattered reads overlap better than scattered writes. */
    for (uint32_t i = 0; i < used; i++) {
        const fmi_point point = fmi_point_of(points, (int32_t)entries.slot[i]);
        entries.x[i] = point.x;
        entries.y[i] = point.y;
    }
    fetch_depths(index, 0, used);
}

/* Many points are first dealt, a stripe of slots at a time, into buckets of neighbouring bins. Each of those is small
 * enough to sort within the cache. No two jobs write among each other's items. */
typedef struct sorting {
    const fmi_index *index;
    uint32_t used, stripe, shift, buckets;
    uint32_t bucket_start[MOST_BUCKETS + 1];
} sorting;

FMI_INLINE dealt *dealt_at(void *spare, bool continuous, size_t place) {
    return (dealt *)((char *)spare + place * (sizeof(dealt) - (continuous ? 0 : sizeof(fmi_grid_point))));
}

FMI_INLINE uint32_t stripe_end(const sorting *s, uint32_t job) {
    return (job + 1) * s->stripe < s->used ? (job + 1) * s->stripe : s->used;
}

static void count_stripe(void *user, uint32_t job, uint32_t worker) {
    (void)worker;
    const sorting *s = user;
    const uint32_t shift = s->shift, end = stripe_end(s, job);
    uint32_t *counts = s->index->room.histograms + job * MOST_BUCKETS, *bins = s->index->entry;
    memset(counts, 0, s->buckets * sizeof *counts);
    for (uint32_t first = job * s->stripe; first < end; first += BLOCK) {
        const uint32_t stop = end - first < BLOCK ? end : first + BLOCK;
        find_bins(s->index, first, stop, bins);
        for (uint32_t slot = first; slot < stop; slot++) counts[bins[slot] >> shift]++;
    }
}

FMI_INLINE void deal(const sorting *s, uint32_t job, bool continuous) {
    const fmi_points points = s->index->points;
    const uint32_t shift = s->shift, end = stripe_end(s, job);
    uint32_t *places = s->index->room.histograms + job * MOST_BUCKETS, *entry = s->index->entry;
    void *spare = s->index->room.spare;
    for (uint32_t slot = job * s->stripe; slot < end; slot++) {
        const uint32_t bin = entry[slot];
        dealt *item = dealt_at(spare, continuous, entry[slot] = places[bin >> shift]++);
        __builtin_prefetch(item + AHEAD, 1);
        item->slot = slot;
        item->bin = bin;
        if (continuous) {
            item->real = (fmi_point){((const double *)points.x)[slot], ((const double *)points.y)[slot]};
        } else {
            item->whole = (fmi_grid_point){((const int32_t *)points.x)[slot], ((const int32_t *)points.y)[slot]};
        }
    }
}

static void deal_stripe(void *user, uint32_t job, uint32_t worker) {
    (void)worker;
    const sorting *s = user;
    s->index->points.continuous ? deal(s, job, true) : deal(s, job, false);
}

FMI_INLINE void sort_dealt(const sorting *s, uint32_t job, bool continuous) {
    const fmi_entries entries = s->index->entries;
    const uint32_t begin = s->bucket_start[job], end = s->bucket_start[job + 1], first = job << s->shift;
    const uint32_t bins = job + 1 < s->buckets ? 1U << s->shift : fmi_bin_count(s->index) - first;
    uint32_t *start = s->index->start;
    void *spare = s->index->room.spare;
    memset(start + first, 0, bins * sizeof *start);
    /* The entries are written in no order that the processor could foresee. */
    for (uint32_t i = begin; i < end; i++) {
        start[dealt_at(spare, continuous, i)->bin]++;
        if (i % 8) continue;
        __builtin_prefetch(entries.x + i, 1);
        __builtin_prefetch(entries.y + i, 1);
        __builtin_prefetch(entries.slot + i, 1);
    }
    add_up(start + first, bins, begin);
    for (uint32_t i = end; i-- > begin;) {
        dealt *item = dealt_at(spare, continuous, i);
        item->bin = --start[item->bin];
        put(entries, item->bin, continuous ? item->real : (fmi_point){item->whole.x, item->whole.y}, item->slot);
    }
}

static void sort_bucket(void *user, uint32_t job, uint32_t worker) {
    (void)worker;
    const sorting *s = user;
    s->index->points.continuous ? sort_dealt(s, job, true) : sort_dealt(s, job, false);
    fetch_depths(s->index, s->bucket_start[job], s->bucket_start[job + 1]);
}

static void rank_stripe(void *user, uint32_t job, uint32_t worker) {
    (void)worker;
    const sorting *s = user;
    const bool continuous = s->index->points.continuous;
    uint32_t *entry = s->index->entry;
    void *spare = s->index->room.spare;
    for (uint32_t slot = job * s->stripe, end = stripe_end(s, job); slot < end; slot++) {
        const dealt *item = dealt_at(spare, continuous, entry[slot]);
        __builtin_prefetch(item + AHEAD);
        entry[slot] = item->bin;
    }
}

static uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }

static void sort_in_two_passes(const fmi_index *index, uint32_t used, fmi_pool *pool) {
    const uint32_t threads = fmi_pool_threads(pool), last_bin = fmi_bin_count(index) - 1;
    const uint32_t stripes = least(threads * STRIPES_PER_THREAD, MOST_STRIPES);
    const uint32_t most_buckets = least(used / POINTS_PER_BUCKET + 8 * threads, MOST_BUCKETS);
    sorting s = {.index = index, .used = used, .stripe = used / stripes + 1};
    while (last_bin >> s.shift >= most_buckets) s.shift++;
    s.buckets = (last_bin >> s.shift) + 1;
    fmi_pool_run(pool, stripes, count_stripe, &s);
    for (uint32_t bucket = 0, sum = 0; bucket < s.buckets; bucket++) {
        for (uint32_t stripe = 0; stripe < stripes; stripe++) {
            uint32_t *place = &index->room.histograms[stripe * MOST_BUCKETS + bucket], count = *place;
            *place = sum;
            sum += count;
        }
        s.bucket_start[bucket + 1] = sum;
    }
    fmi_pool_run(pool, stripes, deal_stripe, &s);
    fmi_pool_run(pool, s.buckets, sort_bucket, &s);
    if (index->ranked) fmi_pool_run(pool, stripes, rank_stripe, &s);
}

void fmi_index_build(fmi_index *index, uint32_t used, uint32_t live, fmi_pool *pool) {
    if (FMI_LOAD(index->valid)) return;
    if (index->crowded) fmi_trees_drop(index);
    fmi_choose_bins(index, fmi_bin_limit(index, live));
    if (used >= (fmi_pool_threads(pool) > 1 ? ALONE_BELOW : ONE_PASS_BELOW)) {
        sort_in_two_passes(index, used, pool);
    } else {
        sort_in_one_pass(index, used);
    }
    index->start[fmi_bin_count(index)] = used;
    index->population = live;
    index->patched = index->tracking = 0;
    index->strays = 0;
    index->drift = 0;
    FMI_STORE(index->valid, 1);
}

void fmi_index_rank(fmi_index *index, uint32_t used, uint32_t live, fmi_pool *pool) {
    if (!index->ranked) index->valid = 0;
    index->ranked = 1;
    fmi_index_build(index, used, live, pool);
}

void fmi_index_settle(fmi_index *index) {
    if (index->crowded) fmi_trees_drop(index);
    if (index->patched) index->valid = index->patched = 0;
    index->queried = 0;
}

static void start_tracking(fmi_index *index) {
    const uint32_t entries = index->start[fmi_bin_count(index)];
    for (uint32_t i = 0; i < entries; i++) index->entry[index->entries.slot[i]] = i;
    if (index->points.continuous) memset(index->travelled, 0, entries * sizeof *index->travelled);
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
    if (index->strays == 0) memset(index->stray_head, 0, fmi_bin_count(index) * sizeof *index->stray_head);
    index->entry[slot] = FMI_STRAY;
    link_stray(index, slot, bin);
    /* The bins were sized for those it was built with. */
    if (++index->strays > index->population / 2 + 64) index->valid = 0;
}

void fmi_index_add(fmi_index *index, int32_t slot) {
    if (!index->tracking) start_tracking(index);
    make_stray(index, slot, bin_of(index, slot, index->points.z));
}

FMI_INLINE uint32_t bin_at(const fmi_index *index, fmi_cube_point at, bool deep) {
    return deep ? fmi_cube_bin(index, at.x, at.y, at.z) : fmi_bin(index, at.x, at.y);
}

FMI_INLINE bool stays_in_entry(fmi_index *index, int32_t slot, fmi_cube_point to, bool deep) {
    if (!index->points.continuous) return bin_of(index, slot, deep) == bin_at(index, to, deep);
    const fmi_point from = fmi_point_of(index->points, slot),
                    step = fmi_offset(index->space, to.x - from.x, to.y - from.y);
    double length = fmi_gauge(FMI_CHEBYSHEV, step.x, step.y);
    if (deep) {
        const double dz = fmi_depth_offset(index->space, to.z - fmi_z_of(index->points, slot));
        length = fmi_deepen_gauge(FMI_CHEBYSHEV, length, dz);
    }
    double travelled = index->travelled[slot] += length;
    if (travelled * index->scale > 0.5) return false;
    index->drift = travelled > index->drift ? travelled : index->drift;
    return true;
}

FMI_INLINE void move(fmi_index *index, int32_t slot, fmi_cube_point to, bool deep) {
    if (FMI_UNLIKELY(!index->tracking)) start_tracking(index);
    const uint32_t entry = index->entry[slot];
    if (entry == FMI_STRAY) {
        unlink_stray(index, slot, bin_of(index, slot, deep));
        link_stray(index, slot, bin_at(index, to, deep));
    } else if (stays_in_entry(index, slot, to, deep)) {
        index->entries.x[entry] = to.x;
        index->entries.y[entry] = to.y;
        if (deep) index->entries.z[entry] = to.z;
    } else {
        index->entries.x[entry] = index->entries.y[entry] = NAN; /* in reach of nobody */
        if (deep) index->entries.z[entry] = NAN;
        make_stray(index, slot, bin_at(index, to, deep));
    }
}

void fmi_index_move(fmi_index *index, int32_t slot, double x, double y) {
    move(index, slot, (fmi_cube_point){x, y, 0}, false);
}

void fmi_cube_index_move(fmi_index *index, int32_t slot, double x, double y, double z) {
    move(index, slot, (fmi_cube_point){x, y, z}, true);
}

/* Chains answer questions about a single cell in the order that the index would, and take one pass to build, not three.
 * They borrow the lists of strays, which points that stand still have no use for. */
fmi_chains fmi_index_chain(const fmi_index *index, uint32_t used, uint32_t live) {
    enum { CELLS_EACH = 64, FREE_CELLS = 4096 }; /* clearing more would cost more than the index does */
    const fmi_space space = index->space;
    if (space.cells > fmi_bin_limit(index, index->capacity) || space.cells > (uint64_t)live * CELLS_EACH + FREE_CELLS) {
        return (fmi_chains){0};
    }
    uint32_t *head = index->stray_head, *next = index->stray_next;
    const int32_t *x = index->points.x, *y = index->points.y, *z = index->points.z;
    const uint8_t *flags = index->points.flags;
    memset(head, 0, space.cells * sizeof *head);
    for (uint32_t slot = used; slot-- > 0;) {
        uint32_t *first = &head[fmi_cube_index(space, x[slot], y[slot], z ? z[slot] : 0)];
        const uint32_t was = next[slot] = *first;
        *first = was ^ ((was ^ (slot + 1)) & ((flags[slot] & FMI_DEAD) - 1U));
    }
    return (fmi_chains){head, next};
}
