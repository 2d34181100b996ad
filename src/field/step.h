/* Advancing fields by a tick: channels diffuse and evaporate, rally fields fade. */
#ifndef FORMIC_FIELD_STEP_H
#define FORMIC_FIELD_STEP_H

#include "base/pool.h"
#include "field/field.h"

/* Steps an array of fields that share a terrain. With a NULL pool, or little to do, it all runs on the caller. */
void fmi_fields_step(fmi_field *fields, uint32_t count, fmi_pool *pool);

/* Part of a step: cells `begin` up to `end`. Once every cell is done, fmi_field_swap shows the result. */
void fmi_field_step_range(const fmi_field *field, size_t begin, size_t end);
void fmi_field_swap(fmi_field *field);

#endif
