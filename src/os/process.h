/* Other processes, and signals to this one. Also read as FFI declarations. */
#ifndef FORMIC_OS_PROCESS_H
#define FORMIC_OS_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Finds a program by its path, or by its name in the search path. */
bool fmi_program_find(const char *name, char *found, size_t room);

/* Runs the program whose path is words[0] in the background, with all its output in a file. Returns an `errno`. */
int32_t fmi_task_start(int32_t *process, const char *const *words, const char *log);
bool fmi_task_ended(int32_t process, bool wait); /* once it has, its number is no longer good */
void fmi_task_stop(int32_t process);             /* with all that it has started */

/* A program that reads what is sent to it. It outlives Ctrl-C, so that it can finish its file. */
typedef struct fmi_child {
    int32_t process, input;
} fmi_child;

bool fmi_child_start(fmi_child *child, const char *const *words); /* false with the cause in `errno` */
bool fmi_child_send(const fmi_child *child, const void *bytes, size_t size);
bool fmi_child_finish(fmi_child *child); /* waits for it; true if it succeeded */

/* Forks, or gives -1 with the cause in `errno`. The caller must have no other threads. A worker dies with its parent.
 */
int32_t fmi_worker_start(void);
void fmi_worker_stop(int32_t process);

/* Waits a while for a worker to end, and returns its process or 0. `status` is its own, or minus the fatal signal. */
int32_t fmi_worker_wait(double seconds, int32_t *status);

/* A process's number and the moment of its start tell it from every other, among those with the same system's name.
 * That name changes with each boot and in each container; it is "" if it is not known, and good until the next call. */
int32_t fmi_process_number(void);
int64_t fmi_process_start(int32_t process); /* -1 unless it is running */
const char *fmi_process_system(void);

/* Hands a request to stop, and the alarm, to these. Passing the limit on a file's size becomes an error like a full
 * disk. A handler may call the two functions after this. */
void fmi_signals_handle(void (*on_stop)(int), void (*on_alarm)(int));
void fmi_alarm_set(uint32_t seconds);
void fmi_exit_at_once(const char *message, int32_t status);

#endif
