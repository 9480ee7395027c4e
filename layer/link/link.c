#include "layer/link/link.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/path.h"
#include "layer/count/job.h"
#include "layer/link/session.h"
#include "protocol/address.h"
#include "protocol/channel.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* In seconds. */
#define RETRY_INTERVAL 0.2
#define REFUSED_INTERVAL 2.0
#define CONNECT_PATIENCE 5.0
#define SEND_PATIENCE 30.0

/* Written before the thread starts. */
static struct {
    sl_arena *arena;
    sl_address address;
    sl_hello hello;
} settings;

bool sl_link_prepare(sl_error *error) {
    sl_arena *arena = settings.arena = sl_arena_create();
    if (!sl_address_from_environment(arena, &settings.address, error)) {
        return false;
    }
    const char *launch = getenv("SHADELINE_LAUNCH");
    settings.hello = (sl_hello){
        .protocol = SL_PROTOCOL_VERSION,
        .role = SL_ROLE_APP,
        .name = sl_string_copy(arena, program_invocation_short_name),
        .pid = (uint32_t)getpid(),
        .token = settings.address.token,
        .directory = sl_path_resolve(arena, "."),
        .launch = launch && *launch ? sl_string_copy(arena, launch) : NULL,
        .player = getenv("SHADELINE_PLAYER") != NULL,
    };
    sl_layer.launching = settings.hello.launch != NULL;
    return true;
}

static void stop_launching(void) {
    sl_lock();
    sl_layer.launching = false;
    sl_announce();
    sl_unlock();
}

static bool greet(sl_channel *channel, sl_session *session, sl_error *error) {
    uint32_t request = ++session->last_request;
    sl_bytes hello =
        sl_rpc_request(session->arena, request, &sl_method_initialize, &settings.hello);
    sl_message message;
    sl_welcome welcome;
    if (!sl_channel_send(channel, hello, SL_NEVER, error) ||
        !sl_channel_receive(channel, session->arena, SL_NEVER, &message, error)) {
        return false;
    }
    if (!sl_message_answers(&message, request)) {
        return SL_FAIL(error, SL_ERROR_PROTOCOL, "it did not answer the handshake");
    }
    if (!sl_message_result(session->arena, &message, &sl_method_initialize, &welcome, error)) {
        return false;
    }
    if (!welcome.counting) {
        stop_launching();
    }
    return true;
}

static bool flush(sl_channel *channel, sl_session *session, sl_error *error) {
    bool sent = true;
    SL_EACH (frame, session->outbox) {
        sent = sent && sl_channel_send(channel, *frame, sl_clock_now() + SEND_PATIENCE, error);
    }
    memset(&session->outbox, 0, sizeof session->outbox);
    sl_arena_reset(session->arena);
    sl_lock();
    if (sl_layer.reporting) {
        sl_job_reported();
    }
    sl_unlock();
    return sent;
}

static void wait_for_news(const sl_channel *channel, double deadline) {
    struct pollfd waited[] = {{.fd = channel->socket, .events = POLLIN},
                              {.fd = sl_layer.wake_event, .events = POLLIN}};
    poll(waited, SL_COUNT(waited), sl_clock_milliseconds_until(deadline));
    eventfd_t count = 0;
    if (waited[1].revents & POLLIN) {
        eventfd_read(sl_layer.wake_event, &count);
    }
}

/* Returns when the connection is of no further use. */
static void converse(sl_channel *channel, sl_session *session, sl_error *error) {
    for (;;) {
        sl_message message;
        bool received = sl_channel_receive(channel, session->arena, 0, &message, error);
        if (received) {
            sl_session_receive(session, &message);
        } else if (error->code != SL_ERROR_TIMEOUT) {
            return;
        }
        double next = sl_session_advance(session);
        if (!flush(channel, session, error)) {
            return;
        }
        if (!received) {
            wait_for_news(channel, next);
        }
    }
}

static void set_socket(int socket) {
    sl_lock();
    sl_layer.socket = socket;
    sl_unlock();
}

/* False if a server answered and would not have the app. */
static bool connect_once(uint32_t number, sl_error *error) {
    sl_channel channel = {
        .socket = sl_address_connect(&settings.address, sl_clock_now() + CONNECT_PATIENCE, error)};
    if (channel.socket < 0) {
        return true;
    }
    set_socket(channel.socket);
    sl_session session = {.number = number, .arena = sl_arena_create()};
    bool welcomed = greet(&channel, &session, error);
    if (welcomed) {
        converse(&channel, &session, error);
        sl_session_end(&session);
    }
    sl_arena_destroy(session.arena);
    set_socket(-1);
    sl_channel_close(&channel);
    return welcomed || error->code == SL_ERROR_CONNECTION;
}

void *sl_link_run(void *unused) {
    (void)unused;
    bool warned = false;
    for (uint32_t number = 1;; number++) {
        sl_error error = {0};
        bool refused = !connect_once(number, &error);
        stop_launching();
        if (refused && !warned) {
            sl_log_warning("the server at %s refused this app: %s", settings.address.text,
                           error.message);
            warned = true;
        }
        double pause = refused ? REFUSED_INTERVAL : RETRY_INTERVAL;
        poll(NULL, 0, sl_clock_milliseconds_until(sl_clock_now() + pause));
    }
    return NULL;
}
