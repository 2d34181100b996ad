/* The features of a file that GDAL has open, as a sheet and its shapes. Also read as FFI declarations. */
#ifndef FORMIC_FORMATS_FEATURES_H
#define FORMIC_FORMATS_FEATURES_H

#include <stdbool.h>
#include <stdint.h>

#include "formats/gdal.h"
#include "formats/growing.h"
#include "formic/status.h"

typedef struct fmi_features_rules {
    double most_features, most_bytes;
    const char *const *logical; /* NULL, or the text columns whose T and F are booleans, and then NULL */
    const char *id_column;      /* NULL, or a column for the features' ids, if those do not just count from 0 */
    bool clamps;                /* the driver gives the nearest int64 for a longer whole number */
} fmi_features_rules;

typedef struct fmi_features {
    bool whole; /* all were read */
    uint32_t count;
    fmi_growing names;                              /* each with a zero after it */
    fmi_growing cells;                              /* see bindings/formic/formats/sheet.lua */
    fmi_growing first_part, first_point, roles, xy; /* see space/shapes.h */
    double farthest[2];                             /* the greatest size of an x, and of a y */
} fmi_features;

/* Without a layer it reads all, and a column takes the fields of its name in each. */
fm_status fmi_features_read(void *file, void *layer, const fmi_features_rules *rules, const fmi_gdal_scope *scope,
                            fmi_features *out, fm_error *error);
void fmi_features_free(fmi_features *features);

#endif
