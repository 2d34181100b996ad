/* A world whose layers run on a device, as the files of src/backend/opencl see it.
 *
 * Each array is current on the CPU, on the device or on both, and crosses only when the other side needs it. A kind
 * with the dead still in it is current on the CPU alone: the device closes its holes as each layer ends. */
#ifndef FORMIC_OPENCL_RESIDENT_H
#define FORMIC_OPENCL_RESIDENT_H

#include "backend/opencl/fields.h"
#include "backend/opencl/plan.h"
#include "backend/opencl/tools.h"
#include "world/internal.h"

typedef struct fmi_array {
    fmi_column *column;
    fmi_kind *kind; /* NULL for an array of cells */
    fmi_gpu_buffer data, next, binned;
    bool on_cpu, on_device;
} fmi_array;

/* The links of each entity at one side of a link kind. */
typedef struct fmi_resident_side {
    fmi_gpu_buffer buffers[3]; /* by role, from FMI_BIND_FIRSTS */
    uint32_t edits, entities;  /* when they were */
    bool sent;
} fmi_resident_side;

typedef struct fmi_resident_kind {
    fmi_array *columns, *built_in;
    fmk_census census;
    fmi_gpu_buffer starts, slots, axes[3];
    bool indexed;
    fmi_resident_side sides[2];
} fmi_resident_kind;

/* A stage has up to two kernels: to list and to follow chains, or to stake claims and to act on them. */
enum { FMI_TURNS_KERNEL = 2 * FMK_STAGES, FMI_LIST_BIRTHS, FMI_MARK_BIRTHS, FMI_BEAR, FMI_LAYER_KERNELS };

typedef struct fmi_resident_layer {
    const fmi_layer_plan *plan;
    fmi_gpu_program program;
    fmi_gpu_buffer constants;
    fmi_gpu_kernel kernels[FMI_LAYER_KERNELS];
} fmi_resident_layer;

typedef enum fmi_scratch {
    FMI_FAILURES,
    FMI_TALLIES,
    FMI_CODES,
    FMI_TARGETS,
    FMI_LINKS,
    FMI_VALUES,
    FMI_ITEMS,
    FMI_PARTS,
    FMI_SORTED,
    FMI_STARTS,
    FMI_VACANCIES,
    FMI_DEATH_REASONS,
    FMI_INCREASES,
    FMI_SCRATCH_BUFFERS
} fmi_scratch;

typedef struct fmi_resident {
    fmi_residence residence;
    fm_world *world;
    const fmi_device_plan *plan;
    fmi_gpu_fields *fields;
    fmi_tools tools;
    fmi_array *arrays, *blocked, *rock;
    uint32_t array_count;
    fmi_column blocked_column, rock_column;
    fmi_resident_kind *kinds;
    fmi_resident_layer *layers;
    fmi_gpu_buffer scratch[FMI_SCRATCH_BUFFERS], globals[FM_MAX_COLUMNS];
    uint64_t (*moved)[2]; /* bytes up and down for each layer, then between ticks */
    uint64_t counted[2];
    uint32_t mover;
} fmi_resident;

/* OpenCL promises room for no more than this in a kernel's arguments. */
enum { FMI_ARGUMENT_BYTES = 1024 };

/* A layer that is running on the device. */
typedef struct fmi_device_run {
    fmi_resident *resident;
    fmi_tools *tools;
    const fmi_resident_layer *layer;
    const fmi_layer_plan *plan;
    fmi_kind *kind; /* NULL in a cell rule */
    union {
        fmk_frame frame;
        char frame_bytes[FMI_ARGUMENT_BYTES];
    };
    uint32_t frame_size;
    fmi_gpu_buffer order;
    uint32_t report[FMK_REPORT_WORDS + FM_MAX_KINDS];
} fmi_device_run;

/* resident.c. The result becomes world->residence, and borrows the device and the fields. */
fm_status fmi_resident_create(fm_world *world, fmi_gpu *gpu, fmi_gpu_fields *fields, const fmi_device_plan *plan,
                              fmi_resident **out, fm_error *error);
void fmi_resident_destroy(fmi_resident *resident);

/* transfer.c */
uint32_t fmi_rows_of(const fmi_resident *resident, const fmi_array *array);
void fmi_send(fmi_resident *resident, fmi_array *array);
void fmi_fetch(fmi_resident *resident, fmi_array *array);
void fmi_changed_on_device(fmi_resident *resident, fmi_array *array);
void fmi_changed_on_cpu(fmi_resident *resident, fmi_array *array);

/* links.c. The last takes over the dead of a link kind, or of a kind that has links. */
static inline bool fmi_binds_links(fmi_binding binding) {
    return binding.role >= FMI_BIND_FIRSTS && binding.role <= FMI_BIND_ROWS;
}
fmi_gpu_buffer *fmi_links_buffer(const fmi_resident *resident, fmi_binding binding);
void fmi_reserve_links(fmi_resident *resident, fmi_binding binding);
void fmi_send_links(fmi_resident *resident, fmi_binding binding);
void fmi_bury_on_cpu(fmi_resident *resident, fmi_kind *kind, uint32_t deaths);

/* residence.c */
extern const fmi_residence FMI_RESIDENCE;
void fmi_count_traffic(fmi_resident *resident, uint32_t next_mover);

/* layer.c */
void fmi_run_on_device(fmi_resident *resident, const fmi_resident_layer *layer);

/* launch.c */
void fmi_launch(fmi_device_run *run, int kernel, uint32_t count);
void fmi_read_report(fmi_device_run *run); /* a failure that it tells of becomes that of the tools */

/* resolve.c */
void fmi_resolve_on_device(fmi_device_run *run);
void fmi_reserve_items(fmi_resident *resident, uint64_t count, bool spreads);

/* failure.c */
void fmi_explain_failure(fmi_device_run *run);

/* Those of entities and of links. */
static inline uint32_t fmi_all_kinds(const fm_world *world) { return world->kind_count + world->link_count; }

static inline fmk_census *fmi_censuses(fmi_device_run *run) { return (fmk_census *)(&run->frame + 1); }

static inline void fmi_swap_buffers(fmi_gpu_buffer *a, fmi_gpu_buffer *b) {
    const fmi_gpu_buffer first = *a;
    *a = *b;
    *b = first;
}

#endif
