#include "backend/opencl/device.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/error.h"
#include "os/memory.h"

extern const fmi_embedded fmi_kernel_files[];

enum {
    GROUP = 64, /* a whole number of the 32 or 64 lanes that GPUs run together */
    HUGE_FROM = 4 << 20,
    MAX_IN_FLIGHT = 256, /* a host that never reads would otherwise queue commands until memory ran out */
};

static fm_status check(const fmi_gpu *gpu, int32_t code, const char *task, fm_error *error) {
    if (code == 0) return FM_OK;
    bool memory = code == FMI_CL_MEM_OBJECT_ALLOCATION_FAILURE || code == FMI_CL_OUT_OF_RESOURCES ||
                  code == FMI_CL_OUT_OF_HOST_MEMORY;
    return fmi_fail(error, memory ? FM_MEMORY : FM_UNAVAILABLE, "OpenCL device \"%s\" %s %s (error %d)", gpu->info.name,
                    memory ? "has too little memory or other resources to" : "failed to", task, code);
}

fm_status fmi_gpu_start(fmi_gpu *gpu, const char *choice, fm_error *error) {
    fmi_device_info devices[FMI_MAX_DEVICES];
    uint32_t count, picked;
    fm_status status = fmi_device_list(devices, &count, error);
    if (status == FM_OK) status = fmi_device_pick(devices, count, choice, &picked, error);
    if (status == FM_OK) status = fmi_opencl_load(&gpu->cl, error);
    if (status != FM_OK) return status;
    gpu->info = devices[picked];

    void *device = gpu->info.device_id;
    size_t widest[16] = {0};
    int32_t code = gpu->cl.GetDeviceInfo(device, FMI_CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof widest, widest, NULL);
    const char *asked = getenv("FORMIC_WORK_GROUP");
    const size_t group = asked && strtol(asked, NULL, 10) > 0 ? (size_t)strtol(asked, NULL, 10) : GROUP;
    gpu->widest_group = widest[0] < group ? widest[0] : group;
    const intptr_t properties[] = {FMI_CL_CONTEXT_PLATFORM, (intptr_t)gpu->info.platform_id, 0};
    if (code == 0) gpu->context = gpu->cl.CreateContext(properties, 1, &device, NULL, NULL, &code);
    if (code == 0) gpu->queue = gpu->cl.CreateCommandQueue(gpu->context, device, 0, &code);
    return check(gpu, code, "start", error);
}

void fmi_gpu_close(fmi_gpu *gpu) {
    if (!gpu) return;
    if (gpu->queue) {
        gpu->cl.Finish(gpu->queue);
        gpu->cl.ReleaseCommandQueue(gpu->queue);
    }
    if (gpu->context) gpu->cl.ReleaseContext(gpu->context);
    free(gpu);
}

static fm_status fail_build(fmi_gpu *gpu, void *program, const char *name, int32_t code, fm_error *error) {
    size_t size = 0;
    gpu->cl.GetProgramBuildInfo(program, gpu->info.device_id, FMI_CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log) gpu->cl.GetProgramBuildInfo(program, gpu->info.device_id, FMI_CL_PROGRAM_BUILD_LOG, size, log, NULL);
    fmi_fail(error, FM_UNAVAILABLE, "OpenCL device \"%s\" cannot build %s (error %d):\n%s", gpu->info.name, name, code,
             log && *log ? log : "its driver gave no log");
    free(log);
    return FM_UNAVAILABLE;
}

fm_status fmi_gpu_build(fmi_gpu *gpu, const char *name, const char *source, const char *options, fmi_gpu_program *out,
                        fm_error *error) {
    *out = (fmi_gpu_program){0};
    const char *texts[] = {
        "#pragma OPENCL FP_CONTRACT OFF\n",
        gpu->info.has_doubles ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#define HAS_DOUBLES\n" : "\n",
        /* Kernels test the constants of their space, and a driver may print its warnings on standard error. */
        "#ifdef __clang__\n#pragma clang diagnostic ignored \"-Wconstant-logical-operand\"\n#endif\n",
        "#line 1\n",
        source,
    };
    char flags[1024];
    if (snprintf(flags, sizeof flags, "-cl-std=CL1.2 %s", options) >= (int)sizeof flags) {
        return fmi_fail(error, FM_INVALID, "the compiler options for %s are too long", name);
    }
    int32_t code;
    out->handle = gpu->cl.CreateProgramWithSource(gpu->context, sizeof texts / sizeof *texts, texts, NULL, &code);
    if (code != 0) return check(gpu, code, "take a program", error);
    code = gpu->cl.BuildProgram(out->handle, 1, &gpu->info.device_id, flags, NULL, NULL);
    if (code == 0) return FM_OK;
    fm_status status = fail_build(gpu, out->handle, name, code, error);
    fmi_gpu_free_program(gpu, out);
    return status;
}

fm_status fmi_gpu_build_embedded(fmi_gpu *gpu, const char *path, const char *options, fmi_gpu_program *out,
                                 fm_error *error) {
    const fmi_embedded *file = fmi_embedded_find(fmi_kernel_files, path);
    assert(file);
    return fmi_gpu_build(gpu, path, file->text, options, out, error);
}

fm_status fmi_gpu_find_kernel(fmi_gpu *gpu, fmi_gpu_program program, const char *name, fmi_gpu_kernel *out,
                              fm_error *error) {
    int32_t code;
    *out = (fmi_gpu_kernel){.handle = gpu->cl.CreateKernel(program.handle, name, &code)};
    if (code == 0) {
        code = gpu->cl.GetKernelWorkGroupInfo(out->handle, gpu->info.device_id, FMI_CL_KERNEL_WORK_GROUP_SIZE,
                                              sizeof out->group, &out->group, NULL);
    }
    if (out->group > gpu->widest_group) out->group = gpu->widest_group;
    if (out->group == 0) out->group = 1;
    if (code != 0) fmi_gpu_free_kernel(gpu, out);
    char task[128];
    snprintf(task, sizeof task, "load the kernel %s", name);
    return check(gpu, code, task, error);
}

fm_status fmi_gpu_launch(fmi_gpu *gpu, fmi_gpu_kernel kernel, size_t columns, size_t rows,
                         const fmi_gpu_argument *arguments, uint32_t argument_count, fm_error *error) {
    if (columns == 0 || rows == 0) return FM_OK;
    int32_t code = 0;
    for (uint32_t i = 0; i < argument_count && code == 0; i++) {
        code = gpu->cl.SetKernelArg(kernel.handle, i, arguments[i].size, arguments[i].value);
    }
    const size_t local[] = {kernel.group, 1};
    const size_t global[] = {(columns + kernel.group - 1) / kernel.group * kernel.group, rows};
    if (code == 0)
        code = gpu->cl.EnqueueNDRangeKernel(gpu->queue, kernel.handle, 2, NULL, global, local, 0, NULL, NULL);
    if (code == 0) code = gpu->cl.Flush(gpu->queue);
    if (code == 0 && ++gpu->in_flight >= MAX_IN_FLIGHT) return fmi_gpu_finish(gpu, error);
    return check(gpu, code, "start a kernel", error);
}

fm_status fmi_gpu_check_room(const fmi_gpu *gpu, uint64_t size, const char *purpose, fm_error *error) {
    uint64_t room = gpu->info.memory - gpu->allocated;
    if (size <= room) return FM_OK;
    return fmi_fail(error, FM_MEMORY, "OpenCL device \"%s\" has too little memory for %s: %s is needed, %s is free",
                    gpu->info.name, purpose, fmi_format_size((double)size).text, fmi_format_size((double)room).text);
}

/* A driver for the processor would use small pages, and scattered reads would then spend their time on page tables. */
static void *map_huge_pages(const fmi_gpu *gpu, uint64_t size) {
    if (size < HUGE_FROM || strcmp(gpu->info.type, "cpu") != 0) return NULL;
    return fmi_memory_map(size, true);
}

fm_status fmi_gpu_allocate(fmi_gpu *gpu, uint64_t size, const char *purpose, fmi_gpu_buffer *out, fm_error *error) {
    assert(size > 0);
    *out = (fmi_gpu_buffer){0};
    if (size > gpu->info.largest_buffer) {
        return fmi_fail(error, FM_MEMORY,
                        "OpenCL device \"%s\" has too little memory for %s: a buffer of %s is needed, its limit is %s",
                        gpu->info.name, purpose, fmi_format_size((double)size).text,
                        fmi_format_size((double)gpu->info.largest_buffer).text);
    }
    fm_status status = fmi_gpu_check_room(gpu, size, purpose, error);
    if (status != FM_OK) return status;
    int32_t code;
    void *mapping = map_huge_pages(gpu, size);
    const uint64_t flags = FMI_CL_MEM_READ_WRITE | (mapping ? FMI_CL_MEM_USE_HOST_PTR : 0);
    void *memory = gpu->cl.CreateBuffer(gpu->context, flags, size, mapping, &code);
    if (code != 0) fmi_memory_unmap(mapping, size);
    if (code != 0) return check(gpu, code, "make a buffer", error);
    *out = (fmi_gpu_buffer){memory, size, mapping};
    gpu->allocated += size;
    return FM_OK;
}

fm_status fmi_gpu_write(fmi_gpu *gpu, fmi_gpu_buffer to, size_t offset, const void *from, size_t size,
                        fm_error *error) {
    assert(size > 0 && offset + size <= to.size);
    gpu->bytes_up += size;
    int32_t code = gpu->cl.EnqueueWriteBuffer(gpu->queue, to.memory, true, offset, size, from, 0, NULL, NULL);
    return check(gpu, code, "take data", error);
}

fm_status fmi_gpu_read(fmi_gpu *gpu, fmi_gpu_buffer from, size_t offset, void *to, size_t size, fm_error *error) {
    assert(size > 0 && offset + size <= from.size);
    gpu->bytes_down += size;
    gpu->in_flight = 0;
    int32_t code = gpu->cl.EnqueueReadBuffer(gpu->queue, from.memory, true, offset, size, to, 0, NULL, NULL);
    return check(gpu, code, "return data", error);
}

fm_status fmi_gpu_finish(fmi_gpu *gpu, fm_error *error) {
    gpu->in_flight = 0;
    return check(gpu, gpu->cl.Finish(gpu->queue), "finish its work", error);
}

void fmi_gpu_free_buffer(fmi_gpu *gpu, fmi_gpu_buffer *buffer) {
    if (buffer->mapping) gpu->cl.Finish(gpu->queue); /* a kernel may still be using it */
    if (buffer->memory) gpu->cl.ReleaseMemObject(buffer->memory);
    fmi_memory_unmap(buffer->mapping, buffer->size);
    gpu->allocated -= buffer->size;
    *buffer = (fmi_gpu_buffer){0};
}

void fmi_gpu_free_kernel(fmi_gpu *gpu, fmi_gpu_kernel *kernel) {
    if (kernel->handle) gpu->cl.ReleaseKernel(kernel->handle);
    *kernel = (fmi_gpu_kernel){0};
}

void fmi_gpu_free_program(fmi_gpu *gpu, fmi_gpu_program *program) {
    if (program->handle) gpu->cl.ReleaseProgram(program->handle);
    *program = (fmi_gpu_program){0};
}
