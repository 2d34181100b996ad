/* Checks the values in a save. The loops do not branch, so that they run at the speed of memory. */
#include <stdlib.h>

#include "field/field.h"
#include "store/save.h"
#include "world/internal.h"

static bool bytes_within(const uint8_t *values, size_t count, uint32_t most) {
    uint8_t largest = 0;
    for (size_t i = 0; i < count; i++) largest = values[i] > largest ? values[i] : largest;
    return largest <= most;
}

static bool column_sound(const fmi_snapshot_column *column, size_t rows) {
    if (column->type == FM_BOOL) return bytes_within(column->data, rows, 1);
    if (column->type == FM_ENUM) return bytes_within(column->data, rows, column->name_count - 1);
    uint64_t signs = 0;
    const uint64_t *ids = column->data;
    for (size_t i = 0; column->type == FM_ID && i < rows; i++) signs |= ids[i] | ((1ULL << 53) - ids[i]);
    return signs >> 63 == 0;
}

static fm_status check_table(const fmi_snapshot_table *table, size_t rows, const char *owner, fm_error *error) {
    for (uint32_t i = 0; i < table->count; i++) {
        if (column_sound(&table->columns[i], rows)) continue;
        return fmi_fail(error, FM_INVALID, "it is damaged: %s.%s holds a value outside its type", owner,
                        table->columns[i].name);
    }
    return FM_OK;
}

static bool field_sound(const float *values, size_t count) {
    int bad = 0;
    for (size_t i = 0; i < count; i++) bad |= !(fabsf(values[i]) <= 2 * FMI_FIELD_LIMIT);
    return !bad;
}

static bool places_sound(const void *values, size_t count, bool continuous, int32_t size) {
    if (continuous) {
        /* Doubles that are not negative are in the order of their bits. */
        const union {
            double number;
            uint64_t bits;
        } limit = {.number = size};
        const uint64_t *bits = values;
        uint64_t signs = 0;
        for (size_t i = 0; i < count; i++) signs |= bits[i] | (limit.bits - 1 - bits[i]);
        return signs >> 63 == 0;
    }
    const uint32_t *places = values;
    uint32_t signs = 0;
    for (size_t i = 0; i < count; i++) signs |= places[i] | ((uint32_t)size - 1 - places[i]);
    return signs >> 31 == 0;
}

static bool ids_ascend(const fmi_snapshot_kind *kind, int64_t next_id) {
    const uint64_t *ids = (const uint64_t *)kind->id;
    const size_t count = kind->count;
    uint64_t signs = 0;
    for (size_t i = 1; i < count; i++) signs |= ids[i] | (ids[i] - ids[i - 1] - 1);
    return count == 0 || (signs >> 63 == 0 && kind->id[0] >= 1 && kind->id[count - 1] < next_id);
}

static bool share_an_id(const fmi_snapshot_kind *a, const fmi_snapshot_kind *b) {
    if (!a->count || !b->count || a->id[a->count - 1] < b->id[0] || b->id[b->count - 1] < a->id[0]) return false;
    for (uint32_t i = 0, j = 0; i < a->count && j < b->count;) {
        const int64_t first = a->id[i], second = b->id[j];
        if (first == second) return true;
        i += first < second;
        j += second < first;
    }
    return false;
}

static const char *kind_fault(const fmi_snapshot *s, const fmi_snapshot_kind *kind) {
    if (!ids_ascend(kind, s->next_id)) return "ids out of order or out of range";
    for (const fmi_snapshot_kind *other = s->kinds; other < kind; other++) {
        if (share_an_id(kind, other)) return "an id that another kind has too";
    }
    if (!places_sound(kind->x, kind->count, kind->continuous, s->space.width) ||
        !places_sound(kind->y, kind->count, kind->continuous, s->space.height)) {
        return "an entity outside the space";
    }
    uint8_t flags = 0;
    for (size_t i = 0; i < kind->count; i++) flags |= kind->flags[i];
    return flags & ~FMI_REFUSED ? "unknown flags" : NULL;
}

static fm_status check_store(const fmi_snapshot *s, fm_error *error) {
    for (uint32_t i = 0; i < s->record_count; i++) {
        if (fmi_record_sound(&s->records[i], &s->shapes[i])) continue;
        return fmi_fail(error, FM_INVALID, "it is damaged: record %u of its store is malformed", i + 1);
    }
    fmi_tuples store = {
        .records = (fmi_record *)s->records, .shapes = (fmi_shape *)s->shapes, .count = s->record_count};
    while (store.mask < 2 * store.count) store.mask = 2 * store.mask + 1;
    store.buckets = calloc(store.mask + (size_t)1 + store.count, sizeof *store.buckets);
    if (!store.buckets) return fmi_fail(error, FM_MEMORY, "there is no memory to check its store");
    store.hashes = store.buckets + store.mask + 1;
    const bool distinct = fmi_tuples_index(&store);
    free(store.buckets);
    return distinct ? FM_OK : fmi_fail(error, FM_INVALID, "it is damaged: its store has one key twice");
}

fm_status fmi_snapshot_check(const fmi_snapshot *s, fm_error *error) {
    const size_t cells = s->space.cells;
    if (s->rock && !bytes_within(s->rock, cells, 1)) {
        return fmi_fail(error, FM_INVALID, "it is damaged: its rock is neither 0 nor 1");
    }
    for (uint32_t i = 0; i < s->field_count; i++) {
        if (field_sound(s->fields[i].values, cells * s->fields[i].components)) continue;
        return fmi_fail(error, FM_INVALID, "it is damaged: channel \"%s\" holds a value out of range",
                        s->fields[i].name);
    }
    fm_status status = check_table(&s->globals, 1, "globals", error);
    if (!status) status = check_table(&s->cell, cells, "cell", error);
    for (const fmi_snapshot_kind *kind = s->kinds; !status && kind < s->kinds + s->kind_count; kind++) {
        const char *fault = kind_fault(s, kind);
        status = fault ? fmi_fail(error, FM_INVALID, "it is damaged: kind \"%s\" has %s", kind->name, fault)
                       : check_table(&kind->table, kind->count, kind->name, error);
    }
    return status ? status : check_store(s, error);
}
