#include "field_scene.h"

#include <dirent.h>

static fm_grid *make_grid(fm_grid_desc desc) {
    fm_grid *grid;
    assert_ok(fm_grid_create(&desc, &grid, NULL));
    return grid;
}

static fm_field *make_field(fm_grid *grid, fm_field_desc desc) {
    fm_field *field;
    assert_ok(fm_field_create(grid, &desc, &field, NULL));
    return field;
}

static fm_grid *grid_like(const scene *s) {
    fm_grid *grid = make_grid((fm_grid_desc){s->terrain.width, s->terrain.height, s->terrain.wrap, 0, 0, 1});
    fm_grid_set_rock(grid, s->terrain.rock);
    return grid;
}

static fm_vector total_of(const fm_field *field) {
    fm_vector total;
    fm_field_total(field, &total);
    return total;
}

static fm_cell_box cover(const fm_grid *grid, double x0, double y0, double x1, double y1) {
    fm_cell_box box;
    fm_grid_cover(grid, x0, y0, x1, y1, &box);
    return box;
}

static void assert_box(fm_cell_box box, fm_cell_box expected) { assert_memory_equal(&box, &expected, sizeof box); }

static void the_frame_maps_positions_to_cells(void **state) {
    (void)state;
    fm_grid *grid = make_grid((fm_grid_desc){.width = 8, .height = 4, .origin_x = -10, .origin_y = 5, .cell_size = 2});
    uint32_t column, row;
    fm_vector at;
    assert_true(fm_grid_cell(grid, -4, 8.9, &column, &row));
    assert_false(fm_grid_cell(grid, 0, 13, &column, &row));
    assert_true(column == 3 && row == 1);
    fm_grid_centre(grid, 3, 1, &at);
    assert_vector(at, -3, 8);
    assert_box(cover(grid, -7, 6, -4, 6), (fm_cell_box){1, 0, 3, 1});
    assert_box(cover(grid, -INFINITY, -1e300, 1e300, INFINITY), (fm_cell_box){0, 0, 8, 4});
    assert_box(cover(grid, 6, 6, 9, 7), (fm_cell_box){0});
    assert_box(cover(grid, -3, 6, -3.5, 7), (fm_cell_box){0});
    assert_box(cover(grid, NAN, 6, 0, 7), (fm_cell_box){0});

    fm_field *field = make_field(grid, (fm_field_desc){0});
    assert_ok(fm_field_deposit(field, &(fm_deposit){.x = -3, .y = 8, .amount = 6}, 1, NULL, NULL));
    assert_true(fm_field_values(field)[1 * 8 + 3] == 6);
    fm_field_sample(field, -4, 7, &at);
    assert_vector(at, 6, 0);
    fm_field_gradient(field, -5, 7, &at);
    assert_vector(at, 3, 0);
    fm_field_destroy(field);
    fm_grid_destroy(grid);
}

static void chunks_tile_the_grid_and_differ_by_one_floor_cell_at_most(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 200; trial++) {
        scene s;
        uint32_t width = 1 + draw(&seed, 20), height = 1 + draw(&seed, 20), chunks = 1 + draw(&seed, 40);
        scene_open(&s, width, height, false, draw(&seed, 5) * 250);
        fm_grid *grid = grid_like(&s);
        size_t reached = 0, least = SIZE_MAX, most = 0;
        for (uint32_t chunk = 0; chunk < chunks; chunk++) {
            size_t begin, end, floor_cells = 0;
            assert_ok(fm_grid_chunk(grid, chunk, chunks, &begin, &end, NULL));
            assert_true(begin == reached && end >= begin);
            for (; reached < end; reached++) floor_cells += !s.rock[reached];
            if (floor_cells < least) least = floor_cells;
            if (floor_cells > most) most = floor_cells;
        }
        assert_true(reached == s.cells && most - least <= 1);
        fm_grid_destroy(grid);
        scene_close(&s);
    }
}

enum { CHUNKS = 37 };

static void run_scattered_chunk(void *field, uint32_t job, uint32_t worker) {
    (void)worker;
    fm_field_step_chunk(field, (job * 11 + 5) % CHUNKS, CHUNKS, NULL);
}

static void chunks_in_any_order_on_any_threads_give_the_same_bits(void **state) {
    (void)state;
    fmi_pool *pool;
    assert_ok(fmi_pool_create(3, &pool, NULL));
    for (int i = 0; i < 2 * FIELD_COUNT; i++) {
        scene s;
        scene_open(&s, i < FIELD_COUNT ? 101 : 3, i < FIELD_COUNT ? 53 : 5, i % 2, 200);
        scene_fill(&s, 2);
        const fmi_field *expected = &s.fields[i % FIELD_COUNT];
        size_t size = fmi_field_length(expected) * sizeof(float);
        fm_grid *grid = grid_like(&s);
        fm_field *field = make_field(grid, scene_descs[i % FIELD_COUNT]);
        memcpy(fm_field_values(field), expected->values, size);
        for (int tick = 0; tick < 5; tick++) {
            fmi_pool_deal(pool, CHUNKS, run_scattered_chunk, field);
            assert_memory_equal(fm_field_values(field), expected->values, size);
            assert_ok(fm_field_finish_step(field, NULL));
            fm_field_step(field);
            plain_step(&s);
            plain_step(&s);
        }
        assert_memory_equal(fm_field_values(field), expected->values, size);
        fm_grid_destroy(grid);
        fm_field_destroy(field);
        scene_close(&s);
    }
    fmi_pool_destroy(pool);
}

static void a_step_with_wrong_chunks_is_dropped(void **state) {
    (void)state;
    fm_grid *grid = make_grid((fm_grid_desc){.width = 4, .height = 4});
    fm_field *field = make_field(grid, (fm_field_desc){.evaporate = 0.5});
    fm_deposit one = {.amount = 1};
    assert_ok(fm_field_deposit(field, &one, 1, NULL, NULL));
    assert_int_equal(fm_field_finish_step(field, NULL), FM_INVALID);
    assert_int_equal(fm_field_step_chunk(field, 2, 2, NULL), FM_INVALID);
    assert_int_equal(fm_field_step_chunk(field, 0, 0, NULL), FM_INVALID);
    assert_ok(fm_field_step_chunk(field, 0, 2, NULL));
    assert_int_equal(fm_field_deposit(field, &one, 1, NULL, NULL), FM_INVALID);
    assert_ok(fm_field_step_chunk(field, 0, 2, NULL));
    assert_int_equal(fm_field_finish_step(field, NULL), FM_INVALID);
    assert_vector(total_of(field), 1, 0);
    assert_ok(fm_field_step_chunk(field, 0, 1, NULL));
    assert_ok(fm_field_finish_step(field, NULL));
    assert_vector(total_of(field), 0.5, 0);
    fm_field_destroy(field);
    fm_grid_destroy(grid);
}

static void the_order_of_a_batch_does_not_matter(void **state) {
    (void)state;
    enum { DEPOSITS = 500 };
    fm_grid *grid = make_grid((fm_grid_desc){.width = 5, .height = 4});
    for (int i = 0; i < FIELD_COUNT; i++) {
        uint64_t seed = 3;
        fm_deposit forward[DEPOSITS], backward[DEPOSITS];
        size_t inside = 0, landed;
        for (int n = 0; n < DEPOSITS; n++) {
            fm_deposit *made = &forward[n];
            made->x = draw(&seed, 12) / 2.0;
            made->y = draw(&seed, 4);
            made->amount = draw_value(&seed);
            made->amount_y = draw_value(&seed);
            backward[DEPOSITS - 1 - n] = *made;
            inside += made->x < 5;
        }
        fm_field *a = make_field(grid, scene_descs[i]), *b = make_field(grid, scene_descs[i]);
        assert_ok(fm_field_deposit(a, forward, DEPOSITS, &landed, NULL));
        assert_ok(fm_field_deposit(b, backward, DEPOSITS, NULL, NULL));
        assert_int_equal(landed, inside);
        assert_memory_equal(fm_field_values(a), fm_field_values(b), (i == RALLY ? 40 : 20) * sizeof(float));
        fm_field_destroy(a);
        fm_field_destroy(b);
    }
    fm_grid_destroy(grid);
}

static void bad_batches_are_reported(void **state) {
    (void)state;
    fm_grid *grid = make_grid((fm_grid_desc){.width = 2, .height = 1});
    fm_field *field = make_field(grid, (fm_field_desc){0});
    size_t landed;
    assert_ok(fm_field_deposit(field, NULL, 0, &landed, NULL));
    fm_deposit batch[] = {{.x = 1, .amount = 1}, {.amount = NAN}};
    assert_int_equal(fm_field_deposit(field, batch, 2, &landed, NULL), FM_INVALID);
    assert_vector(total_of(field), 0, 0);
    batch[1].amount = 1e31;
    assert_int_equal(fm_field_deposit(field, batch, 2, &landed, NULL), FM_CAPACITY);
    assert_int_equal(landed, 1);
    assert_vector(total_of(field), 1, 0);
    fm_field_destroy(field);
    fm_grid_destroy(grid);
}

static void new_rock_empties_its_cells(void **state) {
    (void)state;
    fm_grid *grid = make_grid((fm_grid_desc){.width = 2, .height = 1});
    fm_field *field = make_field(grid, (fm_field_desc){.rally = true});
    memcpy(fm_field_values(field), (float[]){1, 2, 3, 4}, 4 * sizeof(float));
    fm_grid_set_rock(grid, (uint8_t[]){0, 9});
    assert_memory_equal(fm_grid_rock(grid), ((uint8_t[]){0, 1}), 2);
    assert_vector(total_of(field), 1, 2);
    fm_grid_set_rock(grid, NULL);
    assert_ok(fm_field_deposit(field, &(fm_deposit){1, 0, 1, 1}, 1, NULL, NULL));
    assert_vector(total_of(field), 2, 3);
    fm_field_destroy(field);
    fm_grid_destroy(grid);
}

static void bad_grids_are_refused(void **state) {
    (void)state;
    static const fm_grid_desc descs[] = {
        {.height = 1},
        {.width = 1, .height = 65536},
        {.width = 1, .height = 1, .origin_y = NAN},
        {.width = 1, .height = 1, .cell_size = -1},
    };
    static const char *const named[] = {"width", "height", "origin", "cell_size"};
    for (size_t i = 0; i < COUNT(descs); i++) {
        fm_grid *grid;
        fm_error error;
        assert_int_equal(fm_grid_create(&descs[i], &grid, &error), FM_INVALID);
        assert_null(grid);
        assert_non_null(strstr(error.message, named[i]));
    }
}

static int count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    while (tasks && readdir(tasks)) count++;
    if (tasks) closedir(tasks);
    return count;
}

static void it_starts_no_thread(void **state) {
    (void)state;
    int before = count_threads();
    if (before == 0) skip();
    fm_grid *grid = make_grid((fm_grid_desc){.width = 1024, .height = 512});
    fm_field *field = make_field(grid, scene_descs[SCENT]);
    fm_field_step(field);
    assert_int_equal(count_threads(), before);
    fm_field_destroy(field);
    fm_grid_destroy(grid);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_starts_no_thread),
        cmocka_unit_test(the_frame_maps_positions_to_cells),
        cmocka_unit_test(chunks_tile_the_grid_and_differ_by_one_floor_cell_at_most),
        cmocka_unit_test(chunks_in_any_order_on_any_threads_give_the_same_bits),
        cmocka_unit_test(a_step_with_wrong_chunks_is_dropped),
        cmocka_unit_test(the_order_of_a_batch_does_not_matter),
        cmocka_unit_test(bad_batches_are_reported),
        cmocka_unit_test(new_rock_empties_its_cells),
        cmocka_unit_test(bad_grids_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
