/* What a world sends out during a tick. A world has an outbox only while someone listens, and none of it is state.
 * Also read as FFI declarations. */
#ifndef FORMIC_LIVE_OUTBOX_H
#define FORMIC_LIVE_OUTBOX_H

#include "live/snapshot.h"

enum { FMI_REASON_DIED = -1, FMI_REASON_KILLED = -2 };

typedef struct fmi_letter {
    uint64_t rank;
    int64_t victim; /* of a reason */
    const char *bytes;
    uint32_t size, layer, number;
    int32_t type; /* the sender's own number, or one of the two above */
    bool buffered;
} fmi_letter;

typedef struct fmi_outbox {
    fmi_letter *letters;
    char *bytes;
    uint64_t count, used; /* both pass the room once it is full */
    uint64_t lost;
    bool deaths; /* whether anyone listens for them */
    fmi_blob living, dead;
    int64_t first_new;
    fm_live *owner; /* NULL unless the run is in C */
} fmi_outbox;

fmi_outbox *fmi_outbox_create(void);
void fmi_outbox_destroy(fmi_outbox *outbox);

/* Empties it and gives it to a world, before a tick or a message. */
fm_status fmi_outbox_open(fmi_outbox *outbox, fm_world *world, fm_error *error);

/* Takes it back. It then has `count` letters, in the order that one thread would have sent them, and if `deaths` is
 * set, the ascending ids of those who died in `dead`. */
fm_status fmi_outbox_close(fmi_outbox *outbox, fm_world *world, fm_error *error);

/* These need an open outbox, and are safe in a parallel layer. What does not fit is counted in `lost`. */
void fmi_post(fm_context *context, int32_t type, const void *bytes, uint32_t size);
char *fmi_post_room(fm_context *context, int32_t type, uint32_t size); /* for the caller to fill; NULL if lost */
void fmi_post_reason(fm_context *context, const fmi_kind *kind, int32_t slot, bool killed, const char *reason);

#endif
