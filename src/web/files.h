/* The files of the page and of the WebAssembly build. Also read as FFI declarations. */
#ifndef FORMIC_WEB_FILES_H
#define FORMIC_WEB_FILES_H

#include <stddef.h>
#include <stdint.h>

/* The path of a built-in file, counting from 0, or NULL for the first number past them. */
const char *fmi_web_file(uint32_t number, const char **text, size_t *size);

/* Where this build found xxHash (0) and Random123 (1). */
const char *fmi_web_include_folder(uint32_t number);

uint64_t fmi_web_digest(const char *text, size_t size, uint64_t seed);

#endif
