/* Gives the events that are due their turns, in order of time and then of scheduling. */
#include "world/event_queue.h"
#include "world/link_internal.h"

enum { FEW_HOLES = 1024, FEW_LINKS = 1 << 14, ROWS_FOR_A_LINK = 16 };

/* The queue whose first event is the next, or NULL if none is due. */
FMI_INLINE fmi_agenda *next_queue(const fm_world *world) {
    const fmi_events *events = world->events;
    fmi_agenda *next = NULL;
    double least = (double)world->tick;
    for (fmi_agenda *queue = events->queues; queue < events->queues + events->count; queue++) {
        if (!queue->size) continue;
        const double time = fmi_agenda_time(queue);
        if (time > least || (time == least && next && fmi_agenda_first(next)->order <= fmi_agenda_first(queue)->order))
            continue;
        next = queue;
        least = time;
    }
    return next;
}

bool fmi_events_due(const fm_world *world) { return next_queue(world) != NULL; }

/* Slots move only between runs of a layer, so one ends where the dead begin to take up time or room. A tick starts
 * with no holes, so this falls at the same event in any run. */
FMI_INLINE bool has_many_holes(const fmi_kind *kind) {
    const uint32_t holes = kind->used - kind->live;
    return FMI_UNLIKELY(holes > FEW_HOLES) && (holes > kind->live || holes > fmi_event_holes(kind));
}

FMI_INLINE bool must_pause(const fm_world *world) {
    for (const fmi_kind *kind = world->kinds; kind < world->kinds + world->kind_count; kind++) {
        if (has_many_holes(kind)) return true;
    }
    return world->next_link_id > world->events->last_link_id; /* the holes among links do differ by run */
}

/* So each handler may have as many births as a layer. */
void fmi_events_make_room(fm_world *world) {
    for (fmi_kind *kind = world->kinds; kind < world->kinds + world->kind_count; kind++) {
        if (has_many_holes(kind)) fmi_compact(world, kind);
        kind->slot_limit = kind->slots;
    }
    fmi_links_tidy(world);
    int64_t rows = 0;
    for (const fmi_kind *kind = world->kinds; kind < fmi_kinds_end(world); kind++) rows += kind->live;
    world->events->last_link_id = world->next_link_id + FEW_LINKS + rows / ROWS_FOR_A_LINK;
}

int32_t fmi_next_event(fm_context *context) {
    fm_world *world = context->world;
    fmi_events *events = world->events;
    fmi_handled *handled = &events->handled;
    if (FMI_UNLIKELY(context->error.status || FMI_LOAD(context->halt[0]))) return FM_NONE;
    for (fmi_agenda *queue; !must_pause(world) && (queue = next_queue(world));) {
        fmi_kind *kind = queue->kind;
        const int64_t target = fmi_agenda_first(queue)->target;
        const int32_t slot = kind ? fmi_find_in_run(kind, fmi_id_run_of(kind), kind->flags, target) : (int32_t)target;
        const fmi_event *event = fmi_agenda_take(queue);
        if (!event || slot == FM_NONE) continue;
        handled->slot = slot;
        handled->time = event->time;
        for (uint32_t i = 0; i < queue->listing.count; i++) handled->args[i] = event->args[i];
        context->key = events->key + (uint64_t)event->order * FMI_STEP_ACTION;
        context->draws = 0;
        context->top = 0;
        return handled->type = (int32_t)(queue - events->queues);
    }
    return handled->type = FM_NONE;
}
