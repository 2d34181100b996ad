/* The core as its bindings call it, also read as FFI declarations.
 *
 * The caller vouches for slots, cells and pointers, and for being allowed the verb in its mode. Numbers are checked
 * here. A verb that can fail returns FMI_ERROR with the cause in context->error; an action otherwise returns 1 if it
 * took effect or was buffered, and 0 if it was refused. */
#ifndef FORMIC_WORLD_CORE_H
#define FORMIC_WORLD_CORE_H

#include "world/layout.h"

enum { FMI_ERROR = -2 };

/* A declaration: the member of a model that holds it, such as "kinds" or "space", and its place if that is a list. */
typedef struct fmi_declaration {
    const char *among;
    uint32_t number;
} fmi_declaration;

typedef struct fmi_link_desc {
    const char *name;
    uint64_t capacity;
    fm_columns columns;
    int32_t from, to; /* kinds */
    bool directed;
} fmi_link_desc;

/* What a description says by its function pointers, for bindings that have none, and what only they can ask for. */
typedef struct fmi_world_extras {
    const fmi_layer_type *types;
    bool rock;
    fmi_declaration *refused; /* NULL, or room for the one at fault if planning fails */
    const bool *alone;        /* NULL, or by action: see fmi_action_type */
    fmi_cell_shape shape;
    int64_t depth;                       /* 0 for no third axis */
    const struct fmi_event_desc *events; /* their handlers are the first layer, of type FMI_EVENTS */
    uint32_t event_count;
    const fmi_link_desc *links; /* a layer names them as kinds, after the others */
    uint32_t link_count;
} fmi_world_extras;

/* build.c. A planned world knows its budget but has no memory. `pool` is borrowed, and may be NULL for one thread. */
fm_status fmi_world_plan(const fm_world_desc *desc, const fmi_world_extras *extras, fm_world **out, fm_error *error);
fm_status fmi_world_open(fm_world *world, fmi_pool *pool, fm_error *error);
void fmi_world_free(fm_world *world);

/* tick.c. Between these two, context 0 reads the world with a stream of its own. */
void fmi_measure_begin(fm_world *world, uint32_t number);
void fmi_measure_end(fm_world *world);

/* Has a compiled measure, counted from 1, leave its `answer` in the world. If it fails, the world has its trace. */
fm_status fmi_measure_compiled(fm_world *world, uint32_t number, fm_error *error);

/* layer.c. Asks the processor for what the turns after this one will read. */
void fmi_prefetch(const fm_context *context, uint32_t turn, uint32_t end);
/* Begins the next turn of the running layer's rota, and gives the place of its kind among the layer's. It gives FM_NONE
 * after the last, or on a halt. */
int32_t fmi_next_turn(fm_context *context);

/* parallel.c. These set and clear a cause in a context's `halt` words. */
enum { FMI_HALT_INTERRUPT = 1, FMI_HALT_OVERTAKEN = 2 /* by a failure in an earlier turn, or by the compiler */ };
void fmi_halt(int32_t *halt, int32_t cause);
void fmi_resume(int32_t *halt, int32_t cause);

/* draws.c. These return NaN on failure. */
int32_t fmi_random_below(fm_context *context, int32_t count); /* at least 1; this cannot fail */
double fmi_random_between(fm_context *context, double a, double b);
double fmi_random_uniform(fm_context *context, double a, double b);
double fmi_random_normal(fm_context *context, double mean, double spread);
void fmi_uuid(const fm_world *world, int64_t id, char *text);

/* cells.c. These return a cell, or FM_NONE. */
int32_t fmi_random_empty(fm_context *context);
int32_t fmi_random_empty_near(fm_context *context, const fmi_kind *kind, int32_t slot, double radius, bool manhattan);

/* ids.c */
int32_t fmi_find(fmi_kind *kind, double id);

/* living.c. How many of the slots below `end` are alive, and the slot of the one that `n` of the living come before. */
int32_t fmi_living_before(fm_context *context, fmi_kind *kind, int32_t end);
int32_t fmi_nth_living(fm_context *context, fmi_kind *kind, int32_t n);
int32_t fmi_first_living(fm_context *context, fmi_kind *kind);          /* or `used` */
void fmi_holes_add(const fmi_kind *kind, int32_t slot, int32_t change); /* if it has `holes`: 1 at a death */
void fmi_holes_forget(const fmi_kind *kind);                            /* after its rows have moved */

/* mirror.c. Call it after writing a field whose mirror is built. */
void fmi_mirror_write(fm_context *context, const fmi_kind *kind, int32_t slot, const fmi_column *column);

/* query.c. Call the first after writing a field that is `watched`. */
void fmi_watched_write(const fm_context *context, const fmi_kind *kind, int32_t slot);
uint64_t fmi_tree_bytes(const fmi_kind *kind);

/* The count of a byte in a built mirror's square or hexagon around a cell, which on a wrapped space must not cross an
 * edge. */
int32_t fmi_mirror_square(const fm_world *world, const fmi_mirror *mirror, int32_t x, int32_t y, int32_t r,
                          int32_t wanted);
int32_t fmi_mirror_hexagon(const fm_world *world, const fmi_mirror *mirror, int32_t x, int32_t y, int32_t r,
                           int32_t wanted);

/* Among hexagons, the solids within a radius below this come row by row, as their cells do, and not in the order of
 * the index. So compiled code can list them from the cells alone, however they have moved. */
enum { FMI_ROWS_RADIUS = 6 };

/* query.c. `column` may be NULL. Lists lie in context->found from `top` on; nearest and pick list one at most. */
int32_t fmi_neighbours(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind, double radius,
                       bool manhattan, fmi_column *column, double value);
int32_t fmi_count(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind, double radius,
                  bool manhattan, fmi_column *column, double value);
int32_t fmi_nearest(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind, double radius,
                    bool manhattan, fmi_column *column, double value);
int32_t fmi_pick(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind, double radius, bool manhattan,
                 fmi_column *column, double value);
int32_t fmi_in_cell(fm_context *context, int32_t x, int32_t y, fmi_kind *kind);
int32_t fmi_here(fm_context *context, const fmi_kind *from, int32_t slot, fmi_kind *kind);
double fmi_distance(const fm_world *world, const fmi_kind *from, int32_t slot, double x, double y);

/* With a depth those fill in `found.z` too, and these two take the place of their likes. */
int32_t fmi_cube_in_cell(fm_context *context, int32_t x, int32_t y, int32_t z, fmi_kind *kind);
double fmi_cube_distance(const fm_world *world, const fmi_kind *from, int32_t slot, double x, double y, double z);

/* cells.c. On a wrapped space a cell's radius has a limit, since it may go round and round. */
enum { FMI_LONGEST_FLAT_REACH = 4096, FMI_LONGEST_DEEP_REACH = 256 };
int32_t fmi_cube_cell_count(fm_context *context, int32_t x, int32_t y, int32_t z, double radius, bool manhattan,
                            const fmi_column *column, double value);
int32_t fmi_cell_reach(fm_context *context, double radius);
int32_t fmi_cell_count(fm_context *context, int32_t x, int32_t y, double radius, bool manhattan,
                       const fmi_column *column, double value);

/* A sum adds up runs of this many of the living, then the runs in order, which a parallel machine can do as well. */
enum { FMI_SUM_RUN = 1024 };

/* totals.c. `kind` is NULL for the cells. */
double fmi_total_count(fm_context *context, const fmi_kind *kind, const fmi_column *column, double value);
double fmi_total_sum(fm_context *context, const fmi_kind *kind, const fmi_column *column);
/* Over the rows that hold `value` in the column `by`. Both columns must be current on the CPU. */
double fmi_total_sum_where(fm_context *context, const fmi_kind *kind, const fmi_column *column, const fmi_column *by,
                           double value);

/* actions.c. Spawns and users' actions take their values from context->values. */
int32_t fmi_move(fm_context *context, fmi_kind *kind, int32_t slot, double dx, double dy);
int32_t fmi_step(fm_context *context, fmi_kind *kind, int32_t slot, int32_t dx, int32_t dy); /* of a grid kind */
int32_t fmi_move_to(fm_context *context, fmi_kind *kind, int32_t slot, double x, double y);
int32_t fmi_refuse(fm_context *context, fmi_kind *kind, int32_t slot);
int32_t fmi_die(fm_context *context, fmi_kind *kind, int32_t slot);
int32_t fmi_kill(fm_context *context, fmi_kind *kind, int32_t slot, fmi_kind *other_kind, int32_t other);
int32_t fmi_swap_places(fm_context *context, fmi_kind *kind, int32_t slot, fmi_kind *other_kind, int32_t other);
int32_t fmi_spawn(fm_context *context, fmi_kind *kind, int32_t slot, fmi_kind *young);
int32_t fmi_spawn_at(fm_context *context, fmi_kind *kind, int32_t slot, fmi_kind *young, double x, double y);
int32_t fmi_place(fm_context *context, fmi_kind *young, double x, double y);
int32_t fmi_cell_set(fm_context *context, int32_t cell, int32_t column, double value);
int32_t fmi_cell_add(fm_context *context, int32_t cell, int32_t column, double amount);
int32_t fmi_deposit(fm_context *context, int32_t channel, double x, double y, double z, double amount, double amount_y,
                    double amount_z);
int32_t fmi_emit(fm_context *context, int32_t action, int32_t target);
void fmi_stop(fm_context *context);

/* These take the place of their likes in a space with a depth. */
int32_t fmi_cube_move(fm_context *context, fmi_kind *kind, int32_t slot, double dx, double dy, double dz);
int32_t fmi_cube_move_to(fm_context *context, fmi_kind *kind, int32_t slot, double x, double y, double z);
int32_t fmi_cube_spawn_at(fm_context *context, fmi_kind *kind, int32_t slot, fmi_kind *young, double x, double y,
                          double z);
int32_t fmi_cube_place(fm_context *context, fmi_kind *young, double x, double y, double z);

/* increases.c. The amount is finite, and the global holds numbers. */
int32_t fmi_increase(fm_context *context, int32_t global, double amount);

/* channels.c. The reads return NaN on failure, and leave further numbers in context->second and `third`. */
double fmi_channel_sample(fm_context *context, int32_t channel, double x, double y, double z);
double fmi_channel_gradient(fm_context *context, int32_t channel, double x, double y, double z);
double fmi_channel_total(fm_context *context, int32_t channel);
void fmi_rock_ready(fm_world *world);                            /* call it once `rock` is filled in */
fm_status fmi_channels_fetch(fm_world *world, fm_error *error);  /* before reading any array from outside a callback */
fm_status fmi_channels_upload(fm_world *world, fm_error *error); /* after writing them all */

/* apply.c. If fmi_apply_begin returns true, run the action's function and pass its answer to fmi_apply_end. */
bool fmi_apply_begin(fm_context *context, int32_t action, fmi_kind *kind, int32_t slot, int32_t target);
bool fmi_apply_end(fm_context *context, bool keep);
void fmi_apply_undo(fm_context *context); /* between those two, so that the function can run again */

#endif
