/* Warm worker processes, each doing one step at a time, and who gets the next one. */
#ifndef SL_SERVER_WORKER_POOL_H
#define SL_SERVER_WORKER_POOL_H

#include "server/limits.h"
#include "server/loop/peer.h"
#include "server/worker/messages.h"

typedef struct sl_pool {
    uv_loop_t *loop;
    const sl_limits *limits;
    size_t cores;
    struct sl_worker *workers; /* the one used last comes first */
    struct sl_share *shares;
    sl_gate turnstile; /* whoever is inside gets the next worker */
    sl_signal freed;
} sl_pool;

/* Starts the first worker. More follow when they are needed. */
void sl_pool_open(sl_pool *pool, uv_loop_t *loop, const sl_limits *limits);

/* Ends all workers. The tasks that use the pool must have been cancelled. */
void sl_pool_close(sl_pool *pool);

/* From a task: has a worker do one of messages.h's requests. A worker that crashes, passes a limit
 * or outlasts its task is replaced, and only this call fails. */
bool sl_pool_run(sl_pool *pool, sl_arena *arena, const sl_method *work, const void *params,
                 void *result, sl_error *error);

#endif
