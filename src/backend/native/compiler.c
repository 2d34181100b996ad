#include "backend/native/compiler.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wordexp.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/error.h"
#include "os/cache.h"
#include "os/file.h"
#include "os/library.h"
#include "os/process.h"

/* Nothing here may change the result of a floating-point operation. They follow the user's own arguments, and so undo
 * fast maths that was asked for there, or that is the compiler's default, as with icx. */
static const char *const FLAGS[] = {
    "-std=gnu11",
    "-O3",
    "-fno-fast-math",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-trapping-math",
    "-fno-plt",
    "-fPIC",
    "-shared",
    "-nostdlib",
    "-Werror=implicit-function-declaration", /* -w would silence it, and a call with wrong arguments would link */
    "-pipe",
    "-fno-tree-slp-vectorize", /* a vector load of two counters that were stored singly stalls */
#ifdef __x86_64__
    "-march=native",
#endif
#ifdef __SANITIZE_ADDRESS__
    "-O0", /* an optimiser would drop a stray load whose value is not used */
    "-fsanitize=address,undefined,float-cast-overflow",
    "-fno-sanitize-recover=all",
    "-Dalways_inline=unused", /* it halves the time that compiling takes */
#elif defined(__SANITIZE_THREAD__)
    "-O1",
    "-fsanitize=thread",
#endif
};
enum { FLAG_COUNT = sizeof FLAGS / sizeof *FLAGS, MOST_WORDS = 64 };

typedef struct command {
    char program[PATH_MAX];
    wordexp_t words; /* the name of the program and its arguments; none, unless it has any */
} command;

struct fmi_build {
    void *library;
    int32_t compiler; /* 0 when none is running */
    bool cached;      /* there is a cache to put the library in */
    char cache[PATH_MAX], scratch[PATH_MAX], name[64];
};

typedef struct path {
    char text[PATH_MAX + 64];
} path;

static path within(const char *folder, const char *name) {
    path result;
    snprintf(result.text, sizeof result.text, "%s/%s", folder, name);
    return result;
}

static bool find_program(const char *name, command *cc) {
    return fmi_program_find(name, cc->program, sizeof cc->program);
}

/* Whatever the outcome, the caller frees `cc->words`. */
static fm_status find_compiler(command *cc, fm_error *error) {
    const char *variable = getenv("FORMIC_CC") ? "FORMIC_CC" : "CC", *chosen = getenv(variable);
    cc->words = (wordexp_t){0};
    if (!chosen || !*chosen) {
        if (find_program("cc", cc) || find_program("gcc", cc) || find_program("clang", cc)) return FM_OK;
        return fmi_fail(error, FM_UNAVAILABLE, "no C compiler was found; install gcc or clang");
    }
    if (find_program(chosen, cc)) return FM_OK;
    if (wordexp(chosen, &cc->words, WRDE_NOCMD) || cc->words.we_wordc < 1 || cc->words.we_wordc > MOST_WORDS) {
        return fmi_fail(error, FM_UNAVAILABLE, "$%s must be a C compiler and up to %d arguments, got \"%s\"", variable,
                        MOST_WORDS - 1, chosen);
    }
    const char *name = cc->words.we_wordv[0];
    if (find_program(name, cc)) return FM_OK;
    return fmi_fail(error, FM_UNAVAILABLE, "the C compiler \"%s\", named by $%s, was not found", name, variable);
}

fm_status fmi_find_compiler(char *found, fm_error *error) {
    command cc;
    const fm_status status = find_compiler(&cc, error);
    if (!status) memcpy(found, cc.program, strlen(cc.program) + 1);
    wordfree(&cc.words);
    return status;
}

static uint64_t hash_word(const char *word, uint64_t seed) { return XXH3_64bits_withSeed(word, strlen(word), seed); }

/* The source holds the core's headers too. The processor counts, since machines may share a home folder. */
static void choose_name(fmi_build *build, const char *source, size_t size, const command *cc) {
    fmi_file_info info;
    fmi_file_stat(cc->program, &info);
    uint64_t facts[12] = {info.size, info.written, hash_word(cc->program, 0)};
    for (size_t i = 1; i < cc->words.we_wordc; i++) facts[3] = hash_word(cc->words.we_wordv[i], facts[3]);
    for (int i = 0; i < FLAG_COUNT; i++) facts[3] = hash_word(FLAGS[i], facts[3]);
#ifdef __x86_64__
    unsigned *words = (unsigned[8]){0};
    __get_cpuid(1, words, words + 1, words + 2, words + 3);
    words[1] = 0; /* it names the core we happen to be on */
    __get_cpuid_count(7, 0, words + 4, words + 5, words + 6, words + 7);
    memcpy(facts + 4, words, 8 * sizeof *words);
#endif
    XXH128_hash_t hash = XXH3_128bits_withSeed(source, size, XXH3_64bits(facts, sizeof facts));
    snprintf(build->name, sizeof build->name, "formic-%016" PRIx64 "%016" PRIx64 FMI_LIBRARY_SUFFIX, hash.high64,
             hash.low64);
}

static bool load(fmi_build *build, const char *file) {
    fmi_own_library_expose(); /* Lua loads its modules privately */
    build->library = fmi_cache_check(file) ? fmi_library_open(file) : NULL;
    return build->library != NULL;
}

/* No shell is involved, and the arguments hold nothing from the model. */
static int spawn_compiler(fmi_build *build, const command *cc) {
    const path input = within(build->scratch, "model.c"), output = within(build->scratch, "model" FMI_LIBRARY_SUFFIX);
    const path log = within(build->scratch, "log");
    const char *words[MOST_WORDS + FLAG_COUNT + 4] = {cc->program};
    size_t count = 1;
    for (; count < cc->words.we_wordc; count++) words[count] = cc->words.we_wordv[count];
    words[count++] = input.text;
    words[count++] = "-o";
    words[count++] = output.text;
    memcpy(words + count, FLAGS, sizeof FLAGS);

    return fmi_task_start(&build->compiler, words, log.text);
}

static fm_status start(fmi_build *build, const char *source, size_t size, const command *cc, fm_error *error) {
    choose_name(build, source, size, cc);
    build->cached = fmi_cache_open(build->cache);
    if (build->cached && load(build, within(build->cache, build->name).text)) return FM_OK;

    if (!fmi_cache_scratch(build->cached ? build->cache : NULL, build->scratch)) {
        build->scratch[0] = '\0';
        return fmi_fail(error, FM_IO, "cannot make a folder to compile in: %s", strerror(errno));
    }
    FILE *file = fopen(within(build->scratch, "model.c").text, "we");
    bool written = file && fwrite(source, 1, size, file) == size;
    if ((file && fclose(file)) || !written) {
        return fmi_fail(error, FM_IO, "cannot write in %s: %s", build->scratch, strerror(errno));
    }
    int failure = spawn_compiler(build, cc);
    return failure ? fmi_fail(error, FM_UNAVAILABLE, "cannot start %s: %s", cc->program, strerror(failure)) : FM_OK;
}

fm_status fmi_build_start(const char *source, size_t size, fmi_build **out, fm_error *error) {
    fmi_build *build = *out = calloc(1, sizeof *build);
    if (!build) return fmi_fail(error, FM_MEMORY, "no memory to start the compiler");
    command cc;
    fm_status status = find_compiler(&cc, error);
    if (!status) status = start(build, source, size, &cc, error);
    wordfree(&cc.words);
    if (status) {
        fmi_build_destroy(build);
        *out = NULL;
    }
    return status;
}

/* Its output tells how it went: a host program that ignores SIGCHLD leaves no exit status. */
static void reap(fmi_build *build, bool wait) {
    if (build->compiler && fmi_task_ended(build->compiler, wait)) build->compiler = 0;
}

bool fmi_build_ready(fmi_build *build) {
    reap(build, false);
    return !build->compiler;
}

static fm_status compiler_failed(const fmi_build *build, fm_error *error) {
    char said[600] = "";
    FILE *log = fopen(within(build->scratch, "log").text, "re");
    if (log) {
        said[fread(said, 1, sizeof said - 1, log)] = '\0';
        fclose(log);
    }
    return fmi_fail(error, FM_UNAVAILABLE, "the C compiler failed%s%s", said[0] ? ":\n" : "", said);
}

static fm_status collect(fmi_build *build, fm_error *error) {
    reap(build, true);
    const path output = within(build->scratch, "model" FMI_LIBRARY_SUFFIX);
    if (!fmi_cache_seal(output.text)) return compiler_failed(build, error);
    if (!load(build, output.text)) {
        const char *cause = fmi_library_error();
        return fmi_fail(error, FM_UNAVAILABLE, "cannot load the compiled model: %s", cause ? cause : "it is damaged");
    }
    /* Others may be doing the same. A rename is atomic, and all their files are equally good. */
    if (build->cached && rename(output.text, within(build->cache, build->name).text) == 0)
        fmi_cache_prune(build->cache);
    return FM_OK;
}

fm_status fmi_build_finish(fmi_build *build, fm_world *world, fm_error *error) {
    fm_status status = build->library ? FM_OK : collect(build, error);
    if (build->scratch[0]) fmi_folder_remove(build->scratch);
    build->scratch[0] = '\0';
    if (status) return status;
    void (*install)(fm_world *) = (void (*)(fm_world *))fmi_library_symbol(build->library, "fmn_install");
    if (!install) return fmi_fail(error, FM_UNAVAILABLE, "the C compiler did not produce the model's code");
    install(world);
    return FM_OK;
}

void fmi_build_destroy(fmi_build *build) {
    if (!build) return;
    if (build->compiler) fmi_task_stop(build->compiler);
    reap(build, true);
    if (build->scratch[0]) fmi_folder_remove(build->scratch);
    if (build->library) fmi_library_close(build->library);
    free(build);
}
