#include "layer/capture/resources.h"

#include "layer/capture/descriptors.h"
#include "layer/capture/tables.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

enum {
    LOG_LIMIT = 1 << 20, /* against an app that writes and writes, and never submits */
};

void sl_resources_create(sl_gpu *gpu) {
    gpu->resources = sl_allocate(1, sizeof *gpu->resources);
    gpu->resources->log_arena = sl_arena_create();
    gpu->resources->moment = 1;
    pthread_mutex_init(&gpu->resources->lock, NULL);
}

static void free_resource(void *resource) {
    free(((sl_resource *)resource)->name);
    free(resource);
}

void sl_resources_destroy(sl_gpu *gpu) {
    sl_resources *resources = gpu->resources;
    sl_descriptors_clear(resources);
    for (size_t kind = 0; kind < SL_RESOURCE_KINDS; kind++) {
        sl_map_clear(&resources->of_kind[kind], free_resource);
    }
    sl_arena_destroy(resources->log_arena);
    pthread_mutex_destroy(&resources->lock);
    free(resources);
}

sl_resources *sl_resources_lock(const sl_gpu *gpu) {
    pthread_mutex_lock(&gpu->resources->lock);
    return gpu->resources;
}

void sl_resources_unlock(const sl_gpu *gpu) {
    pthread_mutex_unlock(&gpu->resources->lock);
}

void *sl_resource_find(const sl_gpu *gpu, sl_resource_kind kind, uint64_t handle, uint64_t moment) {
    sl_resource *resource = sl_map_find(&gpu->resources->of_kind[kind], handle);
    return resource && resource->birth <= moment ? resource : NULL;
}

void sl_resources_log(sl_resources *resources, sl_host_write write) {
    if (resources->logging && resources->log.count < LOG_LIMIT) {
        SL_PUSH(resources->log_arena, &resources->log, write);
    }
}

void sl_resources_clear_log(sl_resources *resources) {
    sl_arena_reset(resources->log_arena);
    memset(&resources->log, 0, sizeof resources->log);
}

static void add_locked(sl_resources *resources, sl_resource_kind kind, uint64_t handle,
                       sl_resource *added) {
    *added = (sl_resource){
        .handle = handle, .birth = ++resources->moment, .number = ++resources->numbers[kind]};
    DL_APPEND(resources->oldest[kind], added);
    sl_map_insert(&resources->of_kind[kind], handle, added);
}

void sl_resource_add(const sl_gpu *gpu, sl_resource_kind kind, uint64_t handle,
                     const void *resource, size_t size) {
    sl_resource *added = memcpy(sl_reallocate(NULL, 1, size), resource, size);
    add_locked(sl_resources_lock(gpu), kind, handle, added);
    sl_resources_unlock(gpu);
}

static void remove_locked(sl_resources *resources, sl_resource_kind kind, uint64_t handle) {
    sl_resource *removed = sl_map_remove(&resources->of_kind[kind], handle);
    if (removed) {
        DL_DELETE(resources->oldest[kind], removed);
        free_resource(removed);
    }
}

void sl_resource_remove(const sl_gpu *gpu, sl_resource_kind kind, uint64_t handle) {
    remove_locked(sl_resources_lock(gpu), kind, handle);
    sl_resources_unlock(gpu);
}

/* Images. */

static uint64_t estimate_size(const VkImageCreateInfo *info) {
    sl_format_facts format = sl_format_describe(info->format);
    uint64_t texels = 0;
    for (uint32_t level = 0; level < SL_MIN(info->mipLevels, 32); level++) {
        texels += (uint64_t)SL_MAX(info->extent.width >> level, 1) *
                  SL_MAX(info->extent.height >> level, 1) * SL_MAX(info->extent.depth >> level, 1);
    }
    return texels * info->arrayLayers * info->samples * format.block_size / format.block_texels;
}

/* The driver is asked now, since later another thread may be binding the image. It may be asked
 * only about one that is the app's own and in one piece. */
void sl_resources_add_image(const sl_gpu *gpu, const VkImageCreateInfo *info, VkImage handle,
                            VkImageUsageFlags added_usage) {
    const VkExternalMemoryImageCreateInfo *external =
        sl_chain_find(info->pNext, VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO);
    const VkImageSwapchainCreateInfoKHR *presented =
        sl_chain_find(info->pNext, VK_STRUCTURE_TYPE_IMAGE_SWAPCHAIN_CREATE_INFO_KHR);
    sl_image image = {.info = *info,
                      .added_usage = added_usage,
                      .external = (external && external->handleTypes) ||
                                  (presented && presented->swapchain)};
    image.info.pNext = image.info.pQueueFamilyIndices = NULL;
    if (image.external || (info->flags & VK_IMAGE_CREATE_DISJOINT_BIT)) {
        image.size = estimate_size(info);
    } else {
        VkMemoryRequirements needs;
        gpu->calls.GetImageMemoryRequirements(gpu->handle, handle, &needs);
        image.size = needs.size;
    }
    sl_resource_add(gpu, SL_RESOURCE_IMAGE, (uint64_t)handle, &image, sizeof image);
}

/* Swapchains. */

void sl_resources_add_swapchain(const sl_gpu *gpu, const VkSwapchainCreateInfoKHR *info,
                                VkSwapchainKHR handle, VkImageUsageFlags added_usage) {
    sl_image pattern = {
        .info = {.format = info->imageFormat,
                 .extent = {info->imageExtent.width, info->imageExtent.height, 1},
                 .mipLevels = 1,
                 .arrayLayers = info->imageArrayLayers,
                 .samples = VK_SAMPLE_COUNT_1_BIT,
                 .usage = info->imageUsage},
        .added_usage = added_usage,
        .swapchain = handle,
    };
    pattern.size = estimate_size(&pattern.info);
    sl_resource_add(gpu, SL_RESOURCE_SWAPCHAIN, (uint64_t)handle, &pattern, sizeof pattern);
}

static VKAPI_ATTR VkResult VKAPI_CALL get_images(VkDevice device, VkSwapchainKHR swapchain,
                                                 uint32_t *count, VkImage *handles) {
    sl_gpu *gpu = sl_gpu_find(device);
    VkResult result = gpu->calls.GetSwapchainImagesKHR(device, swapchain, count, handles);
    sl_resources *resources = sl_resources_lock(gpu);
    const sl_image *pattern = SL_RESOURCE(gpu, SWAPCHAIN, swapchain, SL_NOW);
    for (uint32_t i = 0; result >= VK_SUCCESS && pattern && handles && i < *count; i++) {
        if (!SL_RESOURCE(gpu, IMAGE, handles[i], SL_NOW)) {
            sl_image *image = sl_allocate(1, sizeof *image);
            *image = *pattern;
            image->index = i;
            add_locked(resources, SL_RESOURCE_IMAGE, (uint64_t)handles[i], &image->resource);
        }
    }
    sl_resources_unlock(gpu);
    return result;
}

void sl_resources_remove_swapchain(const sl_gpu *gpu, VkSwapchainKHR handle) {
    sl_resources *resources = sl_resources_lock(gpu);
    sl_resource *image = handle ? resources->oldest[SL_RESOURCE_IMAGE] : NULL;
    while (image) {
        sl_resource *next = image->next;
        if (((const sl_image *)image)->swapchain == handle) {
            remove_locked(resources, SL_RESOURCE_IMAGE, image->handle);
        }
        image = next;
    }
    remove_locked(resources, SL_RESOURCE_SWAPCHAIN, (uint64_t)handle);
    sl_resources_unlock(gpu);
}

/* All the others. */

static void track_buffer(const sl_gpu *gpu, const VkBufferCreateInfo *info, uint64_t handle) {
    sl_buffer buffer = {.size = info->size,
                        .usage = info->usage,
                        .sparse = info->flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT};
#ifdef VK_KHR_maintenance5
    const VkBufferUsageFlags2CreateInfoKHR *wide =
        sl_chain_find(info->pNext, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR);
    buffer.usage = wide ? (VkBufferUsageFlags)wide->usage : buffer.usage;
#endif
    sl_resource_add(gpu, SL_RESOURCE_BUFFER, handle, &buffer, sizeof buffer);
}

static void track_buffer_view(const sl_gpu *gpu, const VkBufferViewCreateInfo *info,
                              uint64_t handle) {
    sl_buffer_view view = {.range = {info->buffer, info->offset, info->range}};
    sl_resource_add(gpu, SL_RESOURCE_BUFFER_VIEW, handle, &view, sizeof view);
}

static void track_framebuffer(const sl_gpu *gpu, const VkFramebufferCreateInfo *info,
                              uint64_t handle) {
    uint32_t count = info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT ? 0 : info->attachmentCount;
    sl_framebuffer *added = sl_allocate(1, sizeof *added + count * sizeof(VkImageView));
    added->layers = info->layers;
    added->count = count;
    for (uint32_t i = 0; i < count; i++) {
        added->views[i] = info->pAttachments[i];
    }
    add_locked(sl_resources_lock(gpu), SL_RESOURCE_FRAMEBUFFER, handle, &added->resource);
    sl_resources_unlock(gpu);
}

/* clang-format off */
#define CREATE_HOOK(name, kind, track)                                                             \
    static VKAPI_ATTR VkResult VKAPI_CALL create_##name(                                           \
        VkDevice device, const Vk##name##CreateInfo *info, const VkAllocationCallbacks *allocator, \
        Vk##name *handle) {                                                                        \
        sl_gpu *gpu = sl_gpu_find(device);                                                         \
        VkResult result = gpu->calls.Create##name(device, info, allocator, handle);                \
        if (result == VK_SUCCESS) {                                                                \
            track(gpu, info, (uint64_t)*handle);                                                   \
        }                                                                                          \
        return result;                                                                             \
    }                                                                                              \
    DESTROY_HOOK(name, kind)

#define DESTROY_HOOK(name, kind)                                                                   \
    static VKAPI_ATTR void VKAPI_CALL destroy_##name(VkDevice device, Vk##name handle,             \
                                                     const VkAllocationCallbacks *allocator) {     \
        sl_gpu *gpu = sl_gpu_find(device);                                                         \
        sl_resource_remove(gpu, kind, (uint64_t)handle);                                           \
        gpu->calls.Destroy##name(device, handle, allocator);                                       \
    }

#define LIST_HOOKS(name, kind, track)                                                              \
    SL_HOOK(Create##name, create_##name), SL_HOOK(Destroy##name, destroy_##name),

#define TRACKED(X)                                                                                 \
    X(Buffer,      SL_RESOURCE_BUFFER,      track_buffer)                                          \
    X(BufferView,  SL_RESOURCE_BUFFER_VIEW, track_buffer_view)                                     \
    X(Framebuffer, SL_RESOURCE_FRAMEBUFFER, track_framebuffer)

TRACKED(CREATE_HOOK)
DESTROY_HOOK(Image, SL_RESOURCE_IMAGE)
DESTROY_HOOK(ImageView, SL_RESOURCE_IMAGE_VIEW)
DESTROY_HOOK(QueryPool, SL_RESOURCE_QUERY_POOL)

const sl_hook sl_resource_hooks[] = {
    SL_HOOK(DestroyImage, destroy_Image),
    SL_HOOK(DestroyImageView, destroy_ImageView),
    SL_HOOK(DestroyQueryPool, destroy_QueryPool),
    SL_HOOK(GetSwapchainImagesKHR, get_images),
    TRACKED(LIST_HOOKS)
    {0},
};
/* clang-format on */
