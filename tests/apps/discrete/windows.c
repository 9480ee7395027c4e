/* Every family of queues can present.
 *
 *   no-copies        the images of windows cannot be copied to
 *   broken-copies    it says that they can, and then fails to create such a swapchain */
#include "discrete/discrete.h"

static VkResult get_support(VkPhysicalDevice physical, uint32_t family, VkSurfaceKHR surface,
                            VkBool32 *supported) {
    (void)family;
    return NEXT_IN_INSTANCE(GetPhysicalDeviceSurfaceSupportKHR)(physical, 0, surface, supported);
}

static VkResult get_capabilities(VkPhysicalDevice physical, VkSurfaceKHR surface,
                                 VkSurfaceCapabilitiesKHR *capabilities) {
    const VkResult result =
        NEXT_IN_INSTANCE(GetPhysicalDeviceSurfaceCapabilitiesKHR)(physical, surface, capabilities);
    if (pretends("no-copies")) {
        capabilities->supportedUsageFlags &= ~(VkImageUsageFlags)VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    }
    return result;
}

static VkResult create_swapchain(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                                 const VkAllocationCallbacks *allocator, VkSwapchainKHR *handle) {
    VkSwapchainCreateInfoKHR request = *info;
    request.imageSharingMode = VK_SHARING_MODE_EXCLUSIVE;
    const VkResult result = NEXT(CreateSwapchainKHR)(device, &request, allocator, handle);
    if (result == VK_SUCCESS && (info->imageUsage & VK_IMAGE_USAGE_TRANSFER_DST_BIT) &&
        pretends("broken-copies")) {
        NEXT(DestroySwapchainKHR)(device, *handle, allocator); /* the old one stays retired */
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    return result;
}

const hook window_hooks[] = {
    HOOK(GetPhysicalDeviceSurfaceSupportKHR, get_support),
    HOOK(GetPhysicalDeviceSurfaceCapabilitiesKHR, get_capabilities),
    HOOK(CreateSwapchainKHR, create_swapchain),
    {0},
};
