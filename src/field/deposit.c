#include "field/deposit.h"

#include "base/error.h"
#include "base/inline.h"
#include "field/footprint.h"

/* Anything this large is over the limit in any cell, and anything larger might not convert to a float. */
static float to_share(double amount) {
    const float too_large = 4 * FMI_FIELD_LIMIT;
    return fabs(amount) > too_large ? too_large : fmi_field_cut((float)amount);
}

/* Where a deposit goes, and what is done with its shares. */
typedef struct sharing {
    const fmi_field *field;
    const fmi_dose *deposit;
    fmi_field_spot centre;
    double total_weight;
    fmi_share_visitor *visit;
    void *user;
} sharing;

FMI_INLINE void give(const sharing *self, size_t cell, double fraction) {
    const uint32_t parts = self->field->components;
    const double *amounts = self->deposit->amounts;
    self->visit(self->user, cell * parts, to_share(amounts[0] * fraction));
    if (parts == 1) return;
    self->visit(self->user, cell * parts + 1, to_share(amounts[1] * fraction));
    if (parts == 3) self->visit(self->user, cell * parts + 2, to_share(amounts[2] * fraction));
}

FMI_INLINE void weigh_cell(void *user, size_t cell, int distance) {
    (void)cell;
    sharing *self = user;
    self->total_weight += self->field->radius + 1 - distance;
}

FMI_INLINE void give_to_cell(void *user, size_t cell, int distance) {
    const sharing *self = user;
    give(self, cell, (self->field->radius + 1 - distance) / self->total_weight);
}

static void weigh(sharing *self) {
    fmi_walk_footprint(self->field->terrain, self->centre, (int)self->field->radius, weigh_cell, self);
}

double fmi_open_weight(double radius) {
    const uint32_t reach = (uint32_t)radius;
    const fmi_field field = {.terrain = &(fmi_terrain){.width = 2 * reach + 1, .height = 2 * reach + 1},
                             .radius = radius};
    sharing whole = {.field = &field, .centre = {reach, reach, 0}};
    weigh(&whole);
    return whole.total_weight;
}

/* Finds where a deposit goes, and returns false if nowhere. */
static inline bool plan(sharing *self, const fmi_field *field, const fmi_dose *deposit) {
    const fmi_terrain *terrain = field->terrain;
    *self = (sharing){.field = field, .deposit = deposit};
    if (!fmi_terrain_locate(terrain, deposit->x, deposit->y, deposit->z, &self->centre)) return false;
    if (fmi_terrain_is_rock(terrain, fmi_terrain_cell(terrain, self->centre))) return false;
    if (field->radius >= 1) weigh(self);
    return true;
}

FMI_INLINE void share_out(sharing planned, fmi_share_visitor *visit, void *user) {
    const fmi_field *field = planned.field;
    planned.visit = visit;
    planned.user = user;
    if (field->radius < 1) {
        give(&planned, fmi_terrain_cell(field->terrain, planned.centre), 1);
    } else {
        fmi_walk_footprint(field->terrain, planned.centre, (int)field->radius, give_to_cell, &planned);
    }
}

bool fmi_deposit_shares(const fmi_field *field, const fmi_dose *deposit, fmi_share_visitor *visit, void *user) {
    sharing planned;
    if (!plan(&planned, field, deposit)) return false;
    share_out(planned, visit, user);
    return true;
}

static fm_status check_finite(const char *what, const double *parts, uint32_t count, fm_error *error) {
    if (isfinite(parts[0]) && isfinite(parts[1]) && (count < 3 || isfinite(parts[2]))) return FM_OK;
    return fmi_fail(error, FM_INVALID, "a deposit needs a finite %s, got (%s, %s%s%s)", what, FMI_SHOWN(parts[0]),
                    FMI_SHOWN(parts[1]), count < 3 ? "" : ", ", count < 3 ? "" : FMI_SHOWN(parts[2]));
}

fm_status fmi_deposit_check(const fmi_field *field, const fmi_dose *deposit, fm_error *error) {
    const double at[] = {deposit->x, deposit->y, deposit->z};
    const fm_status status = check_finite("position", at, field->terrain->depth ? 3 : 2, error);
    if (status != FM_OK) return status;
    if (field->components > 1) return check_finite("vector", deposit->amounts, field->components, error);
    if (isfinite(*deposit->amounts)) return FM_OK;
    return fmi_fail(error, FM_INVALID, "a deposit needs a finite amount, got %s", FMI_SHOWN(*deposit->amounts));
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

FMI_INLINE bool is_small(const fmi_field *field, const double *amounts) {
    return fabs(amounts[0]) < FMI_FIELD_SMALL && (field->components < 2 || fabs(amounts[1]) < FMI_FIELD_SMALL) &&
           (field->components < 3 || fabs(amounts[2]) < FMI_FIELD_SMALL);
}

/* The widest square that is added a row at a time. */
enum { MOST_REACH = 15 };

typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t quad_bits __attribute__((vector_size(16)));

/* As fmi_field_cut. */
FMI_INLINE quad cut(quad values) {
    return (quad)((quad_bits)values & ~((quad)((quad_bits)values & INT32_MAX) < FMI_FIELD_CUTOFF));
}

FMI_INLINE void add_row(float *row, const quad *shares, int length) {
    int i = 0;
    for (; i + 4 <= length; i += 4) *(quad *)(row + i) = cut(*(quad *)(row + i) + shares[i / 4]);
    for (; i < length; i++) row[i] = fmi_field_cut(row[i] + shares[i / 4][i % 4]);
}

FMI_INLINE bool add_square(const fmi_field *field, size_t centre, const double *amounts, int reach, int components) {
    const ptrdiff_t width = field->terrain->width;
    const uint8_t *rock = field->terrain->rock;
    uint8_t any_rock = 0;
    for (int dy = -reach; rock && dy <= reach; dy++) {
        for (int dx = -reach; dx <= reach; dx++) any_rock |= rock[centre + dy * width + dx];
    }
    if (any_rock) return false;
    /* From the outermost rows inwards, each ring's share replaces the middle of the row before. */
    quad shares[MOST_REACH + 1] = {0};
    const int length = (2 * reach + 1) * components;
#pragma GCC unroll 4
    for (int ring = reach; ring >= 0; ring--) {
        const double fraction = (field->radius + 1 - ring) / field->open_weight;
        const float first = (float)(amounts[0] * fraction), second = (float)(amounts[components - 1] * fraction);
        const quad_bits share = (quad_bits)cut((quad){first, second, first, second});
        for (int i = 0; i < length; i += 4) {
            const quad_bits place = i + (quad_bits){0, 1, 2, 3};
            const quad_bits within = (place >= (reach - ring) * components) & (place < (reach + ring + 1) * components);
            shares[i / 4] = (quad)((share & within) | ((quad_bits)shares[i / 4] & ~within));
        }
        add_row(field->values + (centre - ring * width - reach) * components, shares, length);
        if (ring) add_row(field->values + (centre + ring * width - reach) * components, shares, length);
    }
    return true;
}

FMI_INLINE bool add_any_square(const fmi_field *field, size_t centre, const double *amounts, int components) {
    switch ((int)field->radius) {
    case 0: return add_square(field, centre, amounts, 0, components);
    case 1: return add_square(field, centre, amounts, 1, components);
    case 2: return add_square(field, centre, amounts, 2, components);
    case 3: return add_square(field, centre, amounts, 3, components);
    default: return add_square(field, centre, amounts, (int)field->radius, components);
    }
}

bool fmi_deposit_in_open(const fmi_field *field, uint32_t x, uint32_t y, double amount, double amount_y) {
    const fmi_terrain *terrain = field->terrain;
    const uint32_t reach = (uint32_t)field->radius;
    const bool inside = x >= reach && y >= reach && x + reach < terrain->width && y + reach < terrain->height;
    const double amounts[] = {amount, amount_y, 0};
    if (!inside || !fmi_terrain_is_plain(terrain) || !is_small(field, amounts) || reach > MOST_REACH) return false;
    const size_t centre = (size_t)y * terrain->width + x;
    return field->components == 1 ? add_any_square(field, centre, amounts, 1)
                                  : add_any_square(field, centre, amounts, 2);
}

fm_status fmi_field_deposit(fmi_field *field, const fmi_dose *deposit, bool *landed, fm_error *error) {
    *landed = false;
    fm_status status = fmi_deposit_check(field, deposit, error);
    fmi_field_spot at;
    if (status != FM_OK || !fmi_terrain_locate(field->terrain, deposit->x, deposit->y, deposit->z, &at)) return status;
    *landed = fmi_deposit_in_open(field, at.x, at.y, deposit->amounts[0], deposit->amounts[1]);
    sharing planned;
    if (*landed || !plan(&planned, field, deposit)) return FM_OK;
    trial attempt = {.values = field->values};
    if (!is_small(field, deposit->amounts)) share_out(planned, try_share, &attempt);
    if (attempt.overflows) {
        return fmi_fail(error, FM_CAPACITY, "a deposit would take a cell past %g; deposit less or evaporate more",
                        FMI_FIELD_LIMIT);
    }
    share_out(planned, add_share, field->values);
    *landed = true;
    return FM_OK;
}
