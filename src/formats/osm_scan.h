/* What the two forms of an OpenStreetMap file are scanned into. */
#ifndef FORMIC_FORMATS_OSM_SCAN_H
#define FORMIC_FORMATS_OSM_SCAN_H

#include <stdlib.h>

#include "formats/osm_ways.h"

typedef struct fmi_osm_scan {
    fmi_osm_ways *out;
    double *refs; /* the node id of each step */
    bool starved;
} fmi_osm_scan;

/* An array doubles whenever its count is a power of two. */
static inline void *fmi_osm_room(fmi_osm_scan *scan, void *items, uint32_t count, size_t size) {
    if (scan->starved || (count & (count - 1))) return items;
    void *grown = count < 1u << 30 ? realloc(items, (count ? 2 * (size_t)count : 1) * size) : NULL;
    scan->starved = !grown;
    return grown ? grown : items;
}

static inline void fmi_osm_add_node(fmi_osm_scan *scan, fmi_osm_node node) {
    fmi_osm_ways *out = scan->out;
    out->nodes = fmi_osm_room(scan, out->nodes, out->node_count, sizeof node);
    if (!scan->starved) out->nodes[out->node_count++] = node;
}

static inline void fmi_osm_add_step(fmi_osm_scan *scan, double ref) {
    scan->refs = fmi_osm_room(scan, scan->refs, scan->out->step_count, sizeof ref);
    if (!scan->starved) scan->refs[scan->out->step_count++] = ref;
}

/* The way of the steps from `first` on. */
static inline void fmi_osm_add_way(fmi_osm_scan *scan, double id, uint32_t first) {
    fmi_osm_ways *out = scan->out;
    out->ways = fmi_osm_room(scan, out->ways, out->way_count, sizeof *out->ways);
    if (!scan->starved) out->ways[out->way_count++] = (fmi_osm_way){id, first, out->step_count - first};
}

fm_status fmi_osm_scan_xml(fmi_osm_scan *scan, const char *text, size_t size, fm_error *error);
fm_status fmi_osm_scan_pbf(fmi_osm_scan *scan, const uint8_t *bytes, size_t size, fm_error *error);

#endif
