/* Gives a world the state of a snapshot, whose model may have been another. It goes over everything twice: the first
 * pass looks for a reason to refuse, and the second, which cannot fail, writes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "store/convert.h"
#include "store/save.h"
#include "world/event_queue.h"
#include "world/link_internal.h"
#include "world/tick.h"

typedef struct migration {
    fm_world *world;
    const fmi_snapshot *from;
    bool writing;
    uint8_t *taken; /* a bit for each cell that holds a solid */
    uint32_t solids;
    fm_status status;
    fm_error *error;
} migration;

/* Finds a name in an array of structs, each of which has one `offset` bytes in. It is likely to be at `hint`. */
static const void *find_named(const void *items, size_t size, size_t offset, uint32_t count, uint32_t hint,
                              const char *name) {
    for (uint32_t i = 0; i < count; i++) {
        const char *item = (const char *)items + (i + hint) % count * size;
        if (strcmp(*(const char *const *)(item + offset), name) == 0) return item;
    }
    return NULL;
}

#define FIND(type, items, count, hint, wanted)                                                                         \
    ((const type *)find_named(items, sizeof(type), offsetof(type, name), count, hint, wanted))

static fm_status carry_column(const migration *m, const fmi_column *to, const fmi_snapshot_column *from,
                              uint32_t rows) {
    if (rows == 0) return FM_OK;
    if (!m->writing) return from ? fmi_convert_check(m->world, to, from, rows, m->error) : FM_OK;
    if (from) {
        fmi_convert(to, from, rows);
    } else {
        memset(to->data, 0, (size_t)rows * to->size);
    }
    return FM_OK;
}

/* The field that has place `number` in the world's table, from the one of its name. */
static fm_status carry_field(const migration *m, const fmi_table *to, const fmi_snapshot_table *from, uint32_t number,
                             uint32_t rows) {
    const fmi_column *column = &to->columns[number];
    return carry_column(m, column, FIND(fmi_snapshot_column, from->columns, from->count, number, column->name), rows);
}

/* The rock is the model's and not the snapshot's, and a kind may have become solid. */
static fm_status find_room(migration *m, const fmi_kind *kind, const fmi_snapshot_kind *from) {
    const uint8_t *rock = m->world->rock;
    const fmi_space space = m->world->space;
    const fmi_points points = {from->x, from->y, from->flags, from->continuous, from->z};
    uint8_t *taken = kind->solid ? m->taken : NULL;
    for (uint32_t i = 0, count = rock || taken ? from->count : 0; i < count; i++) {
        const uint32_t cell = (uint32_t)fmi_cell_of_point(space, points, (int32_t)i), bit = 1U << cell % 8;
        const bool in_rock = rock && rock[cell];
        if (FMI_UNLIKELY(in_rock || (taken && taken[cell / 8] & bit))) {
            const fmi_point_text at =
                fmi_format_point(fmi_cell_x(space, (int32_t)cell), fmi_cell_y(space, (int32_t)cell),
                                 fmi_cell_z(space, (int32_t)cell), space.depth);
            return fmi_fail(m->error, FM_INVALID, "the %s at %s would stand %s", kind->name, at.text,
                            in_rock ? "in rock" : "in one cell with another solid");
        }
        if (taken) taken[cell / 8] |= (uint8_t)bit;
    }
    m->solids += kind->solid ? from->count : 0;
    return FM_OK;
}

static const fmi_snapshot_kind *saved_entities(const fmi_snapshot *snapshot, const fmi_kind *kind) {
    return FIND(fmi_snapshot_kind, snapshot->kinds, snapshot->kind_count, kind->number, kind->name);
}

/* Links between other kinds, or that have gained or lost their direction, are not the same links. */
static const fmi_snapshot_kind *saved_links(const fmi_snapshot *snapshot, const fmi_kind *kind) {
    const fmi_links *links = kind->links;
    for (uint32_t i = 0; i < snapshot->link_count; i++) {
        const fmi_snapshot_kind *from = &snapshot->links[i];
        if (strcmp(from->name, kind->name) == 0 && from->directed == links->directed &&
            saved_entities(snapshot, links->ends[FMI_FROM_SIDE]) == &snapshot->kinds[from->from] &&
            saved_entities(snapshot, links->ends[FMI_TO_SIDE]) == &snapshot->kinds[from->to]) {
            return from;
        }
    }
    return NULL;
}

static const fmi_snapshot_kind *saved_kind(const migration *m, const fmi_kind *kind) {
    static const fmi_snapshot_kind NOBODY;
    const fmi_snapshot_kind *from = kind->links ? saved_links(m->from, kind) : saved_entities(m->from, kind);
    return from ? from : &NOBODY;
}

static fm_status carry_entities(const migration *m, const fmi_kind *kind, uint32_t number) {
    const fmi_snapshot_kind *from = saved_kind(m, kind);
    if (from->count > kind->capacity) {
        return fmi_fail(m->error, FM_CAPACITY,
                        "%skind \"%s\" has %u %s, more than its capacity of %u; raise `capacity` where it is declared",
                        kind->links ? "link " : "", kind->name, from->count, kind->links ? "links" : "entities",
                        kind->capacity);
    }
    if (number < kind->table.count) return carry_field(m, &kind->table, &from->table, number, from->count);
    const uint8_t place = from->continuous ? FM_F64 : FM_I32;
    const uint8_t types[FMI_MOST_BUILT_IN] = {FM_ID, place, place, FM_U8, place};
    const void *arrays[FMI_MOST_BUILT_IN] = {from->id, from->x, from->y, from->flags, from->z};
    const uint32_t i = number - kind->table.count;
    const fmi_snapshot_column built_in = {.type = types[i], .size = FMI_TYPE[types[i]].size, .data = arrays[i]};
    return carry_column(m, &kind->table.columns[number], &built_in, from->count);
}

/* Events carry over only to a type that has their name and their sort of target. */
static const fmi_snapshot_events *saved_events(const fmi_snapshot *from, const fmi_agenda *queue) {
    static const fmi_snapshot_events NONE;
    for (uint32_t i = 0; i < from->event_count; i++) {
        const fmi_snapshot_events *events = &from->events[i];
        if (events->aim != queue->aim || strcmp(events->name, queue->name) != 0) continue;
        if (!queue->kind || strcmp(events->kind, queue->kind->name) == 0) return events;
    }
    return &NONE;
}

/* The queue is filled once its last column is in its listing. */
static fm_status carry_events(const migration *m, fmi_agenda *queue, uint32_t number) {
    const fmi_snapshot_events *from = saved_events(m->from, queue);
    if (from->count > queue->capacity) {
        return fmi_fail(
            m->error, FM_CAPACITY,
            "the event \"%s\" has %u pending, more than its capacity of %u; raise `capacity` where it is declared",
            queue->name, from->count, queue->capacity);
    }
    if (number < queue->listing.count) return carry_field(m, &queue->listing, &from->table, number, from->count);
    if (!m->writing) return FM_OK;
    const void *arrays[FMI_EVENT_COLUMNS] = {from->time, from->order, from->target};
    const uint32_t i = number - queue->listing.count;
    if (from->count) memcpy(queue->listing.columns[number].data, arrays[i], from->count * sizeof(int64_t));
    if (i == FMI_EVENT_COLUMNS - 1) fmi_agenda_fill(queue, from->count);
    return FM_OK;
}

static void carry_channel(const migration *m, uint32_t number) {
    const fm_world *world = m->world;
    fmi_field *field = &world->fields[number];
    const size_t size = field->components * sizeof(float);
    const fmi_snapshot_field *from =
        FIND(fmi_snapshot_field, m->from->fields, m->from->field_count, number, world->channels[number].name);
    if (!from || from->components != field->components) {
        memset(field->values, 0, world->space.cells * size);
        return;
    }
    memcpy(field->values, from->values, world->space.cells * size);
    for (size_t cell = 0; world->rock && cell < world->space.cells; cell++) {
        if (world->rock[cell]) memset(field->values + cell * field->components, 0, size);
    }
}

/* It has no default, so that the compiler asks what becomes of a new sort of region. */
static void carry_region(void *user, const fmi_region *region) {
    migration *m = user;
    fm_world *world = m->world;
    const fmi_snapshot *from = m->from;
    if (m->status) return;
    switch (region->sort) {
    case FMI_GLOBAL_REGION: m->status = carry_field(m, &world->globals, &from->globals, region->number, 1); break;
    case FMI_CELL_REGION:
        m->status = carry_field(m, &world->cell, &from->cell, region->number, world->space.cells);
        break;
    case FMI_ENTITY_REGION: m->status = carry_entities(m, &world->kinds[region->kind], region->number); break;
    case FMI_EVENT_REGION: m->status = carry_events(m, &world->events->queues[region->kind], region->number); break;
    case FMI_LINK_REGION:
        m->status = carry_entities(m, fmi_first_link_kind(world) + region->kind, region->number);
        break;
    case FMI_CHANNEL_REGION:
        if (m->writing) carry_channel(m, region->number);
        break;
    case FMI_RECORDS_REGION:
        if (m->writing) fmi_tuples_fill(&world->store, from->records, from->shapes, from->record_count);
        break;
    case FMI_SHAPES_REGION: /* they go with the records */
    case FMI_ROCK_REGION: break;
    }
}

static fm_status carry_state(migration *m) {
    fm_world *world = m->world;
    fmi_snapshot own;
    fmi_describe(world, &own, world->description);
    fmi_regions_visit(&own, FMI_WORLD_ORDER, carry_region, m);
    for (fmi_kind *kind = world->kinds; !m->status && kind < world->kinds + world->kind_count; kind++) {
        if (m->writing) {
            fmi_kind_restart(kind, saved_kind(m, kind)->count);
        } else {
            m->status = find_room(m, kind, saved_kind(m, kind));
        }
    }
    for (fmi_kind *kind = fmi_first_link_kind(world); m->writing && kind < fmi_kinds_end(world); kind++) {
        fmi_links_restart(kind, saved_kind(m, kind)->count);
    }
    return m->status;
}

static void block_solids(const migration *m) {
    fm_world *world = m->world;
    fmi_vacancies_reset(world);
    world->vacancies.count -= m->solids;
    const size_t cells = m->solids ? world->space.cells : 0;
    for (size_t i = 0; i < cells / 8; i++) { /* eight cells at once */
        const uint64_t ones = 0x0101010101010101, spread = (m->taken[i] * ones) & 0x8040201008040201;
        uint64_t eight;
        memcpy(&eight, world->blocked + 8 * i, sizeof eight);
        eight |= (spread + 0x7f * ones) >> 7 & ones;
        memcpy(world->blocked + 8 * i, &eight, sizeof eight);
    }
    for (size_t cell = cells - cells % 8; cell < cells; cell++)
        world->blocked[cell] |= m->taken[cell / 8] >> cell % 8 & 1;
}

static void note(fm_load_report *report, const char *sort, const char *owner, const char *name) {
    const size_t used = strlen(report->dropped), room = sizeof report->dropped - used;
    if ((size_t)snprintf(report->dropped + used, room, "%s%s%s%s%s", used ? ", " : "", sort, owner, *owner ? "." : "",
                         name) >= room) {
        memcpy(report->dropped + sizeof report->dropped - 4, "...", 4);
    }
}

static void note_columns(fm_load_report *report, const fmi_table *to, const fmi_snapshot_table *from, uint32_t rows,
                         const char *owner) {
    for (uint32_t i = 0; i < from->count; i++) {
        const char *name = from->columns[i].name;
        const fmi_column *column = FIND(fmi_column, to->columns, to->count, i, name);
        if (!column || fmi_convert_cuts(column, &from->columns[i], rows))
            note(report, column ? "part of " : "", owner, name);
    }
}

static void note_events(const fm_world *world, const fmi_snapshot *from, fm_load_report *report) {
    const fmi_events *own = world->events;
    for (uint32_t i = 0; i < from->event_count; i++) {
        const fmi_snapshot_events *events = &from->events[i];
        const fmi_agenda *queue = own ? FIND(fmi_agenda, own->queues, own->count, i, events->name) : NULL;
        if (queue && saved_events(from, queue) == events) {
            note_columns(report, &queue->listing, &events->table, events->count, events->name);
        } else {
            note(report, "event ", "", events->name);
        }
    }
}

static void note_dropped(const fm_world *world, const fmi_snapshot *from, fm_load_report *report) {
    report->dropped[0] = 0;
    note_columns(report, &world->globals, &from->globals, 1, "globals");
    note_columns(report, &world->cell, &from->cell, from->space.cells, "cell");
    for (uint32_t i = 0; i < from->field_count; i++) {
        const fmi_snapshot_field *field = &from->fields[i];
        const fm_channel_desc *channel = FIND(fm_channel_desc, world->channels, world->field_count, i, field->name);
        const bool rally = field->components > 1;
        if (!channel || channel->field.rally != rally)
            note(report, rally ? "rally field " : "channel ", "", field->name);
    }
    for (uint32_t i = 0; i < from->kind_count; i++) {
        const fmi_kind *kind = FIND(fmi_kind, world->kinds, world->kind_count, i, from->kinds[i].name);
        if (kind) {
            note_columns(report, &kind->table, &from->kinds[i].table, from->kinds[i].count, kind->name);
        } else {
            note(report, "kind ", "", from->kinds[i].name);
        }
    }
    for (uint32_t i = 0; i < from->link_count; i++) {
        const fmi_snapshot_kind *links = &from->links[i];
        const fmi_kind *kind = FIND(fmi_kind, fmi_first_link_kind(world), world->link_count, i, links->name);
        if (kind && saved_links(from, kind) == links) {
            note_columns(report, &kind->table, &links->table, links->count, kind->name);
        } else {
            note(report, "link kind ", "", links->name);
        }
    }
}

static fm_status check_sizes(const fm_world *world, const fmi_snapshot *from, fm_error *error) {
    if (world->contexts[0]->mode != FMI_IDLE) return fmi_world_usable(world, error);
    if (from->space.absent != world->space.absent) {
        return fmi_fail(error, FM_INVALID, "the model would %s its space", from->space.absent ? "gain" : "lose");
    }
    const fmi_space old = from->space, new = world->space;
    if (old.shape != new.shape) {
        static const char *const SHAPES[] = {[FMI_SQUARES] = "squares", [FMI_HEXAGONS] = "hexagons"};
        return fmi_fail(error, FM_INVALID, "the space would change shape, from %s to %s", SHAPES[old.shape],
                        SHAPES[new.shape]);
    }
    if (old.width != new.width || old.height != new.height || old.depth != new.depth) {
        return fmi_fail(error, FM_INVALID, "the space would change size, from %s to %s",
                        fmi_format_extent(old.width, old.height, old.depth).text,
                        fmi_format_extent(new.width, new.height, new.depth).text);
    }
    if (from->record_count <= world->store.capacity) return FM_OK;
    return fmi_fail(
        error, FM_CAPACITY,
        "the store has %u records, more than its capacity of %u; raise it with model:store({ capacity = n })",
        from->record_count, world->store.capacity);
}

/* Copies the gaps of the layers that the world has too. */
static fm_status copy_gaps(const fm_world *world, const fmi_snapshot *from, fmi_gaps **out, fm_error *error) {
    for (const fmi_gaps *saved = from->gaps; saved; saved = saved->next) {
        const fmi_column *column = FIND(fmi_column, world->cell.columns, world->cell.count, 0, saved->layer);
        const fm_channel_desc *channel = FIND(fm_channel_desc, world->channels, world->field_count, 0, saved->layer);
        if (!column && !channel) continue;
        fmi_gaps *gaps = fmi_gaps_of(out, column ? column->name : channel->name, world->space.cells);
        if (!gaps || (saved->place && *saved->place && !fmi_gaps_place(gaps, saved->place))) {
            return fmi_fail(error, FM_MEMORY, "there is no memory for the cells without data");
        }
        memcpy(gaps->marks, saved->marks, fmi_gaps_size(world->space.cells));
    }
    return FM_OK;
}

fm_status fmi_world_restore(fm_world *world, const fmi_snapshot *snapshot, fm_load_report *report, fm_error *error) {
    fm_status status = check_sizes(world, snapshot, error);
    if (status) return status;
    migration m = {.world = world, .from = snapshot, .error = error};
    m.taken = calloc(world->blocked != world->rock ? world->space.cells / 8 + 1 : 1, 1);
    if (!m.taken) return fmi_fail(error, FM_MEMORY, "there is no memory to check the solids");
    fmi_gaps *gaps = NULL;
    status = carry_state(&m);
    if (!status) status = copy_gaps(world, snapshot, &gaps, error);
    fmi_gaps_free(status ? gaps : world->gaps);
    if (!status) {
        world->gaps = gaps;
        m.writing = true;
        carry_state(&m);
        block_solids(&m);
        world->seed = snapshot->seed;
        world->tick = snapshot->tick;
        world->next_id = snapshot->next_id;
        world->next_link_id = snapshot->next_link_id ? snapshot->next_link_id : 1;
        world->handled = snapshot->handled;
        world->stopped = snapshot->stopped;
        fmi_events_restart(world, snapshot->scheduled);
        world->touched = 1;
        world->layer = NULL;
        status = fmi_channels_upload(world, error);
        world->broken = status != FM_OK;
        if (report) note_dropped(world, snapshot, report);
        if (report) note_events(world, snapshot, report);
    }
    free(m.taken);
    return status;
}
