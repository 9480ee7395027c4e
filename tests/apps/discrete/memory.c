/* Memory has several types, starts as garbage, and cannot be mapped unless its type says so. The
 * host maps a copy of it. For coherent memory a submission takes the host's writes over, and only a
 * barrier for the host brings the device's back; other memory must be flushed and invalidated.
 * Unmapping the copy takes its addresses away.
 *
 *   no-bar     none of the device's own memory can be mapped
 *   full-bar   the part that can has run out
 *   uncached   memory is either cached or coherent
 *   direct     the host maps coherent memory itself, so that no submission is waited for */
#include "discrete/discrete.h"

#include <sys/mman.h>

enum {
    LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
    VISIBLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT,
    COHERENT = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
    CACHED = VK_MEMORY_PROPERTY_HOST_CACHED_BIT,

    DEVICE_HEAP = 0,
    SYSTEM_HEAP,
    BAR_HEAP,
    BAR_SIZE = 8 << 20,

    GARBAGE = 0xa5,
    PAGE = 4096,
};

typedef struct allocation {
    VkMemoryType type;
    VkDeviceSize size;
    unsigned char *device;
    unsigned char *host;   /* the copy; NULL if there is none */
    unsigned char *window; /* the same pages again, while the copy is mapped */
    unsigned char *agreed; /* each byte as it was when the two were last the same */
    struct allocation *next;
} allocation;

static allocation *allocations;
static VkDeviceSize bar_used;

static void get_memory(VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties *memory) {
    (void)physical;
    *memory = (VkPhysicalDeviceMemoryProperties){
        .memoryTypeCount = 3,
        .memoryTypes = {{LOCAL, DEVICE_HEAP},
                        {VISIBLE | CACHED, SYSTEM_HEAP},
                        {VISIBLE | COHERENT, SYSTEM_HEAP}},
        .memoryHeapCount = 2,
        .memoryHeaps = {{1 << 30, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT},
                        {1 << 30, 0},
                        {BAR_SIZE, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}},
    };
    if (!pretends("uncached")) {
        memory->memoryTypes[memory->memoryTypeCount++] =
            (VkMemoryType){VISIBLE | COHERENT | CACHED, SYSTEM_HEAP};
    }
    if (!pretends("no-bar")) {
        memory->memoryHeapCount++;
        memory->memoryTypes[memory->memoryTypeCount++] =
            (VkMemoryType){LOCAL | VISIBLE | COHERENT, BAR_HEAP};
    }
}

static void get_memory2(VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties2 *memory) {
    get_memory(physical, &memory->memoryProperties);
}

static void allow_every_type(VkMemoryRequirements *needs) {
    VkPhysicalDeviceMemoryProperties memory;
    get_memory(NULL, &memory);
    needs->memoryTypeBits = (1u << memory.memoryTypeCount) - 1;
}

#define MEASURE(Kind)                                                                              \
    static void measure_##Kind(VkDevice device, Vk##Kind object, VkMemoryRequirements *needs) {    \
        NEXT(Get##Kind##MemoryRequirements)(device, object, needs);                                \
        allow_every_type(needs);                                                                   \
    }                                                                                              \
    static void measure_##Kind##2(VkDevice device, const Vk##Kind##MemoryRequirementsInfo2 *info,  \
                                  VkMemoryRequirements2 *needs) {                                  \
        NEXT(Get##Kind##MemoryRequirements2)(device, info, needs);                                 \
        allow_every_type(&needs->memoryRequirements);                                              \
    }
MEASURE(Buffer)
MEASURE(Image)

static unsigned char *garbage(void *bytes, size_t size) {
    return memset(bytes, GARBAGE, size);
}

static VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *info,
                         const VkAllocationCallbacks *allocator, VkDeviceMemory *handle) {
    LOCKED;
    VkPhysicalDeviceMemoryProperties memory;
    get_memory(NULL, &memory);
    const VkMemoryType type = memory.memoryTypes[info->memoryTypeIndex];
    const VkDeviceSize size = info->allocationSize;
    if (size > memory.memoryHeaps[type.heapIndex].size) {
        refuse("an allocation is larger than its heap");
    }
    if (type.heapIndex == BAR_HEAP && (pretends("full-bar") || bar_used + size > BAR_SIZE)) {
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    VkMemoryAllocateInfo request = *info;
    request.memoryTypeIndex = 0;
    void *mapped = NULL;
    if (NEXT(AllocateMemory)(device, &request, allocator, handle) != VK_SUCCESS ||
        NEXT(MapMemory)(device, *handle, 0, VK_WHOLE_SIZE, 0, &mapped) != VK_SUCCESS) {
        refuse("the driver has no memory left");
    }
    allocation *added = RECORD(*handle)->memory = malloc(sizeof *added);
    *added = (allocation){type, size, garbage(mapped, size), .next = allocations};
    allocations = added;
    bar_used += type.heapIndex == BAR_HEAP ? size : 0;
    if ((type.propertyFlags & VISIBLE) &&
        !((type.propertyFlags & COHERENT) && pretends("direct"))) {
        added->host = garbage(
            mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0), size);
        added->agreed = garbage(malloc(size), size);
    }
    return VK_SUCCESS;
}

static void remove_pages(unsigned char **pages, size_t size) {
    if (*pages) {
        munmap(*pages, size);
    }
    *pages = NULL;
}

static void release(VkDevice device, VkDeviceMemory handle,
                    const VkAllocationCallbacks *allocator) {
    LOCKED;
    allocation *freed = RECORD(handle)->memory;
    forget((uint64_t)handle);
    for (allocation **link = &allocations; *link; link = &(*link)->next) {
        if (*link == freed) {
            *link = freed->next;
            bar_used -= freed->type.heapIndex == BAR_HEAP ? freed->size : 0;
            remove_pages(&freed->host, freed->size);
            remove_pages(&freed->window, freed->size);
            free(freed->agreed);
            free(freed);
            break;
        }
    }
    NEXT(FreeMemory)(device, handle, allocator);
}

static VkResult map(VkDevice device, VkDeviceMemory handle, VkDeviceSize offset, VkDeviceSize size,
                    VkMemoryMapFlags flags, void **data) {
    (void)device, (void)size, (void)flags;
    LOCKED;
    allocation *memory = RECORD(handle)->memory;
    if (!(memory->type.propertyFlags & VISIBLE)) {
        refuse("memory is mapped that the host cannot see");
    }
    if (memory->window) {
        refuse("memory is mapped twice");
    }
    memory->window = memory->host ? mremap(memory->host, 0, memory->size, MREMAP_MAYMOVE) : NULL;
    *data = (memory->host ? memory->window : memory->device) + offset;
    return VK_SUCCESS;
}

static void unmap(VkDevice device, VkDeviceMemory handle) {
    (void)device;
    LOCKED;
    allocation *memory = RECORD(handle)->memory;
    remove_pages(&memory->window, memory->size);
}

/* Only bytes that have changed go over, since the other side may be writing those next to them. */
static void carry(const allocation *memory, bool to_host, VkDeviceSize start, VkDeviceSize size) {
    const unsigned char *from = to_host ? memory->device : memory->host;
    unsigned char *to = to_host ? memory->host : memory->device;
    const VkDeviceSize end = size == VK_WHOLE_SIZE ? memory->size : start + size;
    for (VkDeviceSize page = start; memory->host && page < end; page += PAGE) {
        const size_t length = end - page < PAGE ? end - page : PAGE;
        const bool differs = memcmp(from + page, memory->agreed + page, length) != 0;
        for (VkDeviceSize i = page; differs && i < page + length; i++) {
            const unsigned char byte = from[i];
            if (byte != memory->agreed[i]) {
                to[i] = memory->agreed[i] = byte;
            }
        }
    }
}

static void carry_coherent(bool to_host) {
    for (const allocation *memory = allocations; memory; memory = memory->next) {
        if (memory->type.propertyFlags & COHERENT) {
            carry(memory, to_host, 0, VK_WHOLE_SIZE);
        }
    }
}

void take_host_writes(void) {
    carry_coherent(false);
}

void show_device_writes(void) {
    carry_coherent(true);
}

static VkResult carry_ranges(bool to_host, uint32_t count, const VkMappedMemoryRange *ranges) {
    LOCKED;
    for (const VkMappedMemoryRange *range = ranges; range < ranges + count; range++) {
        carry(RECORD(range->memory)->memory, to_host, range->offset, range->size);
    }
    return VK_SUCCESS;
}

static VkResult flush(VkDevice device, uint32_t count, const VkMappedMemoryRange *ranges) {
    (void)device;
    return carry_ranges(false, count, ranges);
}

static VkResult invalidate(VkDevice device, uint32_t count, const VkMappedMemoryRange *ranges) {
    (void)device;
    return carry_ranges(true, count, ranges);
}

void mark_for_host(VkCommandBuffer commands, bool is_for_host) {
    LOCKED;
    RECORD(commands)->is_for_host = is_for_host;
}

static VkResult begin(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info) {
    mark_for_host(commands, false);
    return NEXT(BeginCommandBuffer)(commands, info);
}

static void copy_buffer(VkCommandBuffer commands, VkBuffer from, VkBuffer to, uint32_t count,
                        const VkBufferCopy *regions) {
    mark_for_host(commands, false);
    NEXT(CmdCopyBuffer)(commands, from, to, count, regions);
}

static void barrier(VkCommandBuffer commands, VkPipelineStageFlags before,
                    VkPipelineStageFlags after, VkDependencyFlags flags, uint32_t memory_count,
                    const VkMemoryBarrier *memory, uint32_t buffer_count,
                    const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                    const VkImageMemoryBarrier *images) {
    VkAccessFlags access = 0;
    for (uint32_t i = 0; i < memory_count; i++) {
        access |= memory[i].dstAccessMask;
    }
    for (uint32_t i = 0; i < buffer_count; i++) {
        access |= buffers[i].dstAccessMask;
    }
    if ((after & VK_PIPELINE_STAGE_HOST_BIT) &&
        (access & (VK_ACCESS_HOST_READ_BIT | VK_ACCESS_MEMORY_READ_BIT))) {
        mark_for_host(commands, true);
    }
    const PFN_vkCmdPipelineBarrier next = NEXT(CmdPipelineBarrier);
    next(commands, before, after, flags, memory_count, memory, buffer_count, buffers, image_count,
         images);
}

const hook memory_hooks[] = {
    HOOK(GetPhysicalDeviceMemoryProperties, get_memory),
    HOOK(GetPhysicalDeviceMemoryProperties2, get_memory2),
    HOOK(GetBufferMemoryRequirements, measure_Buffer),
    HOOK(GetBufferMemoryRequirements2, measure_Buffer2),
    HOOK(GetImageMemoryRequirements, measure_Image),
    HOOK(GetImageMemoryRequirements2, measure_Image2),
    HOOK(AllocateMemory, allocate),
    HOOK(FreeMemory, release),
    HOOK(MapMemory, map),
    HOOK(UnmapMemory, unmap),
    HOOK(FlushMappedMemoryRanges, flush),
    HOOK(InvalidateMappedMemoryRanges, invalidate),
    HOOK(BeginCommandBuffer, begin),
    HOOK(CmdCopyBuffer, copy_buffer),
    HOOK(CmdPipelineBarrier, barrier),
    {0},
};
