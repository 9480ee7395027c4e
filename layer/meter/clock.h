/* Placing a queue's timestamps on the host's clock. */
#ifndef SL_LAYER_METER_CLOCK_H
#define SL_LAYER_METER_CLOCK_H

#include "layer/timing/stamps.h"

/* One moment on both clocks. Zeroed, there is none yet. */
typedef struct sl_clock_tie {
    uint64_t ticks;
    double time; /* as sl_clock_now */
} sl_clock_tie;

/* Whether the device can read its own clock and the host's together, given the extension for it. */
bool sl_clock_can_calibrate(const sl_instance_calls *calls, VkPhysicalDevice physical);

/* Has the device do so, unless it has lately. False if it cannot. */
bool sl_clock_calibrate(sl_clock_tie *tie, const sl_gpu *gpu);

/* For a device that cannot: work does not begin before it is submitted, and begins soon after on a
 * queue that is idle. So the tie is the earliest that agrees with every such bound. */
void sl_clock_bound(sl_clock_tie *tie, const sl_stamps *stamps, uint64_t began, double submitted);

/* As sl_clock_now. */
double sl_clock_time_of(const sl_clock_tie *tie, const sl_stamps *stamps, uint64_t ticks);

#endif
