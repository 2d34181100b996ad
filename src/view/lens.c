#include "view/lens.h"

#include "base/maths_portable.h"

fmi_lens fmi_lens_of(const fmi_scene *scene, const fmi_camera *camera) {
    const double scale = camera->scale;
    if (scene->form != FMI_VOLUME_SCENE) {
        return (fmi_lens){
            .right = {scale, 0, 0}, .down = {0, scale, 0}, .origin = {camera->x, camera->y, 0}, .axis = -1};
    }
    const fmi_pose pose = scene->pose;
    const double turn = pose.turn - 360 * floor(pose.turn / 360), tilt = pose.tilt < 0 ? pose.tilt + 360 : pose.tilt;
    const double sine = fmi_sin_heading(turn), cosine = fmi_cos_heading(turn);
    const double rise = fmi_sin_heading(tilt) * scale, level = fmi_cos_heading(tilt) * scale;
    fmi_lens lens = {.right = {cosine * scale, -sine * scale, 0},
                     .down = {sine * rise, cosine * rise, -level},
                     .near = {sine * level, cosine * level, rise},
                     .axis = pose.axis};
    const fmi_spot middle =
        fmi_project_vector(&lens, (fmi_spot){scene->width / 2.0, scene->height / 2.0, scene->depth / 2.0});
    lens.origin = (fmi_spot){camera->x + scene->sheet_width / 2 * scale - middle.x,
                             camera->y + scene->sheet_height / 2 * scale - middle.y, -middle.z};
    for (int32_t axis = 0; axis < 3; axis++)
        lens.half_depth += fabs(lens.near[axis]) * fmi_scene_extent(scene, axis) / 2;
    if (pose.axis >= 0) {
        lens.slice = floor(fmi_clamp(pose.slice, 0, fmi_scene_extent(scene, pose.axis) - 1)) + 0.5;
        lens.facing = lens.near[pose.axis] < 0 ? -1 : 1;
    }
    return lens;
}

void fmi_hexagon_under(double x, double y, int32_t *column, int32_t *row) {
    const int32_t upper = (int32_t)floor(fmi_clamp((y - FMI_HEX_RADIUS) / FMI_HEX_ROW, -1e9, 1e9));
    double least = INFINITY;
    *column = *row = -1;
    for (int32_t r = upper; r <= upper + 1; r++) {
        const int32_t c = (int32_t)floor(fmi_clamp(x - 0.5 * (r & 1), -1e9, 1e9));
        const fmi_spot centre = fmi_hexagon_centre(c, r);
        const double squared = (x - centre.x) * (x - centre.x) + (y - centre.y) * (y - centre.y);
        if (squared < least) least = squared, *column = c, *row = r;
    }
}

bool fmi_plane_of(const fmi_lens *lens, int32_t axis, double level, fmi_plane *out) {
    const int32_t a = axis == 0 ? 1 : 0, b = axis == 2 ? 1 : 2;
    const double area = lens->right[a] * lens->down[b] - lens->right[b] * lens->down[a];
    const double scale_squared = lens->right[0] * lens->right[0] + lens->right[1] * lens->right[1];
    if (!(fabs(area) > 1e-4 * scale_squared)) return false;
    const double x = lens->origin.x + level * lens->right[axis], y = lens->origin.y + level * lens->down[axis];
    *out = (fmi_plane){.along = {a, b},
                       .per_x = {lens->down[b] / area, -lens->down[a] / area},
                       .per_y = {-lens->right[b] / area, lens->right[a] / area}};
    for (int32_t i = 0; i < 2; i++) out->start[i] = -x * out->per_x[i] - y * out->per_y[i];
    return true;
}
