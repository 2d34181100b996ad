/* Scans, sorts and totals on a device: the host's side of kernels/arrays.cl.
 *
 * A layer takes dozens of steps, any of which can fail. So the first failure is kept, and makes every later step do
 * nothing and read zeros, until fmi_tools_outcome hands it over. */
#ifndef FORMIC_OPENCL_TOOLS_H
#define FORMIC_OPENCL_TOOLS_H

#include "backend/opencl/device.h"
#include "backend/opencl/protocol.h"
#include "formic/world.h"

enum { FMI_SCAN_LEVELS = 7, FMI_TOOL_KERNELS = 14 };

typedef struct fmi_tools {
    fmi_gpu *gpu;
    fm_error failure;
    fmi_gpu_program program;
    fmi_gpu_kernel kernels[FMI_TOOL_KERNELS];
    fmi_gpu_buffer report, keys, places, ranks, fine_starts, totals[2], levels[FMI_SCAN_LEVELS];
} fmi_tools;

void fmi_tools_open(fmi_tools *tools, fmi_gpu *gpu, const char *source);
void fmi_tools_close(fmi_tools *tools);
static inline bool fmi_tools_sound(const fmi_tools *tools) { return tools->failure.status == FM_OK; }
fm_status fmi_tools_outcome(fmi_tools *tools, fm_error *error);

/* Makes a buffer at least this large. What it held is lost if it has to grow. */
void fmi_reserve(fmi_tools *tools, fmi_gpu_buffer *buffer, uint64_t count, uint64_t size);

/* The same for all that sorting so many items, or scanning so many words, needs within `tools`. */
void fmi_reserve_sort(fmi_tools *tools, uint64_t count, bool ranked);
void fmi_reserve_scan(fmi_tools *tools, uint64_t count);

void fmi_read_words(fmi_tools *tools, fmi_gpu_buffer from, uint32_t first, uint32_t count, uint32_t *to);
uint32_t fmi_read_word(fmi_tools *tools, fmi_gpu_buffer from, uint32_t at);
void fmi_fill(fmi_tools *tools, fmi_gpu_buffer words, uint32_t first, uint32_t count, uint32_t value);

/* Replaces each word by the sum of those before it. */
void fmi_scan(fmi_tools *tools, fmi_gpu_buffer words, uint32_t count);

/* Lists the items in `sorted` by their `keys` modulo `buckets`, then by their `ranks` if asked, then by number. Bucket
 * b holds places starts[b] to starts[b + 1] - 1. The keys are lost. */
void fmi_sort(fmi_tools *tools, uint32_t count, uint32_t buckets, bool ranked, fmi_gpu_buffer starts,
              fmi_gpu_buffer sorted);

/* Sets `keys` to the bins of positions. */
void fmi_find_bins(fmi_tools *tools, const fmi_gpu_buffer *axes, bool continuous, fmk_census census); /* x, y and z */

/* Lists in `rows` the bytes whose lowest bit is clear. before[i] becomes the number of them before byte i. */
void fmi_list_clear(fmi_tools *tools, fmi_gpu_buffer bytes, uint32_t count, fmi_gpu_buffer before, fmi_gpu_buffer rows);

void fmi_gather_rows(fmi_tools *tools, fmi_gpu_buffer from, fmi_gpu_buffer to, fmi_gpu_buffer rows, uint32_t count,
                     uint32_t size);
void fmi_age_refusals(fmi_tools *tools, fmi_gpu_buffer flags, uint32_t count);
void fmi_add_tallies(fmi_tools *tools, fmi_gpu_buffer tallies, uint32_t count);

/* As in src/world/totals.c: the sum, or the count of `wanted`. */
double fmi_total_rows(fmi_tools *tools, fmi_gpu_buffer values, fm_type type, uint32_t count, bool sum, double wanted);

#endif
