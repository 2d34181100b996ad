/* The nodes and ways of an OpenStreetMap XML file. GDAL reads it next, and finds whatever is ill-formed. That is
 * mostly expat's time, which a second pass with expat would nearly double. */
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "formats/osm_scan.h"

typedef enum sort { NODE, WAY, RELATION, STEP, OTHER } sort;

typedef struct tag {
    const char *start, *end;
    sort sort;
    bool opens, closes;
    bool deleted;        /* as an editor marks what is yet to be uploaded, and a history what is gone */
    double id, lon, lat; /* NaN if it has none. A step's id is that of its node. */
} tag;

static bool is(const char *start, const char *stop, const char *word) {
    return (size_t)(stop - start) == strlen(word) && memcmp(start, word, strlen(word)) == 0;
}

/* strtod would take most of the time. A whole number of up to 15 digits over a power of ten rounds as it does. */
static double number(const char *start, const char *stop) {
    double digits = 0, scale = 0;
    const char *at = start + (*start == '-');
    for (; (*at >= '0' && *at <= '9') || (*at == '.' && !scale); at++) {
        scale = *at == '.' ? 1 : scale * 10;
        if (*at != '.') digits = digits * 10 + (*at - '0');
    }
    if (at == stop && stop > start && stop - start < 16)
        return (*start == '-' ? -digits : digits) / (scale ? scale : 1);
    char *end;
    digits = strtod(start, &end);
    return end == stop && stop > start ? digits : NAN;
}

static const char *past_name(const char *at) {
    while ((unsigned char)*at > ' ' && *at != '=' && *at != '/' && *at != '>') at++;
    return at;
}

static const char *read_attributes(const char *at, tag *t) {
    for (;;) {
        while (*at && (unsigned char)*at <= ' ') at++;
        const char *name = at, *stop = at = past_name(at);
        while (*at && *at != '"' && *at != '\'' && *at != '>') at++;
        if (!*at || *at == '>') return *at ? at : NULL;
        const char *value = at + 1;
        if (!(at = strchr(value, *at))) return NULL;
        if (is(name, stop, t->sort == STEP ? "ref" : "id")) t->id = number(value, at);
        if (is(name, stop, "lat")) t->lat = number(value, at);
        if (is(name, stop, "lon")) t->lon = number(value, at);
        t->deleted |= (is(name, stop, "action") && is(value, at, "delete")) ||
                      (is(name, stop, "visible") && is(value, at, "false"));
        at++;
    }
}

/* Moves on to the next tag of a node, a way, a relation or a step. */
static bool next(tag *t) {
    for (const char *at = t->end; at && (at = strchr(at, '<'));) {
        if (at[1] == '!') {
            at = strstr(at, at[2] == '-' ? "-->" : at[2] == '[' ? "]]>" : ">");
            continue;
        }
        const char *name = at + 1 + (at[1] == '/'), *stop = past_name(name);
        *t = (tag){.start = at, .opens = at[1] != '/', .id = NAN, .lon = NAN, .lat = NAN};
        t->sort = is(name, stop, "nd")         ? STEP
                  : is(name, stop, "node")     ? NODE
                  : is(name, stop, "way")      ? WAY
                  : is(name, stop, "relation") ? RELATION
                                               : OTHER;
        at = t->sort == OTHER ? stop : read_attributes(stop, t);
        if (at && t->sort != OTHER) {
            t->closes = !t->opens || at[-1] == '/';
            t->end = at + 1;
            return true;
        }
    }
    return false;
}

static char *put(char *out, const char *start, const char *end) {
    memcpy(out, start, (size_t)(end - start));
    return out + (end - start);
}

/* Overpass lists ways before their nodes. What is before the first object and after the last stays there. */
static void mend(fmi_osm_scan *scan, const char *text, size_t size, const char *head, const char *tail) {
    char *out = scan->out->mended = malloc(size);
    if (!out) {
        scan->starved = true;
        return;
    }
    out = put(out, text, head);
    for (sort wanted = NODE; wanted <= RELATION; wanted++) {
        const char *start = NULL;
        for (tag t = {.end = head}, first = t; next(&t);) {
            if (t.sort != STEP && t.opens) first = t, start = t.sort == wanted && !t.deleted ? t.start : NULL;
            if (start && t.sort == first.sort && t.closes) out = put(out, start, t.end), start = NULL;
        }
    }
    scan->out->mended_size = (size_t)(put(out, tail, text + size) - scan->out->mended);
}

static fm_status refuse(const char *text, const tag *t, const char *problem, fm_error *error) {
    unsigned line = 1;
    for (; text < t->start; text++) line += *text == '\n';
    return fmi_fail(error, FM_INVALID, "line %u has %s", line, problem);
}

fm_status fmi_osm_scan_xml(fmi_osm_scan *scan, const char *text, size_t size, fm_error *error) {
    const char *head = NULL, *tail = text;
    tag object = {.sort = NODE, .closes = true};
    uint32_t first = 0;
    bool disordered = false;
    for (tag t = {.end = text}; next(&t);) {
        if (t.sort == STEP) {
            if (!t.opens || object.sort != WAY || object.closes) continue;
            if (isnan(t.id)) return refuse(text, &t, "an <nd> without a number as its `ref`", error);
            fmi_osm_add_step(scan, t.id);
            continue;
        }
        if (t.opens) {
            if (!object.closes) return refuse(text, &object, "an object that is never closed", error);
            if (isnan(t.id)) return refuse(text, &t, "an object without a number as its `id`", error);
            disordered |= t.deleted || t.sort < object.sort;
            object = t, first = scan->out->step_count, head = head ? head : t.start;
        }
        if (t.sort == NODE && t.opens && !t.deleted) {
            if (!(fabs(t.lon) <= 180 && fabs(t.lat) <= 90)) {
                return refuse(text, &t, "a node without a `lon` and a `lat` in degrees", error);
            }
            fmi_osm_add_node(scan, (fmi_osm_node){t.id, t.lon, t.lat});
        }
        if (t.closes && t.sort == WAY && !object.deleted) fmi_osm_add_way(scan, object.id, first);
        object.closes = t.closes, tail = t.end;
    }
    if (disordered) mend(scan, text, size, head, tail);
    return FM_OK;
}
