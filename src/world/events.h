/* Scheduled events, as the bindings and compiled code see them. Also read as FFI declarations.
 *
 * A target is an entity's id, a cell, or 0 for the world; FM_NONE is nobody. Ids stay the same wherever a kind's rows
 * go, so neither a compaction nor a device need know of events. */
#ifndef FORMIC_WORLD_EVENTS_H
#define FORMIC_WORLD_EVENTS_H

#include "world/core.h"

enum { FMI_MAX_EVENT_TYPES = 65535, FMI_MAX_EVENTS = 1000000000 /* of one type */ };

typedef enum fmi_event_aim { FMI_AT_WORLD, FMI_AT_CELL, FMI_AT_ENTITY } fmi_event_aim;

typedef struct fmi_event_desc {
    const char *name;
    fmi_event_aim aim;
    int32_t kind; /* of FMI_AT_ENTITY */
    fm_columns args;
    uint64_t capacity;
} fmi_event_desc;

/* Two words that sort as one number. */
typedef struct fmi_event_key {
    uint64_t low, high;
} fmi_event_key;

/* The built-in columns of a listing, which follow the arguments. */
enum { FMI_TIME_COLUMN, FMI_ORDER_COLUMN, FMI_TARGET_COLUMN, FMI_EVENT_COLUMNS };

/* The queue of one type of event: see event_queue.c. */
typedef struct fmi_agenda {
    const char *name;
    fmi_event_aim aim;
    fmi_kind *kind;
    uint32_t capacity;
    uint32_t pending; /* with any of the dead that have not been noticed yet */

    fmi_event_key *heap;
    uint32_t size, room; /* of the heap, which also holds cancelled events */
    uint32_t next_rank;
    char *rows;
    uint32_t row_size, rows_used, free_row;
    uint32_t *buckets, bucket_shift;
    uint8_t indexed, sorted;

    fmi_table listing; /* a column for each argument, with `listed` rows */
    uint32_t listed;
    int64_t undo_before; /* an event of a lower order than this is listed when it leaves */
} fmi_agenda;

/* What one thread has been asked to schedule or cancel, and has put off: see event_requests.c. */
typedef struct fmi_requests {
    char *records;
    uint64_t count, room;
    uint64_t before_apply; /* the count when the running `apply` began */
    uint64_t padding[12];  /* keeps those of two threads off one cache line */
} fmi_requests;

/* The event whose handler is running, or has failed. */
typedef struct fmi_handled {
    int32_t type; /* FM_NONE if there is none */
    int32_t slot; /* or cell */
    double time;
    double args[FM_MAX_COLUMNS];
} fmi_handled;

typedef struct fmi_events {
    fmi_agenda *queues;
    uint32_t count;
    int64_t scheduled;    /* how many ever were, which is the order of the next */
    uint64_t key;         /* of this tick's draws */
    int64_t last_link_id; /* after which their layer pauses, for the holes among links to be closed */
    fmi_handled handled;

    fmi_requests *requests; /* by worker */
    uint32_t most_args;
    uint64_t capacity; /* of all the queues */
    fmi_event_key *sorting;
    uint64_t sorting_room;
} fmi_events;

/* event_verbs.c. `when` is a time or a delay, and the arguments are in context->values. */
double fmi_time(const fm_world *world);
int32_t fmi_schedule(fm_context *context, int32_t type, bool is_delay, double when, int64_t target);
int32_t fmi_cancel(fm_context *context, int32_t type, int64_t target);
double fmi_due(fm_context *context, int32_t type, int64_t target); /* less than 0 if none is pending */

/* event_turns.c. Makes the next event that is due the one `handled`, and gives its type. It gives FM_NONE after the
 * last, on a halt, and when the layer must pause for its holes to be closed. */
int32_t fmi_next_event(fm_context *context);

#endif
