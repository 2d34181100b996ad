#include "world/workspace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/lock.h"
#include "os/memory.h"
#include "world/internal.h"

typedef struct searcher {
    _Alignas(64) fmi_paths paths; /* a search writes its counts at every step */
    int32_t *ways;
} searcher;

typedef struct lists {
    struct lists *next;
    char callback[32];
    void *rooms[]; /* by thread */
} lists;

typedef struct room {
    _Alignas(max_align_t) struct room *next; /* its bytes follow */
} room;

typedef struct fmi_workspace {
    room *rooms;
    uint64_t room_bytes;
    lists *lists;
    fmi_record *records;
    fmi_shape *shapes;
    uint32_t scans, ways;
    searcher searchers[];
} fmi_workspace;

static fmi_workspace *workspace_of(fm_world *world) {
    if (world->workspace) return world->workspace;
    fmi_workspace *space = aligned_alloc(_Alignof(fmi_workspace), sizeof *space + world->threads * sizeof(searcher));
    if (!space) return NULL;
    *space = (fmi_workspace){0};
    for (uint32_t i = 0; i < world->threads; i++) space->searchers[i] = (searcher){0};
    FMI_STORE(world->workspace, space);
    return space;
}

void fmi_reserve_searches(fm_world *world, uint32_t ways) {
    fmi_workspace *space = workspace_of(world);
    if (!space || ways <= space->ways) return;
    for (searcher *s = space->searchers; s < space->searchers + world->threads; s++) {
        free(s->ways);
        s->ways = NULL;
    }
    space->ways = ways;
}

void fmi_reserve_scans(fm_world *world, uint32_t scans) {
    fmi_workspace *space = workspace_of(world);
    if (!space || scans <= space->scans) return;
    free(space->records);
    free(space->shapes);
    space->records = calloc(world->store.capacity, scans * sizeof *space->records);
    space->shapes = calloc(world->store.capacity, scans * sizeof *space->shapes);
    space->scans = scans;
}

static lists *lists_of(const fmi_workspace *space, const char *callback) {
    lists *found = space ? space->lists : NULL;
    while (found && strcmp(found->callback, callback) != 0) found = found->next;
    return found;
}

void fmi_reserve_lists(fm_world *world, const char *callback, size_t bytes, uint32_t threads) {
    fmi_workspace *space = workspace_of(world);
    if (!space) return;
    lists *own = lists_of(space, callback);
    if (!own) {
        own = calloc(1, sizeof *own + world->threads * sizeof *own->rooms);
        if (!own) return;
        snprintf(own->callback, sizeof own->callback, "%s", callback);
        own->next = space->lists;
        space->lists = own;
    }
    for (uint32_t i = 0; i < threads; i++) {
        free(own->rooms[i]);
        own->rooms[i] = calloc(1, bytes + 64); /* so that no two threads write to one cache line */
    }
}

uint64_t fmi_spare_memory(const fm_world *world) {
    const uint64_t limit = fmi_memory_limit();
    return limit > world->budget.total ? limit - world->budget.total : 0;
}

void *fmi_reserve_room(fm_world *world, size_t bytes) {
    fmi_workspace *space = workspace_of(world);
    if (!space || space->room_bytes + bytes > fmi_spare_memory(world) / 2) return NULL;
    room *made = calloc(1, sizeof *made + bytes);
    if (!made) return NULL;
    space->room_bytes += bytes;
    made->next = space->rooms;
    space->rooms = made;
    return made + 1;
}

void *fmi_workspace_lists(const fm_context *context, const char *callback) {
    const lists *own = lists_of(context->world->workspace, callback);
    return own ? own->rooms[context->worker] : NULL;
}

void fmi_workspace_free(fm_world *world) {
    fmi_workspace *space = world->workspace;
    if (!space) return;
    for (searcher *s = space->searchers; s < space->searchers + world->threads; s++) {
        free(s->paths.nodes);
        free(s->paths.heap);
        free(s->paths.skews);
        free(s->ways);
    }
    while (space->lists) {
        lists *own = space->lists;
        space->lists = own->next;
        for (uint32_t i = 0; i < world->threads; i++) free(own->rooms[i]);
        free(own);
    }
    while (space->rooms) {
        room *own = space->rooms;
        space->rooms = own->next;
        free(own);
    }
    free(space->records);
    free(space->shapes);
    free(space);
    world->workspace = NULL;
}

fmi_paths *fmi_workspace_paths(fm_context *context) {
    fm_world *world = context->world;
    fmi_workspace *space = FMI_LOAD(world->workspace);
    if (!space) {
        fmi_lock(&world->lock);
        space = workspace_of(world);
        fmi_unlock(&world->lock);
    }
    searcher *s = space ? &space->searchers[context->worker] : NULL;
    if (s && !s->paths.nodes)
        s->paths = (fmi_paths){world->space, world->rock, calloc(world->space.cells, sizeof *s->paths.nodes),
                               .heap = s->paths.heap, .skews = s->paths.skews};
    if (s && !s->paths.heap) s->paths.heap = calloc(world->space.cells, sizeof *s->paths.heap);
    const bool deep = world->space.depth;
    if (s && !s->paths.skews && deep) s->paths.skews = calloc(world->space.cells, sizeof *s->paths.skews);
    if (s && !s->ways && space->ways) s->ways = calloc(world->space.cells, space->ways * sizeof *s->ways);
    if (s && s->paths.nodes && s->paths.heap && (s->paths.skews || !deep) && (s->ways || !space->ways))
        return &s->paths;
    (void)FMI_RAISE(context, FM_MEMORY, "there is no memory to search for paths in");
    return NULL;
}

int32_t *fmi_workspace_steps(const fm_context *context, uint32_t number) {
    const fm_world *world = context->world;
    return world->workspace->searchers[context->worker].ways + (size_t)number * world->space.cells;
}

fmi_scan fmi_workspace_scan(fm_context *context, uint32_t number, fmi_scan scan) {
    const fmi_workspace *space = context->world->workspace;
    if (!space || !space->records || !space->shapes) {
        (void)FMI_RAISE(context, FM_MEMORY, "there is no memory for a copy of the store to loop over");
        return (fmi_scan){0};
    }
    const size_t first = (size_t)number * context->world->store.capacity;
    for (uint32_t i = 0; i < scan.count; i++) {
        space->records[first + i] = scan.records[scan.slots[i]];
        space->shapes[first + i] = scan.shapes[scan.slots[i]];
    }
    return (fmi_scan){space->records + first, space->shapes + first, NULL, scan.count};
}
