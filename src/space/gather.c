/* Lists the points within reach of a point, in the order of the index. */
#include "space/index.h"
#include "space/square_lanes.h"

typedef struct scan {
    fmi_search search;
    double limit;
    fmi_space space;
    fmi_runs across, down;
    const fmi_index *index;
    fmi_entries out;
    uint64_t *visits;
} scan;

FMI_INLINE uint32_t consider(const scan *s, fmi_metric metric, bool wrap, double x, double y, uint32_t slot,
                             uint32_t count) {
    fmi_point to = {x - s->search.x, y - s->search.y};
    if (wrap) to = fmi_offset(s->space, to.x, to.y);
    s->out.x[count] = to.x;
    s->out.y[count] = to.y;
    s->out.slot[count] = slot;
    return count + ((fmi_gauge(metric, to.x, to.y) <= s->limit) & (slot != s->search.skip));
}

typedef uint32_t scanner(const scan *s, fmi_metric metric, bool wrap, uint32_t begin, uint32_t end, uint32_t count);

FMI_INLINE uint32_t scan_entries(const scan *s, fmi_metric metric, bool wrap, uint32_t begin, uint32_t end,
                                 uint32_t count) {
    const fmi_entries in = s->index->entries;
    for (uint32_t i = begin; i < end; i++) count = consider(s, metric, wrap, in.x[i], in.y[i], in.slot[i], count);
    return count;
}

FMI_INLINE uint32_t scan_rows(const scan *s, scanner *scan_run, fmi_metric metric, bool wrap) {
    uint32_t count = 0, visits = 0;
    for (int32_t down = 0; down < s->down.count; down++) {
        for (int32_t row = s->down.first[down]; row <= s->down.last[down]; row++) {
            const uint32_t *start = s->index->start + row * s->index->columns;
            uint32_t begin = start[s->across.first[0]], end = start[s->across.last[0] + 1];
            visits += end - begin;
            count = scan_run(s, metric, wrap, begin, end, count);
            if (!wrap || s->across.count == 1) continue;
            begin = start[s->across.first[1]];
            end = start[s->across.last[1] + 1];
            visits += end - begin;
            count = scan_run(s, metric, wrap, begin, end, count);
        }
    }
    *s->visits += visits;
    return count;
}

/* Makes a loop for each metric, with and without wrapping. */
FMI_INLINE uint32_t scan_specialised(const scan *shared, scanner *scan_run) {
    const scan s = *shared; /* a copy, which writing the results cannot change */
    const bool wrap = s.across.crosses || s.down.crosses;
    switch (s.search.metric) {
    case FMI_EUCLID:
        return wrap ? scan_rows(&s, scan_run, FMI_EUCLID, true) : scan_rows(&s, scan_run, FMI_EUCLID, false);
    case FMI_CHEBYSHEV:
        return wrap ? scan_rows(&s, scan_run, FMI_CHEBYSHEV, true) : scan_rows(&s, scan_run, FMI_CHEBYSHEV, false);
    default: return scan_rows(&s, scan_run, FMI_MANHATTAN, wrap);
    }
}

static uint32_t scan_portable(const scan *s) { return scan_specialised(s, scan_entries); }

#ifdef __x86_64__
/* Considers the four entries from `i` on, as far as `end`. */
AVX2 FMI_INLINE uint32_t consider4(const scan *s, fmi_entries in, fmi_metric metric, bool wrap, uint32_t i,
                                   uint32_t end, uint32_t count) {
    __m256d dx = _mm256_loadu_pd(in.x + i) - s->search.x, dy = _mm256_loadu_pd(in.y + i) - s->search.y;
    if (wrap) fmi_offset4(s->space, &dx, &dy);
    __m128i slots = _mm_loadu_si128((const __m128i *)(in.slot + i));
    __m128i inside = _mm_cmpgt_epi32(_mm_set1_epi32((int32_t)(end - i)), _mm_setr_epi32(0, 1, 2, 3));
    __m128i others = _mm_andnot_si128(_mm_cmpeq_epi32(slots, _mm_set1_epi32((int32_t)s->search.skip)), inside);
    uint32_t lanes =
        _mm256_movemask_pd(_mm256_cmp_pd(fmi_gauge4(metric, dx, dy), _mm256_set1_pd(s->limit), _CMP_LE_OQ)) &
        _mm_movemask_ps(_mm_castsi128_ps(others));

    __m256i wide = _mm256_load_si256((const __m256i *)WIDE_LANES + lanes);
    __m128i narrow = _mm_load_si128((const __m128i *)NARROW_LANES + lanes);
    _mm256_storeu_ps((float *)(s->out.x + count), _mm256_permutevar8x32_ps(_mm256_castpd_ps(dx), wide));
    _mm256_storeu_ps((float *)(s->out.y + count), _mm256_permutevar8x32_ps(_mm256_castpd_ps(dy), wide));
    _mm_storeu_ps((float *)(s->out.slot + count), _mm_permutevar_ps(_mm_castsi128_ps(slots), narrow));
    return count + __builtin_popcount(lanes);
}

AVX2 FMI_INLINE uint32_t scan_entries4(const scan *s, fmi_metric metric, bool wrap, uint32_t begin, uint32_t end,
                                       uint32_t count) {
    const fmi_entries in = s->index->entries;
    for (uint32_t i = begin; i < end; i += 4) count = consider4(s, in, metric, wrap, i, end, count);
    return count;
}

AVX2 static uint32_t scan_avx2(const scan *s) { return scan_specialised(s, scan_entries4); }
#endif

static uint32_t scan_strays(const scan *s, uint32_t count) {
    for (int32_t down = 0; down < s->down.count; down++) {
        for (int32_t row = s->down.first[down]; row <= s->down.last[down]; row++) {
            const uint32_t *heads = s->index->stray_head + row * s->index->columns;
            for (int32_t across = 0; across < s->across.count; across++) {
                for (int32_t bin = s->across.first[across]; bin <= s->across.last[across]; bin++) {
                    for (uint32_t at = heads[bin]; at; at = s->index->stray_next[at - 1]) {
                        const fmi_point stray = fmi_point_of(s->index->points, at - 1);
                        count = consider(s, s->search.metric, true, stray.x, stray.y, at - 1, count);
                        ++*s->visits;
                    }
                }
            }
        }
    }
    return count;
}

uint32_t fmi_index_gather_cell(const fmi_index *index, int32_t x, int32_t y, uint32_t skip, const fmi_entries *found,
                               uint64_t *visits) {
    const fmi_entries in = index->entries, out = *found;
    const uint8_t *flags = index->points.flags;
    const uint32_t bin = fmi_grid_bin(index, x, y);
    uint32_t count = 0;
    *visits += index->start[bin + 1] - index->start[bin];
    for (uint32_t i = index->start[bin], end = index->start[bin + 1]; i < end; i++) {
        const uint32_t slot = out.slot[count] = in.slot[i];
        out.x[count] = out.y[count] = 0;
        count += (slot != skip) & !(flags[slot] & FMI_DEAD) & (in.x[i] == x) & (in.y[i] == y);
    }
    const int32_t *xs = index->points.x, *ys = index->points.y;
    for (uint32_t link = index->strays ? index->stray_head[bin] : 0; link; link = index->stray_next[link - 1]) {
        const uint32_t slot = out.slot[count] = link - 1;
        out.x[count] = out.y[count] = 0;
        count += (slot != skip) & !(flags[slot] & FMI_DEAD) & (xs[slot] == x) & (ys[slot] == y);
        ++*visits;
    }
    return count;
}

bool fmi_gather_exceeds(const fmi_index *index, const fmi_search *search, uint32_t most) {
    const double reach = search->whole ? __builtin_floor(search->radius) : fmi_reach_of(index, search);
    const fmi_reach bins = fmi_bins_in_reach(index, search->x, search->y, reach);
    const fmi_runs across = bins.across, down = bins.down;
    uint32_t visits = 0;
    for (int32_t i = 0; i < down.count * across.count; i++) {
        const int32_t rows = i / across.count, run = i % across.count;
        for (int32_t row = down.first[rows]; row <= down.last[rows]; row++) {
            const int32_t base = row * index->columns;
            visits = fmi_add_visits(index, base + across.first[run], base + across.last[run], visits + 1, most);
            if (visits > most) return true;
        }
    }
    return false;
}

static __attribute__((noinline)) uint32_t gather_anywhere(const fmi_index *index, const fmi_search *search,
                                                          const fmi_entries *out, uint64_t *visits, bool avx2) {
    const fmi_reach bins = fmi_bins_in_reach(index, search->x, search->y, fmi_reach_of(index, search));
    const scan s = {
        *search, fmi_gauge(search->metric, search->radius, 0), index->space, bins.across, bins.down, index, *out,
        visits};
#ifdef __x86_64__
    const uint32_t count = avx2 ? scan_avx2(&s) : scan_portable(&s);
#else
    (void)avx2;
    const uint32_t count = scan_portable(&s);
#endif
    return index->strays ? scan_strays(&s, count) : count;
}

#ifdef __x86_64__
/* The usual search: a short one, away from the edges. Its time goes on loops whose length the processor cannot guess,
 * so it has just one of those. It lists the blocks of four entries in as many rows as any such search could reach, and
 * then goes through the blocks. */
AVX2 FMI_INLINE uint32_t gather_nearby(const fmi_index *index, const fmi_search *search, fmi_metric metric,
                                       const fmi_entries *out, uint64_t *visits) {
    enum { MOST_ROWS = 12, MOST_IN_ROW = 32 };
    const double reach = fmi_reach_of(index, search);
    fmi_bin_box box;
    if (FMI_UNLIKELY(!(reach * index->scale < (MOST_ROWS - 1) / 2.0) ||
                     !fmi_box_inside(index, search->x, search->y, reach, &box))) {
        return gather_anywhere(index, search, out, visits, true);
    }
    const int32_t usual = (int32_t)(2 * reach * index->scale) + 2, reached = box.bottom - box.top + 1;
    const int32_t rows = usual > reached ? usual : reached;
    const uint32_t *start = index->start + box.top * index->columns;
    uint32_t firsts[(MOST_ROWS + 1) * MOST_IN_ROW / 4], ends[sizeof firsts / sizeof *firsts], blocks = 0, visited = 0;
    for (int32_t row = 0; row < rows; row++) {
        const uint32_t begin = start[box.left], size = (start[box.right + 1] - begin) & -(uint32_t)(row < reached);
        if (FMI_UNLIKELY(size > MOST_IN_ROW)) return gather_anywhere(index, search, out, visits, true);
        const __m256i first = _mm256_set1_epi32((int32_t)begin), steps = _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28);
        _mm256_storeu_si256((__m256i *)(firsts + blocks), _mm256_add_epi32(first, steps));
        _mm256_storeu_si256((__m256i *)(ends + blocks), _mm256_set1_epi32((int32_t)(begin + size)));
        blocks += (size + 3) / 4;
        visited += size;
        start += index->columns & -(int32_t)(row + 1 < reached);
    }
    *visits += visited;
    const scan s = {.search = *search, .limit = fmi_gauge(metric, search->radius, 0), .out = *out};
    const fmi_entries in = index->entries;
    uint32_t count = 0;
    for (uint32_t i = 0; i < blocks; i++) count = consider4(&s, in, metric, false, firsts[i], ends[i], count);
    return count;
}

AVX2 static uint32_t gather_avx2(const fmi_index *index, const fmi_search *search, const fmi_entries *out,
                                 uint64_t *visits) {
    switch (search->metric) {
    case FMI_EUCLID: return gather_nearby(index, search, FMI_EUCLID, out, visits);
    case FMI_CHEBYSHEV: return gather_nearby(index, search, FMI_CHEBYSHEV, out, visits);
    default: return gather_nearby(index, search, FMI_MANHATTAN, out, visits);
    }
}
#endif

/* Those in the square, less its corners. */
static __attribute__((noinline)) uint32_t gather_hexagon(const fmi_index *index, const fmi_search *search,
                                                         const fmi_entries *out, uint64_t *visits, bool avx2) {
    fmi_search square = *search;
    square.metric = FMI_CHEBYSHEV;
    const uint32_t count = fmi_index_gather(index, &square, out, visits, avx2);
    const fmi_entries found = *out;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const int32_t dy = (int32_t)found.y[i], dx = fmi_hex_way(index->space, search->metric, (int32_t)found.x[i], dy);
        found.x[i] = dx;
        kept = fmi_keep(found, i, kept, (double)fmi_hex_steps(search->metric, dx, dy) <= search->radius);
    }
    return kept;
}

uint32_t fmi_index_gather(const fmi_index *index, const fmi_search *search, const fmi_entries *out, uint64_t *visits,
                          bool avx2) {
    if (FMI_UNLIKELY(fmi_is_hex(search->metric))) return gather_hexagon(index, search, out, visits, avx2);
#ifdef __x86_64__
    if (avx2 && !index->strays) return gather_avx2(index, search, out, visits);
#endif
    return gather_anywhere(index, search, out, visits, avx2);
}
