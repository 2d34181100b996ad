/* The state of a world between ticks, described by names and arrays. It may lie in a world, a save or a copy, and is
 * only read. Also read as FFI declarations. */
#ifndef FORMIC_STORE_STATE_H
#define FORMIC_STORE_STATE_H

#include "world/layout.h"

typedef struct fmi_snapshot_column {
    const char *name;
    const char *const *names; /* of an enum */
    uint32_t name_count;
    uint8_t type, size, memory;
    const void *data;
} fmi_snapshot_column;

typedef struct fmi_snapshot_table {
    fmi_snapshot_column *columns;
    uint32_t count;
} fmi_snapshot_table;

typedef struct fmi_snapshot_kind {
    const char *name;
    uint32_t count;
    uint8_t solid, continuous;
    const int64_t *id; /* ascending */
    const void *x, *y; /* double if continuous, else int32_t */
    const uint8_t *flags;
    fmi_snapshot_table table;
} fmi_snapshot_kind;

typedef struct fmi_snapshot_field {
    const char *name;
    uint32_t components; /* 1 in a channel, 2 in a rally field */
    const float *values;
} fmi_snapshot_field;

typedef struct fmi_snapshot_param {
    const char *name, *text;
    uint32_t length; /* of `text` */
    uint8_t type;    /* an fm_part_type */
    double number;
} fmi_snapshot_param;

typedef struct fmi_snapshot {
    fmi_space space;
    int64_t tick, next_id;
    uint64_t seed;
    uint8_t stopped;
    const uint8_t *rock;              /* a byte per cell, or NULL */
    fmi_snapshot_table cell, globals; /* a row for each cell; one row */
    fmi_snapshot_field *fields;
    fmi_snapshot_kind *kinds;
    uint32_t field_count, kind_count;
    const fmi_record *records;
    const fmi_shape *shapes;
    uint32_t record_count, handled;

    /* What the bindings know of the model. The core has neither a name nor parameters. */
    const char *model;
    const fmi_snapshot_param *params;
    uint32_t param_count;

    void *owned;   /* a chain of allocations */
    void *mapping; /* the file it lies in, if any */
    size_t mapped;
} fmi_snapshot;

/* Describes a world without copying it. The snapshot is good until the world changes. */
fm_status fmi_snapshot_of(fm_world *world, fmi_snapshot **out, fm_error *error);
void fmi_snapshot_free(fmi_snapshot *snapshot);

/* Zeroed memory that is freed with the snapshot, or NULL. */
void *fmi_snapshot_own(fmi_snapshot *snapshot, size_t count, size_t size);

#endif
