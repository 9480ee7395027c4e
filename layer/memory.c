#include "layer/memory.h"

#include "layer/gpu.h"

#include <string.h>

enum {
    SLAB_SIZE = 1 << 20,
    BLOCK_ALIGNMENT = 128, /* a cache line, so that two shaders' atomics do not contend */
    HEAP_SHARES = 4,       /* a slab takes at most one, and leaves the rest to the app */
};

struct sl_slab {
    sl_shared shared;
    VkBuffer buffer;
    VkDeviceSize size;
    VkDeviceAddress address;
    void *host;
    bool is_device_local;
};

static bool create_buffer(sl_gpu *gpu, sl_heap_kind kind, sl_slab *slab) {
    static const VkBufferUsageFlags usages[] = {
        [SL_HEAP_SHADER] = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                           VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
        [SL_HEAP_READBACK] = VK_BUFFER_USAGE_TRANSFER_DST_BIT,
        [SL_HEAP_UPLOAD] = VK_BUFFER_USAGE_TRANSFER_SRC_BIT};
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = slab->size,
        .usage = usages[kind],
        .sharingMode =
            gpu->families.count > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = (uint32_t)gpu->families.count,
        .pQueueFamilyIndices = gpu->families.items,
    };
    return gpu->calls.CreateBuffer(gpu->handle, &info, NULL, &slab->buffer) == VK_SUCCESS;
}

/* Tries every type with these properties, since device-local memory that can be mapped is often a
 * small heap that the app has filled. */
static VkDeviceMemory allocate_memory(sl_gpu *gpu, sl_heap_kind kind, VkMemoryRequirements needs,
                                      VkMemoryPropertyFlags wanted) {
    const VkMemoryPropertyFlags needs_a_feature = VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD;
    VkMemoryAllocateFlagsInfo addressed = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    for (uint32_t type = 0; type < gpu->memory.memoryTypeCount; type++) {
        VkMemoryPropertyFlags has = gpu->memory.memoryTypes[type].propertyFlags;
        VkMemoryHeap heap = gpu->memory.memoryHeaps[gpu->memory.memoryTypes[type].heapIndex];
        VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                     .pNext = kind == SL_HEAP_SHADER ? &addressed : NULL,
                                     .allocationSize = needs.size,
                                     .memoryTypeIndex = type};
        VkDeviceMemory memory = VK_NULL_HANDLE;
        if ((needs.memoryTypeBits >> type & 1) && (has & (wanted | needs_a_feature)) == wanted &&
            needs.size <= heap.size / HEAP_SHARES &&
            gpu->calls.AllocateMemory(gpu->handle, &info, NULL, &memory) == VK_SUCCESS) {
            return memory;
        }
    }
    return VK_NULL_HANDLE;
}

static VkDeviceMemory allocate_for(sl_gpu *gpu, sl_heap_kind kind, sl_slab *slab) {
    const VkMemoryPropertyFlags mapped =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkMemoryPropertyFlags preferred = kind == SL_HEAP_SHADER ? VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
                                                             : VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    VkMemoryRequirements needs;
    gpu->calls.GetBufferMemoryRequirements(gpu->handle, slab->buffer, &needs);
    VkDeviceMemory memory = allocate_memory(gpu, kind, needs, mapped | preferred);
    slab->is_device_local = memory && kind == SL_HEAP_SHADER;
    return memory ? memory : allocate_memory(gpu, kind, needs, mapped);
}

static VkDeviceAddress buffer_address(const sl_gpu *gpu, VkBuffer buffer) {
    VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                      .buffer = buffer};
    return gpu->description.vulkan_version >= VK_API_VERSION_1_2
               ? gpu->calls.GetBufferDeviceAddress(gpu->handle, &info)
               : gpu->calls.GetBufferDeviceAddressKHR(gpu->handle, &info);
}

static bool fill_slab(sl_gpu *gpu, sl_heap_kind kind, sl_slab *slab) {
    if (!create_buffer(gpu, kind, slab)) {
        return false;
    }
    VkDeviceMemory memory = allocate_for(gpu, kind, slab);
    SL_OWN(slab->shared.arena, gpu, gpu->calls.FreeMemory, memory);
    SL_OWN(slab->shared.arena, gpu, gpu->calls.DestroyBuffer, slab->buffer);
    if (!memory ||
        gpu->calls.BindBufferMemory(gpu->handle, slab->buffer, memory, 0) != VK_SUCCESS ||
        gpu->calls.MapMemory(gpu->handle, memory, 0, VK_WHOLE_SIZE, 0, &slab->host) != VK_SUCCESS) {
        return false;
    }
    slab->address = kind == SL_HEAP_SHADER ? buffer_address(gpu, slab->buffer) : 0;
    return true;
}

bool sl_block_allocate(sl_gpu *gpu, sl_heap_kind kind, size_t size, sl_block *block,
                       sl_error *error) {
    if (gpu->description.missing && kind == SL_HEAP_SHADER) {
        return SL_FAIL(error, SL_ERROR_UNSUPPORTED, "%s lacks %s", gpu->description.name,
                       gpu->description.missing);
    }
    sl_heap *heap = &gpu->heaps[kind];
    if (heap->slab && heap->slab->shared.references == 1) {
        heap->used = 0;
    }
    if (!heap->slab || heap->used + size > heap->slab->size) {
        sl_heap_trim(heap);
        heap->slab = SL_SHARED_NEW(sl_slab);
        heap->slab->size = SL_MAX(size, SLAB_SIZE);
        if (!fill_slab(gpu, kind, heap->slab)) {
            sl_heap_trim(heap);
            return SL_FAIL(error, SL_ERROR_VULKAN, "%s has no memory left for %zu bytes",
                           gpu->description.name, size);
        }
    }
    *block = (sl_block){.slab = sl_retain(heap->slab),
                        .buffer = heap->slab->buffer,
                        .offset = heap->used,
                        .address = heap->slab->address + heap->used,
                        .host = memset((char *)heap->slab->host + heap->used, 0, size),
                        .is_device_local = heap->slab->is_device_local};
    heap->used += (size + BLOCK_ALIGNMENT - 1) / BLOCK_ALIGNMENT * BLOCK_ALIGNMENT;
    return true;
}

void sl_heap_trim(sl_heap *heap) {
    sl_release(heap->slab);
    *heap = (sl_heap){0};
}
