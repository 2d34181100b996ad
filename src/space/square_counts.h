/* The square space's counts of equal values around a cell. Bytes in a square go sixteen at a time. */
#ifndef FORMIC_SPACE_SQUARE_COUNTS_H
#define FORMIC_SPACE_SQUARE_COUNTS_H

/* Only space.h includes this. */

typedef uint8_t fmi_bytes __attribute__((vector_size(16)));
typedef uint64_t fmi_words __attribute__((vector_size(16)));

/* `rows` rows of `span` bytes each, both at most 15. A row may be read to its sixteenth byte. */
FMI_INLINE int32_t fmi_count_bytes(const uint8_t *corner, int64_t stride, int32_t rows, int32_t span, uint8_t wanted) {
    static const uint8_t window[32] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    fmi_bytes sums = {0}, row;
    for (int32_t i = 0; i < rows; i++) {
#ifdef __SANITIZE_ADDRESS__
        /* A fenced array may not be read past its end. */
        row = (fmi_bytes){0};
        __builtin_memcpy(&row, corner + i * stride, (size_t)span);
#else
        if (span <= 8) { /* half as likely to reach into a second cache line */
            uint64_t eight;
            __builtin_memcpy(&eight, corner + i * stride, sizeof eight);
            row = (fmi_bytes)(fmi_words){eight};
        } else {
            __builtin_memcpy(&row, corner + i * stride, sizeof row);
        }
#endif
        sums -= (fmi_bytes)(row == wanted);
    }
    __builtin_memcpy(&row, window + 16 - span, sizeof row);
#ifdef __SSE2__
    typedef char lanes __attribute__((vector_size(16)));
    fmi_words halves = (fmi_words)__builtin_ia32_psadbw128((lanes)(sums & row), (lanes){0});
    return (int32_t)(span <= 8 ? halves[0] : halves[0] + halves[1]);
#else
    fmi_words halves = (fmi_words)(sums & row);
    return (int32_t)((halves[0] + halves[1]) * 0x0101010101010101u >> 56); /* at most 225, so no byte carries */
#endif
}

/* The same for the bytes within `r` straight steps of one. */
FMI_INLINE int32_t fmi_count_diamond(const uint8_t *centre, int64_t stride, int32_t r, uint8_t wanted) {
    int32_t count = (centre[-r * stride] == wanted) + ((r > 0) & (centre[r * stride] == wanted));
    if (r == 1) return count + (centre[-1] == wanted) + (centre[0] == wanted) + (centre[1] == wanted);
    for (int32_t dy = 1 - r; dy < r; dy++) {
        const int32_t half = r - __builtin_abs(dy);
        count += fmi_count_bytes(centre + dy * stride - half, 0, 1, 2 * half + 1, wanted);
    }
    return count;
}

/* The same for the hexagons within `r` steps of one in row `y`. */
FMI_INLINE int32_t fmi_count_hexagon(const uint8_t *centre, int64_t stride, int32_t y, int32_t r, uint8_t wanted) {
    const fmi_space space = {.shape = FMI_HEXAGONS};
    int32_t count = fmi_count_bytes(centre - r, 0, 1, 2 * r + 1, wanted);
    for (int32_t dy = 1; dy <= r; dy++) {
        const fmi_stretch row = fmi_row_within(space, y, dy, r, false);
        count += fmi_count_bytes(centre - dy * stride + row.first, 2 * dy * stride, 2, (int32_t)row.count, wanted);
    }
    return count;
}

/* A mirror has an empty margin all round, so a count near an edge needs no clipping. With a depth it has none,
 * and lies as the cells do. */
FMI_INLINE int64_t fmi_mirror_stride(fmi_space space) { return (int64_t)space.width + FMI_MIRROR_REACH; }
FMI_INLINE int64_t fmi_mirror_place(fmi_space space, int32_t x, int32_t y) { return y * fmi_mirror_stride(space) + x; }
FMI_INLINE int64_t fmi_mirror_size(fmi_space space) {
    return space.depth ? space.cells : fmi_mirror_place(space, 0, space.height);
}
FMI_INLINE int64_t fmi_mirror_margin(fmi_space space) {
    return space.depth ? 0 : fmi_mirror_place(space, FMI_MIRROR_REACH, FMI_MIRROR_REACH);
}
FMI_INLINE bool fmi_meets_itself(fmi_space space, int32_t r) {
    return space.wrap && (2 * r >= space.width || 2 * r >= space.height || (space.depth && 2 * r >= space.depth));
}

/* The count in a mirror's square around a cell, or its hexagon. On a wrapped space the square must not cross an edge.
 */
FMI_INLINE int32_t fmi_count_square(fmi_space space, const uint8_t *cells, int32_t x, int32_t y, int32_t r,
                                    uint8_t wanted) {
    if (space.shape == FMI_HEXAGONS)
        return fmi_count_hexagon(cells + fmi_mirror_place(space, x, y), fmi_mirror_stride(space), y, r, wanted);
    return fmi_count_bytes(cells + fmi_mirror_place(space, x - r, y - r), fmi_mirror_stride(space), 2 * r + 1,
                           2 * r + 1, wanted);
}

/* The same within `r` straight steps. */
FMI_INLINE int32_t fmi_count_mirror_diamond(fmi_space space, const uint8_t *cells, int32_t x, int32_t y, int32_t r,
                                            uint8_t wanted) {
    return fmi_count_diamond(cells + fmi_mirror_place(space, x, y), fmi_mirror_stride(space), r, wanted);
}

/* The square, unrolled for the usual radii. */
FMI_INLINE int32_t fmi_count_any_square(fmi_space space, const uint8_t *cells, int32_t x, int32_t y, int32_t r,
                                        uint8_t wanted) {
    if (r == 1) return fmi_count_square(space, cells, x, y, 1, wanted);
    return r == 2 ? fmi_count_square(space, cells, x, y, 2, wanted) : fmi_count_square(space, cells, x, y, r, wanted);
}

FMI_INLINE int32_t fmi_count_by_offset(fmi_space space, const void *cells, int type, int64_t stride, int64_t x,
                                       int64_t y, int64_t r, bool manhattan, double value) {
    int32_t count = 0;
    const int64_t top = space.wrap || y > r ? y - r : 0;
    const int64_t bottom = space.wrap || y + r < space.height ? y + r : space.height - 1;
    for (int64_t row = top; row <= bottom; row++) {
        const char *values = (const char *)cells + fmi_wrap(row, space.height) * stride * FMI_TYPE[type].size;
        const fmi_stretch span = fmi_row_within(space, y, row - y, r, manhattan);
        const int64_t first = x + span.first, last = first + span.count - 1;
        const int64_t left = space.wrap || first > 0 ? first : 0;
        const int64_t right = space.wrap || last < space.width ? last : space.width - 1;
        for (int64_t at = left; at <= right; at++) count += fmi_load(values, type, fmi_wrap(at, space.width)) == value;
    }
    return count;
}

FMI_INLINE int32_t fmi_count_values(fmi_space space, const void *cells, int type, int32_t x, int32_t y, int32_t r,
                                    bool manhattan, double value) {
    return fmi_count_by_offset(space, cells, type, space.width, x, y, r, manhattan, value);
}

FMI_INLINE int32_t fmi_count_byte_values(fmi_space space, const uint8_t *cells, int32_t x, int32_t y, int32_t r,
                                         bool manhattan, uint8_t wanted) {
    if (r > FMI_MIRROR_REACH || !fmi_square_inside(space, x, y, r)) {
        return fmi_count_values(space, cells, FM_U8, x, y, r, manhattan, wanted);
    }
    if (space.shape == FMI_HEXAGONS)
        return fmi_count_hexagon(cells + fmi_cell_index(space, x, y), space.width, y, r, wanted);
    if (manhattan) return fmi_count_diamond(cells + fmi_cell_index(space, x, y), space.width, r, wanted);
    return fmi_count_bytes(cells + fmi_cell_index(space, x - r, y - r), space.width, 2 * r + 1, 2 * r + 1, wanted);
}

FMI_INLINE int32_t fmi_count_mirrored(fmi_space space, const uint8_t *cells, int32_t x, int32_t y, int32_t r,
                                      bool manhattan, uint8_t wanted) {
    if (space.wrap && !fmi_square_inside(space, x, y, r)) {
        return fmi_count_by_offset(space, cells, FM_U8, fmi_mirror_stride(space), x, y, r, manhattan, wanted);
    }
    return manhattan ? fmi_count_mirror_diamond(space, cells, x, y, r, wanted)
                     : fmi_count_any_square(space, cells, x, y, r, wanted);
}

#endif
