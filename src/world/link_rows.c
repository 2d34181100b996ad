/* The rows of a link kind, and the closing of their holes.
 *
 * No row is used again inside a callback, however many links come and go there. So each column has `spare` rows of
 * address space beyond the `slots` that the budget counts, which cost nothing unless a layer needs them. */
#include <string.h>

#include "base/lanes.h"
#include "os/memory.h"
#include "world/link_internal.h"

enum {
    MANY_HOLES = 10, /* one for this many links, */
    HOLE_HEADS = 64, /* and one for this many slots of their ends, */
    FEW_HOLES = 256, /* and these */
    HUGE_PAGES_FROM = 1 << 18,
    RUN = 1 << 18 /* entries in a job */
};

/* Which of 32 rows stay, and the new number of the first that does. */
typedef struct fmi_row_word {
    uint32_t staying, before;
} row_word;

static uint32_t most_holes(uint32_t live, uint32_t from_slots, uint32_t to_slots) {
    return live / MANY_HOLES + from_slots / HOLE_HEADS + to_slots / HOLE_HEADS + FEW_HOLES;
}

static void lay_out_columns(fmi_kind *kind, fmi_arena *arena, uint64_t rows) {
    for (fmi_column *column = kind->table.columns; column < kind->table.columns + fmi_column_count(kind); column++) {
        column->data = column->seen = fmi_arena_take(arena, rows, column->size);
    }
    kind->links->words = fmi_arena_take(arena, rows / 32 + 1, sizeof(row_word));
    fmi_kind_point(kind);
}

uint64_t fmi_link_rows_lay_out(fmi_kind *kind, fmi_arena *arena, bool shadowed) {
    fmi_links *links = kind->links;
    kind->slots =
        kind->capacity + most_holes(kind->capacity, links->ends[FMI_FROM_SIDE]->slots, links->ends[FMI_TO_SIDE]->slots);
    for (fmi_column *column = kind->table.columns; column < kind->table.columns + kind->table.count; column++) {
        column->shadow = fmi_arena_take(arena, shadowed ? kind->capacity : 0, column->size);
    }
    fmi_arena counted = {0};
    lay_out_columns(kind, &counted, kind->slots);
    return counted.used;
}

/* The tallies of hubs too cost nothing unless a layer needs them. */
static void lay_out_with_spare(fmi_kind *kind) {
    fmi_links *links = kind->links;
    lay_out_columns(kind, &links->arena, kind->slots + links->spare);
    links->tallies = fmi_arena_take(&links->arena, links->node_room + 1, sizeof *links->tallies);
}

fm_status fmi_link_rows_open(fmi_kind *kind, fm_error *error) {
    const bool narrow = sizeof(void *) < sizeof(uint64_t);
    /* A layer that makes links without end must fail before the system runs out of memory. */
    const uint64_t most_bytes = narrow ? 32ULL << 20 : fmi_memory_limit() / 4,
                   least = kind->capacity + (uint64_t)FEW_HOLES;
    fmi_links *links = kind->links;
    uint64_t row_size = sizeof *kind->id + 2 * sizeof(int32_t) + sizeof *kind->flags;
    for (uint32_t i = 0; i < kind->table.count; i++) row_size += kind->table.columns[i].size;
    uint64_t more = narrow ? UINT32_MAX : 4 * least + (1 << 27);
    if (more > most_bytes / row_size) more = most_bytes / row_size;
    for (;; more /= 4) {
        links->spare = (uint32_t)(kind->slots + least + more < INT32_MAX ? least + more : INT32_MAX - kind->slots);
        links->arena = (fmi_arena){.sparse = kind->capacity < HUGE_PAGES_FROM};
        lay_out_with_spare(kind);
        const fm_status status = fmi_arena_open(&links->arena, more ? NULL : error);
        if (!status) break;
        if (!more) return status;
    }
    lay_out_with_spare(kind);
    fmi_links_restart(kind, 0);
    return FM_OK;
}

typedef struct squeezing {
    const fmi_kind *kind;
    uint32_t first;
    bool vectors;
} squeezing;

static uint32_t staying_among(const uint8_t *flags) {
    uint32_t dead = 0;
    for (int i = 0; i < 32; i += 8) {
        uint64_t eight;
        memcpy(&eight, flags + i, sizeof eight);
        dead |= (uint32_t)((eight & FMI_DEAD * 0x0101010101010101u) * 0x0102040810204080u >> 56) << i;
    }
    return ~dead;
}

/* Gives how many rows stay. */
static uint32_t fill_words(const fmi_kind *kind, uint32_t first) {
    row_word *words = kind->links->words;
    uint32_t before = 0;
    for (uint32_t row = 0; row <= kind->used; row += 32) {
        uint32_t staying = row + 32 <= first ? UINT32_MAX : staying_among(kind->flags + row);
        if (row < first && first < row + 32) staying |= (1U << (first - row)) - 1;
        if (kind->used < row + 32) staying &= (1U << (kind->used - row)) - 1;
        words[row / 32] = (row_word){staying, before};
        before += (uint32_t)__builtin_popcount(staying);
    }
    return before;
}

FMI_INLINE uint32_t new_row(const row_word *words, uint32_t row) {
    const row_word word = words[row / 32];
    return word.before + (uint32_t)__builtin_popcount(word.staying & ((1U << row % 32) - 1));
}

/* The entries between runs are taken too, and may hold anything. */
FMI_INLINE void renumber(const row_word *words, uint32_t used, uint32_t *rows, uint32_t count) {
    _Pragma("GCC unroll 4") for (uint32_t i = 0; i < count; i++) rows[i] =
        new_row(words, rows[i] < used ? rows[i] : used);
}

#ifdef __x86_64__
AVX2 static void renumber_by_popcnt(const row_word *words, uint32_t used, uint32_t *rows, uint32_t count) {
    renumber(words, used, rows, count);
}
#endif

static void renumber_part(const squeezing *s, uint32_t begin, uint32_t end) {
    const fmi_links *links = s->kind->links;
    if (begin >= end) return;
#ifdef __x86_64__
    if (s->vectors) {
        renumber_by_popcnt(links->words, s->kind->used, links->rows + begin, end - begin);
        return;
    }
#endif
    renumber(links->words, s->kind->used, links->rows + begin, end - begin);
}

FMI_INLINE void squeeze_rows(char *data, size_t size, const uint8_t *flags, uint32_t begin, uint32_t end) {
    for (size_t from = begin, to = begin; from < end; from++) {
        memmove(data + to * size, data + from * size, size);
        to += ~flags[from] & FMI_DEAD;
    }
}

static void squeeze_column(const squeezing *s, const fmi_column *column) {
    const uint8_t *flags = s->kind->flags;
    const uint32_t first = s->first, used = s->kind->used;
#ifdef __x86_64__
    if (s->vectors && (column->size == 4 || column->size == 8)) {
        fmi_squeeze(column->data, column->size, flags, first, used);
        return;
    }
#endif
    switch (column->size) {
    case 1: squeeze_rows(column->data, 1, flags, first, used); break;
    case 4: squeeze_rows(column->data, 4, flags, first, used); break;
    case 8: squeeze_rows(column->data, 8, flags, first, used); break;
    default: squeeze_rows(column->data, column->size, flags, first, used);
    }
}

/* The first jobs are the columns, and the rest are parts of the pool. */
static void squeeze_job(void *user, uint32_t job, uint32_t worker) {
    (void)worker;
    const squeezing *s = user;
    const fmi_kind *kind = s->kind;
    const fmi_links *links = kind->links;
    if (job < fmi_column_count(kind)) {
        if (job != kind->table.count + FMI_FLAGS_COLUMN) squeeze_column(s, &kind->table.columns[job]);
        return;
    }
    const uint32_t begin = (job - fmi_column_count(kind)) * RUN, end = begin + RUN;
    renumber_part(s, begin, end < links->base_end ? end : links->base_end);
    renumber_part(s, begin > links->overflow ? begin : links->overflow, end < links->size ? end : links->size);
}

void fmi_link_rows_squeeze(const fm_world *world, fmi_pool *pool, fmi_kind *kind, uint32_t first) {
    fmi_links *links = kind->links;
    const uint32_t staying = fill_words(kind, first);
    squeezing s = {kind, first, world->avx2};
    fmi_pool_run(kind->used >= RUN ? pool : NULL, fmi_column_count(kind) + links->size / RUN + 1, squeeze_job, &s);
    memset(kind->flags + first, 0, staying - first);
    kind->acting = new_row(links->words, kind->acting);
    kind->used = staying;
    links->edits++;
    fmi_links_forget_tallies(links);
    fmi_holes_forget(kind);
}

/* A link has no memory of being refused. */
static void forget_refusals(fmi_kind *kind) {
    for (uint32_t row = 0; kind->refusals_now && row < kind->used; row++) kind->flags[row] &= FMI_DEAD;
    kind->refusals_now = 0;
}

void fmi_link_rows_compact(const fm_world *world, fmi_kind *kind) {
    forget_refusals(kind);
    if (kind->used != kind->live) fmi_link_rows_squeeze(world, world->pool, kind, 0);
}

void fmi_links_close(fm_world *world) {
    for (fmi_kind *kind = fmi_first_link_kind(world); kind < fmi_kinds_end(world); kind++) {
        fmi_link_rows_compact(world, kind);
    }
}

void fmi_links_tidy(const fm_world *world) {
    for (fmi_kind *kind = fmi_first_link_kind(world); kind < fmi_kinds_end(world); kind++) {
        const fmi_links *links = kind->links;
        forget_refusals(kind);
        if (kind->used - kind->live >
            most_holes(kind->live, links->ends[FMI_FROM_SIDE]->used, links->ends[FMI_TO_SIDE]->used)) {
            fmi_link_rows_compact(world, kind);
        }
        fmi_link_pool_tidy(kind);
        kind->slot_limit = kind->used + links->spare;
    }
}

void fmi_links_restart(fmi_kind *kind, uint32_t count) {
    kind->used = kind->live = kind->acting = count;
    kind->refusals_now = 0;
    fmi_holes_forget(kind);
    fmi_links_derive(kind);
}
