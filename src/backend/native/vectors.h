/* What a cell rule is written with where it takes a block of cells at once. A vector has 32 bytes, and `fmn_u2` has
 * lanes of 2 of them. Whole numbers wrap round, and a condition is a mask. Lanes whose result nobody wants may hold
 * anything, so everything here is defined on any operands. */
#ifndef FORMIC_NATIVE_VECTORS_H
#define FORMIC_NATIVE_VECTORS_H

#include "world/inline.h"

#ifdef __AVX2__
#define FMN_VECTORS 1

typedef double fmn_real __attribute__((vector_size(32)));
typedef float fmn_floats __attribute__((vector_size(16)));
typedef char fmn_chars __attribute__((vector_size(32)));

static const uint64_t FMN_ONES_THEN_ZEROS[8] = {~0ull, ~0ull, ~0ull, ~0ull};

/* fmn_all has one number in every lane, fmn_count counts up from one, and fmn_first is the mask of the first lanes. */
#define FMN_LANES(width, bits, ...)                                                                                    \
    typedef uint##bits##_t fmn_u##width __attribute__((vector_size(32)));                                              \
    typedef int##bits##_t fmn_s##width __attribute__((vector_size(32)));                                               \
    FMI_INLINE fmn_u##width fmn_all##width(uint##bits##_t value) { return (fmn_u##width){0} + value; }                 \
    FMI_INLINE fmn_u##width fmn_count##width(uint##bits##_t first) { return (fmn_u##width){__VA_ARGS__} + first; }     \
    FMI_INLINE fmn_u##width fmn_first##width(int64_t count) {                                                          \
        count = count < 0 ? 0 : count < 32 / (width) ? count : 32 / (width);                                           \
        fmn_u##width mask;                                                                                             \
        __builtin_memcpy(&mask, (const char *)FMN_ONES_THEN_ZEROS + 32 - count * (width), 32);                         \
        return mask;                                                                                                   \
    }
#define FMN_FOUR(F, n) F(n), F((n) + 1), F((n) + 2), F((n) + 3)
#define FMN_SIXTEEN(F, n) FMN_FOUR(F, n), FMN_FOUR(F, (n) + 4), FMN_FOUR(F, (n) + 8), FMN_FOUR(F, (n) + 12)
FMN_LANES(1, 8, FMN_SIXTEEN(, 0), FMN_SIXTEEN(, 16))
FMN_LANES(2, 16, FMN_SIXTEEN(, 0))
FMN_LANES(4, 32, FMN_FOUR(, 0), FMN_FOUR(, 4))
FMN_LANES(8, 64, FMN_FOUR(, 0))

FMI_INLINE fmn_real fmn_all_real(double value) { return (fmn_real){value, value, value, value}; }
FMI_INLINE bool fmn_any(fmn_u8 mask) { return __builtin_ia32_pmovmskb256((fmn_chars)mask) != 0; }

#define FMN_BLEND(mask, yes, no) (((mask) & (yes)) | (~(mask) & (no)))

FMI_INLINE fmn_real fmn_blend_real(fmn_u8 mask, fmn_real yes, fmn_real no) {
    return (fmn_real)FMN_BLEND(mask, (fmn_u8)yes, (fmn_u8)no);
}

/* Goes through the vectors of a block. Written out, the loop would only take longer to compile. */
#define FMN_PARTS(cells, lanes) _Pragma("GCC unroll 1") for (int64_t part = 0; part < (cells); part += (lanes))

#define FMN_EACH_LANE(V, value)                                                                                        \
    ({                                                                                                                 \
        V lanes;                                                                                                       \
        for (int lane = 0; lane < (int)(sizeof lanes / sizeof lanes[0]); lane++) lanes[lane] = (value);                \
        lanes;                                                                                                         \
    })

/* Only the lanes of a mask. */
#define FMN_SOME_LANES(V, mask, value)                                                                                 \
    ({                                                                                                                 \
        V lanes = {0};                                                                                                 \
        for (int left = __builtin_ia32_movmskpd256((fmn_real)(mask)); left; left &= left - 1) {                        \
            const int lane = __builtin_ctz(left);                                                                      \
            lanes[lane] = (value);                                                                                     \
        }                                                                                                              \
        lanes;                                                                                                         \
    })

#define FMN_GATHER(V, items, index)                                                                                    \
    ({                                                                                                                 \
        const __auto_type places = (index);                                                                            \
        FMN_EACH_LANE(V, (items)[places[lane]]);                                                                       \
    })

/* Loads, each of a type into lanes of a width. gcc widens a vector in pieces, so it is told the instruction. */

#define FMN_LOAD(T, width, V)                                                                                          \
    FMI_INLINE V fmn_load_##T##_##width(const T *items) {                                                              \
        V result;                                                                                                      \
        __builtin_memcpy(&result, items, sizeof result);                                                               \
        return result;                                                                                                 \
    }
#if defined(__clang__) || defined(__SANITIZE_ADDRESS__)
#define FMN_WIDEN(T, width, V, instruction)                                                                            \
    FMI_INLINE V fmn_load_##T##_##width(const T *items) {                                                              \
        T narrow __attribute__((vector_size(32 / (width) * sizeof(T))));                                               \
        __builtin_memcpy(&narrow, items, sizeof narrow);                                                               \
        return __builtin_convertvector(narrow, V);                                                                     \
    }
#else
#define FMN_WIDEN(T, width, V, instruction)                                                                            \
    FMI_INLINE V fmn_load_##T##_##width(const T *items) {                                                              \
        V result;                                                                                                      \
        __asm__(instruction " %1, %0" : "=x"(result) : "m"(*(const T(*)[32 / (width)]) items));                        \
        return result;                                                                                                 \
    }
#endif
#define FMN_WHOLE_LOADS(U, extend)                                                                                     \
    FMN_LOAD(U##8_t, 1, fmn_u1)                                                                                        \
    FMN_LOAD(U##16_t, 2, fmn_u2)                                                                                       \
    FMN_LOAD(U##32_t, 4, fmn_u4)                                                                                       \
    FMN_WIDEN(U##8_t, 2, fmn_u2, extend "bw")                                                                          \
    FMN_WIDEN(U##8_t, 4, fmn_u4, extend "bd")                                                                          \
    FMN_WIDEN(U##8_t, 8, fmn_u8, extend "bq")                                                                          \
    FMN_WIDEN(U##16_t, 4, fmn_u4, extend "wd")                                                                         \
    FMN_WIDEN(U##16_t, 8, fmn_u8, extend "wq")                                                                         \
    FMN_WIDEN(U##32_t, 8, fmn_u8, extend "dq")
FMN_WHOLE_LOADS(uint, "vpmovzx")
FMN_WHOLE_LOADS(int, "vpmovsx")
FMN_LOAD(int64_t, 8, fmn_u8)
FMN_LOAD(double, 8, fmn_real)

FMI_INLINE fmn_real fmn_widen(fmn_floats values) {
#ifdef __clang__
    return __builtin_convertvector(values, fmn_real);
#else
    return __builtin_ia32_cvtps2pd256(values);
#endif
}

FMI_INLINE fmn_real fmn_load_float_8(const float *items) {
    fmn_floats values;
    __builtin_memcpy(&values, items, sizeof values);
    return fmn_widen(values);
}

/* The edges that a block of cells may be near. */
enum { FMN_LEFT = 1, FMN_RIGHT = 2, FMN_OUTER_ROWS = 4, FMN_ANY_EDGE = 7 };

/* How many rows or planes on another lies. Past a wall, where any will do, it is the cell's own. */
FMI_INLINE int64_t fmn_away(int64_t at, int64_t offset, bool wrap, int64_t size, int edges) {
    if (!(edges & FMN_OUTER_ROWS) || (uint64_t)(at + offset) < (uint64_t)size) return offset;
    return wrap ? (offset < 0 ? offset + size : offset - size) : 0;
}

/* How far from a vector that overhangs a row are the cells at the row's other end. */
FMI_INLINE int64_t fmn_across(int64_t x, int64_t lanes, fmi_space space) {
    return x < 0 ? space.width : x + lanes > space.width ? -space.width : 0;
}

/* Stores */

#define FMN_STORE(items, vector) __builtin_memcpy(items, &(vector), sizeof(vector))

FMI_INLINE void fmn_store_double(double *items, fmn_real values) { FMN_STORE(items, values); }

FMI_INLINE void fmn_store_float(float *items, fmn_real values) {
    const fmn_floats rounded = __builtin_ia32_cvtpd2ps256(values);
    FMN_STORE(items, rounded);
}

/* Stores the low `size` bytes of each lane. */
FMI_INLINE void fmn_store_cut(void *items, int size, fmn_u1 values, int width) {
    if (size == width) {
        FMN_STORE(items, values);
        return;
    }
#define FMN_KEPT(n) (char)(((n) / size * width + (n) % size) & 15)
    const fmn_chars kept = {FMN_SIXTEEN(FMN_KEPT, 0), FMN_SIXTEEN(FMN_KEPT, 0)};
    const fmn_u8 halves = (fmn_u8)__builtin_ia32_pshufb256((fmn_chars)values, kept);
    const uint64_t low = halves[0], high = halves[2], bytes = 16 / width * size;
    __builtin_memcpy(items, &low, bytes);
    __builtin_memcpy((char *)items + bytes, &high, bytes);
}

/* The last block of a row may overlap the one before, whose `done` cells must not be changed twice. */
#define FMN_COMMIT(cells, written, done)                                                                               \
    do {                                                                                                               \
        if (done) {                                                                                                    \
            __builtin_memcpy((cells) + (done), (written) + (done), sizeof(written) - (done) * sizeof *(written));      \
        } else {                                                                                                       \
            FMN_COPY(cells, written);                                                                                  \
        }                                                                                                              \
    } while (0)

/* In whole vectors, which a compiler can leave in their registers. */
#define FMN_COPY(cells, written)                                                                                       \
    for (uint64_t byte = 0; byte < sizeof(written); byte += 32) {                                                      \
        uint8_t piece __attribute__((vector_size(sizeof(written) < 32 ? sizeof(written) : 32)));                       \
        __builtin_memcpy(&piece, (char *)(written) + byte, sizeof piece);                                              \
        FMN_STORE((char *)(cells) + byte, piece);                                                                      \
    }

/* Arithmetic, with the results of numbers.h */

FMI_INLINE fmn_real fmn_vector_abs(fmn_real x) { return (fmn_real)((fmn_u8)x & INT64_MAX); }
FMI_INLINE fmn_real fmn_vector_floor(fmn_real x) { return __builtin_ia32_roundpd256(x, 9); }
FMI_INLINE fmn_real fmn_vector_trunc(fmn_real x) { return __builtin_ia32_roundpd256(x, 11); }
FMI_INLINE fmn_real fmn_vector_sqrt(fmn_real x) { return __builtin_ia32_sqrtpd256(x); }

/* The instructions give their second operand if either is NaN. */
FMI_INLINE fmn_real fmn_vector_min(fmn_real a, fmn_real b) {
    return fmn_blend_real((fmn_u8)(b != b), b, __builtin_ia32_minpd256(b, a) + 0.0);
}

FMI_INLINE fmn_real fmn_vector_max(fmn_real a, fmn_real b) {
    return fmn_blend_real((fmn_u8)(b != b), b, __builtin_ia32_maxpd256(b, a) + 0.0);
}

/* Below 2^51, a whole number is the low bits of its sum with 1.5 * 2^52. */
FMI_INLINE fmn_real fmn_real_of_small(fmn_u8 n) { return (fmn_real)(n + 0x4338000000000000) - 0x1.8p52; }
FMI_INLINE fmn_u8 fmn_small_whole_of(fmn_real x) {
    return (fmn_u8)(fmn_vector_trunc(x) + 0x1.8p52) - 0x4338000000000000;
}

FMI_INLINE fmn_real fmn_real_of(fmn_u8 n) { return __builtin_convertvector((fmn_s8)n, fmn_real); }
FMI_INLINE fmn_u8 fmn_whole_of(fmn_real x) {
    return FMN_EACH_LANE(fmn_u8, __builtin_fabs(x[lane]) <= 0x1p62 ? (int64_t)x[lane] : 0);
}

/* Of the low halves of the lanes, with their signs or without. */
FMI_INLINE fmn_u8 fmn_short_product(fmn_u8 a, fmn_u8 b) {
    return (fmn_u8)__builtin_ia32_pmuldq256((fmn_s4)a, (fmn_s4)b);
}
FMI_INLINE fmn_u8 fmn_half_product(fmn_u8 a, fmn_u8 b) {
    return (fmn_u8)__builtin_ia32_pmuludq256((fmn_s4)a, (fmn_s4)b);
}

/* Whether a number is NaN, or is finite and rounds to an infinite f32. */
FMI_INLINE fmn_u8 fmn_vector_unusual(fmn_real x) {
    const fmn_real size = fmn_vector_abs(x);
    return ~(fmn_u8)((size < 0x1.ffffffp127) | (size == __builtin_inf()));
}

/* Whether any of the numbers may be, whose sizes have this sum. */
FMI_INLINE bool fmn_may_be_unusual(fmn_real sizes) {
    return __builtin_ia32_movmskpd256((fmn_real)(sizes < 0x1.ffffffp127)) != 15;
}

/* 0 for what would round to a subnormal f32. */
FMI_INLINE fmn_real fmn_vector_flush_f32(fmn_real x) {
    return (fmn_real)((fmn_u8)x & ~(fmn_u8)(fmn_vector_abs(x) < 0x1.fffffep-127));
}

FMI_INLINE fmn_real fmn_vector_round_f32(fmn_real x) {
    return fmn_widen(__builtin_ia32_cvtpd2ps256(fmn_vector_flush_f32(x)));
}

/* Draws, as in base/random.h */

/* What some earlier draws add to a stream. */
FMI_INLINE fmn_u8 fmn_vector_steps(fmn_u8 draws) {
    const fmn_u8 high = fmn_half_product(draws, fmn_all8(FMI_STEP_DRAW >> 32));
    return fmn_half_product(draws, fmn_all8(FMI_STEP_DRAW)) + (high << 32);
}

FMI_INLINE fmn_u8 fmn_vector_draw(uint64_t key, uint64_t cell, fmn_u8 steps) {
    fmn_u8 z = fmn_count8(0) * FMI_STEP_OWNER + (key + cell * FMI_STEP_OWNER + FMI_STEP_DRAW);
    z += steps;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return z ^ z >> 31;
}

/* The top 52 bits are the fraction of a number from 1 to 2, and the next one is added to that exactly. */
FMI_INLINE fmn_real fmn_vector_unit(fmn_u8 bits) {
    const fmn_u8 last = (fmn_u8)((bits & 2048) == 2048) & (fmn_u8)fmn_all_real(0x1p-53);
    return ((fmn_real)(bits >> 12 | 0x3ff0000000000000) - 1) + (fmn_real)last;
}

/* For counts below 2^32. */
FMI_INLINE fmn_u8 fmn_vector_below(fmn_u8 bits, fmn_u8 count) {
    return (fmn_half_product(bits >> 32, count) + (fmn_half_product(bits, count) >> 32)) >> 32;
}

#else
#define FMN_VECTORS 0
#endif

#endif
