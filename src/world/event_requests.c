/* Scheduling and cancelling, at once or put off. A parallel layer's requests are carried out after its actions, by the
 * ranks of their sources: for each, first those of its turn and then those of its actions. An `apply` that acts at once
 * has its own carried out when it is kept. */
#include <stdlib.h>
#include <string.h>

#include "world/actions.h"
#include "world/event_queue.h"

enum { FIRST_ROOM = 256, FOR_A_CELL = 4, PLACE_BITS = 48, WORKER_BITS = 12, KEYS_IN_A_BIN = 8, MOST_BIN_BITS = 11 };

typedef struct request {
    double time;
    int64_t target;
    uint64_t source; /* an id, or a cell */
    uint32_t site;
    uint16_t type;
    uint8_t stage; /* 0 in a turn, or 1 + the group of the action */
    double args[];
} request;

static size_t request_size(const fmi_events *events) { return sizeof(request) + events->most_args * sizeof(double); }

static request *request_at(const fmi_events *events, const fmi_requests *list, uint64_t place) {
    return (request *)(list->records + place * request_size(events));
}

int32_t fmi_request_now(fm_context *context, int32_t type, double time, int64_t target, const double *args) {
    fmi_events *events = context->world->events;
    fmi_agenda *queue = &events->queues[type];
    if (time < 0) {
        fmi_agenda_cancel(queue, target);
        return 1;
    }
    if (FMI_UNLIKELY(queue->pending == queue->capacity) && !fmi_agenda_make_room(queue)) {
        return FMI_RAISE(context, FM_CAPACITY,
                         "the event \"%s\" passed its capacity of %u pending; raise `capacity` where it is declared",
                         queue->name, queue->capacity);
    }
    fmi_agenda_add(queue, time, events->scheduled++, target, args);
    return 1;
}

/* Enough to cancel and schedule again all that can be pending, besides the layer's budget of actions. */
static uint64_t budget(const fm_world *world) {
    const fmi_layer *layer = world->layer;
    const uint64_t cells = layer && layer->type == FMI_CELLS ? world->space.cells : 0;
    return 2 * world->events->capacity + (layer ? layer->desc.actions : 0) + FOR_A_CELL * cells;
}

static int32_t over_budget(fm_context *context) {
    context->site = 0; /* no one line is at fault */
    return FMI_RAISE(context, FM_CAPACITY,
                     "this layer scheduled or cancelled over %.0f events; raise `capacity` where they are declared",
                     (double)budget(context->world));
}

static int32_t grow(fm_context *context, fmi_requests *list) {
    const uint64_t most = 2 * budget(context->world) + 1, doubled = list->room ? 2 * list->room : FIRST_ROOM;
    const uint64_t room = doubled < most ? doubled : most, bytes = room * request_size(context->world->events);
    char *records = bytes <= SIZE_MAX / 2 ? realloc(list->records, bytes) : NULL;
    if (!records) return FMI_RAISE(context, FM_MEMORY, "there is no memory for the events of this layer");
    list->records = records;
    list->room = room;
    return 1;
}

static uint8_t stage_of(const fm_context *context) {
    static const uint8_t GROUPS[] = {
        [FM_TARGET_CELL] = FMI_CELL_GROUP, [FM_TARGET_SELF] = FMI_SELF_GROUP, [FM_TARGET_ENTITY] = FMI_ENTITY_GROUP};
    return context->mode == FMI_APPLY ? 1 + GROUPS[context->world->actions[context->action].desc.target] : 0;
}

int32_t fmi_request(fm_context *context, int32_t type, double time, int64_t target) {
    const fmi_events *events = context->world->events;
    fmi_requests *list = fmi_requests_of(context);
    const bool applying = context->mode == FMI_APPLY;
    if (applying && FMI_UNLIKELY(list->count - list->before_apply >= budget(context->world)))
        return over_budget(context);
    if (FMI_UNLIKELY(list->count >= list->room)) {
        /* Which thread passes a layer's budget depends on the sharing, so once that is certain they only count. */
        if ((applying ? list->before_apply : list->count) > budget(context->world)) {
            list->count++;
            return 1;
        }
        if (grow(context, list) == FMI_ERROR) return FMI_ERROR;
    }
    request *added = request_at(events, list, list->count++);
    const uint64_t source = (uint64_t)(context->ids ? context->ids[context->source] : context->source);
    *added = (request){time, target, source, context->site, (uint16_t)type, stage_of(context)};
    for (uint32_t i = 0; time >= 0 && i < events->queues[type].listing.count; i++) added->args[i] = context->values[i];
    return 1;
}

double fmi_due_after_apply(const fm_context *context, int32_t type, int64_t target, double due) {
    const fmi_requests *list = fmi_requests_of(context);
    for (uint64_t i = list->before_apply; i < list->count && i < list->room; i++) {
        const request *r = request_at(context->world->events, list, i);
        if (r->type == type && r->target == target && (due < 0 || r->time < due)) due = r->time;
    }
    return due;
}

static int32_t carry_out(fm_context *context, const request *r) {
    fmi_kind *kind = context->world->events->queues[r->type].kind;
    if (kind && fmi_find_in_run(kind, fmi_id_run_of(kind), kind->flags, r->target) == FM_NONE) return 0;
    context->site = r->site;
    return fmi_request_now(context, r->type, r->time, r->target, r->args);
}

void fmi_requests_keep(fm_context *context) {
    fmi_requests *list = fmi_requests_of(context);
    for (uint64_t i = list->before_apply; i < list->count; i++) {
        if (carry_out(context, request_at(context->world->events, list, i)) == FMI_ERROR) break;
    }
    list->count = list->before_apply;
}

/* One thread has made all the requests of a source in a stage, so their places give their order. */
static fmi_event_key key_of(const fmi_events *events, uint64_t rank_key, uint64_t worker, uint64_t place) {
    const request *r = request_at(events, &events->requests[worker], place);
    return (fmi_event_key){((uint64_t)r->stage << WORKER_BITS | worker) << PLACE_BITS | place,
                           fmi_rank(rank_key, r->source)};
}

static const request *request_of(const fmi_events *events, fmi_event_key key) {
    const uint64_t worker = key.low >> PLACE_BITS & ((1 << WORKER_BITS) - 1);
    return request_at(events, &events->requests[worker], key.low & (((uint64_t)1 << PLACE_BITS) - 1));
}

/* Ranks are spread evenly, so their first bits cut the sort into short ones. */
static void sort_requests(const fm_world *world, uint64_t total) {
    const fmi_events *events = world->events;
    const uint64_t rank_key = fmi_rank_key(world);
    uint32_t bits = 1;
    while (bits < MOST_BIN_BITS && total >> bits > KEYS_IN_A_BIN) bits++;
    uint64_t ends[(1 << MOST_BIN_BITS) + 1];
    memset(ends, 0, ((1U << bits) + 1) * sizeof *ends);
    for (int placing = 0; placing < 2; placing++) {
        for (uint32_t worker = 0; worker < world->threads; worker++) {
            for (uint64_t place = 0; place < events->requests[worker].count; place++) {
                const fmi_event_key key = key_of(events, rank_key, worker, place);
                const uint64_t at = ends[(key.high >> (64 - bits)) + !placing]++;
                if (placing) events->sorting[at] = key;
            }
        }
        for (uint32_t bin = 0; !placing && bin < 1U << bits; bin++) ends[bin + 1] += ends[bin];
    }
    for (uint64_t bin = 0, first = 0; bin < 1U << bits; first = ends[bin++]) {
        fmi_keys_sort(events->sorting + first, ends[bin] - first, events->sorting + total);
    }
}

static void resolve(fm_context *context, void *user, uint32_t job) {
    enum { LOOK_AHEAD = 8 };
    (void)job;
    fmi_events *events = context->world->events;
    const uint64_t total = *(const uint64_t *)user, needed = total + total / 2;
    if (total > budget(context->world)) {
        over_budget(context);
        return;
    }
    if (needed > events->sorting_room) {
        free(events->sorting);
        events->sorting = calloc(needed + needed / 4, sizeof *events->sorting);
        events->sorting_room = events->sorting ? needed + needed / 4 : 0;
    }
    if (!events->sorting) {
        (void)FMI_RAISE(context, FM_MEMORY, "there is no memory for the events of this layer");
        return;
    }
    sort_requests(context->world, total);
    for (uint64_t i = 0; i < total; i++) {
        if (i + LOOK_AHEAD < total) __builtin_prefetch(request_of(events, events->sorting[i + LOOK_AHEAD]));
        if (carry_out(context, request_of(events, events->sorting[i])) == FMI_ERROR) return;
    }
}

fm_status fmi_requests_resolve(fm_world *world, fm_error *error) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < world->threads; i++) total += world->events->requests[i].count;
    const fm_status status = total ? fmi_share(world, 1, resolve, &total, error) : FM_OK;
    for (uint32_t i = 0; i < world->threads; i++) world->events->requests[i].count = 0;
    return status;
}

void fmi_requests_free(fm_world *world) {
    if (!world->events) return;
    for (uint32_t i = 0; world->events->requests && i < world->threads; i++) free(world->events->requests[i].records);
    free(world->events->sorting);
}
