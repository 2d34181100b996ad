/* The small steps that every verb is made of. They take what they depend on as values, so that a caller who knows
 * those at compile time pays for no branch. */
#ifndef FORMIC_WORLD_INLINE_H
#define FORMIC_WORLD_INLINE_H

#include "base/random.h"
#include "base/types.h"
#include "space/space.h"
#include "world/core.h"

FMI_INLINE fmi_stream fmi_stream_of(fm_context *context) {
    const uint64_t owner = context->ids ? (uint64_t)context->ids[context->source] : (uint64_t)context->source;
    return (fmi_stream){context->key + owner * FMI_STEP_OWNER, &context->draws};
}

FMI_INLINE uint64_t fmi_draw(fm_context *context) { return fmi_stream_draw(fmi_stream_of(context)); }
FMI_INLINE uint32_t fmi_choose(fm_context *context, uint32_t count) {
    return fmi_stream_choose(fmi_stream_of(context), count);
}

/* Two distributions: whether their bounds will do, and what a draw then gives. */
FMI_INLINE bool fmi_suits_between(double a, double b) { return fmi_whole(a) && fmi_whole(b) && a <= b; }
FMI_INLINE bool fmi_suits_uniform(double a, double b) { return fmi_finite(b - a) && a <= b; }

FMI_INLINE double fmi_between(uint64_t bits, double a, double b) {
    return (double)((int64_t)a + (int64_t)fmi_below(bits, (uint64_t)((int64_t)b - (int64_t)a) + 1));
}

FMI_INLINE double fmi_uniform(uint64_t bits, double a, double b) {
    const double value = a + (b - a) * fmi_unit(bits);
    return value < b ? value : a; /* rounding can reach b */
}

FMI_INLINE double fmi_x(const fmi_kind *kind, int32_t slot) {
    return kind->continuous ? ((const double *)kind->x)[slot] : ((const int32_t *)kind->x)[slot];
}

FMI_INLINE double fmi_y(const fmi_kind *kind, int32_t slot) {
    return kind->continuous ? ((const double *)kind->y)[slot] : ((const int32_t *)kind->y)[slot];
}

FMI_INLINE fmi_points fmi_points_of(const fmi_kind *kind) {
    return (fmi_points){kind->x, kind->y, kind->flags, kind->continuous, kind->z};
}

FMI_INLINE double fmi_z(const fmi_kind *kind, int32_t slot) { return fmi_z_of(fmi_points_of(kind), (uint32_t)slot); }

/* Its fields and its built-in columns. */
FMI_INLINE uint32_t fmi_column_count(const fmi_kind *kind) {
    return kind->table.count + FMI_BUILT_IN_COLUMNS + kind->deep;
}

FMI_INLINE uint32_t fmi_axis_count(const fmi_kind *kind) { return 2U + kind->deep; }

/* That of x, y or z, from 0. */
FMI_INLINE fmi_column *fmi_axis_column(const fmi_kind *kind, uint32_t axis) {
    return kind->table.columns + kind->table.count + (axis < 2 ? FMI_X_COLUMN + axis : FMI_Z_COLUMN);
}

FMI_INLINE bool fmi_is_axis(const fmi_kind *kind, const fmi_column *column) {
    return column == fmi_axis_column(kind, 0) || column == fmi_axis_column(kind, 1) ||
           column == fmi_axis_column(kind, 2);
}

FMI_INLINE bool fmi_alive(const fmi_kind *kind, int32_t slot) { return !(kind->flags[slot] & FMI_DEAD); }

/* Whether it gets a turn: the dead and those born in this tick do not. */
FMI_INLINE bool fmi_acts(const fmi_kind *kind, int32_t slot) {
    return (uint32_t)slot < kind->acting && fmi_alive(kind, slot);
}

FMI_INLINE int32_t fmi_cell_of(fmi_space space, const fmi_kind *kind, int32_t slot) {
    return fmi_cell_of_point(space, fmi_points_of(kind), slot);
}

#endif
