/* Starts one kernel of a running layer, with all its buffers. */
#include "backend/opencl/resident.h"

static fmi_gpu_buffer bound_buffer(const fmi_device_run *run, fmi_binding binding) {
    const fmi_resident *r = run->resident;
    if (fmi_binds_links(binding)) return *fmi_links_buffer(r, binding);
    switch (binding.role) {
    case FMI_BIND_ARRAY: return r->arrays[binding.number].data;
    case FMI_BIND_NEXT: return r->arrays[binding.number].next;
    case FMI_BIND_BINNED: return r->arrays[binding.number].binned;
    case FMI_BIND_DEATH_REASONS: return r->scratch[FMI_DEATH_REASONS];
    case FMI_BIND_INCREASES: return r->scratch[FMI_INCREASES];
    case FMI_BIND_CONSTANTS: return run->layer->constants;
    case FMI_BIND_GLOBAL: return r->globals[binding.number];
    case FMI_BIND_STARTS: return r->kinds[binding.number].starts;
    case FMI_BIND_SLOTS: return r->kinds[binding.number].slots;
    case FMI_BIND_XS:
    case FMI_BIND_YS:
    case FMI_BIND_ZS: return r->kinds[binding.number].axes[binding.role - FMI_BIND_XS];
    default: return fmi_gpu_field_buffer(r->fields, binding.number);
    }
}

/* In the order of FMN_BUFFERS in kernels/turn.cl. */
static uint32_t bind(const fmi_device_run *run, void **memories) {
    const fmi_resident *r = run->resident;
    const fmi_gpu_buffer *scratch = r->scratch;
    const fmi_gpu_buffer common[] = {
        r->tools.report,    scratch[FMI_FAILURES], scratch[FMI_TALLIES], scratch[FMI_CODES],  scratch[FMI_TARGETS],
        scratch[FMI_LINKS], scratch[FMI_VALUES],   r->tools.keys,        r->tools.places,     r->tools.ranks,
        scratch[FMI_ITEMS], scratch[FMI_PARTS],    scratch[FMI_SORTED],  scratch[FMI_STARTS], scratch[FMI_VACANCIES],
        r->rock->data,      r->blocked->data};
    uint32_t count = 0;
    for (size_t i = 0; i < sizeof common / sizeof *common; i++) memories[count++] = common[i].memory;
    for (int i = 0; i < FMI_BUILT_IN_COLUMNS; i++) {
        memories[count++] = run->kind ? r->kinds[run->kind->number].built_in[i].data.memory : NULL;
    }
    memories[count++] = run->order.memory;
    for (uint32_t i = 0; i < run->plan->binding_count; i++) {
        memories[count++] = bound_buffer(run, run->plan->bindings[i]).memory;
    }
    return count;
}

void fmi_launch(fmi_device_run *run, int kernel, uint32_t count) {
    if (!fmi_tools_sound(run->tools)) return;
    void *memories[FMI_ARGUMENT_BYTES / sizeof(uint64_t)];
    fmi_gpu_argument arguments[FMI_ARGUMENT_BYTES / sizeof(uint64_t) + 1] = {{&run->frame, run->frame_size}};
    const uint32_t buffers = bind(run, memories);
    for (uint32_t i = 0; i < buffers; i++) arguments[i + 1] = (fmi_gpu_argument){&memories[i], sizeof(void *)};
    const bool by_row = kernel == FMI_TURNS_KERNEL && !run->kind;
    const fmi_space space = run->resident->world->space;
    const uint32_t rows = by_row ? space.cells / (uint32_t)space.width : 1;
    run->frame.count = count / rows;
    fmi_gpu_launch(run->tools->gpu, run->layer->kernels[kernel], count / rows, rows, arguments, buffers + 1,
                   &run->tools->failure);
}

void fmi_read_report(fmi_device_run *run) {
    fmi_read_words(run->tools, run->tools->report, 0, FMK_REPORT_WORDS + fmi_all_kinds(run->resident->world),
                   run->report);
    if (run->report[FMK_FAILURES]) fmi_explain_failure(run);
}
