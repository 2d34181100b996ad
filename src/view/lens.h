/* Where things are in a scene of any form, and where that is on the canvas.
 *
 * A spot is a place in true lengths: on the sheet if the scene is flat, and otherwise in the volume. */
#ifndef FORMIC_VIEW_LENS_H
#define FORMIC_VIEW_LENS_H

#include "view/raster.h"

#define FMI_HEX_ROW 0.8660254037844386    /* from one row of hexagons to the next */
#define FMI_HEX_RADIUS 0.5773502691896258 /* from a centre to a corner */

/* A parallel projection. Each of the first three is the pixels gained by a step of one cell along x, y and z. */
typedef struct fmi_lens {
    double right[3], down[3], near[3];
    fmi_spot origin;      /* where spot (0, 0, 0) appears */
    double half_depth;    /* nothing is nearer than this, or farther than its negative; 0 if the scene is flat */
    int32_t axis;         /* of the slice, or -1 */
    double slice, facing; /* its middle, and 1 if the eye is on its side of greater coordinates, else -1 */
} fmi_lens;

/* lens.c */
fmi_lens fmi_lens_of(const fmi_scene *scene, const fmi_camera *camera);

/* The cell of a hexagon whose centre is nearest to a point of the sheet. It may be outside the space. */
void fmi_hexagon_under(double x, double y, int32_t *column, int32_t *row);

/* The plane on which coordinate `axis` is constant, as seen through a lens. At pixel (x, y), coordinate `along[i]` is
 * start[i] + x * per_x[i] + y * per_y[i]. */
typedef struct fmi_plane {
    int32_t along[2];
    double start[2], per_x[2], per_y[2];
} fmi_plane;

/* False if it is seen edge on. */
bool fmi_plane_of(const fmi_lens *lens, int32_t axis, double level, fmi_plane *out);

static inline bool fmi_is_gone(const uint8_t *flags, uint32_t row) { return flags && flags[row] & 1; }

static inline double fmi_spot_part(fmi_spot at, int32_t axis) { return axis == 0 ? at.x : axis == 1 ? at.y : at.z; }

static inline int32_t fmi_scene_extent(const fmi_scene *scene, int32_t axis) {
    return axis == 0 ? scene->width : axis == 1 ? scene->height : scene->depth;
}

static inline uint32_t fmi_scene_cell(const fmi_scene *scene, const int32_t at[3]) {
    return ((uint32_t)at[2] * (uint32_t)scene->height + (uint32_t)at[1]) * (uint32_t)scene->width + (uint32_t)at[0];
}

static inline fmi_spot fmi_hexagon_centre(int32_t column, int32_t row) {
    return (fmi_spot){column + 0.5 + 0.5 * (row & 1), FMI_HEX_RADIUS + row * FMI_HEX_ROW, 0};
}

static inline fmi_spot fmi_cell_spot(const fmi_scene *scene, int32_t x, int32_t y, int32_t z) {
    return scene->form == FMI_HEX_SCENE ? fmi_hexagon_centre(x, y) : (fmi_spot){x + 0.5, y + 0.5, z + 0.5};
}

static inline fmi_spot fmi_spot_of(const fmi_scene *scene, const fmi_crowd *crowd, uint32_t slot) {
    if (crowd->continuous) {
        const double *x = crowd->x, *y = crowd->y, *z = crowd->z;
        return (fmi_spot){x[slot], y[slot], z ? z[slot] : 0};
    }
    const int32_t *x = crowd->x, *y = crowd->y, *z = crowd->z;
    return fmi_cell_spot(scene, x[slot], y[slot], z ? z[slot] : 0);
}

static inline fmi_spot fmi_project_vector(const fmi_lens *lens, fmi_spot v) {
    return (fmi_spot){lens->right[0] * v.x + lens->right[1] * v.y + lens->right[2] * v.z,
                      lens->down[0] * v.x + lens->down[1] * v.y + lens->down[2] * v.z,
                      lens->near[0] * v.x + lens->near[1] * v.y + lens->near[2] * v.z};
}

/* The pixel, with its nearness as z. */
static inline fmi_spot fmi_project(const fmi_lens *lens, fmi_spot at) {
    const fmi_spot v = fmi_project_vector(lens, at);
    return (fmi_spot){lens->origin.x + v.x, lens->origin.y + v.y, lens->origin.z + v.z};
}

/* What is within the slice's cells counts as before it. */
static inline bool fmi_is_behind(const fmi_lens *lens, fmi_spot at) {
    return lens->axis >= 0 && (fmi_spot_part(at, lens->axis) - lens->slice) * lens->facing < -0.5;
}

/* 1 for the nearest that anything can be, falling to 0 for the farthest. */
static inline double fmi_nearness(const fmi_lens *lens, double z) {
    return lens->half_depth > 0 ? fmi_clamp(0.5 + 0.5 * z / lens->half_depth, 0, 1) : 1;
}

#endif
