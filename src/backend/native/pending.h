/* The births and deaths of a kind that nothing in the running layer looks at or counts. A turn only notes them, and
 * the kind learns of them all at once. */
#ifndef FORMIC_NATIVE_PENDING_H
#define FORMIC_NATIVE_PENDING_H

#include "backend/native/acts.h"

typedef struct fmn_pending {
    uint32_t births_end, room; /* slots: the newborn lie from kind->used on; none below `room` passes a limit */
    uint32_t deaths;
} fmn_pending;

FMI_INLINE fmn_pending fmn_pending_of(const fmi_kind *kind) {
    const uint32_t full = kind->used + (kind->capacity - kind->live);
    return (fmn_pending){kind->used, full < kind->slot_limit ? full : kind->slot_limit, 0};
}

FMI_INLINE void fmn_settle(const fmn_turn *turn, fmn_kind k, const fmn_pending *pending) {
    fmi_entities_settle(turn->world, k.kind, pending->births_end, pending->deaths);
}

/* A call into the core that may add to the kind. */
#define fmn_settled(turn, k, pending, call)                                                                            \
    ({                                                                                                                 \
        fmn_settle(turn, k, pending);                                                                                  \
        const int32_t result = call;                                                                                   \
        *(pending) = fmn_pending_of((k).kind);                                                                         \
        result;                                                                                                        \
    })

FMI_INLINE int32_t fmn_note_death(fmn_kind k, fmn_pending *pending, int32_t slot, bool dies) {
    pending->deaths += dies;
    k.flags[slot] |= dies * FMI_DEAD;
    return dies;
}

/* As fmn_add. Unless the birth is `taken`, the row is written all the same, past the last that is in use. */
FMI_INLINE int32_t fmn_note_birth(const fmn_turn *turn, fmn_kind k, fmn_pending *pending, fmn_traits traits, bool taken,
                                  bool parent_alive, double x, double y, double z) {
    const bool on_rock = traits.rock && turn->world->rock[fmi_cube_under(traits.space, x, y, z)];
    if (fmn_seldom(pending->births_end >= pending->room) || FMI_UNLIKELY(taken & (!parent_alive | on_rock))) {
        return FM_NONE;
    }
    const int32_t slot = (int32_t)pending->births_end;
    if (slot < 0) __builtin_unreachable();
    pending->births_end += taken;
    fmn_put(k, traits, slot, x, y, z);
    return slot;
}

#endif
