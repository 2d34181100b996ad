/* Finds free cells. `blocked` has a byte for each cell, or is NULL if all are free. The answer depends on which cells
 * are free and never on how they came to be, so nothing here is state. */
#ifndef FORMIC_SPACE_VACANCIES_H
#define FORMIC_SPACE_VACANCIES_H

#include "base/random.h"
#include "space/space.h"

enum { FMI_VACANCY_RUN = 256 }; /* cells to a leaf of the tree */

/* Guesses come several at a time: their loads overlap, and the loop's exit is easier to predict. */
enum { FMI_GUESSES = 4 };

/* Guessing takes cells / vacancies tries on average. */
FMI_INLINE bool fmi_worth_guessing(uint32_t vacant, uint32_t cells) { return (uint64_t)vacant * 16 >= cells; }

/* Two guesses, from the halves of a draw, unless the space is so large that 32 bits would favour some cells. */
FMI_INLINE int32_t fmi_guess(const uint8_t *blocked, uint32_t cells, uint64_t bits, int32_t found) {
    const int32_t first = (int32_t)fmi_below(bits, cells), second = (int32_t)((bits & UINT32_MAX) * cells >> 32);
    if (cells <= 1 << 20) found ^= (found ^ second) & (blocked[second] - 1);
    return found ^ ((found ^ first) & (blocked[first] - 1));
}

void fmi_vacancies_count(fmi_vacancies *vacancies, uint32_t cells, const uint8_t *blocked);

/* Call it when a cell is freed (1) or blocked (-1), if the tree is built. */
void fmi_vacancy_tree_add(fmi_vacancies *vacancies, uint32_t cells, int32_t cell, int32_t change);

/* Returns a cell, or FM_NONE. Several threads may call it at once. */
int32_t fmi_random_vacancy(fmi_vacancies *vacancies, uint32_t cells, const uint8_t *blocked, fmi_stream stream);

enum { FMI_NEAR_GUESSES = 8 };

FMI_INLINE int32_t fmi_free_cell(fmi_space space, const fmi_area *area, const uint8_t *blocked, int64_t n) {
    const int32_t cell = fmi_area_cell(space, area, n);
    return cell != FM_NONE && blocked && blocked[cell] ? FM_NONE : cell;
}

/* The place of the set bit that has `n` others below it, or 63 if there is none. */
FMI_INLINE uint32_t fmi_nth_bit(uint64_t bits, uint32_t n) {
#ifdef __BMI2__
    bits = __builtin_ia32_pdep_di(1ULL << n, bits);
#else
    for (; n; n--) bits &= bits - 1;
#endif
    return (uint32_t)__builtin_ctzll(bits | 1ULL << 63);
}

/* Draws FMI_NEAR_GUESSES places below `size`, and gives a bit for each that has one in `vacant`. */
FMI_INLINE uint32_t fmi_guess_all(fmi_stream stream, uint32_t size, uint64_t vacant, uint64_t *guesses) {
    uint32_t hits = 0;
#ifdef __AVX2__
    typedef uint64_t four __attribute__((vector_size(32)));
    typedef int32_t halves __attribute__((vector_size(32)));
    typedef double reals __attribute__((vector_size(32)));
    const halves sizes = (halves)((four){0} + size);
#pragma GCC unroll 2
    for (int i = 0; i < FMI_NEAR_GUESSES; i += 4, *stream.draws += 4) {
        four z = (four){1, 2, 3, 4} * FMI_STEP_DRAW + (stream.key + *stream.draws * FMI_STEP_DRAW);
        z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u; /* as fmi_mix and fmi_below do */
        z = (z ^ z >> 27) * 0x94d049bb133111ebu;
        const four low = (four)__builtin_ia32_pmuludq256((halves)(z ^ z >> 31), sizes);
        z = ((four)__builtin_ia32_pmuludq256((halves)((z ^ z >> 31) >> 32), sizes) + (low >> 32)) >> 32;
        __builtin_memcpy(guesses + i, &z, sizeof z);
        hits |= (uint32_t)__builtin_ia32_movmskpd256((reals)(((four){0} + vacant) >> z << 63)) << i;
    }
#else
    for (int i = 0; i < FMI_NEAR_GUESSES; i++) {
        guesses[i] = fmi_stream_choose(stream, size);
        hits |= (uint32_t)(vacant >> guesses[i] & 1) << i;
    }
#endif
    return hits;
}

/* As fmi_random_vacancy_in, for the square of up to 64 cells within `r` steps of one, if it crosses no edge. It gives
 * a place in the square, row by row. In a crowd the guess that succeeds is anyone's guess, so all are made at once, and
 * the draws after that one are given back. */
FMI_INLINE int32_t fmi_random_vacancy_around(fmi_space space, int32_t cell, int32_t row, int32_t r, bool manhattan,
                                             const uint8_t *blocked, fmi_stream stream) {
    const int32_t side = 2 * r + 1, width = space.width;
    const uint8_t *corner = blocked + cell - r * width - r;
    uint64_t vacant = 0;
    for (int32_t y = 0; y < side; y++) {
        const fmi_stretch span = fmi_row_within(space, row, y - r, r, manhattan);
        for (int32_t i = 0, x = r + (int32_t)span.first; i < span.count; i++, x++) {
            vacant += (uint64_t)(corner[y * width + x] ^ 1) << (y * side + x);
        }
    }
    const uint64_t before = *stream.draws;
    if (!vacant) {
        *stream.draws += FMI_NEAR_GUESSES;
        return FM_NONE;
    }
    uint64_t guesses[FMI_NEAR_GUESSES + 1];
    const uint32_t hits = fmi_guess_all(stream, (uint32_t)(side * side), vacant, guesses) | 1 << FMI_NEAR_GUESSES;
    const uint32_t count = (uint32_t)__builtin_popcountll(vacant), first = (uint32_t)__builtin_ctz(hits);
    guesses[FMI_NEAR_GUESSES] = fmi_nth_bit(vacant, (uint32_t)fmi_below(fmi_stream_draw(stream), count));
    *stream.draws = before + first + ((first < FMI_NEAR_GUESSES) | (count > 1));
    return (int32_t)guesses[first];
}

/* A free cell within an area. In line, one of a known size takes no division. */
FMI_INLINE int32_t fmi_random_vacancy_in(fmi_space space, const fmi_area *area, const uint8_t *blocked,
                                         fmi_stream stream) {
    const int64_t size = area->size;
    for (int i = 0; i < FMI_NEAR_GUESSES; i++) {
        int32_t cell = fmi_free_cell(space, area, blocked, fmi_stream_choose(stream, (uint32_t)size));
        if (cell != FM_NONE) return cell;
    }
    uint32_t vacant = 0;
    for (int64_t n = 0; n < size; n++) vacant += fmi_free_cell(space, area, blocked, n) != FM_NONE;
    uint32_t chosen = fmi_stream_choose(stream, vacant);
    for (int64_t n = 0; n < size; n++) {
        int32_t cell = fmi_free_cell(space, area, blocked, n);
        if (cell != FM_NONE && chosen-- == 0) return cell;
    }
    return FM_NONE;
}

#endif
