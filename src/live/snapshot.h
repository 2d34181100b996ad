/* Snapshots that cross from one thread to another. Also read as FFI declarations. */
#ifndef FORMIC_LIVE_SNAPSHOT_H
#define FORMIC_LIVE_SNAPSHOT_H

#include "store/state.h"

#endif
