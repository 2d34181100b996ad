/* Finds the pairs of boxes that meet, by a tree that is halved at the median and joined with itself. */
#ifndef FORMIC_FORMATS_BOX_TREE_H
#define FORMIC_FORMATS_BOX_TREE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct fmi_box {
    double low[2], high[2];
    uint32_t owner;
    uint32_t first, count; /* the caller's */
} fmi_box;

typedef void fmi_box_visit(void *context, const fmi_box *a, const fmi_box *b);

/* Visits each pair with two owners once, and reorders the boxes. False if memory ran out. */
bool fmi_boxes_meet(fmi_box *boxes, uint32_t count, fmi_box_visit *visit, void *context);

#endif
