#include "player/gpu.h"

#include <inttypes.h>
#include <string.h>

typedef struct owned_object {
    VkDevice device;
    VkObjectType type;
    uint64_t handle;
} owned_object;

static void destroy_object(void *resource) {
    const owned_object *object = resource;
    switch (object->type) {
#define DESTROY(kind, function, handle_type)                                                       \
    case VK_OBJECT_TYPE_##kind:                                                                    \
        function(object->device, (handle_type)object->handle, NULL);                               \
        break
        DESTROY(BUFFER, vkDestroyBuffer, VkBuffer);
        DESTROY(BUFFER_VIEW, vkDestroyBufferView, VkBufferView);
        DESTROY(COMMAND_POOL, vkDestroyCommandPool, VkCommandPool);
        DESTROY(DESCRIPTOR_POOL, vkDestroyDescriptorPool, VkDescriptorPool);
        DESTROY(DESCRIPTOR_SET_LAYOUT, vkDestroyDescriptorSetLayout, VkDescriptorSetLayout);
        DESTROY(DEVICE_MEMORY, vkFreeMemory, VkDeviceMemory);
        DESTROY(FENCE, vkDestroyFence, VkFence);
        DESTROY(FRAMEBUFFER, vkDestroyFramebuffer, VkFramebuffer);
        DESTROY(IMAGE, vkDestroyImage, VkImage);
        DESTROY(IMAGE_VIEW, vkDestroyImageView, VkImageView);
        DESTROY(PIPELINE, vkDestroyPipeline, VkPipeline);
        DESTROY(PIPELINE_LAYOUT, vkDestroyPipelineLayout, VkPipelineLayout);
        DESTROY(RENDER_PASS, vkDestroyRenderPass, VkRenderPass);
        DESTROY(SAMPLER, vkDestroySampler, VkSampler);
        DESTROY(SEMAPHORE, vkDestroySemaphore, VkSemaphore);
        DESTROY(SHADER_MODULE, vkDestroyShaderModule, VkShaderModule);
        DESTROY(SWAPCHAIN_KHR, vkDestroySwapchainKHR, VkSwapchainKHR);
#undef DESTROY
    default:
        break;
    }
}

bool sl_gpu_own(sl_arena *arena, const sl_gpu *gpu, VkObjectType type, const void *handle,
                VkResult result, sl_error *error) {
    if (result < VK_SUCCESS) {
        const char *action = type == VK_OBJECT_TYPE_PIPELINE ? "compile the shader in the driver of"
                             : type == VK_OBJECT_TYPE_DEVICE_MEMORY ? "allocate memory on"
                                                                    : "create an object on";
        return sl_vulkan_check(
            result, sl_format(arena, "%s %s", action, gpu->properties.deviceName), error);
    }
    owned_object *object = SL_NEW(arena, owned_object);
    *object = (owned_object){.device = gpu->device, .type = type};
    memcpy(&object->handle, handle, sizeof object->handle);
    sl_arena_defer(arena, destroy_object, object);
    return true;
}

static void destroy_device(void *device) {
    vkDestroyDevice(device, NULL);
}

static bool create_commands(sl_arena *arena, sl_gpu *gpu, uint32_t family, sl_error *error) {
    VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = family,
    };
    VkCommandBufferAllocateInfo buffer = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandBufferCount = 1};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    return sl_gpu_own(arena, gpu, VK_OBJECT_TYPE_COMMAND_POOL, &buffer.commandPool,
                      vkCreateCommandPool(gpu->device, &pool, NULL, &buffer.commandPool), error) &&
           sl_vulkan_check(vkAllocateCommandBuffers(gpu->device, &buffer, &gpu->commands),
                           "allocate a command buffer", error) &&
           sl_gpu_own(arena, gpu, VK_OBJECT_TYPE_FENCE, &gpu->fence,
                      vkCreateFence(gpu->device, &fence, NULL, &gpu->fence), error);
}

sl_gpu *sl_gpu_open(sl_arena *arena, sl_adapter adapter, const sl_features *features,
                    sl_error *error) {
    sl_gpu *gpu = SL_NEW(arena, sl_gpu);
    gpu->physical = adapter.physical;
    gpu->properties = features->core->properties.properties;
    gpu->extensions = sl_strings_copy(arena, features->extensions);
    VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = adapter.family,
        .queueCount = 1,
        .pQueuePriorities = &(float){1},
    };
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &features->core->features,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = (uint32_t)gpu->extensions.count,
        .ppEnabledExtensionNames = gpu->extensions.items,
    };
    if (!sl_vulkan_check(vkCreateDevice(adapter.physical, &info, NULL, &gpu->device),
                         sl_format(arena, "open %s", gpu->properties.deviceName), error)) {
        return NULL;
    }
    sl_arena_defer(arena, destroy_device, gpu->device);
    vkGetDeviceQueue(gpu->device, adapter.family, 0, &gpu->queue);
    return gpu;
}

sl_gpu *sl_gpu_create(sl_arena *arena, sl_adapter adapter, const sl_features *features,
                      sl_error *error) {
    sl_gpu *gpu = sl_gpu_open(arena, adapter, features, error);
    return gpu && create_commands(arena, gpu, adapter.family, error) ? gpu : NULL;
}

bool sl_gpu_has_extensions(const sl_gpu *gpu, sl_strings extensions) {
    bool has = gpu;
    SL_EACH (extension, extensions) {
        has = has && sl_strings_contain(gpu->extensions, *extension);
    }
    return has;
}

bool sl_gpu_check_limit(const sl_gpu *gpu, const char *what, uint64_t needed, uint64_t limit,
                        sl_error *error) {
    return needed <= limit || SL_FAIL(error, SL_ERROR_UNSUPPORTED,
                                      "the shader needs %" PRIu64 " %s, and %s allows %" PRIu64,
                                      needed, what, gpu->properties.deviceName, limit);
}

bool sl_gpu_begin(const sl_gpu *gpu, sl_error *error) {
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return sl_vulkan_check(vkBeginCommandBuffer(gpu->commands, &info), "record commands", error);
}

void sl_gpu_barrier(const sl_gpu *gpu) {
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
    };
    vkCmdPipelineBarrier(gpu->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}

bool sl_gpu_finish(const sl_gpu *gpu, VkSemaphore wait, VkSemaphore signal, sl_error *error) {
    sl_gpu_barrier(gpu);
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .waitSemaphoreCount = wait ? 1 : 0,
        .pWaitSemaphores = &wait,
        .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
        .commandBufferCount = 1,
        .pCommandBuffers = &gpu->commands,
        .signalSemaphoreCount = signal ? 1 : 0,
        .pSignalSemaphores = &signal,
    };
    const char *action = "run the shader";
    return sl_vulkan_check(vkEndCommandBuffer(gpu->commands), action, error) &&
           sl_vulkan_check(vkQueueSubmit(gpu->queue, 1, &submit, gpu->fence), action, error) &&
           sl_vulkan_check(vkWaitForFences(gpu->device, 1, &gpu->fence, VK_TRUE, UINT64_MAX),
                           action, error) &&
           sl_vulkan_check(vkResetFences(gpu->device, 1, &gpu->fence), action, error);
}
