/* Channels and rally fields. Each kernel gives the same bits as its counterpart in src/field.
 * The host defines CUTOFF_BITS, TOTAL_RUN and SPAN. Launches are rounded up to whole groups, so kernels check bounds.
 */

#define INLINE static inline __attribute__((always_inline))

float cut(float value) { return fabs(value) < as_float(CUTOFF_BITS) ? 0.0f : value; }

uint axis_next(uint at, uint size, uint wrap) { return at + 1 < size ? at + 1 : wrap ? 0 : at; }

uint axis_previous(uint at, uint size, uint wrap) { return at > 0 ? at - 1 : wrap ? size - 1 : at; }

float flow_from(global const float *values, global const char *open, uint has_rock, uint cell, float v) {
    return has_rock && !open[cell] ? 0.0f : values[cell] - v;
}

/* What flows in from the two corners in a row above or below. */
float from_corners(global const float *values, global const char *open, uint has_rock, uint x, uint row, uint width,
                   uint wrap, float v) {
    uint right = axis_next(x, width, wrap), left = axis_previous(x, width, wrap);
    float east = wrap || right != x ? flow_from(values, open, has_rock, row + right, v) : 0.0f;
    float west = wrap || left != x ? flow_from(values, open, has_rock, row + left, v) : 0.0f;
    return east + west;
}

/* The neighbours that a cell has besides the four in its row and its column. */
enum { NO_OTHERS, CORNERS, HEXAGONAL, OVER_AND_UNDER };

/* Where a row and its neighbours begin. At a wall the row stands in for the missing one. */
typedef struct rows {
    uint row, below, above, over, under;
    bool odd;
} rows;

INLINE float diffused(global const float *values, global const char *open, uint has_rock, uint x, rows r, uint width,
                      uint wrap, float rate, float keep, int others) {
    const uint row = r.row, below = r.below, above = r.above;
    float v = values[row + x];
    float east = flow_from(values, open, has_rock, row + axis_next(x, width, wrap), v);
    float west = flow_from(values, open, has_rock, row + axis_previous(x, width, wrap), v);
    float south = flow_from(values, open, has_rock, below + x, v);
    float north = flow_from(values, open, has_rock, above + x, v);
    float flow = ((east + west) + south) + north;
    if (others == CORNERS) {
        flow += (wrap || below != row ? from_corners(values, open, has_rock, x, below, width, wrap, v) : 0.0f) +
                (wrap || above != row ? from_corners(values, open, has_rock, x, above, width, wrap, v) : 0.0f);
    } else if (others == HEXAGONAL) {
        const uint aside = r.odd ? axis_next(x, width, wrap) : axis_previous(x, width, wrap);
        flow += (wrap || (aside != x && below != row) ? flow_from(values, open, has_rock, below + aside, v) : 0.0f) +
                (wrap || (aside != x && above != row) ? flow_from(values, open, has_rock, above + aside, v) : 0.0f);
    } else if (others == OVER_AND_UNDER) {
        flow += flow_from(values, open, has_rock, r.over + x, v) + flow_from(values, open, has_rock, r.under + x, v);
    }
    v = cut((v + flow * rate) * keep);
    return has_rock && !open[row + x] ? 0.0f : v;
}

/* `open` is -1 or 0, so it is a mask once it is widened. */
float8 if_open(float8 flow, global const char *open, uint has_rock, uint cell) {
    return has_rock ? as_float8(as_int8(flow) & convert_int8(vload8(0, open + cell))) : flow;
}

float8 flows_from(global const float *values, global const char *open, uint has_rock, uint cell, float8 v) {
    return if_open(vload8(0, values + cell) - v, open, has_rock, cell);
}

float8 from_either_side(global const float *values, global const char *open, uint has_rock, uint cell, float8 v) {
    return flows_from(values, open, has_rock, cell + 1, v) + flows_from(values, open, has_rock, cell - 1, v);
}

/* A work-item takes SPAN cells of a row: one on a GPU, so that its neighbours read the next words, and many on a
 * processor, which does eight at a time where all have a neighbour on each side. */
INLINE void diffuse_span(global const float *values, global float *next, global const char *open, uint has_rock,
                         uint width, uint height, uint depth, uint wrap, float rate, float keep, int others) {
    const uint z = others == OVER_AND_UNDER ? get_global_id(1) / height : 0, y = get_global_id(1) - z * height;
    const uint row = (z * height + y) * width, below = (z * height + axis_next(y, height, wrap)) * width;
    const uint above = (z * height + axis_previous(y, height, wrap)) * width;
    const rows r = {row,
                    below,
                    above,
                    (axis_next(z, depth, wrap) * height + y) * width,
                    (axis_previous(z, depth, wrap) * height + y) * width,
                    y & 1};
    for (uint x = get_global_id(0) * SPAN, end = min(x + SPAN, width); x < end;) {
        if (SPAN < 8 || x == 0 || x + 8 > end || x + 8 >= width) {
            next[row + x] = diffused(values, open, has_rock, x, r, width, wrap, rate, keep, others);
            x++;
            continue;
        }
        float8 v = vload8(0, values + row + x);
        float8 south = flows_from(values, open, has_rock, below + x, v);
        float8 north = flows_from(values, open, has_rock, above + x, v);
        float8 flow = (from_either_side(values, open, has_rock, row + x, v) + south) + north;
        if (others == CORNERS) {
            flow += (wrap || below != row ? from_either_side(values, open, has_rock, below + x, v) : (float8)0) +
                    (wrap || above != row ? from_either_side(values, open, has_rock, above + x, v) : (float8)0);
        } else if (others == HEXAGONAL) {
            const uint aside = r.odd ? x + 1 : x - 1;
            flow += (wrap || below != row ? flows_from(values, open, has_rock, below + aside, v) : (float8)0) +
                    (wrap || above != row ? flows_from(values, open, has_rock, above + aside, v) : (float8)0);
        } else if (others == OVER_AND_UNDER) {
            flow +=
                flows_from(values, open, has_rock, r.over + x, v) + flows_from(values, open, has_rock, r.under + x, v);
        }
        v = (v + flow * rate) * keep;
        v = select(v, (float8)0, fabs(v) < as_float(CUTOFF_BITS));
        vstore8(if_open(v, open, has_rock, row + x), 0, next + row + x);
        x += 8;
    }
}

#define DIFFUSION(name, others)                                                                                        \
    kernel void name(global const float *values, global float *next, global const char *open, uint has_rock,           \
                     uint width, uint height, uint depth, uint wrap, float rate, float keep) {                         \
        diffuse_span(values, next, open, has_rock, width, height, depth, wrap, rate, keep, others);                    \
    }

DIFFUSION(diffuse, NO_OTHERS)
DIFFUSION(diffuse8, CORNERS)
DIFFUSION(diffuse_hexagons, HEXAGONAL)
DIFFUSION(diffuse_cubes, OVER_AND_UNDER)

kernel void fade(global float *values, uint length, float keep) {
    size_t i = get_global_id(0);
    if (i < length) values[i] = cut(values[i] * keep);
}

/* As fmi_share in src/backend/opencl/share_queue.h. */
typedef struct share {
    uint index;
    float amount;
    ushort first, next;
} share;

/* One work-item follows each chain, so the shares of a cell are added in the order they were made. */
kernel void deposit(global float *values, global const share *shares, uint count) {
    uint at = get_global_id(0);
    if (at >= count || !shares[at].first) return;
    uint index = shares[at].index;
    float v = values[index];
    do {
        v = cut(v + shares[at].amount);
        at = shares[at].next;
    } while (at != 0);
    values[index] = v;
}

#ifdef HAS_DOUBLES
kernel void sum_runs(global const float *values, global double *sums, uint cells, uint components, uint runs) {
    uint run = get_global_id(0), component = get_global_id(1);
    if (run >= runs) return;
    uint first = run * TOTAL_RUN;
    uint past = first + min(cells - first, (uint)TOTAL_RUN);
    double sum = 0;
    for (uint cell = first; cell < past; cell++) sum += values[cell * components + component];
    sums[run * components + component] = sum;
}
#endif
