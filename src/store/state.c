#include "store/state.h"

#include <stdlib.h>

#include "os/memory.h"
#include "world/event_queue.h"
#include "world/internal.h"
#include "world/links.h"
#include "world/tick.h"

typedef union link {
    union link *next;
    max_align_t alignment;
} link;

void *fmi_snapshot_own(fmi_snapshot *snapshot, size_t count, size_t size) {
    link *block = calloc(1, sizeof *block + count * size);
    if (!block) return NULL;
    block->next = snapshot->owned;
    snapshot->owned = block;
    return block + 1;
}

void fmi_snapshot_free(fmi_snapshot *snapshot) {
    if (!snapshot) return;
    for (link *block = snapshot->owned, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    fmi_memory_unmap(snapshot->mapping, snapshot->mapped);
    free(snapshot);
}

fm_status fmi_snapshot_of(fm_world *world, fmi_snapshot **out, fm_error *error) {
    *out = NULL;
    fm_status status = fmi_world_usable(world, error);
    if (!status) status = fmi_channels_fetch(world, error);
    if (status) return status;
    fmi_snapshot *snapshot = malloc(sizeof *snapshot + fmi_description_size(world));
    if (!snapshot) return fmi_fail(error, FM_MEMORY, "no memory to describe the world");
    fmi_events_list(world);
    fmi_links_close(world);
    fmi_describe(world, snapshot, snapshot + 1);
    *out = snapshot;
    return FM_OK;
}
