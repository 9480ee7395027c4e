/* The app's memory: what lies in it, and where it is mapped. */
#include "layer/capture/mappings.h"

#include "protocol/capture.h"

sl_memory *sl_memory_at(const sl_gpu *gpu, sl_placement placement) {
    return SL_RESOURCE(gpu, MEMORY, placement.memory, placement.moment);
}

typedef struct loan {
    const sl_gpu *gpu;
    sl_memory *memory;
} loan;

static void give_back(void *data) {
    const loan *lent = data;
    lent->gpu->calls.UnmapMemory(lent->gpu->handle, (VkDeviceMemory)lent->memory->resource.handle);
    lent->memory->mapped = NULL;
}

static void borrow(sl_arena *arena, const sl_gpu *gpu, sl_memory *memory) {
    void *mapped = NULL;
    if (gpu->calls.MapMemory(gpu->handle, (VkDeviceMemory)memory->resource.handle, 0, VK_WHOLE_SIZE,
                             0, &mapped) == VK_SUCCESS) {
        memory->mapped = mapped;
        memory->mapped_offset = 0;
        memory->mapped_size = memory->size;
        sl_arena_defer(arena, give_back, sl_arena_copy(arena, &(loan){gpu, memory}, sizeof(loan)));
    }
}

/* Memory that is not coherent is never invalidated: that would drop what the app has yet to flush.
 * What the host has written is there regardless. */
const void *sl_buffer_bytes(sl_arena *arena, const sl_gpu *gpu, const sl_buffer *buffer,
                            VkDeviceSize offset, VkDeviceSize size) {
    sl_memory *memory = sl_memory_at(gpu, buffer->placement);
    if (!memory || !(memory->properties & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) ||
        memory->external || memory->in_driver || gpu->resources->maps_unseen || gpu->unsupported) {
        return NULL;
    }
    if (!memory->mapped) {
        borrow(arena, gpu, memory);
    }
    VkDeviceSize start = buffer->placement.offset + offset - memory->mapped_offset;
    return memory->mapped && start <= memory->mapped_size && size <= memory->mapped_size - start
               ? memory->mapped + start
               : NULL;
}

/* Allocating. */

static bool is_external(const void *chain) {
    const VkExportMemoryAllocateInfo *exported =
        sl_chain_find(chain, VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO);
    return (exported && exported->handleTypes) ||
           sl_chain_find(chain, VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR) ||
           sl_chain_find(chain, VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
}

static VKAPI_ATTR VkResult VKAPI_CALL allocate(VkDevice device, const VkMemoryAllocateInfo *info,
                                               const VkAllocationCallbacks *allocator,
                                               VkDeviceMemory *handle) {
    sl_gpu *gpu = sl_gpu_find(device);
    VkResult result = gpu->calls.AllocateMemory(device, info, allocator, handle);
    if (result == VK_SUCCESS) {
        sl_memory memory = {
            .size = info->allocationSize,
            .properties = gpu->memory.memoryTypes[info->memoryTypeIndex].propertyFlags,
            .external = is_external(info->pNext),
        };
        sl_resource_add(gpu, SL_RESOURCE_MEMORY, (uint64_t)*handle, &memory, sizeof memory);
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL free_memory(VkDevice device, VkDeviceMemory handle,
                                              const VkAllocationCallbacks *allocator) {
    sl_gpu *gpu = sl_gpu_find(device);
    sl_resource_remove(gpu, SL_RESOURCE_MEMORY, (uint64_t)handle);
    gpu->calls.FreeMemory(device, handle, allocator);
}

/* Binding. */

static void place(const sl_gpu *gpu, VkBuffer buffer_handle, VkImage image_handle,
                  VkDeviceMemory memory, VkDeviceSize offset) {
    sl_placement placement = {memory, offset, sl_resources_lock(gpu)->moment};
    sl_buffer *buffer = SL_RESOURCE(gpu, BUFFER, buffer_handle, SL_NOW);
    sl_image *image = SL_RESOURCE(gpu, IMAGE, image_handle, SL_NOW);
    if (buffer || image) {
        *(buffer ? &buffer->placement : &image->placement) = placement;
    }
    sl_resources_unlock(gpu);
}

static VKAPI_ATTR VkResult VKAPI_CALL bind_buffer(VkDevice device, VkBuffer buffer,
                                                  VkDeviceMemory memory, VkDeviceSize offset) {
    sl_gpu *gpu = sl_gpu_find(device);
    VkResult result = gpu->calls.BindBufferMemory(device, buffer, memory, offset);
    if (result == VK_SUCCESS) {
        place(gpu, buffer, VK_NULL_HANDLE, memory, offset);
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL bind_image(VkDevice device, VkImage image,
                                                 VkDeviceMemory memory, VkDeviceSize offset) {
    sl_gpu *gpu = sl_gpu_find(device);
    VkResult result = gpu->calls.BindImageMemory(device, image, memory, offset);
    if (result == VK_SUCCESS) {
        place(gpu, VK_NULL_HANDLE, image, memory, offset);
    }
    return result;
}

#define BIND_HOOK(call, type, buffer, image)                                                       \
    static VKAPI_ATTR VkResult VKAPI_CALL hook_##call(VkDevice device, uint32_t count,             \
                                                      const type *infos) {                         \
        sl_gpu *gpu = sl_gpu_find(device);                                                         \
        VkResult result = gpu->calls.call(device, count, infos);                                   \
        for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++) {                             \
            place(gpu, (buffer), (image), infos[i].memory, infos[i].memoryOffset);                 \
        }                                                                                          \
        return result;                                                                             \
    }
BIND_HOOK(BindBufferMemory2, VkBindBufferMemoryInfo, infos[i].buffer, VK_NULL_HANDLE)
BIND_HOOK(BindBufferMemory2KHR, VkBindBufferMemoryInfo, infos[i].buffer, VK_NULL_HANDLE)
BIND_HOOK(BindImageMemory2, VkBindImageMemoryInfo, VK_NULL_HANDLE, infos[i].image)
BIND_HOOK(BindImageMemory2KHR, VkBindImageMemoryInfo, VK_NULL_HANDLE, infos[i].image)

/* Mapping. Between these two the layer neither reads the memory nor maps it. */

static void enter_driver(const sl_gpu *gpu, VkDeviceMemory handle) {
    sl_resources *resources = sl_resources_lock(gpu);
    sl_memory *memory = SL_RESOURCE(gpu, MEMORY, handle, SL_NOW);
    if (memory) {
        memory->in_driver = true;
    }
    if (memory && memory->mapped) {
        sl_resources_log(resources,
                         (sl_host_write){SL_WRITE_UNMAP, (uint64_t)handle, memory->mapped_offset,
                                         memory->mapped_size, false});
    }
    sl_resources_unlock(gpu);
}

static void leave_driver(const sl_gpu *gpu, VkDeviceMemory handle, const void *mapped,
                         VkDeviceSize offset, VkDeviceSize size) {
    sl_resources_lock(gpu);
    sl_memory *memory = SL_RESOURCE(gpu, MEMORY, handle, SL_NOW);
    if (memory) {
        memory->in_driver = false;
        memory->mapped = mapped;
        memory->mapped_offset = offset;
        memory->mapped_size = SL_MIN(size, memory->size - offset);
    }
    sl_resources_unlock(gpu);
}

static VKAPI_ATTR VkResult VKAPI_CALL map(VkDevice device, VkDeviceMemory handle,
                                          VkDeviceSize offset, VkDeviceSize size,
                                          VkMemoryMapFlags flags, void **mapped) {
    sl_gpu *gpu = sl_gpu_find(device);
    enter_driver(gpu, handle);
    VkResult result = gpu->calls.MapMemory(device, handle, offset, size, flags, mapped);
    leave_driver(gpu, handle, result == VK_SUCCESS ? *mapped : NULL, offset, size);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL unmap(VkDevice device, VkDeviceMemory handle) {
    sl_gpu *gpu = sl_gpu_find(device);
    enter_driver(gpu, handle);
    gpu->calls.UnmapMemory(device, handle);
    leave_driver(gpu, handle, NULL, 0, 0);
}

#ifdef VK_KHR_map_memory2
#define MAP_HOOKS(suffix)                                                                          \
    static VKAPI_ATTR VkResult VKAPI_CALL map2##suffix(                                            \
        VkDevice device, const VkMemoryMapInfoKHR *info, void **mapped) {                          \
        sl_gpu *gpu = sl_gpu_find(device);                                                         \
        enter_driver(gpu, info->memory);                                                           \
        VkResult result = gpu->calls.MapMemory2##suffix(device, info, mapped);                     \
        leave_driver(gpu, info->memory, result == VK_SUCCESS ? *mapped : NULL, info->offset,       \
                     info->size);                                                                  \
        return result;                                                                             \
    }                                                                                              \
    static VKAPI_ATTR VkResult VKAPI_CALL unmap2##suffix(VkDevice device,                          \
                                                         const VkMemoryUnmapInfoKHR *info) {       \
        sl_gpu *gpu = sl_gpu_find(device);                                                         \
        enter_driver(gpu, info->memory);                                                           \
        VkResult result = gpu->calls.UnmapMemory2##suffix(device, info);                           \
        if (result == VK_SUCCESS) {                                                                \
            leave_driver(gpu, info->memory, NULL, 0, 0);                                           \
        }                                                                                          \
        return result;                                                                             \
    }
MAP_HOOKS(KHR)
#endif
#ifdef VK_VERSION_1_4
MAP_HOOKS()
#endif

static VKAPI_ATTR VkResult VKAPI_CALL flush(VkDevice device, uint32_t count,
                                            const VkMappedMemoryRange *ranges) {
    sl_gpu *gpu = sl_gpu_find(device);
    for (uint32_t i = 0; gpu->resources->logging && i < count; i++) {
        sl_resources *resources = sl_resources_lock(gpu);
        const sl_memory *memory = SL_RESOURCE(gpu, MEMORY, ranges[i].memory, SL_NOW);
        if (memory) {
            VkDeviceSize rest = memory->mapped_offset + memory->mapped_size - ranges[i].offset;
            sl_resources_log(resources, (sl_host_write){SL_WRITE_FLUSH, (uint64_t)ranges[i].memory,
                                                        ranges[i].offset,
                                                        SL_MIN(ranges[i].size, rest), false});
        }
        sl_resources_unlock(gpu);
    }
    return gpu->calls.FlushMappedMemoryRanges(device, count, ranges);
}

const sl_hook sl_mapping_hooks[] = {
    SL_HOOK(AllocateMemory, allocate),
    SL_HOOK(FreeMemory, free_memory),
    SL_HOOK(BindBufferMemory, bind_buffer),
    SL_HOOK(BindBufferMemory2, hook_BindBufferMemory2),
    SL_HOOK(BindBufferMemory2KHR, hook_BindBufferMemory2KHR),
    SL_HOOK(BindImageMemory, bind_image),
    SL_HOOK(BindImageMemory2, hook_BindImageMemory2),
    SL_HOOK(BindImageMemory2KHR, hook_BindImageMemory2KHR),
    SL_HOOK(MapMemory, map),
    SL_HOOK(UnmapMemory, unmap),
#ifdef VK_KHR_map_memory2
    SL_HOOK(MapMemory2KHR, map2KHR),
    SL_HOOK(UnmapMemory2KHR, unmap2KHR),
#endif
#ifdef VK_VERSION_1_4
    SL_HOOK(MapMemory2, map2),
    SL_HOOK(UnmapMemory2, unmap2),
#endif
    SL_HOOK(FlushMappedMemoryRanges, flush),
    {0},
};
