#include "field_scene.h"

#include "field/stencil.h"

/* The AVX-512 stencil's loops and alignment, in a form that any processor can run. */
#pragma GCC diagnostic ignored "-Wpsabi"
typedef int8_t sixteen_bytes __attribute__((vector_size(16), aligned(1)));
#define STENCIL sixteen_lanes
#define TARGET
#define LANES 16
#define WIDEN(bytes) __builtin_convertvector(*(const sixteen_bytes *)(bytes), mask)
#define STREAM(to, v)                                                                                                  \
    do {                                                                                                               \
        assert_int_equal((uintptr_t)(to) % 64, 0);                                                                     \
        *(floats *)(to) = (v);                                                                                         \
    } while (0)
#define FENCE() ((void)0)
#include "field/stencil_body.h"

static const uint32_t sizes[][2] = {{1, 1},  {1, 9},  {9, 1},  {2, 2},  {3, 5},   {6, 4},    {10, 3}, {17, 7},
                                    {18, 2}, {33, 9}, {66, 5}, {67, 6}, {200, 1}, {131, 23}, {256, 8}};

static void check_stencil(fmi_stencil *stencil, fmi_terrain outline, uint32_t rock) {
    scene expected, actual;
    scene_open_as(&expected, outline, rock);
    scene_open_as(&actual, outline, rock);
    scene_fill(&expected, 1);
    scene_fill(&actual, 1);
    uint64_t seed = 2;
    for (int tick = 0; tick < 6; tick++) {
        plain_step(&expected);
        for (fmi_field *field = actual.fields; field < actual.fields + FIELD_COUNT; field++) {
            size_t cut_at = draw(&seed, (uint32_t)actual.cells + 1);
            stencil(field, cut_at, actual.cells, tick % 2);
            stencil(field, 0, cut_at, tick % 2);
            fmi_field_swap(field);
        }
        assert_scenes_equal(&expected, &actual);
    }
    scene_close(&expected);
    scene_close(&actual);
}

static void every_stencil_gives_the_bits_of_the_formula(void **state) {
    (void)state;
    static const uint32_t rocks[] = {0, 4, 300, 1000};
    uint32_t count;
    const fmi_stencil_choice *stencils = fmi_stencils(&count);
    for (uint32_t i = 0; i <= count; i++) {
        print_message("%s\n", i < count ? stencils[i].name : "sixteen portable lanes");
        for (size_t size = 0; size < COUNT(sizes); size++) {
            for (size_t variant = 0; variant < 2 * COUNT(rocks); variant++) {
                fmi_stencil *stencil = i < count ? stencils[i].run : sixteen_lanes;
                const uint32_t width = sizes[size][0], height = sizes[size][1], rock = rocks[variant / 2];
                const bool wrap = variant % 2;
                check_stencil(stencil, (fmi_terrain){.width = width, .height = height, .wrap = wrap}, rock);
                if (height > 7) continue;
                check_stencil(
                    stencil,
                    (fmi_terrain){.width = width, .height = height + (wrap & height), .wrap = wrap, .hex = true}, rock);
                check_stencil(stencil,
                              (fmi_terrain){.width = width, .height = height, .depth = 1 + size % 3, .wrap = wrap},
                              rock);
            }
        }
    }
}

static void check_threads(uint32_t width, uint32_t height, uint32_t threads) {
    scene expected, actual;
    scene_open(&expected, width, height, threads % 2, 100);
    scene_open(&actual, width, height, threads % 2, 100);
    scene_fill(&expected, 3);
    scene_fill(&actual, 3);
    fmi_pool *pool;
    assert_ok(fmi_pool_create(threads, &pool, NULL));
    for (int tick = 0; tick < 2; tick++) {
        plain_step(&expected);
        fmi_fields_step(actual.fields, FIELD_COUNT, pool);
    }
    assert_scenes_equal(&expected, &actual);
    fmi_pool_destroy(pool);
    scene_close(&expected);
    scene_close(&actual);
}

static void threads_do_not_change_the_bits(void **state) {
    (void)state;
    check_threads(31, 17, 2);
    check_threads(517, 263, 2);
    check_threads(3, 50001, 7);
    check_threads(1201, 1171, 3); /* large enough to be streamed */
}

static void mass_is_kept_without_evaporation(void **state) {
    (void)state;
    for (int wrap = 0; wrap < 2; wrap++) {
        scene s;
        scene_open(&s, 45, 37, wrap, 250);
        uint64_t seed = 4;
        fmi_field *field = &s.fields[WIDE];
        for (size_t cell = 0; cell < s.cells; cell++) field->values[cell] = s.rock[cell] ? 0 : (float)draw(&seed, 100);
        double before = fmi_field_total(field).x;
        for (int tick = 0; tick < 500; tick++) fmi_fields_step(field, 1, NULL);
        assert_true(fabs(fmi_field_total(field).x / before - 1) < 1e-6);
        scene_close(&s);
    }
}

static void a_point_spreads_with_variance_of_half_the_rate_per_tick(void **state) {
    (void)state;
    enum { TICKS = 40, SIDE = 2 * TICKS + 1 };
    scene s;
    scene_open(&s, SIDE, SIDE, false, 0);
    fmi_field *field = &s.fields[SCENT];
    assert_ok(fmi_field_configure(field, &(fm_field_desc){.diffuse = 0.3}, NULL));
    field->values[TICKS * SIDE + TICKS] = 1;
    for (int tick = 0; tick < TICKS; tick++) fmi_fields_step(field, 1, NULL);
    double across = 0, down = 0;
    for (int dy = -TICKS; dy <= TICKS; dy++) {
        for (int dx = -TICKS; dx <= TICKS; dx++) {
            double value = fmi_field_sample(field, TICKS + dx, TICKS + dy, 0).x;
            across += value * dx * dx;
            down += value * dy * dy;
        }
    }
    assert_true(fabs(across - TICKS * 0.3 / 2) < 1e-4 && fabs(down - TICKS * 0.3 / 2) < 1e-4);
    scene_close(&s);
}

static void nothing_crosses_a_closed_wall(void **state) {
    (void)state;
    enum { SIDE = 41 };
    scene s;
    scene_open(&s, SIDE, SIDE, false, 0);
    for (int i = 0; i < SIDE; i++) s.rock[i * SIDE + i] = 1; /* a diagonal is the thinnest wall there is */
    fmi_terrain_set_rock(&s.terrain, s.rock);
    fmi_field *field = &s.fields[WIDE];
    for (int tick = 0; tick < 300; tick++) {
        bool landed;
        assert_ok(fmi_field_deposit(field, &(fmi_dose){21, 20, 0, {100}}, &landed, NULL));
        fmi_fields_step(field, 1, NULL);
    }
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) assert_int_equal(field->values[y * SIDE + x] != 0, x > y);
    }
    scene_close(&s);
}

static void a_fading_trail_reaches_zero_without_denormals(void **state) {
    (void)state;
    scene s;
    scene_open(&s, 21, 5, true, 100);
    scene_fill(&s, 5);
    for (int tick = 0; tick < 4000; tick++) {
        fmi_fields_step(s.fields, FIELD_COUNT, NULL);
        for (size_t cell = 0; cell < s.cells; cell++) {
            assert_true(s.fields[SCENT].values[cell] == 0 || fabsf(s.fields[SCENT].values[cell]) >= 1e-20F);
        }
    }
    assert_vector(fmi_field_total(&s.fields[SCENT]), 0, 0);
    assert_vector(fmi_field_total(&s.fields[RALLY]), 0, 0);
    scene_close(&s);
}

static void the_largest_values_stay_finite(void **state) {
    (void)state;
    scene s;
    scene_open(&s, 20, 20, true, 0);
    fmi_field *field = &s.fields[WIDE];
    for (size_t cell = 0; cell < s.cells; cell++) {
        field->values[cell] = (cell + cell / 20) % 2 ? FMI_FIELD_LIMIT : -FMI_FIELD_LIMIT;
    }
    for (int tick = 0; tick < 1000; tick++) fmi_fields_step(field, 1, NULL);
    for (size_t cell = 0; cell < s.cells; cell++) assert_true(fabsf(field->values[cell]) <= FMI_FIELD_LIMIT);
    scene_close(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_stencil_gives_the_bits_of_the_formula),
        cmocka_unit_test(threads_do_not_change_the_bits),
        cmocka_unit_test(mass_is_kept_without_evaporation),
        cmocka_unit_test(a_point_spreads_with_variance_of_half_the_rate_per_tick),
        cmocka_unit_test(nothing_crosses_a_closed_wall),
        cmocka_unit_test(a_fading_trail_reaches_zero_without_denormals),
        cmocka_unit_test(the_largest_values_stay_finite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
