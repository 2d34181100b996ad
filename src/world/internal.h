/* What the files of the core call in each other. */
#ifndef FORMIC_WORLD_INTERNAL_H
#define FORMIC_WORLD_INTERNAL_H

#include "base/error.h"
#include "os/clock.h"
#include "space/tree.h"
#include "space/vacancies.h"
#include "world/array_rows.h"
#include "world/inline.h"

enum { FMI_MAX_CHUNKS = 8192 }; /* a layer is cut into no more */

/* Records the first error of a callback, and is FMI_ERROR. */
#define FMI_RAISE(context, code, ...)                                                                                  \
    ((context)->error.status ? 0 : fmi_fail(&(context)->error, code, __VA_ARGS__), FMI_ERROR)

/* declare.c */
fm_status fmi_declare(fm_world *world, const fm_world_desc *desc, const fmi_world_extras *extras, fm_error *error);
void fmi_undeclare(fm_world *world);

/* column.c */
void fmi_column_init(fmi_column *column, fm_type type, uint32_t name_count);
bool fmi_column_fits(const fmi_column *column, double value);
double fmi_column_value(const fmi_column *column, double value); /* what it keeps of one that fits */
int32_t fmi_misfit(fm_context *context, const fmi_column *column, double value);
void fmi_row_store(const fmi_table *table, int32_t row, const double *values);

FMI_INLINE char *fmi_row_at(const fmi_column *column, const void *rows, int32_t row) {
    return (char *)rows + (size_t)row * column->size;
}

/* parallel.c. A failing job leaves its error in its context; the one returned is that of the earliest job. */
typedef void fmi_work(fm_context *context, void *user, uint32_t job);
fm_status fmi_share(fm_world *world, uint32_t jobs, fmi_work *work, void *user, fm_error *error);
fm_status fmi_report(fm_context *context, fm_error *error);
/* Whether turns go by bin depends on the back end, so the error reported is still that of the lowest slot. If they do,
 * this takes the context's error and is true, and the job must go on with its sources in lower slots. */
bool fmi_defer_error(fm_context *context, uint32_t slot);

/* thread_trials.c. Call these around a parallel layer. */
fmi_sharing fmi_trial_begin(fmi_layer *layer);
void fmi_trial_end(fmi_layer *layer, double seconds, uint32_t threads);

/* layer.c */
void fmi_context_begin(fm_context *context, fmi_mode mode, uint64_t key, fmi_kind *kind, const uint32_t *order);
fm_status fmi_run_layer(fm_world *world, fmi_layer *layer, fm_error *error);
fm_status fmi_take_layer(fm_world *world, fm_error *error); /* its turns and their actions, once the slots are ready */

/* Points a kind's shortcuts, and its index, at its built-in columns. */
FMI_INLINE void fmi_kind_point(fmi_kind *kind) {
    const fmi_column *built_in = kind->table.columns + kind->table.count;
    kind->id = built_in[FMI_ID_COLUMN].data;
    kind->x = built_in[FMI_X_COLUMN].data;
    kind->y = built_in[FMI_Y_COLUMN].data;
    kind->flags = built_in[FMI_FLAGS_COLUMN].data;
    kind->z = kind->deep ? built_in[FMI_Z_COLUMN].data : NULL;
    kind->index.points = fmi_points_of(kind);
}

/* rows.c. Row i of each `to` becomes row i of its `from`, or row picks[i] if it is `picked`. */
typedef struct fmi_copy {
    void *to;
    const void *from;
    const fmi_column *column;
    bool picked;
} fmi_copy;

typedef struct fmi_copies {
    uint32_t count;
    fmi_copy list[FM_MAX_COLUMNS + FMI_MOST_BUILT_IN];
} fmi_copies;

FMI_INLINE void fmi_copies_add(fmi_copies *copies, void *to, const void *from, const fmi_column *column, bool picked) {
    copies->list[copies->count++] = (fmi_copy){to, from, column, picked};
}

void fmi_copy_rows(const fm_world *world, const fmi_copies *copies, uint32_t rows, const uint32_t *picks);

/* sorted.c. `by_bin` is whether the layer's turns follow the index anyway. To begin, that must be built and ranked. */
enum { FMI_BY_BIN_FROM = 16384 }; /* below this many, all of a kind is in the cache anyway */
bool fmi_may_sort(const fm_world *world, const fmi_kind *kind, bool by_bin);
void fmi_sorted_begin(fm_world *world, fmi_kind *kind);
void fmi_sorted_end(fm_world *world, fmi_kind *kind, bool keep);

FMI_INLINE int32_t fmi_real_slot(const fmi_kind *kind, int32_t row) {
    return kind->origin ? (int32_t)kind->origin[row] : row;
}

/* ranks.c. Adds to a buffer's `contenders`, on any thread. */
void fmi_hand_over(fmi_buffer *buffer, const fmi_contender *batch, uint32_t count);

/* deposits.c. The second resolves the deposits among a layer's `count` actions on cells, takes them out of the
 * buffer, and returns their number: 0 if any needs more than it can do. */
void fmi_deposits_lay_out(fm_world *world, fmi_arena *arena);
uint64_t fmi_resolve_deposits(fm_world *world, uint64_t count);

/* increases.c. The second adds to the globals what some contexts, from the first on, have summed. */
void fmi_increases_forget(fm_context *context);
fm_status fmi_resolve_increases(fm_world *world, uint32_t contexts, fm_error *error);

/* shuffle.c. Fills `order` with the numbers below `count`, or with the layer's packed turns. */
void fmi_shuffle(const fm_world *world, const fmi_layer *layer, uint32_t *order, uint32_t count);

/* Adds the time since the last call to `seconds`, if the world is being profiled. */
FMI_INLINE void fmi_charge(fm_world *world, double *seconds) {
    if (!world->profiling) return;
    double now = fmi_now();
    if (seconds) *seconds += now - world->clock;
    world->clock = now;
}

/* channels.c */
int32_t fmi_deposit_now(fm_context *context, int32_t channel, int32_t cell, const double *amounts); /* three */
fm_status fmi_channels_step(fm_world *world, fm_error *error);
fm_status fmi_channels_reset(fm_world *world, fm_error *error);

/* totals.c */
const fmi_total *fmi_total_recall(const fm_context *context, fmi_total wanted);
void fmi_total_remember(fm_context *context, fmi_total total);

/* callbacks.c: the runner of a layer whose callback is a C function. */
fmi_runner fmi_run_callbacks;

/* entities.c. These act at once; a position is inside the space, and whole for a grid kind. */
int32_t fmi_entity_add(fm_context *context, fmi_kind *kind, double x, double y, const double *values);
int32_t fmi_cube_entity_add(fm_context *context, fmi_kind *kind, double x, double y, double z, const double *values);
/* Takes in the rows that were written up to slot `end`, and the deaths that were flagged: see native/pending.h. */
void fmi_entities_settle(fm_world *world, fmi_kind *kind, uint32_t end, uint32_t deaths);
int32_t fmi_no_room(fm_context *context, const fmi_kind *kind);
bool fmi_entity_move(fm_world *world, fmi_kind *kind, int32_t slot, double x, double y);
bool fmi_cube_entity_move(fm_world *world, fmi_kind *kind, int32_t slot, double x, double y, double z);
bool fmi_entity_swap(fm_world *world, fmi_kind *kind, int32_t slot, fmi_kind *other_kind, int32_t other);
void fmi_entity_remove(fm_world *world, fmi_kind *kind, int32_t slot);
void fmi_entity_revive(fm_world *world, fmi_kind *kind, int32_t slot, fmi_cube_point at);

/* Where one of `kind` would stand in the place of another. */
FMI_INLINE fmi_cube_point fmi_place_of(const fmi_kind *kind, const fmi_kind *other_kind, int32_t other) {
    const fmi_cube_point at = {fmi_x(other_kind, other), fmi_y(other_kind, other), fmi_z(other_kind, other)};
    if (kind->continuous || !other_kind->continuous) return at;
    return (fmi_cube_point){(int32_t)at.x, (int32_t)at.y, (int32_t)at.z};
}

/* Of a kind, in one layer. */
FMI_INLINE uint32_t fmi_most_births(const fmi_kind *kind) { return kind->capacity + 1024; }

/* compact.c */
void fmi_compact(fm_world *world, fmi_kind *kind);
void fmi_make_room(fm_world *world);

/* squeeze.c. It needs AVX2, and rows of 4 or 8 bytes. */
void fmi_squeeze(void *data, size_t size, const uint8_t *flags, uint32_t begin, uint32_t end);

/* cells.c */
void fmi_vacancies_reset(fm_world *world);
int32_t fmi_bad_radius(fm_context *context, double radius);
int32_t fmi_bad_point(fm_context *context, double x, double y, double z);

/* mirror.c */
void fmi_mirrors_enter(fmi_space space, const fmi_kind *kind, int32_t slot); /* at its present position */
void fmi_mirrors_leave(fmi_space space, const fmi_kind *kind, int32_t slot);
fm_status fmi_mirrors_refresh(fm_world *world, fmi_kind *kind, fm_error *error);
void fmi_mirrors_stamp(const fmi_kind *kind, bool present); /* all of the living enter, or leave */
void fmi_mirrors_reset(fmi_kind *kind);
/* The cells of a field's mirror, or without one of the kind's presence, built if need be. NULL if it has none. */
const uint8_t *fmi_mirror_use(fm_world *world, fmi_kind *kind, fmi_column *column);
/* The count around a cell, that cell included, or FM_NONE if no mirror can give it. */
int32_t fmi_mirror_count(fm_world *world, fmi_kind *kind, int32_t x, int32_t y, int32_t z, double radius,
                         bool manhattan, fmi_column *column, double value);

/* Call after a change to an entity. */
FMI_INLINE void fmi_trees_follow(const fmi_kind *kind, int32_t slot, fmi_change change) {
    if (FMI_UNLIKELY(kind->index.crowded)) fmi_trees_update(&kind->index, slot, change);
}

/* Tells a kind's index of a birth. That of a clone waits for the end of an `apply`: see apply.c. */
FMI_INLINE void fmi_entity_announce(fmi_kind *kind, int32_t slot) {
    if (!fmi_index_follows(&kind->index)) return;
    fmi_index_add(&kind->index, slot);
    fmi_trees_follow(kind, slot, FMI_BORN);
}

/* For a layer on one thread that neither moves nor spawns any of a grid kind. */
FMI_INLINE fmi_chains fmi_chain(const fmi_kind *kind) { return fmi_index_chain(&kind->index, kind->used, kind->live); }

FMI_INLINE fmi_metric fmi_metric_of(const fmi_kind *from, int32_t slot, bool manhattan) {
    if (FMI_UNLIKELY(from->index.space.shape == FMI_HEXAGONS)) return fmi_hex_metric(((const int32_t *)from->y)[slot]);
    return fmi_metric_for(from->continuous, manhattan);
}

/* Keeps those of a list who are nearest, and returns their number. */
FMI_INLINE uint32_t fmi_keep_nearest(fmi_entries found, uint32_t count, fmi_metric metric) {
    double least = __builtin_inf();
    for (uint32_t i = 0; i < count; i++) {
        const double gauge = fmi_listed_gauge(found, i, metric);
        least = gauge < least ? gauge : least;
    }
    uint32_t ties = 0;
    for (uint32_t i = 0; i < count; i++) ties = fmi_keep(found, i, ties, fmi_listed_gauge(found, i, metric) <= least);
    return ties;
}

FMI_INLINE fmi_entries fmi_found(const fm_context *context) {
    uint32_t top = context->top;
    const fmi_entries all = context->found;
    return (fmi_entries){all.x + top, all.y + top, all.slot + top, all.z ? all.z + top : NULL};
}

#endif
