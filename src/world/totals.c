/* Counts and sums over a whole kind, or over all cells. */
#include "world/internal.h"

/* A sum adds up runs of this many of the living, then the runs in order, which a parallel machine can do as well. */
enum { RUN = 1024 };

FMI_INLINE double total_of(const void *values, int type, const uint8_t *flags, uint32_t rows, bool sum, double value) {
    if (!sum) {
        uint32_t count = 0;
        for (uint32_t i = 0; i < rows; i++)
            count += fmi_load(values, type, i) == value && !(flags && flags[i] & FMI_DEAD);
        return count;
    }
    double total = 0, run = 0;
    for (uint32_t i = 0, taken = 0; i < rows; i++) {
        if (flags && flags[i] & FMI_DEAD) continue;
        run += fmi_load(values, type, i);
        if (++taken % RUN) continue;
        total += run;
        run = 0;
    }
    return fmi_canonical(total + run);
}

static double total_of_bytes(const uint8_t *values, uint32_t rows, bool sum, double value) {
    uint64_t total = 0;
    if (sum) {
        for (uint32_t i = 0; i < rows; i++) total += values[i];
    } else if (fmi_fits(FM_U8, 0, UINT8_MAX, value)) {
        uint32_t count = 0;
        for (uint32_t i = 0; i < rows; i++) count += values[i] == (uint8_t)value;
        total = count;
    }
    return (double)total;
}

static double compute(const fm_world *world, const fmi_kind *kind, const fmi_column *column, bool sum, double value) {
    const uint8_t *flags = kind && kind->used != kind->live ? kind->flags : NULL;
    const uint32_t rows = kind ? kind->used : world->space.cells;
    if (column->size == 1 && column->type != FM_I8 && !flags) return total_of_bytes(column->seen, rows, sum, value);
    if (column->type == FM_F64) return total_of(column->seen, FM_F64, flags, rows, sum, value);
    return total_of(column->seen, column->type, flags, rows, sum, fmi_comparable(column->type, value));
}

/* Nothing a parallel layer sees can change, so a total that every entity asks for is worked out once per thread. */
const fmi_total *fmi_total_recall(const fm_context *context, fmi_total wanted) {
    for (uint32_t i = 0; i < context->total_count && i < FMI_TOTALS; i++) {
        const fmi_total *known = &context->totals[i];
        if (known->of == wanted.of && known->sum == wanted.sum && known->by == wanted.by &&
            known->value == wanted.value) {
            return known;
        }
    }
    return NULL;
}

void fmi_total_remember(fm_context *context, fmi_total total) {
    if (context->mode == FMI_PARALLEL || context->mode == FMI_CELL_RULE) {
        context->totals[context->total_count++ % FMI_TOTALS] = total;
    }
}

static double total(fm_context *context, const fmi_kind *kind, const fmi_column *column, bool sum, double value) {
    fmi_total wanted = {.of = column, .value = value, .result = value, .sum = sum};
    const fmi_total *known = fmi_total_recall(context, wanted);
    if (known) return known->result;
    const fmi_residence *residence = context->world->residence;
    if (!residence || !residence->total(context, kind, column, sum, &wanted.result)) {
        wanted.result = compute(context->world, kind, column, sum, value);
    }
    fmi_total_remember(context, wanted);
    return wanted.result;
}

double fmi_total_count(fm_context *context, const fmi_kind *kind, const fmi_column *column, double value) {
    return total(context, kind, column, false, value);
}

double fmi_total_sum(fm_context *context, const fmi_kind *kind, const fmi_column *column) {
    return total(context, kind, column, true, 0);
}

double fmi_total_sum_where(fm_context *context, const fmi_kind *kind, const fmi_column *column, const fmi_column *by,
                           double value) {
    fmi_total wanted = {.of = column, .value = fmi_comparable(by->type, value), .sum = true, .by = by};
    const fmi_total *known = fmi_total_recall(context, wanted);
    if (known) return known->result;
    const uint32_t rows = kind ? kind->used : context->world->space.cells;
    double total = 0, run = 0;
    for (uint32_t i = 0, taken = 0; i < rows; i++) {
        if ((kind && kind->flags[i] & FMI_DEAD) || fmi_load(by->seen, by->type, i) != wanted.value) continue;
        run += fmi_load(column->seen, column->type, i);
        if (++taken % RUN) continue;
        total += run;
        run = 0;
    }
    wanted.result = fmi_canonical(total + run);
    fmi_total_remember(context, wanted);
    return wanted.result;
}
