#include "formats/growing.h"

#include <string.h>

#include "formats/shared.h"
#include "os/memory.h"

enum { STEP = 1 << 18 };

static bool reserve(fmi_growing *block, size_t size) {
    const size_t needed = block->size + size;
    if (!block->failed && (!block->data || needed > block->room)) {
        char *data = fmi_shared_resize(block->data, block->size + needed);
        block->failed = !data;
        if (data) block->data = data, block->room = block->size + needed;
    }
    if (block->failed) return false;
    block->ready = needed + STEP < block->room ? needed + STEP : block->room;
    if (block->ready > STEP) fmi_memory_prepare(block->data + block->size, block->ready - block->size);
    return true;
}

void *fmi_growing_extend(fmi_growing *block, size_t size) {
    if ((!block->data || block->size + size > block->ready) && !reserve(block, size)) return NULL;
    block->size += size;
    return block->data + block->size - size;
}

void fmi_growing_append(fmi_growing *block, const void *bytes, size_t size) {
    void *end = fmi_growing_extend(block, size);
    if (end && size) memcpy(end, bytes, size);
}

void *fmi_growing_take(fmi_growing *block) {
    void *data = block->failed ? NULL : fmi_shared_resize(block->data, block->size);
    if (data) *block = (fmi_growing){0};
    return data;
}

void fmi_growing_free(fmi_growing *block) {
    if (block->data) fmi_shared_release(block->data);
    *block = (fmi_growing){0};
}
