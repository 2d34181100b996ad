/* How a space and the structures over it lie in memory. Also read as FFI declarations. */
#ifndef FORMIC_SPACE_LAYOUT_H
#define FORMIC_SPACE_LAYOUT_H

#include "formic/world.h"

typedef enum fmi_cell_shape { FMI_SQUARES, FMI_HEXAGONS } fmi_cell_shape;

typedef struct fmi_space {
    int32_t width, height;
    uint32_t cells;
    uint8_t wrap;
    uint8_t absent; /* the model has none, and its entities stand in one cell that is never shown */
    uint8_t shape;  /* an fmi_cell_shape */
    int32_t depth;  /* 0 if it has no third axis */
} fmi_space;

enum { FMI_DEAD = 1 };

/* Positions, by slot. Searches pass over those whose flags have FMI_DEAD. */
typedef struct fmi_points {
    const void *x, *y; /* double if continuous, else int32_t */
    const uint8_t *flags;
    uint8_t continuous;
    const void *z; /* NULL without a depth */
} fmi_points;

typedef struct fmi_entries {
    double *x, *y;
    uint32_t *slot;
    double *z; /* NULL without a depth */
} fmi_entries;

/* Scratch for building an index, which several may share. */
typedef struct fmi_sort_room {
    void *spare; /* a point, its slot and its bin, for each slot */
    uint32_t *histograms;
} fmi_sort_room;

/* Points sorted by bin, then by slot: see index.c. */
typedef struct fmi_index {
    fmi_entries entries;
    uint32_t *start; /* bin b holds entries start[b] to start[b + 1] - 1 */
    double scale;    /* bins per unit of length: a power of two */
    int32_t columns, rows, planes;
    int32_t shift;       /* for grid points: a bin is 1 << shift cells wide */
    uint32_t population; /* the living when it was built */
    uint8_t valid;       /* it answers for the present positions */
    uint8_t queried;     /* since it was last settled */
    uint8_t patched;     /* changed since it was built */
    uint8_t tracking;    /* the arrays below are in use */
    uint8_t crowded;     /* a query has met a crowd since then, so there may be trees */
    uint8_t ranked;      /* building it fills in `entry` too */
    double drift;        /* no entry lies farther than this outside its bin */
    double *travelled;   /* by slot */
    uint32_t *entry;     /* by slot */
    uint32_t strays;     /* points that are in their bin's list instead of among the entries */
    uint32_t *stray_head, *stray_next, *stray_previous; /* 1 + a slot, or 0 */
    struct fmi_tree *trees;                             /* see tree.h */

    /* What fmi_index_lay_out is given. */
    fmi_space space;
    fmi_points points;
    uint32_t capacity, slots, tree_count;
    fmi_sort_room room;
} fmi_index;

/* The cells that are not blocked. */
typedef struct fmi_vacancies {
    uint32_t count;
    uint32_t *tree; /* a Fenwick tree of the count in each run of cells, built once few are left */
    uint8_t built, lock;
} fmi_vacancies;

#endif
