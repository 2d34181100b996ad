/* Memory by the page. Also read as FFI declarations. */
#ifndef FORMIC_OS_MEMORY_H
#define FORMIC_OS_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed memory that costs nothing until it is touched, or NULL. `huge` asks for large pages. */
void *fmi_memory_map(uint64_t size, bool huge);

/* Has the system provide the pages of memory that is about to be filled, which is quicker all at once. */
void fmi_memory_prepare(void *start, size_t size);

/* Zeroed memory that forked processes share with this one, or NULL. */
void *fmi_memory_share(uint64_t size);

/* Gives back either, or a mapped file. NULL will do. */
void fmi_memory_unmap(void *start, uint64_t size);

/* The bytes this process may use: the least of the machine's memory, its control group's limit and its own. */
uint64_t fmi_memory_limit(void);

/* The lowest address of the calling thread's stack, or 0 if that is not known. */
uintptr_t fmi_stack_end(void);

#endif
