/* Answers queries from a search tree. Offsets are worked out as gather.c does, and rounding never reverses the order of
 * two of them, so the bounds of a box are exact. */
#include <assert.h>
#include <math.h>

#include "space/tree.h"

typedef struct probe {
    const fmi_node *nodes;
    const fmi_node_depth *depths;
    fmi_space space;
    fmi_search search;
    double value;
    uint32_t cell;
    double limit;                /* of the gauge */
    bool met;                    /* `limit` is the gauge of someone */
    uint32_t count, first, stop; /* matches `first` to `stop` - 1 are listed */
    fmi_entries out;
    fmi_stream stream;
    uint64_t visits;
} probe;

/* Whether a subtree is known to hold nothing before the group that is searched, and nothing after it. */
enum { NONE_BEFORE = 1, NONE_AFTER = 2, WITHIN_GROUP = 3 };

/* Adds the third axis to the least or the most gauge of a subtree. */
static double deepen(const probe *p, double flat, uint32_t at, bool longest) {
    const double low = p->depths[at].front - p->search.z, high = p->depths[at].back - p->search.z;
    return fmi_deepen_gauge(p->search.metric, flat,
                            fmi_extreme_offset(low, high, p->space.depth, p->space.wrap, longest));
}

static double least_gauge(const probe *p, uint32_t at) {
    const double flat =
        fmi_least_gauge(p->space, p->search.metric, (fmi_point){p->search.x, p->search.y}, &p->nodes[at].box);
    return FMI_UNLIKELY(p->depths) ? deepen(p, flat, at, false) : flat;
}

static double most_gauge(const probe *p, uint32_t at) {
    const double flat =
        fmi_most_gauge(p->space, p->search.metric, (fmi_point){p->search.x, p->search.y}, &p->nodes[at].box);
    return FMI_UNLIKELY(p->depths) ? deepen(p, flat, at, true) : flat;
}

FMI_INLINE fmi_point offset_of(const probe *p, const fmi_node *node) {
    return fmi_offset_by(p->space, p->search.metric, node->x - p->search.x, node->y - p->search.y);
}

FMI_INLINE double depth_offset_of(const probe *p, const fmi_node *node) {
    return fmi_depth_offset(p->space, p->depths[node - p->nodes].z - p->search.z);
}

FMI_INLINE double gauge_of(const probe *p, fmi_point offset, const fmi_node *node) {
    const double flat = fmi_gauge(p->search.metric, offset.x, offset.y);
    return FMI_UNLIKELY(p->depths) ? fmi_deepen_gauge(p->search.metric, flat, depth_offset_of(p, node)) : flat;
}

FMI_INLINE void put(const probe *p, uint32_t place, fmi_point offset, const fmi_node *node) {
    p->out.x[place] = offset.x;
    p->out.y[place] = offset.y;
    if (FMI_UNLIKELY(p->depths)) p->out.z[place] = depth_offset_of(p, node);
    p->out.slot[place] = (uint32_t)(node - p->nodes) - 1;
}

/* The topmost node of a subtree that is of the group, or 0. */
FMI_INLINE uint32_t enter_group(probe *p, uint32_t at) {
    for (int side; at; at = p->nodes[at].child[side < 0]) {
        p->visits++;
        side = fmi_group_side(&p->nodes[at], p->value, p->cell);
        if (side == 0) break;
    }
    return at;
}

/* Counts those within the limit, in order, and lists the ones that are asked for. */
static void walk(probe *p, uint32_t at, int known) {
    for (at = enter_group(p, at); at; at = enter_group(p, p->nodes[at].child[1]), known |= NONE_BEFORE) {
        const fmi_node *node = &p->nodes[at];
        if (least_gauge(p, at) > p->limit) return;
        if (known == WITHIN_GROUP && p->count + node->size <= p->first && most_gauge(p, at) <= p->limit) {
            p->count += node->size;
            return;
        }
        walk(p, node->child[0], known | NONE_AFTER);
        if (p->count == p->stop) return;
        const fmi_point to = offset_of(p, node);
        if (gauge_of(p, to, node) > p->limit) continue;
        if (p->count >= p->first) put(p, p->count - p->first, to, node);
        if (++p->count == p->stop) return;
    }
}

static uint32_t list(probe *p, uint32_t root, uint32_t first, uint32_t stop) {
    p->count = 0;
    p->first = first;
    p->stop = stop;
    walk(p, root, 0);
    return p->count;
}

FMI_INLINE bool improves(const probe *p, double gauge) { return p->met ? gauge < p->limit : gauge <= p->limit; }

/* Lowers the limit to the gauge of the nearest. */
static void close_in(probe *p, uint32_t at) {
    at = enter_group(p, at);
    if (!at) return;
    const fmi_node *node = &p->nodes[at];
    const fmi_point to = offset_of(p, node);
    const double gauge = gauge_of(p, to, node);
    if (at - 1 != p->search.skip && improves(p, gauge)) {
        p->limit = gauge;
        p->met = true;
    }
    const double least[2] = {least_gauge(p, node->child[0]), least_gauge(p, node->child[1])};
    const int nearer = least[1] < least[0];
    if (improves(p, least[nearer])) close_in(p, node->child[nearer]);
    if (improves(p, least[!nearer])) close_in(p, node->child[!nearer]);
}

/* The members of one cell that may still be the one chosen, by their ranks in the tree. */
typedef struct span {
    uint32_t cell, begin, end;
} span;

/* The number of nodes that come before one with this cell and order. */
static uint32_t rank_of(probe *p, uint32_t at, uint32_t cell, uint64_t order) {
    uint32_t rank = 0;
    for (; at; p->visits++) {
        const fmi_node *node = &p->nodes[at];
        const int side = fmi_group_side(node, p->value, cell);
        const bool before = side ? side < 0 : node->order < order;
        if (before) rank += node->size - p->nodes[node->child[1]].size;
        at = node->child[before];
    }
    return rank;
}

static const fmi_node *node_of_rank(probe *p, uint32_t at, uint32_t rank) {
    for (;; p->visits++) {
        const fmi_node *node = &p->nodes[at];
        const uint32_t before = p->nodes[node->child[0]].size;
        if (rank == before) return node;
        at = node->child[rank > before];
        if (rank > before) rank -= before + 1;
    }
}

/* Lists the cells within the limit that hold anyone, each once. */
static uint32_t list_spans(probe *p, uint32_t root, span *spans) {
    const fmi_area area = fmi_cube_area_around(p->space, (int32_t)p->search.x, (int32_t)p->search.y,
                                               (int32_t)p->search.z, p->search.metric, p->limit);
    uint32_t count = 0;
    for (int64_t n = 0; n < area.size; n++) {
        const int32_t cell = fmi_area_cell(p->space, &area, n);
        if (cell == FM_NONE) continue;
        spans[count] = (span){cell, rank_of(p, root, cell, 0), rank_of(p, root, cell + 1, 0)};
        count += spans[count].begin < spans[count].end;
    }
    return count;
}

/* The one that comes at a place in the order of the index, among those of several cells. It narrows all the spans
 * around a member of the longest, as a quickselect would. */
static const fmi_node *select_among(probe *p, uint32_t root, span *spans, uint32_t count, uint32_t place) {
    for (uint32_t cuts[FMI_MOST_CELLS];;) {
        const span *longest = spans;
        uint32_t left = 0, before = 0;
        for (const span *s = spans; s < spans + count; s++) {
            left += s->end - s->begin;
            if (s->end - s->begin > longest->end - longest->begin) longest = s;
        }
        assert(place < left);
        /* Cells are usually well mixed, so the answer lies at about the same fraction of each. The ends are kept clear
         * of, so that every round removes a part of the longest. */
        const uint32_t length = longest->end - longest->begin, margin = length / 16;
        const uint32_t pivot = longest->begin + margin + (uint32_t)((uint64_t)place * (length - 2 * margin) / left);
        const fmi_node *node = node_of_rank(p, root, pivot);
        for (uint32_t i = 0; i < count; i++) {
            const span *s = &spans[i];
            cuts[i] = s == longest ? pivot : s->begin == s->end ? s->end : rank_of(p, root, s->cell, node->order);
            before += cuts[i] - s->begin;
        }
        if (place == before) return node;
        for (uint32_t i = 0; i < count; i++) {
            if (place < before) spans[i].end = cuts[i];
            if (place > before) spans[i].begin = cuts[i] + (&spans[i] == longest);
        }
        if (place > before) place -= before + 1;
    }
}

/* As `answer`, from a tree that is sorted by cell. */
static int32_t answer_by_cell(probe *p, uint32_t root, fmi_question question) {
    const fmi_node *asker = &p->nodes[p->search.skip + 1];
    const bool counted = asker->size && asker->value == p->value;
    const int32_t farthest = (int32_t)p->limit;
    span spans[FMI_MOST_CELLS];
    uint32_t cells = 0, count = 0;
    for (int32_t r = question == FMI_NEAREST ? 0 : farthest; r <= farthest && count == 0; r++) {
        p->limit = r;
        cells = list_spans(p, root, spans);
        for (uint32_t i = 0; i < cells; i++) count += spans[i].end - spans[i].begin;
        count -= counted;
    }
    if (question == FMI_COUNT || count == 0) return (int32_t)count;
    uint32_t place = fmi_stream_choose(p->stream, count), before_asker = 0;
    for (uint32_t i = 0; counted && i < cells; i++) {
        before_asker += rank_of(p, root, spans[i].cell, asker->order) - spans[i].begin;
    }
    place += counted && place >= before_asker;
    const fmi_node *node = select_among(p, root, spans, cells, place);
    put(p, 0, offset_of(p, node), node);
    return 1;
}

/* An asker that is of the group is always within reach, so the tree counts it. */
static int32_t answer(probe *p, uint32_t root, fmi_question question) {
    const fmi_node *asker = &p->nodes[p->search.skip + 1];
    const bool counted = asker->size && fmi_group_side(asker, p->value, p->cell) == 0;
    if (question == FMI_NEIGHBOURS) {
        const uint32_t listed = list(p, root, 0, UINT32_MAX);
        uint32_t kept = 0;
        for (uint32_t i = 0; i < listed; i++) kept = fmi_keep(p->out, i, kept, p->out.slot[i] != p->search.skip);
        return (int32_t)kept;
    }
    if (question == FMI_NEAREST) {
        close_in(p, root);
        if (!p->met) return 0;
    }
    const uint32_t count = list(p, root, UINT32_MAX, UINT32_MAX) - counted;
    if (question == FMI_COUNT || count == 0) return (int32_t)count;
    const uint32_t chosen = fmi_stream_choose(p->stream, count);
    list(p, root, chosen, chosen + 1 + counted);
    if (counted && p->nodes[p->out.slot[0] + 1].order >= asker->order) fmi_keep(p->out, 1, 0, true);
    return 1;
}

int32_t fmi_tree_search(const fmi_tree *tree, fmi_space space, fmi_question question, const fmi_search *search,
                        double value, fmi_stream stream, fmi_entries out, uint64_t *visits) {
    probe p = {.nodes = tree->nodes,
               .depths = tree->depths,
               .space = space,
               .search = *search,
               .value = value,
               .cell = tree->key.by_cell ? (uint32_t)fmi_cube_at(space, search->x, search->y, search->z) : 0,
               .limit = fmi_gauge(search->metric, search->radius, 0),
               .out = out,
               .stream = stream};
    const bool in_order = !tree->key.by_cell || question == FMI_NEIGHBOURS;
    const int32_t result = isnan(value) ? 0 : (in_order ? answer : answer_by_cell)(&p, tree->root, question);
    *visits = p.visits;
    return result;
}
