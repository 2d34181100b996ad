#include "field/step.h"

#include <assert.h>

#include "field/stencil.h"

enum {
    JOB_CELLS = 1 << 16,    /* tens of microseconds, which repays handing a job to another thread */
    STREAM_CELLS = 1 << 22, /* two arrays of this many floats overflow a last-level cache of 32 MiB */
};

const fmi_stencil_choice *fmi_stencils(uint32_t *count) {
    static const fmi_stencil_choice all[] = {
        {"portable", fmi_stencil_portable},
#ifdef __x86_64__
        {"avx2", fmi_stencil_avx2},
        {"avx512", fmi_stencil_avx512},
#endif
    };
    *count = 1;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) *count = __builtin_cpu_supports("avx512f") ? 3 : 2;
#endif
    return all;
}

static fmi_stencil *widest_stencil(void) {
    uint32_t count;
    const fmi_stencil_choice *choices = fmi_stencils(&count);
    return choices[count - 1].run;
}

void fmi_field_step_range(const fmi_field *field, size_t begin, size_t end) {
    widest_stencil()(field, begin, end, fmi_terrain_cells(field->terrain) >= STREAM_CELLS);
}

void fmi_field_swap(fmi_field *field) {
    float *result = field->next;
    field->next = field->values;
    field->values = result;
}

typedef struct step {
    const fmi_field *fields;
    fmi_stencil *stencil;
    uint64_t cells;
    uint32_t bands; /* jobs per field */
    bool stream;
} step;

static void step_band(void *user, uint32_t job, uint32_t worker) {
    (void)worker;
    const step *self = user;
    uint64_t band = job % self->bands;
    self->stencil(&self->fields[job / self->bands], self->cells * band / self->bands,
                  self->cells * (band + 1) / self->bands, self->stream);
}

void fmi_fields_step(fmi_field *fields, uint32_t count, fmi_pool *pool) {
    if (count == 0) return;
    uint64_t cells = fmi_terrain_cells(fields->terrain), work = cells * count;
    if (work < 2 * (uint64_t)JOB_CELLS) pool = NULL;
    step self = {
        .fields = fields,
        .stencil = widest_stencil(),
        .cells = cells,
        .bands = pool ? (uint32_t)((cells + JOB_CELLS - 1) / JOB_CELLS) : 1,
        .stream = work >= STREAM_CELLS,
    };
    fmi_pool_run(pool, count * self.bands, step_band, &self);
    for (uint32_t i = 0; i < count; i++) {
        assert(fields[i].terrain == fields->terrain && !fields[i].stale);
        fmi_field_swap(&fields[i]);
    }
}
