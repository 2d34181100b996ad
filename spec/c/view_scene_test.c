/* Random scenes from random cameras. The arrays are exactly as large as they must be, for the sanitizers' sake. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/random.h"
#include "view/scene.h"

static uint64_t draws;

static uint32_t below(uint32_t limit) { return (uint32_t)(fmi_mix(++draws) % limit); }
static double between(double low, double high) { return low + (high - low) * below(1 << 30) / (1 << 30); }

static double *awkward_numbers(size_t count) {
    static const double ODD[] = {0, NAN, INFINITY, -INFINITY, 1e308, -1e-310};
    double *values = malloc(count * sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = below(8) ? between(-2, 2) : ODD[below(6)];
    return values;
}

static void *places(uint32_t count, int32_t size, bool continuous) {
    void *axis = malloc(count * (continuous ? sizeof(double) : sizeof(int32_t)));
    for (uint32_t i = 0; continuous && i < count; i++) ((double *)axis)[i] = between(0, size);
    for (uint32_t i = 0; !continuous && i < count; i++) ((int32_t *)axis)[i] = (int32_t)below((uint32_t)size);
    return axis;
}

static fmi_paint paint_of(const double *values) {
    fmi_paint paint = {.values = {values, FM_F64}, .low = -1, .high = below(2) ? 1 : -1, .root = below(2)};
    for (int i = 0; i < 256; i++) paint.colours[i] = below(1 << 24) | (below(4) ? 255 : below(256)) << 24;
    return paint;
}

static void draw_random_scene(void) {
    const int32_t width = 1 + (int32_t)below(120), height = 1 + (int32_t)below(120);
    const uint32_t count = 1 + below(below(2) ? 20 : 5000);
    const bool continuous = below(2);
    const double scale = exp(between(-3, 4.8));
    double *cells = awkward_numbers((size_t)width * (size_t)height), *field = awkward_numbers(count);
    float *vectors = malloc(2 * sizeof *vectors * (size_t)width * (size_t)height);
    for (int32_t i = 0; i < 2 * width * height; i++) vectors[i] = below(3) ? 0 : (float)between(-2, 2);
    void *x = places(count, width, continuous), *y = places(count, height, continuous);

    const fmi_values heading = {below(2) ? field : NULL, FM_F64};
    const double diameter = fmin(90, fmax(1, scale * exp(between(-1, 1.5))));
    const fmi_crowd crowd = {x, y, NULL, count, continuous, below(6), diameter, heading, heading, paint_of(field)};
    const fmi_paint layer = paint_of(cells);
    const fmi_arrows arrows = {vectors, 1, 20, 0xffffffff};
    const fmi_scene scene = {width, height, 0xff000000, 0, NULL, &layer, &arrows, &crowd, below(2), below(2), 1};

    fmi_canvas canvas = {.width = 1 + (int32_t)below(below(8) ? 90 : 700), .height = 1 + (int32_t)below(60)};
    canvas.pixels = calloc((size_t)canvas.width * (size_t)canvas.height, sizeof *canvas.pixels);
    const int32_t inset = (int32_t)below(2) * 3;
    const fmi_box clip = canvas.clip = (fmi_box){0, 0, canvas.width - inset, canvas.height - inset};
    const fmi_camera camera = {between(-width * scale, 40), between(-height * scale, 30), scale};
    void *scratch = malloc(fmi_scene_scratch(canvas.width, canvas.height));
    if (clip.right > 0 && clip.bottom > 0) fmi_scene_draw(&scene, &camera, &canvas, scratch);

    for (int32_t row = 0; row < canvas.height; row++) {
        for (int32_t column = 0; column < canvas.width; column++) {
            const double across = column + 0.5 - camera.x, down = row + 0.5 - camera.y;
            const bool in_space =
                across >= 0 && across < fmax(1, width * scale) && down >= 0 && down < fmax(1, height * scale);
            const bool painted = in_space && column < clip.right && row < clip.bottom;
            assert_int_equal(canvas.pixels[row * canvas.width + column] >> 24, painted ? 255 : 0);
        }
    }
    void *owned[] = {cells, field, vectors, x, y, canvas.pixels, scratch};
    for (size_t i = 0; i < sizeof owned / sizeof *owned; i++) free(owned[i]);
}

static void paints_all_of_the_space_within_the_clip_and_nothing_else(void **state) {
    (void)state;
    for (int i = 0; i < 1500; i++) draw_random_scene();
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(paints_all_of_the_space_within_the_clip_and_nothing_else)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
