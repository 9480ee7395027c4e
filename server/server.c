#include "server/server.h"

#include "server/loop/listener.h"
#include "server/sources/library.h"
#include "server/sources/watch.h"

/* Long enough that a script's commands, one after another, share a warm server. */
static const double linger = 2;

typedef struct lifetime {
    sl_server server;
    sl_listener main_door;
    sl_listener side_door;
    uv_signal_t signals[2];
    bool stopped;
} lifetime;

static void stop(lifetime *life) {
    if (life->stopped) {
        return;
    }
    life->stopped = true;
    sl_listener_close(&life->main_door);
    sl_listener_close(&life->side_door);
    for (size_t i = 0; i < SL_COUNT(life->signals); i++) {
        uv_close((uv_handle_t *)&life->signals[i], NULL);
    }
    while (life->server.sessions) {
        sl_peer_close(life->server.sessions->peer);
    }
    sl_task_cancel_all();
    sl_pool_close(&life->server.pool);
}

static void on_signal(uv_signal_t *handle, int number) {
    (void)number;
    stop(handle->data);
}

static void catch_signals(lifetime *life) {
    static const int numbers[] = {SIGINT, SIGTERM};
    signal(SIGPIPE, SIG_IGN);
    for (size_t i = 0; i < SL_COUNT(numbers); i++) {
        uv_signal_init(&life->server.loop, &life->signals[i]);
        life->signals[i].data = life;
        uv_signal_start(&life->signals[i], on_signal, numbers[i]);
    }
}

static void leave_when_idle(void *data) {
    lifetime *life = data;
    sl_server *server = &life->server;
    sl_error error;
    while (server->sessions || sl_clock_now() < server->last_visit + linger) {
        double deadline = server->sessions ? SL_NEVER : server->last_visit + linger;
        if (!sl_signal_wait(&server->session_ended, deadline, &error) &&
            error.code == SL_ERROR_CANCELLED) {
            return;
        }
    }
    stop(life);
}

static bool open_doors(lifetime *life, sl_error *error) {
    sl_server *server = &life->server;
    life->main_door = life->side_door =
        (sl_listener){.accepted = sl_session_accept, .owner = server};
    sl_address side;
    return sl_listener_open(&life->main_door, &server->loop, &server->address, error) &&
           (!server->address.host ||
            (sl_address_side_door(server->arena, &server->address, &side, error) &&
             sl_listener_open(&life->side_door, &server->loop, &side, error)));
}

bool sl_server_run(const sl_address *address, const sl_serve_options *options, sl_error *error) {
    sl_limits limits;
    if (!sl_limits_find(&limits, error)) {
        return false;
    }
    sl_task_limit_helpers(limits.requests);
    sl_arena *arena = sl_arena_create();
    lifetime *life = SL_NEW(arena, lifetime);
    sl_server *server = &life->server;
    *server = (sl_server){.arena = arena,
                          .address = *address,
                          .layout = sl_layout_find(arena),
                          .limits = limits,
                          .ledger.limits = &server->limits,
                          .started = sl_clock_now(),
                          .last_visit = sl_clock_now()};
    server->library = sl_library_create(arena, &server->pool);
    server->watcher = sl_watcher_create(server);
    uv_loop_init(&server->loop);
    catch_signals(life);

    bool listening = open_doors(life, error);
    if (listening) {
        options->listening(address, options->until_idle);
        sl_pool_open(&server->pool, &server->loop, &server->limits);
    } else {
        stop(life);
    }
    if (listening && options->until_idle) {
        sl_task_start(&server->loop, leave_when_idle, life);
    }
    uv_run(&server->loop, UV_RUN_DEFAULT);
    bool clean = uv_loop_close(&server->loop) == 0;
    sl_arena_destroy(arena);
    return listening &&
           (clean || SL_FAIL(error, SL_ERROR_INTERNAL, "the server left a task behind"));
}
