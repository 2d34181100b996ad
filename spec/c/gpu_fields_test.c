/* scripts/check-kernels runs these under a simulator too, so the grids are small. */
#include "gpu_fixture.h"

#include "backend/opencl/fields.h"
#include "backend/opencl/share_queue.h"

/* The same scene on the CPU and on a device. Each pair opens the device afresh, because Oclgrind reports written memory
 * as uninitialised once a context has released a smaller buffer. */
typedef struct twins {
    fmi_gpu *gpu;
    scene cpu, mirrored;
    fmi_gpu_fields *set;
    uint64_t seed;
} twins;

static void twins_open_as(twins *t, fmi_gpu *gpu, fmi_terrain outline, uint32_t rock) {
    t->gpu = gpu;
    scene_open_as(&t->cpu, outline, rock);
    scene_open_as(&t->mirrored, outline, rock);
    scene_fill(&t->cpu, 1);
    scene_fill(&t->mirrored, 1);
    t->seed = 2;
    fm_error error;
    if (fmi_gpu_fields_create(gpu, t->mirrored.fields, FIELD_COUNT, &t->set, &error)) fail_msg("%s", error.message);
}

static void twins_open(twins *t, fmi_gpu *gpu, uint32_t width, uint32_t height, bool wrap, uint32_t rock) {
    twins_open_as(t, gpu, (fmi_terrain){.width = width, .height = height, .wrap = wrap}, rock);
}

static void twins_step(twins *t) {
    fmi_fields_step(t->cpu.fields, FIELD_COUNT, NULL);
    assert_ok(fmi_gpu_fields_step(t->set, NULL));
}

static fm_status twins_deposit(twins *t, int field, fmi_dose deposit) {
    bool expected, landed;
    fm_status status = fmi_field_deposit(&t->cpu.fields[field], &deposit, &expected, NULL);
    assert_int_equal(fmi_gpu_field_deposit(t->set, &t->mirrored.fields[field], &deposit, &landed, NULL), status);
    assert_int_equal(landed, expected);
    return status;
}

static void twins_scatter(twins *t, int field, int count) {
    for (int i = 0; i < count; i++) {
        fmi_dose deposit = {0};
        deposit.x = draw(&t->seed, t->cpu.terrain.width + 1);
        deposit.y = draw(&t->seed, t->cpu.terrain.height);
        deposit.z = draw(&t->seed, t->cpu.terrain.depth);
        for (int part = 0; part < 3; part++) deposit.amounts[part] = draw_value(&t->seed);
        assert_ok(twins_deposit(t, field, deposit));
    }
}

static void twins_compare_totals(twins *t) {
    for (int i = 0; i < FIELD_COUNT; i++) {
        fmi_parts total, expected = fmi_field_total(&t->cpu.fields[i]);
        assert_ok(fmi_gpu_field_total(t->set, &t->mirrored.fields[i], &total, NULL));
        assert_memory_equal(&total, &expected, sizeof total);
    }
}

static void twins_compare(twins *t) {
    for (int i = 0; i < FIELD_COUNT; i++) assert_ok(fmi_gpu_field_fetch(t->set, &t->mirrored.fields[i], NULL));
    assert_scenes_equal(&t->cpu, &t->mirrored);
}

static void twins_close(twins *t) {
    twins_compare(t);
    fmi_gpu_fields_destroy(t->set);
    assert_int_equal(t->gpu->allocated, 0);
    fmi_gpu_close(t->gpu);
    scene_close(&t->cpu);
    scene_close(&t->mirrored);
}

static void check_run(fmi_gpu *gpu, fmi_terrain outline, uint32_t rock) {
    twins t;
    twins_open_as(&t, gpu, outline, rock);
    for (int tick = 0; tick < 4; tick++) {
        twins_step(&t);
        if (tick == 1) twins_compare(&t);
        for (int i = 0; i < FIELD_COUNT; i++) twins_scatter(&t, i, 12);
        twins_compare_totals(&t);
    }
    twins_close(&t);
}

static void the_device_gives_the_bits_of_the_cpu(void **state) {
    (void)state;
    static const uint32_t sizes[][2] = {{1, 1}, {1, 7}, {9, 1}, {67, 19}};
    for (size_t i = 0; i < 2 * COUNT(sizes); i++) {
        check_run(open_device(), (fmi_terrain){.width = sizes[i / 2][0], .height = sizes[i / 2][1], .wrap = i % 2},
                  i % 3 ? 250 : 0);
    }
    for (int wrap = 0; wrap < 2; wrap++) {
        check_run(open_device(), (fmi_terrain){.width = 21, .height = 6, .wrap = wrap, .hex = true}, 150);
        check_run(open_device(), (fmi_terrain){.width = 21, .height = 4, .depth = 3, .wrap = wrap}, 150);
    }
}

static void a_device_without_doubles_gives_them_too(void **state) {
    (void)state;
    fmi_gpu *lesser = open_device();
    lesser->info.has_doubles = false;
    lesser->widest_group = 3;
    check_run(lesser, (fmi_terrain){.width = 13, .height = 11, .wrap = true}, 200);
}

static int32_t (*real_build)(void *, uint32_t, void *const *, const char *, void *, void *);

static int32_t build_flushing(void *program, uint32_t count, void *const *devices, const char *options, void *notify,
                              void *user) {
    char flushing[1100] = "-cl-denorms-are-zero ";
    return real_build(program, count, devices, strncat(flushing, options, 1024), notify, user);
}

static void flushing_denormals_changes_nothing(void **state) {
    (void)state;
    fmi_gpu *flushing = open_device();
    real_build = flushing->cl.BuildProgram;
    flushing->cl.BuildProgram = build_flushing;
    static const double rates[] = {1e-40, 1e-37, 1e-19, 0.5};
    twins t;
    twins_open(&t, flushing, 17, 9, false, 100);
    for (size_t i = 0; i < COUNT(rates); i++) {
        fm_field_desc desc = {.diffuse = rates[i], .evaporate = 0.25};
        assert_ok(fmi_field_configure(&t.cpu.fields[SCENT], &desc, NULL));
        assert_ok(fmi_field_configure(&t.mirrored.fields[SCENT], &desc, NULL));
        assert_ok(twins_deposit(&t, SCENT, (fmi_dose){.x = 4.0 * (double)i, .y = 4, .amounts[0] = 1e28}));
        twins_step(&t);
        twins_compare(&t);
    }
    twins_close(&t);
}

static void more_deposits_than_the_queue_holds_keep_their_order(void **state) {
    (void)state;
    twins t;
    twins_open(&t, open_device(), 9, 7, true, 0);
    twins_step(&t);
    twins_scatter(&t, SCENT, 2 * FMI_SHARE_CAPACITY);
    twins_close(&t);
}

static void overflow_is_refused_as_on_the_cpu(void **state) {
    (void)state;
    twins t;
    twins_open(&t, open_device(), 3, 2, false, 0);
    int refused = 0;
    for (int tick = 0; tick < 12; tick++) {
        twins_step(&t);
        for (int i = 0; i < 5; i++) refused += twins_deposit(&t, SCENT, (fmi_dose){.amounts[0] = 6e28}) == FM_CAPACITY;
    }
    assert_in_range(refused, 1, 40);
    assert_int_equal(twins_deposit(&t, RALLY, (fmi_dose){.amounts[1] = 1e308}), FM_CAPACITY);
    assert_int_equal(twins_deposit(&t, RALLY, (fmi_dose){.amounts[1] = NAN}), FM_INVALID);
    twins_step(&t);
    twins_close(&t);
}

static void only_what_the_cpu_touches_crosses(void **state) {
    (void)state;
    fmi_gpu *gpu = open_device();
    twins t;
    twins_open(&t, gpu, 64, 32, false, 0);
    fmi_field *scent = &t.mirrored.fields[SCENT];
    gpu->bytes_up = gpu->bytes_down = 0;
    for (int tick = 0; tick < 2; tick++) {
        assert_ok(twins_deposit(&t, SCENT, (fmi_dose){.x = 3, .y = 4, .amounts[0] = 1}));
        twins_step(&t);
    }
    assert_int_equal(gpu->bytes_up, 2 * sizeof(fmi_share));
    assert_int_equal(gpu->bytes_down, 0);

    assert_ok(fmi_gpu_field_probe(t.set, scent, 3, 4, 0, &(fmi_parts){0}, NULL, NULL));
    assert_int_equal(gpu->bytes_down, sizeof(float));
    gpu->bytes_down = 0;
    twins_compare_totals(&t);
    if (gpu->info.has_doubles) assert_int_equal(gpu->bytes_down, (2 + 2 + 4 + 2) * sizeof(double));

    twins_step(&t);
    gpu->bytes_down = 0;
    for (int i = 0; i < 2; i++) assert_ok(fmi_gpu_field_fetch(t.set, scent, NULL));
    assert_int_equal(gpu->bytes_down, t.cpu.cells * sizeof(float));
    twins_close(&t);
}

typedef struct readers {
    twins *t;
    bool agreed[64];
} readers;

static void read_one(void *user, uint32_t job, uint32_t worker) {
    (void)worker;
    readers *self = user;
    const fmi_field *cpu = &self->t->cpu.fields[job % FIELD_COUNT];
    fmi_field *field = &self->t->mirrored.fields[job % FIELD_COUNT];
    double x = job % 11, y = job % 5;
    fmi_parts sample, gradient, total;
    fmi_parts want_sample = fmi_field_sample(cpu, x, y, 0), want_gradient = fmi_field_gradient(cpu, x, y, 0);
    self->agreed[job] = fmi_gpu_field_probe(self->t->set, field, x, y, 0, &sample, &gradient, NULL) == FM_OK &&
                        fmi_gpu_field_total(self->t->set, field, &total, NULL) == FM_OK && sample.x == want_sample.x &&
                        sample.y == want_sample.y && gradient.x == want_gradient.x && gradient.y == want_gradient.y &&
                        total.x == fmi_field_total(cpu).x;
}

static void threads_may_read_at_once(void **state) {
    (void)state;
    twins t;
    twins_open(&t, open_device(), 10, 5, true, 150);
    twins_step(&t);
    for (int i = 0; i < FIELD_COUNT; i++) twins_scatter(&t, i, 20);
    fmi_pool *pool;
    assert_ok(fmi_pool_create(3, &pool, NULL));
    readers all = {.t = &t};
    fmi_pool_deal(pool, COUNT(all.agreed), read_one, &all);
    for (size_t i = 0; i < COUNT(all.agreed); i++) assert_true(all.agreed[i]);
    fmi_pool_destroy(pool);
    twins_close(&t);
}

static void an_upload_replaces_the_values_and_waiting_deposits(void **state) {
    (void)state;
    twins t;
    twins_open(&t, open_device(), 7, 5, false, 0);
    twins_step(&t);
    twins_scatter(&t, WIDE, 10);
    scene_fill(&t.cpu, 9);
    scene_fill(&t.mirrored, 9);
    for (int i = 0; i < FIELD_COUNT; i++) assert_ok(fmi_gpu_field_upload(t.set, &t.mirrored.fields[i], NULL));
    twins_step(&t);
    twins_close(&t);
}

static void too_little_memory_leaves_the_fields_to_the_cpu(void **state) {
    (void)state;
    scene s, untouched;
    scene_open(&s, 300, 300, false, 0);
    scene_open(&untouched, 300, 300, false, 0);
    scene_fill(&s, 1);
    scene_fill(&untouched, 1);
    for (int limit = 0; limit < 2; limit++) {
        fmi_gpu *small = open_device();
        *(limit ? &small->info.memory : &small->info.largest_buffer) = 500000;
        fmi_gpu_fields *set;
        fm_error error;
        assert_int_equal(fmi_gpu_fields_create(small, s.fields, FIELD_COUNT, &set, &error), FM_MEMORY);
        assert_non_null(strstr(error.message, "too little memory for the fields"));
        assert_null(set);
        assert_int_equal(small->allocated, 0);
        fmi_gpu_close(small);
        assert_scenes_equal(&s, &untouched);
    }
    scene_close(&s);
    scene_close(&untouched);
}

/* An argument is a pattern of tests to skip. */
int main(int argc, char **argv) {
    if (argc > 1) cmocka_set_skip_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_device_gives_the_bits_of_the_cpu),
        cmocka_unit_test(a_device_without_doubles_gives_them_too),
        cmocka_unit_test(flushing_denormals_changes_nothing),
        cmocka_unit_test(more_deposits_than_the_queue_holds_keep_their_order),
        cmocka_unit_test(overflow_is_refused_as_on_the_cpu),
        cmocka_unit_test(only_what_the_cpu_touches_crosses),
        cmocka_unit_test(threads_may_read_at_once),
        cmocka_unit_test(an_upload_replaces_the_values_and_waiting_deposits),
        cmocka_unit_test(too_little_memory_leaves_the_fields_to_the_cpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
