/* Writes a snapshot as a save. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/arrays.h"
#include "base/error.h"
#include "os/draft.h"
#include "store/format.h"

/* Small enough to be in the cache still when it is written, after its checksum. */
enum { PIECE = 1 << 18 };

/* Where the bytes go: to a file, to memory, or nowhere, which only counts them. */
typedef struct sink {
    uint64_t at;
    char *memory;
    XXH3_state_t *checksum; /* set for a file */
    int file, failure;
} sink;

static void put(sink *s, const void *bytes, uint64_t size) {
    if (s->memory && size) memcpy(s->memory + s->at, bytes, size);
    for (uint64_t done = 0; s->checksum && !s->failure && done < size; done += PIECE) {
        const size_t piece = size - done < PIECE ? size - done : PIECE;
        XXH3_64bits_update(s->checksum, (const char *)bytes + done, piece);
        s->failure = fmi_file_write(s->file, s->at + done, (const char *)bytes + done, piece);
    }
    s->at += size;
}

static void put_array(sink *s, const void *bytes, uint64_t size) {
    static const char ZEROS[FMI_SAVE_ALIGNMENT];
    put(s, bytes, size);
    put(s, ZEROS, fmi_save_padding(s->at));
}

static void put_u8(sink *s, uint8_t value) { put(s, &value, sizeof value); }
static void put_u32(sink *s, uint32_t value) { put(s, &value, sizeof value); }
static void put_u64(sink *s, uint64_t value) { put(s, &value, sizeof value); }

static void put_text(sink *s, const char *text, size_t length) {
    put_u32(s, (uint32_t)length);
    put(s, text, length);
    put_u8(s, 0);
}

static void put_name(sink *s, const char *name) { put_text(s, name, strlen(name)); }

static void put_schema(sink *s, const fmi_snapshot_table *table) {
    put_u32(s, table->count);
    for (const fmi_snapshot_column *column = table->columns; column < table->columns + table->count; column++) {
        put_name(s, column->name);
        put_u8(s, (uint8_t)(column->type | column->array.form << FMI_FORM_SHIFT));
        if (column->array.form) {
            put_u32(s, column->array.length);
            put_u32(s, column->array.columns);
        }
        put_u8(s, column->memory);
        put_u32(s, column->name_count);
        for (uint32_t i = 0; i < column->name_count; i++) put_name(s, column->names[i]);
    }
}

static void put_events(sink *s, const fmi_snapshot *state) {
    put_u64(s, (uint64_t)state->scheduled);
    put_u32(s, state->event_count);
    for (uint32_t i = 0; i < state->event_count; i++) {
        const fmi_snapshot_events *events = &state->events[i];
        put_name(s, events->name);
        put_u32(s, events->count);
        put_u8(s, events->aim);
        put_name(s, events->kind);
        put_schema(s, &events->table);
    }
}

static void put_links(sink *s, const fmi_snapshot *state) {
    put_u32(s, state->link_count);
    for (const fmi_snapshot_kind *kind = state->links; kind < state->links + state->link_count; kind++) {
        put_name(s, kind->name);
        put_u32(s, kind->count);
        put_u8(s, kind->from);
        put_u8(s, kind->to);
        put_u8(s, kind->directed);
        put_schema(s, &kind->table);
    }
    if (state->link_count) put_u64(s, (uint64_t)state->next_link_id);
}

static void put_gaps(sink *s, const fmi_snapshot *state) {
    uint32_t count = 0;
    for (const fmi_gaps *gaps = state->gaps; gaps; gaps = gaps->next) count++;
    put_u32(s, count);
    for (const fmi_gaps *gaps = state->gaps; gaps; gaps = gaps->next) {
        put_name(s, gaps->layer);
        put_name(s, gaps->place ? gaps->place : "");
        put(s, gaps->marks, fmi_gaps_size(state->space.cells));
    }
}

static uint32_t put_header(sink *s, const fmi_snapshot *state) {
    put(s, &(fmi_save_start){0}, sizeof(fmi_save_start));
    put_u64(s, state->seed);
    put_u64(s, (uint64_t)state->tick);
    put_u64(s, (uint64_t)state->next_id);
    put_u32(s, state->handled);
    put_u32(s, state->space.absent ? 0 : (uint32_t)state->space.width);
    put_u32(s, state->space.absent ? 0 : (uint32_t)state->space.height);
    put_u32(s, state->record_count);
    put_u8(s, state->space.wrap);
    put_u8(s, state->rock != NULL);
    put_u8(s, state->stopped);
    put_name(s, state->model);
    put_u32(s, state->param_count);
    for (uint32_t i = 0; i < state->param_count; i++) {
        const fmi_snapshot_param *param = &state->params[i];
        put_name(s, param->name);
        put_u8(s, param->type);
        if (param->type == FM_PART_TEXT) {
            put_text(s, param->text, param->length);
        } else {
            put(s, &param->number, sizeof param->number);
        }
    }
    put_schema(s, &state->globals);
    put_schema(s, &state->cell);
    put_u32(s, state->field_count);
    for (uint32_t i = 0; i < state->field_count; i++) {
        put_name(s, state->fields[i].name);
        put_u8(s, (uint8_t)state->fields[i].components);
    }
    put_u32(s, state->kind_count);
    for (const fmi_snapshot_kind *kind = state->kinds; kind < state->kinds + state->kind_count; kind++) {
        put_name(s, kind->name);
        put_u32(s, kind->count);
        put_u8(s, kind->solid);
        put_u8(s, kind->continuous);
        put_schema(s, &kind->table);
    }
    if (fmi_save_version(state) >= 3) {
        put_u8(s, state->space.shape);
        put_u32(s, (uint32_t)state->space.depth);
        put_links(s, state);
        put_events(s, state);
    }
    if (fmi_save_version(state) >= 4) {
        put(s, (const double[]){state->frame.west, state->frame.north, state->frame.cell}, 3 * sizeof(double));
        put_name(s, state->frame.crs ? state->frame.crs : "");
        put_gaps(s, state);
    }
    put_array(s, NULL, 0);
    return (uint32_t)s->at;
}

/* Gathers short runs of bytes, so that a file gets them in few writes. */
typedef struct batch {
    sink *sink;
    size_t used;
    char bytes[1 << 15];
} batch;

/* Without `bytes`, it adds zeros. */
static void add(batch *b, const void *bytes, size_t size) {
    for (size_t done = 0, piece; done < size; done += piece) {
        piece = size - done < sizeof b->bytes - b->used ? size - done : sizeof b->bytes - b->used;
        if (bytes) {
            memcpy(b->bytes + b->used, (const char *)bytes + done, piece);
        } else {
            memset(b->bytes + b->used, 0, piece);
        }
        b->used += piece;
        if (b->used < sizeof b->bytes) continue;
        put(b->sink, b->bytes, b->used);
        b->used = 0;
    }
}

/* Each starts at its first place and has zeros after its last element, so that equal lists have equal bytes. */
static void put_lists(sink *s, const fmi_snapshot_column *column, uint64_t rows) {
    batch b;
    b.sink = s;
    b.used = 0;
    for (uint64_t row = 0; row < rows; row++) {
        const fmi_list *list = (const fmi_list *)((const char *)column->data + row * column->size);
        const fmi_list_runs runs = fmi_runs_of(column->type, column->array, list);
        add(&b, &(fmi_list){.count = list->count}, sizeof *list);
        for (int i = 0; i < 2; i++) add(&b, runs.bytes[i], runs.sizes[i]);
        add(&b, NULL, column->size - sizeof *list - runs.sizes[0] - runs.sizes[1]);
    }
    put_array(s, b.bytes, b.used);
}

static void put_region(void *user, const fmi_region *region) {
    sink *s = user;
    if (region->column && fmi_is_list(region->column->array) && (s->memory || s->checksum)) {
        put_lists(s, region->column, region->rows);
    } else {
        put_array(s, region->data, region->rows * region->row_size);
    }
}

static void put_body(sink *s, const fmi_snapshot *state) { fmi_regions_visit(state, FMI_SAVE_ORDER, put_region, s); }

static void raise_version(void *user, const fmi_region *region) {
    if (region->column && region->column->array.form) *(uint32_t *)user = 2;
}

uint32_t fmi_save_version(const fmi_snapshot *snapshot) {
    if (snapshot->frame.cell > 0 || snapshot->gaps) return 4;
    if (snapshot->space.shape != FMI_SQUARES || snapshot->space.depth) return 3;
    if (snapshot->event_count) return 3;
    if (snapshot->link_count) return 3;
    uint32_t version = 1;
    fmi_regions_visit(snapshot, FMI_SAVE_ORDER, raise_version, &version);
    return version;
}

static void put_start(void *bytes, uint32_t version, uint32_t header_size, uint64_t size, uint64_t body_checksum) {
    fmi_save_start *start = bytes;
    *start = (fmi_save_start){{0}, version, header_size, 0, size, body_checksum};
    memcpy(start->magic, FMI_SAVE_MAGIC, sizeof start->magic);
    start->header_checksum = fmi_header_checksum(bytes, header_size);
}

uint64_t fmi_save_size(const fmi_snapshot *snapshot) {
    sink s = {0};
    put_header(&s, snapshot);
    put_body(&s, snapshot);
    return s.at;
}

void fmi_save_pack(const fmi_snapshot *snapshot, void *bytes) {
    sink s = {.memory = bytes};
    const uint32_t header_size = put_header(&s, snapshot);
    put_body(&s, snapshot);
    put_start(bytes, fmi_save_version(snapshot), header_size, s.at, 0);
}

void fmi_save_seal(void *bytes, uint64_t size) {
    const fmi_save_start start = *(fmi_save_start *)bytes;
    put_start(bytes, start.version, start.header_size, size,
              XXH3_64bits((char *)bytes + start.header_size, size - start.header_size));
}

/* Returns an `errno`. */
static int fill(int file, const fmi_snapshot *snapshot) {
    const uint32_t header_size = put_header(&(sink){0}, snapshot);
    char *header = malloc(header_size);
    if (!header) return ENOMEM;
    XXH3_state_t checksum;
    XXH3_INITSTATE(&checksum);
    XXH3_64bits_reset(&checksum);
    sink s = {.at = header_size, .checksum = &checksum, .file = file};
    put_body(&s, snapshot);
    put_header(&(sink){.memory = header}, snapshot);
    put_start(header, fmi_save_version(snapshot), header_size, s.at, XXH3_64bits_digest(&checksum));
    const int failure = s.failure ? s.failure : fmi_file_write(file, 0, header, header_size);
    free(header);
    return failure;
}

/* A save is not written in order, so a device or a pipe cannot take it. */
static fm_status open_draft(fmi_draft *draft, const char *path, fm_error *error) {
    if (fmi_location_find(&draft->place, path) == 0 && draft->place.type == FMI_LOCATION_SPECIAL)
        return fmi_fail(error, FM_IO, "cannot write %s: it is not a regular file", path);
    char file[FMI_PATH_SIZE];
    memcpy(file, draft->place.path, sizeof file);
    return fmi_write_status(fmi_draft_open(draft, draft->place.type == FMI_LOCATION_REDIRECTED ? file : path), path,
                            error);
}

fm_status fmi_save_probe(const char *path, fm_error *error) {
    fmi_draft draft = {0};
    const fm_status status = open_draft(&draft, path, error);
    fmi_draft_discard(&draft);
    return status;
}

fm_status fmi_save_write(const fmi_snapshot *snapshot, const char *path, bool sync, fm_error *error) {
    fmi_draft draft = {0};
    const fm_status status = open_draft(&draft, path, error);
    if (status) return status;
    int failure = fill(draft.file, snapshot);
    if (!failure) failure = fmi_draft_commit(&draft, sync);
    fmi_draft_discard(&draft);
    return fmi_write_status(failure, path, error);
}

fm_status fm_world_save(fm_world *world, const char *path, fm_error *error) {
    fmi_snapshot *snapshot;
    fm_status status = fmi_snapshot_of(world, &snapshot, error);
    if (!status) status = fmi_save_write(snapshot, path, true, error);
    fmi_snapshot_free(snapshot);
    return status;
}
