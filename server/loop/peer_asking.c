/* Our requests to a peer. */
#include "server/loop/peer_parts.h"

#include "protocol/common.h"

#include <utlist.h>

/* One that waits for its answer. It lives on the waiting task's stack. */
typedef struct sl_call {
    uint32_t id;
    sl_arena *arena;
    bool answered;
    sl_message answer;
    sl_signal changed;
    struct sl_call *prev, *next;
} sl_call;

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
    sl_peer_send(peer, sent, frame);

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

void sl_peer_take_answer(sl_peer *peer, sl_arena *arena, const sl_message *message) {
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

void sl_peer_wake_calls(sl_peer *peer) {
    sl_call *call;
    DL_FOREACH (peer->calls, call) {
        sl_signal_raise(&call->changed);
    }
}
