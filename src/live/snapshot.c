#include "live/snapshot.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

fm_status fmi_blob_resize(fmi_blob *blob, uint64_t size, fm_error *error) {
    if (size > blob->room) {
        const uint64_t room = blob->room ? size + size / 4 : size; /* what has grown once will grow again */
        void *data = malloc(room);
        if (!data) {
            return fmi_fail(error, FM_MEMORY, "no memory for a copy of the state (%s)",
                            fmi_format_size((double)size).text);
        }
        free(blob->data);
        blob->data = data;
        blob->room = room;
    }
    blob->size = size;
    return FM_OK;
}

fm_status fmi_blob_set(fmi_blob *blob, const void *data, uint64_t size, fm_error *error) {
    fm_status status = fmi_blob_resize(blob, size, error);
    if (!status && size) memcpy(blob->data, data, size);
    return status;
}

fm_status fmi_blob_pack(fmi_blob *blob, const fmi_snapshot *snapshot, fm_error *error) {
    fm_status status = fmi_blob_resize(blob, fmi_save_size(snapshot), error);
    if (!status) fmi_save_pack(snapshot, blob->data);
    return status;
}

void fmi_blob_free(fmi_blob *blob) {
    free(blob->data);
    *blob = (fmi_blob){0};
}
