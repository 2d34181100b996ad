/* Finds room for runs in a link kind's `others` and `rows`.
 *
 * The base, up to `base_end`, holds runs in order of side and slot, so that a layer reads them as one stream. The spare
 * room is spread among them. A run that is full pushes the next few along, or else moves to the overflow, which grows
 * down from the end. When that is used up, all runs are spread over the base again, in place. Each edit uses a bounded
 * part of the overflow, whose size is in proportion to that work, so the cost of an edit is constant when amortised. */
#include <string.h>

#include "world/link_internal.h"

enum {
    SPARE = 9,          /* a full kind has one spare entry in the base for this many, */
    AMPLE_SPARE = 4,    /* and an emptier one for this many */
    OVERFLOW = 18,      /* one for this many entries or heads */
    MARGIN = 4,         /* entries after the last: see fmi_four */
    STAGGER = 512,      /* half a page, so that the processor cannot take a store to one array for one to the other */
    MOST_PUSHED = 16,   /* runs */
    LINKS_FOR_NODE = 64 /* twice the nodes that a derivation can take */
};

void fmi_link_pool_lay_out(fmi_kind *kind, fmi_arena *arena) {
    fmi_links *links = kind->links;
    const uint32_t entries = 2 * kind->capacity;
    uint64_t heads = 0;
    for (int side = 0; side < links->sides; side++) {
        heads += links->ends[side]->capacity;
        links->heads[side] = links->heads[FMI_TO_SIDE] =
            fmi_arena_take(arena, links->ends[side]->slots, sizeof(fmi_run));
    }
    links->most_base = entries + entries / SPARE;
    links->size = links->most_base + (uint32_t)((entries + heads) / OVERFLOW) + 2 * FMI_LONGEST_RUN;
    links->others = fmi_arena_take(arena, links->size + MARGIN, sizeof *links->others);
    uint32_t *rows = fmi_arena_take(arena, links->size + MARGIN + STAGGER, sizeof *rows);
    links->rows = rows ? rows + STAGGER : NULL;
    links->node_room = kind->capacity / LINKS_FOR_NODE + 16;
    links->nodes = fmi_arena_take(arena, links->node_room + 1, sizeof *links->nodes);
}

uint64_t fmi_link_pool_spread(const fmi_links *links, uint32_t entries) {
    const uint32_t end = links->overflow < links->most_base ? links->overflow : links->most_base;
    if (entries == 0 || end <= entries) return 0;
    const uint64_t spare = end - entries < entries / AMPLE_SPARE ? end - entries : entries / AMPLE_SPARE;
    return (spare << 32) / entries;
}

static void move(const fmi_links *links, uint32_t to, uint32_t from, uint32_t count) {
    memmove(links->others + to, links->others + from, count * sizeof *links->others);
    memmove(links->rows + to, links->rows + from, count * sizeof *links->rows);
}

typedef struct spreading {
    const fmi_links *links;
    uint64_t spread;
    uint32_t before; /* entries */
    bool backwards;
} spreading;

/* Those in the base that go down are moved on the way up, and all the rest on the way back. So none is overwritten. */
FMI_INLINE void spread_run(spreading *s, fmi_run *run) {
    if (s->backwards) s->before -= run->count;
    const uint32_t to = fmi_spread_at(s->spread, s->before);
    if (s->backwards ? run->start != to : run->start > to && run->start < s->links->base_end) {
        move(s->links, to, run->start, run->count);
        run->start = to;
    }
    run->room = (uint16_t)(fmi_spread_at(s->spread, s->before + run->count) - to);
    if (!s->backwards) s->before += run->count;
}

static void spread_node(void *user, fmi_hub_node *node) { spread_run(user, &node->run); }

static void spread_heads(spreading *s, int side) {
    const uint32_t reach = s->links->reach[side];
    for (uint32_t i = 0; i < reach; i++) {
        fmi_run *head = &s->links->heads[side][s->backwards ? reach - 1 - i : i];
        if (fmi_is_hub(*head)) {
            fmi_hub_visit(s->links, head->start, s->backwards, spread_node, s);
        } else {
            spread_run(s, head);
        }
    }
}

static void spread_all(const fmi_kind *kind) {
    fmi_links *links = kind->links;
    spreading s = {links, fmi_link_pool_spread(links, 2 * kind->live), 0, false};
    for (int side = 0; side < links->sides; side++) spread_heads(&s, side);
    const uint32_t end = fmi_spread_at(s.spread, s.before);
    s.backwards = true;
    for (int side = links->sides; side-- > 0;) spread_heads(&s, side);
    links->base_end = end;
    links->overflow = links->size;
    links->edits++;
}

/* Room for some entries and more to come. What is left below the overflow can always hold every entry. */
static fmi_run take(const fmi_kind *kind, uint32_t count) {
    fmi_links *links = kind->links;
    const uint32_t wanted = count + count / 4 + 3, room = wanted < FMI_LONGEST_RUN ? wanted : FMI_LONGEST_RUN;
    const uint32_t halfway = links->size - (links->size - links->base_end) / 2;
    if (links->overflow < (halfway < links->most_base ? halfway : links->most_base) + room) spread_all(kind);
    links->overflow -= room;
    return (fmi_run){links->overflow, (uint16_t)count, (uint16_t)room};
}

FMI_INLINE bool is_in_base(const fmi_links *links, fmi_run run) { return run.room && run.start < links->base_end; }

/* Moves the full runs that follow one up by an entry, if there is room beyond them. */
static bool push(const fmi_links *links, fmi_run *run, const fmi_run *heads_end) {
    const uint32_t begin = run->start + run->count;
    const fmi_run *limit = heads_end - run > MOST_PUSHED ? run + MOST_PUSHED : heads_end;
    uint32_t end = begin;
    fmi_run *next = run + 1, *last = run;
    for (;; next++) {
        if (next == limit || fmi_is_hub(*next) || end - begin > FMI_LONGEST_RUN) return false;
        if (!is_in_base(links, *next)) continue;
        if (next->start > end) break;
        end += next->count;
        last = next;
        if (next->count == next->room) continue;
        next->room--;
        break;
    }
    move(links, begin + 1, begin, end - begin);
    for (; last > run; last--) last->start += is_in_base(links, *last);
    run->room++;
    return true;
}

void fmi_link_pool_widen(const fmi_kind *kind, fmi_run *run, int32_t side, int32_t slot) {
    fmi_links *links = kind->links;
    if (slot != FM_NONE) {
        if ((uint32_t)slot >= links->reach[side]) links->reach[side] = (uint32_t)slot + 1;
        if (is_in_base(links, *run) && push(links, run, links->heads[side] + links->reach[side])) return;
    }
    const fmi_run wider = take(kind, run->count);
    move(links, wider.start, run->start, run->count);
    *run = wider;
}

fmi_run fmi_link_pool_split(const fmi_kind *kind, fmi_run *run) {
    const fmi_run upper = take(kind, run->count / 2);
    run->count -= upper.count;
    move(kind->links, upper.start, run->start + run->count, upper.count);
    return upper;
}

/* A kind with capacity to spare may never use up its overflow, but is read faster from the base. */
void fmi_link_pool_tidy(const fmi_kind *kind) {
    const fmi_links *links = kind->links;
    const uint64_t heads = (uint64_t)links->reach[FMI_FROM_SIDE] + links->reach[FMI_TO_SIDE];
    if (links->size - links->overflow > kind->live + heads / 2 + FMI_LONGEST_RUN) spread_all(kind);
}
