/* The timestamps of one submission, in pairs, in a query pool of their own, so that any number of
 * submissions can be in flight. The receipt copies them out: asking the driver for them makes some
 * drivers wait for the whole device. Everything here is locked. */
#ifndef SL_LAYER_TIMING_STAMPS_H
#define SL_LAYER_TIMING_STAMPS_H

#include "layer/commands/passes.h"
#include "layer/commands/receipts.h"

struct sl_stamps {
    VkQueryPool pool;
    uint32_t pair_count;
    sl_block copy;
    uint32_t valid_bits;
    double nanoseconds_per_tick;
    bool abandoned; /* a command buffer with some of them, or with their reset, will not run */
};

typedef enum sl_stamp_side {
    SL_STAMP_BEGIN,
    SL_STAMP_END,
} sl_stamp_side;

/* Why the pass cannot have timestamps, or NULL. */
const char *sl_stamps_obstacle(const sl_gpu *gpu, const sl_pass *pass);

/* For a queue of this family. NULL if the driver fails. */
sl_stamps *sl_stamps_create(sl_arena *owner, sl_gpu *gpu, uint32_t family, size_t pair_count);

/* Adds the first pairs to the workloads, around these passes, which have no obstacle. `scratch`
 * gets what is needed only until they are recorded. */
void sl_stamps_insert(const sl_stamps *stamps, sl_arena *scratch, sl_passes passes);

/* Records one timestamp, outside any render pass instance. */
void sl_stamps_record(const sl_stamps *stamps, const sl_device_calls *calls,
                      VkCommandBuffer commands, uint32_t pair, sl_stamp_side side);

/* Records the copy, which must not be submitted unless all the timestamps have been. */
void sl_stamps_record_copy(const sl_stamps *stamps, const sl_device_calls *calls,
                           VkCommandBuffer commands);

/* The rest is for when the copy has completed. */
uint64_t sl_stamps_ticks(const sl_stamps *stamps, uint32_t pair, sl_stamp_side side);

/* From one reading of the clock to another, which may be earlier, by the shorter way round. */
double sl_stamps_between(const sl_stamps *stamps, uint64_t from, uint64_t to);

/* NAN if the device's clock has run back. */
double sl_stamps_milliseconds(const sl_stamps *stamps, uint32_t pair);

#endif
