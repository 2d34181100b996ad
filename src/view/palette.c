/* Chooses the colours of a GIF frame. A scene is mostly flat colours, which must stay as they are, so the commonest
 * come first, each unless one near it is there already. The rarer a colour, the more counts as near. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "view/record.h"

enum { BINS = 1 << 18, MOST_COLOURS = 255, UNNOTICED = 10 /* as `difference` has it */ };

typedef struct bin {
    uint32_t count, colour, lead, place;
} bin;

static uint32_t bin_of(uint32_t colour) {
    return (colour >> 6 & 0x3f000) | (colour >> 4 & 0xfc0) | (colour >> 2 & 0x3f);
}

static int32_t difference(uint32_t a, uint32_t b) {
    const int32_t red = (int32_t)(a >> 16 & 255) - (int32_t)(b >> 16 & 255);
    const int32_t green = (int32_t)(a >> 8 & 255) - (int32_t)(b >> 8 & 255);
    const int32_t blue = (int32_t)(a & 255) - (int32_t)(b & 255);
    return 2 * red * red + 3 * green * green + blue * blue;
}

static bool changed(uint32_t pixel, uint32_t shown) {
    return pixel != shown && (!shown || difference(pixel, shown) > UNNOTICED);
}

static int commonest_first(const void *a, const void *b) {
    const bin *first = a, *second = b;
    if (first->count != second->count) return first->count > second->count ? -1 : 1;
    return first->colour < second->colour ? -1 : first->colour > second->colour;
}

static uint32_t nearest(uint32_t colour, const uint32_t *chosen, uint32_t count, int32_t *least) {
    uint32_t best = 0;
    *least = INT32_MAX;
    for (uint32_t i = 0; i < count; i++) {
        const int32_t apart = difference(colour, chosen[i]);
        if (apart < *least) *least = apart, best = i;
    }
    return best;
}

static uint32_t choose(const bin *used, uint32_t used_count, uint32_t *chosen) {
    for (int32_t spacing = 1;; spacing = spacing * 2 + 30) {
        uint32_t count = 0, i = 0;
        for (; i < used_count; i++) {
            int32_t apart;
            nearest(used[i].colour, chosen, count, &apart);
            if (apart * sqrt(sqrt(used[i].count)) < spacing) continue;
            if (count == MOST_COLOURS) break;
            chosen[count++] = used[i].colour;
        }
        if (i == used_count) return count;
    }
}

/* Whether the frame compresses better whole than as its changes, which is so when most of what there is has moved.
 * The cost of each is taken to be how often a pixel differs from the one before it. */
static bool better_whole(const uint32_t *pixels, const uint32_t *shown, size_t count) {
    size_t whole = 0, changes = 0;
    uint32_t last = 0;
    for (size_t i = 1; i < count; i++) {
        const uint32_t change = changed(pixels[i], shown[i]) ? pixels[i] : 0;
        whole += pixels[i] != pixels[i - 1];
        changes += change != last;
        last = change;
    }
    return whole < changes;
}

uint32_t fmi_palette_frame(const uint32_t *pixels, uint32_t *shown, size_t count, uint8_t *places, uint8_t *palette) {
    bin *bins = calloc(2 * (size_t)BINS, sizeof *bins);
    if (!bins) return 0;
    if (better_whole(pixels, shown, count)) memset(shown, 0, count * sizeof *shown);
    for (size_t i = 0; i < count; i++) {
        if (!changed(pixels[i], shown[i])) continue;
        /* A running vote leaves the colour that most of the bin's pixels have, if there is one. */
        bin *at = &bins[bin_of(pixels[i])];
        if (!at->lead) at->colour = pixels[i];
        at->lead += at->colour == pixels[i] ? 1 : UINT32_MAX;
        at->count++;
    }
    bin *used = bins + BINS;
    uint32_t used_count = 0, chosen[MOST_COLOURS] = {0};
    for (uint32_t i = 0; i < BINS; i++) {
        if (bins[i].count) used[used_count++] = bins[i];
    }
    qsort(used, used_count, sizeof *used, commonest_first);
    const uint32_t colours = choose(used, used_count, chosen);
    for (uint32_t i = 0; i < used_count; i++) {
        int32_t apart;
        bins[bin_of(used[i].colour)].place = nearest(used[i].colour, chosen, colours, &apart);
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t place = bins[bin_of(pixels[i])].place;
        places[i] = changed(pixels[i], shown[i]) && chosen[place] != shown[i] ? (uint8_t)(place + 1) : 0;
        if (places[i]) shown[i] = chosen[place];
    }
    for (uint32_t i = 0; i < 3 * (MOST_COLOURS + 1); i++) {
        palette[i] = i < 3 ? 0 : (uint8_t)(chosen[i / 3 - 1] >> (16 - i % 3 * 8));
    }
    free(bins);
    return colours ? colours + 1 : 2;
}
