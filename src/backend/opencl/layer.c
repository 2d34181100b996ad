/* Runs one layer on a device: sends what is stale, builds the indexes, starts the turns and closes up the dead. */
#include <assert.h>

#include "backend/opencl/resident.h"
#include "world/actions.h"
#include "world/links.h"

enum {
    BY_BIN_FROM = 16384, /* as in src/world/layer.c, so that the same turn is the first to fail */
    DEATH_REASONS_PER_READ = 1024
};

static void charge(fmi_device_run *run, fmi_phase phase) {
    fm_world *world = run->resident->world;
    if (world->profiling && fmi_tools_sound(run->tools)) fmi_gpu_finish(run->tools->gpu, &run->tools->failure);
    fmi_charge(world, &world->layer->seconds[phase]);
}

static void build_index(fmi_resident *r, const fmi_kind *kind) {
    fmi_resident_kind *copy = &r->kinds[kind->number];
    if (copy->indexed) return;
    fmi_index sized = kind->index;
    fmi_choose_bins(&sized, fmi_bin_limit(&sized, kind->live));
    copy->census =
        (fmk_census){sized.scale, sized.columns, sized.rows, kind->used, .shift = sized.shift, .planes = sized.planes};
    const fmi_array *arrays = copy->built_in;
    const fmi_gpu_buffer axes[] = {arrays[FMI_X_COLUMN].data, arrays[FMI_Y_COLUMN].data,
                                   kind->deep ? arrays[FMI_Z_COLUMN].data : (fmi_gpu_buffer){0}};
    fmi_find_bins(&r->tools, axes, kind->continuous, copy->census);
    fmi_sort(&r->tools, kind->used, fmi_bin_count(&sized), false, copy->starts, copy->slots);
    for (int i = 0; i < 2 + kind->deep; i++)
        fmi_gather_rows(&r->tools, axes[i], copy->axes[i], copy->slots, kind->used, arrays[FMI_X_COLUMN].column->size);
    copy->indexed = fmi_tools_sound(&r->tools);
}

static void list_vacancies(fmi_resident *r) {
    const uint32_t cells = r->world->space.cells;
    if (fmi_worth_guessing(r->world->vacancies.count, cells)) return;
    fmi_reserve(&r->tools, &r->scratch[FMI_STARTS], cells + (uint64_t)1, sizeof(uint32_t));
    fmi_reserve(&r->tools, &r->scratch[FMI_VACANCIES], cells / 16 + 1, sizeof(uint32_t));
    fmi_list_clear(&r->tools, r->blocked->data, cells, r->scratch[FMI_STARTS], r->scratch[FMI_VACANCIES]);
}

static void prepare_binding(fmi_device_run *run, fmi_binding binding) {
    fmi_resident *r = run->resident;
    if (binding.role == FMI_BIND_STARTS) {
        const fmi_kind *kind = &r->world->kinds[binding.number];
        build_index(r, kind);
        /* Turns that follow the index look at the same neighbours side by side. */
        if (run->kind && run->kind->number == binding.number && kind->used >= BY_BIN_FROM)
            run->order = r->kinds[binding.number].slots;
    } else if (binding.role == FMI_BIND_FIRSTS) {
        fmi_send_links(r, binding);
    } else if (binding.role == FMI_BIND_BINNED) {
        const fmi_array *array = &r->arrays[binding.number];
        fmi_gather_rows(run->tools, array->data, array->binned, r->kinds[array->kind->number].slots, array->kind->used,
                        array->column->size);
    } else if (binding.role == FMI_BIND_GLOBAL && fmi_tools_sound(run->tools)) {
        const fmi_column *column = &r->world->globals.columns[binding.number];
        fmi_gpu_write(r->tools.gpu, r->globals[binding.number], 0, column->data, column->size, &r->tools.failure);
    } else if (binding.role == FMI_BIND_INCREASES) {
        fmi_fill(run->tools, r->scratch[FMI_INCREASES], 0, r->world->globals.count * 2 * FMI_SUM_DIGITS, 0);
    } else if ((binding.role == FMI_BIND_CHANNEL || binding.role == FMI_BIND_DEPOSITS) && fmi_tools_sound(run->tools)) {
        fmi_gpu_field_flush(r->fields, binding.number, &run->tools->failure);
    }
}

static double read_scalar(fmi_resident *r, fmi_scalar scalar) {
    fm_context *context = r->world->contexts[0];
    if (scalar.reading == FMI_OF_GLOBAL) {
        const fmi_column *column = &r->world->globals.columns[scalar.number];
        return fmi_load(column->data, column->type, 0);
    }
    if (scalar.reading >= FMI_OF_TOTAL_X) {
        const double first = fmi_channel_total(context, (int32_t)scalar.number);
        return scalar.reading == FMI_OF_TOTAL_X   ? first
               : scalar.reading == FMI_OF_TOTAL_Y ? context->second
                                                  : context->third;
    }
    const fmi_array *array = &r->arrays[scalar.number];
    return scalar.reading == FMI_OF_SUM ? fmi_total_sum(context, array->kind, array->column)
                                        : fmi_total_count(context, array->kind, array->column, scalar.value);
}

/* OpenCL C has no empty arrays, so a frame has one census at least. */
static double *scalars_of(fmi_device_run *run) {
    const uint32_t kinds = fmi_all_kinds(run->resident->world);
    return (double *)(fmi_censuses(run) + (kinds ? kinds : 1));
}

static void fill_frame(fmi_device_run *run) {
    fmi_resident *r = run->resident;
    fm_world *world = r->world;
    const fmi_layer_plan *plan = run->plan;
    const uint32_t number = world->layer->number, sources = run->kind ? run->kind->used : world->space.cells;
    run->frame =
        (fmk_frame){.key = fmi_random_key(world->seed, world->tick, number, FMI_FOR_DRAWS),
                    .rank_key = fmi_random_key(world->seed, world->tick, number, FMI_FOR_RANKS),
                    .apply_key = fmi_random_key(world->seed, world->tick, number, FMI_FOR_APPLY),
                    .seed = (int64_t)world->seed,
                    .tick = world->tick,
                    .next_id = world->next_id,
                    .sources = sources,
                    .actors = run->kind ? run->kind->acting : sources,
                    .records = plan->own_records * sources + (plan->pools ? (uint32_t)world->layer->desc.actions : 0),
                    .vacant = world->vacancies.count,
                    .listed = run->order.memory != NULL};
    for (uint32_t i = 0; i < fmi_all_kinds(world); i++) {
        fmi_censuses(run)[i] = r->kinds[i].census;
        fmi_censuses(run)[i].used = world->kinds[i].used;
    }
    double *scalars = scalars_of(run);
    run->frame_size = (uint32_t)((char *)(scalars + (plan->scalar_count ? plan->scalar_count : 1)) - run->frame_bytes);
    fmi_context_begin(world->contexts[0], FMI_PARALLEL, 0, NULL, NULL);
    for (uint32_t i = 0; i < plan->scalar_count && fmi_tools_sound(run->tools); i++) {
        scalars[i] = read_scalar(r, plan->scalars[i]);
        fmi_report(world->contexts[0], &run->tools->failure);
    }
}

static void take_turns(fmi_device_run *run) {
    fmi_resident *r = run->resident;
    const fmi_layer_plan *plan = run->plan;
    if (plan->reports) fmi_fill(run->tools, run->tools->report, 0, FMK_REPORT_WORDS + fmi_all_kinds(r->world), 0);
    fmi_launch(run, FMI_TURNS_KERNEL, run->frame.sources);
    run->frame.listed = false;
    for (uint32_t i = 0; i < r->array_count; i++) {
        if (plan->access[i] & FMI_SWAPS) fmi_swap_buffers(&r->arrays[i].data, &r->arrays[i].next);
        if (plan->access[i] & FMI_WRITES) fmi_changed_on_device(r, &r->arrays[i]);
    }
    if (plan->own_records) fmi_add_tallies(run->tools, r->scratch[FMI_TALLIES], run->frame.sources);
    if (plan->reports) fmi_read_report(run);
    if (run->report[FMK_STOPPED]) r->world->stopped = 1;
    if (run->report[FMK_EMITTED] > r->world->layer->desc.actions) {
        fmi_over_budget(r->world->contexts[0]);
        fmi_report(r->world->contexts[0], &run->tools->failure);
    }
}

/* The actions that follow see the new values. */
static void increase_globals(fmi_device_run *run) {
    fmi_resident *r = run->resident;
    fm_context *context = r->world->contexts[0];
    const uint32_t count = r->world->globals.count;
    uint32_t parts[FM_MAX_COLUMNS][2][FMI_SUM_DIGITS];
    fmi_read_words(run->tools, r->scratch[FMI_INCREASES], 0, count * 2 * FMI_SUM_DIGITS, parts[0][0]);
    if (!fmi_tools_sound(run->tools)) return;
    for (uint32_t global = 0; global < count; global++) {
        context->increased |= (uint64_t)1 << global;
        for (int i = 0; i < FMI_SUM_DIGITS; i++) {
            context->increases[global].digits[i] = (int64_t)parts[global][0][i] - parts[global][1][i];
        }
    }
    fmi_resolve_increases(r->world, 1, &run->tools->failure);
    for (uint32_t i = 0; i < run->plan->scalar_count; i++) {
        if (run->plan->scalars[i].reading == FMI_OF_GLOBAL) scalars_of(run)[i] = read_scalar(r, run->plan->scalars[i]);
    }
}

static void post_reasons(fmi_device_run *run) {
    const fmi_resident *r = run->resident;
    fm_context *context = r->world->contexts[0];
    fmi_context_begin(context, FMI_APPLY, 0, NULL, NULL);
    fmk_death_reason part[DEATH_REASONS_PER_READ];
    for (uint32_t i = 0, count = run->report[FMK_DEATH_REASONS]; i < count && fmi_tools_sound(run->tools); i++) {
        const size_t size = (count - i < DEATH_REASONS_PER_READ ? count - i : DEATH_REASONS_PER_READ) * sizeof *part;
        if (i % DEATH_REASONS_PER_READ == 0 && fmi_gpu_read(r->tools.gpu, r->scratch[FMI_DEATH_REASONS],
                                                            i * sizeof *part, part, size, &run->tools->failure)) {
            return;
        }
        fmk_death_reason *reason = &part[i % DEATH_REASONS_PER_READ];
        const fmi_kind one = {.id = &reason->id, .flags = &(uint8_t){0}};
        r->plan->post_reason(context, &one, 0, true, run->plan->sites[reason->site].message);
    }
}

static void close_holes(fmi_resident *r, fmi_kind *kind, uint32_t deaths) {
    fmi_resident_kind *copy = &r->kinds[kind->number];
    const fmi_gpu_buffer before = r->scratch[FMI_STARTS], survivors = r->scratch[FMI_SORTED];
    fmi_list_clear(&r->tools, copy->built_in[FMI_FLAGS_COLUMN].data, kind->used, before, survivors);
    for (fmi_array *array = copy->columns; array < copy->columns + fmi_column_count(kind); array++) {
        fmi_send(r, array);
        fmi_gather_rows(&r->tools, array->data, array->next, survivors, kind->used - deaths, array->column->size);
        fmi_swap_buffers(&array->data, &array->next);
        fmi_changed_on_device(r, array);
    }
    kind->acting = kind->acting == kind->used ? kind->used - deaths : fmi_read_word(&r->tools, before, kind->acting);
    kind->used = kind->live = kind->used - deaths;
    if (kind->solid) r->world->vacancies.count += deaths;
}

void fmi_run_on_device(fmi_resident *r, const fmi_resident_layer *layer) {
    fm_world *world = r->world;
    const fmi_layer_plan *plan = layer->plan;
    fmi_device_run run = {.resident = r, .tools = &r->tools, .layer = layer, .plan = plan};
    run.kind = world->layer->type == FMI_DRIVE ? &world->kinds[world->layer->desc.kind] : NULL;
    assert(run.kind || world->layer->type == FMI_CELLS);
    for (uint32_t i = 0; i < world->kind_count; i++) fmi_compact(world, &world->kinds[i]);
    fmi_links_close(world);
    if (run.kind && run.kind->acting == 0) return;
    for (uint32_t i = 0; i < r->array_count; i++) {
        if (plan->access[i] & ~FMI_SHIFTS) fmi_send(r, &r->arrays[i]);
    }
    charge(&run, FMI_ORDERING);
    for (uint32_t i = 0; i < plan->binding_count; i++) prepare_binding(&run, plan->bindings[i]);
    if (plan->guesses) list_vacancies(r);
    charge(&run, FMI_INDEXING);
    fill_frame(&run);
    take_turns(&run);
    charge(&run, FMI_TURNS);
    for (uint32_t i = 0; i < plan->binding_count; i++) {
        if (plan->bindings[i].role == FMI_BIND_INCREASES) increase_globals(&run);
    }
    if (run.report[FMK_EMITTED]) fmi_resolve_on_device(&run);
    if (world->outbox) post_reasons(&run);
    for (uint32_t i = 0; i < fmi_all_kinds(world) && fmi_tools_sound(&r->tools); i++) {
        fmi_kind *kind = &world->kinds[i];
        const uint32_t deaths = run.report[FMK_REPORT_WORDS + i];
        /* The CPU also clears the flag that a link gets for a refusal. */
        if (kind->links ? deaths || (kind == run.kind && plan->refuses) : deaths && kind->linked) {
            fmi_bury_on_cpu(r, kind, deaths);
        } else if (deaths) {
            close_holes(r, kind, deaths);
        }
    }
    charge(&run, FMI_RESOLVING);
}
