/* Mirrors: a solid grid kind's byte fields, laid out by cell. The value 255 mirrors as an empty cell, so counts of it
 * go through the index. */
#include <string.h>

#include "base/lock.h"
#include "world/internal.h"

enum { REFRESH_RUN = 16384, CLEARED_EACH = 32 /* cells, in the time that it takes to stamp one */ };

static uint8_t mark(const void *values, int32_t slot) { return (uint8_t)(((const uint8_t *)values)[slot] + 1); }

FMI_INLINE int64_t place_of(fmi_space space, const fmi_kind *kind, int32_t slot) {
    if (FMI_UNLIKELY(space.depth)) {
        return fmi_cube_index(space, ((const int32_t *)kind->x)[slot], ((const int32_t *)kind->y)[slot],
                              ((const int32_t *)kind->z)[slot]);
    }
    return fmi_mirror_place(space, ((const int32_t *)kind->x)[slot], ((const int32_t *)kind->y)[slot]);
}

void fmi_mirrors_enter(fmi_space space, const fmi_kind *kind, int32_t slot) {
    const int64_t cell = place_of(space, kind, slot);
    if (kind->presence.built) kind->presence.cells[cell] = 1;
    for (uint32_t i = 0; i < kind->table.count; i++) {
        const fmi_column *column = &kind->table.columns[i];
        if (column->mirror.built) column->mirror.cells[cell] = mark(column->data, slot);
    }
}

void fmi_mirrors_leave(fmi_space space, const fmi_kind *kind, int32_t slot) {
    const int64_t cell = place_of(space, kind, slot);
    if (kind->presence.built) kind->presence.cells[cell] = 0;
    for (uint32_t i = 0; i < kind->table.count; i++) {
        if (kind->table.columns[i].mirror.built) kind->table.columns[i].mirror.cells[cell] = 0;
    }
}

void fmi_mirror_write(fm_context *context, const fmi_kind *kind, int32_t slot, const fmi_column *column) {
    /* Others must not see a parallel layer's writes, so those wait for fmi_mirrors_refresh. */
    if (context->mode == FMI_PARALLEL || !fmi_alive(kind, slot)) return;
    column->mirror.cells[place_of(context->world->space, kind, slot)] = mark(column->data, slot);
}

/* Marks the cell of each of the living in a run of slots with 1 + its value, or without `values` with `constant`. */
static void stamp(const fmi_kind *owner, uint8_t *cells, const uint8_t *values, uint8_t constant, uint32_t begin,
                  uint32_t end) {
    const fmi_kind kind = *owner; /* a copy, which the stores below cannot change */
    for (int32_t slot = (int32_t)begin; slot < (int32_t)end; slot++) {
        if (fmi_alive(&kind, slot))
            cells[place_of(kind.index.space, &kind, slot)] = values ? mark(values, slot) : constant;
    }
}

static void stamp_all(const fmi_kind *kind, const fmi_mirror *mirror, const uint8_t *values, bool present) {
    if (!mirror->built) return;
    const uint64_t size = fmi_mirror_size(kind->index.space);
    if (!present && size <= (uint64_t)kind->used * CLEARED_EACH) {
        memset(mirror->cells, 0, size);
    } else {
        stamp(kind, mirror->cells, present ? values : NULL, present, 0, kind->used);
    }
}

void fmi_mirrors_stamp(const fmi_kind *kind, bool present) {
    stamp_all(kind, &kind->presence, NULL, present);
    for (const fmi_column *column = kind->table.columns; column < kind->table.columns + kind->table.count; column++) {
        stamp_all(kind, &column->mirror, column->data, present);
    }
}

static void refresh_run(fm_context *context, void *user, uint32_t job) {
    const fmi_kind *kind = user;
    const uint32_t begin = job * REFRESH_RUN, end = kind->used - begin < REFRESH_RUN ? kind->used : begin + REFRESH_RUN;
    for (uint32_t i = 0; i < kind->table.count; i++) {
        const fmi_column *column = &kind->table.columns[i];
        if (column->mirror.built && !(context->world->layer->unwritten >> i & 1)) {
            stamp(kind, column->mirror.cells, column->data, 0, begin, end);
        }
    }
}

fm_status fmi_mirrors_refresh(fm_world *world, fmi_kind *kind, fm_error *error) {
    return fmi_share(world, kind->mirrored ? (kind->used + REFRESH_RUN - 1) / REFRESH_RUN : 0, refresh_run, kind,
                     error);
}

void fmi_mirrors_reset(fmi_kind *kind) {
    kind->mirrored = kind->presence.built = 0;
    for (uint32_t i = 0; i < kind->table.count; i++) kind->table.columns[i].mirror.built = 0;
}

static void build(fm_world *world, fmi_kind *owner, fmi_mirror *mirror, const fmi_column *column) {
    fmi_lock(&world->lock);
    if (!FMI_LOAD(mirror->built)) {
        memset(mirror->cells, 0, fmi_mirror_size(world->space));
        stamp(owner, mirror->cells, column ? column->seen : NULL, 1, 0, owner->used);
        owner->mirrored = 1;
        FMI_STORE(mirror->built, 1);
    }
    fmi_unlock(&world->lock);
}

const uint8_t *fmi_mirror_use(fm_world *world, fmi_kind *kind, fmi_column *column) {
    fmi_mirror *mirror = column ? &column->mirror : &kind->presence;
    if (mirror->cells && FMI_UNLIKELY(!FMI_LOAD(mirror->built))) build(world, kind, mirror, column);
    return mirror->cells;
}

int32_t fmi_mirror_count(fm_world *world, fmi_kind *kind, int32_t x, int32_t y, int32_t z, double radius,
                         bool manhattan, fmi_column *column, double value) {
    const fmi_space space = world->space;
    fmi_mirror *mirror = column ? &column->mirror : &kind->presence;
    if (!mirror->cells || radius >= FMI_MIRROR_REACH + 1) return FM_NONE;
    if (column && !fmi_fits(FM_U8, 0, 254, value)) return FM_NONE;
    const int32_t r = (int32_t)radius;
    if (fmi_meets_itself(space, r)) return FM_NONE;
    const uint8_t *cells = fmi_mirror_use(world, kind, column), wanted = column ? (uint8_t)(value + 1) : 1;
    if (FMI_UNLIKELY(space.depth)) return fmi_cube_count_byte_values(space, cells, x, y, z, r, manhattan, wanted);
    return fmi_count_mirrored(space, cells, x, y, r, manhattan, wanted);
}

int32_t fmi_mirror_square(const fm_world *world, const fmi_mirror *mirror, int32_t x, int32_t y, int32_t r,
                          int32_t wanted) {
    return fmi_count_any_square((fmi_space){.width = world->space.width}, mirror->cells, x, y, r, (uint8_t)wanted);
}

int32_t fmi_mirror_hexagon(const fm_world *world, const fmi_mirror *mirror, int32_t x, int32_t y, int32_t r,
                           int32_t wanted) {
    const fmi_space space = {.width = world->space.width, .shape = FMI_HEXAGONS};
    return fmi_count_any_square(space, mirror->cells, x, y, r, (uint8_t)wanted);
}
