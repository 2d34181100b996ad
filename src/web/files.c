#include "web/files.h"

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
