/* A level line sweeps down a feature, and stops wherever edges begin, end or cross. A trapezoid stays open for as long
 * as the same two edges bound it, so there are about as many as there are points. GDAL has no call for this, and the
 * triangulation of GEOS refuses the invalid polygons that real files hold. */
#include "formats/trapezoids.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TOLERANCE 1e-10 /* in cells: edges that overlap by less do not cross */

enum { CROSSINGS_PER_EDGE = 16 }; /* past so many, a scribble is cut less exactly */

typedef struct edge {
    double top, bottom, top_x, bottom_x;
    double middle;            /* its x halfway down the present slab */
    const struct edge *right; /* the other side of the trapezoid whose left it is, or NULL */
    double since;             /* the top of that */
    uint32_t order;
    int32_t winding;
} edge;

typedef struct sweep {
    fmi_areas *areas;
    edge **active; /* from left to right */
    size_t count, crossings_left;
    uint64_t pieces;
    double total;
    bool failed;
} sweep;

static bool append(fmi_areas *areas, const void *bytes, size_t size) {
    if (areas->size + size > areas->room) {
        const size_t room = 2 * (areas->size + size);
        char *grown = realloc(areas->bytes, room);
        if (!grown) return false;
        areas->bytes = grown, areas->room = room;
    }
    memcpy(areas->bytes + areas->size, bytes, size);
    areas->size += size;
    return true;
}

void fmi_areas_free(fmi_areas *areas) {
    free(areas->bytes);
    *areas = (fmi_areas){0};
}

static double x_at(const edge *e, double y) {
    return y >= e->bottom ? e->bottom_x : e->top_x + (y - e->top) / (e->bottom - e->top) * (e->bottom_x - e->top_x);
}

/* Ends the trapezoid to the right of an edge at `y`, and begins another, unless its other side stays the same. */
static void pair(sweep *s, edge *left, const edge *right, double y) {
    if (left->right == right) return;
    if (left->right) {
        fmi_trapezoid piece = {.top = left->since, .bottom = y};
        piece.top_left = x_at(left, piece.top), piece.top_right = fmax(piece.top_left, x_at(left->right, piece.top));
        piece.bottom_left = x_at(left, y), piece.bottom_right = fmax(piece.bottom_left, x_at(left->right, y));
        const double sides = (piece.top_right - piece.top_left) + (piece.bottom_right - piece.bottom_left);
        piece.total = s->total + sides / 2 * (y - piece.top);
        if (piece.total > s->total) {
            s->failed |= !append(s->areas, &piece, sizeof piece);
            s->total = piece.total, s->pieces++;
        }
    }
    left->right = right, left->since = y;
}

/* They are nearly in order already. */
static void sort_active(sweep *s, double y) {
    for (size_t i = 0; i < s->count; i++) {
        edge *e = s->active[i];
        e->middle = x_at(e, y);
        size_t at = i;
        for (; at > 0 && s->active[at - 1]->middle > e->middle; at--) s->active[at] = s->active[at - 1];
        s->active[at] = e;
    }
}

/* Orders the edges in a slab, and returns its bottom: less than was asked for, if any cross within it. */
static double settle(sweep *s, double top, double bottom) {
    for (;;) {
        sort_active(s, top + (bottom - top) / 2);
        double first = bottom;
        for (size_t i = 1; i < s->count; i++) {
            const edge *left = s->active[i - 1], *right = s->active[i];
            const double above = x_at(right, top) - x_at(left, top), below = 2 * (right->middle - left->middle) - above;
            if (above >= -TOLERANCE && below >= -TOLERANCE) continue;
            const double crossing = top + above / (above - below) * (bottom - top);
            if (crossing > top && crossing < first) first = crossing;
        }
        if (first == bottom || s->crossings_left == 0) return bottom;
        bottom = first, s->crossings_left--;
    }
}

static void pair_all(sweep *s, double y) {
    edge *left = NULL;
    int32_t winding = 0;
    for (size_t i = 0; i < s->count; i++) {
        edge *e = s->active[i];
        winding += e->winding;
        if (!left) {
            left = e;
            continue;
        }
        pair(s, e, NULL, y);
        if (winding == 0) pair(s, left, e, y), left = NULL;
    }
}

static int by_top(const void *a, const void *b) {
    const edge *one = a, *other = b;
    if (one->top != other->top) return one->top < other->top ? -1 : 1;
    if (one->top_x != other->top_x) return one->top_x < other->top_x ? -1 : 1;
    return one->order < other->order ? -1 : one->order > other->order;
}

static void run(sweep *s, edge *edges, size_t count) {
    qsort(edges, count, sizeof *edges, by_top);
    size_t next = 0;
    for (double y = count ? edges[0].top : INFINITY; y < INFINITY;) {
        while (next < count && edges[next].top <= y) s->active[s->count++] = &edges[next++];
        double bottom = next < count ? edges[next].top : INFINITY;
        size_t kept = 0;
        for (size_t i = 0; i < s->count; i++) {
            edge *e = s->active[i];
            if (e->bottom <= y) {
                pair(s, e, NULL, y);
            } else {
                s->active[kept++] = e;
                bottom = e->bottom < bottom ? e->bottom : bottom;
            }
        }
        s->count = kept;
        if (kept) bottom = settle(s, y, bottom);
        pair_all(s, y);
        y = bottom;
    }
}

/* Lists a ring's edges that are not level, wound so that a shell counts 1 and a hole -1. */
static size_t add_ring(edge *edges, size_t count, const double *xy, uint32_t points, bool is_hole) {
    double area = 0;
    for (size_t at = 2; at < 2 * (size_t)points; at += 2)
        area += (xy[at] - xy[at - 2]) * (xy[at + 1] + xy[at - 1] - 2 * xy[1]);
    for (size_t i = 0; i < points; i++) {
        const double *from = xy + 2 * i, *to = xy + 2 * ((i + 1) % points);
        if (from[1] == to[1]) continue;
        const bool down = from[1] < to[1];
        const double *top = down ? from : to, *bottom = down ? to : from;
        const int32_t winding = (down == (area > 0)) != is_hole ? 1 : -1;
        edges[count] = (edge){top[1], bottom[1], top[0], bottom[0], .order = (uint32_t)count, .winding = winding};
        count++;
    }
    return count;
}

bool fmi_areas_add(fmi_areas *areas, const fmi_shapes *shapes, uint32_t first, uint32_t stop) {
    const size_t most = shapes->first_point[stop] - shapes->first_point[first] + (size_t)1, start = areas->size;
    edge *edges = malloc(most * sizeof *edges);
    sweep s = {areas, (edge **)malloc(most * sizeof(edge *)), .crossings_left = CROSSINGS_PER_EDGE * most};
    s.failed = !edges || !s.active || !append(areas, &s.pieces, sizeof s.pieces);
    if (!s.failed) {
        size_t count = 0;
        for (uint32_t part = first; part < stop; part++) {
            const uint32_t point = shapes->first_point[part], points = shapes->first_point[part + 1] - point;
            if (shapes->roles[part] >= FMI_PART_SHELL)
                count = add_ring(edges, count, shapes->xy + 2 * (size_t)point, points,
                                 shapes->roles[part] == FMI_PART_HOLE);
        }
        run(&s, edges, count);
        memcpy(areas->bytes + start, &s.pieces, sizeof s.pieces);
    }
    free(edges);
    free((void *)s.active);
    return !s.failed;
}
