/* What a callback does with events. A time is checked when it is given, and the rest is done as the mode asks. */
#include "world/event_queue.h"
#include "world/internal.h"

double fmi_time(const fm_world *world) {
    const fmi_events *events = world->events;
    return events && events->handled.type != FM_NONE ? events->handled.time : (double)world->tick;
}

static int32_t request(fm_context *context, int32_t type, double time, int64_t target) {
    if (target == FM_NONE) return 0;
    if (context->mode != FMI_FULL && context->mode != FMI_SEQUENTIAL) return fmi_request(context, type, time, target);
    return fmi_request_now(context, type, time, target, context->values);
}

static int32_t bad_time(fm_context *context, int32_t type, bool is_delay, double when) {
    const char *name = context->world->events->queues[type].name;
    when = fmi_canonical(when);
    if (is_delay) {
        return FMI_RAISE(context, FM_INVALID,
                         "the delay of the event \"%s\" must be 0 or more, since none can be in the past; got %s", name,
                         FMI_SHOWN(when));
    }
    return FMI_RAISE(context, FM_INVALID, "the event \"%s\" cannot be set for %s%s; the time is now %s", name,
                     FMI_SHOWN(when), when == when ? ", which is in the past" : "",
                     FMI_SHOWN(fmi_time(context->world)));
}

int32_t fmi_schedule(fm_context *context, int32_t type, bool is_delay, double when, int64_t target) {
    const double now = fmi_time(context->world);
    if (FMI_UNLIKELY(!(when >= (is_delay ? 0 : now)))) return bad_time(context, type, is_delay, when);
    return request(context, type, when + (is_delay ? now : 0), target); /* the sum is never -0 */
}

int32_t fmi_cancel(fm_context *context, int32_t type, int64_t target) { return request(context, type, -1, target); }

double fmi_due(fm_context *context, int32_t type, int64_t target) {
    if (target == FM_NONE) return -1;
    const double due = fmi_agenda_due(context->world, &context->world->events->queues[type], target);
    return context->mode == FMI_APPLY ? fmi_due_after_apply(context, type, target, due) : due;
}
