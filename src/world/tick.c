/* Setup, ticks and measures. Between them a world has no dead entities and nothing buffered. */
#include "world/tick.h"

#include <string.h>

#include "world/event_queue.h"
#include "world/gaps.h"
#include "world/link_internal.h"
#include "world/tuples.h"

/* Messages draw as if they were layers with numbers from here on. */
static const uint32_t FIRST_INPUT = 1U << 31;

static void clear_table(const fmi_table *table, size_t rows) {
    for (uint32_t i = 0; i < table->count; i++) memset(table->columns[i].data, 0, rows * table->columns[i].size);
}

static void age_refusals(fmi_kind *kind) {
    if (!kind->refusals_now && !kind->refusals_last) return;
    uint8_t *flags = kind->flags;
    for (uint32_t slot = 0, used = kind->used; slot < used; slot++) {
        flags[slot] = flags[slot] & FMI_REFUSED_NOW ? FMI_REFUSED : 0;
    }
    kind->refusals_last = kind->refusals_now;
    kind->refusals_now = 0;
}

static fm_status finish(fm_world *world, fm_status status, bool ticked) {
    for (uint32_t i = 0; i < world->threads; i++) world->contexts[i]->mode = FMI_IDLE;
    world->broken = status != FM_OK;
    if (status) return status;
    world->layer = NULL;
    fmi_charge(world, NULL);
    for (fmi_kind *kind = world->kinds; kind < world->kinds + world->kind_count; kind++) {
        fmi_compact(world, kind);
        if (ticked) age_refusals(kind);
        fmi_index_settle(&kind->index);
        kind->acting = kind->used;
    }
    fmi_links_tidy(world);
    for (fmi_kind *kind = fmi_first_link_kind(world); kind < fmi_kinds_end(world); kind++) kind->acting = kind->used;
    fmi_charge(world, &world->tidying);
    return FM_OK;
}

void fmi_kind_restart(fmi_kind *kind, uint32_t count) {
    kind->used = kind->live = kind->acting = count;
    kind->refusals_now = kind->index.valid = 0;
    kind->refusals_last = count > 0;
    fmi_mirrors_reset(kind);
}

fm_status fm_world_reset(fm_world *world, uint64_t seed, fm_error *error) {
    if (world->contexts[0]->mode != FMI_IDLE) return fmi_fail(error, FM_INVALID, "this world is running a callback");
    world->seed = seed;
    world->resets++;
    world->tick = 0;
    world->next_id = world->next_link_id = 1;
    world->stopped = 0;
    world->handled = 0;
    if (world->touched) clear_table(&world->cell, world->space.cells);
    fm_status status = fmi_channels_reset(world, error);
    world->touched = 1;
    clear_table(&world->globals, 1);
    fmi_gaps_free(world->gaps);
    world->gaps = NULL;
    fmi_vacancies_reset(world);
    fmi_tuples_fill(&world->store, NULL, NULL, 0);
    for (uint32_t i = 0; world->events && i < world->events->count; i++) fmi_agenda_clear(&world->events->queues[i]);
    fmi_events_restart(world, 0);
    for (uint32_t i = 0; i < world->kind_count; i++) fmi_kind_restart(&world->kinds[i], 0);
    for (fmi_kind *kind = fmi_first_link_kind(world); kind < fmi_kinds_end(world); kind++) fmi_links_restart(kind, 0);
    return finish(world, status ? status : fmi_run_layer(world, &world->setup, error), true);
}

/* Their layer runs as often as it takes, and those whom it spawns have a turn in this tick. */
static fm_status run_events(fm_world *world, fmi_layer *layer, fm_error *error) {
    while (fmi_events_due(world)) {
        const fm_status status = fmi_run_layer(world, layer, error);
        if (status) return status;
    }
    for (fmi_kind *kind = world->kinds; kind < fmi_kinds_end(world); kind++) kind->acting = kind->used;
    return FM_OK;
}

static fm_status tick(fm_world *world, fm_error *error) {
    world->tick++;
    world->handled = 0;
    fm_status status = fmi_report(world->contexts[0], error);
    for (uint32_t i = 0; !status && i < world->layer_count; i++) {
        status = (world->layers[i].type == FMI_EVENTS ? run_events : fmi_run_layer)(world, &world->layers[i], error);
        if (!status && world->tracing) world->layers[i].hash = fm_world_hash(world);
    }
    if (!status && world->residence) status = world->residence->leave_tick(world, error);
    return finish(world, status, true);
}

fm_status fmi_world_usable(const fm_world *world, fm_error *error) {
    if (world->contexts[0]->mode != FMI_IDLE) return fmi_fail(error, FM_INVALID, "this world is running a callback");
    if (world->broken)
        return fmi_fail(error, FM_INVALID, "this world failed in the middle of a tick; load or reset it first");
    return FM_OK;
}

fm_status fm_world_step(fm_world *world, uint64_t ticks, fm_error *error) {
    fm_status status = fmi_world_usable(world, error);
    for (uint64_t i = 0; !status && i < ticks && !world->stopped; i++) status = tick(world, error);
    return status;
}

void fmi_input_begin(fm_world *world) {
    const uint32_t number = FIRST_INPUT + world->handled++ % (FIRST_INPUT - 1);
    fmi_make_room(world);
    fmi_context_begin(world->contexts[0], FMI_FULL, fmi_random_key(world->seed, world->tick, number, FMI_FOR_DRAWS),
                      NULL, NULL);
}

void fmi_input_end(fm_world *world, bool well) {
    /* The refusals of the last tick are to be seen in the next, however many messages come between. */
    for (fmi_kind *kind = world->kinds; kind < world->kinds + world->kind_count; kind++) {
        if (!kind->refusals_now) continue;
        for (uint32_t slot = 0; slot < kind->used; slot++) {
            if (kind->flags[slot] & FMI_REFUSED_NOW)
                kind->flags[slot] ^= FMI_REFUSED_NOW | (~kind->flags[slot] & FMI_REFUSED);
        }
        kind->refusals_last = 1;
        kind->refusals_now = 0;
    }
    finish(world, well ? FM_OK : FM_FAILED, false);
}

void fmi_measure_begin(fm_world *world, uint32_t number) {
    uint64_t key = fmi_random_key(world->seed, world->tick, number, FMI_FOR_MEASURE);
    fmi_context_begin(world->contexts[0], FMI_MEASURE, key, NULL, NULL);
}

void fmi_measure_end(fm_world *world) {
    world->contexts[0]->mode = FMI_IDLE;
    for (fmi_kind *kind = world->kinds; kind < world->kinds + world->kind_count; kind++) {
        if (kind->index.crowded) fmi_trees_drop(&kind->index);
    }
}

fm_status fmi_measure_compiled(fm_world *world, uint32_t number, fm_error *error) {
    fm_context *context = world->contexts[0];
    fmi_measure_begin(world, number);
    world->measures[number](context, NULL, 0, 1);
    fmi_measure_end(world);
    const fm_status status = context->error.status;
    if (!status) return FM_OK;
    *error = context->error;
    world->trace = context->trace;
    context->trace.places[0] = 0;
    context->error.status = FM_OK;
    return status;
}

fm_status fm_world_measure(fm_world *world, fm_world_fn *measure, void *user, fm_error *error) {
    fm_status status = fmi_world_usable(world, error);
    if (status) return status;
    fmi_measure_begin(world, 0);
    measure(world->contexts[0], user);
    fmi_measure_end(world);
    return fmi_report(world->contexts[0], error);
}

int64_t fm_world_tick(const fm_world *world) { return world->tick; }
bool fm_world_stopped(const fm_world *world) { return world->stopped; }
