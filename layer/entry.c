/* Where the loader comes in: instances, and finding the hooks by name. */
#include "base/log.h"
#include "layer/capture/resources.h"
#include "layer/process.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static sl_map instances;

static sl_instance *find_instance(const void *dispatchable) {
    return dispatchable ? sl_map_find(&instances, sl_dispatch_key(dispatchable)) : NULL;
}

static VkLayerInstanceCreateInfo *find_link(const void *chain) {
    const VkLayerInstanceCreateInfo *info = NULL;
    while ((info = sl_chain_find(chain, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)) &&
           info->function != VK_LAYER_LINK_INFO) {
        chain = info->pNext;
    }
    return (VkLayerInstanceCreateInfo *)info;
}

static void add_instance(VkInstance handle, uint32_t version, PFN_vkGetInstanceProcAddr next) {
    sl_instance *instance = sl_allocate(1, sizeof *instance);
    *instance = (sl_instance){.handle = handle, .version = version, .next_address = next};
#define LOAD(name) instance->calls.name = (PFN_vk##name)next(handle, "vk" #name);
    SL_INSTANCE_CALLS(LOAD)
#undef LOAD
    sl_map_insert(&instances, sl_dispatch_key(handle), instance);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo *info,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkInstance *instance) {
    VkLayerInstanceCreateInfo *chain = find_link(info->pNext);
    if (!chain) {
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    PFN_vkGetInstanceProcAddr next = chain->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    chain->u.pLayerInfo = chain->u.pLayerInfo->pNext;

    /* Counters need 1.1. The loader itself goes back to 1.0 for a driver that has no more. */
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO};
    if (info->pApplicationInfo) {
        application = *info->pApplicationInfo;
    }
    application.apiVersion = SL_MAX(application.apiVersion, VK_API_VERSION_1_1);
    VkInstanceCreateInfo request = *info;
    request.pApplicationInfo = &application;

    PFN_vkCreateInstance create = (PFN_vkCreateInstance)next(NULL, "vkCreateInstance");
    VkResult result = create(&request, allocator, instance);
    if (result == VK_SUCCESS) {
        add_instance(*instance, application.apiVersion, next);
        sl_process_start();
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle,
                                                   const VkAllocationCallbacks *allocator) {
    sl_instance *instance = handle ? sl_map_remove(&instances, sl_dispatch_key(handle)) : NULL;
    if (instance) {
        instance->calls.DestroyInstance(handle, allocator);
        free(instance);
    }
}

static VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical,
                                                    const VkDeviceCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkDevice *device) {
    return sl_gpu_create(find_instance(physical), physical, info, allocator, device);
}

static PFN_vkVoidFunction find_in(const sl_hook *hooks, const char *name) {
    while (hooks->name && strcmp(hooks->name, name) != 0) {
        hooks++;
    }
    return hooks->function;
}

static PFN_vkVoidFunction find_device_hook(const char *name) {
    static const sl_hook *const tables[] = {
        sl_binding_hooks,  sl_command_hooks,    sl_device_hooks,
        sl_label_hooks,    sl_descriptor_hooks, sl_descriptor_pool_hooks,
        sl_mapping_hooks,  sl_resource_hooks,   sl_object_hooks,
        sl_pipeline_hooks, sl_recording_hooks,  sl_submit_hooks,
        sl_wait_hooks,     sl_hud_hooks,        sl_swapchain_hooks,
    };
    PFN_vkVoidFunction hook = NULL;
    for (size_t i = 0; !hook && i < SL_COUNT(tables); i++) {
        hook = find_in(tables[i], name);
    }
    return hook;
}

/* Some drivers give out the functions of every version that they have, and loaders such as volk ask
 * for them all. The app may call only those of its own version, and those of extensions, whose
 * names end in capitals. */
static bool may_call_unknown(const sl_gpu *gpu, const char *name) {
    char last = name[strlen(name) - 1];
    return (last >= 'A' && last <= 'Z') ||
           gpu->description.vulkan_version > VK_HEADER_VERSION_COMPLETE;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL device_address(VkDevice device, const char *name) {
    if (strcmp(name, "vkGetDeviceProcAddr") == 0) {
        return (PFN_vkVoidFunction)device_address;
    }
    sl_gpu *gpu = sl_gpu_find(device);
    PFN_vkVoidFunction next = gpu ? gpu->calls.GetDeviceProcAddr(device, name) : NULL;
    if (!next) {
        return NULL;
    }
    PFN_vkVoidFunction hook = find_device_hook(name);
    if (!hook && sl_starts_with(name, "vkCmd") && may_call_unknown(gpu, name)) {
        sl_log_debug("%s is newer than the layer, so no command buffer can be replayed", name);
        gpu->has_unknown_commands = true;
        gpu->counts_at_bind = true;
    }
    if (!hook && (sl_starts_with(name, "vkMapMemory") || sl_starts_with(name, "vkUnmapMemory"))) {
        gpu->resources->maps_unseen = true;
    }
    return hook ? hook : next;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL instance_address(VkInstance handle,
                                                                 const char *name) {
    static const sl_hook hooks[] = {
        SL_HOOK(CreateDevice, create_device),           SL_HOOK(CreateInstance, create_instance),
        SL_HOOK(DestroyInstance, destroy_instance),     SL_HOOK(GetDeviceProcAddr, device_address),
        SL_HOOK(GetInstanceProcAddr, instance_address), {0},
    };
    PFN_vkVoidFunction hook = find_in(hooks, name);
    if (hook) {
        return hook;
    }
    const sl_instance *instance = find_instance(handle);
    PFN_vkVoidFunction next = instance ? instance->next_address(handle, name) : NULL;
    hook = next ? find_device_hook(name) : NULL;
    return hook ? hook : next;
}

/* Of two layers with one name, the loader may take an installed one in place of that which a
 * command has pointed it to. So a command also names its library, and any other copy hands over to
 * that. */
static PFN_vkNegotiateLoaderLayerInterfaceVersion find_wanted_copy(void) {
    const char *path = secure_getenv("SHADELINE_LAYER");
    void *library = path && *path ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
    return library ? (PFN_vkNegotiateLoaderLayerInterfaceVersion)dlsym(
                         library, "vkNegotiateLoaderLayerInterfaceVersion")
                   : NULL;
}

__attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct) {
    static _Thread_local bool handing_over; /* perhaps to this very copy */
    PFN_vkNegotiateLoaderLayerInterfaceVersion wanted = handing_over ? NULL : find_wanted_copy();
    if (wanted) {
        handing_over = true;
        VkResult result = wanted(pVersionStruct);
        handing_over = false;
        return result;
    }
    if (pVersionStruct->loaderLayerInterfaceVersion < 2) {
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = instance_address;
    pVersionStruct->pfnGetDeviceProcAddr = device_address;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
