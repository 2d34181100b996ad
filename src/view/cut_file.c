#include <unistd.h>

#include "view/record.h"

bool fmi_cut_file(const char *path, int64_t size) { return truncate(path, size) == 0; }
