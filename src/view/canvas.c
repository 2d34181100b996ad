#include "view/raster.h"

static void cover(uint32_t *pixel, uint32_t colour, uint32_t coverage) {
    *pixel = fmi_blend(*pixel, colour, coverage * (colour >> 24) / 255);
}

static void fill_run(uint32_t *row, int32_t left, int32_t right, uint32_t colour) {
    if (colour >= FMI_OPAQUE) {
        for (int32_t x = left; x < right; x++) row[x] = colour;
    } else {
        for (int32_t x = left; x < right; x++) row[x] = fmi_blend(row[x], colour, colour >> 24);
    }
}

void fmi_canvas_fill(const fmi_canvas *canvas, double x, double y, double width, double height, double radius,
                     uint32_t colour) {
    /* Straight edges fall between pixels, so that they are sharp. */
    const double left = floor(x + 0.5), top = floor(y + 0.5);
    const double right = floor(x + width + 0.5), bottom = floor(y + height + 0.5);
    const fmi_box box = fmi_box_within(canvas->clip, left, top, right, bottom);
    radius = fmi_clamp(radius, 0, fmin(right - left, bottom - top) / 2);
    for (int32_t row = box.top; row < box.bottom; row++) {
        uint32_t *pixels = fmi_canvas_row(canvas, row);
        const double dy = fmax(top + radius - (row + 0.5), row + 0.5 - (bottom - radius));
        if (dy <= 0) {
            fill_run(pixels, box.left, box.right, colour);
            continue;
        }
        for (int32_t column = box.left; column < box.right; column++) {
            const double dx = fmi_clamp(column + 0.5, left + radius, right - radius) - (column + 0.5);
            cover(&pixels[column], colour, fmi_coverage(sqrt(dx * dx + dy * dy) - radius));
        }
    }
}

void fmi_canvas_line(const fmi_canvas *canvas, double x0, double y0, double x1, double y1, double width,
                     uint32_t colour) {
    const double reach = width / 2 + 0.5, dx = x1 - x0, dy = y1 - y0, length_squared = dx * dx + dy * dy;
    const fmi_box box = fmi_box_within(canvas->clip, fmin(x0, x1) - reach, fmin(y0, y1) - reach, fmax(x0, x1) + reach,
                                       fmax(y0, y1) + reach);
    const double half_run = reach * sqrt(length_squared) / fabs(dy);
    for (int32_t y = box.top; y < box.bottom; y++) {
        const double py = y + 0.5 - y0, crossing = x0 + py * dx / dy;
        const fmi_box run = fabs(dy) < 1 ? box : fmi_box_within(box, crossing - half_run, 0, crossing + half_run, 0);
        for (int32_t x = run.left; x < run.right; x++) {
            const double px = x + 0.5 - x0, along = fmi_clamp((px * dx + py * dy) / length_squared, 0, 1);
            const double ex = px - along * dx, ey = py - along * dy;
            cover(&fmi_canvas_row(canvas, y)[x], colour, fmi_coverage(sqrt(ex * ex + ey * ey) - width / 2));
        }
    }
}

void fmi_canvas_figure(const fmi_canvas *canvas, const fmi_figure *figure, double x, double y, uint32_t colour) {
    const double reach = figure->diameter * 0.71 + figure->rim + 1;
    const fmi_box box = fmi_box_within(canvas->clip, x - reach, y - reach, x + reach, y + reach);
    for (int32_t row = box.top; row < box.bottom; row++) {
        uint32_t *pixels = fmi_canvas_row(canvas, row);
        for (int32_t column = box.left; column < box.right; column++) {
            const float distance = fmi_figure_distance(figure, (float)(column + 0.5 - x), (float)(row + 0.5 - y));
            if (distance > figure->rim + 2) column += (int32_t)(distance - figure->rim) - 1;
            if (distance > figure->rim + 0.5F) continue;
            if (figure->rim > 0) cover(&pixels[column], FMI_RIM_COLOUR, fmi_coverage(distance - figure->rim));
            cover(&pixels[column], colour, fmi_coverage(distance));
        }
    }
}

void fmi_canvas_mask(const fmi_canvas *canvas, int32_t x, int32_t y, const uint8_t *mask, int32_t width, int32_t height,
                     int32_t pitch, uint32_t colour) {
    const fmi_box box = fmi_box_within(canvas->clip, x, y, (double)x + width, (double)y + height);
    for (int32_t row = box.top; row < box.bottom; row++) {
        uint32_t *pixels = fmi_canvas_row(canvas, row);
        for (int32_t column = box.left; column < box.right; column++) {
            cover(&pixels[column], colour, mask[(row - y) * pitch + (column - x)]);
        }
    }
}
