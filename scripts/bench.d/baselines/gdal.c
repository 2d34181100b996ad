/* Reads a file with GDAL alone: a raster's first band into one array of the band's type, or every feature's fields and
 * geometry. Prints the processor time, which leaves out loading GDAL and its first look at PROJ's database. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "formats/gdal_api.h"

#define DECLARE(result, name, parameters) result name parameters;
FMI_GDAL_FUNCTIONS(DECLARE)

static double points(void *geometry) {
    static double xy[1 << 16];
    double sum = 0;
    const int members = OGR_G_GetGeometryCount(geometry);
    for (int i = 0; i < members; i++) sum += points(OGR_G_GetGeometryRef(geometry, i));
    return members ? sum : OGR_G_GetPoints(geometry, xy, 16, xy + 1, 16, NULL, 0) + xy[0];
}

static double read_all(const char *path) {
    void *file = GDALOpenEx(path, GDAL_OF_RASTER | GDAL_OF_VECTOR, NULL, NULL, NULL);
    double sum = 0;
    if (GDALGetRasterCount(file)) {
        void *band = GDALGetRasterBand(file, 1);
        const int type = GDALGetRasterDataType(band);
        const int width = GDALGetRasterXSize(file), height = GDALGetRasterYSize(file);
        char *values = malloc((size_t)width * (size_t)height * (size_t)GDALGetDataTypeSizeBytes(type));
        GDALGetSpatialRef(file);
        sum = GDALRasterIO(band, GF_Read, 0, 0, width, height, values, width, height, type, 0, 0) + values[0];
        free(values);
    } else {
        void *layer = GDALDatasetGetLayer(file, 0);
        void *fields = OGR_L_GetLayerDefn(layer);
        const int count = OGR_FD_GetFieldCount(fields);
        OGR_L_GetSpatialRef(layer);
        for (void *feature; (feature = OGR_L_GetNextFeature(layer)); OGR_F_Destroy(feature)) {
            for (int i = 0; i < count; i++) {
                const bool text = OGR_Fld_GetType(OGR_FD_GetFieldDefn(fields, i)) == OFTString;
                sum += text ? *OGR_F_GetFieldAsString(feature, i) : OGR_F_GetFieldAsDouble(feature, i);
            }
            sum += points(OGR_F_GetGeometryRef(feature));
        }
    }
    GDALClose(file);
    return sum;
}

int main(int count, char **words) {
    if (count != 3) return 2;
    GDALAllRegister();
    read_all(words[1]);
    const clock_t start = clock();
    const double sum = read_all(words[2]);
    printf("median_ms=%.3f sum=%g\n", 1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC, sum);
}
