#include "kit/gpu.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void(VKAPI_PTR *destructor)(VkDevice, uint64_t, const VkAllocationCallbacks *);

typedef struct kit_object {
    struct kit_object *older;
    destructor destroy;
    uint64_t handle;
} kit_object;

typedef struct core_features {
    VkPhysicalDeviceFeatures2 v10;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
} core_features;

void kit_exit(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: %s: ", program_invocation_short_name,
            status == KIT_EXIT_UNSUPPORTED ? "unsupported" : "error");
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(status);
}

void kit_check(VkResult result, const char *call) {
    if (result != VK_SUCCESS) {
        kit_exit(EXIT_FAILURE, "%s returned %d", call, result);
    }
}

void *kit_allocate(size_t size) {
    void *memory = calloc(1, size ? size : 1);
    if (!memory) {
        kit_exit(EXIT_FAILURE, "out of memory");
    }
    return memory;
}

static VkInstance create_instance(uint32_t version, bool debug_utils) {
    const VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pApplicationName = program_invocation_short_name,
        .apiVersion = version ? version : VK_API_VERSION_1_0,
    };
    const VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
        .enabledExtensionCount = debug_utils,
        .ppEnabledExtensionNames = &(const char *){VK_EXT_DEBUG_UTILS_EXTENSION_NAME},
    };
    VkInstance instance;
    KIT_CHECK(vkCreateInstance(&info, NULL, &instance));
    return instance;
}

static void require_extension(const kit_gpu *gpu, const char *name) {
    uint32_t count = 0;
    KIT_CHECK(vkEnumerateDeviceExtensionProperties(gpu->physical, NULL, &count, NULL));
    VkExtensionProperties *extensions = kit_allocate(count * sizeof(*extensions));
    KIT_CHECK(vkEnumerateDeviceExtensionProperties(gpu->physical, NULL, &count, extensions));
    bool found = false;
    for (uint32_t i = 0; i < count; i++) {
        found = found || strcmp(extensions[i].extensionName, name) == 0;
    }
    free(extensions);
    if (!found) {
        kit_exit(KIT_EXIT_UNSUPPORTED, "the driver lacks %s", name);
    }
}

static void choose_physical_device(kit_gpu *gpu, const kit_needs *needs) {
    uint32_t count = 1;
    if (vkEnumeratePhysicalDevices(gpu->instance, &count, &gpu->physical) < 0 || count == 0) {
        kit_exit(EXIT_FAILURE, "no Vulkan device");
    }
    vkGetPhysicalDeviceProperties(gpu->physical, &gpu->properties);
    if (gpu->properties.apiVersion < needs->version) {
        kit_exit(KIT_EXIT_UNSUPPORTED, "the driver lacks Vulkan 1.%u",
                 VK_API_VERSION_MINOR(needs->version));
    }
    VkQueueFamilyProperties families[3] = {0};
    vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical, &count, NULL);
    count = count < KIT_COUNT(families) ? count : KIT_COUNT(families);
    vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical, &count, families);
    if (!(families[0].queueFlags & VK_QUEUE_GRAPHICS_BIT) ||
        families[0].queueCount < needs->queues) {
        kit_exit(KIT_EXIT_UNSUPPORTED, "the driver has too few graphics queues");
    }
    if (needs->other_family >= count) {
        kit_exit(KIT_EXIT_UNSUPPORTED, "the driver has too few families of queues");
    }
}

static void ask_for_every_feature(const kit_gpu *gpu, uint32_t version, core_features *all,
                                  VkDeviceCreateInfo *info) {
    *all = (core_features){
        .v10.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
        .v11.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
        .v12.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .v13.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
    };
    if (version >= VK_API_VERSION_1_2) {
        all->v10.pNext = &all->v11;
        all->v11.pNext = &all->v12;
        all->v12.pNext = version >= VK_API_VERSION_1_3 ? &all->v13 : NULL;
        vkGetPhysicalDeviceFeatures2(gpu->physical, &all->v10);
    } else {
        vkGetPhysicalDeviceFeatures(gpu->physical, &all->v10.features);
    }
    all->v10.features.robustBufferAccess = VK_FALSE;
    all->v13.robustImageAccess = VK_FALSE;
    info->pEnabledFeatures = &all->v10.features;
    info->pNext = all->v10.pNext;
}

static void create_device(kit_gpu *gpu, const kit_needs *needs) {
    const float priorities[KIT_MAX_QUEUES] = {0};
    const VkDeviceQueueCreateInfo queues[] = {
        {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
         .queueCount = needs->queues ? needs->queues : 1,
         .pQueuePriorities = priorities},
        {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
         .queueFamilyIndex = needs->other_family,
         .queueCount = 1,
         .pQueuePriorities = priorities},
    };
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = needs->chain,
        .queueCreateInfoCount = needs->other_family ? 2 : 1,
        .pQueueCreateInfos = queues,
        .ppEnabledExtensionNames = needs->extensions,
        .pEnabledFeatures = needs->features,
    };
    for (uint32_t i = 0; i < KIT_MAX_EXTENSIONS && needs->extensions[i]; i++) {
        require_extension(gpu, needs->extensions[i]);
        info.enabledExtensionCount++;
    }
    core_features all;
    if (needs->every_feature) {
        ask_for_every_feature(gpu, needs->version, &all, &info);
    }
    VkResult result = vkCreateDevice(gpu->physical, &info, NULL, &gpu->device);
    if (result == VK_ERROR_FEATURE_NOT_PRESENT) {
        kit_exit(KIT_EXIT_UNSUPPORTED, "the driver lacks a feature");
    }
    kit_check(result, "vkCreateDevice");
    for (uint32_t i = 0; i < queues[0].queueCount; i++) {
        vkGetDeviceQueue(gpu->device, 0, i, &gpu->queues[i]);
    }
    if (needs->other_family) {
        gpu->families[1] = needs->other_family;
        vkGetDeviceQueue(gpu->device, needs->other_family, 0, &gpu->other_queue);
    }
    /* Loaders such as volk ask for every function that they know, whatever the app's version. */
    vkGetDeviceProcAddr(gpu->device, "vkCmdSetLineStipple");
}

kit_gpu *kit_gpu_create(const kit_needs *needs) {
    kit_gpu *gpu = kit_allocate(sizeof(*gpu));
    gpu->owns_instance = !needs->instance;
    gpu->instance =
        needs->instance ? needs->instance : create_instance(needs->version, needs->debug_utils);
    choose_physical_device(gpu, needs);
    create_device(gpu, needs);
    gpu->pool = kit_pool(gpu, VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT);
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    KIT_CREATE(gpu, Fence, &fence, &gpu->fence);
    return gpu;
}

static void destroy_object(const kit_gpu *gpu, kit_object **link) {
    kit_object *object = *link;
    *link = object->older;
    object->destroy(gpu->device, object->handle, NULL);
    free(object);
}

void kit_gpu_destroy(kit_gpu *gpu) {
    KIT_CHECK(vkDeviceWaitIdle(gpu->device));
    while (gpu->objects) {
        destroy_object(gpu, &gpu->objects);
    }
    vkDestroyDevice(gpu->device, NULL);
    if (gpu->owns_instance) {
        vkDestroyInstance(gpu->instance, NULL);
    }
    free(gpu);
}

PFN_vkVoidFunction kit_function(const kit_gpu *gpu, const char *name) {
    PFN_vkVoidFunction function = vkGetDeviceProcAddr(gpu->device, name);
    if (!function) {
        kit_exit(EXIT_FAILURE, "the device has no %s", name);
    }
    return function;
}

void kit_own(kit_gpu *gpu, PFN_vkVoidFunction destroy, uint64_t handle) {
    kit_object *object = kit_allocate(sizeof(*object));
    *object = (kit_object){gpu->objects, (destructor)destroy, handle};
    gpu->objects = object;
}

void kit_destroy(kit_gpu *gpu, uint64_t handle) {
    for (kit_object **link = &gpu->objects; *link; link = &(*link)->older) {
        if ((*link)->handle == handle) {
            destroy_object(gpu, link);
            return;
        }
    }
    kit_exit(EXIT_FAILURE, "destroying an object that the device does not own");
}

VkCommandPool kit_pool(kit_gpu *gpu, VkCommandPoolCreateFlags flags) {
    const VkCommandPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = flags,
    };
    VkCommandPool pool;
    KIT_CREATE(gpu, CommandPool, &info, &pool);
    return pool;
}

VkCommandBuffer kit_commands(const kit_gpu *gpu, VkCommandPool pool, VkCommandBufferLevel level) {
    const VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool,
        .level = level,
        .commandBufferCount = 1,
    };
    VkCommandBuffer commands;
    KIT_CHECK(vkAllocateCommandBuffers(gpu->device, &info, &commands));
    return commands;
}

void kit_begin(VkCommandBuffer commands, VkCommandBufferUsageFlags flags) {
    const VkCommandBufferBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = flags,
    };
    KIT_CHECK(vkBeginCommandBuffer(commands, &info));
}

void kit_end(VkCommandBuffer commands) {
    KIT_CHECK(vkEndCommandBuffer(commands));
}

VkCommandBuffer kit_record(const kit_gpu *gpu, VkCommandBufferUsageFlags flags) {
    VkCommandBuffer commands = kit_commands(gpu, gpu->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    kit_begin(commands, flags);
    return commands;
}

void kit_submit(const kit_gpu *gpu, uint32_t count, const VkCommandBuffer *commands) {
    const VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = count,
        .pCommandBuffers = commands,
    };
    KIT_CHECK(vkQueueSubmit(gpu->queues[0], 1, &submit, gpu->fence));
    kit_wait(gpu, gpu->fence);
}

void kit_wait(const kit_gpu *gpu, VkFence fence) {
    KIT_CHECK(vkWaitForFences(gpu->device, 1, &fence, VK_TRUE, UINT64_MAX));
    KIT_CHECK(vkResetFences(gpu->device, 1, &fence));
}
