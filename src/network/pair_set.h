/* A hash table of pairs of two different nodes, for the generators. */
#ifndef FORMIC_NETWORK_PAIR_SET_H
#define FORMIC_NETWORK_PAIR_SET_H

#include <stdbool.h>
#include <stdint.h>

typedef struct fmi_pair {
    uint32_t from, to;
} fmi_pair;

typedef struct fmi_pair_set {
    uint64_t *keys; /* for its owner to free; NULL if there was no memory */
    uint64_t size;
    bool directed;
} fmi_pair_set;

fmi_pair_set fmi_pair_set_make(uint64_t most, bool directed);
void fmi_pair_set_prefetch(const fmi_pair_set *set, fmi_pair pair);
bool fmi_pair_set_add(const fmi_pair_set *set, fmi_pair pair);    /* false for a loop, or one that it has */
void fmi_pair_set_remove(const fmi_pair_set *set, fmi_pair pair); /* one that it has */

#endif
