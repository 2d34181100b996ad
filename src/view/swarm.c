/* The entities of all kinds in a volume, from far to near, with the farther ones dimmer.
 *
 * Where a kind would cover the canvas many times over, only the nearest in each patch of about its own size is drawn.
 * So an entity costs a few instructions, and the rest is bounded by the pixels. */
#include <string.h>

#include "base/maths_portable.h"
#include "view/lens.h"

enum { LEVELS = 2048 /* of nearness, for sorting */, MOST_OVERDRAW = 3, DIMMEST = 150 /* of 255, at the far corner */ };

typedef struct dot {
    float x, y, near;
    uint32_t crowd, slot;
    uint32_t next; /* 1 + the place of the next at its level, or 0 */
} dot;

/* The nearest so far in a patch of the canvas. */
typedef struct patch {
    float near;
    uint32_t slot; /* 1 + a slot, or 0 */
} patch;

typedef struct swarm {
    const fmi_scene *scene;
    const fmi_canvas *canvas;
    fmi_lens lens;
    bool behind;
    patch *patches;
    dot *dots;
    size_t count, room;
} swarm;

/* Patches are two pixels wide at least. */
static size_t patch_room(int32_t width, int32_t height) { return ((size_t)width / 2 + 8) * ((size_t)height / 2 + 8); }

size_t fmi_swarm_scratch(int32_t width, int32_t height) {
    return patch_room(width, height) * (sizeof(patch) + sizeof(dot));
}

static bool is_in_sight(const swarm *all, const fmi_crowd *crowd, uint32_t slot, fmi_spot *pixel) {
    const fmi_spot at = fmi_spot_of(all->scene, crowd, slot);
    const fmi_box clip = all->canvas->clip;
    const double margin = crowd->diameter;
    *pixel = fmi_project(&all->lens, at);
    return (pixel->x > clip.left - margin) & (pixel->x < clip.right + margin) & (pixel->y > clip.top - margin) &
           (pixel->y < clip.bottom + margin) & (fmi_is_behind(&all->lens, at) == all->behind) &
           !fmi_is_gone(crowd->flags, slot);
}

static void take(swarm *all, uint32_t number, uint32_t slot) {
    fmi_spot at;
    if (is_in_sight(all, &all->scene->crowds[number], slot, &at) && all->count < all->room) {
        all->dots[all->count++] =
            (dot){(float)at.x, (float)at.y, (float)fmi_nearness(&all->lens, at.z), number, slot, 0};
    }
}

/* Takes at most `most` of a crowd. */
static void gather(swarm *all, uint32_t number, double most) {
    const fmi_crowd *crowd = &all->scene->crowds[number];
    const fmi_box clip = all->canvas->clip;
    const double diameter = crowd->diameter, area = (double)(clip.right - clip.left) * (clip.bottom - clip.top);
    if (crowd->count <= most && crowd->count * diameter * diameter < MOST_OVERDRAW * area) {
        for (uint32_t slot = 0; slot < crowd->count; slot++) take(all, number, slot);
        return;
    }
    const double step = fmax(fmax(2, 0.6 * diameter), sqrt(area / most)), density = 1 / step;
    const double left = clip.left - diameter, top = clip.top - diameter;
    const size_t columns = (size_t)((clip.right + diameter - left) * density) + 1;
    const size_t patches = columns * ((size_t)((clip.bottom + diameter - top) * density) + 1);
    memset(all->patches, 0, patches * sizeof *all->patches);
    for (uint32_t slot = 0; slot < crowd->count; slot++) {
        fmi_spot at;
        if (!is_in_sight(all, crowd, slot, &at)) continue;
        patch *here = &all->patches[(size_t)(int32_t)((at.y - top) * density) * columns +
                                    (size_t)(int32_t)((at.x - left) * density)];
        if (!here->slot || (float)at.z >= here->near) *here = (patch){(float)at.z, slot + 1};
    }
    for (size_t i = 0; i < patches; i++) {
        if (all->patches[i].slot) take(all, number, all->patches[i].slot - 1);
    }
}

static double value_at(fmi_values values, uint32_t slot) {
    double value = 0;
    if (values.data) fmi_values_gather(values, &slot, 1, &value);
    return value;
}

static fmi_spot direction_of(const fmi_crowd *crowd, uint32_t slot) {
    const double first = value_at(crowd->heading_x, slot), third = value_at(crowd->heading_z, slot);
    if (crowd->heading_y.data) return (fmi_spot){first, value_at(crowd->heading_y, slot), third};
    const double level = fmi_cos_heading(third);
    return (fmi_spot){level * fmi_sin_heading(first), -level * fmi_cos_heading(first), fmi_sin_heading(third)};
}

static fmi_figure figure_of(const swarm *all, const fmi_crowd *crowd, uint32_t slot) {
    fmi_figure figure = {crowd->shape, (float)crowd->diameter, 0, -1, fmi_rim_width(crowd->diameter)};
    if (!crowd->heading_x.data) return figure;
    const fmi_spot way = fmi_project_vector(&all->lens, direction_of(crowd, slot));
    const double seen = sqrt(way.x * way.x + way.y * way.y), share = seen / sqrt(seen * seen + way.z * way.z);
    if (share > 0.25) {
        figure.forward_x = (float)(way.x / seen), figure.forward_y = (float)(way.y / seen);
        figure.diameter *= crowd->shape == FMI_ARROW ? (float)(0.6 + 0.4 * share) : 1;
    } else if (crowd->shape == FMI_ARROW) {
        figure.shape = FMI_CIRCLE, figure.diameter *= 0.5F; /* it stands still, or is seen end on */
    }
    return figure;
}

static void draw_dot(const swarm *all, const dot *one) {
    const fmi_crowd *crowd = &all->scene->crowds[one->crowd];
    uint32_t colour;
    fmi_paint_rows(&crowd->paint, &one->slot, 1, &colour);
    const uint32_t dimmed =
        fmi_blend(colour, all->scene->floor_colour, (uint32_t)(DIMMEST * fmi_clamp(1 - 1.3 * one->near, 0, 1)));
    colour = (colour & FMI_OPAQUE) | (dimmed & ~FMI_OPAQUE);
    if (crowd->diameter >= FMI_LEAST_FIGURE) {
        const fmi_figure figure = figure_of(all, crowd, one->slot);
        fmi_canvas_figure(all->canvas, &figure, one->x, one->y, colour);
        return;
    }
    const fmi_box clip = all->canvas->clip;
    const int32_t left = fmi_pixel_at(one->x - 0.5), top = fmi_pixel_at(one->y - 0.5);
    for (int32_t y = top < clip.top ? clip.top : top; y < top + 2 && y < clip.bottom; y++) {
        uint32_t *pixels = fmi_canvas_row(all->canvas, y);
        for (int32_t x = left < clip.left ? clip.left : left; x < left + 2 && x < clip.right; x++) {
            pixels[x] = fmi_blend(pixels[x], colour, colour >> 24);
        }
    }
}

static bool is_drawn(const fmi_crowd *crowd) { return crowd->count && crowd->diameter > 0 && crowd->diameter < 16384; }

void fmi_draw_swarm(const fmi_scene *scene, const fmi_camera *camera, const fmi_canvas *canvas, void *scratch,
                    bool behind) {
    swarm all = {
        .scene = scene, .canvas = canvas, .lens = fmi_lens_of(scene, camera), .behind = behind, .patches = scratch};
    all.room = patch_room(canvas->width, canvas->height);
    all.dots = (dot *)(all.patches + all.room);
    uint32_t waiting = 0;
    for (uint32_t i = 0; i < scene->crowd_count; i++) waiting += is_drawn(&scene->crowds[i]);
    for (uint32_t i = 0; i < scene->crowd_count; i++) {
        if (is_drawn(&scene->crowds[i])) gather(&all, i, fmax(1, (double)(all.room - all.count) / waiting--));
    }
    /* Of those as near, the later kinds and the younger come last. */
    uint32_t first[LEVELS] = {0};
    for (size_t i = all.count; i-- > 0;) {
        uint32_t *level = &first[(int32_t)(all.dots[i].near * (LEVELS - 1))];
        all.dots[i].next = *level, *level = (uint32_t)i + 1;
    }
    for (int32_t level = 0; level < LEVELS; level++) {
        for (uint32_t next = first[level]; next; next = all.dots[next - 1].next) draw_dot(&all, &all.dots[next - 1]);
    }
}
