/* igraph keeps its handlers and its stack of things to free in globals, so all that may fail is done under one lock.
 * Its declarations are repeated here, for the version that os/library.c names, so that formic builds without it. */
#include "formats/igraph.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "os/library.h"

enum { PARTS = 3, NUMBER_TYPE = 1, TEXT_TYPE = 3 };

/* clang-format off */
typedef struct texts { char **items, **limit, **end; } texts;
typedef struct integers { int64_t *items, *limit, *end; } integers;
/* clang-format on */

struct fmi_igraph {
    int64_t graph[64]; /* an igraph_t, with room to spare */
    texts names[PARTS];
    integers types[PARTS];
    bool made;
};

typedef void error_handler(const char *reason, const char *file, int line, int code);
typedef void notice_handler(const char *reason, const char *file, int line);

#define FUNCTIONS(X)                                                                                                   \
    X(error_handler *, igraph_set_error_handler, error_handler *)                                                      \
    X(notice_handler *, igraph_set_warning_handler, notice_handler *)                                                  \
    X(notice_handler *, igraph_set_fatal_handler, notice_handler *)                                                    \
    X(const void *, igraph_set_attribute_table, const void *)                                                          \
    X(void, IGRAPH_FINALLY_FREE, void)                                                                                 \
    X(void, IGRAPH_FINALLY_CLEAN, int)                                                                                 \
    X(int, IGRAPH_FINALLY_STACK_SIZE, void)                                                                            \
    X(int, igraph_read_graph_graphml, void *, FILE *, int64_t)                                                         \
    X(int, igraph_read_graph_gml, void *, FILE *)                                                                      \
    X(int, igraph_read_graph_pajek, void *, FILE *)                                                                    \
    X(void, igraph_destroy, void *)                                                                                    \
    X(int64_t, igraph_vcount, const void *)                                                                            \
    X(int64_t, igraph_ecount, const void *)                                                                            \
    X(int, igraph_edge, const void *, int64_t, int64_t *, int64_t *)                                                   \
    X(int, igraph_strvector_init, texts *, int64_t)                                                                    \
    X(void, igraph_strvector_destroy, texts *)                                                                         \
    X(int, igraph_vector_int_init, integers *, int64_t)                                                                \
    X(void, igraph_vector_int_destroy, integers *)                                                                     \
    X(int, igraph_cattribute_list, const void *, texts *, integers *, texts *, integers *, texts *, integers *)        \
    X(const char *, igraph_cattribute_GAS, const void *, const char *)                                                 \
    X(const char *, igraph_cattribute_VAS, const void *, const char *, int64_t)                                        \
    X(const char *, igraph_cattribute_EAS, const void *, const char *, int64_t)                                        \
    X(double, igraph_cattribute_VAN, const void *, const char *, int64_t)                                              \
    X(double, igraph_cattribute_EAN, const void *, const char *, int64_t)

static struct {
#define DECLARE(result, name, ...) result (*name)(__VA_ARGS__);
    FUNCTIONS(DECLARE)
    const void *attribute_table; /* set last */
} lib;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static jmp_buf escape;
static fm_error fault, warnings;

static fm_status load(fm_error *error) {
    if (lib.attribute_table) return FM_OK;
    void *library = fmi_library_open(fmi_library_file("igraph"));
    bool found = library;
#define FIND(result, name, ...) found = found && (*(void **)&lib.name = fmi_library_symbol(library, #name));
    FUNCTIONS(FIND)
    lib.attribute_table = found ? fmi_library_symbol(library, "igraph_cattribute_table") : NULL;
    return lib.attribute_table ? FM_OK : fmi_fail(error, FM_UNAVAILABLE, "%s", fmi_library_error());
}

/* Each caller of a function that failed reports it again, with no reason or a vaguer one. */
static void on_error(const char *reason, const char *file, int line, int code) {
    (void)file, (void)line, (void)code;
    if (!*fault.message) snprintf(fault.message, sizeof fault.message, "%s", reason);
    lib.IGRAPH_FINALLY_FREE();
}

static void on_warning(const char *reason, const char *file, int line) {
    (void)file, (void)line;
    const size_t used = strlen(warnings.message);
    snprintf(warnings.message + used, sizeof warnings.message - used, "%s\n", reason);
}

/* igraph aborts if this returns. What it was building cannot be trusted, and so is not freed. */
static void on_fatal(const char *reason, const char *file, int line) {
    (void)file, (void)line;
    if (!*fault.message) snprintf(fault.message, sizeof fault.message, "%s", reason);
    lib.IGRAPH_FINALLY_CLEAN(lib.IGRAPH_FINALLY_STACK_SIZE());
    longjmp(escape, 1);
}

static bool parse(const char *reader, FILE *file, fmi_igraph *g) {
    if (setjmp(escape)) return false;
    g->made = !(strcmp(reader, "graphml") == 0 ? lib.igraph_read_graph_graphml(g->graph, file, 0)
                : strcmp(reader, "gml") == 0   ? lib.igraph_read_graph_gml(g->graph, file)
                                               : lib.igraph_read_graph_pajek(g->graph, file));
    if (!g->made) return false;
    for (int part = 0; part < PARTS; part++) {
        if (lib.igraph_strvector_init(&g->names[part], 0) || lib.igraph_vector_int_init(&g->types[part], 0)) {
            return false;
        }
    }
    return !lib.igraph_cattribute_list(g->graph, &g->names[0], &g->types[0], &g->names[1], &g->types[1], &g->names[2],
                                       &g->types[2]);
}

fm_status fmi_igraph_read(const char *reader, const char *text, size_t size, fmi_igraph **out, fm_error *error) {
    fmi_igraph *graph = calloc(1, sizeof *graph);
    FILE *file = graph ? fmemopen((void *)text, size, "r") : NULL;
    pthread_mutex_lock(&lock);
    fm_status status = file ? load(error) : fmi_fail(error, FM_MEMORY, "there is no memory to read it");
    if (status == FM_OK) {
        lib.igraph_set_attribute_table(lib.attribute_table);
        lib.igraph_set_error_handler(on_error);
        lib.igraph_set_warning_handler(on_warning);
        lib.igraph_set_fatal_handler(on_fatal);
        *fault.message = *warnings.message = 0;
        status = parse(reader, file, graph) ? FM_OK : FM_INVALID;
        fmi_fail(error, status, "%s", status == FM_OK ? warnings.message : fault.message);
    }
    pthread_mutex_unlock(&lock);
    if (file) fclose(file);
    if (graph && status != FM_OK) fmi_igraph_free(graph);
    *out = status == FM_OK ? graph : NULL;
    return status;
}

void fmi_igraph_free(fmi_igraph *graph) {
    pthread_mutex_lock(&lock);
    for (int part = 0; part < PARTS; part++) {
        if (graph->names[part].items) lib.igraph_strvector_destroy(&graph->names[part]);
        if (graph->types[part].items) lib.igraph_vector_int_destroy(&graph->types[part]);
    }
    if (graph->made) lib.igraph_destroy(graph->graph);
    pthread_mutex_unlock(&lock);
    free(graph);
}

uint32_t fmi_igraph_count(const fmi_igraph *graph, fmi_igraph_part part) {
    return (uint32_t)(part == FMI_IGRAPH_NODES ? lib.igraph_vcount : lib.igraph_ecount)(graph->graph);
}

void fmi_igraph_ends(const fmi_igraph *graph, uint32_t *ends) {
    const int64_t count = lib.igraph_ecount(graph->graph);
    for (int64_t edge = 0, from = 0, to = 0; edge < count; edge++) {
        lib.igraph_edge(graph->graph, edge, &from, &to);
        ends[2 * edge] = (uint32_t)from;
        ends[2 * edge + 1] = (uint32_t)to;
    }
}

const char *fmi_igraph_attribute(const fmi_igraph *graph, fmi_igraph_part part, uint32_t place) {
    const texts *names = &graph->names[part];
    return place < names->end - names->items ? names->items[place] : NULL;
}

bool fmi_igraph_is_text(const fmi_igraph *graph, fmi_igraph_part part, uint32_t place) {
    return graph->types[part].items[place] == TEXT_TYPE;
}

bool fmi_igraph_is_number(const fmi_igraph *graph, fmi_igraph_part part, uint32_t place) {
    return graph->types[part].items[place] == NUMBER_TYPE;
}

const char *fmi_igraph_text(const fmi_igraph *graph, fmi_igraph_part part, uint32_t place, uint32_t row) {
    const char *name = graph->names[part].items[place];
    if (part == FMI_IGRAPH_WHOLE) return lib.igraph_cattribute_GAS(graph->graph, name);
    return (part == FMI_IGRAPH_NODES ? lib.igraph_cattribute_VAS : lib.igraph_cattribute_EAS)(graph->graph, name, row);
}

double fmi_igraph_number(const fmi_igraph *graph, fmi_igraph_part part, uint32_t place, uint32_t row) {
    const char *name = graph->names[part].items[place];
    return (part == FMI_IGRAPH_NODES ? lib.igraph_cattribute_VAN : lib.igraph_cattribute_EAN)(graph->graph, name, row);
}
