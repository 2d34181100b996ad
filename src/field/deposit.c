#include "field/deposit.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

/* The offsets from `centre`, `least` to `most`, that a deposit covers on one axis. */
typedef struct extent {
    int64_t centre, size;
    int least, most;
} extent;

typedef struct footprint {
    const fmi_field *field;
    const fm_deposit *deposit;
    extent across, down;
    double total_weight;
    fmi_share_visitor *visit; /* NULL while the weights are added up */
    void *user;
} footprint;

static int at_most(int64_t value, int bound) { return value < bound ? (int)value : bound; }

static extent extent_of(int64_t centre, int64_t size, bool wrap, int reach) {
    /* Wrapped offsets take the short way, so no cell is met twice. */
    int64_t before = wrap ? (size - 1) / 2 : centre, after = size - 1 - before;
    return (extent){centre, size, -at_most(before, reach), at_most(after, reach)};
}

static size_t coordinate(const extent *axis, int offset) {
    int64_t at = axis->centre + offset;
    if (at < 0) return (size_t)(at + axis->size);
    return (size_t)(at < axis->size ? at : at - axis->size);
}

/* Anything this large is over the limit in any cell, and anything larger might not convert to a float. */
static float to_share(double amount) {
    const float too_large = 4 * FMI_FIELD_LIMIT;
    return fabs(amount) > too_large ? too_large : fmi_field_cut((float)amount);
}

static inline void give(const fmi_field *field, const fm_deposit *deposit, size_t cell, double fraction,
                        fmi_share_visitor *visit, void *user) {
    visit(user, cell * field->components, to_share(deposit->amount * fraction));
    if (field->components == 2) visit(user, cell * 2 + 1, to_share(deposit->amount_y * fraction));
}

/* `reached`, indexed by dx, comes in holding the row one nearer the centre and leaves holding this one. */
static void walk_row(footprint *print, int dy, bool *reached) {
    size_t row_start = coordinate(&print->down, dy) * (size_t)print->across.size;
    for (int step = 1; step >= -1; step -= 2) {
        for (int dx = step > 0 ? 0 : -1; dx >= print->across.least && dx <= print->across.most; dx += step) {
            size_t cell = row_start + coordinate(&print->across, dx);
            bool adjoins = reached[dx] || (dx != 0 && reached[dx - step]);
            reached[dx] = adjoins && !fmi_terrain_is_rock(print->field->terrain, cell);
            if (!reached[dx]) continue;
            double weight = print->field->radius + 1 - (abs(dx) > abs(dy) ? abs(dx) : abs(dy));
            if (print->visit) {
                give(print->field, print->deposit, cell, weight / print->total_weight, print->visit, print->user);
            } else {
                print->total_weight += weight;
            }
        }
    }
}

static void walk(footprint *print) {
    bool southward[2 * FM_FIELD_MAX_RADIUS + 1] = {0}, northward[sizeof southward];
    int centre = -print->across.least;
    southward[centre] = true;
    walk_row(print, 0, southward + centre);
    memcpy(northward, southward, sizeof southward);
    for (int dy = 1; dy <= print->down.most; dy++) walk_row(print, dy, southward + centre);
    for (int dy = -1; dy >= print->down.least; dy--) walk_row(print, dy, northward + centre);
}

/* Finds where a deposit goes, and returns false if nowhere. */
static inline bool plan(footprint *print, const fmi_field *field, const fm_deposit *deposit) {
    const fmi_terrain *terrain = field->terrain;
    uint32_t column, row;
    if (!fmi_terrain_locate(terrain, deposit->x, deposit->y, &column, &row)) return false;
    if (fmi_terrain_is_rock(terrain, (size_t)row * terrain->width + column)) return false;
    *print = (footprint){
        .field = field,
        .deposit = deposit,
        .across = extent_of(column, terrain->width, terrain->wrap, (int)field->radius),
        .down = extent_of(row, terrain->height, terrain->wrap, (int)field->radius),
    };
    if (field->radius >= 1) walk(print);
    return true;
}

static inline void share_out(footprint *print, fmi_share_visitor *visit, void *user) {
    if (print->field->radius < 1) {
        size_t cell = (size_t)(print->down.centre * print->across.size + print->across.centre);
        give(print->field, print->deposit, cell, 1, visit, user);
        return;
    }
    print->visit = visit;
    print->user = user;
    walk(print);
}

bool fmi_deposit_shares(const fmi_field *field, const fm_deposit *deposit, fmi_share_visitor *visit, void *user) {
    footprint print;
    if (!plan(&print, field, deposit)) return false;
    share_out(&print, visit, user);
    return true;
}

fm_status fmi_deposit_check(const fmi_field *field, const fm_deposit *deposit, fm_error *error) {
    if (!isfinite(deposit->x) || !isfinite(deposit->y)) {
        return fmi_fail(error, FM_INVALID, "a deposit needs a finite position, got (%s, %s)", FMI_SHOWN(deposit->x),
                        FMI_SHOWN(deposit->y));
    }
    if (field->components == 2 && !(isfinite(deposit->amount) && isfinite(deposit->amount_y))) {
        return fmi_fail(error, FM_INVALID, "a deposit needs a finite vector, got (%s, %s)", FMI_SHOWN(deposit->amount),
                        FMI_SHOWN(deposit->amount_y));
    }
    if (!isfinite(deposit->amount)) {
        return fmi_fail(error, FM_INVALID, "a deposit needs a finite amount, got %s", FMI_SHOWN(deposit->amount));
    }
    return FM_OK;
}

typedef struct trial {
    const float *values;
    bool overflows;
} trial;

static void try_share(void *user, size_t index, float share) {
    trial *self = user;
    self->overflows |= fabsf(self->values[index] + share) > FMI_FIELD_LIMIT;
}

static void add_share(void *user, size_t index, float share) {
    float *values = user;
    values[index] = fmi_field_cut(values[index] + share);
}

fm_status fmi_field_deposit(fmi_field *field, const fm_deposit *deposit, bool *landed, fm_error *error) {
    *landed = false;
    fm_status status = fmi_deposit_check(field, deposit, error);
    footprint print;
    if (status != FM_OK || !plan(&print, field, deposit)) return status;
    trial attempt = {.values = field->values};
    share_out(&print, try_share, &attempt);
    if (attempt.overflows) {
        return fmi_fail(error, FM_CAPACITY, "a deposit would take a cell past %g; deposit less or evaporate more",
                        FMI_FIELD_LIMIT);
    }
    share_out(&print, add_share, field->values);
    *landed = true;
    return FM_OK;
}
