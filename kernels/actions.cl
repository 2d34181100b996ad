/* Buffering actions, and the steps of carrying them out, as in src/world/actions.c and entities.c.
 *
 * A record is a row of `codes`, `targets` and `values`. A source's first OWN_RECORDS lie at its own place in as many
 * arrays, so that neighbouring work-items write neighbouring words. Any more come from a pool, and are linked. */

/* A code packs these; see `code_of` in bindings/formic/compile/emit/opencl/actions.lua. */
enum { FMN_OTHER, FMN_MOVE, FMN_MOVE_TO, FMN_SPAWN, FMN_SPAWN_AT, FMN_SOLID = 8 /* the newborn is */ };
FMN_INLINE uint fmn_stage_of(uint code) { return code & 7; }
FMN_INLINE uint fmn_op_of(uint code) { return code >> 3 & 7; }
FMN_INLINE bool fmn_bears_solid(uint code) { return code >> 3 & FMN_SOLID; }
FMN_INLINE uint fmn_subject_of(uint code) { return code >> 8 & 255; }
FMN_INLINE uint fmn_site_of(uint code) { return code >> 16; }

/* A number that the present record carries. */
#define FMN_VALUE(n) turn->values[(n) * (ulong)turn->frame.of.records + turn->record]

/* Makes a new record the present one. Like every action, it returns -1 on failure. */
FMN_INLINE int fmn_emit(fmn_turn *turn, uint code) {
    const fmk_frame frame = turn->frame.of;
    uint record = turn->emitted * frame.sources + turn->source;
    if (turn->emitted >= OWN_RECORDS) {
        record = OWN_RECORDS * frame.sources + atomic_inc(turn->report + FMK_POOLED);
        if (record >= frame.records || turn->emitted == 0xffffff) return fmn_blame(turn, FMK_OVER_BUDGET, 0, 0, 0);
        turn->links[turn->record] = record;
    }
    turn->codes[turn->record = record] = code;
    turn->stages |= 1 << fmn_stage_of(code);
    turn->emitted++;
    return 1;
}

FMN_INLINE int fmn_emit_at(fmn_turn *turn, uint code, int target) {
    if (fmn_emit(turn, code) < 0) return -1;
    turn->targets[turn->record] = target;
    return 1;
}

/* A record that carries a point has it first. */
FMN_INLINE fmn_point fmn_carried_point(const fmn_turn *turn) {
    return fmn_xyz(FMN_VALUE(0), FMN_VALUE(1), DEEP ? FMN_VALUE(2) : 0);
}

FMN_INLINE void fmn_carry_point(fmn_turn *turn, fmn_point at) {
    FMN_VALUE(0) = at.x;
    FMN_VALUE(1) = at.y;
    if (DEEP) FMN_VALUE(2) = at.z;
}

FMN_INLINE bool fmn_usable(bool continuous, fmn_point at) {
    return continuous ? fmn_finite(at.x) && fmn_finite(at.y) && fmn_finite(at.z)
                      : fmn_whole(at.x) && fmn_whole(at.y) && fmn_whole(at.z);
}

FMN_INLINE int fmn_emit_place(fmn_turn *turn, uint code, uint cause, bool continuous, fmn_point at) {
    if (!fmn_usable(continuous, at)) return fmn_blame_point(turn, cause, fmn_subject_of(code), at);
    if (fmn_emit(turn, code) < 0) return -1;
    fmn_carry_point(turn, at);
    return 1;
}

FMN_INLINE int fmn_emit_birth(fmn_turn *turn, uint code, bool continuous, fmn_point at) {
    if (fmn_emit_place(turn, code, FMK_BAD_SPAWN, continuous, at) < 0) return -1;
    turn->targets[turn->record] = 0; /* until it is sure to happen */
    return 1;
}

FMN_INLINE int fmn_emit_deposit(fmn_turn *turn, uint code, uint refusal, bool rally, fmn_point at, fmn_point amounts) {
    if (!fmn_usable(true, at)) return fmn_blame_point(turn, FMK_BAD_DEPOSIT, fmn_subject_of(code), at);
    if (!fmn_usable(true, amounts)) return fmn_blame_point(turn, FMK_BAD_AMOUNT, fmn_subject_of(code), amounts);
    const int cell = fmn_cell_at(at);
    if (cell < 0) return DRIVES && !WRAP ? fmn_emit(turn, refusal) : 0;
    if (fmn_emit_at(turn, code, cell) < 0) return -1;
    if (rally) {
        fmn_carry_point(turn, amounts);
    } else {
        FMN_VALUE(0) = amounts.x;
    }
    return 1;
}

/* Whoever makes a digit overflow adds the carry, so the number comes out the same in any order. */
FMN_INLINE void fmn_add_digit(global uint *digit, uint amount) {
    for (; amount; digit++) amount = atomic_add(digit, amount) > ~amount;
}

/* As fmi_sum_add in src/base/exact_sum.c, but a global has two sums: of its gains, and of its losses. */
FMN_INLINE void fmn_increase(global uint *gains, global uint *losses, uint units, double amount) {
    const ulong bits = as_ulong(amount);
    const uint exponent = bits >> 52 & 0x7ff, place = (exponent ? exponent : 1) - 1075 + 32 * units;
    const ulong significand = (bits & 0xfffffffffffffUL) | (ulong)(exponent != 0) << 52;
    const ulong upper = significand >> (32 - place % 32);
    global uint *digits = (bits >> 63 ? losses : gains) + place / 32;
    fmn_add_digit(digits, (uint)(significand << place % 32));
    fmn_add_digit(digits + 1, (uint)upper);
    fmn_add_digit(digits + 2, (uint)(upper >> 32));
}

/* Moves one that is alive, by or to usable numbers. */
FMN_INLINE int fmn_go(fmn_turn *turn, fmn_points points, bool solid, int slot, bool relative, fmn_point aim) {
    const fmn_point start = fmn_point_of(points, slot);
    const fmn_point to = fmn_confine_point(relative ? fmn_sum(start, aim) : aim, WRAP, points.continuous);
    const int cell = fmn_cell_under(to), from = fmn_cell_under(start);
    if (solid && cell != from) {
        if (turn->blocked[cell]) return 0;
        turn->blocked[from] = 0;
        turn->blocked[cell] = 1;
    } else if (!solid && fmn_is_rock(turn, cell)) {
        return 0;
    }
    fmn_put(points, slot, to);
    return 1;
}

/* Both are solid or neither is, so the same cells stay blocked. */
FMN_INLINE int fmn_exchange(fmn_points own_points, int own, fmn_points points, int other) {
    const fmn_point there = fmn_point_of(points, other);
    fmn_put(points, other, fmn_point_of(own_points, own));
    fmn_put(own_points, own, there);
    return 1;
}

FMN_INLINE int fmn_swap(fmn_turn *turn, global const uchar *flags, fmn_points points, int other) {
    if (flags[other] & FMI_DEAD) return 0;
    return fmn_exchange(fmn_own_points(turn), turn->source, points, other);
}

/* A death is in two parts, because an action's `apply` may still take back the first. */
FMN_INLINE int fmn_mark_dead(global uchar *flags, int slot) {
    if (flags[slot] & FMI_DEAD) return 0;
    flags[slot] |= FMI_DEAD;
    return 1;
}

/* `cell` is that of a solid, or else -1. */
FMN_INLINE int fmn_count_death(fmn_turn *turn, uint kind, int cell) {
    atomic_inc(turn->report + FMK_REPORT_WORDS + kind);
    if (cell >= 0) turn->blocked[cell] = 0;
    return 1;
}

FMN_INLINE void fmn_record_reason(fmn_turn *turn, global fmk_death_reason *reasons, long id, uint site) {
    const fmk_death_reason reason = {id, site};
    if (site) reasons[atomic_inc(turn->report + FMK_DEATH_REASONS)] = reason;
}

/* Where the present record's newborn would stand, or -1. */
FMN_INLINE int fmn_birthplace(fmn_turn *turn, fmn_point *at) {
    *at = fmn_carried_point(turn);
    if (!WRAP && !fmn_inside(*at)) return -1;
    *at = fmn_confine_point(*at, true, true);
    return fmn_cell_under(*at);
}

/* Settles whether and where a birth happens. The newborn gets its id and slot once all the births are known. */
FMN_INLINE int fmn_reserve_birth(fmn_turn *turn, uint code) {
    fmn_point at = fmn_point_of(fmn_own_points(turn), turn->source);
    const int cell = fmn_op_of(code) == FMN_SPAWN_AT ? fmn_birthplace(turn, &at) : fmn_cell_under(at);
    if (cell < 0 || (fmn_bears_solid(code) ? turn->blocked[cell] : fmn_is_rock(turn, cell))) return 0;
    if (fmn_bears_solid(code)) turn->blocked[cell] = 1;
    fmn_carry_point(turn, at);
    return turn->targets[turn->record] = 1;
}

FMN_INLINE float fmn_cut(float value) { return fabs(value) < 1e-20f ? 0.0f : value; }

/* As to_share and add_share in src/field/deposit.c. */
FMN_INLINE int fmn_add_share(fmn_turn *turn, global float *value, double amount) {
    const float limit = 1e30f, sum = *value + (fabs(amount) > 4 * limit ? 4 * limit : fmn_cut((float)amount));
    if (fabs(sum) > limit) return fmn_blame(turn, FMK_OVERFLOW, 0, 0, 0);
    *value = fmn_cut(sum);
    return 1;
}
