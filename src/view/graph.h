/* What the files of the spring layout call in each other. They use only the four operations and square roots, so a
 * page finds the same places as the window. A function that gives false has had no memory. */
#ifndef FORMIC_VIEW_GRAPH_H
#define FORMIC_VIEW_GRAPH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/random.h"

typedef struct fmi_spring {
    uint32_t a, b;
    float strength;
} fmi_spring;

typedef struct fmi_spring_node {
    float x, y;
    float mass; /* how many entities it stands for */
    float pace; /* its longest step in one round, as a share of the usual gap between nodes */
} fmi_spring_node;

typedef struct fmi_spring_graph {
    fmi_spring_node *nodes;
    fmi_spring *springs;
    uint32_t node_count, spring_count;
} fmi_spring_graph;

/* From -1 to 1, and always the same for one key and part. */
static inline float fmi_scatter(uint64_t key, uint32_t part) {
    return (float)(fmi_mix(2 * key + part + FMI_STEP_DRAW) >> 40) / (1 << 23) - 1;
}

/* What all other nodes do to one: `x` and `y` add up their masses over their distances, and the others how far it
 * must move to keep `room` from them. */
typedef struct fmi_repulsion {
    float x, y, clear_x, clear_y;
} fmi_repulsion;

/* repulsion.c */
size_t fmi_repulsion_scratch(uint32_t node_count);
void fmi_repel(const fmi_spring_graph *graph, float room, fmi_repulsion *out, void *scratch);

/* springs.c. Moves the nodes toward rest, by steps that shrink from round to round, and keeps the size of the whole.
 * `spread` also parts nodes that would be drawn over each other. */
bool fmi_relax(const fmi_spring_graph *graph, uint32_t rounds, bool spread);

/* springs.c. The rounds that so much work pays for, from `least` to `most`. A unit is about a nanosecond. */
uint32_t fmi_rounds_for(const fmi_spring_graph *graph, double work, uint32_t least, uint32_t most);

/* unfold.c. Finds places for all nodes, whatever they had. */
bool fmi_unfold(const fmi_spring_graph *graph);

#endif
