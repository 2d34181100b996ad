/* Keeps an array of fields on a device, and moves only what the CPU reads or writes.
 *
 * A step sets each field's `stale`; the host's `values` may then be read only after a fetch. Deposits cross as a list
 * of shares, and totals as one sum per run of cells. Rates and radii are read from the fields at each use.
 *
 * fmi_gpu_field_fetch, _probe and _total may run on many threads at once; the other calls run alone. After a
 * failure of the device itself, a field's values are lost until fmi_gpu_field_upload. */
#ifndef FORMIC_OPENCL_FIELDS_H
#define FORMIC_OPENCL_FIELDS_H

#include "backend/opencl/device.h"
#include "field/field.h"

typedef struct fmi_gpu_fields fmi_gpu_fields;

/* Builds the kernels, reserves all the memory needed and copies up the fields, of which there is at least one, and
 * their shared terrain, whose rock must not change afterwards. On failure *out is NULL and the fields are as they were.
 */
fm_status fmi_gpu_fields_create(fmi_gpu *gpu, fmi_field *fields, uint32_t count, fmi_gpu_fields **out, fm_error *error);

/* Fetch first whatever is still wanted: a stale field is cleared. `set` may be NULL. */
void fmi_gpu_fields_destroy(fmi_gpu_fields *set);

/* As fmi_fields_step, for all the fields. It does not wait for the device. */
fm_status fmi_gpu_fields_step(fmi_gpu_fields *set, fm_error *error);

/* As fmi_field_deposit. A field that was current stays current. */
fm_status fmi_gpu_field_deposit(fmi_gpu_fields *set, fmi_field *field, const fmi_dose *deposit, bool *landed,
                                fm_error *error);

/* Makes the host's `values` current. If they are, it costs one load. */
fm_status fmi_gpu_field_fetch(fmi_gpu_fields *set, fmi_field *field, fm_error *error);

/* Samples and takes the gradient at one position, either of which may be NULL. The first few calls after a step move
 * only the cells they need; later ones fetch the field. */
fm_status fmi_gpu_field_probe(fmi_gpu_fields *set, fmi_field *field, double x, double y, double z, fmi_parts *sample,
                              fmi_parts *gradient, fm_error *error);

/* As fmi_field_total. On a device without doubles it fetches the field. */
fm_status fmi_gpu_field_total(fmi_gpu_fields *set, fmi_field *field, fmi_parts *total, fm_error *error);

/* Replaces the device's values with the host's, after those were cleared, loaded or written directly. */
fm_status fmi_gpu_field_upload(fmi_gpu_fields *set, fmi_field *field, fm_error *error);

/* For other kernels, by a field's number. Flush before they use its buffer, and say so once they have written it. */
fm_status fmi_gpu_field_flush(fmi_gpu_fields *set, uint32_t number, fm_error *error);
fmi_gpu_buffer fmi_gpu_field_buffer(const fmi_gpu_fields *set, uint32_t number);
void fmi_gpu_field_changed(fmi_gpu_fields *set, uint32_t number);

#endif
