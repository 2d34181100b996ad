/* Resolves a layer's actions in parallel, with the result of sources taking turns by rank: see src/world/resolve.c.
 *
 * The emitter picks one of three ways for each stage, from what the layer can emit:
 *   freely     no two sources touch the same thing, so each carries out its own actions
 *   in chains  each action touches one shared thing: they are sorted by it and by rank, and a work-item takes each
 * chain in rounds  each waiting source claims all that it may touch, the lowest rank keeps a claim, and those that hold
 * all of theirs go ahead
 *
 * The emitted code before this gives fmn_carry_out, fmn_radius_of and fmn_write_birth. */

#define FMN_NOBODY 0xffffffff

FMN_INLINE bool fmn_step_to(fmn_turn *turn, uint ordinal, uint count) {
    if (ordinal >= count) return false;
    const bool pooled = POOLS && ordinal >= OWN_RECORDS;
    turn->record = pooled ? turn->links[turn->record] : ordinal * turn->frame.of.sources + turn->source;
    return true;
}

FMN_INLINE uint fmn_actions_if_due(const fmn_turn *turn, uint stage) {
    const uint tally = turn->tallies[turn->source];
    return tally >> stage & 1 ? tally >> 8 : 0;
}

/* Makes each of the source's records of a stage the present one, with its `code` and `ordinal`. */
#define FMN_EACH_ACTION(stage)                                                                                         \
    for (uint ordinal = 0, code, count = fmn_actions_if_due(turn, stage); fmn_step_to(turn, ordinal, count);           \
         ordinal++)                                                                                                    \
        if (fmn_stage_of(code = turn->codes[turn->record]) == stage)

/* `place` and `part` are those of a deposit's share. */
FMN_INLINE int fmn_act(fmn_turn *turn, uint stage, uint code, uint ordinal, int place, double part) {
    turn->key = turn->frame.of.apply_key + ordinal * FMI_STEP_ACTION;
    turn->draws = turn->polls = turn->reasons[0] = turn->reasons[1] = 0;
    turn->failure.site = fmn_site_of(code);
    const bool gone = MORTAL && stage != FMK_DEPOSITS && turn->flags[turn->source] & FMI_DEAD;
    const int result = gone ? 1 : fmn_carry_out(turn, stage, code, place, part);
    if (result == 0) turn->flags[turn->source] |= FMI_REFUSED_NOW;
    return result < 0 ? fmn_report_failure(turn) : result;
}

FMN_INLINE void fmn_act_freely(fmn_turn *turn, uint stage) {
    FMN_EACH_ACTION(stage) {
        if (fmn_act(turn, stage, code, ordinal, 0, 0) < 0) return;
    }
}

/* Chains. The host makes more room and lists again if there was too little. */

/* The count stops short of wrapping round, at more than any device has room for. */
FMN_INLINE uint fmn_take_items(fmn_turn *turn, uint count) {
    const uint at = atomic_add(turn->report + FMK_LISTED, count);
    if (at > 0x7fffffff) atomic_sub(turn->report + FMK_LISTED, count);
    return at;
}

FMN_INLINE void fmn_list_chains(fmn_turn *turn, uint stage) {
    FMN_EACH_ACTION(stage) {
        const int place = turn->targets[turn->record];
        if (stage == FMK_DEPOSITS && fmn_is_rock(turn, place)) {
            if (DRIVES) turn->flags[turn->source] |= FMI_REFUSED_NOW;
        } else if (stage == FMK_DEPOSITS && SPREADS) {
            fmn_spreading spread = {ordinal, 0, fmn_radius_of(code), 0, 0};
            fmn_spread(turn, &spread, place);
            spread.at = fmn_take_items(turn, spread.at);
            spread.total = spread.sum;
            fmn_spread(turn, &spread, place);
        } else {
            fmn_list(turn, fmn_take_items(turn, 1), ordinal, place);
        }
    }
}

FMN_INLINE void fmn_follow_chain(fmn_turn *turn, uint stage) {
    const uint end = turn->starts[turn->number + 1];
    for (uint at = turn->starts[turn->number]; at < end; at++) {
        const uint4 item = turn->items[turn->sorted[at]];
        const double part = stage == FMK_DEPOSITS && SPREADS ? turn->parts[turn->sorted[at]] : 1;
        turn->number = turn->source = item.x;
        turn->record = item.y;
        if (fmn_act(turn, stage, turn->codes[item.y], item.z, item.w, part) < 0) return;
    }
}

/* Rounds. `starts` holds the claims, `sorted` the sources that wait and `places` those that will wait longer. Two
 * things that share a word only make a source wait when it need not. */

/* Stakes a claim, or tells whether it was kept. Only the lowest rank is left, in whatever order they come. */
FMN_INLINE bool fmn_claim(fmn_turn *turn, bool stake, uint realm, int place) {
    global uint *word = turn->starts + fmn_below(fmi_mix((ulong)realm << 32 | (uint)place), turn->frame.of.room);
    if (!stake) return *word == turn->source;
    for (uint expected = FMN_NOBODY, holder; (holder = atomic_cmpxchg(word, expected, turn->source)) != expected;
         expected = holder) {
        if (fmn_rank(turn, holder) <= fmn_rank(turn, turn->source)) break;
    }
    return true;
}

/* Each move may be refused or not, which doubles the places where the source may stand. */
FMN_INLINE bool fmn_claim_ground(fmn_turn *turn, bool stake) {
    fmn_point places[1 << MOST_MOVES], born;
    places[0] = fmn_point_of(fmn_own_points(turn), turn->source);
    uint known = 1;
    bool held = true, stands = SOLID;
    FMN_EACH_ACTION(FMK_SELVES) {
        const uint op = fmn_op_of(code);
        if (op == FMN_MOVE || op == FMN_MOVE_TO) {
            const fmn_point aim = fmn_carried_point(turn);
            for (uint i = 0; i < known; i++) {
                places[known + i] = fmn_confine_point(op == FMN_MOVE ? fmn_sum(aim, places[i]) : aim, WRAP, CONTINUOUS);
            }
            known *= 2;
        } else if (op == FMN_SPAWN_AT && fmn_bears_solid(code)) {
            held &= fmn_claim(turn, stake, 0, fmn_birthplace(turn, &born));
        }
        stands |= op == FMN_SPAWN && fmn_bears_solid(code);
    }
    for (uint i = 0; stands && i < known; i++) held &= fmn_claim(turn, stake, 0, fmn_cell_under(places[i]));
    return held;
}

FMN_INLINE void fmn_take_round(fmn_turn *turn, uint stage, bool stake) {
    if (turn->frame.of.listed) turn->number = turn->source = turn->sorted[turn->number];
    if (!fmn_actions_if_due(turn, stage)) return;
    bool held = stage == FMK_SELVES ? fmn_claim_ground(turn, stake)
                                    : stage == FMK_CELLS || fmn_claim(turn, stake, OWN_KIND, turn->source);
    FMN_EACH_ACTION(stage) {
        if (stage != FMK_SELVES) held &= fmn_claim(turn, stake, fmn_subject_of(code), turn->targets[turn->record]);
    }
    if (stake) return;
    if (held) {
        fmn_act_freely(turn, stage);
    } else {
        turn->places[fmn_take_items(turn, 1)] = turn->source;
    }
}

/* Births. They are sorted by rank, which gives their ids, and a scan of those of one kind gives their slots. */

FMN_INLINE void fmn_list_births(fmn_turn *turn) {
    FMN_EACH_ACTION(FMK_SELVES) {
        if (fmn_op_of(code) < FMN_SPAWN || !turn->targets[turn->record]) continue;
        fmn_list(turn, fmn_take_items(turn, 1), ordinal, 0);
    }
}

FMN_INLINE uint fmn_birth_at(fmn_turn *turn) {
    return turn->codes[turn->record = turn->items[turn->sorted[turn->number]].y];
}

FMN_INLINE void fmn_mark_birth(fmn_turn *turn) {
    const bool last = turn->number + 1 == turn->frame.of.count; /* a word for the scan's sum */
    turn->starts[turn->number] = !last && fmn_subject_of(fmn_birth_at(turn)) == turn->frame.of.young;
}

FMN_INLINE void fmn_bear(fmn_turn *turn) {
    const uint code = fmn_birth_at(turn), before = turn->starts[turn->number];
    if (fmn_subject_of(code) != turn->frame.of.young || fmn_write_birth(turn, code, before)) return;
    fmn_blame(turn, FMK_OVER_CAPACITY, turn->frame.of.young, 0, 0);
    fmn_fail_at(turn, fmn_site_of(code));
    fmn_report_failure(turn);
}
