/* Counts what the columns of a CSV file hold, and stores their cells. */
#include <string.h>

#include "formats/csv.h"
#include "formats/sheet.h"

static bool is_respelt(const char *word, const fmi_csv_cell *cell) {
    const char *digits = word + (*word == '-');
    if (*digits == '+' || *digits == '.' || (digits[0] == '0' && digits < word + cell->size - 1 && digits[1] != '.'))
        return true;
    return cell->spelling == FMI_CSV_LONG || memchr(word, 'e', cell->size) || memchr(word, 'E', cell->size);
}

static void note_spelling(const char *word, const fmi_csv_cell *cell, fmi_csv_column *column) {
    const char *const end = word + cell->size, *const point = memchr(word, '.', cell->size);
    const uint32_t decimals = point ? (uint32_t)(end - point) : 0;
    if (column->numbers == 1) column->decimals = decimals;
    column->uneven |= decimals != column->decimals;
    column->zero_last |= point && (end[-1] == '0' || end[-1] == '.');
    column->respelt = is_respelt(word, cell);
}

static void tally(const fmi_csv *csv, const fmi_csv_cell *cell, fmi_csv_column *column) {
    const bool is_text = cell->spelling == FMI_CSV_TEXT;
    column->letters += cell->inner_size;
    column->texts += is_text;
    if (cell->spelling >= FMI_CSV_WHOLE) {
        column->numbers++;
        if (cell->size > column->longest) column->longest = cell->size;
        column->bare |= !cell->quoted;
        if (!column->bare && !column->respelt) note_spelling(csv->text + cell->start, cell, column);
    }
    fmi_csv_finding *first = &column->first[cell->spelling];
    if (!first->line && !(is_text && cell->quoted)) *first = (fmi_csv_finding){csv->line, cell->start, cell->size};
}

void fmi_csv_tally(const fmi_csv *csv, fmi_csv_column *columns, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) tally(csv, &csv->cells[columns[i].place], &columns[i]);
}

static fmi_sheet_sort sort_of(const fmi_csv_cell *cell, fmi_csv_sort column) {
    const bool is_plain = column == FMI_CSV_PLAIN, has_numbers = is_plain || column == FMI_CSV_MIXED;
    switch (cell->spelling) {
    case FMI_CSV_EMPTY: return cell->inner_size && column >= FMI_CSV_MIXED ? FMI_SHEET_TEXT : FMI_SHEET_MISSING;
    case FMI_CSV_NA: return column >= FMI_CSV_MIXED ? FMI_SHEET_TEXT : FMI_SHEET_MISSING;
    case FMI_CSV_TRUE: return is_plain ? FMI_SHEET_TRUE : FMI_SHEET_TEXT;
    case FMI_CSV_FALSE: return is_plain ? FMI_SHEET_FALSE : FMI_SHEET_TEXT;
    case FMI_CSV_INFINITY:
    case FMI_CSV_COMMA:
    case FMI_CSV_DOUBTFUL: return is_plain ? FMI_SHEET_NUMBER : FMI_SHEET_TEXT;
    case FMI_CSV_TEXT:
    case FMI_CSV_LONG:
    case FMI_CSV_GROUPED: return FMI_SHEET_TEXT;
    default: return has_numbers ? FMI_SHEET_NUMBER : FMI_SHEET_TEXT;
    }
}

void fmi_csv_store(const fmi_csv *csv, const fmi_csv_column *columns, uint32_t count, fmi_csv_sheet *sheet) {
    const size_t first = (size_t)sheet->rows * count;
    sheet->lines[sheet->rows] = csv->line;
    sheet->starts[sheet->rows++] = sheet->letters;
    for (uint32_t i = 0; i < count; i++) {
        const fmi_csv_cell *cell = &csv->cells[columns[i].place];
        const fmi_sheet_sort sort = sort_of(cell, columns[i].sort);
        char *word = sheet->words + sheet->letters;
        sheet->sorts[first + i] = (uint8_t)sort;
        if (sort == FMI_SHEET_TEXT) {
            sheet->letters += fmi_csv_text(csv, cell, word) + 1;
            continue;
        }
        if (sort == FMI_SHEET_NUMBER) sheet->numbers[first + i] = cell->number;
        const char *written = csv->text + cell->start;
        for (uint32_t at = 0; at < cell->size; at++) word[at] = (char)(written[at] == ',' ? '.' : written[at]);
        sheet->letters += cell->size + 1;
    }
}

uint32_t fmi_csv_numbers(const fmi_csv *csv, uint32_t from, uint32_t to, fmi_csv_column *all, double *out) {
    for (uint32_t i = from; i < to; i++) {
        const fmi_csv_cell *cell = &csv->cells[i];
        if (cell->spelling > FMI_CSV_NA && cell->spelling < FMI_CSV_INFINITY) return i;
        tally(csv, cell, all);
        *out++ = cell->number;
    }
    return to;
}
