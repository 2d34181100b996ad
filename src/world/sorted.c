/* Lets the compiled turns of a `together` layer work on a copy of their kind that lies in the order of its index.
 *
 * There an entity's neighbours lie beside it, and each thread writes a run of its own. While the copy is in place a
 * "slot" of the kind is a place among the index's entries, and `origin` gives the real one. Draws and buffered actions
 * go by the real slot. Neighbours come in the same order, since the entries do not move. The kind itself changes only
 * when the copy is kept, so a layer that fails can be run again without one, to meet its errors in order of slot.
 */
#include "world/internal.h"

static bool is_copied(const fm_world *world, const fmi_kind *kind, uint32_t column) {
    const fmi_footprint *footprint = &world->layer->footprint;
    if (column < kind->table.count) return footprint->columns >> column & 1;
    switch (column - kind->table.count) {
    case FMI_ID_COLUMN: return footprint->reads_ids;
    case FMI_FLAGS_COLUMN: return kind->refusals_last; /* none is dead */
    default: return true;
    }
}

/* Puts the copy in the place of the kind, or the kind back. */
static void exchange(const fm_world *world, fmi_kind *kind) {
    for (uint32_t i = 0; i < fmi_column_count(kind); i++) {
        fmi_column *column = &kind->table.columns[i];
        if (!is_copied(world, kind, i)) continue;
        column->seen = column->sorted;
        column->sorted = column->data;
        column->data = column->seen;
    }
    fmi_kind_point(kind);
}

bool fmi_may_sort(const fm_world *world, const fmi_kind *kind, bool by_bin) {
    const fmi_layer *layer = world->layer;
    if (!layer->footprint.sortable || layer->attempt || (layer->footprint.posts && world->outbox)) return false;
    /* A turn that never ends must not come before one that would have failed first. */
    if (by_bin || layer->footprint.loops) return by_bin;
    return world->tracing || (kind->used >= FMI_BY_BIN_FROM && layer->footprint.searches && !layer->has_run);
}

void fmi_sorted_begin(fm_world *world, fmi_kind *kind) {
    fmi_index *index = &kind->index;
    fmi_copies copies;
    copies.count = 0;
    if (kind->continuous) {
        fmi_axis_column(kind, 0)->sorted = index->entries.x;
        fmi_axis_column(kind, 1)->sorted = index->entries.y;
        if (kind->deep) fmi_axis_column(kind, 2)->sorted = index->entries.z;
    }
    for (uint32_t i = 0; i < fmi_column_count(kind); i++) {
        const fmi_column *column = &kind->table.columns[i];
        if (!is_copied(world, kind, i) || (kind->continuous && fmi_is_axis(kind, column))) continue;
        fmi_copies_add(&copies, column->sorted, column->data, column, true);
    }
    fmi_copy_rows(world, &copies, kind->used, index->entries.slot);
    for (; kind->counted < kind->used; kind->counted++) kind->counting[kind->counted] = kind->counted;
    kind->origin = index->entries.slot;
    index->entries.slot = kind->counting;
    exchange(world, kind);
}

void fmi_sorted_end(fm_world *world, fmi_kind *kind, bool keep) {
    exchange(world, kind);
    kind->index.entries.slot = kind->origin;
    kind->origin = NULL;
    if (!keep) return;
    const fmi_column *columns = kind->table.columns;
    fmi_copies copies;
    copies.count = 0;
    for (uint32_t i = 0; i < kind->table.count; i++) {
        if (world->layer->unwritten >> i & 1) continue;
        fmi_copies_add(&copies, columns[i].data, columns[i].sorted, &columns[i], true);
    }
    for (uint32_t axis = 0; world->layer->footprint.moves && axis < fmi_axis_count(kind); axis++) {
        const fmi_column *column = fmi_axis_column(kind, axis);
        fmi_copies_add(&copies, column->data, column->shadow, column, true);
    }
    fmi_copy_rows(world, &copies, kind->used, kind->index.entry);
}
