#include "network/pair_set.h"

#include <stdlib.h>

#include "base/random.h"

fmi_pair_set fmi_pair_set_make(uint64_t most, bool directed) {
    const uint64_t size = most + most / 2 + 8;
    return (fmi_pair_set){size < SIZE_MAX ? calloc(size, sizeof(uint64_t)) : NULL, size, directed};
}

/* Never 0, which marks a free place. */
static uint64_t key_of(const fmi_pair_set *set, fmi_pair pair) {
    const uint64_t forward = (uint64_t)pair.from << 32 | pair.to, back = (uint64_t)pair.to << 32 | pair.from;
    return set->directed || forward < back ? forward : back;
}

static uint64_t home_of(const fmi_pair_set *set, uint64_t key) { return fmi_below(fmi_mix(key), set->size); }
static uint64_t after(const fmi_pair_set *set, uint64_t place) { return place + 1 == set->size ? 0 : place + 1; }

static uint64_t place_of(const fmi_pair_set *set, uint64_t key) {
    uint64_t place = home_of(set, key);
    while (set->keys[place] && set->keys[place] != key) place = after(set, place);
    return place;
}

void fmi_pair_set_prefetch(const fmi_pair_set *set, fmi_pair pair) {
    __builtin_prefetch(set->keys + home_of(set, key_of(set, pair)));
}

bool fmi_pair_set_add(const fmi_pair_set *set, fmi_pair pair) {
    if (pair.from == pair.to) return false;
    const uint64_t key = key_of(set, pair), place = place_of(set, key);
    if (set->keys[place]) return false;
    set->keys[place] = key;
    return true;
}

/* The keys that follow may have been pushed past it, so each is placed again. */
void fmi_pair_set_remove(const fmi_pair_set *set, fmi_pair pair) {
    uint64_t place = place_of(set, key_of(set, pair));
    set->keys[place] = 0;
    for (place = after(set, place); set->keys[place]; place = after(set, place)) {
        const uint64_t key = set->keys[place];
        set->keys[place] = 0;
        set->keys[place_of(set, key)] = key;
    }
}
