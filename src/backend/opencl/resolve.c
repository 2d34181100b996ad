/* Starts the kernels of kernels/resolve.cl, stage by stage. */
#include "backend/opencl/resident.h"

enum { CLAIMS_PER_SOURCE = 8, FEWEST_CLAIMS = 1024 };

void fmi_reserve_items(fmi_resident *r, uint64_t count, bool spreads) {
    fmi_reserve_sort(&r->tools, count, true);
    fmi_reserve(&r->tools, &r->scratch[FMI_ITEMS], count, 4 * sizeof(uint32_t));
    fmi_reserve(&r->tools, &r->scratch[FMI_PARTS], spreads ? count : 0, sizeof(double));
    fmi_reserve(&r->tools, &r->scratch[FMI_SORTED], count, sizeof(uint32_t));
    fmi_reserve(&r->tools, &r->scratch[FMI_STARTS], count + 1, sizeof(uint32_t));
}

static uint32_t launch_listing(fmi_device_run *run, int kernel, uint32_t count) {
    fmi_fill(run->tools, run->tools->report, FMK_LISTED, 1, 0);
    fmi_launch(run, kernel, count);
    fmi_read_report(run);
    return fmi_tools_sound(run->tools) ? run->report[FMK_LISTED] : 0;
}

/* There is room for an item from each source to begin with. More is found once a tick needs it, and kept. */
static uint32_t list_items(fmi_device_run *run, int kernel) {
    fmi_resident *r = run->resident;
    for (uint64_t room = r->scratch[FMI_ITEMS].size / (4 * sizeof(uint32_t));;) {
        fmi_reserve_items(r, room, run->plan->spreads);
        run->frame.room = (uint32_t)room;
        const uint32_t count = launch_listing(run, kernel, run->frame.sources);
        if (count <= room) return count;
        if (count > INT32_MAX) {
            fmi_fail(&run->tools->failure, FM_MEMORY,
                     "on an OpenCL device a layer's deposits may reach %d cells in all", INT32_MAX);
        }
        room = count + count / 4;
    }
}

static void resolve_in_chains(fmi_device_run *run, int stage) {
    const fmi_gpu_buffer *scratch = run->resident->scratch;
    const uint32_t count = list_items(run, 2 * stage);
    if (count == 0) return;
    fmi_sort(run->tools, count, count, true, scratch[FMI_STARTS], scratch[FMI_SORTED]);
    fmi_launch(run, 2 * stage + 1, count);
}

static void resolve_in_rounds(fmi_device_run *run, int stage) {
    fmi_resident *r = run->resident;
    fmi_gpu_buffer *waiting = &r->scratch[FMI_SORTED], *claims = &r->scratch[FMI_STARTS];
    bool swapped = false;
    for (uint32_t count = run->frame.sources; count && fmi_tools_sound(run->tools);) {
        const uint64_t room = (uint64_t)count * CLAIMS_PER_SOURCE + FEWEST_CLAIMS;
        run->frame.room = room < INT32_MAX ? (uint32_t)room : INT32_MAX;
        fmi_reserve(run->tools, claims, run->frame.room, sizeof(uint32_t));
        fmi_fill(run->tools, *claims, 0, run->frame.room, UINT32_MAX);
        fmi_launch(run, 2 * stage, count);
        count = launch_listing(run, 2 * stage + 1, count);
        fmi_swap_buffers(&run->tools->places, waiting);
        swapped = !swapped;
        run->frame.listed = true;
        if (fmi_tools_sound(run->tools)) fmi_report(r->world->contexts[0], &run->tools->failure); /* an interrupt */
    }
    if (swapped) fmi_swap_buffers(&run->tools->places, waiting); /* they may differ in size */
    run->frame.listed = false;
}

static void bear_kind(fmi_device_run *run, fmi_kind *kind, uint32_t births) {
    fmi_resident *r = run->resident;
    const fmi_resident_kind *copy = &r->kinds[kind->number];
    if (!(run->plan->access[copy->columns - r->arrays] & FMI_GROWS)) return;
    run->frame.young = kind->number;
    fmi_censuses(run)[kind->number].room = kind->capacity - kind->used + run->report[FMK_REPORT_WORDS + kind->number];
    fmi_launch(run, FMI_MARK_BIRTHS, births + 1);
    fmi_scan(run->tools, r->scratch[FMI_STARTS], births + 1);
    fmi_launch(run, FMI_BEAR, births);
    const uint32_t born = fmi_read_word(run->tools, r->scratch[FMI_STARTS], births);
    fmi_read_report(run);
    if (born == 0 || !fmi_tools_sound(run->tools)) return;
    kind->used = kind->live = kind->used + born;
    if (kind->solid) r->world->vacancies.count -= born;
    for (fmi_array *array = copy->columns; array < copy->columns + fmi_column_count(kind); array++) {
        fmi_changed_on_device(r, array);
    }
}

static void give_births(fmi_device_run *run) {
    fm_world *world = run->resident->world;
    const fmi_gpu_buffer *scratch = run->resident->scratch;
    const uint32_t births = list_items(run, FMI_LIST_BIRTHS);
    if (births == 0) return;
    fmi_sort(run->tools, births, 1, true, scratch[FMI_STARTS], scratch[FMI_SORTED]);
    for (uint32_t i = 0; i < world->kind_count; i++) bear_kind(run, &world->kinds[i], births);
    world->next_id += births;
}

void fmi_resolve_on_device(fmi_device_run *run) {
    const fmi_layer_plan *plan = run->plan;
    const uint32_t due = run->report[FMK_STAGES_DUE];
    for (int stage = 0; stage < FMK_STAGES; stage++) {
        if (!(due >> stage & 1)) continue;
        if (plan->ways[stage] == FMK_FREELY) fmi_launch(run, 2 * stage + 1, run->frame.sources);
        if (plan->ways[stage] == FMK_IN_CHAINS) resolve_in_chains(run, stage);
        if (plan->ways[stage] == FMK_IN_ROUNDS) resolve_in_rounds(run, stage);
        if (plan->resolving_reports) fmi_read_report(run);
        if (stage == FMK_SELVES && plan->bears) give_births(run);
    }
    if (plan->refuses && run->kind) run->kind->refusals_now = 1;
    for (uint32_t i = 0; due >> FMK_DEPOSITS & 1 && i < plan->binding_count; i++) {
        if (plan->bindings[i].role != FMI_BIND_DEPOSITS) continue;
        fmi_gpu_field_changed(run->resident->fields, plan->bindings[i].number);
    }
}
