/* Drawing on pixels in memory, with smooth edges. Also read as FFI declarations.
 *
 * A colour is 0xAARRGGBB, where AA is its opacity. The canvas itself is always opaque. Pixel (x, y) covers the square
 * from (x, y) to (x + 1, y + 1). */
#ifndef FORMIC_VIEW_CANVAS_H
#define FORMIC_VIEW_CANVAS_H

#include <stdint.h>

/* `right` and `bottom` are just outside. */
typedef struct fmi_box {
    int32_t left, top, right, bottom;
} fmi_box;

typedef struct fmi_canvas {
    uint32_t *pixels; /* row by row */
    int32_t width, height;
    fmi_box clip; /* nothing is drawn outside it; it must lie within the canvas */
} fmi_canvas;

typedef enum fmi_figure_shape {
    FMI_CIRCLE,
    FMI_SQUARE,
    FMI_TRIANGLE,
    FMI_DIAMOND,
    FMI_ARROW,
    FMI_RING,
    FMI_HEXAGON
} fmi_figure_shape;

/* A shape's size in pixels, and the unit vector that its tip points along. */
typedef struct fmi_figure {
    fmi_figure_shape shape;
    float diameter, forward_x, forward_y;
    float rim; /* the width of a dark edge around it */
} fmi_figure;

/* A rectangle whose corners are rounded by `radius`. */
void fmi_canvas_fill(const fmi_canvas *canvas, double x, double y, double width, double height, double radius,
                     uint32_t colour);
void fmi_canvas_line(const fmi_canvas *canvas, double x0, double y0, double x1, double y1, double width,
                     uint32_t colour);
void fmi_canvas_figure(const fmi_canvas *canvas, const fmi_figure *figure, double x, double y, uint32_t colour);

/* Paints through a byte of coverage per pixel, such as a line of text. */
void fmi_canvas_mask(const fmi_canvas *canvas, int32_t x, int32_t y, const uint8_t *mask, int32_t width, int32_t height,
                     int32_t pitch, uint32_t colour);

#endif
