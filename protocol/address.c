#include "protocol/address.h"

#include "base/file.h"
#include "base/path.h"

#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static const char *setting(sl_arena *arena, const char *name) {
    const char *value = getenv(name);
    return value && *value ? sl_string_copy(arena, value) : NULL;
}

static const char *private_socket(sl_arena *arena, const char *name, sl_error *error) {
    const char *runtime = setting(arena, "XDG_RUNTIME_DIR");
    const char *folder = runtime && access(runtime, W_OK) == 0
                             ? sl_format(arena, "%s/shadeline-%u", runtime, getuid())
                             : sl_format(arena, "/tmp/shadeline-%u", getuid());
    if (!sl_directory_create(folder, error)) {
        return NULL;
    }
    struct stat status;
    if (lstat(folder, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != getuid() ||
        (status.st_mode & 077)) {
        sl_error_set(error, SL_ERROR_DENIED,
                     "%s must be a folder that only you can enter; remove it, or set "
                     "SHADELINE_SERVER to another socket path",
                     folder);
        return NULL;
    }
    return sl_format(arena, "%s/%s", folder, name);
}

static bool parse_tcp(sl_arena *arena, const char *colon, sl_address *address, sl_error *error) {
    const char *host = address->text;
    size_t length = (size_t)(colon - host);
    bool bracketed = length >= 2 && host[0] == '[' && colon[-1] == ']';
    address->host = bracketed ? sl_string_slice(arena, host + 1, length - 2)
                              : sl_string_slice(arena, host, length);
    address->port = colon + 1;
    char *end = NULL;
    long port = strtol(address->port, &end, 10);
    if (!*address->host || *end || port < 1 || port > 65535) {
        return SL_FAIL(error, SL_ERROR_USAGE,
                       "SHADELINE_SERVER is \"%s\"; it must be a socket path, or HOST:PORT with a "
                       "port from 1 to 65535",
                       address->text);
    }
    return address->token ||
           SL_FAIL(error, SL_ERROR_DENIED,
                   "%s is a TCP address, which needs a shared secret in SHADELINE_TOKEN",
                   address->text);
}

bool sl_address_from_environment(sl_arena *arena, sl_address *address, sl_error *error) {
    const char *chosen = setting(arena, "SHADELINE_SERVER");
    *address = (sl_address){.text = chosen ? chosen : private_socket(arena, "server", error),
                            .token = setting(arena, "SHADELINE_TOKEN")};
    if (!address->text) {
        return false;
    }
    const char *colon = strrchr(address->text, ':');
    if (colon && !strchr(address->text, '/')) {
        return parse_tcp(arena, colon, address, error);
    }
    address->text = sl_path_join(arena, sl_path_resolve(arena, "."), address->text);
    size_t longest = sizeof((struct sockaddr_un){0}.sun_path) - 1;
    return strlen(address->text) <= longest ||
           SL_FAIL(error, SL_ERROR_LIMIT,
                   "the socket path %s is longer than %zu bytes; set SHADELINE_SERVER to a "
                   "shorter one",
                   address->text, longest);
}

/* Only this machine's own addresses can be bound. Nothing is sent. */
static bool is_this_machine(const char *host) {
    struct addrinfo *found = NULL;
    if (getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) != 0) {
        return false;
    }
    int probe = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool bound = probe >= 0 && bind(probe, found->ai_addr, found->ai_addrlen) == 0;
    if (probe >= 0) {
        close(probe);
    }
    freeaddrinfo(found);
    return bound;
}

bool sl_address_side_door(sl_arena *arena, const sl_address *address, sl_address *door,
                          sl_error *error) {
    if (!address->host) {
        *door = *address;
        return true;
    }
    if (!is_this_machine(address->host)) {
        return SL_FAIL(error, SL_ERROR_DENIED, "%s is not an address of this machine",
                       address->host);
    }
    const char *name = sl_format(arena, "port-%s", address->port);
    *door = (sl_address){.text = private_socket(arena, name, error), .token = address->token};
    return door->text;
}
