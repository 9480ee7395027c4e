/* A JSON-RPC connection that never blocks: to the editor, to the server, or to a player. */
#ifndef SL_LSP_LOOP_LINK_H
#define SL_LSP_LOOP_LINK_H

#include "editor-plugin/lsp/loop/task.h"
#include "protocol/framing.h"
#include "protocol/rpc.h"

typedef struct sl_link sl_link;

/* A request of ours. It lives in the arena that its result goes to. */
typedef struct sl_link_call {
    sl_link *link; /* NULL once it is answered, or the link has closed */
    sl_arena *arena;
    uint32_t id;
    const sl_method *method;
    void *result;
    sl_error error; /* its code is SL_ERROR_NONE unless the call has failed */
    struct sl_link_call *next;
} sl_link_call;

/* Zeroed, it is closed. */
struct sl_link {
    /* For the owner to set. Gets requests and notifications, outside any task. The arena owns the
     * message, and is destroyed on return. */
    void (*received)(void *owner, sl_arena *arena, const sl_message *message);
    void *owner;

    bool open;
    int input;
    int output;
    sl_framing_reader reader;
    unsigned char *queue;
    size_t queued;
    size_t written;
    uint32_t last_id;
    sl_link_call *calls;
    struct sl_link *next;
};

/* The link owns the descriptors, which may be one. */
void sl_link_open(sl_link *link, int input, int output);

/* Fails the calls with SL_ERROR_CONNECTION. Closing twice is harmless, as is sending afterwards. */
void sl_link_close(sl_link *link);

void sl_link_send(sl_link *link, sl_bytes frame);
void sl_link_notify(sl_link *link, const sl_method *method, const void *params);

/* Sends a request whose answer is of no interest. */
void sl_link_order(sl_link *link, const sl_method *method, const void *params);

/* Sends a request, which is cancelled if the arena goes first. `result` must last as long. */
sl_link_call *sl_link_begin(sl_link *link, sl_arena *arena, const sl_method *method,
                            const void *params, void *result);

/* From a task: waits for the answer. If the task is cancelled, so is the request. */
bool sl_link_finish(sl_link_call *call, sl_error *error);

/* Gives up a request, unless it has been answered. */
void sl_link_drop(sl_link_call *call);

/* sl_link_begin and sl_link_finish. */
bool sl_link_ask(sl_link *link, sl_arena *arena, const sl_method *method, const void *params,
                 void *result, sl_error *error);

/* For the loop: waits until the deadline for any open link to be ready, and serves it. */
void sl_links_poll(double deadline);

#endif
