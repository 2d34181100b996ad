#ifndef FORMIC_BASE_ERROR_H
#define FORMIC_BASE_ERROR_H

#include <stdbool.h>
#include <stdint.h>

#include "formic/status.h"

/* Fills in `error`, which may be NULL, and returns `status`. */
fm_status fmi_fail(fm_error *error, fm_status status, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* The analyser sees one file at a time, and would take a failure for success. */
#ifdef __clang_analyzer__
#define fmi_fail(error, status, ...) (fmi_fail(error, status, __VA_ARGS__), (fm_status)(status))
#endif

/* The status of a write that ended with an `errno`, which may be 0. */
fm_status fmi_write_status(int32_t failure, const char *path, fm_error *error);

typedef struct fmi_size_text {
    char text[32];
} fmi_size_text;

/* A size for people to read, such as "1.5 GiB". */
fmi_size_text fmi_format_size(double bytes);

typedef struct fmi_number_text {
    char text[32];
} fmi_number_text;

/* A number for a message: it reads back exactly, so 28.999999999999996 never shows as 29. */
fmi_number_text fmi_format_number(double value);

typedef struct fmi_extent_text {
    char text[80];
} fmi_extent_text;

/* Such as "30 by 20", or with a depth that is not 0, "30 by 20 by 10". */
fmi_extent_text fmi_format_extent(double width, double height, double depth);

typedef struct fmi_point_text {
    char text[100];
} fmi_point_text;

/* Such as "1.5, 2", and then z if it is `deep`. */
fmi_point_text fmi_format_point(double x, double y, double z, bool deep);

#define FMI_SHOWN(value) (fmi_format_number(value).text)

#endif
