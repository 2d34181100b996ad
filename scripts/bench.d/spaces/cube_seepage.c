/* Seepage through a cube, as in cube_seepage.lua. The measure is the number of wet cells. */
#include "../ordinary/common.h"

#define TICKS 100
enum { SIZE = 96 };
enum { SHUT, DRY, FRONT, WET };

typedef uint8_t Cube[SIZE + 2][SIZE + 2][SIZE + 2]; /* its border stays shut */
static Cube cubes[2];

static void step(Cube now, Cube after) {
    for (int z = 1; z <= SIZE; z++)
        for (int y = 1; y <= SIZE; y++)
            for (int x = 1; x <= SIZE; x++) {
                const uint8_t own = now[z][y][x];
                const uint8_t near = (now[z][y][x - 1] == FRONT) | (now[z][y][x + 1] == FRONT) |
                                     (now[z][y - 1][x] == FRONT) | (now[z][y + 1][x] == FRONT) |
                                     (now[z - 1][y][x] == FRONT) | (now[z + 1][y][x] == FRONT);
                after[z][y][x] = own + ((own == FRONT) | ((own == DRY) & near));
            }
}

static void simulate(Rng rng) {
    for (int z = 1; z <= SIZE; z++)
        for (int y = 1; y <= SIZE; y++)
            for (int x = 1; x <= SIZE; x++) cubes[0][z][y][x] = uniform(&rng) < 0.45 ? (x == 1 ? FRONT : DRY) : SHUT;
    for (int tick = 0; tick < TICKS; tick += 2) step(cubes[0], cubes[1]), step(cubes[1], cubes[0]);
}

static double measure(void) {
    int wet = 0;
    for (int z = 1; z <= SIZE; z++)
        for (int y = 1; y <= SIZE; y++)
            for (int x = 1; x <= SIZE; x++) wet += cubes[0][z][y][x] == WET;
    return wet;
}
