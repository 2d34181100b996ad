/* Random scenes from random cameras. The arrays are exactly as large as they must be, for the sanitizers' sake. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/random.h"
#include "view/pick.h"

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

/* A square scene paints all of its sheet, a flat one nothing else, and none goes outside the clip. */
static void check_pixels(const fmi_scene *scene, const fmi_camera *camera, const fmi_canvas *canvas) {
    for (int32_t row = 0; row < canvas->height; row++) {
        for (int32_t column = 0; column < canvas->width; column++) {
            const double across = column + 0.5 - camera->x, down = row + 0.5 - camera->y;
            const bool on_sheet = across >= 0 && across < fmax(1, scene->sheet_width * camera->scale) && down >= 0 &&
                                  down < fmax(1, scene->sheet_height * camera->scale);
            const bool in_clip = column < canvas->clip.right && row < canvas->clip.bottom;
            const bool painted = canvas->pixels[row * canvas->width + column] >> 24 == 255;
            int32_t cell[3];
            if (!in_clip || (!on_sheet && scene->form != FMI_VOLUME_SCENE)) {
                assert_false(painted);
            } else if (scene->form == FMI_SQUARE_SCENE ||
                       fmi_pick_cell(scene, across / camera->scale, down / camera->scale, cell)) {
                assert_true(painted);
            }
        }
    }
}

static void draw_random_scene(fmi_scene_form form) {
    const bool deep = form == FMI_VOLUME_SCENE, continuous = form != FMI_HEX_SCENE && below(2);
    const int32_t width = 1 + (int32_t)below(deep ? 24 : 120), height = 1 + (int32_t)below(deep ? 24 : 120);
    const int32_t depth = deep ? 1 + (int32_t)below(24) : 1;
    const size_t cell_count = (size_t)width * (size_t)height * (size_t)depth, parts = (deep ? 3 : 2) * cell_count;
    const uint32_t count = 1 + below(below(2) ? 20 : 5000);
    const double scale = exp(between(-3, 4.8));
    double *cells = awkward_numbers(cell_count), *field = awkward_numbers(count);
    float *vectors = malloc(parts * sizeof *vectors);
    for (size_t i = 0; i < parts; i++) vectors[i] = below(3) ? 0 : (float)between(-2, 2);
    void *x = places(count, width, continuous), *y = places(count, height, continuous);
    void *z = deep ? places(count, depth, continuous) : NULL;
    int32_t *from = places(count, (int32_t)count, false), *to = places(count, (int32_t)count, false);

    const fmi_values heading = {below(2) ? field : NULL, FM_F64};
    const double diameter = below(4) ? fmin(90, fmax(1, scale * exp(between(-1, 1.5)))) : 0.9 * scale;
    fmi_crowd crowd = {x,        y,        z,       NULL,    NULL,    count,          continuous,
                       below(7), diameter, heading, heading, heading, paint_of(field)};
    const fmi_ties ties = {from, to,       NULL,          count,          0, 0, (int32_t)below(3) - 1,
                           -1,   below(2), between(0, 4), paint_of(field)};
    const fmi_paint layer = paint_of(cells);
    const fmi_arrows arrows = {vectors, 1, 20, 0xffffffff};
    const fmi_pose pose = {15.0 * below(24), 15.0 * below(13) - 90, (int32_t)below(4) - 1, (int32_t)below(24)};
    const double across = form == FMI_HEX_SCENE ? width + 0.5 : width;
    const double down = form == FMI_HEX_SCENE ? (height + 1.0 / 3) * sqrt(3) / 2 : height;
    float path[5 + 2 * 9] = {9, -200, -200, 200, 200};
    for (size_t i = 5; i < sizeof path / sizeof *path; i++) path[i] = (float)(below(3) ? between(-200, 200) : below(9));
    const fmi_lines lines = {path, sizeof path / sizeof *path, between(0.1, 20), 0xc0ffffff, 0};
    const fmi_scene scene = {form,   width,      height,   depth,    below(2), across, down,    1,
                             pose,   0xff000000, 0,        NULL,     &layer,   &lines, &arrows, &ties,
                             &crowd, below(2),   below(2), below(2), below(2), 1,      0};

    fmi_canvas canvas = {.width = 1 + (int32_t)below(below(8) ? 90 : 700), .height = 1 + (int32_t)below(60)};
    canvas.pixels = calloc((size_t)canvas.width * (size_t)canvas.height, sizeof *canvas.pixels);
    const int32_t inset = (int32_t)below(2) * 3;
    const fmi_box clip = canvas.clip = (fmi_box){0, 0, canvas.width - inset, canvas.height - inset};
    const fmi_camera camera = {between(-width * scale, 40), between(-height * scale, 30), scale};
    void *scratch = calloc(1, fmi_scene_scratch(canvas.width, canvas.height));
    if (clip.right > 0 && clip.bottom > 0) fmi_scene_draw(&scene, &camera, &canvas, scratch);
    check_pixels(&scene, &camera, &canvas);
    void *owned[] = {cells, field, vectors, x, y, z, from, to, canvas.pixels, scratch};
    for (size_t i = 0; i < sizeof owned / sizeof *owned; i++) free(owned[i]);
}

static void paints_all_of_the_space_within_the_clip_and_nothing_else(void **state) {
    (void)state;
    for (int i = 0; i < 1500; i++) draw_random_scene(i % 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(paints_all_of_the_space_within_the_clip_and_nothing_else)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
