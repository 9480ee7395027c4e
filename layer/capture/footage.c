#include "layer/capture/footage.h"

#include "layer/capture/mappings.h"
#include "layer/capture/tables.h"
#include "layer/support/notes.h"

enum {
    NOTE_LIMIT = 16,
    DRAW_LIMIT = 250000,
    RESOURCE_LIMIT = 100000, /* of each kind, beyond which the unused are left out */
    ROW_BYTES_LIMIT = 128 << 20,

    /* Video coding and host copies, some of which are newer than the oldest supported headers. */
    USAGES_UNSEEN = 0x0040FC00,
};

sl_footage *sl_footage_create(const sl_gpu *gpu, sl_history *history) {
    sl_footage *footage = SL_SHARED_NEW(sl_footage);
    footage->capture = (sl_capture){
        .device = sl_string_copy(footage->shared.arena, gpu->description.name),
        .device_id = gpu->description.id,
        .frame = gpu->frames,
        .watched = history->frame - history->first_whole_frame + 1,
    };
    sl_arena *arena = sl_arena_create();
    sl_numbering fresh = {.arena = arena};
    footage->draft = SL_NEW(arena, sl_draft);
    *footage->draft = (sl_draft){.arena = arena,
                                 .history = history,
                                 .buffers = fresh,
                                 .images = fresh,
                                 .shaders = fresh,
                                 .pipelines = fresh,
                                 .texts = fresh,
                                 .slots = fresh,
                                 .values = fresh,
                                 .accesses = fresh,
                                 .sets = fresh,
                                 .queues = fresh};
    return footage;
}

void sl_footage_end(sl_footage *footage) {
    sl_arena_destroy(footage->draft->arena);
    footage->draft = NULL;
}

void sl_footage_note(sl_footage *footage, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    sl_notes_add(footage->shared.arena, &footage->capture.notes, NOTE_LIMIT, format, arguments);
    va_end(arguments);
}

#define BYTES(table) ((table).count * sizeof *(table).items)

bool sl_footage_is_full(sl_footage *footage) {
    sl_capture *capture = &footage->capture;
    size_t bytes = BYTES(capture->draws) + BYTES(capture->bindings) + BYTES(capture->values) +
                   BYTES(capture->changes) + BYTES(capture->writes) + BYTES(capture->accesses) +
                   8 * BYTES(capture->passes); /* which travel as JSON */
    if (capture->draws.count < DRAW_LIMIT && bytes < ROW_BYTES_LIMIT) {
        return false;
    }
    capture->has_gaps = true;
    sl_footage_note(footage, "the frame is too large: all after its first %zu draws is left out",
                    capture->draws.count);
    return true;
}

uint32_t sl_footage_text(sl_footage *footage, const char *text) {
    sl_arena *arena = footage->shared.arena;
    uint32_t row = text ? sl_number(&footage->draft->texts, sl_key_of_text(text)) : SL_NO_ROW;
    if (row == footage->capture.texts.count) {
        SL_PUSH(arena, &footage->capture.texts, sl_string_copy(arena, text));
    }
    return row;
}

/* Resources. */

static sl_memory_kind kind_of(const sl_memory *memory, bool sparse) {
    if (!memory) {
        return sparse ? SL_MEMORY_SPARSE : SL_MEMORY_UNKNOWN;
    }
    if (memory->properties & VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT) {
        return SL_MEMORY_LAZY;
    }
    if (!(memory->properties & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)) {
        return SL_MEMORY_HOST;
    }
    return memory->properties & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT ? SL_MEMORY_SHARED
                                                                    : SL_MEMORY_DEVICE;
}

static uint32_t add_buffer(sl_footage *footage, const sl_gpu *gpu, const sl_buffer *buffer) {
    sl_arena *arena = footage->shared.arena;
    uint32_t row = sl_number(&footage->draft->buffers, buffer->resource.birth);
    if (row == footage->capture.buffers.count) {
        SL_PUSH(arena, &footage->capture.buffers,
                {.name = sl_string_copy(arena, buffer->resource.name),
                 .number = buffer->resource.number,
                 .size = buffer->size,
                 .usage = buffer->usage,
                 .memory = kind_of(sl_memory_at(gpu, buffer->placement), buffer->sparse)});
    }
    return row;
}

static bool is_exposed(const sl_image *image, const sl_memory *memory) {
    bool host_reads = memory && image->info.tiling != VK_IMAGE_TILING_OPTIMAL &&
                      (memory->properties & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT);
    return host_reads || image->external || (memory && memory->external) ||
           (image->info.usage & USAGES_UNSEEN) ||
           (image->info.flags & VK_IMAGE_CREATE_SPARSE_ALIASED_BIT);
}

static uint32_t add_image(sl_footage *footage, const sl_gpu *gpu, const sl_image *image) {
    sl_arena *arena = footage->shared.arena;
    sl_draft *draft = footage->draft;
    uint32_t row = sl_number(&draft->images, image->resource.birth);
    if (row < footage->capture.images.count) {
        return row;
    }
    const VkImageCreateInfo *info = &image->info;
    const sl_memory *memory = sl_memory_at(gpu, image->placement);
    sl_format_facts format = sl_format_describe(info->format);
    SL_PUSH(draft->arena, &draft->image_histories, sl_history_of_image(draft->history, image));
    SL_PUSH(arena, &footage->capture.images,
            {.name = sl_string_copy(arena, image->resource.name),
             .number = image->resource.number,
             .size = image->size,
             .format = format.name,
             .texel_size = format.block_texels == 1 ? format.block_size : 0,
             .width = info->extent.width,
             .height = info->extent.height,
             .depth = info->extent.depth,
             .levels = info->mipLevels,
             .layers = info->arrayLayers,
             .samples = info->samples,
             .usage = info->usage,
             .memory = kind_of(memory, info->flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT),
             .swapchain = image->swapchain != VK_NULL_HANDLE,
             .exposed = is_exposed(image, memory),
             .filled = sl_history_is_filled(draft->history, image)});
    return row;
}

uint32_t sl_footage_buffer(sl_footage *footage, const sl_gpu *gpu, const sl_buffer *buffer) {
    uint32_t row = buffer ? add_buffer(footage, gpu, buffer) : SL_NO_ROW;
    if (buffer) {
        footage->capture.buffers.items[row].used = true;
    }
    return row;
}

uint32_t sl_footage_image(sl_footage *footage, const sl_gpu *gpu, const sl_image *image) {
    uint32_t row = image ? add_image(footage, gpu, image) : SL_NO_ROW;
    if (image) {
        footage->capture.images.items[row].used = true;
    }
    return row;
}

/* The stretch of memory that a resource has. */
typedef struct lot {
    uint64_t memory;
    VkDeviceSize start, end;
    uint32_t image;
} lot;
typedef SL_ARRAY(lot) lots;

static void add_lot(sl_arena *arena, lots *all, const sl_memory *memory, lot added) {
    if (memory) {
        added.memory = memory->resource.birth;
        SL_PUSH(arena, all, added);
    }
}

static int compare_lots(const void *a, const void *b) {
    const lot *first = a;
    const lot *second = b;
    if (first->memory != second->memory) {
        return first->memory < second->memory ? -1 : 1;
    }
    return (first->start > second->start) - (first->start < second->start);
}

static void expose_aliases(sl_capture *capture, lots all) {
    SL_SORT(all, compare_lots);
    const lot *furthest = NULL;
    SL_EACH (next, all) {
        bool follows = furthest && furthest->memory == next->memory;
        const lot *pair[] = {furthest, next};
        for (size_t i = 0; follows && next->start < furthest->end && i < SL_COUNT(pair); i++) {
            if (pair[i]->image != SL_NO_ROW) {
                capture->images.items[pair[i]->image].exposed = true;
            }
        }
        furthest = follows && furthest->end >= next->end ? furthest : next;
    }
}

void sl_footage_list_resources(sl_footage *footage, const sl_gpu *gpu) {
    sl_capture *capture = &footage->capture;
    sl_draft *draft = footage->draft;
    lots all = {0};
    const sl_resource *each = gpu->resources->oldest[SL_RESOURCE_BUFFER];
    for (; each && capture->buffers.count < RESOURCE_LIMIT; each = each->next) {
        const sl_buffer *buffer = (const sl_buffer *)each;
        VkDeviceSize start = buffer->placement.offset;
        add_buffer(footage, gpu, buffer);
        add_lot(draft->arena, &all, sl_memory_at(gpu, buffer->placement),
                (lot){.start = start, .end = start + buffer->size, .image = SL_NO_ROW});
    }
    bool has_all = !each;
    each = gpu->resources->oldest[SL_RESOURCE_IMAGE];
    for (; each && capture->images.count < RESOURCE_LIMIT; each = each->next) {
        const sl_image *image = (const sl_image *)each;
        VkDeviceSize start = image->placement.offset;
        uint32_t row = add_image(footage, gpu, image);
        add_lot(
            draft->arena, &all, sl_memory_at(gpu, image->placement),
            (lot){.start = start, .end = start + capture->images.items[row].size, .image = row});
    }
    if (each || !has_all) {
        capture->has_gaps = true;
        sl_footage_note(footage, "only %d buffers and as many images are listed", RESOURCE_LIMIT);
    }
    expose_aliases(capture, all);
    for (size_t i = 0; i < capture->images.count; i++) {
        capture->images.items[i].carried = draft->image_histories.items[i]->carried;
    }
}
