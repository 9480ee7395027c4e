#include "layer/process.h"

#include "base/clock.h"
#include "base/log.h"
#include "layer/count/job.h"
#include "layer/link/link.h"
#include "layer/meter/meter.h"
#include "layer/pipelines/builder.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    EXIT_HANDLER_LIMIT = 16,
    BUILDER_STACK_SIZE = 16 << 20, /* drivers' compilers recurse deeply */
    LOCK_PATIENCE_SECONDS = 2,
    BUILD_PATIENCE_SECONDS = 10,
};

/* Nothing is freed, since it is the parent's as far as the driver knows. */
static void abandon_work(sl_gpu *gpu) {
    gpu->borrowed = 0;
    gpu->receipts = NULL;
    gpu->receipts_completed = gpu->receipts_issued;
    gpu->window = (sl_window){.closed = true};
    gpu->timed = (sl_timed_frames){0};
    for (sl_pipeline *pipeline = sl_layer.job ? gpu->pipelines : NULL; pipeline;
         pipeline = pipeline->next) {
        pipeline->count_state = SL_COUNT_UNASKED;
        pipeline->counted = NULL;
    }
}

/* The child has the forking thread alone. It gets threads and a connection of its own if it creates
 * an instance. */
static void reset_in_child(void) {
    if (sl_layer.started) {
        close(sl_layer.wake_event);
    }
    if (sl_layer.started && sl_layer.socket >= 0) {
        close(sl_layer.socket);
    }
    for (sl_gpu *gpu = sl_layer.gpus; gpu; gpu = gpu->next) {
        abandon_work(gpu);
    }
    sl_layer = (sl_layer_state){.lock = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER,
                                .gpus = sl_layer.gpus,
                                .last_gpu_id = sl_layer.last_gpu_id,
                                .last_edit_number = sl_layer.last_edit_number,
                                .shaders = sl_layer.shaders,
                                .edited = sl_layer.edited};
}

static void watch_forks(void) {
    pthread_atfork(sl_lock, sl_unlock, reset_in_child);
}

static void finish(void) {
    /* An app may exit from a signal handler, on a thread that holds the lock. */
    static atomic_bool gave_up;
    gave_up = gave_up || !sl_lock_by(sl_clock_now() + LOCK_PATIENCE_SECONDS);
    if (gave_up) {
        return;
    }
    if (!sl_layer.exiting) {
        sl_meter_finish_for_exit();
        sl_job_finish_for_exit();
        sl_layer.exiting = true;
        double deadline = sl_clock_now() + BUILD_PATIENCE_SECONDS;
        while (sl_layer.building && sl_wait(deadline)) {
        }
    }
    sl_unlock();
}

void sl_process_watch_exit(void) {
    static atomic_int registered;
    if (registered < EXIT_HANDLER_LIMIT) {
        registered++;
        atexit(finish);
    }
}

/* The thread blocks every signal: they are the app's. */
static bool start_thread(void *(*run)(void *), const char *name) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, BUILDER_STACK_SIZE);
    pthread_t thread;
    bool started = pthread_create(&thread, &attributes, run, NULL) == 0;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started) {
        pthread_setname_np(thread, name);
        pthread_detach(thread);
    }
    return started;
}

void sl_process_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    sl_lock();
    if (!sl_layer.started) {
        sl_layer.started = true;
        sl_layer.socket = -1;
        sl_layer.wake_event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
        sl_error error = {.message = "it cannot start its threads"};
        if (sl_layer.wake_event < 0 || !sl_link_prepare(&error) ||
            !start_thread(sl_builder_run, "shadeline-build") ||
            !start_thread(sl_link_run, "shadeline-link")) {
            sl_layer.launching = false;
            sl_log_warning("the layer stays idle: %s", error.message);
        }
    }
    sl_unlock();
}
