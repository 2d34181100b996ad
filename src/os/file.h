/* Files and folders, beyond what stdio can do. Unless it says otherwise, a function returns an `errno`.
 * Also read as FFI declarations. */
#ifndef FORMIC_OS_FILE_H
#define FORMIC_OS_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct fmi_file_info {
    uint64_t device, inode, size;
    uint64_t written, changed; /* in nanoseconds: its bytes, and anything about it */
    bool regular;
} fmi_file_info;

int32_t fmi_file_stat(const char *path, fmi_file_info *info);
int32_t fmi_file_cut(const char *path, int64_t size); /* drops what lies past `size` */
int32_t fmi_create_file(const char *path);            /* 1, or 0 if it exists, or -1 with the cause in `errno` */

/* Open files. No child process inherits one. */
int32_t fmi_file_open(const char *path); /* to read, without waiting for a pipe; -1 with the cause in `errno` */
void fmi_file_close(int32_t file);
int64_t fmi_file_size(int32_t file);                                        /* -1 unless it is a regular file */
int32_t fmi_file_read(int32_t file, uint64_t at, void *bytes, size_t size); /* zeros past its end */
int32_t fmi_file_write(int32_t file, uint64_t at, const void *bytes, size_t size);
int32_t fmi_file_append(int32_t file, const void *bytes, size_t size); /* this suits a pipe too */
int32_t fmi_file_append_all(int32_t file, int32_t source);
int32_t fmi_file_overwrite(const char *path, int32_t source); /* in place, so that its links and its owner keep it */
bool fmi_file_detach(int32_t file);            /* from now on it is a private copy; false if none could be made */
void *fmi_file_map(int32_t file, size_t size); /* to read, until fmi_memory_unmap; NULL with the cause in `errno` */
void *fmi_file_map_copy(int32_t file,
                        size_t size); /* the same, but it may be written, which leaves the file as it is */

int32_t fmi_folder_create(const char *path); /* unless it exists */
void fmi_folder_remove(const char *path);    /* with all that is in it; links are not followed */

/* The paths of the plain files under a folder, one by one, and then NULL. A walk is NULL without memory. */
void *fmi_walk_open(const char *folder);
const char *fmi_walk_next(void *walk);
void fmi_walk_close(void *walk);

/* The names in one folder, with "." and "..", and then NULL. A listing is NULL if the folder cannot be read. */
void *fmi_listing_open(const char *folder);
const char *fmi_listing_next(void *listing);
void fmi_listing_close(void *listing);

#endif
