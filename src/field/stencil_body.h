/* The body of a stencil. The file that includes it first defines:
 *
 *     STENCIL, TARGET    the function's name, and the attribute that picks its instruction set
 *     LANES              the floats in a vector
 *     WIDEN(bytes)       LANES bytes, each 0 or -1, as 32-bit lanes
 *     STREAM(to, v)      an aligned store that may bypass the cache, and FENCE(), which waits for such stores */
#include <string.h>

#include "field/stencil.h"

#define INLINE TARGET static inline __attribute__((always_inline))

typedef float floats __attribute__((vector_size(LANES * 4)));
typedef int32_t mask __attribute__((vector_size(LANES * 4)));

enum { LINE = 16 }; /* floats in a cache line */

/* A row and its neighbours. At a wall the row stands in for the missing one, so that nothing flows. */
typedef struct rows {
    const float *here, *south, *north, *over, *under;
    const int8_t *open_here, *open_south, *open_north, *open_over, *open_under;
    float *out;
    float rate, keep;
    int32_t has_south, has_north; /* -1, or 0 at a wall, where the corners must not stand in */
    uint32_t width;
    ptrdiff_t aside; /* the dx of a hexagon's second neighbours below and above */
    bool wrap;
} rows;

/* The neighbours that a cell has besides the four in its row and its column. */
typedef enum lattice { NO_OTHERS, CORNERS, HEXAGONAL, OVER_AND_UNDER } lattice;

/* What a row is compiled for. Both are constants where they are tested. */
typedef struct form {
    bool rocky;
    lattice others;
} form;

INLINE floats load(const float *from) {
    floats value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE void zero_rock(floats *value, const int8_t *open) { *value = (floats)((mask)*value & (mask)WIDEN(open)); }

INLINE void cut(floats *value) {
    floats size = (floats)((mask)*value & INT32_MAX);
    *value = (floats)((mask)*value & ~(size < FMI_FIELD_CUTOFF));
}

/* What flows in from the two corners in a row above or below. */
INLINE floats corners_vector(const float *row, const int8_t *open, size_t x, floats v, form f) {
    floats east = load(row + x + 1) - v, west = load(row + x - 1) - v;
    if (f.rocky) {
        zero_rock(&east, open + x + 1);
        zero_rock(&west, open + x - 1);
    }
    return east + west;
}

INLINE floats inflow_vector(const float *row, const int8_t *open, size_t x, floats v, form f) {
    floats flow = load(row + x) - v;
    if (f.rocky) zero_rock(&flow, open + x);
    return flow;
}

INLINE floats diffuse_vector(const rows *r, size_t x, form f) {
    floats v = load(r->here + x);
    floats east = inflow_vector(r->here, r->open_here, x + 1, v, f),
           west = inflow_vector(r->here, r->open_here, x - 1, v, f);
    floats south = inflow_vector(r->south, r->open_south, x, v, f),
           north = inflow_vector(r->north, r->open_north, x, v, f);
    floats flow = ((east + west) + south) + north;
    if (f.others == CORNERS) {
        flow += (floats)((mask)corners_vector(r->south, r->open_south, x, v, f) & r->has_south) +
                (floats)((mask)corners_vector(r->north, r->open_north, x, v, f) & r->has_north);
    } else if (f.others == HEXAGONAL) {
        flow += (floats)((mask)inflow_vector(r->south, r->open_south, x + r->aside, v, f) & r->has_south) +
                (floats)((mask)inflow_vector(r->north, r->open_north, x + r->aside, v, f) & r->has_north);
    } else if (f.others == OVER_AND_UNDER) {
        flow += inflow_vector(r->over, r->open_over, x, v, f) + inflow_vector(r->under, r->open_under, x, v, f);
    }
    v = (v + flow * r->rate) * r->keep;
    cut(&v);
    if (f.rocky) zero_rock(&v, r->open_here + x);
    return v;
}

INLINE float corners_cell(const rows *r, const float *row, const int8_t *open, uint32_t x, form f) {
    uint32_t right = fmi_axis_next(x, r->width, r->wrap), left = fmi_axis_previous(x, r->width, r->wrap);
    float east = (!r->wrap && right == x) || (f.rocky && !open[right]) ? 0 : row[right] - r->here[x];
    float west = (!r->wrap && left == x) || (f.rocky && !open[left]) ? 0 : row[left] - r->here[x];
    return east + west;
}

INLINE float inflow_cell(const float *row, const int8_t *open, uint32_t x, float v, form f) {
    return f.rocky && !open[x] ? 0 : row[x] - v;
}

INLINE void diffuse_cell(const rows *r, uint32_t x, form f) {
    uint32_t right = fmi_axis_next(x, r->width, r->wrap), left = fmi_axis_previous(x, r->width, r->wrap);
    float v = r->here[x];
    float east = inflow_cell(r->here, r->open_here, right, v, f), west = inflow_cell(r->here, r->open_here, left, v, f);
    float south = inflow_cell(r->south, r->open_south, x, v, f), north = inflow_cell(r->north, r->open_north, x, v, f);
    float flow = ((east + west) + south) + north;
    if (f.others == CORNERS) {
        flow += (r->has_south ? corners_cell(r, r->south, r->open_south, x, f) : 0) +
                (r->has_north ? corners_cell(r, r->north, r->open_north, x, f) : 0);
    } else if (f.others == HEXAGONAL) {
        const uint32_t aside = r->aside > 0 ? right : left;
        const bool inside = r->wrap || aside != x;
        flow += (inside && r->has_south ? inflow_cell(r->south, r->open_south, aside, v, f) : 0) +
                (inside && r->has_north ? inflow_cell(r->north, r->open_north, aside, v, f) : 0);
    } else if (f.others == OVER_AND_UNDER) {
        flow += inflow_cell(r->over, r->open_over, x, v, f) + inflow_cell(r->under, r->open_under, x, v, f);
    }
    v = fmi_field_cut((v + flow * r->rate) * r->keep);
    r->out[x] = f.rocky && !r->open_here[x] ? 0 : v;
}

INLINE void store_vector(const rows *r, size_t x, form f) {
    floats value = diffuse_vector(r, x, f);
    memcpy(r->out + x, &value, sizeof value);
}

/* Needs LANES cells or more. The first and last vectors overlap the aligned ones between them. */
INLINE void diffuse_cached(const rows *r, size_t from, size_t to, form f) {
    store_vector(r, from, f);
    size_t x = from + LANES - (uintptr_t)(r->out + from) / sizeof(float) % LANES;
    for (; x + LANES < to; x += LANES) store_vector(r, x, f);
    store_vector(r, to - LANES, f);
}

/* Needs four lines or more. Only whole lines are streamed: a line written both ways is slower than either. */
INLINE void diffuse_streamed(const rows *r, size_t from, size_t to, form f) {
    size_t x = from + LANES;
    x += -((uintptr_t)(r->out + x) / sizeof(float)) % LINE;
    diffuse_cached(r, from, x, f);
    for (; x + LINE + LANES <= to; x += LINE) {
        for (size_t lane = 0; lane < LINE; lane += LANES) STREAM(r->out + x + lane, diffuse_vector(r, x + lane, f));
    }
    diffuse_cached(r, x, to, f);
}

INLINE void diffuse_row(const rows *r, uint32_t from, uint32_t to, form f, bool stream) {
    if (from == 0) diffuse_cell(r, from++, f);
    if (to == r->width && from < to) diffuse_cell(r, --to, f);
    if (stream && to - from >= 4 * LINE) {
        diffuse_streamed(r, from, to, f);
    } else if (to - from >= LANES) {
        diffuse_cached(r, from, to, f);
    } else {
        for (uint32_t x = from; x < to; x++) diffuse_cell(r, x, f);
    }
}

INLINE void diffuse(const fmi_field *field, size_t begin, size_t end, lattice others, bool stream) {
    const fmi_terrain *terrain = field->terrain;
    size_t width = terrain->width;
    rows r = {.rate = field->rate, .keep = field->keep, .width = terrain->width, .wrap = terrain->wrap};
    const bool solid = others == OVER_AND_UNDER;
    const uint32_t height = terrain->height;
    for (uint32_t y = (uint32_t)(begin / width); y * width < end; y++) {
        const uint32_t z = solid ? y / height : 0, line = y - z * height;
        uint32_t south = z * height + fmi_axis_next(line, height, r.wrap);
        uint32_t north = z * height + fmi_axis_previous(line, height, r.wrap);
        uint32_t over = solid ? fmi_axis_next(z, terrain->depth, r.wrap) * height + line : y;
        uint32_t under = solid ? fmi_axis_previous(z, terrain->depth, r.wrap) * height + line : y;
        size_t start = y * width;
        uint32_t from = (uint32_t)(begin > start ? begin - start : 0);
        uint32_t to = (uint32_t)(end - start < width ? end - start : width);
        r.here = field->values + start;
        r.south = field->values + south * width;
        r.north = field->values + north * width;
        r.over = field->values + over * width;
        r.under = field->values + under * width;
        r.aside = y & 1 ? 1 : -1;
        r.has_south = r.wrap || south != y ? -1 : 0;
        r.has_north = r.wrap || north != y ? -1 : 0;
        r.out = field->next + start;
        if (fmi_terrain_row_has_rock(terrain, y) || fmi_terrain_row_has_rock(terrain, south) ||
            fmi_terrain_row_has_rock(terrain, north) || fmi_terrain_row_has_rock(terrain, over) ||
            fmi_terrain_row_has_rock(terrain, under)) {
            r.open_here = terrain->open + start;
            r.open_south = terrain->open + south * width;
            r.open_north = terrain->open + north * width;
            r.open_over = terrain->open + over * width;
            r.open_under = terrain->open + under * width;
            diffuse_row(&r, from, to, (form){true, others}, stream);
        } else {
            diffuse_row(&r, from, to, (form){false, others}, stream);
        }
    }
    if (stream) FENCE();
}

INLINE void fade(const float *values, float *out, size_t count, float keep) {
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        floats value = load(values + i) * keep;
        cut(&value);
        memcpy(out + i, &value, sizeof value);
    }
    for (; i < count; i++) out[i] = fmi_field_cut(values[i] * keep);
}

TARGET void STENCIL(const fmi_field *field, size_t begin, size_t end, bool stream) {
    if (begin == end) return;
    const size_t parts = field->components;
    if (parts > 1) {
        fade(field->values + parts * begin, field->next + parts * begin, parts * (end - begin), field->keep);
    } else if (field->terrain->hex) {
        diffuse(field, begin, end, HEXAGONAL, stream);
    } else if (field->terrain->depth) {
        diffuse(field, begin, end, OVER_AND_UNDER, stream);
    } else if (field->neighbours == 8) {
        diffuse(field, begin, end, CORNERS, stream);
    } else {
        diffuse(field, begin, end, NO_OTHERS, stream);
    }
}
