/* The queries of translated code. */
#ifndef FORMIC_NATIVE_LOOKS_H
#define FORMIC_NATIVE_LOOKS_H

#include "backend/native/turn.h"

FMI_INLINE int32_t fmn_random_empty(fmn_turn *turn, bool entity, fmi_space space, bool obstacles) {
    if (!obstacles) return (int32_t)fmi_below(fmn_draw(turn, entity), space.cells);
    if (FMI_UNLIKELY(!fmi_worth_guessing(turn->world->vacancies.count, space.cells))) {
        return fmn_drew(turn, fmi_random_empty(fmn_core(turn)));
    }
    for (const uint8_t *blocked = turn->world->blocked;;) {
        int32_t found = FM_NONE;
        for (int i = 0; i < FMI_GUESSES; i++) found = fmi_guess(blocked, space.cells, fmn_draw(turn, entity), found);
        if (!FMI_UNLIKELY(found == FM_NONE)) return found;
    }
}

/* As fmi_random_empty_near, for a grid entity at x, y and a whole radius. */
FMI_INLINE int32_t fmn_random_empty_near(fmn_turn *turn, bool entity, fmn_kind k, fmi_space space, int32_t slot,
                                         int32_t x, int32_t y, int32_t r, bool manhattan) {
    if (FMI_UNLIKELY(!fmi_square_inside(space, x, y, r))) {
        return fmn_drew(turn, fmi_random_empty_near(fmn_core(turn), k.kind, slot, r, manhattan));
    }
    const int32_t side = 2 * r + 1, cell = fmi_cell_index(space, x, y);
    const uint8_t *blocked = turn->world->blocked;
    const fmi_stream stream = {turn->key + fmn_owner(turn, entity) * FMI_STEP_OWNER, &turn->draws};
    if (blocked && (r == 1 || r == 2)) {
        const int32_t place = fmi_random_vacancy_around(space, cell, y, r, manhattan, blocked, stream);
        if (place == FM_NONE) return FM_NONE;
        const int32_t found =
            cell + ((int32_t)((uint32_t)place / side) - r) * (space.width - side) + place - r * side - r;
        if (found < 0) __builtin_unreachable();
        return found;
    }
    const fmi_metric metric = space.shape == FMI_HEXAGONS ? fmi_hex_metric(y) : fmi_metric_for(false, manhattan);
    const fmi_area area = {(int64_t)side * side, x, y, -r, -r, side, metric, r, 0, 0, 0};
    return fmi_random_vacancy_in(space, &area, blocked, stream);
}

/* Leaves one of a list at its start, chosen at random. */
FMI_INLINE int32_t fmn_choose_listed(fmn_turn *turn, bool entity, uint32_t *slots, uint32_t count) {
    if (count > 1) *slots = slots[fmi_below(fmn_draw(turn, entity), count)];
    return count > 0;
}

/* Lists the slots of the living grid entities in one cell, given a plain index. */
FMI_INLINE uint32_t fmn_list_cell(const fmi_index *index, const uint8_t *flags, int32_t x, int32_t y, uint32_t skip,
                                  uint32_t *slots) {
    const fmi_entries in = index->entries;
    const uint32_t *start = index->start + fmi_grid_bin(index, x, y);
    uint32_t count = 0;
    for (uint32_t i = start[0], end = start[1]; i < end; i++) {
        const uint32_t slot = slots[count] = in.slot[i];
        count += (slot != skip) & !(flags[slot] & FMI_DEAD) & (index->shift == 0 || ((in.x[i] == x) & (in.y[i] == y)));
    }
    return count;
}

/* Whether the index is plain, and holds no crowd in the bin of a cell. */
FMI_INLINE bool fmn_few_here(const fmi_index *index, int32_t x, int32_t y) {
    if (!fmi_index_plain(index)) return false;
    const uint32_t *start = index->start + fmi_grid_bin(index, x, y);
    return start[1] - start[0] <= FMI_CROWD;
}

/* As fmi_pick with a radius below 1 and no filter, for two grid kinds, when fmn_few_here holds. */
FMI_INLINE int32_t fmn_pick_here(fmn_turn *turn, bool entity, fmn_kind k, int32_t x, int32_t y, uint32_t skip,
                                 uint32_t top) {
    const fmi_entries out = turn->context->found;
    const uint32_t count = fmn_list_cell(&k.kind->index, k.flags, x, y, skip, out.slot + top);
    return fmn_choose_listed(turn, entity, out.slot + top, count);
}

/* The other cells within `r` steps that hold a byte, where none lies beyond an edge. */
FMI_INLINE int32_t fmn_count_around(fmi_space space, const uint8_t *cells, int32_t x, int32_t y, int32_t r,
                                    bool manhattan, uint8_t wanted) {
    cells += fmi_cell_index(space, x, y);
    int32_t count = -(*cells == wanted);
    if (space.shape == FMI_HEXAGONS) return count + fmi_count_hexagon(cells, space.width, y, r, wanted);
    if (!manhattan)
        return count + fmi_count_bytes(cells - r * space.width - r, space.width, 2 * r + 1, 2 * r + 1, wanted);
    for (int32_t dy = -r; dy <= r; dy++) {
        const int32_t half = r - __builtin_abs(dy);
        for (int32_t dx = -half; dx <= half; dx++) count += cells[dy * space.width + dx] == wanted;
    }
    return count;
}

/* The core counts and chooses faster than a walk along a longer chain. */
enum { FMN_LONG_CHAIN = 32 };

/* Lists the slots of the living in one cell. A filter, if there is one, is of the given type. It gives FM_NONE if there
 * are no chains, and on a long chain unless `whole` is set. */
FMI_INLINE int32_t fmn_list_chain(fmi_chains chains, uint32_t *slots, const uint8_t *flags, int32_t cell, uint32_t skip,
                                  const void *filter, int type, double value, bool whole) {
    if (FMI_UNLIKELY(!chains.head)) return FM_NONE;
    int32_t count = 0;
    for (uint32_t link = chains.head[cell], left = FMN_LONG_CHAIN; link; link = chains.next[link - 1]) {
        if (!whole && FMI_UNLIKELY(--left == 0)) return FM_NONE;
        const uint32_t slot = slots[count] = link - 1;
        count += (skip == UINT32_MAX || slot != skip) & !(flags[slot] & FMI_DEAD) &
                 (!filter || fmi_load(filter, type, (int32_t)slot) == fmi_comparable(type, value));
    }
    if (count < 0) __builtin_unreachable();
    return count;
}

#endif
