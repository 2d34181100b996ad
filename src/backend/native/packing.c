#include "backend/native/packing.h"

#include <float.h>
#include <math.h>

#include "base/types.h"

fmi_packing fmi_packing_for(const fmi_raster *raster) {
    fmi_packing packing = {.gap = NAN, .low = INFINITY, .high = -INFINITY};
    bool whole = true, single = true;
    for (int32_t cell = 0; cell < raster->width * raster->height; cell++) {
        const double value = fmi_load(raster->values, raster->type, cell);
        if (value != value) {
            packing.has_gaps = true;
            continue;
        }
        if (value < packing.low) packing.low = value;
        if (value > packing.high) packing.high = value;
        whole = whole && floor(value) == value && !(value == 0 && signbit(value));
        single = single && (isinf(value) || (fabs(value) <= FLT_MAX && (float)value == value));
    }
    packing.type = single ? FM_F32 : FM_F64;
    static const fm_type WHOLE[] = {FM_U8, FM_I16, FM_U16, FM_I32};
    for (size_t i = 0; whole && i < sizeof WHOLE / sizeof *WHOLE; i++) {
        const fmi_type *type = &FMI_TYPE[WHOLE[i]];
        if (packing.low < type->low || packing.high + packing.has_gaps > type->high) continue;
        packing.type = WHOLE[i];
        if (packing.has_gaps) packing.gap = type->high;
        break;
    }
    return packing;
}

void fmi_pack_raster(const fmi_raster *raster, const fmi_packing *packing, void *packed) {
    for (int32_t cell = 0; cell < raster->width * raster->height; cell++) {
        double value = fmi_load(raster->values, raster->type, cell);
        if (value != value) value = packing->gap;
        if (packing->type == FM_F32) {
            ((float *)packed)[cell] = (float)value; /* a field would round the least to 0 */
        } else {
            fmi_store(packed, packing->type, cell, value);
        }
    }
}
