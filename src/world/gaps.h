/* Where the rasters that were pasted into a cell field or a channel had no data, and where they lay, for the files that
 * are written from it. No tick depends on this, so it is saved but not hashed. Also read as FFI declarations. */
#ifndef FORMIC_WORLD_GAPS_H
#define FORMIC_WORLD_GAPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Some raster had no data for the cell; some raster had. */
enum { FMI_GAP_MARK = 1, FMI_DATA_MARK = 2 };

typedef struct fmi_gaps {
    struct fmi_gaps *next;
    const char *layer; /* its name */
    uint8_t *marks;    /* two bits for each cell, from the low end of a byte */
    char *place;       /* on the map, as runtime/pasted.lua spells it; or NULL */
} fmi_gaps;

size_t fmi_gaps_size(uint32_t cells); /* of `marks` */

/* Finds a layer's in a list, or adds them. `layer` must outlive them. NULL if there is no memory. */
fmi_gaps *fmi_gaps_of(fmi_gaps **list, const char *layer, uint32_t cells);
bool fmi_gaps_place(fmi_gaps *gaps, const char *place); /* false if there is no memory */
void fmi_gaps_free(fmi_gaps *list);

/* `values` are those of a layer's cells from `first` on. A gap that is still zero becomes NaN. Gives whether any did.
 */
bool fmi_gaps_blank(const fmi_gaps *list, const char *layer, uint32_t first, uint32_t count, double *values);

#endif
