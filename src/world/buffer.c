/* The memory behind buffered actions. */
#include "world/actions.h"

enum { LARGEST_ACTION = sizeof(fmi_action) + (FM_MAX_COLUMNS + 2) * sizeof(double), CLAIMS_PER_ACTION = 8 };

static uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }

void fmi_buffer_lay_out(fm_world *world, fmi_arena *arena, bool for_links) {
    uint64_t actions = 0, sources = 0, payload = world->space.depth ? 2 : 1; /* that of a rally field's deposit */
    uint64_t claiming = 0;
    const uint32_t deep = world->space.depth > 0; /* a birth has z too */
    for (uint32_t i = 0; i < world->layer_count; i++) {
        const fmi_layer *layer = &world->layers[i];
        const bool drives_links = layer->type == FMI_DRIVE && world->kinds[layer->desc.kind].links;
        if (!layer->desc.actions || (drives_links && !for_links)) continue;
        const uint64_t plain = layer->desc.actions - layer->link_actions;
        actions = larger(actions, for_links ? layer->desc.actions : plain);
        claiming = larger(claiming, plain);
        sources =
            larger(sources, layer->type == FMI_CELLS ? world->space.cells : world->kinds[layer->desc.kind].capacity);
    }
    for (uint32_t i = 0; i < world->kind_count + world->link_count; i++)
        payload = larger(payload, world->kinds[i].table.count + 2 + deep);
    for (uint32_t i = 0; i < world->action_count; i++) payload = larger(payload, world->actions[i].args.count);

    /* Blocks run out only when the budget is passed for certain, however the threads filled them. */
    fmi_buffer *buffer = &world->buffer;
    uint64_t bytes = actions * (sizeof(fmi_action) + payload * sizeof(double));
    uint64_t sure_room = FMI_ACTION_BLOCK - LARGEST_ACTION - deep * sizeof(double) - sizeof(fmi_action);
    buffer->block_count = actions ? (uint32_t)(bytes / sure_room + 1 + (uint64_t)FMI_GROUPS * world->threads) : 0;
    buffer->blocks = fmi_arena_take(arena, buffer->block_count, FMI_ACTION_BLOCK);
    buffer->chunks = fmi_arena_take(arena, actions ? FMI_MAX_CHUNKS : 0, sizeof *buffer->chunks);
    buffer->claim_room = CLAIMS_PER_ACTION * claiming;
    buffer->claims = fmi_arena_take(arena, buffer->claim_room, 1);
    buffer->contenders = fmi_arena_take(arena, sources, sizeof *buffer->contenders);
    buffer->sorted = fmi_arena_take(arena, sources, sizeof *buffer->sorted);
    buffer->buckets = fmi_arena_take(arena, fmi_rank_buckets(sources), sizeof *buffer->buckets);
}

int32_t fmi_over_budget(fm_context *context) {
    context->site = 0; /* no one line is at fault */
    return FMI_RAISE(context, FM_CAPACITY, "this layer passed its budget of %.0f actions; raise its `actions` option",
                     (double)context->world->layer->desc.actions);
}

/* A thread takes from its own share of the blocks first, since writing where another has been is slow. */
static uint32_t take_block(const fm_context *context) {
    const fm_world *world = context->world;
    const uint64_t count = world->buffer.block_count;
    for (uint32_t i = 0; i < world->threads; i++) {
        const uint32_t owner = (context->worker + i) % world->threads;
        const uint32_t first = (uint32_t)(count * owner / world->threads);
        const uint32_t share = (uint32_t)(count * (owner + 1) / world->threads) - first;
        uint32_t *taken = &world->contexts[owner]->blocks_taken;
        const uint32_t block = FMI_LOAD(*taken) < share ? __atomic_fetch_add(taken, 1, __ATOMIC_RELAXED) : share;
        if (block < share) return first + block;
    }
    return (uint32_t)count;
}

bool fmi_buffer_grow(fm_context *context, fmi_group group) {
    fmi_buffer *buffer = &context->world->buffer;
    const uint32_t block = take_block(context);
    if (block >= buffer->block_count) {
        fmi_over_budget(context);
        return false;
    }
    char *start = buffer->blocks + (size_t)block * FMI_ACTION_BLOCK;
    if (context->cursor[group]) *(fmi_action *)context->cursor[group] = (fmi_action){.op = FMI_JUMP, .target = block};
    context->cursor[group] = start;
    context->block_end[group] = start + FMI_ACTION_BLOCK - sizeof(fmi_action); /* a jump always fits */
    if (!context->chunk.first[group]) context->chunk.first[group] = (const fmi_action *)start;
    return true;
}
