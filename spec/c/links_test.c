/* Links against a plain matrix, through random edits, deaths, refused actions, threads and saves. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "dice.h"
#include "store/save.h"
#include "world/actions.h"
#include "world/link_internal.h"

enum { PERSON, CLUB, KNOWS, FOLLOWS, JOINS, LINK_KINDS = 3, MOST_IDS = 1800, HUBS = 3 };

typedef struct scene {
    fm_world *world;
    uint64_t dice;
    int32_t (*ids)[MOST_IDS][MOST_IDS]; /* by kind, and the ids of `from` and `to`: that of the link, or 0 */
    uint32_t counts[LINK_KINDS];
    int32_t next_id;
    int people, edits, linking; /* the last is the share of edits in a hundred that add */
    bool deaths, hubs_seen;
} scene;

static fmi_kind *kind_of(const scene *s, int number) { return &s->world->kinds[number]; }

static int32_t *plain(const scene *s, const fmi_kind *kind, int32_t side, int32_t slot, int32_t other) {
    const int64_t own = kind->links->ends[side]->id[slot], others = kind->links->ends[!side]->id[other];
    const bool turned = kind->links->sides == 1 ? others < own : side;
    return &s->ids[kind->number - KNOWS][turned ? others : own][turned ? own : others];
}

static int32_t *weights(const fmi_kind *kind) { return kind->table.columns[0].data; }

static void check_entity(scene *s, const fmi_kind *kind, int32_t side, int32_t slot) {
    const fmi_links *links = kind->links;
    uint32_t degree = 0;
    s->hubs_seen |= fmi_is_hub(links->heads[side][slot]);
    for (int32_t other = 0; other < (int32_t)links->ends[!side]->used; other++) {
        const int32_t id = *plain(s, kind, side, slot, other);
        if (!id) continue;
        const fmi_linked run = fmi_links_run(links, side, slot, degree);
        const int32_t row = (int32_t)run.rows[degree - run.first];
        const int32_t own_end = links->sides == 1 ? other < slot : side;
        degree++;
        if (run.others[degree - 1 - run.first] != (uint32_t)other || kind->id[row] != id || kind->flags[row] ||
            weights(kind)[row] != id || fmi_link_ends(kind, own_end)[row] != slot ||
            fmi_link_ends(kind, !own_end)[row] != other || fmi_links_find(links, side, slot, other) != row ||
            fmi_links_rank(links, side, slot, other) != degree ||
            fmi_links_rank(links, side, slot, other - 1) != degree - 1) {
            fail_msg("%s: link %d is not as it should be at tick %d", kind->name, id, (int)s->world->tick);
        }
    }
    assert_int_equal(fmi_links_degree(links, side, slot), degree);
}

static void check(scene *s) {
    for (int number = KNOWS; number <= JOINS; number++) {
        const fmi_kind *kind = kind_of(s, number);
        assert_int_equal(kind->live, s->counts[number - KNOWS]);
        for (int32_t side = 0; side < kind->links->sides; side++) {
            for (uint32_t slot = 0; slot < kind->links->ends[side]->used; slot++) check_entity(s, kind, side, slot);
        }
    }
    assert_int_equal(s->world->next_link_id, s->next_id);
}

/* One of the first few, as often as not. */
static int32_t anyone(scene *s, const fmi_kind *of, bool favouring) {
    return roll(&s->dice, favouring && one_in(&s->dice, 2) ? HUBS : (int)of->used);
}

static bool can_link(const scene *s, const fmi_kind *kind, int32_t side, int32_t slot, int32_t other) {
    fmi_kind *const *ends = kind->links->ends;
    return fmi_alive(ends[side], slot) && fmi_alive(ends[!side], other) && (ends[0] != ends[1] || slot != other) &&
           !*plain(s, kind, side, slot, other);
}

static void note_link(scene *s, const fmi_kind *kind, int32_t side, int32_t slot, int32_t other) {
    *plain(s, kind, side, slot, other) = s->next_id++;
    s->counts[kind->number - KNOWS]++;
}

static bool note_unlink(scene *s, const fmi_kind *kind, int32_t side, int32_t slot, int32_t other) {
    int32_t *id = plain(s, kind, side, slot, other);
    const bool was = *id;
    s->counts[kind->number - KNOWS] -= was;
    *id = 0;
    return was;
}

static void note_death(scene *s, const fmi_kind *of, int32_t slot) {
    for (const fmi_kind *kind = kind_of(s, KNOWS); kind <= kind_of(s, JOINS); kind++) {
        for (int32_t side = 0; side < 2; side++) {
            for (uint32_t other = 0; kind->links->ends[side] == of && other < kind->links->ends[!side]->used; other++)
                note_unlink(s, kind, side, slot, (int32_t)other);
        }
    }
}

static void edit(scene *s, fm_context *context) {
    fmi_kind *kind = kind_of(s, KNOWS + roll(&s->dice, LINK_KINDS));
    const int32_t side = roll(&s->dice, 2), slot = anyone(s, kind->links->ends[side], true);
    int32_t other = anyone(s, kind->links->ends[!side], false);
    if (roll(&s->dice, 100) < s->linking && kind->live < kind->capacity) {
        const bool can = can_link(s, kind, side, slot, other);
        context->values[0] = s->next_id;
        assert_int_equal(fmi_link(context, kind, side, slot, other), can);
        if (can) note_link(s, kind, side, slot, other);
        return;
    }
    const int degree = fmi_degree(kind, side, slot);
    if (degree && !one_in(&s->dice, 10)) {
        const uint32_t position = one_in(&s->dice, 2) ? 0 : (uint32_t)roll(&s->dice, degree);
        const fmi_linked run = fmi_links_run(kind->links, side, slot, position);
        other = (int32_t)run.others[position - run.first];
    }
    const int32_t row = fmi_link_to(context, kind, side, slot, other);
    const bool by_row = row != FM_NONE && one_in(&s->dice, 4);
    assert_int_equal(by_row ? fmi_die(context, kind, row) : fmi_unlink(context, kind, side, slot, other),
                     note_unlink(s, kind, side, slot, other));
}

/* It does all that an action can do to links, and refuses. */
static bool meddle(fm_context *context, const fm_act *act, void *user) {
    scene *s = user;
    const int32_t slot = act->source.slot, other = act->target.slot;
    for (fmi_kind *kind = kind_of(s, KNOWS); kind <= kind_of(s, FOLLOWS); kind++) {
        const int32_t row = fmi_link_to(context, kind, FMI_FROM_SIDE, slot, other);
        if (row >= 0) weights(kind)[row] = -1;
        fmi_unlink(context, kind, FMI_FROM_SIDE, slot, other);
        if (kind->live < kind->capacity) fmi_link(context, kind, FMI_TO_SIDE, slot, other);
    }
    if (one_in(&s->dice, 8)) {
        fmi_die(context, kind_of(s, PERSON), other);
        assert_int_equal(fmi_degree_in_apply(context, kind_of(s, KNOWS), FMI_FROM_SIDE, other), 0);
    }
    return false;
}

static bool slay(fm_context *context, const fm_act *act, void *user) {
    fmi_die(context, kind_of(user, PERSON), act->target.slot);
    return act->args[0] != 0;
}

static void add_many(scene *s, fm_context *context) {
    fmi_kind *kind = kind_of(s, KNOWS + roll(&s->dice, LINK_KINDS));
    fmi_kind *const *ends = kind->links->ends;
    const fmi_pairs pairs = fmi_links_pairs(kind);
    const int32_t first_id = s->next_id, first_row = (int32_t)kind->used;
    uint32_t count = 0;
    for (int left = roll(&s->dice, (int)(kind->capacity - kind->live) + 1); left; left--) {
        const int32_t from = pairs.from[count] = anyone(s, ends[0], true),
                      to = pairs.to[count] = anyone(s, ends[1], false);
        count += fmi_alive(ends[0], from) && fmi_alive(ends[1], to);
        if (can_link(s, kind, FMI_FROM_SIDE, from, to)) note_link(s, kind, FMI_FROM_SIDE, from, to);
    }
    assert_int_equal(fmi_links_add_pairs(context, kind, count), s->next_id - first_id);
    for (int32_t id = first_id; id < s->next_id; id++) weights(kind)[first_row + id - first_id] += id;
}

static void come_and_go(scene *s, fm_context *context) {
    fmi_kind *people = kind_of(s, PERSON), *of = kind_of(s, one_in(&s->dice, 5));
    const int32_t slot = anyone(s, of, one_in(&s->dice, 20)), slayer = anyone(s, people, false);
    if (s->world->next_id == MOST_IDS || !fmi_alive(of, slot)) return;
    const double kept = one_in(&s->dice, 2);
    if (of == people && one_in(&s->dice, 2)) {
        if (!fmi_apply(context, 1, people, slayer, slot, &kept)) return;
    } else {
        fmi_die(context, of, slot);
    }
    note_death(s, of, slot);
    fmi_place(context, of, 0, 0);
}

static void churn(fm_context *context, void *user) {
    scene *s = user;
    fmi_kind *people = kind_of(s, PERSON);
    if (s->linking > 50 && one_in(&s->dice, 2)) add_many(s, context);
    for (int i = 0; i < s->edits; i++) {
        edit(s, context);
        if (s->deaths && one_in(&s->dice, s->edits / 10)) come_and_go(s, context);
        if (one_in(&s->dice, 100))
            fmi_apply(context, 0, people, anyone(s, people, true), anyone(s, people, true), NULL);
    }
    assert_int_equal(context->error.status, FM_OK);
}

static void populate(fm_context *context, void *user) {
    const scene *s = user;
    for (int i = 0; i < s->people + 10; i++) fmi_place(context, kind_of(s, i >= s->people), 0, 0);
}

static void open_scene(scene *s, uint32_t capacity, uint32_t threads, const fm_layer_desc *layers, uint32_t count) {
    static const fm_column_desc WEIGHT = {.name = "weight", .type = FM_I32};
    const fm_kind_desc kinds[] = {{.name = "person", .capacity = s->people}, {.name = "club", .capacity = 10}};
    const fmi_link_desc links[] = {{"knows", capacity, {&WEIGHT, 1}, PERSON, PERSON, false},
                                   {"follows", capacity, {&WEIGHT, 1}, PERSON, PERSON, true},
                                   {"joins", capacity, {&WEIGHT, 1}, PERSON, CLUB, false}};
    const fm_action_desc actions[] = {{"meddle", FM_TARGET_ENTITY, PERSON, .apply = meddle},
                                      {"slay", FM_TARGET_ENTITY, PERSON, {&WEIGHT, 1}, slay}};
    const fm_world_desc desc = {.kinds = kinds,
                                .kind_count = 2,
                                .actions = actions,
                                .action_count = 2,
                                .layers = layers,
                                .layer_count = count,
                                .setup = populate,
                                .user = s,
                                .threads = threads};
    const fmi_world_extras extras = {.alone = (bool[]){true, false}, .links = links, .link_count = LINK_KINDS};
    fmi_pool *pool;
    s->next_id = 1;
    assert_int_equal(fmi_world_plan(&desc, &extras, &s->world, NULL), FM_OK);
    assert_int_equal(fmi_pool_create(threads, &pool, NULL), FM_OK);
    assert_int_equal(fmi_world_open(s->world, pool, NULL), FM_OK);
    assert_int_equal(fm_world_reset(s->world, 5, NULL), FM_OK);
}

static void step(const scene *s) {
    fm_error error;
    if (fm_world_step(s->world, 1, &error)) fail_msg("%s", error.message);
}

static void *pack(const scene *s, uint64_t *size) {
    fmi_snapshot *snapshot;
    assert_int_equal(fmi_snapshot_of(s->world, &snapshot, NULL), FM_OK);
    void *bytes = malloc(*size = fmi_save_size(snapshot));
    fmi_save_pack(snapshot, bytes);
    fmi_save_seal(bytes, *size);
    fmi_snapshot_free(snapshot);
    return bytes;
}

/* That checks every value, and derives the runs anew. */
static void save_and_load(const scene *s) {
    uint64_t size;
    fmi_snapshot *snapshot;
    fm_error error;
    const uint64_t hash = fm_world_hash(s->world);
    void *bytes = pack(s, &size);
    assert_int_equal(fm_world_reset(s->world, 1, NULL), FM_OK);
    if (fmi_save_unpack(bytes, size, false, &snapshot, &error)) fail_msg("%s", error.message);
    assert_int_equal(fmi_world_restore(s->world, snapshot, NULL, NULL), FM_OK);
    assert_int_equal(fm_world_hash(s->world), hash);
    fmi_snapshot_free(snapshot);
    free(bytes);
}

static void links_match_a_matrix(void **state) {
    (void)state;
    static const struct {
        int people, capacity, edits, ticks;
    } CASES[] = {{12, 0, 50, 4}, {12, 7, 3000, 12}, {100, 900, 1500, 60}, {1300, 5000, 15000, 12}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        scene s = {.dice = i, .people = CASES[i].people, .edits = CASES[i].edits};
        s.ids = calloc(LINK_KINDS, sizeof *s.ids);
        open_scene(&s, CASES[i].capacity, 1, &(fm_layer_desc){.middleware = churn}, 1);
        for (int tick = 0; tick < CASES[i].ticks; tick++) {
            s.linking = (int[]){95, 70, 50, 50, 10, 60}[tick % 6];
            s.deaths = tick % 4 > 1;
            step(&s);
            if (tick % 9 == 8) save_and_load(&s);
            check(&s);
        }
        assert_true(s.hubs_seen == (s.people > FMI_LONGEST_RUN));
        fm_world_destroy(s.world);
        free(s.ids);
    }
}

static void mingle(fm_context *context, fm_entity self, void *user) {
    const scene *s = user;
    fmi_kind *people = kind_of(s, PERSON), *kind = kind_of(s, KNOWS + fmi_choose(context, 2));
    const int32_t other = (int32_t)fmi_choose(context, fmi_choose(context, 4) ? people->used : HUBS);
    const fmi_linked run = fmi_links_run(kind->links, FMI_FROM_SIDE, self.slot, 0);
    /* In every third tick there are only deaths, which threads can then share. */
    const bool linking = s->world->tick % 3;
    if (linking && run.count > 2) fmi_unlink(context, kind, FMI_FROM_SIDE, self.slot, (int32_t)run.others[1]);
    context->values[0] = self.slot;
    if (linking) fmi_link(context, kind, FMI_FROM_SIDE, self.slot, other);
    context->values[0] = fmi_choose(context, 2);
    switch (other < HUBS ? 100 : fmi_choose(context, 100)) {
    case 0: fmi_die(context, people, self.slot); break;
    case 1: fmi_kill(context, people, self.slot, people, other); break;
    case 2: fmi_emit(context, 1, other); break;
    default: break;
    }
}

static void wear(fm_context *context, fm_entity self, void *user) {
    fmi_kind *kind = kind_of(user, self.kind);
    weights(kind)[self.slot] += fmi_degree(kind, FMI_FROM_SIDE, fmi_link_ends(kind, FMI_TO_SIDE)[self.slot]);
    if (fmi_choose(context, 10) == 0) fmi_die(context, kind, self.slot);
}

static const fm_layer_desc TOGETHER[] = {{.drive = mingle, .kind = PERSON}, {.drive = wear, .kind = KNOWS}};

static void threads_and_saves_change_nothing(void **state) {
    (void)state;
    scene one = {.people = 6000}, three = one;
    open_scene(&one, 30000, 1, TOGETHER, 2);
    open_scene(&three, 30000, 3, TOGETHER, 2);
    three.world->tracing = 1; /* every thread takes part, and no hole outlives a layer */
    for (int tick = 1; tick <= 15; tick++) {
        step(&one);
        step(&three);
        if (tick % 4 == 0) save_and_load(&three);
        if (tick % 5 == 0) assert_int_equal(fm_world_hash(one.world), fm_world_hash(three.world));
    }
    assert_in_range(kind_of(&one, PERSON)->live, 3000, 5500);
    assert_true(kind_of(&one, KNOWS)->live > 3000);
    fm_world_destroy(one.world);
    fm_world_destroy(three.world);
}

enum { SPOKES = 60000 };

static int32_t spoke(int order, int32_t i) {
    return 1 + (order == 0 ? i : order == 1 ? SPOKES - 1 - i : (int32_t)(i * 7919LL % SPOKES));
}

static uint32_t depth(const fmi_links *links, uint32_t node) {
    if (!node) return 0;
    const uint32_t left = depth(links, links->nodes[node].left), right = depth(links, links->nodes[node].right);
    return 1 + (left > right ? left : right);
}

static void check_hub(const fmi_kind *kind, int32_t hub, uint32_t degree) {
    const fmi_links *links = kind->links;
    uint32_t at = 0;
    assert_int_equal(fmi_links_degree(links, FMI_FROM_SIDE, hub), degree);
    assert_in_range(depth(links, links->heads[FMI_FROM_SIDE][hub].start), 2, 30);
    for (int64_t last = -1; at < degree;) {
        const fmi_linked run = fmi_links_run(links, FMI_FROM_SIDE, hub, at);
        for (uint32_t i = 0; i < run.count; last = run.others[i++]) {
            if (run.others[i] <= last ||
                fmi_links_find(links, FMI_TO_SIDE, (int32_t)run.others[i], hub) != (int32_t)run.rows[i])
                fail_msg("link %u of the hub is wrong", at + i);
        }
        at += run.count;
    }
}

static void build_and_tear_down(fm_context *context, void *user) {
    fmi_kind *kind = kind_of(user, KNOWS);
    for (int order = 0; order < 3; order++) {
        for (int32_t i = 0; i < SPOKES; i++) fmi_link(context, kind, FMI_FROM_SIDE, 0, spoke(order, i));
        check_hub(kind, 0, SPOKES);
        for (int32_t i = 0; i < SPOKES; i++) fmi_unlink(context, kind, FMI_TO_SIDE, spoke((order + 1) % 3, i), 0);
        assert_int_equal(kind->live, 0);
        assert_int_equal(kind->links->free_nodes, kind->links->node_room);
    }
    /* Hubs that are thinned keep their nodes, until those run out. */
    for (int32_t hub = 0; hub < 6; hub++) {
        for (int32_t i = 6; i < SPOKES - 6000; i++) fmi_link(context, kind, FMI_FROM_SIDE, hub, i);
        for (int32_t i = 6; i < SPOKES - 6000; i++) {
            if (i % 54) fmi_unlink(context, kind, FMI_FROM_SIDE, hub, i);
        }
    }
    for (int32_t hub = 0; hub < 6; hub++) {
        check_hub(kind, hub, 999);
        fmi_die(context, kind_of(user, PERSON), hub);
    }
    assert_int_equal(kind->live, 0);
}

static void a_hub_stays_shallow_in_any_order(void **state) {
    (void)state;
    scene s = {.people = SPOKES + 1};
    open_scene(&s, SPOKES, 1, &(fm_layer_desc){.middleware = build_and_tear_down}, 1);
    step(&s);
    fm_world_destroy(s.world);
}

static void check_horizon(const fmi_kind *kind, uint32_t horizon) {
    uint32_t older = 0, after_last = 0;
    const uint32_t degree = fmi_links_degree(kind->links, FMI_FROM_SIDE, 0);
    for (uint32_t at = 0; at < degree; at++) {
        const fmi_linked run = fmi_links_run(kind->links, FMI_FROM_SIDE, 0, at);
        if (run.rows[at - run.first] >= horizon) continue;
        assert_int_equal(fmi_nth_older_link(kind, FMI_FROM_SIDE, 0, horizon, older++), at);
        assert_int_equal(fmi_next_older_link(kind, FMI_FROM_SIDE, 0, horizon, after_last), at);
        after_last = at + 1;
    }
    assert_int_equal(fmi_next_older_link(kind, FMI_FROM_SIDE, 0, horizon, after_last), degree);
    assert_int_equal(fmi_older_links(kind, FMI_FROM_SIDE, 0, horizon), older);
}

enum { LEAVES = 3000 };

/* Stretches of leaves are linked anew or unlinked, so that runs split and empty. */
static void edit_under_horizons(fm_context *context, void *user) {
    enum { HELD = FMI_TALLIED_HORIZONS + 2 };
    scene *s = user;
    fmi_kind *kind = kind_of(s, KNOWS);
    uint32_t horizons[HELD] = {0};
    check_horizon(kind, kind->used / 2);
    for (int round = 0; round < 30; round++) {
        if (one_in(&s->dice, 3)) horizons[roll(&s->dice, HELD)] = kind->used;
        const bool linking = !one_in(&s->dice, 3);
        const int32_t first = 1 + roll(&s->dice, LEAVES), end = first + (2 << roll(&s->dice, 10));
        for (int32_t leaf = first; leaf < end && leaf <= LEAVES; leaf++) {
            fmi_unlink(context, kind, FMI_FROM_SIDE, 0, leaf);
            if (linking) fmi_link(context, kind, FMI_FROM_SIDE, 0, leaf);
        }
        for (int i = 0; i < 3; i++) check_horizon(kind, horizons[roll(&s->dice, HELD)]);
    }
    check_horizon(kind, kind->used);
    check_horizon(kind, kind->live / 2); /* asked again once the holes are closed */
}

static void a_hub_tells_its_older_links(void **state) {
    (void)state;
    scene s = {.people = LEAVES + 1};
    open_scene(&s, LEAVES, 1, &(fm_layer_desc){.middleware = edit_under_horizons}, 1);
    for (int tick = 0; tick < 4; tick++) step(&s);
    fm_world_destroy(s.world);
}

static void link_three(fm_context *context, void *user) {
    for (int32_t i = 1; i <= 3; i++) fmi_link(context, kind_of(user, KNOWS), FMI_FROM_SIDE, i, 0);
    fmi_link(context, kind_of(user, JOINS), FMI_FROM_SIDE, 0, 0);
}

static void a_full_kind_names_its_capacity(void **state) {
    (void)state;
    scene s = {.people = 5};
    fm_error error;
    open_scene(&s, 2, 1, &(fm_layer_desc){.middleware = link_three}, 1);
    assert_int_equal(fm_world_step(s.world, 1, &error), FM_CAPACITY);
    assert_non_null(strstr(error.message, "link kind \"knows\" passed its capacity of 2; raise `capacity`"));
    fm_world_destroy(s.world);
}

static void a_damaged_save_is_refused(void **state) {
    (void)state;
    static const struct {
        int kind, column, row, value;
        const char *cause;
    } DAMAGE[] = {{0, FMI_Y_COLUMN, 1, 5, "an entity that is not there"},
                  {0, FMI_X_COLUMN, 1, -1, "an entity that is not there"},
                  {2, FMI_Y_COLUMN, 0, 10, "an entity that is not there"},
                  {0, FMI_Y_COLUMN, 1, 0, "to itself"},
                  {0, FMI_X_COLUMN, 1, 4, "the higher id"},
                  {0, FMI_Y_COLUMN, 2, 1, "two links for one pair"},
                  {0, FMI_ID_COLUMN, 1, 1, "ids out of order"},
                  {2, FMI_ID_COLUMN, 0, 5, "ids out of order or out of range"},
                  {2, FMI_ID_COLUMN, 0, 2, "another link kind"},
                  {0, FMI_FLAGS_COLUMN, 0, FMI_DEAD, "unknown flags"}};
    scene s = {.people = 5};
    open_scene(&s, 3, 1, &(fm_layer_desc){.middleware = link_three}, 1);
    step(&s);
    for (size_t i = 0; i < sizeof DAMAGE / sizeof *DAMAGE; i++) {
        uint64_t size;
        fmi_snapshot *snapshot;
        fm_error error;
        void *bytes = pack(&s, &size);
        assert_int_equal(fmi_save_unpack(bytes, size, false, &snapshot, NULL), FM_OK);
        const fmi_snapshot_kind *kind = &snapshot->links[DAMAGE[i].kind];
        const void *arrays[] = {kind->id, kind->x, kind->y, kind->flags};
        const fm_type types[] = {FM_ID, FM_I32, FM_I32, FM_U8};
        fmi_store((void *)arrays[DAMAGE[i].column], types[DAMAGE[i].column], DAMAGE[i].row, DAMAGE[i].value);
        fmi_snapshot_free(snapshot);
        fmi_save_seal(bytes, size);
        assert_int_equal(fmi_save_unpack(bytes, size, false, &snapshot, &error), FM_INVALID);
        if (!strstr(error.message, DAMAGE[i].cause)) fail_msg("%s", error.message);
        free(bytes);
    }
    fm_world_destroy(s.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(links_match_a_matrix),
                                       cmocka_unit_test(threads_and_saves_change_nothing),
                                       cmocka_unit_test(a_hub_stays_shallow_in_any_order),
                                       cmocka_unit_test(a_hub_tells_its_older_links),
                                       cmocka_unit_test(a_full_kind_names_its_capacity),
                                       cmocka_unit_test(a_damaged_save_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
