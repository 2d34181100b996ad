/* Builds targets and keeps them up to date. */
#include "space/targets.h"

#include <string.h>

enum { IN_BIN = 4 /* on average */ };

static void lay_out(fmi_targets *targets) {
    const uint64_t slots = targets->full.slots, bins = slots / IN_BIN + FMI_FEWEST_TILES;
    fmi_arena *arena = &targets->arena;
    targets->listed = fmi_arena_take(arena, slots + 1, sizeof *targets->listed);
    if (targets->full.space.depth) {
        fmi_kd_lay_out(&targets->kd, arena, targets->full.slots);
        return;
    }
    targets->blocks = fmi_arena_take(arena, bins + slots / FMI_BLOCK_LANES + 1, sizeof *targets->blocks);
    targets->filled = fmi_arena_take(arena, bins / 64 + 2, sizeof *targets->filled);
    targets->place = fmi_arena_take(arena, slots, sizeof *targets->place);
}

static bool reserve(fmi_targets *targets) {
    if (targets->arena.base) return true;
    /* A lane's number must fit in a word. */
    if (targets->full.slots > UINT32_MAX / 4) return false;
    targets->arena = (fmi_arena){.sparse = true};
    lay_out(targets);
    fm_error error;
    if (fmi_arena_open(&targets->arena, &error)) return false;
    lay_out(targets);
    return true;
}

FMI_INLINE void clear(fmi_block *block, uint32_t bin, uint32_t next) {
    for (int lane = 0; lane < FMI_BLOCK_LANES; lane++) block->x[lane] = block->y[lane] = __builtin_nanf("");
    block->next = next;
    block->bin = bin;
    block->count = 0;
}

/* The block with room in a bin whose own is full, and that holds `before` in all. */
static uint32_t extend(fmi_targets *targets, uint32_t bin, uint32_t before) {
    fmi_block *blocks = targets->blocks;
    if (before % FMI_BLOCK_LANES) return blocks[bin].next;
    const uint32_t added = targets->spare ? targets->spare : targets->blocks_used++;
    if (targets->spare) targets->spare = blocks[added].next;
    clear(&blocks[added], bin, blocks[bin].next);
    return blocks[bin].next = added;
}

FMI_INLINE void insert(fmi_targets *targets, uint32_t slot, fmi_point at, uint32_t bin, bool kept_up) {
    const uint32_t before = targets->blocks[bin].count++, lane = before % FMI_BLOCK_LANES;
    const uint32_t number = FMI_UNLIKELY(before >= FMI_BLOCK_LANES) ? extend(targets, bin, before) : bin;
    fmi_block *block = &targets->blocks[number];
    block->x[lane] = (float)at.x;
    block->y[lane] = (float)at.y;
    block->slot[lane] = slot;
    targets->filled[bin / 64] |= (uint64_t)1 << bin % 64;
    if (kept_up) targets->place[slot] = number * FMI_BLOCK_LANES + lane + 1;
}

FMI_INLINE bool matches(const fmi_targets *targets, uint32_t slot) {
    const bool holds = !targets->values || fmi_load(targets->values, targets->type, (int32_t)slot) == targets->value;
    return holds & !(targets->full.points.flags[slot] & FMI_DEAD);
}

static uint32_t list_matches(const fmi_targets *shared, uint32_t used) {
    const fmi_targets targets = *shared; /* a copy, which the stores below cannot change */
    const uint8_t *flags = targets.full.points.flags, *bytes = targets.values;
    uint32_t count = 0, slot = 0;
    if (bytes && fmi_is_unsigned_byte(targets.type) && fmi_fits(FM_U8, 0, UINT8_MAX, targets.value)) {
        const uint8_t wanted = (uint8_t)targets.value;
        for (; slot + sizeof(fmi_bytes) <= used; slot += sizeof(fmi_bytes)) {
            fmi_bytes held, marks;
            memcpy(&held, bytes + slot, sizeof held);
            memcpy(&marks, flags + slot, sizeof marks);
            const fmi_bytes passes = (fmi_bytes)((held == wanted) & ((marks & FMI_DEAD) == 0)) & 1;
            if (!(((fmi_words)passes)[0] | ((fmi_words)passes)[1])) continue;
            for (uint32_t i = 0; i < sizeof passes; i++) {
                targets.listed[count] = slot + i;
                count += passes[i];
            }
        }
    }
    for (; slot < used; slot++) {
        targets.listed[count] = slot;
        count += matches(&targets, slot);
    }
    return count;
}

static void fill(fmi_targets *shared, uint32_t used) {
    const fmi_tiling tiling = shared->tiling = fmi_tile(shared->full.space, shared->count / IN_BIN);
    const fmi_points points = shared->full.points;
    const uint32_t bins = shared->blocks_used = fmi_tile_count(&tiling);
    const bool kept_up = shared->kept_up;
    shared->slack = fmi_diameter(shared->full.space, true) * 0x1p-19;
    shared->spare = 0;
    shared->most = 2 * IN_BIN * bins;
    for (uint32_t bin = 0; bin < bins; bin++) clear(&shared->blocks[bin], bin, 0);
    memset(shared->filled, 0, (bins / 64 + 1) * sizeof *shared->filled);
    if (kept_up) memset(shared->place, 0, used * sizeof *shared->place);
    for (const uint32_t *slot = shared->listed, *end = slot + shared->count; slot < end; slot++) {
        const fmi_point at = fmi_point_of(points, *slot);
        insert(shared, *slot, at, fmi_tile_of(&tiling, at), kept_up);
    }
}

void fmi_targets_build(fmi_targets *targets, uint32_t used, uint32_t most) {
    const bool suits = reserve(targets) && (targets->count = list_matches(targets, used)) <= most;
    if (suits && targets->full.space.depth) {
        fmi_kd_build(&targets->kd, targets->full.points, used, targets->listed, targets->count);
    } else if (suits) {
        fill(targets, used);
    }
    FMI_STORE(targets->state, suits ? FMI_TARGETS_READY : FMI_TARGETS_ABANDONED);
}

/* The last of its bin takes its lane. */
void fmi_targets_remove(fmi_targets *targets, int32_t slot) {
    if (FMI_UNLIKELY(targets->full.space.depth)) {
        fmi_kd_remove(&targets->kd, (uint32_t)slot);
        return;
    }
    const uint32_t place = targets->place[slot];
    if (!place) return;
    fmi_block *blocks = targets->blocks, *block = &blocks[(place - 1) / FMI_BLOCK_LANES], *own = &blocks[block->bin];
    const uint32_t left = --own->count, lane = (place - 1) % FMI_BLOCK_LANES, last_lane = left % FMI_BLOCK_LANES;
    fmi_block *last = FMI_UNLIKELY(left >= FMI_BLOCK_LANES) ? &blocks[own->next] : own;
    block->x[lane] = last->x[last_lane];
    block->y[lane] = last->y[last_lane];
    targets->place[block->slot[lane] = last->slot[last_lane]] = place;
    targets->place[slot] = 0;
    last->x[last_lane] = last->y[last_lane] = __builtin_nanf("");
    targets->filled[own->bin / 64] &= ~((uint64_t)(left == 0) << own->bin % 64);
    targets->count--;
    if (FMI_UNLIKELY(last != own && last_lane == 0)) {
        own->next = last->next;
        last->next = targets->spare;
        targets->spare = (uint32_t)(last - blocks);
    }
}

void fmi_targets_update(fmi_targets *targets, int32_t slot, bool born) {
    if (born) (targets->full.space.depth ? targets->kd.leaf : targets->place)[slot] = 0;
    if (!matches(targets, (uint32_t)slot)) {
        fmi_targets_remove(targets, slot);
        return;
    }
    if (FMI_UNLIKELY(targets->full.space.depth)) {
        if (!fmi_kd_place(&targets->kd, targets->full.points, (uint32_t)slot)) targets->state = FMI_TARGETS_NONE;
        return;
    }
    const fmi_point at = fmi_point_of(targets->full.points, (uint32_t)slot);
    const uint32_t bin = fmi_tile_of(&targets->tiling, at), place = targets->place[slot];
    if (place) {
        fmi_block *block = &targets->blocks[(place - 1) / FMI_BLOCK_LANES];
        block->x[(place - 1) % FMI_BLOCK_LANES] = (float)at.x;
        block->y[(place - 1) % FMI_BLOCK_LANES] = (float)at.y;
        if (block->bin == bin) return;
        fmi_targets_remove(targets, slot);
    }
    insert(targets, (uint32_t)slot, at, bin, true);
    if (++targets->count > targets->most) targets->state = FMI_TARGETS_NONE;
}
