/* The spatial index of a set of points. Its owner says when they change, and settles it at the end of a layer. */
#ifndef FORMIC_SPACE_INDEX_H
#define FORMIC_SPACE_INDEX_H

#include "base/arena.h"
#include "base/pool.h"
#include "space/space.h"

#define FMI_STRAY UINT32_MAX /* in place of an entry */

/* index.c. Call the first three in both passes over the arena. */
fmi_entries fmi_entries_lay_out(fmi_arena *arena, fmi_space space, uint64_t count);
fmi_sort_room fmi_sort_room_lay_out(fmi_arena *arena, uint32_t slots);
void fmi_index_lay_out(fmi_index *index, fmi_arena *arena);

/* The most bins that a population may be spread over. */
uint64_t fmi_bin_limit(const fmi_index *index, uint64_t population);

/* Sorts the first `used` slots, of which `live` are not dead, unless the index is valid. `pool` may be NULL. */
void fmi_index_build(fmi_index *index, uint32_t used, uint32_t live, fmi_pool *pool);
/* The same, and `entry` then gives the place of each slot among the entries. */
void fmi_index_rank(fmi_index *index, uint32_t used, uint32_t live, fmi_pool *pool);
void fmi_index_settle(fmi_index *index);

/* The patches: before a point moves, and after one is added. */
void fmi_index_move(fmi_index *index, int32_t slot, double x, double y);
void fmi_cube_index_move(fmi_index *index, int32_t slot, double x, double y, double z);
void fmi_index_add(fmi_index *index, int32_t slot);

/* Living grid points, linked cell by cell in order of slot. */
typedef struct fmi_chains {
    const uint32_t *head, *next; /* by cell and by slot: 1 + a slot, or 0 */
} fmi_chains;

/* For one thread, while no point moves or is added. `head` is NULL if they are too sparse. */
fmi_chains fmi_index_chain(const fmi_index *index, uint32_t used, uint32_t live);

FMI_INLINE uint32_t fmi_bin_count(const fmi_index *index) {
    return (uint32_t)index->columns * (uint32_t)index->rows * (uint32_t)index->planes;
}

/* The bin where a point stands. */
FMI_INLINE uint32_t fmi_bin_of(const fmi_index *index, uint32_t slot) {
    const fmi_point at = fmi_point_of(index->points, slot);
    if (FMI_UNLIKELY(index->points.z)) return fmi_cube_bin(index, at.x, at.y, fmi_z_of(index->points, slot));
    return fmi_bin(index, at.x, at.y);
}

FMI_INLINE bool fmi_is_stray(const fmi_index *index, int32_t slot) {
    return index->tracking && index->entry[slot] == FMI_STRAY;
}

/* Call before a change to the points. Returns whether the index is to be patched; otherwise it is built again if
 * needed. */
FMI_INLINE bool fmi_index_follows(fmi_index *index) {
    if (!FMI_LOAD(index->valid)) return false;
    if (!index->queried) {
        FMI_STORE(index->valid, 0);
        return false;
    }
    index->patched = 1;
    return true;
}

/* Whether the index is ready, and holds every grid point in the bin where it stands. */
FMI_INLINE bool fmi_index_plain(const fmi_index *index) {
    return FMI_LOAD(index->queried) && index->valid && !index->strays;
}

FMI_INLINE bool fmi_none_near(const fmi_index *index, fmi_space space, int32_t x, int32_t y, int32_t r) {
    return fmi_index_plain(index) && fmi_bins_clear(index, space, x, y, r);
}

typedef struct fmi_search {
    double x, y, radius;
    fmi_metric metric;
    uint32_t skip; /* a slot, or UINT32_MAX */
    bool whole;    /* the searcher and those it looks for all stand on whole numbers */
    double z;
} fmi_search;

/* gather.c. The index must be valid. These two list slots and offsets and add their work to `visits`.
 * The first lists the dead too. The second is for grid points and one cell. */
uint32_t fmi_index_gather(const fmi_index *index, const fmi_search *search, const fmi_entries *out, uint64_t *visits,
                          bool avx2);
uint32_t fmi_index_gather_cell(const fmi_index *index, int32_t x, int32_t y, uint32_t skip, const fmi_entries *found,
                               uint64_t *visits);

/* Ask the processor for what a search near a point will read: first the bins, and some time later their entries. */
void fmi_index_fetch_bins(const fmi_index *index, double x, double y, double radius);
void fmi_index_fetch_entries(const fmi_index *index, double x, double y, double radius);

/* Whether fmi_index_gather would make more than `most` visits. */
bool fmi_gather_exceeds(const fmi_index *index, const fmi_search *search, uint32_t most);

/* cube_gather.c. The likes of gather.c's three, with a depth. */
uint32_t fmi_cube_gather(const fmi_index *index, const fmi_search *search, const fmi_entries *out, uint64_t *visits,
                         bool avx2);
uint32_t fmi_cube_gather_cell(const fmi_index *index, int32_t x, int32_t y, int32_t z, uint32_t skip,
                              const fmi_entries *found, uint64_t *visits);
bool fmi_cube_gather_exceeds(const fmi_index *index, const fmi_search *search, uint32_t most);

/* How far from its point a search must look at bins. The margin covers the rounding of any offset. */
FMI_INLINE double fmi_reach_of(const fmi_index *index, const fmi_search *search) {
    return search->whole ? search->radius : search->radius + index->drift + 1e-5;
}

/* Adds the visits to some bins of one row, and may stop once there are more than `most`. */
FMI_INLINE uint32_t fmi_add_visits(const fmi_index *index, int32_t first, int32_t last, uint32_t visits,
                                   uint32_t most) {
    visits += index->start[last + 1] - index->start[first];
    for (int32_t bin = first; index->strays && bin <= last && visits <= most; bin++) {
        for (uint32_t at = index->stray_head[bin]; at && visits <= most; at = index->stray_next[at - 1]) visits++;
    }
    return visits;
}

/* The gauge of an offset in a list. */
FMI_INLINE double fmi_listed_gauge(fmi_entries list, uint32_t i, fmi_metric metric) {
    const double flat = fmi_gauge(metric, list.x[i], list.y[i]);
    return list.z ? fmi_deepen_gauge(metric, flat, list.z[i]) : flat;
}

/* A step of filtering a list in place, without a branch. Returns the number kept. */
FMI_INLINE uint32_t fmi_keep(fmi_entries list, uint32_t i, uint32_t kept, bool keep) {
    list.x[kept] = list.x[i];
    list.y[kept] = list.y[i];
    list.slot[kept] = list.slot[i];
    if (list.z) list.z[kept] = list.z[i];
    return kept + keep;
}

#endif
