/* Lays a world out in its arena, and creates and destroys it. */
#include <assert.h>
#include <stdlib.h>

#include "field/field.h"
#include "os/machine.h"
#include "os/memory.h"
#include "world/actions.h"
#include "world/event_queue.h"
#include "world/gaps.h"
#include "world/groups.h"
#include "world/link_internal.h"
#include "world/lookups.h"
#include "world/workspace.h"

enum { MIRRORED_FIELDS = 4 };

static void lay_out_column(fmi_arena *arena, fmi_column *column, uint64_t rows, bool shadowed) {
    column->data = column->seen = fmi_arena_take(arena, rows, column->size);
    column->shadow = fmi_arena_take(arena, shadowed ? rows : 0, column->size);
}

static bool has_layer(const fm_world *world, fmi_layer_type type, fm_order order, const fmi_kind *driven) {
    for (uint32_t i = 0; i < world->layer_count; i++) {
        const fmi_layer *layer = &world->layers[i];
        if (layer->type != type || layer->desc.order != order) continue;
        if (!driven || layer->desc.kind == driven->number) return true;
    }
    return false;
}

static void lay_out_cells(fm_world *world, fmi_arena *arena, bool rock) {
    const uint32_t cells = world->space.cells;
    bool solids = false;
    for (uint32_t i = 0; i < world->kind_count; i++) solids |= world->kinds[i].solid;
    for (uint32_t i = 0; i < world->cell.count; i++) {
        lay_out_column(arena, &world->cell.columns[i], cells, has_layer(world, FMI_CELLS, FM_TOGETHER, NULL));
    }
    const bool shuffled = has_layer(world, FMI_CELLS, FM_SHUFFLED, NULL);
    world->cell_order = fmi_arena_take(arena, shuffled ? cells : 0, sizeof *world->cell_order);
    for (uint32_t i = 0; i < world->globals.count; i++) lay_out_column(arena, &world->globals.columns[i], 1, false);
    world->rock = fmi_arena_take(arena, rock ? cells : 0, 1);
    world->blocked = solids ? fmi_arena_take(arena, cells, 1) : world->rock;
    world->vacancies.tree = fmi_arena_take(arena, rock || solids ? cells / FMI_VACANCY_RUN + 2 : 0, sizeof(uint32_t));
}

static void lay_out_fields(fm_world *world, fmi_arena *arena) {
    if (world->field_count == 0) return;
    const fmi_space space = world->space;
    const fmi_terrain outline = {.width = space.width,
                                 .height = space.height,
                                 .depth = space.depth,
                                 .wrap = space.wrap,
                                 .hex = space.shape == FMI_HEXAGONS};
    fmi_terrain_layout(&world->terrain, arena, outline, world->has_rock);
    for (uint32_t i = 0; i < world->field_count; i++) {
        fmi_field_layout(&world->fields[i], arena, &world->terrain, world->channels[i].field.rally);
        fmi_field_configure(&world->fields[i], &world->channels[i].field, NULL);
    }
}

static void lay_out_entities(const fm_world *world, fmi_arena *arena, fmi_kind *kind) {
    bool shadowed = has_layer(world, FMI_DRIVE, FM_TOGETHER, kind);
    for (uint32_t i = 0; i < fmi_column_count(kind); i++) {
        fmi_column *column = &kind->table.columns[i];
        lay_out_column(arena, column, kind->slots, shadowed && i < kind->table.count && !column->memory);
    }
    fmi_kind_point(kind);
    if (!shadowed || kind->solid) return;
    /* A layer begins with no dead among its own kind. */
    kind->counting = fmi_arena_take(arena, kind->capacity + 3ULL, sizeof *kind->counting); /* read four at a time */
    for (uint32_t i = 0; i < fmi_column_count(kind); i++) {
        fmi_column *column = &kind->table.columns[i];
        const bool coordinate = fmi_is_axis(kind, column);
        if (coordinate) column->shadow = fmi_arena_take(arena, kind->capacity, column->size);
        if (!coordinate || !kind->continuous) column->sorted = fmi_arena_take(arena, kind->capacity, column->size);
    }
}

static void lay_out_mirror(const fm_world *world, fmi_arena *arena, fmi_mirror *mirror) {
    uint64_t margin = (uint64_t)fmi_mirror_margin(world->space);
    uint8_t *cells = fmi_arena_take(arena, fmi_mirror_size(world->space) + 2 * margin, 1);
    mirror->cells = cells ? cells + margin : NULL;
}

static void lay_out_index(const fm_world *world, fmi_arena *arena, fmi_kind *kind, fmi_sort_room room) {
    kind->index = (fmi_index){.space = world->space,
                              .points = kind->index.points,
                              .capacity = kind->capacity,
                              .slots = kind->slots,
                              .tree_count = fmi_tree_count(kind->table.count),
                              .room = room};
    fmi_index_lay_out(&kind->index, arena);
    if (!kind->solid || kind->continuous) return;
    lay_out_mirror(world, arena, &kind->presence);
    for (uint32_t i = 0, mirrors = 0; i < kind->table.count && mirrors < MIRRORED_FIELDS; i++) {
        fmi_column *column = &kind->table.columns[i];
        if (!fmi_is_unsigned_byte(column->type) || column->memory || column->array.form) continue;
        lay_out_mirror(world, arena, &column->mirror);
        mirrors++;
    }
}

static uint32_t most_slots(const fm_world *world) {
    uint32_t most = 0;
    for (uint32_t i = 0; i < world->kind_count; i++) most = world->kinds[i].slots > most ? world->kinds[i].slots : most;
    return most;
}

static uint32_t most_array_bytes(const fm_world *world, uint32_t most) {
    if (world->cell.array_bytes > most) most = world->cell.array_bytes;
    for (const fmi_kind *kind = world->kinds; kind < fmi_kinds_end(world); kind++) {
        if (kind->table.array_bytes > most) most = kind->table.array_bytes;
    }
    return most;
}

/* A kind has twice its capacity in slots, so this also holds a packed turn for each of the living. */
static uint32_t order_length(const fm_world *world) {
    uint32_t most = most_slots(world);
    for (const fmi_layer *layer = world->layers; layer < world->layers + world->layer_count; layer++) {
        uint32_t turns = 0;
        for (uint32_t i = 0; i < layer->desc.kind_count; i++) turns += world->kinds[layer->desc.kinds[i]].capacity;
        if (layer->desc.order == FM_SHUFFLED && turns > most) most = turns;
    }
    return most;
}

/* Gives the bytes of their rows, which lie outside the arena. */
static uint64_t lay_out_links(const fm_world *world, fmi_arena *arena) {
    uint64_t row_bytes = 0;
    for (fmi_kind *kind = fmi_first_link_kind(world); kind < fmi_kinds_end(world); kind++) {
        row_bytes += fmi_link_rows_lay_out(kind, arena, has_layer(world, FMI_DRIVE, FM_TOGETHER, kind));
        fmi_link_pool_lay_out(kind, arena);
    }
    return row_bytes;
}

static void lay_out_store(fmi_tuples *store, fmi_arena *arena) {
    while (store->mask < 2 * store->capacity - 1) store->mask = 2 * store->mask + 1;
    store->records = fmi_arena_take(arena, store->capacity, sizeof *store->records);
    store->shapes = fmi_arena_take(arena, store->capacity, sizeof *store->shapes);
    store->hashes = fmi_arena_take(arena, store->capacity, sizeof *store->hashes);
    store->rank = fmi_arena_take(arena, store->capacity, sizeof *store->rank);
    store->order = fmi_arena_take(arena, store->capacity, sizeof *store->order);
    store->spare = fmi_arena_take(arena, store->capacity, sizeof *store->spare);
    store->buckets = fmi_arena_take(arena, store->mask + (uint64_t)1, sizeof *store->buckets);
}

/* The buffer holds a block for each thread. Those count with their threads, so the budget is that of none. */
static uint64_t action_budget(const fm_world *world, bool for_links) {
    fm_world threadless = *world;
    fmi_arena arena = {0};
    threadless.threads = 0;
    fmi_buffer_lay_out(&threadless, &arena, for_links);
    fmi_deposits_lay_out(&threadless, &arena);
    return arena.used;
}

/* The bytes taken since the last call. */
static uint64_t part(const fmi_arena *arena, uint64_t *mark) {
    uint64_t size = arena->used - *mark;
    *mark = arena->used;
    return size;
}

static void lay_out(fm_world *world) {
    fmi_arena *arena = &world->arena;
    fmi_budget *budget = &world->budget;
    uint64_t mark = 0;
    lay_out_cells(world, arena, world->has_rock);
    budget->cells = part(arena, &mark);
    lay_out_fields(world, arena);
    budget->fields = part(arena, &mark);

    for (uint32_t i = 0; i < world->kind_count; i++) lay_out_entities(world, arena, &world->kinds[i]);
    world->order = fmi_arena_take(arena, order_length(world), sizeof *world->order);
    budget->entities = part(arena, &mark);

    const fmi_sort_room room = fmi_sort_room_lay_out(arena, most_slots(world));
    for (uint32_t i = 0; i < world->kind_count; i++) lay_out_index(world, arena, &world->kinds[i], room);
    budget->index = part(arena, &mark);

    const uint64_t link_rows = lay_out_links(world, arena);
    budget->links = part(arena, &mark) + link_rows;

    lay_out_store(&world->store, arena);
    budget->store = part(arena, &mark);

    for (uint32_t i = 0; world->events && i < world->events->count; i++) {
        fmi_agenda_lay_out(&world->events->queues[i], arena);
    }
    budget->events = part(arena, &mark);

    fmi_buffer_lay_out(world, arena, true);
    fmi_deposits_lay_out(world, arena);
    uint64_t slack = world->buffer.block_count ? FMI_ACTION_BLOCK : 0;
    budget->actions = action_budget(world, false);
    budget->link_actions = action_budget(world, true) - budget->actions;
    budget->total = mark + link_rows + budget->actions;

    for (uint32_t i = 0; i < world->threads; i++) {
        fm_context *context = world->contexts[i] = fmi_arena_take(&world->scratch, 1, sizeof *context);
        fmi_entries found = fmi_entries_lay_out(&world->scratch, world->space,
                                                (uint64_t)most_slots(world) * FMI_FOUND_LISTS + FMI_FOUND_STACK);
        fmi_exact_sum *increases = fmi_arena_take(&world->scratch, world->globals.count, sizeof *increases);
        char *staging = fmi_arena_take(&world->scratch, most_array_bytes(world, world->globals.array_bytes), 1);
        const uint32_t undone = world->action_count ? most_array_bytes(world, 0) : 0;
        char *of_source = fmi_arena_take(&world->scratch, undone, 1),
             *of_target = fmi_arena_take(&world->scratch, undone, 1);
        if (!context) continue;
        *context = (fm_context){
            .world = world, .worker = i, .found = found, .increases = increases, .halt = context->own_halt};
        context->staging = staging;
        context->undo[0].arrays = of_source;
        context->undo[1].arrays = of_target;
    }
    assert(world->threads > 0);
    budget->per_thread = world->scratch.used / world->threads + slack;
}

fm_status fmi_world_plan(const fm_world_desc *desc, const fmi_world_extras *extras, fm_world **out, fm_error *error) {
    *out = NULL;
    if (desc->threads > FM_MAX_THREADS) {
        return fmi_fail(error, FM_INVALID, "threads must be 1 to %d, got %u", FM_MAX_THREADS, desc->threads);
    }
    fm_world *world = calloc(1, sizeof *world);
    if (!world) return fmi_fail(error, FM_MEMORY, "no memory for a world");
    world->threads = desc->threads ? desc->threads : fmi_core_count();
    world->user = desc->user;
    world->has_rock = extras->rock;
    world->broken = 1;
#ifdef __x86_64__
    world->avx2 = __builtin_cpu_supports("avx2") != 0;
#endif
    fm_status status = fmi_declare(world, desc, extras, error);
    if (status) {
        fmi_world_free(world);
        return status;
    }
    lay_out(world);
    *out = world;
    return FM_OK;
}

/* Code that was linked with fast maths, even a library, sets the processor to flush denormals when it is loaded. */
static bool keeps_denormals(void) {
    volatile double least = 0x1p-1074;
    return least + least > least;
}

fm_status fmi_world_open(fm_world *world, fmi_pool *pool, fm_error *error) {
    if (!keeps_denormals()) {
        return fmi_fail(error, FM_UNAVAILABLE,
                        "this program has set the processor to flush denormals, which would change results; "
                        "link it and its libraries without -ffast-math and -Ofast");
    }
    const fmi_budget *budget = &world->budget;
    uint64_t limit = fmi_memory_limit();
    if (budget->total > limit) {
        return fmi_fail(error, FM_MEMORY,
                        "this world would need %s of memory (%s of it for cells) and there is %s; "
                        "make the space%s or the capacities smaller",
                        fmi_format_size((double)budget->total).text,
                        fmi_format_size((double)(budget->cells + budget->fields)).text,
                        fmi_format_size((double)limit).text,
                        most_array_bytes(world, world->globals.array_bytes) ? ", the arrays" : "");
    }
    fm_status status = fmi_arena_open(&world->arena, error);
    world->scratch.sparse = true;
    if (!status) status = fmi_arena_open(&world->scratch, error);
    if (status) return status;
    world->pool = pool;
    lay_out(world);
    for (fmi_kind *kind = fmi_first_link_kind(world); !status && kind < fmi_kinds_end(world); kind++) {
        status = fmi_link_rows_open(kind, error);
    }
    return status;
}

void fmi_world_free(fm_world *world) {
    if (!world) return;
    if (world->device) world->device->destroy(world->device);
    fmi_workspace_free(world);
    fmi_lookups_free(world);
    fmi_requests_free(world);
    for (uint32_t i = 0; world->scratch.base && i < world->threads; i++) {
        fmi_groups_free(world->contexts[i]);
        free(world->contexts[i]->graph_room);
    }
    for (uint32_t i = 0; world->arena.base && i < world->kind_count + world->link_count; i++) {
        if (world->kinds[i].links) fmi_arena_close(&world->kinds[i].links->arena);
        fmi_trees_free(&world->kinds[i].index);
        free(world->kinds[i].id_ranges);
        free(world->kinds[i].holes);
        fmi_nursery_free(&world->kinds[i].nursery);
    }
    free(world->link_journal.bytes);
    fmi_gaps_free(world->gaps);
    fmi_arena_close(&world->arena);
    fmi_arena_close(&world->scratch);
    fmi_undeclare(world);
    free(world);
}

fm_status fm_world_create(const fm_world_desc *desc, fm_world **out, fm_error *error) {
    fm_status status = fmi_world_plan(desc, &(fmi_world_extras){.rock = desc->rock != NULL}, out, error);
    if (status) return status;
    fm_world *world = *out;
    status = fmi_pool_create(world->threads, &world->pool, error);
    if (!status) status = fmi_world_open(world, world->pool, error);
    for (uint32_t cell = 0; !status && desc->rock && cell < world->space.cells; cell++) {
        world->rock[cell] =
            desc->rock(fmi_cell_x(world->space, (int32_t)cell), fmi_cell_y(world->space, (int32_t)cell), desc->user);
    }
    if (!status) fmi_rock_ready(world);
    if (!status) status = fm_world_reset(world, desc->seed, error);
    if (status) {
        fm_world_destroy(world);
        *out = NULL;
    }
    return status;
}

void fm_world_destroy(fm_world *world) {
    if (world) fmi_pool_destroy(world->pool);
    fmi_world_free(world);
}

const char *fm_version(void) { return FM_VERSION; }
