/* Puts the turns of a `shuffled` layer in random order: Fisher and Yates, inside out. */
#include <string.h>

#include "world/internal.h"

enum {
    HALVES_BELOW = 1 << 20, /* up to here, 32 bits of a draw leave no place favoured by over 1 in 4096 */
    PACKED_RUN = 2048       /* so many cards are still in the nearest cache when they are dealt */
};

FMI_INLINE void deal(void *deck, bool cards, uint64_t turn, uint64_t place) {
    if (cards) {
        fmi_card *at = deck;
        uint64_t card;
        memcpy(&card, at + turn, sizeof card);
        memmove(at + turn, at + place, sizeof card);
        memcpy(at + place, &card, sizeof card);
    } else {
        uint32_t *at = deck;
        at[turn] = at[place];
        at[place] = (uint32_t)turn;
    }
}

/* `turn` is even. Returns the key for the next run. */
FMI_INLINE uint64_t deal_run(void *deck, bool cards, uint64_t turn, uint64_t end, uint64_t key) {
    for (const uint64_t halves = end < HALVES_BELOW ? end : HALVES_BELOW; turn + 1 < halves; turn += 2) {
        const uint64_t bits = fmi_mix(key += FMI_STEP_DRAW);
        deal(deck, cards, turn, (bits >> 32) * (turn + 1) >> 32);
        deal(deck, cards, turn + 1, (bits & UINT32_MAX) * (turn + 2) >> 32);
    }
    for (; turn < end; turn++) deal(deck, cards, turn, fmi_below(fmi_mix(key += FMI_STEP_DRAW), turn + 1));
    return key;
}

void fmi_shuffle(const fm_world *world, const fmi_layer *layer, uint32_t count) {
    uint64_t key = fmi_random_key(world->seed, world->tick, layer->number, FMI_FOR_SHUFFLE);
    if (!layer->pack) {
        deal_run(world->order, false, 0, count, key);
        return;
    }
    for (uint32_t begin = 0; begin < count; begin += PACKED_RUN) {
        const uint32_t end = count - begin < PACKED_RUN ? count : begin + PACKED_RUN;
        layer->pack(world->contexts[0], (fmi_card *)world->order, begin, end);
        key = deal_run(world->order, true, begin, end, key);
    }
}
