/* Work on whole arrays that is the same for every model: scans, sorts, compaction and totals.
 * No kernel here knows its work-group, so the size of a group cannot show in a result. */

enum { CROWD = 24, FAR = 4 * FMN_AHEAD };

kernel void fill(global uint *words, uint first, uint count, uint value) {
    if (get_global_id(0) < count) words[first + get_global_id(0)] = value;
}

/* A scan goes up by adding runs, then down by spreading the sums before each run. */
kernel void add_runs(global const uint *words, global uint *sums, uint count) {
    const size_t run = get_global_id(0), first = run * FMK_SCAN_RUN;
    if (first >= count) return;
    uint sum = 0;
    for (size_t i = first, end = min(first + FMK_SCAN_RUN, (size_t)count); i < end; i++) sum += words[i];
    sums[run] = sum;
}

kernel void spread_runs(global uint *words, global const uint *before, uint count) {
    const size_t run = get_global_id(0), first = run * FMK_SCAN_RUN;
    if (first >= count) return;
    uint sum = count > FMK_SCAN_RUN ? before[run] : 0;
    for (size_t i = first, end = min(first + FMK_SCAN_RUN, (size_t)count); i < end; i++) {
        const uint word = words[i];
        words[i] = sum;
        sum += word;
    }
}

FMN_INLINE uint bucket_of(uint key, uint buckets) { return key < buckets ? key : key % buckets; }

/* A sort orders items by bucket, then by rank, then by number; without `ranks`, by bucket and number. Items take their
 * places in a bucket as they come, and `settle` then orders each bucket, so the order of the atomics never shows. */
kernel void count_keys(global const uint *keys, global uint *places, global uint *starts, global uint *report,
                       uint count, uint buckets) {
    const size_t i = get_global_id(0);
    if (i >= count) return;
    if (FAR && i + FAR < count) FMN_FETCH(starts + keys[i + FAR]);
    const uint key = bucket_of(keys[i], buckets);
    const uint place = places[i] = atomic_inc(starts + key);
    if (place == CROWD) atomic_or(report + FMK_CROWDED, 1);
}

/* Cuts every bucket into as many as it has items. Ranks are spread evenly, so few are then left to share one. */
kernel void split_keys(global uint *keys, global const ulong *ranks, global const uint *starts, uint count,
                       uint buckets, uint ranked) {
    const size_t i = get_global_id(0);
    if (i >= count) return;
    const uint key = bucket_of(keys[i], buckets), first = starts[key];
    const ulong size = starts[key + 1] - first;
    keys[i] = first + (uint)(ranked ? mul_hi(ranks[i], size) : i * size / count);
}

kernel void deal(global const uint *keys, global const uint *places, global const uint *starts, global uint *sorted,
                 uint count, uint buckets) {
    const size_t i = get_global_id(0);
    if (FAR && i + 2 * FAR < count) {
        FMN_FETCH(starts + keys[i + 2 * FAR]);
        FMN_FETCH(sorted + starts[bucket_of(keys[i + FAR], buckets)]);
    }
    if (i < count) sorted[starts[bucket_of(keys[i], buckets)] + places[i]] = (uint)i;
}

FMN_INLINE bool follows(global const ulong *ranks, uint ranked, uint a, uint b) {
    return ranked && ranks[a] != ranks[b] ? ranks[a] > ranks[b] : a > b;
}

kernel void settle(global uint *sorted, global const ulong *ranks, global const uint *starts, uint buckets,
                   uint ranked) {
    const size_t bucket = get_global_id(0);
    if (bucket >= buckets) return;
    const uint first = starts[bucket], end = starts[bucket + 1];
    for (uint i = first + 1; i < end; i++) {
        const uint item = sorted[i];
        uint at = i;
        for (; at > first && follows(ranks, ranked, sorted[at - 1], item); at--) sorted[at] = sorted[at - 1];
        sorted[at] = item;
    }
}

/* As fmi_bin. `rows` is 0 if the bins lie in one plane, and then `zs` may be null. */
kernel void find_bins(global const void *xs, global const void *ys, global const void *zs, global uint *keys,
                      double scale, uint count, uint continuous, uint columns, uint rows) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const uint before = rows ? (uint)(int)(fmn_coordinate(zs, continuous, i) * scale) * rows : 0;
    keys[i] = (before + (uint)(int)(fmn_coordinate(ys, continuous, i) * scale)) * columns +
              (uint)(int)(fmn_coordinate(xs, continuous, i) * scale);
}

FMN_INLINE void gather_array(global const void *from, global void *to, size_t from_row, size_t to_row, uint size) {
    const uint words = size % 4 ? 0 : size / 4;
    for (uint i = 0; i < words; i++)
        ((global uint *)to)[to_row * words + i] = ((global const uint *)from)[from_row * words + i];
    for (uint i = 4 * words; i < size; i++)
        ((global uchar *)to)[to_row * size + i] = ((global const uchar *)from)[from_row * size + i];
}

kernel void gather(global const void *from, global void *to, global const uint *rows, uint count, uint size) {
    const size_t i = get_global_id(0);
    if (i >= count) return;
    if (FAR && i + FAR < count) FMN_FETCH((global const uchar *)from + (size_t)rows[i + FAR] * size);
    switch (size) {
    case 1: ((global uchar *)to)[i] = ((global const uchar *)from)[rows[i]]; break;
    case 2: ((global ushort *)to)[i] = ((global const ushort *)from)[rows[i]]; break;
    case 4: ((global uint *)to)[i] = ((global const uint *)from)[rows[i]]; break;
    case 8: ((global ulong *)to)[i] = ((global const ulong *)from)[rows[i]]; break;
    default: gather_array(from, to, rows[i], i, size);
    }
}

/* Marks the living, or the free cells: the rows whose lowest bit is clear. One more word follows, for the scan's sum.
 */
kernel void mark_clear(global const uchar *bytes, global uint *marks, uint count) {
    const size_t i = get_global_id(0);
    if (i <= count) marks[i] = i < count && !(bytes[i] & 1);
}

kernel void list_marked(global const uint *before, global uint *rows, uint count) {
    const size_t i = get_global_id(0);
    if (i < count && before[i] != before[i + 1]) rows[before[i]] = (uint)i;
}

kernel void age_refusals(global uchar *flags, uint count) {
    const size_t i = get_global_id(0);
    if (i < count) flags[i] = flags[i] & FMI_REFUSED_NOW ? FMI_REFUSED : 0;
}

/* A source's tally is the number of its actions, above a bit for each stage that they need. */
kernel void add_tallies(global const uint *tallies, global uint *report, uint count) {
    const size_t first = get_global_id(0) * FMK_TALLY_RUN;
    uint emitted = 0, stages = 0;
    for (size_t i = first, end = min(first + FMK_TALLY_RUN, (size_t)count); i < end; i++) {
        emitted += tallies[i] >> 8;
        stages |= tallies[i];
    }
    if (!emitted) return;
    atomic_add(report + FMK_EMITTED, emitted);
    atomic_or(report + FMK_STAGES_DUE, stages & 255);
}

/* The sum of each run of rows, in order, or the count of a value in it. */
kernel void total_runs(global const void *values, global double *totals, double wanted, uint count, uint run, uint type,
                       uint sum) {
    const size_t first = get_global_id(0) * run;
    if (first >= count) return;
    double total = 0;
    for (uint i = (uint)first, end = (uint)min(first + run, (size_t)count); i < end; i++) {
        const double value = fmn_load(values, type, i);
        total += sum ? value : value == wanted;
    }
    totals[get_global_id(0)] = total;
}
