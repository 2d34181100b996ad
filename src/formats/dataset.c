#include "formats/dataset.h"

#include <string.h>

#include "base/error.h"
#include "formats/gdal.h"
#include "formats/gdal_api.h"

typedef struct reading {
    const fmi_dataset_request *request;
    fmi_dataset *out;
} reading;

static void offer(fmi_dataset *out, const char *letter, const char *name) {
    fmi_growing_append(&out->choices, letter, 1);
    fmi_growing_append(&out->choices, name, strlen(name) + 1);
}

/* A GeoPackage must name a system, so it has two that stand for none. */
static void take_crs(void *crs, fmi_dataset *out) {
    const char *name = crs ? fmi_gdal.OSRGetName(crs) : NULL;
    if (!crs || fmi_gdal.OSRIsLocal(crs) || (name && strstr(name, "Undefined") == name)) return;
    char *text = NULL;
    fmi_gdal.OSRExportToWktEx(crs, &text, (const char *[]){"FORMAT=WKT2_2018", "MULTILINE=NO", NULL});
    if (text) fmi_growing_append(&out->crs, text, strlen(text));
    fmi_gdal.VSIFree(text);
}

static bool has_degree_axes(void *file) {
    bool east = false, north = false;
    for (char **item = fmi_gdal.GDALGetMetadata(file, NULL); item && *item; item++) {
        const char *unit = strstr(*item, "#units=degree");
        if (!unit) continue;
        unit += strlen("#units=degree");
        unit += strspn(unit, "s_ ");
        east |= *unit == 'e' || *unit == 'E';
        north |= *unit == 'n' || *unit == 'N';
    }
    return east && north;
}

static fm_status read_raster(void *file, const reading *r, fm_error *error) {
    /* GDAL would open that name, with any driver, when it looks for a mask. */
    const char *overviews = fmi_gdal.GDALGetMetadataItem(file, "OVERVIEW_FILE", "OVERVIEWS");
    if (overviews) return fmi_fail(error, FM_INVALID, "it refers to %.300s; copy it with gdal_translate", overviews);
    int count = fmi_gdal.GDALGetRasterCount(file), number = r->request->band;
    const bool with_alpha =
        count == 2 && fmi_gdal.GDALGetRasterColorInterpretation(fmi_gdal.GDALGetRasterBand(file, 2)) == GCI_AlphaBand;
    if (number == 0 && (count == 1 || with_alpha)) number = 1;
    if (number < 1 || number > count) {
        for (int i = 1; i <= count; i++)
            offer(r->out, "b", fmi_gdal.GDALGetDescription(fmi_gdal.GDALGetRasterBand(file, i)));
        return FM_OK;
    }
    take_crs(fmi_gdal.GDALGetSpatialRef(file), r->out);
    r->out->in_degrees = r->out->crs.size == 0 && has_degree_axes(file);
    return fmi_band_read(file, number, r->request->most_cells, &r->out->band, error);
}

static fm_status read_chosen(void *file, const reading *r, fmi_gdal_scope *scope, fm_error *error) {
    const char *wanted = r->request->layer;
    void *layer = NULL;
    int found = 0;
    for (int i = 0; i < fmi_gdal.GDALDatasetGetLayerCount(file); i++) {
        void *candidate = fmi_gdal.GDALDatasetGetLayer(file, i);
        const char *name = fmi_gdal.OGR_L_GetName(candidate);
        if (strcmp(name, "layer_styles") == 0) continue; /* where QGIS keeps its colours */
        offer(r->out, "v", name);
        if (!wanted || strcmp(wanted, name) == 0) layer = candidate, found++;
    }
    bool has_inner = false;
    for (char **item = fmi_gdal.GDALGetMetadata(file, "SUBDATASETS"); item && *item; item++) {
        const char *name = strstr(*item, "_NAME=");
        if (name && name < strchr(*item, '=')) offer(r->out, "s", name + strlen("_NAME=")), has_inner = true;
    }
    if (!has_inner && fmi_gdal.GDALGetRasterCount(file) > 0) {
        const char *name = fmi_gdal.GDALGetMetadataItem(file, "NETCDF_VARNAME", NULL);
        name = name ? name : fmi_gdal.GDALGetMetadataItem(file, "IDENTIFIER", NULL);
        name = name ? name : fmi_gdal.GDALGetMetadataItem(fmi_gdal.GDALGetRasterBand(file, 1), "NETCDF_VARNAME", NULL);
        offer(r->out, "r", name = name ? name : "1");
        found += !wanted || strcmp(wanted, name) == 0;
    }
    if (!r->request->merged && (found != 1 || (has_inner && !wanted))) return FM_OK;
    r->out->choices.size = 0;
    if (!layer) return read_raster(file, r, error);
    take_crs(fmi_gdal.OGR_L_GetSpatialRef(layer), r->out);
    if (*scope->failure) return FM_OK;
    return fmi_features_read(file, r->request->merged ? NULL : layer, &r->request->rules, scope, &r->out->features,
                             error);
}

static fm_status read_file(void *context, fmi_gdal_scope *scope, fm_error *error) {
    const reading *r = context;
    const unsigned sorts = r->request->only_rasters ? GDAL_OF_RASTER : GDAL_OF_RASTER | GDAL_OF_VECTOR;
    const unsigned flags = sorts | GDAL_OF_VERBOSE_ERROR | GDAL_OF_INTERNAL;
    void *file = fmi_gdal.GDALOpenEx(r->request->name, flags, r->request->drivers, r->request->options, NULL);
    fm_status status = file && !*scope->failure ? read_chosen(file, r, scope, error) : FM_OK;
    if (*scope->failure && (status == FM_OK || status == FM_IO)) {
        status = fmi_fail(error, FM_IO, "%s", scope->failure);
    } else if (!file) {
        status = fmi_fail(error, FM_IO, "GDAL cannot open it");
    } else if (r->out->crs.failed || r->out->choices.failed) {
        status = fmi_fail(error, FM_MEMORY, "there is no memory to read it");
    }
    if (file) fmi_gdal.GDALClose(file);
    return status;
}

fm_status fmi_dataset_read(const fmi_dataset_request *request, fmi_dataset *out, fm_error *error) {
    return fmi_gdal_run(read_file, &(reading){request, out}, error);
}

void fmi_dataset_free(fmi_dataset *dataset) {
    fmi_band_free(&dataset->band);
    fmi_features_free(&dataset->features);
    fmi_growing_free(&dataset->choices);
    fmi_growing_free(&dataset->crs);
}
