/* A peer's requests to us. */
#include "server/loop/peer_parts.h"

#include "server/loop/ledger.h"

#include <string.h>
#include <utlist.h>

/* One that a task is handling. */
typedef struct sl_served {
    sl_request request;
    const sl_route *route;
    sl_task *task;
    size_t weight;
    struct sl_served *prev, *next;
} sl_served;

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
        sl_peer_send(peer, sent,
                     sl_rpc_result(sent, request->id, served->route->method, request->result));
    } else if (request->id) {
        sl_peer_send_error(peer, request->id, &error);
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

bool sl_peer_serve(sl_peer *peer, sl_arena *arena, const sl_message *message, sl_error *error) {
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

void sl_peer_cancel_request(sl_peer *peer, const sl_message *message) {
    const cJSON *id = cJSON_GetObjectItemCaseSensitive(message->params, "id");
    sl_served *served;
    DL_FOREACH (peer->served, served) {
        if (cJSON_Compare(served->request.id, id, true)) {
            sl_task_cancel(served->task);
        }
    }
}

void sl_peer_cancel_preparing(sl_peer *peer) {
    sl_served *served;
    DL_FOREACH (peer->served, served) {
        sl_task_cancel(served->request.preparing ? served->task : NULL);
    }
}

void sl_peer_cancel_requests(sl_peer *peer) {
    sl_served *served;
    DL_FOREACH (peer->served, served) {
        sl_task_cancel(served->task);
    }
}
