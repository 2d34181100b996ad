/* One step over a range of cells, built once for each instruction set. All give the same bits. */
#ifndef FORMIC_FIELD_STENCIL_H
#define FORMIC_FIELD_STENCIL_H

#include "field/field.h"

/* Reads `values` and writes cells `begin` up to `end` of `next`. With `stream`, writes may bypass the cache. */
typedef void fmi_stencil(const fmi_field *field, size_t begin, size_t end, bool stream);

fmi_stencil fmi_stencil_portable;
#ifdef __x86_64__
fmi_stencil fmi_stencil_avx2, fmi_stencil_avx512;
#endif

typedef struct fmi_stencil_choice {
    const char *name;
    fmi_stencil *run;
} fmi_stencil_choice;

/* The stencils this processor can run, the widest last. */
const fmi_stencil_choice *fmi_stencils(uint32_t *count);

#endif
