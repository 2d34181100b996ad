/* Gradients and deposits among hexagons and in three dimensions. */
#include "field_scene.h"

static void a_gradient_is_the_slope_of_a_plane(void **state) {
    (void)state;
    for (int hex = 0; hex < 2; hex++) {
        scene s;
        scene_open_as(&s, (fmi_terrain){.width = 4, .height = 4, .depth = hex ? 0 : 3, .hex = hex}, 0);
        for (uint32_t cell = 0; cell < s.cells; cell++) {
            const fmi_field_spot at = fmi_terrain_spot(&s.terrain, cell);
            const double x = at.x + (hex ? at.y % 2 / 2.0 : 0), y = at.y * (hex ? sqrt(0.75) : 1);
            s.fields[SCENT].values[cell] = (float)(2 * x - 3 * y + 5 * at.z);
        }
        for (int y = 1; y <= 2; y++) {
            const fmi_parts slope = fmi_field_gradient(&s.fields[SCENT], 1, y, 1);
            assert_true(fabs(slope.x - 2) < 1e-6 && fabs(slope.y + 3) < 1e-6 && slope.z == (hex ? 0 : 5));
        }
        scene_close(&s);
    }
}

/* Twice the distance along x between the centres of two hexagons. */
static long halves(long y, long dx, long dy) { return 2 * dx + ((y + dy) & 1) - (y & 1); }

static long hex_steps(long y, long dx, long dy) {
    const long across = labs(halves(y, dx, dy));
    return across > labs(dy) ? (across + labs(dy)) / 2 : labs(dy);
}

/* Whether floor leads there from the centre, by steps across a side that each go farther from it. */
static bool is_reached(const scene *s, long centre, long dx, long dy, long dz) {
    if (plain_cell(s, centre, dx, dy, dz) < 0) return false;
    bool reached = !dx && !dy && !dz;
    const long y = centre / s->terrain.width;
    for (long i = 0; i < 27 && !reached; i++) {
        const long bx = i % 3 - 1, by = i / 3 % 3 - 1, bz = i / 9 - 1;
        const bool back = s->terrain.hex ? !bz && hex_steps(y + dy, bx, by) == 1 &&
                                               hex_steps(y, dx + bx, dy + by) < hex_steps(y, dx, dy)
                                         : labs(bx) + labs(by) + labs(bz) == 1 && bx * dx + by * dy + bz * dz < 0;
        reached = back && is_reached(s, centre, dx + bx, dy + by, dz + bz);
    }
    return reached;
}

static bool is_short(const scene *s, long twice, long size) {
    return !s->terrain.wrap || (twice > -size && twice <= size);
}

static void check_deposit(scene *s, long centre, double radius) {
    const fmi_terrain *terrain = &s->terrain;
    const fmi_field_spot at = fmi_terrain_spot(terrain, (uint32_t)centre);
    double weights[12 * 12 * 12] = {0}, total = 0;
    const long r = (long)radius, side = 2 * r + 1;
    for (long i = 0; i < side * side * (terrain->hex ? 1 : side); i++) {
        const long dx = i % side - r, dy = i / side % side - r, dz = terrain->hex ? 0 : i / side / side - r;
        const double far = terrain->hex ? (double)hex_steps(at.y, dx, dy)
                                        : fmax(fabs((double)dx), fmax(fabs((double)dy), fabs((double)dz)));
        const bool shortest = is_short(s, terrain->hex ? halves(at.y, dx, dy) : 2 * dx, terrain->width) &&
                              is_short(s, 2 * dy, terrain->height) && is_short(s, 2 * dz, fmi_terrain_planes(terrain));
        if (far > radius || !shortest || !is_reached(s, centre, dx, dy, dz)) continue;
        assert_true(weights[plain_cell(s, centre, dx, dy, dz)] == 0);
        total += weights[plain_cell(s, centre, dx, dy, dz)] = radius + 1 - far;
    }
    fmi_field *field = &s->fields[RALLY];
    assert_ok(fmi_field_configure(field, &(fm_field_desc){.rally = true, .radius = radius}, NULL));
    bool landed;
    assert_ok(fmi_field_deposit(field, &(fmi_dose){at.x, at.y, at.z, {1, 2, 3}}, &landed, NULL));
    assert_int_equal(landed, total > 0);
    for (size_t i = 0; landed && i < fmi_field_length(field); i++) {
        const double part = (double)(1 + i % field->components);
        assert_true(fabs(field->values[i] - part * weights[i / field->components] / total) < 1e-6);
    }
    assert_true(!landed || fabs(fmi_field_total(field).z - (terrain->hex ? 0 : 3)) < 1e-5);
}

static void a_deposit_is_shared_among_the_cells_that_floor_leads_to(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (int trial = 0; trial < 600; trial++) {
        const bool hex = trial % 2, wrap = trial / 2 % 2;
        const uint32_t most = trial % 5 ? 5 : 11, width = 1 + draw(&seed, most), height = 1 + draw(&seed, most);
        const uint32_t depth = hex ? 0 : 1 + draw(&seed, most);
        scene s;
        scene_open_as(
            &s,
            (fmi_terrain){
                .width = width, .height = height + (hex & wrap & height), .depth = depth, .wrap = wrap, .hex = hex},
            draw(&seed, 3) * 150);
        check_deposit(&s, draw(&seed, (uint32_t)s.cells), draw(&seed, hex ? 14 : 8) / 2.0);
        scene_close(&s);
    }
    scene wide;
    scene_open_as(&wide, (fmi_terrain){.width = 12, .height = 2, .depth = 2}, 100);
    check_deposit(&wide, 1, 10);
    scene_close(&wide);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gradient_is_the_slope_of_a_plane),
        cmocka_unit_test(a_deposit_is_shared_among_the_cells_that_floor_leads_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
