/* There are three families: two queues for everything, two for compute and one for transfers. All
 * lead to lavapipe's only queue. Those of the last two families are as slow as they may be: they
 * hold their work back until something waits for it, so the first family's overtakes it.
 *
 *   untimed-compute   the second family has no timestamps, as the third never has */
#include "discrete/discrete.h"

enum {
    FAMILIES = 3,
    MOST_ITEMS = 16, /* of each kind in a batch that is held */
};

/* One batch, or with no batch a fence alone. */
typedef struct held {
    VkSubmitInfo batch;
    VkCommandBuffer commands[MOST_ITEMS];
    VkSemaphore signals[MOST_ITEMS];
    VkFence fence;
    struct held *next;
} held;

typedef struct queue {
    void *loader_data;
    uint32_t family;
    held *oldest;
} queue;

static queue queues[2 * FAMILIES];
static VkQueue real_queue;

static void get_families(VkPhysicalDevice physical, uint32_t *count,
                         VkQueueFamilyProperties *families) {
    (void)physical;
    const VkQueueFlags computing = VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT;
    const VkQueueFamilyProperties all[FAMILIES] = {
        {VK_QUEUE_GRAPHICS_BIT | computing, 2, TIMESTAMP_BITS, {1, 1, 1}},
        {computing, 2, pretends("untimed-compute") ? 0 : TIMESTAMP_BITS, {1, 1, 1}},
        {VK_QUEUE_TRANSFER_BIT, 1, 0, {1, 1, 1}},
    };
    *count = families && *count < FAMILIES ? *count : FAMILIES;
    if (families) {
        memcpy(families, all, *count * sizeof *all);
    }
}

static void get_families2(VkPhysicalDevice physical, uint32_t *count,
                          VkQueueFamilyProperties2 *families) {
    VkQueueFamilyProperties all[FAMILIES];
    get_families(physical, count, families ? all : NULL);
    for (uint32_t i = 0; families && i < *count; i++) {
        families[i].queueFamilyProperties = all[i];
    }
}

void create_queues(VkDevice device) {
    NEXT(GetDeviceQueue)(device, 0, 0, &real_queue);
    void *loader_data = *(void **)real_queue = *(void **)device;
    for (uint32_t i = 0; i < COUNT(queues); i++) {
        queues[i] = (queue){.loader_data = loader_data, .family = i / 2};
    }
}

static void get_queue(VkDevice device, uint32_t family, uint32_t index, VkQueue *handle) {
    (void)device;
    *handle = (VkQueue)&queues[2 * family + index];
}

static void get_queue2(VkDevice device, const VkDeviceQueueInfo2 *info, VkQueue *handle) {
    get_queue(device, info->queueFamilyIndex, info->queueIndex, handle);
}

static VkResult create_pool(VkDevice device, const VkCommandPoolCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkCommandPool *pool) {
    VkCommandPoolCreateInfo request = *info;
    request.queueFamilyIndex = 0;
    return NEXT(CreateCommandPool)(device, &request, allocator, pool);
}

/* The fence comes last, so that whoever sees it signalled also sees the writes. */
static VkResult finish(bool is_for_host, VkFence fence) {
    if (is_for_host && !pretends("direct")) {
        wait_for_driver();
        show_device_writes();
    }
    return fence ? NEXT(QueueSubmit)(real_queue, 0, NULL, fence) : VK_SUCCESS;
}

static VkResult run(uint32_t count, const VkSubmitInfo *batches, VkFence fence) {
    bool is_for_host = false;
    for (const VkSubmitInfo *batch = batches; batch < batches + count; batch++) {
        for (uint32_t i = 0; i < batch->commandBufferCount; i++) {
            is_for_host |= RECORD(batch->pCommandBuffers[i])->is_for_host;
        }
    }
    NEXT(QueueSubmit)(real_queue, count, batches, VK_NULL_HANDLE);
    return finish(is_for_host, fence);
}

/* Runs what the queue holds: as far as the fence if it has that, or for a null fence all of it. */
static void catch_up(queue *slow, VkFence fence) {
    const held *end = NULL;
    bool is_wanted = !fence;
    for (const held *each = slow->oldest; each && !is_wanted; each = each->next) {
        is_wanted = each->fence == fence;
        end = each->next;
    }
    while (is_wanted && slow->oldest && slow->oldest != end) {
        held *oldest = slow->oldest;
        slow->oldest = oldest->next;
        run(oldest->batch.sType == VK_STRUCTURE_TYPE_SUBMIT_INFO, &oldest->batch, oldest->fence);
        free(oldest);
    }
}

static void all_catch_up(VkFence fence) {
    LOCKED;
    for (uint32_t i = 0; i < COUNT(queues); i++) {
        catch_up(&queues[i], fence);
    }
}

static bool can_hold(const VkSubmitInfo *batch) {
    return !batch->pNext && !batch->waitSemaphoreCount && batch->commandBufferCount <= MOST_ITEMS &&
           batch->signalSemaphoreCount <= MOST_ITEMS;
}

static void hold(queue *slow, const VkSubmitInfo *batch, VkFence fence) {
    held *added = calloc(1, sizeof *added);
    added->fence = fence;
    if (batch) {
        added->batch = *batch;
        added->batch.pCommandBuffers = added->commands;
        added->batch.pSignalSemaphores = added->signals;
        for (uint32_t i = 0; i < batch->commandBufferCount; i++) {
            added->commands[i] = batch->pCommandBuffers[i];
        }
        for (uint32_t i = 0; i < batch->signalSemaphoreCount; i++) {
            added->signals[i] = batch->pSignalSemaphores[i];
        }
    }
    held **link = &slow->oldest;
    while (*link) {
        link = &(*link)->next;
    }
    *link = added;
}

static VkResult submit(VkQueue handle, uint32_t count, const VkSubmitInfo *batches, VkFence fence) {
    LOCKED;
    queue *own = (queue *)handle;
    bool is_plain = true;
    for (uint32_t i = 0; i < count; i++) {
        is_plain &= can_hold(&batches[i]);
    }
    take_host_writes();
    if (!is_plain) {
        all_catch_up(VK_NULL_HANDLE);
    }
    if (!is_plain || own->family == 0) {
        return run(count, batches, fence);
    }
    for (uint32_t i = 0; i < count; i++) {
        hold(own, &batches[i], VK_NULL_HANDLE);
    }
    hold(own, NULL, fence);
    return VK_SUCCESS;
}

static VkResult submit2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *batches,
                        VkFence fence) {
    (void)handle;
    LOCKED;
    take_host_writes();
    all_catch_up(VK_NULL_HANDLE);
    bool is_for_host = false;
    for (const VkSubmitInfo2 *batch = batches; batch < batches + count; batch++) {
        for (uint32_t i = 0; i < batch->commandBufferInfoCount; i++) {
            is_for_host |= RECORD(batch->pCommandBufferInfos[i].commandBuffer)->is_for_host;
        }
    }
    const PFN_vkQueueSubmit2 next = NEXT(QueueSubmit2) ? NEXT(QueueSubmit2) : NEXT(QueueSubmit2KHR);
    next(real_queue, count, batches, VK_NULL_HANDLE);
    return finish(is_for_host, fence);
}

static VkResult present(VkQueue handle, const VkPresentInfoKHR *info) {
    (void)handle;
    LOCKED;
    all_catch_up(VK_NULL_HANDLE);
    return NEXT(QueuePresentKHR)(real_queue, info);
}

void wait_for_driver(void) {
    LOCKED;
    NEXT(QueueWaitIdle)(real_queue);
}

static VkResult wait_for_queue(VkQueue handle) {
    LOCKED;
    catch_up((queue *)handle, VK_NULL_HANDLE);
    return NEXT(QueueWaitIdle)(real_queue);
}

static VkResult wait_for_device(VkDevice device) {
    LOCKED;
    all_catch_up(VK_NULL_HANDLE);
    return NEXT(DeviceWaitIdle)(device);
}

static VkResult wait_for_fences(VkDevice device, uint32_t count, const VkFence *fences,
                                VkBool32 all, uint64_t timeout) {
    for (uint32_t i = 0; i < count; i++) {
        all_catch_up(fences[i]);
    }
    return NEXT(WaitForFences)(device, count, fences, all, timeout);
}

static VkResult wait_for_semaphores(VkDevice device, const VkSemaphoreWaitInfo *info,
                                    uint64_t timeout) {
    all_catch_up(VK_NULL_HANDLE);
    return (NEXT(WaitSemaphores) ? NEXT(WaitSemaphores) : NEXT(WaitSemaphoresKHR))(device, info,
                                                                                   timeout);
}

static void skip_label(VkQueue handle, const VkDebugUtilsLabelEXT *label) {
    (void)handle, (void)label;
}

static void skip_end_of_label(VkQueue handle) {
    (void)handle;
}

const hook queue_hooks[] = {
    HOOK(GetPhysicalDeviceQueueFamilyProperties, get_families),
    HOOK(GetPhysicalDeviceQueueFamilyProperties2, get_families2),
    HOOK(GetDeviceQueue, get_queue),
    HOOK(GetDeviceQueue2, get_queue2),
    HOOK(CreateCommandPool, create_pool),
    HOOK(QueueSubmit, submit),
    HOOK(QueueSubmit2, submit2),
    HOOK(QueuePresentKHR, present),
    HOOK(QueueWaitIdle, wait_for_queue),
    HOOK(DeviceWaitIdle, wait_for_device),
    HOOK(WaitForFences, wait_for_fences),
    HOOK(WaitSemaphores, wait_for_semaphores),
    HOOK(QueueBeginDebugUtilsLabelEXT, skip_label),
    HOOK(QueueInsertDebugUtilsLabelEXT, skip_label),
    HOOK(QueueEndDebugUtilsLabelEXT, skip_end_of_label),
    {0},
};
