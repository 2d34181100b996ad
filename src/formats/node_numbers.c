/* The table of a large network's names fits in no cache, so a batch of them is fetched before any is looked up. */
#include "formats/node_numbers.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/random.h"
#include "formats/sheet.h"

enum { BATCH = 64 };

typedef struct name {
    uint64_t hash; /* no two numbers share one */
    uint32_t node; /* from 1; 0 in an empty place */
    uint32_t word; /* where its text begins */
} name;

typedef struct census {
    const fmi_csv_sheet *sheet;
    uint32_t width, count;
    bool is_text;
    name *names;
    uint32_t *firsts;
    size_t room; /* a power of two */
} census;

static double number_at(const census *c, uint32_t end) {
    return c->sheet->numbers[(size_t)(end / 2) * c->width + end % 2] + 0.0; /* there are two zeros */
}

static name name_at(const census *c, uint32_t end) {
    if (!c->is_text) {
        const double number = number_at(c, end);
        uint64_t bits;
        memcpy(&bits, &number, sizeof bits);
        return (name){.hash = fmi_mix(bits)};
    }
    const char *words = c->sheet->words, *word = words + c->sheet->starts[end / 2];
    if (end % 2) word += strlen(word) + 1;
    return (name){.hash = fmi_bytes_digest(word, strlen(word)), .word = (uint32_t)(word - words)};
}

static name *home_of(const census *c, name wanted) { return &c->names[wanted.hash & (c->room - 1)]; }

static name *place_of(const census *c, name wanted) {
    const char *words = c->sheet->words;
    name *place = home_of(c, wanted);
    while (place->node &&
           (place->hash != wanted.hash || (c->is_text && strcmp(words + place->word, words + wanted.word) != 0))) {
        if (++place == c->names + c->room) place = c->names;
    }
    return place;
}

static bool make_room(census *c) {
    if (2 * ((size_t)c->count + BATCH) <= c->room) return true;
    const size_t before = c->room, room = before ? 2 * before : (size_t)4 * BATCH;
    uint32_t *firsts = realloc(c->firsts, room / 2 * sizeof *firsts);
    if (!firsts) return false;
    c->firsts = firsts;
    name *old = c->names;
    c->names = calloc(c->room = room, sizeof *c->names);
    for (size_t i = 0; c->names && i < before; i++) {
        if (old[i].node) *place_of(c, old[i]) = old[i];
    }
    free(old);
    return c->names;
}

static void take_batch(census *c, uint32_t first, uint32_t count, uint32_t *ends) {
    name batch[BATCH];
    for (uint32_t i = 0; i < count; i++) {
        batch[i] = name_at(c, first + i);
        __builtin_prefetch(home_of(c, batch[i]));
    }
    for (uint32_t i = 0; c->is_text && i < count; i++) __builtin_prefetch(c->sheet->words + home_of(c, batch[i])->word);
    for (uint32_t i = 0; i < count; i++) {
        name *place = place_of(c, batch[i]);
        if (!place->node) {
            c->firsts[c->count] = first + i;
            *place = (name){batch[i].hash, ++c->count, batch[i].word};
        }
        ends[first + i] = place->node - 1;
    }
}

typedef struct ranked {
    double number;
    uint32_t node, first;
} ranked;

static int by_number(const void *a, const void *b) {
    const double first = ((const ranked *)a)->number, second = ((const ranked *)b)->number;
    return (first > second) - (first < second);
}

static bool put_in_order(const census *c, uint32_t *ends, uint32_t end_count) {
    ranked *order = malloc((c->count + (size_t)1) * sizeof *order);
    uint32_t *ranks = malloc((c->count + (size_t)1) * sizeof *ranks);
    const bool has_room = order && ranks;
    if (has_room) {
        for (uint32_t node = 0; node < c->count; node++) {
            order[node] = (ranked){number_at(c, c->firsts[node]), node, c->firsts[node]};
        }
        qsort(order, c->count, sizeof *order, by_number);
        for (uint32_t rank = 0; rank < c->count; rank++) {
            ranks[order[rank].node] = rank;
            c->firsts[rank] = order[rank].first;
        }
        for (uint32_t end = 0; end < end_count; end++) ends[end] = ranks[ends[end]];
    }
    free(order);
    free(ranks);
    return has_room;
}

fm_status fmi_number_nodes(const fmi_csv_sheet *sheet, uint32_t width, uint32_t *ends, fmi_bytes *firsts,
                           fm_error *error) {
    const uint32_t count = 2 * sheet->rows;
    census c = {.sheet = sheet, .width = width, .is_text = count && sheet->sorts[0] == FMI_SHEET_TEXT};
    bool has_room = true;
    for (uint32_t first = 0; first < count && (has_room = make_room(&c)); first += BATCH) {
        take_batch(&c, first, count - first < BATCH ? count - first : BATCH, ends);
    }
    free(c.names);
    if (!has_room || (count && !c.is_text && !put_in_order(&c, ends, count))) {
        free(c.firsts);
        return fmi_fail(error, FM_MEMORY, "there is no memory to read it");
    }
    *firsts = (fmi_bytes){(char *)c.firsts, c.count * sizeof *c.firsts};
    return FM_OK;
}
