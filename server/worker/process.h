/* One worker process, as the server sees it. */
#ifndef SL_SERVER_WORKER_PROCESS_H
#define SL_SERVER_WORKER_PROCESS_H

#include "server/limits.h"
#include "server/loop/peer.h"

typedef struct sl_worker {
    sl_arena *arena; /* owns the worker until its process has been reaped */
    const sl_limits *limits;
    sl_peer *peer; /* closed once the worker is of no use */
    uv_process_t process;
    bool busy;
    double busy_since;
    bool exited;
    int status;
    int signal;
    sl_signal reaped;

    /* For the owner to set. */
    void (*on_close)(struct sl_worker *worker);
    void *owner;
    struct sl_worker *prev, *next;
} sl_worker;

/* NULL on failure. The owner starts the worker's peer. Closing that ends the worker: at once if it
 * is busy. */
sl_worker *sl_worker_start(uv_loop_t *loop, const sl_limits *limits, sl_error *error);

/* From a task that holds the arena of an idle worker: has it do one step. If it crashes, or
 * outlasts the time limit or the task, its peer is closed, and the error says what happened and to
 * which file or shader. */
bool sl_worker_call(sl_worker *worker, sl_arena *arena, const sl_method *work, const void *params,
                    void *result, sl_error *error);

#endif
