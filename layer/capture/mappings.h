/* Reading the app's buffers from the host. Everything here needs the resources' lock, which keeps
 * the app from unmapping or freeing what is being read. */
#ifndef SL_LAYER_CAPTURE_MAPPINGS_H
#define SL_LAYER_CAPTURE_MAPPINGS_H

#include "layer/capture/resources.h"

/* NULL if none is bound, or it has been freed. */
sl_memory *sl_memory_at(const sl_gpu *gpu, sl_placement placement);

/* The bytes of a range inside the buffer, or NULL if the host cannot have them. Memory that the app
 * has not mapped is mapped until the arena ends, which it must before the lock is let go. */
const void *sl_buffer_bytes(sl_arena *arena, const sl_gpu *gpu, const sl_buffer *buffer,
                            VkDeviceSize offset, VkDeviceSize size);

#endif
