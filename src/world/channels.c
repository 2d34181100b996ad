/* A world's channels and rally fields, wherever their values are at the moment. */
#include <math.h>

#include "field/deposit.h"
#include "field/step.h"
#include "world/actions.h"

static int32_t raise(fm_context *context, const fm_error *error) {
    return FMI_RAISE(context, error->status, "%s", error->message);
}

static double answer(fm_context *context, fm_vector vector) {
    context->second = vector.y;
    return vector.x;
}

static double read(fm_context *context, int32_t channel, double x, double y, bool gradient) {
    const fm_world *world = context->world;
    fmi_field *field = &world->fields[channel];
    if (FMI_UNLIKELY(!fmi_finite(x) || !fmi_finite(y))) {
        (void)FMI_RAISE(context, FM_INVALID, "a position must be two finite numbers, got %s and %s", FMI_SHOWN(x),
                        FMI_SHOWN(y));
        return NAN;
    }
    if (!FMI_LOAD(field->stale))
        return answer(context, (gradient ? fmi_field_gradient : fmi_field_sample)(field, x, y));
    fm_vector vector;
    fm_error error;
    if (world->remote->probe(world, field, x, y, gradient ? NULL : &vector, gradient ? &vector : NULL, &error)) {
        raise(context, &error);
        return NAN;
    }
    return answer(context, vector);
}

double fmi_channel_sample(fm_context *context, int32_t channel, double x, double y) {
    return read(context, channel, x, y, false);
}

double fmi_channel_gradient(fm_context *context, int32_t channel, double x, double y) {
    return read(context, channel, x, y, true);
}

double fmi_channel_total(fm_context *context, int32_t channel) {
    const fm_world *world = context->world;
    fmi_field *field = &world->fields[channel];
    const fmi_total *known = fmi_total_recall(context, (fmi_total){.of = field});
    if (known) return answer(context, (fm_vector){known->result, known->second});
    fm_vector total;
    fm_error error;
    if (!FMI_LOAD(field->stale)) {
        total = fmi_field_total(field);
    } else if (world->remote->total(world, field, &total, &error)) {
        raise(context, &error);
        return NAN;
    }
    fmi_total_remember(context, (fmi_total){.of = field, .result = total.x, .second = total.y});
    return answer(context, total);
}

int32_t fmi_deposit_now(fm_context *context, int32_t channel, int32_t cell, double amount, double amount_y) {
    const fm_world *world = context->world;
    fmi_field *field = &world->fields[channel];
    const int32_t row = cell / world->space.width;
    const fm_deposit deposit = {cell - row * world->space.width, row, amount, amount_y};
    bool landed;
    fm_error error;
    fm_status status = world->remote ? world->remote->deposit(world, field, &deposit, &landed, &error)
                                     : fmi_field_deposit(field, &deposit, &landed, &error);
    return status ? raise(context, &error) : landed;
}

int32_t fmi_deposit(fm_context *context, int32_t channel, double x, double y, double amount, double amount_y) {
    const fm_world *world = context->world;
    const fmi_field *field = &world->fields[channel];
    if (FMI_UNLIKELY(!fmi_finite(x) || !fmi_finite(y) || !fmi_finite(amount) || !fmi_finite(amount_y))) {
        fm_error error;
        fmi_deposit_check(field, &(fm_deposit){x, y, amount, amount_y}, &error);
        return raise(context, &error);
    }
    const int32_t cell = fmi_cell_at(world->space, x, y);
    fmi_kind *kind = context->kind;
    if (cell == FM_NONE || (kind && !fmi_alive(kind, context->source)))
        return fmi_refuse(context, kind, context->source);
    if (context->mode != FMI_PARALLEL && context->mode != FMI_CELL_RULE) {
        int32_t result = fmi_deposit_now(context, channel, cell, amount, amount_y);
        return result == 0 ? fmi_refuse(context, kind, context->source) : result;
    }
    fmi_action *action = fmi_buffer_add(context, FMI_DEPOSIT, (uint32_t)channel, field->components - 1);
    if (!action) return FMI_ERROR;
    action->target = (uint32_t)cell;
    action->site = context->site;
    action->value = amount;
    if (action->payload) *fmi_payload(action) = amount_y;
    return 1;
}

fm_status fmi_channels_step(fm_world *world, fm_error *error) {
    if (world->remote) return world->remote->step(world, error);
    fmi_fields_step(world->fields, world->field_count, world->pool);
    return FM_OK;
}

fm_status fmi_channels_fetch(fm_world *world, fm_error *error) {
    fm_status status = world->residence ? world->residence->fetch(world, error) : FM_OK;
    for (uint32_t i = 0; world->remote && !status && i < world->field_count; i++) {
        status = world->remote->fetch(world, &world->fields[i], error);
    }
    return status;
}

fm_status fmi_channels_upload(fm_world *world, fm_error *error) {
    if (world->residence) world->residence->forget(world);
    fm_status status = FM_OK;
    for (uint32_t i = 0; world->remote && !status && i < world->field_count; i++) {
        status = world->remote->upload(world, &world->fields[i], error);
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
