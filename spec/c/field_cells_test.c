#include "field_scene.h"

static bool deposit(fmi_field *field, double x, double y, double amount) {
    bool landed;
    assert_ok(fmi_field_deposit(field, &(fmi_dose){x, y, 0, {amount, -2 * amount}}, &landed, NULL));
    return landed;
}

static void lookups_floor_then_wrap_or_read_zero(void **state) {
    (void)state;
    for (int wrap = 0; wrap < 2; wrap++) {
        scene s;
        scene_open(&s, 5, 3, wrap, 0);
        fmi_field *field = &s.fields[SCENT];
        for (int cell = 0; cell < 15; cell++) field->values[cell] = (float)cell + 1;
        assert_vector(fmi_field_sample(field, 4.99, 1.5, 0), 10, 0);
        assert_vector(fmi_field_sample(field, -1e-300, 0, 0), wrap ? 5 : 0, 0);
        assert_vector(fmi_field_sample(field, 5, 3, 0), wrap ? 1 : 0, 0);
        assert_vector(fmi_field_sample(field, 1e22, -3, 0), wrap ? 1 : 0, 0);
        assert_vector(fmi_field_sample(field, NAN, 0, 0), 0, 0);
        assert_vector(fmi_field_sample(field, 0, -INFINITY, 0), 0, 0);
        assert_int_equal(deposit(field, -1, 0, 1), wrap);
        scene_close(&s);
    }
}

static float plain_neighbour(const scene *s, const float *values, long x, long y, float v) {
    const long cell = plain_cell(s, 0, x, y, 0);
    return cell < 0 ? v : values[cell];
}

static void gradients_count_rock_and_the_outside_as_the_cell(void **state) {
    (void)state;
    for (int wrap = 0; wrap < 2; wrap++) {
        scene s;
        scene_open(&s, 7, 6, wrap, 300);
        scene_fill(&s, 1);
        const fmi_field *field = &s.fields[SCENT];
        for (long cell = 0; cell < 42; cell++) {
            long x = cell % 7, y = cell / 7;
            const float *in = field->values, v = in[cell];
            double dx = (double)plain_neighbour(&s, in, x + 1, y, v) - plain_neighbour(&s, in, x - 1, y, v);
            double dy = (double)plain_neighbour(&s, in, x, y + 1, v) - plain_neighbour(&s, in, x, y - 1, v);
            assert_vector(fmi_field_gradient(field, x, y, 0), s.rock[cell] ? 0 : dx / 2, s.rock[cell] ? 0 : dy / 2);
        }
        scene_close(&s);
    }
}

static void totals_add_runs_and_then_the_runs(void **state) {
    (void)state;
    scene s;
    scene_open(&s, 173, 61, false, 0);
    scene_fill(&s, 2);
    for (const fmi_field *field = s.fields; field < s.fields + FIELD_COUNT; field++) {
        double totals[2] = {0};
        for (size_t c = 0; c < field->components; c++) {
            double run = 0;
            for (size_t cell = 0; cell < s.cells; cell++) {
                run += field->values[cell * field->components + c];
                if (cell % 1024 == 1023 || cell == s.cells - 1) totals[c] += run, run = 0;
            }
        }
        assert_vector(fmi_field_total(field), totals[0], totals[1]);
    }
    scene_close(&s);
}

static void a_radius_shares_the_amount_falling_off_linearly(void **state) {
    (void)state;
    scene s;
    scene_open(&s, 9, 9, false, 0);
    assert_true(deposit(&s.fields[WIDE], 4.5, 4.9, 3 + 8 * 2 + 16));
    assert_true(deposit(&s.fields[RALLY], 4, 4, 2 + 8));
    for (int y = 0; y < 9; y++) {
        for (int x = 0; x < 9; x++) {
            double distance = fmax(abs(x - 4), abs(y - 4));
            assert_vector(fmi_field_sample(&s.fields[WIDE], x, y, 0), fmax(3 - distance, 0), 0);
            assert_vector(fmi_field_sample(&s.fields[RALLY], x, y, 0), fmax(2 - distance, 0),
                          -2 * fmax(2 - distance, 0));
        }
    }
    scene_close(&s);
}

static void a_deposit_keeps_its_mass_among_rock_and_edges(void **state) {
    (void)state;
    static const double radii[] = {0, 0.5, 1, 2.5, 9, FM_FIELD_MAX_RADIUS};
    uint64_t seed = 3;
    for (int trial = 0; trial < 300; trial++) {
        scene s;
        uint32_t width = 1 + draw(&seed, trial % 10 ? 12 : 600), height = 1 + draw(&seed, 12);
        scene_open(&s, width, height, trial % 2, draw(&seed, 3) * 150);
        fmi_field *field = &s.fields[WIDE];
        assert_ok(fmi_field_configure(field, &(fm_field_desc){.radius = radii[draw(&seed, COUNT(radii))]}, NULL));
        uint32_t x = draw(&seed, width), y = draw(&seed, height);
        bool on_floor = !s.rock[y * width + x];
        assert_int_equal(deposit(field, x, y, 1), on_floor);
        assert_true(fabs(fmi_field_total(field).x - on_floor) < 1e-6);
        for (size_t cell = 0; cell < s.cells; cell++) assert_false(s.rock[cell] && field->values[cell] != 0);
        scene_close(&s);
    }
}

static void add_share(void *values, size_t index, float share) {
    ((float *)values)[index] = fmi_field_cut(((float *)values)[index] + share);
}

static void a_deposit_adds_just_the_shares_that_a_walk_finds(void **state) {
    (void)state;
    static const double radii[] = {0, 0.3, 1, 1.1, 2, 3.7, 6, 15.9, 16};
    uint64_t seed = 5;
    for (int trial = 0; trial < 400; trial++) {
        scene s;
        scene_open(&s, 1 + draw(&seed, 50), 1 + draw(&seed, 50), trial % 2, draw(&seed, 3) * 10);
        fmi_field *field = &s.fields[trial % 3 ? WIDE : RALLY];
        const fm_field_desc desc = {.radius = radii[draw(&seed, COUNT(radii))], .rally = field->components == 2};
        assert_ok(fmi_field_configure(field, &desc, NULL));
        float expected[2 * 50 * 50] = {0};
        for (int i = 0; i < 20; i++) {
            const fmi_dose one = {
                draw(&seed, 50), draw(&seed, 50), 0, {draw(&seed, 99) / 7.0 - 3, i % 2 ? 3e-20 : 1e23}};
            bool landed;
            assert_ok(fmi_field_deposit(field, &one, &landed, NULL));
            assert_int_equal(landed, fmi_deposit_shares(field, &one, add_share, expected));
        }
        assert_memory_equal(field->values, expected, fmi_field_length(field) * sizeof(float));
        scene_close(&s);
    }
}

static void a_wrapped_deposit_meets_no_cell_twice(void **state) {
    (void)state;
    scene s;
    scene_open(&s, 4, 1, true, 0);
    assert_true(deposit(&s.fields[WIDE], 0, 0, 8));
    assert_memory_equal(s.fields[WIDE].values, ((float[]){3, 2, 1, 2}), 4 * sizeof(float));
    scene_close(&s);
}

static void deposits_obey_the_cut_off(void **state) {
    (void)state;
    scene s;
    scene_open(&s, 1, 1, false, 0);
    assert_true(deposit(&s.fields[SCENT], 0, 0, 9e-21));
    assert_true(s.fields[SCENT].values[0] == 0);
    deposit(&s.fields[SCENT], 0, 0, 2e-20);
    assert_true(s.fields[SCENT].values[0] == 2e-20F);
    deposit(&s.fields[SCENT], 0, 0, -1.5e-20);
    assert_true(s.fields[SCENT].values[0] == 0);
    scene_close(&s);
}

static void a_bad_deposit_is_an_error_and_changes_nothing(void **state) {
    (void)state;
    static const struct {
        fmi_dose deposit;
        fm_status status;
    } cases[] = {
        {{NAN, 1, 0, {1, 1}}, FM_INVALID},    {{1, INFINITY, 0, {1, 1}}, FM_INVALID},
        {{1, 1, 0, {NAN, 1}}, FM_INVALID},    {{1, 1, 0, {1, -INFINITY}}, FM_INVALID},
        {{1, 1, 0, {1, 1e300}}, FM_CAPACITY}, {{1, 1, 0, {-1e30, 1}}, FM_CAPACITY},
    };
    scene s;
    scene_open(&s, 3, 3, false, 0);
    fmi_field *field = &s.fields[RALLY];
    field->values[0] = -FMI_FIELD_LIMIT;
    for (size_t i = 0; i < COUNT(cases); i++) {
        bool landed = true;
        fm_error error;
        assert_int_equal(fmi_field_deposit(field, &cases[i].deposit, &landed, &error), cases[i].status);
        assert_non_null(strstr(error.message, cases[i].status == FM_INVALID ? "finite" : "1e+30"));
        assert_false(landed);
        assert_vector(fmi_field_total(field), -FMI_FIELD_LIMIT, 0);
    }
    scene_close(&s);
}

static void bad_settings_are_named(void **state) {
    (void)state;
    static const struct {
        fm_field_desc desc;
        const char *message;
    } cases[] = {
        {{.neighbours = 6}, "neighbours must be 4 or 8, got 6"},
        {{.evaporate = 1.5}, "evaporate must be 0..1, got 1.5"},
        {{.evaporate = NAN}, "evaporate must be 0..1"},
        {{.diffuse = -0.1}, "diffuse must be 0..1, got -0.1"},
        {{.radius = 256}, "radius must be 0..255"},
        {{.rally = true, .diffuse = 0.1}, "does not diffuse"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        fm_error error;
        assert_int_equal(fmi_field_check(&cases[i].desc, &error), FM_INVALID);
        assert_non_null(strstr(error.message, cases[i].message));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lookups_floor_then_wrap_or_read_zero),
        cmocka_unit_test(gradients_count_rock_and_the_outside_as_the_cell),
        cmocka_unit_test(totals_add_runs_and_then_the_runs),
        cmocka_unit_test(a_radius_shares_the_amount_falling_off_linearly),
        cmocka_unit_test(a_deposit_keeps_its_mass_among_rock_and_edges),
        cmocka_unit_test(a_deposit_adds_just_the_shares_that_a_walk_finds),
        cmocka_unit_test(a_wrapped_deposit_meets_no_cell_twice),
        cmocka_unit_test(deposits_obey_the_cut_off),
        cmocka_unit_test(a_bad_deposit_is_an_error_and_changes_nothing),
        cmocka_unit_test(bad_settings_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
