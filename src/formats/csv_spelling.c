/* Tells what a cell of a CSV file spells. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/csv.h"

enum { LONGEST_NUMBER = 1100, EXACT_DIGITS = 15, EXACT_POWER = 22, LARGEST_EXPONENT = 100000 };

typedef struct decimal {
    char digits[LONGEST_NUMBER + sizeof "e-1000000000"];
    int count, exponent;
    int points, commas;
    int whole_digits; /* before the last mark */
    bool scaled;      /* it has an exponent */
} decimal;

static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

static fmi_csv_spelling spell_word(const char *word, size_t size, double *number) {
    static const struct {
        char word[sizeof "false"];
        fmi_csv_spelling spelling;
    } WORDS[] = {{"na", FMI_CSV_NA},        {"n/a", FMI_CSV_NA},       {"#n/a", FMI_CSV_NA},   {"nan", FMI_CSV_NA},
                 {"-nan", FMI_CSV_NA},      {"null", FMI_CSV_NA},      {"true", FMI_CSV_TRUE}, {"false", FMI_CSV_FALSE},
                 {"inf", FMI_CSV_INFINITY}, {"-inf", FMI_CSV_INFINITY}};
    char lower[sizeof WORDS[0].word] = {0};
    if (size >= sizeof lower) return FMI_CSV_TEXT;
    for (size_t i = 0; i < size; i++)
        lower[i] = (char)(word[i] >= 'A' && word[i] <= 'Z' ? word[i] - 'A' + 'a' : word[i]);
    for (size_t i = 0; i < sizeof WORDS / sizeof *WORDS; i++) {
        if (memcmp(lower, WORDS[i].word, sizeof lower) != 0) continue;
        if (WORDS[i].spelling == FMI_CSV_INFINITY) *number = *word == '-' ? -HUGE_VAL : HUGE_VAL;
        return WORDS[i].spelling;
    }
    return FMI_CSV_TEXT;
}

static bool read_exponent(const char *at, const char *end, decimal *out) {
    if (*at != 'e' && *at != 'E') return false;
    const bool negative = ++at < end && *at == '-';
    if (at < end && (*at == '-' || *at == '+')) at++;
    int exponent = 0;
    for (out->scaled = at < end; at < end && is_digit(*at); at++) {
        if (exponent < LARGEST_EXPONENT) exponent = 10 * exponent + (*at - '0');
    }
    out->exponent += negative ? -exponent : exponent;
    return out->scaled && at == end;
}

/* `at` is after any sign. */
static bool read_decimal(const char *at, const char *end, decimal *out) {
    const char *const first = at;
    out->count = out->points = out->commas = out->whole_digits = 0;
    out->scaled = false;
    for (; at < end && (is_digit(*at) || *at == '.' || *at == ','); at++) {
        if (is_digit(*at)) {
            out->digits[out->count++] = *at;
        } else {
            ++*(*at == '.' ? &out->points : &out->commas);
            out->whole_digits = out->count;
        }
    }
    if (!out->count || (out->commas ? !is_digit(*first) || !is_digit(at[-1]) : out->points > 1)) return false;
    out->exponent = out->points || out->commas ? out->whole_digits - out->count : 0;
    return at == end || read_exponent(at, end, out);
}

/* One operation on two exact doubles rounds correctly. strtod gets no decimal mark, as that is the locale's. */
static double value_of(decimal *d) {
    static const double POWERS[EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    uint64_t whole = 0;
    int significant = 0;
    for (int i = 0; i < d->count && significant <= EXACT_DIGITS; i++) {
        whole = 10 * whole + (uint64_t)(d->digits[i] - '0');
        significant += whole != 0;
    }
    if (significant <= EXACT_DIGITS && abs(d->exponent) <= EXACT_POWER) {
        return d->exponent < 0 ? (double)whole / POWERS[-d->exponent] : (double)whole * POWERS[d->exponent];
    }
    (void)snprintf(d->digits + d->count, sizeof d->digits - (size_t)d->count, "e%d", d->exponent);
    return strtod(d->digits, NULL);
}

fmi_csv_spelling fmi_csv_spell(const char *word, size_t size, double *number) {
    *number = NAN;
    if (!size) return FMI_CSV_EMPTY;
    const bool has_sign = *word == '-' || *word == '+';
    decimal d;
    if (size > LONGEST_NUMBER || !read_decimal(word + has_sign, word + size, &d)) return spell_word(word, size, number);
    if (d.commas && d.commas + d.points > 1) return FMI_CSV_GROUPED;
    const double value = value_of(&d);
    if (isinf(value)) return FMI_CSV_TEXT;
    *number = *word == '-' ? -value : value;
    const bool zero_first = word[has_sign] == '0';
    if (d.commas) {
        const bool like_thousands = !zero_first && !d.scaled && d.whole_digits <= 3 && d.count == d.whole_digits + 3;
        return like_thousands ? FMI_CSV_DOUBTFUL : FMI_CSV_COMMA;
    }
    if (d.points) return FMI_CSV_POINT;
    if (zero_first && !has_sign && d.count > 1) return FMI_CSV_PADDED;
    if (value >= 0x1p53 && !d.scaled && *word != '+') return FMI_CSV_LONG;
    return has_sign ? FMI_CSV_SIGNED : FMI_CSV_WHOLE;
}
