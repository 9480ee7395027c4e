/* The handshake, and what each kind of peer may ask afterwards. */
#include "server/server.h"

#include "protocol/capture.h"
#include "protocol/editor.h"
#include "protocol/frame.h"
#include "protocol/half.h"
#include "protocol/inspect.h"
#include "protocol/monitor.h"
#include "server/apps.h"
#include "server/jobs/draft.h"
#include "server/jobs/jobs.h"
#include "server/sources/watch.h"

#include <string.h>
#include <unistd.h>
#include <utlist.h>

enum {
    HELLO_SIZE_LIMIT = 64 << 10,
    HELLO_TIME_LIMIT = 10, /* seconds, for a peer on TCP */
};

static const sl_route client_routes[] = {
    {&sl_method_shaders, sl_job_shaders},
    {&sl_method_source, sl_job_source},
    {&sl_method_compile, sl_job_compile},
    {&sl_method_check, sl_job_check},
    {&sl_method_apply, sl_job_apply},
    {&sl_method_bind, sl_job_bind},
    {&sl_method_swap, sl_job_swap},
    {&sl_method_revert, sl_job_revert},
    {&sl_method_profile, sl_job_profile},
    {&sl_method_analyze, sl_job_analyze},
    {&sl_method_profile_stop, sl_job_profile_stop},
    {&sl_method_models, sl_job_models},
    {&sl_method_profile_live, sl_job_profile_live},
    {&sl_method_monitor, sl_job_monitor},
    {&sl_method_time, sl_job_time},
    {&sl_method_half, sl_job_half},
    {&sl_method_half_ended, sl_job_half_ended},
    {&sl_method_inspect, sl_job_inspect},
    {&sl_method_frame, sl_job_frame},
    {&sl_method_watch, sl_job_watch},
    {&sl_method_watch_rescan, sl_job_watch_rescan},
    {0},
};

static const sl_route app_routes[] = {
    {&sl_method_app_changed, sl_job_app_changed},
    {&sl_method_app_guard, sl_job_app_guard},
    {&sl_method_app_instrument, sl_job_app_instrument},
    {&sl_method_app_counters, sl_job_app_counters},
    {&sl_method_app_captured, sl_job_app_captured},
    {&sl_method_app_times, sl_job_app_times},
    {&sl_method_app_hud, sl_job_app_hud},
    {&sl_method_app_metered, sl_job_app_metered},
    {0},
};

/* Takes as long however much of the guess is right. */
static bool is_token(const char *guess, const char *token) {
    size_t length = strlen(guess);
    size_t token_length = strlen(token);
    volatile unsigned char difference = length != token_length;
    for (size_t i = 0; i < length; i++) {
        difference = difference | (unsigned char)(guess[i] ^ token[i % token_length]);
    }
    return !difference;
}

static size_t count_sessions(const sl_server *server, bool greeted) {
    size_t count = 0;
    const sl_session *session;
    DL_FOREACH (server->sessions, session) {
        count += session->greeted == greeted;
    }
    return count;
}

static bool refuse_for_room(const sl_server *server, sl_error *error) {
    return SL_FAIL(error, SL_ERROR_LIMIT,
                   "the server has its limit of %zu connections; close some apps or editors",
                   server->limits.connections);
}

static bool admit(const sl_server *server, const sl_hello *hello, sl_error *error) {
    if (server->address.host &&
        !is_token(hello->token ? hello->token : "", server->address.token)) {
        return SL_FAIL(error, SL_ERROR_DENIED,
                       "the token is wrong; set SHADELINE_TOKEN to the server's");
    }
    if (count_sessions(server, true) >= server->limits.connections) {
        return refuse_for_room(server, error);
    }
    return hello->protocol == SL_PROTOCOL_VERSION ||
           SL_FAIL(error, SL_ERROR_VERSION,
                   "this server (Shadeline %s, pid %d) speaks protocol %d, not %u", SL_VERSION,
                   (int)getpid(), SL_PROTOCOL_VERSION, hello->protocol);
}

static bool initialize(sl_request *request, sl_error *error) {
    sl_session *session = sl_request_session(request);
    sl_peer *peer = session->peer;
    if (!admit(session->server, request->params, error)) {
        request->last = true;
        return false;
    }
    sl_hello *hello = &session->hello;
    sl_json_clone(peer->arena, &sl_hello_type, request->params, hello);
    hello->name = hello->name ? hello->name : "unnamed";
    hello->directory = hello->directory && hello->directory[0] == '/' ? hello->directory : "/";
    session->greeted = true;
    sl_signal_raise(&session->changed);
    peer->reader.body_limit = session->server->limits.message;
    peer->unrouted = NULL;
    peer->routes = hello->role == SL_ROLE_APP ? app_routes : client_routes;

    sl_welcome *welcome = request->result;
    *welcome = (sl_welcome){
        .protocol = SL_PROTOCOL_VERSION, .version = SL_VERSION, .pid = (uint32_t)getpid()};
    if (hello->role == SL_ROLE_APP) {
        session->app = sl_app_create(session);
        welcome->counting = sl_count_join_launch(session->app);
        sl_follow_start(session->app);
        sl_monitor_start(session->app);
        sl_watcher_announce_app(session->server->watcher, session);
    }
    return true;
}

static const sl_route stranger_routes[] = {{&sl_method_initialize, initialize}, {0}};

static void on_close(sl_peer *peer) {
    sl_session *session = peer->owner;
    sl_server *server = session->server;
    DL_DELETE(server->sessions, session);
    sl_signal_raise(&session->changed);
    if (session->app) {
        sl_signal_raise(&session->app->stirred);
        sl_count_stir(session->app);
        sl_watcher_announce_app(server->watcher, session);
    } else {
        sl_drafts_abandon(server, session);
    }
    sl_watcher_forget(server->watcher, session);
    server->last_visit = sl_clock_now();
    sl_signal_raise(&server->session_ended);
}

static void drop_if_silent(void *data) {
    sl_session *session = data;
    sl_arena *holder = sl_arena_create();
    sl_arena_hold(holder, session->peer->arena);
    double deadline = sl_clock_now() + HELLO_TIME_LIMIT;
    sl_error error;
    while (!session->greeted && !session->peer->closed &&
           sl_signal_wait(&session->changed, deadline, &error)) {
    }
    if (!session->greeted) {
        sl_error_set(&error, SL_ERROR_LIMIT, "the handshake must come within %d seconds",
                     HELLO_TIME_LIMIT);
        sl_peer_refuse(session->peer, &error);
    }
    sl_arena_destroy(holder);
}

/* Peers that never shake hands must not keep others out, so the one that has had longest gives way.
 * It is closed at once, since the loop accepts all that wait before it turns. */
static void make_room_for_stranger(sl_server *server) {
    if (count_sessions(server, false) >= server->limits.connections) {
        sl_session *oldest;
        DL_SEARCH_SCALAR(server->sessions, oldest, greeted, false);
        sl_error error;
        refuse_for_room(server, &error);
        sl_peer_refuse(oldest->peer, &error);
        sl_peer_close(oldest->peer);
    }
}

void sl_session_accept(void *server, sl_peer *peer) {
    make_room_for_stranger(server);
    sl_session *session = SL_NEW(peer->arena, sl_session);
    *session = (sl_session){.server = server, .peer = peer, .remote = peer->handle.type == UV_TCP};
    sl_ledger_enter(&session->server->ledger, peer);
    peer->owner = session;
    peer->on_close = on_close;
    peer->routes = stranger_routes;
    peer->unrouted = "the first request must be \"initialize\"";
    peer->reader.body_limit = HELLO_SIZE_LIMIT;
    DL_APPEND(session->server->sessions, session);
    if (session->remote) {
        sl_task_start(peer->handle.loop, drop_if_silent, session);
    }
}

void sl_request_progress(const sl_request *request, const char *format, ...) {
    if (!request->id) {
        return;
    }
    sl_text message = {.arena = sl_arena_create()};
    va_list arguments;
    va_start(arguments, format);
    sl_text_format_list(&message, format, arguments);
    va_end(arguments);
    sl_peer_notify(request->peer, &sl_method_progress, &(sl_progress){request->id, message.data});
    sl_arena_destroy(message.arena);
}
