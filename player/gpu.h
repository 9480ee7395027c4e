/* The Vulkan device. The player waits for each submission, so it has one command
 * buffer, and the host may touch any memory between submissions. Arenas own all objects. */
#ifndef SL_PLAYER_GPU_H
#define SL_PLAYER_GPU_H

#include "player/features.h"
#include "player/instance.h"

typedef struct sl_gpu {
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    sl_strings extensions; /* that are enabled */
    VkDevice device;
    VkQueue queue;
    VkCommandBuffer commands;
    VkFence fence;
} sl_gpu;

/* NULL on failure. */
sl_gpu *sl_gpu_create(sl_arena *arena, sl_adapter adapter, const sl_features *features,
                      sl_error *error);

/* The same without commands or a fence, for compiling alone. */
sl_gpu *sl_gpu_open(sl_arena *arena, sl_adapter adapter, const sl_features *features,
                    sl_error *error);

/* False for a NULL device. */
bool sl_gpu_has_extensions(const sl_gpu *gpu, sl_strings extensions);

/* Checks the result of creating an object, and has the arena destroy it. `handle` points to the
 * handle, so that the creating call can be the `result` argument. */
bool sl_gpu_own(sl_arena *arena, const sl_gpu *gpu, VkObjectType type, const void *handle,
                VkResult result, sl_error *error);

/* Fails with SL_ERROR_UNSUPPORTED if the shader needs more of something than the device allows. */
bool sl_gpu_check_limit(const sl_gpu *gpu, const char *what, uint64_t needed, uint64_t limit,
                        sl_error *error);

/* Starts recording into `commands`. */
bool sl_gpu_begin(const sl_gpu *gpu, sl_error *error);

/* Orders all that was recorded or submitted before against all that follows, the host included. */
void sl_gpu_barrier(const sl_gpu *gpu);

/* Submits the commands and waits for them. The semaphores may be VK_NULL_HANDLE. */
bool sl_gpu_finish(const sl_gpu *gpu, VkSemaphore wait, VkSemaphore signal, sl_error *error);

#endif
