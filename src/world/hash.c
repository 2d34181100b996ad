/* The digest of a world's state. The seed, parameters, capacities and everything derived stay out of it. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "world/internal.h"

static uint64_t add(uint64_t hash, const void *bytes, size_t size) { return XXH3_64bits_withSeed(bytes, size, hash); }

static uint64_t add_columns(uint64_t hash, const fmi_column *columns, uint32_t count, size_t rows) {
    for (uint32_t i = 0; i < count; i++) hash = add(hash, columns[i].data, rows * columns[i].size);
    return hash;
}

/* A sum, since the order of the records is not state. */
static uint64_t add_store(uint64_t hash, const fmi_tuples *store) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < store->count; i++) {
        sum += add(add(0, &store->shapes[i], sizeof(fmi_shape)), &store->records[i], sizeof(fmi_record));
    }
    return store->count ? add(hash, &sum, sizeof sum) : hash;
}

uint64_t fm_world_hash(fm_world *world) {
    if (fmi_channels_fetch(world, NULL)) world->broken = 1;
    const fmi_space space = world->space;
    const int64_t header[] = {world->tick, world->next_id, world->stopped, space.width, space.height, space.wrap};
    uint64_t hash = add(0, header, sizeof header);
    if (world->rock) hash = add(hash, world->rock, space.cells);
    hash = add_columns(hash, world->globals.columns, world->globals.count, 1);
    hash = add_columns(hash, world->cell.columns, world->cell.count, space.cells);
    for (uint32_t i = 0; i < world->field_count; i++) {
        hash = add(hash, world->fields[i].values, sizeof(float) * space.cells * world->fields[i].components);
    }
    for (fmi_kind *kind = world->kinds; kind < world->kinds + world->kind_count; kind++) {
        if (world->tracing) fmi_compact(world, kind); /* in mid-tick there may be holes */
        hash = add_columns(hash, kind->table.columns, kind->table.count + FMI_BUILT_IN_COLUMNS, kind->used);
    }
    return add_store(hash, &world->store);
}
