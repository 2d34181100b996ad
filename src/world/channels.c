/* A world's channels and rally fields, wherever their values are at the moment. */
#include <math.h>

#include "field/deposit.h"
#include "field/step.h"
#include "world/internal.h"

static int32_t raise(fm_context *context, const fm_error *error) {
    return FMI_RAISE(context, error->status, "%s", error->message);
}

static double answer(fm_context *context, fmi_parts vector) {
    context->second = vector.y;
    context->third = vector.z;
    return vector.x;
}

FMI_INLINE double read(fm_context *context, int32_t channel, double x, double y, double z, bool gradient) {
    const fm_world *world = context->world;
    fmi_field *field = &world->fields[channel];
    if (FMI_UNLIKELY(!fmi_finite(x) || !fmi_finite(y) || !fmi_finite(z))) {
        fmi_bad_point(context, x, y, z);
        return NAN;
    }
    if (!FMI_LOAD(field->stale))
        return answer(context, (gradient ? fmi_field_gradient : fmi_field_sample)(field, x, y, z));
    fmi_parts vector;
    fm_error error;
    if (world->remote->probe(world->remote->fields, field, x, y, z, gradient ? NULL : &vector,
                             gradient ? &vector : NULL, &error)) {
        raise(context, &error);
        return NAN;
    }
    return answer(context, vector);
}

double fmi_channel_sample(fm_context *context, int32_t channel, double x, double y, double z) {
    return read(context, channel, x, y, z, false);
}

double fmi_channel_gradient(fm_context *context, int32_t channel, double x, double y, double z) {
    return read(context, channel, x, y, z, true);
}

double fmi_channel_total(fm_context *context, int32_t channel) {
    const fm_world *world = context->world;
    fmi_field *field = &world->fields[channel];
    const fmi_total *known = fmi_total_recall(context, (fmi_total){.of = field});
    if (known) return answer(context, (fmi_parts){known->result, known->second, known->third});
    fmi_parts total;
    fm_error error;
    if (!FMI_LOAD(field->stale)) {
        total = fmi_field_total(field);
    } else if (world->remote->total(world->remote->fields, field, &total, &error)) {
        raise(context, &error);
        return NAN;
    }
    fmi_total_remember(context, (fmi_total){.of = field, .result = total.x, .second = total.y, .third = total.z});
    return answer(context, total);
}

int32_t fmi_deposit_now(fm_context *context, int32_t channel, int32_t cell, const double *amounts) {
    const fm_world *world = context->world;
    fmi_field *field = &world->fields[channel];
    const fmi_field_spot at = fmi_terrain_spot(field->terrain, (uint32_t)cell);
    if (!world->remote && fmi_deposit_in_open(field, at.x, at.y, amounts[0], amounts[1])) return 1;
    const fmi_dose deposit = {at.x, at.y, at.z, {amounts[0], amounts[1], amounts[2]}};
    bool landed;
    fm_error error;
    fm_status status = world->remote ? world->remote->deposit(world->remote->fields, field, &deposit, &landed, &error)
                                     : fmi_field_deposit(field, &deposit, &landed, &error);
    return status ? raise(context, &error) : landed;
}

fm_status fmi_channels_step(fm_world *world, fm_error *error) {
    if (world->remote) return world->remote->step(world, error);
    fmi_fields_step(world->fields, world->field_count, world->pool);
    return FM_OK;
}

fm_status fmi_channels_fetch(fm_world *world, fm_error *error) {
    fm_status status = world->residence ? world->residence->fetch(world, error) : FM_OK;
    for (uint32_t i = 0; world->remote && !status && i < world->field_count; i++) {
        status = world->remote->fetch(world->remote->fields, &world->fields[i], error);
    }
    return status;
}

fm_status fmi_channels_upload(fm_world *world, fm_error *error) {
    if (world->residence) world->residence->forget(world);
    fm_status status = FM_OK;
    for (uint32_t i = 0; world->remote && !status && i < world->field_count; i++) {
        status = world->remote->upload(world->remote->fields, &world->fields[i], error);
    }
    return status;
}

fm_status fmi_channels_reset(fm_world *world, fm_error *error) {
    for (uint32_t i = 0; world->touched && i < world->field_count; i++) fmi_field_clear(&world->fields[i]);
    return world->touched ? fmi_channels_upload(world, error) : FM_OK;
}

void fmi_rock_ready(fm_world *world) {
    if (world->field_count) fmi_terrain_set_rock(&world->terrain, world->rock);
}
