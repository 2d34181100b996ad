#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cmocka.h>

#include "os/thread.h"

static int socket_errno(void) {
    const int made = socket(AF_INET, SOCK_STREAM, 0);
    return made < 0 ? errno : close(made);
}

static void *try_offline(void *result) {
    *(int *)result = fmi_thread_go_offline() ? socket_errno() : -1;
    return NULL;
}

static void an_offline_thread_alone_gets_no_socket(void **state) {
    (void)state;
    pthread_t thread;
    int result = 0;
    assert_int_equal(fmi_thread_spawn(&thread, try_offline, &result), 0);
    pthread_join(thread, NULL);
    if (result < 0) skip(); /* under an emulator */
    assert_int_equal(result, EACCES);
    assert_int_equal(socket_errno(), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_offline_thread_alone_gets_no_socket)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
