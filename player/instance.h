/* The Vulkan instance, and the choice of a physical device. */
#ifndef SL_PLAYER_INSTANCE_H
#define SL_PLAYER_INSTANCE_H

#include "protocol/player.h"

#include <vulkan/vulkan.h>

typedef struct sl_result_name {
    VkResult result;
    const char *name;
} sl_result_name;

/* Generated from vk.xml. The last has no name. */
extern const sl_result_name sl_result_names[];

/* Passes a Vulkan result on as true, or as SL_ERROR_VULKAN: "cannot ACTION: VK_ERROR_...". */
bool sl_vulkan_check(VkResult result, const char *action, sl_error *error);

bool sl_instance_create(sl_arena *arena, sl_strings extensions, VkInstance *instance,
                        sl_error *error);

sl_player_device sl_physical_describe(sl_arena *arena, VkPhysicalDevice physical);

bool sl_instance_devices(sl_arena *arena, VkInstance instance, sl_player_devices *devices,
                         sl_error *error);

/* A physical device, with a queue family that does all that the player needs. */
typedef struct sl_adapter {
    VkPhysicalDevice physical;
    uint32_t family;
} sl_adapter;

/* Prefers a discrete GPU, then an integrated one, among those with `named` in their name if that is
 * not NULL. `surface` is VK_NULL_HANDLE when headless. */
bool sl_adapter_choose(VkInstance instance, VkSurfaceKHR surface, const char *named,
                       sl_adapter *adapter, sl_error *error);

/* The same among the devices that `suits` accepts; NULL accepts all. */
bool sl_adapter_choose_among(VkInstance instance, VkSurfaceKHR surface, const char *named,
                             bool (*suits)(VkPhysicalDevice), sl_adapter *adapter, sl_error *error);

#endif
