/* Counts equal bytes in a square of a byte grid, sixteen at a time. */
#ifndef FORMIC_WORLD_MIRROR_H
#define FORMIC_WORLD_MIRROR_H

#include "world/inline.h"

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

/* A mirror has an empty margin all round, so a count near an edge needs no clipping. */
enum { FMI_MIRROR_REACH = 7 };

FMI_INLINE int64_t fmi_mirror_stride(fmi_space space) { return (int64_t)space.width + FMI_MIRROR_REACH; }
FMI_INLINE int64_t fmi_mirror_place(fmi_space space, int32_t x, int32_t y) { return y * fmi_mirror_stride(space) + x; }

/* The count in a mirror's square around a cell. On a wrapped space the square must not cross an edge. */
FMI_INLINE int32_t fmi_count_square(fmi_space space, const uint8_t *cells, int32_t x, int32_t y, int32_t r,
                                    uint8_t wanted) {
    return fmi_count_bytes(cells + fmi_mirror_place(space, x - r, y - r), fmi_mirror_stride(space), 2 * r + 1,
                           2 * r + 1, wanted);
}

FMI_INLINE bool fmi_square_inside(fmi_space space, int32_t x, int32_t y, int32_t r) {
    return x >= r && y >= r && x < space.width - r && y < space.height - r;
}

#endif
