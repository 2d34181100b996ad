/* Runs one layer: decides whose turn comes when, and on which thread. */
#include "world/actions.h"
#include "world/event_queue.h"
#include "world/rota.h"

enum {
    CHUNKS_PER_THREAD = 16,
    FINER = 4,            /* times as many, so that none is left waiting long for the last, */
    AMPLE = 8,            /* while they are still this many times the fewest turns */
    FEWEST_ENTITIES = 16, /* in a chunk: a driver may be slow */
    MOST_ENTITIES = 1024, /* resolution skips a whole chunk that has no action of a group */
    FEWEST_CELLS = 2048,
    LOOK_AHEAD = 8
};

typedef struct sharing {
    const fmi_layer *layer;
    uint32_t turns, chunk_size;
} sharing;

void fmi_context_begin(fm_context *context, fmi_mode mode, uint64_t key, fmi_kind *kind, const uint32_t *order) {
    context->mode = mode;
    context->key = key;
    context->kind = kind;
    context->ids = kind ? kind->id : NULL;
    context->order = order;
    context->source = context->warm = 0;
    context->draws = 0;
    context->tree_gain = 0;
    context->site = context->top = context->total_count = 0;
    for (int group = 0; group < FMI_GROUPS; group++) context->cursor[group] = context->block_end[group] = NULL;
    context->blocks_taken = context->emitted = 0;
    fmi_increases_forget(context); /* those of a layer that failed, or is begun again */
    if (context->world->events) fmi_requests_of(context)->count = 0;
}

static void begin(fm_world *world, uint32_t contexts, fmi_mode mode, fmi_kind *kind, const uint32_t *order) {
    uint64_t key = fmi_random_key(world->seed, world->tick, world->layer->number, FMI_FOR_DRAWS);
    for (uint32_t i = 0; i < contexts; i++) fmi_context_begin(world->contexts[i], mode, key, kind, order);
}

static void read_through(const fm_context *context, const void *values, size_t bytes) {
    enum { LINE = 64, LINES_EACH = 4 /* in less than the time of one miss */, MOST_BYTES = 16 << 20 };
    if (bytes > MOST_BYTES || context->kind->acting / context->world->threads < bytes / LINE / LINES_EACH) return;
    for (size_t at = 0; at < bytes; at += LINE) (void)((const volatile char *)values)[at];
}

static void warm_kind(const fm_context *context, const fmi_kind *kind) {
    const fmi_index *index = &kind->index;
    const bool searched = kind->searched && !kind->origin; /* a sorted copy is read in order */
    if (searched) {
        read_through(context, index->start, fmi_bin_count(index) * sizeof *index->start);
        read_through(context, index->entries.x, kind->used * sizeof *index->entries.x);
        read_through(context, index->entries.y, kind->used * sizeof *index->entries.y);
        if (kind->deep) read_through(context, index->entries.z, kind->used * sizeof *index->entries.z);
        read_through(context, index->entries.slot, kind->used * sizeof *index->entries.slot);
    }
    if (kind != context->kind) return;
    if (kind->solid) read_through(context, context->world->blocked, index->space.cells);
    const size_t mirror_size = fmi_mirror_size(index->space);
    if (FMI_LOAD(kind->presence.built)) read_through(context, kind->presence.cells, mirror_size);
    for (const fmi_column *column = kind->table.columns; column < kind->table.columns + kind->table.count; column++) {
        if (FMI_LOAD(column->mirror.built)) read_through(context, column->mirror.cells, mirror_size);
        if (searched && column->seen != column->data) {
            read_through(context, column->seen, (size_t)kind->used * column->size);
        }
    }
}

/* Reads through what the turns will read all over. What another core has written arrives much sooner that way than a
 * line at a time. */
static void warm(fm_context *context) {
    const fm_world *world = context->world;
    const size_t cells = world->space.cells;
    context->warm = 1;
    if (fmi_pool_threads(world->pool) == 1) return;
    for (uint32_t i = 0; i < world->field_count && i < 64; i++) {
        const fmi_field *field = &world->fields[i];
        if (!(world->layer->footprint.channels >> i & 1) || FMI_LOAD(field->stale)) continue;
        read_through(context, field->values, cells * field->components * sizeof(float));
    }
    uint64_t written = 0;
    for (const fmi_layer *layer = world->layers; layer < world->layers + world->layer_count; layer++) {
        if (layer->type == FMI_CELLS) written |= ~layer->unwritten & world->layer->footprint.cell_columns;
    }
    for (uint32_t i = 0; i < world->cell.count; i++) {
        const fmi_column *column = &world->cell.columns[i];
        if (written >> i & 1) read_through(context, column->data, cells * column->size);
    }
    for (uint32_t i = 0; i < world->kind_count; i++) warm_kind(context, &world->kinds[i]);
}

/* Takes those turns after one that has failed whose errors would be reported before its own. */
static void seek_earlier_error(fm_context *context, const fmi_layer *layer, uint32_t turn, uint32_t end) {
    uint32_t failed = (uint32_t)context->source;
    if (!fmi_defer_error(context, failed)) return;
    while (turn < end && context->order[turn++] != failed) continue;
    for (; turn < end; turn++) {
        if (context->order[turn] > failed) continue;
        layer->run(context, layer, turn, turn + 1);
        if (context->error.status && !fmi_defer_error(context, failed = context->order[turn])) return;
    }
}

static void run_chunk(fm_context *context, void *user, uint32_t job) {
    const sharing *s = user;
    const uint32_t first = job * s->chunk_size, left = s->turns - first;
    fmi_chunk *chunk = &context->chunk;
    if (!context->warm && context->mode == FMI_PARALLEL) warm(context);
    *chunk = (fmi_chunk){0};
    for (int group = 0; group < FMI_GROUPS; group++) chunk->first[group] = (const fmi_action *)context->cursor[group];
    const uint32_t end = first + (left < s->chunk_size ? left : s->chunk_size);
    s->layer->run(context, s->layer, first, end);
    if (FMI_UNLIKELY(context->error.status)) seek_earlier_error(context, s->layer, first, end);
    if (s->layer->desc.actions) context->world->buffer.chunks[job] = *chunk;
}

static void charge(fm_world *world, fmi_phase phase) { fmi_charge(world, &world->layer->seconds[phase]); }

static fm_status run_alone(fm_world *world, uint32_t turns, fm_error *error) {
    charge(world, FMI_ORDERING);
    fm_status status = fmi_share(world, 1, run_chunk, &(sharing){world->layer, turns, turns}, error);
    charge(world, FMI_TURNS);
    return status;
}

static void cast_shadows(const fm_world *world, const fmi_table *table, uint32_t rows) {
    fmi_copies copies;
    copies.count = 0;
    for (uint32_t i = 0; i < table->count; i++) {
        fmi_column *column = &table->columns[i];
        if (world->layer->swapped >> i & 1) {
            column->data = column->shadow;
            column->shadow = column->seen;
        }
        if (!column->shadow || world->layer->uncopied >> i & 1) continue;
        fmi_copies_add(&copies, column->shadow, column->data, column, false);
        column->seen = column->shadow;
    }
    const fmi_kind *kind = world->contexts[0]->kind;
    for (uint32_t axis = 0; world->layer->footprint.moves == FMI_MOVES_ASIDE && axis < fmi_axis_count(kind); axis++) {
        const fmi_column *column = fmi_axis_column(kind, axis);
        fmi_copies_add(&copies, column->shadow, column->data, column, false);
    }
    fmi_copy_rows(world, &copies, rows, NULL);
}

/* Every turn sees `table` as it was before the layer. */
static fm_status run_in_parallel(fm_world *world, const fmi_table *table, uint32_t rows, uint32_t turns,
                                 uint32_t fewest, fm_error *error) {
    sharing s = {world->layer, turns, turns / (fmi_pool_threads(world->pool) * CHUNKS_PER_THREAD)};
    if (s.chunk_size / FINER >= fewest * AMPLE) s.chunk_size /= FINER;
    if (s.chunk_size > MOST_ENTITIES && fewest == FEWEST_ENTITIES) s.chunk_size = MOST_ENTITIES;
    if (s.chunk_size < fewest && !world->tracing) s.chunk_size = fewest;
    if (s.chunk_size <= turns / FMI_MAX_CHUNKS) s.chunk_size = turns / FMI_MAX_CHUNKS + 1;
    world->buffer.chunk_count = (turns + s.chunk_size - 1) / s.chunk_size;
    cast_shadows(world, table, rows);
    for (uint32_t i = 0; i < world->kind_count + world->link_count; i++) world->kinds[i].nursery.count = 0;
    charge(world, FMI_ORDERING);
    fm_status status = fmi_share(world, world->buffer.chunk_count, run_chunk, &s, error);
    for (uint32_t i = 0; i < table->count; i++) table->columns[i].seen = table->columns[i].data;
    charge(world, FMI_TURNS);
    return status;
}

static void build_indexes(fm_world *world, fmi_kind *ranked) {
    charge(world, FMI_ORDERING);
    if (ranked) fmi_index_rank(&ranked->index, ranked->used, ranked->live, world->pool);
    for (uint32_t i = 0; i < world->kind_count; i++) {
        fmi_kind *kind = &world->kinds[i];
        kind->searched = world->layer->queries[i];
        if (kind->searched) fmi_index_build(&kind->index, kind->used, kind->live, world->pool);
        world->layer->queries[i] = 0; /* once the layer is compiled, it may do without the index */
    }
    charge(world, FMI_INDEXING);
}

static bool is_on_trial(const fm_world *world) {
    const fmi_layer *layer = world->layer;
    if (world->threads == 1 || world->tracing) return false;
    return layer->type != FMI_MIDDLEWARE && layer->type != FMI_EVENTS && layer->desc.order == FM_TOGETHER;
}

static fm_status resolve(fm_world *world, fm_error *error) {
    for (uint32_t i = 0; i < world->kind_count; i++) fmi_index_settle(&world->kinds[i].index);
    fmi_trials *trials = &world->layer->trials;
    const double began = is_on_trial(world) ? fmi_now() : 0;
    if (began && trials->sharing != FMI_SHARE_ALL) world->pool = NULL;
    fm_status status =
        world->layer->desc.actions ? fmi_resolve(world, error) : fmi_resolve_increases(world, world->threads, error);
    if (!status && world->events) status = fmi_requests_resolve(world, error);
    if (began) trials->resolving = fmi_now() - began;
    charge(world, FMI_RESOLVING);
    return status;
}

static fm_status visit_cells_singly(fm_world *world, fm_error *error) {
    const bool shuffled = world->layer->desc.order == FM_SHUFFLED;
    if (shuffled) fmi_shuffle(world, world->layer, world->cell_order, world->space.cells);
    begin(world, 1, FMI_SEQUENTIAL, NULL, shuffled ? world->cell_order : NULL);
    return run_alone(world, world->space.cells, error);
}

static fm_status visit_cells(fm_world *world, fm_error *error) {
    if (world->layer->desc.order != FM_TOGETHER) return visit_cells_singly(world, error);
    build_indexes(world, NULL);
    begin(world, world->threads, FMI_CELL_RULE, NULL, NULL);
    fm_status status =
        run_in_parallel(world, &world->cell, world->space.cells, world->space.cells, FEWEST_CELLS, error);
    return status ? status : resolve(world, error);
}

static fm_status diffuse(fm_world *world, fm_error *error) {
    fm_status status = fmi_channels_step(world, error);
    charge(world, FMI_TURNS);
    return status;
}

static fm_status take_sorted_turns(fm_world *world, fmi_kind *kind, fm_error *error) {
    begin(world, world->threads, FMI_PARALLEL, kind, NULL);
    fmi_sorted_begin(world, kind);
    const fm_status status = run_in_parallel(world, &kind->table, kind->used, kind->used, FEWEST_ENTITIES, error);
    fmi_sorted_end(world, kind, !status);
    charge(world, FMI_ORDERING);
    return status;
}

static fm_status take_turns(fm_world *world, fmi_kind *kind, bool by_bin, fm_error *error) {
    begin(world, world->threads, FMI_PARALLEL, kind, by_bin ? kind->index.entries.slot : NULL);
    const fm_status status =
        run_in_parallel(world, &kind->table, kind->used, by_bin ? kind->used : kind->acting, FEWEST_ENTITIES, error);
    if (status || world->layer->footprint.moves != FMI_MOVES_ASIDE) return status;
    fmi_copies copies;
    copies.count = 0;
    for (uint32_t axis = 0; axis < fmi_axis_count(kind); axis++) {
        const fmi_column *column = fmi_axis_column(kind, axis);
        fmi_copies_add(&copies, column->data, column->shadow, column, false);
    }
    fmi_copy_rows(world, &copies, kind->used, NULL);
    return FM_OK;
}

static fm_status drive_together(fm_world *world, fmi_kind *kind, fm_error *error) {
    fmi_layer *layer = world->layer;
    /* Turns that follow the index look at the same neighbours one after another, while those are in the cache. */
    const bool by_bin = layer->queries[kind->number] && kind->used >= FMI_BY_BIN_FROM;
    const bool sorted = fmi_may_sort(world, kind, by_bin);
    layer->has_run = 1;
    build_indexes(world, sorted ? kind : NULL);
    fm_status status = sorted ? take_sorted_turns(world, kind, error) : FM_OK;
    if (!sorted || (status && status != FM_INTERRUPTED)) {
        if (sorted) { /* what was derived from the copy does not hold for the kind */
            fmi_index_settle(&kind->index);
            world->layers_begun++;
        }
        world->by_bin = by_bin && !sorted;
        status = take_turns(world, kind, world->by_bin, error);
    } else {
        world->by_bin = 1;
    }
    if (!status && ~layer->unwritten) status = fmi_mirrors_refresh(world, kind, error);
    if (layer->footprint.moves) kind->index.valid = 0;
    if (!status) status = resolve(world, error);
    world->by_bin = 0;
    return status;
}

/* The runner is called once, and asks for each turn. */
static fm_status follow_rota(fm_world *world, fm_error *error) {
    fmi_rota_begin(world, world->layer);
    begin(world, 1, FMI_SEQUENTIAL, world->rota.members[0].kind, world->order);
    return run_alone(world, 1, error);
}

static fm_status drive(fm_world *world, fm_error *error) {
    const fmi_layer *layer = world->layer;
    if (fmi_has_rota(layer)) return follow_rota(world, error);
    fmi_kind *kind = &world->kinds[layer->desc.kind];
    if (kind->acting == 0) return FM_OK;
    if (layer->desc.order == FM_TOGETHER) return drive_together(world, kind, error);
    const bool shuffled = layer->desc.order == FM_SHUFFLED;
    if (shuffled) fmi_shuffle(world, layer, world->order, kind->acting);
    begin(world, 1, FMI_SEQUENTIAL, kind, shuffled ? world->order : NULL);
    return run_alone(world, kind->acting, error);
}

static fm_status handle_events(fm_world *world, fm_error *error) {
    begin(world, 1, FMI_FULL, NULL, NULL);
    world->events->key = world->contexts[0]->key;
    return run_alone(world, 1, error);
}

static fm_status take_layer(fm_world *world, fm_error *error) {
    switch (world->layer->type) {
    case FMI_DRIVE: return drive(world, error);
    case FMI_CELLS: return visit_cells(world, error);
    case FMI_DIFFUSE: return diffuse(world, error);
    case FMI_EVENTS: return handle_events(world, error);
    default: begin(world, 1, FMI_FULL, NULL, NULL); return run_alone(world, 1, error);
    }
}

fm_status fmi_take_layer(fm_world *world, fm_error *error) {
    world->layers_begun++;
    if (!is_on_trial(world)) return take_layer(world, error);
    fmi_pool *pool = world->pool;
    if (fmi_trial_begin(world->layer) == FMI_SHARE_NOTHING) world->pool = NULL;
    const double began = fmi_now();
    const fm_status status = take_layer(world, error);
    fmi_trial_end(world->layer, fmi_now() - began, world->threads);
    world->pool = pool;
    return status;
}

fm_status fmi_run_layer(fm_world *world, fmi_layer *layer, fm_error *error) {
    world->layer = layer;
    world->failed_site = 0;
    fmi_charge(world, NULL);
    for (uint32_t i = 0; i < world->kind_count; i++) fmi_index_settle(&world->kinds[i].index);
    bool done = false;
    const fm_status status = world->residence ? world->residence->enter(world, &done, error) : FM_OK;
    if (status || done) return status;
    for (uint32_t i = 0; i < layer->desc.kind_count; i++) fmi_compact(world, &world->kinds[layer->desc.kinds[i]]);
    const bool may_bear = layer->type == FMI_CELLS ? layer->desc.order != FM_TOGETHER : layer->type != FMI_DIFFUSE;
    if (layer->type == FMI_EVENTS) {
        fmi_events_make_room(world);
    } else if (may_bear) {
        fmi_make_room(world);
    }
    return (layer->attempt ? layer->attempt : fmi_take_layer)(world, error);
}

FMI_INLINE void fetch(const void *values, size_t size, int64_t row) {
    __builtin_prefetch((const char *)values + row * (int64_t)size);
}

/* Two stages: an entity's row is fetched first, and the cells around it once its position has arrived. */
void fmi_prefetch(const fm_context *context, uint32_t turn, uint32_t end) {
    if (turn + 2 * LOOK_AHEAD >= end) return;
    const fm_world *world = context->world;
    const fmi_kind *kind = context->kind;
    for (uint32_t i = 0; context->order && i < fmi_column_count(kind); i++) {
        fetch(kind->table.columns[i].data, kind->table.columns[i].size, context->order[turn + 2 * LOOK_AHEAD]);
    }
    if (world->cell.count == 0 || kind->links) return;
    const int32_t slot = (int32_t)(context->order ? context->order[turn + LOOK_AHEAD] : turn + LOOK_AHEAD);
    const int64_t cell = fmi_cell_of(world->space, kind, slot), row = fmi_cell_index(world->space, 0, 1);
    const fmi_column *column = world->cell.columns;
    fetch(column->data, column->size, cell);
    if (cell >= row) fetch(column->data, column->size, cell - row);
    if (cell + row < world->space.cells) fetch(column->data, column->size, cell + row);
}
