#include "space/shapes.h"

#include <math.h>
#include <stddef.h>

/* A weight, and its first moments about some point. */
typedef struct moments {
    double weight, x, y;
} moments;

static const double *start_of(const fmi_shapes *shapes, uint32_t part) {
    return shapes->xy + 2 * (size_t)shapes->first_point[part];
}

static void add(moments *sum, double weight, double x, double y) {
    sum->weight += weight;
    sum->x += weight * x;
    sum->y += weight * y;
}

/* Moments are taken about a shape's first point, since products of map coordinates would lose most of their digits. */
static moments of_area(const fmi_shapes *shapes, uint32_t shape) {
    moments sum = {0};
    const double *origin = start_of(shapes, shapes->first_part[shape]);
    for (uint32_t part = shapes->first_part[shape]; part < shapes->first_part[shape + 1]; part++) {
        if (shapes->roles[part] < FMI_PART_SHELL) continue;
        moments ring = {0};
        for (const double *p = start_of(shapes, part); p + 2 < start_of(shapes, part + 1); p += 2) {
            const double ax = p[0] - origin[0], ay = p[1] - origin[1], bx = p[2] - origin[0], by = p[3] - origin[1];
            add(&ring, (ax * by - bx * ay) / 2, ax + bx, ay + by);
        }
        const double sign = (ring.weight < 0) == (shapes->roles[part] == FMI_PART_HOLE) ? 1 : -1;
        sum = (moments){sum.weight + sign * ring.weight, sum.x + sign * ring.x, sum.y + sign * ring.y};
    }
    return (moments){sum.weight, sum.x / 3, sum.y / 3};
}

static moments of_lines(const fmi_shapes *shapes, uint32_t shape) {
    moments sum = {0};
    const double *origin = start_of(shapes, shapes->first_part[shape]);
    for (uint32_t part = shapes->first_part[shape]; part < shapes->first_part[shape + 1]; part++) {
        for (const double *p = start_of(shapes, part); p + 2 < start_of(shapes, part + 1); p += 2) {
            const double dx = p[2] - p[0], dy = p[3] - p[1];
            add(&sum, sqrt(dx * dx + dy * dy), p[0] - origin[0] + dx / 2, p[1] - origin[1] + dy / 2);
        }
    }
    return sum;
}

static moments of_points(const fmi_shapes *shapes, uint32_t shape) {
    moments sum = {0};
    const double *origin = start_of(shapes, shapes->first_part[shape]);
    for (uint32_t part = shapes->first_part[shape]; part < shapes->first_part[shape + 1]; part++) {
        add(&sum, 1, start_of(shapes, part)[0] - origin[0], start_of(shapes, part)[1] - origin[1]);
    }
    return sum;
}

double fmi_shapes_area(const fmi_shapes *shapes, uint32_t shape) { return of_area(shapes, shape).weight; }

bool fmi_shapes_centroid(const fmi_shapes *shapes, uint32_t shape, double out[2]) {
    if (shapes->first_part[shape] == shapes->first_part[shape + 1]) return false;
    moments sum = of_area(shapes, shape);
    if (sum.weight == 0) sum = of_lines(shapes, shape);
    if (sum.weight == 0) sum = of_points(shapes, shape);
    const double *origin = start_of(shapes, shapes->first_part[shape]);
    out[0] = origin[0] + sum.x / sum.weight;
    out[1] = origin[1] + sum.y / sum.weight;
    return true;
}

bool fmi_shapes_bounds(const fmi_shapes *shapes, uint32_t shape, double out[4]) {
    const double *p = start_of(shapes, shapes->first_part[shape]),
                 *end = start_of(shapes, shapes->first_part[shape + 1]);
    double west = INFINITY, south = INFINITY, east = -INFINITY, north = -INFINITY;
    for (; p < end; p += 2) {
        west = p[0] < west ? p[0] : west;
        east = p[0] > east ? p[0] : east;
        south = p[1] < south ? p[1] : south;
        north = p[1] > north ? p[1] : north;
    }
    out[0] = west, out[1] = south, out[2] = east, out[3] = north;
    return west <= east;
}

typedef enum side { OUTSIDE, INSIDE, BORDER } side;

/* Counts the edges that cross the ray to the east. */
static side side_of(const fmi_shapes *shapes, uint32_t ring, double x, double y) {
    bool inside = false;
    for (const double *p = start_of(shapes, ring), *last = start_of(shapes, ring + 1) - 2; p < last; p += 2) {
        if ((p[1] < y && p[3] < y) || (p[1] > y && p[3] > y)) continue;
        const double turn = (p[0] - x) * (p[3] - y) - (p[2] - x) * (p[1] - y);
        if (turn == 0 && (p[0] <= x || p[2] <= x) && (p[0] >= x || p[2] >= x)) return BORDER;
        if ((p[1] > y) != (p[3] > y) && (turn > 0) == (p[3] > p[1])) inside = !inside;
    }
    return inside ? INSIDE : OUTSIDE;
}

bool fmi_shapes_contains(const fmi_shapes *shapes, uint32_t shape, double x, double y) {
    bool inside = false;
    for (uint32_t part = shapes->first_part[shape]; part < shapes->first_part[shape + 1]; part++) {
        if (shapes->roles[part] == FMI_PART_HOLE) {
            inside = inside && side_of(shapes, part, x, y) == OUTSIDE;
        } else if (inside) {
            break;
        } else if (shapes->roles[part] == FMI_PART_SHELL) {
            inside = side_of(shapes, part, x, y) == INSIDE;
        }
    }
    return inside;
}
