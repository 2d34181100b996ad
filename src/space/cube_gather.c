/* Lists the points within reach of a point in a space with a depth, in the order of the index. */
#include "space/index.h"
#include "space/square_lanes.h"

typedef struct scan {
    fmi_search search;
    double limit;
    fmi_space space;
    fmi_runs across, down, through;
    int32_t columns, rows;
    const fmi_index *index;
    fmi_entries in, out;
} scan;

/* Heads a loop over each row of bins in reach, and declares `base`, the number of the row's first bin. */
#define EACH_ROW(s)                                                                                                    \
    for (int32_t planes = 0; planes < (s)->through.count; planes++)                                                    \
        for (int32_t plane = (s)->through.first[planes]; plane <= (s)->through.last[planes]; plane++)                  \
            for (int32_t rows = 0; rows < (s)->down.count; rows++)                                                     \
                for (int32_t row = (s)->down.first[rows], base = (plane * (s)->rows + row) * (s)->columns;             \
                     row <= (s)->down.last[rows]; row++, base += (s)->columns)

FMI_INLINE scan scan_of(const fmi_index *index, const fmi_search *search, fmi_entries out) {
    const double reach = search->whole ? __builtin_floor(search->radius) : fmi_reach_of(index, search);
    const fmi_reach bins = fmi_bins_in_reach(index, search->x, search->y, reach);
    return (scan){*search,
                  fmi_gauge(search->metric, search->radius, 0),
                  index->space,
                  bins.across,
                  bins.down,
                  fmi_planes_in_reach(index, search->z, reach),
                  index->columns,
                  index->rows,
                  index,
                  index->entries,
                  out};
}

FMI_INLINE uint32_t consider(const scan *s, fmi_metric metric, bool wrap, fmi_cube_point at, uint32_t slot,
                             uint32_t count) {
    fmi_cube_point to = {at.x - s->search.x, at.y - s->search.y, at.z - s->search.z};
    if (wrap) to = fmi_cube_offset(s->space, to.x, to.y, to.z);
    s->out.x[count] = to.x;
    s->out.y[count] = to.y;
    s->out.z[count] = to.z;
    s->out.slot[count] = slot;
    return count + ((fmi_cube_gauge(metric, to.x, to.y, to.z) <= s->limit) & (slot != s->search.skip));
}

typedef uint32_t scanner(const scan *s, fmi_metric metric, bool wrap, uint32_t begin, uint32_t end, uint32_t count);

FMI_INLINE uint32_t scan_entries(const scan *s, fmi_metric metric, bool wrap, uint32_t begin, uint32_t end,
                                 uint32_t count) {
    for (uint32_t i = begin; i < end; i++) {
        count = consider(s, metric, wrap, (fmi_cube_point){s->in.x[i], s->in.y[i], s->in.z[i]}, s->in.slot[i], count);
    }
    return count;
}

/* A row counts as a visit, since a long reach passes a great many that are empty. */
FMI_INLINE uint32_t scan_rows(const scan *s, scanner *scan_run, fmi_metric metric, bool wrap, uint64_t *visits) {
    const uint32_t *start = s->index->start;
    uint32_t count = 0;
    uint64_t visited = 0;
    EACH_ROW(s) {
        for (int32_t run = 0; run < (wrap ? s->across.count : 1); run++) {
            const uint32_t begin = start[base + s->across.first[run]], end = start[base + s->across.last[run] + 1];
            visited += end - begin + 1;
            count = scan_run(s, metric, wrap, begin, end, count);
        }
    }
    *visits += visited;
    return count;
}

/* Makes a loop for each metric, with and without wrapping. */
FMI_INLINE uint32_t scan_specialised(const scan *shared, scanner *scan_run, uint64_t *visits) {
    const scan s = *shared; /* a copy, which writing the results cannot change */
    const bool wrap = s.across.crosses || s.down.crosses || s.through.crosses;
    switch (s.search.metric) {
    case FMI_EUCLID:
        return wrap ? scan_rows(&s, scan_run, FMI_EUCLID, true, visits)
                    : scan_rows(&s, scan_run, FMI_EUCLID, false, visits);
    case FMI_CHEBYSHEV:
        return wrap ? scan_rows(&s, scan_run, FMI_CHEBYSHEV, true, visits)
                    : scan_rows(&s, scan_run, FMI_CHEBYSHEV, false, visits);
    default: return scan_rows(&s, scan_run, FMI_MANHATTAN, wrap, visits);
    }
}

static uint32_t scan_portable(const scan *s, uint64_t *visits) { return scan_specialised(s, scan_entries, visits); }

#ifdef __x86_64__
AVX2 FMI_INLINE void put4(double *to, __m256d values, __m256i lanes) {
    _mm256_storeu_ps((float *)to, _mm256_permutevar8x32_ps(_mm256_castpd_ps(values), lanes));
}

AVX2 FMI_INLINE uint32_t scan_entries4(const scan *s, fmi_metric metric, bool wrap, uint32_t begin, uint32_t end,
                                       uint32_t count) {
    for (uint32_t i = begin; i < end; i += 4) {
        __m256d dx = _mm256_loadu_pd(s->in.x + i) - s->search.x, dy = _mm256_loadu_pd(s->in.y + i) - s->search.y,
                dz = _mm256_loadu_pd(s->in.z + i) - s->search.z;
        if (wrap) {
            fmi_offset4(s->space, &dx, &dy);
            dz = fmi_short_way4(dz, s->space.depth);
        }
        const __m256d flat = fmi_gauge4(metric, dx, dy);
        __m256d gauge = flat + dz * dz;
        if (metric != FMI_EUCLID) gauge = fmi_gauge4(metric, flat, dz);
        const __m128i slots = _mm_loadu_si128((const __m128i *)(s->in.slot + i));
        const __m128i inside = _mm_cmpgt_epi32(_mm_set1_epi32((int32_t)(end - i)), _mm_setr_epi32(0, 1, 2, 3));
        const __m128i others =
            _mm_andnot_si128(_mm_cmpeq_epi32(slots, _mm_set1_epi32((int32_t)s->search.skip)), inside);
        const uint32_t lanes = _mm256_movemask_pd(_mm256_cmp_pd(gauge, _mm256_set1_pd(s->limit), _CMP_LE_OQ)) &
                               _mm_movemask_ps(_mm_castsi128_ps(others));
        const __m256i wide = _mm256_load_si256((const __m256i *)WIDE_LANES + lanes);
        put4(s->out.x + count, dx, wide);
        put4(s->out.y + count, dy, wide);
        put4(s->out.z + count, dz, wide);
        const __m128i narrow = _mm_load_si128((const __m128i *)NARROW_LANES + lanes);
        _mm_storeu_ps((float *)(s->out.slot + count), _mm_permutevar_ps(_mm_castsi128_ps(slots), narrow));
        count += __builtin_popcount(lanes);
    }
    return count;
}

AVX2 static uint32_t scan_avx2(const scan *s, uint64_t *visits) { return scan_specialised(s, scan_entries4, visits); }
#endif

static uint32_t scan_strays(const scan *s, uint32_t count, uint64_t *visits) {
    const fmi_index *index = s->index;
    EACH_ROW(s) {
        for (int32_t run = 0; run < s->across.count; run++) {
            *visits += (uint32_t)(s->across.last[run] - s->across.first[run]) / 2;
            for (int32_t bin = base + s->across.first[run]; bin <= base + s->across.last[run]; bin++) {
                for (uint32_t at = index->stray_head[bin]; at; at = index->stray_next[at - 1]) {
                    const fmi_point flat = fmi_point_of(index->points, at - 1);
                    const fmi_cube_point stray = {flat.x, flat.y, fmi_z_of(index->points, at - 1)};
                    count = consider(s, s->search.metric, true, stray, at - 1, count);
                    ++*visits;
                }
            }
        }
    }
    return count;
}

uint32_t fmi_cube_gather(const fmi_index *index, const fmi_search *search, const fmi_entries *out, uint64_t *visits,
                         bool avx2) {
    const scan s = scan_of(index, search, *out);
#ifdef __x86_64__
    const uint32_t count = avx2 ? scan_avx2(&s, visits) : scan_portable(&s, visits);
#else
    (void)avx2;
    const uint32_t count = scan_portable(&s, visits);
#endif
    return index->strays ? scan_strays(&s, count, visits) : count;
}

uint32_t fmi_cube_gather_cell(const fmi_index *index, int32_t x, int32_t y, int32_t z, uint32_t skip,
                              const fmi_entries *found, uint64_t *visits) {
    const fmi_entries in = index->entries, out = *found;
    const uint8_t *flags = index->points.flags;
    const uint32_t bin = fmi_cube_grid_bin(index, x, y, z);
    uint32_t count = 0;
    *visits += index->start[bin + 1] - index->start[bin];
    for (uint32_t i = index->start[bin], end = index->start[bin + 1]; i < end; i++) {
        const uint32_t slot = out.slot[count] = in.slot[i];
        out.x[count] = out.y[count] = out.z[count] = 0;
        count += (slot != skip) & !(flags[slot] & FMI_DEAD) & (in.x[i] == x) & (in.y[i] == y) & (in.z[i] == z);
    }
    const int32_t *xs = index->points.x, *ys = index->points.y, *zs = index->points.z;
    for (uint32_t link = index->strays ? index->stray_head[bin] : 0; link; link = index->stray_next[link - 1]) {
        const uint32_t slot = out.slot[count] = link - 1;
        out.x[count] = out.y[count] = out.z[count] = 0;
        count += (slot != skip) & !(flags[slot] & FMI_DEAD) & (xs[slot] == x) & (ys[slot] == y) & (zs[slot] == z);
        ++*visits;
    }
    return count;
}

bool fmi_cube_gather_exceeds(const fmi_index *index, const fmi_search *search, uint32_t most) {
    const scan s = scan_of(index, search, (fmi_entries){0});
    uint32_t visits = 0;
    EACH_ROW(&s) {
        for (int32_t run = 0; run < s.across.count; run++) {
            visits = fmi_add_visits(index, base + s.across.first[run], base + s.across.last[run], visits + 1, most);
            if (visits > most) return true;
        }
    }
    return false;
}
