/* Recording the frames that a job counts, if its order asks for that. Everything here is locked,
 * and does nothing without such an order.
 *
 * The window decides which frames are counted, so the draws and the shaders' counts are always
 * those of one frame. The few before it are *watched*: walked in the same way and then dropped, for
 * what they tell of buffers and images. */
#ifndef SL_LAYER_CAPTURE_CAPTURE_H
#define SL_LAYER_CAPTURE_CAPTURE_H

#include "layer/commands/passes.h"
#include "layer/commands/receipts.h"
#include "protocol/capture.h"

/* Whether the window is open, and yet the frame under way is neither counted nor watched. */
bool sl_capture_is_pausing(const sl_gpu *gpu);

/* Adds a submission to the frame. If it is counted and has a receipt, its draws get queries. */
void sl_capture_submit(sl_arena *scratch, sl_gpu *gpu, VkQueue queue, sl_workloads workloads,
                       sl_passes passes, sl_receipt *receipt);

void sl_capture_present(sl_gpu *gpu, const VkPresentInfoKHR *info);

/* After the window has moved on or changed. The frame so far is sent if it was counted. */
void sl_capture_turn(sl_gpu *gpu, bool counted);

/* Takes in a receipt that has completed or is lost. */
void sl_capture_absorb(const sl_receipt *receipt);

/* Gives a frame that is complete, which the arena holds. The caller sends it, and then calls
 * sl_job_reported. */
bool sl_capture_take(sl_arena *arena, sl_app_captured *captured);

#endif
