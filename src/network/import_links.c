/* Finds or spawns the entities that the nodes of a plan stand for, and links them. */
#include <stdlib.h>

#include "network/import_rows.h"
#include "network/pair_set.h"
#include "world/links.h"

enum { SHARED_KEY = -3 /* in place of a slot */, AHEAD = 16 /* edges, whose place in the set is fetched early */ };

typedef struct keyed {
    double key;
    int32_t slot;
} keyed;

typedef struct job {
    fmi_import import;
    const fmi_import_network *network;
    fmi_kind *kind;
    bool one_kind;
    int32_t *slots[2]; /* by side, then by node */
    uint32_t *kept;    /* the edges that become links */
} job;

static int32_t no_memory(fmi_import import) {
    return FMI_RAISE(import.context, FM_MEMORY, "there is no memory to read %s in", import.name);
}

static int by_key(const void *a, const void *b) {
    const double first = ((const keyed *)a)->key, second = ((const keyed *)b)->key;
    return (first > second) - (first < second);
}

/* A node that no entity has the key of, or that several have, is an error only once an edge needs it. */
static int32_t match_by_key(fmi_import import, const fmi_import_nodes *nodes, const fmi_kind *of, int32_t *slots) {
    const fmi_column *column = &of->table.columns[nodes->key_column];
    const double *keys = fmi_import_part(import, nodes->keys);
    keyed *living = malloc(of->live * sizeof *living);
    if (!living) return no_memory(import);
    size_t count = 0;
    for (int32_t slot = 0; slot < (int32_t)of->used; slot++) {
        const double key = fmi_load(column->data, column->type, slot);
        if (fmi_alive(of, slot) && key == key) living[count++] = (keyed){key, slot};
    }
    qsort(living, count, sizeof *living, by_key);
    for (uint32_t node = 0; node < nodes->rows.count; node++) {
        const keyed wanted = {keys[node], FM_NONE};
        const keyed *found = wanted.key == wanted.key ? bsearch(&wanted, living, count, sizeof *living, by_key) : NULL;
        const bool shared = found && ((found > living && found[-1].key == wanted.key) ||
                                      (found + 1 < living + count && found[1].key == wanted.key));
        slots[node] = shared ? SHARED_KEY : found ? found->slot : FM_NONE;
    }
    free(living);
    return 0;
}

static int32_t find_nodes(job *work, int32_t side) {
    const fmi_import import = work->import;
    const fmi_import_nodes *nodes = &work->network->nodes[side];
    fmi_kind *of = work->kind->links->ends[side];
    int32_t *slots = work->slots[side] = calloc((size_t)nodes->rows.count + 1, sizeof *slots);
    if (!slots) return no_memory(import);
    if (of->live && nodes->keys) return match_by_key(import, nodes, of, slots);
    if (!of->live && nodes->refusal) return FMI_RAISE(import.context, FM_INVALID, "%s", import.plan + nodes->refusal);
    if (!of->live && fmi_import_spawn(import, &nodes->rows, of) == FMI_ERROR) return FMI_ERROR;
    const uint32_t *places =
        of->live != nodes->rows.count && of->live == nodes->all ? fmi_import_part(import, nodes->places) : NULL;
    if (of->live != nodes->rows.count && !places) {
        return FMI_RAISE(import.context, FM_INVALID,
                         "%s has %u nodes for the kind \"%s\", but %u are alive, so they cannot be matched in order; "
                         "match them by value with { key = field }, or let link_from spawn them",
                         import.name, nodes->rows.count, of->name, of->live);
    }
    for (uint32_t node = 0; node < nodes->rows.count; node++) {
        slots[node] = fmi_nth_living(import.context, of, (int32_t)(places ? places[node] : node));
    }
    return 0;
}

static uint32_t node_at(const job *work, int32_t side, uint32_t edge) {
    return ((const uint32_t *)(work->import.plan + work->network->ends[side]))[edge];
}

static int32_t slot_at(const job *work, int32_t side, uint32_t edge) {
    return work->slots[work->one_kind ? FMI_FROM_SIDE : side][node_at(work, side, edge)];
}

static int32_t unmatched(const job *work, int32_t side, uint32_t edge) {
    const fmi_import_nodes *nodes = &work->network->nodes[work->one_kind ? FMI_FROM_SIDE : side];
    const fmi_kind *of = work->kind->links->ends[side];
    const fmi_column *column = &of->table.columns[nodes->key_column];
    const double key = ((const double *)(work->import.plan + nodes->keys))[node_at(work, side, edge)];
    const bool is_shared = slot_at(work, side, edge) == SHARED_KEY;
    (void)FMI_RAISE(work->import.context, FM_INVALID, "%s living %s has %s as its %s; %s",
                    is_shared ? "more than one" : "no", of->name,
                    column->type == FM_ENUM && key == key ? column->names[(int)key] : FMI_SHOWN(key), column->name,
                    is_shared ? "a key must be unique" : "spawn one, or leave such edges out with `where`");
    return fmi_import_blame(work->import, &work->network->edges, edge);
}

/* Lists the edges that are no loops, and that repeat neither an earlier one nor a link. It gives how many. */
static int32_t sift(const job *work, const fmi_pair_set *met) {
    const fmi_links *links = work->kind->links;
    const uint32_t count = work->network->edges.count, apart = work->one_kind ? 0 : links->ends[FMI_FROM_SIDE]->used;
    uint32_t kept = 0, loops = 0;
    for (uint32_t edge = 0; edge < count; edge++) {
        if (count - edge > AHEAD) {
            fmi_pair_set_prefetch(met, (fmi_pair){(uint32_t)slot_at(work, FMI_FROM_SIDE, edge + AHEAD),
                                                  (uint32_t)slot_at(work, FMI_TO_SIDE, edge + AHEAD) + apart});
        }
        const int32_t from = slot_at(work, FMI_FROM_SIDE, edge), to = slot_at(work, FMI_TO_SIDE, edge);
        if (from < 0 || to < 0) return unmatched(work, from < 0 ? FMI_FROM_SIDE : FMI_TO_SIDE, edge);
        if (work->one_kind && from == to) {
            loops++;
        } else if (fmi_pair_set_add(met, (fmi_pair){(uint32_t)from, (uint32_t)to + apart}) &&
                   (!work->kind->live || fmi_links_find(links, FMI_FROM_SIDE, from, to) == FM_NONE)) {
            work->kept[kept++] = edge;
        }
    }
    work->import.context->second = loops;
    work->import.context->third = count - loops - kept;
    return (int32_t)kept;
}

static int32_t add(const job *work, uint32_t count) {
    fm_context *context = work->import.context;
    fmi_kind *kind = work->kind;
    const fmi_import_rows *edges = &work->network->edges;
    const fmi_pairs pairs = fmi_links_pairs(kind);
    if (count > kind->capacity - kind->live) {
        (void)FMI_RAISE(context, FM_CAPACITY,
                        "the link kind \"%s\" passed its capacity of %u; raise `capacity` to %.0f or more where it is "
                        "declared",
                        kind->name, kind->capacity, (double)kind->live + count);
        return fmi_import_blame(work->import, edges, work->kept[kind->capacity - kind->live]);
    }
    if (count > pairs.room) return fmi_links_full(context, kind);
    char *arrays = fmi_import_arrays(work->import, &kind->table);
    if (!arrays) return FMI_ERROR;
    for (uint32_t i = 0; i < count; i++) {
        pairs.from[i] = slot_at(work, FMI_FROM_SIDE, work->kept[i]);
        pairs.to[i] = slot_at(work, FMI_TO_SIDE, work->kept[i]);
    }
    const uint32_t first = kind->used;
    const int32_t made = fmi_links_add_pairs(context, kind, count);
    for (int32_t i = 0; edges->width && i < made; i++) {
        fmi_import_take(work->import, edges, work->kept[i], &kind->table, arrays);
        fmi_row_store(&kind->table, (int32_t)first + i, context->values);
    }
    free(arrays);
    return made;
}

static int32_t link_nodes(job *work) {
    if (find_nodes(work, FMI_FROM_SIDE) == FMI_ERROR) return FMI_ERROR;
    if (!work->one_kind && find_nodes(work, FMI_TO_SIDE) == FMI_ERROR) return FMI_ERROR;
    const uint32_t edges = work->network->edges.count;
    const fmi_pair_set met = fmi_pair_set_make(edges, work->kind->links->directed);
    work->kept = calloc((size_t)edges + 1, sizeof *work->kept);
    const int32_t count = met.keys && work->kept ? sift(work, &met) : no_memory(work->import);
    free(met.keys);
    return count == FMI_ERROR ? FMI_ERROR : add(work, (uint32_t)count);
}

int32_t fmi_link_from(fm_context *context, fmi_kind *kind, const void *plan, const char *name) {
    const fmi_links *links = kind->links;
    job work = {.import = {context, plan, name},
                .network = plan,
                .kind = kind,
                .one_kind = links->ends[FMI_FROM_SIDE] == links->ends[FMI_TO_SIDE]};
    const int32_t made = link_nodes(&work);
    free(work.slots[FMI_FROM_SIDE]);
    free(work.slots[FMI_TO_SIDE]);
    free(work.kept);
    return made;
}
