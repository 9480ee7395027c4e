/* Connecting to an address by a deadline. */
#include "protocol/address.h"

#include "base/clock.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    BACKLOG_GLANCE = 20, /* milliseconds */
};

/* 0 once the connection stands, or the errno of its failure. */
static int finish_connecting(int connection, double deadline) {
    struct pollfd waited = {.fd = connection, .events = POLLOUT};
    int ready = 0;
    do {
        ready = poll(&waited, 1, sl_clock_milliseconds_until(deadline));
    } while (ready < 0 && errno == EINTR);
    int cause = ETIMEDOUT;
    socklen_t size = sizeof cause;
    if (ready > 0) {
        getsockopt(connection, SOL_SOCKET, SO_ERROR, &cause, &size);
    }
    return cause;
}

/* A connected socket, or -1 and errno. */
static int connect_to(const struct sockaddr *target, socklen_t size, double deadline) {
    int connection = socket(target->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (connection < 0 || connect(connection, target, size) == 0) {
        return connection;
    }
    int cause = errno == EINPROGRESS ? finish_connecting(connection, deadline) : errno;
    if (!cause) {
        return connection;
    }
    close(connection);
    errno = cause;
    return -1;
}

static int fail(const sl_address *address, sl_error_code code, const char *cause, sl_error *error) {
    sl_error_set(error, code, "cannot reach a server at %s: %s", address->text, cause);
    return -1;
}

static int connect_tcp(const sl_address *address, double deadline, sl_error *error) {
    struct addrinfo *found = NULL;
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int status = getaddrinfo(address->host, address->port, &hints, &found);
    if (status != 0) {
        return fail(address, SL_ERROR_CONNECTION, gai_strerror(status), error);
    }
    int connection = -1;
    int cause = 0;
    for (struct addrinfo *next = found; next && connection < 0; next = next->ai_next) {
        connection = connect_to(next->ai_addr, next->ai_addrlen, deadline);
        cause = errno;
    }
    freeaddrinfo(found);
    if (connection < 0) {
        return fail(address, SL_ERROR_CONNECTION, strerror(cause), error);
    }
    setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(connection, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    return connection;
}

/* EAGAIN means a server whose backlog is full, and nothing tells when it has room again. */
static int connect_unix(const sl_address *address, double deadline, sl_error *error) {
    struct sockaddr_un target = {.sun_family = AF_UNIX};
    memcpy(target.sun_path, address->text, SL_MIN(strlen(address->text), sizeof target.sun_path));
    for (;;) {
        int connection = connect_to((struct sockaddr *)&target, sizeof target, deadline);
        if (connection >= 0) {
            return connection;
        }
        if (errno != EAGAIN) {
            return fail(address, SL_ERROR_CONNECTION, strerror(errno), error);
        }
        if (sl_clock_now() >= deadline) {
            return fail(address, SL_ERROR_TIMEOUT, "it takes no connections; is it stopped?",
                        error);
        }
        poll(NULL, 0, BACKLOG_GLANCE);
    }
}

int sl_address_connect(const sl_address *address, double deadline, sl_error *error) {
    return address->host ? connect_tcp(address, deadline, error)
                         : connect_unix(address, deadline, error);
}
