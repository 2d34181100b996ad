/* Where a callback failed and in whose turn, and how an entity or a cell is shown. Also read as FFI declarations. */
#ifndef FORMIC_WORLD_FAILURE_H
#define FORMIC_WORLD_FAILURE_H

#include "world/layout.h"

/* The entity whose turn it is, or the source of the action being applied. A cell has no kind, and nobody has no slot.
 */
fm_entity fmi_whose_turn(const fm_context *context);

/* Adds callers to a context's trace. The first call after a failure also says whose turn it was. */
void fmi_trace_add(fm_context *context, fm_entity subject, const char *places);

/* A row as a Lua constructor would spell it: `wolf { id = 7, x = 3, y = 4, energy = 9 }`. A long one ends with "...".
 */
typedef struct fmi_row_text {
    char text[4096];
} fmi_row_text;

/* Others see no memory, and in a parallel layer they see the fields as they were before it. Empty for nobody. */
fmi_row_text fmi_show_subject(const fm_world *world, fm_entity subject, bool to_others);

/* The event whose handler has failed: `"leave" at time 2.5, for customer { id = 7 }`. Empty if none has. */
fmi_row_text fmi_show_event(const fm_world *world);

/* Without `values`, it shows the table's first row. */
fmi_row_text fmi_show_row(const char *name, const fmi_table *table, const double *values);

#endif
