#include "layer/gpu.h"

#include "base/clock.h"
#include "layer/capture/resources.h"
#include "layer/commands/labels.h"
#include "layer/commands/receipts.h"
#include "layer/commands/replay.h"
#include "layer/count/job.h"
#include "layer/features.h"
#include "layer/hud/hud.h"
#include "layer/meter/meter.h"
#include "layer/pipelines/guards.h"
#include "layer/pipelines/shaders.h"
#include "layer/process.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

static sl_map gpus;

sl_gpu *sl_gpu_find(const void *dispatchable) {
    return sl_map_find(&gpus, sl_dispatch_key(dispatchable));
}

typedef struct owned_object {
    sl_gpu *gpu;
    PFN_vkVoidFunction destroy;
    uint64_t handle;
} owned_object;

/* All these functions take a device, a 64-bit handle and allocation callbacks. */
static void destroy_owned(void *resource) {
    const owned_object *owned = resource;
    ((PFN_vkDestroyFence)owned->destroy)(owned->gpu->handle, (VkFence)owned->handle, NULL);
}

void sl_gpu_own(sl_arena *arena, sl_gpu *gpu, PFN_vkVoidFunction destroy, uint64_t handle) {
    owned_object owned = {gpu, destroy, handle};
    sl_arena_defer(arena, destroy_owned, sl_arena_copy(arena, &owned, sizeof owned));
}

static VkCommandPool own_pool(sl_gpu *gpu, uint32_t family) {
    for (size_t i = 0; i < gpu->families.count; i++) {
        if (gpu->families.items[i] != family) {
            continue;
        }
        VkCommandPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                        .queueFamilyIndex = family};
        VkCommandPool pool = VK_NULL_HANDLE;
        if (!gpu->own_pools[i] &&
            gpu->calls.CreateCommandPool(gpu->handle, &info, NULL, &pool) == VK_SUCCESS) {
            SL_OWN(gpu->arena, gpu, gpu->calls.DestroyCommandPool, pool);
            gpu->own_pools[i] = pool;
        }
        return gpu->own_pools[i];
    }
    return VK_NULL_HANDLE;
}

typedef struct owned_commands {
    sl_gpu *gpu;
    VkCommandPool pool;
    VkCommandBuffer handle;
} owned_commands;

static void free_command_buffer(void *resource) {
    const owned_commands *owned = resource;
    owned->gpu->calls.FreeCommandBuffers(owned->gpu->handle, owned->pool, 1, &owned->handle);
}

VkCommandBuffer sl_gpu_command_buffer(sl_arena *arena, sl_gpu *gpu, uint32_t family,
                                      VkCommandBufferLevel level) {
    owned_commands *owned = SL_NEW(arena, owned_commands);
    *owned = (owned_commands){.gpu = gpu, .pool = own_pool(gpu, family)};
    VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = owned->pool,
                                        .level = level,
                                        .commandBufferCount = 1};
    if (!owned->pool ||
        gpu->calls.AllocateCommandBuffers(gpu->handle, &info, &owned->handle) != VK_SUCCESS) {
        return NULL;
    }
    sl_arena_defer(arena, free_command_buffer, owned);
    return gpu->set_loader_data(gpu->handle, owned->handle) == VK_SUCCESS ? owned->handle : NULL;
}

VkCommandBuffer sl_gpu_begin_commands(sl_arena *arena, sl_gpu *gpu, uint32_t family) {
    VkCommandBuffer commands =
        sl_gpu_command_buffer(arena, gpu, family, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return commands && gpu->calls.BeginCommandBuffer(commands, &begin) == VK_SUCCESS ? commands
                                                                                     : NULL;
}

bool sl_gpu_family_is_general(const sl_gpu *gpu, uint32_t family) {
    return gpu->family_flags.items[family] & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT);
}

void sl_gpu_trim(sl_gpu *gpu) {
    while (gpu->replayed) {
        sl_replay_drop(gpu->replayed);
    }
    for (size_t i = 0; i < SL_HEAP_KINDS; i++) {
        sl_heap_trim(&gpu->heaps[i]);
    }
}

static VkLayerDeviceCreateInfo *find_loader_info(const void *chain, VkLayerFunction function) {
    const VkLayerDeviceCreateInfo *info = NULL;
    while ((info = sl_chain_find(chain, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)) &&
           info->function != function) {
        chain = info->pNext;
    }
    return (VkLayerDeviceCreateInfo *)info;
}

/* The device functions of VK_EXT_debug_utils, an instance extension, may be given out only for the
 * instance. No others may be asked of it: the loader would look in a device that is not ready. */
static PFN_vkVoidFunction load_call(const sl_instance *instance, PFN_vkGetDeviceProcAddr next,
                                    VkDevice device, const char *name) {
    PFN_vkVoidFunction call = next(device, name);
    return call || !strstr(name, "DebugUtils") ? call
                                               : instance->next_address(instance->handle, name);
}

static void load_calls(sl_gpu *gpu, const sl_instance *instance, PFN_vkGetDeviceProcAddr next) {
#define LOAD(name)                                                                                 \
    gpu->calls.name = (PFN_vk##name)load_call(instance, next, gpu->handle, "vk" #name);
    SL_DEVICE_CALLS(LOAD)
#undef LOAD
    gpu->calls.GetDeviceProcAddr = next;
}

static void list_families(sl_gpu *gpu, const VkDeviceCreateInfo *info) {
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        sl_numbers_add(gpu->arena, &gpu->families, info->pQueueCreateInfos[i].queueFamilyIndex);
    }
    gpu->own_pools = SL_NEW_ARRAY(gpu->arena, VkCommandPool, gpu->families.count);
}

static void describe_timestamps(sl_gpu *gpu, const sl_instance_calls *calls,
                                VkPhysicalDevice physical) {
    VkPhysicalDeviceProperties properties;
    calls->GetPhysicalDeviceProperties(physical, &properties);
    gpu->timestamp_period = properties.limits.timestampPeriod;
    uint32_t count = 0;
    calls->GetPhysicalDeviceQueueFamilyProperties(physical, &count, NULL);
    VkQueueFamilyProperties *families = SL_NEW_ARRAY(gpu->arena, VkQueueFamilyProperties, count);
    calls->GetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        SL_PUSH(gpu->arena, &gpu->family_flags, families[i].queueFlags);
        bool copies = sl_gpu_family_is_general(gpu, i);
        SL_PUSH(gpu->arena, &gpu->timestamp_bits,
                copies && gpu->timestamp_period > 0 ? families[i].timestampValidBits : 0);
    }
}

static bool is_group(const VkDeviceCreateInfo *info) {
    const VkDeviceGroupDeviceCreateInfo *group =
        sl_chain_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    return group && group->physicalDeviceCount > 1;
}

/* Creates the device with what counters need, or failing that as the app asked. */
static VkResult create_device(sl_gpu *gpu, const sl_instance *instance, VkPhysicalDevice physical,
                              const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator) {
    VkLayerDeviceCreateInfo *chain = find_loader_info(info->pNext, VK_LAYER_LINK_INFO);
    const VkLayerDeviceLink *link = chain->u.pLayerInfo;
    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)link->pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice");
    chain->u.pLayerInfo = link->pNext;

    sl_offer offer = sl_offer_query(gpu->arena, &instance->calls, physical, instance->version);
    VkDeviceCreateInfo request = *info;
    VkDevice from_loader = gpu->handle;
    const char *missing = is_group(info) ? "a device of its own: this is a device group"
                                         : sl_features_request(gpu->arena, &offer, &request);
    if (!missing && create(physical, &request, allocator, &gpu->handle) != VK_SUCCESS) {
        missing = "bufferDeviceAddress and shader stores, which the driver refused to enable";
    }
    if (missing) {
        request = *info;
        /* The layers below have moved the one on, and may have cleared the other. */
        chain->u.pLayerInfo = link->pNext;
        gpu->handle = from_loader;
        VkResult result = create(physical, &request, allocator, &gpu->handle);
        if (result != VK_SUCCESS) {
            return result;
        }
    }
    load_calls(gpu, instance, link->pfnNextGetDeviceProcAddr);
    gpu->description = sl_features_describe(gpu->arena, &offer, &request);
    gpu->description.missing = missing;
    gpu->calibrates = offer.calibrates && !missing;
    gpu->is_cpu = offer.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    gpu->has_statistics_queries =
        sl_features_enabled(gpu->arena, &request, "pipelineStatisticsQuery");
    /* Lavapipe 22 crashes on a query that begins while no graphics pipeline is bound, if something
     * is bound for the graphics stages. 26 is the first that is known not to. */
    gpu->can_query_dispatches = offer.properties.vendorID != VK_VENDOR_ID_MESA ||
                                VK_API_VERSION_MAJOR(offer.properties.driverVersion) >= 26;
    return VK_SUCCESS;
}

static void free_gpu(sl_gpu *gpu) {
    sl_arena_destroy(gpu->arena);
    free(gpu);
}

VkResult sl_gpu_create(const sl_instance *instance, VkPhysicalDevice physical,
                       const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator,
                       VkDevice *device) {
    const VkLayerDeviceCreateInfo *loader = find_loader_info(info->pNext, VK_LOADER_DATA_CALLBACK);
    if (!loader || !find_loader_info(info->pNext, VK_LAYER_LINK_INFO)) {
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    sl_gpu *gpu = sl_allocate(1, sizeof *gpu);
    gpu->arena = sl_arena_create();
    gpu->handle = *device; /* the loader passes its own object down the chain this way */
    VkResult result = create_device(gpu, instance, physical, info, allocator);
    if (result != VK_SUCCESS) {
        free_gpu(gpu);
        return result;
    }
    *device = gpu->handle;
    gpu->physical = physical;
    gpu->query_surface = instance->calls.GetPhysicalDeviceSurfaceCapabilitiesKHR;
    gpu->is_group = is_group(info);
    gpu->set_loader_data = loader->u.pfnSetDeviceLoaderData;
    gpu->unsupported =
        gpu->is_group ? "it runs on a device group" : sl_features_obstacle(gpu->arena, info);
    instance->calls.GetPhysicalDeviceMemoryProperties(physical, &gpu->memory);
    list_families(gpu, info);
    sl_resources_create(gpu);
    describe_timestamps(gpu, &instance->calls, physical);
    sl_map_insert(&gpus, sl_dispatch_key(gpu->handle), gpu);

    sl_lock();
    gpu->description.id = ++sl_layer.last_gpu_id;
    DL_APPEND(sl_layer.gpus, gpu);
    sl_window_open(gpu);
    sl_inventory_touch();
    sl_unlock();
    sl_process_watch_exit();
    return VK_SUCCESS;
}

/* Locked. Afterwards no other thread knows of the device. */
static void withdraw(sl_gpu *gpu) {
    sl_window_close(gpu);
    sl_receipts_finish(gpu);
    while (gpu->pipelines) {
        sl_pipeline_withdraw(gpu->pipelines);
    }
    while (gpu->borrowed) {
        sl_wait(SL_NEVER);
    }
    sl_guards_drop(gpu, NULL);
    sl_hud_clear(gpu);
    sl_gpu_trim(gpu);
    DL_DELETE(sl_layer.gpus, gpu);
    sl_inventory_touch();
    sl_meter_leave(gpu);
    sl_job_leave(gpu);
}

static VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice device,
                                                 const VkAllocationCallbacks *allocator) {
    if (!device) {
        return;
    }
    sl_gpu *gpu = sl_gpu_find(device);
    sl_lock();
    bool busy = gpu->receipts != NULL;
    sl_unlock();
    if (busy) {
        gpu->calls.DeviceWaitIdle(device);
    }
    sl_lock();
    withdraw(gpu);
    sl_unlock();

    sl_recordings_clear(gpu);
    sl_labels_forget(gpu);
    sl_resources_destroy(gpu);
    for (size_t kind = 0; kind < SL_OBJECT_KINDS; kind++) {
        sl_map_clear(&gpu->objects.of_kind[kind], sl_release);
    }
    PFN_vkDestroyDevice destroy = gpu->calls.DestroyDevice;
    sl_map_remove(&gpus, sl_dispatch_key(device));
    free_gpu(gpu);
    destroy(device, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_query_pool(VkDevice device,
                                                        const VkQueryPoolCreateInfo *info,
                                                        const VkAllocationCallbacks *allocator,
                                                        VkQueryPool *pool) {
    sl_gpu *gpu = sl_gpu_find(device);
    sl_lock();
    if (info->queryType == VK_QUERY_TYPE_OCCLUSION && !gpu->has_occlusion_queries) {
        gpu->has_occlusion_queries = true;
        sl_job_reconsider(gpu);
    }
    sl_unlock();
    VkResult result = gpu->calls.CreateQueryPool(device, info, allocator, pool);
    if (result == VK_SUCCESS) {
        sl_query_pool made = {.type = info->queryType};
        sl_resource_add(gpu, SL_RESOURCE_QUERY_POOL, (uint64_t)*pool, &made, sizeof made);
    }
    return result;
}

const sl_hook sl_device_hooks[] = {
    SL_HOOK(DestroyDevice, destroy_device),
    SL_HOOK(CreateQueryPool, create_query_pool),
    {0},
};
