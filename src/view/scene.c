#include "view/raster.h"

size_t fmi_scene_scratch(int32_t width, int32_t height) { return fmi_crowd_scratch(width, height); }

void fmi_scene_draw(const fmi_scene *scene, const fmi_camera *camera, const fmi_canvas *canvas, void *scratch) {
    /* A pixel belongs to the space if its centre does. However thin, the space gets one. */
    const double right = camera->x + fmax(1, scene->width * camera->scale);
    const double bottom = camera->y + fmax(1, scene->height * camera->scale);
    fmi_canvas space = *canvas;
    space.clip = fmi_box_within(canvas->clip, ceil(camera->x - 0.5), ceil(camera->y - 0.5), right - 0.5, bottom - 0.5);
    if (space.clip.left >= space.clip.right || space.clip.top >= space.clip.bottom) return;

    fmi_draw_ground(scene, camera, &space);
    for (uint32_t i = 0; i < scene->arrow_count; i++) fmi_draw_arrows(scene, &scene->arrows[i], camera, &space);
    for (uint32_t i = 0; i < scene->crowd_count; i++) fmi_draw_crowd(&scene->crowds[i], camera, &space, scratch);
}
