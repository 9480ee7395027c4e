/* Swapchains, and the images and views that an app makes of them. The HUD may widen their usage for
 * its copies. Vulkan compares usages in two places, and there the app's own must still agree. */
#include "layer/capture/resources.h"
#include "layer/hud/hud.h"

static VKAPI_ATTR VkResult VKAPI_CALL create_swapchain(VkDevice device,
                                                       const VkSwapchainCreateInfoKHR *info,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkSwapchainKHR *handle) {
    sl_gpu *gpu = sl_gpu_find(device);
    sl_lock();
    gpu->presents = true;
    gpu->vsync = !gpu->is_cpu && (info->presentMode == VK_PRESENT_MODE_FIFO_KHR ||
                                  info->presentMode == VK_PRESENT_MODE_FIFO_RELAXED_KHR);
    sl_unlock();
    VkImageUsageFlags added_usage = 0;
    VkResult result = sl_hud_create_swapchain(gpu, info, allocator, handle, &added_usage);
    if (result == VK_SUCCESS) {
        sl_resources_add_swapchain(gpu, info, *handle, added_usage);
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_swapchain(VkDevice device, VkSwapchainKHR handle,
                                                    const VkAllocationCallbacks *allocator) {
    sl_gpu *gpu = sl_gpu_find(device);
    sl_resources_remove_swapchain(gpu, handle);
    sl_hud_forget_swapchain(gpu, handle);
    gpu->calls.DestroySwapchainKHR(device, handle, allocator);
}

/* What the layer has added to an image's or a swapchain's usage, and in `own` what the app gave. */
static VkImageUsageFlags find_added_usage(const sl_gpu *gpu, sl_resource_kind kind, uint64_t handle,
                                          VkImageUsageFlags *own) {
    if (!sl_layer.has_hud) {
        return 0;
    }
    sl_resources_lock(gpu);
    const sl_image *image = sl_resource_find(gpu, kind, handle, SL_NOW);
    VkImageUsageFlags added = image ? image->added_usage : 0;
    *own = image ? image->info.usage : 0;
    sl_resources_unlock(gpu);
    return added;
}

/* An image that is to be bound to a swapchain must be created like the swapchain's own. */
static VKAPI_ATTR VkResult VKAPI_CALL create_image(VkDevice device, const VkImageCreateInfo *info,
                                                   const VkAllocationCallbacks *allocator,
                                                   VkImage *handle) {
    sl_gpu *gpu = sl_gpu_find(device);
    const VkImageSwapchainCreateInfoKHR *twin =
        sl_chain_find(info->pNext, VK_STRUCTURE_TYPE_IMAGE_SWAPCHAIN_CREATE_INFO_KHR);
    VkImageUsageFlags own = 0;
    VkImageUsageFlags added =
        twin ? find_added_usage(gpu, SL_RESOURCE_SWAPCHAIN, (uint64_t)twin->swapchain, &own) : 0;
    VkImageCreateInfo request = *info;
    request.usage |= added;
    VkResult result = gpu->calls.CreateImage(device, &request, allocator, handle);
    if (result == VK_SUCCESS) {
        sl_resources_add_image(gpu, info, *handle, added);
    }
    return result;
}

/* An imageless framebuffer names the exact usage of its views. */
static VKAPI_ATTR VkResult VKAPI_CALL create_view(VkDevice device,
                                                  const VkImageViewCreateInfo *info,
                                                  const VkAllocationCallbacks *allocator,
                                                  VkImageView *handle) {
    sl_gpu *gpu = sl_gpu_find(device);
    VkImageViewUsageCreateInfo own = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO,
                                      .pNext = info->pNext};
    VkImageViewCreateInfo request = *info;
    if (find_added_usage(gpu, SL_RESOURCE_IMAGE, (uint64_t)info->image, &own.usage) &&
        gpu->description.vulkan_version >= VK_API_VERSION_1_1 &&
        !sl_chain_find(info->pNext, own.sType)) {
        request.pNext = &own;
    }
    VkResult result = gpu->calls.CreateImageView(device, &request, allocator, handle);
    if (result == VK_SUCCESS) {
        sl_image_view view = {.image = info->image, .range = info->subresourceRange};
        sl_resource_add(gpu, SL_RESOURCE_IMAGE_VIEW, (uint64_t)*handle, &view, sizeof view);
    }
    return result;
}

const sl_hook sl_swapchain_hooks[] = {
    SL_HOOK(CreateSwapchainKHR, create_swapchain),
    SL_HOOK(DestroySwapchainKHR, destroy_swapchain),
    SL_HOOK(CreateImage, create_image),
    SL_HOOK(CreateImageView, create_view),
    {0},
};
