/* Puts a world's fields on a device. Also read as FFI declarations. */
#ifndef FORMIC_GPU_WORLD_DEVICE_H
#define FORMIC_GPU_WORLD_DEVICE_H

#include "gpu/device_list.h"
#include "world/layout.h"

/* `choice` is as for fmi_device_pick. On failure the world stays on the CPU, unchanged. */
fm_status fmi_world_use_device(fm_world *world, const char *choice, fm_error *error);

/* The bytes moved to the world's device and from it so far, and the device. */
const fmi_device_info *fmi_world_device(const fm_world *world, uint64_t *bytes_up, uint64_t *bytes_down);

#endif
