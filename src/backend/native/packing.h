/* Makes a raster small, to be built into compiled code. Also read as FFI declarations. */
#ifndef FORMIC_BACKEND_NATIVE_PACKING_H
#define FORMIC_BACKEND_NATIVE_PACKING_H

#include "world/paste.h"

typedef struct fmi_packing {
    fm_type type;     /* the narrowest that holds each value exactly */
    double gap;       /* what stands for no data in that type, if `has_gaps` */
    double low, high; /* of the values; low is the greater if there are none */
    bool has_gaps;
} fmi_packing;

fmi_packing fmi_packing_for(const fmi_raster *raster);
void fmi_pack_raster(const fmi_raster *raster, const fmi_packing *packing, void *packed);

#endif
