/* Draws a world's arrays on a canvas. It allocates nothing, and needs no more of the system than memset, memcpy and
 * a few functions of math.h. Also read as FFI declarations. */
#ifndef FORMIC_VIEW_SCENE_H
#define FORMIC_VIEW_SCENE_H

#include <stdbool.h>
#include <stddef.h>

#include "formic/world.h"
#include "view/canvas.h"

/* A field of the cells or of a kind, or a channel. */
typedef struct fmi_values {
    const void *data; /* NULL for none */
    fm_type type;
} fmi_values;

/* Values from `low` to `high` are spread evenly over the colours, and those beyond take the ends. */
typedef struct fmi_paint {
    fmi_values values; /* without any, all is colours[0] */
    double low, high;
    bool root; /* spread their signed square roots instead, which keeps small values apart */
    uint32_t colours[256];
    /* If the values are arrays, their contents choose a colour, which is as opaque as colours[1]. One that is as it
     * started gets colours[0]. */
    fm_array_desc array;
} fmi_paint;

/* The entities of one kind. */
typedef struct fmi_crowd {
    const void *x, *y, *z; /* double if continuous, else int32_t; `z` only in a volume */
    const int64_t *id;     /* ascending; only a layout reads it */
    const uint8_t *flags;  /* those with the lowest bit set are dead; may be NULL */
    uint32_t count;
    bool continuous;
    fmi_figure_shape shape;
    double diameter; /* in pixels; with 0 they are not drawn, but links still end at them */
    /* A vector; or, without `heading_y`, degrees clockwise from up and degrees of pitch. */
    fmi_values heading_x, heading_y, heading_z;
    fmi_paint paint;
} fmi_crowd;

/* The links of one kind. */
typedef struct fmi_ties {
    const int32_t *from, *to; /* slots */
    const uint8_t *flags;     /* as a crowd's */
    uint32_t count;
    uint32_t from_crowd, to_crowd;  /* places among the scene's crowds */
    int32_t from_chosen, to_chosen; /* the slot of an entity whose links stand out, or -1 */
    bool directed;
    double width; /* in pixels; with 0 they are not drawn, but still pull in a layout */
    fmi_paint paint;
} fmi_ties;

/* A rally field. */
typedef struct fmi_arrows {
    const float *vectors; /* two parts to a cell, or three in a volume */
    double longest;       /* the length of a vector that gets a full arrow */
    double spacing;       /* the least pixels between arrows */
    uint32_t colour;
} fmi_arrows;

/* A map's borders or roads. Each path is how many points it has, two or more; its left, top, right and bottom; and
 * each point's x and y, in cells. */
typedef struct fmi_lines {
    const float *paths;
    size_t count; /* of the floats */
    double width; /* in points */
    uint32_t colour;
    uint32_t serial; /* the same only for the same lines */
} fmi_lines;

/* A network has no cells: its entities are where view/layout.h puts them. */
typedef enum fmi_scene_form { FMI_SQUARE_SCENE, FMI_HEX_SCENE, FMI_VOLUME_SCENE, FMI_NETWORK_SCENE } fmi_scene_form;

/* How a volume is seen. With `turn` 0 and `tilt` 90 it is from above, with x and y as in a flat space. */
typedef struct fmi_pose {
    double turn, tilt; /* in degrees: clockwise about z, and of the eye above the level */
    int32_t axis;      /* that the slice is across: 0 to 2 for x to z, or -1 for no slice */
    int32_t slice;     /* the coordinate of its cells */
} fmi_pose;

/* A scene lies on a sheet, which is measured in cells and is all that a camera knows of. Squares fill their sheet.
 * Hexagons have centres one apart, and touch its edges. The middle of a volume is at the middle of its sheet.
 *
 * From the bottom up: floor, layers, rock, lines, arrows, ties, crowds, scale bar. */
typedef struct fmi_scene {
    fmi_scene_form form;
    int32_t width, height, depth;
    bool wrap;
    double sheet_width, sheet_height;
    double point; /* pixels to a point, for lines and lettering */
    fmi_pose pose;
    uint32_t floor_colour, rock_colour;
    const uint8_t *rock; /* may be NULL */
    const fmi_paint *layers;
    const fmi_lines *lines;
    const fmi_arrows *arrows;
    const fmi_ties *ties;
    fmi_crowd *crowds;
    uint32_t layer_count, line_count, arrow_count, tie_count, crowd_count;
    double cell_size; /* in metres, for the scale bar; with 0 there is none */
} fmi_scene;

typedef struct fmi_camera {
    double x, y;  /* where on the canvas the sheet's top left corner is */
    double scale; /* pixels to a cell */
} fmi_camera;

typedef struct fmi_spot {
    double x, y, z;
} fmi_spot;

typedef struct fmi_range {
    double low, high;
} fmi_range;

/* The bytes of scratch that drawing on a canvas of this size takes. It starts as zeros, and is kept between
 * drawings. */
size_t fmi_scene_scratch(int32_t width, int32_t height);

/* Leaves the canvas as it is outside the space. A scale bar may stand out of it, as may a volume's lettering and the
 * entities at its edge. */
void fmi_scene_draw(const fmi_scene *scene, const fmi_camera *camera, const fmi_canvas *canvas, void *scratch);

/* The diameter for one of the scene's crowds. `size` is the look's, or 0. Those that `fill` their cells nearly touch.
 */
double fmi_crowd_diameter(const fmi_scene *scene, const fmi_crowd *crowd, double scale, double size, bool fill);

/* The least and greatest finite value. Without any, `low` is above `high`. */
fmi_range fmi_values_range(const fmi_values *values, size_t count);

#endif
