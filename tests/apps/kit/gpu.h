/* An instance with one device, which owns whatever is created on it.
 *
 * Nothing in the kit returns an error: a failure prints its cause and ends the program. */
#ifndef KIT_GPU_H
#define KIT_GPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan.h>

enum {
    KIT_EXIT_UNSUPPORTED = 77, /* the driver lacks what the app needs */
    KIT_MAX_EXTENSIONS = 8,
    KIT_MAX_QUEUES = 2,
};

#define KIT_COUNT(array) ((uint32_t)(sizeof(array) / sizeof(*(array))))
#define KIT_CHECK(call) kit_check(call, #call)

/* Calls vkCreateKIND and gives the new object to the device to destroy. */
#define KIT_CREATE(gpu, Kind, info, handle)                                                        \
    (KIT_CHECK(vkCreate##Kind((gpu)->device, info, NULL, handle)),                                 \
     kit_own(gpu, (PFN_vkVoidFunction)vkDestroy##Kind, (uint64_t) * (handle)))
#define KIT_DESTROY(gpu, handle) kit_destroy(gpu, (uint64_t)(handle))

/* A function that the loader does not export. */
#define KIT_FUNCTION(gpu, name) ((PFN_##name)kit_function(gpu, #name))

/* All zero asks for Vulkan 1.0, no extension, no feature and one queue. */
typedef struct kit_needs {
    uint32_t version;
    const char *extensions[KIT_MAX_EXTENSIONS];
    const VkPhysicalDeviceFeatures *features;
    const void *chain;  /* VkDeviceCreateInfo's pNext */
    bool every_feature; /* all that the device has in core at `version`, but for robust access */
    bool debug_utils;   /* the instance's extension */
    uint32_t queues;
    uint32_t other_family; /* of one more queue, unless it is 0 */
    VkInstance instance;   /* another kit_gpu's, which must outlive this one */
} kit_needs;

typedef struct kit_gpu {
    VkInstance instance;
    bool owns_instance;
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    VkDevice device;
    VkQueue queues[KIT_MAX_QUEUES]; /* of family 0 */
    VkQueue other_queue;
    uint32_t families[2]; /* 0 and that queue's, which then share all resources */
    VkCommandPool pool;   /* its buffers can be reset one by one */
    VkFence fence;
    struct kit_object *objects;
} kit_gpu;

_Noreturn void kit_exit(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
void kit_check(VkResult result, const char *call);
void *kit_allocate(size_t size); /* zeroed */

kit_gpu *kit_gpu_create(const kit_needs *needs);
void kit_gpu_destroy(kit_gpu *gpu);
PFN_vkVoidFunction kit_function(const kit_gpu *gpu, const char *name);

/* Objects are destroyed newest first, with the device, unless kit_destroy() comes sooner.
 * `destroy` has the form of vkDestroyBuffer. Neither function is thread-safe. */
void kit_own(kit_gpu *gpu, PFN_vkVoidFunction destroy, uint64_t handle);
void kit_destroy(kit_gpu *gpu, uint64_t handle);

VkCommandPool kit_pool(kit_gpu *gpu, VkCommandPoolCreateFlags flags);
VkCommandBuffer kit_commands(const kit_gpu *gpu, VkCommandPool pool, VkCommandBufferLevel level);
void kit_begin(VkCommandBuffer commands, VkCommandBufferUsageFlags flags);
void kit_end(VkCommandBuffer commands);

/* A primary buffer from the device's own pool, begun. */
VkCommandBuffer kit_record(const kit_gpu *gpu, VkCommandBufferUsageFlags flags);

/* Makes one submission to the first queue and waits for it. */
void kit_submit(const kit_gpu *gpu, uint32_t count, const VkCommandBuffer *commands);

/* Waits for the fence, and resets it. */
void kit_wait(const kit_gpu *gpu, VkFence fence);

#endif
