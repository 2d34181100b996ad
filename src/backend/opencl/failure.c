/* Turns a kernel's failure into the CPU's message, by giving the core the same numbers that the kernel could not take.
 */
#include "world/failure.h"
#include "backend/opencl/resident.h"
#include "world/actions.h"
#include "world/paths.h"

static void repeat(fmi_resident *r, const fmi_site *sites, fm_context *context, const fmk_failure *failure) {
    const double a = failure->numbers[0], b = failure->numbers[1], c = failure->numbers[2];
    const bool deep = r->world->space.depth;
    const uint32_t subject = failure->subject;
    fmi_kind *kinds = r->world->kinds;
    switch (failure->cause) {
    case FMK_SAID_BY_SITE: {
        const fmi_site *site = &sites[failure->site];
        fmi_fail(&context->error, FM_INVALID, "%s", site->message);
        for (int i = 0; i < 3 && site->shown[i].after; i++) {
            const fm_error start = context->error;
            const double number = failure->numbers[i];
            fmi_fail(&context->error, FM_INVALID, "%s%s%s", start.message,
                     site->shown[i].is_text ? sites[(uint32_t)number].message : FMI_SHOWN(number),
                     site->shown[i].after);
        }
        break;
    }
    case FMK_BAD_BETWEEN: fmi_random_between(context, a, b); break;
    case FMK_BAD_UNIFORM: fmi_random_uniform(context, a, b); break;
    case FMK_BAD_NORMAL: fmi_random_normal(context, a, b); break;
    case FMK_BAD_LOGNORMAL: fm_lognormal(context, a, b); break;
    case FMK_BAD_EXPONENTIAL: fm_exponential(context, a); break;
    case FMK_BAD_GAMMA: fm_gamma(context, a, b); break;
    case FMK_BAD_BETA: fm_beta(context, a, b); break;
    case FMK_BAD_POISSON: fm_poisson(context, a); break;
    case FMK_BAD_BINOMIAL: fm_binomial(context, a, b); break;
    case FMK_BAD_MOVE:
        deep ? fmi_cube_move(context, &kinds[subject], 0, a, b, c) : fmi_move(context, &kinds[subject], 0, a, b);
        break;
    case FMK_BAD_MOVE_TO:
        deep ? fmi_cube_move_to(context, &kinds[subject], 0, a, b, c) : fmi_move_to(context, &kinds[subject], 0, a, b);
        break;
    case FMK_BAD_SPAWN:
        deep ? fmi_cube_spawn_at(context, NULL, 0, &kinds[subject], a, b, c)
             : fmi_spawn_at(context, NULL, 0, &kinds[subject], a, b);
        break;
    case FMK_BAD_SAMPLE: fmi_bad_point(context, a, b, c); break;
    case FMK_BAD_DEPOSIT: fmi_deposit(context, (int32_t)subject, a, b, c, 0, 0, 0); break;
    case FMK_BAD_AMOUNT: fmi_deposit(context, (int32_t)subject, 0, 0, 0, a, b, c); break;
    case FMK_BAD_COST: fmi_bad_cost(context, &r->world->cell.columns[subject], (int32_t)a, b); break;
    case FMK_OVERFLOW:
        fmi_fail(&context->error, FM_CAPACITY, "a deposit would take a cell past %g; deposit less or evaporate more",
                 FMI_FIELD_LIMIT);
        break;
    case FMK_OVER_BUDGET: fmi_over_budget(context); break;
    default: {
        fmi_kind full = kinds[subject];
        full.live = full.capacity;
        fmi_no_room(context, &full);
    }
    }
}

/* Births and budgets fail in nobody's turn. */
static fm_entity subject_of(const fmi_device_run *run, const fmk_failure *failure) {
    const bool in_turn = failure->cause < FMK_OVERFLOW && failure->source < run->frame.sources;
    return (fm_entity){run->kind ? run->kind->number : FM_NONE, in_turn ? (int32_t)failure->source : FM_NONE};
}

void fmi_explain_failure(fmi_device_run *run) {
    fmk_failure failures[FMK_FAILURE_ROOM], *first = failures;
    const uint32_t count = run->report[FMK_FAILURES] < FMK_FAILURE_ROOM ? run->report[FMK_FAILURES] : FMK_FAILURE_ROOM;
    fm_error *error = &run->tools->failure;
    if (fmi_gpu_read(run->tools->gpu, run->resident->scratch[FMI_FAILURES], 0, failures, count * sizeof *first,
                     error)) {
        return;
    }
    for (uint32_t i = 1; i < count; i++) first = failures[i].turn < first->turn ? &failures[i] : first;
    fm_world *world = run->resident->world;
    fm_context *context = world->contexts[0];
    for (uint32_t i = 0; i < run->resident->array_count; i++) fmi_fetch(run->resident, &run->resident->arrays[i]);
    if (!fmi_tools_sound(run->tools)) return;
    repeat(run->resident, run->plan->sites, context, first);
    uint32_t site = first->cause == FMK_OVER_BUDGET ? 0 : first->site;
    do {
        fmi_trace_add(context, subject_of(run, first), run->plan->sites[site].where);
        site = run->plan->sites[site].from;
    } while (site);
    fmi_fail(error, FM_FAILED, "%s", context->error.message);
    world->trace = context->trace;
    context->trace.places[0] = 0;
    context->error.status = FM_OK;
}
