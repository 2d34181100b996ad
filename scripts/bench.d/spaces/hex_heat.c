/* The rules of hex_heat.lua. The measure is the total heat. */
#include "../ordinary/common.h"

#define TICKS 1000
enum { SIZE = 256 };

static double grids[2][SIZE][SIZE];

static double at_edge(double (*old)[SIZE], int x, int y) {
    const int left = y % 2 - 1, dx[] = {left, left + 1, -1, 1, left, left + 1}, dy[] = {-1, -1, 0, 0, 1, 1};
    double flow = 0;
    for (int i = 0; i < 6; i++)
        if ((unsigned)(x + dx[i]) < SIZE && (unsigned)(y + dy[i]) < SIZE) flow += old[y + dy[i]][x + dx[i]] - old[y][x];
    return old[y][x] + 0.1 * flow;
}

static void simulate(Rng rng) {
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++) grids[0][y][x] = uniform(&rng);
    for (int tick = 0; tick < TICKS; tick++) {
        double(*restrict old)[SIZE] = grids[tick % 2], (*restrict new)[SIZE] = grids[1 - tick % 2];
        for (int i = 0; i < SIZE; i++) new[0][i] = at_edge(old, i, 0), new[SIZE - 1][i] = at_edge(old, i, SIZE - 1);
        for (int y = 1; y < SIZE - 1; y++) {
            const double *up = old[y - 1] + y % 2, *row = old[y], *down = old[y + 1] + y % 2;
            new[y][0] = at_edge(old, 0, y);
            for (int x = 1; x < SIZE - 1; x++) {
                const double v = row[x];
                new[y][x] = v + 0.1 * ((up[x - 1] - v) + (up[x] - v) + (row[x - 1] - v) + (row[x + 1] - v) +
                                       (down[x - 1] - v) + (down[x] - v));
            }
            new[y][SIZE - 1] = at_edge(old, SIZE - 1, y);
        }
    }
}

static double measure(void) {
    double sum = 0;
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++) sum += grids[TICKS % 2][y][x];
    return sum;
}
