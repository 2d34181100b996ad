/* GDAL, which is loaded at its first use and kept off the network. Also read as FFI declarations. */
#ifndef FORMIC_FORMATS_GDAL_H
#define FORMIC_FORMATS_GDAL_H

#include <stdbool.h>

#include "formic/status.h"

/* A thread's stay in GDAL. All that it changes there is put back at the end, for a host program that uses GDAL too. */
typedef struct fmi_gdal_scope {
    char failure[512]; /* the first that GDAL reported, or "" */
    char **former_settings;
} fmi_gdal_scope;

/* Until the scope is left, GDAL prints nothing, fetches no address, and gets no grids for PROJ. That is enough for work
 * on coordinates and on datasets that formic makes itself. */
fm_status fmi_gdal_enter(fmi_gdal_scope *scope, fm_error *error);
void fmi_gdal_leave(fmi_gdal_scope *scope);

/* For work on a user's file, whose content may name anything: it runs in a scope, on a thread that the system denies
 * sockets. */
typedef fm_status fmi_gdal_work(void *context, fmi_gdal_scope *scope, fm_error *error);
fm_status fmi_gdal_run(fmi_gdal_work *work, void *context, fm_error *error);

/* A function of GDAL, or of PROJ, which it brings. NULL if there is none. Only within a scope. */
void *fmi_gdal_symbol(const char *name);

#endif
