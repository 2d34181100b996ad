/* A million events in a binary heap, each of which counts itself and is set again, as in hold.lua. Ties go by the
 * order of scheduling. Prints the CPU time of one event, in nanoseconds. Usage: PROGRAM TICKS ON_ENTITIES */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { PENDING = 1000000 };

typedef struct {
    double time;
    uint32_t order, target;
} Event;

static Event heap[PENDING];
static uint32_t size, scheduled, rings[PENDING];
static uint64_t state;

static double exponential(void) {
    uint64_t z = state += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return -log(1 - (double)(int64_t)((z ^ z >> 31) >> 11) * 0x1p-53);
}

static bool before(Event a, Event b) { return a.time < b.time || (a.time == b.time && a.order < b.order); }

static void push(double time, uint32_t target) {
    const Event event = {time, scheduled++, target};
    uint32_t hole = size++;
    for (; hole && before(event, heap[(hole - 1) / 2]); hole = (hole - 1) / 2) heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = event;
}

static Event pop(void) {
    const Event first = heap[0], last = heap[--size];
    uint32_t hole = 0;
    for (uint32_t child = 1; child < size; hole = child, child = 2 * child + 1) {
        if (child + 1 < size && before(heap[child + 1], heap[child])) child++;
        if (!before(heap[child], last)) break;
        heap[hole] = heap[child];
    }
    heap[hole] = last;
    return first;
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    const double end = strtod(argv[1], NULL);
    const bool on_entities = argv[2][0] == '1';
    for (uint32_t i = 0; i < PENDING; i++) push(exponential(), on_entities ? i : 0);
    const clock_t start = clock();
    while (heap[0].time <= end) {
        const Event event = pop();
        rings[event.target]++;
        push(event.time + exponential(), event.target);
    }
    const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    uint64_t events = 0;
    for (uint32_t i = 0; i < PENDING; i++) events += rings[i];
    printf("%.1f\n", 1e9 * seconds / (double)events);
    return 0;
}
