#include "server/loop/listener.h"

#include "base/path.h"

#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static void on_connection(uv_stream_t *stream, int status) {
    if (status != 0) {
        return;
    }
    sl_listener *listener = stream->data;
    sl_peer *peer = sl_peer_create(stream->loop, stream->type == UV_TCP);
    if (uv_accept(stream, &peer->stream) != 0) {
        sl_peer_close(peer);
        return;
    }
    listener->accepted(listener->owner, peer);
    if (!peer->closed) {
        sl_peer_start(peer);
    }
}

static bool check(int status, const sl_address *address, sl_error *error) {
    return status == 0 || SL_FAIL(error, SL_ERROR_SYSTEM, "cannot listen at %s: %s", address->text,
                                  uv_strerror(status));
}

static bool listen_tcp(sl_listener *listener, const sl_address *address, sl_error *error) {
    uv_getaddrinfo_t lookup = {0};
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    int status =
        uv_getaddrinfo(listener->handle.loop, &lookup, NULL, address->host, address->port, &hints);
    if (status == 0) {
        status = uv_tcp_bind(&listener->tcp, lookup.addrinfo->ai_addr, 0);
        uv_freeaddrinfo(lookup.addrinfo);
    }
    return check(status, address, error) &&
           check(uv_listen(&listener->stream, SOMAXCONN, on_connection), address, error);
}

/* Two servers that start together must not take each other's socket for a stale one. The lock is
 * on the folder, so that it leaves no file behind, and anybody may hold it, so the wait is short.
 */
static int lock_folder(const char *socket_path) {
    sl_arena *arena = sl_arena_create();
    int folder = open(sl_path_directory(arena, socket_path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    sl_arena_destroy(arena);
    for (int i = 0; folder >= 0 && i < 200 && flock(folder, LOCK_EX | LOCK_NB) != 0; i++) {
        uv_sleep(5);
    }
    return folder;
}

static bool clear_stale_socket(const sl_address *address, sl_error *error) {
    struct stat status;
    if (lstat(address->text, &status) != 0) {
        return true;
    }
    if (!S_ISSOCK(status.st_mode)) {
        return SL_FAIL(error, SL_ERROR_FILE, "cannot listen at %s: it exists and is not a socket",
                       address->text);
    }
    sl_error refusal;
    int connection = sl_address_connect(address, 0, &refusal);
    if (connection >= 0) {
        close(connection);
    }
    if (connection >= 0 || refusal.code == SL_ERROR_TIMEOUT) {
        return SL_FAIL(error, SL_ERROR_SYSTEM, "a server is already running at %s", address->text);
    }
    unlink(address->text);
    return true;
}

static bool listen_unix(sl_listener *listener, const sl_address *address, sl_error *error) {
    int folder = lock_folder(address->text);
    if (folder < 0) {
        return check(uv_translate_sys_error(errno), address, error);
    }
    mode_t usual = umask(077);
    bool listening = clear_stale_socket(address, error) &&
                     check(uv_pipe_bind(&listener->pipe, address->text), address, error) &&
                     check(uv_listen(&listener->stream, SOMAXCONN, on_connection), address, error);
    umask(usual);
    close(folder);
    return listening;
}

bool sl_listener_open(sl_listener *listener, uv_loop_t *loop, const sl_address *address,
                      sl_error *error) {
    if (address->host) {
        uv_tcp_init(loop, &listener->tcp);
    } else {
        uv_pipe_init(loop, &listener->pipe, false);
    }
    listener->handle.data = listener;
    return address->host ? listen_tcp(listener, address, error)
                         : listen_unix(listener, address, error);
}

void sl_listener_close(sl_listener *listener) {
    if (listener->handle.loop && !uv_is_closing(&listener->handle)) {
        uv_close(&listener->handle, NULL);
    }
}
