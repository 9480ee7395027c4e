/* The loader's side, and what the other files share. */
#include "discrete/discrete.h"

#include <pthread.h>
#include <stdio.h>

static record *records;

static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static PFN_vkGetInstanceProcAddr instance_address;
static PFN_vkGetDeviceProcAddr device_address;
static VkDevice the_device;

PFN_vkVoidFunction next_in_device(const char *name) {
    return device_address(the_device, name);
}

/* These are looked up at once: later, the loader would answer with the top of the chain. */
static hook instance_functions[] = {
    {.name = "vkCreateDevice"},
    {.name = "vkGetPhysicalDeviceFeatures"},
    {.name = "vkGetPhysicalDeviceFeatures2"},
    {.name = "vkGetPhysicalDeviceProperties"},
    {.name = "vkGetPhysicalDeviceProperties2"},
    {.name = "vkGetPhysicalDeviceSurfaceCapabilitiesKHR"},
    {.name = "vkGetPhysicalDeviceSurfaceSupportKHR"},
};

PFN_vkVoidFunction next_in_instance(const char *name) {
    const hook *found = instance_functions;
    while (strcmp(found->name, name) != 0) {
        found++;
    }
    return found->function;
}

bool pretends(const char *word) {
    const char *words = getenv("DISCRETE");
    const size_t length = strlen(word);
    for (const char *at = words; at && (at = strstr(at, word)); at += length) {
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length])) {
            return true;
        }
    }
    return false;
}

void refuse(const char *what) {
    fprintf(stderr, "discrete: %s\n", what);
    abort();
}

bool lock(void) {
    return pthread_mutex_lock(&mutex) == 0;
}

void unlock(const bool *unused) {
    (void)unused;
    pthread_mutex_unlock(&mutex);
}

record *record_of(uint64_t handle) {
    record *found = NULL;
    HASH_FIND(hh, records, &handle, sizeof handle, found);
    if (!found) {
        found = calloc(1, sizeof *found);
        found->handle = handle;
        HASH_ADD(hh, records, handle, sizeof handle, found);
    }
    return found;
}

void forget(uint64_t handle) {
    record *known = record_of(handle);
    HASH_DEL(records, known);
    free(known);
}

/* The loader's link structs start alike for instances and devices. */
static void *find_link(const void *chain, VkStructureType type) {
    const VkLayerDeviceCreateInfo *info = chain;
    while (info->sType != type || info->function != VK_LAYER_LINK_INFO) {
        info = info->pNext;
    }
    return (void *)info;
}

static VkResult create_instance(const VkInstanceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkInstance *instance) {
    VkLayerInstanceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    instance_address = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    const VkResult result = ((PFN_vkCreateInstance)instance_address(NULL, "vkCreateInstance"))(
        info, allocator, instance);
    for (uint32_t i = 0; result == VK_SUCCESS && i < COUNT(instance_functions); i++) {
        instance_functions[i].function = instance_address(*instance, instance_functions[i].name);
    }
    return result;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device) {
    VkLayerDeviceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    device_address = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    if (asks_for_too_much(info)) {
        *device = NULL; /* a call that fails leaves its outputs undefined */
        return VK_ERROR_FEATURE_NOT_PRESENT;
    }
    VkDeviceCreateInfo request = *info;
    VkPhysicalDeviceFeatures features;
    spare_driver_features(&request, &features);
    request.queueCreateInfoCount = 1;
    request.pQueueCreateInfos = &(VkDeviceQueueCreateInfo){
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueCount = 1,
        .pQueuePriorities = &(float){0},
    };
    const VkResult result = NEXT_IN_INSTANCE(CreateDevice)(physical, &request, allocator, device);
    if (result == VK_SUCCESS) {
        the_device = *device;
        create_queues(the_device);
    }
    return result;
}

static PFN_vkVoidFunction hook_or(const char *name, PFN_vkVoidFunction next) {
    static const hook *const tables[] = {clock_hooks, feature_hooks, memory_hooks,
                                         queue_hooks, shader_hooks,  window_hooks};
    for (uint32_t i = 0; next && i < COUNT(tables); i++) {
        for (const hook *each = tables[i]; each->name; each++) {
            const size_t length = strlen(each->name);
            if (!strncmp(name, each->name, length) &&
                (!name[length] || !strcmp(name + length, "KHR"))) {
                return each->function;
            }
        }
    }
    return next;
}

static void beyond_the_version(void) {
    refuse("a function of Vulkan 1.4 is called");
}

static PFN_vkVoidFunction find_in_device(VkDevice device, const char *name) {
    if (!strcmp(name, "vkCmdSetLineStipple") && !device_address(device, name)) {
        return beyond_the_version; /* older drivers give out whatever they have */
    }
    return !strcmp(name, "vkGetDeviceProcAddr")
               ? (PFN_vkVoidFunction)find_in_device
               : with_faults(name, hook_or(name, device_address(device, name)));
}

static PFN_vkVoidFunction find_in_instance(VkInstance instance, const char *name) {
    return !strcmp(name, "vkCreateInstance") ? (PFN_vkVoidFunction)create_instance
           : !strcmp(name, "vkCreateDevice") ? (PFN_vkVoidFunction)create_device
           : !strcmp(name, "vkGetInstanceProcAddr")
               ? (PFN_vkVoidFunction)find_in_instance
               : hook_or(name, instance_address(instance, name));
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct) {
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = find_in_instance;
    pVersionStruct->pfnGetDeviceProcAddr = find_in_device;
    return VK_SUCCESS;
}
