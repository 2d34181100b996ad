#include "base/random.h"
#include "engine/host.h"

uint64_t fmi_file_stamp(const char *path) {
    fmi_file_info about;
    return fmi_file_stat(path, &about) ? 0 : fmi_mix(fmi_mix(fmi_mix(about.changed) + about.inode) + about.size) | 1;
}
