/* A shared block that grows at its end. Also read as FFI declarations. */
#ifndef FORMIC_FORMATS_GROWING_H
#define FORMIC_FORMATS_GROWING_H

#include <stdbool.h>
#include <stddef.h>

/* It begins as zeros. It remembers if memory has run out, so one look at `failed` will do for many steps. */
typedef struct fmi_growing {
    char *data;
    size_t size, ready, room; /* the bytes in use, those that have pages, and all */
    bool failed;
} fmi_growing;

void *fmi_growing_extend(fmi_growing *block, size_t size); /* gives the new bytes, or NULL */
void fmi_growing_append(fmi_growing *block, const void *bytes, size_t size);

/* The block, cut to its size, which the caller now holds. NULL if memory ran out. */
void *fmi_growing_take(fmi_growing *block);
void fmi_growing_free(fmi_growing *block);

#endif
