/* How translated code reads, and keeps up, the tables by cell of world/lookups.h. */
#ifndef FORMIC_NATIVE_BY_CELL_H
#define FORMIC_NATIVE_BY_CELL_H

#include "backend/native/turn.h"
#include "world/lookups.h"

FMI_INLINE int32_t fmn_cell_of(fmi_space space, fmn_kind k, int32_t slot) {
    return fmi_cell_index(space, ((const int32_t *)k.x)[slot], fmi_row_of(space, k.y, k.z, slot));
}

/* The sum within `r` steps of a cell, where none lies beyond an edge. */
FMI_INLINE int32_t fmn_sum_inside(fmi_space space, const uint32_t *tally, int32_t x, int32_t y, int32_t r,
                                  bool manhattan) {
    typedef uint32_t four __attribute__((vector_size(16)));
    four sums = {0}, run;
    uint32_t sum = 0;
    tally += fmi_cell_index(space, x, y);
    for (int32_t dy = -r; dy <= r; dy++) {
        const fmi_stretch span = fmi_row_within(space, y, dy, r, manhattan);
        const uint32_t *row = tally + dy * space.width + span.first;
        int32_t i = 0;
        for (; i + 4 <= span.count; i += 4) {
            __builtin_memcpy(&run, row + i, sizeof run);
            sums += run;
        }
        for (; i < span.count; i++) sum += row[i];
    }
    return (int32_t)(sum + sums[0] + sums[1] + sums[2] + sums[3]);
}

/* The same anywhere in one plane. On a wrapped space the square must not meet itself. */
FMI_INLINE int32_t fmn_sum_plane(fmi_space space, const uint32_t *tally, int32_t x, int32_t y, int32_t r,
                                 bool manhattan) {
    if (r > 0 && FMI_UNLIKELY(!fmi_square_inside(space, x, y, r)))
        return fmi_sum_at_edge(space, tally, x, y, r, manhattan);
    return fmn_sum_inside(space, tally, x, y, r, manhattan);
}

/* The same through the planes in reach. */
FMI_INLINE int32_t fmn_sum_tally(fmi_space space, const uint32_t *tally, int32_t x, int32_t y, int32_t z, int32_t r,
                                 bool manhattan) {
    if (!space.depth) return fmn_sum_plane(space, tally, x, y, r, manhattan);
    int32_t sum = 0;
    for (int32_t dz = -r; dz <= r; dz++) {
        if (!space.wrap && FMI_UNLIKELY((uint32_t)(z + dz) >= (uint32_t)space.depth)) continue;
        const uint32_t *plane = tally + fmi_wrap(z + dz, space.depth) * fmi_plane_size(space);
        sum += fmn_sum_plane(space, plane, x, y, manhattan ? r - __builtin_abs(dz) : r, manhattan);
    }
    return sum;
}

/* Whether a tally shows no more than `own` within `r` coarse cells of a cell. It cannot tell where that crosses the
 * edge of a wrapped space, whose last coarse cell may be narrow. */
FMI_INLINE bool fmn_none_tallied(fmi_space space, int32_t shift, const uint32_t *tally, int32_t x, int32_t y, int32_t z,
                                 int32_t r, int32_t own) {
    const fmi_space coarse = fmi_coarse(space, shift),
                    whole = {.width = space.width >> shift, .height = space.height >> shift};
    if (!tally || (space.wrap && !fmi_square_inside(whole, x >> shift, y >> shift, r))) return false;
    if (space.wrap && space.depth && (z >> shift < r || z >> shift >= (space.depth >> shift) - r)) return false;
    return fmn_sum_tally(coarse, tally, x >> shift, y >> shift, z >> shift, r, false) == own;
}

/* Call it with -1 before a change to an entity, and with 1 after. `values` is NULL if the tally has no filter. */
FMI_INLINE void fmn_tally(fmn_traits traits, int32_t shift, uint32_t *tally, fmn_kind k, const uint8_t *values,
                          uint8_t value, int32_t slot, int32_t change) {
    if (!tally || (values && values[slot] != value) || k.flags[slot] & FMI_DEAD) return;
    tally[fmi_coarse_cell(traits.space, shift,
                          (fmi_points){.x = k.x, .y = k.y, .z = k.z, .continuous = traits.continuous}, slot)] += change;
}

/* Lists the one solid in a cell that holds one, unless it is `skip` or fails a filter. */
FMI_INLINE int32_t fmn_list_occupant(const uint32_t *occupants, uint32_t *slots, int32_t cell, uint32_t skip,
                                     const void *filter, int type, double value) {
    const uint32_t slot = *slots = occupants[cell];
    return (skip == UINT32_MAX || slot != skip) &
           (!filter || fmi_load(filter, type, (int32_t)slot) == fmi_comparable(type, value));
}

/* Call it wherever the `lua` back end would use the kind's index. */
FMI_INLINE void fmn_use_links(fmn_turn *turn, fmi_bin_lists *links, fmi_kind *kind) {
    if (!FMI_UNLIKELY(!links->strays_left)) return;
    if (links->words) {
        const bool by_bin = links->by_bin; /* it stays a constant to the C compiler */
        *links = fmi_links_build(links->words, kind, by_bin);
        links->by_bin = by_bin;
    } else {
        fmi_use_index(turn->world, kind);
    }
}

FMI_INLINE void fmn_leave_links(fmi_bin_lists *links, fmi_kind *kind) {
    fmi_links_hand_over(*links, kind);
    links->words = 0;
    links->strays_left = 0;
}

/* The core counts and chooses faster than a walk along more links. */
enum { FMN_MANY_LINKS = 64 };

/* As fmn_list_chain. `flags` is NULL if nobody dies in the layer. */
FMI_INLINE int32_t fmn_list_links(fmi_bin_lists *links, uint32_t heads, fmi_kind *kind, uint32_t *slots,
                                  const uint8_t *flags, int32_t cell, uint32_t skip, const void *filter, int type,
                                  double value, bool whole) {
    if (FMI_UNLIKELY(!links->strays_left)) return FM_NONE;
    const uint32_t *words = links->words;
    uint32_t link = words[heads + 2 * cell], strays = words[heads + 2 * cell + 1];
    int32_t count = 0;
    /* The two lists are one loop, whose end is then the only branch that is hard to guess. */
    for (uint32_t left = FMN_MANY_LINKS; link | strays;) {
        const uint32_t ended = -(uint32_t)(link == 0);
        link |= strays & ended;
        strays &= ~ended;
        if (!whole && FMI_UNLIKELY(--left == 0)) {
            fmn_leave_links(links, kind);
            return FM_NONE;
        }
        const uint32_t slot = slots[count] = fmi_linked_slot(link);
        count += (skip == UINT32_MAX || slot != skip) & (!flags || !(flags[slot] & FMI_DEAD)) &
                 (!filter || fmi_load(filter, type, (int32_t)slot) == fmi_comparable(type, value));
        link = words[link];
    }
    if (count < 0) __builtin_unreachable();
    return count;
}

FMI_INLINE void fmn_link_newborn(fmi_space space, fmi_bin_lists *links, uint32_t heads, fmn_kind k, int32_t slot) {
    if (!links->strays_left) return;
    links->strays_left--;
    const uint32_t place =
        fmi_links_place(space, *links, ((const int32_t *)k.x)[slot], fmi_row_of(space, k.y, k.z, slot));
    fmi_link_after(links->words, fmi_link_of_slot(slot), heads + place + 1, FMI_LINKED_STRAY);
}

/* After a move that was not refused. */
FMI_INLINE void fmn_relink(fmi_space space, fmi_bin_lists *links, uint32_t heads, fmn_kind k, int32_t slot,
                           int32_t from_x, int32_t from_y, int32_t from_z) {
    if (FMI_UNLIKELY(!links->strays_left)) return;
    const int32_t x = ((const int32_t *)k.x)[slot], y = ((const int32_t *)k.y)[slot];
    const uint32_t link = fmi_link_of_slot(slot), stray = links->words[link + 1] / FMI_LINKED_STRAY;
    const uint32_t change = (x ^ from_x) | (y ^ from_y) | (space.depth ? ((const int32_t *)k.z)[slot] ^ from_z : 0);
    const int32_t row = fmi_row_of(space, k.y, k.z, slot);
    if (!(change >> links->shift | stray)) {
        if (!links->by_bin && change) fmi_links_shift(links->words, k.kind, slot);
        return;
    }
    links->strays_left -= !stray;
    fmi_link_cut(links->words, link);
    fmi_link_after(links->words, link, heads + fmi_links_place(space, *links, x, row) + 1, FMI_LINKED_STRAY);
}

#endif
