#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "live/snapshot.h"
#include "saves_scene.h"

static void resumes_in_another_world(void **state) {
    (void)state;
    char path[] = "/tmp/formic-save-XXXXXX";
    close(mkstemp(path));
    fm_world *first = scene(1), *second = scene(3);
    assert_int_equal(fm_world_step(first, 40, NULL), FM_OK);
    assert_int_equal(fm_world_save(first, path, NULL), FM_OK);
    assert_int_equal(fm_world_step(first, 60, NULL), FM_OK);

    fm_load_report report;
    assert_int_equal(fm_world_reset(second, 99, NULL), FM_OK);
    assert_int_equal(fm_world_step(second, 7, NULL), FM_OK);
    assert_int_equal(fm_world_load(second, path, &report, NULL), FM_OK);
    assert_string_equal(report.dropped, "");
    assert_int_equal(fm_world_step(second, 60, NULL), FM_OK);
    assert_int_equal(fm_world_hash(first), fm_world_hash(second));

    fm_error error;
    unlink(path);
    assert_int_equal(fm_world_load(second, path, NULL, &error), FM_IO);
    assert_non_null(strstr(error.message, path));
    fm_world_destroy(first);
    fm_world_destroy(second);
}

static uint64_t draw(uint64_t *key, uint64_t below) { return fmi_below(fmi_mix(*key += FMI_STEP_DRAW), below); }

/* The checksums are made valid, so that it is the checks behind them that are tried. */
static void survives_any_save(void **state) {
    (void)state;
    static const uint8_t EDGES[] = {0, 1, 2, 3, 4, 8, 0x7f, 0x80, 0xff};
    fm_world *world = scene(1);
    fmi_snapshot *snapshot;
    fmi_blob good = {0};
    assert_int_equal(fm_world_step(world, 9, NULL), FM_OK);
    assert_int_equal(fmi_snapshot_of(world, &snapshot, NULL), FM_OK);
    assert_true(snapshot->record_count > 0);
    assert_int_equal(fmi_blob_pack(&good, snapshot, NULL), FM_OK);
    fmi_snapshot_free(snapshot);

    const uint32_t header_size = ((fmi_save_start *)good.data)->header_size;
    const char *asked = getenv("FORMIC_FUZZ_ROUNDS");
    uint64_t key = 1, loaded = 0, rounds = asked ? strtoull(asked, NULL, 10) : 30000;
    for (uint64_t round = 0; round < rounds; round++) {
        const uint64_t size = draw(&key, 10) ? good.size : header_size + draw(&key, good.size - header_size);
        uint8_t *bytes = memcpy(malloc(size), good.data, size); /* of just that size, for the sanitizer */
        for (uint64_t changes = 1 + draw(&key, 3); changes; changes--) {
            const uint64_t end = draw(&key, 2) ? header_size : size;
            bytes[sizeof(fmi_save_start) + draw(&key, end - sizeof(fmi_save_start))] =
                draw(&key, 2) ? EDGES[draw(&key, sizeof EDGES)] : (uint8_t)draw(&key, 256);
        }
        fmi_save_seal(bytes, size);
        const uint64_t before = fm_world_hash(world);
        if (!fmi_save_unpack(bytes, size, false, &snapshot, NULL) && !fmi_world_restore(world, snapshot, NULL, NULL)) {
            loaded++;
            if (fm_world_step(world, 2, NULL)) fm_world_reset(world, 1, NULL);
        } else {
            assert_int_equal(fm_world_hash(world), before);
        }
        fmi_snapshot_free(snapshot);
        free(bytes);
    }
    assert_in_range(loaded, rounds / 20, rounds - rounds / 20);
    fmi_blob_free(&good);
    fm_world_destroy(world);
}

/* With the arguments TICKS FROM TO it carries a run on, for block_size_spec.lua. */
static int carry_on(char **words) {
    fm_world *world = scene(2);
    const bool failed = (*words[2] && fm_world_load(world, words[2], NULL, NULL)) ||
                        fm_world_step(world, strtoull(words[1], NULL, 10), NULL) ||
                        fm_world_save(world, words[3], NULL);
    printf("%" PRIu64 " %016" PRIx64 "\n", world->budget.total, fm_world_hash(world));
    fm_world_destroy(world);
    return failed;
}

int main(int count, char **words) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(resumes_in_another_world), cmocka_unit_test(survives_any_save)};
    return count == 4 ? carry_on(words) : cmocka_run_group_tests(tests, NULL, NULL);
}
