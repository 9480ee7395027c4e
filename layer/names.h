/* The debug names of render passes, resources and descriptor sets. */
#ifndef SL_LAYER_NAMES_H
#define SL_LAYER_NAMES_H

#include "layer/gpu.h"

/* Keeps the name if the object is one of those. */
void sl_name_set(sl_gpu *gpu, const VkDebugUtilsObjectNameInfoEXT *info);

/* Locked, and valid while it is and the arena lives. NULL if the object has none. */
const char *sl_name_of(sl_arena *arena, sl_gpu *gpu, VkObjectType type, uint64_t handle);

#endif
