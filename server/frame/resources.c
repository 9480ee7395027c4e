/* Buffers and images, by size. */
#include "server/frame/analysis.h"

#include <vulkan/vulkan_core.h>

typedef struct ranked {
    sl_frame_resource resource;
    size_t order;
    uint32_t *place;
} ranked;

const char *sl_image_name(const sl_analysis *analysis, uint32_t image) {
    return image == SL_NO_ROW
               ? "an unknown image"
               : analysis->frame->resources.items[analysis->image_places[image]].name;
}

const char *sl_buffer_name(const sl_analysis *analysis, uint32_t buffer) {
    return analysis->frame->resources.items[analysis->buffer_places[buffer]].name;
}

static const char *memory_remark(sl_memory_kind memory) {
    switch (memory) {
    case SL_MEMORY_HOST:
        return "; in host memory";
    case SL_MEMORY_SHARED:
        return "; host-visible";
    case SL_MEMORY_LAZY:
        return "; lazily allocated";
    case SL_MEMORY_SPARSE:
        return "; sparse";
    default:
        return "";
    }
}

static const char *usage_text(sl_analysis *analysis, uint32_t usage) {
    static const struct {
        uint32_t bits;
        const char *name;
    } usages[] = {
        {VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, "vertex"},
        {VK_BUFFER_USAGE_INDEX_BUFFER_BIT, "index"},
        {VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, "uniform"},
        {VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, "storage"},
        {VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT,
         "texel"},
        {VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT, "indirect"},
        {VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, "addressed"},
        {VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT, "transfer"},
    };
    sl_strings names = {0};
    for (size_t i = 0; i < SL_COUNT(usages); i++) {
        if (usage & usages[i].bits) {
            SL_PUSH(analysis->scratch, &names, usages[i].name);
        }
    }
    return names.count ? sl_strings_join(analysis->scratch, names, ", ") : "other uses";
}

static sl_frame_resource of_buffer(sl_analysis *analysis, const sl_captured_buffer *buffer) {
    sl_arena *arena = analysis->arena;
    return (sl_frame_resource){
        .name = buffer->name ? buffer->name : sl_format(arena, "buffer %u", buffer->number),
        .kind = SL_FRAME_RESOURCE_BUFFER,
        .bytes = buffer->size,
        .description = sl_format(arena, "%s%s", usage_text(analysis, buffer->usage),
                                 memory_remark(buffer->memory)),
        .used = buffer->used,
    };
}

static void add_if_several(sl_text *text, uint32_t count, const char *things) {
    if (count > 1) {
        sl_text_format(text, ", %u %s", count, things);
    }
}

static sl_frame_resource of_image(sl_arena *arena, const sl_captured_image *image) {
    sl_text text = {.arena = arena};
    sl_text_format(&text, "%ux%u", image->width, image->height);
    if (image->depth > 1) {
        sl_text_format(&text, "x%u", image->depth);
    }
    sl_text_format(&text, " %s", image->format ? image->format : "of an unknown format");
    add_if_several(&text, image->levels, "levels");
    add_if_several(&text, image->layers, "layers");
    add_if_several(&text, image->samples, "samples");
    sl_text_append(&text, image->memory == SL_MEMORY_SHARED ? "" : memory_remark(image->memory));
    const char *noun = image->swapchain ? "swapchain image" : "image";
    return (sl_frame_resource){
        .name = image->name ? image->name : sl_format(arena, "%s %u", noun, image->number),
        .kind = SL_FRAME_RESOURCE_IMAGE,
        .bytes = image->size,
        .description = sl_text_string(&text),
        .used = image->used,
    };
}

static int compare_sizes(const void *a, const void *b) {
    const ranked *first = a;
    const ranked *second = b;
    if (first->resource.bytes != second->resource.bytes) {
        return first->resource.bytes < second->resource.bytes ? 1 : -1;
    }
    return (first->order > second->order) - (first->order < second->order);
}

void sl_analysis_list_resources(sl_analysis *analysis) {
    const sl_capture *capture = analysis->capture;
    analysis->image_places = sl_analysis_no_rows(analysis, capture->images.count);
    analysis->buffer_places = sl_analysis_no_rows(analysis, capture->buffers.count);
    SL_ARRAY(ranked) all = {0};
    for (size_t i = 0; i < capture->images.count; i++) {
        SL_PUSH(analysis->scratch, &all,
                (ranked){of_image(analysis->arena, &capture->images.items[i]), all.count,
                         &analysis->image_places[i]});
    }
    for (size_t i = 0; i < capture->buffers.count; i++) {
        SL_PUSH(analysis->scratch, &all,
                (ranked){of_buffer(analysis, &capture->buffers.items[i]), all.count,
                         &analysis->buffer_places[i]});
    }
    SL_SORT(all, compare_sizes);
    SL_EACH (item, all) {
        *item->place = (uint32_t)(item - all.items);
        SL_PUSH(analysis->arena, &analysis->frame->resources, item->resource);
    }
}
