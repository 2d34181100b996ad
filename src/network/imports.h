/* world:spawn_from and world:link_from. Also read as FFI declarations.
 *
 * What a source gives has been worked out beforehand, as a plan: one block of bytes without pointers, aligned to 8,
 * that begins with one of the structs below. Its arrays are given by their offsets in the block, where 0 means none.
 * Its values fit their fields. All that depends on the state of the world is decided here. */
#ifndef FORMIC_NETWORK_IMPORTS_H
#define FORMIC_NETWORK_IMPORTS_H

#include "world/core.h"

enum { FMI_LIST_LENGTH = -1 };

/* Where a value goes: a field, and of an array the element from 0, or FMI_LIST_LENGTH. */
typedef struct fmi_import_target {
    int32_t field, element;
} fmi_import_target;

/* Entities to spawn, or the fields of links. */
typedef struct fmi_import_rows {
    uint32_t count, width;
    uint32_t targets; /* `width` of fmi_import_target */
    uint32_t values;  /* `width` doubles for each row */
    uint32_t points;  /* a double for each axis of each row; with none, they are put in empty cells at random */
    uint32_t lines;   /* a uint32_t for each row, to name it by */
    uint32_t unit;    /* the text between the source's name and that number, such as ":" or ": feature " */
} fmi_import_rows;

/* The nodes at one end of the edges. */
typedef struct fmi_import_nodes {
    fmi_import_rows rows; /* to spawn, if their kind has none alive */
    uint32_t refusal;     /* the text of an error, if they cannot be spawned */
    uint32_t keys;        /* a double for each, all different; with none, they are the living in order of id */
    uint32_t key_column;  /* that of the kind which holds the keys; it may be that of the ids */
    /* If they are only some of a file's, a uint32_t for each: its place among all of those. The living may be all. */
    uint32_t places, all;
} fmi_import_nodes;

typedef struct fmi_import_network {
    fmi_import_rows edges;
    fmi_import_nodes nodes[2]; /* by side; within one kind, only the first */
    uint32_t ends[2];          /* by side: a uint32_t for each edge, the place of its node from 0 */
} fmi_import_network;

/* import_entities.c. The plan begins with an fmi_import_rows. It gives how many it spawned, or FMI_ERROR. `name` is
 * that of the source, for errors. */
int32_t fmi_spawn_from(fm_context *context, fmi_kind *kind, const void *plan, const char *name);

/* import_links.c. The plan begins with an fmi_import_network. It gives how many links it made, or FMI_ERROR, with the
 * loops that it left out in context->second and the repeats in `third`. */
int32_t fmi_link_from(fm_context *context, fmi_kind *kind, const void *plan, const char *name);

#endif
