/* Schelling's model in a cube, as in cube_schelling.lua. The measure is the number who are happy. */
#include "../ordinary/common.h"

#define TICKS 30
enum { SIZE = 48, AGENTS = 50000, WANTED = 7 };

typedef struct {
    int16_t x, y, z;
    uint8_t mark, happy;
} Agent;
static Agent agents[AGENTS];
static uint8_t marks[SIZE][SIZE][SIZE]; /* 1 + a colour, or 0 */

static void simulate(Rng rng) {
    memset(marks, 0, sizeof marks);
    for (int i = 0; i < AGENTS; i++) {
        Agent a;
        do a = (Agent){below(&rng, SIZE), below(&rng, SIZE), below(&rng, SIZE), 1 + i % 2};
        while (marks[a.z][a.y][a.x]);
        agents[i] = a, marks[a.z][a.y][a.x] = a.mark;
    }
    for (int tick = 0; tick < TICKS; tick++) {
        SHUFFLE(&rng, agents, AGENTS);
        for (Agent *a = agents; a < agents + AGENTS; a++) {
            const int left = wrap(a->x - 1, SIZE), right = wrap(a->x + 1, SIZE);
            int same = -1;
            for (int w = -1; w <= 1; w++)
                for (int v = -1; v <= 1; v++) {
                    const uint8_t *row = marks[wrap(a->z + w, SIZE)][wrap(a->y + v, SIZE)];
                    same += (row[left] == a->mark) + (row[a->x] == a->mark) + (row[right] == a->mark);
                }
            if ((a->happy = same >= WANTED)) continue;
            const int x = wrap(a->x + between(&rng, -1, 1), SIZE), y = wrap(a->y + between(&rng, -1, 1), SIZE),
                      z = wrap(a->z + between(&rng, -1, 1), SIZE);
            if (marks[z][y][x]) continue;
            marks[a->z][a->y][a->x] = 0, marks[z][y][x] = a->mark;
            a->x = x, a->y = y, a->z = z;
        }
    }
}

static double measure(void) {
    int happy = 0;
    for (int i = 0; i < AGENTS; i++) happy += agents[i].happy;
    return happy;
}
