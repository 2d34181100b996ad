/* Grazers in a cube, as in cube_grazers.lua. The measure is the mean number of meals. */
#include "../ordinary/common.h"

#define TICKS 50
enum { SIZE = 64, GRAZERS = 50000, REGROW = 10 };

typedef struct {
    int x, y, z, meals;
} Grazer;
static Grazer grazers[GRAZERS];
static int ripe[SIZE][SIZE][SIZE], order[GRAZERS];

static void simulate(Rng rng) {
    memset(ripe, 0, sizeof ripe);
    for (int i = 0; i < GRAZERS; i++) {
        grazers[i] = (Grazer){below(&rng, SIZE), below(&rng, SIZE), below(&rng, SIZE), 0};
        order[i] = i;
    }
    for (int tick = 1; tick <= TICKS; tick++) {
        SHUFFLE(&rng, order, GRAZERS);
        for (int i = 0; i < GRAZERS; i++) {
            Grazer *g = &grazers[order[i]];
            g->x = wrap(g->x + between(&rng, -1, 1), SIZE);
            g->y = wrap(g->y + between(&rng, -1, 1), SIZE);
            g->z = wrap(g->z + between(&rng, -1, 1), SIZE);
            int *cell = &ripe[g->z][g->y][g->x];
            if (*cell <= tick) *cell = tick + REGROW, g->meals++;
        }
    }
}

static double measure(void) {
    double sum = 0;
    for (int i = 0; i < GRAZERS; i++) sum += grazers[i].meals;
    return sum / GRAZERS;
}
