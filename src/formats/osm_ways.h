/* Which nodes each way of an OpenStreetMap file goes through. GDAL gives a way's tags and coordinates, but neither its
 * nodes' ids nor where one is missing from the file, and roads join by those. Also read as FFI declarations. */
#ifndef FORMIC_FORMATS_OSM_WAYS_H
#define FORMIC_FORMATS_OSM_WAYS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "formic/status.h"

typedef struct fmi_osm_node {
    double id, lon, lat;
} fmi_osm_node;

typedef struct fmi_osm_way {
    double id;
    uint32_t first, count; /* of its steps */
} fmi_osm_way;

typedef struct fmi_osm_ways {
    fmi_osm_node *nodes; /* in order of id */
    fmi_osm_way *ways;   /* in order of id */
    int32_t *steps;      /* each a place in `nodes`, or -1 for a node that the file lacks */
    uint32_t node_count, way_count, step_count;
    bool ascending; /* whether the file's node ids rise from 1, as GDAL's fast index needs */
    char *mended;   /* NULL, or for XML that GDAL would misread: its living nodes, then its ways, then its relations */
    size_t mended_size;
} fmi_osm_ways;

/* Takes XML that ends in a zero, or PBF. `out` is for fmi_osm_ways_free, also on failure. */
fm_status fmi_osm_ways_read(const char *bytes, size_t size, bool pbf, fmi_osm_ways *out, fm_error *error);
void fmi_osm_ways_free(fmi_osm_ways *ways);

/* NULL if there is none. */
const fmi_osm_way *fmi_osm_way_find(const fmi_osm_ways *ways, double id);

#endif
