/* Files built into the library by fm_embed() in CMakeLists.txt. A table of them ends with a NULL name. */
#ifndef FORMIC_BASE_EMBEDDED_H
#define FORMIC_BASE_EMBEDDED_H

#include <stddef.h>
#include <string.h>

typedef struct fmi_embedded {
    const char *name; /* its path in the source tree */
    const char *text; /* followed by a NUL */
    size_t size;
} fmi_embedded;

static inline const fmi_embedded *fmi_embedded_find(const fmi_embedded *table, const char *name) {
    for (; table->name; table++) {
        if (strcmp(table->name, name) == 0) return table;
    }
    return NULL;
}

#endif
