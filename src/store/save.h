/* Saves, in files and in memory: docs/saves.md has the format. Also read as FFI declarations. */
#ifndef FORMIC_STORE_SAVE_H
#define FORMIC_STORE_SAVE_H

#include "store/state.h"
#include "world/tuples.h"

enum { FMI_SAVE_VERSION = 4 /* the newest */, FMI_SAVE_ALIGNMENT = 64 };

/* The first bytes of every save. */
typedef struct fmi_save_start {
    char magic[8];
    uint32_t version, header_size;
    uint64_t header_checksum; /* of the header from `size` on */
    uint64_t size, body_checksum;
} fmi_save_start;

/* write.c. A packed save lacks its checksums unless it is sealed. */
uint32_t fmi_save_version(const fmi_snapshot *snapshot); /* the oldest that can hold it */
uint64_t fmi_save_size(const fmi_snapshot *snapshot);
void fmi_save_pack(const fmi_snapshot *snapshot, void *bytes);
void fmi_save_seal(void *bytes, uint64_t size);
fm_status fmi_save_write(const fmi_snapshot *snapshot, const char *path, bool sync, fm_error *error);
fm_status fmi_save_probe(const char *path, fm_error *error); /* whether a save could be written there */

/* read.c. The snapshot points into `bytes`, which are aligned to 8. Only what this process packed may be `trusted`. */
fm_status fmi_save_unpack(const void *bytes, uint64_t size, bool trusted, fmi_snapshot **out, fm_error *error);
fm_status fmi_save_open(const char *path, fmi_snapshot **out, fm_error *error);

/* check.c. Checks every value that the engine would rely on. */
fm_status fmi_snapshot_check(const fmi_snapshot *snapshot, fm_error *error);

/* migrate.c. Gives a world the state of a sound snapshot, or fails and changes nothing. */
fm_status fmi_world_restore(fm_world *world, const fmi_snapshot *snapshot, fm_load_report *report, fm_error *error);

#endif
