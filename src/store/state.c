#include "store/state.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "world/internal.h"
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
    if (snapshot->mapping) munmap(snapshot->mapping, snapshot->mapped);
    free(snapshot);
}

static bool describe_table(fmi_snapshot *snapshot, fmi_snapshot_table *out, const fmi_table *table) {
    out->columns = fmi_snapshot_own(snapshot, table->count, sizeof *out->columns);
    for (; out->columns && out->count < table->count; out->count++) {
        const fmi_column *c = &table->columns[out->count];
        const uint32_t name_count = c->type == FM_ENUM ? (uint32_t)c->high + 1 : 0;
        out->columns[out->count] =
            (fmi_snapshot_column){c->name, c->names, name_count, c->type, c->size, c->memory, c->data};
    }
    return out->columns != NULL;
}

static bool describe(fmi_snapshot *s, const fm_world *world) {
    *s = (fmi_snapshot){.space = world->space,
                        .tick = world->tick,
                        .next_id = world->next_id,
                        .seed = world->seed,
                        .stopped = world->stopped,
                        .rock = world->rock,
                        .field_count = world->field_count,
                        .kind_count = world->kind_count,
                        .records = world->store.records,
                        .shapes = world->store.shapes,
                        .record_count = world->store.count,
                        .handled = world->handled,
                        .model = ""};
    s->fields = fmi_snapshot_own(s, s->field_count, sizeof *s->fields);
    s->kinds = fmi_snapshot_own(s, s->kind_count, sizeof *s->kinds);
    if (!s->fields || !s->kinds) return false;
    for (uint32_t i = 0; i < s->field_count; i++) {
        const fmi_field *field = &world->fields[i];
        s->fields[i] = (fmi_snapshot_field){world->channels[i].name, field->components, field->values};
    }
    for (uint32_t i = 0; i < s->kind_count; i++) {
        const fmi_kind *k = &world->kinds[i];
        s->kinds[i] = (fmi_snapshot_kind){k->name, k->used, k->solid, k->continuous, k->id, k->x, k->y, k->flags, {0}};
        if (!describe_table(s, &s->kinds[i].table, &k->table)) return false;
    }
    return describe_table(s, &s->cell, &world->cell) && describe_table(s, &s->globals, &world->globals);
}

fm_status fmi_snapshot_of(fm_world *world, fmi_snapshot **out, fm_error *error) {
    *out = NULL;
    fm_status status = fmi_world_usable(world, error);
    if (!status) status = fmi_channels_fetch(world, error);
    if (status) return status;
    fmi_snapshot *snapshot = malloc(sizeof *snapshot);
    if (!snapshot || !describe(snapshot, world)) {
        fmi_snapshot_free(snapshot);
        return fmi_fail(error, FM_MEMORY, "no memory to describe the world");
    }
    *out = snapshot;
    return FM_OK;
}
