/* Life in a cube, as in cube_life.lua. The measure is the number alive. */
#include "../ordinary/common.h"

#define TICKS 100
enum { SIZE = 96 };

typedef uint8_t Cube[SIZE + 2][SIZE + 2][SIZE + 2];
static Cube cubes[2];

static void step(Cube now, Cube after) {
    for (int z = 1; z <= SIZE; z++) FILL_BORDER(now[z], SIZE);
    memcpy(now[0], now[SIZE], sizeof now[0]);
    memcpy(now[SIZE + 1], now[1], sizeof now[0]);
    for (int z = 1; z <= SIZE; z++)
        for (int y = 1; y <= SIZE; y++)
            for (int x = 1; x <= SIZE; x++) {
                uint8_t n = -now[z][y][x];
                for (int w = -1; w <= 1; w++)
                    for (int v = -1; v <= 1; v++)
                        n += now[z + w][y + v][x - 1] + now[z + w][y + v][x] + now[z + w][y + v][x + 1];
                after[z][y][x] = ((n >= 6) & (n <= 8)) | (now[z][y][x] & (n >= 5) & (n <= 10));
            }
}

static void simulate(Rng rng) {
    for (int z = 1; z <= SIZE; z++)
        for (int y = 1; y <= SIZE; y++)
            for (int x = 1; x <= SIZE; x++) cubes[0][z][y][x] = uniform(&rng) < 0.3;
    for (int tick = 0; tick < TICKS; tick += 2) step(cubes[0], cubes[1]), step(cubes[1], cubes[0]);
}

static double measure(void) {
    int alive = 0;
    for (int z = 1; z <= SIZE; z++)
        for (int y = 1; y <= SIZE; y++)
            for (int x = 1; x <= SIZE; x++) alive += cubes[0][z][y][x];
    return alive;
}
