#include "os/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE = 1 << 16 };

static uint64_t nanoseconds(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

int32_t fmi_file_stat(const char *path, fmi_file_info *info) {
    struct stat about;
    *info = (fmi_file_info){0};
    if (stat(path, &about) != 0) return errno;
    *info = (fmi_file_info){about.st_dev,
                            about.st_ino,
                            (uint64_t)about.st_size,
                            nanoseconds(about.st_mtim),
                            nanoseconds(about.st_ctim),
                            S_ISREG(about.st_mode)};
    return 0;
}

int32_t fmi_file_cut(const char *path, int64_t size) { return truncate(path, size) == 0 ? 0 : errno; }

int32_t fmi_create_file(const char *path) {
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (file < 0) return errno == EEXIST ? 0 : -1;
    close(file);
    return 1;
}

int32_t fmi_file_open(const char *path) { return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); }
void fmi_file_close(int32_t file) { close(file); }

int64_t fmi_file_size(int32_t file) {
    struct stat about;
    return fstat(file, &about) == 0 && S_ISREG(about.st_mode) ? about.st_size : -1;
}

int32_t fmi_file_read(int32_t file, uint64_t at, void *bytes, size_t size) {
    size_t done = 0;
    for (ssize_t got = 1; got > 0 && done < size; done += (size_t)got) {
        got = pread(file, (char *)bytes + done, size - done, (off_t)(at + done));
        if (got < 0) return errno;
    }
    memset((char *)bytes + done, 0, size - done);
    return 0;
}

/* At the file's own position if `at` is negative. */
static int write_all(int file, off_t at, const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t written =
            at < 0 ? write(file, bytes + done, size - done) : pwrite(file, bytes + done, size - done, at + (off_t)done);
        if (written < 0 && errno == EINTR) continue;
        if (written <= 0) return written ? errno : EIO;
        done += (size_t)written;
    }
    return 0;
}

int32_t fmi_file_write(int32_t file, uint64_t at, const void *bytes, size_t size) {
    return write_all(file, (off_t)at, bytes, size);
}
int32_t fmi_file_append(int32_t file, const void *bytes, size_t size) { return write_all(file, -1, bytes, size); }

int32_t fmi_file_append_all(int32_t file, int32_t source) {
    char piece[PIECE];
    for (off_t at = 0;;) {
        const ssize_t got = pread(source, piece, sizeof piece, at);
        const int failure = got < 0 ? errno : fmi_file_append(file, piece, (size_t)got);
        if (failure || got == 0) return failure;
        at += got;
    }
}

int32_t fmi_file_overwrite(const char *path, int32_t source) {
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0) return errno;
    const int failure = fmi_file_append_all(file, source);
    return close(file) == 0 ? failure : errno;
}

bool fmi_file_detach(int32_t file) {
    FILE *copy = tmpfile();
    if (!copy) return false;
    const bool done = fmi_file_append_all(fileno(copy), file) == 0 && dup3(fileno(copy), file, O_CLOEXEC) >= 0;
    fclose(copy);
    return done;
}

void *fmi_file_map(int32_t file, size_t size) {
    void *start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    return start == MAP_FAILED ? NULL : start;
}

void *fmi_file_map_copy(int32_t file, size_t size) {
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    return start == MAP_FAILED ? NULL : start;
}

int32_t fmi_folder_create(const char *path) { return mkdir(path, 0777) == 0 || errno == EEXIST ? 0 : errno; }

void fmi_folder_remove(const char *path) {
    FTS *walk = access(path, F_OK) == 0 ? fmi_walk_open(path) : NULL;
    if (!walk) return;
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_D) remove(entry->fts_path);
    }
    fts_close(walk);
}

void *fmi_walk_open(const char *folder) {
    return fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
}

const char *fmi_walk_next(void *walk) {
    const FTSENT *entry = fts_read(walk);
    while (entry && entry->fts_info != FTS_F) entry = fts_read(walk);
    return entry ? entry->fts_path : NULL;
}

void fmi_walk_close(void *walk) { fts_close(walk); }

void *fmi_listing_open(const char *folder) { return opendir(folder); }

const char *fmi_listing_next(void *listing) {
    const struct dirent *entry = readdir(listing);
    return entry ? entry->d_name : NULL;
}

void fmi_listing_close(void *listing) { closedir(listing); }
