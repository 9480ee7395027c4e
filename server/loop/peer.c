#include "server/loop/peer.h"

#include "base/log.h"
#include "protocol/common.h"
#include "server/loop/ledger.h"

#include <string.h>
#include <utlist.h>

enum {
    FRAME_OVERHEAD = 1024, /* about what the arena of even the smallest frame takes */
};

/* A frame on its way out. */
typedef struct sending {
    uv_write_t write;
    sl_arena *arena;
    size_t weight;
} sending;

/* A request of ours that waits for its answer. It lives on the waiting task's stack. */
typedef struct sl_call {
    uint32_t id;
    sl_arena *arena;
    bool answered;
    sl_message answer;
    sl_signal changed;
    struct sl_call *prev, *next;
} sl_call;

/* A request of theirs that a task is handling. */
typedef struct sl_served {
    sl_request request;
    const sl_route *route;
    sl_task *task;
    size_t weight;
    struct sl_served *prev, *next;
} sl_served;

/* Writing. */

static void on_written(uv_write_t *write, int status) {
    /* A failure is left for the reader to find: the other side's last words may still be unread. */
    (void)status;
    const sending *sent = write->data;
    sl_peer *peer = write->handle->data;
    peer->queued_bytes -= sent->weight;
    sl_arena_destroy(sent->arena);
}

static bool is_open(const sl_peer *peer) {
    return !peer->closed && !peer->refusal.code;
}

/* Takes over the arena, which owns the frame. */
static void write_frame(sl_peer *peer, sl_arena *arena, sl_bytes frame) {
    sending *sent = SL_NEW(arena, sending);
    *sent = (sending){.write.data = sent, .arena = arena, .weight = frame.size + FRAME_OVERHEAD};
    uv_buf_t buffer = uv_buf_init((char *)frame.data, (unsigned)frame.size);
    if (is_open(peer) && uv_write(&sent->write, &peer->stream, &buffer, 1, on_written) == 0) {
        peer->queued_bytes += sent->weight;
    } else {
        sl_arena_destroy(arena);
    }
}

static void send_frame(sl_peer *peer, sl_arena *arena, sl_bytes frame) {
    write_frame(peer, arena, frame);
    sl_ledger_review(peer);
}

static void send_error(sl_peer *peer, const cJSON *id, const sl_error *error) {
    sl_arena *arena = sl_arena_create();
    send_frame(peer, arena, sl_rpc_error(arena, id, error));
}

void sl_peer_notify(sl_peer *peer, const sl_method *method, const void *params) {
    sl_arena *arena = sl_arena_create();
    send_frame(peer, arena, sl_rpc_notification(arena, method, params));
}

/* Asking. */

static bool await_answer(sl_peer *peer, sl_call *call, double deadline, double grace,
                         sl_error *error) {
    bool waiting = true;
    while (waiting && !call->answered && !peer->closed) {
        waiting = sl_signal_wait(&call->changed, deadline, error);
    }
    if (!waiting && error->code == SL_ERROR_CANCELLED) {
        double end = SL_MIN(deadline, sl_clock_now() + grace);
        while (!call->answered && !peer->closed && sl_signal_wait_anyway(&call->changed, end)) {
        }
    }
    if (call->answered) {
        return true;
    }
    if (waiting) {
        return SL_FAIL(error, SL_ERROR_CONNECTION, "the connection was closed");
    }
    sl_cancel cancel = {sl_json_adopt(call->arena, cJSON_CreateNumber(call->id))};
    sl_peer_notify(peer, &sl_method_cancel, &cancel);
    return false;
}

bool sl_peer_call_with_grace(sl_peer *peer, sl_arena *arena, const sl_method *method,
                             const void *params, void *result, double deadline, double grace,
                             sl_error *error) {
    if (!sl_task_is_wanted(error)) {
        return false;
    }
    sl_arena *sent = sl_arena_create();
    sl_bytes frame = sl_rpc_request(sent, ++peer->last_id, method, params);
    if (frame.size > SL_FRAMING_BODY_LIMIT) {
        sl_arena_destroy(sent);
        return SL_FAIL(error, SL_ERROR_LIMIT,
                       "\"%s\" needs a message larger than the limit of %d MiB", method->name,
                       SL_FRAMING_BODY_LIMIT >> 20);
    }
    sl_call call = {.id = peer->last_id, .arena = sl_arena_create()};
    sl_arena_hold(call.arena, peer->arena);
    send_frame(peer, sent, frame);

    DL_APPEND(peer->calls, &call);
    bool answered = await_answer(peer, &call, deadline, grace, error);
    DL_DELETE(peer->calls, &call);

    bool done = answered && sl_message_result(arena, &call.answer, method, result, error);
    sl_arena_destroy(call.arena);
    return done;
}

bool sl_peer_call(sl_peer *peer, sl_arena *arena, const sl_method *method, const void *params,
                  void *result, double deadline, sl_error *error) {
    return sl_peer_call_with_grace(peer, arena, method, params, result, deadline, 0, error);
}

static void take_answer(sl_peer *peer, sl_arena *arena, const sl_message *message) {
    sl_call *call;
    DL_FOREACH (peer->calls, call) {
        if (!call->answered && sl_message_answers(message, call->id)) {
            sl_arena_hold(call->arena, arena);
            call->answer = *message;
            call->answered = true;
            sl_signal_raise(&call->changed);
        }
    }
}

/* Answering. */

static void serve(void *data) {
    sl_served *served = data;
    sl_request *request = &served->request;
    sl_peer *peer = request->peer;
    served->task = sl_task_running();
    DL_APPEND(peer->served, served);
    peer->served_count++;
    peer->kept_bytes += served->weight;
    sl_task_set_origin(peer);

    sl_error error;
    bool done = served->route->handle(request, &error);
    if (request->id && done) {
        sl_arena *sent = sl_arena_create();
        send_frame(peer, sent,
                   sl_rpc_result(sent, request->id, served->route->method, request->result));
    } else if (request->id) {
        send_error(peer, request->id, &error);
    }

    peer->kept_bytes -= served->weight;
    peer->served_count--;
    DL_DELETE(peer->served, served);
    if (request->last) {
        sl_peer_close(peer);
    }
    sl_arena_destroy(request->arena);
}

static const sl_route *find_route(const sl_peer *peer, const sl_message *message, sl_error *error) {
    for (const sl_route *route = peer->routes; route && route->method; route++) {
        if (sl_message_calls(message, route->method)) {
            return route;
        }
    }
    if (peer->unrouted) {
        sl_error_set(error, SL_ERROR_PROTOCOL, "%s", peer->unrouted);
    } else {
        sl_error_set(error, SL_ERROR_METHOD, "there is no method \"%s\"", message->method);
    }
    return NULL;
}

static void *room_for(sl_arena *arena, const sl_type *type) {
    return type ? sl_arena_allocate(arena, 1, type->size) : NULL;
}

/* About the memory that JSON takes, parsed and then decoded. */
static size_t weigh(const cJSON *json) {
    size_t weight = 2 * sizeof *json + (json->string ? strlen(json->string) : 0) +
                    (json->valuestring ? 2 * strlen(json->valuestring) : 0);
    for (const cJSON *child = json->child; child; child = child->next) {
        weight += weigh(child);
    }
    return weight;
}

static bool start_serving(sl_peer *peer, sl_arena *arena, const sl_message *message,
                          sl_error *error) {
    const sl_route *route = find_route(peer, message, error);
    if (!route || !sl_ledger_admits_request(peer, error)) {
        return false;
    }
    void *params = room_for(arena, route->method->params);
    if (!sl_message_params(arena, message, route->method, params, error)) {
        return false;
    }
    sl_served *served = SL_NEW(arena, sl_served);
    served->route = route;
    served->weight = weigh(message->whole);
    served->request = (sl_request){.peer = peer,
                                   .arena = sl_arena_create(),
                                   .id = message->id,
                                   .params = params,
                                   .result = room_for(arena, route->method->result)};
    sl_arena_hold(served->request.arena, arena);
    sl_arena_hold(served->request.arena, peer->arena);
    sl_task_start(peer->handle.loop, serve, served);
    return true;
}

static void cancel_served(sl_peer *peer, const sl_message *message) {
    const cJSON *id = cJSON_GetObjectItemCaseSensitive(message->params, "id");
    sl_served *served;
    DL_FOREACH (peer->served, served) {
        if (cJSON_Compare(served->request.id, id, true)) {
            sl_task_cancel(served->task);
        }
    }
}

/* Reading. */

static bool dispatch(sl_peer *peer, sl_arena *arena, const sl_message *message, sl_error *error) {
    if (message->kind == SL_MESSAGE_RESPONSE) {
        take_answer(peer, arena, message);
        return true;
    }
    if (sl_message_calls(message, &sl_method_cancel)) {
        cancel_served(peer, message);
        return true;
    }
    return start_serving(peer, arena, message, error);
}

static void take_message(sl_peer *peer, sl_bytes body) {
    sl_arena *arena = sl_arena_create();
    sl_message message;
    sl_error error;
    if (!sl_message_parse(arena, body, &message, &error) ||
        (!dispatch(peer, arena, &message, &error) && message.id)) {
        send_error(peer, message.id, &error);
    }
    sl_arena_destroy(arena);
}

static void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)handle;
    (void)suggested;
    static char bytes[64 << 10]; /* on_read copies them out before the next read */
    *buffer = uv_buf_init(bytes, sizeof bytes);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    sl_peer *peer = stream->data;
    if (size < 0) {
        sl_peer_close(peer);
        return;
    }
    sl_framing_reader_feed(&peer->reader, buffer->base, (size_t)size);
    for (sl_framing_status status = SL_FRAMING_READY;
         status == SL_FRAMING_READY && is_open(peer);) {
        sl_bytes body;
        sl_error error;
        status = sl_framing_reader_next(&peer->reader, &body, &error);
        if (status == SL_FRAMING_READY) {
            take_message(peer, body);
        } else if (status == SL_FRAMING_BROKEN) {
            sl_peer_refuse(peer, &error);
        }
    }
    sl_framing_reader_shrink(&peer->reader);
    sl_ledger_review(peer);
}

/* Lifetime. */

sl_peer *sl_peer_create(uv_loop_t *loop, bool tcp) {
    sl_arena *arena = sl_arena_create();
    sl_peer *peer = SL_NEW(arena, sl_peer);
    peer->arena = arena;
    if (tcp) {
        uv_tcp_init(loop, &peer->tcp);
        uv_tcp_nodelay(&peer->tcp, true);
        uv_tcp_keepalive(&peer->tcp, true, 30);
    } else {
        uv_pipe_init(loop, &peer->pipe, false);
    }
    peer->handle.data = peer;
    return peer;
}

void sl_peer_start(sl_peer *peer) {
    if (uv_read_start(&peer->stream, lend_buffer, on_read) != 0) {
        sl_peer_close(peer);
    }
}

static void on_closed(uv_handle_t *handle) {
    sl_peer *peer = handle->data;
    sl_framing_reader_free(&peer->reader);
    sl_arena_destroy(peer->arena);
}

void sl_peer_close(sl_peer *peer) {
    if (peer->closed) {
        return;
    }
    peer->closed = true;
    sl_call *call;
    DL_FOREACH (peer->calls, call) {
        sl_signal_raise(&call->changed);
    }
    sl_served *served;
    DL_FOREACH (peer->served, served) {
        sl_task_cancel(served->task);
    }
    sl_ledger_leave(peer);
    if (peer->on_close) {
        peer->on_close(peer);
    }
    uv_close(&peer->handle, on_closed);
}

static void close_soon(void *data) {
    sl_peer *peer = data;
    sl_arena *holder = sl_arena_create();
    sl_arena_hold(holder, peer->arena);
    sl_error ignored;
    sl_task_sleep(0, &ignored);
    sl_peer_close(peer);
    sl_arena_destroy(holder);
}

void sl_peer_refuse(sl_peer *peer, const sl_error *why) {
    if (!is_open(peer)) {
        return;
    }
    if (peer->queued_bytes) { /* it may never get to read why */
        sl_log_warning("closed a connection: %s", why->message);
    }
    sl_arena *arena = sl_arena_create();
    write_frame(peer, arena, sl_rpc_error(arena, NULL, why));
    peer->refusal = *why;
    uv_read_stop(&peer->stream);
    sl_task_start(peer->handle.loop, close_soon, peer);
}
