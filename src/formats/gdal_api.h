/* The part of GDAL's C API that formic calls from C. It is declared here, so that formic builds without GDAL. */
#ifndef FORMIC_FORMATS_GDAL_API_H
#define FORMIC_FORMATS_GDAL_API_H

#include <stddef.h>
#include <stdint.h>

enum { CE_None = 0, CE_Warning = 2, CE_Failure = 3 };
enum { GDAL_OF_RASTER = 0x02, GDAL_OF_VECTOR = 0x04, GDAL_OF_VERBOSE_ERROR = 0x40, GDAL_OF_INTERNAL = 0x80 };
enum { GDT_Byte = 1, GDT_UInt16, GDT_Int16, GDT_UInt32, GDT_Int32, GDT_Float32, GDT_Float64 };
enum { GDT_UInt64 = 12, GDT_Int64, GDT_Int8 };
enum { GF_Read = 0, GCI_AlphaBand = 6, GMF_ALL_VALID = 0x01, GMF_NODATA = 0x08 };
enum { OFTInteger = 0, OFTReal = 2, OFTString = 4, OFTDate = 9, OFTTime, OFTDateTime, OFTInteger64, OFSTBoolean = 1 };
enum { wkbPoint = 1, wkbLineString, wkbPolygon, wkbCircularString = 8, wkbCompoundCurve, wkbCurvePolygon };
enum { wkbTriangle = 17 };

typedef const char *const *fmi_words; /* the last is NULL */

/* clang-format off */
#define FMI_GDAL_FUNCTIONS(X) \
    X(void *, CPLCalloc, (size_t, size_t)) \
    X(void *, CPLGetErrorHandlerUserData, (void)) \
    X(char **, CPLGetThreadLocalConfigOptions, (void)) \
    X(int, CPLHTTPPopFetchCallback, (void)) \
    X(int, CPLHTTPPushFetchCallback, \
      (void *(*)(const char *, fmi_words, void *, void *, void *, void *, void *), void *)) \
    X(int, CPLIsUTF8, (const char *, int)) \
    X(void, CPLPopErrorHandler, (void)) \
    X(void, CPLPushErrorHandlerEx, (void (*)(int, int, const char *), void *)) \
    X(char *, CPLRecode, (const char *, const char *, const char *)) \
    X(void, CPLSetThreadLocalConfigOption, (const char *, const char *)) \
    X(void, CPLSetThreadLocalConfigOptions, (char **)) \
    X(void, CSLDestroy, (char **)) \
    X(void, GDALAllRegister, (void)) \
    X(void, GDALClose, (void *)) \
    X(void *, GDALDatasetGetLayer, (void *, int)) \
    X(int, GDALDatasetGetLayerCount, (void *)) \
    X(void *, GDALDatasetGetNextFeature, (void *, void **, double *, void *, void *)) \
    X(int, GDALDataTypeIsComplex, (int)) \
    X(int, GDALFlushRasterCache, (void *)) \
    X(void, GDALGetBlockSize, (void *, int *, int *)) \
    X(int, GDALGetDataTypeSizeBytes, (int)) \
    X(const char *, GDALGetDescription, (void *)) \
    X(void *, GDALGetDriverByName, (const char *)) \
    X(int, GDALGetGeoTransform, (void *, double *)) \
    X(void *, GDALGetMaskBand, (void *)) \
    X(int, GDALGetMaskFlags, (void *)) \
    X(char **, GDALGetMetadata, (void *, const char *)) \
    X(const char *, GDALGetMetadataItem, (void *, const char *, const char *)) \
    X(void *, GDALGetRasterBand, (void *, int)) \
    X(int, GDALGetRasterColorInterpretation, (void *)) \
    X(int, GDALGetRasterCount, (void *)) \
    X(int, GDALGetRasterDataType, (void *)) \
    X(double, GDALGetRasterNoDataValue, (void *, int *)) \
    X(double, GDALGetRasterOffset, (void *, int *)) \
    X(double, GDALGetRasterScale, (void *, int *)) \
    X(int, GDALGetRasterXSize, (void *)) \
    X(int, GDALGetRasterYSize, (void *)) \
    X(void *, GDALGetSpatialRef, (void *)) \
    X(void *, GDALOpenEx, (const char *, unsigned, fmi_words, fmi_words, fmi_words)) \
    X(int, GDALRasterIO, (void *, int, int, int, int, int, void *, int, int, int, int, int)) \
    X(void, OGR_F_Destroy, (void *)) \
    X(int64_t, OGR_F_GetFID, (void *)) \
    X(int, OGR_F_GetFieldAsDateTimeEx, (void *, int, int *, int *, int *, int *, int *, float *, int *)) \
    X(double, OGR_F_GetFieldAsDouble, (void *, int)) \
    X(int64_t, OGR_F_GetFieldAsInteger64, (void *, int)) \
    X(const char *, OGR_F_GetFieldAsString, (void *, int)) \
    X(void *, OGR_F_GetGeometryRef, (void *)) \
    X(int, OGR_F_IsFieldSetAndNotNull, (void *, int)) \
    X(int, OGR_FD_GetFieldCount, (void *)) \
    X(void *, OGR_FD_GetFieldDefn, (void *, int)) \
    X(const char *, OGR_Fld_GetNameRef, (void *)) \
    X(int, OGR_Fld_GetSubType, (void *)) \
    X(int, OGR_Fld_GetType, (void *)) \
    X(void, OGR_G_DestroyGeometry, (void *)) \
    X(int, OGR_G_GetGeometryCount, (void *)) \
    X(void *, OGR_G_GetGeometryRef, (void *, int)) \
    X(unsigned, OGR_G_GetGeometryType, (void *)) \
    X(void *, OGR_G_GetLinearGeometry, (void *, double, char **)) \
    X(int, OGR_G_GetPointCount, (void *)) \
    X(int, OGR_G_GetPoints, (void *, void *, int, void *, int, void *, int)) \
    X(int, OGR_G_IsEmpty, (void *)) \
    X(int64_t, OGR_L_GetFeatureCount, (void *, int)) \
    X(const char *, OGR_L_GetFIDColumn, (void *)) \
    X(void *, OGR_L_GetLayerDefn, (void *)) \
    X(const char *, OGR_L_GetName, (void *)) \
    X(void *, OGR_L_GetNextFeature, (void *)) \
    X(void *, OGR_L_GetSpatialRef, (void *)) \
    X(int, OSRExportToWktEx, (void *, char **, fmi_words)) \
    X(const char *, OSRGetName, (void *)) \
    X(int, OSRGetPROJEnableNetwork, (void)) \
    X(int, OSRIsLocal, (void *)) \
    X(void, OSRSetPROJEnableNetwork, (int)) \
    X(void, VSIFree, (void *))
/* clang-format on */

#define FMI_GDAL_MEMBER(result, name, parameters) result(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */

typedef struct fmi_gdal_api {
    FMI_GDAL_FUNCTIONS(FMI_GDAL_MEMBER)
} fmi_gdal_api;

/* To be called only between fmi_gdal_enter and fmi_gdal_leave, or within fmi_gdal_run. */
extern fmi_gdal_api fmi_gdal;

#endif
