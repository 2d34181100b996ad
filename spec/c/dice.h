/* Seeded random numbers for making up test cases. */
#ifndef FORMIC_SPEC_DICE_H
#define FORMIC_SPEC_DICE_H

#include <stdbool.h>

#include "base/random.h"

static inline int roll(uint64_t *dice, int count) { return (int)fmi_below(fmi_mix(*dice += FMI_STEP_DRAW), count); }
static inline bool one_in(uint64_t *dice, int count) { return roll(dice, count) == 0; }

/* About one cell in nine. */
static inline bool scattered_rock(int32_t x, int32_t y, void *user) {
    (void)user;
    return fmi_mix((uint64_t)x * 65537 + y + 1) % 9 == 0;
}

#endif
