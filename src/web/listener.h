/* The socket that `formic serve` listens on. */
#ifndef FORMIC_WEB_LISTENER_H
#define FORMIC_WEB_LISTENER_H

#include <stdbool.h>
#include <stdint.h>

#include "formic/status.h"

typedef struct fmi_listener {
    int32_t socket, port; /* the socket does not block */
    bool loopback;
} fmi_listener;

/* `host` is a numeric address. Port 0 takes any that is free. */
fm_status fmi_listen(const char *host, int32_t port, fmi_listener *listener, fm_error *error);

#endif
