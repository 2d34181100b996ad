/* The public C verbs for channels and rally fields. */
#include "world/verbs_check.h"

static bool is_channel(fm_context *context, int32_t channel) {
    if ((uint32_t)channel >= context->world->field_count) return REJECT(context, "there is no channel %d", channel);
    return allowed(context, LOOKING, "a channel");
}

static fm_vector pair(const fm_context *context, double first) { return (fm_vector){first, context->second}; }

fm_vector fm_sample(fm_context *context, int32_t channel, double x, double y) {
    return is_channel(context, channel) ? pair(context, fmi_channel_sample(context, channel, x, y, 0)) : (fm_vector){0};
}

fm_vector fm_gradient(fm_context *context, int32_t channel, double x, double y) {
    return is_channel(context, channel) ? pair(context, fmi_channel_gradient(context, channel, x, y, 0))
                                        : (fm_vector){0};
}

fm_vector fm_channel_total(fm_context *context, int32_t channel) {
    return is_channel(context, channel) ? pair(context, fmi_channel_total(context, channel)) : (fm_vector){0};
}

bool fm_channel_deposit(fm_context *context, int32_t channel, fm_deposit deposit) {
    if (!is_channel(context, channel) || !allowed(context, ACTING | MODE(FMI_CELL_RULE), "a deposit")) return false;
    double amount_y = context->world->fields[channel].components == 2 ? deposit.amount_y : 0;
    return fmi_deposit(context, channel, deposit.x, deposit.y, 0, deposit.amount, amount_y, 0) > 0;
}
