/* Field types and their ranges. */
#include "world/internal.h"

static const struct {
    const char *name;
    uint8_t size;
    double low, high;
} TYPES[] = {
    [FM_F64] = {"f64", 8, 0, 0},
    [FM_F32] = {"f32", 4, 0, 0},
    [FM_BOOL] = {"bool", 1, 0, 1},
    [FM_U8] = {"u8", 1, 0, UINT8_MAX},
    [FM_U16] = {"u16", 2, 0, UINT16_MAX},
    [FM_U32] = {"u32", 4, 0, UINT32_MAX},
    [FM_I8] = {"i8", 1, INT8_MIN, INT8_MAX},
    [FM_I16] = {"i16", 2, INT16_MIN, INT16_MAX},
    [FM_I32] = {"i32", 4, INT32_MIN, INT32_MAX},
    [FM_ID] = {"id", 8, 0, 0x1p53},
    [FM_ENUM] = {"enum", 1, 0, 0},
};

void fmi_column_init(fmi_column *column, fm_type type, uint32_t name_count) {
    column->type = (uint8_t)type;
    column->size = TYPES[type].size;
    column->low = TYPES[type].low;
    column->high = type == FM_ENUM ? name_count - 1.0 : TYPES[type].high;
}

int32_t fmi_misfit(fm_context *context, const fmi_column *column, double value) {
    if (column->type == FM_F32) {
        return FMI_RAISE(context, FM_INVALID, "%s does not fit %s.%s: f32 ends at 3.4e38; use f64", FMI_SHOWN(value),
                         column->owner, column->name);
    }
    return FMI_RAISE(context, FM_INVALID, "%s does not fit %s.%s: %s holds whole numbers from %.0f to %.0f",
                     FMI_SHOWN(value), column->owner, column->name, TYPES[column->type].name, column->low,
                     column->high);
}

void fmi_row_store(const fmi_table *table, int32_t row, const double *values) {
    for (uint32_t i = 0; i < table->count; i++) {
        fmi_store(table->columns[i].data, table->columns[i].type, row, values[i]);
    }
}
