/* The shapes of entities, each as the distance from its edge. */
#include "view/raster.h"

typedef struct point {
    float along, across;
} point;

/* One half of a shape of radius 1, from its tip to its tail. The other half is its mirror image. */
static const point TRIANGLE[] = {{1, 0}, {-0.8F, 1}, {-0.8F, 0}};
static const point DIAMOND[] = {{1.1F, 0}, {0, 1.1F}, {-1.1F, 0}};
static const point ARROW[] = {{1, 0}, {-0.8F, 0.6F}, {-0.4F, 0}};

static float side(point from, point to, point at) {
    return (to.along - from.along) * (at.across - from.across) - (to.across - from.across) * (at.along - from.along);
}

static float gap_squared(point from, point to, point at) {
    const float dx = to.along - from.along, dy = to.across - from.across;
    const float px = at.along - from.along, py = at.across - from.across;
    const float share = (float)fmi_clamp((px * dx + py * dy) / (dx * dx + dy * dy), 0, 1);
    return (px - share * dx) * (px - share * dx) + (py - share * dy) * (py - share * dy);
}

static float outline_distance(const point half[3], point at) {
    const float first = gap_squared(half[0], half[1], at), second = gap_squared(half[1], half[2], at);
    const float gap = sqrtf(first < second ? first : second);
    return side(half[0], half[1], at) > 0 && side(half[1], half[2], at) > 0 ? -gap : gap;
}

static float square_distance(point at) {
    const float corner = 0.25F, dx = fabsf(at.along) - 1 + corner, dy = at.across - 1 + corner;
    return (dx > 0 && dy > 0 ? sqrtf(dx * dx + dy * dy) : dx > dy ? dx : dy) - corner;
}

float fmi_figure_distance(const fmi_figure *figure, float x, float y) {
    const float radius = figure->diameter / 2;
    const point at = {(x * figure->forward_x + y * figure->forward_y) / radius,
                      fabsf(y * figure->forward_x - x * figure->forward_y) / radius};
    switch (figure->shape) {
    case FMI_SQUARE: return square_distance(at) * radius;
    case FMI_TRIANGLE: return outline_distance(TRIANGLE, at) * radius;
    case FMI_DIAMOND: return outline_distance(DIAMOND, at) * radius;
    case FMI_ARROW: return outline_distance(ARROW, at) * radius;
    case FMI_HEXAGON: return (fmaxf(at.across, 0.5F * at.across + 0.866F * fabsf(at.along)) - 1) * radius;
    case FMI_RING: {
        const float half_width = (float)fmi_clamp(radius / 8, 0.6, 2.5);
        return fabsf(sqrtf(x * x + y * y) - radius + half_width) - half_width;
    }
    default: return sqrtf(x * x + y * y) - radius;
    }
}
