/* Birth, movement and death, and all that has to follow them. */
#include <string.h>

#include "world/internal.h"

/* Where these take `deep`, it is the kind's. A caller that knows it pays for no branch. */
FMI_INLINE void set_position(fmi_kind *kind, int32_t slot, fmi_cube_point at, bool deep) {
    if (kind->continuous) {
        ((double *)kind->x)[slot] = at.x;
        ((double *)kind->y)[slot] = at.y;
        if (deep) ((double *)kind->z)[slot] = at.z;
    } else {
        ((int32_t *)kind->x)[slot] = (int32_t)at.x;
        ((int32_t *)kind->y)[slot] = (int32_t)at.y;
        if (deep) ((int32_t *)kind->z)[slot] = (int32_t)at.z;
    }
}

/* The same, with word to the index. */
FMI_INLINE void change_position(fmi_kind *kind, int32_t slot, fmi_cube_point to, bool deep) {
    if (fmi_index_follows(&kind->index)) {
        deep ? fmi_cube_index_move(&kind->index, slot, to.x, to.y, to.z)
             : fmi_index_move(&kind->index, slot, to.x, to.y);
    }
    set_position(kind, slot, to, deep);
}

/* Both are for a solid, at its present position. */
FMI_INLINE void occupy(fm_world *world, const fmi_kind *kind, int32_t slot) {
    const int32_t cell = fmi_cell_of(world->space, kind, slot);
    world->blocked[cell] = 1;
    if (world->vacancies.built) fmi_vacancy_tree_add(&world->vacancies, world->space.cells, cell, -1);
    if (kind->mirrored) fmi_mirrors_enter(world->space, kind, slot);
}

FMI_INLINE void vacate(fm_world *world, const fmi_kind *kind, int32_t slot) {
    const int32_t cell = fmi_cell_of(world->space, kind, slot);
    world->blocked[cell] = 0;
    if (world->vacancies.built) fmi_vacancy_tree_add(&world->vacancies, world->space.cells, cell, 1);
    if (kind->mirrored) fmi_mirrors_leave(world->space, kind, slot);
}

int32_t fmi_no_room(fm_context *context, const fmi_kind *kind) {
    if (kind->live == kind->capacity) {
        return FMI_RAISE(context, FM_CAPACITY,
                         "kind \"%s\" passed its capacity of %u; raise `capacity` where it is declared", kind->name,
                         kind->capacity);
    }
    return FMI_RAISE(context, FM_CAPACITY,
                     "kind \"%s\" had more births in one layer than its capacity of %u allows; raise `capacity` where "
                     "it is declared",
                     kind->name, kind->capacity);
}

FMI_INLINE int32_t add(fm_context *context, fmi_kind *kind, fmi_cube_point at, const double *values, bool deep) {
    fm_world *world = context->world;
    const int32_t cell = fmi_cube_under(world->space, at.x, at.y, at.z);
    if (kind->solid ? world->blocked[cell] : world->rock && world->rock[cell]) return 0;
    if (FMI_UNLIKELY(kind->live == kind->capacity || kind->used == kind->slot_limit)) return fmi_no_room(context, kind);

    const int32_t slot = (int32_t)kind->used++;
    kind->live++;
    kind->id[slot] = world->next_id++;
    kind->flags[slot] = 0;
    set_position(kind, slot, at, deep);
    fmi_row_store(&kind->table, slot, values);
    if (kind->solid) {
        occupy(world, kind, slot);
        world->vacancies.count--;
    }
    if (context->mode != FMI_APPLY) fmi_entity_announce(kind, slot);
    return 1;
}

int32_t fmi_entity_add(fm_context *context, fmi_kind *kind, double x, double y, const double *values) {
    return add(context, kind, (fmi_cube_point){x, y, 0}, values, false);
}

int32_t fmi_cube_entity_add(fm_context *context, fmi_kind *kind, double x, double y, double z, const double *values) {
    return add(context, kind, (fmi_cube_point){x, y, z}, values, true);
}

void fmi_entities_settle(fm_world *world, fmi_kind *kind, uint32_t end, uint32_t deaths) {
    const uint32_t births = end - kind->used;
    if (births == 0 && deaths == 0) return;
    int64_t *id = kind->id + kind->used;
    for (int64_t i = 0, first = world->next_id; i < births; i++) id[i] = first + i;
    memset(kind->flags + kind->used, 0, births);
    world->next_id += births;
    kind->used += births;
    kind->live += births - deaths;
    kind->index.valid = 0;
}

FMI_INLINE bool move(fm_world *world, fmi_kind *kind, int32_t slot, fmi_cube_point to, bool deep) {
    const int32_t cell = fmi_cube_under(world->space, to.x, to.y, to.z);
    const bool changes_cell = kind->solid && cell != fmi_cell_of(world->space, kind, slot);
    if (kind->solid ? changes_cell && world->blocked[cell] : world->rock && world->rock[cell]) return false;
    if (changes_cell) vacate(world, kind, slot);
    change_position(kind, slot, to, deep);
    if (changes_cell) occupy(world, kind, slot);
    fmi_trees_follow(kind, slot, FMI_MOVED);
    return true;
}

bool fmi_entity_move(fm_world *world, fmi_kind *kind, int32_t slot, double x, double y) {
    return move(world, kind, slot, (fmi_cube_point){x, y, 0}, false);
}

bool fmi_cube_entity_move(fm_world *world, fmi_kind *kind, int32_t slot, double x, double y, double z) {
    return move(world, kind, slot, (fmi_cube_point){x, y, z}, true);
}

static void relocate(fm_world *world, fmi_kind *kind, int32_t slot, fmi_cube_point to) {
    change_position(kind, slot, to, kind->deep);
    if (kind->solid) occupy(world, kind, slot);
    fmi_trees_follow(kind, slot, FMI_MOVED);
}

bool fmi_entity_swap(fm_world *world, fmi_kind *kind, int32_t slot, fmi_kind *other_kind, int32_t other) {
    const fmi_space space = world->space;
    if (kind == other_kind && slot == other) return true;
    const int32_t here = fmi_cell_of(space, kind, slot), there = fmi_cell_of(space, other_kind, other);
    if (kind->solid != other_kind->solid && here != there && world->blocked[kind->solid ? there : here]) return false;
    const fmi_cube_point to = fmi_place_of(kind, other_kind, other), back = fmi_place_of(other_kind, kind, slot);
    if (kind->solid) vacate(world, kind, slot);
    if (other_kind->solid) vacate(world, other_kind, other);
    relocate(world, kind, slot, to);
    relocate(world, other_kind, other, back);
    return true;
}

void fmi_entity_remove(fm_world *world, fmi_kind *kind, int32_t slot) {
    kind->flags[slot] |= FMI_DEAD;
    if (world->resolving) {
        __atomic_fetch_sub(&kind->live, 1, __ATOMIC_RELAXED);
    } else {
        kind->live--;
        if (FMI_UNLIKELY(kind->holes)) fmi_holes_add(kind, slot, 1);
    }
    fmi_index_follows(&kind->index); /* queries skip the dead, so there is nothing to patch */
    if (FMI_UNLIKELY(kind->index.crowded)) fmi_trees_remove(&kind->index, slot);
    if (!kind->solid) return;
    vacate(world, kind, slot);
    world->vacancies.count++;
}

void fmi_entity_revive(fm_world *world, fmi_kind *kind, int32_t slot, fmi_cube_point at) {
    change_position(kind, slot, at, kind->deep);
    kind->flags[slot] &= ~FMI_DEAD;
    if (FMI_UNLIKELY(kind->holes) && !world->resolving) fmi_holes_add(kind, slot, -1);
    fmi_trees_follow(kind, slot, FMI_MOVED);
    __atomic_fetch_add(&kind->live, 1, __ATOMIC_RELAXED);
    if (!kind->solid) return;
    occupy(world, kind, slot);
    world->vacancies.count--;
}
