/* A channel or rally field inside an arena: its rates, and reading it. Positions are in cells. Reads are thread-safe.
 */
#ifndef FORMIC_FIELD_FIELD_H
#define FORMIC_FIELD_FIELD_H

#include <math.h>

#include "field/limits.h"
#include "field/terrain.h"
#include "formic/field.h"

/* A total adds up runs of this many cells in double, then the runs in order. */
enum { FMI_TOTAL_RUN = 1024 };

/* Call it in both passes over the arena, then fmi_field_configure. `terrain` must not move. */
void fmi_field_layout(fmi_field *field, fmi_arena *arena, const fmi_terrain *terrain, bool rally);

/* Checks a description, and names the setting that is wrong. */
fm_status fmi_field_check(const fm_field_desc *desc, fm_error *error);

/* Checks a description and takes its rates and radius. */
fm_status fmi_field_configure(fmi_field *field, const fm_field_desc *desc, fm_error *error);

void fmi_field_clear(fmi_field *field);

/* These three answer as their fm_field_ namesakes do. Among hexagons a gradient is the slope of the plane that best
 * fits the six neighbours, for each unit of distance between centres. */
fmi_parts fmi_field_sample(const fmi_field *field, double x, double y, double z);
fmi_parts fmi_field_gradient(const fmi_field *field, double x, double y, double z);
fmi_parts fmi_field_total(const fmi_field *field);

static inline size_t fmi_field_length(const fmi_field *field) {
    return fmi_terrain_cells(field->terrain) * field->components;
}

#endif
