/* What can be done to a world between its ticks. Also read as FFI declarations. */
#ifndef FORMIC_WORLD_TICK_H
#define FORMIC_WORLD_TICK_H

#include "world/layout.h"

/* Fails if the world is running a callback, or a tick has failed half-way. */
fm_status fmi_world_usable(const fm_world *world, fm_error *error);

/* Makes the first `count` rows a kind's entities, and forgets all that was derived from its old ones. */
void fmi_kind_restart(fmi_kind *kind, uint32_t count);

/* Between these two, context 0 handles a message with full access. Unless it went `well`, the world is broken. */
void fmi_input_begin(fm_world *world);
void fmi_input_end(fm_world *world, bool well);

#endif
