/* examples/outbreak.lua on a random network in compressed rows. Usage: PROGRAM people contacts chance ticks
 * It times the ticks alone, and takes each power from a table. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WELL, ILL, IMMUNE, FIRST_CASES = 20 };

static uint64_t stream;

/* SplitMix64. */
static inline uint64_t next(void) {
    uint64_t z = stream += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return z ^ z >> 31;
}

static int ascending(const void *a, const void *b) {
    const uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

/* The few pairs that are drawn twice are kept, which does not change the time. */
static void connect(uint32_t people, size_t links, uint32_t *starts, uint32_t *others) {
    uint32_t *ends = calloc(2 * links, sizeof *ends);
    for (size_t i = 0; i < 2 * links; i++) starts[ends[i] = (next() >> 32) * people >> 32]++;
    for (uint32_t i = 0; i < people; i++) starts[i + 1] += starts[i];
    for (size_t i = 0; i < 2 * links; i++) others[--starts[ends[i]]] = ends[i ^ 1];
    for (uint32_t i = 0; i < people; i++)
        qsort(others + starts[i], starts[i + 1] - starts[i], sizeof *others, ascending);
    free(ends);
}

int main(int argc, char **argv) {
    if (argc != 5) {
        fprintf(stderr, "usage: %s people contacts chance ticks\n", argv[0]);
        return 2;
    }
    const uint32_t people = atoi(argv[1]), ticks = atoi(argv[4]);
    const size_t links = (size_t)people * atoi(argv[2]) / 2;
    uint32_t *starts = calloc(people + 1, sizeof *starts), *others = malloc(2 * links * sizeof *others), widest = 0;
    connect(people, links, starts, others);
    for (uint32_t i = 0; i < people; i++) {
        if (starts[i + 1] - starts[i] > widest) widest = starts[i + 1] - starts[i];
    }
    double *risk = malloc((widest + 1) * sizeof *risk);
    for (uint32_t ill = 0; ill <= widest; ill++) risk[ill] = 1 - pow(1 - atof(argv[3]), ill);
    uint8_t *health = calloc(people + FIRST_CASES, 1), *after = calloc(people + FIRST_CASES, 1);
    memset(health, ILL, FIRST_CASES);

    const clock_t start = clock();
    for (uint32_t tick = 0; tick < ticks; tick++) {
        for (uint32_t i = 0; i < people; i++) {
            if (health[i] != WELL) {
                after[i] = IMMUNE;
                continue;
            }
            uint32_t ill = 0;
            for (uint32_t at = starts[i]; at < starts[i + 1]; at++) ill += health[others[at]] == ILL;
            after[i] = (int64_t)(next() >> 11) * 0x1p-53 < risk[ill] ? ILL : WELL;
        }
        uint8_t *const before = health;
        health = after;
        after = before;
    }
    const double ms = 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC;

    uint32_t immune = 0;
    for (uint32_t i = 0; i < people; i++) immune += health[i] == IMMUNE;
    printf("median_ms=%.3f measure=%.6g\n", ms, (double)immune / people);
    free(starts), free(others), free(risk), free(health), free(after);
    return 0;
}
