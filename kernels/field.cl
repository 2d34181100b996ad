/* Channels and rally fields. Each kernel gives the same bits as its counterpart in src/field.
 * The host defines CUTOFF_BITS and TOTAL_RUN. Launches are rounded up to whole groups, so kernels check bounds. */

float cut(float value) { return fabs(value) < as_float(CUTOFF_BITS) ? 0.0f : value; }

uint axis_next(uint at, uint size, uint wrap) { return at + 1 < size ? at + 1 : wrap ? 0 : at; }

uint axis_previous(uint at, uint size, uint wrap) { return at > 0 ? at - 1 : wrap ? size - 1 : at; }

float flow_from(global const float *values, global const char *open, uint has_rock, uint cell, float v) {
    return has_rock && !open[cell] ? 0.0f : values[cell] - v;
}

kernel void diffuse(global const float *values, global float *next, global const char *open, uint has_rock, uint width,
                    uint height, uint wrap, float rate, float keep) {
    uint x = get_global_id(0), y = get_global_id(1);
    if (x >= width) return;
    uint cell = y * width + x;
    float v = values[cell];
    float east = flow_from(values, open, has_rock, y * width + axis_next(x, width, wrap), v);
    float west = flow_from(values, open, has_rock, y * width + axis_previous(x, width, wrap), v);
    float south = flow_from(values, open, has_rock, axis_next(y, height, wrap) * width + x, v);
    float north = flow_from(values, open, has_rock, axis_previous(y, height, wrap) * width + x, v);
    v = cut((v + (((east + west) + south) + north) * rate) * keep);
    next[cell] = has_rock && !open[cell] ? 0.0f : v;
}

kernel void fade(global float *values, uint length, float keep) {
    size_t i = get_global_id(0);
    if (i < length) values[i] = cut(values[i] * keep);
}

/* As fmi_share in src/gpu/share_queue.h. */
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
