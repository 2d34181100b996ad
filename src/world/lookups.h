/* Tables that a layer derives from a kind to answer its queries faster. None is state, and none outlives its layer.
 * Where one would not pay, or there is no memory for it, the index answers instead. */
#ifndef FORMIC_WORLD_LOOKUPS_H
#define FORMIC_WORLD_LOOKUPS_H

#include "world/internal.h"

void fmi_lookups_free(fm_world *world);

void fmi_prepare_index(fm_world *world, fmi_kind *kind);

FMI_INLINE const fmi_index *fmi_use_index(fm_world *world, fmi_kind *kind) {
    if (FMI_UNLIKELY(!FMI_LOAD(kind->index.queried) || !kind->index.valid)) fmi_prepare_index(world, kind);
    return &kind->index;
}

/* The space whose cells are squares, or cubes, 1 << shift cells wide. */
FMI_INLINE fmi_space fmi_coarse(fmi_space space, int32_t shift) {
    fmi_space coarse = space;
    coarse.width = ((space.width - 1) >> shift) + 1;
    coarse.height = ((space.height - 1) >> shift) + 1;
    coarse.depth = space.depth ? ((space.depth - 1) >> shift) + 1 : 0;
    coarse.cells = (uint32_t)fmi_plane_size(coarse) * (uint32_t)fmi_planes(coarse);
    coarse.shape = shift ? FMI_SQUARES : space.shape;
    return coarse;
}

FMI_INLINE int32_t fmi_whole_at(const void *coordinates, bool continuous, uint32_t slot) {
    return continuous ? (int32_t)((const double *)coordinates)[slot] : ((const int32_t *)coordinates)[slot];
}

FMI_INLINE int32_t fmi_coarse_cell(fmi_space space, int32_t shift, fmi_points points, uint32_t slot) {
    const int32_t x = fmi_whole_at(points.x, points.continuous, slot),
                  y = fmi_whole_at(points.y, points.continuous, slot);
    const int32_t z = space.depth ? fmi_whole_at(points.z, points.continuous, slot) : 0;
    return fmi_cube_index(fmi_coarse(space, shift), x >> shift, y >> shift, z >> shift);
}

/* The row of a grid entity, where rows are numbered through all the planes. */
FMI_INLINE int32_t fmi_row_of(fmi_space space, const int32_t *ys, const int32_t *zs, uint32_t slot) {
    return ys[slot] + (space.depth ? zs[slot] * space.height : 0);
}

/* These two may be NULL. A layer that changes the kind keeps them up itself. A tally counts the living in each coarse
 * cell, or those whose byte field holds `value`. If it serves only to show that a `window` of so many coarse cells is
 * empty, there is none while that is seldom so; otherwise `window` is 0. Occupants are a slot for each cell, which
 * means something only where a solid of the grid kind stands. */
uint32_t *fmi_tally(const fm_context *context, const fmi_kind *kind, const fmi_column *column, uint8_t value,
                    uint8_t shift, uint32_t window);
uint32_t *fmi_occupants(const fm_context *context, const fmi_kind *kind);

/* The slot in each cell, for a layer that does not change the grid kind. NULL unless just one stands in every cell. */
const uint32_t *fmi_lattice(fm_world *world, fmi_kind *kind);

/* The sum of a tally within `r` steps of a cell, wherever that is. */
int32_t fmi_sum_at_edge(fmi_space space, const uint32_t *tally, int32_t x, int32_t y, int32_t r, bool manhattan);

/* Lists of those in each cell, for a layer on one thread in which a grid kind moves or breeds. They give the order of
 * the kind's index, and so copy its rules: see space/index.c. Each cell has a list of those who would be among the
 * entries, by slot, and one of the strays, with the latest first. If a query can tell the order of those in several
 * cells, the lists are `by_bin` instead, and all this holds for the bins that the index would have.
 *
 * `words` has a pair for nobody, one for each slot, and one for each cell. A slot's pair is a link to the next, and the
 * word that links to it, with FMI_LINKED_STRAY. A cell's is the heads of its lists. A link is the place of a pair. */
typedef struct fmi_bin_lists {
    uint32_t *words;      /* NULL if the index answers instead */
    uint32_t strays_left; /* before the index would be built anew; 0 until they are built, and after that */
    uint32_t population;
    int32_t shift;
    bool by_bin;
} fmi_bin_lists;

#define FMI_LINKED_STRAY (1u << 31)

enum { FMI_LINKED_REACH = 5, FMI_MOST_LINKED_BINS = (2 * FMI_LINKED_REACH + 1) * (2 * FMI_LINKED_REACH + 1) };

FMI_INLINE uint32_t fmi_link_of_slot(uint32_t slot) { return 2 * slot + 2; }
FMI_INLINE uint32_t fmi_linked_slot(uint32_t link) { return link / 2 - 1; }
FMI_INLINE uint32_t fmi_first_head(const fmi_kind *kind) { return fmi_link_of_slot(kind->slots); }

FMI_INLINE void fmi_link_cut(uint32_t *words, uint32_t link) {
    const uint32_t next = words[link], before = words[link + 1];
    words[before & ~FMI_LINKED_STRAY] = next;
    words[next + 1] = before;
}

FMI_INLINE void fmi_link_after(uint32_t *words, uint32_t link, uint32_t before, uint32_t stray) {
    const uint32_t next = words[link] = words[before];
    words[link + 1] = before | stray;
    words[next + 1] = link | stray;
    words[before] = link;
}

/* The place of the pair for a cell, after the first head. With a depth, `y` is a row, and none are by bin. */
FMI_INLINE uint32_t fmi_links_place(fmi_space space, fmi_bin_lists links, int32_t x, int32_t y) {
    const int32_t shift = links.by_bin ? links.shift : 0;
    return 2 * (uint32_t)fmi_cell_index(fmi_coarse(space, shift), x >> shift, y >> shift);
}

uint32_t *fmi_links_room(const fm_context *context, const fmi_kind *kind, bool by_bin);
fmi_bin_lists fmi_links_build(uint32_t *words, const fmi_kind *kind, bool by_bin);
/* Lists the first links of the lists in reach that are not empty: those of the entries, and then those of the strays.
 * It gives their number, or FM_NONE if there are over FMI_MOST_LINKED_BINS bins. */
int32_t fmi_links_in_reach(const uint32_t *heads, fmi_space space, int32_t shift, int32_t x, int32_t y, int32_t r,
                           uint32_t *firsts);
/* After a move to another cell of the same bin, by one that is no stray. */
void fmi_links_shift(uint32_t *words, const fmi_kind *kind, int32_t slot);
/* Makes the kind's index what it would have been without the links, which are of no further use. */
void fmi_links_hand_over(fmi_bin_lists links, fmi_kind *kind);

#endif
