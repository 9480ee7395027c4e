#include "player/instance.h"

#include <string.h>

#define NO_DRIVER                                                                                  \
    "no Vulkan driver was found: install the one for your GPU, or mesa-vulkan-drivers, which "     \
    "needs no GPU"

enum {
    DEVICE_LIMIT = 32,
    FAMILY_LIMIT = 32,
};

bool sl_vulkan_check(VkResult result, const char *action, sl_error *error) {
    if (result >= VK_SUCCESS) {
        return true;
    }
    for (const sl_result_name *known = sl_result_names; known->name; known++) {
        if (known->result == result) {
            return SL_FAIL(error, SL_ERROR_VULKAN, "cannot %s: %s", action, known->name);
        }
    }
    return SL_FAIL(error, SL_ERROR_VULKAN, "cannot %s: VkResult %d", action, result);
}

static void destroy_instance(void *instance) {
    vkDestroyInstance(instance, NULL);
}

bool sl_instance_create(sl_arena *arena, sl_strings extensions, VkInstance *instance,
                        sl_error *error) {
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pApplicationName = "shadeline-player",
        .apiVersion = VK_API_VERSION_1_3,
    };
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
        .enabledExtensionCount = (uint32_t)extensions.count,
        .ppEnabledExtensionNames = extensions.items,
    };
    VkResult result = vkCreateInstance(&info, NULL, instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
        return SL_FAIL(error, SL_ERROR_VULKAN, NO_DRIVER);
    }
    if (!sl_vulkan_check(result, "start Vulkan", error)) {
        return false;
    }
    sl_arena_defer(arena, destroy_instance, *instance);
    return true;
}

static bool list_physical(VkInstance instance, VkPhysicalDevice devices[DEVICE_LIMIT],
                          uint32_t *count, sl_error *error) {
    *count = DEVICE_LIMIT;
    /* The loader fails here when drivers are installed and none of them has a device. */
    return (vkEnumeratePhysicalDevices(instance, count, devices) >= VK_SUCCESS && *count) ||
           SL_FAIL(error, SL_ERROR_VULKAN, NO_DRIVER);
}

static bool find_family(VkSurfaceKHR surface, sl_adapter *adapter) {
    const VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    VkQueueFamilyProperties families[FAMILY_LIMIT];
    uint32_t count = FAMILY_LIMIT;
    vkGetPhysicalDeviceQueueFamilyProperties(adapter->physical, &count, families);
    for (adapter->family = 0; adapter->family < count; adapter->family++) {
        VkBool32 presents = !surface;
        if (surface) {
            vkGetPhysicalDeviceSurfaceSupportKHR(adapter->physical, adapter->family, surface,
                                                 &presents);
        }
        if (presents && (families[adapter->family].queueFlags & needed) == needed) {
            return true;
        }
    }
    return false;
}

/* 0 for a device that will not do. */
static int rank(VkPhysicalDevice physical, const char *named) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(physical, &properties);
    if (properties.apiVersion < VK_API_VERSION_1_2 ||
        (named && !strcasestr(properties.deviceName, named))) {
        return 0;
    }
    switch (properties.deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
        return 4;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
        return 3;
    case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU:
        return 2;
    default:
        return 1;
    }
}

bool sl_adapter_choose(VkInstance instance, VkSurfaceKHR surface, const char *named,
                       sl_adapter *adapter, sl_error *error) {
    return sl_adapter_choose_among(instance, surface, named, NULL, adapter, error);
}

bool sl_adapter_choose_among(VkInstance instance, VkSurfaceKHR surface, const char *named,
                             bool (*suits)(VkPhysicalDevice), sl_adapter *adapter,
                             sl_error *error) {
    VkPhysicalDevice devices[DEVICE_LIMIT];
    uint32_t count;
    if (!list_physical(instance, devices, &count, error)) {
        return false;
    }
    int best = 0;
    for (uint32_t i = 0; i < count; i++) {
        sl_adapter candidate = {.physical = devices[i]};
        if (rank(devices[i], named) > best && (!suits || suits(devices[i])) &&
            find_family(surface, &candidate)) {
            best = rank(devices[i], named);
            *adapter = candidate;
        }
    }
    if (!best && named) {
        return SL_FAIL(
            error, SL_ERROR_NOT_FOUND,
            "no device with Vulkan 1.2 has \"%s\" in its name; `shadeline doctor` lists them",
            named);
    }
    return best || SL_FAIL(error, SL_ERROR_VULKAN, "no device has Vulkan 1.2 and can draw%s",
                           surface ? " to this display" : "");
}

sl_player_device sl_physical_describe(sl_arena *arena, VkPhysicalDevice physical) {
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES, .driverName = "unknown"};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &driver};
    vkGetPhysicalDeviceProperties(physical, &all.properties);
    uint32_t version = all.properties.apiVersion;
    if (version >= VK_API_VERSION_1_2) {
        vkGetPhysicalDeviceProperties2(physical, &all);
    }
    return (sl_player_device){
        .name = sl_string_copy(arena, all.properties.deviceName),
        .driver = sl_format(arena, "%s%s%s", driver.driverName, *driver.driverInfo ? " " : "",
                            driver.driverInfo),
        .version = sl_format(arena, "%u.%u.%u", VK_API_VERSION_MAJOR(version),
                             VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version)),
        .software = all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
    };
}

bool sl_instance_devices(sl_arena *arena, VkInstance instance, sl_player_devices *devices,
                         sl_error *error) {
    VkPhysicalDevice physical[DEVICE_LIMIT];
    uint32_t count;
    if (!list_physical(instance, physical, &count, error)) {
        return false;
    }
    sl_adapter chosen = {0};
    sl_error none_will_do;
    sl_adapter_choose(instance, VK_NULL_HANDLE, NULL, &chosen, &none_will_do);
    *devices = (sl_player_devices){0};
    for (uint32_t i = 0; i < count; i++) {
        sl_player_device device = sl_physical_describe(arena, physical[i]);
        device.chosen = physical[i] == chosen.physical;
        SL_PUSH(arena, &devices->devices, device);
    }
    return true;
}
