/* A space of three dimensions: a box seen from outside, with its far walls, a slice through its cells, and all that
 * is in it from far to near. */
#include "view/lens.h"

enum { VEIL = 150 /* the opacity of the floor in a slice */, GRID_SCALE = 16, GRID_OPACITY = 50, MOST_RULES = 10 };

#define EDGE_COLOUR 0x8b93a1U
#define SLICE_EDGE_COLOUR 0xd0e6e9efU

typedef struct box_view {
    const fmi_scene *scene;
    const fmi_canvas *canvas;
    fmi_lens lens;
    double scale;
    double far[3]; /* along each axis, the coordinate of the wall that is farther from the eye */
} box_view;

static fmi_spot pixel_of(const box_view *view, const double at[3]) {
    return fmi_project(&view->lens, (fmi_spot){at[0], at[1], at[2]});
}

/* A line through `at` along the whole of an axis. */
static void rule(const box_view *view, const double at[3], int32_t axis, double points, uint32_t colour) {
    double end[3] = {at[0], at[1], at[2]};
    end[axis] = 0;
    const fmi_spot from = pixel_of(view, end);
    end[axis] = fmi_scene_extent(view->scene, axis);
    const fmi_spot to = pixel_of(view, end);
    fmi_canvas_line(view->canvas, from.x, from.y, to.x, to.y, points * view->scene->point, colour);
}

/* The pixels of row y, in `left` and `right`, whose centres show the part of a plane that is within the box. */
static fmi_box span_of(const box_view *view, const fmi_plane *plane, int32_t y) {
    double left = -INFINITY, right = INFINITY;
    for (int32_t i = 0; i < 2; i++) {
        const double start = plane->start[i] + (y + 0.5) * plane->per_y[i], step = plane->per_x[i];
        const double size = fmi_scene_extent(view->scene, plane->along[i]);
        if (fabs(step) > 1e-12) {
            left = fmax(left, ((step > 0 ? 0 : size) - start) / step);
            right = fmin(right, ((step > 0 ? size : 0) - start) / step);
        } else if (start < 0 || start >= size) {
            return (fmi_box){0, 0, 0, 0};
        }
    }
    return fmi_box_within(view->canvas->clip, ceil(left - 0.5), 0, ceil(right - 0.5), 0);
}

/* 1, 2 or 5 times a power of ten. */
static int32_t rule_spacing(const fmi_scene *scene) {
    const double longest = fmax(scene->width, fmax(scene->height, scene->depth));
    int32_t spacing = 1;
    for (int32_t i = 0; longest / spacing > MOST_RULES; i++) spacing = i % 3 == 1 ? spacing / 2 * 5 : spacing * 2;
    return spacing;
}

static void draw_wall(const box_view *view, int32_t axis) {
    static const uint32_t SHADE[3] = {60, 30, 0};
    const fmi_canvas *canvas = view->canvas;
    const uint32_t colour = fmi_blend(view->scene->floor_colour, 0, SHADE[axis]);
    fmi_plane plane;
    if (!fmi_plane_of(&view->lens, axis, view->far[axis], &plane)) return;
    for (int32_t y = canvas->clip.top; y < canvas->clip.bottom; y++) {
        const fmi_box span = span_of(view, &plane, y);
        for (int32_t x = span.left; x < span.right; x++) fmi_canvas_row(canvas, y)[x] = colour;
    }
    const int32_t spacing = rule_spacing(view->scene);
    for (int32_t i = 0; i < 2; i++) {
        double at[3] = {view->far[0], view->far[1], view->far[2]};
        for (int32_t step = spacing; step < fmi_scene_extent(view->scene, plane.along[i]); step += spacing) {
            at[plane.along[i]] = step;
            rule(view, at, plane.along[!i], 1, 0x1c000000 | EDGE_COLOUR);
        }
    }
}

/* The three edges that meet at the corner nearest the eye, or else the other nine. */
static void draw_edges(const box_view *view, bool nearest) {
    for (int32_t axis = 0; axis < 3; axis++) {
        for (int32_t corner = nearest ? 3 : 0; corner < (nearest ? 4 : 3); corner++) {
            double at[3] = {view->far[0], view->far[1], view->far[2]};
            for (int32_t i = 0; i < 2; i++) {
                const int32_t other = (axis + 1 + i) % 3;
                if (corner >> i & 1) at[other] = fmi_scene_extent(view->scene, other) - at[other];
            }
            rule(view, at, axis, 1, (nearest ? 0x50000000 : 0x90000000) | EDGE_COLOUR);
        }
    }
}

static void draw_letter(const box_view *view, int32_t axis, double x, double y) {
    static const float STROKES[3][3][4] = {{{-1, -1, 1, 1}, {-1, 1, 1, -1}},
                                           {{-1, -1, 0, 0.9F}, {1, -1, -0.5F, 1.9F}},
                                           {{-1, -1, 1, -1}, {1, -1, -1, 1}, {-1, 1, 1, 1}}};
    const double size = 3.5 * view->scene->point;
    for (int32_t i = 0; i < (axis == 2 ? 3 : 2); i++) {
        const float *ends = STROKES[axis][i];
        fmi_canvas_line(view->canvas, x + ends[0] * size, y + ends[1] * size, x + ends[2] * size, y + ends[3] * size,
                        1.4 * view->scene->point, 0xffb8c0cc);
    }
}

/* Names an axis beside an edge of the box's outline, the lowest or for z the leftmost, with an arrow that points to
 * greater coordinates. */
static void name_axis(const box_view *view, int32_t axis) {
    const fmi_scene *scene = view->scene;
    const double dx = view->lens.right[axis], dy = view->lens.down[axis], length = sqrt(dx * dx + dy * dy);
    if (length * fmi_scene_extent(scene, axis) < 12 * scene->point) return;
    const double x = dx / length, y = dy / length, sign = (fabs(x) < 0.01 ? y > 0 : x > 0) ? 1 : -1;
    const double out_x = -y * sign, out_y = x * sign;
    double at[3];
    for (int32_t i = 0; i < 3; i++) {
        const bool outer = view->lens.right[i] * out_x + view->lens.down[i] * out_y > 0;
        at[i] = fmi_scene_extent(scene, i) * (i == axis ? 0.5 : outer);
    }
    const fmi_spot edge = pixel_of(view, at);
    const double point = scene->point, left = edge.x + 13 * point * out_x, top = edge.y + 13 * point * out_y;
    draw_letter(view, axis, left - 10 * point * x, top - 10 * point * y);
    fmi_canvas_line(view->canvas, left, top, left + 14 * point * x, top + 14 * point * y, 1.2 * point,
                    FMI_OPAQUE | EDGE_COLOUR);
    const fmi_figure tip = {FMI_ARROW, (float)(9 * point), (float)x, (float)y, 0};
    fmi_canvas_figure(view->canvas, &tip, left + 16 * point * x, top + 16 * point * y, FMI_OPAQUE | EDGE_COLOUR);
}

/* Each pixel is the mean of two samples on its diagonal, which smooths the cells' slanting edges. */
static void draw_slice_run(const box_view *view, const fmi_plane *plane, int32_t left, int32_t y, int32_t count) {
    const fmi_scene *scene = view->scene;
    uint32_t cells[FMI_RUN], colours[2][FMI_RUN], *pixels = fmi_canvas_row(view->canvas, y) + left;
    const uint32_t strides[3] = {1, (uint32_t)scene->width, (uint32_t)scene->width * (uint32_t)scene->height};
    for (int32_t sample = 0; sample < 2; sample++) {
        const double offset = 0.25 + 0.5 * sample;
        for (int32_t x = 0; x < count; x++) cells[x] = (uint32_t)view->lens.slice * strides[view->lens.axis];
        for (int32_t i = 0; i < 2; i++) {
            const double start = plane->start[i] + (left + offset) * plane->per_x[i] + (y + offset) * plane->per_y[i];
            const double step = plane->per_x[i], last = fmi_scene_extent(scene, plane->along[i]) - 1;
            const uint32_t stride = strides[plane->along[i]];
            for (int32_t x = 0; x < count; x++)
                cells[x] += (uint32_t)(int32_t)fmi_clamp(start + x * step, 0, last) * stride;
        }
        for (int32_t x = 0; x < count; x++) colours[sample][x] = fmi_blend(pixels[x], scene->floor_colour, VEIL);
        fmi_paint_cells(scene, cells, count, colours[sample]);
    }
    for (int32_t x = 0; x < count; x++) pixels[x] = fmi_blend(colours[0][x], colours[1][x], 128);
}

static void draw_slice(const box_view *view) {
    const int32_t axis = view->lens.axis;
    fmi_plane plane;
    const bool shows = fmi_plane_of(&view->lens, axis, view->lens.slice, &plane);
    for (int32_t y = view->canvas->clip.top; shows && y < view->canvas->clip.bottom; y++) {
        const fmi_box span = span_of(view, &plane, y);
        for (int32_t left = span.left; left < span.right; left += FMI_RUN) {
            draw_slice_run(view, &plane, left, y, span.right - left < FMI_RUN ? span.right - left : FMI_RUN);
        }
    }
    for (int32_t i = 1; i <= 2; i++) {
        const int32_t across = (axis + i) % 3, along = (axis + 3 - i) % 3, size = fmi_scene_extent(view->scene, across);
        const bool ruled = shows && view->scale >= GRID_SCALE && fabs(view->lens.near[axis]) > view->scale / 4;
        double at[3] = {0, 0, 0};
        at[axis] = view->lens.slice;
        for (int32_t step = 0; step <= size; step += ruled ? 1 : size) {
            at[across] = step;
            rule(view, at, along, step % size ? 1 : 1.2,
                 step % size ? (uint32_t)GRID_OPACITY << 24 : SLICE_EDGE_COLOUR);
        }
    }
}

static void draw_contents(const fmi_scene *scene, const fmi_camera *camera, const fmi_canvas *canvas, void *scratch,
                          bool behind) {
    for (uint32_t i = 0; i < scene->tie_count; i++) fmi_draw_ties(scene, &scene->ties[i], camera, canvas, behind);
    fmi_draw_swarm(scene, camera, canvas, scratch, behind);
}

void fmi_draw_volume(const fmi_scene *scene, const fmi_camera *camera, const fmi_canvas *canvas, void *scratch) {
    if (canvas->clip.left >= canvas->clip.right || canvas->clip.top >= canvas->clip.bottom) return;
    box_view view = {.scene = scene, .canvas = canvas, .lens = fmi_lens_of(scene, camera), .scale = camera->scale};
    for (int32_t axis = 0; axis < 3; axis++)
        view.far[axis] = view.lens.near[axis] < 0 ? fmi_scene_extent(scene, axis) : 0;
    for (int32_t axis = 0; axis < 3; axis++) draw_wall(&view, axis);
    draw_edges(&view, false);
    if (view.lens.axis >= 0) {
        draw_contents(scene, camera, canvas, scratch, true);
        draw_slice(&view);
        for (uint32_t i = 0; i < scene->arrow_count; i++) fmi_draw_arrows(scene, &scene->arrows[i], camera, canvas);
    }
    draw_contents(scene, camera, canvas, scratch, false);
    draw_edges(&view, true);
    for (int32_t axis = 0; axis < 3; axis++) name_axis(&view, axis);
}
