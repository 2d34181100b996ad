#include "view/raster.h"

/* What does not outlast a drawing comes first. */
static size_t passing_scratch(int32_t width, int32_t height) {
    const size_t flat = fmi_crowd_scratch(width, height), deep = fmi_swarm_scratch(width, height);
    return ((flat > deep ? flat : deep) + 7) / 8 * 8;
}

size_t fmi_scene_scratch(int32_t width, int32_t height) {
    return passing_scratch(width, height) + fmi_lines_scratch(width, height);
}

double fmi_crowd_diameter(const fmi_scene *scene, const fmi_crowd *crowd, double scale, double size, bool fill) {
    if (scene->form == FMI_NETWORK_SCENE) {
        double nodes = 200; /* so that a few are not blobs that hide their links */
        for (uint32_t i = 0; i < scene->crowd_count; i++) nodes += scene->crowds[i].count;
        const double usual = fmin(0.3 * scene->width * scale / sqrt(nodes), 18 * scene->point);
        return fmax(1, size ? size * usual : usual);
    }
    if (size) return fmax(1, size * scale);
    if (fill) return scale < 5 ? fmax(1, scale) : floor(scale * 0.9);
    /* A few in a large space are drawn larger than their cells, or nobody would find them. */
    const double room = scene->sheet_width * scene->sheet_height / fmax(crowd->count, 1);
    const double least = fmin(sqrt(0.03 * room) * scale, 9 * scene->point);
    /* Many in a volume are drawn smaller, or the nearest would hide the rest. */
    const double own = (scene->form == FMI_VOLUME_SCENE ? fmin(1, sqrt(0.3 * room)) : 1) * scale;
    return fmax(1, crowd->shape == FMI_ARROW ? fmax(1.1 * own, 1.7 * least) : fmax(0.8 * own, least));
}

void fmi_scene_draw(const fmi_scene *scene, const fmi_camera *camera, const fmi_canvas *canvas, void *scratch) {
    if (scene->form == FMI_VOLUME_SCENE) {
        fmi_draw_volume(scene, camera, canvas, scratch);
        return;
    }
    /* A pixel belongs to the sheet if its centre does. However thin, the sheet gets one. */
    const double right = camera->x + fmax(1, scene->sheet_width * camera->scale);
    const double bottom = camera->y + fmax(1, scene->sheet_height * camera->scale);
    fmi_canvas sheet = *canvas;
    sheet.clip = fmi_box_within(canvas->clip, ceil(camera->x - 0.5), ceil(camera->y - 0.5), right - 0.5, bottom - 0.5);
    if (sheet.clip.left >= sheet.clip.right || sheet.clip.top >= sheet.clip.bottom) return;

    (scene->form == FMI_HEX_SCENE ? fmi_draw_hexagons : fmi_draw_ground)(scene, camera, &sheet);
    for (uint32_t i = 0; i < scene->line_count; i++)
        fmi_draw_lines(scene, i, camera, &sheet, (char *)scratch + passing_scratch(canvas->width, canvas->height));
    for (uint32_t i = 0; i < scene->arrow_count; i++) fmi_draw_arrows(scene, &scene->arrows[i], camera, &sheet);
    for (uint32_t i = 0; i < scene->tie_count; i++) fmi_draw_ties(scene, &scene->ties[i], camera, &sheet, false);
    for (uint32_t i = 0; i < scene->crowd_count; i++) {
        const fmi_crowd *crowd = &scene->crowds[i];
        if (!fmi_draw_tiles(scene, crowd, camera, &sheet, scratch))
            fmi_draw_crowd(scene, crowd, camera, &sheet, scratch);
    }
    if (scene->cell_size > 0) fmi_draw_scale_bar(scene, camera, canvas, sheet.clip);
}
