/* What an exported model's generated C shares with the code that runs it: see bindings/formic/compile/web. */
#ifndef FORMIC_WEB_WASM_MODEL_H
#define FORMIC_WEB_WASM_MODEL_H

#include "world/core.h"

/* The page calls it. */
#define FMW_EXPORT __attribute__((used, visibility("default")))

typedef struct fmw_model {
    fm_world_desc desc;
    fmi_world_extras extras;
    const uint32_t *rock; /* lengths of runs of cells: floor first, then rock, and so on */
    fmi_runner *const *measures;
} fmw_model;

/* In the order that page/simulator.js knows them by. */
typedef enum fmw_sort { FMW_NIL, FMW_NUMBER, FMW_BOOLEAN, FMW_TEXT } fmw_sort;

/* Generated. */
extern const fmw_model fmw_exported;
extern double fmw_variables[];
void fmw_install(fm_world *world); /* call it again after changing a variable */

/* simulator.c */
extern fm_world *fmw_world;
void fmw_answer(fmw_sort sort, double number, const char *text); /* the result of a measure */

#endif
