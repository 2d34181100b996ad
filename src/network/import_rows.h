/* Reads the rows of a plan: see imports.h. */
#ifndef FORMIC_NETWORK_IMPORT_ROWS_H
#define FORMIC_NETWORK_IMPORT_ROWS_H

#include "network/imports.h"
#include "world/internal.h"

typedef struct fmi_import {
    fm_context *context;
    const char *plan, *name;
} fmi_import;

static inline const void *fmi_import_part(fmi_import import, uint32_t offset) {
    return offset ? import.plan + offset : NULL;
}

/* Puts the source's name and a row's line in front of the error that has been raised, and gives FMI_ERROR. */
int32_t fmi_import_blame(fmi_import import, const fmi_import_rows *rows, uint32_t row);

/* Room for fmi_import_take to build arrays in, for the caller to free; or NULL, with an error. */
char *fmi_import_arrays(fmi_import import, const fmi_table *table);

/* Leaves the fields of a row in context->values. */
void fmi_import_take(fmi_import import, const fmi_import_rows *rows, uint32_t row, const fmi_table *table,
                     char *arrays);

/* Gives how many, or FMI_ERROR. */
int32_t fmi_import_spawn(fmi_import import, const fmi_import_rows *rows, fmi_kind *kind);

#endif
