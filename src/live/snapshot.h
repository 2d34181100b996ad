/* Copies of a world's state, for checkpoints and for other threads. Also read as FFI declarations. */
#ifndef FORMIC_LIVE_SNAPSHOT_H
#define FORMIC_LIVE_SNAPSHOT_H

#include "store/save.h"

/* Memory that grows to hold what it is given. All zero is empty. */
typedef struct fmi_bytes {
    void *data;
    uint64_t size, room;
} fmi_bytes;

fm_status fmi_bytes_set(fmi_bytes *bytes, const void *data, uint64_t size, fm_error *error);
fm_status fmi_bytes_pack(fmi_bytes *bytes, const fmi_snapshot *snapshot, fm_error *error); /* see fmi_save_unpack */
void fmi_bytes_free(fmi_bytes *bytes);

#endif
