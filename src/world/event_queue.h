/* What the files of the core call to keep events. */
#ifndef FORMIC_WORLD_EVENT_QUEUE_H
#define FORMIC_WORLD_EVENT_QUEUE_H

#include "world/events.h"
#include "world/ids.h"

typedef struct fmi_event {
    double time;
    int64_t order; /* less than 0 once it is cancelled */
    int64_t target;
    uint32_t child, sibling;
    double args[];
} fmi_event;

/* Rows count from 1. */
FMI_INLINE fmi_event *fmi_event_in(const fmi_agenda *queue, uint32_t row) {
    return (fmi_event *)(queue->rows + (size_t)row * queue->row_size);
}

/* These two are for a heap that is not empty. Its first event may be cancelled, or be one of the dead. */
FMI_INLINE fmi_event *fmi_agenda_first(const fmi_agenda *queue) {
    return fmi_event_in(queue, (uint32_t)queue->heap[0].low);
}

FMI_INLINE double fmi_agenda_time(const fmi_agenda *queue) {
    double time;
    __builtin_memcpy(&time, &queue->heap[0].high, sizeof time);
    return time;
}

/* event_keys.c. A heap needs FMI_KEY_OFFSET keys before it, and a sort half as many spare as it sorts. */
enum { FMI_KEY_WAYS = 4, FMI_KEY_OFFSET = FMI_KEY_WAYS - 1 };
void fmi_keys_push(fmi_event_key *heap, uint32_t size, fmi_event_key key);
void fmi_keys_pop(fmi_event_key *heap, uint32_t size);
void fmi_keys_sort(fmi_event_key *keys, uint64_t count, fmi_event_key *spare);

/* event_queue.c. The queue must have room for what is added. A taken event lasts until the next is added. */
void fmi_agenda_lay_out(fmi_agenda *queue, fmi_arena *arena);
void fmi_agenda_add(fmi_agenda *queue, double time, int64_t order, int64_t target, const double *args);
const fmi_event *fmi_agenda_take(fmi_agenda *queue); /* NULL if the first was cancelled */
void fmi_agenda_cancel(fmi_agenda *queue, int64_t target);
double fmi_agenda_due(fm_world *world, fmi_agenda *queue, int64_t target);
bool fmi_agenda_make_room(fmi_agenda *queue); /* for one more, by dropping those of the dead */
void fmi_agenda_clear(fmi_agenda *queue);
void fmi_agenda_list(fmi_agenda *queue);                 /* the pending, in order */
void fmi_agenda_fill(fmi_agenda *queue, uint32_t count); /* from the first rows of its listing, in any order */

/* Between the first two, the third puts back the events that were pending at the first. */
void fmi_events_mark(fm_world *world);
void fmi_events_unmark(fm_world *world);
void fmi_events_undo(fm_world *world);

void fmi_events_list(fm_world *world); /* before a world is described */
void fmi_events_restart(fm_world *world, int64_t scheduled);

/* For a death that is final, on one thread. It only saves a full queue from looking for the dead. */
void fmi_events_bury(fm_world *world, const fmi_kind *kind, int32_t slot);

/* event_requests.c. A cancellation has a `time` less than 0. */
int32_t fmi_request(fm_context *context, int32_t type, double time, int64_t target);
int32_t fmi_request_now(fm_context *context, int32_t type, double time, int64_t target, const double *args);
double fmi_due_after_apply(const fm_context *context, int32_t type, int64_t target, double due);
void fmi_requests_keep(fm_context *context); /* those of an `apply` that acts at once */
fm_status fmi_requests_resolve(fm_world *world, fm_error *error);
void fmi_requests_free(fm_world *world);

FMI_INLINE fmi_requests *fmi_requests_of(const fm_context *context) {
    return &context->world->events->requests[context->worker];
}

/* event_turns.c */
bool fmi_events_due(const fm_world *world);
void fmi_events_make_room(fm_world *world); /* before each run of their layer */

/* The holes that may gather in a kind while events are handled, for which it has extra slots. */
FMI_INLINE uint32_t fmi_event_holes(const fmi_kind *kind) { return kind->capacity / 16 + 1024; }

#endif
