/* Gradients and deposits, for translated code. */
#ifndef FORMIC_NATIVE_CHANNELS_H
#define FORMIC_NATIVE_CHANNELS_H

#include "backend/native/turn.h"
#include "field/limits.h"

/* As fmi_channel_gradient. */
FMI_INLINE double fmn_gradient(fmn_turn *turn, int32_t channel, fmi_space space, bool rock, double x, double y) {
    const fmi_field *field = &turn->world->fields[channel];
    if (FMI_UNLIKELY(space.shape == FMI_HEXAGONS || FMI_LOAD(field->stale) ||
                     !(x >= 1 && x < space.width - 1 && y >= 1 && y < space.height - 1))) {
        return fmi_channel_gradient(turn->context, channel, x, y, 0);
    }
    const int64_t cell = fmi_cell_under(space, x, y), row = space.width;
    const uint8_t *rocks = rock ? turn->world->rock + cell : 0;
    if (rock && (rocks[0] | rocks[-1] | rocks[1] | rocks[-row] | rocks[row])) {
        return fmi_channel_gradient(turn->context, channel, x, y, 0);
    }
    const float *at = field->values + cell;
    turn->context->second = ((double)at[row] - at[-row]) / 2;
    return ((double)at[1] - at[-1]) / 2;
}

/* Buffers a deposit of finite amounts on a cell. */
FMI_INLINE int32_t fmn_add_deposit(fmn_turn *turn, int32_t source, uint32_t site, int32_t channel, bool rally,
                                   int32_t cell, double amount, double amount_y) {
    turn->context->source = source;
    fmi_action *action = fmi_buffer_add(turn->context, FMI_DEPOSIT, (uint32_t)channel, rally);
    if (!action) return FMI_ERROR;
    action->target = (uint32_t)cell;
    action->site = site;
    action->value = amount;
    if (rally) *fmi_payload(action) = amount_y;
    return 1;
}

/* As fmi_deposit, in a `together` layer or a cell rule. */
FMI_INLINE int32_t fmn_buffer_deposit(fmn_turn *turn, uint32_t site, int32_t channel, fmi_space space, bool rally,
                                      double x, double y, double amount, double amount_y) {
    if (FMI_UNLIKELY(!fmi_inside(space, x, y) || !fmi_finite(amount) || !fmi_finite(amount_y))) {
        return fmi_deposit(fmn_core_from(turn, site), channel, x, y, 0, amount, amount_y, 0);
    }
    return fmn_add_deposit(turn, turn->source, site, channel, rally, fmi_cell_under(space, x, y), amount, amount_y);
}

/* As fmi_deposit, on a channel and at once. `flags` are those of the source's kind, if there is one. */
FMI_INLINE int32_t fmn_deposit(fmn_turn *turn, uint32_t site, int32_t channel, fmi_space space, bool rock,
                               const uint8_t *flags, double x, double y, double amount) {
    const fm_world *world = turn->world;
    const fmi_field *field = &world->fields[channel];
    if (FMI_UNLIKELY(!fmi_inside(space, x, y) || !(__builtin_fabs(amount) < FMI_FIELD_SMALL) || field->radius >= 1 ||
                     world->remote || (rock && world->rock[fmi_cell_under(space, x, y)]) ||
                     (flags && flags[turn->source] & FMI_DEAD))) {
        return fmi_deposit(fmn_core_from(turn, site), channel, x, y, 0, amount, 0, 0);
    }
    float *value = field->values + fmi_cell_under(space, x, y);
    *value = fmi_field_cut(*value + fmi_field_cut((float)amount));
    return 1;
}

#endif
