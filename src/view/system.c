#include <time.h>
#include <unistd.h>

#include "view/record.h"

void fmi_nap(double seconds) {
    if (!(seconds > 0)) return;
    const time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

bool fmi_cut_file(const char *path, int64_t size) { return truncate(path, size) == 0; }
