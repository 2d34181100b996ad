/* The simulator thread of a live run in C. */
#include <math.h>

#include "live/live.h"
#include "world/internal.h"
#include "world/tick.h"

/* A flood of messages must not hold up the ticks, nor copying take more than a fifth of the time. */
enum { MESSAGES_AT_ONCE = 1024, WORK_PER_COPY = 4 };
static const double PUBLISH_SECONDS = 0.004, STATISTICS_SECONDS = 0.1;

void fm_emit(fm_context *context, int32_t type, const double *values) {
    static const double ZEROS[FM_MAX_COLUMNS];
    const fmi_outbox *outbox = context->world->outbox;
    if (context->mode != FMI_FULL && context->mode != FMI_SEQUENTIAL && context->mode != FMI_PARALLEL) {
        (void)FMI_RAISE(context, FM_INVALID, "fm_emit is not allowed in this kind of callback");
    } else if (outbox && outbox->owner) {
        const fm_live *live = outbox->owner;
        const bool known = (uint32_t)type < live->desc.message_count;
        const fm_message message = {type, known ? live->desc.messages[type].fields.count : 0, values ? values : ZEROS};
        fm_error error;
        if (!known) {
            (void)FMI_RAISE(context, FM_INVALID, "there is no message %d to send", type);
        } else if (fmi_message_check(live, message, &error)) {
            (void)FMI_RAISE(context, error.status, "%s", error.message);
        } else {
            fmi_post(context, type, message.values, message.count * sizeof(double));
        }
    }
}

static void tell(fm_live *live, fm_message message) {
    if (live->desc.on && !fmi_message_push(live->outward, message)) live->outbox->lost++;
}

static void handle(fm_context *context, const fm_live *live, const fmi_envelope *message) {
    const double *values = message->values;
    if (message->type == FM_SPAWN) {
        fm_spawn(context, (int32_t)values[0], values[1], values[2], message->count > 3 ? values + 3 : NULL);
    } else {
        live->desc.messages[message->type].handle(context, values, live->desc.user);
    }
}

/* Handles a message, or makes a tick if there is none, and passes on what that sent out. */
static void advance(fm_live *live, const fmi_envelope *message) {
    fm_world *world = live->world;
    fmi_outbox *outbox = live->outbox;
    fm_error *error = &live->status->error;
    const bool stopped = world->stopped;
    live->changed = true;
    if (fmi_outbox_open(outbox, world, error)) return;
    if (message) {
        fmi_input_begin(world);
        handle(world->contexts[0], live, message);
        fmi_input_end(world, fmi_report(world->contexts[0], error) == FM_OK);
    } else {
        fm_world_step(world, 1, error);
    }
    if (fmi_outbox_close(outbox, world, error) || world->broken) return;
    for (const fmi_letter *letter = outbox->letters; letter < outbox->letters + outbox->count; letter++) {
        tell(live, (fm_message){letter->type, letter->size / sizeof(double), (const double *)letter->bytes});
    }
    for (uint64_t i = 0; i < outbox->dead.size / sizeof(int64_t); i++) {
        tell(live, (fm_message){FM_DIED, 1, &(double){(double)((const int64_t *)outbox->dead.data)[i]}});
    }
    if (world->stopped && !stopped) tell(live, (fm_message){FM_COMPLETE, 1, &(double){(double)world->tick}});
}

static void obey(fm_live *live, const fmi_envelope *message) {
    fmi_status *status = live->status;
    live->changed = true;
    if (message->type == FM_PAUSE || message->type == FM_RESUME) {
        status->paused = message->type == FM_PAUSE;
        live->steps = 0;
    } else if (message->type == FM_STEP) {
        status->paused = true;
        live->steps += message->count ? (uint64_t)message->values[0] : 1;
    } else if (message->type == FM_RESET) {
        status->error.status = FM_OK;
        live->steps = 0;
        fm_world_reset(live->world, message->count ? (uint64_t)message->values[0] : live->world->seed, &status->error);
    } else if (status->error.status) {
        live->outbox->lost++; /* a failed world cannot take it */
    } else {
        advance(live, message);
    }
}

static void take_params(fm_live *live) {
    const fmi_parcel *parcel = fmi_swap_take(live->params);
    if (parcel) live->desc.set_params(parcel->note.data, live->desc.user);
}

/* Returns whether there may be more. */
static bool take_messages(fm_live *live) {
    for (int i = 0; i < MESSAGES_AT_ONCE; i++) {
        uint64_t size;
        const fmi_envelope *message = fmi_queue_peek(live->inward, &size);
        take_params(live); /* after peeking, so that what was set before a message was sent comes before it */
        if (!message) return false;
        obey(live, message);
        fmi_queue_pop(live->inward);
    }
    return true;
}

static void measure(fm_context *context, void *user) {
    fm_live *live = user;
    live->desc.measure(context, live->status->measures, live->desc.user);
}

static void publish(fm_live *live) {
    fmi_status *status = live->status;
    fmi_snapshot *snapshot = NULL;
    if (!status->error.status && live->desc.measure) fm_world_measure(live->world, measure, live, &status->error);
    if (!status->error.status) fmi_snapshot_of(live->world, &snapshot, &status->error);
    status->lost = live->outbox->lost;
    const uint64_t size = sizeof *status + live->desc.measure_count * sizeof(double);
    if (snapshot) {
        fmi_blob_pack(&live->last_good, snapshot, &status->error);
    } else if (live->last_good.size) {
        fmi_save_unpack(live->last_good.data, live->last_good.size, true, &snapshot, NULL);
    }
    fmi_swap_publish(live->states, status, size, snapshot, &status->error);
    fmi_snapshot_free(snapshot);
    live->changed = false;
}

static bool running(const fm_live *live) {
    return !live->status->error.status && !live->world->stopped && (!live->status->paused || live->steps);
}

void *fmi_simulate(void *argument) {
    fm_live *live = argument;
    publish(live);
    double due = fmi_now(), publish_due = 0, counted_at = due, counted = 0;
    while (!fmi_bell_closed(live->simulator_bell)) {
        const bool flooded = take_messages(live);
        if (running(live) && (live->steps || fmi_now() >= due)) {
            due = fmi_next_beat(live->steps ? fmi_now() : due, live->desc.rate);
            live->steps -= live->steps > 0;
            counted++;
            advance(live, NULL);
        }
        const double now = fmi_now();
        if (now - counted_at >= STATISTICS_SECONDS) {
            tell(live,
                 (fm_message){FM_STATISTICS, 2, (double[]){(double)live->world->tick, counted / (now - counted_at)}});
            counted_at = now;
            counted = 0;
        }
        if (live->changed && now >= publish_due) {
            publish(live);
            publish_due = fmi_now() + fmax(PUBLISH_SECONDS, WORK_PER_COPY * (fmi_now() - now));
        }
        double wake = fmin(counted_at + STATISTICS_SECONDS, live->changed ? publish_due : INFINITY);
        if (running(live)) wake = live->steps ? 0 : fmin(wake, due);
        if (!flooded) fmi_bell_wait(live->simulator_bell, wake - fmi_now());
    }
    return NULL;
}
