/* Builds a model's kernels and reserves its memory on a device, before the first tick. */
#include "backend/opencl/resident.h"

#include <stdio.h>
#include <stdlib.h>

#include "world/regions.h"

typedef struct listing {
    fmi_array_name *names;
    uint32_t count, first_link;
} listing;

/* Channels have buffers of their own, globals go with each launch, and the store stays on the CPU. */
static void list_region(void *user, const fmi_region *region) {
    listing *list = user;
    const bool of_links = region->sort == FMI_LINK_REGION;
    if (region->sort != FMI_CELL_REGION && region->sort != FMI_ENTITY_REGION && !of_links) return;
    const uint32_t kind = region->kind + (of_links ? list->first_link : 0);
    const fmi_array_name name = {region->sort == FMI_CELL_REGION ? -1 : (int32_t)kind, region->number};
    if (list->names) list->names[list->count] = name;
    list->count++;
}

uint32_t fmi_list_arrays(const fm_world *world, fmi_array_name *names) {
    fmi_snapshot state;
    listing list = {names, 0, world->kind_count};
    fmi_describe(world, &state, world->description);
    fmi_regions_visit(&state, FMI_WORLD_ORDER, list_region, &list);
    return list.count;
}

static fmi_array *list_bytes(fmi_resident *r, fmi_column *column, uint8_t *cells) {
    *column = (fmi_column){.data = cells, .size = 1};
    r->arrays[r->array_count] = (fmi_array){.column = column, .on_cpu = true};
    return &r->arrays[r->array_count++];
}

/* False without memory. */
static bool list_arrays(fmi_resident *r) {
    fm_world *world = r->world;
    r->array_count = fmi_list_arrays(world, NULL);
    r->arrays = calloc(r->array_count + 2, sizeof *r->arrays);
    fmi_array_name *names = r->arrays ? calloc(r->array_count + 1, sizeof *names) : NULL;
    if (!names) return false;
    fmi_list_arrays(world, names);
    for (uint32_t i = 0; i < r->array_count; i++) {
        fmi_kind *kind = names[i].kind < 0 ? NULL : &world->kinds[names[i].kind];
        fmi_array *array = &r->arrays[i];
        *array = (fmi_array){&(kind ? kind->table : world->cell).columns[names[i].column], kind, .on_cpu = true};
        if (kind && names[i].column == 0)
            r->kinds[kind->number] = (fmi_resident_kind){.columns = array, .built_in = array + kind->table.count};
    }
    free(names);
    r->blocked = list_bytes(r, &r->blocked_column, world->blocked);
    r->rock = list_bytes(r, &r->rock_column, world->rock);
    if (world->blocked == world->rock) r->blocked = r->rock;
    return true;
}

static void reserve_array(fmi_resident *r, fmi_array *array) {
    uint8_t access = 0;
    for (uint32_t i = 0; i < r->world->layer_count; i++) {
        if (r->layers[i].plan->source) access |= r->layers[i].plan->access[array - r->arrays];
    }
    const fmi_kind *kind = array->kind;
    /* Those who die before the births of the same layer still have their slots. */
    const bool crowded = access & FMI_GROWS && access & FMI_SHIFTS;
    const uint32_t rows = !kind ? r->world->space.cells : crowded ? 2 * kind->capacity : kind->capacity;
    fmi_reserve(&r->tools, &array->data, access ? rows : 0, array->column->size);
    fmi_reserve(&r->tools, &array->next, access & (FMI_SWAPS | FMI_SHIFTS) ? rows : 0, array->column->size);
    if (!(access & FMI_SHIFTS)) return;
    fmi_reserve(&r->tools, &r->scratch[FMI_STARTS], rows + (uint64_t)1, sizeof(uint32_t));
    fmi_reserve(&r->tools, &r->scratch[FMI_SORTED], rows, sizeof(uint32_t));
    fmi_reserve_scan(&r->tools, rows + (uint64_t)1);
}

static void reserve_index(fmi_resident *r, const fmi_kind *kind) {
    fmi_resident_kind *copy = &r->kinds[kind->number];
    const uint64_t bins = fmi_bin_limit(&kind->index, kind->capacity) + 1,
                   size = copy->built_in[FMI_X_COLUMN].column->size;
    fmi_reserve(&r->tools, &copy->starts, bins, sizeof(uint32_t));
    fmi_reserve(&r->tools, &copy->slots, kind->capacity, sizeof(uint32_t));
    for (int i = 0; i < 2 + kind->deep; i++) fmi_reserve(&r->tools, &copy->axes[i], kind->capacity, size);
    fmi_reserve_sort(&r->tools, kind->capacity, false);
    fmi_reserve_scan(&r->tools, bins);
}

static void reserve_records(fmi_resident *r, const fmi_layer *layer, const fmi_layer_plan *plan) {
    const fm_world *world = r->world;
    const uint64_t sources = layer->type == FMI_DRIVE ? world->kinds[layer->desc.kind].capacity : world->space.cells;
    const uint64_t records = plan->own_records * sources + (plan->pools ? layer->desc.actions : 0);
    if (records > INT32_MAX && fmi_tools_sound(&r->tools)) {
        fmi_fail(&r->tools.failure, FM_MEMORY, "a layer on an OpenCL device has room for %d actions, not %.0f",
                 INT32_MAX, (double)records);
    }
    fmi_reserve(&r->tools, &r->scratch[FMI_TALLIES], sources, sizeof(uint32_t));
    fmi_reserve(&r->tools, &r->scratch[FMI_CODES], records, sizeof(uint32_t));
    fmi_reserve(&r->tools, &r->scratch[FMI_TARGETS], records, sizeof(int32_t));
    fmi_reserve(&r->tools, &r->scratch[FMI_LINKS], plan->pools ? records : 0, sizeof(uint32_t));
    fmi_reserve(&r->tools, &r->scratch[FMI_VALUES], records * plan->payload, sizeof(double));
    bool lists = plan->bears;
    for (int stage = 0; stage < FMK_STAGES; stage++) lists |= plan->ways[stage] > FMK_FREELY;
    if (lists) fmi_reserve_items(r, sources, plan->spreads);
}

static void reserve_reasons(fmi_resident *r, const fmi_layer_plan *plan) {
    uint64_t mortals = 0;
    for (uint32_t i = 0; i < r->world->kind_count; i++) {
        if (plan->access[r->kinds[i].columns - r->arrays] & FMI_SHIFTS) mortals += r->world->kinds[i].capacity;
    }
    fmi_reserve(&r->tools, &r->scratch[FMI_DEATH_REASONS], mortals, sizeof(fmk_death_reason));
}

static bool has_kernel(const fmi_layer_plan *plan, int kernel) {
    if (kernel >= FMI_TURNS_KERNEL) return kernel == FMI_TURNS_KERNEL || plan->bears;
    return plan->ways[kernel / 2] > (kernel % 2 ? FMK_UNUSED : FMK_FREELY);
}

static void prepare_layer(fmi_resident *r, uint32_t number) {
    fmi_resident_layer *layer = &r->layers[number];
    const fmi_layer_plan *plan = layer->plan;
    fmi_tools *tools = &r->tools;
    if (plan->own_records) reserve_records(r, &r->world->layers[number], plan);
    for (const fmi_binding *binding = plan->bindings; binding < plan->bindings + plan->binding_count; binding++) {
        if (binding->role == FMI_BIND_STARTS) reserve_index(r, &r->world->kinds[binding->number]);
        if (fmi_binds_links(*binding)) fmi_reserve_links(r, *binding);
        if (binding->role == FMI_BIND_DEATH_REASONS) reserve_reasons(r, plan);
        if (binding->role == FMI_BIND_INCREASES) {
            fmi_reserve(tools, &r->scratch[FMI_INCREASES], r->world->globals.count,
                        sizeof(uint32_t[2][FMI_SUM_DIGITS]));
        }
        if (binding->role == FMI_BIND_GLOBAL) {
            fmi_reserve(tools, &r->globals[binding->number], 1, r->world->globals.columns[binding->number].size);
        }
        if (binding->role != FMI_BIND_BINNED) continue;
        fmi_array *array = &r->arrays[binding->number];
        fmi_reserve(tools, &array->binned, array->kind->capacity, array->column->size);
    }
    fmi_reserve(tools, &layer->constants, plan->constant_bytes, 1);
    if (plan->constant_bytes && fmi_tools_sound(tools)) {
        fmi_gpu_write(tools->gpu, layer->constants, 0, plan->constants, plan->constant_bytes, &tools->failure);
    }
    if (!fmi_tools_sound(tools)) return;
    fmi_gpu_build(tools->gpu, plan->sites[0].where, plan->source, "-w", &layer->program, &tools->failure);
    for (int kernel = 0; kernel < FMI_LAYER_KERNELS && fmi_tools_sound(tools); kernel++) {
        char name[24];
        snprintf(name, sizeof name, "step%d", kernel);
        if (!has_kernel(plan, kernel)) continue;
        fmi_gpu_find_kernel(tools->gpu, layer->program, name, &layer->kernels[kernel], &tools->failure);
    }
}

fm_status fmi_resident_create(fm_world *world, fmi_gpu *gpu, fmi_gpu_fields *fields, const fmi_device_plan *plan,
                              fmi_resident **out, fm_error *error) {
    fmi_resident *r = *out = calloc(1, sizeof *r);
    if (r) {
        *r = (fmi_resident){FMI_RESIDENCE, world, plan, fields, {.gpu = gpu}, .mover = world->layer_count};
        r->kinds = calloc(fmi_all_kinds(world) + 1, sizeof *r->kinds);
        r->layers = calloc(world->layer_count + 1, sizeof *r->layers);
        r->moved = calloc(world->layer_count + 1, sizeof *r->moved);
    }
    if (!r || !r->kinds || !r->layers || !r->moved || !list_arrays(r)) {
        return fmi_fail(error, FM_MEMORY, "no memory to keep a world on a device");
    }
    for (uint32_t i = 0; i < world->layer_count; i++) r->layers[i].plan = &plan->layers[i];
    fmi_tools_open(&r->tools, gpu, plan->arrays_source);
    fmi_reserve(&r->tools, &r->scratch[FMI_FAILURES], FMK_FAILURE_ROOM, sizeof(fmk_failure));
    for (uint32_t i = 0; i < r->array_count; i++) reserve_array(r, &r->arrays[i]);
    for (uint32_t i = 0; i < world->layer_count; i++) {
        if (plan->layers[i].source) prepare_layer(r, i);
    }
    return fmi_tools_outcome(&r->tools, error);
}

void fmi_resident_destroy(fmi_resident *r) {
    if (!r) return;
    fmi_gpu *gpu = r->tools.gpu;
    fmi_gpu_finish(gpu, NULL);
    for (uint32_t i = 0; r->arrays && i < r->array_count; i++) {
        fmi_gpu_free_buffer(gpu, &r->arrays[i].data);
        fmi_gpu_free_buffer(gpu, &r->arrays[i].next);
        fmi_gpu_free_buffer(gpu, &r->arrays[i].binned);
    }
    for (uint32_t i = 0; r->kinds && i < fmi_all_kinds(r->world); i++) {
        for (int j = 0; j < 6; j++) fmi_gpu_free_buffer(gpu, &r->kinds[i].sides[j / 3].buffers[j % 3]);
        fmi_gpu_free_buffer(gpu, &r->kinds[i].starts);
        fmi_gpu_free_buffer(gpu, &r->kinds[i].slots);
        for (int axis = 0; axis < 3; axis++) fmi_gpu_free_buffer(gpu, &r->kinds[i].axes[axis]);
    }
    for (uint32_t i = 0; r->layers && i < r->world->layer_count; i++) {
        for (int kernel = 0; kernel < FMI_LAYER_KERNELS; kernel++)
            fmi_gpu_free_kernel(gpu, &r->layers[i].kernels[kernel]);
        fmi_gpu_free_program(gpu, &r->layers[i].program);
        fmi_gpu_free_buffer(gpu, &r->layers[i].constants);
    }
    for (int i = 0; i < FMI_SCRATCH_BUFFERS; i++) fmi_gpu_free_buffer(gpu, &r->scratch[i]);
    for (int i = 0; i < FM_MAX_COLUMNS; i++) fmi_gpu_free_buffer(gpu, &r->globals[i]);
    fmi_tools_close(&r->tools);
    free(r->arrays);
    free(r->kinds);
    free(r->layers);
    free(r->moved);
    free(r);
}
