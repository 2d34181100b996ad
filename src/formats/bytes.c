#define XXH_INLINE_ALL
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/clock.h"
#include "base/error.h"
#include "formats/formats.h"

uint64_t fmi_bytes_digest(const void *bytes, size_t size) { return XXH3_64bits(bytes, size); }

static bool write_all(const char *path, const char *mode, const void *bytes, size_t size) {
    FILE *file = fopen(path, mode);
    if (!file) return false;
    const bool written = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && written;
}

static bool write_beside(const char *path, const void *bytes, size_t size) {
    char draft[PATH_MAX + 64];
    snprintf(draft, sizeof draft, "%s.%d-%.0f", path, (int)getpid(), fmi_now() * 1e9);
    if (write_all(draft, "wbx", bytes, size) && rename(draft, path) == 0) return true;
    const int cause = errno;
    if (cause != EEXIST) unlink(draft);
    errno = cause;
    return false;
}

fm_status fmi_bytes_replace(const char *path, const void *bytes, size_t size, fm_error *error) {
    /* A rename would put a plain file in the place of a device, a pipe or a link. */
    char target[PATH_MAX];
    struct stat old;
    const bool special = stat(path, &old) == 0 && !S_ISREG(old.st_mode);
    if (special ? write_all(path, "wb", bytes, size)
                : write_beside(realpath(path, target) ? target : path, bytes, size))
        return FM_OK;
    return fmi_fail(error, FM_IO, "cannot write %s: %s", path, strerror(errno));
}
