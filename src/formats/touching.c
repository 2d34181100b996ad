/* GDAL asks GEOS about one pair at a time, goes over a large polygon again for each of its neighbours, needs valid
 * rings, and has no tolerance. So sides are compared here. */
#include "formats/touching.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/random.h"
#include "formats/box_tree.h"
#include "formats/enclaves.h"
#include "formats/growing.h"

enum { RUN = 8, RECENT = 4096, FEW_POINTS = 64 };

/* Hardly any point lies exactly on a slanted side, and a GIS that has clipped or projected a map leaves its copies of a
 * vertex some micrometres apart. So what is as near as 10 digits can say is on it: at most 2 mm on the earth. */
static const double TOLERANCE = 0x1p-34;

typedef enum contact { APART, AT_POINT, ALONG_LINE } contact;

typedef struct search {
    const fmi_shapes *shapes;
    double tolerance;
    contact enough;
    uint64_t *found; /* the lower feature, the higher, and in the last bit whether their contact is enough */
    size_t count, room, sorted;
    uint64_t recent[RECENT]; /* a long border is met again and again */
    fmi_growing enclaves;    /* to be tested all at once */
    bool starved;
} search;

static uint64_t key_of(const fmi_box *a, const fmi_box *b) {
    return a->owner < b->owner ? (uint64_t)a->owner << 32 | b->owner << 1 : (uint64_t)b->owner << 32 | a->owner << 1;
}

static void add(search *s, uint64_t key) {
    if (s->count == s->room) {
        uint64_t *grown = s->starved ? NULL : realloc(s->found, 2 * s->room * sizeof *grown);
        s->starved = !grown;
        if (!grown) return;
        s->found = grown, s->room *= 2;
    }
    s->found[s->count++] = key;
}

/* Where a point is, as seen from a side's start: how far along the side, and how far to its left. */
typedef struct offset {
    double along, across;
} offset;

static double length_of(const double *side) {
    return sqrt((side[2] - side[0]) * (side[2] - side[0]) + (side[3] - side[1]) * (side[3] - side[1]));
}

static offset offset_of(const double *point, const double *side, double length) {
    const double x = point[0] - side[0], y = point[1] - side[1], dx = side[2] - side[0], dy = side[3] - side[1];
    return length > 0 ? (offset){(x * dx + y * dy) / length, (y * dx - x * dy) / length} : (offset){x, y};
}

static bool is_on(offset o, double length, double near) {
    return fabs(o.across) <= near && o.along >= -near && o.along <= length + near;
}

static contact contact_of(const double *a, const double *b, double near) {
    const double length = length_of(a), other = length_of(b);
    if (length < other) return contact_of(b, a, near);
    const offset p = offset_of(b, a, length), q = offset_of(b + 2, a, length);
    if (fabs(p.across) <= near && fabs(q.across) <= near &&
        fmin(length, fmax(p.along, q.along)) - fmax(0, fmin(p.along, q.along)) > 4 * near) {
        return ALONG_LINE;
    }
    const offset r = offset_of(a, b, other), t = offset_of(a + 2, b, other);
    if (is_on(p, length, near) || is_on(q, length, near) || is_on(r, other, near) || is_on(t, other, near)) {
        return AT_POINT;
    }
    const bool clear = fmin(fmin(fabs(p.across), fabs(q.across)), fmin(fabs(r.across), fabs(t.across))) > near;
    return clear && (p.across < 0) != (q.across < 0) && (r.across < 0) != (t.across < 0) ? ALONG_LINE : APART;
}

static bool are_clear(const double *a, const double *b, double near) {
    const double gap[4] = {a[0] - b[0], a[0] - b[2], a[2] - b[0], a[2] - b[2]};
    return (gap[0] > near && gap[1] > near && gap[2] > near && gap[3] > near) ||
           (gap[0] < -near && gap[1] < -near && gap[2] < -near && gap[3] < -near);
}

static void compare_runs(void *context, const fmi_box *a, const fmi_box *b) {
    search *s = context;
    const uint64_t key = key_of(a, b);
    uint64_t *recent = &s->recent[fmi_mix(key) % RECENT];
    if (*recent == (key | 1)) return;
    contact best = APART;
    for (size_t i = a->first; i + 1 < a->first + a->count && best < s->enough; i++) {
        for (size_t j = b->first; j + 1 < b->first + b->count; j++) {
            const double *one = s->shapes->xy + 2 * i, *other = s->shapes->xy + 2 * j;
            if (are_clear(one, other, s->tolerance) || are_clear(one + 1, other + 1, s->tolerance)) continue;
            const contact met = contact_of(one, other, s->tolerance);
            best = met > best ? met : best;
        }
    }
    if (best != APART && *recent != (key | (best >= s->enough))) add(s, *recent = key | (best >= s->enough));
}

static int by_pair(const void *a, const void *b) {
    const uint64_t first = *(const uint64_t *)a >> 1, second = *(const uint64_t *)b >> 1;
    return (first > second) - (first < second);
}

static bool is_within(const fmi_box *inner, const fmi_box *outer) {
    return inner->low[0] > outer->low[0] && inner->high[0] < outer->high[0] && inner->low[1] > outer->low[1] &&
           inner->high[1] < outer->high[1];
}

/* An enclave for which no hole was cut meets no side. */
static void compare_shells(void *context, const fmi_box *a, const fmi_box *b) {
    search *s = context;
    const fmi_shapes *shapes = s->shapes;
    const fmi_box *inner = is_within(a, b) ? a : b, *outer = inner == a ? b : a;
    const uint64_t key = key_of(a, b) | 1;
    if (!is_within(inner, outer) || bsearch(&key, s->found, s->sorted, sizeof key, by_pair)) return;
    const double *point = shapes->xy + 2 * (size_t)shapes->first_point[inner->first];
    const uint32_t *parts = shapes->first_part + outer->owner;
    if (shapes->first_point[parts[1]] - shapes->first_point[parts[0]] > FEW_POINTS) {
        fmi_growing_append(&s->enclaves, &(fmi_enclave){point[0], point[1], key, outer->first, false},
                           sizeof(fmi_enclave));
    } else if (fmi_shapes_contains(shapes, outer->owner, point[0], point[1])) {
        add(s, key);
    }
}

static void add_enclaves(search *s) {
    fmi_enclave *all = (void *)s->enclaves.data;
    const size_t count = s->enclaves.size / sizeof *all;
    fmi_enclaves_test(s->shapes, all, count);
    for (size_t i = 0; i < count; i++) {
        if (all[i].inside) add(s, all[i].key);
    }
    s->starved |= s->enclaves.failed;
    fmi_growing_free(&s->enclaves);
}

static fmi_box box_of(const search *s, uint32_t feature, uint32_t first, uint32_t count) {
    fmi_box box = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}, feature, first, count};
    for (size_t i = 2 * (size_t)first; i < 2 * ((size_t)first + count); i++) {
        const double low = s->shapes->xy[i] - s->tolerance, high = s->shapes->xy[i] + s->tolerance;
        if (low < box.low[i % 2]) box.low[i % 2] = low;
        if (high > box.high[i % 2]) box.high[i % 2] = high;
    }
    return box;
}

/* A box for each shell, whose `first` is its part, or for each run of sides of any ring. */
static void compare_all(search *s, fmi_box *boxes, bool shells) {
    const fmi_shapes *shapes = s->shapes;
    uint32_t count = 0;
    for (uint32_t feature = 0; feature < shapes->count; feature++) {
        for (uint32_t part = shapes->first_part[feature]; part < shapes->first_part[feature + 1]; part++) {
            if (shapes->roles[part] != FMI_PART_SHELL && (shells || shapes->roles[part] != FMI_PART_HOLE)) continue;
            const uint32_t end = shapes->first_point[part + 1], sides = shells ? end - shapes->first_point[part] : RUN;
            for (uint32_t first = shapes->first_point[part]; first + 1 < end; first += sides) {
                boxes[count++] = box_of(s, feature, first, end - first > sides ? sides + 1 : end - first);
                if (shells) boxes[count - 1].first = part;
            }
        }
    }
    if (!fmi_boxes_meet(boxes, count, shells ? compare_shells : compare_runs, s)) s->starved = true;
    add_enclaves(s);
    qsort(s->found, s->sorted = s->count, sizeof *s->found, by_pair);
}

fm_status fmi_touching(const fmi_shapes *shapes, bool rook, fmi_bytes *pairs, fm_error *error) {
    const size_t parts = shapes->first_part[shapes->count], points = shapes->first_point[parts];
    search s = {.shapes = shapes, .enough = rook ? ALONG_LINE : AT_POINT, .room = RECENT};
    for (size_t i = 0; i < 2 * points; i++) s.tolerance = fmax(s.tolerance, TOLERANCE * fabs(shapes->xy[i]));
    fmi_box *boxes = malloc((points / RUN + parts + 1) * sizeof *boxes);
    s.found = malloc(s.room * sizeof *s.found);
    if (boxes && s.found) compare_all(&s, boxes, false), compare_all(&s, boxes, true);
    uint32_t *ends = boxes && s.found && !s.starved ? malloc((2 * s.count + 1) * sizeof *ends) : NULL;
    size_t count = 0;
    for (uint64_t i = 0, last = 0; ends && i < s.count; i++) {
        if (!(s.found[i] & 1) || s.found[i] == last) continue;
        last = s.found[i];
        ends[count++] = (uint32_t)(last >> 32);
        ends[count++] = (uint32_t)last >> 1;
    }
    free(boxes);
    free(s.found);
    *pairs = (fmi_bytes){(char *)ends, count * sizeof *ends};
    return ends ? FM_OK : fmi_fail(error, FM_MEMORY, "there is no memory to find its neighbours");
}
