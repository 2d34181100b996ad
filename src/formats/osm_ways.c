#include "formats/osm_ways.h"

#include "base/error.h"
#include "formats/osm_scan.h"

/* Nodes and ways both begin with their id. */
static int by_id(const void *a, const void *b) {
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static fm_status sort_nodes(fmi_osm_ways *out, fm_error *error) {
    fmi_osm_node *nodes = out->nodes;
    out->ascending = true;
    for (uint32_t i = 0; i < out->node_count; i++) out->ascending &= nodes[i].id > (i ? nodes[i - 1].id : 0);
    if (out->ascending) return FM_OK;
    qsort(nodes, out->node_count, sizeof *nodes, by_id);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < out->node_count; i++) {
        if (!kept || nodes[i].id != nodes[kept - 1].id) {
            nodes[kept++] = nodes[i];
        } else if (nodes[i].lon != nodes[kept - 1].lon || nodes[i].lat != nodes[kept - 1].lat) {
            return fmi_fail(error, FM_INVALID, "node %.0f is in two places; keep one version of each object",
                            nodes[i].id);
        }
    }
    out->node_count = kept;
    return FM_OK;
}

static void find_steps(fmi_osm_ways *out, const double *refs) {
    for (uint32_t i = 0, next = 0; i < out->step_count; i++) {
        const fmi_osm_node *node = NULL;
        if (next < out->node_count) { /* a way's nodes were mostly made one after another */
            node = out->nodes[next].id == refs[i] ? &out->nodes[next]
                                                  : bsearch(&refs[i], out->nodes, out->node_count, sizeof *node, by_id);
        }
        out->steps[i] = node ? (int32_t)(node - out->nodes) : -1;
        next = (uint32_t)(out->steps[i] + 1) < out->node_count ? (uint32_t)(out->steps[i] + 1) : 0;
    }
}

fm_status fmi_osm_ways_read(const char *bytes, size_t size, bool pbf, fmi_osm_ways *out, fm_error *error) {
    *out = (fmi_osm_ways){0};
    fmi_osm_scan scan = {.out = out};
    fm_status status = pbf ? fmi_osm_scan_pbf(&scan, (const uint8_t *)bytes, size, error)
                           : fmi_osm_scan_xml(&scan, bytes, size, error);
    out->steps = malloc((out->step_count + (size_t)1) * sizeof *out->steps);
    if (scan.starved || !out->steps) {
        status = fmi_fail(error, FM_MEMORY, "there is no memory to read it");
    } else if (status == FM_OK && (status = sort_nodes(out, error)) == FM_OK && out->way_count) {
        qsort(out->ways, out->way_count, sizeof *out->ways, by_id);
        find_steps(out, scan.refs);
    }
    free(scan.refs);
    return status;
}

void fmi_osm_ways_free(fmi_osm_ways *ways) {
    free(ways->nodes);
    free(ways->ways);
    free(ways->steps);
    free(ways->mended);
    *ways = (fmi_osm_ways){0};
}

const fmi_osm_way *fmi_osm_way_find(const fmi_osm_ways *ways, double id) {
    return ways->way_count ? bsearch(&id, ways->ways, ways->way_count, sizeof *ways->ways, by_id) : NULL;
}
