/* Copies of a world's state, for checkpoints and for other threads. Also read as FFI declarations. */
#ifndef FORMIC_LIVE_SNAPSHOT_H
#define FORMIC_LIVE_SNAPSHOT_H

#include "store/save.h"

/* Memory that grows to hold what it is given. All zero is empty. */
typedef struct fmi_blob {
    void *data;
    uint64_t size, room;
} fmi_blob;

fm_status fmi_blob_resize(fmi_blob *blob, uint64_t size, fm_error *error); /* what it held may be lost */
fm_status fmi_blob_set(fmi_blob *blob, const void *data, uint64_t size, fm_error *error);
fm_status fmi_blob_pack(fmi_blob *blob, const fmi_snapshot *snapshot, fm_error *error); /* see fmi_save_unpack */
void fmi_blob_free(fmi_blob *blob);

#endif
