/* Samples, gradients and deposits, for translated code. On a flat space each z is 0. */
#ifndef FORMIC_NATIVE_CHANNELS_H
#define FORMIC_NATIVE_CHANNELS_H

#include "backend/native/turn.h"
#include "field/limits.h"

FMI_INLINE int32_t fmn_parts(fmi_space space, bool rally) { return !rally ? 1 : space.depth ? 3 : 2; }

/* As fmi_channel_sample. */
FMI_INLINE double fmn_sample(fmn_turn *turn, int32_t channel, fmi_space space, bool rally, double x, double y,
                             double z) {
    const fmi_field *field = &turn->world->fields[channel];
    if (FMI_UNLIKELY(FMI_LOAD(field->stale) || !fmi_cube_inside(space, x, y, z))) {
        return fmi_channel_sample(turn->context, channel, x, y, z);
    }
    const float *value = field->values + (int64_t)fmi_cube_under(space, x, y, z) * fmn_parts(space, rally);
    if (rally) turn->context->second = value[1];
    if (rally && space.depth) turn->context->third = value[2];
    return value[0];
}

/* As fmi_channel_gradient. */
FMI_INLINE double fmn_gradient(fmn_turn *turn, int32_t channel, fmi_space space, bool rock, double x, double y,
                               double z) {
    const fmi_field *field = &turn->world->fields[channel];
    if (FMI_UNLIKELY(FMI_LOAD(field->stale) || !(x >= 1 && x < space.width - 1 && y >= 1 && y < space.height - 1) ||
                     (space.depth && !(z >= 1 && z < space.depth - 1)))) {
        return fmi_channel_gradient(turn->context, channel, x, y, z);
    }
    const bool hex = space.shape == FMI_HEXAGONS;
    const int64_t cell = fmi_cube_under(space, x, y, z), row = space.width, aside = 2 * ((int32_t)y & 1) - 1;
    const int64_t fifth = hex ? aside + row : space.depth ? row * space.height : 0, sixth = hex ? aside - row : -fifth;
    const uint8_t *rocks = rock ? turn->world->rock + cell : 0;
    if (rock && (rocks[0] | rocks[-1] | rocks[1] | rocks[-row] | rocks[row] | rocks[fifth] | rocks[sixth])) {
        return fmi_channel_gradient(turn->context, channel, x, y, z);
    }
    const float *at = field->values + cell;
    if (hex) {
        const double left = (double)at[row + (aside >> 1)] + at[(aside >> 1) - row];
        const double right = (double)at[row + (aside >> 1) + 1] + at[(aside >> 1) + 1 - row];
        turn->context->second = ((double)at[row] + at[fifth] - ((double)at[-row] + at[sixth])) * FMI_HEX_RISE;
        return ((double)at[1] - at[-1] + (right - left) / 2) / 3;
    }
    turn->context->second = ((double)at[row] - at[-row]) / 2;
    if (space.depth) turn->context->third = ((double)at[fifth] - at[sixth]) / 2;
    return ((double)at[1] - at[-1]) / 2;
}

/* Buffers a deposit of finite amounts on a cell. */
FMI_INLINE int32_t fmn_add_deposit(fmn_turn *turn, int32_t source, uint32_t site, int32_t channel, int32_t parts,
                                   int32_t cell, double amount, double amount_y, double amount_z) {
    turn->context->source = source;
    fmi_action *action = fmi_buffer_add(turn->context, FMI_DEPOSIT, (uint32_t)channel, parts - 1);
    if (!action) return FMI_ERROR;
    action->target = (uint32_t)cell;
    action->site = site;
    action->value = amount;
    if (parts > 1) fmi_payload(action)[0] = amount_y;
    if (parts > 2) fmi_payload(action)[1] = amount_z;
    return 1;
}

/* As fmi_deposit, in a `together` layer or a cell rule. */
FMI_INLINE int32_t fmn_buffer_deposit(fmn_turn *turn, uint32_t site, int32_t channel, fmi_space space, bool rally,
                                      double x, double y, double z, double amount, double amount_y, double amount_z) {
    if (FMI_UNLIKELY(!fmi_cube_inside(space, x, y, z) || !fmi_finite(amount) || !fmi_finite(amount_y) ||
                     !fmi_finite(amount_z))) {
        return fmi_deposit(fmn_core_from(turn, site), channel, x, y, z, amount, amount_y, amount_z);
    }
    return fmn_add_deposit(turn, turn->source, site, channel, fmn_parts(space, rally), fmi_cube_under(space, x, y, z),
                           amount, amount_y, amount_z);
}

/* As fmi_deposit, on a channel and at once. `flags` are those of the source's kind, if there is one. */
FMI_INLINE int32_t fmn_deposit(fmn_turn *turn, uint32_t site, int32_t channel, fmi_space space, bool rock,
                               const uint8_t *flags, double x, double y, double z, double amount) {
    const fm_world *world = turn->world;
    const fmi_field *field = &world->fields[channel];
    if (FMI_UNLIKELY(!fmi_cube_inside(space, x, y, z) || !(__builtin_fabs(amount) < FMI_FIELD_SMALL) ||
                     field->radius >= 1 || world->remote || (rock && world->rock[fmi_cube_under(space, x, y, z)]) ||
                     (flags && flags[turn->source] & FMI_DEAD))) {
        return fmi_deposit(fmn_core_from(turn, site), channel, x, y, z, amount, 0, 0);
    }
    float *value = field->values + fmi_cube_under(space, x, y, z);
    *value = fmi_field_cut(*value + fmi_field_cut((float)amount));
    return 1;
}

#endif
