/* The entities of one kind.
 *
 * One pass drops them into bins over the visible part of the space, where the last to arrive stays. A second draws one
 * for each bin. So an entity costs a few instructions, and the rest is bounded by the pixels however dense the crowd.
 */
#include <string.h>

#include "base/maths_portable.h"
#include "view/lens.h"

enum {
    HEADINGS = 64,
    LARGEST_STAMP = 64, /* larger figures are worked out each time they are drawn */
    MOST_OVERDRAW = 2   /* how many times figures may cover the canvas before their places are rounded to bins */
};

#define LEAST_CROWDED_FIGURE 4

typedef uint32_t four_pixels __attribute__((vector_size(16)));
typedef uint16_t eight_channels __attribute__((vector_size(16)));

/* For each pixel around a figure, the shares out of 256 that it keeps of its own colour and takes of the figure's. Each
 * share is there twice, in both halves of the word, to multiply two channels at once. Rows are padded to fours. */
typedef struct stamp {
    uint32_t kept[LARGEST_STAMP * LARGEST_STAMP], taken[LARGEST_STAMP * LARGEST_STAMP];
} stamp;

typedef struct workspace {
    stamp stamps[HEADINGS + 1]; /* the last is for no heading */
    uint32_t bins[];            /* 1 + a slot, or 0; after the last comes one for all that are out of sight */
} workspace;

typedef struct brush {
    const fmi_scene *scene;
    const fmi_crowd *crowd;
    const fmi_canvas *canvas;
    stamp *stamps;
    bool made[HEADINGS + 1];
    float rim;
    int32_t side, pitch; /* of a stamp, or of a block if `side` is 1 or 2 */

    /* Those waiting to be drawn, with the pixel at the centre of each. */
    uint32_t slots[FMI_RUN];
    double x[FMI_RUN], y[FMI_RUN];
    int32_t waiting;
} brush;

/* Bin (column, row) is centred on pixel (left + column * step, top + row * step). A position p falls in column
 * (p - x) * density. */
typedef struct lattice {
    double x, y, density, left, top, step;
    int32_t columns, rows;
} lattice;

static size_t bin_room(int32_t width, int32_t height) { return ((size_t)width + 8) * ((size_t)height + 8) + 4096; }

size_t fmi_crowd_scratch(int32_t width, int32_t height) {
    return sizeof(workspace) + (bin_room(width, height) + 1) * sizeof(uint32_t);
}

static int32_t heading_of(double x, double y) {
    const double length = fabs(x) + fabs(y);
    if (!(length > 0 && length < INFINITY)) return HEADINGS;
    /* The distance round a diamond stands in for the angle. */
    const double quarters = y >= 0 ? 1 - x / length : 3 + x / length;
    return (int32_t)(quarters * HEADINGS / 4 + 0.5) % HEADINGS;
}

static fmi_figure figure_for(const brush *pen, int32_t heading) {
    const fmi_crowd *crowd = pen->crowd;
    fmi_figure figure = {crowd->shape, (float)crowd->diameter, 0, -1, pen->rim};
    if (heading < HEADINGS) {
        const float quarters = (float)heading * 4 / HEADINGS, x = quarters <= 2 ? 1 - quarters : quarters - 3;
        const float y = quarters <= 2 ? 1 - fabsf(x) : fabsf(x) - 1, length = sqrtf(x * x + y * y);
        figure.forward_x = x / length, figure.forward_y = y / length;
    } else if (crowd->heading_x.data && crowd->shape == FMI_ARROW) {
        figure.shape = FMI_CIRCLE, figure.diameter *= 0.6F; /* it stands still */
    }
    return figure;
}

static const stamp *stamp_for(brush *pen, int32_t heading) {
    stamp *made = &pen->stamps[heading];
    if (pen->made[heading]) return made;
    const fmi_figure figure = figure_for(pen, heading);
    const float middle = (float)(pen->side - 1) / 2;
    for (int32_t y = 0, i = 0; y < pen->side; y++) {
        for (int32_t x = 0; x < pen->pitch; x++, i++) {
            const float distance = fmi_figure_distance(&figure, (float)x - middle, (float)y - middle);
            const uint32_t taken = x < pen->side ? fmi_coverage(distance) * 256 / 255 : 0;
            const uint32_t rim = x < pen->side && pen->rim > 0 ? fmi_coverage(distance - pen->rim) : 0;
            made->kept[i] = ((256 - taken) * (256 - rim * (FMI_RIM_COLOUR >> 24) / 255) >> 8) * 0x10001;
            made->taken[i] = taken * 0x10001;
        }
    }
    pen->made[heading] = true;
    return made;
}

static fmi_box square_within(fmi_box clip, int32_t left, int32_t top, int32_t side) {
    return (fmi_box){left > clip.left ? left : clip.left, top > clip.top ? top : clip.top,
                     left + side < clip.right ? left + side : clip.right,
                     top + side < clip.bottom ? top + side : clip.bottom};
}

static four_pixels load(const uint32_t *from) {
    four_pixels four;
    memcpy(&four, from, sizeof four);
    return four;
}

static four_pixels weigh(four_pixels channels, four_pixels shares) {
    return (four_pixels)((eight_channels)(channels & 0xff00ff) * (eight_channels)shares);
}

static four_pixels stamp_four(four_pixels under, const stamp *shape, int32_t place, uint32_t colour) {
    const four_pixels kept = load(shape->kept + place), taken = load(shape->taken + place);
    const four_pixels over = {colour, colour, colour, colour};
    const four_pixels red_blue = weigh(under, kept) + weigh(over, taken);
    const four_pixels green = weigh(under >> 8, kept) + weigh(over >> 8, taken);
    return FMI_OPAQUE | (red_blue >> 8 & 0xff00ff) | (green & 0xff00);
}

static void press(const brush *pen, const stamp *shape, int32_t left, int32_t top, uint32_t colour) {
    const fmi_box box = square_within(pen->canvas->clip, left, top, pen->side);
    const int32_t pitch = pen->pitch;
    const bool whole = colour >= FMI_OPAQUE && left == box.left && left + pitch <= pen->canvas->clip.right;
    for (int32_t y = box.top; y < box.bottom; y++) {
        uint32_t *pixels = fmi_canvas_row(pen->canvas, y);
        const int32_t row = (y - top) * pitch;
        for (int32_t x = 0; whole && x < pitch; x += 4) {
            const four_pixels four = stamp_four(load(pixels + left + x), shape, row + x, colour);
            memcpy(pixels + left + x, &four, sizeof four);
        }
        for (int32_t x = box.left; !whole && x < box.right; x++) {
            const int32_t place = row + x - left;
            const four_pixels under = {pixels[x], pixels[x], pixels[x], pixels[x]};
            pixels[x] = fmi_blend(pixels[x], stamp_four(under, shape, place & ~3, colour)[place & 3], colour >> 24);
        }
    }
}

static void draw_block(const brush *pen, int32_t left, int32_t top, uint32_t colour) {
    const fmi_box box = square_within(pen->canvas->clip, left, top, pen->side);
    if (colour >= FMI_OPAQUE && box.right - box.left == 2 && box.bottom - box.top == 2) {
        uint32_t *upper = fmi_canvas_row(pen->canvas, top) + left, *lower = upper + pen->canvas->width;
        upper[0] = upper[1] = lower[0] = lower[1] = colour;
        return;
    }
    for (int32_t y = box.top; y < box.bottom; y++) {
        uint32_t *pixels = fmi_canvas_row(pen->canvas, y);
        for (int32_t x = box.left; x < box.right; x++) pixels[x] = fmi_blend(pixels[x], colour, colour >> 24);
    }
}

static void gather_directions(const brush *pen, double *x, double *y) {
    fmi_values_gather(pen->crowd->heading_x, pen->slots, pen->waiting, x);
    if (pen->crowd->heading_y.data) {
        fmi_values_gather(pen->crowd->heading_y, pen->slots, pen->waiting, y);
        return;
    }
    for (int32_t i = 0; i < pen->waiting; i++) {
        y[i] = -fmi_cos_heading(x[i]);
        x[i] = fmi_sin_heading(x[i]);
    }
}

static void flush(brush *pen) {
    const fmi_crowd *crowd = pen->crowd;
    uint32_t colours[FMI_RUN];
    fmi_paint_rows(&crowd->paint, pen->slots, pen->waiting, colours);
    double forward_x[FMI_RUN], forward_y[FMI_RUN];
    const bool turns = crowd->heading_x.data && pen->side > 2;
    if (turns) gather_directions(pen, forward_x, forward_y);
    const double corner = 0.5 - pen->side / 2.0;
    for (int32_t i = 0; i < pen->waiting; i++) {
        const int32_t left = fmi_pixel_at(pen->x[i] + corner), top = fmi_pixel_at(pen->y[i] + corner);
        const int32_t heading = turns ? heading_of(forward_x[i], forward_y[i]) : HEADINGS;
        if (pen->side <= 2) {
            draw_block(pen, left, top, colours[i]);
        } else if (pen->side <= LARGEST_STAMP) {
            press(pen, stamp_for(pen, heading), left, top, colours[i]);
        } else {
            const fmi_figure figure = figure_for(pen, heading);
            fmi_canvas_figure(pen->canvas, &figure, pen->x[i], pen->y[i], colours[i]);
        }
    }
    pen->waiting = 0;
}

/* Without a branch, since whether a bin is taken cannot be predicted. */
static void queue(brush *pen, uint32_t slot, double x, double y, bool wanted) {
    pen->slots[pen->waiting] = slot;
    pen->x[pen->waiting] = x;
    pen->y[pen->waiting] = y;
    pen->waiting += wanted;
    if (pen->waiting == FMI_RUN) flush(pen);
}

/* Where on the canvas an entity's centre is. */
static fmi_spot pixel_of(const brush *pen, const fmi_camera *camera, uint32_t slot) {
    const fmi_spot at = fmi_spot_of(pen->scene, pen->crowd, slot);
    return (fmi_spot){camera->x + at.x * camera->scale, camera->y + at.y * camera->scale, 0};
}

/* Bins `step` pixels wide that start at the corner of the space, so that they move with it, over the canvas and
 * `margin` around it. */
static lattice lattice_over(const fmi_camera *camera, fmi_box box, double step, double margin) {
    const double column = floor((box.left - margin - camera->x) / step), density = camera->scale / step;
    const double row = floor((box.top - margin - camera->y) / step);
    return (lattice){.x = column / density,
                     .y = row / density,
                     .density = density,
                     .left = camera->x + (column + 0.5) * step,
                     .top = camera->y + (row + 0.5) * step,
                     .step = step,
                     .columns = (int32_t)(ceil((box.right + margin - camera->x) / step) - column),
                     .rows = (int32_t)(ceil((box.bottom + margin - camera->y) / step) - row)};
}

/* Returns how many are in sight. */
static uint32_t fill_bins(const brush *pen, const lattice *grid, uint32_t *restrict bins) {
    const fmi_crowd *crowd = pen->crowd;
    static const uint8_t ALL_ALIVE[FMI_RUN];
    const int32_t columns = grid->columns, rows = grid->rows, outside = columns * rows;
    const double x = grid->x, y = grid->y, density = grid->density;
    uint32_t seen = 0;
    memset(bins, 0, (size_t)outside * sizeof *bins);
    for (uint32_t first = 0; first < crowd->count; first += FMI_RUN) {
        const uint32_t count = crowd->count - first < FMI_RUN ? crowd->count - first : FMI_RUN;
        const uint8_t *flags = crowd->flags ? crowd->flags + first : ALL_ALIVE;
        int32_t column[FMI_RUN], row[FMI_RUN], bin[FMI_RUN];
        /* Counting from -1 makes truncation round down where it matters. */
#define PLACE(T, centre)                                                                                               \
    for (size_t i = 0; i < count; i++) {                                                                               \
        column[i] = (int32_t)((((const T *)crowd->x + first)[i] + ((centre)-x)) * density + 1) - 1;                    \
        row[i] = (int32_t)((((const T *)crowd->y + first)[i] + ((centre)-y)) * density + 1) - 1;                       \
    }
        if (crowd->continuous) {
            PLACE(double, 0)
        } else if (pen->scene->form == FMI_HEX_SCENE) {
            for (size_t i = 0; i < count; i++) {
                const fmi_spot at =
                    fmi_hexagon_centre(((const int32_t *)crowd->x + first)[i], ((const int32_t *)crowd->y + first)[i]);
                column[i] = (int32_t)((at.x - x) * density + 1) - 1, row[i] = (int32_t)((at.y - y) * density + 1) - 1;
            }
        } else {
            PLACE(int32_t, 0.5)
        }
        for (size_t i = 0; i < count; i++) {
            const uint32_t inside =
                ((uint32_t)column[i] < (uint32_t)columns) & ((uint32_t)row[i] < (uint32_t)rows) & ~(uint32_t)flags[i];
            bin[i] = inside ? (int32_t)((uint32_t)row[i] * (uint32_t)columns + (uint32_t)column[i]) : outside;
            seen += inside;
        }
        for (uint32_t i = 0; i < count; i++) bins[bin[i]] = first + i + 1;
    }
    return seen;
}

/* Each bin is a pixel, so a row of them is coloured at once. */
static void draw_pixels(const brush *pen, const lattice *grid, const uint32_t *bins) {
    const fmi_box box = pen->canvas->clip;
    const int32_t left = fmi_pixel_at(grid->left), top = fmi_pixel_at(grid->top);
    for (int32_t y = box.top; y < box.bottom; y++) {
        const uint32_t *row = bins + (y - top) * grid->columns;
        uint32_t *pixels = fmi_canvas_row(pen->canvas, y);
        for (int32_t first = box.left; first < box.right; first += FMI_RUN) {
            const int32_t count = box.right - first < FMI_RUN ? box.right - first : FMI_RUN;
            const uint32_t *taken = row + (first - left);
            uint32_t slots[FMI_RUN], colours[FMI_RUN], any = 0;
            for (int32_t i = 0; i < count; i++) slots[i] = taken[i] - (taken[i] != 0), any |= taken[i];
            if (!any) continue;
            fmi_paint_rows(&pen->crowd->paint, slots, count, colours);
            for (int32_t i = 0; i < count; i++) {
                pixels[first + i] = fmi_blend(pixels[first + i], colours[i], (colours[i] >> 24) & -(taken[i] != 0));
            }
        }
    }
}

static void draw_bins(brush *pen, const lattice *grid, const uint32_t *bins) {
    for (int32_t row = 0; row < grid->rows; row++) {
        const double y = grid->top + row * grid->step;
        for (int32_t column = 0; column < grid->columns; column++, bins++) {
            queue(pen, *bins - 1, grid->left + column * grid->step, y, *bins != 0);
        }
    }
}

/* The one in each bin, where it really is. */
static void draw_in_place(brush *pen, const fmi_camera *camera, const lattice *grid, const uint32_t *bins) {
    for (int32_t i = 0; i < grid->columns * grid->rows; i++) {
        if (!bins[i]) continue;
        const uint32_t slot = bins[i] - 1;
        const fmi_spot at = pixel_of(pen, camera, slot);
        queue(pen, slot, at.x, at.y, true);
    }
}

/* All that are in sight, in order, so that those who overlap do not flicker. */
static void draw_each(brush *pen, const fmi_camera *camera, double margin) {
    const fmi_crowd *crowd = pen->crowd;
    const fmi_box box = pen->canvas->clip;
    for (uint32_t slot = 0; slot < crowd->count; slot++) {
        const fmi_spot at = pixel_of(pen, camera, slot);
        const double x = at.x, y = at.y;
        const bool dead = fmi_is_gone(crowd->flags, slot);
        queue(pen, slot, x, y,
              (x > box.left - margin) & (x < box.right + margin) & (y > box.top - margin) & (y < box.bottom + margin) &
                  !dead);
    }
}

void fmi_draw_crowd(const fmi_scene *scene, const fmi_crowd *crowd, const fmi_camera *camera, const fmi_canvas *canvas,
                    void *scratch) {
    workspace *space = scratch;
    const double diameter = crowd->diameter;
    if (!crowd->count || !(diameter > 0 && diameter < 16384)) return;
    brush pen = {.scene = scene, .crowd = crowd, .canvas = canvas, .stamps = space->stamps};
    const bool turns = crowd->heading_x.data != NULL;
    const bool tiles = crowd->shape == FMI_SQUARE && !turns && !crowd->continuous;
    pen.rim = tiles ? 0 : fmi_rim_width(diameter);
    if (diameter < FMI_LEAST_FIGURE) {
        pen.side = diameter < 1.5 ? 1 : 2;
    } else {
        pen.side = (int32_t)ceil(diameter * (crowd->shape == FMI_CIRCLE || tiles    ? 1
                                             : turns || crowd->shape == FMI_HEXAGON ? 1.3
                                                                                    : 1.1) +
                                 2 * pen.rim);
        /* A stamp is centred on its cell only if both are odd or both even. */
        pen.side += !crowd->continuous && (pen.side + (int32_t)camera->scale) % 2;
    }
    pen.pitch = (pen.side + 3) & ~3;

    const fmi_box box = canvas->clip;
    const double margin = pen.side / 2.0 + 1, area = (double)(box.right - box.left) * (box.bottom - box.top);
    const double painted = (double)pen.side * pen.side;
    const bool by_cell = !crowd->continuous && scene->form == FMI_SQUARE_SCENE && pen.side > 1 &&
                         camera->scale >= 0.5 * diameter && camera->scale >= 1;
    if (!by_cell && crowd->count * (painted + 8) < area * MOST_OVERDRAW) {
        draw_each(&pen, camera, margin);
        flush(&pen);
        return;
    }

    if (!by_cell && pen.side > 2 && diameter < LEAST_CROWDED_FIGURE) pen.side = 2;
    const double step = by_cell ? camera->scale : pen.side <= 2 ? pen.side : ceil(0.7 * diameter);
    const lattice grid = lattice_over(camera, box, step, margin);
    if ((size_t)grid.columns * (size_t)grid.rows > bin_room(canvas->width, canvas->height)) return;
    const uint32_t seen = fill_bins(&pen, &grid, space->bins);
    if (pen.side == 1) {
        draw_pixels(&pen, &grid, space->bins);
    } else if (by_cell || pen.side == 2) {
        draw_bins(&pen, &grid, space->bins);
    } else if (seen * painted < area * MOST_OVERDRAW) {
        draw_each(&pen, camera, margin);
    } else {
        draw_in_place(&pen, camera, &grid, space->bins);
    }
    flush(&pen);
}
