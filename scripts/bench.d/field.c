/* Times diffusion against a scalar loop and against memcpy. The contenders take turns, and each keeps its best time. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "field/deposit.h"
#include "field/stencil.h"
#include "field/step.h"
#include "os/machine.h"

enum { ROUNDS = 15, CELLS_PER_ROUND = 1 << 22 };

typedef struct scene {
    fmi_arena arena;
    fmi_terrain terrain;
    fmi_field field;
    uint8_t *rock;
} scene;

typedef struct contender {
    void (*run)(fmi_field *field, void *with);
    fmi_field *field;
    void *with;
    double best; /* nanoseconds per cell */
} contender;

static void require(fm_status status, const fm_error *error) {
    if (status == FM_OK) return;
    fprintf(stderr, "%s\n", error->message);
    exit(1);
}

static void lay_out(scene *s, uint32_t side) {
    fmi_terrain_layout(&s->terrain, &s->arena, (fmi_terrain){.width = side, .height = side}, true);
    s->rock = fmi_arena_take(&s->arena, fmi_terrain_cells(&s->terrain), 1);
    fmi_field_layout(&s->field, &s->arena, &s->terrain, false);
}

static void open_scene(scene *s, uint32_t side, bool rocky, double evaporate) {
    fm_error error;
    *s = (scene){0};
    lay_out(s, side);
    require(fmi_arena_open(&s->arena, &error), &error);
    lay_out(s, side);
    require(fmi_field_configure(&s->field, &(fm_field_desc){.evaporate = evaporate, .diffuse = 0.2}, &error), &error);
    uint64_t state = 1;
    for (size_t cell = 0; cell < fmi_terrain_cells(&s->terrain); cell++) {
        state = state * 6364136223846793005U + 1;
        s->rock[cell] = rocky && (state >> 40) % 10 == 0;
        s->field.values[cell] = s->rock[cell] ? 0 : (float)(state >> 54);
    }
    fmi_terrain_set_rock(&s->terrain, rocky ? s->rock : NULL);
}

#ifdef __clang__
#define SCALAR_FUNCTION
#define SCALAR_LOOP _Pragma("clang loop vectorize(disable)")
#else
#define SCALAR_FUNCTION __attribute__((optimize("no-tree-vectorize", "fp-contract=off")))
#define SCALAR_LOOP
#endif

/* The formula as one would first write it, with a loop of its own for a grid without rock. */
SCALAR_FUNCTION static void run_scalar(fmi_field *field, void *with) {
    (void)with;
    const float *in = field->values, rate = field->rate, keep = field->keep;
    const uint8_t *rock = field->terrain->rock;
    float *out = field->next;
    size_t width = field->terrain->width, height = field->terrain->height;
    for (size_t y = 0; y < height; y++) {
        size_t down = y + 1 < height ? width : 0, up = y > 0 ? width : 0;
        SCALAR_LOOP
        for (size_t x = 0; x < width; x++) {
            size_t i = y * width + x, e = i + (x + 1 < width), w = i - (x > 0), s = i + down, n = i - up;
            if (rock) {
                if (rock[i]) {
                    out[i] = 0;
                    continue;
                }
                e = rock[e] ? i : e, w = rock[w] ? i : w, s = rock[s] ? i : s, n = rock[n] ? i : n;
            }
            float v = in[i];
            v = (v + ((((in[e] - v) + (in[w] - v)) + (in[s] - v)) + (in[n] - v)) * rate) * keep;
            out[i] = __builtin_fabsf(v) < FMI_FIELD_CUTOFF ? 0 : v;
        }
    }
    fmi_field_swap(field);
}

static void run_memcpy(fmi_field *field, void *with) {
    (void)with;
    memcpy(field->next, field->values, fmi_field_length(field) * sizeof(float));
    fmi_field_swap(field);
}

static void run_engine(fmi_field *field, void *pool) { fmi_fields_step(field, 1, pool); }

static void run_portable(fmi_field *field, void *with) {
    (void)with;
    fmi_stencil_portable(field, 0, fmi_terrain_cells(field->terrain), false);
    fmi_field_swap(field);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void race(contender *contenders, size_t count) {
    for (int round = 0; round < ROUNDS; round++) {
        for (contender *c = contenders; c < contenders + count; c++) {
            size_t cells = fmi_terrain_cells(c->field->terrain), steps = (CELLS_PER_ROUND + cells - 1) / cells;
            double start = now();
            for (size_t i = 0; i < steps; i++) c->run(c->field, c->with);
            double time = (now() - start) / (double)(steps * cells);
            if (round == 0 || time < c->best) c->best = time;
        }
    }
}

static void compare_speeds(uint32_t side, bool rocky, fmi_pool *pool) {
    scene s;
    open_scene(&s, side, rocky, 0.001);
    contender c[] = {{run_scalar, &s.field, NULL, 0},
                     {run_memcpy, &s.field, NULL, 0},
                     {run_portable, &s.field, NULL, 0},
                     {run_engine, &s.field, NULL, 0},
                     {run_engine, &s.field, pool, 0}};
    race(c, sizeof c / sizeof *c);
    printf("%4u  %4s  %6.3f  %6.3f  %8.3f  %6.3f  %8.3f  %13.1f  %13.2f\n", side, rocky ? "10%" : "none", c[0].best,
           c[1].best, c[2].best, c[3].best, c[4].best, c[0].best / c[3].best, c[3].best / c[1].best);
    fmi_arena_close(&s.arena);
}

/* Without the cut-off, this rate would leave the whole trail denormal after 10,000 ticks. */
static void compare_ages(void) {
    scene fresh, faded;
    open_scene(&fresh, 256, false, 0.0095);
    open_scene(&faded, 256, false, 0.0095);
    for (int tick = 0; tick < 10000; tick++) fmi_fields_step(&faded.field, 1, NULL);
    contender c[] = {{run_engine, &fresh.field, NULL, 0}, {run_engine, &faded.field, NULL, 0}};
    race(c, 2);
    printf("trail after 10,000 ticks: fresh %.3f, faded %.3f, faded/fresh %.2f\n", c[0].best, c[1].best,
           c[1].best / c[0].best);
    fmi_arena_close(&fresh.arena);
    fmi_arena_close(&faded.arena);
}

int main(void) {
    fm_error error;
    fmi_pool *pool;
    require(fmi_pool_create(fmi_core_count(), &pool, &error), &error);
    uint32_t count;
    const fmi_stencil_choice *stencils = fmi_stencils(&count);
    printf("nanoseconds per cell, best of %d; vector is %s on one thread, threaded has %u\n", ROUNDS,
           stencils[count - 1].name, fmi_core_count());
    puts("side  rock  scalar  memcpy  portable  vector  threaded  scalar/vector  vector/memcpy");
    static const uint32_t sides[] = {128, 256, 1024, 4096};
    for (size_t i = 0; i < sizeof sides / sizeof *sides; i++) {
        compare_speeds(sides[i], false, pool);
        compare_speeds(sides[i], true, pool);
    }
    compare_ages();
    fmi_pool_destroy(pool);
    return 0;
}
