#include "backend/opencl/tools.h"

#include "world/inline.h"

#define KERNELS(X)                                                                                                     \
    X(fill), X(add_runs), X(spread_runs), X(count_keys), X(split_keys), X(deal), X(settle), X(find_bins), X(gather),   \
        X(mark_clear), X(list_marked), X(age_refusals), X(add_tallies), X(total_runs)
#define AS_NUMBER(name) KERNEL_##name
#define AS_TEXT(name) #name
enum { KERNELS(AS_NUMBER), KERNEL_COUNT };
static const char *const NAMES[FMI_TOOL_KERNELS] = {KERNELS(AS_TEXT)};

#define LAUNCH(name, items, ...)                                                                                       \
    (void)(fmi_tools_sound(tools) &&                                                                                   \
           FMI_GPU_LAUNCH(tools->gpu, tools->kernels[KERNEL_##name], items, 1, &tools->failure, __VA_ARGS__))

enum { ORDERED_RUN = 1024 /* as in src/world/totals.c */, EXACT_RUN = 64, TOTALS_PER_READ = 1024 };

static uint32_t runs_in(uint64_t count, uint32_t run) { return (uint32_t)((count + run - 1) / run); }

void fmi_tools_open(fmi_tools *tools, fmi_gpu *gpu, const char *source) {
    *tools = (fmi_tools){.gpu = gpu};
    fmi_gpu_build(gpu, "kernels/arrays.cl", source, "", &tools->program, &tools->failure);
    for (int i = 0; i < KERNEL_COUNT && fmi_tools_sound(tools); i++) {
        fmi_gpu_find_kernel(gpu, tools->program, NAMES[i], &tools->kernels[i], &tools->failure);
    }
    fmi_reserve(tools, &tools->report, FMK_REPORT_WORDS + FM_MAX_KINDS, sizeof(uint32_t));
}

void fmi_tools_close(fmi_tools *tools) {
    fmi_gpu_buffer *buffers[] = {&tools->report,      &tools->keys,      &tools->places,   &tools->ranks,
                                 &tools->fine_starts, &tools->totals[0], &tools->totals[1]};
    for (size_t i = 0; i < sizeof buffers / sizeof(fmi_gpu_buffer *); i++) fmi_gpu_free_buffer(tools->gpu, buffers[i]);
    for (int i = 0; i < FMI_SCAN_LEVELS; i++) fmi_gpu_free_buffer(tools->gpu, &tools->levels[i]);
    for (int i = 0; i < KERNEL_COUNT; i++) fmi_gpu_free_kernel(tools->gpu, &tools->kernels[i]);
    fmi_gpu_free_program(tools->gpu, &tools->program);
}

fm_status fmi_tools_outcome(fmi_tools *tools, fm_error *error) {
    const fm_status status = tools->failure.status;
    if (status && error) *error = tools->failure;
    tools->failure.status = FM_OK;
    return status;
}

void fmi_reserve(fmi_tools *tools, fmi_gpu_buffer *buffer, uint64_t count, uint64_t size) {
    if (!fmi_tools_sound(tools) || buffer->size >= count * size) return;
    fmi_gpu_free_buffer(tools->gpu, buffer);
    fmi_gpu_allocate(tools->gpu, count * size, "one more of this model's arrays", buffer, &tools->failure);
}

void fmi_reserve_scan(fmi_tools *tools, uint64_t count) {
    for (int level = 0; count > FMK_SCAN_RUN; level++) {
        count = runs_in(count, FMK_SCAN_RUN);
        fmi_reserve(tools, &tools->levels[level], count, sizeof(uint32_t));
    }
}

void fmi_reserve_sort(fmi_tools *tools, uint64_t count, bool ranked) {
    fmi_reserve(tools, &tools->keys, count, sizeof(uint32_t));
    fmi_reserve(tools, &tools->places, count, sizeof(uint32_t));
    fmi_reserve(tools, &tools->ranks, ranked ? count : 0, sizeof(uint64_t));
    fmi_reserve(tools, &tools->fine_starts, count + 1, sizeof(uint32_t));
    fmi_reserve_scan(tools, count + 1);
}

void fmi_read_words(fmi_tools *tools, fmi_gpu_buffer from, uint32_t first, uint32_t count, uint32_t *to) {
    if (fmi_tools_sound(tools)) {
        fmi_gpu_read(tools->gpu, from, first * sizeof *to, to, count * sizeof *to, &tools->failure);
    }
    for (uint32_t i = 0; !fmi_tools_sound(tools) && i < count; i++) to[i] = 0;
}

uint32_t fmi_read_word(fmi_tools *tools, fmi_gpu_buffer from, uint32_t at) {
    uint32_t word = 0;
    fmi_read_words(tools, from, at, 1, &word);
    return word;
}

void fmi_fill(fmi_tools *tools, fmi_gpu_buffer words, uint32_t first, uint32_t count, uint32_t value) {
    LAUNCH(fill, count, FMI_BUFFER(words), FMI_WORD(first), FMI_WORD(count), FMI_WORD(value));
}

static void scan_from(fmi_tools *tools, fmi_gpu_buffer words, uint32_t count, int level) {
    const uint32_t runs = runs_in(count, FMK_SCAN_RUN);
    const fmi_gpu_buffer sums = tools->levels[level];
    if (runs > 1) {
        LAUNCH(add_runs, runs, FMI_BUFFER(words), FMI_BUFFER(sums), FMI_WORD(count));
        scan_from(tools, sums, runs, level + 1);
    }
    LAUNCH(spread_runs, runs, FMI_BUFFER(words), FMI_BUFFER(sums), FMI_WORD(count));
}

void fmi_scan(fmi_tools *tools, fmi_gpu_buffer words, uint32_t count) {
    fmi_reserve_scan(tools, count);
    scan_from(tools, words, count, 0);
}

static void count_buckets(fmi_tools *tools, uint32_t count, uint32_t buckets, fmi_gpu_buffer starts) {
    fmi_fill(tools, starts, 0, buckets + 1, 0);
    LAUNCH(count_keys, count, FMI_BUFFER(tools->keys), FMI_BUFFER(tools->places), FMI_BUFFER(starts),
           FMI_BUFFER(tools->report), FMI_WORD(count), FMI_WORD(buckets));
    fmi_scan(tools, starts, buckets + 1);
}

void fmi_sort(fmi_tools *tools, uint32_t count, uint32_t buckets, bool ranked, fmi_gpu_buffer starts,
              fmi_gpu_buffer sorted) {
    fmi_fill(tools, tools->report, FMK_CROWDED, 1, 0);
    count_buckets(tools, count, buckets, starts);
    if (fmi_read_word(tools, tools->report, FMK_CROWDED)) {
        LAUNCH(split_keys, count, FMI_BUFFER(tools->keys), FMI_BUFFER(tools->ranks), FMI_BUFFER(starts),
               FMI_WORD(count), FMI_WORD(buckets), FMI_WORD(ranked));
        starts = tools->fine_starts;
        buckets = count;
        count_buckets(tools, count, buckets, starts);
    }
    LAUNCH(deal, count, FMI_BUFFER(tools->keys), FMI_BUFFER(tools->places), FMI_BUFFER(starts), FMI_BUFFER(sorted),
           FMI_WORD(count), FMI_WORD(buckets));
    LAUNCH(settle, buckets, FMI_BUFFER(sorted), FMI_BUFFER(tools->ranks), FMI_BUFFER(starts), FMI_WORD(buckets),
           FMI_WORD(ranked));
}

void fmi_find_bins(fmi_tools *tools, const fmi_gpu_buffer *axes, bool continuous, fmk_census census) {
    LAUNCH(find_bins, census.used, FMI_BUFFER(axes[0]), FMI_BUFFER(axes[1]), FMI_BUFFER(axes[2]),
           FMI_BUFFER(tools->keys), FMI_GPU_ARGUMENT(census.scale), FMI_WORD(census.used), FMI_WORD(continuous),
           FMI_WORD(census.columns), FMI_WORD(census.planes > 1 ? census.rows : 0));
}

void fmi_list_clear(fmi_tools *tools, fmi_gpu_buffer bytes, uint32_t count, fmi_gpu_buffer before,
                    fmi_gpu_buffer rows) {
    LAUNCH(mark_clear, count + 1, FMI_BUFFER(bytes), FMI_BUFFER(before), FMI_WORD(count));
    fmi_scan(tools, before, count + 1);
    LAUNCH(list_marked, count, FMI_BUFFER(before), FMI_BUFFER(rows), FMI_WORD(count));
}

void fmi_gather_rows(fmi_tools *tools, fmi_gpu_buffer from, fmi_gpu_buffer to, fmi_gpu_buffer rows, uint32_t count,
                     uint32_t size) {
    LAUNCH(gather, count, FMI_BUFFER(from), FMI_BUFFER(to), FMI_BUFFER(rows), FMI_WORD(count), FMI_WORD(size));
}

void fmi_age_refusals(fmi_tools *tools, fmi_gpu_buffer flags, uint32_t count) {
    LAUNCH(age_refusals, count, FMI_BUFFER(flags), FMI_WORD(count));
}

void fmi_add_tallies(fmi_tools *tools, fmi_gpu_buffer tallies, uint32_t count) {
    LAUNCH(add_tallies, runs_in(count, FMK_TALLY_RUN), FMI_BUFFER(tallies), FMI_BUFFER(tools->report), FMI_WORD(count));
}

static double add_in_order(fmi_tools *tools, fmi_gpu_buffer totals, uint32_t count) {
    double total = 0, part[TOTALS_PER_READ];
    for (uint32_t first = 0; first < count && fmi_tools_sound(tools); first += TOTALS_PER_READ) {
        const uint32_t length = count - first < TOTALS_PER_READ ? count - first : TOTALS_PER_READ;
        if (fmi_gpu_read(tools->gpu, totals, first * sizeof *part, part, length * sizeof *part, &tools->failure)) break;
        for (uint32_t i = 0; i < length; i++) total += part[i];
    }
    return fmi_canonical(total);
}

/* Whole numbers that cannot reach 2^53 add up the same in any order, so only their one total has to cross. */
double fmi_total_rows(fmi_tools *tools, fmi_gpu_buffer values, fm_type type, uint32_t count, bool sum, double wanted) {
    const bool wide = FMI_TYPE[type].size >= 4;
    const bool exact = !sum || (!fmi_is_real(type) && (!wide || count <= 1 << 21));
    const uint32_t run = exact ? EXACT_RUN : ORDERED_RUN;
    for (int side = 0;; side ^= 1) {
        const uint32_t runs = runs_in(count, run);
        fmi_reserve(tools, &tools->totals[side], runs, sizeof(double));
        LAUNCH(total_runs, runs, FMI_BUFFER(values), FMI_BUFFER(tools->totals[side]), FMI_GPU_ARGUMENT(wanted),
               FMI_WORD(count), FMI_WORD(run), FMI_WORD(type), FMI_WORD(sum));
        values = tools->totals[side];
        if (!exact || runs <= 1) return add_in_order(tools, values, runs);
        count = runs;
        type = FM_F64;
        sum = true;
    }
}
