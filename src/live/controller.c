/* The controller thread of a live run in C, and what it can read and send. */
#include <math.h>

#include "base/arrays.h"
#include "live/live.h"
#include "world/internal.h"

fm_status fm_control_send(fm_live *live, fm_message message, fm_error *error) {
    fm_status status = fmi_message_check(live, message, error);
    if (status) return status;
    if (message.type >= 0 && !live->desc.messages[message.type].handle) {
        return fmi_fail(error, FM_INVALID, "message %s has no `handle`", live->desc.messages[message.type].name);
    }
    if (!fmi_message_push(live->inward, message)) return fmi_fail(error, FM_CAPACITY, "the queue is full");
    fmi_bell_ring(live->simulator_bell);
    return FM_OK;
}

fm_status fm_control_set(fm_live *live, uint32_t param, double value, fm_error *error) {
    if (param >= live->desc.param_count) return fmi_fail(error, FM_INVALID, "there is no parameter %u", param);
    live->wanted_params[param] = value;
    fm_status status =
        fmi_swap_publish(live->params, live->wanted_params, live->desc.param_count * sizeof(double), NULL, error);
    fmi_bell_ring(live->simulator_bell);
    return status;
}

static void refresh(fm_live *live, fm_state *state) {
    const fmi_parcel *parcel = fmi_swap_take(live->states);
    if (!parcel) return;
    fmi_snapshot_free(state->snapshot);
    *state = (fm_state){NULL, parcel->note.data, live->desc.measure_count};
    if (parcel->state.size) fmi_save_unpack(parcel->state.data, parcel->state.size, true, &state->snapshot, NULL);
}

/* It stops when the next update is due, or a simulator that floods it would keep it here. */
static void deliver(fm_live *live, double until) {
    uint64_t size;
    for (const fmi_envelope *next; (next = fmi_queue_peek(live->outward, &size));) {
        live->desc.on(live, &(fm_message){next->type, next->count, next->values}, live->desc.user);
        fmi_queue_pop(live->outward);
        if (fmi_now() >= until) return;
    }
}

void *fmi_control(void *argument) {
    fm_live *live = argument;
    const fm_live_desc *desc = &live->desc;
    fm_state state = {0};
    bool initialized = false;
    bool ended = false;
    for (double due = fmi_now(); !ended;) {
        ended = fmi_bell_closed(live->controller_bell);
        if (ended || fmi_now() >= due) {
            due = fmi_next_beat(due, desc->controller_rate);
            refresh(live, &state);
            if (state.status) {
                if (!initialized && desc->initialize) desc->initialize(live, &state, desc->user);
                initialized = true;
                if (desc->update && !ended) desc->update(live, &state, desc->user);
                deliver(live, ended ? INFINITY : due);
            }
        }
        fmi_bell_wait(live->controller_bell, due - fmi_now());
    }
    fmi_snapshot_free(state.snapshot);
    return NULL;
}

static const fmi_snapshot *contents(const fm_state *state) {
    static const fmi_snapshot NOTHING;
    return state->snapshot ? state->snapshot : &NOTHING;
}

int64_t fm_state_tick(const fm_state *state) { return contents(state)->tick; }
bool fm_state_paused(const fm_state *state) { return state->status->paused || state->status->error.status; }
const fm_error *fm_state_error(const fm_state *state) {
    return state->status->error.status ? &state->status->error : NULL;
}
uint64_t fm_state_lost(const fm_state *state) { return state->status->lost; }

double fm_state_measure(const fm_state *state, uint32_t measure) {
    return measure < state->measure_count ? state->status->measures[measure] : NAN;
}

uint32_t fm_state_population(const fm_state *state, int32_t kind) {
    return (uint32_t)kind < contents(state)->kind_count ? contents(state)->kinds[kind].count : 0;
}

static double read(const fmi_snapshot_table *table, int32_t row, int32_t column) {
    if ((uint32_t)column >= table->count || table->columns[column].array.form) return NAN;
    return fmi_load(table->columns[column].data, table->columns[column].type, row);
}

double fm_state_get(const fm_state *state, int32_t kind, uint32_t number, int32_t column) {
    if (number >= fm_state_population(state, kind)) return NAN;
    const fmi_snapshot_kind *of = &contents(state)->kinds[kind];
    if (column == FM_COLUMN_ID) return (double)of->id[number];
    if (column != FM_COLUMN_X && column != FM_COLUMN_Y) return read(&of->table, (int32_t)number, column);
    return fmi_load(column == FM_COLUMN_X ? of->x : of->y, of->continuous ? FM_F64 : FM_I32, (int32_t)number);
}

double fm_state_cell(const fm_state *state, int32_t cell, int32_t column) {
    return (uint32_t)cell < contents(state)->space.cells ? read(&contents(state)->cell, cell, column) : NAN;
}

double fm_state_global(const fm_state *state, int32_t column) { return read(&contents(state)->globals, 0, column); }

uint32_t fm_state_array(const fm_state *state, fm_array array, double *out, uint32_t room) {
    const fmi_snapshot *snapshot = contents(state);
    const uint32_t rows = array.kind == FM_OF_GLOBALS ? 1
                          : array.kind == FM_OF_CELL  ? snapshot->space.cells
                                                      : fm_state_population(state, array.kind);
    if ((uint32_t)array.row >= rows) return 0;
    const fmi_snapshot_table *table = array.kind == FM_OF_GLOBALS ? &snapshot->globals
                                      : array.kind == FM_OF_CELL  ? &snapshot->cell
                                                                  : &snapshot->kinds[array.kind].table;
    if ((uint32_t)array.column >= table->count || !table->columns[array.column].array.form) return 0;
    const fmi_snapshot_column *column = &table->columns[array.column];
    const char *row = (const char *)column->data + (size_t)array.row * column->size;
    const uint32_t count = fmi_array_count(column->array, row);
    for (uint32_t i = 0; i < count && i < room; i++) out[i] = fmi_array_load(column->type, column->array, row, i);
    return count;
}

fm_vector fm_state_sample(const fm_state *state, int32_t channel, int32_t cell) {
    const fmi_snapshot *snapshot = contents(state);
    if ((uint32_t)channel >= snapshot->field_count || (uint32_t)cell >= snapshot->space.cells) {
        return (fm_vector){NAN, NAN};
    }
    const fmi_snapshot_field *field = &snapshot->fields[channel];
    const float *values = field->values + (size_t)cell * field->components;
    return (fm_vector){values[0], field->components > 1 ? values[1] : 0};
}
