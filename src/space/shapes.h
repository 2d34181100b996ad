/* Points, lines and polygons as flat coordinates, and what plane geometry says of them. Also read as FFI declarations.
 */
#ifndef FORMIC_SPACE_SHAPES_H
#define FORMIC_SPACE_SHAPES_H

#include <stdbool.h>
#include <stdint.h>

/* Holes follow their shell. A ring ends at its first point, and may wind either way. */
enum { FMI_PART_POINT, FMI_PART_LINE, FMI_PART_SHELL, FMI_PART_HOLE };

/* Each shape is a run of parts, perhaps of none, and each part a run of one point or more. */
typedef struct fmi_shapes {
    uint32_t count;
    const uint32_t *first_part;  /* by shape, and one past the last */
    const uint32_t *first_point; /* by part, and one past the last */
    const uint8_t *roles;        /* by part */
    const double *xy;
} fmi_shapes;

double fmi_shapes_area(const fmi_shapes *shapes, uint32_t shape);

/* Whether a point is inside a polygon of the shape, and not on its border. */
bool fmi_shapes_contains(const fmi_shapes *shapes, uint32_t shape, double x, double y);

/* These are false for a shape without parts. The centroid is that of the area, or else of the lines, or else of the
 * points. The bounds are the least x and y, and the greatest. */
bool fmi_shapes_centroid(const fmi_shapes *shapes, uint32_t shape, double out[2]);
bool fmi_shapes_bounds(const fmi_shapes *shapes, uint32_t shape, double out[4]);

#endif
