/* The links of one kind, as lines between their ends.
 *
 * A sample tells how often they would cover the canvas. The more, the fainter each is drawn, and past a point only
 * some are, evenly taken. So the work is bounded by the pixels, apart from a glance at those that are out of sight. */
#include "view/lens.h"

enum {
    SAMPLE = 2048,
    MOST_CHOSEN = 2000,
    MOST_PIECES = 8, /* a link that wraps along three axes is looked for in so many places */
    LINE_COST = 12,  /* of starting a line, in pixels */
    MOST_INK = 4     /* how many times lines may cover the canvas */
};

#define CLEAR_COVER 0.27 /* lines that cover more of the canvas than this are drawn fainter */
#define FAINTEST 0.06
#define TAIL_OPACITY 0.55 /* of a directed link, at its start */
#define HEAD_POINTS 9

typedef struct stylus {
    const fmi_scene *scene;
    const fmi_ties *ties;
    const fmi_canvas *canvas;
    fmi_lens lens;
    double period[3]; /* 0 where the space does not wrap */
    double opacity, head;
} stylus;

/* The part of a link from `first` to `last` of its way, for a link that appears to run from `from` to `to`. */
typedef struct piece {
    fmi_spot from, to;
    double first, last;
    bool behind;
} piece;

/* Narrows a piece to where start + share * change is from `low` to `high`. */
static void keep_between(piece *part, double start, double change, double low, double high) {
    const double end = start + change;
    if (start >= low && start <= high && end >= low && end <= high) return;
    if ((start < low && end < low) || (start > high && end > high)) {
        part->last = -1;
        return;
    }
    const double enter = ((change > 0 ? low : high) - start) / change,
                 leave = ((change > 0 ? high : low) - start) / change;
    part->first = enter > part->first ? enter : part->first;
    part->last = leave < part->last ? leave : part->last;
}

static bool is_in_sight(const stylus *pen, fmi_spot from, const double way[3], piece *part) {
    const fmi_box clip = pen->canvas->clip;
    const double margin = pen->ties->width + pen->head;
    part->from = fmi_project(&pen->lens, from);
    part->to = fmi_project(&pen->lens, (fmi_spot){from.x + way[0], from.y + way[1], from.z + way[2]});
    keep_between(part, part->from.x, part->to.x - part->from.x, clip.left - margin, clip.right + margin);
    keep_between(part, part->from.y, part->to.y - part->from.y, clip.top - margin, clip.bottom + margin);
    const double middle = (part->first + part->last) / 2;
    part->behind = fmi_is_behind(
        &pen->lens, (fmi_spot){from.x + middle * way[0], from.y + middle * way[1], from.z + middle * way[2]});
    return part->first < part->last;
}

/* A link goes the short way, so one that crosses an edge comes in again at the other. Returns how many are in sight. */
static int32_t pieces_of(const stylus *pen, uint32_t row, piece *pieces) {
    const fmi_ties *ties = pen->ties;
    const fmi_scene *scene = pen->scene;
    if (fmi_is_gone(ties->flags, row)) return 0;
    const fmi_spot from = fmi_spot_of(scene, &scene->crowds[ties->from_crowd], (uint32_t)ties->from[row]);
    const fmi_spot to = fmi_spot_of(scene, &scene->crowds[ties->to_crowd], (uint32_t)ties->to[row]);
    double way[3] = {to.x - from.x, to.y - from.y, to.z - from.z}, shift[3] = {0, 0, 0};
    int32_t wrapped = 0, count = 0;
    for (int32_t axis = 0; axis < 3; axis++) {
        if (!(pen->period[axis] > 0 && fabs(way[axis]) > pen->period[axis] / 2)) continue;
        shift[axis] = copysign(pen->period[axis], way[axis]);
        way[axis] -= shift[axis];
        wrapped |= 1 << axis;
    }
    for (int32_t image = 0; image <= wrapped; image++) {
        if (image & ~wrapped) continue;
        const fmi_spot start = {from.x + (image & 1 ? shift[0] : 0), from.y + (image & 2 ? shift[1] : 0),
                                from.z + (image & 4 ? shift[2] : 0)};
        piece *part = &pieces[count];
        part->first = 0, part->last = 1;
        /* The sheet's edge cuts those of a flat space. */
        for (int32_t axis = 0; wrapped && scene->form == FMI_VOLUME_SCENE && axis < 3; axis++) {
            keep_between(part, fmi_spot_part(start, axis), way[axis], 0, pen->period[axis]);
        }
        count += is_in_sight(pen, start, way, part);
    }
    return count;
}

static double length_of(const piece *part) {
    const double dx = part->to.x - part->from.x, dy = part->to.y - part->from.y;
    return sqrt(dx * dx + dy * dy);
}

/* A line with square ends, whose opacity, 0 to 255, goes from one value to another. It takes a step for each pixel of
 * its longer axis, and so is several times as fast as fmi_canvas_line. */
static void draw_stroke(const fmi_canvas *canvas, fmi_spot from, fmi_spot to, double width, uint32_t colour) {
    const bool steep = fabs(to.y - from.y) > fabs(to.x - from.x);
    if (steep) from = (fmi_spot){from.y, from.x, from.z}, to = (fmi_spot){to.y, to.x, to.z};
    if (from.x > to.x) {
        const fmi_spot other = from;
        from = to, to = other;
    }
    if (!(to.x > from.x)) return;
    const fmi_box clip = canvas->clip;
    const fmi_box box = steep ? (fmi_box){clip.top, clip.left, clip.bottom, clip.right} : clip;
    const size_t along = steep ? (size_t)canvas->width : 1, across = steep ? 1 : (size_t)canvas->width;
    const double slope = (to.y - from.y) / (to.x - from.x), fade = (to.z - from.z) / (to.x - from.x);
    const double half = width / 2 * sqrt(1 + slope * slope);
    const int32_t last = (int32_t)fmi_clamp(to.x + 0.5, box.left, box.right);
    for (int32_t x = (int32_t)fmi_clamp(from.x + 0.5, box.left, box.right); x < last; x++) {
        const double gone = x + 0.5 - from.x, middle = from.y + gone * slope, opacity = from.z + gone * fade;
        const double top = fmi_clamp(middle - half, box.top, box.bottom);
        const double bottom = fmi_clamp(middle + half, box.top, box.bottom);
        for (int32_t y = (int32_t)top; y < bottom; y++) {
            const double covered = (y + 1 < bottom ? y + 1 : bottom) - (y > top ? y : top);
            uint32_t *pixel = canvas->pixels + (size_t)x * along + (size_t)y * across;
            *pixel = fmi_blend(*pixel, colour, (uint32_t)(int32_t)(covered * opacity + 0.5));
        }
    }
}

/* The point at a share of a link's way, with the opacity there as z. */
static fmi_spot point_along(const stylus *pen, const piece *part, double share, uint32_t colour) {
    const double near = fmi_nearness(&pen->lens, part->from.z + share * (part->to.z - part->from.z));
    const double grown = pen->ties->directed ? TAIL_OPACITY + (1 - TAIL_OPACITY) * share : 1;
    return (fmi_spot){part->from.x + share * (part->to.x - part->from.x),
                      part->from.y + share * (part->to.y - part->from.y),
                      (colour >> 24) * pen->opacity * grown * (0.5 + 0.5 * near)};
}

static void draw_piece(const stylus *pen, piece part, uint32_t colour) {
    const fmi_ties *ties = pen->ties;
    const double length = length_of(&part);
    if (!(length > 0)) return;
    if (ties->directed) {
        /* Each keeps to its right, so that a pair that point at each other both show. */
        const double x = (part.to.x - part.from.x) / length, y = (part.to.y - part.from.y) / length;
        const double radius = pen->scene->crowds[ties->to_crowd].diameter / 2, aside = fmin(ties->width, radius / 2);
        part.from.x -= y * aside, part.to.x -= y * aside, part.from.y += x * aside, part.to.y += x * aside;
        const double head = fmin(pen->head, (length - 2 * radius) / 2), share = 1 - (radius + 1 + head / 2) / length;
        if (head >= 4 && share >= part.first && share <= part.last) {
            const fmi_spot at = point_along(pen, &part, share, colour);
            const uint32_t opacity = (uint32_t)fmin(255, 1.5 * at.z);
            const fmi_figure tip = {FMI_ARROW, (float)head, (float)x, (float)y, 0};
            fmi_canvas_figure(pen->canvas, &tip, at.x, at.y, opacity << 24 | (colour & 0xffffff));
            part.last = share;
        }
    }
    draw_stroke(pen->canvas, point_along(pen, &part, part.first, colour), point_along(pen, &part, part.last, colour),
                ties->width, colour);
}

/* About how many pixels all the lines would cover, and how many they would cost. */
static void estimate(const stylus *pen, double *ink, double *cost) {
    const fmi_ties *ties = pen->ties;
    const uint32_t taken = ties->count < SAMPLE ? ties->count : SAMPLE;
    const double stride = (double)ties->count / taken;
    double length = 0, lines = 0;
    for (uint32_t n = 0; n < taken; n++) {
        piece pieces[MOST_PIECES];
        for (int32_t i = pieces_of(pen, fmi_row_taken(ties->count, taken, n), pieces); i-- > 0; lines++) {
            length += length_of(&pieces[i]) * (pieces[i].last - pieces[i].first);
        }
    }
    *ink = length * ties->width * stride;
    *cost =
        (length * fmax(1, ties->width) + lines * (LINE_COST + (ties->directed ? pen->head * pen->head : 0))) * stride;
}

static void draw_link(const stylus *pen, uint32_t row, bool behind, bool chosen) {
    piece pieces[MOST_PIECES];
    for (int32_t i = pieces_of(pen, row, pieces); i-- > 0;) {
        if (pieces[i].behind != behind) continue;
        uint32_t colour;
        fmi_paint_rows(&pen->ties->paint, &row, 1, &colour);
        if (colour >> 24) draw_piece(pen, pieces[i], chosen ? fmi_blend(colour, UINT32_MAX, 160) : colour);
    }
}

static void draw_chosen(const stylus *pen, bool behind) {
    const fmi_ties *ties = pen->ties;
    for (uint32_t row = 0, drawn = 0; row < ties->count && drawn < MOST_CHOSEN; row++) {
        if (ties->from[row] == ties->from_chosen || ties->to[row] == ties->to_chosen)
            draw_link(pen, row, behind, true), drawn++;
    }
}

void fmi_draw_ties(const fmi_scene *scene, const fmi_ties *ties, const fmi_camera *camera, const fmi_canvas *canvas,
                   bool behind) {
    if (!ties->count || !(ties->width > 0)) return;
    stylus pen = {.scene = scene, .ties = ties, .canvas = canvas, .lens = fmi_lens_of(scene, camera)};
    if (behind && pen.lens.axis < 0) return;
    for (int32_t axis = 0; scene->wrap && axis < 3; axis++) pen.period[axis] = fmi_scene_extent(scene, axis);
    pen.period[1] *= scene->form == FMI_HEX_SCENE ? FMI_HEX_ROW : 1;
    const double node = scene->crowds[ties->to_crowd].diameter;
    pen.head =
        fmax(4 * ties->width, fmi_clamp(node, 0.7 * HEAD_POINTS * scene->point, 1.4 * HEAD_POINTS * scene->point));

    double ink, cost;
    estimate(&pen, &ink, &cost);
    const double area = (double)(canvas->clip.right - canvas->clip.left) * (canvas->clip.bottom - canvas->clip.top);
    const double stride = fmax(1, cost / (MOST_INK * area));
    pen.opacity = fmi_clamp(CLEAR_COVER * area * stride / (ink + 1), FAINTEST, 1);
    const uint32_t taken = (uint32_t)ceil(ties->count / stride);
    for (uint32_t n = 0; n < taken; n++) draw_link(&pen, fmi_row_taken(ties->count, taken, n), behind, false);
    pen.opacity = 1;
    if (ties->from_chosen >= 0 || ties->to_chosen >= 0) draw_chosen(&pen, behind);
}
