#include "web/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/error.h"

enum { BACKLOG = 64 };

fm_status fmi_listen(const char *host, int32_t port, fmi_listener *listener, fm_error *error) {
    struct sockaddr_in four = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    struct sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_port = four.sin_port};
    const bool is_four = inet_pton(AF_INET, host, &four.sin_addr) == 1;
    if (!is_four && inet_pton(AF_INET6, host, &six.sin6_addr) != 1) {
        return fmi_fail(error, FM_INVALID, "--host needs a numeric address such as 127.0.0.1, got \"%s\"", host);
    }
    struct sockaddr *address = is_four ? (struct sockaddr *)&four : (struct sockaddr *)&six;
    socklen_t size = is_four ? sizeof four : sizeof six;
    const int made = socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), yes = 1;
    if (made < 0 || setsockopt(made, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) || bind(made, address, size) ||
        listen(made, BACKLOG) || getsockname(made, address, &size)) {
        const int cause = errno;
        if (made >= 0) close(made);
        return fmi_fail(error, FM_IO, "cannot listen on %s, port %d: %s; choose another with %s", host, port,
                        strerror(cause), cause == EADDRINUSE || cause == EACCES ? "--port" : "--host");
    }
    listener->socket = made;
    listener->port = ntohs(is_four ? four.sin_port : six.sin6_port);
    listener->loopback = is_four ? ntohl(four.sin_addr.s_addr) >> 24 == 127 : IN6_IS_ADDR_LOOPBACK(&six.sin6_addr);
    return FM_OK;
}
