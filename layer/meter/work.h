/* A submission's way through the meter. Each batch gets a command buffer with a timestamp before
 * its own and one after, which needs no copy of the app's commands. Only passes do. */
#ifndef SL_LAYER_METER_WORK_H
#define SL_LAYER_METER_WORK_H

#include "layer/commands/passes.h"
#include "layer/meter/meter.h"

/* The layer's copy of what the app submits, in one form or the other. */
typedef struct sl_batches {
    VkSubmitInfo *infos;
    VkSubmitInfo2 *infos2;
    uint32_t count;
    VkFence fence;
} sl_batches;

typedef struct sl_metered_work sl_metered_work;

/* Locked, for every submission. NULL unless it is part of a metered frame. */
sl_metered_work *sl_meter_admit(sl_arena *arena, sl_gpu *gpu, VkQueue queue, sl_batches batches,
                                bool runs_shaders);

/* Locked. Prepares the timestamps, and returns the receipt that will bring them back, or NULL. */
sl_receipt *sl_meter_stamp(sl_metered_work *work, sl_workloads workloads, sl_passes passes);

/* Locked, once the batches have their final command buffers and the receipt is sealed. */
void sl_meter_bracket(sl_metered_work *work);

/* When the driver's call has returned, and when the layer's is about to. Neither is locked. */
void sl_meter_returned(sl_metered_work *work);
void sl_meter_submitted(const sl_metered_work *work);

/* Locked. Takes in a completed receipt. */
void sl_meter_absorb(const sl_receipt *receipt);

#endif
