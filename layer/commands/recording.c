#include "layer/commands/recording.h"

#include "layer/commands/replay.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

enum {
    ROOM_SIZE = 2048,
};

struct sl_command_pool {
    uint32_t family;
    bool is_protected;
    sl_recording *recordings;
};

sl_map sl_recordings;

static const char unknown_commands[] =
    "commands that are newer than Shadeline's Vulkan headers (see `shadeline doctor`)";

void *sl_recording_add(sl_recording *recording, const sl_command_type *type, size_t size) {
    size = (sizeof(sl_command) + size + alignof(sl_command) - 1) & ~(alignof(sl_command) - 1);
    if (recording->room_size < size) {
        recording->room_size = SL_MAX(size, ROOM_SIZE);
        recording->room = sl_arena_allocate(recording->copier.arena, 1, recording->room_size);
    }
    sl_command *command = (sl_command *)recording->room;
    recording->room += size;
    recording->room_size -= size;
    command->type = type;
    *recording->last_link = command;
    recording->last_link = &command->next;
    return command->arguments;
}

void sl_recording_follow(sl_recording *recording, const sl_schema *schema, void *arguments) {
    sl_copy_members(&recording->copier, schema, arguments);
    recording->refusal = recording->copier.obstacle;
    if (recording->refusal && sl_may_count()) {
        recording->gpu->counts_at_bind = true; /* in time for the rest of this buffer */
    }
}

static void prune_write(VkWriteDescriptorSet *write) {
    VkDescriptorType type = write->descriptorType;
    if (!sl_descriptor_is_image(type)) {
        write->pImageInfo = NULL;
    }
    if (!sl_descriptor_is_buffer(type)) {
        write->pBufferInfo = NULL;
    }
    if (!sl_descriptor_is_texels(type)) {
        write->pTexelBufferView = NULL;
    }
}

static bool prune_command(void *context, VkBaseOutStructure *copy) {
    (void)context;
    if (copy->sType == VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET) {
        prune_write((VkWriteDescriptorSet *)copy);
    }
    return true;
}

static bool prune_begin_info(void *context, VkBaseOutStructure *copy) {
    const VkCommandBufferBeginInfo *begin = context;
    switch (copy->sType) {
    case VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO:
    case VK_STRUCTURE_TYPE_ATTACHMENT_SAMPLE_COUNT_INFO_AMD:
        return (begin->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) &&
               !begin->pInheritanceInfo->renderPass;
    case VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_VIEWPORT_SCISSOR_INFO_NV:
        return ((VkCommandBufferInheritanceViewportScissorInfoNV *)copy)->viewportScissor2D;
    default:
        return true;
    }
}

static void keep_begin_info(sl_recording *recording, const VkCommandBufferBeginInfo *info) {
    VkCommandBufferBeginInfo begin = *info;
    if (recording->level == VK_COMMAND_BUFFER_LEVEL_PRIMARY) {
        begin.pInheritanceInfo = NULL;
    }
    sl_copier *copier = &recording->copier;
    copier->prune = prune_begin_info;
    copier->context = &begin;
    recording->begin = sl_copy(copier, &sl_schema_VkCommandBufferBeginInfo, &begin);
    copier->prune = prune_command;
    copier->context = NULL;
    recording->refusal = copier->obstacle;
}

static void clear(sl_recording *recording) {
    if (recording->copy) {
        sl_lock();
        sl_replay_drop(recording);
        sl_unlock();
    }
    sl_arena *arena = recording->copier.arena;
    sl_arena_reset(arena);
    recording->copier = (sl_copier){.arena = arena, .objects = &recording->gpu->objects};
    recording->refusal = "its not being recorded";
    recording->runs_shaders = false;
    recording->submissions = 0;
    recording->room_size = 0;
    recording->commands = NULL;
    recording->last_link = &recording->commands;
    memset(&recording->bindings, 0, sizeof recording->bindings);
    memset(&recording->secondaries, 0, sizeof recording->secondaries);
}

static VKAPI_ATTR VkResult VKAPI_CALL begin_buffer(VkCommandBuffer handle,
                                                   const VkCommandBufferBeginInfo *info) {
    sl_recording *recording = sl_recording_find(handle);
    VkResult result = recording->calls->BeginCommandBuffer(handle, info);
    clear(recording);
    bool reusable = !(info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    if (recording->gpu->has_unknown_commands) {
        recording->refusal = unknown_commands;
    } else if (recording->is_protected) {
        recording->refusal = "protected memory";
    } else if (reusable || sl_layer.edited || sl_may_count() || sl_layer.timing ||
               sl_layer.metering_passes) {
        keep_begin_info(recording, info);
    } else {
        recording->refusal = "its being recorded ahead, for one submission";
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL end_buffer(VkCommandBuffer handle) {
    sl_recording *recording = sl_recording_find(handle);
    if (recording->gpu->has_unknown_commands) {
        recording->refusal = unknown_commands;
    }
    if (recording->copier.obstacle && recording->runs_shaders) {
        recording->gpu->counts_at_bind = true;
    }
    return recording->calls->EndCommandBuffer(handle);
}

static VKAPI_ATTR VkResult VKAPI_CALL reset_buffer(VkCommandBuffer handle,
                                                   VkCommandBufferResetFlags flags) {
    sl_recording *recording = sl_recording_find(handle);
    VkResult result = recording->calls->ResetCommandBuffer(handle, flags);
    clear(recording);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL allocate_buffers(VkDevice device,
                                                       const VkCommandBufferAllocateInfo *info,
                                                       VkCommandBuffer *handles) {
    sl_gpu *gpu = sl_gpu_find(device);
    VkResult result = gpu->calls.AllocateCommandBuffers(device, info, handles);
    sl_command_pool *pool = sl_map_find(&gpu->command_pools, (uint64_t)info->commandPool);
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; i++) {
        sl_recording *recording = sl_allocate(1, sizeof *recording);
        recording->calls = &gpu->calls;
        recording->copier.arena = sl_arena_create();
        recording->gpu = gpu;
        recording->handle = handles[i];
        recording->level = info->level;
        recording->family = pool->family;
        recording->is_protected = pool->is_protected;
        recording->pool = pool;
        clear(recording);
        DL_APPEND(pool->recordings, recording);
        sl_map_insert(&sl_recordings, (uintptr_t)handles[i], recording);
    }
    return result;
}

/* It leaves the map before the driver can give its handle to another thread. */
static void free_recording(sl_recording *recording) {
    sl_map_remove(&sl_recordings, (uintptr_t)recording->handle);
    DL_DELETE(recording->pool->recordings, recording);
    clear(recording);
    sl_arena_destroy(recording->copier.arena);
    free(recording);
}

static VKAPI_ATTR void VKAPI_CALL free_buffers(VkDevice device, VkCommandPool pool, uint32_t count,
                                               const VkCommandBuffer *handles) {
    for (uint32_t i = 0; i < count; i++) {
        sl_recording *recording = sl_recording_find(handles[i]);
        if (recording) {
            free_recording(recording);
        }
    }
    sl_gpu_find(device)->calls.FreeCommandBuffers(device, pool, count, handles);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_pool(VkDevice device,
                                                  const VkCommandPoolCreateInfo *info,
                                                  const VkAllocationCallbacks *allocator,
                                                  VkCommandPool *handle) {
    sl_gpu *gpu = sl_gpu_find(device);
    VkResult result = gpu->calls.CreateCommandPool(device, info, allocator, handle);
    if (result == VK_SUCCESS) {
        sl_command_pool *pool = sl_allocate(1, sizeof *pool);
        pool->family = info->queueFamilyIndex;
        pool->is_protected = info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT;
        sl_map_insert(&gpu->command_pools, (uint64_t)*handle, pool);
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL reset_pool(VkDevice device, VkCommandPool handle,
                                                 VkCommandPoolResetFlags flags) {
    sl_gpu *gpu = sl_gpu_find(device);
    VkResult result = gpu->calls.ResetCommandPool(device, handle, flags);
    const sl_command_pool *pool = sl_map_find(&gpu->command_pools, (uint64_t)handle);
    for (sl_recording *recording = pool->recordings; recording; recording = recording->next) {
        clear(recording);
    }
    return result;
}

static void free_pool(void *freed) {
    sl_command_pool *pool = freed;
    for (sl_recording *recording = pool->recordings, *next = NULL; recording; recording = next) {
        next = recording->next;
        free_recording(recording);
    }
    free(pool);
}

static VKAPI_ATTR void VKAPI_CALL destroy_pool(VkDevice device, VkCommandPool handle,
                                               const VkAllocationCallbacks *allocator) {
    sl_gpu *gpu = sl_gpu_find(device);
    sl_command_pool *pool = sl_map_remove(&gpu->command_pools, (uint64_t)handle);
    if (pool) {
        free_pool(pool);
    }
    gpu->calls.DestroyCommandPool(device, handle, allocator);
}

void sl_recordings_clear(sl_gpu *gpu) {
    sl_map_clear(&gpu->command_pools, free_pool);
}

const sl_hook sl_recording_hooks[] = {
    SL_HOOK(CreateCommandPool, create_pool),
    SL_HOOK(ResetCommandPool, reset_pool),
    SL_HOOK(DestroyCommandPool, destroy_pool),
    SL_HOOK(AllocateCommandBuffers, allocate_buffers),
    SL_HOOK(FreeCommandBuffers, free_buffers),
    SL_HOOK(BeginCommandBuffer, begin_buffer),
    SL_HOOK(EndCommandBuffer, end_buffer),
    SL_HOOK(ResetCommandBuffer, reset_buffer),
    {0},
};
