#include "backend/native/rollback.h"

#include <stdio.h>
#include <string.h>

#include "base/lock.h"
#include "live/outbox.h"
#include "world/actions.h"
#include "world/event_queue.h"
#include "world/links.h"
#include "world/tick.h"
#include "world/workspace.h"

enum { LONGEST_REST = 10 /* a layer that keeps bailing out is tried once in 2 to this power */ };

typedef struct counts {
    uint32_t used, live, acting;
    uint32_t edits; /* of a link kind */
    uint8_t refusals_now, refusals_last;
} counts;

typedef struct fmi_rollback {
    fmi_layer other; /* the layer as LuaJIT runs it; or while it does, as compiled */
    fmi_runner *run;
    fmi_saved *arrays, *records, *shapes;
    bool lacks_memory, writes_channels, failed;
    uint32_t strain, rest; /* how much it has bailed out of late, and how often it is left to LuaJIT for that */

    int64_t next_id, next_link_id;
    uint8_t stopped;
    uint32_t record_count;
    fmi_outbox outbox;
    counts kinds[];
} fmi_rollback;

static const uint32_t ONE_ROW = 1;

static fmi_saved *add(fm_world *world, fmi_rollback *r, const void *array, const uint32_t *rows, size_t most_rows,
                      size_t row_size) {
    fmi_saved *saved = fmi_reserve_room(world, sizeof *saved + most_rows * row_size);
    r->lacks_memory |= !saved;
    if (!saved) return NULL;
    *saved = (fmi_saved){r->arrays, array, rows, row_size, .copy = (char *)(saved + 1)};
    return r->arrays = saved;
}

bool fmi_rollback_begin(fm_world *world, fmi_layer *layer) {
    fmi_rollback *r = fmi_reserve_room(world, sizeof *r + (world->kind_count + world->link_count) * sizeof *r->kinds);
    if (!r) return false;
    r->other = layer->rollback ? layer->rollback->other : *layer;
    layer->rollback = r;
    for (const fmi_column *c = world->globals.columns; c < world->globals.columns + world->globals.count; c++) {
        add(world, r, &c->data, &ONE_ROW, 1, c->size);
    }
    return true;
}

void fmi_rollback_cells(fm_world *world, fmi_layer *layer, uint32_t column, bool by_block) {
    const fmi_column *c = &world->cell.columns[column];
    const size_t blocks = world->space.cells / FMI_KEPT_CELLS + 1;
    fmi_saved *saved = add(world, layer->rollback, &c->data, &world->space.cells, world->space.cells, c->size);
    if (!saved || !by_block) return;
    saved->kept = fmi_reserve_room(world, blocks * (sizeof *saved->kept + sizeof *saved->is_kept));
    saved->is_kept = saved->kept ? (uint8_t *)(saved->kept + blocks) : NULL;
    layer->rollback->lacks_memory |= !saved->kept;
}

void fmi_rollback_entities(fm_world *world, fmi_layer *layer, uint32_t kind, uint32_t column) {
    const fmi_kind *k = &world->kinds[kind];
    add(world, layer->rollback, &k->table.columns[column].data, &k->used, k->slots, k->table.columns[column].size);
}

void fmi_rollback_channel(fm_world *world, fmi_layer *layer, uint32_t channel) {
    const fmi_field *field = &world->fields[channel];
    add(world, layer->rollback, &field->values, &world->space.cells, world->space.cells,
        field->components * sizeof *field->values);
    layer->rollback->writes_channels = true;
}

void fmi_rollback_store(fm_world *world, fmi_layer *layer) {
    const fmi_tuples *store = &world->store;
    fmi_rollback *r = layer->rollback;
    r->records = add(world, r, &store->records, &store->count, store->capacity, sizeof *store->records);
    r->shapes = add(world, r, &store->shapes, &store->count, store->capacity, sizeof *store->shapes);
}

fmi_saved *fmi_rollback_blocks(const fm_world *world, uint32_t column) {
    fmi_saved *saved = world->layer->rollback->arrays;
    while (saved->array != &world->cell.columns[column].data) saved = saved->next;
    return saved;
}

static void copy_rows(const fmi_saved *saved, size_t first, size_t most, bool back) {
    const size_t rows = *saved->rows - first < most ? *saved->rows - first : most;
    if (!rows) return;
    char *live = (char *)*saved->array + first * saved->row_size, *copy = saved->copy + first * saved->row_size;
    memcpy(back ? live : copy, back ? copy : live, rows * saved->row_size);
}

void fmi_rollback_keep_block(fmi_saved *saved, uint32_t block) {
    saved->is_kept[block] = 1;
    saved->kept[saved->kept_count++] = block;
    copy_rows(saved, (size_t)block * FMI_KEPT_CELLS, FMI_KEPT_CELLS, false);
}

static void save(fm_world *world, fmi_rollback *r) {
    fmi_events_mark(world);
    for (fmi_saved *saved = r->arrays; saved; saved = saved->next) {
        if (!saved->kept) copy_rows(saved, 0, SIZE_MAX, false);
        while (saved->kept && saved->kept_count) saved->is_kept[saved->kept[--saved->kept_count]] = 0;
    }
    for (uint32_t i = 0; i < world->kind_count + world->link_count; i++) {
        const fmi_kind *k = &world->kinds[i];
        const uint32_t edits = k->links ? k->links->edits : 0;
        r->kinds[i] = (counts){k->used, k->live, k->acting, edits, k->refusals_now, k->refusals_last};
    }
    r->next_id = world->next_id;
    r->next_link_id = world->next_link_id;
    r->stopped = world->stopped;
    r->record_count = world->store.count;
    if (world->outbox) r->outbox = *world->outbox;
}

static void block_solids(fm_world *world) {
    fmi_vacancies_reset(world);
    for (const fmi_kind *kind = world->kinds; kind < world->kinds + world->kind_count; kind++) {
        for (int32_t slot = 0; kind->solid && slot < (int32_t)kind->used; slot++) {
            if (fmi_alive(kind, slot)) world->blocked[fmi_cell_of(world->space, kind, slot)] = 1;
        }
        world->vacancies.count -= kind->solid ? kind->live : 0;
    }
}

static void restore(fm_world *world, const fmi_rollback *r) {
    for (uint32_t i = 0; i < world->kind_count + world->link_count; i++) {
        fmi_kind *k = &world->kinds[i];
        fmi_index_settle(&k->index);
        fmi_kind_restart(k, r->kinds[i].used);
        k->live = r->kinds[i].live;
        k->acting = r->kinds[i].acting;
        k->refusals_now = r->kinds[i].refusals_now;
        k->refusals_last = r->kinds[i].refusals_last;
    }
    for (const fmi_saved *saved = r->arrays; saved; saved = saved->next) {
        if (!saved->kept && saved != r->records && saved != r->shapes) copy_rows(saved, 0, SIZE_MAX, true);
        for (uint32_t i = 0; saved->kept && i < saved->kept_count; i++) {
            copy_rows(saved, (size_t)saved->kept[i] * FMI_KEPT_CELLS, FMI_KEPT_CELLS, true);
        }
    }
    if (r->records) {
        fmi_tuples_fill(&world->store, (const fmi_record *)r->records->copy, (const fmi_shape *)r->shapes->copy,
                        r->record_count);
    }
    fmi_events_undo(world);
    for (uint32_t i = world->kind_count; i < world->kind_count + world->link_count; i++) {
        if (world->kinds[i].links->edits != r->kinds[i].edits) fmi_links_derive(&world->kinds[i]);
        fmi_holes_forget(&world->kinds[i]);
    }
    block_solids(world);
    world->failed_site = 0;
    world->next_id = r->next_id;
    world->next_link_id = r->next_link_id;
    world->stopped = r->stopped;
    if (world->outbox) *world->outbox = r->outbox;
}

/* Changes the compiled layer for LuaJIT's, or back. What it has counted stays. */
static void exchange(fmi_layer *layer, fmi_rollback *r) {
    const fmi_layer was = *layer;
    *layer = r->other;
    r->other = was;
    memcpy(layer->seconds, was.seconds, sizeof was.seconds);
}

static fm_status interpret(fm_world *world, fmi_rollback *r, fm_error *error) {
    const double began = world->clock;
    exchange(world->layer, r);
    const fm_status status = fmi_take_layer(world, error);
    exchange(world->layer, r);
    world->layer->bail_outs++;
    world->layer->bail_seconds += world->clock - began;
    return status;
}

static void note_bail_out(fmi_layer *layer, fmi_trace *trace, const char *message) {
    const int line = (int)strcspn(trace->places, (const char[]){FMI_PLACE_END, 0});
    snprintf(layer->bail_reason, sizeof layer->bail_reason, "%.*s: %.200s", line < 300 ? line : 300, trace->places,
             message);
    trace->places[0] = 0;
}

static fm_status attempt(fm_world *world, fm_error *error) {
    fmi_layer *layer = world->layer;
    fmi_rollback *r = layer->rollback;
    if (r->rest || r->lacks_memory || (r->writes_channels && world->remote)) {
        if (!r->rest) {
            snprintf(layer->bail_reason, sizeof layer->bail_reason, "%s",
                     r->lacks_memory ? "there is no memory for a copy of what it writes"
                                     : "it could not take back a deposit on a device");
        }
        r->rest -= r->rest > 0;
        return interpret(world, r, error);
    }
    save(world, r);
    r->failed = false;
    fm_error failure;
    const fm_status status = fmi_take_layer(world, &failure);
    if (!status) r->strain -= r->strain > 0;
    if (!r->failed || !status || status == FM_INTERRUPTED) {
        if (status && error) *error = failure;
        fmi_events_unmark(world);
        return status;
    }
    note_bail_out(layer, &world->trace, failure.message);
    r->rest = (1u << r->strain) / 2;
    r->strain += r->strain <= LONGEST_REST;
    restore(world, r);
    fmi_events_unmark(world);
    return interpret(world, r, error);
}

/* Tells a failure in the turns from one in resolving their actions, which is final. */
static void run_watched(fm_context *context, const fmi_layer *layer, uint32_t begin, uint32_t end) {
    layer->rollback->run(context, layer, begin, end);
    if (context->error.status) __atomic_store_n(&layer->rollback->failed, true, __ATOMIC_RELAXED);
}

void fmi_rollback_end(fmi_layer *layer) {
    layer->rollback->run = layer->run;
    layer->run = run_watched;
    layer->attempt = attempt;
}

bool fmi_rollback_apply(fm_context *context, bool (*compiled)(fm_context *, const fm_act *),
                        bool (*by_lua)(fm_context *, const fm_act *, void *), void *user) {
    const uint64_t draws = context->draws;
    const bool kept = compiled(context, &context->act);
    if (!context->error.status || FMI_LOAD(context->halt[0])) return kept;
    context->error.status = FM_OK;
    context->trace.places[0] = 0;
    context->draws = draws;
    fmi_apply_undo(context);
    return by_lua(context, &context->act, user);
}
