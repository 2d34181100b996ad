#include "world/gaps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t fmi_gaps_size(uint32_t cells) { return ((size_t)cells + 3) / 4; }

fmi_gaps *fmi_gaps_of(fmi_gaps **list, const char *layer, uint32_t cells) {
    while (*list && strcmp((*list)->layer, layer) != 0) list = &(*list)->next;
    if (*list) return *list;
    fmi_gaps *gaps = calloc(1, sizeof *gaps + fmi_gaps_size(cells));
    if (gaps) *gaps = (fmi_gaps){.layer = layer, .marks = (uint8_t *)(gaps + 1)};
    return *list = gaps;
}

bool fmi_gaps_place(fmi_gaps *gaps, const char *place) {
    const size_t size = strlen(place) + 1;
    free(gaps->place);
    gaps->place = malloc(size);
    if (gaps->place) memcpy(gaps->place, place, size);
    return gaps->place != NULL;
}

void fmi_gaps_free(fmi_gaps *list) {
    for (fmi_gaps *next; list; list = next) {
        next = list->next;
        free(list->place);
        free(list);
    }
}

bool fmi_gaps_blank(const fmi_gaps *list, const char *layer, uint32_t first, uint32_t count, double *values) {
    while (list && strcmp(list->layer, layer) != 0) list = list->next;
    bool any = false;
    for (uint32_t i = 0; list && i < count; i++) {
        const uint32_t cell = first + i, marks = list->marks[cell / 4] >> cell % 4 * 2 & (FMI_GAP_MARK | FMI_DATA_MARK);
        if (marks != FMI_GAP_MARK || values[i] != 0) continue;
        values[i] = NAN;
        any = true;
    }
    return any;
}
