/* The rules of hex_grazing.lua. The measure is the mean that a grazer has eaten. */
#include "../ordinary/common.h"

#define TICKS 100
enum { SIZE = 300, GRAZERS = 20000, SIGHT = 2 };

typedef struct {
    int x, y;
    float eaten;
} Grazer;

static Grazer grazers[GRAZERS];
static float grass[SIZE][SIZE];

static void simulate(Rng rng) {
    static int order[GRAZERS];
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++) grass[y][x] = uniform(&rng);
    for (int i = 0; i < GRAZERS; i++) order[i] = i, grazers[i] = (Grazer){below(&rng, SIZE), below(&rng, SIZE), 0};
    for (int tick = 0; tick < TICKS; tick++) {
        SHUFFLE(&rng, order, GRAZERS);
        for (int i = 0; i < GRAZERS; i++) {
            Grazer *g = &grazers[order[i]];
            float most = -1;
            int best_x = 0, best_y = 0;
            for (int dy = -SIGHT; dy <= SIGHT; dy++) {
                const int y = wrap(g->y + dy, SIZE), left = g->x - SIGHT + (abs(dy) + g->y % 2) / 2;
                for (int along = 0; along <= 2 * SIGHT - abs(dy); along++) {
                    const int x = wrap(left + along, SIZE);
                    if (grass[y][x] > most) most = grass[y][x], best_x = x, best_y = y;
                }
            }
            *g = (Grazer){best_x, best_y, g->eaten + most};
            grass[best_y][best_x] = 0;
        }
        for (int y = 0; y < SIZE; y++)
            for (int x = 0; x < SIZE; x++) grass[y][x] += 0.05 * (1.0 - grass[y][x]);
    }
}

static double measure(void) {
    double sum = 0;
    for (int i = 0; i < GRAZERS; i++) sum += grazers[i].eaten;
    return sum / GRAZERS;
}
