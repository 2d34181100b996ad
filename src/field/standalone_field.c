#include <stdlib.h>

#include "base/error.h"
#include "field/deposit.h"
#include "field/standalone.h"
#include "field/step.h"

static void lay_out(fm_field *field, bool rally) {
    fmi_field_layout(&field->cells, &field->arena, &field->grid->terrain, rally);
    /* Fading in place would show half a step to readers, and could not be dropped. */
    if (rally) field->cells.next = fmi_arena_take(&field->arena, fmi_field_length(&field->cells), sizeof(float));
}

fm_status fm_field_create(fm_grid *grid, const fm_field_desc *desc, fm_field **out, fm_error *error) {
    *out = NULL;
    fm_status status = fmi_field_check(desc, error);
    if (status != FM_OK) return status;
    fm_field *field = calloc(1, sizeof *field);
    if (!field) return fmi_fail(error, FM_MEMORY, "no memory for a field");
    field->grid = grid;
    lay_out(field, desc->rally);
    status = fmi_grid_reserve(grid, &field->arena, error);
    if (status != FM_OK) {
        free(field);
        return status;
    }
    lay_out(field, desc->rally);
    field->sibling = grid->fields;
    grid->fields = field;
    *out = field;
    return fmi_field_configure(&field->cells, desc, error);
}

void fm_field_destroy(fm_field *field) {
    if (!field) return;
    fm_field **link = &field->grid->fields;
    while (*link != field) link = &(*link)->sibling;
    *link = field->sibling;
    fmi_grid_free_if_unused(field->grid);
    fmi_arena_close(&field->arena);
    free(field);
}

fm_status fm_field_configure(fm_field *field, const fm_field_desc *desc, fm_error *error) {
    fm_status status = fmi_field_configure(&field->cells, desc, error);
    if (status == FM_OK) field->progress = 0;
    return status;
}

void fm_field_clear(fm_field *field) {
    fmi_field_clear(&field->cells);
    field->progress = 0;
}

float *fm_field_values(fm_field *field) { return field->cells.values; }

static int compare(double a, double b) { return (a > b) - (a < b); }

static int by_place_and_amount(const void *left, const void *right) {
    const fm_deposit *a = left, *b = right;
    if (a->y != b->y) return compare(a->y, b->y);
    if (a->x != b->x) return compare(a->x, b->x);
    return compare(a->amount, b->amount);
}

static int by_place_and_vector(const void *left, const void *right) {
    int order = by_place_and_amount(left, right);
    return order ? order : compare(((const fm_deposit *)left)->amount_y, ((const fm_deposit *)right)->amount_y);
}

static fmi_dose dose_at(double x, double y, const fm_deposit *deposit) {
    return (fmi_dose){x, y, 0, {deposit->amount, deposit->amount_y}};
}

static fm_vector flat(fmi_parts parts) { return (fm_vector){parts.x, parts.y}; }

fm_status fm_field_deposit(fm_field *field, fm_deposit *deposits, size_t count, size_t *landed, fm_error *error) {
    if (landed) *landed = 0;
    if (field->progress) {
        return fmi_fail(error, FM_INVALID, "a deposit would be lost in the middle of a step; finish the step first");
    }
    for (size_t i = 0; i < count; i++) {
        const fmi_dose dose = dose_at(deposits[i].x, deposits[i].y, &deposits[i]);
        fm_status status = fmi_deposit_check(&field->cells, &dose, error);
        if (status != FM_OK) return status;
    }
    if (count > 1) {
        qsort(deposits, count, sizeof *deposits,
              field->cells.components == 2 ? by_place_and_vector : by_place_and_amount);
    }
    fm_status result = FM_OK;
    for (size_t i = 0; i < count; i++) {
        fm_vector at = fmi_grid_to_cells(field->grid, deposits[i].x, deposits[i].y);
        if (!isfinite(at.x) || !isfinite(at.y)) continue; /* so far out that the frame overflows */
        const fmi_dose in_cells = dose_at(at.x, at.y, &deposits[i]);
        bool took;
        fm_status status = fmi_field_deposit(&field->cells, &in_cells, &took, error);
        if (status != FM_OK) result = status;
        if (landed) *landed += took;
    }
    return result;
}

void fm_field_sample(const fm_field *field, double x, double y, fm_vector *out) {
    fm_vector at = fmi_grid_to_cells(field->grid, x, y);
    *out = flat(fmi_field_sample(&field->cells, at.x, at.y, 0));
}

void fm_field_gradient(const fm_field *field, double x, double y, fm_vector *out) {
    fm_vector at = fmi_grid_to_cells(field->grid, x, y);
    *out = flat(fmi_field_gradient(&field->cells, at.x, at.y, 0));
}

void fm_field_total(const fm_field *field, fm_vector *out) { *out = flat(fmi_field_total(&field->cells)); }

void fm_field_step(fm_field *field) {
    fmi_fields_step(&field->cells, 1, NULL);
    field->progress = 0;
}

/* Each chunk adds mark(end) - mark(begin) to the progress. Chunks that tile the grid leave mark(cells), as mark(0) is
 * 0. A plain count of cells would let a repeated chunk stand in for a missed one. */
static uint64_t mark(uint64_t cell) {
    for (int round = 0; round < 3; round++) cell = (cell ^ cell >> 29) * 0x9E3779B97F4A7C15U;
    return cell;
}

fm_status fm_field_step_chunk(fm_field *field, uint32_t chunk, uint32_t chunks, fm_error *error) {
    size_t begin, end;
    fm_status status = fm_grid_chunk(field->grid, chunk, chunks, &begin, &end, error);
    if (status != FM_OK) return status;
    fmi_field_step_range(&field->cells, begin, end);
    atomic_fetch_add(&field->progress, mark(end) - mark(begin));
    return FM_OK;
}

fm_status fm_field_finish_step(fm_field *field, fm_error *error) {
    if (atomic_exchange(&field->progress, 0) != mark(fmi_terrain_cells(field->cells.terrain))) {
        return fmi_fail(error, FM_INVALID, "the step was dropped: run each chunk exactly once before finishing it");
    }
    fmi_field_swap(&field->cells);
    return FM_OK;
}
