/* Steps get workers in the order in which they ask, and as many run at once as there are cores.
 * Two rules keep one client's trouble from the others. A step that drags on no longer counts
 * against the cores, so another worker starts beside it. And each client has only a share of steps
 * running or in line, so neither a thousand files nor a thousand endless runs fill the pool. */
#include "server/worker/pool.h"

#include "server/worker/process.h"

#include <stdlib.h>
#include <utlist.h>

enum {
    FEWEST_CORES = 2,
    MOST_CORES = 8,
    SHARE_BEYOND_CORES = 2,
    MOST_WORKERS = 32,
};

/* Most steps take milliseconds. */
static const double drag_time = 0.5;

/* Lasts while any task of its origin is in sl_pool_run. */
typedef struct sl_share {
    const void *origin;
    size_t users;
    sl_gate gate;
    struct sl_share *next;
} sl_share;

static sl_share *join_share(sl_pool *pool) {
    sl_share *share;
    LL_SEARCH_SCALAR(pool->shares, share, origin, sl_task_origin());
    if (!share) {
        share = sl_allocate(1, sizeof *share);
        share->origin = sl_task_origin();
        LL_PREPEND(pool->shares, share);
    }
    share->users++;
    return share;
}

static void leave_share(sl_pool *pool, sl_share *share) {
    if (--share->users == 0) {
        LL_DELETE(pool->shares, share);
        free(share);
    }
}

static void forget_worker(sl_worker *worker) {
    sl_pool *pool = worker->owner;
    DL_DELETE(pool->workers, worker);
    sl_signal_raise(&pool->freed);
}

static sl_worker *add_worker(sl_pool *pool, sl_error *error) {
    sl_worker *worker = sl_worker_start(pool->loop, pool->limits, error);
    if (worker) {
        worker->owner = pool;
        worker->on_close = forget_worker;
        DL_APPEND(pool->workers, worker);
        sl_peer_start(worker->peer);
    }
    return worker;
}

void sl_pool_open(sl_pool *pool, uv_loop_t *loop, const sl_limits *limits) {
    size_t cores = uv_available_parallelism();
    *pool = (sl_pool){
        .loop = loop, .limits = limits, .cores = SL_MIN(SL_MAX(cores, FEWEST_CORES), MOST_CORES)};
    sl_error ignored; /* the first request tries again, and reports it */
    add_worker(pool, &ignored);
}

void sl_pool_close(sl_pool *pool) {
    while (pool->workers) {
        sl_peer_close(pool->workers->peer);
    }
}

typedef struct census {
    size_t all;
    size_t idle;
    size_t brisk;     /* busy, and not dragging on yet */
    double next_drag; /* when the first of those will be */
    sl_worker *first_idle;
} census;

static census take_census(const sl_pool *pool) {
    census found = {.next_drag = SL_NEVER};
    double now = sl_clock_now();
    sl_worker *worker;
    DL_FOREACH (pool->workers, worker) {
        found.all++;
        if (!worker->busy) {
            found.first_idle = found.idle++ ? found.first_idle : worker;
        } else if (now < worker->busy_since + drag_time) {
            found.brisk++;
            found.next_drag = SL_MIN(found.next_drag, worker->busy_since + drag_time);
        }
    }
    return found;
}

static sl_worker *await_worker(sl_pool *pool, sl_error *error) {
    while (sl_task_is_wanted(error)) {
        census found = take_census(pool);
        if (found.first_idle) {
            return found.first_idle;
        }
        if (found.brisk < pool->cores && found.all < MOST_WORKERS) {
            return add_worker(pool, error);
        }
        sl_error ignored;
        sl_signal_wait(&pool->freed, found.next_drag, &ignored);
    }
    return NULL;
}

static void give_back(sl_pool *pool, sl_worker *worker) {
    DL_DELETE(pool->workers, worker);
    DL_PREPEND(pool->workers, worker);
    sl_signal_raise(&pool->freed);
    if (take_census(pool).idle > pool->cores) {
        sl_peer_close(worker->peer);
    }
}

static bool run_in_turn(sl_pool *pool, sl_arena *arena, const sl_method *work, const void *params,
                        void *result, sl_error *error) {
    if (!sl_gate_enter(&pool->turnstile, 1, error)) {
        return false;
    }
    sl_worker *worker = await_worker(pool, error);
    sl_gate_leave(&pool->turnstile);
    if (!worker) {
        return false;
    }
    sl_arena *holder = sl_arena_create();
    sl_arena_hold(holder, worker->arena);
    bool done = sl_worker_call(worker, arena, work, params, result, error);
    if (!worker->peer->closed) {
        give_back(pool, worker);
    }
    sl_arena_destroy(holder);
    return done;
}

bool sl_pool_run(sl_pool *pool, sl_arena *arena, const sl_method *work, const void *params,
                 void *result, sl_error *error) {
    sl_share *share = join_share(pool);
    bool done = sl_gate_enter(&share->gate, pool->cores + SHARE_BEYOND_CORES, error);
    if (done) {
        done = run_in_turn(pool, arena, work, params, result, error);
        sl_gate_leave(&share->gate);
    }
    leave_share(pool, share);
    return done;
}
