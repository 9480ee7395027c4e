/* The server's order to meter frames, from its start to its last report. Everything here is locked,
 * and does nothing without such an order.
 *
 * The host's side of a frame is taken from the calls that submit, wait and present (work.h,
 * waits.h). The GPU's comes back with receipts, so nothing waits for it. */
#ifndef SL_LAYER_METER_METER_H
#define SL_LAYER_METER_METER_H

#include "layer/gpu.h"
#include "protocol/meter.h"

/* Without the lock. This is all that a hook does while there is no order. */
static inline bool sl_meter_is_on(void) {
    return atomic_load_explicit(&sl_layer.metering, memory_order_relaxed);
}

/* Ends any earlier one without a report. */
bool sl_meter_start(const sl_app_meter *order, sl_error *error);

/* If that is its job, it ends once the frames that are in flight have completed. */
void sl_meter_stop(uint32_t job);

/* It ends now, without a report. */
void sl_meter_end(void);

/* The device's frame under way does not run as the app made it, and is passed over. */
void sl_meter_spoil(const sl_gpu *gpu);

/* Gives a report if one is due, which the arena holds. After one that is `done` there is no meter.
 * The caller sends it, and then calls sl_job_reported. */
bool sl_meter_advance(sl_arena *arena, sl_app_metered *report);

/* These two wait, for a short while, until the last frames have been sent. The device's receipts
 * have all come back. */
void sl_meter_leave(const sl_gpu *gpu);
void sl_meter_finish_for_exit(void);

#endif
