/* A band of a raster that GDAL has open, as the values that its cells stand for. Also read as FFI declarations. */
#ifndef FORMIC_FORMATS_BAND_H
#define FORMIC_FORMATS_BAND_H

#include <stdbool.h>
#include <stdint.h>

#include "formic/status.h"

/* Rows run from the north and cells from the west, unless the raster is rotated. */
typedef struct fmi_band {
    int32_t width, height;
    const char *c_type;
    void *values; /* a shared block; NaN where there is no data */
    bool single;  /* the file holds them as f32 */
    bool has_nodata, has_transform;
    double nodata, transform[6];
} fmi_band;

/* With FM_IO, GDAL has reported the cause. */
fm_status fmi_band_read(void *file, int number, double most_cells, fmi_band *out, fm_error *error);
void fmi_band_free(fmi_band *band);

#endif
