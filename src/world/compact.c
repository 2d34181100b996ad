/* Closes the holes that the dead leave, keeping the order of ids. */
#include <string.h>

#include "world/link_internal.h"

enum {
    IN_PARALLEL_FROM = 1 << 18 /* fewer would only leave the caller's cache */,
    FEW_DEAD = 32 /* one in this many */
};

typedef struct compaction {
    const fmi_kind *kind;
    const uint32_t *slots; /* of the holes and then `used` if there are few, else of each survivor */
    uint32_t first;        /* the first hole */
    bool few, vectors;
} compaction;

#define GATHER(type)                                                                                                   \
    _Pragma("GCC unroll 4") for (uint32_t i = first; i < live; i++)((type *)data)[i] = ((type *)data)[slots[i]]

static bool can_squeeze(const fmi_column *column) { return column->size == 4 || column->size == 8; }

static void compact_column(void *user, uint32_t job, uint32_t worker) {
    (void)worker;
    const compaction *c = user;
    const uint32_t live = c->kind->live, first = c->first, *slots = c->slots;
    const fmi_column *column = &c->kind->table.columns[job];
    const size_t size = column->size;
    char *data = column->data;
    if (c->few && fmi_is_long_list(column)) {
        for (uint32_t from = first, to = first; to < live; from++) {
            if (fmi_alive(c->kind, (int32_t)from)) fmi_array_copy(column, data + to++ * size, data + from * size);
        }
        return;
    }
    if (c->few) {
        for (uint32_t i = 0; i < c->kind->used - live; i++) {
            memmove(data + (slots[i] - i) * size, data + (slots[i] + 1) * size, (slots[i + 1] - slots[i] - 1) * size);
        }
        return;
    }
#ifdef __x86_64__
    if (c->vectors && can_squeeze(column)) {
        fmi_squeeze(data, size, c->kind->flags, first, c->kind->used);
        return;
    }
#endif
    switch (size) {
    case 1: GATHER(uint8_t); break;
    case 2: GATHER(uint16_t); break;
    case 4: GATHER(uint32_t); break;
    case 8: GATHER(uint64_t); break;
    default:
        for (uint32_t i = first; i < live; i++) fmi_array_copy(column, data + i * size, data + slots[i] * size);
    }
}

static uint32_t next_dead(const uint8_t *flags, uint32_t slot) {
    for (uint64_t eight;; slot += 8) {
        memcpy(&eight, flags + slot, sizeof eight);
        eight &= FMI_DEAD * 0x0101010101010101u;
        if (eight) return slot + (uint32_t)__builtin_ctzll(eight) / 8;
    }
}

static void list_holes(fmi_kind *kind, uint32_t *holes) {
    const uint32_t count = kind->used - kind->live, acting = kind->acting;
    for (uint32_t i = 0; i < count; i++) {
        holes[i] = next_dead(kind->flags, i ? holes[i - 1] + 1 : 0);
        kind->acting -= holes[i] < acting;
    }
    holes[count] = kind->used;
}

static uint32_t list_run(const uint8_t *flags, uint32_t begin, uint32_t end, uint32_t *survivors, uint32_t kept) {
    for (uint32_t slot = begin; slot < end; slot++) {
        survivors[kept] = slot;
        kept += ~flags[slot] & FMI_DEAD;
    }
    return kept;
}

static void list_survivors(fmi_kind *kind, uint32_t first, uint32_t *survivors) {
    uint32_t next = first, kept = first;
    if (kind->acting > next) {
        next = kind->acting;
        kind->acting = kept = list_run(kind->flags, first, next, survivors, kept);
    }
    list_run(kind->flags, next, kind->used, survivors, kept);
}

static bool needs_survivors(const fmi_kind *kind) {
    for (uint32_t i = 0; i < kind->table.count; i++) {
        if (!can_squeeze(&kind->table.columns[i])) return true;
    }
    return false;
}

/* No flag but FMI_DEAD is set. */
static uint32_t count_living(const uint8_t *flags, uint32_t slots) {
    uint32_t dead = 0;
    for (uint32_t slot = 0; slot < slots; slot++) dead += flags[slot];
    return slots - dead;
}

void fmi_compact(fm_world *world, fmi_kind *kind) {
    if (kind->links) fmi_link_rows_compact(world, kind);
    if (kind->used == kind->live) return;
    if (kind->linked) fmi_links_follow_compaction(world, kind);
    compaction c = {kind, world->order, next_dead(kind->flags, 0), kind->used - kind->live < kind->used / FEW_DEAD,
                    world->avx2};
    const bool flagged = kind->refusals_now || kind->refusals_last;
    if (c.few) {
        list_holes(kind, world->order);
    } else if (flagged || !c.vectors || needs_survivors(kind)) {
        list_survivors(kind, c.first, world->order);
    } else {
        kind->acting = kind->acting == kind->used ? kind->live : count_living(kind->flags, kind->acting);
    }
    /* The flags say what to keep of the other columns, so they go last. */
    if (kind->deep) compact_column(&c, kind->table.count + FMI_Z_COLUMN, 0);
    const uint32_t last = kind->table.count + FMI_BUILT_IN_COLUMNS - 1;
    fmi_pool_run(kind->used >= IN_PARALLEL_FROM ? world->pool : NULL, last, compact_column, &c);
    if (flagged) {
        compact_column(&c, last, 0);
    } else {
        memset(kind->flags, 0, kind->live);
    }
    kind->used = kind->live;
    kind->index.valid = 0;
}

/* Lets a layer have the same number of births, however many holes earlier layers left. */
void fmi_make_room(fm_world *world) {
    for (fmi_kind *kind = world->kinds; kind < world->kinds + world->kind_count; kind++) {
        if (kind->used > kind->capacity) fmi_compact(world, kind);
        kind->slot_limit = kind->used + fmi_most_births(kind);
    }
    fmi_links_tidy(world);
}
