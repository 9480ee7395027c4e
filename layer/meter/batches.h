/* The two forms of a submission, behind one face. */
#ifndef SL_LAYER_METER_BATCHES_H
#define SL_LAYER_METER_BATCHES_H

#include "layer/meter/frames.h"
#include "layer/meter/work.h"

/* Whether it has command buffers, and can take more. */
bool sl_batch_can_be_bracketed(sl_batches batches, uint32_t index);

/* Puts one command buffer before the batch's and one after. */
void sl_batch_bracket(sl_arena *arena, sl_batches batches, uint32_t index, VkCommandBuffer before,
                      VkCommandBuffer after);

/* Keeps track of what is signalled only once the last work that ran a shader has completed. */
void sl_last_work_follow(sl_last_work *last, VkQueue queue, sl_batches batches, bool runs_shaders);

#endif
