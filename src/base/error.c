#include "base/error.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#undef fmi_fail
fm_status fmi_fail(fm_error *error, fm_status status, const char *format, ...) {
    if (!error) return status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
    return status;
}

fm_status fmi_write_status(int32_t failure, const char *path, fm_error *error) {
    return failure ? fmi_fail(error, FM_IO, "cannot write %s: %s", path, strerror(failure)) : FM_OK;
}

fmi_size_text fmi_format_size(double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    int unit = 0;
    for (; bytes >= 1024 && unit < 6; unit++) bytes /= 1024;
    fmi_size_text size;
    snprintf(size.text, sizeof size.text, "%.*f %s", unit ? 1 : 0, bytes, units[unit]);
    return size;
}

fmi_number_text fmi_format_number(double value) {
    if (isnan(value)) return (fmi_number_text){"nan"};
    fmi_number_text number;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(number.text, sizeof number.text, "%.*g", digits, value);
        if (strtod(number.text, NULL) == value) break;
    }
    return number;
}

fmi_extent_text fmi_format_extent(double width, double height, double depth) {
    fmi_extent_text extent;
    const int length = snprintf(extent.text, sizeof extent.text, "%.0f by %.0f", width, height);
    if (depth) snprintf(extent.text + length, sizeof extent.text - (size_t)length, " by %.0f", depth);
    return extent;
}

fmi_point_text fmi_format_point(double x, double y, double z, bool deep) {
    fmi_point_text point;
    snprintf(point.text, sizeof point.text, "%s, %s%s%s", FMI_SHOWN(x), FMI_SHOWN(y), deep ? ", " : "",
             deep ? FMI_SHOWN(z) : "");
    return point;
}
