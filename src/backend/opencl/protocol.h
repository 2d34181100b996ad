/* What the host, the kernels and the emitter agree on. It is compiled as C and as OpenCL C, and LuaJIT reads it too. */
#ifndef FORMIC_OPENCL_PROTOCOL_H
#define FORMIC_OPENCL_PROTOCOL_H

#ifndef __OPENCL_VERSION__
#include <stdint.h>
#endif

/* The stages of resolving a layer's actions. Deposits meet no other cell action, so they have a stage of their own. */
enum { FMK_CELLS, FMK_DEPOSITS, FMK_SELVES, FMK_ENTITIES, FMK_DEATHS, FMK_STAGES };

/* How a stage gets the result of taking turns by rank: see kernels/resolve.cl. */
enum { FMK_UNUSED, FMK_FREELY, FMK_IN_CHAINS, FMK_IN_ROUNDS };

/* The words in which kernels report to the host. One for each kind follows, with the number of its deaths. */
enum {
    FMK_EARLIEST, /* the complement of the first turn that failed */
    FMK_FAILURES,
    FMK_RUNAWAY,
    FMK_STOPPED,
    FMK_EMITTED,
    FMK_STAGES_DUE,
    FMK_POOLED,
    FMK_LISTED,
    FMK_CROWDED,
    FMK_DEATH_REASONS,
    FMK_REPORT_WORDS
};

/* A kernel sends the numbers that a verb could not take, and the host has the core say why. */
enum {
    FMK_SAID_BY_SITE,
    FMK_BAD_BETWEEN,
    FMK_BAD_UNIFORM,
    FMK_BAD_NORMAL,
    FMK_BAD_LOGNORMAL,
    FMK_BAD_EXPONENTIAL,
    FMK_BAD_GAMMA,
    FMK_BAD_BETA,
    FMK_BAD_POISSON,
    FMK_BAD_BINOMIAL,
    FMK_BAD_MOVE,
    FMK_BAD_MOVE_TO,
    FMK_BAD_SPAWN,
    FMK_BAD_SAMPLE,
    FMK_BAD_DEPOSIT,
    FMK_BAD_AMOUNT,
    FMK_BAD_COST,
    FMK_OVERFLOW,
    FMK_OVER_BUDGET,
    FMK_OVER_CAPACITY
};

enum { FMK_FAILURE_ROOM = 256, FMK_SCAN_RUN = 32, FMK_TALLY_RUN = 128 };

typedef struct fmk_failure {
    double numbers[3];
    uint32_t turn, site, cause;
    uint32_t subject; /* a kind, a channel or a column */
    uint32_t source;  /* the slot or the cell; `turn` differs where turns follow the index */
    uint32_t padding;
} fmk_failure;

/* A death that came with a reason, which is the message of a site. */
typedef struct fmk_death_reason {
    int64_t id, site;
} fmk_death_reason;

/* A layer's kernels take a frame by value: this, an fmk_census for each kind, then the layer's scalars. */
typedef struct fmk_frame {
    uint64_t key, rank_key, apply_key;
    int64_t seed, tick, next_id;
    uint32_t sources, actors; /* the rows of the kind or the cells, and how many of them get a turn */
    uint32_t records;         /* the room for actions */
    uint32_t vacant;
    uint32_t count, room; /* of what this launch goes over, and of what it fills */
    uint32_t listed;      /* it goes over a list of sources, not over all of them */
    uint32_t young;       /* the kind being born */
} fmk_frame;

typedef struct fmk_census {
    double scale;
    int32_t columns, rows;
    uint32_t used;
    uint32_t room; /* for births */
    int32_t shift; /* for a grid kind: a bin is 1 << shift cells wide */
    int32_t planes;
} fmk_census;

#endif
