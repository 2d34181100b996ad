/* Libraries that are loaded while the program runs. Also read as FFI declarations. */
#ifndef FORMIC_OS_LIBRARY_H
#define FORMIC_OS_LIBRARY_H

#include <stddef.h>

#define FMI_LIBRARY_SUFFIX ".so"

/* The file of the version that formic is written for, of a library in library.c's list, such as "OpenCL". */
const char *fmi_library_file(const char *name);

/* These return NULL on failure. fmi_library_error then gives the cause, once. */
void *fmi_library_open(const char *file);
void *fmi_library_open_newest(const char *name, int newest, int oldest); /* of a range of versions */
void *fmi_library_symbol(void *library, const char *name);
const char *fmi_library_error(void);
void fmi_library_close(void *library);

/* The library that holds this code, or "" if it is part of the program. */
const char *fmi_own_library(void);

/* Lets the libraries that are opened later see this code's functions, though it was itself loaded privately. */
void fmi_own_library_expose(void);

#endif
