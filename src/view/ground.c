/* The cells of the square space: floor, fields, channels and rock. The work is bounded by the pixels, however large
 * the space, and is shared along rows and columns. */
#include <string.h>

#include "view/raster.h"

enum { GRID_SCALE = 16, GRID_OPACITY = 50 }; /* cells this large are ruled off from each other */

/* The distinct columns of cells under a run of pixels. */
typedef struct strip {
    uint32_t columns[FMI_RUN];
    uint16_t place[FMI_RUN]; /* of each pixel's column in `columns` */
    int32_t count;
} strip;

static uint32_t cell_under(double pixel, double origin, double scale, int32_t size) {
    return (uint32_t)fmi_clamp((pixel - origin) / scale, 0, size - 1);
}

static void find_columns(strip *out, const fmi_scene *scene, const fmi_camera *camera, double left, int32_t pixels) {
    out->count = 0;
    for (int32_t i = 0; i < pixels; i++) {
        const uint32_t column = cell_under(left + i, camera->x, camera->scale, scene->width);
        if (i == 0 || column != out->columns[out->count - 1]) out->columns[out->count++] = column;
        out->place[i] = (uint16_t)(out->count - 1);
    }
}

void fmi_paint_cells(const fmi_scene *scene, const uint32_t *cells, int32_t count, uint32_t *colours) {
    uint32_t layer[FMI_RUN];
    for (uint32_t number = 0; number < scene->layer_count; number++) {
        fmi_paint_rows(&scene->layers[number], cells, count, layer);
        for (int32_t i = 0; i < count; i++) colours[i] = fmi_blend(colours[i], layer[i], layer[i] >> 24);
    }
    for (int32_t i = 0; scene->rock && i < count; i++) {
        if (scene->rock[cells[i]]) colours[i] = scene->rock_colour;
    }
}

static void colour_row(const fmi_scene *scene, const strip *under, uint32_t row, int32_t pixels, uint32_t *out) {
    uint32_t cells[FMI_RUN], colours[FMI_RUN];
    const int32_t count = under->count;
    for (int32_t i = 0; i < count; i++) {
        cells[i] = row * (uint32_t)scene->width + under->columns[i];
        colours[i] = scene->floor_colour;
    }
    fmi_paint_cells(scene, cells, count, colours);
    for (int32_t i = 0; i < pixels; i++) out[i] = colours[under->place[i]];
}

static void draw_large_cells(const fmi_scene *scene, const fmi_camera *camera, const fmi_canvas *canvas, int32_t left,
                             int32_t pixels) {
    strip under;
    uint32_t colours[FMI_RUN], last = UINT32_MAX;
    find_columns(&under, scene, camera, left + 0.5, pixels);
    for (int32_t y = canvas->clip.top; y < canvas->clip.bottom; y++) {
        const uint32_t row = cell_under(y + 0.5, camera->y, camera->scale, scene->height);
        if (row != last) colour_row(scene, &under, last = row, pixels, colours);
        memcpy(fmi_canvas_row(canvas, y) + left, colours, (size_t)pixels * sizeof *colours);
    }
}

/* A pixel that covers several cells mixes two on its diagonal, so that a wall one cell thick is not skipped. */
static void draw_small_cells(const fmi_scene *scene, const fmi_camera *camera, const fmi_canvas *canvas, int32_t left,
                             int32_t pixels) {
    strip under[2];
    uint32_t colours[2][FMI_RUN];
    for (int32_t i = 0; i < 2; i++) find_columns(&under[i], scene, camera, left + 0.25 + 0.5 * i, pixels);
    for (int32_t y = canvas->clip.top; y < canvas->clip.bottom; y++) {
        for (int32_t i = 0; i < 2; i++) {
            const uint32_t row = cell_under(y + 0.25 + 0.5 * i, camera->y, camera->scale, scene->height);
            colour_row(scene, &under[i], row, pixels, colours[i]);
        }
        uint32_t *out = fmi_canvas_row(canvas, y) + left;
        for (int32_t i = 0; i < pixels; i++) out[i] = fmi_blend(colours[0][i], colours[1][i], 128);
    }
}

static void draw_grid(const fmi_scene *scene, const fmi_camera *camera, const fmi_canvas *canvas) {
    const fmi_box box = canvas->clip;
    const uint32_t colour = (uint32_t)GRID_OPACITY << 24;
    const double scale = camera->scale;
    for (uint32_t x = cell_under(box.left, camera->x, scale, scene->width); camera->x + x * scale < box.right; x++) {
        fmi_canvas_fill(canvas, camera->x + x * scale, box.top, 1, box.bottom - box.top, 0, colour);
    }
    for (uint32_t y = cell_under(box.top, camera->y, scale, scene->height); camera->y + y * scale < box.bottom; y++) {
        fmi_canvas_fill(canvas, box.left, camera->y + y * scale, box.right - box.left, 1, 0, colour);
    }
}

void fmi_draw_ground(const fmi_scene *scene, const fmi_camera *camera, const fmi_canvas *canvas) {
    const fmi_box box = canvas->clip;
    if (scene->layer_count || scene->rock) {
        for (int32_t left = box.left; left < box.right; left += FMI_RUN) {
            const int32_t pixels = box.right - left < FMI_RUN ? box.right - left : FMI_RUN;
            (camera->scale < 1 ? draw_small_cells : draw_large_cells)(scene, camera, canvas, left, pixels);
        }
    } else {
        fmi_canvas_fill(canvas, box.left, box.top, box.right - box.left, box.bottom - box.top, 0, scene->floor_colour);
    }
    if (camera->scale >= GRID_SCALE && scene->form != FMI_NETWORK_SCENE) draw_grid(scene, camera, canvas);
}
