/* The questions an entity can ask about those around it. */
#include <math.h>
#include <stdlib.h>

#include "base/lock.h"
#include "space/targets.h"
#include "world/lookups.h"

enum {
    MOST_SORTED = 64, /* of the neighbours whom targets list */
    MOST_RANKED = 12, /* it is quicker to compare each pair of so few than to partition them */
    RARE = 3,         /* few match a filter if one in this many does at most */
    FEWEST_FOR_TARGETS = 64,
    CHEAP_SCAN = 32,   /* the visits that take as long as keeping up targets and searching them */
    NEAREST_COST = 16, /* what widening a scan and sifting its list add to its visits */
    SORT_COST = 4,     /* in visits, of putting one among the targets */
    KD_COST = 16,      /* the same for a k-d tree, and for finding those who match a filter */
    KD_FILTER_COST = 2,
    SHORT_REACH = 6
};

/* Where a function takes `deep`, it is the kind's. The hot ones are given a constant, so that a flat space has no test.
 */
FMI_INLINE fmi_entries found_in(const fm_context *context, bool deep) {
    fmi_entries found = fmi_found(context);
    if (!deep) found.z = NULL;
    return found;
}

/* These list the living within reach in context->found, from `top` on. */
FMI_INLINE uint32_t gather(fm_context *context, fmi_kind *kind, const fmi_search *search, bool deep) {
    const fmi_entries found = found_in(context, deep);
    const fmi_index *index = fmi_use_index(context->world, kind);
    const uint32_t count = deep ? fmi_cube_gather(index, search, &found, &context->visits, context->world->avx2)
                                : fmi_index_gather(index, search, &found, &context->visits, context->world->avx2);
    if (kind->used == kind->live) return count;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) kept = fmi_keep(found, i, kept, fmi_alive(kind, found.slot[i]));
    return kept;
}

FMI_INLINE uint32_t gather_cell(fm_context *context, fmi_kind *kind, int32_t x, int32_t y, uint32_t skip) {
    const fmi_entries found = found_in(context, false);
    return fmi_index_gather_cell(fmi_use_index(context->world, kind), x, y, skip, &found, &context->visits);
}

static uint32_t gather_deep_cell(fm_context *context, fmi_kind *kind, int32_t x, int32_t y, int32_t z, uint32_t skip) {
    const fmi_entries found = fmi_found(context);
    return fmi_cube_gather_cell(fmi_use_index(context->world, kind), x, y, z, skip, &found, &context->visits);
}

FMI_INLINE fmi_tree *tree_of(const fmi_kind *kind, const fmi_column *column, bool by_cell) {
    return fmi_tree_of(&kind->index, column ? (uint32_t)(column - kind->table.columns) + 1 : 0, by_cell);
}

uint64_t fmi_tree_bytes(const fmi_kind *kind) { return fmi_tree_size(kind->index.space, kind->slots); }

void fmi_watched_write(const fm_context *context, const fmi_kind *kind, int32_t slot) {
    (void)context;
    fmi_trees_update(&kind->index, slot, FMI_WRITTEN);
}

FMI_INLINE fmi_search search_of(const fmi_kind *from, int32_t slot, const fmi_kind *kind, double radius, bool manhattan,
                                bool deep) {
    return (fmi_search){fmi_x(from, slot),
                        fmi_y(from, slot),
                        radius,
                        fmi_metric_of(from, slot, manhattan),
                        from == kind ? (uint32_t)slot : UINT32_MAX,
                        !from->continuous && !kind->continuous,
                        deep ? fmi_z(from, slot) : 0};
}

FMI_INLINE uint32_t in_reach(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind, double radius,
                             bool manhattan, bool deep) {
    const uint32_t skip = from == kind ? (uint32_t)slot : UINT32_MAX;
    const bool whole = !from->continuous && !kind->continuous;
    if (whole && radius < 64) {
        const int32_t x = ((const int32_t *)from->x)[slot], y = ((const int32_t *)from->y)[slot];
        if (deep) {
            if (radius < 1) return gather_deep_cell(context, kind, x, y, ((const int32_t *)from->z)[slot], skip);
        } else if (radius < 1) {
            return gather_cell(context, kind, x, y, skip);
        } else if (from != kind && fmi_none_near(&kind->index, context->world->space, x, y, (int32_t)radius)) {
            return 0;
        }
    }
    const fmi_search search = search_of(from, slot, kind, radius, manhattan, deep);
    return gather(context, kind, &search, deep);
}

FMI_INLINE uint32_t matching(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind, double radius,
                             bool manhattan, const fmi_column *column, double value, bool deep) {
    const uint32_t count = in_reach(context, from, slot, kind, radius, manhattan, deep);
    if (!column) return count;
    const fmi_entries found = found_in(context, deep);
    value = fmi_comparable(column->type, value);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        kept = fmi_keep(found, i, kept, fmi_load(column->seen, column->type, found.slot[i]) == value);
    }
    return kept;
}

/* Leaves one of the first `count` found, chosen at random. */
FMI_INLINE int32_t choose_one(fm_context *context, uint32_t count, bool deep) {
    if (count > 1) fmi_keep(found_in(context, deep), fmi_choose(context, count), 0, true);
    return count > 0;
}

/* Where a bin has several cells the index mixes their entities, and boxes cannot tell them apart. */
static bool goes_by_cell(const fmi_kind *from, const fmi_kind *kind, double radius, fmi_question question) {
    if (from->continuous || kind->continuous) return false;
    return radius < 1 || (kind->index.shift > 0 && radius < FMI_CELL_RADIUS && question != FMI_NEIGHBOURS);
}

/* The answer of a tree, or FM_NONE where a scan as far as `reach` should come first. */
static __attribute__((noinline)) int32_t ask_tree(fm_context *context, const fmi_kind *from, int32_t slot,
                                                  fmi_kind *kind, double radius, bool manhattan,
                                                  const fmi_column *column, double value, fmi_question question,
                                                  double reach) {
    /* A search for the nearest scans again and again, so it turns to the tree sooner. */
    const uint32_t most = question == FMI_NEAREST ? FMI_CROWD / 4 : FMI_CROWD;
    fmi_use_index(context->world, kind);
    fmi_tree *tree = tree_of(kind, column, goes_by_cell(from, kind, radius, question));
    const fmi_search scan = search_of(from, slot, kind, reach, manhattan, kind->deep);
    if (FMI_LOAD(tree->state) != FMI_TREE_READY) return FM_NONE;
    if (!(kind->deep ? fmi_cube_gather_exceeds : fmi_gather_exceeds)(&kind->index, &scan, most)) return FM_NONE;
    const fmi_search search = search_of(from, slot, kind, radius, manhattan, kind->deep);
    uint64_t visits;
    const int32_t answer = fmi_tree_search(tree, context->world->space, question, &search,
                                           column ? fmi_comparable(column->type, value) : 0, fmi_stream_of(context),
                                           fmi_found(context), &visits);
    context->visits += visits;
    fmi_tree_note_search(tree, &context->tree_gain, kind->used, visits);
    return answer;
}

/* Call after scanning. `expected` is what the context's visits would be had that cost nothing. */
FMI_INLINE void note_scan(const fm_context *context, const fmi_kind *from, fmi_kind *kind, double radius,
                          fmi_column *column, fmi_question question, uint64_t expected) {
    if (!FMI_UNLIKELY(context->visits > expected + FMI_CROWD)) return;
    const bool by_cell = goes_by_cell(from, kind, radius, question);
    fmi_tree_key key = {.by_cell = by_cell};
    /* What a parallel layer writes is not seen until it ends. */
    if (column)
        key = (fmi_tree_key){column->seen, context->mode == FMI_PARALLEL ? NULL : &column->watched, column->type,
                             by_cell};
    fmi_tree_note_scan(&kind->index, tree_of(kind, column, by_cell), key, kind->used, context->visits - expected);
}

/* Nothing that a query sees changes while such a layer runs. */
FMI_INLINE bool is_parallel(const fm_context *context) {
    return context->mode == FMI_PARALLEL || context->mode == FMI_CELL_RULE;
}

/* Where a living point comes in the order of an index. A stray's place in its list adds to `visits`. */
FMI_INLINE uint64_t order_of(const fmi_index *index, uint32_t slot, uint32_t *visits) {
    if (index->tracking && index->entry[slot] != FMI_STRAY) return index->entry[slot];
    const uint64_t bin = (fmi_bin_of(index, slot) + (uint64_t)1) << 32;
    if (!index->tracking) return bin | slot;
    uint32_t place = 0;
    for (uint32_t link = index->stray_previous[slot]; link && ++*visits <= FMI_CROWD; place++) {
        link = index->stray_previous[link - 1];
    }
    return bin | place;
}

/* Puts a list in the order of an index, unless that would take long. */
static bool sort_as_indexed(const fmi_index *index, fmi_entries found, uint32_t count) {
    if (count > MOST_SORTED) return false;
    uint64_t keys[MOST_SORTED];
    uint32_t visits = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t slot = found.slot[i];
        const fmi_cube_point offset = {found.x[i], found.y[i], found.z ? found.z[i] : 0};
        const uint64_t key = order_of(index, slot, &visits);
        uint32_t at = i;
        for (; at > 0 && keys[at - 1] > key; at--) {
            keys[at] = keys[at - 1];
            fmi_keep(found, at - 1, at, true);
        }
        keys[at] = key;
        found.x[at] = offset.x;
        found.y[at] = offset.y;
        if (found.z) found.z[at] = offset.z;
        found.slot[at] = slot;
    }
    return visits <= FMI_CROWD;
}

/* The key that `place` others are below. It is a quickselect without a branch on the keys, and uses them up. */
static uint64_t select_key(uint64_t *keys, uint32_t count, uint32_t place) {
    uint64_t room[FMI_CROWD], *above = room;
    for (;;) {
        const uint64_t pivot = keys[place];
        uint32_t lower = 0, higher = 0;
        for (uint32_t i = 0; i < count; i++) {
            const uint64_t key = keys[lower] = above[higher] = keys[i];
            lower += key < pivot;
            higher += key > pivot;
        }
        if (place == lower) return pivot;
        count = place < lower ? lower : higher;
        if (place < lower) continue;
        place -= lower + 1;
        uint64_t *const spent = keys;
        keys = above;
        above = spent;
    }
}

/* As choose_one, were a list of up to FMI_CROWD in the order of an index; or FM_NONE if that would take long. */
static int32_t choose_as_indexed(fm_context *context, const fmi_index *index, uint32_t count) {
    const fmi_entries found = fmi_found(context);
    uint64_t keys[FMI_CROWD], copy[FMI_CROWD];
    uint32_t visits = 0, chosen = 0;
    for (uint32_t i = 0; i < count; i++) keys[i] = copy[i] = order_of(index, found.slot[i], &visits);
    if (visits > FMI_CROWD) return FM_NONE;
    const uint32_t place = fmi_choose(context, count);
    if (count <= MOST_RANKED) {
        for (uint32_t i = 1; i < count; i++) {
            uint32_t before = 0;
            for (uint32_t other = 0; other < count; other++) before += keys[other] < keys[i];
            chosen |= i & -(uint32_t)(before == place);
        }
    } else {
        const uint64_t key = select_key(copy, count, place);
        for (uint32_t i = 1; i < count; i++) chosen |= i & -(uint32_t)(keys[i] == key);
    }
    fmi_keep(found, chosen, 0, true);
    return 1;
}

/* The set of targets that has a value in the running layer, or else the first that has none; or NULL. */
FMI_INLINE fmi_targets *find_targets(const fm_world *world, fmi_targets *sets, double value) {
    for (fmi_targets *targets = sets; sets && targets < sets + FMI_MOST_TARGETS; targets++) {
        if (FMI_LOAD(targets->layer) != world->layers_begun || targets->value == value) return targets;
    }
    return NULL;
}

/* The most that are worth sorting. Any search gains if few match, and one for the nearest if there are many to make it.
 * In a parallel layer the other threads wait meanwhile. */
static uint32_t most_targets(const fm_context *context, const fmi_kind *kind, fmi_question question) {
    const uint32_t few = kind->live / RARE, turns = context->kind ? context->kind->acting : 0;
    const uint32_t many = is_parallel(context) ? 2 * (turns / context->world->threads) : UINT32_MAX;
    if (kind->deep) return UINT32_MAX;
    return question == FMI_NEAREST && many > few ? many : few;
}

static void build_targets(const fm_context *context, fmi_kind *kind, fmi_column *column, fmi_targets *targets,
                          fmi_question question) {
    targets->values = column ? column->seen : NULL;
    targets->type = column ? column->type : 0;
    targets->kept_up = !is_parallel(context);
    targets->credit = 0;
    targets->full = (fmi_index){.space = kind->index.space, .points = fmi_points_of(kind), .slots = kind->slots};
    fmi_targets_build(targets, kind->used, most_targets(context, kind, question));
    if (!targets->kept_up) {
        fmi_choose_bins(&targets->full, fmi_bin_limit(&targets->full, kind->live));
    } else if (targets->state == FMI_TARGETS_READY) {
        fmi_tree *tree = tree_of(kind, column, false);
        tree->kept_targets |= 1U << (targets - tree->targets);
        targets->watched = column ? &column->watched : NULL;
        if (column) column->watched = 1;
        kind->index.crowded = 1;
    }
}

/* A parallel layer builds them at once, and so may do without the index. */
static __attribute__((noinline)) fmi_targets *claim_targets(const fm_context *context, fmi_kind *kind,
                                                            fmi_column *column, double value, fmi_question question) {
    fm_world *world = context->world;
    fmi_tree *tree = tree_of(kind, column, false);
    fmi_lock(&world->lock);
    if (!tree->targets) FMI_STORE(tree->targets, calloc(FMI_MOST_TARGETS, sizeof *tree->targets));
    fmi_targets *targets = find_targets(world, tree->targets, value);
    if (targets && targets->layer != world->layers_begun) {
        targets->value = value;
        targets->state = FMI_TARGETS_NONE;
        targets->credit = 0;
        if (is_parallel(context)) build_targets(context, kind, column, targets, question);
        FMI_STORE(targets->layer, world->layers_begun);
    }
    fmi_unlock(&world->lock);
    return targets;
}

/* With a depth, a search of targets costs more than a short scan. So they wait until long ones have paid for them. */
static bool scans_have_paid(const fmi_kind *kind, const fmi_column *column) {
    const uint64_t excess =
        FMI_LOAD(tree_of(kind, column, false)->excess) + FMI_LOAD(tree_of(kind, column, true)->excess);
    return excess > (uint64_t)kind->used * (column ? KD_FILTER_COST : KD_COST);
}

/* The targets of a query, which need not be ready, or NULL. */
FMI_INLINE fmi_targets *targets_of(const fm_context *context, fmi_kind *kind, fmi_column *column, double value,
                                   fmi_question question) {
    if (!is_parallel(context)) {
        if (context->mode != FMI_SEQUENTIAL && (context->mode != FMI_FULL || !context->world->layer)) return NULL;
        /* They are kept up only while the index is, and when that is built decides the order of neighbours. */
        fmi_use_index(context->world, kind);
    }
    value = column ? fmi_comparable(column->type, value) : 0;
    fmi_targets *sets = FMI_LOAD(tree_of(kind, column, false)->targets);
    for (fmi_targets *targets = sets; sets && FMI_LOAD(targets->layer) == context->world->layers_begun;) {
        if (targets->value == value) return targets;
        if (++targets == sets + FMI_MOST_TARGETS) return NULL;
    }
    return claim_targets(context, kind, column, value, question);
}

/* Call after a scan, of whose visits targets would have saved all but `cheap`. They are built once that has cost about
 * as much as building them does. */
FMI_INLINE void credit_targets(const fm_context *context, fmi_kind *kind, fmi_column *column, fmi_targets *targets,
                               fmi_question question, uint64_t visits, uint32_t cheap) {
    if (visits <= cheap || !targets || FMI_LOAD(targets->state) != FMI_TARGETS_NONE) return;
    if ((targets->credit += visits - cheap) >= (column ? kind->used / RARE : (uint64_t)kind->used * SORT_COST)) {
        build_targets(context, kind, column, targets, question);
    }
}

/* The answer of targets, or FM_NONE if the index must give it. */
FMI_INLINE int32_t ask_targets(fm_context *context, fmi_targets *targets, const fmi_kind *from, int32_t slot,
                               const fmi_kind *kind, double radius, bool manhattan, fmi_question question, bool deep) {
    if (!targets || FMI_LOAD(targets->state) != FMI_TARGETS_READY) return FM_NONE;
    const fmi_search search = search_of(from, slot, kind, radius, manhattan, deep);
    const fmi_entries found = found_in(context, deep);
    int32_t count = fmi_targets_search(targets, question, &search, &found, &context->visits, context->world->avx2);
    if (count > 1 && question != FMI_COUNT) {
        const fmi_index *index = targets->kept_up ? &kind->index : &targets->full;
        if (question != FMI_NEIGHBOURS) {
            count = choose_as_indexed(context, index, (uint32_t)count);
        } else if (!sort_as_indexed(index, found, (uint32_t)count)) {
            count = FM_NONE;
        }
    }
    /* Crowds are for the trees. */
    if (FMI_UNLIKELY(count == FM_NONE)) FMI_STORE(targets->state, FMI_TARGETS_ABANDONED);
    return count;
}

/* See FMI_ROWS_RADIUS. */
FMI_INLINE bool goes_by_rows(const fmi_kind *kind, double radius) {
    return FMI_UNLIKELY(kind->index.space.shape == FMI_HEXAGONS) && kind->solid && radius < FMI_ROWS_RADIUS;
}

static __attribute__((noinline)) int32_t ask_by_rows(fm_context *context, const fmi_kind *from, int32_t slot,
                                                     fmi_kind *kind, double radius, const fmi_column *column,
                                                     double value, fmi_question question) {
    const fmi_entries found = found_in(context, false);
    uint32_t count = matching(context, from, slot, kind, radius, false, column, value, false);
    if (question == FMI_NEAREST) count = fmi_keep_nearest(found, count, fmi_metric_of(from, slot, false));
    for (uint32_t i = 1; i < count; i++) {
        const double dx = found.x[i], dy = found.y[i];
        const uint32_t other = found.slot[i];
        uint32_t at = i;
        for (; at > 0 && (found.y[at - 1] > dy || (found.y[at - 1] == dy && found.x[at - 1] > dx)); at--) {
            fmi_keep(found, at - 1, at, true);
        }
        found.x[at] = dx;
        found.y[at] = dy;
        found.slot[at] = other;
    }
    return question == FMI_NEIGHBOURS ? (int32_t)count : choose_one(context, count, false);
}

FMI_INLINE int32_t ask_in(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind, double radius,
                          bool manhattan, fmi_column *column, double value, fmi_question question, bool deep) {
    if (!(radius >= 0)) return fmi_bad_radius(context, radius);
    if (question != FMI_COUNT && goes_by_rows(kind, radius))
        return ask_by_rows(context, from, slot, kind, radius, column, value, question);
    /* A wider field often has a value for each entity, and a parallel layer does not wait to see. */
    bool suits = column && kind->live >= FEWEST_FOR_TARGETS && (column->size == 1 || !is_parallel(context));
    /* Without a filter, a scan that reaches past a bin finds a good part of those that it visits. */
    if (deep) suits = scans_have_paid(kind, column) && (column || radius * kind->index.scale < 1);
    fmi_targets *targets = suits ? targets_of(context, kind, column, value, question) : NULL;
    int32_t answer = ask_targets(context, targets, from, slot, kind, radius, manhattan, question, deep);
    if (answer != FM_NONE) return answer;
    if (FMI_UNLIKELY(FMI_LOAD(kind->index.crowded))) {
        answer = ask_tree(context, from, slot, kind, radius, manhattan, column, value, question, radius);
        if (answer != FM_NONE) return answer;
    }
    const uint64_t visits = context->visits;
    const uint32_t count = matching(context, from, slot, kind, radius, manhattan, column, value, deep);
    credit_targets(context, kind, column, targets, question, context->visits - visits, CHEAP_SCAN);
    /* A tree would have to visit all whom it lists. */
    note_scan(context, from, kind, radius, column, question,
              visits + (question == FMI_NEIGHBOURS ? (uint64_t)count * FMI_NODE_COST : 0));
    return question == FMI_PICK ? choose_one(context, count, deep) : (int32_t)count;
}

static __attribute__((noinline)) int32_t ask_deep(fm_context *context, const fmi_kind *from, int32_t slot,
                                                  fmi_kind *kind, double radius, bool manhattan, fmi_column *column,
                                                  double value, fmi_question question) {
    return ask_in(context, from, slot, kind, radius, manhattan, column, value, question, true);
}

FMI_INLINE int32_t ask(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind, double radius,
                       bool manhattan, fmi_column *column, double value, fmi_question question) {
    if (FMI_UNLIKELY(kind->deep))
        return ask_deep(context, from, slot, kind, radius, manhattan, column, value, question);
    return ask_in(context, from, slot, kind, radius, manhattan, column, value, question, false);
}

int32_t fmi_neighbours(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind, double radius,
                       bool manhattan, fmi_column *column, double value) {
    return ask(context, from, slot, kind, radius, manhattan, column, value, FMI_NEIGHBOURS);
}

int32_t fmi_count(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind, double radius,
                  bool manhattan, fmi_column *column, double value) {
    if (kind->presence.cells && !from->continuous && radius >= 0) {
        int32_t count =
            fmi_mirror_count(context->world, kind, ((const int32_t *)from->x)[slot], ((const int32_t *)from->y)[slot],
                             from->deep ? ((const int32_t *)from->z)[slot] : 0, radius, manhattan, column, value);
        if (count != FM_NONE) {
            if (from != kind || !fmi_alive(kind, slot)) return count;
            return count - (!column || ((const uint8_t *)column->seen)[slot] == value);
        }
    }
    return ask(context, from, slot, kind, radius, manhattan, column, value, FMI_COUNT);
}

int32_t fmi_pick(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind, double radius, bool manhattan,
                 fmi_column *column, double value) {
    return ask(context, from, slot, kind, radius, manhattan, column, value, FMI_PICK);
}

/* The nearest within a short radius is the nearest within any, and a tree by cell can find it. */
static double short_radius(const fmi_kind *from, const fmi_kind *kind, double radius) {
    const double shorter = FMI_CELL_RADIUS - 1;
    return radius > shorter && goes_by_cell(from, kind, shorter, FMI_NEAREST) ? shorter : radius;
}

static __attribute__((noinline)) int32_t ask_trees_for_nearest(fm_context *context, const fmi_kind *from, int32_t slot,
                                                               fmi_kind *kind, double radius, bool manhattan,
                                                               const fmi_column *column, double value, double reach) {
    const double shorter = short_radius(from, kind, radius);
    if (shorter < radius &&
        ask_tree(context, from, slot, kind, shorter, manhattan, column, value, FMI_NEAREST, reach) == 1) {
        return 1;
    }
    return ask_tree(context, from, slot, kind, radius, manhattan, column, value, FMI_NEAREST, reach);
}

FMI_INLINE int32_t widen(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind, double radius,
                         bool manhattan, fmi_column *column, double value, bool deep) {
    fmi_use_index(context->world, kind);
    /* Look close by first, so that a long sight costs no more than the distance to what it finds. */
    const double everywhere = fmi_diameter(context->world->space, true);
    const uint64_t visits = context->visits;
    double reach = radius * kind->index.scale <= 2 ? radius : 1 / kind->index.scale;
    uint32_t count;
    for (;; reach = 2 * reach < radius ? 2 * reach : radius) {
        if (FMI_UNLIKELY(FMI_LOAD(kind->index.crowded))) {
            const int32_t answer =
                ask_trees_for_nearest(context, from, slot, kind, radius, manhattan, column, value, reach);
            if (answer != FM_NONE) return answer;
        }
        count = matching(context, from, slot, kind, reach, manhattan, column, value, deep);
        if (count > 0 || reach >= radius || reach >= everywhere) break;
    }
    if (count > 1) count = fmi_keep_nearest(found_in(context, deep), count, fmi_metric_of(from, slot, manhattan));
    if (FMI_UNLIKELY(context->visits > visits + FMI_CROWD)) {
        const fmi_entries found = fmi_found(context);
        const double shorter = short_radius(from, kind, radius);
        const bool close = count > 0 && fmi_listed_gauge(found, 0, fmi_metric_of(from, slot, manhattan)) <= shorter;
        note_scan(context, from, kind, close ? shorter : radius, column, FMI_NEAREST, visits);
    }
    return choose_one(context, count, deep);
}

static __attribute__((noinline)) int32_t scan_for_nearest(fm_context *context, const fmi_kind *from, int32_t slot,
                                                          fmi_kind *kind, double radius, bool manhattan,
                                                          fmi_column *column, double value) {
    return kind->deep ? widen(context, from, slot, kind, radius, manhattan, column, value, true)
                      : widen(context, from, slot, kind, radius, manhattan, column, value, false);
}

int32_t fmi_nearest(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind, double radius,
                    bool manhattan, fmi_column *column, double value) {
    if (!(radius >= 0)) return fmi_bad_radius(context, radius);
    if (goes_by_rows(kind, radius)) return ask_by_rows(context, from, slot, kind, radius, column, value, FMI_NEAREST);
    /* Without a filter the index is as good for a reach of a few cells, or unless the seekers far outnumber the sought.
     */
    const bool close = radius < SHORT_REACH && !kind->continuous, parallel = is_parallel(context);
    const uint64_t turns = context->kind ? context->kind->acting : parallel ? 0 : UINT64_MAX;
    const bool suits = column || 2 * (uint64_t)kind->live * (parallel ? context->world->threads : 1) <= turns;
    const bool may_suit =
        FMI_UNLIKELY(kind->deep) ? scans_have_paid(kind, column) : column || (!close && (suits || !parallel));
    fmi_targets *targets = may_suit ? targets_of(context, kind, column, value, FMI_NEAREST) : NULL;
    int32_t answer = ask_targets(context, targets, from, slot, kind, radius, manhattan, FMI_NEAREST, kind->deep);
    if (answer != FM_NONE) return answer;
    const uint64_t visits = context->visits;
    answer = scan_for_nearest(context, from, slot, kind, radius, manhattan, column, value);
    const bool saves = suits && !close;
    credit_targets(context, kind, column, targets, FMI_NEAREST, context->visits - visits + (saves ? NEAREST_COST : 0),
                   saves ? 0 : CHEAP_SCAN);
    return answer;
}

static int32_t continuous_in_cell(fm_context *context, int32_t x, int32_t y, int32_t z, fmi_kind *kind) {
    const fmi_point centre = fmi_cell_centre(x, y);
    const fmi_search search = {centre.x, centre.y, 0.5, FMI_CHEBYSHEV, UINT32_MAX, false, z + 0.5};
    const uint32_t count = gather(context, kind, &search, kind->deep);
    const fmi_entries found = fmi_found(context);
    const fmi_space space = context->world->space;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        kept = fmi_keep(found, i, kept, fmi_cell_of(space, kind, found.slot[i]) == fmi_cube_index(space, x, y, z));
    }
    return (int32_t)kept;
}

int32_t fmi_in_cell(fm_context *context, int32_t x, int32_t y, fmi_kind *kind) {
    if (kind->continuous) return continuous_in_cell(context, x, y, 0, kind);
    return (int32_t)gather_cell(context, kind, x, y, UINT32_MAX);
}

int32_t fmi_cube_in_cell(fm_context *context, int32_t x, int32_t y, int32_t z, fmi_kind *kind) {
    if (kind->continuous) return continuous_in_cell(context, x, y, z, kind);
    return (int32_t)gather_deep_cell(context, kind, x, y, z, UINT32_MAX);
}

FMI_INLINE int32_t here(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind, bool deep) {
    const double x = fmi_x(from, slot), y = fmi_y(from, slot), z = deep ? fmi_z(from, slot) : 0;
    const uint32_t count = (uint32_t)(deep ? fmi_cube_in_cell(context, (int32_t)x, (int32_t)y, (int32_t)z, kind)
                                           : fmi_in_cell(context, (int32_t)x, (int32_t)y, kind));
    const fmi_entries found = found_in(context, deep);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const int32_t other = (int32_t)found.slot[i];
        found.x[i] = fmi_x(kind, other) - x;
        found.y[i] = fmi_y(kind, other) - y;
        if (found.z) found.z[i] = fmi_z(kind, other) - z;
        kept = fmi_keep(found, i, kept, from != kind || other != slot);
    }
    return (int32_t)kept;
}

int32_t fmi_here(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind) {
    return kind->deep ? here(context, from, slot, kind, true) : here(context, from, slot, kind, false);
}

double fmi_distance(const fm_world *world, const fmi_kind *from, int32_t slot, double x, double y) {
    const fmi_metric metric = fmi_metric_of(from, slot, false);
    const fmi_point to = fmi_offset_by(world->space, metric, x - fmi_x(from, slot), y - fmi_y(from, slot));
    return fmi_length(metric, to.x, to.y);
}

double fmi_cube_distance(const fm_world *world, const fmi_kind *from, int32_t slot, double x, double y, double z) {
    const fmi_cube_point to =
        fmi_cube_offset(world->space, x - fmi_x(from, slot), y - fmi_y(from, slot), z - fmi_z(from, slot));
    return fmi_cube_length(fmi_metric_of(from, slot, false), to.x, to.y, to.z);
}
