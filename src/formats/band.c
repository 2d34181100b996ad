#include "formats/band.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "formats/gdal_api.h"
#include "formats/shared.h"
#include "os/memory.h"

enum { STRIP_CELLS = 1 << 16 }; /* so that a strip is still in the processor's cache when its gaps are marked */

static const char *const C_TYPES[] = {
    [GDT_Byte] = "uint8_t",  [GDT_UInt16] = "uint16_t", [GDT_Int16] = "int16_t",  [GDT_UInt32] = "uint32_t",
    [GDT_Int32] = "int32_t", [GDT_Float32] = "float",   [GDT_Float64] = "double",
};

/* How the numbers in the file become values. */
typedef struct decoding {
    void *band, *mask;
    int stored, type; /* of the numbers, and of the values */
    bool signed_bytes, scaled, has_nodata;
    double scale, offset, nodata;
} decoding;

static decoding decoding_of(void *band) {
    decoding d = {.band = band, .stored = fmi_gdal.GDALGetRasterDataType(band)};
    int has_nodata = 0;
    const char *pixels = fmi_gdal.GDALGetMetadataItem(band, "PIXELTYPE", "IMAGE_STRUCTURE");
    d.signed_bytes = d.stored == GDT_Byte && pixels && strcmp(pixels, "SIGNEDBYTE") == 0;
    d.nodata = fmi_gdal.GDALGetRasterNoDataValue(band, &has_nodata);
    d.has_nodata = has_nodata;
    d.scale = fmi_gdal.GDALGetRasterScale(band, NULL);
    d.offset = fmi_gdal.GDALGetRasterOffset(band, NULL);
    d.scaled = d.scale != 1 || d.offset != 0;
    /* Programs print the least f32, a common mark for no data, to different numbers of digits. */
    if (d.stored == GDT_Float32) {
        d.nodata = fabs(fabs(d.nodata) / FLT_MAX - 1) < 1e-5 ? copysign(FLT_MAX, d.nodata) : (float)d.nodata;
    }
    if (!(fmi_gdal.GDALGetMaskFlags(band) & GMF_ALL_VALID) && fmi_gdal.GDALGetMaskFlags(band) != GMF_NODATA) {
        d.mask = fmi_gdal.GDALGetMaskBand(band);
    }
    const bool fits_float = d.stored == GDT_Float32 || fmi_gdal.GDALGetDataTypeSizeBytes(d.stored) <= 2;
    const bool plain = !d.has_nodata && !d.mask && d.stored <= GDT_Float64;
    d.type = d.scaled || d.signed_bytes ? GDT_Float64 : plain ? d.stored : fits_float ? GDT_Float32 : GDT_Float64;
    return d;
}

/* GDAL would round these without a word. Gives the place of the first that no double holds, or else `count`. */
static size_t widen(const decoding *d, double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        int64_t number;
        memcpy(&number, &values[i], sizeof number);
        values[i] = d->stored == GDT_Int64 ? (double)number : (double)(uint64_t)number;
        const bool exact = number <= INT64_C(1) << 53 && number >= (d->stored == GDT_Int64 ? -(INT64_C(1) << 53) : 0);
        if (!exact && !(d->has_nodata && values[i] == d->nodata)) return i;
    }
    return count;
}

static void decode_floats(const decoding *d, float *values, const uint8_t *valid, size_t count) {
    const float nodata = (float)d->nodata;
    if (d->has_nodata && nodata == d->nodata) {
        for (size_t i = 0; i < count; i++) values[i] = values[i] == nodata ? NAN : values[i];
    }
    for (size_t i = 0; valid && i < count; i++) values[i] = valid[i] ? values[i] : NAN;
}

static void decode_doubles(const decoding *d, double *values, const uint8_t *valid, size_t count) {
    const double nodata = d->nodata, scale = d->scale, offset = d->offset;
    for (size_t i = 0; d->signed_bytes && i < count; i++) values[i] -= values[i] > INT8_MAX ? 256 : 0;
    if (d->has_nodata) {
        for (size_t i = 0; i < count; i++) values[i] = values[i] == nodata ? NAN : values[i];
    }
    if (d->scaled) {
        for (size_t i = 0; i < count; i++) values[i] = values[i] * scale + offset;
    }
    for (size_t i = 0; valid && i < count; i++) values[i] = valid[i] ? values[i] : NAN;
}

/* Reads whole rows of the file, to where they belong when the raster is turned north up and west first. */
static bool read_rows(void *band, int top, int rows, int width, void *into, int type, bool flip_x, bool flip_y) {
    const int size = fmi_gdal.GDALGetDataTypeSizeBytes(type), row = size * width;
    char *first = (char *)into + (flip_y ? (size_t)(rows - 1) * (size_t)row : 0) + (flip_x ? row - size : 0);
    return fmi_gdal.GDALRasterIO(band, GF_Read, 0, top, width, rows, first, width, rows, type, flip_x ? -size : size,
                                 flip_y ? -row : row) == CE_None;
}

static fm_status read_values(void *file, const decoding *d, int strip, bool flip_x, bool flip_y, fmi_band *out,
                             fm_error *error) {
    const size_t width = (size_t)out->width, size = (size_t)fmi_gdal.GDALGetDataTypeSizeBytes(d->type);
    const bool wide = d->stored == GDT_Int64 || d->stored == GDT_UInt64;
    uint8_t *valid = d->mask ? malloc(width * (size_t)strip) : NULL;
    out->values = fmi_shared_new(width * (size_t)out->height * size);
    fm_status status = FM_OK;
    if (!out->values || (d->mask && !valid)) status = fmi_fail(error, FM_MEMORY, "there is no memory to read it");
    for (int top = 0; status == FM_OK && top < out->height; top += strip) {
        const int rows = out->height - top < strip ? out->height - top : strip;
        const size_t first = width * (size_t)(flip_y ? out->height - top - rows : top), count = width * (size_t)rows;
        void *values = (char *)out->values + first * size;
        fmi_memory_prepare(values, count * size);
        size_t inexact;
        if (!read_rows(d->band, top, rows, out->width, values, wide ? d->stored : d->type, flip_x, flip_y) ||
            (valid && !read_rows(d->mask, top, rows, out->width, valid, GDT_Byte, flip_x, flip_y))) {
            status = fmi_fail(error, FM_IO, "row %d cannot be read", top);
        } else if (wide && (inexact = widen(d, values, count)) < count) {
            status =
                fmi_fail(error, FM_INVALID,
                         "column %zu of row %zu holds a whole number beyond 2^53, which a grid cannot hold exactly",
                         (first + inexact) % width, (first + inexact) / width);
        } else if (d->type == GDT_Float32) {
            decode_floats(d, values, valid, count);
        } else if (d->type == GDT_Float64) {
            decode_doubles(d, values, valid, count);
        }
        /* No block is needed twice, so none is left to crowd a host program's out of GDAL's cache. */
        for (int i = 1; i <= fmi_gdal.GDALGetRasterCount(file) && i <= 64; i++) {
            fmi_gdal.GDALFlushRasterCache(fmi_gdal.GDALGetRasterBand(file, i));
        }
    }
    free(valid);
    return status;
}

fm_status fmi_band_read(void *file, int number, double most_cells, fmi_band *out, fm_error *error) {
    void *band = fmi_gdal.GDALGetRasterBand(file, number);
    int block_width = 0, block_height = 0;
    fmi_gdal.GDALGetBlockSize(band, &block_width, &block_height);
    out->width = fmi_gdal.GDALGetRasterXSize(file);
    out->height = fmi_gdal.GDALGetRasterYSize(file);
    if ((double)out->width * out->height > most_cells) {
        return fmi_fail(
            error, FM_CAPACITY,
            "a grid of %d by %d cells is over the limit of %.0f in all; cut or coarsen it with gdal_translate",
            out->width, out->height, most_cells);
    }
    const char *order = fmi_gdal.GDALGetMetadataItem(file, "INTERLEAVE", "IMAGE_STRUCTURE");
    const int together = order && strcmp(order, "PIXEL") == 0 ? fmi_gdal.GDALGetRasterCount(file) : 1;
    const double unpacked = ceil((double)out->width / block_width) * block_width *
                            ceil((double)out->height / block_height) * block_height * together;
    if ((double)block_width * block_height * together > most_cells || !(unpacked <= 16 * most_cells)) {
        return fmi_fail(error, FM_CAPACITY,
                        "its blocks of %d by %d cells in %d bands unpack to more than the limit; copy the band with "
                        "gdal_translate -b %d",
                        block_width, block_height, together, number);
    }
    if (fmi_gdal.GDALDataTypeIsComplex(fmi_gdal.GDALGetRasterDataType(band))) {
        return fmi_fail(error, FM_INVALID, "it holds complex numbers, and a grid holds one number a cell");
    }
    const decoding d = decoding_of(band);
    out->c_type = C_TYPES[d.type];
    out->single = d.stored == GDT_Float32 && !d.scaled;
    out->has_nodata = d.has_nodata && !isnan(d.nodata);
    out->nodata = d.nodata;

    double *t = out->transform;
    out->has_transform = fmi_gdal.GDALGetGeoTransform(file, t) == CE_None;
    const double cell = t[1] * t[5] - t[2] * t[4];
    if (out->has_transform && (cell == 0 || !isfinite(cell + t[0] + t[3]))) {
        return fmi_fail(error, FM_INVALID, "its geotransform gives the cells no size or no place");
    }
    /* Some drivers give this for a picture that has no place. */
    if (t[0] == 0 && t[1] == 1 && t[3] == 0 && t[5] == 1 && !fmi_gdal.GDALGetSpatialRef(file))
        out->has_transform = false;
    const bool upright = out->has_transform && t[2] == 0 && t[4] == 0;
    const bool flip_x = upright && t[1] < 0, flip_y = upright && t[5] > 0;
    if (flip_x) t[0] += out->width * t[1], t[1] = -t[1];
    if (flip_y) t[3] += out->height * t[5], t[5] = -t[5];

    const int blocks = 1 + (int)(STRIP_CELLS / ((double)out->width * block_height));
    const int strip = (double)blocks * block_height < out->height ? blocks * block_height : out->height;
    return read_values(file, &d, strip, flip_x, flip_y, out, error);
}

void fmi_band_free(fmi_band *band) {
    if (band->values) fmi_shared_release(band->values);
    band->values = NULL;
}
