/* Hexagons with pointed tops. They are stored as squares are, and odd rows lie half a cell to the right, so what an
 * offset means depends on whether it starts from an odd row. No offset is longer along an axis than it is in steps, so
 * whatever holds the square around a cell holds its hexagon too. */
#ifndef FORMIC_SPACE_HEX_H
#define FORMIC_SPACE_HEX_H

/* Only space.h includes this. */

FMI_INLINE bool fmi_is_hex(fmi_metric metric) { return metric >= FMI_HEX_EVEN; }
FMI_INLINE fmi_metric fmi_hex_metric(int32_t y) { return (fmi_metric)(FMI_HEX_EVEN + (y & 1)); }

/* Two rows take a step across for nothing, and one more row does if it leans the right way. */
FMI_INLINE int64_t fmi_hex_steps(fmi_metric metric, int64_t dx, int64_t dy) {
    const int64_t down = __builtin_llabs(dy);
    const int64_t steps = __builtin_llabs(dx) + ((down + ((dx > 0) != (metric == FMI_HEX_ODD))) >> 1);
    return steps > down ? steps : down;
}

/* Halfway round an even width, both ways are as short by their coordinates, but one may take a step fewer. */
FMI_INLINE int32_t fmi_hex_way(fmi_space space, fmi_metric metric, int32_t dx, int32_t dy) {
    if (!space.wrap || space.width & 1) return dx;
    return dy & 1 && dx == (metric == FMI_HEX_ODD ? -space.width : space.width) / 2 ? -dx : dx;
}

FMI_INLINE fmi_stretch fmi_row_within(fmi_space space, int64_t y, int64_t dy, int64_t r, bool manhattan) {
    const int64_t down = __builtin_llabs(dy);
    if (space.shape == FMI_HEXAGONS) return (fmi_stretch){(down >> 1) + (down & y & 1) - r, 2 * r + 1 - down};
    return manhattan ? (fmi_stretch){down - r, 2 * (r - down) + 1} : (fmi_stretch){-r, 2 * r + 1};
}

#endif
