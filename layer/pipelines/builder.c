#include "layer/pipelines/builder.h"

#include "base/clock.h"
#include "layer/count/job.h"
#include "layer/pipelines/swaps.h"

#include <utlist.h>

/* Locked, but lets go of the lock meanwhile. */
static void run_next_swap(void) {
    sl_swap *swap = sl_layer.waiting_swaps;
    DL_DELETE(sl_layer.waiting_swaps, swap);
    sl_unlock();
    sl_swap_run(swap);
    sl_lock();
    DL_APPEND(sl_layer.finished_swaps, swap);
    sl_wake_link();
}

void *sl_builder_run(void *unused) {
    (void)unused;
    sl_lock();
    for (;;) {
        while (sl_layer.exiting || !(sl_layer.waiting_swaps || sl_job_can_build())) {
            sl_wait(SL_NEVER);
        }
        sl_layer.building = true;
        if (sl_layer.waiting_swaps) {
            run_next_swap();
        } else {
            sl_job_build_next();
        }
        sl_layer.building = false;
        sl_announce();
    }
    return NULL;
}
