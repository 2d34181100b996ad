#include "gpu/world_device.h"

#include <stdlib.h>

#include "base/error.h"
#include "gpu/fields.h"

typedef struct attached {
    fmi_remote remote;
    fmi_gpu *gpu;
    fmi_gpu_fields *fields;
} attached;

static fmi_gpu_fields *fields_of(const fm_world *world) { return ((const attached *)world->remote)->fields; }

static fm_status step(const fm_world *world, fm_error *error) {
    fm_status status = fmi_gpu_fields_step(fields_of(world), error);
    /* A profile should charge the time to this layer, not to whichever next waits for the device. */
    return !status && world->profiling ? fmi_gpu_finish(((const attached *)world->remote)->gpu, error) : status;
}

static fm_status deposit(const fm_world *world, fmi_field *field, const fm_deposit *what, bool *landed,
                         fm_error *error) {
    return fmi_gpu_field_deposit(fields_of(world), field, what, landed, error);
}

static fm_status probe(const fm_world *world, fmi_field *field, double x, double y, fm_vector *sample,
                       fm_vector *gradient, fm_error *error) {
    return fmi_gpu_field_probe(fields_of(world), field, x, y, sample, gradient, error);
}

static fm_status total(const fm_world *world, fmi_field *field, fm_vector *out, fm_error *error) {
    return fmi_gpu_field_total(fields_of(world), field, out, error);
}

static fm_status fetch(const fm_world *world, fmi_field *field, fm_error *error) {
    return fmi_gpu_field_fetch(fields_of(world), field, error);
}

static fm_status upload(const fm_world *world, fmi_field *field, fm_error *error) {
    return fmi_gpu_field_upload(fields_of(world), field, error);
}

static void destroy(fmi_remote *remote) {
    attached *a = (attached *)remote;
    fmi_gpu_fields_destroy(a->fields);
    fmi_gpu_close(a->gpu);
    free(a);
}

fm_status fmi_world_use_device(fm_world *world, const char *choice, fm_error *error) {
    attached *a = calloc(1, sizeof *a);
    if (!a) return fmi_fail(error, FM_MEMORY, "no memory to open a device");
    a->remote = (fmi_remote){step, deposit, probe, total, fetch, upload, destroy};
    fm_status status = fmi_gpu_open(choice, &a->gpu, error);
    if (!status && world->field_count) {
        status = fmi_gpu_fields_create(a->gpu, world->fields, world->field_count, &a->fields, error);
    }
    if (status || !world->field_count) {
        destroy(&a->remote);
        return status;
    }
    world->remote = &a->remote;
    return FM_OK;
}

const fmi_device_info *fmi_world_device(const fm_world *world, uint64_t *bytes_up, uint64_t *bytes_down) {
    const fmi_gpu *gpu = ((const attached *)world->remote)->gpu;
    *bytes_up = gpu->bytes_up;
    *bytes_down = gpu->bytes_down;
    return &gpu->info;
}
