/* What one work-item of a layer knows, and how it draws and fails.
 * bindings/formic/compile/emit/opencl/module.lua defines the names in capitals. */

#define FMN_MOST_ROUNDS (1 << 28)

typedef struct fmn_frame {
    fmk_frame of;
    fmk_census kinds[KINDS];
    double scalars[SCALARS];
} fmn_frame;

/* In the order of `bind` in src/backend/opencl/launch.c. Those that a layer has no use for may be null. */
#define FMN_BUFFERS(X)                                                                                                 \
    X(uint, report)                                                                                                    \
    X(fmk_failure, failures)                                                                                           \
    X(uint, tallies)                                                                                                   \
    X(uint, codes)                                                                                                     \
    X(int, targets)                                                                                                    \
    X(uint, links)                                                                                                     \
    X(double, values)                                                                                                  \
    X(uint, keys)                                                                                                      \
    X(uint, places)                                                                                                    \
    X(ulong, ranks)                                                                                                    \
    X(uint4, items)                                                                                                    \
    X(double, parts)                                                                                                   \
    X(uint, sorted)                                                                                                    \
    X(uint, starts)                                                                                                    \
    X(uint, vacancies)                                                                                                 \
    X(uchar, rock)                                                                                                     \
    X(uchar, blocked)                                                                                                  \
    X(long, ids)                                                                                                       \
    X(void, xs)                                                                                                        \
    X(void, ys)                                                                                                        \
    X(uchar, flags)                                                                                                    \
    X(uint, order)                                                                                                     \
    ARRAYS(X)

#define FMN_MEMBER(type, name) global type *name;
#define FMN_PARAMETER(type, name) , global type *name
#define FMN_TAKE(type, name) turn->name = name;

/* All but the helpers of a very large layer are in line, so a compiler keeps what is used of it in registers. */
typedef struct fmn_turn {
    FMN_BUFFERS(FMN_MEMBER)
    fmn_frame frame;
    uint number, source;
    ulong key, draws;
    uint emitted, stages, record, polls;
    uint reasons[2]; /* the sites that say why an action's source and target died, or 0 */
    int found;
    fmn_point found_offset;
    double second, third;
    fmk_failure failure;
    OWN_FIELDS
} fmn_turn;

#define FMN_KERNEL(name, work)                                                                                         \
    kernel void name(const fmn_frame frame FMN_BUFFERS(FMN_PARAMETER)) {                                               \
        fmn_turn state, *turn = &state;                                                                                \
        FMN_BUFFERS(FMN_TAKE)                                                                                          \
        turn->frame = frame;                                                                                           \
        turn->number = turn->source = get_global_id(0);                                                                \
        turn->key = frame.of.key;                                                                                      \
        turn->draws = turn->emitted = turn->stages = turn->record = turn->polls = turn->found = 0;                     \
        turn->found_offset = fmn_xyz(0, 0, 0);                                                                         \
        turn->second = turn->third = 0;                                                                                \
        fmn_blame(turn, FMK_SAID_BY_SITE, 0, 0, 0);                                                                    \
        if (turn->number < frame.of.count) work;                                                                       \
    }

/* Where those of the layer's own kind are. */
FMN_INLINE fmn_points fmn_own_points(const fmn_turn *turn) {
    return fmn_points_of(turn->xs, turn->ys, OWN_ZS, CONTINUOUS);
}

/* Turns in the order of slots are scattered over the cells, and turns in the order of bins over the slots. */
#define FMN_FETCH_AROUND(cells, size)                                                                                  \
    if (FMN_AHEAD && !turn->frame.of.listed && turn->number + FMN_AHEAD < turn->frame.of.sources) {                    \
        const long cell = fmn_cell_under(fmn_point_of(fmn_own_points(turn), turn->number + FMN_AHEAD));                \
        for (int row = -1; row <= 1; row++) FMN_FETCH(cells + (cell + row * WIDTH) * size);                            \
    }

#define FMN_FETCH_ROW(rows)                                                                                            \
    if (FMN_AHEAD && turn->frame.of.listed && turn->number + FMN_AHEAD < turn->frame.of.sources) {                     \
        FMN_FETCH(rows + turn->order[turn->number + FMN_AHEAD]);                                                       \
    }

/* Notes why a verb cannot go on. Like the next four it returns -1. */
FMN_INLINE int fmn_blame(fmn_turn *turn, uint cause, uint subject, double a, double b) {
    turn->failure.cause = cause;
    turn->failure.subject = subject;
    turn->failure.numbers[0] = a;
    turn->failure.numbers[1] = b;
    turn->failure.numbers[2] = 0;
    return -1;
}

FMN_INLINE int fmn_blame_point(fmn_turn *turn, uint cause, uint subject, fmn_point at) {
    fmn_blame(turn, cause, subject, at.x, at.y);
    turn->failure.numbers[2] = at.z;
    return -1;
}

FMN_INLINE int fmn_fail_at(fmn_turn *turn, uint site) {
    turn->failure.site = site;
    return -1;
}

/* Fails with a site's own message, which may show the numbers. */
FMN_INLINE int fmn_fail(fmn_turn *turn, uint site, double a, double b, double c) {
    fmn_blame(turn, FMK_SAID_BY_SITE, 0, a, b);
    turn->failure.numbers[2] = c;
    return fmn_fail_at(turn, site);
}

/* Only a turn that is the earliest to fail so far takes up room, and the host reports the earliest of those. */
FMN_INLINE int fmn_report_failure(fmn_turn *turn) {
    if (atomic_max(turn->report + FMK_EARLIEST, ~turn->number) >= ~turn->number) return -1;
    const uint at = atomic_inc(turn->report + FMK_FAILURES);
    turn->failure.turn = turn->number;
    turn->failure.source = turn->source;
    if (at < FMK_FAILURE_ROOM) turn->failures[at] = turn->failure;
    return -1;
}

/* Nothing can interrupt a kernel, so a turn's loops get a limit, and all give up once one has passed it. */
FMN_INLINE bool fmn_runs_away(fmn_turn *turn) {
    if (++turn->polls % 1024) return false;
    const uint passed = turn->polls >= FMN_MOST_ROUNDS;
    return atomic_or(turn->report + FMK_RUNAWAY, passed) | passed;
}

FMN_INLINE ulong fmn_owner(const fmn_turn *turn, uint source) { return DRIVES ? turn->ids[source] : source; }

FMN_INLINE ulong fmn_draw(fmn_turn *turn) {
    return fmi_mix(turn->key + fmn_owner(turn, turn->source) * FMI_STEP_OWNER + ++turn->draws * FMI_STEP_DRAW);
}

FMN_INLINE uint fmn_choose(fmn_turn *turn, uint count) {
    return count > 1 ? (uint)fmn_below(fmn_draw(turn), count) : 0;
}

/* As in src/world/draws.c. These return NaN on failure. */
FMN_INLINE double fmn_no_number(fmn_turn *turn, uint cause, uint subject, double a, double b) {
    fmn_blame(turn, cause, subject, a, b);
    return FMN_NAN;
}

FMN_INLINE double fmn_random_between(fmn_turn *turn, double a, double b) {
    if (!fmn_whole(a) || !fmn_whole(b) || a > b) return fmn_no_number(turn, FMK_BAD_BETWEEN, 0, a, b);
    return (double)((long)a + (long)fmn_below(fmn_draw(turn), (ulong)((long)b - (long)a) + 1));
}

FMN_INLINE double fmn_random_uniform(fmn_turn *turn, double a, double b) {
    if (!fmn_finite(b - a) || a > b) return fmn_no_number(turn, FMK_BAD_UNIFORM, 0, a, b);
    const double value = a + (b - a) * fmn_unit(fmn_draw(turn));
    return value < b ? value : a;
}

#ifdef FORMIC_BASE_DISTRIBUTIONS_H
/* The count is a copy, so that a method which is not in line does not force the whole turn into memory. */
#define FMN_RETURN_DRAW(call)                                                                                          \
    ulong draws = turn->draws;                                                                                         \
    const fmi_stream stream = {turn->key + fmn_owner(turn, turn->source) * FMI_STEP_OWNER, &draws};                    \
    const double value = call;                                                                                         \
    turn->draws = draws;                                                                                               \
    return value;

#define FMN_DISTRIBUTION_OF_ONE(name, cause)                                                                           \
    FMN_INLINE double fmn_random_##name(fmn_turn *turn, double a) {                                                    \
        if (!fmi_suits_##name(a)) return fmn_no_number(turn, cause, 0, a, 0);                                          \
        FMN_RETURN_DRAW(fmi_draw_##name(stream, a))                                                                    \
    }

#define FMN_DISTRIBUTION_OF_TWO(name, cause)                                                                           \
    FMN_INLINE double fmn_random_##name(fmn_turn *turn, double a, double b) {                                          \
        if (!fmi_suits_##name(a, b)) return fmn_no_number(turn, cause, 0, a, b);                                       \
        FMN_RETURN_DRAW(fmi_draw_##name(stream, a, b))                                                                 \
    }

FMN_DISTRIBUTION_OF_TWO(normal, FMK_BAD_NORMAL)
FMN_DISTRIBUTION_OF_TWO(lognormal, FMK_BAD_LOGNORMAL)
FMN_DISTRIBUTION_OF_ONE(exponential, FMK_BAD_EXPONENTIAL)
FMN_DISTRIBUTION_OF_TWO(gamma, FMK_BAD_GAMMA)
FMN_DISTRIBUTION_OF_TWO(beta, FMK_BAD_BETA)
FMN_DISTRIBUTION_OF_ONE(poisson, FMK_BAD_POISSON)
FMN_DISTRIBUTION_OF_TWO(binomial, FMK_BAD_BINOMIAL)
#endif

FMN_INLINE bool fmn_is_rock(const fmn_turn *turn, int cell) { return HAS_ROCK && turn->rock[cell]; }
