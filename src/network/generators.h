/* Networks over nodes that are numbered from 0. Each fills an empty list with edges, none twice and none a loop, in
 * time that goes with their number and the nodes'. Saved runs depend on the draws that each makes, and on its order. */
#ifndef FORMIC_NETWORK_GENERATORS_H
#define FORMIC_NETWORK_GENERATORS_H

#include "base/inline.h"
#include "base/random.h"

typedef struct fmi_nodes {
    uint32_t count;
    uint32_t others; /* if `bipartite`, every edge leads to one of this many, which have numbers of their own */
    bool directed, bipartite;
} fmi_nodes;

typedef enum fmi_edges_fault { FMI_EDGES_WHOLE, FMI_EDGES_TOO_MANY, FMI_EDGES_NO_MEMORY } fmi_edges_fault;

typedef struct fmi_edges {
    uint32_t *from, *to;
    uint64_t count, room;
    uint64_t needed; /* how many there are to be, or 0 where that is not known beforehand */
    fmi_edges_fault fault;
} fmi_edges;

FMI_INLINE bool fmi_edges_add(fmi_edges *edges, uint32_t from, uint32_t to) {
    if (FMI_UNLIKELY(edges->count == edges->room)) {
        edges->fault = FMI_EDGES_TOO_MANY;
        return false;
    }
    edges->from[edges->count] = from;
    edges->to[edges->count++] = to;
    return true;
}

/* Zeroed scratch for the caller to free, or NULL, which is a fault of the list. */
void *fmi_edges_scratch(fmi_edges *edges, uint32_t count, uint32_t size);

uint64_t fmi_possible_edges(fmi_nodes nodes);

void fmi_complete(fmi_edges *edges, fmi_nodes nodes);
void fmi_erdos_renyi(fmi_edges *edges, fmi_nodes nodes, fmi_stream stream, double p);
/* It needs room for 10 times the root of `count` more. */
void fmi_erdos_renyi_exactly(fmi_edges *edges, fmi_nodes nodes, fmi_stream stream, uint64_t count);

/* The rest are not for bipartite nodes. */
void fmi_square_lattice(fmi_edges *edges, fmi_nodes nodes, uint32_t width,
                        bool wrap); /* a wrapped one has whole rows */
void fmi_watts_strogatz(fmi_edges *edges, fmi_nodes nodes, fmi_stream stream, uint32_t k, double p); /* k <= count */
void fmi_barabasi_albert(fmi_edges *edges, fmi_nodes nodes, fmi_stream stream, uint32_t m);          /* 0 < m < count */
void fmi_configuration(fmi_edges *edges, fmi_nodes nodes, fmi_stream stream, const uint32_t *degrees);

#endif
