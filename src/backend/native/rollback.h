/* The way back to LuaJIT. Compiled code bails out by failing, where its heap is full or it cannot tell what Lua would
 * do. Whenever such code fails, for whatever cause, its work is undone and LuaJIT does it again. */
#ifndef FORMIC_NATIVE_ROLLBACK_H
#define FORMIC_NATIVE_ROLLBACK_H

#include "world/inline.h"

enum { FMI_KEPT_CELLS = 64 };

/* An array that a layer may write, with room for what it held before. */
typedef struct fmi_saved {
    struct fmi_saved *next;
    void *const *array;
    const uint32_t *rows;
    size_t row_size;
    char *copy;

    /* NULL if it is saved whole. Otherwise each block of FMI_KEPT_CELLS is, before the first write to it. */
    uint8_t *is_kept;
    uint32_t *kept, kept_count;
} fmi_saved;

/* Installing a layer: call the first while it is still LuaJIT's, and go on only if that gives true. Then set it up, say
 * what it may write, and call the last. The globals, the counts of entities and links, the events and the outbox
 * are always saved. */
bool fmi_rollback_begin(fm_world *world, fmi_layer *layer);
void fmi_rollback_cells(fm_world *world, fmi_layer *layer, uint32_t column, bool by_block);
void fmi_rollback_entities(fm_world *world, fmi_layer *layer, uint32_t kind, uint32_t column);
void fmi_rollback_channel(fm_world *world, fmi_layer *layer, uint32_t channel);
void fmi_rollback_store(fm_world *world, fmi_layer *layer);
void fmi_rollback_end(fmi_layer *layer);

/* That of a column of cells which the running layer saves by block. */
__attribute__((pure)) fmi_saved *fmi_rollback_blocks(const fm_world *world, uint32_t column);

void fmi_rollback_keep_block(fmi_saved *saved, uint32_t block);

/* Call it before writing a cell. */
FMI_INLINE void fmi_rollback_keep(fmi_saved *saved, const uint8_t *is_kept, int32_t cell) {
    const uint32_t block = (uint32_t)cell / FMI_KEPT_CELLS;
    if (cell >= 0 && FMI_UNLIKELY(!is_kept[block])) fmi_rollback_keep_block(saved, block);
}

/* Applies an action by compiled code, and if that fails by `by_lua`. The first must not move anyone before it bails
 * out, since an index remembers a move that has been undone. */
bool fmi_rollback_apply(fm_context *context, bool (*compiled)(fm_context *, const fm_act *),
                        bool (*by_lua)(fm_context *, const fm_act *, void *), void *user);

#endif
