/* Targets: a second index of those whom a query seeks, for when the first holds mostly others or is far to search.
 *
 * They are the living points with some value in a field, or all the living. Their bins are sized for their own number,
 * and each is a block of eight coordinates in single precision, which one vector instruction takes in. Those only say
 * who may be in reach; the answer is then worked out from the points themselves, and so is the one that a scan gives,
 * though in no set order. Like a search tree they are kept up through changes, and dropped with the index.
 *
 * With a depth they lie in a k-d tree instead of bins. */
#ifndef FORMIC_SPACE_TARGETS_H
#define FORMIC_SPACE_TARGETS_H

#include "space/kd_tree.h"

enum { FMI_BLOCK_LANES = 8, FMI_MOST_TARGETS = 8 /* sets of them for one field */ };

/* A bin's own block fills first. The rest form a list behind it, of which only the first may have room. */
typedef struct fmi_block {
    _Alignas(32) float x[FMI_BLOCK_LANES];
    float y[FMI_BLOCK_LANES]; /* both are NaN in an empty lane */
    uint32_t slot[FMI_BLOCK_LANES];
    uint32_t next;  /* a block, or 0 */
    uint32_t bin;   /* which is also the number of the bin's own block */
    uint32_t count; /* in the whole bin, in its own block */
} fmi_block;

typedef enum fmi_targets_state { FMI_TARGETS_NONE, FMI_TARGETS_READY, FMI_TARGETS_ABANDONED } fmi_targets_state;

typedef struct fmi_targets {
    /* What the owner sets. */
    uint64_t layer; /* in which they are sought */
    double value;
    const void *values; /* by slot; NULL for no field */
    uint8_t *watched;   /* as a tree's */
    uint8_t type, state;
    bool kept_up;
    uint64_t credit; /* the visits that they would have saved */
    fmi_index full;  /* the points and the space; its bins decide the order of neighbours */

    uint32_t count, most; /* with more than the second they need other bins */
    fmi_tiling tiling;
    double slack; /* over twice the error of a length that is worked out from the blocks */
    fmi_block *blocks;
    uint32_t blocks_used, spare; /* the second heads a list of blocks that were given back */
    uint64_t *filled;            /* a bit for each bin that holds someone */
    uint32_t *place;             /* by slot: 1 + its lane among all the blocks, or 0 */
    uint32_t *listed;            /* scratch for a build */
    fmi_kd_tree kd;
    fmi_arena arena;
} fmi_targets;

/* Sorts those of the first `used` slots that match. It abandons them if there are over `most`, or there is no memory.
 */
void fmi_targets_build(fmi_targets *targets, uint32_t used, uint32_t most);

/* Call these after a change to a point, while they are ready and kept up. */
void fmi_targets_update(fmi_targets *targets, int32_t slot, bool born);
void fmi_targets_remove(fmi_targets *targets, int32_t slot);

/* targets_search.c. Counts those in reach, or the nearest of them, and lists them unless the question is a count. It
 * adds its work to `visits`, and gives FM_NONE in a crowd. */
int32_t fmi_targets_search(const fmi_targets *targets, fmi_question question, const fmi_search *search,
                           const fmi_entries *out, uint64_t *visits, bool avx2);

#endif
