/* Read-only memory that the Lua states of a process share, so that a data file is parsed and held once. A block lives
 * until its last holder lets go. Also read as FFI declarations. */
#ifndef FORMIC_FORMATS_SHARED_H
#define FORMIC_FORMATS_SHARED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed memory that only the caller holds, or NULL. */
void *fmi_shared_new(size_t size);

/* As realloc, for a block that only the caller holds. */
void *fmi_shared_resize(void *data, size_t size);

/* A list of blocks, which holds them and has the sum of their sizes. */
void *fmi_shared_bundle(void *const *parts, size_t count);

/* Adds a holder, and returns the block. */
void *fmi_shared_hold(void *data);

/* Lets others find a block, which must not change from now on. The note describes it. False if memory ran out. */
bool fmi_shared_publish(void *data, const char *key, const char *note, size_t note_size);

/* Makes the caller a holder of the block with that key. NULL if there is none. */
void *fmi_shared_find(const char *key);

/* A list that holds every block that can be found now, or NULL. */
void *fmi_shared_hold_published(void);

const char *fmi_shared_note(const void *data, size_t *size);
size_t fmi_shared_size(const void *data);
void fmi_shared_release(void *data);

/* The XXH3 of a regular file's bytes, as fmi_bytes_digest gives it. Anything else is left unread, and gives 0. */
uint64_t fmi_file_digest(const char *path);

#endif
