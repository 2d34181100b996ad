/* What POSIX threads leave to the system. */
#ifndef FORMIC_OS_THREAD_H
#define FORMIC_OS_THREAD_H

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>

/* Starts a thread that takes no signals, so that the host program's stay with its own threads. Returns an `errno`. */
int fmi_thread_spawn(pthread_t *thread, void *(*body)(void *), void *argument);

/* From now on the system gives no socket to this thread, nor to those that it starts. False if it cannot do that. */
bool fmi_thread_go_offline(void);

/* Waits no longer than `seconds`, whatever is done to the time of day. False if it got nothing. */
bool fmi_semaphore_wait(sem_t *semaphore, double seconds);

#endif
