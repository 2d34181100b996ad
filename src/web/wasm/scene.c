/* Lets page/painter.js put the world's arrays into a scene for the rasteriser, part by part. */
#include <stdlib.h>

#include "view/layout.h"
#include "web/wasm/model.h"

/* In the order that the page knows them by. */
typedef enum role { CELLS, CHANNEL, RALLY, KIND, LINK } role;

static fmi_scene scene;
static fmi_paint *layers;
static fmi_arrows *arrows;
static fmi_ties *ties;
static fmi_crowd *crowds;
static fmi_layout *layout;
static fmi_canvas canvas;
static void *scratch;
static fmi_range range;

static fmi_values column_of(const fmi_table *table, int32_t column) {
    return column < 0 ? (fmi_values){0} : (fmi_values){table->columns[column].data, table->columns[column].type};
}

static const fmi_kind *kind_of(role part, uint32_t place) {
    return &fmw_world->kinds[part == LINK ? fmw_world->kind_count + place : place];
}

static const fmi_table *table_of(role part, uint32_t place) {
    return part == CELLS ? &fmw_world->cell : &kind_of(part, place)->table;
}

static fmi_values values_of(role part, uint32_t place, int32_t column) {
    if (part == CHANNEL || part == RALLY) return (fmi_values){fmw_world->fields[place].values, FM_F32};
    return column_of(table_of(part, place), column);
}

FMW_EXPORT const fmi_range *fmw_range(role part, uint32_t place, int32_t column) {
    const fmi_values values = values_of(part, place, column);
    const size_t cells = fmw_world->space.cells, parts = part != RALLY ? 1 : fmw_world->space.depth ? 3 : 2;
    range = fmi_values_range(&values, part == KIND || part == LINK ? kind_of(part, place)->used : parts * cells);
    return &range;
}

/* Starts an empty scene. False without memory. */
FMW_EXPORT bool fmw_begin(int32_t width, int32_t height, double point, uint32_t floor_colour, uint32_t rock_colour) {
    if (!layers) layers = calloc(fmw_world->field_count + 1, sizeof *layers);
    if (!arrows) arrows = calloc(fmw_world->field_count + 1, sizeof *arrows);
    if (!ties) ties = calloc(fmw_world->link_count + 1, sizeof *ties);
    if (!crowds) crowds = calloc(fmw_world->kind_count + 1, sizeof *crowds);
    if (!layout) layout = fmi_layout_new();
    if (width != canvas.width || height != canvas.height) {
        free(canvas.pixels);
        free(scratch);
        canvas = (fmi_canvas){calloc((size_t)width * height, sizeof(uint32_t)), width, height, {0, 0, width, height}};
        scratch = calloc(1, fmi_scene_scratch(width, height));
    }
    scene = (fmi_scene){.wrap = fmw_world->space.wrap,
                        .point = point,
                        .floor_colour = floor_colour,
                        .rock_colour = rock_colour,
                        .rock = fmw_world->rock,
                        .layers = layers,
                        .lines = fmw_lines,
                        .line_count = fmw_line_count,
                        .cell_size = fmw_cell_size,
                        .arrows = arrows,
                        .ties = ties,
                        .crowds = crowds,
                        .crowd_count = fmw_world->kind_count};
    return layers && arrows && ties && crowds && layout && canvas.pixels && scratch;
}

FMW_EXPORT void fmw_sheet(fmi_scene_form form, double width, double height, int32_t x, int32_t y, int32_t z) {
    scene.form = form, scene.sheet_width = width, scene.sheet_height = height;
    scene.width = x, scene.height = y, scene.depth = z;
}

FMW_EXPORT void fmw_pose(double turn, double tilt, int32_t axis, int32_t slice) {
    scene.pose = (fmi_pose){turn, tilt, axis, slice};
}

/* Gives a kind's crowd its entities, which are not yet drawn. */
FMW_EXPORT void fmw_enlist(uint32_t place) {
    const fmi_kind *kind = kind_of(KIND, place);
    crowds[place] = (fmi_crowd){.x = kind->x,
                                .y = kind->y,
                                .z = kind->z,
                                .id = kind->id,
                                .flags = kind->flags,
                                .count = kind->used,
                                .continuous = kind->continuous};
}

/* Adds a layer or a kind of links, or colours a crowd. Returns the colours for the page to fill in. */
FMW_EXPORT uint32_t *fmw_paint(role part, uint32_t place, int32_t column, double low, double high, bool root) {
    fmi_paint *paint = part == KIND   ? &crowds[place].paint
                       : part == LINK ? &ties[scene.tie_count++].paint
                                      : &layers[scene.layer_count++];
    *paint = (fmi_paint){.values = values_of(part, place, column), .low = low, .high = high, .root = root};
    if (column >= 0) paint->array = table_of(part, place)->columns[column].array;
    return paint->colours;
}

FMW_EXPORT void fmw_crowd(uint32_t place, fmi_figure_shape shape, double scale, double size, bool fill,
                          int32_t heading_x, int32_t heading_y, int32_t heading_z) {
    const fmi_table *table = table_of(KIND, place);
    fmi_crowd *crowd = &crowds[place];
    crowd->shape = shape;
    crowd->diameter = fmi_crowd_diameter(&scene, crowd, scale, size, fill);
    crowd->heading_x = column_of(table, heading_x);
    crowd->heading_y = column_of(table, heading_y);
    crowd->heading_z = column_of(table, heading_z);
}

/* Completes the links that were added last. */
FMW_EXPORT void fmw_ties(uint32_t place, uint32_t from, uint32_t to, bool directed, double width) {
    const fmi_kind *kind = kind_of(LINK, place);
    fmi_ties *last = &ties[scene.tie_count - 1];
    *last = (fmi_ties){.from = kind->x,
                       .to = kind->y,
                       .flags = kind->flags,
                       .count = kind->used,
                       .from_crowd = from,
                       .to_crowd = to,
                       .from_chosen = -1,
                       .to_chosen = -1,
                       .directed = directed,
                       .width = width,
                       .paint = last->paint};
}

FMW_EXPORT void fmw_arrows(uint32_t place, double longest, double spacing, uint32_t colour) {
    arrows[scene.arrow_count++] = (fmi_arrows){
        .vectors = fmw_world->fields[place].values, .longest = longest, .spacing = spacing, .colour = colour};
}

/* NULL without memory. */
FMW_EXPORT const uint32_t *fmw_draw(double x, double y, double scale, uint32_t backdrop) {
    if (scene.form == FMI_NETWORK_SCENE && !fmi_layout_place(layout, &scene, fmw_world->tick)) return NULL;
    for (size_t i = 0, count = (size_t)canvas.width * canvas.height; i < count; i++) canvas.pixels[i] = backdrop;
    fmi_scene_draw(&scene, &(fmi_camera){x, y, scale}, &canvas, scratch);
    return canvas.pixels;
}
