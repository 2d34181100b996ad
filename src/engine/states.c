#include <lauxlib.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "engine/host.h"
#include "engine/module.h"

/* A started state keeps these on its stack, so calling one needs no look-up. */
enum { EXPLAIN = 1, REPORT, ANSWER, RUN, APPLY, KEPT = APPLY };
enum { TURNS_PER_CALL = 16384 };

typedef struct state {
    _Alignas(64) int32_t halt[2];
    lua_State *L;
    const char *answer, *failure;
    size_t answer_size;
} state;

struct fmi_host {
    fmi_pool *pool;
    fm_world *world;
    uint32_t threads;
    state states[];
};

static fmi_host *_Atomic watched;
static atomic_bool interrupting;

void fmi_watch(fmi_host *host) {
    watched = host;
    if (interrupting) fmi_host_interrupt(host);
}

void fmi_unwatch(fmi_host *host) { atomic_compare_exchange_strong(&watched, &host, NULL); }

bool fmi_interrupt_watched(void) {
    const bool first = !atomic_exchange(&interrupting, true);
    fmi_host *host = watched;
    if (host) fmi_host_interrupt(host);
    return first;
}

fm_status fmi_host_create(uint32_t threads, fmi_host **out, fm_error *error) {
    fmi_host *host = *out = aligned_alloc(_Alignof(fmi_host), sizeof *host + threads * sizeof(state));
    if (!host) return fmi_fail(error, FM_MEMORY, "no memory for %u threads", threads);
    *host = (fmi_host){.threads = threads};
    for (uint32_t i = 0; i < threads; i++) host->states[i] = (state){0};
    fm_status status = fmi_pool_create(threads, &host->pool, error);
    if (status) {
        free(host);
        *out = NULL;
    }
    return status;
}

void fmi_host_destroy(fmi_host *host) {
    fmi_unwatch(host);
    fmi_pool_destroy(host->pool);
    for (uint32_t i = 0; i < host->threads; i++) {
        if (host->states[i].L) lua_close(host->states[i].L);
    }
    fmi_world_free(host->world);
    free(host);
}

static int start(lua_State *L) {
    static const char *const names[KEPT] = {"explain", "report", "answer", "run", "apply"};
    fmi_lua_start(L, "formic.runtime.worker");
    for (int i = 0; i < KEPT; i++) lua_getfield(L, -1 - i, names[i]);
    return KEPT;
}

static const char *error_text(lua_State *L) {
    const char *text = lua_tostring(L, -1);
    return text ? text : "an error without a message";
}

typedef struct asking {
    fmi_host *host;
    uint32_t first, last;
    const char *request;
    size_t size;
} asking;

static void ask_state(void *user, uint32_t job, uint32_t worker) {
    (void)worker;
    const asking *a = user;
    if (job < a->first) return;
    state *s = &a->host->states[job];
    s->answer = NULL;
    if (!s->L) {
        s->failure = "no memory for a Lua state";
        s->L = luaL_newstate();
        if (!s->L) return;
        lua_pushcfunction(s->L, start);
        if (lua_pcall(s->L, 0, KEPT, 0)) {
            s->failure = error_text(s->L);
            return;
        }
    }
    lua_settop(s->L, KEPT);
    lua_pushvalue(s->L, ANSWER);
    lua_pushlstring(s->L, a->request, a->size);
    lua_pushinteger(s->L, job);
    if (lua_pcall(s->L, 2, 1, 0)) {
        s->failure = error_text(s->L);
    } else {
        s->answer = lua_tolstring(s->L, -1, &s->answer_size);
    }
}

void fmi_host_ask(fmi_host *host, uint32_t first, uint32_t last, const char *request, size_t size) {
    fmi_pool_deal(host->pool, last + 1, ask_state, &(asking){host, first, last, request, size});
}

const char *fmi_host_answer(const fmi_host *host, uint32_t number, size_t *size) {
    *size = host->states[number].answer_size;
    return host->states[number].answer;
}

const char *fmi_host_failure(const fmi_host *host, uint32_t number) { return host->states[number].failure; }

static lua_State *prepare_call(const fm_context *context, int function) {
    const fmi_host *host = context->world->user;
    lua_State *L = host->states[context->worker].L;
    lua_settop(L, KEPT);
    lua_pushvalue(L, function);
    return L;
}

static bool call(fm_context *context, lua_State *L, int arguments) {
    if (lua_pcall(L, arguments, 1, EXPLAIN) == 0) return true;
    lua_pushvalue(L, REPORT);
    lua_insert(L, -2);
    if (lua_pcall(L, 1, 0, 0)) fmi_fail(&context->error, FM_MEMORY, "%s", error_text(L));
    return false;
}

static void run_turns(fm_context *context, const fmi_layer *layer, uint32_t begin, uint32_t end) {
    while (begin < end && !__atomic_load_n(context->halt, __ATOMIC_RELAXED)) {
        uint32_t stop = end - begin > TURNS_PER_CALL ? begin + TURNS_PER_CALL : end;
        lua_State *L = prepare_call(context, RUN);
        lua_pushinteger(L, (int32_t)layer->number);
        lua_pushinteger(L, begin);
        lua_pushinteger(L, stop);
        if (!call(context, L, 3)) return;
        begin = stop;
    }
}

bool fmi_host_apply(fm_context *context, const fm_act *act, void *user) {
    (void)act;
    (void)user;
    lua_State *L = prepare_call(context, APPLY);
    return call(context, L, 0) && lua_toboolean(L, -1);
}

void fmi_host_handle(fm_context *context) {
    lua_State *L = prepare_call(context, RUN);
    lua_pushinteger(L, (int32_t)context->world->layer->number);
    call(context, L, 1);
}

void fmi_host_adopt(fmi_host *host, fm_world *world) {
    host->world = world;
    world->user = host;
    world->setup.run = run_turns;
    for (uint32_t i = 0; i < world->layer_count; i++) {
        world->layers[i].run = run_turns;
        world->layers[i].pack = NULL;
    }
}

fm_status fmi_host_open(fmi_host *host, fm_error *error) {
    fm_status status = fmi_world_open(host->world, host->pool, error);
    for (uint32_t i = 0; !status && i < host->threads; i++) host->world->contexts[i]->halt = host->states[i].halt;
    return status;
}

int32_t *fmi_host_halt(fmi_host *host, uint32_t number) { return host->states[number].halt; }

void fmi_host_interrupt(fmi_host *host) {
    for (uint32_t i = 0; i < host->threads; i++) fmi_halt(host->states[i].halt, FMI_HALT_INTERRUPT);
}

void fmi_host_resume(fmi_host *host) {
    for (uint32_t i = 0; i < host->threads; i++) fmi_resume(host->states[i].halt, FMI_HALT_INTERRUPT);
}
