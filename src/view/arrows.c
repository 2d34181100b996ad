/* A rally field, as an arrow for each block of cells. A volume shows those of its slice. */
#include "view/lens.h"

/* Cells from `first` up to, but not including, `last`. */
typedef struct block {
    int32_t first[3], last[3];
} block;

/* The block's longest vector, so that a lone marker still shows from far away. */
static fmi_spot longest_in(const fmi_scene *scene, const float *vectors, const block *cells) {
    const size_t parts = scene->form == FMI_VOLUME_SCENE ? 3 : 2;
    fmi_spot best = {0, 0, 0};
    double most = 0;
    for (int32_t z = cells->first[2]; z < cells->last[2]; z++) {
        for (int32_t y = cells->first[1]; y < cells->last[1]; y++) {
            for (int32_t x = cells->first[0]; x < cells->last[0]; x++) {
                const float *at = vectors + parts * fmi_scene_cell(scene, (int32_t[]){x, y, z});
                const fmi_spot v = {at[0], at[1], parts == 3 ? at[2] : 0};
                const double squared = v.x * v.x + v.y * v.y + v.z * v.z;
                if (squared > most) most = squared, best = v;
            }
        }
    }
    return best;
}

/* `v` is as the lens shows the vector, in cells. */
static void draw_arrow(const fmi_canvas *canvas, const fmi_arrows *arrows, fmi_spot at, fmi_spot v, double room) {
    const double length = sqrt(v.x * v.x + v.y * v.y + v.z * v.z), seen = sqrt(v.x * v.x + v.y * v.y);
    const double share = sqrt(fmi_clamp(length / arrows->longest, 0, 1));
    if (share < 0.1) return;
    const double reach = 0.45 * room * (0.3 + 0.7 * share), head = reach * 0.55;
    if (seen < 0.2 * length) { /* it points at the eye, or away */
        fmi_canvas_figure(canvas, &(fmi_figure){FMI_CIRCLE, (float)head, 0, -1, 0}, at.x, at.y, arrows->colour);
        return;
    }
    const double dx = v.x / length * reach, dy = v.y / length * reach, width = fmax(1.2, room / 14);
    const fmi_figure tip = {FMI_ARROW, (float)(2 * head), (float)(v.x / seen), (float)(v.y / seen), 0};
    fmi_canvas_line(canvas, at.x - dx, at.y - dy, at.x + dx * 0.3, at.y + dy * 0.3, width, arrows->colour);
    fmi_canvas_figure(canvas, &tip, at.x + dx * 0.5, at.y + dy * 0.5, arrows->colour);
}

static void draw_block(const fmi_scene *scene, const fmi_arrows *arrows, const fmi_lens *lens, const fmi_canvas *canvas,
                       const block *cells, int32_t side, double scale) {
    const double room = side * scale, half = (side - 1) / 2.0;
    fmi_spot middle = fmi_cell_spot(scene, cells->first[0], cells->first[1], cells->first[2]);
    middle.x += lens->axis == 0 ? 0 : half;
    middle.y += lens->axis == 1 ? 0 : scene->form == FMI_HEX_SCENE ? half * FMI_HEX_ROW : half;
    middle.z += lens->axis == 2 ? 0 : half;
    const fmi_spot at = fmi_project(lens, middle);
    const fmi_box clip = canvas->clip;
    if (at.x + room < clip.left || at.x - room > clip.right || at.y + room < clip.top || at.y - room > clip.bottom)
        return;
    const fmi_spot v = fmi_project_vector(lens, longest_in(scene, arrows->vectors, cells));
    draw_arrow(canvas, arrows, at, (fmi_spot){v.x / scale, v.y / scale, v.z / scale}, room);
}

/* The cells along one of a plane's axes that the clip may show, in `left` and `right`. */
static fmi_box in_sight(const fmi_scene *scene, const fmi_plane *plane, int32_t i, fmi_box clip) {
    const double x = plane->per_x[i], y = plane->per_y[i];
    const double stretch = scene->form == FMI_HEX_SCENE && i == 1 ? 1 / FMI_HEX_ROW : 1;
    const double low = plane->start[i] + fmin(x * clip.left, x * clip.right) + fmin(y * clip.top, y * clip.bottom);
    const double high = plane->start[i] + fmax(x * clip.left, x * clip.right) + fmax(y * clip.top, y * clip.bottom);
    const fmi_box whole = {0, 0, fmi_scene_extent(scene, plane->along[i]), 0};
    return fmi_box_within(whole, low * stretch - 1, 0, high * stretch + 1, 0);
}

void fmi_draw_arrows(const fmi_scene *scene, const fmi_arrows *arrows, const fmi_camera *camera,
                     const fmi_canvas *canvas) {
    const fmi_lens lens = fmi_lens_of(scene, camera);
    const int32_t axis = lens.axis < 0 ? 2 : lens.axis;
    const int32_t side = (int32_t)fmi_clamp(ceil(arrows->spacing / camera->scale), 1, 1 << 24);
    fmi_plane plane;
    if (!fmi_plane_of(&lens, axis, lens.slice, &plane)) return;
    const int32_t a = plane.along[0], b = plane.along[1];
    const fmi_box across = in_sight(scene, &plane, 0, canvas->clip), down = in_sight(scene, &plane, 1, canvas->clip);
    block cells;
    cells.first[axis] = (int32_t)lens.slice, cells.last[axis] = cells.first[axis] + 1;
    for (cells.first[b] = down.left / side * side; cells.first[b] < down.right; cells.first[b] += side) {
        cells.last[b] = (int32_t)fmin(cells.first[b] + side, fmi_scene_extent(scene, b));
        for (cells.first[a] = across.left / side * side; cells.first[a] < across.right; cells.first[a] += side) {
            cells.last[a] = (int32_t)fmin(cells.first[a] + side, fmi_scene_extent(scene, a));
            draw_block(scene, arrows, &lens, canvas, &cells, side, camera->scale);
        }
    }
}
