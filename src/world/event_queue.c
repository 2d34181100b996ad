/* The events of one type. Each has a row, and a key in a heap: the bits of its time, then a rank that grows with its
 * order, then the row. A cancelled event keeps both until it comes first, or until there are many such. The events of
 * the dead are dropped when they are met, and before the queue is listed or called full.
 *
 * Once anything asks by target, the rows are indexed: those of one target form a pairing heap, and the roots hang in
 * the chains of a hash table by their `sibling`. Nothing but the listing is state. */
#include "world/event_queue.h"

#include <string.h>

#include "base/lock.h"

enum { FEW_CANCELLED = 64, FETCH_FROM = 4096 /* fewer are in the cache anyway */, MOST_FETCHED = 4 };

static uint32_t bucket_count(const fmi_agenda *queue) { return 1U << (64 - queue->bucket_shift); }

void fmi_agenda_lay_out(fmi_agenda *queue, fmi_arena *arena) {
    queue->room = queue->capacity + queue->capacity / 2 + 1;
    fmi_event_key *keys = fmi_arena_take(arena, queue->room + (uint64_t)FMI_KEY_OFFSET, sizeof *keys);
    queue->heap = keys ? keys + FMI_KEY_OFFSET : NULL;
    queue->row_size = (uint32_t)(sizeof(fmi_event) + queue->listing.count * sizeof(double));
    queue->rows = fmi_arena_take(arena, queue->room + (uint64_t)1, queue->row_size);
    queue->bucket_shift = 63;
    while (queue->aim != FMI_AT_WORLD && bucket_count(queue) < queue->capacity) queue->bucket_shift--;
    queue->buckets = fmi_arena_take(arena, bucket_count(queue), sizeof *queue->buckets);
    for (uint32_t i = 0; i < queue->listing.count + FMI_EVENT_COLUMNS; i++) {
        fmi_column *column = &queue->listing.columns[i];
        column->data = column->seen = fmi_arena_take(arena, queue->capacity, column->size);
    }
}

FMI_INLINE fmi_event *event_of(const fmi_agenda *queue, fmi_event_key key) {
    return fmi_event_in(queue, (uint32_t)key.low);
}

FMI_INLINE bool is_cancelled(const fmi_event *event) { return event->order < 0; }

FMI_INLINE uint32_t *bucket_of(const fmi_agenda *queue, int64_t target) {
    return &queue->buckets[(uint64_t)target * 0x9e3779b97f4a7c15u >> queue->bucket_shift];
}

/* The word that holds the root of a target's events, or the 0 that ends its chain. */
FMI_INLINE uint32_t *root_of(const fmi_agenda *queue, int64_t target) {
    uint32_t *link = bucket_of(queue, target);
    while (*link && fmi_event_in(queue, *link)->target != target) link = &fmi_event_in(queue, *link)->sibling;
    return link;
}

FMI_INLINE uint32_t meld(const fmi_agenda *queue, uint32_t first, uint32_t second) {
    fmi_event *a = fmi_event_in(queue, first), *b = fmi_event_in(queue, second);
    const bool keeps = a->time < b->time || (a->time == b->time && a->order < b->order);
    fmi_event *root = keeps ? a : b, *other = keeps ? b : a;
    other->sibling = root->child;
    root->child = keeps ? second : first;
    return keeps ? first : second;
}

static void enter_index(const fmi_agenda *queue, uint32_t row) {
    fmi_event *event = fmi_event_in(queue, row);
    uint32_t *root = root_of(queue, event->target);
    const uint32_t next = *root ? fmi_event_in(queue, *root)->sibling : 0;
    event->child = 0;
    *root = *root ? meld(queue, *root, row) : row;
    fmi_event_in(queue, *root)->sibling = next;
}

/* It must be the first of its target's. */
static void leave_index(const fmi_agenda *queue, const fmi_event *event) {
    uint32_t *root = root_of(queue, event->target), pairs = 0;
    for (uint32_t row = event->child, rest; row; row = rest) {
        const uint32_t second = fmi_event_in(queue, row)->sibling;
        rest = second ? fmi_event_in(queue, second)->sibling : 0;
        if (second) row = meld(queue, row, second);
        fmi_event_in(queue, row)->sibling = pairs;
        pairs = row;
    }
    *root = pairs ? pairs : event->sibling;
    if (!pairs) return;
    for (uint32_t row = fmi_event_in(queue, pairs)->sibling, rest; row; row = rest) {
        rest = fmi_event_in(queue, row)->sibling;
        *root = meld(queue, *root, row);
    }
    fmi_event_in(queue, *root)->sibling = event->sibling;
}

static void build_index(fmi_agenda *queue) {
    if (queue->indexed) return;
    for (uint32_t i = 0; i < queue->size; i++) {
        if (!is_cancelled(event_of(queue, queue->heap[i]))) enter_index(queue, (uint32_t)queue->heap[i].low);
    }
    FMI_STORE(queue->indexed, 1);
}

static void list(fmi_agenda *queue, const fmi_event *event) {
    const fmi_column *columns = queue->listing.columns, *built_in = columns + queue->listing.count;
    const uint32_t row = queue->listed++;
    for (uint32_t i = 0; i < queue->listing.count; i++) {
        fmi_store(columns[i].data, columns[i].type, (int32_t)row, event->args[i]);
    }
    ((double *)built_in[FMI_TIME_COLUMN].data)[row] = event->time;
    ((int64_t *)built_in[FMI_ORDER_COLUMN].data)[row] = event->order;
    ((int64_t *)built_in[FMI_TARGET_COLUMN].data)[row] = event->target;
}

FMI_INLINE void retire(fmi_agenda *queue, const fmi_event *event) {
    if (FMI_UNLIKELY(event->order < queue->undo_before)) list(queue, event);
    queue->pending--;
}

static void cancel(fmi_agenda *queue, fmi_event *event) {
    retire(queue, event);
    event->order = -1;
}

FMI_INLINE void release(fmi_agenda *queue, uint32_t row) {
    fmi_event_in(queue, row)->sibling = queue->free_row;
    queue->free_row = row;
}

static void drop_cancelled(fmi_agenda *queue) {
    const uint32_t size = queue->size;
    if (size == queue->pending) return;
    queue->size = 0;
    for (uint32_t i = 0; i < size; i++) {
        const fmi_event_key key = queue->heap[i];
        if (is_cancelled(event_of(queue, key))) {
            release(queue, (uint32_t)key.low);
        } else {
            fmi_keys_push(queue->heap, queue->size++, key);
        }
    }
}

/* Keys in order are a heap too. Their ranks start again. */
static void sort(fmi_agenda *queue) {
    drop_cancelled(queue);
    if (!queue->sorted) fmi_keys_sort(queue->heap, queue->size, queue->heap + queue->size);
    for (uint32_t i = 0; i < queue->size; i++) queue->heap[i].low = (uint64_t)i << 32 | (uint32_t)queue->heap[i].low;
    queue->next_rank = queue->size;
    queue->sorted = 1;
}

FMI_INLINE void push(fmi_agenda *queue, uint32_t row) {
    fmi_event_key key = {.low = (uint64_t)queue->next_rank++ << 32 | row};
    memcpy(&key.high, &fmi_event_in(queue, row)->time, sizeof key.high); /* no time is below +0 */
    fmi_keys_push(queue->heap, queue->size++, key);
    queue->pending++;
    queue->sorted = 0;
    if (queue->indexed) enter_index(queue, row);
}

void fmi_agenda_add(fmi_agenda *queue, double time, int64_t order, int64_t target, const double *args) {
    if (FMI_UNLIKELY(queue->size == queue->room || queue->size > 2 * queue->pending + FEW_CANCELLED)) {
        drop_cancelled(queue);
    }
    if (FMI_UNLIKELY(queue->next_rank == UINT32_MAX)) sort(queue);
    const uint32_t row = queue->free_row ? queue->free_row : ++queue->rows_used;
    fmi_event *event = fmi_event_in(queue, row);
    if (queue->free_row) queue->free_row = event->sibling;
    *event = (fmi_event){.time = time, .order = order, .target = target};
    for (uint32_t i = 0; i < queue->listing.count; i++) event->args[i] = args[i];
    push(queue, row);
}

/* Two stages: the rows of those that may come second, and the target of the first, whose row has arrived by then. */
FMI_INLINE void fetch_ahead(const fmi_agenda *queue) {
    for (uint32_t i = 1; i <= FMI_KEY_WAYS; i++) __builtin_prefetch(event_of(queue, queue->heap[i]));
    const int64_t target = fmi_agenda_first(queue)->target;
    const fmi_kind *kind = queue->kind;
    if (queue->indexed) __builtin_prefetch(bucket_of(queue, target));
    const uint64_t slot = kind ? (uint64_t)(target - kind->id[0]) : 0; /* a guess, if the ids have gaps */
    if (!kind || slot >= kind->used) return;
    __builtin_prefetch(kind->flags + slot);
    __builtin_prefetch(kind->id + slot);
    for (uint32_t i = 0; i < kind->table.count && i < MOST_FETCHED; i++) {
        __builtin_prefetch((const char *)kind->table.columns[i].data + slot * kind->table.columns[i].size);
    }
}

const fmi_event *fmi_agenda_take(fmi_agenda *queue) {
    const uint32_t row = (uint32_t)queue->heap[0].low;
    const fmi_event *event = fmi_event_in(queue, row);
    fmi_keys_pop(queue->heap, queue->size--);
    if (queue->size >= FETCH_FROM) fetch_ahead(queue);
    queue->sorted = 0;
    if (!is_cancelled(event)) {
        if (queue->indexed) leave_index(queue, event);
        retire(queue, event);
    }
    release(queue, row);
    return is_cancelled(event) ? NULL : event;
}

void fmi_agenda_clear(fmi_agenda *queue) {
    for (uint32_t i = 0; queue->indexed && i < queue->size; i++) {
        *bucket_of(queue, event_of(queue, queue->heap[i])->target) = 0;
    }
    queue->pending = queue->size = queue->next_rank = queue->rows_used = queue->free_row = 0;
    queue->indexed = 0;
}

void fmi_agenda_cancel(fmi_agenda *queue, int64_t target) {
    if (queue->aim == FMI_AT_WORLD) {
        for (uint32_t i = 0; queue->undo_before && i < queue->size; i++) retire(queue, event_of(queue, queue->heap[i]));
        fmi_agenda_clear(queue);
        return;
    }
    build_index(queue);
    uint32_t *root = root_of(queue, target), waiting = *root;
    if (!waiting) return;
    *root = fmi_event_in(queue, waiting)->sibling;
    fmi_event_in(queue, waiting)->sibling = 0;
    while (waiting) {
        fmi_event *event = fmi_event_in(queue, waiting);
        const uint32_t child = event->child;
        if (child) { /* it goes before its parent in the list of those waiting */
            event->child = fmi_event_in(queue, child)->sibling;
            fmi_event_in(queue, child)->sibling = waiting;
        } else {
            cancel(queue, event);
        }
        waiting = child ? child : event->sibling;
    }
}

double fmi_agenda_due(fm_world *world, fmi_agenda *queue, int64_t target) {
    if (queue->aim == FMI_AT_WORLD) return queue->size ? fmi_agenda_time(queue) : -1;
    if (FMI_UNLIKELY(!FMI_LOAD(queue->indexed))) {
        fmi_lock(&world->lock);
        build_index(queue);
        fmi_unlock(&world->lock);
    }
    const uint32_t root = *root_of(queue, target);
    return root ? fmi_event_in(queue, root)->time : -1;
}

static void cancel_dead(fmi_agenda *queue) {
    fmi_kind *kind = queue->kind;
    if (!kind) return;
    const fmi_id_run run = fmi_id_run_of(kind);
    for (uint32_t i = 0; i < queue->size; i++) {
        fmi_event *event = event_of(queue, queue->heap[i]);
        if (is_cancelled(event) || fmi_find_in_run(kind, run, kind->flags, event->target) != FM_NONE) continue;
        if (queue->indexed) {
            fmi_agenda_cancel(queue, event->target);
        } else {
            cancel(queue, event);
        }
    }
}

bool fmi_agenda_make_room(fmi_agenda *queue) {
    cancel_dead(queue);
    if (queue->kind) build_index(queue); /* so that each death frees its own room from now on */
    return queue->pending < queue->capacity;
}

void fmi_events_bury(fm_world *world, const fmi_kind *kind, int32_t slot) {
    const fmi_events *events = world->events;
    for (fmi_agenda *queue = events->queues; queue < events->queues + events->count; queue++) {
        if (queue->kind == kind && queue->indexed) fmi_agenda_cancel(queue, kind->id[slot]);
    }
}

void fmi_agenda_list(fmi_agenda *queue) {
    cancel_dead(queue);
    sort(queue);
    queue->listed = 0;
    for (uint32_t i = 0; i < queue->size; i++) list(queue, event_of(queue, queue->heap[i]));
}

void fmi_events_list(fm_world *world) {
    for (uint32_t i = 0; world->events && i < world->events->count; i++) fmi_agenda_list(&world->events->queues[i]);
}

void fmi_events_restart(fm_world *world, int64_t scheduled) {
    if (!world->events) return;
    world->events->scheduled = scheduled;
    world->events->handled.type = FM_NONE;
}

void fmi_agenda_fill(fmi_agenda *queue, uint32_t count) {
    const fmi_column *columns = queue->listing.columns, *built_in = columns + queue->listing.count;
    fmi_agenda_clear(queue);
    for (uint32_t i = 0; i < count; i++) {
        fmi_event *event = fmi_event_in(queue, ++queue->rows_used);
        *event = (fmi_event){.time = ((const double *)built_in[FMI_TIME_COLUMN].data)[i],
                             .order = ((const int64_t *)built_in[FMI_ORDER_COLUMN].data)[i],
                             .target = ((const int64_t *)built_in[FMI_TARGET_COLUMN].data)[i]};
        for (uint32_t arg = 0; arg < queue->listing.count; arg++) {
            event->args[arg] = fmi_load(columns[arg].data, columns[arg].type, (int32_t)i);
        }
        queue->heap[i] = (fmi_event_key){queue->rows_used, (uint64_t)event->order};
    }
    fmi_keys_sort(queue->heap, count, queue->heap + count);
    for (uint32_t i = 0; i < count; i++) push(queue, (uint32_t)queue->heap[i].low);
}

void fmi_events_mark(fm_world *world) {
    for (uint32_t i = 0; world->events && i < world->events->count; i++) {
        world->events->queues[i].undo_before = world->events->scheduled;
        world->events->queues[i].listed = 0;
    }
}

void fmi_events_unmark(fm_world *world) {
    for (uint32_t i = 0; world->events && i < world->events->count; i++) world->events->queues[i].undo_before = 0;
}

void fmi_events_undo(fm_world *world) {
    fmi_events *events = world->events;
    if (!events) return;
    const int64_t scheduled = events->queues[0].undo_before;
    for (fmi_agenda *queue = events->queues; queue < events->queues + events->count; queue++) {
        if (events->scheduled == scheduled && !queue->listed) continue;
        for (uint32_t i = 0; i < queue->size; i++) {
            const fmi_event *event = event_of(queue, queue->heap[i]);
            if (!is_cancelled(event) && event->order < scheduled) list(queue, event);
        }
        fmi_agenda_fill(queue, queue->listed);
    }
    fmi_events_restart(world, scheduled);
}
