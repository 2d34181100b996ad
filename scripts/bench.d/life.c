/* Life on a wrapped 4096 x 4096 grid, a byte to a cell, written so that the compiler vectorises it. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

enum { SIDE = 4096, CELLS = SIDE * SIDE, TICKS = 100, HUGE_PAGE = 2 << 20 };

static inline uint8_t next(const uint8_t *up, const uint8_t *row, const uint8_t *down, int left, int x, int right) {
    uint8_t around = up[left] + up[x] + up[right] + row[left] + row[right] + down[left] + down[x] + down[right];
    return (around == 3) | ((around == 2) & row[x]);
}

static void step(const uint8_t *restrict from, uint8_t *restrict to) {
    for (int y = 0; y < SIDE; y++, to += SIDE) {
        const uint8_t *up = from + (y + SIDE - 1) % SIDE * SIDE, *row = from + y * SIDE,
                      *down = from + (y + 1) % SIDE * SIDE;
        to[0] = next(up, row, down, SIDE - 1, 0, 1);
        for (int x = 1; x < SIDE - 1; x++) to[x] = next(up, row, down, x - 1, x, x + 1);
        to[SIDE - 1] = next(up, row, down, SIDE - 2, SIDE - 1, 0);
    }
}

int main(void) {
    uint8_t *grids = aligned_alloc(HUGE_PAGE, 2 * CELLS);
    if (!grids) return 1;
    madvise(grids, 2 * CELLS, MADV_HUGEPAGE); /* as formic does */
    uint64_t state = 1;
    for (int i = 0; i < 2 * CELLS; i++) {
        state = state * 6364136223846793005u + 1;
        grids[i] = state >> 57 < 45;
    }
    clock_t start = clock();
    for (int tick = 0; tick < TICKS; tick++) step(grids + tick % 2 * CELLS, grids + (tick + 1) % 2 * CELLS);
    double ms = 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC / TICKS;
    long alive = 0;
    for (int i = 0; i < CELLS; i++) alive += grids[i];
    printf("life median_ms=%.3f alive=%ld\n", ms, alive);
    free(grids);
    return 0;
}
