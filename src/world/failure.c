#include "world/failure.h"

#include <stdio.h>
#include <string.h>

#include "base/arrays.h"
#include "world/events.h"
#include "world/link_internal.h"

enum { MOST_SHOWN = 10 }; /* of the elements of an array */

fm_entity fmi_whose_turn(const fm_context *context) {
    switch (context->mode) {
    case FMI_APPLY: return context->act.source;
    case FMI_SEQUENTIAL:
    case FMI_PARALLEL:
    case FMI_CELL_RULE: return (fm_entity){context->kind ? context->kind->number : FM_NONE, context->source};
    default: return (fm_entity){FM_NONE, FM_NONE};
    }
}

void fmi_trace_add(fm_context *context, fm_entity subject, const char *places) {
    fmi_trace *trace = &context->trace;
    const size_t used = strlen(trace->places);
    if (!used) trace->subject = subject;
    snprintf(trace->places + used, sizeof trace->places - used, "%s%c", places, FMI_PLACE_END);
}

static const char *value_text(const fmi_column *column, double value, const char *digits) {
    switch (column->type) {
    case FM_BOOL: return value ? "true" : "false";
    case FM_ID: return value ? digits : "nil";
    case FM_ENUM: return column->names[(int32_t)value];
    default: return digits;
    }
}

static void add_text(fmi_row_text *row, const char *text) {
    const size_t used = strlen(row->text);
    snprintf(row->text + used, sizeof row->text - used, "%s", text);
}

static void add_name(fmi_row_text *row, const char *name) {
    add_text(row, row->text[strlen(row->text) - 1] == '{' ? " " : ", ");
    add_text(row, name);
    add_text(row, " = ");
}

static void add_value(fmi_row_text *row, const fmi_column *column, double value) {
    const char *quote = column->type == FM_ENUM ? "\"" : "";
    add_text(row, quote);
    add_text(row, value_text(column, value, FMI_SHOWN(value)));
    add_text(row, quote);
}

/* Opens the place of an item in braces, or closes them and is false. */
static bool next_item(fmi_row_text *row, uint32_t i, uint32_t count) {
    const bool shown = i < count && i < MOST_SHOWN;
    add_text(row, shown ? i ? ", " : "{ " : !count ? "{}" : i < count ? ", ... }" : " }");
    return shown;
}

static void add_elements(fmi_row_text *row, const fmi_column *column, const void *array, uint32_t first,
                         uint32_t count) {
    for (uint32_t i = 0; next_item(row, i, count); i++) {
        add_value(row, column, fmi_array_load(column->type, column->array, array, first + i));
    }
}

static void add_field(fmi_row_text *row, const fmi_column *column, double value) {
    add_name(row, column->name);
    add_value(row, column, value);
}

static void add_stored(fmi_row_text *row, const fmi_column *column, const void *rows, int32_t slot) {
    const fm_array_desc shape = column->array;
    const void *array = fmi_row_at(column, rows, slot);
    add_name(row, column->name);
    if (!shape.form) {
        add_value(row, column, fmi_load(rows, column->type, slot));
    } else if (!shape.columns) {
        add_elements(row, column, array, 0, fmi_array_count(shape, array));
    } else {
        for (uint32_t i = 0; next_item(row, i, shape.length); i++)
            add_elements(row, column, array, i * shape.columns, shape.columns);
    }
}

static fmi_row_text open_row(const char *name) {
    fmi_row_text row;
    snprintf(row.text, sizeof row.text, "%s {", name);
    return row;
}

static fmi_row_text close_row(fmi_row_text row) {
    const size_t used = strlen(row.text), most = sizeof row.text - sizeof "... }";
    const size_t end = used < most ? used : most;
    snprintf(row.text + end, sizeof row.text - end, "%s",
             used > most                ? "... }"
             : row.text[end - 1] == '{' ? "}"
                                        : " }");
    return row;
}

fmi_row_text fmi_show_subject(const fm_world *world, fm_entity subject, bool to_others) {
    if (subject.slot == FM_NONE) return (fmi_row_text){""};
    const fmi_kind *kind = subject.kind == FM_NONE ? NULL : &world->kinds[subject.kind];
    const fmi_table *table = kind ? &kind->table : &world->cell;
    const int32_t slot = subject.slot;
    fmi_row_text row = open_row(kind ? kind->name : "cell");
    if (kind) add_field(&row, &(fmi_column){.name = "id", .type = FM_F64}, (double)kind->id[slot]);
    if (kind && kind->links) {
        for (int side = 0; side < 2; side++) {
            add_field(&row, &(fmi_column){.name = side ? "to" : "from", .type = FM_F64},
                      (double)kind->links->ends[side]->id[fmi_link_ends(kind, side)[slot]]);
        }
    } else if (!world->space.absent) {
        add_field(&row, &(fmi_column){.name = "x", .type = FM_F64},
                  kind ? fmi_x(kind, slot) : fmi_cell_x(world->space, slot));
        add_field(&row, &(fmi_column){.name = "y", .type = FM_F64},
                  kind ? fmi_y(kind, slot) : fmi_cell_y(world->space, slot));
    }
    if (kind ? kind->deep : world->space.depth) {
        add_field(&row, &(fmi_column){.name = "z", .type = FM_F64},
                  kind ? fmi_z(kind, slot) : fmi_cell_z(world->space, slot));
    }
    for (const fmi_column *column = table->columns; column < table->columns + table->count; column++) {
        if (to_others && column->memory) continue;
        add_stored(&row, column, to_others ? column->seen : column->data, slot);
    }
    return close_row(row);
}

fmi_row_text fmi_show_event(const fm_world *world) {
    fmi_row_text row = {""};
    if (!world->events || world->events->handled.type == FM_NONE) return row;
    const fmi_handled *handled = &world->events->handled;
    const fmi_agenda *queue = &world->events->queues[handled->type];
    snprintf(row.text, sizeof row.text, "\"%s\" at time %s", queue->name, FMI_SHOWN(handled->time));
    if (queue->aim != FMI_AT_WORLD) {
        const fm_entity target = {queue->kind ? queue->kind->number : FM_NONE, handled->slot};
        add_text(&row, ", for ");
        add_text(&row, fmi_show_subject(world, target, false).text);
    }
    if (queue->listing.count) {
        add_text(&row, ", with");
        add_text(&row, fmi_show_row("", &queue->listing, handled->args).text);
    }
    return row;
}

fmi_row_text fmi_show_row(const char *name, const fmi_table *table, const double *values) {
    fmi_row_text row = open_row(name);
    for (uint32_t i = 0; i < table->count; i++) {
        const fmi_column *column = &table->columns[i];
        if (values) {
            add_field(&row, column, values[i]);
        } else {
            add_stored(&row, column, column->data, 0);
        }
    }
    return close_row(row);
}
