/* How a world lies in memory. The Lua bindings read this file as FFI declarations and use the arrays in place.
 *
 * Each field is an array of its own. A kind's entities lie in order of id, and the dead keep their slots until the
 * next compaction, which never happens inside a callback. No result may depend on where those holes are. */
#ifndef FORMIC_WORLD_LAYOUT_H
#define FORMIC_WORLD_LAYOUT_H

#include "base/arena.h"
#include "base/exact_sum.h"
#include "base/pool.h"
#include "base/text.h"
#include "field/layout.h"
#include "formic.h"
#include "space/layout.h"

/* An entity's flags, beside FMI_DEAD. */
enum { FMI_REFUSED = 2 /* in the last tick */, FMI_REFUSED_NOW = 4 };

/* A byte per cell: 1 + a field of the solid entity there, or 0. Counting neighbours in it needs no index. */
typedef struct fmi_mirror {
    uint8_t *cells; /* NULL if this field has none */
    uint8_t built;  /* it is filled by the first count, and kept up from then on */
} fmi_mirror;

typedef struct fmi_column {
    void *data;   /* the current values */
    void *seen;   /* what others read: `shadow` during a parallel layer that may write the column, else `data` */
    void *shadow; /* NULL if no layer needs it */
    void *sorted; /* room for a kind's values in the order of its index: see sorted.c */
    fmi_mirror mirror;
    double low, high;
    const char *name, *owner;
    const char **names;
    fm_array_desc array; /* see base/arrays.h */
    uint32_t size;       /* of a row: a value, or a whole array */
    uint32_t aside;      /* where an array's row lies in a copy of all those of one entity or cell */
    uint8_t type, memory;
    uint8_t watched; /* a search tree is sorted by it, so call fmi_watched_write after a write */
    uint8_t heading; /* it holds degrees in [0, 360), so what is written must be finite, and is wrapped */
} fmi_column;

typedef struct fmi_table {
    fmi_column *columns;
    uint32_t count;
    uint32_t array_bytes; /* of such a copy */
    uint64_t arrays;      /* a bit for each column that is one */
} fmi_table;

/* The arrays of the births that the running layer has buffered: see nursery.c. */
typedef struct fmi_nursery {
    char *wards[32]; /* each is NULL, or has room for twice as many as the one before */
    uint64_t count;
    uint8_t lock;
} fmi_nursery;

/* A kind's built-in columns, which follow its fields. */
enum { FMI_ID_COLUMN, FMI_X_COLUMN, FMI_Y_COLUMN, FMI_FLAGS_COLUMN, FMI_BUILT_IN_COLUMNS };

/* One that is `deep` has one more. */
enum { FMI_Z_COLUMN = FMI_BUILT_IN_COLUMNS, FMI_MOST_BUILT_IN };

typedef struct fmi_kind {
    int64_t *id;
    uint8_t *flags;
    void *x, *y;     /* double if continuous, else int32_t */
    fmi_table table; /* after `count` come the four arrays above, as columns */
    uint32_t used;   /* slots in use, by the living and the dead */
    uint32_t live;
    uint32_t acting; /* the slots below this take turns: they were filled before this tick */
    uint32_t capacity, slots;
    uint32_t slot_limit; /* `used` may grow to this in the running layer */
    uint8_t number, solid, continuous;
    uint8_t refusals_now, refusals_last; /* whether any of them may carry that flag */
    uint8_t mirrored;                    /* some mirror is built */
    uint8_t searched;                    /* its index was built ahead of the running layer, if that is parallel */
    fmi_mirror presence;
    fmi_index index;
    const char *name;
    uint32_t *origin;                /* the real slot of each row while the kind is sorted, else NULL: see sorted.c */
    uint32_t *counting, counted;     /* 0, 1, 2 and so on, as far as they have been needed */
    struct fmi_id_ranges *id_ranges; /* NULL until searches by id need them: see ids.c */
    struct fmi_holes *holes;         /* NULL until a pick among the living meets any: see living.c */
    uint32_t id_misses;
    uint8_t id_lock;
    fmi_nursery nursery;
    struct fmi_links *links; /* NULL unless its rows are links: see link_core.h */
    uint8_t linked;          /* it is at an end of some kind of link */
    uint8_t deep;            /* it stands in a space with a depth, */
    void *z;                 /* or else this is NULL */
} fmi_kind;

typedef enum fmi_layer_type { FMI_MIDDLEWARE, FMI_DRIVE, FMI_CELLS, FMI_DIFFUSE, FMI_EVENTS } fmi_layer_type;

/* The parts of a layer that a profile tells apart. */
typedef enum fmi_phase { FMI_ORDERING, FMI_INDEXING, FMI_TURNS, FMI_RESOLVING, FMI_PHASES } fmi_phase;

typedef struct fmi_layer fmi_layer;

/* Takes turns `begin` to `end` - 1 of a layer. On failure it leaves the cause in context->error. */
typedef void fmi_runner(fm_context *context, const fmi_layer *layer, uint32_t begin, uint32_t end);

/* What a shuffled turn reads first. Shuffling these instead of slots saves it a scattered read of each array. */
typedef struct fmi_packed_turn {
    uint32_t row;   /* the slot, and above it such small fields as the layer's runner has put there */
    uint32_t place; /* x, and y in the upper half */
} fmi_packed_turn;

/* Packs the turns of slots `begin` to `end` - 1. */
typedef void fmi_packer(const fm_context *context, fmi_packed_turn *turns, uint32_t begin, uint32_t end);

/* Where a `together` turn leaves a move that no other action can affect: see native/turn.h. */
typedef enum fmi_moves {
    FMI_MOVES_BUFFERED,
    FMI_MOVES_IN_PLACE, /* no turn can reach another of its kind */
    FMI_MOVES_ASIDE     /* in the shadows of its coordinates, until the layer ends */
} fmi_moves;

/* What a compiled `together` driver does with its own kind, cells and channels. Any other runner's is all zero. */
typedef struct fmi_footprint {
    uint64_t columns;      /* a bit for each field that it uses */
    uint64_t cell_columns; /* for each field of the cells that it reads */
    uint64_t channels;     /* and for each channel that it reads, of the first 64 */
    uint8_t moves;         /* an fmi_moves */
    uint8_t sortable;      /* it queries the kind, and does not rely on its order */
    uint8_t searches;      /* and not all of those queries are counts from a tally */
    uint8_t reads_ids, posts, loops;
} fmi_footprint;

/* How much of a parallel layer is shared among threads. The second leaves out the resolution of its actions. */
typedef enum fmi_sharing { FMI_SHARE_ALL, FMI_SHARE_TURNS, FMI_SHARE_NOTHING, FMI_SHARINGS } fmi_sharing;

/* See thread_trials.c. */
typedef struct fmi_trials {
    fmi_runner *run;             /* that was timed */
    double resolving;            /* the seconds that the present run's actions took */
    double last, least;          /* the seconds of the last usual run, and of the quicker of the last two */
    uint32_t wait, losses;       /* usual runs until the next trial; trials lost in a row */
    uint8_t sharing;             /* an fmi_sharing, of the present run */
    uint8_t usual, rival, tries; /* two more, and the runs that the second has had */
} fmi_trials;

struct fmi_layer {
    fm_layer_desc desc; /* a driver's has its `kinds` listed, even if there is one */
    fmi_layer_type type;
    uint32_t number;
    uint64_t link_actions; /* the part of its default budget that is there for links */
    fmi_runner *run;
    fmi_packer *pack; /* NULL if `run` takes plain slots */
    /* A bit for each column of the kind or the cells, set by compiled code that knows what it uses. */
    uint64_t unwritten, uncopied; /* it writes none of the first, and needs no copy of the second to look at */
    uint64_t swapped;             /* it writes every cell, so `data` and `shadow` change places instead */
    uint8_t queries[256];         /* by kind: it has used that index, so build it in parallel beforehand */
    fmi_footprint footprint;
    uint8_t has_run;
    uint8_t undisputed; /* none of its last steps had to go by rank: see step_marks.c */
    fmi_trials trials;
    uint64_t hash;              /* of the world after it, when tracing */
    double seconds[FMI_PHASES]; /* when profiling */

    /* NULL unless its compiled code may bail out, and then this runs it: see backend/native/rollback.h. */
    fm_status (*attempt)(fm_world *world, fm_error *error);
    struct fmi_rollback *rollback;
    uint32_t bail_outs;    /* how often it has run on LuaJIT for that, */
    double bail_seconds;   /* and for how long, when profiling */
    char bail_reason[512]; /* of the last, with its line */
};

struct fmi_action;

/* Applies buffered actions of context->kind, and gives how many. It stops before one of another type, or at one that
 * fails. */
typedef uint32_t fmi_applier(fm_context *context, const struct fmi_action *const *actions, uint32_t count,
                             uint64_t apply_key);

typedef struct fmi_action_type {
    fm_action_desc desc;
    fmi_table args;
    uint8_t alone; /* `apply` may clone or add to a global, so it is never resolved in parallel with other actions */
    /* Set by compiled code that knows what `apply` changes, for the kinds of source that have a bit in the first. */
    uint64_t compiled, written[2]; /* the columns of the source and of the target */
    uint8_t stays;                 /* neither moves or dies */
    fmi_applier *apply_all;        /* NULL unless they stay */
} fmi_action_type;

/* A buffered action: see actions.h. Its payload of doubles follows it. */
typedef struct fmi_action {
    uint8_t op, payload;
    uint16_t what; /* a column, a kind or an action type */
    uint32_t source;
    union {
        struct {
            double x, y;
        };
        struct {
            uint32_t target, site;
            union {
                double value;
                uint32_t ordinal; /* of a user's action, among all that its source emitted */
                uint32_t side;    /* of a link, at which its source is */
            };
        };
        struct {
            uint32_t from, to; /* cells */
            int32_t to_x, to_y;
        };
    };
} fmi_action;

/* The actions that one chunk of turns emitted. */
typedef struct fmi_chunk {
    const fmi_action *first[4]; /* by group */
    uint32_t in_group[4], births, steps, links;
} fmi_chunk;

typedef struct fmi_contender {
    uint64_t rank;
    union {
        struct {
            const fmi_action *first;
            uint32_t count;
        };
        struct {
            uint32_t from, to, source; /* of a step: see steps.c */
        };
    };
} fmi_contender;

typedef struct fmi_buffer {
    char *blocks;
    uint32_t block_count;
    fmi_chunk *chunks;
    uint32_t chunk_count;
    uint8_t *claims;
    uint64_t claim_room;
    fmi_contender *contenders, *sorted;
    uint32_t *buckets;
    uint32_t contender_count;
} fmi_buffer;

typedef enum fmi_mode {
    FMI_IDLE,
    FMI_FULL,       /* setup and middleware */
    FMI_MEASURE,    /* reads only */
    FMI_SEQUENTIAL, /* a shuffled or ordered layer: full access, but for another's memory */
    FMI_PARALLEL,   /* a together driver */
    FMI_CELL_RULE,
    FMI_APPLY
} fmi_mode;

/* An entity or cell as it was before an action's `apply`. */
typedef struct fmi_undo {
    fmi_kind *kind;   /* NULL for a cell */
    int32_t slot;     /* or FM_NONE */
    uint64_t columns; /* a bit for each of `values` that is filled in */
    uint8_t stays;    /* it will not move or die, so x, y and z are not */
    uint32_t used;    /* of its kind, if the action is `alone`: the slots from there on are its clones */
    double x, y, z;
    double values[FM_MAX_COLUMNS];
    char *arrays; /* the rows of those columns that are arrays, each at its `aside` */
} fmi_undo;

/* What else is kept while an action that is `alone` is applied. */
typedef struct fmi_lone_undo {
    uint64_t increased; /* a bit for each of `globals` that is filled in */
    double globals[FM_MAX_COLUMNS];
    double args[FM_MAX_COLUMNS]; /* a clone takes the context's `values` */
} fmi_lone_undo;

/* What it has done to links: see link_undo.c. */
typedef struct fmi_link_journal {
    char *bytes;
    size_t used, room;
} fmi_link_journal;

typedef struct fmi_total {
    const void *of; /* a column or a field */
    double value, result, second, third;
    uint8_t sum;
    const void *by; /* the column that filters a sum */
} fmi_total;

enum { FMI_FOUND_STACK = 16384, FMI_FOUND_LISTS = 4, FMI_VARIABLES = 16, FMI_TOTALS = 16 };

enum { FMI_PLACE_END = 31 };

/* Where a callback failed: see failure.h. Whoever reads a world's empties it. */
typedef struct fmi_trace {
    fm_entity subject;
    char places[4096]; /* "FILE:LINE" and FMI_PLACE_END for the line at fault, then for each caller; or empty */
} fmi_trace;

struct fm_context {
    fm_world *world;
    int32_t mode;
    int32_t source; /* the slot or cell whose turn it is */
    uint64_t key, draws;
    const int64_t *ids;    /* of the sources; NULL if they are not entities */
    fmi_kind *kind;        /* of the sources */
    const uint32_t *order; /* the slot that takes each turn; NULL if that is the turn's own number */
    int32_t *halt;         /* two equal words, nonzero to stop: see bindings/formic/runtime/guards.lua */
    uint32_t worker, site; /* `site` is where the model's source emitted an action; the core only hands it back */

    /* Queries write their results here from `top` on, with room for FMI_FOUND_STACK more than
     * FMI_FOUND_LISTS lists of the largest kind. */
    fmi_entries found;
    uint32_t top;
    uint64_t visits;   /* by all its queries, to entries of an index and nodes of a tree */
    int64_t tree_gain; /* the visits that trees have saved it in this layer */

    /* The bindings' counts of views and cursors handed out in this turn. */
    int32_t views, cursors;

    /* The fields of an entity to spawn, or an action's arguments. For an array it holds the address of a row to copy,
     * or 0 for a row of zeros. Such a row may be built in `staging`, at its column's `aside`. */
    double values[FM_MAX_COLUMNS];
    char *staging;
    fm_act act; /* in FMI_APPLY */
    int32_t action, outer_mode;
    fmi_undo undo[2];

    double second, third;           /* of a verb that answers with several numbers */
    char *cursor[4], *block_end[4]; /* by group */
    uint32_t emitter, emitted;      /* the last source to emit an action, and how many it has */
    uint32_t blocks_taken;          /* of its share of the buffer, by any thread */
    fmi_chunk chunk;
    fmi_exact_sum *increases; /* by global: what its turns of a parallel layer have added, */
    uint64_t increased;       /* with a bit for each that may not be 0 */
    uint8_t warm;             /* it has read through what the running layer shares */
    uint32_t job;             /* the chunk being worked on */
    fmi_total totals[FMI_TOTALS];
    uint32_t total_count;
    struct fmi_groups *groups;         /* see groups.c */
    struct fmi_graph_room *graph_room; /* NULL, or one allocation: see network/graph.h */
    int32_t own_halt[2];
    fm_error error;
    fmi_trace trace;
    fmi_lone_undo lone_undo;
};

typedef struct fmi_gpu_fields fmi_gpu_fields;

/* Stands in for the CPU's field functions while a device holds the fields: see backend/opencl/world_device.c. */
typedef struct fmi_remote {
    fmi_gpu_fields *fields;
    fm_status (*step)(const fm_world *world, fm_error *error);
    fm_status (*deposit)(fmi_gpu_fields *set, fmi_field *field, const fmi_dose *deposit, bool *landed, fm_error *error);
    fm_status (*probe)(fmi_gpu_fields *set, fmi_field *field, double x, double y, double z, fmi_parts *sample,
                       fmi_parts *gradient, fm_error *error);
    fm_status (*total)(fmi_gpu_fields *set, fmi_field *field, fmi_parts *total, fm_error *error);
    fm_status (*fetch)(fmi_gpu_fields *set, fmi_field *field, fm_error *error);
    fm_status (*upload)(fmi_gpu_fields *set, fmi_field *field, fm_error *error);
    void (*destroy)(struct fmi_remote *remote);
} fmi_remote;

enum { FMI_UNREADY, FMI_READY_TO_READ, FMI_READY_TO_WRITE };

/* Knows where each array is current while a device runs some of the layers: see backend/opencl/residence.c. */
typedef struct fmi_residence {
    /* Runs world->layer and sets `done`, or else fetches what the CPU will use in it. */
    fm_status (*enter)(fm_world *world, bool *done, fm_error *error);
    fm_status (*leave_tick)(fm_world *world, fm_error *error);
    fm_status (*fetch)(fm_world *world, fm_error *error);
    void (*forget)(fm_world *world); /* the CPU's arrays were all written */
    /* False if the CPU has the column. Otherwise `value`, which is what to count, becomes the total. */
    bool (*total)(fm_context *context, const fmi_kind *kind, const fmi_column *column, bool sum, double *value);
    int32_t ready; /* what the running callback may do with the CPU's arrays */
} fmi_residence;

/* A key, then its values: see world/tuples.h. Bytes that a part does not use are zero. */
typedef struct fmi_record {
    char parts[2 * FM_TUPLE_PARTS][FM_PART_BYTES];
} fmi_record;

/* The type of each part of a record. It lies apart, so that text can fill a part. */
typedef struct fmi_shape {
    uint8_t parts[2 * FM_TUPLE_PARTS];
} fmi_shape;

enum { FMI_MAX_RECORDS = 1000000000 };

typedef struct fmi_tuples {
    fmi_record *records;
    fmi_shape *shapes;
    uint32_t *hashes, *rank; /* by slot: of its key, and its place in `order` if it has one yet */
    uint32_t *buckets;       /* 1 + a slot, or 0 */
    uint32_t *order, *spare; /* `listed` slots by key, with holes where records were deleted */
    uint32_t count, capacity, mask, listed;
    uint8_t sorted; /* `order` is complete */
} fmi_tuples;

typedef struct fmi_rota_member {
    fmi_kind *kind;
    uint32_t first; /* the number of its first shuffled turn */
    uint32_t next;  /* the first slot that has no turn among those, and has had no other */
} fmi_rota_member;

/* See rota.h. */
typedef struct fmi_rota {
    uint32_t shuffled, taken; /* how many turns are in `order`, and how many of those are over */
    fmi_rota_member members[FM_MAX_KINDS];
} fmi_rota;

/* Bytes by part. */
typedef struct fmi_budget {
    uint64_t cells, fields, entities, index, actions, store, events, total, per_thread;
    uint64_t links, link_actions; /* the second is taken as it is used, and is not in the total */
} fmi_budget;

/* A Lua value that is no view or table. */
typedef enum fmi_plain_sort { FMI_FALSE, FMI_TRUE, FMI_NIL, FMI_NUMBER, FMI_TEXT } fmi_plain_sort;

/* What a compiled measure gave. */
typedef struct fmi_answer {
    fmi_plain_sort sort;
    double number;
    fmi_span text;
    char kept[FMI_TEXT_BYTES]; /* the text, unless that is a constant */
} fmi_answer;

struct fm_world {
    fmi_space space;
    uint8_t has_rock;
    uint8_t *rock;    /* NULL without rock */
    uint8_t *blocked; /* by rock or a solid; NULL without either */
    fmi_vacancies vacancies;
    fmi_table cell, globals;
    fmi_terrain terrain;
    fmi_field *fields;
    fm_channel_desc *channels; /* the description of each field */
    uint32_t field_count;
    fmi_remote *device, *remote; /* NULL without a device; the second also if it does not hold the fields */
    fmi_residence *residence;    /* NULL unless it runs drivers or cell rules */
    fmi_kind *kinds;
    fmi_action_type *actions;
    fmi_layer *layers;
    uint32_t kind_count, action_count, layer_count;
    uint32_t link_count; /* the link kinds, which follow the others in `kinds` */
    int64_t next_link_id;
    fmi_link_journal link_journal;

    int64_t tick, next_id;
    uint64_t seed;
    uint8_t stopped;
    uint32_t handled; /* messages since the last tick; each draws from a stream of its own */
    fmi_tuples store;
    struct fmi_events *events; /* NULL unless the model has some: see events.h */
    struct fmi_gaps *gaps;     /* a list, with an item for each layer that was pasted into: see gaps.h */
    struct fmi_outbox *outbox; /* NULL unless someone listens: see live/outbox.h */

    uint8_t broken;    /* a tick or the setup failed half-way */
    uint8_t touched;   /* its cells may not be zero */
    uint8_t resolving; /* several threads may be carrying out actions */
    uint8_t avx2;
    uint8_t tracing; /* hash after every layer, and make every worker take part in it */
    uint32_t resets;
    double variables[FMI_VARIABLES]; /* parameters that compiled code reads at run time */
    uint8_t profiling;
    uint8_t replaying;     /* these ticks have been made before, so output need not be repeated */
    double clock, tidying; /* when the running phase began; the seconds spent at the ends of ticks */
    fmi_layer setup;
    fmi_runner *const *measures; /* NULL, or by number from 1: the compiled code of each, or NULL */
    fmi_answer answer;
    fmi_layer *layer; /* the one running, or that failed */
    uint32_t failed_job, failed_site;
    uint8_t by_bin;       /* its turns, and so its buffered actions, are not in order of slot */
    uint32_t failed_slot; /* the source of `deferred`, or UINT32_MAX: see fmi_defer_error */
    fm_error deferred;

    uint32_t *order;      /* a slot or a packed turn for each turn, or a slot for each survivor of a compaction */
    uint32_t *cell_order; /* NULL unless a cell rule is shuffled */
    fmi_buffer buffer;
    struct fmi_deposit_item *deposits; /* twice `deposit_room` of them: see deposits.c */
    uint32_t deposit_room;
    uint8_t lock; /* held while something shared is built in the middle of a parallel layer */

    struct fmi_workspace *workspace; /* NULL unless compiled code needs one: see workspace.h */
    struct fmi_lookups *lookups;     /* NULL until a query needs some: see lookups.h */
    uint64_t layers_begun;           /* tells what was derived in the running layer from what is older */
    fmi_pool *pool;
    fm_context **contexts;
    uint32_t threads;
    void *user;
    fmi_budget budget;
    fmi_arena arena, scratch;
    void *description;  /* room for fmi_describe, so that hashing cannot fail */
    void *declarations; /* a chain of allocations that hold the copied description */
    fmi_trace trace;    /* of the failure that was reported */
    fmi_rota rota;
};

#endif
