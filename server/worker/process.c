#include "server/worker/process.h"

#include "server/worker/confine.h"
#include "server/worker/messages.h"

#include <string.h>
#include <unistd.h>

/* A cancelled step gets this long to end by itself, which is cheaper than a cold worker. */
static const double grace = 0.5;

/* For the status of a process that has closed its socket. */
static const double reaping_patience = 10;

/* Lifetime. */

static void on_process_closed(uv_handle_t *process) {
    const sl_worker *worker = process->data;
    sl_arena_destroy(worker->arena);
}

static void on_exit_of(uv_process_t *process, int64_t status, int signal) {
    sl_worker *worker = process->data;
    worker->exited = true;
    worker->status = (int)status;
    worker->signal = signal;
    sl_signal_raise(&worker->reaped);
    sl_peer_close(worker->peer);
    uv_close((uv_handle_t *)process, on_process_closed);
}

/* The group includes any compiler that the worker has started. An idle worker leaves by itself
 * when it reads the end of its socket, for which it must not be stopped. */
static void on_peer_closed(sl_peer *peer) {
    sl_worker *worker = peer->owner;
    if (worker->busy || !worker->exited) {
        uv_kill(-worker->process.pid, worker->busy ? SIGKILL : SIGCONT);
    }
    worker->on_close(worker);
}

sl_worker *sl_worker_start(uv_loop_t *loop, const sl_limits *limits, sl_error *error) {
    sl_arena *arena = sl_arena_create();
    sl_worker *worker = SL_NEW(arena, sl_worker);
    *worker = (sl_worker){.arena = arena, .limits = limits, .peer = sl_peer_create(loop, false)};
    sl_arena_hold(arena, worker->peer->arena);
    uv_stdio_container_t files[SL_WORKER_SOCKET + 1] = {
        [STDERR_FILENO] = {.flags = UV_INHERIT_FD, .data.fd = STDERR_FILENO},
        [SL_WORKER_SOCKET] = {.flags = UV_CREATE_PIPE | UV_READABLE_PIPE | UV_WRITABLE_PIPE,
                              .data.stream = &worker->peer->stream},
    };
    /* This very program, even if an upgrade has since replaced its file. */
    uv_process_options_t options = {.file = "/proc/self/exe",
                                    .args = (char *[]){"shadeline", "worker", NULL},
                                    .flags = UV_PROCESS_DETACHED,
                                    .stdio = files,
                                    .stdio_count = SL_COUNT(files),
                                    .exit_cb = on_exit_of};
    int status = uv_spawn(loop, &worker->process, &options);
    worker->process.data = worker;
    if (status != 0) {
        sl_peer_close(worker->peer);
        uv_close((uv_handle_t *)&worker->process, on_process_closed);
        sl_error_set(error, SL_ERROR_SYSTEM, "cannot start a worker: %s", uv_strerror(status));
        return NULL;
    }
    worker->peer->owner = worker;
    worker->peer->on_close = on_peer_closed;
    return worker;
}

/* Saying what went wrong. */

/* The first file or shader among a step's parameters, or NULL. */
static const char *subject_of(sl_arena *arena, const sl_type *type, const void *value) {
    if (type == &sl_recipe_type) {
        return ((const sl_recipe *)value)->file;
    }
    if (type == &sl_shader_type) {
        const sl_shader *shader = value;
        sl_shader_id id =
            sl_shader_id_make(sl_module_hash(shader->spirv), shader->entry, shader->stage);
        return sl_format(arena, "%s shader %s", sl_stage_names[shader->stage], id.text);
    }
    const char *subject = NULL;
    for (const sl_field *field = type->fields; field && field->name && !subject; field++) {
        const void *member = (const char *)value + field->offset;
        if (field->shape == SL_SHAPE_REQUIRED && sl_string_equal(field->name, "path")) {
            subject = *(const char *const *)member;
        } else if (field->shape == SL_SHAPE_REQUIRED || field->shape == SL_SHAPE_VALUE) {
            subject = subject_of(arena, field->type, member);
        }
    }
    return subject;
}

static void tell_how_it_ended(sl_worker *worker, sl_error *error) {
    double deadline = sl_clock_now() + reaping_patience;
    while (!worker->exited && sl_signal_wait_anyway(&worker->reaped, deadline)) {
    }
    if (worker->peer->refusal.code) {
        sl_error_set(error, SL_ERROR_LIMIT, "gave too large a result: %s",
                     worker->peer->refusal.message);
    } else if (worker->status == SL_WORKER_OUT_OF_MEMORY) {
        sl_error_set(error, SL_ERROR_LIMIT,
                     "was stopped at %zu MiB of memory (SHADELINE_WORKER_MEMORY allows more)",
                     worker->limits->worker_memory >> 20);
    } else if (worker->status == SL_WORKER_OUT_OF_STACK) {
        sl_error_set(error, SL_ERROR_LIMIT, "ran out of stack: something is nested too deeply");
    } else if (worker->signal) {
        sl_error_set(error, SL_ERROR_INTERNAL, "crashed (%s)", strsignal(worker->signal));
    } else {
        sl_error_set(error, SL_ERROR_INTERNAL, "crashed (exit status %d)", worker->status);
    }
}

static void name_the_step(const sl_method *work, const void *params, sl_error *error) {
    sl_arena *arena = sl_arena_create();
    const char *subject = subject_of(arena, work->params, params);
    sl_error_set(error, error->code, "%s%sthe \"%s\" step %s; the server and your app are unharmed",
                 subject ? subject : "", subject ? ": " : "", work->name, error->message);
    sl_arena_destroy(arena);
}

bool sl_worker_call(sl_worker *worker, sl_arena *arena, const sl_method *work, const void *params,
                    void *result, sl_error *error) {
    if (!sl_task_is_wanted(error)) {
        return false;
    }
    uint32_t seconds = worker->limits->worker_seconds;
    worker->busy = true;
    worker->busy_since = sl_clock_now();
    bool done = sl_peer_call_with_grace(worker->peer, arena, work, params, result,
                                        worker->busy_since + seconds, grace, error);
    sl_error_code failure = done ? SL_ERROR_NONE : error->code;
    if (failure == SL_ERROR_TIMEOUT || failure == SL_ERROR_CANCELLED) {
        sl_peer_close(worker->peer);
    }
    worker->busy = false;
    if (failure == SL_ERROR_TIMEOUT) {
        sl_error_set(error, SL_ERROR_LIMIT,
                     "was stopped after %u s (SHADELINE_WORKER_SECONDS allows more)", seconds);
        name_the_step(work, params, error);
    } else if (failure == SL_ERROR_CONNECTION && sl_task_is_wanted(error)) {
        tell_how_it_ended(worker, error);
        name_the_step(work, params, error);
    }
    return done;
}
