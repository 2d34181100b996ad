/* The spring layout, on networks whose right shape is known. The sheet is 100 wide. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/random.h"
#include "view/layout.h"

enum { NODES = 2000, MOST = 1000001 };

static int64_t ids[MOST];
static int32_t from[MOST], to[MOST];
static fmi_crowd crowd;
static fmi_ties ties;
static const fmi_scene SCENE = {.form = FMI_NETWORK_SCENE,
                                .width = 100,
                                .height = 100,
                                .ties = &ties,
                                .crowds = &crowd,
                                .tie_count = 1,
                                .crowd_count = 1};
static double kept[2][NODES];
static uint64_t draws;

static uint32_t below(uint32_t limit) { return (uint32_t)(fmi_mix(++draws * FMI_STEP_DRAW) % limit); }
static void join(uint32_t a, uint32_t b) { from[ties.count] = (int32_t)a, to[ties.count++] = (int32_t)b; }
static double x_of(uint32_t slot) { return ((const double *)crowd.x)[slot]; }
static double y_of(uint32_t slot) { return ((const double *)crowd.y)[slot]; }
static double gap(uint32_t a, uint32_t b) { return hypot(x_of(a) - x_of(b), y_of(a) - y_of(b)); }
static double moved(uint32_t slot, uint32_t was) { return hypot(x_of(slot) - kept[0][was], y_of(slot) - kept[1][was]); }

static fmi_layout *begin(uint32_t nodes) {
    for (uint32_t i = 0; i < MOST; i++) ids[i] = i + 1;
    crowd = (fmi_crowd){.id = ids, .count = nodes};
    ties = (fmi_ties){.from = from, .to = to};
    return fmi_layout_new();
}

static void place(fmi_layout *layout, int64_t tick) {
    assert_true(fmi_layout_place(layout, &SCENE, tick));
    for (uint32_t i = 0; i < crowd.count; i++) assert_true(x_of(i) > 1 && x_of(i) < 99 && y_of(i) > 1 && y_of(i) < 99);
}

static void keep(void) {
    memcpy(kept[0], crowd.x, crowd.count * sizeof(double));
    memcpy(kept[1], crowd.y, crowd.count * sizeof(double));
}

static uint32_t overlaps(void) {
    const double diameter = 30 / sqrt(crowd.count);
    uint32_t count = 0;
    for (uint32_t a = 0; a < crowd.count; a++) {
        for (uint32_t b = 0; b < a; b++) count += fabs(x_of(a) - x_of(b)) < diameter && gap(a, b) < diameter;
    }
    return count;
}

/* Links node `slot` to one before it, by preferential attachment. */
static void attach(uint32_t slot) {
    const uint32_t link = ties.count ? below(ties.count) : 0;
    join(slot, !ties.count ? 0 : (uint32_t)(below(2) ? from[link] : to[link]));
}

static void draws_a_ring_as_a_circle_in_order(void **state) {
    (void)state;
    fmi_layout *layout = begin(20);
    for (uint32_t i = 0; i < 20; i++) join(i, (i + 1) % 20), join(i, (i + 2) % 20);
    place(layout, 0);
    for (uint32_t i = 0; i < 20; i++) {
        assert_float_equal(hypot(x_of(i) - 50, y_of(i) - 50), 46, 2);
        assert_float_equal(gap(i, (i + 1) % 20), 2 * 46 * sin(M_PI / 20), 2);
    }
    fmi_layout_free(layout);
}

static void unfolds_a_lattice_and_then_keeps_still(void **state) {
    (void)state;
    fmi_layout *layout = begin(NODES);
    for (uint32_t i = 0; i < NODES; i++) {
        if (i % 50 < 49) join(i, i + 1);
        if (i + 50 < NODES) join(i, i + 50);
    }
    place(layout, 0);
    int32_t turns = 0;
    for (uint32_t i = 0; i + 50 < NODES; i += i % 50 == 48 ? 2 : 1) {
        const double cross =
            (x_of(i + 1) - x_of(i)) * (y_of(i + 50) - y_of(i)) - (y_of(i + 1) - y_of(i)) * (x_of(i + 50) - x_of(i));
        turns += cross > 0 ? 1 : -1;
    }
    assert_in_range(abs(turns), 49 * 39 * 99 / 100, 49 * 39); /* a corner may be tucked in */
    assert_int_equal(overlaps(), 0);
    keep();
    place(layout, 1);
    for (uint32_t i = 0; i < NODES; i++) assert_true(moved(i, i) == 0);
    fmi_layout_free(layout);
}

static void keeps_the_nodes_of_a_random_network_apart_and_in_place_as_it_is_rewired(void **state) {
    (void)state;
    fmi_layout *layout = begin(NODES);
    while (ties.count < 4 * NODES) join(below(NODES), below(NODES));
    place(layout, 0);
    assert_in_range(overlaps(), 0, NODES / 40);
    keep();
    for (uint32_t i = 0; i < 40; i++) to[below(ties.count)] = (int32_t)below(NODES);
    place(layout, 1);
    double total = 0;
    for (uint32_t i = 0; i < NODES; i++) total += moved(i, i);
    assert_true(total > 0 && total / NODES < 1);
    fmi_layout_free(layout);
}

static void seats_newcomers_by_their_neighbours_and_knows_the_rest_by_id(void **state) {
    (void)state;
    fmi_layout *layout = begin(300);
    for (uint32_t i = 1; i < 300; i++) attach(i);
    place(layout, 0);
    double total = 0;
    for (int64_t tick = 1; tick <= 20; tick++) {
        keep();
        attach(crowd.count++);
        place(layout, tick);
        assert_true(gap(crowd.count - 1, (uint32_t)to[ties.count - 1]) < 20);
        for (uint32_t i = 0; i + 1 < crowd.count; i++) total += moved(i, i) / crowd.count / 20;
    }
    assert_true(total < 1);

    /* The first dies, and every slot changes. */
    keep();
    const uint32_t links = ties.count;
    ties.count = 0, crowd.id++, crowd.count--, total = 0;
    for (uint32_t i = 0; i < links; i++) {
        if (to[i]) join((uint32_t)from[i] - 1, (uint32_t)to[i] - 1);
    }
    place(layout, 21);
    for (uint32_t i = 0; i < crowd.count; i++) total += moved(i, i + 1) / crowd.count;
    assert_true(total < 8);
    fmi_layout_free(layout);
}

static void places_any_number(void **state) {
    (void)state;
    static const uint32_t SIZES[] = {0, 1, 2, 3, 4, 17, 0, 1, MOST};
    fmi_layout *layout = begin(0);
    for (size_t i = 0; i < sizeof SIZES / sizeof *SIZES; i++) {
        crowd.count = SIZES[i], ties.count = 0;
        place(layout, 0);
        while (ties.count + 1 < crowd.count) join(0, ties.count + 1);
        place(layout, 1);
        if (crowd.count > 1 && crowd.count < MOST) assert_true(gap(0, 1) > 3);
    }
    fmi_layout_free(layout);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(draws_a_ring_as_a_circle_in_order),
        cmocka_unit_test(unfolds_a_lattice_and_then_keeps_still),
        cmocka_unit_test(keeps_the_nodes_of_a_random_network_apart_and_in_place_as_it_is_rewired),
        cmocka_unit_test(seats_newcomers_by_their_neighbours_and_knows_the_rest_by_id),
        cmocka_unit_test(places_any_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
