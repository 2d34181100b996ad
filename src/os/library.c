#include "os/library.h"

#include <assert.h>
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name, *file;
} FILES[] = {
    {"OpenCL", "libOpenCL.so.1"}, {"SDL2", "libSDL2-2.0.so.0"}, {"SDL2_ttf", "libSDL2_ttf-2.0.so.0"},
    {"X11", "libX11.so.6"},       {"cgif", "libcgif.so.0"},     {"zlib", "libz.so.1"},
    {"igraph", "libigraph.so.3"},
};

const char *fmi_library_file(const char *name) {
    for (size_t i = 0;; i++) {
        assert(i < sizeof FILES / sizeof *FILES);
        if (strcmp(FILES[i].name, name) == 0) return FILES[i].file;
    }
}

void *fmi_library_open(const char *file) { return dlopen(file, RTLD_NOW | RTLD_LOCAL); }

void *fmi_library_open_newest(const char *name, int newest, int oldest) {
    void *library = NULL;
    for (int version = newest; !library && version >= oldest; version--) {
        char file[64];
        snprintf(file, sizeof file, "lib%s.so.%d", name, version);
        library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    }
    return library;
}

void *fmi_library_symbol(void *library, const char *name) { return dlsym(library, name); }
const char *fmi_library_error(void) { return dlerror(); }
void fmi_library_close(void *library) { dlclose(library); }

const char *fmi_own_library(void) {
    Dl_info info;
    struct link_map *map = NULL;
    return dladdr1(FILES, &info, (void **)&map, RTLD_DL_LINKMAP) && map ? map->l_name : "";
}

void fmi_own_library_expose(void) {
    const char *file = fmi_own_library();
    void *self = *file ? dlopen(file, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL) : NULL;
    if (self) dlclose(self);
}
