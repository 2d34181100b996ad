/* The digest of a world's state. The seed, parameters, capacities and everything derived stay out of it. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/arrays.h"
#include "world/event_queue.h"
#include "world/internal.h"
#include "world/links.h"
#include "world/regions.h"

static uint64_t add(uint64_t hash, const void *bytes, size_t size) { return XXH3_64bits_withSeed(bytes, size, hash); }

/* Each list's count, and then its elements in order. */
static uint64_t add_lists(uint64_t hash, const fmi_snapshot_column *column, uint64_t rows) {
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_64bits_reset_withSeed(&state, hash);
    for (uint64_t row = 0; row < rows; row++) {
        const fmi_list *list = (const fmi_list *)((const char *)column->data + row * column->size);
        const fmi_list_runs runs = fmi_runs_of(column->type, column->array, list);
        XXH3_64bits_update(&state, &list->count, sizeof list->count);
        for (int i = 0; i < 2 && runs.sizes[i]; i++) XXH3_64bits_update(&state, runs.bytes[i], runs.sizes[i]);
    }
    return XXH3_64bits_digest(&state);
}

static void add_region(void *user, const fmi_region *region) {
    uint64_t *hash = user;
    if (region->column && fmi_is_list(region->column->array)) {
        *hash = add_lists(*hash, region->column, region->rows);
    } else if (region->sort != FMI_SHAPES_REGION && region->sort != FMI_RECORDS_REGION) {
        *hash = add(*hash, region->data, region->rows * region->row_size);
    }
}

/* A sum, since the order of the records is not state. */
static uint64_t add_records(uint64_t hash, const fmi_snapshot *state) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < state->record_count; i++) {
        sum += add(add(0, &state->shapes[i], sizeof(fmi_shape)), &state->records[i], sizeof(fmi_record));
    }
    return state->record_count ? add(hash, &sum, sizeof sum) : hash;
}

uint64_t fmi_snapshot_hash(const fmi_snapshot *state) {
    const fmi_space space = state->space;
    const int64_t header[] = {state->tick, state->next_id, state->stopped, space.width, space.height, space.wrap};
    uint64_t hash = add(0, header, sizeof header);
    const int64_t geometry[] = {space.shape, space.depth};
    if (space.shape != FMI_SQUARES || space.depth) hash = add(hash, geometry, sizeof geometry);
    if (state->event_count) hash = add(hash, &state->scheduled, sizeof state->scheduled);
    if (state->link_count) hash = add(hash, &state->next_link_id, sizeof state->next_link_id);
    fmi_regions_visit(state, FMI_WORLD_ORDER, add_region, &hash);
    return add_records(hash, state);
}

uint64_t fm_world_hash(fm_world *world) {
    if (fmi_channels_fetch(world, NULL)) world->broken = 1;
    /* In mid-tick there may be holes. */
    for (uint32_t i = 0; world->tracing && i < world->kind_count; i++) fmi_compact(world, &world->kinds[i]);
    fmi_events_list(world);
    fmi_links_close(world);
    fmi_snapshot state;
    fmi_describe(world, &state, world->description);
    return fmi_snapshot_hash(&state);
}
