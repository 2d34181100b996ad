#include "backend/opencl/fields.h"

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/opencl/share_queue.h"
#include "base/error.h"
#include "field/deposit.h"

/* Each small read waits for the device, so after a few it is cheaper to take the whole field. */
enum { PROBES_PER_STEP = 4 };

typedef struct mirror {
    fmi_gpu_buffer values, next;
    double bound; /* no value is larger in size, which lets a deposit rule out overflow without reading the device */
    uint32_t probes;
    fmi_share_queue queue;
} mirror;

struct fmi_gpu_fields {
    fmi_gpu *gpu;
    fmi_field *fields;
    uint32_t count;
    pthread_mutex_t lock;
    fmi_gpu_program program;
    fmi_gpu_kernel diffuse, diffuse8, fade, deposit, sum_runs;
    fmi_gpu_buffer open, shares, sums;
    double *host_sums;
    mirror mirrors[];
};

static mirror *mirror_of(fmi_gpu_fields *set, const fmi_field *field) {
    assert(field >= set->fields && field < set->fields + set->count);
    return &set->mirrors[field - set->fields];
}

/* `stale` is a plain integer because LuaJIT cannot declare an atomic one. */
static bool is_stale(const fmi_field *field) { return __atomic_load_n(&field->stale, __ATOMIC_ACQUIRE); }
static void set_stale(fmi_field *field, bool stale) { __atomic_store_n(&field->stale, stale, __ATOMIC_RELEASE); }

static uint64_t bytes_of(const fmi_field *field) { return fmi_field_length(field) * sizeof(float); }

static size_t run_count(const fmi_terrain *terrain) {
    return (fmi_terrain_cells(terrain) + FMI_TOTAL_RUN - 1) / FMI_TOTAL_RUN;
}

static uint32_t span_of(const fmi_gpu *gpu) { return strcmp(gpu->info.type, "cpu") == 0 ? 256 : 1; }

static fm_status load_kernels(fmi_gpu_fields *set, fm_error *error) {
    fmi_gpu *gpu = set->gpu;
    /* The cut-off goes as its bits, so that neither the locale nor the device's parser can change it. */
    const union {
        float value;
        uint32_t bits;
    } cutoff = {FMI_FIELD_CUTOFF};
    char options[96];
    snprintf(options, sizeof options, "-D CUTOFF_BITS=%uu -D TOTAL_RUN=%d -D SPAN=%uu", cutoff.bits, FMI_TOTAL_RUN,
             span_of(gpu));
    fm_status status = fmi_gpu_build_embedded(gpu, "kernels/field.cl", options, &set->program, error);
    const fmi_terrain *terrain = set->fields->terrain;
    const char *diffuse = terrain->hex ? "diffuse_hexagons" : terrain->depth ? "diffuse_cubes" : "diffuse";
    if (status == FM_OK) status = fmi_gpu_find_kernel(gpu, set->program, diffuse, &set->diffuse, error);
    if (status == FM_OK) status = fmi_gpu_find_kernel(gpu, set->program, "diffuse8", &set->diffuse8, error);
    if (status == FM_OK) status = fmi_gpu_find_kernel(gpu, set->program, "fade", &set->fade, error);
    if (status == FM_OK) status = fmi_gpu_find_kernel(gpu, set->program, "deposit", &set->deposit, error);
    if (status != FM_OK || !gpu->info.has_doubles) return status;
    return fmi_gpu_find_kernel(gpu, set->program, "sum_runs", &set->sum_runs, error);
}

static fm_status reserve(fmi_gpu_fields *set, fm_error *error) {
    fmi_gpu *gpu = set->gpu;
    const char *purpose = "the fields";
    const fmi_terrain *terrain = set->fields->terrain;
    uint64_t open = terrain->rock ? fmi_terrain_cells(terrain) : 1;
    uint64_t sums = (terrain->depth ? 3 : 2) * run_count(terrain) * sizeof(double);
    uint64_t shares = FMI_SHARE_CAPACITY * sizeof(fmi_share), needed = open + sums + shares;
    for (const fmi_field *field = set->fields; field < set->fields + set->count; field++) {
        if (fmi_field_length(field) > INT32_MAX) {
            return fmi_fail(error, FM_MEMORY, "a field on an OpenCL device holds at most %d numbers, not %zu",
                            INT32_MAX, fmi_field_length(field));
        }
        needed += bytes_of(field) * (field->components == 1 ? 2 : 1);
    }
    fm_status status = fmi_gpu_check_room(gpu, needed, purpose, error);
    if (status == FM_OK) status = fmi_gpu_allocate(gpu, open, purpose, &set->open, error);
    if (status == FM_OK) status = fmi_gpu_allocate(gpu, sums, purpose, &set->sums, error);
    if (status == FM_OK) status = fmi_gpu_allocate(gpu, shares, purpose, &set->shares, error);
    for (uint32_t i = 0; i < set->count && status == FM_OK; i++) {
        uint64_t size = bytes_of(&set->fields[i]);
        status = fmi_gpu_allocate(gpu, size, purpose, &set->mirrors[i].values, error);
        if (status != FM_OK || set->fields[i].components > 1) continue;
        status = fmi_gpu_allocate(gpu, size, purpose, &set->mirrors[i].next, error);
    }
    if (status != FM_OK) return status;
    set->host_sums = malloc(sums);
    return set->host_sums ? FM_OK : fmi_fail(error, FM_MEMORY, "no memory for the totals of the fields");
}

static fm_status launch_step(fmi_gpu_fields *set, const fmi_field *field, fm_error *error) {
    const mirror *copy = mirror_of(set, field);
    if (field->components > 1) {
        const uint32_t length = (uint32_t)fmi_field_length(field);
        return FMI_GPU_LAUNCH(set->gpu, set->fade, length, 1, error, FMI_BUFFER(copy->values), FMI_WORD(length),
                              FMI_GPU_ARGUMENT(field->keep));
    }
    const fmi_terrain *terrain = field->terrain;
    const uint32_t spans = (terrain->width + span_of(set->gpu) - 1) / span_of(set->gpu);
    const fmi_gpu_kernel diffuse = field->neighbours == 8 ? set->diffuse8 : set->diffuse;
    return FMI_GPU_LAUNCH(set->gpu, diffuse, spans, fmi_terrain_rows(terrain), error, FMI_BUFFER(copy->values),
                          FMI_BUFFER(copy->next), FMI_BUFFER(set->open), FMI_WORD(terrain->rock != NULL),
                          FMI_WORD(terrain->width), FMI_WORD(terrain->height), FMI_WORD(terrain->depth),
                          FMI_WORD(terrain->wrap), FMI_GPU_ARGUMENT(field->rate), FMI_GPU_ARGUMENT(field->keep));
}

static fm_status fill(fmi_gpu_fields *set, fm_error *error) {
    const fmi_terrain *terrain = set->fields->terrain;
    fm_status status = FM_OK;
    if (terrain->rock) status = fmi_gpu_write(set->gpu, set->open, 0, terrain->open, set->open.size, error);
    for (fmi_field *field = set->fields; field < set->fields + set->count && status == FM_OK; field++) {
        assert(field->terrain == terrain && !field->stale);
        status = fmi_gpu_field_upload(set, field, error);
        /* A step whose result is ignored makes the driver find the second array now, while the CPU can take over. */
        if (status == FM_OK && field->components == 1) status = launch_step(set, field, error);
    }
    return status == FM_OK ? fmi_gpu_finish(set->gpu, error) : status;
}

fm_status fmi_gpu_fields_create(fmi_gpu *gpu, fmi_field *fields, uint32_t count, fmi_gpu_fields **out,
                                fm_error *error) {
    assert(count > 0);
    *out = NULL;
    fmi_gpu_fields *set = calloc(1, sizeof *set + count * sizeof(mirror));
    if (!set) return fmi_fail(error, FM_MEMORY, "no memory to keep %u fields on a device", count);
    set->gpu = gpu;
    set->fields = fields;
    set->count = count;
    pthread_mutex_init(&set->lock, NULL);
    fm_status status = reserve(set, error);
    if (status == FM_OK) status = load_kernels(set, error);
    if (status == FM_OK) status = fill(set, error);
    if (status != FM_OK) {
        fmi_gpu_fields_destroy(set);
        return status;
    }
    *out = set;
    return FM_OK;
}

void fmi_gpu_fields_destroy(fmi_gpu_fields *set) {
    if (!set) return;
    fmi_gpu *gpu = set->gpu;
    fmi_gpu_finish(gpu, NULL);
    for (uint32_t i = 0; i < set->count; i++) {
        if (set->fields[i].stale) fmi_field_clear(&set->fields[i]);
        set_stale(&set->fields[i], false);
        fmi_gpu_free_buffer(gpu, &set->mirrors[i].values);
        fmi_gpu_free_buffer(gpu, &set->mirrors[i].next);
    }
    fmi_gpu_free_buffer(gpu, &set->open);
    fmi_gpu_free_buffer(gpu, &set->shares);
    fmi_gpu_free_buffer(gpu, &set->sums);
    fmi_gpu_free_kernel(gpu, &set->diffuse);
    fmi_gpu_free_kernel(gpu, &set->diffuse8);
    fmi_gpu_free_kernel(gpu, &set->fade);
    fmi_gpu_free_kernel(gpu, &set->deposit);
    fmi_gpu_free_kernel(gpu, &set->sum_runs);
    fmi_gpu_free_program(gpu, &set->program);
    pthread_mutex_destroy(&set->lock);
    free(set->host_sums);
    free(set);
}

static double largest_size(const fmi_field *field) {
    float largest = 0;
    for (size_t i = 0, length = fmi_field_length(field); i < length; i++) {
        if (fabsf(field->values[i]) > largest) largest = fabsf(field->values[i]);
    }
    return largest;
}

fm_status fmi_gpu_field_upload(fmi_gpu_fields *set, fmi_field *field, fm_error *error) {
    mirror *copy = mirror_of(set, field);
    fmi_share_queue_clear(&copy->queue);
    copy->bound = largest_size(field);
    set_stale(field, false);
    return fmi_gpu_write(set->gpu, copy->values, 0, field->values, bytes_of(field), error);
}

static fm_status send_shares(fmi_gpu_fields *set, mirror *copy, fm_error *error) {
    uint32_t count = copy->queue.count;
    if (count == 0) return FM_OK;
    fm_status status = fmi_gpu_write(set->gpu, set->shares, 0, copy->queue.shares, count * sizeof(fmi_share), error);
    fmi_share_queue_clear(&copy->queue);
    if (status != FM_OK) return status;
    return FMI_GPU_LAUNCH(set->gpu, set->deposit, count, 1, error, FMI_BUFFER(copy->values), FMI_BUFFER(set->shares),
                          FMI_WORD(count));
}

fm_status fmi_gpu_field_flush(fmi_gpu_fields *set, uint32_t number, fm_error *error) {
    return send_shares(set, &set->mirrors[number], error);
}

fmi_gpu_buffer fmi_gpu_field_buffer(const fmi_gpu_fields *set, uint32_t number) { return set->mirrors[number].values; }

void fmi_gpu_field_changed(fmi_gpu_fields *set, uint32_t number) {
    set->mirrors[number].bound = FMI_FIELD_LIMIT;
    set_stale(&set->fields[number], true);
}

fm_status fmi_gpu_fields_step(fmi_gpu_fields *set, fm_error *error) {
    /* Sending waits for the queue, so all of it comes before the first step is started. */
    fm_status status = FM_OK;
    for (uint32_t i = 0; i < set->count && status == FM_OK; i++) status = send_shares(set, &set->mirrors[i], error);
    for (uint32_t i = 0; i < set->count && status == FM_OK; i++) {
        fmi_field *field = &set->fields[i];
        mirror *copy = &set->mirrors[i];
        status = launch_step(set, field, error);
        if (field->components == 1) {
            fmi_gpu_buffer result = copy->next;
            copy->next = copy->values;
            copy->values = result;
        }
        copy->bound *= field->keep * (1 + 0x1p-19); /* an average, but for a few roundings */
        copy->probes = 0;
        set_stale(field, true);
    }
    return status;
}

/* This and the next three need the lock. */
static fm_status download(fmi_gpu_fields *set, fmi_field *field, fm_error *error) {
    if (!is_stale(field)) return FM_OK;
    mirror *copy = mirror_of(set, field);
    fm_status status = send_shares(set, copy, error);
    if (status == FM_OK) status = fmi_gpu_read(set->gpu, copy->values, 0, field->values, bytes_of(field), error);
    if (status == FM_OK) set_stale(field, false);
    return status;
}

static fm_status download_cell(fmi_gpu_fields *set, fmi_field *field, size_t cell, fm_error *error) {
    size_t index = cell * field->components;
    return fmi_gpu_read(set->gpu, mirror_of(set, field)->values, index * sizeof(float), field->values + index,
                        field->components * sizeof(float), error);
}

static fm_status download_near(fmi_gpu_fields *set, fmi_field *field, double x, double y, double z,
                               bool with_neighbours, fm_error *error) {
    const fmi_terrain *terrain = field->terrain;
    mirror *copy = mirror_of(set, field);
    fmi_field_spot spot;
    if (!is_stale(field) || !fmi_terrain_locate(terrain, x, y, z, &spot)) return FM_OK;
    if (copy->probes++ >= PROBES_PER_STEP) return download(set, field, error);
    size_t cells[1 + FMI_MOST_SIDES] = {fmi_terrain_cell(terrain, spot)};
    const int count = 1 + (with_neighbours ? fmi_terrain_sides(terrain, spot, cells + 1) : 0);
    fm_status status = send_shares(set, copy, error);
    for (int i = 0; i < count && status == FM_OK; i++) status = download_cell(set, field, cells[i], error);
    return status;
}

static fm_status total_on_device(fmi_gpu_fields *set, const fmi_field *field, fmi_parts *total, fm_error *error) {
    mirror *copy = mirror_of(set, field);
    uint32_t cells = (uint32_t)fmi_terrain_cells(field->terrain);
    uint32_t runs = (uint32_t)run_count(field->terrain), components = field->components, count = runs * components;
    fm_status status = send_shares(set, copy, error);
    if (status != FM_OK) return status;
    status = FMI_GPU_LAUNCH(set->gpu, set->sum_runs, runs, components, error, FMI_BUFFER(copy->values),
                            FMI_BUFFER(set->sums), FMI_WORD(cells), FMI_WORD(components), FMI_WORD(runs));
    if (status == FM_OK) status = fmi_gpu_read(set->gpu, set->sums, 0, set->host_sums, count * sizeof(double), error);
    *total = (fmi_parts){0};
    for (uint32_t i = 0; i < count && status == FM_OK; i += components) {
        total->x += set->host_sums[i];
        if (components > 1) total->y += set->host_sums[i + 1];
        if (components > 2) total->z += set->host_sums[i + 2];
    }
    return status;
}

fm_status fmi_gpu_field_fetch(fmi_gpu_fields *set, fmi_field *field, fm_error *error) {
    if (!is_stale(field)) return FM_OK;
    pthread_mutex_lock(&set->lock);
    fm_status status = download(set, field, error);
    pthread_mutex_unlock(&set->lock);
    return status;
}

fm_status fmi_gpu_field_probe(fmi_gpu_fields *set, fmi_field *field, double x, double y, double z, fmi_parts *sample,
                              fmi_parts *gradient, fm_error *error) {
    bool stale = is_stale(field);
    if (stale) pthread_mutex_lock(&set->lock);
    fm_status status = stale ? download_near(set, field, x, y, z, gradient != NULL, error) : FM_OK;
    if (sample) *sample = fmi_field_sample(field, x, y, z);
    if (gradient) *gradient = fmi_field_gradient(field, x, y, z);
    if (stale) pthread_mutex_unlock(&set->lock);
    return status;
}

fm_status fmi_gpu_field_total(fmi_gpu_fields *set, fmi_field *field, fmi_parts *total, fm_error *error) {
    if (is_stale(field) && set->sum_runs.handle) {
        pthread_mutex_lock(&set->lock);
        fm_status status = total_on_device(set, field, total, error);
        pthread_mutex_unlock(&set->lock);
        return status;
    }
    fm_status status = fmi_gpu_field_fetch(set, field, error);
    *total = status == FM_OK ? fmi_field_total(field) : (fmi_parts){0};
    return status;
}

typedef struct depositing {
    fmi_gpu_fields *set;
    mirror *copy;
    float *host_values; /* NULL if the host's copy needs no change */
    fm_status status;
    fm_error *error;
} depositing;

static void queue_share(void *user, size_t index, float share) {
    depositing *self = user;
    if (share == 0 || self->status != FM_OK) return;
    if (self->copy->queue.count == FMI_SHARE_CAPACITY) self->status = send_shares(self->set, self->copy, self->error);
    fmi_share_queue_push(&self->copy->queue, (uint32_t)index, share);
    if (self->host_values) self->host_values[index] = fmi_field_cut(self->host_values[index] + share);
}

fm_status fmi_gpu_field_deposit(fmi_gpu_fields *set, fmi_field *field, const fmi_dose *deposit, bool *landed,
                                fm_error *error) {
    *landed = false;
    fm_status status = fmi_deposit_check(field, deposit, error);
    if (status != FM_OK) return status;
    mirror *copy = mirror_of(set, field);
    depositing task = {set, copy, field->stale ? NULL : field->values, FM_OK, error};
    /* Rounding can double what an addition changes; the rest of the factor covers the rounding of the share. */
    double growth = 0;
    for (uint32_t i = 0; i < field->components; i++) growth += 3 * fabs(deposit->amounts[i]);
    if (copy->bound + growth > FMI_FIELD_LIMIT / 2) {
        /* Only the values can tell whether this overflows, so the host decides and the device follows. */
        bool was_stale = field->stale;
        status = fmi_gpu_field_fetch(set, field, error);
        if (status == FM_OK && was_stale) copy->bound = largest_size(field);
        if (status == FM_OK) status = fmi_field_deposit(field, deposit, landed, error);
        if (!*landed) return status;
        task.host_values = NULL;
    }
    *landed = fmi_deposit_shares(field, deposit, queue_share, &task);
    if (*landed) copy->bound += growth;
    return task.status;
}
