/* The server's order to time passes, from its start to its last report. Everything here is locked,
 * and does nothing without such an order.
 *
 * Only whole frames without counters are timed. As with counting, the submit decides, and the
 * results come back with its receipt, so that nothing waits. */
#ifndef SL_LAYER_TIMING_TIMER_H
#define SL_LAYER_TIMING_TIMER_H

#include "layer/commands/passes.h"

/* Ends any earlier one without a report. */
bool sl_timer_start(const sl_app_time *order, sl_error *error);

/* If that is its job, it ends with the frames that have completed. */
void sl_timer_stop(uint32_t job);

/* It ends now, without a report. */
void sl_timer_end(void);

/* A shader has changed, and the frames so far are those of the old code. */
void sl_timer_restart(void);

/* Gives a report if one is due, which the arena holds. After one that is `done` there is no timer.
 * The caller sends it, and then calls sl_job_reported. */
bool sl_timer_advance(sl_arena *arena, sl_app_times *report);

/* Makes a report due at once if there is anything new, and says whether there is. */
bool sl_timer_flush(void);

/* Adds timestamps to the workloads of a submission, and returns the receipt that will bring them
 * back. NULL if there is nothing to time. */
sl_receipt *sl_timer_admit(sl_arena *scratch, VkQueue queue, sl_workloads workloads,
                           sl_passes passes);

/* What runs for a pipeline in a submission that was admitted. */
sl_version *sl_timer_version(const sl_receipt *receipt, const sl_pipeline *pipeline);

/* Takes in a completed receipt. */
void sl_timer_absorb(const sl_receipt *receipt);

/* Closes the device's oldest frame, if all of it has been absorbed. */
void sl_timer_settle(sl_gpu *gpu);

#endif
