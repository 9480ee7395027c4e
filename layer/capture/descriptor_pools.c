/* Descriptor sets from their allocation to their end. */
#include "layer/capture/descriptors.h"

#include <stdlib.h>
#include <utlist.h>

enum {
    DESCRIPTOR_LIMIT = 1 << 18, /* in a set that is tracked */
};

typedef struct descriptor_pool {
    sl_map *all_sets; /* the device's */
    sl_descriptor_set *sets;
} descriptor_pool;

sl_descriptor_set *sl_descriptor_set_find(const sl_gpu *gpu, VkDescriptorSet handle) {
    return sl_map_find(&gpu->resources->descriptor_sets, (uint64_t)handle);
}

static size_t size_of_set(uint64_t count) {
    return sizeof(sl_descriptor_set) + count * sizeof(sl_stored_descriptor);
}

sl_descriptor_set *sl_descriptor_set_for_pushing(sl_arena *arena, sl_layout *layout) {
    uint64_t count = SL_MIN(sl_layout_count_descriptors(layout, 0), DESCRIPTOR_LIMIT);
    sl_descriptor_set *set = sl_arena_allocate(arena, 1, size_of_set(count));
    set->layout = layout;
    set->count = (uint32_t)count;
    return set;
}

static void add_set(descriptor_pool *pool, VkDescriptorSet handle, sl_layout *layout,
                    uint32_t variable_count) {
    uint64_t count = layout ? sl_layout_count_descriptors(layout, variable_count) : UINT64_MAX;
    if (count <= DESCRIPTOR_LIMIT && !sl_map_find(pool->all_sets, (uint64_t)handle)) {
        sl_descriptor_set *set = sl_allocate(1, size_of_set(count));
        set->handle = (uint64_t)handle;
        set->layout = sl_retain(layout);
        set->pool = pool;
        set->count = (uint32_t)count;
        DL_APPEND(pool->sets, set);
        sl_map_insert(pool->all_sets, set->handle, set);
    }
}

static void discard_set(const descriptor_pool *pool, sl_descriptor_set *set) {
    sl_map_remove(pool->all_sets, set->handle);
    sl_release(set->layout);
    free(set->name);
    free(set);
}

static void free_set(descriptor_pool *pool, sl_descriptor_set *set) {
    DL_DELETE(pool->sets, set);
    discard_set(pool, set);
}

static void empty_pool(descriptor_pool *pool) {
    if (!pool) {
        return;
    }
    sl_descriptor_set *set, *next;
    DL_FOREACH_SAFE (pool->sets, set, next) {
        discard_set(pool, set);
    }
    pool->sets = NULL;
}

static void free_pool(void *pool) {
    empty_pool(pool);
    free(pool);
}

void sl_descriptors_clear(sl_resources *resources) {
    sl_map_clear(&resources->descriptor_pools, free_pool);
    sl_map_clear(&resources->descriptor_sets, free);
}

static descriptor_pool *find_pool(const sl_gpu *gpu, VkDescriptorPool handle) {
    return sl_map_find(&gpu->resources->descriptor_pools, (uint64_t)handle);
}

static VKAPI_ATTR VkResult VKAPI_CALL allocate_sets(VkDevice device,
                                                    const VkDescriptorSetAllocateInfo *info,
                                                    VkDescriptorSet *handles) {
    sl_gpu *gpu = sl_gpu_find(device);
    VkResult result = gpu->calls.AllocateDescriptorSets(device, info, handles);
    descriptor_pool *pool = result == VK_SUCCESS ? find_pool(gpu, info->descriptorPool) : NULL;
    const VkDescriptorSetVariableDescriptorCountAllocateInfo *variable = sl_chain_find(
        info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO);
    for (uint32_t i = 0; pool && i < info->descriptorSetCount; i++) {
        add_set(pool, handles[i],
                SL_FIND(&gpu->objects, SL_OBJECT_SET_LAYOUT, info->pSetLayouts[i]),
                variable && variable->descriptorSetCount ? variable->pDescriptorCounts[i] : 0);
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL free_sets(VkDevice device, VkDescriptorPool handle,
                                                uint32_t count, const VkDescriptorSet *handles) {
    sl_gpu *gpu = sl_gpu_find(device);
    descriptor_pool *pool = find_pool(gpu, handle);
    for (uint32_t i = 0; pool && pool->sets && i < count; i++) {
        sl_descriptor_set *set = sl_descriptor_set_find(gpu, handles[i]);
        if (set && set->pool == pool) {
            free_set(pool, set);
        }
    }
    return gpu->calls.FreeDescriptorSets(device, handle, count, handles);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_pool(VkDevice device,
                                                  const VkDescriptorPoolCreateInfo *info,
                                                  const VkAllocationCallbacks *allocator,
                                                  VkDescriptorPool *handle) {
    sl_gpu *gpu = sl_gpu_find(device);
    VkResult result = gpu->calls.CreateDescriptorPool(device, info, allocator, handle);
    if (result == VK_SUCCESS) {
        descriptor_pool *pool = sl_allocate(1, sizeof *pool);
        pool->all_sets = &gpu->resources->descriptor_sets;
        sl_map_insert(&gpu->resources->descriptor_pools, (uint64_t)*handle, pool);
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL reset_pool(VkDevice device, VkDescriptorPool handle,
                                                 VkDescriptorPoolResetFlags flags) {
    sl_gpu *gpu = sl_gpu_find(device);
    empty_pool(find_pool(gpu, handle));
    return gpu->calls.ResetDescriptorPool(device, handle, flags);
}

static VKAPI_ATTR void VKAPI_CALL destroy_pool(VkDevice device, VkDescriptorPool handle,
                                               const VkAllocationCallbacks *allocator) {
    sl_gpu *gpu = sl_gpu_find(device);
    free_pool(sl_map_remove(&gpu->resources->descriptor_pools, (uint64_t)handle));
    gpu->calls.DestroyDescriptorPool(device, handle, allocator);
}

const sl_hook sl_descriptor_pool_hooks[] = {
    SL_HOOK(CreateDescriptorPool, create_pool),   SL_HOOK(ResetDescriptorPool, reset_pool),
    SL_HOOK(DestroyDescriptorPool, destroy_pool), SL_HOOK(AllocateDescriptorSets, allocate_sets),
    SL_HOOK(FreeDescriptorSets, free_sets),       {0},
};
