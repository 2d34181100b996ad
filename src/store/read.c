/* Reads a save as a snapshot, in place. No count is believed until the bytes it speaks of are seen to be there. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arrays.h"
#include "os/file.h"
#include "os/memory.h"
#include "store/format.h"
#include "world/internal.h"

enum { MOST_ITEMS = 65535, MOST_NAMES = 256, SHORTEST_ITEM = 5 };

/* After a fault everything reads as zero, so the parser needs to look only at its end. */
typedef struct source {
    const char *bytes;
    uint64_t at, end;
    fmi_snapshot *snapshot;
    const char *fault;
} source;

static void demand(source *s, bool sound, const char *fault) {
    if (!sound && !s->fault) s->fault = fault;
}

static const void *take(source *s, uint64_t size) {
    demand(s, size <= s->end - s->at, "its counts do not match its size");
    if (s->fault) return NULL;
    s->at += size;
    return s->bytes + s->at - size;
}

static const void *take_array(source *s, uint64_t size) {
    const void *array = take(s, size);
    take(s, fmi_save_padding(s->at));
    return array;
}

static uint64_t take_number(source *s, size_t size, uint64_t most, const char *fault) {
    uint64_t value = 0;
    const void *bytes = take(s, size);
    if (bytes) memcpy(&value, bytes, size);
    demand(s, value <= most, fault);
    return s->fault ? 0 : value;
}

static uint8_t take_flag(source *s) { return (uint8_t)take_number(s, 1, 1, "a flag is neither 0 nor 1"); }

static const char *take_text(source *s, uint32_t *length) {
    *length = (uint32_t)take_number(s, 4, UINT32_MAX, NULL);
    const char *text = take(s, *length + (uint64_t)1);
    demand(s, text && !text[*length], "a text has no end");
    return s->fault ? "" : text;
}

static const char *take_name(source *s) {
    uint32_t length;
    const char *name = take_text(s, &length);
    demand(s, strlen(name) == length, "a name holds a zero byte");
    return name;
}

/* Reads the count of a list, and returns room for its items. */
static void *take_list(source *s, uint32_t *count, uint32_t most, size_t item_size) {
    *count = (uint32_t)take_number(s, 4, most, "it lists more than a model can have");
    demand(s, *count <= (s->end - s->at) / SHORTEST_ITEM, "its counts do not match its size");
    void *items = fmi_snapshot_own(s->snapshot, s->fault ? 0 : *count, item_size);
    demand(s, items != NULL, "there is no memory for its header");
    if (s->fault) *count = 0;
    return items;
}

static void take_type(source *s, fmi_snapshot_column *column) {
    const uint64_t both = take_number(s, 1, UINT8_MAX, NULL);
    const uint8_t type = both % (1 << FMI_FORM_SHIFT);
    fm_array_desc array = {.form = (fm_form)(both >> FMI_FORM_SHIFT)};
    demand(s, type < FMI_TYPE_COUNT && array.form <= FM_RING, "a field has an unknown type");
    if (array.form) {
        array.length = (uint32_t)take_number(s, 4, UINT32_MAX, NULL);
        array.columns = (uint32_t)take_number(s, 4, UINT32_MAX, NULL);
    }
    demand(s, s->fault || fmi_array_sound(type, array), "the size of an array is out of range");
    if (s->fault) return;
    column->type = type;
    column->array = array;
    column->size = (uint32_t)fmi_row_size(type, array);
}

static void take_schema(source *s, fmi_snapshot_table *table) {
    table->columns = take_list(s, &table->count, FM_MAX_COLUMNS, sizeof *table->columns);
    for (uint32_t i = 0; i < table->count; i++) {
        fmi_snapshot_column *column = &table->columns[i];
        column->name = take_name(s);
        take_type(s, column);
        column->memory = take_flag(s);
        const char **names = take_list(s, &column->name_count, MOST_NAMES, sizeof *names);
        for (uint32_t n = 0; n < column->name_count; n++) names[n] = take_name(s);
        demand(s, (column->type == FM_ENUM) == (column->name_count > 0), "a field's names do not suit its type");
        column->names = names;
    }
}

static void take_params(source *s) {
    fmi_snapshot_param *params = take_list(s, &s->snapshot->param_count, UINT32_MAX, sizeof *params);
    for (uint32_t i = 0; i < s->snapshot->param_count; i++) {
        params[i].name = take_name(s);
        params[i].type = (uint8_t)take_number(s, 1, FM_PART_TEXT, "a parameter has an unknown type");
        if (params[i].type == FM_PART_TEXT) {
            params[i].text = take_text(s, &params[i].length);
        } else {
            const uint64_t bits = take_number(s, 8, UINT64_MAX, NULL);
            memcpy(&params[i].number, &bits, sizeof bits);
        }
    }
    s->snapshot->params = params;
}

static void take_geometry(source *s) {
    fmi_space *space = &s->snapshot->space;
    space->shape = (uint8_t)take_number(s, 1, FMI_HEXAGONS, "its cells have an unknown shape");
    const uint64_t depth = take_number(s, 4, INT32_MAX, "the size of its space is out of range");
    demand(s, space->cells * depth <= INT32_MAX, "the size of its space is out of range");
    demand(s, (space->shape != FMI_SQUARES) + (depth > 0) + space->absent <= 1, "its space is of two sorts at once");
    if (s->fault || depth == 0) return;
    space->depth = (int32_t)depth;
    space->cells *= (uint32_t)depth;
    for (uint32_t i = 0; i < s->snapshot->kind_count; i++) s->snapshot->kinds[i].deep = 1;
}

static void take_events(source *s) {
    fmi_snapshot *state = s->snapshot;
    state->scheduled = (int64_t)take_number(s, 8, 1ULL << 53, "its count of events is out of range");
    state->events = take_list(s, &state->event_count, FMI_MAX_EVENT_TYPES, sizeof *state->events);
    for (uint32_t i = 0; i < state->event_count; i++) {
        fmi_snapshot_events *events = &state->events[i];
        events->name = take_name(s);
        events->count = (uint32_t)take_number(s, 4, FMI_MAX_EVENTS, "too many events are pending");
        events->aim = (uint8_t)take_number(s, 1, FMI_AT_ENTITY, "an event has an unknown sort of target");
        events->kind = take_name(s);
        take_schema(s, &events->table);
    }
}

static void take_links(source *s, fmi_snapshot *state) {
    state->links = take_list(s, &state->link_count, FM_MAX_KINDS - state->kind_count, sizeof *state->links);
    for (uint32_t i = 0; i < state->link_count; i++) {
        fmi_snapshot_kind *kind = &state->links[i];
        kind->name = take_name(s);
        kind->count = (uint32_t)take_number(s, 4, INT32_MAX, "a link kind has too many links");
        kind->from = (uint8_t)take_number(s, 1, UINT8_MAX, NULL);
        kind->to = (uint8_t)take_number(s, 1, UINT8_MAX, NULL);
        demand(s, kind->from < state->kind_count && kind->to < state->kind_count, "a link kind has an unknown end");
        kind->directed = take_flag(s);
        take_schema(s, &kind->table);
    }
    if (!state->link_count) return;
    state->next_link_id = (int64_t)take_number(s, 8, 1ULL << 53, "its next id of a link is out of range");
    demand(s, state->next_link_id > 0, "its next id of a link is out of range");
}

static double take_real(source *s) {
    const uint64_t bits = take_number(s, 8, UINT64_MAX, NULL);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void take_frame(source *s, fmi_snapshot_frame *frame) {
    frame->west = take_real(s);
    frame->north = take_real(s);
    frame->cell = take_real(s);
    frame->crs = take_name(s);
    demand(s, isfinite(frame->west + frame->north + frame->cell) && frame->cell >= 0, "its map is out of range");
}

static void take_gaps(source *s) {
    uint32_t count;
    fmi_gaps *list = take_list(s, &count, MOST_ITEMS, sizeof *list);
    for (uint32_t i = 0; i < count; i++) {
        list[i].next = i + 1 < count ? &list[i + 1] : NULL;
        list[i].layer = take_name(s);
        list[i].place = (char *)take_name(s);
        list[i].marks = (uint8_t *)take(s, fmi_gaps_size(s->snapshot->space.cells));
    }
    s->snapshot->gaps = count ? list : NULL;
}

static void take_header(source *s, uint32_t version) {
    fmi_snapshot *state = s->snapshot;
    state->seed = take_number(s, 8, UINT64_MAX, NULL);
    state->tick = (int64_t)take_number(s, 8, 1ULL << 53, "its tick is out of range");
    state->next_id = (int64_t)take_number(s, 8, 1ULL << 53, "its next id is out of range");
    state->handled = (uint32_t)take_number(s, 4, UINT32_MAX, NULL);
    uint64_t width = take_number(s, 4, UINT32_MAX, NULL), height = take_number(s, 4, UINT32_MAX, NULL);
    const bool absent = width == 0 && height == 0;
    if (absent) width = height = 1;
    demand(s, width && height && width * height <= INT32_MAX, "the size of its space is out of range");
    demand(s, state->next_id > 0, "its next id is out of range");
    state->record_count = (uint32_t)take_number(s, 4, FMI_MAX_RECORDS, "its store is too large");
    state->space =
        (fmi_space){(int32_t)width, (int32_t)height, (uint32_t)(width * height), take_flag(s), .absent = absent};
    state->rock = take_flag(s) ? (const uint8_t *)s->bytes : NULL; /* until take_region finds where it lies */
    state->stopped = take_flag(s);
    state->model = take_name(s);
    take_params(s);
    take_schema(s, &state->globals);
    take_schema(s, &state->cell);
    state->fields = take_list(s, &state->field_count, MOST_ITEMS, sizeof *state->fields);
    for (uint32_t i = 0; i < state->field_count; i++) {
        state->fields[i].name = take_name(s);
        state->fields[i].components = (uint32_t)take_number(s, 1, 3, "a channel has too many components");
        demand(s, state->fields[i].components > 0, "a channel has no components");
    }
    state->kinds = take_list(s, &state->kind_count, FM_MAX_KINDS, sizeof *state->kinds);
    for (uint32_t i = 0; i < state->kind_count; i++) {
        fmi_snapshot_kind *kind = &state->kinds[i];
        kind->name = take_name(s);
        kind->count = (uint32_t)take_number(s, 4, INT32_MAX, "a kind has too many entities");
        kind->solid = take_flag(s);
        kind->continuous = take_flag(s);
        take_schema(s, &kind->table);
    }
    if (version >= 3) take_geometry(s);
    if (version >= 3) take_links(s, state);
    for (const fmi_snapshot_field *field = state->fields; field && field < state->fields + state->field_count;
         field++) {
        const uint32_t axes = state->space.depth ? 3 : 2;
        demand(s, field->components == 1 || field->components == axes, "a rally field does not fit its space");
    }
    if (version >= 3) take_events(s);
    if (version >= 4) take_frame(s, &state->frame);
    if (version >= 4) take_gaps(s);
    /* No checksum covers the version, and an earlier one would take the rest of the header for padding. */
    for (uint64_t left = fmi_save_padding(s->at); left; left--)
        take_number(s, 1, 0, "its header does not suit its version");
}

static void take_region(void *user, const fmi_region *region) {
    const void *data = take_array(user, region->rows * region->row_size);
    memcpy(region->address, (const void *)&data, sizeof data);
}

static fm_status check_envelope(const char *bytes, uint64_t size, fm_error *error) {
    const fmi_save_start *start = (const fmi_save_start *)bytes;
    if (size == 0) return fmi_fail(error, FM_INVALID, "it is empty, not a formic save");
    if (memcmp(bytes, FMI_SAVE_MAGIC, size < sizeof start->magic ? size : sizeof start->magic) != 0) {
        return fmi_fail(error, FM_INVALID, "it is not a formic save");
    }
    if (size < sizeof *start) return fmi_fail(error, FM_INVALID, "it is truncated: its header is cut short");
    if (start->version > FMI_SAVE_VERSION) {
        return fmi_fail(error, FM_INVALID,
                        "it has format version %u, and this formic reads up to version %d; use a newer one",
                        start->version, FMI_SAVE_VERSION);
    }
    if (size < start->size && size < start->header_size) {
        return fmi_fail(error, FM_INVALID, "it is truncated: its header is cut short");
    }
    if (start->version == 0 || start->header_size < sizeof *start || start->header_size > size ||
        fmi_header_checksum(bytes, start->header_size) != start->header_checksum) {
        return fmi_fail(error, FM_INVALID, "it is damaged: its header does not match its checksum");
    }
    if (size != start->size) {
        return fmi_fail(error, FM_INVALID, "it is %s: it has %.0f bytes and should have %.0f",
                        size < start->size ? "truncated" : "damaged", (double)size, (double)start->size);
    }
    if (XXH3_64bits(bytes + start->header_size, size - start->header_size) != start->body_checksum) {
        return fmi_fail(error, FM_INVALID, "it is damaged: its data does not match its checksum");
    }
    return FM_OK;
}

/* No checksum covers it. */
static fm_status check_version(uint32_t version, const fmi_snapshot *snapshot, fm_error *error) {
    if (version == fmi_save_version(snapshot)) return FM_OK;
    return fmi_fail(error, FM_INVALID, "it is damaged: it has format version %u, but the fields of version %u", version,
                    fmi_save_version(snapshot));
}

fm_status fmi_save_unpack(const void *bytes, uint64_t size, bool trusted, fmi_snapshot **out, fm_error *error) {
    *out = NULL;
    fm_status status = trusted ? FM_OK : check_envelope(bytes, size, error);
    if (status) return status;
    fmi_snapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot) return fmi_fail(error, FM_MEMORY, "there is no memory for its header");
    source s = {bytes, sizeof(fmi_save_start), ((const fmi_save_start *)bytes)->header_size, snapshot, NULL};
    take_header(&s, ((const fmi_save_start *)bytes)->version);
    demand(&s, s.at == s.end, "its header has the wrong size");
    s.end = size;
    fmi_regions_visit(snapshot, FMI_SAVE_ORDER, take_region, &s);
    demand(&s, s.at == s.end, "its counts do not match its size");
    if (s.fault) status = fmi_fail(error, FM_INVALID, "it is damaged: %s", s.fault);
    if (!status && !trusted) status = check_version(((const fmi_save_start *)bytes)->version, snapshot, error);
    if (!status && !trusted) status = fmi_snapshot_check(snapshot, error);
    if (status) {
        fmi_snapshot_free(snapshot);
        return status;
    }
    *out = snapshot;
    return FM_OK;
}

static fm_status map(const char *path, void **bytes, size_t *size, fm_error *error) {
    const int file = fmi_file_open(path);
    if (file < 0) return fmi_fail(error, FM_IO, "%s", strerror(errno));
    const int64_t length = fmi_file_size(file);
    fm_status status = length < 0 ? fmi_fail(error, FM_IO, "it is not a regular file") : FM_OK;
    if (length > 0) {
        *size = (size_t)length;
        *bytes = fmi_file_map(file, *size);
        if (!*bytes) status = fmi_fail(error, FM_IO, "%s", strerror(errno));
    }
    fmi_file_close(file);
    return status;
}

static fm_status refuse(const char *path, const fm_error *cause, fm_error *error) {
    return fmi_fail(error, cause->status, "cannot load %s: %s", path, cause->message);
}

fm_status fmi_save_open(const char *path, fmi_snapshot **out, fm_error *error) {
    void *bytes = NULL;
    size_t size = 0;
    fm_error cause;
    *out = NULL;
    if (!map(path, &bytes, &size, &cause)) fmi_save_unpack(bytes, size, false, out, &cause);
    if (!*out) {
        fmi_memory_unmap(bytes, size);
        return refuse(path, &cause, error);
    }
    (*out)->mapping = bytes;
    (*out)->mapped = size;
    return FM_OK;
}

fm_status fm_world_load(fm_world *world, const char *path, fm_load_report *report, fm_error *error) {
    fmi_snapshot *snapshot;
    fm_error cause;
    fm_status status = fmi_save_open(path, &snapshot, error);
    if (!status && fmi_world_restore(world, snapshot, report, &cause)) status = refuse(path, &cause, error);
    fmi_snapshot_free(snapshot);
    return status;
}
