#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "view/record.h"

fm_status fmi_child_start(fmi_child *child, const char *const *words, fm_error *error) {
    /* Unlike a pipe, a socket can be written without the risk of SIGPIPE. */
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) return fmi_fail(error, FM_IO, "%s", strerror(errno));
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
        return fmi_fail(error, cause == ENOENT ? FM_UNAVAILABLE : FM_IO, "%s", strerror(cause));
    }
    *child = (fmi_child){process, ends[0]};
    return FM_OK;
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
