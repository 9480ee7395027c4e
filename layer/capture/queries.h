/* A pipeline statistics query around each draw of one submission, in pools of its own. They go into
 * the copy that is submitted, and the receipt copies them out. Everything here is locked. */
#ifndef SL_LAYER_CAPTURE_QUERIES_H
#define SL_LAYER_CAPTURE_QUERIES_H

#include "layer/commands/passes.h"
#include "layer/commands/receipts.h"

/* Vulkan allows each kind of command only some of the statistics. */
typedef enum sl_statistics {
    SL_STATISTICS_VERTICES,
    SL_STATISTICS_MESH,
    SL_STATISTICS_COMPUTE,
    SL_STATISTICS_KINDS,
} sl_statistics;

/* The receipt's arena owns them, and holds the footage. */
sl_queries *sl_queries_create(const sl_receipt *receipt, sl_footage *footage);

/* For the draw in this row, which lies at that position of a pass whose beginning is known. */
void sl_queries_add(sl_queries *queries, const sl_pass *pass, sl_position position,
                    sl_statistics kind, uint32_t views, uint32_t draw);

/* Adds them all to their workloads. False if there are none, or the driver fails. */
bool sl_queries_insert(sl_queries *queries, sl_arena *scratch);

/* Some will not be submitted, so no more are recorded and none is copied. NULL is allowed. */
void sl_queries_abandon(sl_queries *queries);

void sl_queries_record_copy(const sl_queries *queries, VkCommandBuffer commands);

/* Once the receipt has completed or is lost: gives the draws their counts, and returns whose they
 * are. */
sl_footage *sl_queries_absorb(const sl_queries *queries);

#endif
