/* What a scene shows at a point of its sheet, and where on the sheet things are. Also read as FFI declarations. */
#ifndef FORMIC_VIEW_PICK_H
#define FORMIC_VIEW_PICK_H

#include "view/scene.h"

/* Fills in x, y and z of the cell there, which in a volume is one of the slice. False if there is none. */
bool fmi_pick_cell(const fmi_scene *scene, double x, double y, int32_t *cell);

typedef struct fmi_picked {
    uint32_t crowd, slot;
} fmi_picked;

/* Finds the entity there: in a volume the foremost that covers the point, and otherwise the nearest that is within a
 * few points of doing so. Of several as near, it is the one drawn on top. `scale` is the camera's. */
bool fmi_pick_entity(const fmi_scene *scene, double x, double y, double scale, fmi_picked *out);

fmi_spot fmi_sheet_entity(const fmi_scene *scene, uint32_t crowd, uint32_t slot);

/* Fills in the corners of a cell's outline, and returns their number: 4 or 6. In a volume it is level with the slice.
 */
int32_t fmi_sheet_cell(const fmi_scene *scene, const int32_t *cell, fmi_spot *corners);

#endif
