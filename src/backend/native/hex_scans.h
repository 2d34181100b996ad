/* Lists the solids around a hexagon from their cells, row by row: see FMI_ROWS_RADIUS. */
#ifndef FORMIC_NATIVE_HEX_SCANS_H
#define FORMIC_NATIVE_HEX_SCANS_H

#include "backend/native/scans.h"

typedef struct fmn_occupied {
    const uint32_t *slots;  /* from fmi_occupants */
    const uint8_t *present; /* 1 where one of the kind stands, or else `rock` does */
    int64_t stride;         /* between the rows of that */
    const uint8_t *rock;    /* or NULL */
    bool own;               /* the asker is a living solid, so no other is in its cell */
} fmn_occupied;

/* The slot of an empty cell is still one of the kind's, so its row may be read. */
FMI_INLINE void fmn_consider_cell(fmn_occupied o, fmn_reach s, fmn_list *list, int64_t x, int64_t y, int32_t dx,
                                  int32_t dy) {
    const int64_t cell = y * s.space.width + x;
    const uint32_t slot = o.slots[cell], taken = o.present[y * o.stride + x] - (o.rock ? o.rock[cell] : 0);
    if (s.nearest) {
        const uint64_t steps = (uint64_t)fmi_hex_steps(fmi_hex_metric(s.y), dx, dy);
        fmn_admit(s, 0, false, list, slot, steps | ((uint64_t)taken - 1), dx, dy);
        return;
    }
    const int32_t before = list->count;
    fmn_admit(s, 0, true, list, slot, 0, dx, dy);
    list->count = before + ((list->count - before) & (int32_t)taken);
}

/* On a wrapped space the hexagon must not meet itself. */
FMI_INLINE int32_t fmn_list_by_rows(fmn_occupied o, fmn_reach s, fmi_entries found, uint32_t top) {
    if (FMI_UNLIKELY(!o.slots)) return FM_NONE;
    const fmi_space space = s.space;
    fmn_list list = fmn_empty_list(found, top, (uint64_t)s.r);
    if (o.own) s.skip = UINT32_MAX;
    if (!FMI_UNLIKELY(!fmi_square_inside(space, s.x, s.y, s.r))) {
#pragma GCC unroll 5
        for (int32_t dy = -s.r; dy <= s.r; dy++) {
            const fmi_stretch row = fmi_row_within(space, s.y, dy, s.r, false);
#pragma GCC unroll 5
            for (int32_t i = 0; i < row.count; i++) {
                const int32_t dx = (int32_t)row.first + i;
                if (!o.own || dy || dx) fmn_consider_cell(o, s, &list, (int64_t)s.x + dx, (int64_t)s.y + dy, dx, dy);
            }
        }
        return list.count;
    }
#pragma GCC unroll 1
    for (int32_t dy = -s.r; dy <= s.r; dy++) {
        const fmi_stretch row = fmi_row_within(space, s.y, dy, s.r, false);
#pragma GCC unroll 1
        for (int32_t dx = (int32_t)row.first; dx < row.first + row.count; dx++) {
            const fmi_grid_point at = fmi_confine_grid_point(space, (int64_t)s.x + dx, (int64_t)s.y + dy);
            const bool inside = space.wrap || (at.x - s.x == dx && at.y - s.y == dy);
            if (inside && (!o.own || dy || dx)) fmn_consider_cell(o, s, &list, at.x, at.y, dx, dy);
        }
    }
    return list.count;
}

#endif
