/* Cuts polygons into trapezoids, as world/areas.h takes them. Also read as FFI declarations. */
#ifndef FORMIC_FORMATS_TRAPEZOIDS_H
#define FORMIC_FORMATS_TRAPEZOIDS_H

#include "space/shapes.h"
#include "world/areas.h"

/* One fmi_trapezoids after another. All zero is empty. */
typedef struct fmi_areas {
    char *bytes;
    size_t size, room;
} fmi_areas;

/* Adds the area within the rings among parts `first` to before `stop`, whose points are finite. What several polygons
 * cover counts once, and a ring may cross itself. False if memory ran out. */
bool fmi_areas_add(fmi_areas *areas, const fmi_shapes *shapes, uint32_t first, uint32_t stop);
void fmi_areas_free(fmi_areas *areas);

#endif
