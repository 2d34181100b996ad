/* Seeded scenes for the tests of fields, and the diffusion formula written out plainly. */
#ifndef FORMIC_SPEC_FIELD_SCENE_H
#define FORMIC_SPEC_FIELD_SCENE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "field/deposit.h"
#include "field/step.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define assert_ok(call) assert_int_equal((call), FM_OK)
#define assert_vector(actual, want_x, want_y)                                                                          \
    do {                                                                                                               \
        __auto_type got = (actual);                                                                                    \
        if (got.x != (want_x) || got.y != (want_y)) fail_msg("got (%.17g, %.17g)", got.x, got.y);                      \
    } while (0)

enum { SCENT, WIDE, RALLY, EIGHT, FIELD_COUNT };

static const fm_field_desc scene_descs[FIELD_COUNT] = {
    [SCENT] = {.evaporate = 0.02, .diffuse = 0.3},
    [WIDE] = {.diffuse = 1, .radius = 2},
    [RALLY] = {.rally = true, .evaporate = 0.4, .radius = 1},
    [EIGHT] = {.evaporate = 0.01, .diffuse = 0.7, .neighbours = 8},
};

typedef struct scene {
    fmi_arena arena;
    fmi_terrain terrain;
    fmi_field fields[FIELD_COUNT];
    uint8_t *rock;
    size_t cells;
} scene;

static inline uint32_t draw(uint64_t *seed, uint32_t bound) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*seed >> 32) * bound >> 32);
}

/* Either sign; often 0, often near the cut-off, and otherwise spread over enough sizes for order to matter. */
static inline float draw_value(uint64_t *seed) {
    static const float scales[] = {0, 1e-23F, 1e-22F, 1e-3F, 1, 1e5F};
    float scale = scales[draw(seed, COUNT(scales))];
    return fmi_field_cut(((float)draw(seed, 1 << 20) / 128 - 3000) * scale);
}

static inline void scene_open_as(scene *s, fmi_terrain outline, uint32_t rock_per_mille) {
    *s = (scene){.cells = fmi_terrain_cells(&outline)};
    for (int pass = 0; pass < 2; pass++) {
        if (pass) assert_ok(fmi_arena_open(&s->arena, NULL));
        fmi_terrain_layout(&s->terrain, &s->arena, outline, true);
        s->rock = fmi_arena_take(&s->arena, s->cells, 1);
        for (int i = 0; i < FIELD_COUNT; i++) fmi_field_layout(&s->fields[i], &s->arena, &s->terrain, i == RALLY);
    }
    uint64_t seed = 7;
    for (size_t cell = 0; cell < s->cells; cell++) s->rock[cell] = draw(&seed, 1000) < rock_per_mille ? 0x82 : 0;
    fmi_terrain_set_rock(&s->terrain, rock_per_mille ? s->rock : NULL);
    for (int i = 0; i < FIELD_COUNT; i++) assert_ok(fmi_field_configure(&s->fields[i], &scene_descs[i], NULL));
}

static inline void scene_open(scene *s, uint32_t width, uint32_t height, bool wrap, uint32_t rock_per_mille) {
    scene_open_as(s, (fmi_terrain){.width = width, .height = height, .wrap = wrap}, rock_per_mille);
}

static inline void scene_fill(scene *s, uint64_t seed) {
    for (fmi_field *field = s->fields; field < s->fields + FIELD_COUNT; field++) {
        for (size_t i = 0; i < fmi_field_length(field); i++) {
            field->values[i] = s->rock[i / field->components] ? 0 : draw_value(&seed);
        }
    }
}

static inline void scene_close(scene *s) { fmi_arena_close(&s->arena); }

/* The floor cell at an offset from one, or -1. */
static inline long plain_cell(const scene *s, long from, long dx, long dy, long dz) {
    long width = s->terrain.width, height = s->terrain.height, depth = fmi_terrain_planes(&s->terrain);
    long x = from % width + dx, y = from / width % height + dy, z = from / width / height + dz;
    if (s->terrain.wrap)
        x = (x % width + width) % width, y = (y % height + height) % height, z = (z % depth + depth) % depth;
    if (x < 0 || x >= width || y < 0 || y >= height || z < 0 || z >= depth) return -1;
    return s->rock[(z * height + y) * width + x] ? -1 : (z * height + y) * width + x;
}

static inline float plain_inflow(const scene *s, const float *values, long at, long dx, long dy, long dz) {
    const long cell = plain_cell(s, at, dx, dy, dz);
    return cell < 0 ? 0 : values[cell] - values[at];
}

static inline void plain_step(scene *s) {
    const bool six = !fmi_terrain_is_plain(&s->terrain);
    for (int i = 0; i < FIELD_COUNT; i++) {
        fmi_field *field = &s->fields[i];
        const float *in = field->values;
        float diffuse = (float)scene_descs[i].diffuse, evaporate = (float)scene_descs[i].evaporate;
        for (size_t at = 0; at < fmi_field_length(field); at++) {
#define FROM(dx, dy, dz) plain_inflow(s, in, (long)at, dx, dy, dz)
            const long aside = at / s->terrain.width % 2 ? 1 : -1;
            float v = in[at],
                  flow = i == RALLY ? 0 : ((FROM(1, 0, 0) + FROM(-1, 0, 0)) + FROM(0, 1, 0)) + FROM(0, -1, 0);
            if (i != RALLY && six) {
                flow += s->terrain.hex ? FROM(aside, 1, 0) + FROM(aside, -1, 0) : FROM(0, 0, 1) + FROM(0, 0, -1);
            } else if (i == EIGHT) {
                flow += (FROM(1, 1, 0) + FROM(-1, 1, 0)) + (FROM(1, -1, 0) + FROM(-1, -1, 0));
            }
#undef FROM
            v = (v + flow * (diffuse / (six ? 6.0F : i == EIGHT ? 8.0F : 4.0F))) * (1 - evaporate);
            field->next[at] = fabsf(v) < 1e-20F || s->rock[at / field->components] ? 0 : v;
        }
        fmi_field_swap(field);
    }
}

static inline void assert_scenes_equal(const scene *a, const scene *b) {
    for (int i = 0; i < FIELD_COUNT; i++) {
        if (memcmp(a->fields[i].values, b->fields[i].values, fmi_field_length(&a->fields[i]) * sizeof(float)) != 0) {
            fail_msg("field %d differs on %u x %u, wrap %d", i, a->terrain.width, a->terrain.height, a->terrain.wrap);
        }
    }
}

#endif
