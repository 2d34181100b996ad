/* Which polygons are neighbours. Also read as FFI declarations. */
#ifndef FORMIC_FORMATS_TOUCHING_H
#define FORMIC_FORMATS_TOUCHING_H

#include <stdbool.h>

#include "formats/formats.h"
#include "space/shapes.h"

/* Gives two uint32 for each pair of features whose borders share a point, or for `rook` a line; the lower first, and
 * in order. Those that overlap count under both rules. Only sides are compared, so a ring need not be valid. */
fm_status fmi_touching(const fmi_shapes *shapes, bool rook, fmi_bytes *pairs, fm_error *error);

#endif
