/* The functions of the next layer down, and the tables of our own that stand in for some. */
#ifndef SL_LAYER_CALLS_H
#define SL_LAYER_CALLS_H

#include "generated/device_calls.h"

#include <vulkan/vulkan_core.h>

#define SL_INSTANCE_CALLS(X)                                                                       \
    X(DestroyInstance)                                                                             \
    X(EnumerateDeviceExtensionProperties)                                                          \
    X(GetPhysicalDeviceCalibrateableTimeDomainsEXT)                                                \
    X(GetPhysicalDeviceFeatures2)                                                                  \
    X(GetPhysicalDeviceMemoryProperties)                                                           \
    X(GetPhysicalDeviceProperties)                                                                 \
    X(GetPhysicalDeviceProperties2)                                                                \
    X(GetPhysicalDeviceQueueFamilyProperties)                                                      \
    X(GetPhysicalDeviceSurfaceCapabilitiesKHR)

#define SL_CALL_MEMBER(name) PFN_vk##name name;

typedef struct sl_instance_calls {
    SL_INSTANCE_CALLS(SL_CALL_MEMBER)
} sl_instance_calls;

/* An alias has a member of its own: only the name that the app uses is sure to work. */
typedef struct sl_device_calls {
    SL_DEVICE_CALLS(SL_CALL_MEMBER)
} sl_device_calls;

/* A table of hooks ends with one that has no name. */
typedef struct sl_hook {
    const char *name;
    PFN_vkVoidFunction function;
} sl_hook;

/* The conditional makes the compiler check the function's type. */
#define SL_HOOK(name, function)                                                                    \
    { "vk" #name, (PFN_vkVoidFunction)(1 ? (function) : (PFN_vk##name)0) }

extern const sl_hook sl_binding_hooks[], sl_command_hooks[], sl_descriptor_hooks[],
    sl_descriptor_pool_hooks[], sl_device_hooks[], sl_hud_hooks[], sl_label_hooks[],
    sl_mapping_hooks[], sl_object_hooks[], sl_pipeline_hooks[], sl_recording_hooks[],
    sl_resource_hooks[], sl_submit_hooks[], sl_swapchain_hooks[], sl_wait_hooks[];

/* The first struct of this type in a pNext chain, or NULL. */
static inline const void *sl_chain_find(const void *chain, VkStructureType type) {
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type) {
        link = link->pNext;
    }
    return link;
}

#endif
