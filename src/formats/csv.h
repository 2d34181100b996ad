/* The work that the reader of CSV files does for each cell. Also read as FFI declarations. */
#ifndef FORMIC_FORMATS_CSV_H
#define FORMIC_FORMATS_CSV_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a cell spells. From FMI_CSV_WHOLE on, it is a number. */
typedef enum fmi_csv_spelling {
    FMI_CSV_EMPTY,
    FMI_CSV_NA,
    FMI_CSV_TEXT,
    FMI_CSV_TRUE,
    FMI_CSV_FALSE,
    FMI_CSV_INFINITY,
    FMI_CSV_WHOLE,
    FMI_CSV_PADDED,   /* whole, with a zero in front */
    FMI_CSV_SIGNED,   /* whole, with a sign */
    FMI_CSV_LONG,     /* digits that a double cannot hold, as in an identifier */
    FMI_CSV_POINT,    /* with a decimal point */
    FMI_CSV_COMMA,    /* with a decimal comma */
    FMI_CSV_DOUBTFUL, /* with a comma that may mark decimals or thousands */
    FMI_CSV_GROUPED,  /* with thousands separators */
    FMI_CSV_SPELLINGS
} fmi_csv_spelling;

/* csv_spelling.c. `word` has no blanks around it. `number` becomes NaN unless it is a number or an infinity. */
fmi_csv_spelling fmi_csv_spell(const char *word, size_t size, double *number);

typedef struct fmi_csv_cell {
    double number;
    uint32_t start, size;       /* without quotes, and without blanks around it */
    uint32_t inner, inner_size; /* the same, but with any blanks inside the quotes */
    uint8_t spelling;
    bool quoted;
} fmi_csv_cell;

typedef enum fmi_csv_outcome {
    FMI_CSV_ROW,
    FMI_CSV_END,
    FMI_CSV_UNCLOSED,    /* a quote that was opened on `next_line` */
    FMI_CSV_AFTER_QUOTE, /* text follows a closing quote on `next_line` */
    FMI_CSV_NO_MEMORY
} fmi_csv_outcome;

/* A place in a text, and the row before it. The caller sets the first five members, and zeroes the others. */
typedef struct fmi_csv {
    const char *text; /* with a zero after it, and none in it */
    uint32_t size, next, next_line;
    char delimiter; /* a blank stands for any run of blanks and tabs */

    uint32_t start, line;
    fmi_csv_cell *cells;
    uint32_t count, capacity;
    uint32_t filled, last_filled; /* how many cells are not empty, and the place of the last, from 1 */
    bool comment, after_gap;      /* it starts with `#`; an empty row comes before it */
} fmi_csv;

/* csv_rows.c. Moves to the next row that is not empty. */
fmi_csv_outcome fmi_csv_next(fmi_csv *csv);
void fmi_csv_free(fmi_csv *csv);

/* Writes the text that a cell stands for, of at most `inner_size` bytes, and gives its size. */
uint32_t fmi_csv_text(const fmi_csv *csv, const fmi_csv_cell *cell, char *out);

typedef struct fmi_csv_finding {
    uint32_t line, start, size; /* line 0: none */
} fmi_csv_finding;

/* In a plain column there are only numbers, booleans and gaps, and in one of codes only such words. In a mixed one
 * each cell is a number if it spells one, and in a verbatim one none is. */
typedef enum fmi_csv_sort { FMI_CSV_PLAIN, FMI_CSV_CODES, FMI_CSV_MIXED, FMI_CSV_VERBATIM } fmi_csv_sort;

typedef struct fmi_csv_column {
    uint32_t place; /* in a row, from 0 */
    uint32_t numbers, texts, letters;
    uint32_t longest;       /* of the numbers, in bytes */
    uint32_t decimals;      /* of the first number, with its point */
    bool bare;              /* a number has no quotes */
    bool respelt;           /* a number begins unlike its shortest form, as 01 and +1 do, or has an exponent */
    bool zero_last, uneven; /* a fraction ends in 0, as 1.10 does; the numbers differ in their decimals */
    uint8_t sort;
    fmi_csv_finding first[FMI_CSV_SPELLINGS]; /* of text, the first without quotes */
} fmi_csv_column;

/* The arrays of a sheet, as sheet.lua lays them out, and how much of them is filled. */
typedef struct fmi_csv_sheet {
    double *numbers;
    uint32_t *lines, *starts;
    uint8_t *sorts;
    char *words;
    uint32_t rows, letters;
} fmi_csv_sheet;

/* csv_columns.c. Each takes the current row, which has a cell at each column's place. */
void fmi_csv_tally(const fmi_csv *csv, fmi_csv_column *columns, uint32_t count);
void fmi_csv_store(const fmi_csv *csv, const fmi_csv_column *columns, uint32_t count, fmi_csv_sheet *sheet);

/* Copies the numbers of the cells from `from` to before `to`, and tallies them as one column. Gives the place of the
 * first that is neither a number nor a gap, or else `to`. */
uint32_t fmi_csv_numbers(const fmi_csv *csv, uint32_t from, uint32_t to, fmi_csv_column *all, double *out);

#endif
