/* The nodes and ways of a PBF file. The numbers of the fields are those of fileformat.proto and osmformat.proto. */
#include <string.h>
#include <zlib.h>

#include "base/error.h"
#include "formats/osm_scan.h"

enum { LARGEST_BLOCK = 32 << 20 };

/* Bytes yet to be read. Reading past their end gives zeros, and sets `broken`. */
typedef struct span {
    const uint8_t *at, *end;
    bool *broken;
} span;

typedef struct field {
    uint64_t number, value;
    span bytes;
} field;

/* Coordinates are whole numbers of `granularity` nanodegrees from an origin. */
typedef struct grid {
    double granularity, lat, lon;
} grid;

static uint64_t varint(span *s) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && s->at < s->end; shift += 7) {
        value |= (uint64_t)(*s->at & 127) << shift;
        if (*s->at++ < 128) return value;
    }
    *s->broken = true;
    return 0;
}

static double zigzag(uint64_t value) { return (double)((int64_t)(value >> 1) ^ -(int64_t)(value & 1)); }

static span take(span *s, uint64_t size) {
    if (size > (uint64_t)(s->end - s->at)) *s->broken = true, size = 0;
    s->at += size;
    return (span){s->at - size, s->at, s->broken};
}

static bool next(span *s, field *f) {
    if (s->at >= s->end || *s->broken) return false;
    const uint64_t key = varint(s), type = key & 7;
    f->number = key >> 3;
    f->value = type == 0 || type == 2 ? varint(s) : 0;
    f->bytes = take(s, type == 2 ? f->value : type == 1 ? 8 : type == 5 ? 4 : 0);
    return !*s->broken;
}

/* An empty field if there is none of that number. */
static field find(span s, uint64_t number) {
    for (field f; next(&s, &f);) {
        if (f.number == number) return f;
    }
    return (field){.bytes = {s.end, s.end, s.broken}};
}

static void add_node(fmi_osm_scan *scan, grid g, double id, double lat, double lon) {
    fmi_osm_add_node(scan,
                     (fmi_osm_node){id, (g.lon + g.granularity * lon) / 1e9, (g.lat + g.granularity * lat) / 1e9});
}

static void scan_dense(fmi_osm_scan *scan, grid g, span dense) {
    span ids = find(dense, 1).bytes, lats = find(dense, 8).bytes, lons = find(dense, 9).bytes;
    for (double id = 0, lat = 0, lon = 0; ids.at < ids.end && !*dense.broken;) {
        id += zigzag(varint(&ids)), lat += zigzag(varint(&lats)), lon += zigzag(varint(&lons));
        add_node(scan, g, id, lat, lon);
    }
}

static void scan_way(fmi_osm_scan *scan, span way) {
    const uint32_t first = scan->out->step_count;
    span refs = find(way, 8).bytes;
    for (double ref = 0; refs.at < refs.end;) fmi_osm_add_step(scan, ref += zigzag(varint(&refs)));
    fmi_osm_add_way(scan, (double)(int64_t)find(way, 1).value, first);
}

/* False if nodes follow ways. */
static bool scan_block(fmi_osm_scan *scan, span block) {
    const uint64_t step = find(block, 17).value;
    const grid g = {step ? (double)step : 100, (double)(int64_t)find(block, 19).value,
                    (double)(int64_t)find(block, 20).value};
    for (field group; next(&block, &group);) {
        for (field f; group.number == 2 && next(&group.bytes, &f);) {
            if (f.number <= 2 && scan->out->way_count) return false;
            if (f.number == 1) {
                add_node(scan, g, zigzag(find(f.bytes, 1).value), zigzag(find(f.bytes, 8).value),
                         zigzag(find(f.bytes, 9).value));
            }
            if (f.number == 2) scan_dense(scan, g, f.bytes);
            if (f.number == 3) scan_way(scan, f.bytes);
        }
    }
    return true;
}

fm_status fmi_osm_scan_pbf(fmi_osm_scan *scan, const uint8_t *bytes, size_t size, fm_error *error) {
    bool broken = false, sorted = true;
    span file = {bytes, bytes + size, &broken};
    uint8_t *room = malloc(LARGEST_BLOCK);
    scan->starved = !room;
    while (room && file.at < file.end && sorted && !broken) {
        uint64_t length = 0;
        for (span prefix = take(&file, 4); prefix.at < prefix.end;) length = length << 8 | *prefix.at++;
        const span header = take(&file, length), type = find(header, 1).bytes;
        const span blob = take(&file, find(header, 3).value), packed = find(blob, 3).bytes;
        if (type.end - type.at != 7 || memcmp(type.at, "OSMData", 7) != 0) continue;
        field block = find(blob, 1);
        if (!block.number) {
            uLongf filled = LARGEST_BLOCK;
            broken |= uncompress(room, &filled, packed.at, (uLong)(packed.end - packed.at)) != Z_OK;
            block.bytes = (span){room, room + filled, &broken};
        }
        sorted = scan_block(scan, block.bytes);
    }
    free(room);
    if (!sorted) return fmi_fail(error, FM_INVALID, "it has nodes after ways; put it in order with `osmium sort`");
    return broken ? fmi_fail(error, FM_INVALID, "it is cut short, damaged, or packed with something other than zlib")
                  : FM_OK;
}
