#include "world/regions.h"

#include <string.h>

#include "world/link_core.h"

size_t fmi_description_size(const fm_world *world) {
    size_t columns = world->globals.count + world->cell.count;
    const uint32_t kinds = world->kind_count + world->link_count;
    for (uint32_t i = 0; i < kinds; i++) columns += world->kinds[i].table.count;
    const uint32_t events = world->events ? world->events->count : 0;
    for (uint32_t i = 0; i < events; i++) columns += world->events->queues[i].listing.count;
    return events * sizeof(fmi_snapshot_events) + world->field_count * sizeof(fmi_snapshot_field) +
           kinds * sizeof(fmi_snapshot_kind) + columns * sizeof(fmi_snapshot_column);
}

static fmi_snapshot_table describe_table(const fmi_table *table, fmi_snapshot_column **room) {
    const fmi_snapshot_table described = {*room, table->count};
    for (const fmi_column *c = table->columns; c < table->columns + table->count; c++) {
        const uint32_t name_count = c->type == FM_ENUM ? (uint32_t)c->high + 1 : 0;
        *(*room)++ =
            (fmi_snapshot_column){c->name, c->names, name_count, c->size, c->type, c->memory, c->array, c->data, NULL};
    }
    return described;
}

/* As they were when they were last listed. */
static void describe_events(const fmi_events *events, fmi_snapshot *out, void *room) {
    out->events = room;
    out->event_count = events->count;
    out->scheduled = events->scheduled;
    fmi_snapshot_column *columns = (fmi_snapshot_column *)(out->events + events->count);
    for (uint32_t i = 0; i < events->count; i++) {
        const fmi_agenda *q = &events->queues[i];
        const fmi_column *built_in = q->listing.columns + q->listing.count;
        out->events[i] = (fmi_snapshot_events){q->name,
                                               q->kind ? q->kind->name : "",
                                               (uint8_t)q->aim,
                                               q->listed,
                                               built_in[FMI_TIME_COLUMN].data,
                                               built_in[FMI_ORDER_COLUMN].data,
                                               built_in[FMI_TARGET_COLUMN].data,
                                               describe_table(&q->listing, &columns)};
    }
}

void fmi_describe(const fm_world *world, fmi_snapshot *out, void *room) {
    fmi_snapshot_field *fields = room;
    fmi_snapshot_kind *kinds = (fmi_snapshot_kind *)(fields + world->field_count);
    fmi_snapshot_column *columns = (fmi_snapshot_column *)(kinds + world->kind_count + world->link_count);
    *out = (fmi_snapshot){.space = world->space,
                          .tick = world->tick,
                          .next_id = world->next_id,
                          .seed = world->seed,
                          .stopped = world->stopped,
                          .rock = world->rock,
                          .fields = fields,
                          .kinds = kinds,
                          .field_count = world->field_count,
                          .kind_count = world->kind_count,
                          .links = kinds + world->kind_count,
                          .link_count = world->link_count,
                          .next_link_id = world->next_link_id,
                          .records = world->store.records,
                          .shapes = world->store.shapes,
                          .record_count = world->store.count,
                          .handled = world->handled,
                          .gaps = world->gaps,
                          .model = ""};
    out->globals = describe_table(&world->globals, &columns);
    out->cell = describe_table(&world->cell, &columns);
    for (uint32_t i = 0; i < world->field_count; i++) {
        fields[i] = (fmi_snapshot_field){world->channels[i].name, world->fields[i].components, world->fields[i].values};
    }
    for (uint32_t i = 0; i < world->kind_count + world->link_count; i++) {
        const fmi_kind *k = &world->kinds[i];
        kinds[i] = (fmi_snapshot_kind){k->name,
                                       k->used,
                                       k->solid,
                                       k->continuous,
                                       k->id,
                                       k->x,
                                       k->y,
                                       k->flags,
                                       .table = describe_table(&k->table, &columns),
                                       .deep = k->deep,
                                       .z = k->z};
        if (!k->links) continue;
        kinds[i].from = k->links->ends[FMI_FROM_SIDE]->number;
        kinds[i].to = k->links->ends[FMI_TO_SIDE]->number;
        kinds[i].directed = k->links->directed;
    }
    if (world->events) describe_events(world->events, out, columns);
}

typedef struct walk {
    fmi_region_visitor *visit;
    void *user;
} walk;

static void array(walk w, fmi_region region, const void *address, uint64_t row_size) {
    memcpy((void *)&region.data, address, sizeof region.data);
    region.address = (void *)address;
    region.row_size = row_size;
    w.visit(w.user, &region);
}

static void table(walk w, fmi_region region, const fmi_snapshot_table *fields) {
    for (; region.number < fields->count; region.number++) {
        region.column = &fields->columns[region.number];
        array(w, region, &region.column->data, region.column->size);
    }
}

static void entities(walk w, fmi_region_sort sort, const fmi_snapshot_kind *kind, uint32_t number,
                     fmi_region_order order) {
    const fmi_region all = {sort, .rows = kind->count, .kind = number, .owner = kind->name};
    const size_t place = kind->continuous ? sizeof(double) : sizeof(int32_t);
    const void *addresses[FMI_MOST_BUILT_IN] = {&kind->id, &kind->x, &kind->y, &kind->flags, &kind->z};
    const size_t sizes[FMI_MOST_BUILT_IN] = {sizeof *kind->id, place, place, sizeof *kind->flags, place};
    if (order == FMI_WORLD_ORDER) table(w, all, &kind->table);
    for (uint32_t i = 0; i < (kind->deep ? FMI_MOST_BUILT_IN : FMI_BUILT_IN_COLUMNS); i++) {
        fmi_region built_in = all;
        built_in.number = kind->table.count + i;
        array(w, built_in, addresses[i], sizes[i]);
    }
    if (order == FMI_SAVE_ORDER) table(w, all, &kind->table);
}

static void pending(walk w, const fmi_snapshot_events *events, uint32_t number) {
    fmi_region region = {FMI_EVENT_REGION, .rows = events->count, .kind = number, .owner = events->name};
    const void *addresses[FMI_EVENT_COLUMNS] = {&events->time, &events->order, &events->target};
    table(w, region, &events->table);
    for (uint32_t i = 0; i < FMI_EVENT_COLUMNS; i++) {
        region.number = events->table.count + i;
        array(w, region, addresses[i], sizeof(int64_t));
    }
}

void fmi_regions_visit(const fmi_snapshot *state, fmi_region_order order, fmi_region_visitor *visit, void *user) {
    const walk w = {visit, user};
    const uint64_t cells = state->space.cells;
    if (state->rock) array(w, (fmi_region){FMI_ROCK_REGION, .rows = cells}, &state->rock, 1);
    table(w, (fmi_region){FMI_GLOBAL_REGION, .rows = 1, .owner = "globals"}, &state->globals);
    table(w, (fmi_region){FMI_CELL_REGION, .rows = cells, .owner = "cell"}, &state->cell);
    for (uint32_t i = 0; i < state->field_count; i++) {
        const fmi_snapshot_field *field = &state->fields[i];
        array(w, (fmi_region){FMI_CHANNEL_REGION, .rows = cells, .number = i, .owner = field->name}, &field->values,
              field->components * sizeof(float));
    }
    for (uint32_t i = 0; i < state->kind_count; i++) entities(w, FMI_ENTITY_REGION, &state->kinds[i], i, order);
    for (uint32_t i = 0; i < state->link_count; i++) entities(w, FMI_LINK_REGION, &state->links[i], i, order);
    for (uint32_t i = 0; i < state->event_count; i++) pending(w, &state->events[i], i);
    array(w, (fmi_region){FMI_SHAPES_REGION, .rows = state->record_count}, &state->shapes, sizeof(fmi_shape));
    array(w, (fmi_region){FMI_RECORDS_REGION, .rows = state->record_count}, &state->records, sizeof(fmi_record));
}
