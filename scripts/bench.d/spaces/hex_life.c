/* The rules of hex_life.lua. The measure is the number alive. */
#include "../ordinary/common.h"

#define TICKS 1000
enum { SIZE = 512 };

static uint8_t grids[2][SIZE + 2][SIZE + 2];

static void simulate(Rng rng) {
    for (int y = 1; y <= SIZE; y++)
        for (int x = 1; x <= SIZE; x++) grids[0][y][x] = uniform(&rng) < 0.3;
    for (int tick = 0; tick < TICKS; tick++) {
        uint8_t(*restrict old)[SIZE + 2] = grids[tick % 2], (*restrict new)[SIZE + 2] = grids[1 - tick % 2];
        FILL_BORDER(old, SIZE);
        for (int y = 1; y <= SIZE; y++) {
            const uint8_t *up = old[y - 1] - y % 2, *down = old[y + 1] - y % 2;
            for (int x = 1; x <= SIZE; x++) {
                uint8_t living = up[x] + up[x + 1] + old[y][x - 1] + old[y][x + 1] + down[x] + down[x + 1];
                new[y][x] = old[y][x] ? (living == 3) | (living == 4) : living == 2;
            }
        }
    }
}

static double measure(void) {
    int alive = 0;
    for (int y = 1; y <= SIZE; y++)
        for (int x = 1; x <= SIZE; x++) alive += grids[TICKS % 2][y][x];
    return alive;
}
