/* The rules of hex_voters.lua. The measure is the number with opinion 1. */
#include "../ordinary/common.h"

#define TICKS 100
enum { SIZE = 200, VOTERS = 20000 };

typedef struct {
    int16_t x, y;
    uint8_t opinion;
} Voter;

static Voter voters[VOTERS];
static int grid[SIZE][SIZE]; /* 1 + a voter, or 0 */
static const int DX[2][6] = {{-1, 0, -1, 1, -1, 0}, {0, 1, -1, 1, 0, 1}}, DY[6] = {-1, -1, 0, 0, 1, 1};

static void simulate(Rng rng) {
    static int order[VOTERS];
    memset(grid, 0, sizeof grid);
    for (int i = 0; i < VOTERS; i++) {
        do voters[i] = (Voter){below(&rng, SIZE), below(&rng, SIZE), i % 2};
        while (grid[voters[i].y][voters[i].x]);
        order[i] = i, grid[voters[i].y][voters[i].x] = i + 1;
    }
    for (int tick = 0; tick < TICKS; tick++) {
        SHUFFLE(&rng, order, VOTERS);
        for (int i = 0; i < VOTERS; i++) {
            Voter *v = &voters[order[i]];
            const int way = below(&rng, 6), x = wrap(v->x + DX[v->y % 2][way], SIZE), y = wrap(v->y + DY[way], SIZE);
            if (!grid[y][x]) grid[v->y][v->x] = 0, grid[y][x] = order[i] + 1, v->x = x, v->y = y;
            int others[6], count = 0;
            for (int j = 0; j < 6; j++) {
                others[count] = grid[wrap(v->y + DY[j], SIZE)][wrap(v->x + DX[v->y % 2][j], SIZE)];
                count += others[count] != 0;
            }
            if (count) v->opinion = voters[others[below(&rng, count)] - 1].opinion;
        }
    }
}

static double measure(void) {
    int ayes = 0;
    for (int i = 0; i < VOTERS; i++) ayes += voters[i].opinion;
    return ayes;
}
