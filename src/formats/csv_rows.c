/* Cuts CSV text into rows of cells. */
#include <stdlib.h>
#include <string.h>

#include "formats/csv.h"

static bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

static bool parts(const fmi_csv *csv, char letter) {
    return letter == csv->delimiter || (letter == '\t' && csv->delimiter == ' ');
}

static const char *cell_end(const fmi_csv *csv, const char *at) {
    while (*at && *at != '\n' && !parts(csv, *at)) at++;
    return at;
}

/* `at` is just after the opening quote. Gives the closing one, or NULL. */
static const char *closing_quote(fmi_csv *csv, const char *at) {
    for (uint32_t lines = 0; *at; at++) {
        lines += *at == '\n';
        if (*at != '"') continue;
        if (*++at == '"') continue;
        csv->next_line += lines;
        return at - 1;
    }
    return NULL;
}

static bool add_cell(fmi_csv *csv, const char *start, const char *end, bool quoted) {
    if (csv->count == csv->capacity) {
        const uint32_t capacity = 2 * csv->capacity + 16;
        fmi_csv_cell *cells = realloc(csv->cells, capacity * sizeof *cells);
        if (!cells) return false;
        csv->cells = cells;
        csv->capacity = capacity;
    }
    fmi_csv_cell *cell = &csv->cells[csv->count++];
    const char *first = start, *last = end;
    while (first < last && is_space(*first)) first++;
    while (first < last && is_space(last[-1])) last--;
    cell->start = (uint32_t)(first - csv->text);
    cell->size = (uint32_t)(last - first);
    cell->inner = quoted ? (uint32_t)(start - csv->text) : cell->start;
    cell->inner_size = quoted ? (uint32_t)(end - start) : cell->size;
    cell->quoted = quoted;
    cell->spelling = (uint8_t)fmi_csv_spell(first, cell->size, &cell->number);
    csv->filled += cell->size > 0;
    if (cell->size) csv->last_filled = csv->count;
    return true;
}

static bool is_comment(const char *at) {
    static const char *const FAULTS[] = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!"};
    if (*at != '#') return false;
    for (size_t i = 0; i < sizeof FAULTS / sizeof *FAULTS; i++) { /* a spreadsheet's cells */
        if (strncmp(at, FAULTS[i], strlen(FAULTS[i])) == 0) return false;
    }
    return true;
}

static fmi_csv_outcome cut_row(fmi_csv *csv) {
    const bool blanks = csv->delimiter == ' ';
    const char *at = csv->text + csv->next;
    csv->start = csv->next;
    csv->line = csv->next_line;
    csv->count = csv->filled = csv->last_filled = 0;
    csv->comment = !blanks && is_comment(at);
    do {
        while (*at == ' ' || (blanks && *at == '\t')) at++;
        if (blanks && is_comment(at)) at += strcspn(at, "\n"); /* as NumPy has comments */
        if (blanks && (!*at || *at == '\n')) continue;
        const bool quoted = *at == '"' && !csv->comment;
        const char *start = at + quoted, *end = quoted ? closing_quote(csv, start) : cell_end(csv, start);
        if (!end) return FMI_CSV_UNCLOSED;
        at = quoted ? cell_end(csv, end + 1) : end;
        for (const char *after = end + 1; after < at; after++) {
            if (!is_space(*after)) return FMI_CSV_AFTER_QUOTE;
        }
        if (!add_cell(csv, start, end, quoted)) return FMI_CSV_NO_MEMORY;
    } while (parts(csv, *at++));
    csv->next = (uint32_t)(at - csv->text);
    csv->next_line++;
    return FMI_CSV_ROW;
}

fmi_csv_outcome fmi_csv_next(fmi_csv *csv) {
    for (csv->after_gap = false; csv->next < csv->size; csv->after_gap = true) {
        const fmi_csv_outcome outcome = cut_row(csv);
        if (outcome != FMI_CSV_ROW || csv->filled) return outcome;
    }
    return FMI_CSV_END;
}

void fmi_csv_free(fmi_csv *csv) { free(csv->cells); }

/* Whether csv/writer.lua put the first apostrophe there, to keep a spreadsheet from running a formula. */
static bool is_defused(const char *at, const char *end) {
    if (at == end || *at != '\'') return false;
    while (at < end && *at == '\'') at++;
    if (at < end && (*at == '\t' || *at == '\n')) return true;
    while (at < end && is_space(*at)) at++;
    return at < end && strchr("=+-@", *at);
}

uint32_t fmi_csv_text(const fmi_csv *csv, const fmi_csv_cell *cell, char *out) {
    const char *at = csv->text + cell->inner, *end = at + cell->inner_size;
    uint32_t size = 0;
    for (at += is_defused(at, end); at < end; at += cell->quoted && *at == '"' ? 2 : 1) out[size++] = *at;
    return size;
}
