/* What the emitter tells the host about each layer of a model. Also read as FFI declarations.
 */
#ifndef FORMIC_OPENCL_PLAN_H
#define FORMIC_OPENCL_PLAN_H

#include "backend/opencl/protocol.h"
#include "world/layout.h"

typedef struct fmi_array_name {
    int32_t kind; /* -1 for the cells */
    uint32_t column;
} fmi_array_name;

/* Counts the regions of a world that kernels take as arrays, and names them unless `names` is NULL. An array is known
 * by its place in this list. The two places after it are those of `blocked` and `rock`. */
uint32_t fmi_list_arrays(const fm_world *world, fmi_array_name *names);

enum {
    FMI_READS = 1,
    FMI_WRITES = 2,
    FMI_SWAPS = 4,  /* it fills the array's second buffer, so that others see the first unchanged */
    FMI_SHIFTS = 8, /* deaths may compact it */
    FMI_GROWS = 16  /* births may add to it */
};

typedef enum fmi_role {
    FMI_BIND_ARRAY,
    FMI_BIND_NEXT,
    FMI_BIND_BINNED, /* a copy of the array in the order of its kind's index, which is bound before it */
    FMI_BIND_CHANNEL,
    FMI_BIND_DEPOSITS, /* a channel that it writes */
    FMI_BIND_DEATH_REASONS,
    FMI_BIND_INCREASES, /* see fmn_increase in kernels/actions.cl */
    FMI_BIND_CONSTANTS,
    FMI_BIND_GLOBAL, /* one that is an array field, which is sent before each layer that reads it */
    FMI_BIND_FIRSTS, /* this and the next two are a side's links, by twice their kind's number plus the side */
    FMI_BIND_OTHERS,
    FMI_BIND_ROWS,
    FMI_BIND_STARTS, /* this and the rest are a kind's index */
    FMI_BIND_SLOTS,
    FMI_BIND_XS,
    FMI_BIND_YS,
    FMI_BIND_ZS
} fmi_role;

typedef struct fmi_binding {
    fmi_role role;
    uint32_t number;
} fmi_binding;

/* A number that stays the same all through a layer: of a global, an array or a channel. */
typedef enum fmi_reading {
    FMI_OF_GLOBAL,
    FMI_OF_SUM,
    FMI_OF_COUNT,
    FMI_OF_TOTAL_X,
    FMI_OF_TOTAL_Y,
    FMI_OF_TOTAL_Z
} fmi_reading;

typedef struct fmi_scalar {
    fmi_reading reading;
    uint32_t number;
    double value; /* to count */
} fmi_scalar;

/* A line of the model, or a constant string: a kernel knows each by its place among the layer's sites. */
typedef struct fmi_site {
    const char *where, *message;
    struct {
        const char *after; /* NULL if the message shows no more */
        bool is_text;      /* the number is that of a site, whose message is shown */
    } shown[3];            /* the failure's numbers, which follow the message */
    uint32_t from;         /* the site of the call of the helper that this line is in, or 0 */
} fmi_site;

typedef struct fmi_layer_plan {
    const uint8_t *access; /* by array; NULL if it may use any */
    const char *source;    /* NULL if it runs on the CPU, and then only `lazy` counts below */
    const fmi_binding *bindings;
    const fmi_scalar *scalars;
    const fmi_site *sites;
    const char *constants; /* the arrays that are too large for constant memory */
    uint32_t binding_count, scalar_count, constant_bytes;
    uint32_t own_records, payload; /* see kernels/actions.cl */
    uint8_t ways[FMK_STAGES];
    uint8_t lazy;                  /* it calls fmi_device_touch before it uses an array */
    uint8_t pools, bears, refuses; /* it may need more records, give births, or have actions refused */
    uint8_t spreads, guesses;      /* it has deposits with a radius, or looks for a free cell anywhere */
    uint8_t reports;               /* its turns may fail, stop or emit */
    uint8_t resolving_reports;     /* its actions may fail or kill */
} fmi_layer_plan;

typedef struct fmi_device_plan {
    const fmi_layer_plan *layers; /* NULL if none but diffusion runs on the device */
    const char *arrays_source;    /* of kernels/arrays.cl, with what it needs */
    /* Tells the world's outbox why an entity died. */
    void (*post_reason)(fm_context *context, const fmi_kind *kind, int32_t slot, bool killed, const char *reason);
    uint8_t holds_fields, diffuses;
} fmi_device_plan;

#endif
