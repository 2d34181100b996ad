/* What an exported model's generated C shares with the code that runs it: see bindings/formic/compile/emit/web. */
#ifndef FORMIC_WEB_WASM_MODEL_H
#define FORMIC_WEB_WASM_MODEL_H

#include "base/text.h"
#include "world/events.h"

/* The page calls it. */
#define FMW_EXPORT __attribute__((used, visibility("default")))

typedef struct fmw_model {
    fm_world_desc desc;
    fmi_world_extras extras;
    const uint32_t *rock; /* lengths of runs of cells: floor first, then rock, and so on */
} fmw_model;

/* Generated. */
extern const fmw_model fmw_exported;
extern double fmw_variables[];
void fmw_install(fm_world *world); /* call it again after changing a variable */

/* simulator.c */
extern fm_world *fmw_world;

#endif
