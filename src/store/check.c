/* Checks the values in a save. The loops do not branch, so that they run at the speed of memory. */
#include <stdlib.h>

#include "base/arrays.h"
#include "field/field.h"
#include "store/save.h"
#include "world/internal.h"

static bool bytes_within(const uint8_t *values, size_t count, uint32_t most) {
    uint8_t largest = 0;
    for (size_t i = 0; i < count; i++) largest = values[i] > largest ? values[i] : largest;
    return largest <= most;
}

/* Any bits are a value of a type that fills its C type. */
static bool values_sound(const fmi_snapshot_column *column, const void *data, size_t count) {
    const fmi_type type = FMI_TYPE[column->type];
    if (fmi_is_unsigned_byte(column->type)) {
        return bytes_within(data, count, column->name_count ? column->name_count - 1 : (uint32_t)type.high);
    }
    if (type.size < sizeof(uint64_t) || fmi_is_real(column->type)) return true;
    uint64_t signs = 0;
    const uint64_t *values = data;
    for (size_t i = 0; i < count; i++) signs |= values[i] | ((uint64_t)type.high - values[i]);
    return signs >> 63 == 0;
}

static const char *column_fault(const fmi_snapshot_column *column, size_t rows) {
    static const char *const MISFIT = "a value outside its type";
    if (!fmi_is_list(column->array)) {
        return values_sound(column, column->data, rows * fmi_array_room(column->array)) ? NULL : MISFIT;
    }
    for (size_t row = 0; row < rows; row++) {
        const fmi_list *list = (const fmi_list *)((const char *)column->data + row * column->size);
        if (list->count > column->array.length || list->head) return "a list that does not suit its capacity";
        if (!values_sound(column, list + 1, list->count)) return MISFIT;
    }
    return NULL;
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
        !places_sound(kind->y, kind->count, kind->continuous, s->space.height) ||
        (kind->deep && !places_sound(kind->z, kind->count, kind->continuous, s->space.depth))) {
        return "an entity outside the space";
    }
    uint8_t flags = 0;
    for (size_t i = 0; i < kind->count; i++) flags |= kind->flags[i];
    return flags & ~FMI_REFUSED ? "unknown flags" : NULL;
}

static const char *events_fault(const fmi_snapshot *s, const fmi_snapshot_events *events) {
    const int64_t least = events->aim == FMI_AT_ENTITY;
    const int64_t end = least ? s->next_id : events->aim == FMI_AT_CELL ? s->space.cells : 1;
    for (uint32_t i = 0; i < events->count; i++) {
        const double time = events->time[i];
        const int64_t order = events->order[i];
        if (!(time >= (double)s->tick) || __builtin_signbit(time)) return "a time in the past";
        if (order < 0 || order >= s->scheduled) return "an order out of range";
        if (i && (time == events->time[i - 1] ? order <= events->order[i - 1] : time < events->time[i - 1]))
            return "times out of order";
        if (events->target[i] < least || events->target[i] >= end) return "a target out of range";
    }
    return NULL;
}

static const char *link_fault(const fmi_snapshot *s, const fmi_snapshot_kind *kind) {
    if (!ids_ascend(kind, s->next_link_id)) return "ids out of order or out of range";
    for (const fmi_snapshot_kind *other = s->links; other < kind; other++) {
        if (share_an_id(kind, other)) return "an id that another link kind has too";
    }
    if (!places_sound(kind->x, kind->count, false, (int32_t)s->kinds[kind->from].count) ||
        !places_sound(kind->y, kind->count, false, (int32_t)s->kinds[kind->to].count)) {
        return "a link to an entity that is not there";
    }
    const int32_t *from = kind->x, *to = kind->y;
    int loops = 0, turned = 0;
    for (size_t i = 0; kind->from == kind->to && i < kind->count; i++) {
        loops |= from[i] == to[i];
        turned |= from[i] > to[i];
    }
    if (loops) return "a link from an entity to itself";
    if (turned && !kind->directed) return "an undirected link whose `from` has the higher id";
    return bytes_within(kind->flags, kind->count, 0) ? NULL : "unknown flags";
}

/* It sorts the links' `to` by their `from`, and marks each `to` with the last `from` that had it. */
static fm_status check_repeats(const fmi_snapshot *s, const fmi_snapshot_kind *kind, fm_error *error) {
    const uint32_t *from = kind->x, *to = kind->y, sources = s->kinds[kind->from].count;
    uint32_t *ends = calloc(sources + (size_t)1 + s->kinds[kind->to].count + kind->count, sizeof *ends);
    if (!ends) return fmi_fail(error, FM_MEMORY, "there is no memory to check its links");
    uint32_t *marks = ends + sources + 1, *sorted = marks + s->kinds[kind->to].count, repeats = 0;
    for (uint32_t i = 0; i < kind->count; i++) ends[from[i] + 1]++;
    for (uint32_t source = 0; source < sources; source++) ends[source + 1] += ends[source];
    for (uint32_t i = 0; i < kind->count; i++) sorted[ends[from[i]]++] = to[i];
    for (uint32_t source = 0, i = 0; source < sources; source++) {
        for (; i < ends[source]; i++) {
            repeats |= marks[sorted[i]] == source + 1;
            marks[sorted[i]] = source + 1;
        }
    }
    free(ends);
    if (!repeats) return FM_OK;
    return fmi_fail(error, FM_INVALID, "it is damaged: link kind \"%s\" has two links for one pair", kind->name);
}

static fm_status check_links(const fmi_snapshot *s, fm_error *error) {
    fm_status status = FM_OK;
    for (uint32_t i = 0; !status && i < s->link_count; i++) {
        const fmi_snapshot_kind *kind = &s->links[i];
        const char *fault = link_fault(s, kind);
        status = fault ? fmi_fail(error, FM_INVALID, "it is damaged: link kind \"%s\" has %s", kind->name, fault)
                       : check_repeats(s, kind, error);
    }
    return status;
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

static void check_region(void *user, const fmi_region *region) {
    fm_error *fault = user;
    if (fault->status) return;
    if (region->sort == FMI_ROCK_REGION && !bytes_within(region->data, region->rows, 1)) {
        fmi_fail(fault, FM_INVALID, "it is damaged: its rock is neither 0 nor 1");
    } else if (region->sort == FMI_CHANNEL_REGION &&
               !field_sound(region->data, region->rows * region->row_size / sizeof(float))) {
        fmi_fail(fault, FM_INVALID, "it is damaged: channel \"%s\" holds a value out of range", region->owner);
    } else if (region->column) {
        const char *held = column_fault(region->column, region->rows);
        if (held)
            fmi_fail(fault, FM_INVALID, "it is damaged: %s.%s holds %s", region->owner, region->column->name, held);
    }
}

fm_status fmi_snapshot_check(const fmi_snapshot *s, fm_error *error) {
    fm_error found = {FM_OK, ""};
    fmi_regions_visit(s, FMI_SAVE_ORDER, check_region, &found);
    if (found.status) return fmi_fail(error, found.status, "%s", found.message);
    for (const fmi_snapshot_kind *kind = s->kinds; kind < s->kinds + s->kind_count; kind++) {
        const char *fault = kind_fault(s, kind);
        if (fault) return fmi_fail(error, FM_INVALID, "it is damaged: kind \"%s\" has %s", kind->name, fault);
    }
    for (uint32_t i = 0; i < s->event_count; i++) {
        const char *fault = events_fault(s, &s->events[i]);
        if (fault) return fmi_fail(error, FM_INVALID, "it is damaged: event \"%s\" has %s", s->events[i].name, fault);
    }
    const fm_status status = check_links(s, error);
    return status ? status : check_store(s, error);
}
