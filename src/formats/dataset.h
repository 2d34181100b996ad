/* Reads a band or a layer of a file with GDAL, into shared blocks. Also read as FFI declarations. */
#ifndef FORMIC_FORMATS_DATASET_H
#define FORMIC_FORMATS_DATASET_H

#include <stdbool.h>

#include "formats/band.h"
#include "formats/features.h"
#include "formic/status.h"

typedef struct fmi_dataset_request {
    const char *name;
    const char *const *drivers, *const *options; /* each list ends with NULL */
    const char *layer;                           /* NULL for the only one */
    int band;                                    /* from 1, or 0 for the only one */
    bool merged;                                 /* the features of all layers, in the file's order */
    bool only_rasters;
    fmi_features_rules rules;
    double most_cells;
} fmi_dataset_request;

/* It has a band, or features, or else the things to choose from, each a letter and a name that ends with a zero: `v`
 * and a vector layer's, `r` and that of the file's own raster, `s` and one by which GDAL opens a raster within the
 * file, or `b` and a band's description. */
typedef struct fmi_dataset {
    fmi_band band;
    fmi_features features;
    fmi_growing choices;
    fmi_growing crs; /* as WKT, if it names one */
    bool in_degrees; /* it names none, but its axes have the units that CF gives to longitude and latitude */
} fmi_dataset;

/* `out` begins as zeros, and is for fmi_dataset_free also on failure. */
fm_status fmi_dataset_read(const fmi_dataset_request *request, fmi_dataset *out, fm_error *error);
void fmi_dataset_free(fmi_dataset *dataset);

#endif
