/* Places for entities that have none: a spring layout that follows a network from one drawing to the next. It belongs
 * to whoever draws, and is no part of the state. Also read as FFI declarations. */
#ifndef FORMIC_VIEW_LAYOUT_H
#define FORMIC_VIEW_LAYOUT_H

#include "view/scene.h"

typedef struct fmi_layout fmi_layout;

fmi_layout *fmi_layout_new(void); /* NULL without memory */
void fmi_layout_free(fmi_layout *layout);

/* Points the crowds of a network's scene at places on its sheet, which are good until the next call. Nothing moves
 * unless the entities or their links have changed. The work is bounded, and the places depend only on the scenes that
 * the layout has been given. False without memory. */
bool fmi_layout_place(fmi_layout *layout, const fmi_scene *scene, int64_t tick);

#endif
