/* The server: what it holds, and who is connected to it. */
#ifndef SL_SERVER_SERVER_H
#define SL_SERVER_SERVER_H

#include "protocol/address.h"
#include "server/layout.h"
#include "server/loop/ledger.h"
#include "server/worker/pool.h"

typedef struct sl_server sl_server;

/* One connection, of a client or an app. It lives in its peer's arena. */
typedef struct sl_session {
    sl_server *server;
    sl_peer *peer;
    sl_hello hello; /* `name` and `directory` are never NULL once it has been said */
    bool greeted;
    bool remote;       /* it came over TCP */
    sl_signal changed; /* it has been greeted, or closed */
    struct sl_app *app;
    struct sl_session *prev, *next;
} sl_session;

struct sl_server {
    sl_arena *arena;
    uv_loop_t loop;
    sl_address address;
    sl_layout layout;
    sl_limits limits;
    sl_ledger ledger;
    sl_pool pool;
    double started;
    sl_session *sessions;
    double last_visit; /* when a session last ended */
    sl_signal session_ended;
    struct sl_library *library;
    struct sl_watcher *watcher;
    struct sl_count *counts;
    struct sl_subscriber *subscribers; /* to live figures */
    uint32_t last_job;
};

typedef struct sl_serve_options {
    bool until_idle; /* leave once nothing has been connected for a moment */
    void (*listening)(const sl_address *address, bool until_idle);
} sl_serve_options;

/* Serves the address until SIGINT or SIGTERM. */
bool sl_server_run(const sl_address *address, const sl_serve_options *options, sl_error *error);

/* Takes a new connection: for sl_listener. `server` is an sl_server. */
void sl_session_accept(void *server, sl_peer *peer);

static inline sl_session *sl_request_session(const sl_request *request) {
    return request->peer->owner;
}

/* Tells the client what a long request is doing, if it has an id. */
void sl_request_progress(const sl_request *request, const char *format, ...) SL_PRINTF(2);

#endif
