#include "live/snapshot.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static fm_status resize(fmi_bytes *bytes, uint64_t size, fm_error *error) {
    if (size > bytes->room) {
        const uint64_t room = bytes->room ? size + size / 4 : size; /* what has grown once will grow again */
        void *data = malloc(room);
        if (!data) {
            return fmi_fail(error, FM_MEMORY, "no memory for a copy of the state (%s)",
                            fmi_format_size((double)size).text);
        }
        free(bytes->data);
        bytes->data = data;
        bytes->room = room;
    }
    bytes->size = size;
    return FM_OK;
}

fm_status fmi_bytes_set(fmi_bytes *bytes, const void *data, uint64_t size, fm_error *error) {
    fm_status status = resize(bytes, size, error);
    if (!status && size) memcpy(bytes->data, data, size);
    return status;
}

fm_status fmi_bytes_pack(fmi_bytes *bytes, const fmi_snapshot *snapshot, fm_error *error) {
    fm_status status = resize(bytes, fmi_save_size(snapshot), error);
    if (!status) fmi_save_pack(snapshot, bytes->data);
    return status;
}

void fmi_bytes_free(fmi_bytes *bytes) {
    free(bytes->data);
    *bytes = (fmi_bytes){0};
}
