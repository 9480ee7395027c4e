/* The calls in which an app waits, for the GPU or for the display. The hooks are in waits.c, but
 * for the present's, which uses these. */
#ifndef SL_LAYER_METER_WAITS_H
#define SL_LAYER_METER_WAITS_H

#include "layer/meter/meter.h"

/* Not locked, just before the driver's call. `began` is when the layer's own work for it did, as
 * sl_clock_now. */
void sl_meter_present_begin(sl_gpu *gpu, double began);

/* Locked, once the device's frame has ended. */
void sl_meter_present_end(sl_gpu *gpu);

/* The thread has moved on, from whatever it was polling. */
void sl_meter_forget_polls(void);

#endif
