/* The Lua states that run a world's callbacks, one for each thread. Also read as FFI declarations. */
#ifndef FORMIC_ENGINE_HOST_H
#define FORMIC_ENGINE_HOST_H

#include "backend/opencl/world_device.h"
#include "base/error.h"
#include "live/outbox.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/library.h"
#include "os/machine.h"
#include "os/memory.h"
#include "world/core.h"
#include "world/events.h"
#include "world/failure.h"
#include "world/link_core.h"
#include "world/tick.h"

typedef struct fmi_host fmi_host;

/* states.c. Destroying a host destroys the world it was given. */
fm_status fmi_host_create(uint32_t threads, fmi_host **out, fm_error *error);
void fmi_host_destroy(fmi_host *host);

/* Hands a request to states `first` to `last`, each on its own thread: see bindings/formic/runtime/worker.lua. */
void fmi_host_ask(fmi_host *host, uint32_t first, uint32_t last, const char *request, size_t size);

/* A state's last answer, good until its next. NULL if it could not be started or ran out of memory. */
const char *fmi_host_answer(const fmi_host *host, uint32_t number, size_t *size);
const char *fmi_host_failure(const fmi_host *host, uint32_t number);

/* Gives the host a planned world, whose callbacks become its states'. */
void fmi_host_adopt(fmi_host *host, fm_world *world);
fm_status fmi_host_open(fmi_host *host, fm_error *error);
bool fmi_host_apply(fm_context *context, const fm_act *act, void *user);
void fmi_host_handle(fm_context *context); /* the event that is `handled` */
int32_t *fmi_host_halt(fmi_host *host, uint32_t number);

/* Stops whatever the states are running. Safe in a signal handler. */
void fmi_host_interrupt(fmi_host *host);
void fmi_host_resume(fmi_host *host); /* withdraws an interrupt */

/* The host to interrupt on a signal. Once the last of these is called, which tells whether it is for the first time, so
 * is every host that is watched later. */
void fmi_watch(fmi_host *host);
void fmi_unwatch(fmi_host *host);
bool fmi_interrupt_watched(void);

/* interrupts.c */
void fmi_catch_signals(void);
void fmi_defer_signals(void); /* the first signal is only noted, and a second interrupts */
int32_t fmi_caught_signal(void);

/* stamp.c. A number that changes whenever the file does, or 0 if there is none. */
uint64_t fmi_file_stamp(const char *path);

#endif
