/* Spawns the rows of a plan. */
#include <stdlib.h>
#include <string.h>

#include "network/import_rows.h"
#include "world/array_rows.h"

int32_t fmi_import_blame(fmi_import import, const fmi_import_rows *rows, uint32_t row) {
    const fm_error cause = import.context->error;
    const uint32_t *lines = fmi_import_part(import, rows->lines);
    import.context->error.status = FM_OK;
    return FMI_RAISE(import.context, cause.status, "%s%s%u: %s", import.name, import.plan + rows->unit, lines[row],
                     cause.message);
}

char *fmi_import_arrays(fmi_import import, const fmi_table *table) {
    char *arrays = calloc(1, (size_t)table->array_bytes + 1);
    if (!arrays) (void)FMI_RAISE(import.context, FM_MEMORY, "there is no memory to read %s in", import.name);
    return arrays;
}

/* Every row has the same targets, so nothing of the last is left in `arrays`. */
void fmi_import_take(fmi_import import, const fmi_import_rows *rows, uint32_t row, const fmi_table *table,
                     char *arrays) {
    const fmi_import_target *targets = fmi_import_part(import, rows->targets);
    const double *values = fmi_import_part(import, rows->values);
    double *taken = import.context->values;
    memset(taken, 0, table->count * sizeof *taken);
    for (uint32_t i = 0; i < rows->width; i++) {
        const fmi_import_target target = targets[i];
        const fmi_column *column = &table->columns[target.field];
        const double value = values[(size_t)row * rows->width + i];
        char *array = column->array.form ? arrays + column->aside : NULL;
        taken[target.field] = array ? fmi_row_name(array) : value;
        if (array && target.element == FMI_LIST_LENGTH) {
            ((fmi_list *)array)->count = (uint32_t)value;
        } else if (array) {
            fmi_array_store(column->type, column->array, array, (uint32_t)target.element, value);
        }
    }
}

static bool draw_point(fm_context *context, const fmi_kind *kind, double *at) {
    const fmi_space space = context->world->space;
    const int32_t cell = fmi_random_empty(context), width = (int32_t)space.width, height = (int32_t)space.height;
    if (cell < 0) return false;
    const int32_t corner[] = {cell % width, cell / width % height, cell / width / height};
    for (int axis = 0; axis < (kind->deep ? 3 : 2); axis++) {
        at[axis] = kind->continuous ? fmi_random_uniform(context, corner[axis], corner[axis] + 1) : corner[axis];
    }
    return true;
}

static int32_t spawn_row(fm_context *context, fmi_kind *kind, const double *point) {
    double at[3] = {0};
    if (point) {
        memcpy(at, point, (kind->deep ? 3 : 2) * sizeof *at);
    } else if (!context->world->space.absent && !draw_point(context, kind, at)) {
        return FMI_RAISE(context, FM_INVALID, "cannot spawn a %s: no cell is free of rock and solids", kind->name);
    }
    const int32_t placed =
        kind->deep ? fmi_cube_place(context, kind, at[0], at[1], at[2]) : fmi_place(context, kind, at[0], at[1]);
    if (placed) return placed;
    return FMI_RAISE(context, FM_INVALID, "cannot spawn a %s at %s: that cell is rock or taken", kind->name,
                     fmi_format_point(at[0], at[1], at[2], kind->deep).text);
}

int32_t fmi_import_spawn(fmi_import import, const fmi_import_rows *rows, fmi_kind *kind) {
    fm_context *context = import.context;
    if (rows->count > kind->capacity - kind->live) {
        (void)FMI_RAISE(context, FM_CAPACITY,
                        "kind \"%s\" passed its capacity of %u; raise `capacity` to %.0f or more where it is declared",
                        kind->name, kind->capacity, (double)kind->live + rows->count);
        return fmi_import_blame(import, rows, kind->capacity - kind->live);
    }
    const double *points = fmi_import_part(import, rows->points);
    char *arrays = fmi_import_arrays(import, &kind->table);
    if (!arrays) return FMI_ERROR;
    uint32_t row = 0;
    for (; row < rows->count; row++) {
        fmi_import_take(import, rows, row, &kind->table, arrays);
        if (spawn_row(context, kind, points ? points + (size_t)row * (kind->deep ? 3 : 2) : NULL) == FMI_ERROR) break;
    }
    free(arrays);
    return row < rows->count ? fmi_import_blame(import, rows, row) : (int32_t)row;
}

int32_t fmi_spawn_from(fm_context *context, fmi_kind *kind, const void *plan, const char *name) {
    return fmi_import_spawn((fmi_import){context, plan, name}, plan, kind);
}
