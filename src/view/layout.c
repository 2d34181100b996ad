/* Knows nodes by their ids, and their neighbours by a sum of hashes. A network that is mostly new is unfolded. In any
 * other, a newcomer starts beside its neighbours, and the springs work a little, with the old nodes on a short leash.
 */
#include "view/layout.h"

#include <stdlib.h>

#include "view/graph.h"
#include "view/lens.h"

enum {
    MOST_NODES = 100000, /* more are only scattered, since each has but a few pixels */
    SPRINGS_PER_NODE = 16,
    LEAST_SPRINGS = 30000,
    MOST_SPRINGS = 400000, /* beyond these, a sample of the links pulls */
    LEAST_ROUNDS = 2,
    MOST_ROUNDS = 30
};

#define CHANGE_WORK 1.2e7
/* Shares of the sheet's width. The layout is left alone while it is within the first and spans the second. */
#define WIDEST 0.96F
#define NARROWEST 0.8F
#define FITTED 0.92F

typedef struct identity {
    int64_t id;
    uint64_t neighbours; /* 0 for none */
} identity;

/* The living entities, crowd after crowd. */
typedef struct roster {
    identity *identities;
    fmi_spring_node *nodes; /* from -0.5 to 0.5 */
    uint32_t count;
} roster;

struct fmi_layout {
    roster last;
    int64_t tick;
    uint64_t digest; /* of the scene that `places` are for */
    double *places;  /* for each crowd, x by slot and then y */
    bool placed;
};

/* A scene as a graph. */
typedef struct reading {
    roster now;
    fmi_spring_graph graph;
    uint32_t *first;   /* by crowd: where its slots begin among those of all */
    uint32_t *node_of; /* by slot among all */
    uint8_t *changes;  /* by node */
} reading;

typedef enum change { KEPT, RELINKED, FIRST_LINKED, BORN } change;

fmi_layout *fmi_layout_new(void) { return calloc(1, sizeof(fmi_layout)); }

static void free_roster(roster list) { free(list.identities), free(list.nodes); }

void fmi_layout_free(fmi_layout *layout) {
    if (!layout) return;
    free_roster(layout->last);
    free(layout->places);
    free(layout);
}

static size_t count_slots(const fmi_scene *scene) {
    size_t slots = 0;
    for (uint32_t i = 0; i < scene->crowd_count; i++) slots += scene->crowds[i].count;
    return slots;
}

/* How many of a kind's links pull. */
static uint32_t links_taken(const fmi_scene *scene, const fmi_ties *ties) {
    const double most = fmi_clamp((double)count_slots(scene) * SPRINGS_PER_NODE, LEAST_SPRINGS, MOST_SPRINGS);
    double all = 0;
    for (uint32_t i = 0; i < scene->tie_count; i++) all += scene->ties[i].count;
    return all <= most ? ties->count : (uint32_t)(ties->count * (most / all));
}

/* It reads no link that does not pull. */
static uint64_t digest_of(const fmi_scene *scene, bool with_links) {
    uint64_t digest = 0, place = 0;
    for (const fmi_crowd *crowd = scene->crowds; crowd < scene->crowds + scene->crowd_count; crowd++) {
        for (uint32_t slot = 0; slot < crowd->count; slot++) {
            digest +=
                fmi_mix((fmi_is_gone(crowd->flags, slot) ? 0 : (uint64_t)crowd->id[slot]) + (place += FMI_STEP_DRAW));
        }
        place += FMI_STEP_OWNER;
    }
    for (const fmi_ties *ties = scene->ties; with_links && ties < scene->ties + scene->tie_count; ties++) {
        const uint32_t taken = links_taken(scene, ties);
        for (uint32_t n = 0; n < taken; n++) {
            const uint32_t row = fmi_row_taken(ties->count, taken, n);
            if (!fmi_is_gone(ties->flags, row))
                digest += fmi_mix(((uint64_t)ties->from[row] << 32) + (uint64_t)ties->to[row] + place);
        }
        place += FMI_STEP_OWNER;
    }
    return digest;
}

/* A node of many links holds each more loosely, so that its neighbours have room. */
static void weigh_springs(const fmi_spring_graph *graph) {
    for (uint32_t i = 0; i < graph->spring_count; i++) {
        graph->nodes[graph->springs[i].a].mass++, graph->nodes[graph->springs[i].b].mass++;
    }
    for (uint32_t i = 0; i < graph->spring_count; i++) {
        fmi_spring *spring = &graph->springs[i];
        const float a = graph->nodes[spring->a].mass, b = graph->nodes[spring->b].mass;
        spring->strength = 1 / (sqrtf(fminf(a, b)) * sqrtf(fmaxf(a, b) + 4));
    }
    for (uint32_t i = 0; i < graph->node_count; i++) graph->nodes[i].mass = 1;
}

static void read_links(const fmi_scene *scene, const fmi_ties *ties, reading *read) {
    identity *identities = read->now.identities;
    const uint32_t taken = links_taken(scene, ties);
    for (uint32_t n = 0; n < taken; n++) {
        const uint32_t row = fmi_row_taken(ties->count, taken, n);
        if (fmi_is_gone(ties->flags, row)) continue;
        const uint32_t a = read->node_of[read->first[ties->from_crowd] + (uint32_t)ties->from[row]];
        const uint32_t b = read->node_of[read->first[ties->to_crowd] + (uint32_t)ties->to[row]];
        if (a == UINT32_MAX || b == UINT32_MAX || a == b) continue;
        read->graph.springs[read->graph.spring_count++] = (fmi_spring){a, b, 1};
        identities[a].neighbours += fmi_mix((uint64_t)identities[b].id + FMI_STEP_DRAW);
        identities[b].neighbours += fmi_mix((uint64_t)identities[a].id + FMI_STEP_DRAW);
    }
}

static bool read_scene(const fmi_scene *scene, reading *read) {
    const size_t slots = count_slots(scene) + 1;
    size_t links = 1;
    for (uint32_t i = 0; i < scene->tie_count; i++) links += links_taken(scene, &scene->ties[i]);
    *read = (reading){.now = {calloc(slots, sizeof(identity)), calloc(slots, sizeof(fmi_spring_node)), 0},
                      .graph.springs = calloc(links, sizeof(fmi_spring)),
                      .first = calloc(scene->crowd_count + 1, sizeof(uint32_t)),
                      .node_of = calloc(slots, sizeof(uint32_t)),
                      .changes = calloc(slots, 1)};
    roster *now = &read->now;
    if (!now->identities || !now->nodes || !read->graph.springs || !read->first || !read->node_of || !read->changes)
        return false;
    for (uint32_t i = 0; i < scene->crowd_count; i++) {
        const fmi_crowd *crowd = &scene->crowds[i];
        read->first[i + 1] = read->first[i] + crowd->count;
        for (uint32_t slot = 0; slot < crowd->count; slot++) {
            const bool gone = fmi_is_gone(crowd->flags, slot);
            read->node_of[read->first[i] + slot] = gone ? UINT32_MAX : now->count;
            if (!gone) now->identities[now->count++].id = crowd->id[slot];
        }
    }
    read->graph.nodes = now->nodes, read->graph.node_count = now->count;
    for (uint32_t i = 0; i < scene->tie_count; i++) read_links(scene, &scene->ties[i], read);
    weigh_springs(&read->graph);
    return true;
}

/* Gives the nodes that were there before their places, and notes what has become of each. */
static bool recognise(const roster *last, const reading *read) {
    uint32_t size = 1;
    while (size <= 2 * last->count) size *= 2;
    uint32_t *table = calloc(size, sizeof *table); /* 1 + a node of the last */
    if (!table) return false;
    for (uint32_t i = 0; i < last->count; i++) {
        uint64_t at = fmi_mix((uint64_t)last->identities[i].id);
        while (table[at & (size - 1)]) at++;
        table[at & (size - 1)] = i + 1;
    }
    for (uint32_t i = 0; i < read->now.count; i++) {
        const identity own = read->now.identities[i];
        uint64_t at = fmi_mix((uint64_t)own.id);
        while (table[at & (size - 1)] && last->identities[table[at & (size - 1)] - 1].id != own.id) at++;
        const uint32_t found = table[at & (size - 1)];
        const uint64_t before = found ? last->identities[found - 1].neighbours : 0;
        read->changes[i] = !found ? BORN : before == own.neighbours ? KEPT : before ? RELINKED : FIRST_LINKED;
        if (found) read->now.nodes[i] = last->nodes[found - 1];
    }
    free(table);
    return true;
}

/* Somewhere in a disc that fits the sheet, by its id alone. */
static fmi_spring_node scattered(int64_t id) {
    const float x = fmi_scatter((uint64_t)id, 0), y = fmi_scatter((uint64_t)id, 1);
    const float radius = FITTED / 2 * fmaxf(fabsf(x), fabsf(y)) / sqrtf(x * x + y * y + 1e-20F);
    return (fmi_spring_node){x * radius, y * radius, 1, 0};
}

/* A newcomer starts near the mean of its older neighbours, or else of those born with it. */
static void seat_newcomers(const reading *read) {
    const fmi_spring_graph *graph = &read->graph;
    const float shake = 0.5F / sqrtf((float)graph->node_count);
    for (uint32_t i = 0; i < graph->node_count; i++) {
        if (read->changes[i] == BORN) graph->nodes[i] = scattered(read->now.identities[i].id);
        graph->nodes[i].pace = 0; /* for now, how many neighbours have drawn it */
    }
    for (uint32_t i = 0; i < 2 * graph->spring_count; i++) {
        const fmi_spring spring = graph->springs[i / 2];
        const uint32_t own = i % 2 ? spring.a : spring.b, other = i % 2 ? spring.b : spring.a;
        fmi_spring_node *node = &graph->nodes[own];
        const bool follows = read->changes[other] != BORN || (!node->pace && (graph->nodes[other].pace || other < own));
        if (read->changes[own] != BORN || !follows) continue;
        const uint64_t id = (uint64_t)read->now.identities[own].id;
        node->pace++;
        node->x += (graph->nodes[other].x + shake * fmi_scatter(id, 0) - node->x) / node->pace;
        node->y += (graph->nodes[other].y + shake * fmi_scatter(id, 1) - node->y) / node->pace;
    }
}

/* The more that has changed, the farther the rest may go. */
static bool adjust(const reading *read, double changed) {
    const fmi_spring_graph *graph = &read->graph;
    const uint32_t rounds = fmi_rounds_for(graph, CHANGE_WORK, LEAST_ROUNDS, MOST_ROUNDS);
    const double across = sqrt(graph->node_count), way = 0.15 + 0.15 * across * changed; /* in gaps between nodes */
    seat_newcomers(read);
    for (uint32_t i = 0; i < graph->node_count; i++) {
        const double leash = read->changes[i] == KEPT ? way : read->changes[i] == RELINKED ? way + 2 : across;
        graph->nodes[i].pace = (float)fmin(3 * leash / rounds, 0.1 * across);
    }
    return fmi_relax(graph, rounds, true);
}

static void fit(const roster *list, bool anew) {
    float left = INFINITY, top = INFINITY, right = -INFINITY, bottom = -INFINITY;
    for (const fmi_spring_node *node = list->nodes; node < list->nodes + list->count; node++) {
        left = fminf(left, node->x), right = fmaxf(right, node->x), top = fminf(top, node->y),
        bottom = fmaxf(bottom, node->y);
    }
    /* A handful would look lost in the corners. */
    const float span = fmaxf(right - left, bottom - top), full = fminf(1, 0.25F * sqrtf((float)list->count));
    const float reach = fmaxf(fmaxf(-left, right), fmaxf(-top, bottom));
    if (!anew && reach <= WIDEST / 2 && span >= NARROWEST * full) return;
    const float factor = span > 0 ? FITTED * full / span : 0;
    for (fmi_spring_node *node = list->nodes; node < list->nodes + list->count; node++) {
        node->x = (node->x - (left + right) / 2) * factor, node->y = (node->y - (top + bottom) / 2) * factor;
    }
}

/* A run that has gone back to much else has been reset. */
static bool arrange(const reading *read, const roster *last, bool gone_back) {
    if (!read->now.count) return true;
    if (!recognise(last, read)) return false;
    uint32_t counts[BORN + 1] = {0};
    for (uint32_t i = 0; i < read->now.count; i++) counts[read->changes[i]]++;
    const double all = read->now.count, changed = 1 - counts[KEPT] / all;
    const bool anew = counts[BORN] + counts[FIRST_LINKED] > 0.6 * all || (gone_back && changed > 0.6);
    if (!changed && read->now.count == last->count) return true;
    const bool fits = anew ? fmi_unfold(&read->graph) : adjust(read, changed);
    if (fits) fit(&read->now, anew);
    return fits;
}

/* Without a reading, they are scattered. */
static void write_places(const fmi_scene *scene, const reading *read, double *places) {
    for (uint32_t i = 0; i < scene->crowd_count; i++) {
        const fmi_crowd *crowd = &scene->crowds[i];
        for (uint32_t slot = 0; slot < crowd->count; slot++) {
            const uint32_t number = read ? read->node_of[read->first[i] + slot] : UINT32_MAX;
            const fmi_spring_node node = number == UINT32_MAX ? scattered(crowd->id[slot]) : read->now.nodes[number];
            places[slot] = (0.5 + node.x) * scene->width, places[crowd->count + slot] = (0.5 + node.y) * scene->height;
        }
        places += 2 * (size_t)crowd->count;
    }
}

static bool update(fmi_layout *layout, const fmi_scene *scene, bool springs, bool gone_back) {
    reading read = {0};
    free(layout->places);
    layout->places = malloc((2 * count_slots(scene) + 1) * sizeof *layout->places);
    const bool fits =
        layout->places && (!springs || (read_scene(scene, &read) && arrange(&read, &layout->last, gone_back)));
    if (fits) write_places(scene, springs ? &read : NULL, layout->places);
    free_roster(fits ? layout->last : read.now);
    if (fits) layout->last = read.now;
    free(read.graph.springs), free(read.first), free(read.node_of), free(read.changes);
    return fits;
}

bool fmi_layout_place(fmi_layout *layout, const fmi_scene *scene, int64_t tick) {
    const bool springs = count_slots(scene) <= MOST_NODES;
    const uint64_t digest = digest_of(scene, springs);
    if (!layout->placed || digest != layout->digest)
        layout->placed = update(layout, scene, springs, tick < layout->tick);
    layout->digest = digest, layout->tick = tick;
    const double *places = layout->places;
    for (fmi_crowd *crowd = scene->crowds; layout->placed && crowd < scene->crowds + scene->crowd_count; crowd++) {
        crowd->x = places, crowd->y = places + crowd->count, crowd->z = NULL, crowd->continuous = true;
        places += 2 * (size_t)crowd->count;
    }
    return layout->placed;
}
