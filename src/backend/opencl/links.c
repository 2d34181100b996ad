/* Links on a device. The CPU keeps who is linked to whom, and sends that as compressed rows when it has changed. */
#include "world/links.h"

#include <string.h>

#include "backend/opencl/resident.h"

enum { WORDS_PER_WRITE = 8192 };

/* Words on their way to a buffer. One that was never reserved takes none. */
typedef struct stream {
    fmi_tools *tools;
    fmi_gpu_buffer to;
    size_t sent, count;
    uint32_t words[WORDS_PER_WRITE];
} stream;

static void flush(stream *s) {
    if (s->count && fmi_tools_sound(s->tools)) {
        fmi_gpu_write(s->tools->gpu, s->to, s->sent * sizeof *s->words, s->words, s->count * sizeof *s->words,
                      &s->tools->failure);
    }
    s->sent += s->count;
    s->count = 0;
}

static void put(stream *s, const uint32_t *words, uint32_t count) {
    if (!s->to.memory) return;
    if (s->count + count > WORDS_PER_WRITE) flush(s);
    memcpy(s->words + s->count, words, count * sizeof *words);
    s->count += count;
}

_Static_assert((int)FMI_LONGEST_RUN <= (int)WORDS_PER_WRITE, "a run fits in one write");

static const fmi_kind *link_kind_of(const fmi_resident *r, fmi_binding binding) {
    return &r->world->kinds[binding.number / 2];
}

static fmi_resident_side *side_of(const fmi_resident *r, fmi_binding binding) {
    return &r->kinds[binding.number / 2].sides[binding.number % 2];
}

fmi_gpu_buffer *fmi_links_buffer(const fmi_resident *r, fmi_binding binding) {
    return &side_of(r, binding)->buffers[binding.role - FMI_BIND_FIRSTS];
}

void fmi_reserve_links(fmi_resident *r, fmi_binding binding) {
    const fmi_kind *kind = link_kind_of(r, binding);
    const uint64_t words = binding.role == FMI_BIND_FIRSTS ? kind->links->ends[binding.number % 2]->capacity
                                                           : (uint64_t)kind->capacity * 2 / kind->links->sides;
    fmi_reserve(&r->tools, fmi_links_buffer(r, binding), words + 1, sizeof(uint32_t));
}

void fmi_send_links(fmi_resident *r, fmi_binding binding) {
    const fmi_links *links = link_kind_of(r, binding)->links;
    const int32_t side = (int32_t)binding.number % 2;
    const uint32_t entities = links->ends[side]->used;
    fmi_resident_side *copy = side_of(r, binding);
    if (copy->sent && copy->edits == links->edits && copy->entities == entities) return;

    stream firsts = {.tools = &r->tools, .to = copy->buffers[0]}, others = {.tools = &r->tools, .to = copy->buffers[1]},
           rows = {.tools = &r->tools, .to = copy->buffers[2]};
    uint32_t total = 0;
    for (int32_t slot = 0; slot < (int32_t)entities; slot++) {
        put(&firsts, &total, 1);
        const uint32_t degree = fmi_links_degree(links, side, slot);
        for (uint32_t at = 0; at < degree;) {
            const fmi_linked run = fmi_links_run(links, side, slot, at);
            put(&others, run.others, run.count);
            put(&rows, run.rows, run.count);
            at += run.count;
        }
        total += degree;
    }
    put(&firsts, &total, 1);
    flush(&firsts);
    flush(&others);
    flush(&rows);
    copy->sent = fmi_tools_sound(&r->tools);
    copy->edits = links->edits;
    copy->entities = entities;
}

static void bring_back(fmi_resident *r, const fmi_kind *kind) {
    const fmi_resident_kind *copy = &r->kinds[kind->number];
    for (fmi_array *array = copy->columns; array < copy->columns + fmi_column_count(kind); array++) {
        fmi_fetch(r, array);
        fmi_changed_on_cpu(r, array);
    }
}

void fmi_bury_on_cpu(fmi_resident *r, fmi_kind *kind, uint32_t deaths) {
    fm_world *world = r->world;
    bring_back(r, kind);
    for (const fmi_kind *link = world->kinds + world->kind_count; link < world->kinds + fmi_all_kinds(world); link++) {
        if (link->links->ends[0] == kind || link->links->ends[1] == kind) bring_back(r, link);
    }
    if (!fmi_tools_sound(&r->tools)) return;
    if (kind->links) { /* the layer began without holes */
        for (int32_t row = 0; row < (int32_t)kind->used; row++) {
            if (fmi_alive(kind, row)) continue;
            kind->flags[row] ^= FMI_DEAD;
            fmi_links_remove(kind, row);
        }
        return;
    }
    kind->live -= deaths;
    if (kind->solid) world->vacancies.count += deaths;
    fmi_mirrors_reset(kind);
    fmi_links_drop_dead(world, kind);
    fmi_compact(world, kind);
}
