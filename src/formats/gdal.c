#include "formats/gdal.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "formats/gdal_api.h"
#include "os/library.h"
#include "os/thread.h"

/* Each release of GDAL raises the number in its file's name, though the C API stays. 3.6 has 32. */
enum { OLDEST_FILE = 32, NEWEST_FILE = 50 };

/* These go before the environment's and the host program's, which must not change what a file gives. */
static const char *const SETTINGS[][2] = {
    {"CPL_DEBUG", "GeoJSON"}, /* whose driver tells of a broken geometry in no other way */
    {"CPL_VSIL_CURL_ALLOWED_FILENAME", "none"},
    {"GDAL_DISABLE_READDIR_ON_OPEN", "NO"},
    {"GDAL_ERROR_ON_LIBJPEG_WARNING", "YES"},
    {"GDAL_GEOREF_SOURCES", "PAM,INTERNAL,TABFILE,WORLDFILE"},
    {"GDAL_NUM_THREADS", "1"}, /* GDAL's pool would outlive an offline thread, and be offline too */
    {"GDAL_PAM_ENABLED", "YES"},
    {"GTIFF_IGNORE_READ_ERRORS", "NO"},
    {"GTIFF_POINT_GEO_IGNORE", "NO"},
    {"OGR_ARC_MAX_GAP", "0"},
    {"OGR_CURRENT_DATE", "2000-01-01T00:00:00.000Z"}, /* so that equal tables give equal GeoPackages */
    {"OGR_GEOJSON_MAX_OBJ_SIZE", "2000"},             /* in MB, which one country's coast may need */
    {"SHAPE_RESTORE_SHX", "NO"},
};

/* GDAL only warns of these, and goes on with a wrong value. */
static const char *const LOSSES[] = {"parsed incompletely", "Invalid coord", "parsing failure", "got null object",
                                     "Unsupported geometry type"};

fmi_gdal_api fmi_gdal;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *library;
static int scopes;
static bool had_grids_online;

static fm_status load(fm_error *error) {
#define ENTRY(result, name, parameters) {#name, &fmi_gdal.name},
    const struct {
        const char *name;
        void *member;
    } entries[] = {FMI_GDAL_FUNCTIONS(ENTRY)};
    const char *path = getenv("FORMIC_GDAL_LIBRARY");
    void *opened = path && *path ? fmi_library_open(path) : fmi_library_open_newest("gdal", NEWEST_FILE, OLDEST_FILE);
    if (!opened) {
        return fmi_fail(error, FM_UNAVAILABLE,
                        "this needs GDAL 3.6 or later (%s); install it, such as Debian's libgdal-dev",
                        fmi_library_error());
    }
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++) {
        void *function = fmi_library_symbol(opened, entries[i].name);
        if (!function) {
            return fmi_fail(
                error, FM_UNAVAILABLE,
                "this needs GDAL 3.6 or later (the library lacks %s); install it, such as Debian's libgdal-dev",
                entries[i].name);
        }
        memcpy(entries[i].member, &function, sizeof function);
    }
    library = opened;
    return FM_OK;
}

void *fmi_gdal_symbol(const char *name) { return fmi_library_symbol(library, name); }

static void note_message(int severity, int number, const char *message) {
    (void)number;
    fmi_gdal_scope *scope = fmi_gdal.CPLGetErrorHandlerUserData();
    bool grave = severity >= CE_Failure;
    for (size_t i = 0; i < sizeof LOSSES / sizeof *LOSSES; i++) {
        grave = grave || strstr(message, LOSSES[i]);
    }
    if (grave && !*scope->failure) snprintf(scope->failure, sizeof scope->failure, "%s", message);
}

static void *refuse_fetch(const char *address, fmi_words options, void *progress, void *progress_data, void *write,
                          void *write_data, void *data) {
    (void)options, (void)progress, (void)progress_data, (void)write, (void)write_data;
    fmi_gdal_scope *scope = data;
    snprintf(scope->failure, sizeof scope->failure, "it refers to %.300s, and formic never opens the network", address);
    enum { RESULT_SIZE = 256 }; /* more than a CPLHTTPResult, whose first member is the status */
    int *result = fmi_gdal.CPLCalloc(1, RESULT_SIZE);
    *result = 1;
    return result;
}

fm_status fmi_gdal_enter(fmi_gdal_scope *scope, fm_error *error) {
    *scope->failure = 0; /* the drivers may report as they are registered */
    pthread_mutex_lock(&lock);
    const fm_status status = library ? FM_OK : load(error);
    if (status == FM_OK) {
        fmi_gdal.CPLPushErrorHandlerEx(note_message, scope);
        if (!fmi_gdal.GDALGetDriverByName("GPKG")) fmi_gdal.GDALAllRegister();
        /* PROJ's switch alone is one for the whole process. */
        if (scopes++ == 0 && (had_grids_online = fmi_gdal.OSRGetPROJEnableNetwork()))
            fmi_gdal.OSRSetPROJEnableNetwork(0);
    }
    pthread_mutex_unlock(&lock);
    if (status != FM_OK) return status;
    *scope = (fmi_gdal_scope){.former_settings = fmi_gdal.CPLGetThreadLocalConfigOptions()};
    for (size_t i = 0; i < sizeof SETTINGS / sizeof *SETTINGS; i++) {
        fmi_gdal.CPLSetThreadLocalConfigOption(SETTINGS[i][0], SETTINGS[i][1]);
    }
    fmi_gdal.CPLHTTPPushFetchCallback(refuse_fetch, scope);
    return FM_OK;
}

void fmi_gdal_leave(fmi_gdal_scope *scope) {
    fmi_gdal.CPLHTTPPopFetchCallback();
    fmi_gdal.CPLSetThreadLocalConfigOptions(scope->former_settings);
    fmi_gdal.CSLDestroy(scope->former_settings);
    fmi_gdal.CPLPopErrorHandler();
    pthread_mutex_lock(&lock);
    if (--scopes == 0 && had_grids_online) fmi_gdal.OSRSetPROJEnableNetwork(1);
    pthread_mutex_unlock(&lock);
}

/* The offline thread stays, since PROJ takes longer to get ready on a new one than most files take to read. */
static struct {
    pthread_mutex_t turn;
    sem_t asked, done;
    bool started;
    fmi_gdal_work *work;
    void *context;
    fm_error *error;
    fm_status status;
} offline = {.turn = PTHREAD_MUTEX_INITIALIZER};

static void wait_for(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) continue;
}

static void *serve(void *unused) {
    fmi_thread_go_offline(); /* an emulator may refuse, and then the scope and the lists of drivers are the guard */
    for (;;) {
        wait_for(&offline.asked);
        fmi_gdal_scope scope;
        offline.status = fmi_gdal_enter(&scope, offline.error);
        if (offline.status == FM_OK) {
            /* HDF5 prints its errors itself, on each thread that has not told it to stop. */
            int (*set_printer)(int64_t, void *, void *) = fmi_gdal_symbol("H5Eset_auto2");
            if (set_printer) set_printer(0, NULL, NULL);
            offline.status = offline.work(offline.context, &scope, offline.error);
            fmi_gdal_leave(&scope);
        }
        sem_post(&offline.done);
    }
    return unused;
}

static void before_fork(void) { pthread_mutex_lock(&offline.turn); }
static void after_fork(void) { pthread_mutex_unlock(&offline.turn); }

static void in_child(void) {
    offline.started = false;
    after_fork();
}

static void watch_forks(void) { pthread_atfork(before_fork, after_fork, in_child); }

fm_status fmi_gdal_run(fmi_gdal_work *work, void *context, fm_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&offline.turn);
    int failure = 0;
    if (!offline.started) {
        pthread_t thread;
        sem_init(&offline.asked, 0, 0);
        sem_init(&offline.done, 0, 0);
        failure = fmi_thread_spawn(&thread, serve, NULL);
        offline.started = !failure && pthread_detach(thread) == 0;
    }
    if (offline.started) {
        offline.work = work;
        offline.context = context;
        offline.error = error;
        sem_post(&offline.asked);
        wait_for(&offline.done);
    }
    const fm_status status =
        offline.started ? offline.status
                        : fmi_fail(error, FM_MEMORY, "no thread could be started to read it: %s", strerror(failure));
    pthread_mutex_unlock(&offline.turn);
    return status;
}
