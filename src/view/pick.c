#include "view/pick.h"

#include "view/lens.h"

#define LEAST_REACH 6 /* points */
#define REACH_PER_DIAMETER 0.55

static fmi_lens sheet_lens(const fmi_scene *scene) { return fmi_lens_of(scene, &(fmi_camera){0, 0, 1}); }

bool fmi_pick_cell(const fmi_scene *scene, double x, double y, int32_t *cell) {
    cell[0] = cell[1] = cell[2] = 0;
    if (scene->form == FMI_NETWORK_SCENE) return false;
    if (scene->form == FMI_HEX_SCENE) {
        fmi_hexagon_under(x, y, &cell[0], &cell[1]);
        return cell[0] >= 0 && cell[0] < scene->width && cell[1] >= 0 && cell[1] < scene->height;
    }
    const fmi_lens lens = sheet_lens(scene);
    const int32_t axis = scene->form == FMI_VOLUME_SCENE ? lens.axis : 2;
    fmi_plane plane;
    if (axis < 0 || !fmi_plane_of(&lens, axis, lens.slice, &plane)) return false;
    cell[axis] = (int32_t)lens.slice;
    for (int32_t i = 0; i < 2; i++) {
        const double at = plane.start[i] + x * plane.per_x[i] + y * plane.per_y[i];
        if (!(at >= 0 && at < fmi_scene_extent(scene, plane.along[i]))) return false;
        cell[plane.along[i]] = (int32_t)at;
    }
    return true;
}

/* Whether the slice is all but opaque there, so that black and white under it would look alike. */
static bool slice_hides(const fmi_scene *scene, double x, double y) {
    int32_t cell[3];
    if (scene->form != FMI_VOLUME_SCENE || !fmi_pick_cell(scene, x, y, cell)) return false;
    uint32_t colours[2] = {FMI_OPAQUE, UINT32_MAX};
    fmi_paint_cells(scene, (uint32_t[]){fmi_scene_cell(scene, cell), fmi_scene_cell(scene, cell)}, 2, colours);
    return (colours[1] & 255) - (colours[0] & 255) < 48;
}

bool fmi_pick_entity(const fmi_scene *scene, double x, double y, double scale, fmi_picked *out) {
    const fmi_lens lens = sheet_lens(scene);
    const bool hides = slice_hides(scene, x, y);
    double best = INFINITY;
    for (uint32_t number = 0; number < scene->crowd_count; number++) {
        const fmi_crowd *crowd = &scene->crowds[number];
        const double radius = crowd->diameter / 2 / scale;
        const double reach = fmax(LEAST_REACH * scene->point, REACH_PER_DIAMETER * crowd->diameter) / scale;
        for (uint32_t slot = 0; radius > 0 && slot < crowd->count; slot++) {
            const fmi_spot spot = fmi_spot_of(scene, crowd, slot), at = fmi_project(&lens, spot);
            const double squared = (at.x - x) * (at.x - x) + (at.y - y) * (at.y - y);
            if (squared > reach * reach || fmi_is_gone(crowd->flags, slot) || (hides && fmi_is_behind(&lens, spot)))
                continue;
            const bool covers = scene->form == FMI_VOLUME_SCENE && squared <= radius * radius;
            const double rank = covers ? -1 - fmi_nearness(&lens, at.z) - !fmi_is_behind(&lens, spot) : squared;
            if (rank <= best) best = rank, *out = (fmi_picked){number, slot};
        }
    }
    return best < INFINITY;
}

fmi_spot fmi_sheet_entity(const fmi_scene *scene, uint32_t crowd, uint32_t slot) {
    const fmi_lens lens = sheet_lens(scene);
    return fmi_project(&lens, fmi_spot_of(scene, &scene->crowds[crowd], slot));
}

int32_t fmi_sheet_cell(const fmi_scene *scene, const int32_t *cell, fmi_spot *corners) {
    static const double SQUARE[4][2] = {{-0.5, -0.5}, {0.5, -0.5}, {0.5, 0.5}, {-0.5, 0.5}};
    static const double HEXAGON[6][2] = {{0, -FMI_HEX_RADIUS}, {0.5, -FMI_HEX_RADIUS / 2}, {0.5, FMI_HEX_RADIUS / 2},
                                         {0, FMI_HEX_RADIUS},  {-0.5, FMI_HEX_RADIUS / 2}, {-0.5, -FMI_HEX_RADIUS / 2}};
    const fmi_lens lens = sheet_lens(scene);
    const fmi_spot centre = fmi_cell_spot(scene, cell[0], cell[1], cell[2]);
    const int32_t count = scene->form == FMI_HEX_SCENE ? 6 : 4, axis = lens.axis < 0 ? 2 : lens.axis;
    for (int32_t i = 0; i < count; i++) {
        double at[3] = {centre.x, centre.y, centre.z};
        for (int32_t part = 0; part < 2; part++)
            at[(axis + 1 + part) % 3] += count == 6 ? HEXAGON[i][part] : SQUARE[i][part];
        corners[i] = fmi_project(&lens, (fmi_spot){at[0], at[1], at[2]});
    }
    return count;
}
