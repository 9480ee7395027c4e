/* A receipt follows an app's submission that runs something of the layer's. It is a submission of
 * its own, made by the same thread on the same queue: it copies out counters and timestamps,
 * and its fence says when those can be read and the layer's command buffers freed. Nothing ever
 * waits for it on the device, so it cannot deadlock an app that waits before it signals. */
#ifndef SL_LAYER_COMMANDS_RECEIPTS_H
#define SL_LAYER_COMMANDS_RECEIPTS_H

#include "layer/gpu.h"

typedef struct sl_meter_readings sl_meter_readings;
typedef struct sl_queries sl_queries;
typedef struct sl_readings sl_readings;
typedef struct sl_stamps sl_stamps;

typedef struct sl_sample {
    sl_counter_set *set;
    sl_block copy;
} sl_sample;

struct sl_receipt {
    sl_arena *arena; /* holds whatever the device may be using */
    sl_gpu *gpu;
    VkQueue queue;
    VkFence fence;
    VkCommandBuffer commands; /* NULL if the host has nothing to read */
    SL_ARRAY(sl_sample) samples;
    sl_stamps *stamps;                 /* NULL unless all of them are submitted */
    sl_readings *readings;             /* what the timer makes of those, or NULL */
    sl_meter_readings *meter_readings; /* or the meter */
    sl_queries *queries;               /* of a captured frame's draws, or NULL */
    bool shows_guards;                 /* the host reads them as soon as it has completed */

    uint32_t frame;   /* of the window, from 1; 0 if it lies outside */
    uint32_t horizon; /* the last frame whose work may show in its samples */

    bool submitted;
    VkResult failure; /* why its fence will never be signalled, or VK_SUCCESS */
    sl_receipt *prev, *next;
};

/* Locked. NULL if the driver fails. */
sl_receipt *sl_receipt_create(sl_gpu *gpu, VkQueue queue);

/* Locked. Has the receipt copy out this set, once however often it is asked. */
void sl_receipt_add(sl_receipt *receipt, sl_counter_set *set);

/* Locked. A command buffer with its queries could not be recorded, so no more of them are. */
void sl_receipt_abandon_queries(sl_receipt *receipt);

/* Locked. Records the copies, and gives the receipt its place among the device's. */
void sl_receipt_seal(sl_receipt *receipt, uint32_t family);

/* After the app's submission, which gave `result`. The receipt is no longer the caller's. */
void sl_receipt_submit(sl_receipt *receipt, VkResult result);

/* For one whose `commands` the caller has recorded: submits them in this batch. The receipt is no
 * longer the caller's. False if the driver refuses. */
bool sl_receipt_submit_in(sl_receipt *receipt, VkSubmitInfo batch);

/* Locked. Whether it may still be running. */
bool sl_receipt_is_pending(const sl_receipt *receipt);

/* Locked. Hands those that have completed to the window, the timer and the meter, oldest first, and
 * frees them. */
void sl_receipts_poll(sl_gpu *gpu);

/* Locked. The same for a device that is idle, and frees them all. */
void sl_receipts_finish(sl_gpu *gpu);

#endif
