#include "world/lookups.h"

#include <stdlib.h>
#include <string.h>

#include "base/lock.h"

enum {
    CELLS_EACH = 32, /* clearing more for each entity and each turn would cost more than the index does */
    FREE_CELLS = 4096,
    MOST_OWN_CELLS = 1 << 23, /* in all threads' copies of a tally */
    RUN = 512,                /* the slots that are filtered together */
};

#define MOST_IN_WINDOW 1.25

typedef enum table_sort {
    TALLY,
    OCCUPANTS,
    LINKS,
    LINKS_BY_BIN,
    LATTICE /* only a verdict on the index */
} table_sort;

typedef struct table_shape {
    table_sort sort;
    uint8_t shift;
    const fmi_kind *kind;
    const fm_context *owner; /* NULL unless one thread has this tally to itself */
} table_shape;

typedef struct table_filter {
    const fmi_column *column; /* or NULL */
    uint8_t value;
    uint32_t window; /* as fmi_tally is given it */
} table_filter;

/* Once its layer is over, it is used again for the next table of its shape. */
typedef struct fmi_lookups {
    struct fmi_lookups *next;
    table_shape shape;
    uint64_t layer; /* the `layers_begun` in which it is ready, for the filter */
    table_filter filter;
    uint32_t *words;
    bool useless; /* its words are not filled in */
    fmi_arena arena;
} lookup;

void fmi_lookups_free(fm_world *world) {
    for (lookup *next; world->lookups; world->lookups = next) {
        next = world->lookups->next;
        fmi_arena_close(&world->lookups->arena);
        free(world->lookups);
    }
}

void fmi_prepare_index(fm_world *world, fmi_kind *kind) {
    fmi_lock(&world->lock);
    fmi_index_build(&kind->index, kind->used, kind->live, NULL);
    if (world->layer) world->layer->queries[kind->number] = 1;
    FMI_STORE(kind->index.queried, 1);
    fmi_unlock(&world->lock);
}

static void lay_out(lookup *table) {
    const fmi_kind *kind = table->shape.kind;
    const uint64_t cells = fmi_coarse(kind->index.space, table->shape.shift).cells;
    uint64_t words = table->shape.sort == LATTICE ? 1 : cells;
    if (table->shape.sort == LINKS) words = fmi_first_head(kind) + 2 * cells;
    if (table->shape.sort == LINKS_BY_BIN)
        words = fmi_first_head(kind) + 2 * fmi_bin_limit(&kind->index, kind->capacity);
    table->words = fmi_arena_take(&table->arena, words, sizeof *table->words);
}

FMI_INLINE bool has_shape(const lookup *table, table_shape shape) {
    return table->shape.sort == shape.sort && table->shape.kind == shape.kind && table->shape.shift == shape.shift &&
           table->shape.owner == shape.owner;
}

FMI_INLINE lookup *find(fm_world *world, table_shape shape, table_filter filter) {
    for (lookup *table = FMI_LOAD(world->lookups); table; table = table->next) {
        if (!has_shape(table, shape) || FMI_LOAD(table->layer) != world->layers_begun) continue;
        if (table->filter.column == filter.column && table->filter.value == filter.value) return table;
    }
    return NULL;
}

static lookup *spare(fm_world *world, table_shape shape) {
    for (lookup *table = world->lookups; table; table = table->next) {
        if (has_shape(table, shape) && table->layer != world->layers_begun) return table;
    }
    lookup *table = malloc(sizeof *table);
    if (!table) return NULL;
    *table = (lookup){.next = world->lookups, .shape = shape, .arena.sparse = shape.sort == OCCUPANTS};
    table->arena.filled = shape.sort == TALLY;
    lay_out(table);
    fm_error error;
    if (fmi_arena_open(&table->arena, &error)) {
        free(table);
        return NULL;
    }
    lay_out(table);
    FMI_STORE(world->lookups, table);
    return table;
}

/* Whether enough windows would be empty, were those who match spread evenly. */
static bool is_rare(const lookup *table) {
    const fmi_kind *kind = table->shape.kind;
    if (!table->filter.window) return true;
    const uint8_t *values = table->filter.column->seen, value = table->filter.value;
    uint32_t count = 0;
    for (uint32_t slot = 0, used = kind->used; slot < used; slot++) count += values[slot] == value;
    return (double)count * table->filter.window <=
           MOST_IN_WINDOW * fmi_coarse(kind->index.space, table->shape.shift).cells;
}

static void fill_tally(const lookup *table) {
    const fmi_kind kind = *table->shape.kind; /* a copy, which the stores below cannot change */
    const uint8_t *values = table->filter.column ? table->filter.column->seen : NULL;
    const uint8_t value = table->filter.value, shift = table->shape.shift;
    uint32_t *tally = memset(table->words, 0, fmi_coarse(kind.index.space, shift).cells * sizeof *tally), slots[RUN];
    for (uint32_t first = 0; first < kind.used; first += RUN) {
        uint32_t count = 0;
        for (uint32_t slot = first; slot < first + RUN && slot < kind.used; slot++) {
            slots[count] = slot;
            count += fmi_alive(&kind, (int32_t)slot) & (!values || values[slot] == value);
        }
        for (uint32_t i = 0; i < count; i++) {
            tally[fmi_coarse_cell(kind.index.space, shift, fmi_points_of(&kind), slots[i])]++;
        }
    }
}

static void fill_occupants(const lookup *table) {
    const fmi_kind *kind = table->shape.kind;
    const fmi_space space = kind->index.space;
    const int32_t *x = kind->x, *y = kind->y, *z = kind->z;
    for (uint32_t slot = 0, used = kind->used; slot < used; slot++) {
        if (fmi_alive(kind, (int32_t)slot))
            table->words[fmi_cell_index(space, x[slot], fmi_row_of(space, y, z, slot))] = slot;
    }
}

static bool has_one_each(const fmi_index *index) {
    const uint32_t *start = index->start;
    uint32_t differences = 0;
    for (uint32_t bin = 0, bins = fmi_bin_count(index); bin < bins; bin++) differences |= start[bin] ^ bin;
    return !differences;
}

static __attribute__((noinline)) lookup *derive(fm_world *world, table_shape shape, table_filter filter) {
    fmi_lock(&world->lock);
    lookup *table = find(world, shape, filter);
    if (!table && (table = spare(world, shape))) {
        table->filter = filter;
        table->useless = shape.sort == LATTICE ? !has_one_each(&shape.kind->index) : !is_rare(table);
        if (shape.sort == TALLY && !table->useless && !shape.owner) fill_tally(table);
        if (shape.sort == OCCUPANTS) fill_occupants(table);
        FMI_STORE(table->layer, world->layers_begun);
    }
    fmi_unlock(&world->lock);
    if (table && !table->useless && shape.owner) fill_tally(table);
    return table;
}

static uint32_t *words_of(fm_world *world, table_shape shape, table_filter filter) {
    const lookup *table = find(world, shape, filter);
    if (!table) table = derive(world, shape, filter);
    return table && !table->useless ? table->words : NULL;
}

static bool is_dense(const fm_context *context, const fmi_kind *kind, uint8_t shift) {
    const uint64_t cells = fmi_coarse(kind->index.space, shift).cells,
                   turns = context->kind ? context->kind->acting : cells;
    return cells <= (turns > kind->live ? turns : kind->live) * CELLS_EACH + FREE_CELLS;
}

uint32_t *fmi_tally(const fm_context *context, const fmi_kind *kind, const fmi_column *column, uint8_t value,
                    uint8_t shift, uint32_t window) {
    if (!is_dense(context, kind, shift)) return NULL;
    /* Threads would wait while one filled it, and then fetch it from that one's cache, so each fills its own. */
    const bool own = context->mode == FMI_PARALLEL &&
                     fmi_coarse(kind->index.space, shift).cells * (uint64_t)context->world->threads <= MOST_OWN_CELLS;
    return words_of(context->world, (table_shape){TALLY, shift, kind, own ? context : NULL},
                    (table_filter){column, value, window});
}

int32_t fmi_sum_at_edge(fmi_space space, const uint32_t *tally, int32_t x, int32_t y, int32_t r, bool manhattan) {
    uint32_t sum = 0;
    for (int32_t dy = -r; dy <= r; dy++) {
        const fmi_stretch span = fmi_row_within(space, y, dy, r, manhattan);
        for (int64_t dx = span.first; dx < span.first + span.count; dx++) {
            const fmi_grid_point at = fmi_confine_grid_point(space, (int64_t)x + dx, (int64_t)y + dy);
            if (space.wrap || (at.x - x == dx && at.y - y == dy)) sum += tally[fmi_cell_index(space, at.x, at.y)];
        }
    }
    return (int32_t)sum;
}

uint32_t *fmi_occupants(const fm_context *context, const fmi_kind *kind) {
    return words_of(context->world, (table_shape){OCCUPANTS, 0, kind, NULL}, (table_filter){0});
}

const uint32_t *fmi_lattice(fm_world *world, fmi_kind *kind) {
    if (kind->live != world->space.cells || kind->used != kind->live) return NULL;
    const fmi_index *index = fmi_use_index(world, kind);
    return words_of(world, (table_shape){LATTICE, 0, kind, NULL}, (table_filter){0}) ? index->entries.slot : NULL;
}

uint32_t *fmi_links_room(const fm_context *context, const fmi_kind *kind, bool by_bin) {
    const fmi_space space = kind->index.space;
    const uint64_t lists = by_bin ? fmi_bin_limit(&kind->index, kind->capacity) : space.cells;
    /* To hand over takes two bins, and twice an offset must be an integer too. */
    if (space.cells < 2 || space.cells > 1 << 29 || 2 * (lists + kind->slots + 1) >= FMI_LINKED_STRAY) return NULL;
    if (!by_bin && !is_dense(context, kind, 0)) return NULL;
    return words_of(context->world, (table_shape){by_bin ? LINKS_BY_BIN : LINKS, 0, kind, NULL}, (table_filter){0});
}

FMI_INLINE uint32_t list_count(fmi_space space, fmi_bin_lists links) {
    return fmi_coarse(space, links.by_bin ? links.shift : 0).cells;
}

fmi_bin_lists fmi_links_build(uint32_t *words, const fmi_kind *kind, bool by_bin) {
    const fmi_space space = kind->index.space;
    const int32_t *x = kind->x, *y = kind->y, *z = kind->z;
    const uint8_t *flags = kind->flags;
    const uint32_t heads = fmi_first_head(kind);
    fmi_index bins = {.space = space};
    fmi_choose_bins(&bins, fmi_bin_limit(&bins, kind->live));
    const fmi_bin_lists links = {words, kind->live / 2 + 64 + 1, kind->live, bins.shift, by_bin};
    memset(words + heads, 0, 2 * sizeof *words * list_count(space, links));
    for (uint32_t slot = kind->used; slot-- > 0;) {
        if (flags[slot] & FMI_DEAD) continue;
        fmi_link_after(words, fmi_link_of_slot(slot),
                       heads + fmi_links_place(space, links, x[slot], fmi_row_of(space, y, z, slot)), 0);
    }
    return links;
}

/* The bins in reach along an axis, in order: from `first` to `last`, with a leap from `leave` to `land` on the way. */
typedef struct bin_run {
    int32_t first, leave, land, last, count;
} bin_run;

FMI_INLINE bin_run bins_along(int32_t at, int32_t r, int32_t size, bool wrap, int32_t shift) {
    const int32_t low = at - r, high = at + r, top = (size - 1) >> shift;
    if (!wrap || (low >= 0 && high < size)) {
        const int32_t first = low > 0 ? low >> shift : 0, last = high < size ? high >> shift : top;
        return (bin_run){first, -1, 0, last, last - first + 1};
    }
    const int32_t leave = (high >= size ? high - size : high) >> shift, land = (low < 0 ? low + size : low) >> shift;
    if (2 * r >= size || land <= leave) return (bin_run){0, -1, 0, top, top + 1};
    return (bin_run){0, leave, land, top, leave + top - land + 2};
}

FMI_INLINE int32_t next_bin(bin_run run, int32_t bin) { return bin == run.leave ? run.land : bin + 1; }

int32_t fmi_links_in_reach(const uint32_t *heads, fmi_space space, int32_t shift, int32_t x, int32_t y, int32_t r,
                           uint32_t *firsts) {
    const bin_run across = bins_along(x, r, space.width, space.wrap, shift),
                  down = bins_along(y, r, space.height, space.wrap, shift);
    const int32_t bins = across.count * down.count, columns = fmi_coarse(space, shift).width;
    if (bins > FMI_MOST_LINKED_BINS) return FM_NONE;
    uint32_t strays[FMI_MOST_LINKED_BINS + 8];
    int32_t count = 0, stray_count = 0;
    /* One loop over all the bins takes fewer wrong guesses than a loop for each row. */
    for (int32_t i = 0, row = down.first, column = across.first; i < bins; i++) {
        const uint32_t *pair = heads + 2 * (row * columns + column);
        count += (firsts[count] = pair[0]) != 0;
        stray_count += (strays[stray_count] = pair[1]) != 0;
        const int32_t turns = -(column == across.last), next = next_bin(across, column);
        row += (next_bin(down, row) - row) & turns;
        column = next + ((across.first - next) & turns);
    }
    int32_t copied = 0;
    do memcpy(firsts + count + copied, strays + copied, 8 * sizeof *strays);
    while ((copied += 8) < stray_count);
    return count + stray_count;
}

void fmi_links_shift(uint32_t *words, const fmi_kind *kind, int32_t slot) {
    const uint32_t link = fmi_link_of_slot((uint32_t)slot);
    uint32_t before = fmi_first_head(kind) + 2 * fmi_cell_of(kind->index.space, kind, slot);
    fmi_link_cut(words, link);
    while (words[before] && words[before] < link) before = words[before];
    fmi_link_after(words, link, before, 0);
}

static void displace(fmi_kind *kind, int32_t slot, fmi_cube_grid_point to) {
    if (kind->deep) {
        fmi_cube_index_move(&kind->index, slot, to.x, to.y, to.z);
        ((int32_t *)kind->z)[slot] = to.z;
    } else {
        fmi_index_move(&kind->index, slot, to.x, to.y);
    }
    ((int32_t *)kind->x)[slot] = to.x;
    ((int32_t *)kind->y)[slot] = to.y;
}

/* A point becomes the first stray of its bin by leaving for another and coming back. */
static void make_stray(fmi_kind *kind, int32_t slot) {
    const fmi_space space = kind->index.space;
    const fmi_cube_grid_point home = {(int32_t)fmi_x(kind, slot), (int32_t)fmi_y(kind, slot),
                                      (int32_t)fmi_z(kind, slot)};
    const fmi_cube_grid_point corner = {space.width - 1, space.height - 1, fmi_planes(space) - 1};
    displace(kind, slot, fmi_cube_grid_bin(&kind->index, home.x, home.y, home.z) ? (fmi_cube_grid_point){0} : corner);
    displace(kind, slot, home);
}

void fmi_links_hand_over(fmi_bin_lists links, fmi_kind *kind) {
    fmi_index *index = &kind->index;
    index->valid = 0;
    fmi_index_build(index, kind->used, links.population, NULL);
    index->queried = index->patched = 1;
    for (uint32_t cell = 0, head = fmi_first_head(kind) + 1; cell < list_count(index->space, links);
         cell++, head += 2) {
        uint32_t link = head;
        while (links.words[link]) link = links.words[link];
        for (; link != head; link = links.words[link + 1] & ~FMI_LINKED_STRAY) {
            make_stray(kind, (int32_t)fmi_linked_slot(link));
        }
    }
}
