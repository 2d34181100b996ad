#include "formats/growing.h"

#include <string.h>

#include "formats/shared.h"

void *fmi_growing_extend(fmi_growing *block, size_t size) {
    if (block->failed) return NULL;
    if (!block->data || block->size + size > block->room) {
        const size_t room = 2 * block->size + size;
        char *data = fmi_shared_resize(block->data, room);
        block->failed = !data;
        if (!data) return NULL;
        block->data = data;
        block->room = room;
    }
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
