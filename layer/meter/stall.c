#include "layer/meter/stall.h"

#include <sys/resource.h>
#include <time.h>

/* In seconds. Less is a lock that changed hands. */
static const double shortest_stall = 0.0002;

sl_thread_use sl_thread_use_now(void) {
    struct timespec spent = {0};
    struct rusage usage = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &spent);
    getrusage(RUSAGE_THREAD, &usage);
    return (sl_thread_use){(double)spent.tv_sec + (double)spent.tv_nsec / 1e9, usage.ru_nvcsw};
}

/* A thread that has only been preempted never gave the processor up by itself. */
double sl_stall_since(sl_thread_use before, double elapsed) {
    if (elapsed < shortest_stall) {
        return 0;
    }
    sl_thread_use now = sl_thread_use_now();
    double idle = elapsed - (now.seconds - before.seconds);
    return now.sleeps > before.sleeps && idle >= shortest_stall ? idle : 0;
}
