/* What the host has written between two submissions. It is read at the second, when the bytes are
 * what the device will see. */
#include "layer/capture/walk.h"

#include "layer/capture/mappings.h"
#include "layer/support/hash.h"

/* A buffer that the host can write, in the order of memory and offset. */
typedef SL_ARRAY(const sl_buffer *) tenants;

/* The part of a write that lies in one buffer. */
typedef struct share {
    const sl_buffer *buffer;
    VkDeviceSize offset;
    sl_bytes bytes;
} share;
typedef SL_ARRAY(share) shares;

static int compare_tenants(const void *a, const void *b) {
    sl_placement first = (*(const sl_buffer *const *)a)->placement;
    sl_placement second = (*(const sl_buffer *const *)b)->placement;
    if (first.memory != second.memory) {
        return (uint64_t)first.memory < (uint64_t)second.memory ? -1 : 1;
    }
    return (first.offset > second.offset) - (first.offset < second.offset);
}

static tenants list_tenants(const sl_walk *walk) {
    tenants all = {0};
    for (const sl_resource *each = walk->gpu->resources->oldest[SL_RESOURCE_BUFFER]; each;
         each = each->next) {
        const sl_buffer *buffer = (const sl_buffer *)each;
        const sl_memory *memory = sl_memory_at(walk->gpu, buffer->placement);
        if (memory && (memory->properties & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT)) {
            SL_PUSH(walk->arena, &all, buffer);
        }
    }
    SL_SORT(all, compare_tenants);
    return all;
}

static size_t first_ending_after(tenants all, uint64_t memory, VkDeviceSize offset) {
    size_t low = 0;
    size_t high = all.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const sl_buffer *buffer = all.items[middle];
        uint64_t own = (uint64_t)buffer->placement.memory;
        if (own < memory || (own == memory && buffer->placement.offset + buffer->size <= offset)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void divide(sl_walk *walk, tenants all, const sl_host_write *write, shares *found) {
    VkDeviceSize end = write->offset + write->size;
    for (size_t i = first_ending_after(all, write->handle, write->offset); i < all.count; i++) {
        const sl_buffer *buffer = all.items[i];
        sl_placement place = buffer->placement;
        if ((uint64_t)place.memory != write->handle || place.offset >= end) {
            break;
        }
        VkDeviceSize from = SL_MAX(write->offset, place.offset) - place.offset;
        VkDeviceSize to = SL_MIN(end - place.offset, buffer->size);
        if (from < to) {
            /* What the device has written, the host may only be reading. */
            bool reads = sl_history_of_buffer(walk->draft->history, buffer)->device_written;
            SL_PUSH(walk->arena, found,
                    {buffer, from,
                     reads ? (sl_bytes){.size = to - from}
                           : sl_walk_read(walk, buffer, from, to - from)});
        }
    }
}

/* A range may take in its neighbours, so the write was idle only if it changed none of them. */
static void add_rows(sl_walk *walk, sl_write_kind kind, const share *first, const share *end) {
    size_t first_row = walk->capture->writes.count;
    bool all_same = true;
    for (const share *part = first; part < end; part++) {
        sl_answer same =
            sl_history_compare(walk->draft->history, part->buffer, part->offset, part->bytes);
        all_same &= same == SL_ANSWER_YES;
        SL_ADD_ROW(
            walk, writes,
            {.draws_before = (uint32_t)walk->capture->draws.count,
             .kind = kind,
             .buffer = sl_footage_buffer(walk->footage, walk->gpu, part->buffer),
             .set = SL_NO_ROW,
             .same = same,
             .source = SL_NO_ROW,
             .offset = part->offset,
             .size = part->bytes.size,
             .contents = part->bytes.data ? sl_hash(0, part->bytes.data, part->bytes.size) : 0});
    }
    for (size_t i = first_row; !all_same && i < walk->capture->writes.count; i++) {
        uint32_t *same = &walk->capture->writes.items[i].same;
        *same = *same == SL_ANSWER_YES ? SL_ANSWER_UNKNOWN : *same;
    }
}

static void add_descriptor_write(sl_walk *walk, const sl_host_write *write) {
    SL_ADD_ROW(walk, writes,
               {.draws_before = (uint32_t)walk->capture->draws.count,
                .kind = SL_WRITE_DESCRIPTORS,
                .buffer = SL_NO_ROW,
                .set = sl_number(&walk->draft->sets, write->handle),
                .same = write->same ? SL_ANSWER_YES : SL_ANSWER_NO,
                .source = SL_NO_ROW,
                .size = write->size});
}

/* All are compared before any is noted, or a range that is flushed twice would equal itself. */
void sl_walk_host_writes(sl_walk *walk) {
    sl_resources *resources = walk->gpu->resources;
    tenants all = {0};
    bool listed = false;
    shares written = {0};
    SL_EACH (write, resources->log) {
        if (sl_footage_is_full(walk->footage)) {
            break;
        }
        if (write->kind == SL_WRITE_DESCRIPTORS) {
            add_descriptor_write(walk, write);
            continue;
        }
        all = listed ? all : list_tenants(walk);
        listed = true;
        size_t before = written.count;
        divide(walk, all, write, &written);
        if (written.items) {
            add_rows(walk, write->kind, written.items + before, written.items + written.count);
        }
    }
    SL_EACH (part, written) {
        sl_history_write(walk->draft->history, part->buffer, part->offset, part->bytes);
    }
    sl_resources_clear_log(resources);
}
