/* One JSON-RPC connection on the loop: to a client, an app or a worker. Either side may ask. Each
 * request or notification that comes in is handled by a task of its own, started in the order of
 * arrival and cancelled when the connection closes. */
#ifndef SL_SERVER_LOOP_PEER_H
#define SL_SERVER_LOOP_PEER_H

#include "protocol/framing.h"
#include "protocol/rpc.h"
#include "server/loop/task.h"

typedef struct sl_peer sl_peer;

typedef struct sl_request {
    sl_peer *peer;
    sl_arena *arena;    /* lives until the answer is sent, and keeps the peer alive */
    const cJSON *id;    /* NULL in a notification */
    const void *params; /* of the method's type */
    void *result;       /* of the method's type, zeroed */
    bool last;          /* set by the handler: close the connection behind the answer */
    bool preparing;     /* set by the handler: see sl_peer_cancel_preparing */
} sl_request;

typedef struct sl_route {
    const sl_method *method;
    bool (*handle)(sl_request *request, sl_error *error);
} sl_route;

struct sl_peer {
    sl_arena *arena; /* owns the peer; hold it to use the peer across a wait */
    union {
        uv_handle_t handle;
        uv_stream_t stream;
        uv_pipe_t pipe;
        uv_tcp_t tcp;
    };
    sl_framing_reader reader;
    bool closed;
    sl_error refusal; /* its code is set from the moment that the peer has been refused */

    /* For the owner to set. */
    const sl_route *routes; /* ended by one without a method; may be NULL */
    const char *unrouted;   /* what to say to any other request, instead of "no such method" */
    void (*on_close)(sl_peer *peer);
    void *owner;

    uint32_t last_id;
    struct sl_call *calls;
    struct sl_served *served;
    size_t served_count;
    size_t kept_bytes;   /* for its open requests, and what else its owner keeps for it */
    size_t queued_bytes; /* that it has yet to read */
    struct sl_ledger *ledger;
    sl_peer *prev, *next; /* in that */
};

/* A peer with an unconnected stream, to be accepted or spawned into and then started. */
sl_peer *sl_peer_create(uv_loop_t *loop, bool tcp);
void sl_peer_start(sl_peer *peer);

/* Fails the calls that wait, cancels the handlers, and calls on_close. Closing twice is harmless.
 */
void sl_peer_close(sl_peer *peer);

/* Tells the peer why, as far as it still reads, and closes it on the loop's next turn. So unlike
 * closing, this and sending are safe while going through a list that on_close changes. */
void sl_peer_refuse(sl_peer *peer, const sl_error *why);

/* Cancels those of its requests that are marked as `preparing`. */
void sl_peer_cancel_preparing(sl_peer *peer);

void sl_peer_notify(sl_peer *peer, const sl_method *method, const void *params);

/* From a task: asks and waits. A closed peer gives SL_ERROR_CONNECTION. If the task is cancelled
 * or the deadline passes, the request is cancelled too. */
bool sl_peer_call(sl_peer *peer, sl_arena *arena, const sl_method *method, const void *params,
                  void *result, double deadline, sl_error *error);

/* As sl_peer_call, but a task that is cancelled waits `grace` seconds more for the answer. */
bool sl_peer_call_with_grace(sl_peer *peer, sl_arena *arena, const sl_method *method,
                             const void *params, void *result, double deadline, double grace,
                             sl_error *error);

#endif
