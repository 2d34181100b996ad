/* Boids in a cube, as in cube_flock.lua. The measure is the mean number in sight. */
#include "../ordinary/common.h"

#define TICKS 20
enum { SIZE = 120, BIRDS = 10000, VISION = 8, BINS = SIZE / VISION };
static const double COHERE = 0.03, SEPARATE = 0.015, MATCH = 0.05;

typedef struct {
    double x, y, z, vx, vy, vz;
    int seen, bin;
} Bird;
typedef struct {
    double x, y, z;
    int seen;
} Sums;
static Bird birds[BIRDS], old[BIRDS]; /* the second are sorted by bin */
static int start[BINS * BINS * BINS + 1];

static inline double around(double v) { return v < 0 ? v + SIZE : v >= SIZE ? v - SIZE : v; }
static inline int bin(double v) { return (int)v / VISION % BINS; }

static void sort_by_bin(void) {
    memset(start, 0, sizeof start);
    for (Bird *b = birds; b < birds + BIRDS; b++) start[b->bin = (bin(b->z) * BINS + bin(b->y)) * BINS + bin(b->x)]++;
    for (int i = 0; i < BINS * BINS * BINS; i++) start[i + 1] += start[i];
    for (int i = 0; i < BIRDS; i++) old[--start[birds[i].bin]] = birds[i];
}

/* Those in sight are listed first, without a branch. */
static inline void scan(int first, int last, double x, double y, double z, Sums *s) {
    static int near[BIRDS];
    int count = 0;
    for (int j = start[first]; j < start[last + 1]; j++) {
        const double dx = old[j].x - x, dy = old[j].y - y, dz = old[j].z - z;
        near[count] = j, count += dx * dx + dy * dy + dz * dz <= VISION * VISION;
    }
    for (int i = 0; i < count; i++) {
        const Bird *o = &old[near[i]];
        const double dx = o->x - x, dy = o->y - y, dz = o->z - z;
        const double pull = dx * dx + dy * dy + dz * dz < 1 ? COHERE - SEPARATE : COHERE;
        s->x += pull * dx + MATCH * o->vx, s->y += pull * dy + MATCH * o->vy, s->z += pull * dz + MATCH * o->vz;
    }
    s->seen += count;
}

/* Across an edge the viewpoint is shifted by one side. */
static inline Sums look(const Bird *b) {
    const int column = bin(b->x), last = BINS - 1;
    Sums s = {-MATCH * b->vx, -MATCH * b->vy, -MATCH * b->vz, -1}; /* cancels the bird itself */
    for (int w = bin(b->z) - 1; w <= bin(b->z) + 1; w++)
        for (int v = bin(b->y) - 1; v <= bin(b->y) + 1; v++) {
            const int row = (wrap(w, BINS) * BINS + wrap(v, BINS)) * BINS;
            const double y = b->y + ((v < 0) - (v > last)) * SIZE, z = b->z + ((w < 0) - (w > last)) * SIZE;
            scan(row + column - (column > 0), row + column + (column < last), b->x, y, z, &s);
            if (column == 0) scan(row + last, row + last, b->x + SIZE, y, z, &s);
            if (column == last) scan(row, row, b->x - SIZE, y, z, &s);
        }
    return s;
}

static void simulate(Rng rng) {
    for (Bird *b = birds; b < birds + BIRDS; b++) {
        b->x = SIZE * uniform(&rng), b->y = SIZE * uniform(&rng), b->z = SIZE * uniform(&rng);
        b->vx = 2 * uniform(&rng) - 1, b->vy = 2 * uniform(&rng) - 1, b->vz = 2 * uniform(&rng) - 1;
    }
    for (int tick = 0; tick < TICKS; tick++) {
        sort_by_bin();
        for (int i = 0; i < BIRDS; i++) {
            const Bird *b = &old[i];
            const Sums s = look(b);
            const double n = s.seen > 1 ? s.seen : 1;
            double vx = b->vx + s.x / n, vy = b->vy + s.y / n, vz = b->vz + s.z / n;
            const double speed = sqrt(vx * vx + vy * vy + vz * vz);
            vx /= speed, vy /= speed, vz /= speed;
            birds[i] = (Bird){around(b->x + vx), around(b->y + vy), around(b->z + vz), vx, vy, vz, s.seen};
        }
    }
}

static double measure(void) {
    double sum = 0;
    for (int i = 0; i < BIRDS; i++) sum += birds[i].seen;
    return sum / BIRDS;
}
