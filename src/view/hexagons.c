/* The cells of a space of hexagons, and entities that fill them. The work is bounded by the pixels. */
#include <string.h>

#include "view/lens.h"

enum {
    STRIP = 256,            /* pixels are taken so many at a time */
    SMOOTH_SCALE = 2,       /* smaller hexagons have no edges to draw */
    GRID_SCALE = 9,         /* larger ones are ruled off from each other */
    GRID_COLOUR = 0x404650, /* it shows on light cells and on the bare floor */
    GRID_OPACITY = 130
};

/* What colours the hexagons: the ground, or else a crowd and who of it stands in each of a block of cells. */
typedef struct tiling {
    const fmi_scene *scene;
    const fmi_crowd *crowd;
    const uint32_t *standing; /* 1 + a slot, or 0 */
    fmi_box cells;
    double gap; /* pixels left bare within each edge */
    bool ruled;
} tiling;

/* The colours of a run of cells in one row. Those outside the space, or with nobody in them, are clear. */
typedef struct run {
    int32_t row;
    uint32_t colours[FMI_RUN];
} run;

static void colour_ground(const fmi_scene *scene, const uint32_t *cells, int32_t count, uint32_t *colours) {
    for (int32_t i = 0; i < count; i++) colours[i] = scene->floor_colour;
    fmi_paint_cells(scene, cells, count, colours);
}

static void colour_run(const tiling *tiles, int32_t row, int32_t first, int32_t count, run *out) {
    const fmi_box box = tiles->cells;
    const int32_t left = first > box.left ? first : box.left;
    const int32_t length = (first + count < box.right ? first + count : box.right) - left;
    out->row = row;
    memset(out->colours, 0, sizeof out->colours);
    if (row < box.top || row >= box.bottom || length <= 0) return;
    uint32_t rows[FMI_RUN], *colours = out->colours + (left - first);
    if (!tiles->crowd) {
        for (int32_t i = 0; i < length; i++) rows[i] = fmi_scene_cell(tiles->scene, (int32_t[]){left + i, row, 0});
        colour_ground(tiles->scene, rows, length, colours);
        return;
    }
    const uint32_t *standing =
        tiles->standing + (size_t)(row - box.top) * (size_t)(box.right - box.left) + (left - box.left);
    for (int32_t i = 0; i < length; i++) rows[i] = standing[i] - (standing[i] != 0);
    fmi_paint_rows(&tiles->crowd->paint, rows, length, colours);
    for (int32_t i = 0; i < length; i++) colours[i] &= -(uint32_t)(standing[i] != 0);
}

static uint32_t laid(uint32_t under, uint32_t colour) {
    return colour >= FMI_OPAQUE ? colour : colour ? fmi_blend(under, colour, colour >> 24) : under;
}

/* `edge` is the pixels from a pixel's centre to the edge between its own hexagon and the nearest other. */
static uint32_t near_edge(const tiling *tiles, uint32_t under, uint32_t own, uint32_t other, double edge) {
    if (!own && !other) return under;
    if (tiles->gap > 0) return own ? fmi_blend(under, laid(under, own), fmi_coverage(tiles->gap - edge)) : under;
    const uint32_t mixed = fmi_blend(laid(under, other), laid(under, own), fmi_coverage(-edge));
    return tiles->ruled ? fmi_blend(mixed, GRID_COLOUR, fmi_coverage(edge - 0.5) * GRID_OPACITY / 255) : mixed;
}

/* A pixel lies between the centres of two rows, and belongs to the nearest hexagon of either. */
static void draw_strip(const tiling *tiles, const fmi_camera *camera, const fmi_canvas *canvas, int32_t left,
                       int32_t pixels) {
    const double scale = camera->scale;
    const int32_t first = (int32_t)floor((left - camera->x) / scale) - 2, count = (int32_t)(pixels / scale) + 6;
    int32_t places[2][STRIP];
    float across[2][STRIP]; /* from the nearest centre of an even row, and of an odd one */
    for (int32_t odd = 0; odd < 2; odd++) {
        for (int32_t i = 0; i < pixels; i++) {
            const double x = (left + i + 0.5 - camera->x) / scale - 0.5 * odd - first;
            places[odd][i] = (int32_t)x;
            across[odd][i] = (float)(x - places[odd][i] - 0.5);
        }
    }
    run runs[2]; /* even and odd */
    runs[0].row = runs[1].row = INT32_MIN;
    for (int32_t y = canvas->clip.top; y < canvas->clip.bottom; y++) {
        const double height = ((y + 0.5 - camera->y) / scale - FMI_HEX_RADIUS) / FMI_HEX_ROW;
        const int32_t upper = (int32_t)floor(height);
        float rise[2] = {0, 0}; /* squared */
        for (int32_t row = upper; row <= upper + 1; row++) {
            if (runs[row & 1].row != row) colour_run(tiles, row, first, count, &runs[row & 1]);
            rise[row & 1] = (float)((height - row) * (height - row) * 0.75);
        }
        uint32_t *out = fmi_canvas_row(canvas, y) + left;
        for (int32_t i = 0; i < pixels; i++) {
            const float lead = across[0][i] * across[0][i] + rise[0] - across[1][i] * across[1][i] - rise[1];
            const int32_t odd = lead > 0, place = places[odd][i];
            const float slanted = fabsf(lead) / 2, upright = 0.5F - fabsf(across[odd][i]);
            const double edge = (slanted < upright ? slanted : upright) * scale;
            const uint32_t own = runs[odd].colours[place];
            if (edge >= tiles->gap + 1) {
                out[i] = laid(out[i], own);
                continue;
            }
            const uint32_t other = slanted < upright ? runs[!odd].colours[places[!odd][i]]
                                                     : runs[odd].colours[place + (across[odd][i] > 0 ? 1 : -1)];
            out[i] = near_edge(tiles, out[i], own, other, edge);
        }
    }
}

static void draw_smooth(const tiling *tiles, const fmi_camera *camera, const fmi_canvas *canvas) {
    for (int32_t left = canvas->clip.left; left < canvas->clip.right; left += STRIP) {
        draw_strip(tiles, camera, canvas, left, canvas->clip.right - left < STRIP ? canvas->clip.right - left : STRIP);
    }
}

/* As with squares, a pixel mixes two samples on its diagonal. At this size a hexagon may pass for a brick. */
static void draw_small(const fmi_scene *scene, const fmi_camera *camera, const fmi_canvas *canvas) {
    const fmi_box box = canvas->clip;
    for (int32_t y = box.top; y < box.bottom; y++) {
        for (int32_t left = box.left; left < box.right; left += FMI_RUN) {
            const int32_t pixels = box.right - left < FMI_RUN ? box.right - left : FMI_RUN;
            uint32_t cells[FMI_RUN], colours[2][FMI_RUN], *out = fmi_canvas_row(canvas, y) + left;
            for (int32_t sample = 0; sample < 2; sample++) {
                const double offset = 0.25 + 0.5 * sample, down = (y + offset - camera->y) / camera->scale;
                const int32_t row =
                    (int32_t)fmi_clamp((down - FMI_HEX_RADIUS) / FMI_HEX_ROW + 0.5, 0, scene->height - 1);
                const double step = 1 / camera->scale, start = (left + offset - camera->x) * step - 0.5 * (row & 1);
                for (int32_t i = 0; i < pixels; i++) {
                    const int32_t column = (int32_t)fmi_clamp(start + i * step, 0, scene->width - 1);
                    cells[i] = fmi_scene_cell(scene, (int32_t[]){column, row, 0});
                }
                colour_ground(scene, cells, pixels, colours[sample]);
            }
            for (int32_t i = 0; i < pixels; i++) out[i] = fmi_blend(colours[0][i], colours[1][i], 128);
        }
    }
}

void fmi_draw_hexagons(const fmi_scene *scene, const fmi_camera *camera, const fmi_canvas *canvas) {
    if (camera->scale < SMOOTH_SCALE) {
        draw_small(scene, camera, canvas);
        return;
    }
    const tiling ground = {
        .scene = scene, .cells = {0, 0, scene->width, scene->height}, .ruled = camera->scale >= GRID_SCALE};
    draw_smooth(&ground, camera, canvas);
}

bool fmi_draw_tiles(const fmi_scene *scene, const fmi_crowd *crowd, const fmi_camera *camera, const fmi_canvas *canvas,
                    void *scratch) {
    const double scale = camera->scale, pitch = scale * FMI_HEX_ROW;
    if (scene->form != FMI_HEX_SCENE || crowd->shape != FMI_HEXAGON || crowd->continuous || scale < SMOOTH_SCALE ||
        crowd->diameter > scale || crowd->diameter < 0.75 * scale) {
        return false;
    }
    if (!crowd->count) return true;
    const fmi_box clip = canvas->clip, whole = {0, 0, scene->width, scene->height};
    const fmi_box box = fmi_box_within(whole, (clip.left - camera->x) / scale - 2, (clip.top - camera->y) / pitch - 2,
                                       (clip.right - camera->x) / scale + 1, (clip.bottom - camera->y) / pitch + 1);
    const uint32_t columns = (uint32_t)(box.right - box.left), rows = (uint32_t)(box.bottom - box.top);
    const int32_t *x = crowd->x, *y = crowd->y;
    uint32_t *standing = memset(scratch, 0, (size_t)columns * rows * sizeof *standing);
    for (uint32_t slot = 0; slot < crowd->count; slot++) {
        const uint32_t column = (uint32_t)(x[slot] - box.left), row = (uint32_t)(y[slot] - box.top);
        if (column < columns && row < rows && !fmi_is_gone(crowd->flags, slot))
            standing[row * columns + column] = slot + 1;
    }
    const double gap = (scale - crowd->diameter) / 2;
    draw_smooth(&(tiling){.scene = scene, .crowd = crowd, .standing = standing, .cells = box, .gap = gap}, camera,
                canvas);
    return true;
}
