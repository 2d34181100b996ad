#include "web/files.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/embedded.h"

extern const fmi_embedded fmi_web_files[];

const char *fmi_web_file(uint32_t number, const char **text, size_t *size) {
    *text = fmi_web_files[number].text;
    *size = fmi_web_files[number].size;
    return fmi_web_files[number].name;
}

const char *fmi_web_include_folder(uint32_t number) {
    static const char *const folders[] = {FMI_XXHASH_FOLDER, FMI_RANDOM123_FOLDER};
    return folders[number];
}

uint64_t fmi_web_digest(const char *text, size_t size, uint64_t seed) { return XXH3_64bits_withSeed(text, size, seed); }

bool fmi_web_make_folder(const char *path) {
    char whole[PATH_MAX];
    if (snprintf(whole, sizeof whole, "%s/", path) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    struct stat info;
    for (char *slash = whole; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (stat(whole, &info) && mkdir(whole, 0777) && errno != EEXIST) return false;
        *slash = '/';
    }
    return stat(whole, &info) == 0;
}
