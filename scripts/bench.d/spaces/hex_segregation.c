/* The rules of hex_segregation.lua. The measure is the number who are happy. */
#include "../ordinary/common.h"

#define TICKS 50
enum { SIZE = 300, PEOPLE = 72000, WANTED = 4 };

typedef struct {
    int16_t x, y;
    uint8_t group, happy;
} Person;

static Person people[PEOPLE];
static uint8_t grid[SIZE][SIZE]; /* 1 + a group, or 0 */

static void settle(Rng *rng, Person *p) {
    do p->x = below(rng, SIZE), p->y = below(rng, SIZE);
    while (grid[p->y][p->x]);
    grid[p->y][p->x] = p->group;
}

static void simulate(Rng rng) {
    static int order[PEOPLE];
    memset(grid, 0, sizeof grid);
    for (int i = 0; i < PEOPLE; i++) order[i] = i, people[i].group = 1 + i % 2, settle(&rng, &people[i]);
    for (int tick = 0; tick < TICKS; tick++) {
        SHUFFLE(&rng, order, PEOPLE);
        for (int i = 0; i < PEOPLE; i++) {
            Person *p = &people[order[i]];
            const int x = p->x, y = p->y, left = wrap(x + y % 2 - 1, SIZE), right = wrap(x + y % 2, SIZE);
            const uint8_t *up = grid[wrap(y - 1, SIZE)], *down = grid[wrap(y + 1, SIZE)], g = p->group;
            p->happy = (up[left] == g) + (up[right] == g) + (grid[y][wrap(x - 1, SIZE)] == g) +
                           (grid[y][wrap(x + 1, SIZE)] == g) + (down[left] == g) + (down[right] == g) >=
                       WANTED;
            if (!p->happy) settle(&rng, p), grid[y][x] = 0;
        }
    }
}

static double measure(void) {
    int happy = 0;
    for (int i = 0; i < PEOPLE; i++) happy += people[i].happy;
    return happy;
}
