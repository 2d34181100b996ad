/* Checks a description and copies it into a world. */
#include <stdlib.h>
#include <string.h>

#include "base/arrays.h"
#include "field/field.h"
#include "world/event_queue.h"
#include "world/link_internal.h"
#include "world/regions.h"

enum { MAX_CAPACITY = 1000000000, MAX_ACTIONS = 2000000000, MAX_TYPES = 65535 };
enum { USUAL_RECORDS = 256 };
static const double MOST_BYTES =
    0x1p50; /* of the arrays of a kind or the cells, so that sums of sizes cannot overflow */

typedef struct declaring {
    fm_world *world;
    fm_error *error;
    fmi_declaration present;
    bool out_of_memory;
} declaring;

typedef union link {
    union link *next;
    max_align_t alignment;
} link;

static void *own(declaring *d, size_t count, size_t size) {
    link *block = calloc(1, sizeof *block + count * size);
    if (!block) {
        d->out_of_memory = true;
        return NULL;
    }
    block->next = d->world->declarations;
    d->world->declarations = block;
    return block + 1;
}

static const char *own_text(declaring *d, const char *text) {
    char *copy = own(d, strlen(text) + 1, 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : "";
}

void fmi_undeclare(fm_world *world) {
    for (link *block = world->declarations, *next; block; block = next) {
        next = block->next;
        free(block);
    }
}

static fm_status declare_column(declaring *d, fmi_column *column, const fm_column_desc *desc, const char *owner) {
    if (!desc->name) return fmi_fail(d->error, FM_INVALID, "a field of %s has no name", owner);
    if ((unsigned)desc->type >= FMI_TYPE_COUNT)
        return fmi_fail(d->error, FM_INVALID, "%s.%s has no type", owner, desc->name);
    uint32_t name_count = 0;
    if (desc->type == FM_ENUM) {
        while (desc->names && desc->names[name_count]) name_count++;
        if (name_count < 1 || name_count > 256) {
            return fmi_fail(d->error, FM_INVALID, "%s.%s must list 1 to 256 names, got %u", owner, desc->name,
                            name_count);
        }
        column->names = own(d, name_count + 1, sizeof *column->names);
        for (uint32_t i = 0; column->names && i < name_count; i++) column->names[i] = own_text(d, desc->names[i]);
    }
    column->name = own_text(d, desc->name);
    column->owner = owner;
    column->memory = desc->memory;
    fmi_column_init(column, desc->type, name_count);
    if (!fmi_array_sound(desc->type, desc->array)) {
        return fmi_fail(
            d->error, FM_INVALID,
            "the array of %s.%s needs a form, a length of 1 or more and at most %s; only an FM_ARRAY has columns",
            owner, desc->name, fmi_format_size(FM_MAX_ARRAY_BYTES).text);
    }
    column->array = desc->array;
    column->size = (uint32_t)fmi_row_size(desc->type, desc->array);
    return FM_OK;
}

static fm_status set_aside(const declaring *d, fmi_table *table, uint32_t number) {
    fmi_column *column = &table->columns[number];
    column->aside = table->array_bytes;
    table->array_bytes += column->size + -column->size % sizeof(double);
    table->arrays |= 1ULL << number;
    if (table->array_bytes <= FM_MAX_ARRAY_BYTES) return FM_OK;
    return fmi_fail(d->error, FM_MEMORY, "the arrays of %s would need over %s of memory; make them shorter",
                    column->owner, fmi_format_size(FM_MAX_ARRAY_BYTES).text);
}

static fm_status check_arrays(const declaring *d, const fmi_table *table, double rows, const char *owner) {
    if (rows * table->array_bytes <= MOST_BYTES) return FM_OK;
    return fmi_fail(d->error, FM_MEMORY, "the arrays of %s would need %s of memory; make them shorter", owner,
                    fmi_format_size(rows * table->array_bytes).text);
}

static fm_status declare_table(declaring *d, fmi_table *table, fm_columns columns, const char *owner) {
    if (columns.count > FM_MAX_COLUMNS || (columns.count && !columns.items)) {
        return fmi_fail(d->error, FM_INVALID, "%s may list up to %d fields, got %u", owner, FM_MAX_COLUMNS,
                        columns.count);
    }
    table->columns = own(d, columns.count + FMI_MOST_BUILT_IN, sizeof *table->columns);
    if (!table->columns) return FM_MEMORY;
    table->count = columns.count;
    for (uint32_t i = 0; i < columns.count; i++) {
        fm_status status = declare_column(d, &table->columns[i], &columns.items[i], owner);
        if (!status && table->columns[i].array.form) status = set_aside(d, table, i);
        if (status) return status;
    }
    return FM_OK;
}

static bool declare_angle(const fmi_kind *kind, const char *name) {
    for (fmi_column *column = kind->table.columns; column < kind->table.columns + kind->table.count; column++) {
        if (strcmp(column->name, name) != 0) continue;
        column->heading = kind->continuous && column->type == FM_F64 && !column->array.form && !column->memory;
        if (column->heading) return true;
    }
    return false;
}

static fm_status declare_heading(const declaring *d, const fmi_kind *kind) {
    if (declare_angle(kind, "heading") && (!kind->deep || declare_angle(kind, "pitch"))) return FM_OK;
    return fmi_fail(d->error, FM_INVALID,
                    "%s has a heading, so it must be continuous, with an FM_F64 column \"heading\" that is not memory",
                    kind->name);
}

static fm_status declare_kind(declaring *d, fmi_kind *kind, const fm_kind_desc *desc) {
    d->present = (fmi_declaration){"kinds", kind->number};
    if (!desc->name) return fmi_fail(d->error, FM_INVALID, "kind %u has no name", kind->number);
    kind->name = own_text(d, desc->name);
    kind->solid = desc->solid;
    kind->continuous = desc->continuous;
    kind->deep = d->world->space.depth > 0 && kind->number < d->world->kind_count; /* a link has no place */
    fm_status status = declare_table(d, &kind->table, desc->columns, kind->name);
    if (!status && desc->heading) status = declare_heading(d, kind);
    if (status) return status;

    const fm_type place = desc->continuous ? FM_F64 : FM_I32;
    const fm_column_desc built_in[FMI_MOST_BUILT_IN] = {{.name = "id", .type = FM_ID},
                                                        {.name = "x", .type = place},
                                                        {.name = "y", .type = place},
                                                        {.name = "flags", .type = FM_U8},
                                                        {.name = "z", .type = place}};
    double row_size = 0;
    for (uint32_t i = 0; i < fmi_column_count(kind); i++) {
        fmi_column *column = &kind->table.columns[i];
        if (i >= kind->table.count) declare_column(d, column, &built_in[i - kind->table.count], kind->name);
        row_size += column->size;
    }
    if (desc->capacity > MAX_CAPACITY) {
        return fmi_fail(d->error, FM_MEMORY, "a capacity of %.0f for %s would need over %s of memory; the limit is %d",
                        (double)desc->capacity, kind->name, fmi_format_size(2 * row_size * (double)desc->capacity).text,
                        MAX_CAPACITY);
    }
    kind->capacity = (uint32_t)desc->capacity;
    /* The dead keep their slots to the end of the layer, in which a whole generation may be replaced. */
    kind->slots = kind->capacity + fmi_most_births(kind);
    return check_arrays(d, &kind->table, kind->slots, kind->name);
}

static fm_status declare_link(declaring *d, fmi_kind *kind, const fmi_link_desc *desc) {
    const fm_world *world = d->world;
    const fm_status status =
        declare_kind(d, kind, &(fm_kind_desc){desc->name, desc->capacity, .columns = desc->columns});
    d->present = (fmi_declaration){"links", kind->number - world->kind_count};
    if (status) return status;
    if ((uint32_t)desc->from >= world->kind_count || (uint32_t)desc->to >= world->kind_count) {
        return fmi_fail(d->error, FM_INVALID, "an end of link kind %s does not exist", kind->name);
    }
    kind->links = own(d, 1, sizeof *kind->links);
    if (!kind->links) return FM_MEMORY;
    fmi_kind *from = &world->kinds[desc->from], *to = &world->kinds[desc->to];
    *kind->links = (fmi_links){{from, to}, .directed = desc->directed, .sides = desc->directed || from != to ? 2 : 1};
    from->linked = to->linked = 1;
    return FM_OK;
}

/* Enough for each of a kind to remove all of its links, and to make as many. */
static uint64_t actions_on_links(const fm_world *world, const fmi_kind *driven) {
    uint64_t ends = 0;
    for (const fmi_kind *kind = fmi_first_link_kind(world); kind < fmi_kinds_end(world); kind++) {
        for (int side = 0; side < 2; side++) ends += kind->links->ends[side] == driven ? kind->capacity : 0;
    }
    return 2 * ends;
}

static void budget_for_links(const fm_world *world, fmi_layer *layer) {
    const fmi_kind *driven = &world->kinds[layer->desc.kind];
    const uint64_t wanted = actions_on_links(world, driven), left = MAX_ACTIONS - layer->desc.actions;
    layer->link_actions = wanted < left ? wanted : left;
    layer->desc.actions += layer->link_actions;
}

static fm_status declare_action(declaring *d, fmi_action_type *action, const fm_action_desc *desc) {
    if (!desc->name || !desc->apply) return fmi_fail(d->error, FM_INVALID, "an action needs a name and `apply`");
    if ((unsigned)desc->target > FM_TARGET_ENTITY ||
        (desc->target == FM_TARGET_ENTITY && (uint32_t)desc->target_kind >= d->world->kind_count)) {
        return fmi_fail(d->error, FM_INVALID, "the target of action %s does not exist", desc->name);
    }
    action->desc = *desc;
    action->desc.name = own_text(d, desc->name);
    const fm_status status = declare_table(d, &action->args, desc->args, action->desc.name);
    if (status || !action->args.arrays) return status;
    return fmi_fail(d->error, FM_INVALID, "an argument of action %s cannot be an array", desc->name);
}

static fm_status declare_driven(declaring *d, fmi_layer *layer, const fm_layer_desc *desc) {
    const fm_world *world = d->world;
    const int32_t *given = desc->kind_count ? desc->kinds : &desc->kind;
    const uint32_t count = desc->kind_count ? desc->kind_count : 1;
    uint64_t capacity = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!given || (uint32_t)given[i] >= world->kind_count + world->link_count || (i && given[i] <= given[i - 1])) {
            return fmi_fail(d->error, FM_INVALID, "the kinds of layer %u must exist, and be in ascending order",
                            layer->number);
        }
        capacity += world->kinds[given[i]].capacity;
    }
    if (desc->order == FM_TOGETHER && (count > 1 || desc->newborns)) {
        return fmi_fail(d->error, FM_INVALID, "layer %u has several kinds or `newborns`, so it needs an order",
                        layer->number);
    }
    if (capacity > UINT32_MAX) {
        return fmi_fail(d->error, FM_INVALID, "the capacities of a layer's kinds may add up to %u at most, not %.0f",
                        UINT32_MAX, (double)capacity);
    }
    int32_t *kinds = own(d, count, sizeof *kinds);
    layer->desc.kind = given[0];
    layer->desc.kinds = kinds ? memcpy(kinds, given, count * sizeof *kinds) : NULL;
    layer->desc.kind_count = kinds ? count : 0;
    return FM_OK;
}

static fm_status declare_layer(declaring *d, fmi_layer *layer, const fm_layer_desc *desc, const fmi_layer_type *type) {
    d->present = (fmi_declaration){"layers", layer->number};
    if (!type && !!desc->drive + !!desc->cells + !!desc->middleware + desc->diffuse != 1) {
        return fmi_fail(d->error, FM_INVALID, "layer %u must set one of drive, cells, middleware and diffuse",
                        layer->number);
    }
    layer->desc = *desc;
    layer->type = type            ? *type
                  : desc->drive   ? FMI_DRIVE
                  : desc->cells   ? FMI_CELLS
                  : desc->diffuse ? FMI_DIFFUSE
                                  : FMI_MIDDLEWARE;
    layer->run = fmi_run_callbacks;
    const fm_world *world = d->world;
    uint64_t usual = 0; /* stays 0 for a layer that buffers nothing */
    if ((unsigned)desc->order > FM_ORDERED) {
        return fmi_fail(d->error, FM_INVALID, "the order of layer %u does not exist", layer->number);
    }
    if (layer->type == FMI_DRIVE) {
        const fm_status status = declare_driven(d, layer, desc);
        if (status) return status;
        if (desc->order == FM_TOGETHER)
            usual = (4 + world->field_count) * (uint64_t)world->kinds[layer->desc.kind].capacity + 1024;
    } else if (desc->kind_count || desc->newborns) {
        return fmi_fail(d->error, FM_INVALID, "layer %u has `kinds` or `newborns`, which are for `drive`",
                        layer->number);
    } else if (layer->type == FMI_CELLS && desc->order == FM_TOGETHER && world->field_count) {
        usual = world->field_count * (uint64_t)world->space.cells + 1024;
    }
    if (!desc->actions || !usual) layer->desc.actions = usual < MAX_ACTIONS ? usual : MAX_ACTIONS;
    if (!desc->actions && usual && layer->type == FMI_DRIVE) budget_for_links(world, layer);
    if (layer->desc.actions <= MAX_ACTIONS) return FM_OK;
    return fmi_fail(d->error, FM_MEMORY, "a budget of %.0f actions would need over %s of memory; the limit is %d",
                    (double)desc->actions, fmi_format_size((double)desc->actions * sizeof(fmi_action)).text,
                    MAX_ACTIONS);
}

static bool needs_space(const fm_world *world, const fm_world_desc *desc) {
    bool needs = desc->wrap || world->has_rock || desc->cell.count || desc->channel_count;
    for (uint32_t i = 0; i < desc->kind_count; i++) needs |= desc->kinds[i].solid || desc->kinds[i].continuous;
    for (uint32_t i = 0; i < desc->action_count; i++) needs |= desc->actions[i].target == FM_TARGET_CELL;
    for (uint32_t i = 0; i < desc->layer_count; i++) needs |= desc->layers[i].cells || desc->layers[i].diffuse;
    return needs;
}

static fm_status declare_space(declaring *d, const fm_world_desc *desc, const fmi_world_extras *extras) {
    fm_world *world = d->world;
    const bool absent = desc->width == 0 && desc->height == 0 && !needs_space(world, desc);
    double width = absent ? 1 : (double)desc->width, height = absent ? 1 : (double)desc->height;
    if (width < 1 || height < 1) {
        return fmi_fail(d->error, FM_INVALID, "width and height must be 1 or more, got %.0f by %.0f", width, height);
    }
    fm_status status = declare_table(d, &world->cell, desc->cell, "cell");
    if (status) return status;
    const double depth = (double)extras->depth, cells = width * height * (depth ? depth : 1);
    if (cells > INT32_MAX) {
        double cell_size = 0;
        for (uint32_t i = 0; i < world->cell.count; i++) cell_size += world->cell.columns[i].size;
        return fmi_fail(
            d->error, FM_MEMORY, "a space of %s would need %s of memory at %.0f B a cell; the limit is %d cells",
            fmi_format_extent(width, height, depth).text, fmi_format_size(cells * (cell_size ? cell_size : 1)).text,
            cell_size ? cell_size : 1, INT32_MAX);
    }
    world->space = (fmi_space){(int32_t)width, (int32_t)height,        (uint32_t)cells, desc->wrap,
                               absent,         (uint8_t)extras->shape, (int32_t)depth};
    status = check_arrays(d, &world->cell, cells, "the cells");
    return status ? status : declare_table(d, &world->globals, desc->globals, "globals");
}

static fm_status declare_channels(declaring *d, const fm_world_desc *desc) {
    fm_world *world = d->world;
    if (desc->channel_count > MAX_TYPES || (desc->channel_count && !desc->channels)) {
        return fmi_fail(d->error, FM_INVALID, "a model may list up to %d channels", MAX_TYPES);
    }
    world->fields = own(d, desc->channel_count, sizeof *world->fields);
    world->channels = own(d, desc->channel_count, sizeof *world->channels);
    if (!world->fields || !world->channels) return FM_MEMORY;
    for (; world->field_count < desc->channel_count; world->field_count++) {
        const fm_channel_desc *channel = &desc->channels[world->field_count];
        if (!channel->name) return fmi_fail(d->error, FM_INVALID, "channel %u has no name", world->field_count);
        fm_status status = fmi_field_check(&channel->field, d->error);
        if (status) return status;
        world->channels[world->field_count] = (fm_channel_desc){own_text(d, channel->name), channel->field};
    }
    return FM_OK;
}

static fm_status declare_store(declaring *d, uint64_t capacity) {
    d->present = (fmi_declaration){"store", 0};
    if (capacity > FMI_MAX_RECORDS) {
        return fmi_fail(d->error, FM_MEMORY, "a store of %.0f records would need over %s of memory; the limit is %d",
                        (double)capacity, fmi_format_size((double)capacity * sizeof(fmi_record)).text, FMI_MAX_RECORDS);
    }
    d->world->store.capacity = capacity ? (uint32_t)capacity : USUAL_RECORDS;
    return FM_OK;
}

static fm_status declare_event(declaring *d, fmi_agenda *queue, const fmi_event_desc *desc) {
    static const fm_column_desc BUILT_IN[FMI_EVENT_COLUMNS] = {
        {.name = "time", .type = FM_F64}, {.name = "order", .type = FM_ID}, {.name = "target", .type = FM_ID}};
    if (desc->capacity > FMI_MAX_EVENTS) {
        return fmi_fail(d->error, FM_MEMORY, "a capacity of %.0f for %s would need over %s of memory; the limit is %d",
                        (double)desc->capacity, desc->name,
                        fmi_format_size((double)desc->capacity * 2 * sizeof(fmi_event)).text, FMI_MAX_EVENTS);
    }
    *queue = (fmi_agenda){.name = own_text(d, desc->name), .aim = desc->aim, .capacity = (uint32_t)desc->capacity};
    queue->kind = desc->aim == FMI_AT_ENTITY ? &d->world->kinds[desc->kind] : NULL;
    const fm_status status = declare_table(d, &queue->listing, desc->args, queue->name);
    for (uint32_t i = 0; !status && i < FMI_EVENT_COLUMNS; i++) {
        declare_column(d, &queue->listing.columns[queue->listing.count + i], &BUILT_IN[i], queue->name);
    }
    return status;
}

static fm_status declare_events(declaring *d, const fmi_world_extras *extras) {
    fm_world *world = d->world;
    d->present = (fmi_declaration){"events", 0};
    if (extras->event_count > FMI_MAX_EVENT_TYPES) {
        return fmi_fail(d->error, FM_INVALID, "a model may declare %d events", FMI_MAX_EVENT_TYPES);
    }
    fmi_events *events = world->events = own(d, 1, sizeof *events);
    if (!events) return FM_MEMORY;
    events->queues = own(d, extras->event_count, sizeof *events->queues);
    events->requests = own(d, world->threads, sizeof *events->requests);
    if (!events->queues || !events->requests) return FM_MEMORY;
    events->handled.type = FM_NONE;
    for (; events->count < extras->event_count; events->count++) {
        fmi_agenda *queue = &events->queues[events->count];
        d->present.number = events->count;
        const fm_status status = declare_event(d, queue, &extras->events[events->count]);
        if (status) return status;
        events->capacity += queue->capacity;
        if (queue->listing.count > events->most_args) events->most_args = queue->listing.count;
    }
    for (fmi_kind *kind = world->kinds; kind < world->kinds + world->kind_count; kind++) {
        kind->slots += fmi_event_holes(kind);
    }
    return FM_OK;
}

static fm_status declare_all(declaring *d, const fm_world_desc *desc, const fmi_world_extras *extras) {
    fm_world *world = d->world;
    if (desc->kind_count + (uint64_t)extras->link_count > FM_MAX_KINDS || desc->action_count > MAX_TYPES ||
        desc->layer_count > MAX_TYPES) {
        return fmi_fail(d->error, FM_INVALID, "a model may have %d kinds, and %d actions and layers", FM_MAX_KINDS,
                        MAX_TYPES);
    }
    if ((desc->kind_count && !desc->kinds) || (desc->action_count && !desc->actions) ||
        (desc->layer_count && !desc->layers)) {
        return fmi_fail(d->error, FM_INVALID, "kinds, actions or layers has a count but no array");
    }
    world->kinds = own(d, desc->kind_count + extras->link_count, sizeof *world->kinds);
    world->actions = own(d, desc->action_count, sizeof *world->actions);
    world->layers = own(d, desc->layer_count, sizeof *world->layers);
    world->contexts = own(d, world->threads, sizeof(void *));
    if (!world->kinds || !world->actions || !world->layers || !world->contexts) return FM_MEMORY;
    world->kind_count = desc->kind_count;
    world->link_count = extras->link_count;
    world->action_count = desc->action_count;
    world->layer_count = desc->layer_count;
    world->setup = (fmi_layer){.desc.middleware = desc->setup, .number = UINT32_MAX, .run = fmi_run_callbacks};

    fm_status status = declare_space(d, desc, extras);
    if (!status) status = declare_channels(d, desc);
    if (!status) status = declare_store(d, desc->store_capacity);
    for (uint32_t i = 0; !status && i < desc->kind_count; i++) {
        world->kinds[i].number = (uint8_t)i;
        status = declare_kind(d, &world->kinds[i], &desc->kinds[i]);
    }
    for (uint32_t i = 0; !status && i < extras->link_count; i++) {
        fmi_kind *kind = fmi_first_link_kind(world) + i;
        kind->number = (uint8_t)(world->kind_count + i);
        status = declare_link(d, kind, &extras->links[i]);
    }
    for (uint32_t i = 0; !status && i < desc->action_count; i++) {
        d->present = (fmi_declaration){"actions", i};
        status = declare_action(d, &world->actions[i], &desc->actions[i]);
    }
    for (uint32_t i = 0; !status && i < desc->layer_count; i++) {
        world->layers[i].number = i;
        status = declare_layer(d, &world->layers[i], &desc->layers[i], extras->types ? &extras->types[i] : NULL);
    }
    if (!status && extras->event_count) status = declare_events(d, extras);
    if (!status) world->description = own(d, fmi_description_size(world), 1);
    return status;
}

fm_status fmi_declare(fm_world *world, const fm_world_desc *desc, const fmi_world_extras *extras, fm_error *error) {
    declaring d = {.world = world, .error = error, .present = {"space", 0}};
    fm_status status = declare_all(&d, desc, extras);
    for (uint32_t i = 0; !status && extras->alone && i < world->action_count; i++) {
        world->actions[i].alone = extras->alone[i];
    }
    if (extras->refused) *extras->refused = d.present;
    return d.out_of_memory ? fmi_fail(error, FM_MEMORY, "no memory to hold the model's declarations") : status;
}
