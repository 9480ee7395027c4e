/* The capture's accesses, and the commands that copy, clear and discard images. */
#include "layer/capture/walk.h"

#include "layer/capture/tables.h"
#include "layer/support/hash.h"

void sl_walk_access(sl_walk *walk, sl_captured_access access) {
    const sl_capture *capture = walk->capture;
    sl_command_role role = walk->command ? walk->command->type->role : SL_COMMAND_OTHER;
    bool by_draw =
        role == SL_COMMAND_DRAW || role == SL_COMMAND_DISPATCH || role == SL_COMMAND_TRACE;
    access.passes_before = (uint32_t)capture->passes.count;
    access.pass = by_draw || walk->rendering ? access.passes_before - 1 : SL_NO_ROW;
    access.draw = SL_NO_ROW;
    uint32_t known = walk->draft->accesses.count;
    if (access.pass == SL_NO_ROW ||
        sl_number(&walk->draft->accesses, sl_hash(0, &access, sizeof access)) == known) {
        access.draw = by_draw ? (uint32_t)capture->draws.count - 1 : SL_NO_ROW;
        SL_ADD_ROW(walk, accesses, access);
    }
}

/* The layers of a view of a 3D image are its slices. */
static sl_image_part part_of(sl_walk *walk, const sl_image *image, VkImageSubresourceRange range) {
    if (!image) {
        return (sl_image_part){.target.image = SL_NO_ROW};
    }
    const VkImageCreateInfo *info = &image->info;
    VkImageAspectFlags aspects = sl_format_describe(info->format).aspects;
    uint32_t level = SL_MIN(range.baseMipLevel, info->mipLevels - 1);
    uint32_t layer = SL_MIN(range.baseArrayLayer, info->arrayLayers - 1);
    return (sl_image_part){
        image,
        {.image = sl_footage_image(walk->footage, walk->gpu, image),
         .aspects = range.aspectMask & aspects ? range.aspectMask & aspects : aspects,
         .level = level,
         .levels = SL_MIN(range.levelCount, info->mipLevels - level),
         .layer = layer,
         .layers = SL_MIN(range.layerCount, info->arrayLayers - layer)}};
}

sl_image_part sl_walk_view(sl_walk *walk, VkImageView handle, uint64_t moment) {
    const sl_image_view *view = SL_RESOURCE(walk->gpu, IMAGE_VIEW, handle, moment);
    return view ? part_of(walk, SL_RESOURCE(walk->gpu, IMAGE, view->image, view->resource.birth),
                          view->range)
                : (sl_image_part){.target.image = SL_NO_ROW};
}

void sl_walk_access_image(sl_walk *walk, sl_image_part part, sl_access_kind kind, uint32_t flags) {
    sl_history *history = walk->draft->history;
    if (!part.image) {
        return;
    }
    if (flags & SL_ACCESS_READS) {
        sl_history_note(history, part.image, part.target, SL_IMAGE_READ);
    }
    if (kind == SL_ACCESS_DISCARD || (flags & SL_ACCESS_WRITES)) {
        sl_history_note(history, part.image, part.target,
                        kind == SL_ACCESS_DISCARD ? SL_IMAGE_EMPTIED
                        : flags & SL_ACCESS_WHOLE ? SL_IMAGE_REPLACED
                                                  : SL_IMAGE_WRITTEN);
    }
    sl_walk_access(walk,
                   (sl_captured_access){
                       .kind = kind, .flags = flags, .buffer = SL_NO_ROW, .target = part.target});
}

static void access_range(sl_walk *walk, VkImage handle, VkImageSubresourceRange range,
                         sl_access_kind kind, uint32_t flags) {
    sl_walk_access_image(walk, part_of(walk, SL_RESOURCE(walk->gpu, IMAGE, handle, SL_NOW), range),
                         kind, flags);
}

void sl_walk_present(sl_walk *walk, const VkPresentInfoKHR *info) {
    static const VkImageSubresourceRange all = {.levelCount = 1, .layerCount = UINT32_MAX};
    for (uint32_t i = 0; i < info->swapchainCount; i++) {
        for (const sl_resource *each = walk->gpu->resources->oldest[SL_RESOURCE_IMAGE]; each;
             each = each->next) {
            const sl_image *image = (const sl_image *)each;
            if (image->swapchain == info->pSwapchains[i] &&
                image->index == info->pImageIndices[i]) {
                sl_walk_access_image(walk, part_of(walk, image, all), SL_ACCESS_PRESENT,
                                     SL_ACCESS_READS);
            }
        }
    }
}

/* Copies. */

static VkImageSubresourceRange range_of(VkImageSubresourceLayers layers) {
    return (VkImageSubresourceRange){layers.aspectMask, layers.mipLevel, 1, layers.baseArrayLayer,
                                     layers.layerCount};
}

static void read_from(sl_walk *walk, sl_access_kind kind, VkImage handle,
                      VkImageSubresourceLayers layers) {
    access_range(walk, handle, range_of(layers), kind, SL_ACCESS_READS);
}

static void write_to(sl_walk *walk, sl_access_kind kind, VkImage handle,
                     VkImageSubresourceLayers layers, VkExtent3D extent) {
    const sl_image *image = SL_RESOURCE(walk->gpu, IMAGE, handle, SL_NOW);
    uint32_t level = SL_MIN(layers.mipLevel, 31);
    bool is_plane = layers.aspectMask > VK_IMAGE_ASPECT_METADATA_BIT;
    bool whole = image && !is_plane && extent.width >= image->info.extent.width >> level &&
                 extent.height >= image->info.extent.height >> level &&
                 extent.depth >= image->info.extent.depth >> level;
    access_range(walk, handle, range_of(layers), kind,
                 SL_ACCESS_WRITES | (whole ? SL_ACCESS_WHOLE : 0));
}

static uint32_t distance(int32_t a, int32_t b) {
    return a < b ? (uint32_t)b - (uint32_t)a : (uint32_t)a - (uint32_t)b;
}

static VkExtent3D between(const VkOffset3D corners[2]) {
    return (VkExtent3D){distance(corners[0].x, corners[1].x), distance(corners[0].y, corners[1].y),
                        distance(corners[0].z, corners[1].z)};
}

/* The two generations of these commands agree in the names of what is read here. */
#define EACH_REGION(from)                                                                          \
    for (__typeof__(*(from)->pRegions) *region = (from)->pRegions;                                 \
         region && region < (from)->pRegions + (from)->regionCount; region++)

#define COPY_IMAGE(from, kind, extent)                                                             \
    EACH_REGION(from) {                                                                            \
        read_from(walk, (kind), (from)->srcImage, region->srcSubresource);                         \
        write_to(walk, (kind), (from)->dstImage, region->dstSubresource, (extent));                \
    }

#define UPLOAD(from)                                                                               \
    EACH_REGION(from) {                                                                            \
        write_to(walk, SL_ACCESS_COPY, (from)->dstImage, region->imageSubresource,                 \
                 region->imageExtent);                                                             \
    }                                                                                              \
    sl_walk_access_buffer(walk, SL_RESOURCE(walk->gpu, BUFFER, (from)->srcBuffer, SL_NOW),         \
                          SL_ACCESS_COPY, SL_ACCESS_READS)

#define DOWNLOAD(from)                                                                             \
    EACH_REGION(from) {                                                                            \
        read_from(walk, SL_ACCESS_COPY, (from)->srcImage, region->imageSubresource);               \
        sl_walk_overwrite(walk, (from)->dstBuffer, region->bufferOffset, VK_WHOLE_SIZE);           \
    }

static void clear(sl_walk *walk, VkImage handle, uint32_t count,
                  const VkImageSubresourceRange *ranges) {
    for (uint32_t i = 0; i < count; i++) {
        access_range(walk, handle, ranges[i], SL_ACCESS_CLEAR, SL_ACCESS_WRITES | SL_ACCESS_WHOLE);
    }
}

/* Barriers. */

static bool is_outside(uint32_t family) {
    return family == VK_QUEUE_FAMILY_EXTERNAL || family == VK_QUEUE_FAMILY_FOREIGN_EXT;
}

#define BARRIERS(from)                                                                             \
    for (uint32_t i = 0; i < (from)->imageMemoryBarrierCount; i++) {                               \
        __typeof__((from)->pImageMemoryBarriers) barrier = &(from)->pImageMemoryBarriers[i];       \
        if (barrier->oldLayout == VK_IMAGE_LAYOUT_UNDEFINED &&                                     \
            barrier->newLayout != VK_IMAGE_LAYOUT_UNDEFINED) {                                     \
            access_range(walk, barrier->image, barrier->subresourceRange, SL_ACCESS_DISCARD,       \
                         SL_ACCESS_WHOLE);                                                         \
        } else if (is_outside(barrier->dstQueueFamilyIndex)) {                                     \
            access_range(walk, barrier->image, barrier->subresourceRange, SL_ACCESS_RELEASE,       \
                         SL_ACCESS_READS);                                                         \
        }                                                                                          \
    }

static void depend(sl_walk *walk, uint32_t count, const VkDependencyInfo *infos) {
    for (const VkDependencyInfo *info = infos; info < infos + count; info++) {
        BARRIERS(info)
    }
}

static bool follow_copies(sl_walk *walk) {
    switch (walk->command->type->id) {
        SL_ON(CmdCopyImage, COPY_IMAGE(it, SL_ACCESS_COPY, region->extent));
        SL_ON(CmdCopyImage2, COPY_IMAGE(it->pCopyImageInfo, SL_ACCESS_COPY, region->extent));
        SL_ON(CmdBlitImage, COPY_IMAGE(it, SL_ACCESS_BLIT, between(region->dstOffsets)));
        SL_ON(CmdBlitImage2,
              COPY_IMAGE(it->pBlitImageInfo, SL_ACCESS_BLIT, between(region->dstOffsets)));
        SL_ON(CmdResolveImage, COPY_IMAGE(it, SL_ACCESS_RESOLVE, region->extent));
        SL_ON(CmdResolveImage2,
              COPY_IMAGE(it->pResolveImageInfo, SL_ACCESS_RESOLVE, region->extent));
        SL_ON(CmdCopyBufferToImage, UPLOAD(it));
        SL_ON(CmdCopyBufferToImage2, UPLOAD(it->pCopyBufferToImageInfo));
        SL_ON(CmdCopyImageToBuffer, DOWNLOAD(it));
        SL_ON(CmdCopyImageToBuffer2, DOWNLOAD(it->pCopyImageToBufferInfo));
    default:
        return false;
    }
}

bool sl_walk_images(sl_walk *walk) {
    switch (walk->command->type->id) {
        SL_ON(CmdClearColorImage, clear(walk, it->image, it->rangeCount, it->pRanges));
        SL_ON(CmdClearDepthStencilImage, clear(walk, it->image, it->rangeCount, it->pRanges));
        SL_ON(CmdPipelineBarrier, BARRIERS(it));
        SL_ON(CmdPipelineBarrier2, depend(walk, 1, it->pDependencyInfo));
        SL_ON(CmdWaitEvents, BARRIERS(it));
        SL_ON(CmdWaitEvents2, depend(walk, it->eventCount, it->pDependencyInfos));
    default:
        return follow_copies(walk);
    }
}
