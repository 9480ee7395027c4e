#include "layer/state.h"

#include "base/clock.h"

#include <sys/eventfd.h>

sl_layer_state sl_layer = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

void sl_lock(void) {
    pthread_mutex_lock(&sl_layer.lock);
}

void sl_unlock(void) {
    pthread_mutex_unlock(&sl_layer.lock);
}

static struct timespec as_timespec(double time) {
    time_t seconds = (time_t)time;
    return (struct timespec){seconds, (long)((time - (double)seconds) * 1e9)};
}

/* By the wall clock, since ThreadSanitizer does not know that pthread_mutex_clocklock locks. */
bool sl_lock_by(double deadline) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct timespec until =
        as_timespec((double)now.tv_sec + 1e-9 * (double)now.tv_nsec + deadline - sl_clock_now());
    return pthread_mutex_timedlock(&sl_layer.lock, &until) == 0;
}

bool sl_wait(double deadline) {
    if (deadline == SL_NEVER) {
        return pthread_cond_wait(&sl_layer.changed, &sl_layer.lock) == 0;
    }
    struct timespec until = as_timespec(deadline);
    return pthread_cond_clockwait(&sl_layer.changed, &sl_layer.lock, CLOCK_MONOTONIC, &until) == 0;
}

void sl_announce(void) {
    pthread_cond_broadcast(&sl_layer.changed);
}

void sl_wake_link(void) {
    if (sl_layer.started) {
        eventfd_write(sl_layer.wake_event, 1);
    }
}
