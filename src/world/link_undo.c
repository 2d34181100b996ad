/* Takes back what a refused action did to links. Only one that is `alone` can do anything, so one journal serves. */
#include <stdlib.h>
#include <string.h>

#include "world/link_internal.h"

/* It follows the row's old fields, if they were written. */
typedef struct note {
    fmi_kind *kind;
    int32_t row;
    fmi_link_change change;
} note;

static bool make_room(fmi_link_journal *journal, size_t size) {
    if (size <= journal->room - journal->used) return true;
    const size_t room = 2 * (journal->used + size);
    char *bytes = realloc(journal->bytes, room);
    if (!bytes) return false;
    journal->bytes = bytes;
    journal->room = room;
    return true;
}

static void put(fmi_link_journal *journal, const void *bytes, size_t size) {
    memcpy(journal->bytes + journal->used, bytes, size);
    journal->used += size;
}

static void take(fmi_link_journal *journal, void *bytes, size_t size) {
    journal->used -= size;
    memcpy(bytes, journal->bytes + journal->used, size);
}

bool fmi_link_note(fm_context *context, fmi_kind *kind, int32_t row, fmi_link_change change) {
    fmi_link_journal *journal = &context->world->link_journal;
    const fmi_column *columns = kind->table.columns;
    const uint32_t kept = change == FMI_LINK_WRITTEN ? kind->table.count : 0;
    size_t size = sizeof(note);
    for (uint32_t i = 0; i < kept; i++) size += columns[i].size;
    if (!make_room(journal, size)) {
        (void)FMI_RAISE(context, FM_MEMORY, "there is no memory to remember what this action does to links");
        return false;
    }
    for (uint32_t i = 0; i < kept; i++) put(journal, fmi_row_at(&columns[i], columns[i].data, row), columns[i].size);
    put(journal, &(note){kind, row, change}, sizeof(note));
    return true;
}

void fmi_links_undo(fm_world *world) {
    fmi_link_journal *journal = &world->link_journal;
    while (journal->used) {
        note n;
        take(journal, &n, sizeof n);
        fmi_kind *kind = n.kind;
        if (n.change == FMI_LINK_REMOVED) fmi_links_revive(kind, n.row);
        if (n.change == FMI_LINK_MADE) {
            fmi_links_remove(kind, n.row);
            if (kind->holes) fmi_holes_add(kind, n.row, -1);
            kind->used--;
            world->next_link_id--;
        }
        for (uint32_t i = n.change == FMI_LINK_WRITTEN ? kind->table.count : 0; i-- > 0;) {
            const fmi_column *column = &kind->table.columns[i];
            take(journal, fmi_row_at(column, column->data, n.row), column->size);
        }
    }
}
