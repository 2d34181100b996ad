#include "live/outbox.h"

#include <stdlib.h>
#include <string.h>

#include "world/internal.h"

enum { MOST_LETTERS = 1 << 16, MOST_BYTES = 4 << 20, LONGEST_REASON = 1024 };

fmi_outbox *fmi_outbox_create(void) {
    fmi_outbox *outbox = malloc(sizeof *outbox + MOST_LETTERS * sizeof(fmi_letter) + MOST_BYTES);
    if (!outbox) return NULL;
    *outbox = (fmi_outbox){.letters = (fmi_letter *)(outbox + 1)};
    outbox->bytes = (char *)(outbox->letters + MOST_LETTERS);
    return outbox;
}

void fmi_outbox_destroy(fmi_outbox *outbox) {
    if (!outbox) return;
    fmi_blob_free(&outbox->living);
    fmi_blob_free(&outbox->dead);
    free(outbox);
}

static char *post(fm_context *context, fmi_letter letter) {
    const fm_world *world = context->world;
    fmi_outbox *outbox = world->outbox;
    const uint64_t room = (letter.size + (uint64_t)7) / 8 * 8;
    const uint64_t at = __atomic_fetch_add(&outbox->used, room, __ATOMIC_RELAXED);
    const uint64_t number =
        at + room <= MOST_BYTES ? __atomic_fetch_add(&outbox->count, 1, __ATOMIC_RELAXED) : MOST_LETTERS;
    if (number >= MOST_LETTERS) {
        __atomic_fetch_add(&outbox->lost, 1, __ATOMIC_RELAXED);
        return NULL;
    }
    letter.bytes = outbox->bytes + at;
    letter.number = (uint32_t)number;
    letter.layer = world->layer ? world->layer->number : 0;
    letter.buffered = context->mode == FMI_PARALLEL;
    if (letter.buffered) {
        const uint64_t key = fmi_random_key(world->seed, world->tick, letter.layer, FMI_FOR_RANKS);
        letter.rank = fmi_mix(key + (uint64_t)context->ids[context->source] * FMI_STEP_OWNER);
    } else {
        letter.rank = UINT64_MAX; /* after whatever the layer's turns sent */
    }
    outbox->letters[number] = letter;
    return outbox->bytes + at;
}

char *fmi_post_room(fm_context *context, int32_t type, uint32_t size) {
    return post(context, (fmi_letter){.type = type, .size = size});
}

void fmi_post(fm_context *context, int32_t type, const void *bytes, uint32_t size) {
    char *room = fmi_post_room(context, type, size);
    if (room) memcpy(room, bytes, size);
}

void fmi_post_reason(fm_context *context, const fmi_kind *kind, int32_t slot, bool killed, const char *reason) {
    if (!context->world->outbox->deaths || !fmi_alive(kind, slot)) return;
    const int32_t type = killed ? FMI_REASON_KILLED : FMI_REASON_DIED;
    const uint32_t size = (uint32_t)strnlen(reason, LONGEST_REASON);
    char *room = post(context, (fmi_letter){.type = type, .victim = kind->id[slot], .size = size});
    if (room) memcpy(room, reason, size);
}

/* Deaths are found by comparing the ids before and after, so that dying costs a tick nothing. */
fm_status fmi_outbox_open(fmi_outbox *outbox, fm_world *world, fm_error *error) {
    outbox->count = outbox->used = outbox->dead.size = 0;
    if (outbox->deaths) {
        uint64_t count = world->kind_count;
        for (uint32_t i = 0; i < world->kind_count; i++) count += world->kinds[i].used;
        fm_status status = fmi_blob_resize(&outbox->living, count * sizeof(int64_t), error);
        if (!status && world->residence) status = world->residence->fetch(world, error);
        if (status) return status;
        int64_t *at = outbox->living.data;
        for (uint32_t i = 0; i < world->kind_count; i++) {
            const fmi_kind *kind = &world->kinds[i];
            *at = kind->used;
            memcpy(at + 1, kind->id, kind->used * sizeof *at);
            at += 1 + kind->used;
        }
        outbox->first_new = world->next_id;
    }
    world->outbox = outbox;
    return FM_OK;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_sending(const void *first, const void *second) {
    const fmi_letter *a = first, *b = second;
    return a->layer != b->layer ? ORDER(a->layer, b->layer)
           : a->rank != b->rank ? ORDER(a->rank, b->rank)
                                : ORDER(a->number, b->number);
}

static int by_id(const void *a, const void *b) { return ORDER(*(const int64_t *)a, *(const int64_t *)b); }

static bool lives(const fm_world *world, int64_t id) {
    for (uint32_t i = 0; i < world->kind_count; i++) {
        if (fmi_find(&world->kinds[i], (double)id) != FM_NONE) return true;
    }
    return false;
}

static fm_status list_dead(fmi_outbox *outbox, fm_world *world, fm_error *error) {
    const uint64_t births = (uint64_t)(world->next_id - outbox->first_new);
    fm_status status = fmi_blob_resize(&outbox->dead, outbox->living.size + births * sizeof(int64_t), error);
    if (!status && world->residence) status = world->residence->fetch(world, error);
    if (status) return status;
    const int64_t *before = outbox->living.data;
    int64_t *dead = outbox->dead.data;
    size_t count = 0;
    for (uint32_t i = 0; i < world->kind_count; i++, before += 1 + *before) {
        const fmi_kind *kind = &world->kinds[i];
        for (int64_t was = 1, now = 0; was <= *before; was++) {
            if (now < kind->used && kind->id[now] == before[was]) {
                now++;
            } else {
                dead[count++] = before[was];
            }
        }
    }
    if (count) qsort(dead, count, sizeof *dead, by_id);
    for (int64_t id = outbox->first_new; id < world->next_id; id++) {
        if (!lives(world, id)) dead[count++] = id;
    }
    outbox->dead.size = count * sizeof *dead;
    return FM_OK;
}

fm_status fmi_outbox_close(fmi_outbox *outbox, fm_world *world, fm_error *error) {
    world->outbox = NULL;
    outbox->count = world->broken ? 0 : outbox->count < MOST_LETTERS ? outbox->count : MOST_LETTERS;
    qsort(outbox->letters, outbox->count, sizeof *outbox->letters, by_sending);
    return outbox->deaths && !world->broken ? list_dead(outbox, world, error) : FM_OK;
}
