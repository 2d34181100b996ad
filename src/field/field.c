#include "field/field.h"

#include <float.h>
#include <string.h>

#include "base/error.h"
#include "field/deposit.h"

void fmi_field_layout(fmi_field *field, fmi_arena *arena, const fmi_terrain *terrain, bool rally) {
    *field = (fmi_field){.terrain = terrain, .components = !rally ? 1 : terrain->depth ? 3 : 2, .keep = 1};
    field->values = fmi_arena_take(arena, fmi_field_length(field), sizeof(float));
    field->next = rally ? field->values : fmi_arena_take(arena, fmi_field_length(field), sizeof(float));
}

static bool within(double value, double most) { return value >= 0 && value <= most; }

fm_status fmi_field_check(const fm_field_desc *desc, fm_error *error) {
    if (!within(desc->evaporate, 1)) {
        return fmi_fail(error, FM_INVALID, "evaporate must be 0..1, got %s", FMI_SHOWN(desc->evaporate));
    }
    if (!within(desc->diffuse, 1))
        return fmi_fail(error, FM_INVALID, "diffuse must be 0..1, got %s", FMI_SHOWN(desc->diffuse));
    if (desc->rally && desc->diffuse != 0) {
        return fmi_fail(error, FM_INVALID, "a rally field does not diffuse; use radius to spread its deposits");
    }
    if (desc->neighbours != 0 && desc->neighbours != 4 && desc->neighbours != 8) {
        return fmi_fail(error, FM_INVALID, "neighbours must be 4 or 8, got %u", desc->neighbours);
    }
    if (!within(desc->radius, FM_FIELD_MAX_RADIUS)) {
        return fmi_fail(error, FM_INVALID, "radius must be 0..%d, got %s", FM_FIELD_MAX_RADIUS,
                        FMI_SHOWN(desc->radius));
    }
    return FM_OK;
}

fm_status fmi_field_configure(fmi_field *field, const fm_field_desc *desc, fm_error *error) {
    fm_status status = fmi_field_check(desc, error);
    if (status != FM_OK) return status;
    if (desc->rally != (field->components > 1)) {
        return fmi_fail(error, FM_INVALID, "a field cannot change between channel and rally; create another");
    }
    field->neighbours = !fmi_terrain_is_plain(field->terrain) ? 6 : desc->neighbours ? desc->neighbours : 4;
    /* A denormal rate would be 0 on some devices and not on others. */
    field->rate = desc->diffuse / field->neighbours < FLT_MIN ? 0 : (float)desc->diffuse / (float)field->neighbours;
    field->keep = 1 - (float)desc->evaporate;
    field->radius = desc->radius;
    field->open_weight = fmi_open_weight(desc->radius);
    return FM_OK;
}

void fmi_field_clear(fmi_field *field) { memset(field->values, 0, fmi_field_length(field) * sizeof(float)); }

fmi_parts fmi_field_sample(const fmi_field *field, double x, double y, double z) {
    fmi_field_spot spot;
    if (!fmi_terrain_locate(field->terrain, x, y, z, &spot)) return (fmi_parts){0};
    const float *value = field->values + fmi_terrain_cell(field->terrain, spot) * field->components;
    return (fmi_parts){value[0], field->components > 1 ? value[1] : 0, field->components > 2 ? value[2] : 0};
}

FMI_INLINE fmi_parts gradient_on(const fmi_terrain *terrain, const fmi_field *field, double x, double y, double z) {
    fmi_field_spot spot;
    if (field->components != 1 || !fmi_terrain_locate(terrain, x, y, z, &spot)) return (fmi_parts){0};
    const size_t cell = fmi_terrain_cell(terrain, spot);
    if (fmi_terrain_is_rock(terrain, cell)) return (fmi_parts){0};
    size_t sides[FMI_MOST_SIDES];
    double v[FMI_MOST_SIDES] = {0};
    const int count = fmi_terrain_sides(terrain, spot, sides);
    for (int i = 0; i < count; i++) v[i] = field->values[fmi_terrain_is_rock(terrain, sides[i]) ? cell : sides[i]];
    if (!terrain->hex) return (fmi_parts){(v[0] - v[1]) / 2, (v[2] - v[3]) / 2, (v[4] - v[5]) / 2};
    const double straight = v[2] + v[3], aside = v[4] + v[5];
    const double rightwards = spot.y & 1 ? aside - straight : straight - aside;
    return (fmi_parts){(v[0] - v[1] + rightwards / 2) / 3, (v[2] + v[4] - (v[3] + v[5])) * FMI_HEX_RISE, 0};
}

fmi_parts fmi_field_gradient(const fmi_field *field, double x, double y, double z) {
    const fmi_terrain *terrain = field->terrain;
    /* The two calls are compiled apart, so that the first pays for no other shape. */
    if (!fmi_terrain_is_plain(terrain)) return gradient_on(terrain, field, x, y, z);
    const fmi_terrain plain = {.width = terrain->width,
                               .height = terrain->height,
                               .wrap = terrain->wrap,
                               .rock = terrain->rock,
                               .open = terrain->open};
    return gradient_on(&plain, field, x, y, 0);
}

static double total_of(const float *values, size_t cells, size_t stride) {
    /* Each addition in a run waits for the one before, so several runs advance side by side. */
    enum { ABREAST = 4, SPAN = ABREAST * FMI_TOTAL_RUN };
    double total = 0;
    size_t first = 0;
    for (; first + SPAN <= cells; first += SPAN) {
        double sums[ABREAST] = {0};
        for (size_t i = first; i < first + FMI_TOTAL_RUN; i++) {
            for (size_t run = 0; run < ABREAST; run++) sums[run] += values[(i + run * FMI_TOTAL_RUN) * stride];
        }
        for (size_t run = 0; run < ABREAST; run++) total += sums[run];
    }
    for (; first < cells; first += FMI_TOTAL_RUN) {
        double sum = 0;
        for (size_t i = first; i < first + FMI_TOTAL_RUN && i < cells; i++) sum += values[i * stride];
        total += sum;
    }
    return total;
}

fmi_parts fmi_field_total(const fmi_field *field) {
    const size_t cells = fmi_terrain_cells(field->terrain), stride = field->components;
    if (stride == 1) return (fmi_parts){.x = total_of(field->values, cells, 1)};
    return (fmi_parts){total_of(field->values, cells, stride), total_of(field->values + 1, cells, stride),
                       stride > 2 ? total_of(field->values + 2, cells, stride) : 0};
}
