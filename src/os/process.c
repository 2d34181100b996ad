#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static bool is_program(const char *candidate) {
    struct stat info;
    return stat(candidate, &info) == 0 && S_ISREG(info.st_mode) && access(candidate, X_OK) == 0;
}

bool fmi_program_find(const char *name, char *found, size_t room) {
    if (strchr(name, '/')) return (size_t)snprintf(found, room, "%s", name) < room && is_program(found);
    for (const char *folder = getenv("PATH"); folder && *folder; folder += *folder == ':') {
        int length = (int)strcspn(folder, ":");
        if (*folder == '/' && (size_t)snprintf(found, room, "%.*s/%s", length, folder, name) < room &&
            is_program(found)) {
            return true;
        }
        folder += length;
    }
    return false;
}

int32_t fmi_task_start(int32_t *process, const char *const *words, const char *log) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK); /* so all of it can be stopped */
    int failure = posix_spawn(process, words[0], &files, &attributes, (char *const *)words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (failure) *process = 0;
    return failure;
}

bool fmi_task_ended(int32_t process, bool wait) {
    for (;;) {
        const pid_t result = waitpid(process, NULL, wait ? 0 : WNOHANG);
        if (result >= 0 || errno != EINTR) return result != 0;
    }
}

void fmi_task_stop(int32_t process) { kill(-process, SIGTERM); }

bool fmi_child_start(fmi_child *child, const char *const *words) {
    /* Unlike a pipe, a socket can be written without the risk of SIGPIPE. */
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) return false;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    pid_t process;
    const int cause = posix_spawnp(&process, words[0], &actions, &attributes, (char *const *)words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (cause) {
        close(ends[0]);
        errno = cause;
        return false;
    }
    *child = (fmi_child){process, ends[0]};
    return true;
}

bool fmi_child_send(const fmi_child *child, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t sent = send(child->input, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) return false;
        if (sent > 0) done += (size_t)sent;
    }
    return true;
}

bool fmi_child_finish(fmi_child *child) {
    if (!child->process) return true;
    close(child->input);
    int status = -1;
    while (waitpid(child->process, &status, 0) < 0 && errno == EINTR) continue;
    child->process = 0;
    return status == 0;
}

int32_t fmi_worker_start(void) {
    fflush(NULL);
    signal(SIGCHLD, SIG_DFL); /* if it was inherited as ignored, no worker could be waited for */
    const pid_t parent = getpid(), child = fork();
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)) _exit(1);
    return child;
}

void fmi_worker_stop(int32_t process) { kill(process, SIGTERM); }

static bool read_line(const char *path, char *line, int room) {
    FILE *file = fopen(path, "re");
    if (!file) return false;
    const bool got = fgets(line, room, file) != NULL;
    fclose(file);
    return got;
}

int32_t fmi_process_number(void) { return getpid(); }

int64_t fmi_process_start(int32_t process) {
    enum { START_FIELD = 22 };
    char path[32], line[1024];
    snprintf(path, sizeof path, "/proc/%d/stat", process);
    /* The second field is the program's name, in brackets, and the third its state. */
    const char *at = read_line(path, line, sizeof line) ? strrchr(line, ')') : NULL;
    if (!at || !at[1] || at[2] == 'Z' || at[2] == 'X') return -1;
    for (int field = 2; at && field < START_FIELD; field++) at = strchr(at + 1, ' ');
    return at ? strtoll(at, NULL, 10) : -1;
}

const char *fmi_process_system(void) {
    static char name[128];
    char boot[37], numbering[64] = {0}, self[16] = {0};
    /* A container may see the /proc of its host, which numbers processes otherwise. */
    if (!read_line("/proc/sys/kernel/random/boot_id", boot, sizeof boot) ||
        readlink("/proc/self/ns/pid", numbering, sizeof numbering - 1) < 0 ||
        readlink("/proc/self", self, sizeof self - 1) < 0 || strtol(self, NULL, 10) != getpid())
        return "";
    snprintf(name, sizeof name, "%s %s", boot, numbering);
    return name;
}

int32_t fmi_worker_wait(double seconds, int32_t *status) {
    sigset_t ended, before;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &ended, &before);
    int outcome = 0;
    pid_t child = waitpid(-1, &outcome, WNOHANG);
    if (child <= 0) {
        const time_t whole = (time_t)seconds;
        sigtimedwait(&ended, NULL, &(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)});
        child = waitpid(-1, &outcome, WNOHANG);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    *status = WIFSIGNALED(outcome) ? -WTERMSIG(outcome) : WEXITSTATUS(outcome);
    return child > 0 ? child : 0;
}

void fmi_signals_handle(void (*on_stop)(int), void (*on_alarm)(int)) {
    struct sigaction action = {.sa_handler = on_stop, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    action.sa_handler = on_alarm;
    sigaction(SIGALRM, &action, NULL);
    action.sa_handler = SIG_IGN;
    sigaction(SIGXFSZ, &action, NULL);
}

void fmi_alarm_set(uint32_t seconds) { alarm(seconds); }

void fmi_exit_at_once(const char *message, int32_t status) {
    (void)!write(STDERR_FILENO, message, strlen(message));
    _exit(status);
}
