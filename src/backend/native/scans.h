/* Scans a short reach of a grid kind's index in line, where the constants of a query fold in. The order is that of
 * space/gather.c. Near an edge or in a crowd these give FM_NONE, and the core answers. */
#ifndef FORMIC_NATIVE_SCANS_H
#define FORMIC_NATIVE_SCANS_H

#include "backend/native/turn.h"

typedef struct fmn_reach {
    fmi_space space;
    int32_t x, y, r;
    bool manhattan, offsets; /* without the second, only slots are listed */
    uint32_t skip;           /* a slot, or UINT32_MAX */
    const void *filter;      /* or NULL */
    int type;
    double value;
    bool nearest, solid; /* only the nearest are listed; no two share a cell */
} fmn_reach;

/* The entries in one row of bins, or the strays in all of them. */
enum { FMN_LONGEST_SCAN = 48 };

FMI_INLINE bool fmn_among_hexagons(fmn_reach s) { return s.space.shape == FMI_HEXAGONS; }

FMI_INLINE bool fmn_may_scan(const fmi_index *index, fmn_reach s) {
    return FMI_LOAD(index->queried) && index->valid && fmi_square_inside(s.space, s.x, s.y, s.r);
}

/* A list under way. If only the nearest are wanted, its limit shrinks to their gauge. */
typedef struct fmn_list {
    fmi_entries out;
    int32_t count;
    uint64_t limit;
} fmn_list;

/* Gauges are never negative, so their bits have their order, with a NaN last. Integers are chosen without a branch. */
FMI_INLINE uint64_t fmn_gauge_bits(double gauge) {
    uint64_t bits;
    __builtin_memcpy(&bits, &gauge, sizeof bits);
    return bits;
}

/* The entry that a stray has left is at NaN, which each processor would make a different integer of. */
FMI_INLINE uint64_t fmn_gauge_of(fmn_reach s, double dx, double dy) {
    if (fmn_among_hexagons(s) && !__builtin_isunordered(dx, dy))
        return fmn_gauge_bits((double)fmi_hex_steps(fmi_hex_metric(s.y), (int64_t)dx, (int64_t)dy));
    return fmn_gauge_bits(fmi_gauge(s.manhattan ? FMI_MANHATTAN : FMI_CHEBYSHEV, dx, dy));
}

FMI_INLINE bool fmn_is_wanted(fmn_reach s, const uint8_t *flags, uint32_t slot) {
    return (s.skip == UINT32_MAX || slot != s.skip) & (!flags || !(flags[slot] & FMI_DEAD)) &
           (!s.filter || fmi_load(s.filter, s.type, (int32_t)slot) == fmi_comparable(s.type, s.value));
}

/* `flags` is NULL if the point is known to be alive, and `within` says that it is known to be in reach. */
FMI_INLINE void fmn_admit(fmn_reach s, const uint8_t *flags, bool within, fmn_list *list, uint32_t slot, uint64_t gauge,
                          double dx, double dy) {
    bool wanted = fmn_is_wanted(s, flags, slot);
    if (s.nearest) {
        const uint64_t key = gauge | ((uint64_t)wanted - 1);
        const bool nearer = key < list->limit;
        list->count &= (int32_t)nearer - 1;
        list->limit = (uint64_t)fmn_either_int(nearer, (int64_t)key, (int64_t)list->limit);
    }
    if (s.nearest || !within) wanted &= gauge <= list->limit;
    list->out.slot[list->count] = slot;
    if (s.offsets) {
        list->out.x[list->count] = dx;
        list->out.y[list->count] = dy;
    }
    list->count += wanted;
}

/* For a list whose limit is the bits of a double, */
FMI_INLINE void fmn_consider(fmn_reach s, const uint8_t *flags, bool within, fmn_list *list, uint32_t slot, double dx,
                             double dy) {
    fmn_admit(s, flags, within, list, slot, fmn_gauge_of(s, dx, dy), dx, dy);
}

/* and for one whose limit is a number of steps. */
FMI_INLINE void fmn_consider_whole(fmn_reach s, const uint8_t *flags, bool within, fmn_list *list, uint32_t slot,
                                   int32_t dx, int32_t dy) {
    const int32_t across = __builtin_abs(dx), down = __builtin_abs(dy);
    const int32_t steps = fmn_among_hexagons(s) ? (int32_t)fmi_hex_steps(fmi_hex_metric(s.y), dx, dy)
                          : s.manhattan         ? across + down
                          : across > down       ? across
                                                : down;
    fmn_admit(s, flags, within, list, slot, (uint32_t)steps, dx, dy);
}

FMI_INLINE fmn_list fmn_empty_list(fmi_entries found, uint32_t top, uint64_t limit) {
    return (fmn_list){{found.x + top, found.y + top, found.slot + top}, 0, limit};
}

/* Whether each bin is a cell, and holds all who stand there. */
FMI_INLINE bool fmn_is_exact(const fmi_index *index) { return !index->shift && !index->strays; }

/* NULL if none of the kind is dead. */
FMI_INLINE const uint8_t *fmn_flags_of(fmn_kind k) { return k.kind->used == k.kind->live ? 0 : k.flags; }

/* Copies a run of slots, and up to four more past its end, so that a short one takes no branch. */
FMI_INLINE int32_t fmn_append(uint32_t *list, int32_t count, const uint32_t *slots, uint32_t begin, uint32_t end) {
    uint32_t *out = list + count, at = begin;
    do {
#ifdef __SANITIZE_ADDRESS__
        /* A fenced array may not be read past its end. */
        __builtin_memcpy(out, slots + at, (end - at < 4 ? end - at : 4) * sizeof *slots);
#else
        __builtin_memcpy(out, slots + at, 4 * sizeof *slots);
#endif
        out += 4;
        at += 4;
    } while (FMI_UNLIKELY(at < end));
    return count + (int32_t)(end - begin);
}

/* The same for the numbers of a run of entries. */
FMI_INLINE int32_t fmn_append_places(uint32_t *list, int32_t count, uint32_t begin, uint32_t end) {
    typedef uint32_t eight __attribute__((vector_size(32)));
    uint32_t *out = list + count, at = begin;
    do {
        const eight places = (eight){0, 1, 2, 3, 4, 5, 6, 7} + at;
        __builtin_memcpy(out, &places, sizeof places);
        out += 8;
        at += 8;
    } while (FMI_UNLIKELY(at < end));
    return count + (int32_t)(end - begin);
}

/* The runs of all the rows are joined first, so that only one loop has a length that the processor cannot guess. */
FMI_INLINE int32_t fmn_list_exact(const fmi_index *index, const uint8_t *flags, fmn_reach s, fmn_list list) {
    const fmi_entries in = index->entries;
    const uint32_t *start = index->start;
    const bool placed = s.offsets;
    uint32_t *joined = list.out.slot;
    int32_t count = 0;
#pragma GCC unroll 3
    for (int32_t dy = -s.r; dy <= s.r; dy++) {
        const int32_t cell = fmi_cell_index(s.space, s.x, s.y + dy);
        const fmi_stretch span = fmi_row_within(s.space, s.y, dy, s.r, s.manhattan);
        uint32_t begin = start[cell + span.first];
        const uint32_t end = start[cell + span.first + span.count];
        if (FMI_UNLIKELY(end - begin > FMN_LONGEST_SCAN)) return FM_NONE;
        if (!placed && !flags && s.solid && dy == 0 && s.skip != UINT32_MAX) {
            count = fmn_append(joined, count, in.slot, begin, start[cell]);
            begin = start[cell + 1];
        }
        count = placed ? fmn_append_places(joined, count, begin, end) : fmn_append(joined, count, in.slot, begin, end);
    }
    if (!placed && !s.filter && !flags && (s.solid || s.skip == UINT32_MAX)) return count;
    for (int32_t i = 0; i < count; i++) {
        const uint32_t at = joined[i];
        fmn_consider(s, flags, true, &list, placed ? in.slot[at] : at, placed ? in.x[at] - s.x : 0,
                     placed ? in.y[at] - s.y : 0);
    }
    return list.count;
}

/* Lists the numbers of the entries in the bins in reach. */
FMI_INLINE int32_t fmn_list_places(const fmi_index *index, fmn_reach s, uint32_t *places) {
    const uint32_t first = fmi_grid_bin(index, s.x - s.r, s.y - s.r), last = fmi_grid_bin(index, s.x - s.r, s.y + s.r);
    const uint32_t span = fmi_grid_bin(index, s.x + s.r, s.y - s.r) - first + 1, columns = (uint32_t)index->columns;
    int32_t count = 0;
    for (uint32_t bin = first; bin <= last; bin += columns) {
        const uint32_t begin = index->start[bin], end = index->start[bin + span];
        if (FMI_UNLIKELY(end - begin > FMN_LONGEST_SCAN)) return FM_NONE;
        count = fmn_append_places(places, count, begin, end);
    }
    return count;
}

FMI_INLINE int32_t fmn_list_near(fmn_kind k, fmn_reach s, fmi_entries found, uint32_t top) {
    const fmi_index *index = &k.kind->index;
    if (FMI_UNLIKELY(!fmn_may_scan(index, s))) return FM_NONE;
    fmn_list list = fmn_empty_list(found, top, fmn_gauge_bits(s.r));
    const uint8_t *flags = fmn_flags_of(k);
    if (!s.nearest && fmn_is_exact(index)) return fmn_list_exact(index, flags, s, list);
    const fmi_entries in = index->entries;
    const uint32_t *places = list.out.slot;
    const int32_t count = fmn_list_places(index, s, list.out.slot);
    if (FMI_UNLIKELY(count < 0)) return FM_NONE;
    for (int32_t i = 0; i < count; i++) {
        const uint32_t at = places[i];
        fmn_consider(s, flags, false, &list, in.slot[at], in.x[at] - s.x, in.y[at] - s.y);
    }
    if (!index->strays) return list.count;
    const int32_t *xs = k.x, *ys = k.y;
    const uint32_t first = fmi_grid_bin(index, s.x - s.r, s.y - s.r), last = fmi_grid_bin(index, s.x - s.r, s.y + s.r);
    const uint32_t span = fmi_grid_bin(index, s.x + s.r, s.y - s.r) - first + 1, columns = (uint32_t)index->columns;
    for (uint32_t row = first, left = FMN_LONGEST_SCAN; row <= last; row += columns) {
        for (uint32_t bin = row; bin < row + span; bin++) {
            for (uint32_t link = index->stray_head[bin]; link; link = index->stray_next[link - 1]) {
                if (FMI_UNLIKELY(--left == 0)) return FM_NONE;
                fmn_consider(s, flags, false, &list, link - 1, xs[link - 1] - s.x, ys[link - 1] - s.y);
            }
        }
    }
    return list.count;
}

/* Leaves one of a list at its start, chosen at random. */
FMI_INLINE int32_t fmn_choose_near(fmn_turn *turn, bool entity, fmn_reach s, fmi_entries found, uint32_t top,
                                   int32_t count) {
    if (FMI_UNLIKELY(count < 0)) return FM_NONE;
    /* One alone takes no draw, and every draw gives 0 for it. */
    const uint32_t chosen = top + (uint32_t)fmi_below(fmn_draw_if(turn, entity, count > 1), (uint32_t)count);
    found.slot[top] = found.slot[chosen];
    if (s.offsets) {
        found.x[top] = found.x[chosen];
        found.y[top] = found.y[chosen];
    }
    return count > 0;
}

/* The reach in which two of a kind are to be expected, or one in the same cell, unless that would save little over
 * `r`. */
FMI_INLINE int32_t fmn_first_reach(const fmi_kind *kind, int32_t r) {
    const uint64_t cells = kind->index.space.cells;
    int32_t first = kind->solid || kind->live <= cells;
    while (first && first < r && (uint64_t)(2 * first + 1) * (2 * first + 1) * kind->live < 2 * cells) first++;
    return 3 * (2 * first + 1) <= 2 * (2 * r + 1) ? first : r;
}

FMI_INLINE int32_t fmn_next_reach(int32_t reach, int32_t r) { return 2 * reach + 1 < r ? 2 * reach + 1 : r; }

/* As fmn_choose_near after fmn_list_near, where there are no strays. It keeps the nearest as bits, so its loop stores
 * nothing. */
FMI_INLINE int32_t fmn_choose_nearest(fmn_turn *turn, bool entity, fmn_kind k, fmn_reach s, fmi_entries found,
                                      uint32_t top) {
    const fmi_entries in = k.kind->index.entries;
    const uint8_t *flags = fmn_flags_of(k);
    const uint32_t *places = found.slot + top;
    const int32_t count = fmn_list_places(&k.kind->index, s, found.slot + top);
    if (FMI_UNLIKELY((uint32_t)count > 64)) return FM_NONE;
    uint64_t limit = fmn_gauge_bits(s.r), ties = 0;
    for (int32_t i = 0; i < count; i++) {
        const uint32_t at = places[i];
        const uint64_t key =
            fmn_gauge_of(s, in.x[at] - s.x, in.y[at] - s.y) | ((uint64_t)fmn_is_wanted(s, flags, in.slot[at]) - 1);
        ties = (ties & -(uint64_t)(key >= limit)) | (uint64_t)(key <= limit) << i;
        limit = key < limit ? key : limit;
    }
    if (!ties) return 0;
    const uint32_t tied = (uint32_t)__builtin_popcountll(ties);
    const uint32_t chosen = (uint32_t)fmi_below(fmn_draw_if(turn, entity, tied > 1), tied);
    const uint32_t at = places[fmi_nth_bit(ties, chosen)];
    found.slot[top] = in.slot[at];
    if (s.offsets) {
        found.x[top] = in.x[at] - s.x;
        found.y[top] = in.y[at] - s.y;
    }
    return 1;
}

/* As fmi_nearest. The nearest within a short reach are the nearest within any, and come in the same order. */
FMI_INLINE int32_t fmn_nearest_near(fmn_turn *turn, bool entity, fmn_kind k, fmn_reach s, fmi_entries found,
                                    uint32_t top, int32_t first) {
    const int32_t r = s.r;
    for (s.r = first;; s.r = fmn_next_reach(s.r, r)) {
        const int32_t any = fmn_may_scan(&k.kind->index, s) && !k.kind->index.strays
                                ? fmn_choose_nearest(turn, entity, k, s, found, top)
                                : fmn_choose_near(turn, entity, s, found, top, fmn_list_near(k, s, found, top));
        if (any || s.r == r) return any;
    }
}

/* The entry at a place in the rows of a square of cells. */
FMI_INLINE uint32_t fmn_nth_entry(const uint32_t *corner, fmn_reach s, uint32_t place) {
    uint32_t entry = corner[0] + place;
    for (int32_t row = 0; row < 2 * s.r; row++, corner += s.space.width) {
        const uint32_t end = corner[2 * s.r + 1];
        entry += (corner[s.space.width] - end) & -(uint32_t)(entry >= end);
    }
    return entry;
}

/* As fmi_pick. Without a filter it can count to the one that it has chosen, and lists nobody. */
FMI_INLINE int32_t fmn_pick_near(fmn_turn *turn, bool entity, fmn_kind k, fmn_reach s, fmi_entries found,
                                 uint32_t top) {
    const fmi_index *index = &k.kind->index;
    if (s.filter || s.manhattan || fmn_among_hexagons(s) || !fmn_may_scan(index, s) || !fmn_is_exact(index) ||
        fmn_flags_of(k)) {
        return fmn_choose_near(turn, entity, s, found, top, fmn_list_near(k, s, found, top));
    }
    const uint32_t *centre = index->start + fmi_cell_index(s.space, s.x, s.y),
                   *corner = centre - s.r * s.space.width - s.r;
    uint32_t count = s.skip == UINT32_MAX ? 0 : UINT32_MAX;
    for (int32_t row = 0; row <= 2 * s.r; row++)
        count += corner[row * s.space.width + 2 * s.r + 1] - corner[row * s.space.width];
    if (count == 0) return 0;
    const uint32_t place = (uint32_t)fmi_below(fmn_draw_if(turn, entity, count > 1), count);
    uint32_t entry = fmn_nth_entry(corner, s, place);
    if (s.skip != UINT32_MAX && s.solid) {
        entry =
            (uint32_t)fmn_either_int(entry >= *centre, (int32_t)fmn_nth_entry(corner, s, place + 1), (int32_t)entry);
    } else if (s.skip != UINT32_MAX) {
        const bool past_asker = (entry >= centre[1]) | ((entry >= centre[0]) & (index->entries.slot[entry] >= s.skip));
        entry = fmn_nth_entry(corner, s, place + past_asker);
    }
    found.slot[top] = index->entries.slot[entry];
    if (s.offsets) {
        found.x[top] = index->entries.x[entry] - s.x;
        found.y[top] = index->entries.y[entry] - s.y;
    }
    return 1;
}

/* The offset at which the index begins along an axis: past an edge of a wrapped space, it starts from 0. */
FMI_INLINE int32_t fmn_first_offset(int32_t at, int32_t r, int32_t size, bool wrap) {
    return !wrap ? -r : at < r ? -at : at + r >= size ? size - at : -r;
}

FMI_INLINE bool fmn_is_neighbour(fmn_reach s, bool own, int32_t dx, int32_t dy) {
    const fmi_stretch span = fmi_row_within(s.space, s.y, dy, s.r, s.manhattan);
    return !(own && !dx && !dy) && dx >= span.first && dx < span.first + span.count;
}

/* Lists from an fmi_lattice, on which the square must not meet itself. `own` is whether the asker is one of them. */
FMI_INLINE int32_t fmn_list_lattice(const uint32_t *lattice, bool own, fmn_reach s, fmi_entries found, uint32_t top) {
    fmn_list list = fmn_empty_list(found, top, fmn_gauge_bits(s.r));
    const fmi_space space = s.space;
    const int32_t side = 2 * s.r + 1;
    s.skip = UINT32_MAX;
    if (!FMI_UNLIKELY(!fmi_square_inside(space, s.x, s.y, s.r))) {
        lattice += fmi_cell_index(space, s.x, s.y);
#pragma GCC unroll 5
        for (int32_t dy = -s.r; dy <= s.r; dy++) {
            const fmi_stretch span = fmi_row_within(space, s.y, dy, s.r, s.manhattan);
#pragma GCC unroll 5
            for (int32_t i = 0; i < span.count; i++) {
                const int32_t dx = (int32_t)span.first + i;
                if (!own || dy || dx) fmn_consider(s, 0, true, &list, lattice[dy * space.width + dx], dx, dy);
            }
        }
        return list.count;
    }
    int32_t dx = fmn_first_offset(s.x, s.r, space.width, space.wrap),
            dy = fmn_first_offset(s.y, s.r, space.height, space.wrap);
#pragma GCC unroll 1
    for (int32_t row = 0; row < side; row++, dy = dy == s.r ? -s.r : dy + 1) {
#pragma GCC unroll 1
        for (int32_t column = 0; column < side; column++, dx = dx == s.r ? -s.r : dx + 1) {
            const fmi_grid_point at = fmi_confine_grid_point(space, s.x + dx, s.y + dy);
            if (!fmn_is_neighbour(s, own, dx, dy) || !(space.wrap || (at.x - s.x == dx && at.y - s.y == dy))) continue;
            fmn_consider(s, 0, true, &list, lattice[fmi_cell_index(space, at.x, at.y)], dx, dy);
        }
    }
    return list.count;
}

/* As fmi_pick. Away from the edges and without a filter, the draw alone says in which cell to look. */
FMI_INLINE int32_t fmn_pick_lattice(fmn_turn *turn, bool entity, const uint32_t *lattice, bool own, fmn_reach s,
                                    fmi_entries found, uint32_t top) {
    if (s.filter || ((s.manhattan || fmn_among_hexagons(s)) && s.r > 1) ||
        FMI_UNLIKELY(!fmi_square_inside(s.space, s.x, s.y, s.r))) {
        return fmn_choose_near(turn, entity, s, found, top, fmn_list_lattice(lattice, own, s, found, top));
    }
    const uint32_t side = 2 * (uint32_t)s.r + 1, cells = fmn_among_hexagons(s) ? 7 : s.manhattan ? 5 : side * side;
    uint32_t place = (uint32_t)fmi_below(fmn_draw(turn, entity), cells - own);
    place += own && place >= cells / 2;
    if (s.manhattan) place = 0x75431 >> 4 * place & 15; /* the cross, among the nine */
    if (fmn_among_hexagons(s)) place = (0x7654310 + (s.y & 1) * 0x1100011) >> 4 * place & 15;
    const int32_t dx = (int32_t)(place % side) - s.r, dy = (int32_t)(place / side) - s.r;
    found.slot[top] = lattice[fmi_cell_index(s.space, s.x + dx, s.y + dy)];
    if (s.offsets) {
        found.x[top] = dx;
        found.y[top] = dy;
    }
    return 1;
}

/* The starts of the rows of bins in reach, or else the entries there. */
FMI_INLINE void fmn_fetch_near(const fmi_index *index, fmi_space space, int32_t x, int32_t y, int32_t r, bool entries) {
    if (!FMI_LOAD(index->valid) || !fmi_square_inside(space, x, y, r)) return;
    for (int32_t dy = -r; dy <= r; dy += r > 1 ? r : 1) {
        const uint32_t *start = index->start + fmi_grid_bin(index, x - r, y + dy);
        __builtin_prefetch(entries ? index->entries.slot + *start : start);
    }
}

#endif
