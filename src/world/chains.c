/* Chains answer questions about a single cell in the order that the index would, and take one pass to build, not three.
 * They borrow the lists of strays, which a kind that stands still has no use for. */
#include <string.h>

#include "world/internal.h"

enum { CELLS_EACH = 64, FREE_CELLS = 4096 }; /* clearing more would cost more than the index does */

fmi_chains fmi_chain(const fm_world *world, const fmi_kind *kind) {
    const fmi_space space = world->space;
    if (space.cells > fmi_index_bin_room(world, kind) || space.cells > (uint64_t)kind->live * CELLS_EACH + FREE_CELLS) {
        return (fmi_chains){0};
    }
    uint32_t *head = kind->index.stray_head, *next = kind->index.stray_next;
    const int32_t *x = kind->x, *y = kind->y;
    const uint8_t *flags = kind->flags;
    memset(head, 0, space.cells * sizeof *head);
    for (uint32_t slot = kind->used; slot-- > 0;) {
        uint32_t *first = &head[y[slot] * space.width + x[slot]];
        const uint32_t was = next[slot] = *first;
        *first = was ^ ((was ^ (slot + 1)) & ((flags[slot] & FMI_DEAD) - 1U));
    }
    return (fmi_chains){head, next};
}
