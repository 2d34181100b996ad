/* A map's borders or roads.
 *
 * They are traced on a mask, which is then painted once. So a border that two polygons share is no heavier than a
 * coast, and the mask tells how much of the picture the lines would hide. It serves until the camera moves. */
#include <string.h>

#include "view/raster.h"

#define LEAST_STEP 1.0F  /* pixels; vertices that are nearer to the last one drawn are passed over */
#define CLEAR_COVER 0.15 /* lines that cover more of the picture than this are drawn fainter */
#define FAINTEST 0.15

enum { HEADER = 5, KEPT = 2 /* masks: a map's borders and its roads */ };

typedef struct tracing {
    double view[7]; /* all that it depends on */
    uint32_t opacity;
    _Alignas(8) uint8_t bytes[];
} tracing;

typedef struct mask {
    uint8_t *bytes;
    int32_t sides[2]; /* its width and height */
    double half;      /* of the lines' width */
} mask;

/* It takes a step for each pixel along axis `a`, the longer one. */
static void trace(const mask *on, const double one[2], const double other[2]) {
    const int a = fabs(other[1] - one[1]) > fabs(other[0] - one[0]), b = !a;
    const double *from = one[a] < other[a] ? one : other, *to = from == one ? other : one;
    if (!(to[a] > from[a])) return;
    const size_t along = a ? (size_t)on->sides[0] : 1, across = a ? 1 : (size_t)on->sides[0];
    const double slope = (to[b] - from[b]) / (to[a] - from[a]), half = on->half * sqrt(1 + slope * slope);
    const double cap = on->half * on->half / half; /* which closes the corners */
    const int32_t last = (int32_t)fmi_clamp(to[a] + cap + 0.5, 0, on->sides[a]);
    for (int32_t at = (int32_t)fmi_clamp(from[a] - cap + 0.5, 0, on->sides[a]); at < last; at++) {
        const double middle = from[b] + (at + 0.5 - from[a]) * slope;
        const double low = fmi_clamp(middle - half, 0, on->sides[b]), high = fmi_clamp(middle + half, 0, on->sides[b]);
        for (int32_t row = (int32_t)low; row < high; row++) {
            const uint8_t covered = (uint8_t)(((row + 1 < high ? row + 1 : high) - (row > low ? row : low)) * 255);
            uint8_t *byte = on->bytes + (size_t)at * along + (size_t)row * across;
            *byte = covered > *byte ? covered : *byte;
        }
    }
}

static bool is_in_sight(const mask *on, const double one[2], const double other[2]) {
    for (int axis = 0; axis < 2; axis++) {
        const double low = -on->half - 1, high = on->sides[axis] - low;
        if ((one[axis] < low && other[axis] < low) || (one[axis] > high && other[axis] > high)) return false;
    }
    return true;
}

static void place(const fmi_camera *camera, const float *point, double *pixel) {
    pixel[0] = camera->x + point[0] * camera->scale;
    pixel[1] = camera->y + point[1] * camera->scale;
}

static void trace_path(const mask *on, const fmi_camera *camera, const float *path) {
    double from[2], to[2];
    place(camera, path + 1, from);
    place(camera, path + 3, to);
    if (!is_in_sight(on, from, to)) return;
    const float *drawn = path + HEADER, *last = drawn + 2 * ((size_t)path[0] - 1);
    const float step = LEAST_STEP / (float)camera->scale;
    place(camera, drawn, from);
    for (const float *point = drawn + 2; point <= last; point += 2) {
        if (point < last && fabsf(point[0] - drawn[0]) < step && fabsf(point[1] - drawn[1]) < step) continue;
        place(camera, point, to);
        if (is_in_sight(on, from, to)) trace(on, from, to);
        drawn = point, from[0] = to[0], from[1] = to[1];
    }
}

static uint32_t opacity_for(const fmi_lines *lines, const uint8_t *bytes, size_t area) {
    uint64_t ink = 0;
    for (size_t i = 0; i < area; i++) ink += bytes[i];
    const double clear = CLEAR_COVER * fmax(1, lines->width) * 255 * (double)area;
    return (uint32_t)((lines->colour >> 24) * fmi_clamp(clear / (double)(ink + 1), FAINTEST, 1));
}

static size_t tracing_size(int32_t width, int32_t height) {
    return sizeof(tracing) + ((size_t)width * (size_t)height + 7) / 8 * 8;
}

size_t fmi_lines_scratch(int32_t width, int32_t height) { return KEPT * tracing_size(width, height); }

void fmi_draw_lines(const fmi_scene *scene, uint32_t place, const fmi_camera *camera, const fmi_canvas *canvas,
                    void *scratch) {
    const fmi_lines *lines = &scene->lines[place];
    const fmi_box clip = canvas->clip;
    tracing *kept = (tracing *)((char *)scratch + place % KEPT * tracing_size(canvas->width, canvas->height));
    const mask on = {kept->bytes, {clip.right - clip.left, clip.bottom - clip.top}, lines->width * scene->point / 2};
    const fmi_camera within = {camera->x - clip.left, camera->y - clip.top, camera->scale};
    const double view[] = {within.x, within.y, within.scale, on.sides[0], on.sides[1], on.half, lines->serial};
    bool is_kept = true;
    for (size_t i = 0; i < sizeof view / sizeof *view; i++)
        is_kept &= view[i] == kept->view[i], kept->view[i] = view[i];
    if (!is_kept) {
        const size_t area = (size_t)on.sides[0] * (size_t)on.sides[1];
        memset(on.bytes, 0, area);
        for (size_t at = 0; at < lines->count; at += HEADER + 2 * (size_t)lines->paths[at])
            trace_path(&on, &within, lines->paths + at);
        kept->opacity = opacity_for(lines, on.bytes, area);
    }
    const uint32_t opacity = kept->opacity, colour = lines->colour;
    for (int32_t y = 0; y < on.sides[1]; y++) {
        uint32_t *pixels = fmi_canvas_row(canvas, clip.top + y) + clip.left;
        const uint8_t *bytes = on.bytes + (size_t)y * (size_t)on.sides[0];
        for (int32_t x = 0; x < on.sides[0]; x++) pixels[x] = fmi_blend(pixels[x], colour, bytes[x] * opacity / 255);
    }
}
