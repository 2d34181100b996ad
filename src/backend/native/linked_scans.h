/* Scans an fmi_bin_lists that has a list for each bin, in the order of the index that it stands in for. */
#ifndef FORMIC_NATIVE_LINKED_SCANS_H
#define FORMIC_NATIVE_LINKED_SCANS_H

#include "backend/native/by_cell.h"
#include "backend/native/fetch.h"
#include "backend/native/looks.h"
#include "backend/native/scans.h"

typedef struct fmn_linked {
    fmi_bin_lists *links;
    uint32_t heads;
    bool dies;  /* some of the kind may, in the layer */
    bool taken; /* the asker is a living solid, so no other is in its cell */
    const uint8_t *blocked;
} fmn_linked;

/* As fmi_links_in_reach, where each bin is a cell and none lies beyond an edge. */
FMI_INLINE int32_t fmn_heads_by_cell(fmn_linked l, fmn_reach s, uint32_t *firsts) {
    const uint32_t *centre = l.links->words + l.heads + 2 * fmi_cell_index(s.space, s.x, s.y);
    const bool has_centre = !(s.solid && l.taken);
    int32_t count = 0;
#pragma GCC unroll 2
    for (int32_t strays = 0; strays < 2; strays++) {
#pragma GCC unroll 5
        for (int32_t dy = -s.r; dy <= s.r; dy++) {
            const fmi_stretch span = fmi_row_within(s.space, s.y, dy, s.r, s.manhattan);
#pragma GCC unroll 5
            for (int32_t i = 0; i < span.count; i++) {
                const int32_t dx = (int32_t)span.first + i;
                firsts[count] = centre[2 * (dy * s.space.width + dx) + strays];
                count += (firsts[count] != 0) & (has_centre || dy || dx);
            }
        }
    }
    return count;
}

/* The same where a bin is at least twice as wide as the reach, so that the corners' bins are all that there are. */
FMI_INLINE int32_t fmn_heads_by_corner(fmn_linked l, fmn_reach s, uint32_t *firsts) {
    const uint32_t *heads = l.links->words + l.heads;
    const uint32_t first = fmi_links_place(s.space, *l.links, s.x - s.r, s.y - s.r);
    const uint32_t across = fmi_links_place(s.space, *l.links, s.x + s.r, s.y - s.r) - first,
                   down = fmi_links_place(s.space, *l.links, s.x - s.r, s.y + s.r) - first;
    int32_t count = 0;
#pragma GCC unroll 8
    for (int32_t i = 0; i < 8; i++) {
        firsts[count] = heads[first + (i & 1 ? across : 0) + (i & 2 ? down : 0) + i / 4];
        count += (firsts[count] != 0) & (!(i & 1) | (across != 0)) & (!(i & 2) | (down != 0));
    }
    return count;
}

FMI_INLINE int32_t fmn_offset_along(int32_t offset, int32_t size, bool wrap) {
    return !wrap ? offset : offset + (size & -(2 * offset < -size)) - (size & -(2 * offset > size));
}

/* `exact` says that all in the lists are in reach, and none across an edge. */
FMI_INLINE int32_t fmn_walk_lists(fmn_linked l, fmn_kind k, fmn_reach s, bool exact, uint32_t *firsts, int32_t lists,
                                  fmn_list list) {
    /* A solid shares its cell only with those who have died there since the links were built. */
    const bool alone = exact && s.solid && !l.dies, wrap = s.space.wrap && !exact;
    const uint32_t *words = l.links->words;
    const int32_t *xs = k.x, *ys = k.y;
    firsts[lists] = 0;
    for (uint32_t i = 0, link = firsts[0], left = FMN_MANY_LINKS; i < (uint32_t)lists;) {
        if (!alone && FMI_UNLIKELY(--left == 0)) return FM_NONE;
        const uint32_t slot = fmi_linked_slot(link), next = alone ? 0 : words[link];
        int32_t dx = fmn_offset_along(xs[slot] - s.x, s.space.width, wrap);
        const int32_t dy = fmn_offset_along(ys[slot] - s.y, s.space.height, wrap);
        if (wrap && fmn_among_hexagons(s)) dx = fmi_hex_way(s.space, fmi_hex_metric(s.y), dx, dy);
        fmn_consider_whole(s, l.dies ? k.flags : 0, exact, &list, slot, dx, dy);
        /* Most lists of cells are of one. Those of bins are any length, so there all are one loop. */
        if (exact) {
            link = FMI_UNLIKELY(next) ? next : firsts[++i];
        } else {
            link = next | (firsts[i + 1] & -(uint32_t)(next == 0));
            i += next == 0;
        }
    }
    return list.count;
}

/* It gives FM_NONE for a crowd, or for too many bins. */
FMI_INLINE int32_t fmn_list_linked(fmn_linked l, fmn_kind k, fmn_reach s, fmi_entries found, uint32_t top) {
    uint32_t firsts[2 * FMI_MOST_LINKED_BINS + 8];
    const fmn_list list = fmn_empty_list(found, top, (uint64_t)s.r);
    const int32_t shift = l.links->shift;
    const bool inside = !FMI_UNLIKELY(!fmi_square_inside(s.space, s.x, s.y, s.r));
    if (!shift && s.r <= FMI_LINKED_REACH && inside) {
        return fmn_walk_lists(l, k, s, true, firsts, fmn_heads_by_cell(l, s, firsts), list);
    }
    /* Where solids are so few, most have none around them. */
    if (s.solid && s.r <= 2 && inside && fmn_count_around(s.space, l.blocked, s.x, s.y, s.r, s.manhattan, 1) == 0 &&
        (l.taken || !l.blocked[fmi_cell_index(s.space, s.x, s.y)])) {
        return 0;
    }
    const int32_t lists = 2 * s.r <= 1 << shift && inside
                              ? fmn_heads_by_corner(l, s, firsts)
                              : fmi_links_in_reach(l.links->words + l.heads, s.space, shift, s.x, s.y, s.r, firsts);
    return FMI_UNLIKELY(lists < 0) ? FM_NONE : fmn_walk_lists(l, k, s, false, firsts, lists, list);
}

/* Answers a query of any radius. A `nearest` begins with a reach of `first`. If the links cannot answer, the index
 * takes their place, and it gives FM_NONE. */
FMI_INLINE int32_t fmn_ask_linked(fmn_turn *turn, bool entity, fmn_linked l, fmn_kind k, fmn_reach s, double radius,
                                  int32_t first, bool picks, fmi_entries found, uint32_t top) {
    if (FMI_UNLIKELY(!l.links->strays_left)) return FM_NONE;
    const int32_t everywhere = s.space.width + s.space.height, r = radius < everywhere ? (int32_t)radius : everywhere;
    int32_t count;
    for (s.r = s.nearest && first < r ? first : r;; s.r = fmn_next_reach(s.r, r)) {
        count = fmn_list_linked(l, k, s, found, top);
        if (!s.nearest || count || s.r == r) break;
    }
    if (FMI_UNLIKELY(count < 0)) fmn_leave_links(l.links, k.kind);
    return picks ? fmn_choose_near(turn, entity, s, found, top, count) : count;
}

/* The heads in reach and a mover's own links, or `later` what those of the mover lead to. */
FMI_INLINE void fmn_fetch_linked(const fmi_bin_lists *links, uint32_t heads, fmi_space space, int32_t x, int32_t y,
                                 int32_t r, const uint8_t *blocked, uint32_t own, bool later) {
    const uint32_t *words = links->words;
    if (!links->strays_left) return;
    if (later) {
        __builtin_prefetch(words + words[own]);
        __builtin_prefetch(words + (words[own + 1] & ~FMI_LINKED_STRAY));
        return;
    }
    __builtin_prefetch(words + own);
    if (!fmi_square_inside(space, x, y, r)) return;
    if (blocked && links->shift && r <= 2) fmn_fetch_rows(blocked, 1, space.width, x, y, r);
    for (int32_t dy = -r; dy <= r; dy += r > 2 ? r : 1)
        __builtin_prefetch(words + heads + fmi_links_place(space, *links, x, y + dy));
}

#endif
