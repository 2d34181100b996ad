#include "formats/enclaves.h"

#include <math.h>
#include <stdlib.h>

static int by_shell_and_height(const void *a, const void *b) {
    const fmi_enclave *first = a, *second = b;
    if (first->shell != second->shell) return first->shell < second->shell ? -1 : 1;
    return (first->y > second->y) - (first->y < second->y);
}

/* Flips those whose ray to the east crosses the side. */
static void cross(const double *side, fmi_enclave *points, size_t count) {
    const double low = fmin(side[1], side[3]), high = fmax(side[1], side[3]);
    size_t first = 0;
    for (size_t stop = count; first < stop;) {
        const size_t middle = (first + stop) / 2;
        if (points[middle].y < low) {
            first = middle + 1;
        } else {
            stop = middle;
        }
    }
    for (fmi_enclave *p = points + first; p < points + count && p->y < high; p++) {
        const double turn = (side[0] - p->x) * (side[3] - p->y) - (side[2] - p->x) * (side[1] - p->y);
        p->inside ^= (turn > 0) == (side[3] > side[1]);
    }
}

void fmi_enclaves_test(const fmi_shapes *shapes, fmi_enclave *all, size_t count) {
    if (count) qsort(all, count, sizeof *all, by_shell_and_height);
    const uint32_t parts = shapes->first_part[shapes->count];
    for (size_t first = 0, stop = 0; first < count; first = stop) {
        uint32_t ring = all[first].shell;
        while (stop < count && all[stop].shell == ring) stop++;
        do {
            for (size_t point = shapes->first_point[ring]; point + 1 < shapes->first_point[ring + 1]; point++) {
                cross(shapes->xy + 2 * point, all + first, stop - first);
            }
        } while (++ring < parts && shapes->roles[ring] == FMI_PART_HOLE);
    }
}
