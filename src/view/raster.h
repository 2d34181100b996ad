/* What the files of the rasteriser call in each other. */
#ifndef FORMIC_VIEW_RASTER_H
#define FORMIC_VIEW_RASTER_H

#include <math.h>

#include "base/random.h"
#include "view/scene.h"

#define FMI_OPAQUE 0xff000000U
#define FMI_RIM_COLOUR 0xb8000000U

enum { FMI_RUN = 512 }; /* values are coloured so many at a time */

#define FMI_LEAST_FIGURE 2.5 /* pixels; anything smaller is a plain block of them */

/* `opacity` is 0 to 255. */
static inline uint32_t fmi_blend(uint32_t under, uint32_t over, uint32_t opacity) {
    const uint32_t weight = opacity + (opacity >> 7), rest = 256 - weight;
    const uint32_t red_blue = ((over & 0xff00ff) * weight + (under & 0xff00ff) * rest) >> 8;
    const uint32_t green = ((over & 0xff00) * weight + (under & 0xff00) * rest) >> 8;
    return FMI_OPAQUE | (red_blue & 0xff00ff) | (green & 0xff00);
}

/* NaN gives `low`. */
static inline double fmi_clamp(double value, double low, double high) {
    value = value > low ? value : low;
    return value < high ? value : high;
}

/* How much of a pixel, 0 to 255, a shape covers when its edge is `distance` from the centre: negative inside. */
static inline uint32_t fmi_coverage(double distance) { return (uint32_t)(fmi_clamp(0.5 - distance, 0, 1) * 255 + 0.5); }

/* The pixels within `clip` that a rectangle touches. */
static inline fmi_box fmi_box_within(fmi_box clip, double left, double top, double right, double bottom) {
    return (fmi_box){(int32_t)fmi_clamp(floor(left), clip.left, clip.right),
                     (int32_t)fmi_clamp(floor(top), clip.top, clip.bottom),
                     (int32_t)fmi_clamp(ceil(right), clip.left, clip.right),
                     (int32_t)fmi_clamp(ceil(bottom), clip.top, clip.bottom)};
}

static inline uint32_t *fmi_canvas_row(const fmi_canvas *canvas, int32_t y) {
    return canvas->pixels + (size_t)y * (size_t)canvas->width;
}

/* Rounds down, for any pixel near the canvas, without a call. */
static inline int32_t fmi_pixel_at(double at) { return (int32_t)(at + 65536) - 65536; }

static inline float fmi_rim_width(double diameter) {
    return diameter < 5 ? 0 : (float)fmi_clamp(diameter / 14, 0.7, 2.5);
}

/* The nth of `taken` rows that are spread evenly over `count`. They are not at even steps, which in a lattice could
 * meet the links of one direction alone. */
static inline uint32_t fmi_row_taken(uint32_t count, uint32_t taken, uint32_t n) {
    if (taken == count) return n;
    return (uint32_t)fmi_clamp((n + (double)(int32_t)(fmi_mix(n) >> 40) / (1 << 24)) * count / taken, 0, count - 1);
}

/* figure.c. The distance from a figure's edge to a point given from its centre: negative inside. */
float fmi_figure_distance(const fmi_figure *figure, float x, float y);

/* paint.c */
void fmi_values_gather(fmi_values values, const uint32_t *rows, int32_t count, double *out);
void fmi_paint_rows(const fmi_paint *paint, const uint32_t *rows, int32_t count, uint32_t *colours);

/* ground.c. Paints the layers and the rock of some cells over `colours`. */
void fmi_paint_cells(const fmi_scene *scene, const uint32_t *cells, int32_t count, uint32_t *colours);

/* ground.c, hexagons.c, crowd.c, arrows.c and volume.c. The canvas is clipped to a flat scene's sheet. */
void fmi_draw_ground(const fmi_scene *scene, const fmi_camera *camera, const fmi_canvas *canvas);
void fmi_draw_hexagons(const fmi_scene *scene, const fmi_camera *camera, const fmi_canvas *canvas);
void fmi_draw_crowd(const fmi_scene *scene, const fmi_crowd *crowd, const fmi_camera *camera, const fmi_canvas *canvas,
                    void *scratch);
size_t fmi_crowd_scratch(int32_t width, int32_t height);
void fmi_draw_arrows(const fmi_scene *scene, const fmi_arrows *arrows, const fmi_camera *camera,
                     const fmi_canvas *canvas);
void fmi_draw_volume(const fmi_scene *scene, const fmi_camera *camera, const fmi_canvas *canvas, void *scratch);

/* lines.c and scale_bar.c. The lines have a scratch of their own. `sheet` is the part of it that is in sight. */
void fmi_draw_lines(const fmi_scene *scene, uint32_t place, const fmi_camera *camera, const fmi_canvas *canvas,
                    void *scratch);
size_t fmi_lines_scratch(int32_t width, int32_t height);
void fmi_draw_scale_bar(const fmi_scene *scene, const fmi_camera *camera, const fmi_canvas *canvas, fmi_box sheet);

/* hexagons.c. Draws a crowd as hexagons that fit its cells, if it is such a one. */
bool fmi_draw_tiles(const fmi_scene *scene, const fmi_crowd *crowd, const fmi_camera *camera, const fmi_canvas *canvas,
                    void *scratch);

/* ties.c and swarm.c. What a slice would cover is drawn before it, and the rest after. A flat scene has only the rest.
 */
void fmi_draw_ties(const fmi_scene *scene, const fmi_ties *ties, const fmi_camera *camera, const fmi_canvas *canvas,
                   bool behind);
void fmi_draw_swarm(const fmi_scene *scene, const fmi_camera *camera, const fmi_canvas *canvas, void *scratch,
                    bool behind);
size_t fmi_swarm_scratch(int32_t width, int32_t height);

#endif
