/* Tells for many points at once whether each is inside a polygon, as of the islands in a sea. */
#ifndef FORMIC_FORMATS_ENCLAVES_H
#define FORMIC_FORMATS_ENCLAVES_H

#include <stddef.h>

#include "space/shapes.h"

typedef struct fmi_enclave {
    double x, y;
    uint64_t key;   /* the caller's */
    uint32_t shell; /* a part */
    bool inside;    /* false at first */
} fmi_enclave;

/* Sets `inside` for those within their shell and in none of its holes, and reorders them. None is on a border. */
void fmi_enclaves_test(const fmi_shapes *shapes, fmi_enclave *all, size_t count);

#endif
