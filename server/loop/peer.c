/* A peer's stream: writing, reading and closing. */
#include "server/loop/peer_parts.h"

#include "base/log.h"
#include "protocol/common.h"
#include "server/loop/ledger.h"

enum {
    FRAME_OVERHEAD = 1024, /* about what the arena of even the smallest frame takes */
};

/* A frame on its way out. */
typedef struct sending {
    uv_write_t write;
    sl_arena *arena;
    size_t weight;
} sending;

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

void sl_peer_send(sl_peer *peer, sl_arena *arena, sl_bytes frame) {
    write_frame(peer, arena, frame);
    sl_ledger_review(peer);
}

void sl_peer_send_error(sl_peer *peer, const cJSON *id, const sl_error *error) {
    sl_arena *arena = sl_arena_create();
    sl_peer_send(peer, arena, sl_rpc_error(arena, id, error));
}

void sl_peer_notify(sl_peer *peer, const sl_method *method, const void *params) {
    sl_arena *arena = sl_arena_create();
    sl_peer_send(peer, arena, sl_rpc_notification(arena, method, params));
}

/* Reading. */

static bool dispatch(sl_peer *peer, sl_arena *arena, const sl_message *message, sl_error *error) {
    if (message->kind == SL_MESSAGE_RESPONSE) {
        sl_peer_take_answer(peer, arena, message);
        return true;
    }
    if (sl_message_calls(message, &sl_method_cancel)) {
        sl_peer_cancel_request(peer, message);
        return true;
    }
    return sl_peer_serve(peer, arena, message, error);
}

static void take_message(sl_peer *peer, sl_bytes body) {
    sl_arena *arena = sl_arena_create();
    sl_message message;
    sl_error error;
    if (!sl_message_parse(arena, body, &message, &error)) {
        sl_arena *sent = sl_arena_create();
        sl_peer_send(peer, sent, sl_rpc_rejection(sent, &message, &error));
    } else if (!dispatch(peer, arena, &message, &error) && message.id) {
        sl_peer_send_error(peer, message.id, &error);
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
    sl_peer_wake_calls(peer);
    sl_peer_cancel_requests(peer);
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
