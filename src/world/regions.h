/* The state of a world between ticks, described by names and arrays. It may lie in a world, a save or a copy, and is
 * only read. Also read as FFI declarations. */
#ifndef FORMIC_WORLD_REGIONS_H
#define FORMIC_WORLD_REGIONS_H

#include "world/events.h"
#include "world/gaps.h"

typedef struct fmi_snapshot_column {
    const char *name;
    const char *const *names; /* of an enum */
    uint32_t name_count;
    uint32_t size; /* of a row */
    uint8_t type, memory;
    fm_array_desc array;
    const void *data;
    const uint8_t *blank; /* NULL, or for a restore a byte for each row: whether it starts as a new one does */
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
    uint8_t deep;  /* it stands in a space with a depth, */
    const void *z; /* or else this is NULL */
    /* Of a link kind, whose x and y are rows of these two among the snapshot's `kinds`. */
    uint8_t from, to, directed;
} fmi_snapshot_kind;

typedef struct fmi_snapshot_field {
    const char *name;
    uint32_t components; /* 1 in a channel, and one for each axis in a rally field */
    const float *values;
} fmi_snapshot_field;

/* The pending events of one type, by time and then by order. */
typedef struct fmi_snapshot_events {
    const char *name;
    const char *kind; /* of the targets, or empty */
    uint8_t aim;      /* an fmi_event_aim */
    uint32_t count;
    const double *time;
    const int64_t *order, *target;
    fmi_snapshot_table table;
} fmi_snapshot_events;

typedef struct fmi_snapshot_param {
    const char *name, *text;
    uint32_t length; /* of `text` */
    uint8_t type;    /* an fm_part_type */
    double number;
} fmi_snapshot_param;

/* Where a space lies on its map: see bindings/formic/places/frame.lua. Without a map, `cell` is 0. */
typedef struct fmi_snapshot_frame {
    double west, north, cell;
    const char *crs; /* empty if the map names no system */
} fmi_snapshot_frame;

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
    fmi_snapshot_kind *links;
    uint32_t link_count;
    int64_t next_link_id;
    const fmi_record *records;
    const fmi_shape *shapes;
    uint32_t record_count, handled;
    fmi_snapshot_events *events;
    uint32_t event_count;
    int64_t scheduled;
    const fmi_gaps *gaps;

    /* What the bindings know of the model. The core has no name, map or parameters. */
    const char *model;
    fmi_snapshot_frame frame;
    const fmi_snapshot_param *params;
    uint32_t param_count;

    void *owned;   /* a chain of allocations */
    void *mapping; /* the file it lies in, if any */
    size_t mapped;
} fmi_snapshot;

/* Describes a world without copying it, with its lists in `room`, which is aligned as a pointer is. Its links
 * have holes, unless those were closed first. */
size_t fmi_description_size(const fm_world *world);
void fmi_describe(const fm_world *world, fmi_snapshot *out, void *room);

typedef enum fmi_region_sort {
    FMI_ROCK_REGION,
    FMI_GLOBAL_REGION,
    FMI_CELL_REGION,
    FMI_CHANNEL_REGION,
    FMI_ENTITY_REGION,
    FMI_LINK_REGION,   /* its `kind` is a place among the link kinds */
    FMI_EVENT_REGION,  /* its `kind` is the type of event */
    FMI_SHAPES_REGION, /* the tuple store's two, whose rows are in no particular order */
    FMI_RECORDS_REGION
} fmi_region_sort;

/* One array of the state. */
typedef struct fmi_region {
    fmi_region_sort sort;
    const void *data;
    void *address; /* of the snapshot's pointer to it, for a reader to set */
    uint64_t rows, row_size;
    uint32_t kind, number;             /* its place among the columns of its table, or among the channels */
    const fmi_snapshot_column *column; /* NULL unless it is a field that the model declares */
    const char *owner;                 /* the name of its table or channel */
} fmi_region;

/* A kind's built-in columns come after its fields in a world and in the hash, and before them in a save. */
typedef enum fmi_region_order { FMI_WORLD_ORDER, FMI_SAVE_ORDER } fmi_region_order;

/* The one list of the state's arrays, which the hash, saves, their checks, loading and a device's copies all walk. */
typedef void fmi_region_visitor(void *user, const fmi_region *region);
void fmi_regions_visit(const fmi_snapshot *state, fmi_region_order order, fmi_region_visitor *visit, void *user);

/* hash.c. What fm_world_hash gives for a world in this state. */
uint64_t fmi_snapshot_hash(const fmi_snapshot *state);

#endif
