#include "base/random.h"

#include <Random123/threefry.h>

uint64_t fmi_random_key(uint64_t seed, uint64_t tick, uint32_t layer, fmi_purpose purpose) {
    threefry2x64_ctr_t counter = {{tick, layer}};
    threefry2x64_key_t key = {{seed, purpose}};
    return threefry2x64(counter, key).v[0];
}
