/* The one world of an exported page, as page/simulator.js drives it. A function that gives a status leaves the cause
 * of a failure for fmw_text. */
#include <string.h>

#include "field/field.h"
#include "web/wasm/model.h"
#include "world/failure.h"

fm_world *fmw_world;

static fm_error failure;
static fmi_trace trace;
static fmi_row_text subject, event;
static const char *text;

static fm_status explained(fm_status status) {
    if (!status) return FM_OK;
    text = failure.message;
    if (!fmw_world) return status;
    trace = fmw_world->trace;
    subject = trace.places[0] ? fmi_show_subject(fmw_world, trace.subject, false) : (fmi_row_text){""};
    event = fmi_show_event(fmw_world);
    fmw_world->trace.places[0] = 0;
    return status;
}

static void lay_rock(uint8_t *rock, uint32_t cells) {
    for (uint32_t cell = 0, run = 0; cell < cells; run++) {
        for (uint32_t left = fmw_exported.rock[run]; left > 0; left--) rock[cell++] = run % 2;
    }
}

FMW_EXPORT fm_status fmw_open(void) {
    fm_status status = fmi_world_plan(&fmw_exported.desc, &fmw_exported.extras, &fmw_world, &failure);
    if (!status) status = fmi_world_open(fmw_world, NULL, &failure);
    if (status) return explained(status);
    if (fmw_world->rock) lay_rock(fmw_world->rock, fmw_world->space.cells);
    fmi_rock_ready(fmw_world);
    fmw_install(fmw_world);
    return FM_OK;
}

/* The page has checked the value against the range that the model was translated for. */
FMW_EXPORT void fmw_set(uint32_t variable, double value) {
    fmw_variables[variable] = value;
    fmw_install(fmw_world);
    for (uint32_t i = 0; i < fmw_world->field_count; i++) {
        fmi_field_configure(&fmw_world->fields[i], &fmw_world->channels[i].field, NULL);
    }
}

FMW_EXPORT fm_status fmw_reset(double seed) { return explained(fm_world_reset(fmw_world, (uint64_t)seed, &failure)); }
FMW_EXPORT fm_status fmw_step(uint32_t ticks) { return explained(fm_world_step(fmw_world, ticks, &failure)); }
FMW_EXPORT double fmw_tick(void) { return (double)fmw_world->tick; }
FMW_EXPORT bool fmw_stopped(void) { return fmw_world->stopped; }
FMW_EXPORT uint64_t fmw_hash(void) { return fm_world_hash(fmw_world); }

FMW_EXPORT const char *fmw_failed_places(void) { return trace.places; }
FMW_EXPORT const char *fmw_failed_subject(void) { return subject.text; }
FMW_EXPORT const char *fmw_failed_event(void) { return event.text; }

/* Where a failure arose that does not name its line: a site if there is one, or else a layer, with -1 for the setup. */
FMW_EXPORT uint32_t fmw_failed_site(void) { return fmw_world ? fmw_world->failed_site : 0; }
FMW_EXPORT int32_t fmw_failed_layer(void) {
    return fmw_world && fmw_world->layer ? (int32_t)fmw_world->layer->number : -1;
}

FMW_EXPORT fm_status fmw_measure(uint32_t number) {
    const fm_status status = fmi_measure_compiled(fmw_world, number + 1, &failure);
    text = fmw_world->answer.text.bytes;
    return explained(status);
}

FMW_EXPORT fmi_plain_sort fmw_answer_sort(void) { return fmw_world->answer.sort; }
FMW_EXPORT double fmw_number(void) {
    return fmw_world->answer.sort == FMI_TEXT ? fmw_world->answer.text.length : fmw_world->answer.number;
}
FMW_EXPORT const char *fmw_text(void) { return text; }
