#include "formats/features.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "formats/gdal_api.h"
#include "formats/sheet.h"
#include "space/shapes.h"

enum { ABSENT = -1, ID = -2, LOGICAL = -3 };

static const double ARC_STEP = 1; /* degrees of a curve to each segment */

/* Where the features of one layer have a column's values. */
typedef struct source {
    int field, type; /* or ABSENT or ID as both; LOGICAL is a type too */
} source;

typedef struct table {
    fmi_features *out;
    uint32_t width;
    fmi_growing layers, sources; /* a row of sources for each layer */
    fmi_growing starts, sorts, words;
    bool has_own_ids, is_finite, has_extremes;
} table;

/* A feature asks a dozen times, and nearly always the room is there. */
static inline void *extend(fmi_growing *block, size_t size) {
    if (block->size + size >= block->ready) return fmi_growing_extend(block, size);
    block->size += size;
    return block->data + block->size - size;
}

static void append_count(fmi_growing *block, size_t count) {
    uint32_t *end = extend(block, sizeof *end);
    if (end) *end = (uint32_t)count;
}

/* Gives the size of text that is UTF-8, but for a last letter that a column's width has cut in two. Else 0. */
static size_t utf8_size(const char *text, size_t size) {
    if (fmi_gdal.CPLIsUTF8(text, (int)size)) return size;
    size_t cut = size - 1, first = 0;
    while (cut > 0 && size - cut < 3 && (text[cut] & 0xc0) == 0x80) cut--;
    while ((text[first] & 0x80) == 0) first++;
    return first < cut && (text[cut] & 0xc0) == 0xc0 && fmi_gdal.CPLIsUTF8(text, (int)cut) ? cut : 0;
}

/* Text that is not UTF-8 is taken as Windows-1252, as in a CSV file. */
static void append_text(fmi_growing *block, const char *text) {
    size_t size = 0;
    unsigned char bits = 0;
    while (text[size]) bits |= (unsigned char)text[size++];
    char *recoded =
        bits >= 128 && (size = utf8_size(text, size)) == 0 ? fmi_gdal.CPLRecode(text, "CP1252", "UTF-8") : NULL;
    size = recoded ? strlen(recoded) : size;
    char *end = extend(block, size + 1);
    if (end) memcpy(end, recoded ? recoded : text, size), end[size] = 0;
    if (recoded) fmi_gdal.VSIFree(recoded);
}

/* Columns ---------------------------------------------------------------------------------------------------------- */

static bool is_named(const fmi_growing *names, const char *name) {
    for (size_t at = 0; at < names->size; at += strlen(names->data + at) + 1) {
        if (strcmp(names->data + at, name) == 0) return true;
    }
    return false;
}

static void *field_of(void *layer, int field) {
    return fmi_gdal.OGR_FD_GetFieldDefn(fmi_gdal.OGR_L_GetLayerDefn(layer), field);
}

static int field_count(void *layer) { return fmi_gdal.OGR_FD_GetFieldCount(fmi_gdal.OGR_L_GetLayerDefn(layer)); }

static source source_at(void *layer, int field, const fmi_features_rules *rules) {
    void *definition = field_of(layer, field);
    const int type = fmi_gdal.OGR_Fld_GetType(definition);
    bool logical = type == OFTInteger && fmi_gdal.OGR_Fld_GetSubType(definition) == OFSTBoolean;
    for (const char *const *name = rules->logical; name && *name; name++) {
        logical = logical || strcmp(*name, fmi_gdal.OGR_Fld_GetNameRef(definition)) == 0;
    }
    return (source){field, logical ? LOGICAL : type};
}

static void add_column(table *t, const char *name, source from) {
    append_text(&t->out->names, name);
    fmi_growing_append(&t->sources, &from, sizeof from);
    t->width++;
}

/* The ids come last. */
static void list_columns(table *t, void *layer, const fmi_features_rules *rules) {
    fmi_growing_append(&t->layers, &layer, sizeof layer);
    for (int field = 0; field < field_count(layer); field++) {
        add_column(t, fmi_gdal.OGR_Fld_GetNameRef(field_of(layer, field)), source_at(layer, field, rules));
    }
    const char *id = fmi_gdal.OGR_L_GetFIDColumn(layer);
    const bool is_a_column = id && *id;
    id = is_a_column ? id : rules->id_column;
    const bool wanted = id && !is_named(&t->out->names, id);
    if (wanted) add_column(t, id, (source){ID, ID});
    t->has_own_ids = is_a_column || !wanted;
}

static void unite_columns(table *t, void *file, const fmi_features_rules *rules) {
    const fmi_growing *names = &t->out->names;
    const int count = fmi_gdal.GDALDatasetGetLayerCount(file);
    for (int i = 0; i < count; i++) {
        void *layer = fmi_gdal.GDALDatasetGetLayer(file, i);
        fmi_growing_append(&t->layers, &layer, sizeof layer);
        for (int field = 0; field < field_count(layer); field++) {
            const char *name = fmi_gdal.OGR_Fld_GetNameRef(field_of(layer, field));
            if (!is_named(names, name)) append_text(&t->out->names, name), t->width++;
        }
    }
    for (int i = 0; i < count; i++) {
        void *layer = fmi_gdal.GDALDatasetGetLayer(file, i);
        for (size_t at = 0; at < names->size; at += strlen(names->data + at) + 1) {
            source from = {ABSENT, ABSENT};
            for (int field = 0; field < field_count(layer); field++) {
                const char *name = fmi_gdal.OGR_Fld_GetNameRef(field_of(layer, field));
                if (strcmp(name, names->data + at) == 0) from = source_at(layer, field, rules);
            }
            fmi_growing_append(&t->sources, &from, sizeof from);
        }
    }
    t->has_own_ids = true;
}

/* Cells ------------------------------------------------------------------------------------------------------------ */

/* As ISO 8601. */
static void write_time(void *feature, source from, char text[static 128]) {
    int year, month, day, hour, minute, zone, size = 0;
    float second;
    fmi_gdal.OGR_F_GetFieldAsDateTimeEx(feature, from.field, &year, &month, &day, &hour, &minute, &second, &zone);
    if (from.type != OFTTime)
        size += snprintf(text, 40, "%04d-%02d-%02d%s", year, month, day, from.type == OFTDate ? "" : "T");
    if (from.type == OFTDate) return;
    const bool whole = second == floorf(second);
    size += snprintf(text + size, 64, "%02d:%02d:%0*.*f", hour, minute, whole ? 2 : 6, whole ? 0 : 3, second);
    const int ahead = (zone - 100) * 15; /* minutes; GDAL's zones 0 and 1 are unknown and local */
    if (zone > 1)
        snprintf(text + size, 24, ahead ? "%c%02d:%02d" : "%c",
                 ahead > 0 ? '+'
                 : ahead   ? '-'
                           : 'Z',
                 abs(ahead) / 60, abs(ahead) % 60);
}

/* Gives the cell's sort. Only text has a word. */
static uint8_t read_cell(table *t, void *feature, source from, double *number) {
    char buffer[128];
    const char *word = buffer;
    if (from.type == ABSENT || (from.type != ID && !fmi_gdal.OGR_F_IsFieldSetAndNotNull(feature, from.field))) {
        return FMI_SHEET_MISSING;
    } else if (from.type == OFTReal || from.type == OFTInteger) {
        *number = fmi_gdal.OGR_F_GetFieldAsDouble(feature, from.field);
        return isnan(*number) ? FMI_SHEET_MISSING : FMI_SHEET_NUMBER;
    } else if (from.type == ID || from.type == OFTInteger64) {
        const int64_t whole =
            from.type == ID ? fmi_gdal.OGR_F_GetFID(feature) : fmi_gdal.OGR_F_GetFieldAsInteger64(feature, from.field);
        t->has_own_ids = t->has_own_ids || (from.type == ID && whole != t->out->count);
        *number = (double)whole;
        if (fabs(*number) < 0x1p53) return FMI_SHEET_NUMBER;
        snprintf(buffer, sizeof buffer, "%" PRId64, whole);
    } else if (from.type == OFTDate || from.type == OFTTime || from.type == OFTDateTime) {
        write_time(feature, from, buffer);
    } else {
        word = fmi_gdal.OGR_F_GetFieldAsString(feature, from.field);
        if (from.type == LOGICAL)
            return !*word                   ? FMI_SHEET_MISSING
                   : strchr("1TtYy", *word) ? FMI_SHEET_TRUE
                   : strchr("0FfNn", *word) ? FMI_SHEET_FALSE
                                            : FMI_SHEET_MISSING;
        if (!*word) return FMI_SHEET_MISSING;
    }
    append_text(&t->words, word);
    return FMI_SHEET_TEXT;
}

static void add_cells(table *t, void *feature, const source *sources) {
    append_count(&t->starts, t->words.size);
    double *numbers = extend(&t->out->cells, t->width * sizeof *numbers);
    uint8_t *sorts = extend(&t->sorts, t->width);
    for (uint32_t column = 0; numbers && sorts && sources && column < t->width; column++) {
        numbers[column] = 0;
        sorts[column] = read_cell(t, feature, sources[column], &numbers[column]);
        t->has_extremes = t->has_extremes || fabs(numbers[column]) == 0x1p63;
        char *word = sorts[column] == FMI_SHEET_TEXT ? NULL : extend(&t->words, 1);
        if (word) *word = 0;
    }
}

/* Takes the last column out. A row's words may end with one to spare. */
static void drop_ids(table *t, const char *name) {
    double *numbers = (double *)t->out->cells.data;
    const size_t width = --t->width;
    for (size_t row = 0; row < t->out->count; row++) {
        memmove(numbers + row * width, numbers + row * (width + 1), width * sizeof *numbers);
        memmove(t->sorts.data + row * width, t->sorts.data + row * (width + 1), width);
    }
    t->sorts.size = width * t->out->count;
    t->out->cells.size = t->sorts.size * sizeof *numbers;
    t->out->names.size -= strlen(name) + 1;
}

/* Shapes ----------------------------------------------------------------------------------------------------------- */

static void add_part(table *t, void *geometry, uint8_t role) {
    fmi_features *out = t->out;
    const size_t count = (size_t)fmi_gdal.OGR_G_GetPointCount(geometry), size = 2 * sizeof(double);
    double *xy = count ? extend(&out->xy, count * size) : NULL;
    if (!xy) return;
    fmi_gdal.OGR_G_GetPoints(geometry, xy, (int)size, xy + 1, (int)size, NULL, 0);
    double far_x = out->farthest[0], far_y = out->farthest[1];
    for (const double *p = xy; p < xy + 2 * count; p += 2) {
        if (fabs(p[0]) <= far_x && fabs(p[1]) <= far_y) continue;
        t->is_finite = t->is_finite && isfinite(p[0]) && isfinite(p[1]);
        far_x = fmax(far_x, fabs(p[0]));
        far_y = fmax(far_y, fabs(p[1]));
    }
    out->farthest[0] = far_x;
    out->farthest[1] = far_y;
    const double first[2] = {xy[0], xy[1]}, *last = xy + 2 * (count - 1);
    if (role >= FMI_PART_SHELL && (first[0] != last[0] || first[1] != last[1]))
        fmi_growing_append(&out->xy, first, size);
    uint8_t *last_role = extend(&out->roles, 1);
    if (last_role) *last_role = role;
    append_count(&out->first_point, out->xy.size / size);
}

/* Heights and measures are left out. */
static void add_geometry(table *t, void *geometry) {
    const unsigned type = (fmi_gdal.OGR_G_GetGeometryType(geometry) & 0xffff) % 1000;
    if (fmi_gdal.OGR_G_IsEmpty(geometry)) return;
    if (type == wkbPoint || type == wkbLineString) {
        add_part(t, geometry, type == wkbPoint ? FMI_PART_POINT : FMI_PART_LINE);
    } else if (type == wkbCircularString || type == wkbCompoundCurve || type == wkbCurvePolygon) {
        void *linear = fmi_gdal.OGR_G_GetLinearGeometry(geometry, ARC_STEP, NULL);
        if (linear) add_geometry(t, linear), fmi_gdal.OGR_G_DestroyGeometry(linear);
    } else {
        const size_t parts = t->out->roles.size;
        for (int i = 0, count = fmi_gdal.OGR_G_GetGeometryCount(geometry); i < count; i++) {
            void *member = fmi_gdal.OGR_G_GetGeometryRef(geometry, i);
            if (type != wkbPolygon && type != wkbTriangle) {
                add_geometry(t, member);
            } else if (i == 0 || t->out->roles.size > parts) {
                add_part(t, member, i == 0 ? FMI_PART_SHELL : FMI_PART_HOLE);
            }
        }
    }
}

/* The whole -------------------------------------------------------------------------------------------------------- */

static bool lacks_memory(const table *t) {
    const fmi_features *f = t->out;
    return t->layers.failed || t->sources.failed || t->starts.failed || t->sorts.failed || t->words.failed ||
           f->names.failed || f->cells.failed || f->first_part.failed || f->first_point.failed || f->roles.failed ||
           f->xy.failed;
}

static fm_status too_many(const fmi_features_rules *rules, fm_error *error) {
    return fmi_fail(error, FM_CAPACITY, "it has more than the limit of %.0f features; take a part with ogr2ogr",
                    rules->most_features);
}

static fm_status add_features(table *t, void *file, void *layer, const fmi_features_rules *rules,
                              const fmi_gdal_scope *scope, fm_error *error) {
    fmi_features *out = t->out;
    for (; !lacks_memory(t); out->count++) {
        void *from = layer;
        void *feature = layer ? fmi_gdal.OGR_L_GetNextFeature(layer)
                              : fmi_gdal.GDALDatasetGetNextFeature(file, &from, NULL, NULL, NULL);
        if (feature) {
            size_t place = 0;
            while ((place + 1) * sizeof from < t->layers.size && ((void **)t->layers.data)[place] != from) place++;
            add_cells(t, feature, (const source *)t->sources.data + place * t->width);
            void *geometry = fmi_gdal.OGR_F_GetGeometryRef(feature);
            if (geometry) add_geometry(t, geometry);
            append_count(&out->first_part, out->roles.size);
            fmi_gdal.OGR_F_Destroy(feature);
        }
        if (*scope->failure || !t->is_finite) {
            return fmi_fail(error, FM_INVALID, "feature %u: %s", out->count + 1,
                            *scope->failure ? scope->failure : "a coordinate is not a finite number");
        } else if (t->has_extremes && rules->clamps) {
            return fmi_fail(error, FM_INVALID, "feature %u has a whole number beyond 63 bits; put such ids in quotes",
                            out->count + 1);
        } else if (!feature) {
            break;
        } else if (out->count >= rules->most_features) {
            return too_many(rules, error);
        } else if ((double)(out->cells.size + t->words.size + out->xy.size) > rules->most_bytes) {
            return fmi_fail(error, FM_CAPACITY, "its features take more than the limit of %s; take a part with ogr2ogr",
                            fmi_format_size(rules->most_bytes).text);
        }
    }
    return FM_OK;
}

fm_status fmi_features_read(void *file, void *layer, const fmi_features_rules *rules, const fmi_gdal_scope *scope,
                            fmi_features *out, fm_error *error) {
    if (layer && (double)fmi_gdal.OGR_L_GetFeatureCount(layer, 0) > rules->most_features) return too_many(rules, error);
    table t = {.out = out, .is_finite = true};
    if (layer) {
        list_columns(&t, layer, rules);
    } else {
        unite_columns(&t, file, rules);
    }
    append_count(&out->first_part, 0);
    append_count(&out->first_point, 0);
    fm_status status = add_features(&t, file, layer, rules, scope, error);
    if (status == FM_OK && !lacks_memory(&t)) {
        if (!t.has_own_ids) drop_ids(&t, rules->id_column);
        for (uint32_t row = 0; row < out->count; row++) append_count(&out->cells, row + 1);
        fmi_growing_append(&out->cells, t.starts.data, t.starts.size);
        fmi_growing_append(&out->cells, t.sorts.data, t.sorts.size);
        fmi_growing_append(&out->cells, t.words.data, t.words.size);
    }
    if (status == FM_OK && lacks_memory(&t)) status = fmi_fail(error, FM_MEMORY, "there is no memory to read it");
    out->whole = status == FM_OK;
    fmi_growing *const own[] = {&t.layers, &t.sources, &t.starts, &t.sorts, &t.words, NULL};
    for (size_t i = 0; own[i]; i++) fmi_growing_free(own[i]);
    return status;
}

void fmi_features_free(fmi_features *f) {
    fmi_growing *const blocks[] = {&f->names, &f->cells, &f->first_part, &f->first_point, &f->roles, &f->xy, NULL};
    for (size_t i = 0; blocks[i]; i++) fmi_growing_free(blocks[i]);
}
