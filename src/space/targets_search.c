/* Answers queries from targets. A rough length or gauge is one in single precision. */
#include <math.h>

#include "space/square_lanes.h"
#include "space/targets.h"

/* To blocks and rows of bins. More would take longer than a search of a tree. */
enum { MOST_VISITS = 4 * FMI_CROWD };

/* Takes in one block. */
typedef void visitor(void *state, fmi_metric metric, const fmi_block *block);

FMI_INLINE uint32_t visit_bin(const fmi_targets *targets, uint32_t bin, visitor *visit, void *state,
                              fmi_metric metric) {
    const fmi_block *block = &targets->blocks[bin];
    visit(state, metric, block);
    uint32_t visits = 1;
    for (; FMI_UNLIKELY(block->next) && visits <= MOST_VISITS; visits++) {
        visit(state, metric, block = &targets->blocks[block->next]);
    }
    return visits;
}

/* Whether a bin has several blocks, and none of them can hold anyone in reach. */
FMI_INLINE bool is_full_and_far(const fmi_targets *targets, uint32_t bin, const fmi_search *search, fmi_metric metric,
                                double reach) {
    if (!FMI_UNLIKELY(targets->blocks[bin].next) || metric == FMI_CHEBYSHEV || fmi_is_hex(metric)) return false;
    const fmi_bounds box = fmi_tile_bounds(&targets->tiling, bin);
    return fmi_least_gauge(targets->full.space, metric, (fmi_point){search->x, search->y}, &box) >
           fmi_gauge(metric, reach + 2 * targets->slack, 0);
}

/* Visits the bins in reach that hold anyone, or for a `sample` only their own blocks. It stops short, and returns
 * false, in a crowd. */
FMI_INLINE bool sweep(const fmi_targets *targets, const fmi_search *search, double reach, bool sample, visitor *visit,
                      void *state, fmi_metric metric, uint64_t *all_visits) {
    const fmi_space space = targets->full.space;
    const fmi_reach bins =
        fmi_tiles_in_reach(space, &targets->tiling, (fmi_point){search->x, search->y}, reach + 2 * targets->slack);
    uint32_t visits = 0;
    for (int32_t down = 0; down < bins.down.count; down++) {
        for (int32_t row = bins.down.first[down]; row <= bins.down.last[down] && visits <= MOST_VISITS; row++) {
            for (int32_t across = 0; across < bins.across.count; across++) {
                const uint32_t base = (uint32_t)(row * targets->tiling.columns);
                const uint32_t first = base + bins.across.first[across], last = base + bins.across.last[across];
                for (uint32_t word = first / 64; word <= last / 64 && visits <= MOST_VISITS; word++, visits++) {
                    uint64_t bits = targets->filled[word] & UINT64_MAX << (word == first / 64 ? first % 64 : 0) &
                                    UINT64_MAX >> (word == last / 64 ? 63 - last % 64 : 0);
                    for (; bits && visits <= MOST_VISITS; bits &= bits - 1) {
                        const uint32_t bin = 64 * word + __builtin_ctzll(bits);
                        const bool briefly = sample || is_full_and_far(targets, bin, search, metric, reach);
                        if (briefly) visit(state, metric, &targets->blocks[bin]);
                        visits += briefly ? 1 : visit_bin(targets, bin, visit, state, metric);
                    }
                }
            }
        }
    }
    *all_visits += visits;
    return visits <= MOST_VISITS;
}

/* Keeps those of a list of slots who are truly in reach, or the nearest of them, and gives them their offsets. */
FMI_INLINE int32_t confirm(const fmi_targets *targets, const fmi_search *search, fmi_metric metric, bool nearest,
                           fmi_entries out, uint32_t count) {
    if (count > FMI_CROWD) return FM_NONE;
    double limit = fmi_gauge(metric, search->radius, 0);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t slot = out.slot[i];
        const fmi_point at = fmi_point_of(targets->full.points, slot);
        const fmi_point to = fmi_offset_by(targets->full.space, metric, at.x - search->x, at.y - search->y);
        const double gauge = fmi_gauge(metric, to.x, to.y);
        if (nearest) {
            kept &= -(uint32_t)(gauge >= limit);
            limit = gauge < limit ? gauge : limit;
        }
        out.x[kept] = to.x;
        out.y[kept] = to.y;
        out.slot[kept] = slot;
        kept += gauge <= limit;
    }
    return (int32_t)kept;
}

typedef struct plain_list {
    uint32_t *slots, count, skip;
} plain_list;

FMI_INLINE void list_all(void *state, fmi_metric metric, const fmi_block *block) {
    (void)metric;
    plain_list *list = state;
    for (int lane = 0; lane < FMI_BLOCK_LANES && !isnan(block->x[lane]); lane++) {
        list->slots[list->count] = block->slot[lane];
        list->count += block->slot[lane] != list->skip;
    }
}

static int32_t gather_portable(const fmi_targets *targets, const fmi_search *search, bool nearest, fmi_entries out,
                               uint64_t *visits) {
    plain_list list = {out.slot, 0, search->skip};
    if (!sweep(targets, search, search->radius, false, list_all, &list, search->metric, visits)) return FM_NONE;
    return confirm(targets, search, search->metric, nearest, out, list.count);
}

static int32_t nearest_portable(const fmi_targets *targets, const fmi_search *search, fmi_entries out,
                                uint64_t *visits) {
    const double farthest = fmin(search->radius, fmi_diameter(targets->full.space, true));
    fmi_search near = *search;
    for (double reach = fmi_tile_side(&targets->tiling) / 2;; reach *= 2) {
        near.radius = reach < farthest ? reach : search->radius;
        const int32_t count = gather_portable(targets, &near, true, out, visits);
        if (count || reach >= farthest) return count;
    }
}

#ifdef __x86_64__
typedef struct probe {
    fmi_rough_point from;
    __m256i skip;
} probe;

AVX2 FMI_INLINE probe probe_of(const fmi_targets *targets, const fmi_search *search) {
    return (probe){fmi_rough_point_of(targets->full.space, search->x, search->y),
                   _mm256_set1_epi32((int32_t)search->skip)};
}

AVX2 FMI_INLINE __m256i slots_of(const fmi_block *block) { return _mm256_load_si256((const __m256i *)block->slot); }

/* They are NaN for an empty lane and for the one who asks. */
AVX2 FMI_INLINE __m256 gauges_of(const probe *p, fmi_metric metric, const fmi_block *block) {
    return _mm256_or_ps(fmi_rough_gauge8(metric, &p->from, _mm256_load_ps(block->x), _mm256_load_ps(block->y)),
                        _mm256_castsi256_ps(_mm256_cmpeq_epi32(slots_of(block), p->skip)));
}

AVX2 FMI_INLINE __m256 limit_at(const fmi_targets *targets, fmi_metric metric, double length) {
    return _mm256_set1_ps((float)fmi_gauge(metric, length + targets->slack, 0));
}

AVX2 FMI_INLINE uint32_t lanes_within(__m256 gauges, __m256 limit) {
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(gauges, limit, _CMP_LE_OQ));
}

AVX2 FMI_INLINE uint32_t append(uint32_t *list, uint32_t count, __m256i slots, uint32_t lanes) {
    const __m128 halves[2] = {_mm256_castps256_ps128(_mm256_castsi256_ps(slots)),
                              _mm256_extractf128_ps(_mm256_castsi256_ps(slots), 1)};
    for (int half = 0; half < 2; half++, lanes >>= 4) {
        const __m128i order = _mm_load_si128((const __m128i *)NARROW_LANES + (lanes & 15));
        _mm_storeu_ps((float *)(list + count), _mm_permutevar_ps(halves[half], order));
        count += __builtin_popcount(lanes & 15);
    }
    return count;
}

typedef struct rough_list {
    probe probe;
    __m256 limit;
    uint32_t *slots, count;
} rough_list;

AVX2 FMI_INLINE void list_within(void *state, fmi_metric metric, const fmi_block *block) {
    rough_list *list = state;
    const uint32_t lanes = lanes_within(gauges_of(&list->probe, metric, block), list->limit);
    list->count = append(list->slots, list->count, slots_of(block), lanes);
}

/* As `sweep`, for the bins of a corner. It has no loop whose length the processor cannot guess. */
AVX2 FMI_INLINE bool visit_corner(const fmi_targets *targets, const fmi_corner *corner, visitor *visit, void *state,
                                  fmi_metric metric, uint64_t *all_visits) {
    uint32_t visits = 0;
#pragma GCC unroll 4
    for (int i = 0; i < FMI_FEWEST_TILES; i++) visits += visit_bin(targets, corner->tiles[i], visit, state, metric);
    *all_visits += visits;
    return visits <= MOST_VISITS;
}

AVX2 FMI_INLINE bool visit_within(const fmi_targets *targets, const fmi_search *search, double length, visitor *visit,
                                  void *state, fmi_metric metric, uint64_t *visits) {
    const fmi_corner corner = fmi_corner_of(&targets->tiling, (fmi_point){search->x, search->y});
    if (length + 2 * targets->slack <= corner.reach)
        return visit_corner(targets, &corner, visit, state, metric, visits);
    return sweep(targets, search, length, false, visit, state, metric, visits);
}

AVX2 FMI_INLINE int32_t gather_within(const fmi_targets *targets, const fmi_search *search, fmi_metric metric,
                                      double length, bool nearest, fmi_entries out, uint64_t *visits) {
    rough_list list = {probe_of(targets, search), limit_at(targets, metric, length), out.slot, 0};
    if (!visit_within(targets, search, length, list_within, &list, metric, visits)) return FM_NONE;
    return confirm(targets, search, metric, nearest, out, list.count);
}

AVX2 static int32_t gather_avx2(const fmi_targets *targets, const fmi_search *search, double length, bool nearest,
                                const fmi_entries *out, uint64_t *visits) {
    switch (search->metric) {
    case FMI_EUCLID: return gather_within(targets, search, FMI_EUCLID, length, nearest, *out, visits);
    case FMI_CHEBYSHEV: return gather_within(targets, search, FMI_CHEBYSHEV, length, nearest, *out, visits);
    default: return gather_within(targets, search, FMI_MANHATTAN, length, nearest, *out, visits);
    }
}

/* Those who are surely in reach, and those who may be. */
typedef struct rough_count {
    probe probe;
    __m256 inner, outer;
    uint32_t least, most;
} rough_count;

AVX2 FMI_INLINE void count_within(void *state, fmi_metric metric, const fmi_block *block) {
    rough_count *count = state;
    const __m256 gauges = gauges_of(&count->probe, metric, block);
    count->least += __builtin_popcount(lanes_within(gauges, count->inner));
    count->most += __builtin_popcount(lanes_within(gauges, count->outer));
}

AVX2 FMI_INLINE int32_t count_by(const fmi_targets *targets, const fmi_search *search, fmi_metric metric,
                                 const fmi_entries *out, uint64_t *visits) {
    /* Whole lengths keep well clear of a half. */
    const double edge = search->whole ? __builtin_floor(search->radius) + 0.5 : search->radius;
    const double inner = edge - targets->slack;
    rough_count count = {probe_of(targets, search), _mm256_set1_ps(inner > 0 ? (float)fmi_gauge(metric, inner, 0) : -1),
                         limit_at(targets, metric, edge), 0, 0};
    if (!visit_within(targets, search, search->radius, count_within, &count, metric, visits)) return FM_NONE;
    if (count.least == count.most) return (int32_t)count.least;
    return gather_avx2(targets, search, search->radius, false, out, visits);
}

AVX2 static int32_t count_avx2(const fmi_targets *targets, const fmi_search *search, const fmi_entries *out,
                               uint64_t *visits) {
    switch (search->metric) {
    case FMI_EUCLID: return count_by(targets, search, FMI_EUCLID, out, visits);
    case FMI_CHEBYSHEV: return count_by(targets, search, FMI_CHEBYSHEV, out, visits);
    default: return count_by(targets, search, FMI_MANHATTAN, out, visits);
    }
}

/* For each lane, the two least gauges that it has met, and whose the first is. */
typedef struct contest {
    probe probe;
    __m256 least, second, slots;
} contest;

AVX2 FMI_INLINE contest contest_of(probe p) {
    return (contest){p, _mm256_set1_ps(INFINITY), _mm256_set1_ps(INFINITY), _mm256_setzero_ps()};
}

/* These minima and maxima give their second operand if either is NaN. */
AVX2 FMI_INLINE void compete(void *state, fmi_metric metric, const fmi_block *block) {
    contest *c = state;
    const __m256 gauges = gauges_of(&c->probe, metric, block);
    c->slots =
        _mm256_blendv_ps(c->slots, _mm256_castsi256_ps(slots_of(block)), _mm256_cmp_ps(gauges, c->least, _CMP_LT_OQ));
    c->second = _mm256_min_ps(_mm256_max_ps(c->least, gauges), c->second);
    c->least = _mm256_min_ps(gauges, c->least);
}

/* The least gauge so far, in every lane. */
AVX2 FMI_INLINE __m256 best_of(const contest *c) {
    __m256 best = _mm256_min_ps(c->least, _mm256_permute2f128_ps(c->least, c->least, 1));
    best = _mm256_min_ps(best, _mm256_permute_ps(best, _MM_SHUFFLE(1, 0, 3, 2)));
    return _mm256_min_ps(best, _mm256_permute_ps(best, _MM_SHUFFLE(2, 3, 0, 1)));
}

/* The rough length to the nearest so far, or else `most`. */
AVX2 FMI_INLINE double best_length(const contest *c, fmi_metric metric, double most) {
    const float best = _mm256_cvtss_f32(best_of(c));
    const double length = metric == FMI_EUCLID ? sqrtf(best) : best;
    return length < most ? length : most;
}

/* Lists the nearest, given that the contest has met them and that their rough gauges are within `limit`. */
AVX2 FMI_INLINE int32_t list_winners(const fmi_targets *targets, const fmi_search *search, fmi_metric metric,
                                     const contest *c, __m256 limit, double farthest, const fmi_entries *out,
                                     uint64_t *visits) {
    const uint32_t lanes = lanes_within(c->least, limit);
    if (!lanes) return 0;
    if (FMI_UNLIKELY(lanes_within(c->second, limit))) {
        return gather_avx2(targets, search, best_length(c, metric, farthest), true, out, visits);
    }
    if (lanes & (lanes - 1)) {
        return confirm(targets, search, metric, true, *out, append(out->slot, 0, _mm256_castps_si256(c->slots), lanes));
    }
    uint32_t slots[FMI_BLOCK_LANES];
    _mm256_storeu_ps((float *)slots, c->slots);
    *out->slot = slots[__builtin_ctz(lanes)];
    /* A branch, so that what follows need not wait for the test. */
    if (FMI_UNLIKELY(!confirm(targets, search, metric, false, *out, 1))) return 0;
    return 1;
}

/* For when the nearest may lie beyond the corner, and no farther than a rough `length`. */
AVX2 FMI_INLINE int32_t nearest_afar(const fmi_targets *targets, const fmi_search *search, fmi_metric metric,
                                     double length, const fmi_entries *out, uint64_t *visits) {
    /* Where they keep together, a wide sweep may meet very many, so a sample first bounds the length. */
    const uint32_t bins = fmi_tile_count(&targets->tiling);
    double reach = fmi_tile_side(&targets->tiling);
    while (targets->blocks_used > bins + bins / 8 && reach < length) {
        reach = 2 * reach < length ? 2 * reach : length;
        contest c = contest_of(probe_of(targets, search));
        if (!sweep(targets, search, reach, true, compete, &c, metric, visits)) return FM_NONE;
        length = best_length(&c, metric, length);
    }
    for (;;) {
        reach = 2 * reach < length ? 2 * reach : length;
        contest c = contest_of(probe_of(targets, search));
        if (!sweep(targets, search, reach, false, compete, &c, metric, visits)) return FM_NONE;
        length = best_length(&c, metric, length);
        if (length > reach) continue;
        return list_winners(targets, search, metric, &c, limit_at(targets, metric, length), length, out, visits);
    }
}

AVX2 static __attribute__((noinline)) int32_t afar_avx2(const fmi_targets *targets, const fmi_search *search,
                                                        double length, const fmi_entries *out, uint64_t *visits) {
    switch (search->metric) {
    case FMI_EUCLID: return nearest_afar(targets, search, FMI_EUCLID, length, out, visits);
    case FMI_CHEBYSHEV: return nearest_afar(targets, search, FMI_CHEBYSHEV, length, out, visits);
    default: return nearest_afar(targets, search, FMI_MANHATTAN, length, out, visits);
    }
}

AVX2 FMI_INLINE int32_t nearest_by(const fmi_targets *targets, const fmi_search *search, fmi_metric metric,
                                   const fmi_entries *out, uint64_t *visits) {
    const double everywhere = fmi_diameter(targets->full.space, true), slack = targets->slack;
    const double farthest = search->radius < everywhere ? search->radius : everywhere;
    const fmi_corner corner = fmi_corner_of(&targets->tiling, (fmi_point){search->x, search->y});
    contest c = contest_of(probe_of(targets, search));
    if (!visit_corner(targets, &corner, compete, &c, metric, visits)) return FM_NONE;
    const double sure = corner.reach - 2 * slack, most = sure < farthest ? sure : farthest;
    const __m256 best = _mm256_min_ps(best_of(&c), _mm256_set1_ps((float)fmi_gauge(metric, farthest, 0)));
    if (FMI_UNLIKELY(sure <= 0 || _mm256_cvtss_f32(best) > (float)fmi_gauge(metric, sure, 0))) {
        return afar_avx2(targets, search, best_length(&c, metric, farthest), out, visits);
    }
    /* The slack adds no more than this to the gauge of a length up to `most`, so no root need be taken. */
    const float margin = (float)(metric == FMI_EUCLID ? slack * (2 * most + slack) : slack);
    return list_winners(targets, search, metric, &c, best + margin, farthest, out, visits);
}

AVX2 static int32_t nearest_avx2(const fmi_targets *targets, const fmi_search *search, const fmi_entries *out,
                                 uint64_t *visits) {
    switch (search->metric) {
    case FMI_EUCLID: return nearest_by(targets, search, FMI_EUCLID, out, visits);
    case FMI_CHEBYSHEV: return nearest_by(targets, search, FMI_CHEBYSHEV, out, visits);
    default: return nearest_by(targets, search, FMI_MANHATTAN, out, visits);
    }
}
#endif

int32_t fmi_targets_search(const fmi_targets *targets, fmi_question question, const fmi_search *search,
                           const fmi_entries *out, uint64_t *visits, bool avx2) {
    if (FMI_UNLIKELY(out->z)) return fmi_kd_search(&targets->kd, targets->full.space, question, search, *out, visits);
    if (!targets->count) return 0;
#ifdef __x86_64__
    avx2 &= !fmi_is_hex(search->metric); /* a rough gauge knows no hexagons */
    if (avx2 && question == FMI_NEAREST) return nearest_avx2(targets, search, out, visits);
    if (avx2 && question == FMI_COUNT) return count_avx2(targets, search, out, visits);
    if (avx2) return gather_avx2(targets, search, search->radius, false, out, visits);
#endif
    (void)avx2;
    if (question == FMI_NEAREST) return nearest_portable(targets, search, *out, visits);
    return gather_portable(targets, search, false, *out, visits);
}
