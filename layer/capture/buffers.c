/* What buffers hold, and the commands that write them.
 *
 * The host's view of a buffer is right until the device has written it. From then on only the bytes
 * that commands have shown are known. */
#include "layer/capture/walk.h"

#include "layer/capture/mappings.h"
#include "layer/support/hash.h"

enum {
    RANGE_LIMIT = 1 << 20, /* of one that is read */
    FRAME_BUDGET = 64 << 20,
    UNCACHED_WEIGHT = 16, /* the host reads write-combined memory very slowly */
};

/* Whether a shader could write it without a trace. */
static bool changes_unseen(const sl_history *history, const sl_buffer *buffer) {
    return history->uses_addresses && (buffer->usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
}

static bool afford(sl_walk *walk, size_t weight) {
    if (walk->draft->bytes_read + weight > FRAME_BUDGET) {
        sl_footage_note(walk->footage, "the frame binds more bytes than are read, so its later "
                                       "buffers are told apart only by their places");
        return false;
    }
    walk->draft->bytes_read += weight;
    return true;
}

sl_bytes sl_walk_read(sl_walk *walk, const sl_buffer *buffer, VkDeviceSize offset,
                      VkDeviceSize size) {
    const sl_bytes unknown = {.size = size};
    if (!buffer || !size || size > RANGE_LIMIT || offset > buffer->size ||
        size > buffer->size - offset) {
        return unknown;
    }
    sl_history *history = walk->draft->history;
    if (changes_unseen(history, buffer)) {
        return unknown;
    }
    if (sl_history_of_buffer(history, buffer)->device_written) {
        unsigned char first;
        if (!sl_history_read(history, buffer, offset, &first, 1) || !afford(walk, size)) {
            return unknown;
        }
        unsigned char *bytes = sl_arena_allocate(walk->arena, 1, size);
        return sl_history_read(history, buffer, offset, bytes, size) ? (sl_bytes){bytes, size}
                                                                     : unknown;
    }
    const sl_memory *memory = sl_memory_at(walk->gpu, buffer->placement);
    if (!memory || !(memory->properties & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT)) {
        return unknown;
    }
    bool cached = memory->properties & VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    const void *bytes = afford(walk, cached ? size : size * UNCACHED_WEIGHT)
                            ? sl_buffer_bytes(walk->arena, walk->gpu, buffer, offset, size)
                            : NULL;
    /* The bytes are hashed, compared and kept, and each would cross the bus again. */
    return (sl_bytes){bytes && !cached ? sl_arena_copy(walk->arena, bytes, size) : bytes, size};
}

static uint64_t hash_of(sl_bytes bytes) {
    return bytes.data ? sl_hash(0, bytes.data, bytes.size) : 0;
}

sl_captured_binding sl_walk_range(sl_walk *walk, const sl_buffer *buffer, VkDeviceSize offset,
                                  VkDeviceSize size, uint64_t *hash) {
    sl_captured_binding row = {.count = 1,
                               .buffer = sl_footage_buffer(walk->footage, walk->gpu, buffer),
                               .image = SL_NO_ROW};
    *hash = 0;
    if (!buffer) {
        return row;
    }
    row.offset = SL_MIN(offset, buffer->size);
    row.size = SL_MIN(size, buffer->size - row.offset);
    sl_history *history = walk->draft->history;
    uint64_t place =
        sl_hash(buffer->resource.birth, (uint64_t[]){row.offset, row.size}, 2 * sizeof(uint64_t));
    uint32_t number = sl_number(
        &walk->range_numbers, sl_key_of_pair(place, sl_history_of_buffer(history, buffer)->writes));
    if (number == walk->range_contents.count) {
        SL_PUSH(walk->arena, &walk->range_contents,
                hash_of(sl_walk_read(walk, buffer, row.offset, row.size)));
    }
    row.contents = walk->range_contents.items[number];
    row.changed = sl_history_bind(history, buffer, row.offset, row.size, row.contents);
    *hash = row.contents ? row.contents : place;
    return row;
}

void sl_walk_access_buffer(sl_walk *walk, const sl_buffer *buffer, sl_access_kind kind,
                           uint32_t flags) {
    if (!buffer) {
        return;
    }
    if (flags & SL_ACCESS_WRITES && kind == SL_ACCESS_STORAGE) {
        sl_history_of_buffer(walk->draft->history, buffer)->device_written = true;
        sl_history_write(walk->draft->history, buffer, 0, (sl_bytes){0});
    }
    sl_walk_access(
        walk, (sl_captured_access){.kind = kind,
                                   .flags = flags,
                                   .buffer = sl_footage_buffer(walk->footage, walk->gpu, buffer),
                                   .target.image = SL_NO_ROW});
}

/* Writing. */

static void write_buffer(sl_walk *walk, sl_write_kind kind, VkBuffer handle, VkDeviceSize offset,
                         sl_bytes bytes, const sl_buffer *source) {
    const sl_buffer *buffer = SL_RESOURCE(walk->gpu, BUFFER, handle, SL_NOW);
    sl_history *history = walk->draft->history;
    if (!buffer || offset > buffer->size) {
        return;
    }
    bytes.size = SL_MIN(bytes.size, buffer->size - offset);
    sl_captured_write row = {.draws_before = (uint32_t)walk->capture->draws.count,
                             .kind = kind,
                             .buffer = sl_footage_buffer(walk->footage, walk->gpu, buffer),
                             .set = SL_NO_ROW,
                             .source = sl_footage_buffer(walk->footage, walk->gpu, source),
                             .offset = offset,
                             .size = bytes.size,
                             .contents = hash_of(bytes)};
    row.same = changes_unseen(history, buffer) ? SL_ANSWER_UNKNOWN
                                               : sl_history_compare(history, buffer, offset, bytes);
    SL_ADD_ROW(walk, writes, row);
    sl_history_of_buffer(history, buffer)->device_written = true;
    sl_history_write(history, buffer, offset, bytes);
    sl_walk_access_buffer(walk, source, SL_ACCESS_COPY, SL_ACCESS_READS);
    sl_walk_access_buffer(walk, buffer, SL_ACCESS_COPY, SL_ACCESS_WRITES);
}

void sl_walk_overwrite(sl_walk *walk, VkBuffer handle, VkDeviceSize offset, VkDeviceSize size) {
    write_buffer(walk, SL_WRITE_COPY, handle, offset, (sl_bytes){.size = size}, NULL);
}

static void fill(sl_walk *walk, const sl_CmdFillBuffer *filling) {
    const sl_buffer *buffer = SL_RESOURCE(walk->gpu, BUFFER, filling->dstBuffer, SL_NOW);
    VkDeviceSize rest = buffer ? buffer->size - SL_MIN(filling->dstOffset, buffer->size) : 0;
    size_t count = SL_MIN(filling->size, rest) / sizeof(uint32_t);
    sl_bytes bytes = {.size = count * sizeof(uint32_t)};
    if (bytes.size <= RANGE_LIMIT && afford(walk, bytes.size)) {
        uint32_t *words = SL_NEW_ARRAY(walk->arena, uint32_t, count);
        for (size_t i = 0; i < count; i++) {
            words[i] = filling->data;
        }
        bytes.data = (const unsigned char *)words;
    }
    write_buffer(walk, SL_WRITE_FILL, filling->dstBuffer, filling->dstOffset, bytes, NULL);
}

static void copy(sl_walk *walk, VkBuffer from, VkBuffer to, VkBufferCopy region) {
    const sl_buffer *source = SL_RESOURCE(walk->gpu, BUFFER, from, SL_NOW);
    write_buffer(walk, SL_WRITE_COPY, to, region.dstOffset,
                 sl_walk_read(walk, source, region.srcOffset, region.size), source);
}

#define COPY(from)                                                                                 \
    for (uint32_t i = 0; i < (from)->regionCount; i++) {                                           \
        __typeof__(*(from)->pRegions) region = (from)->pRegions[i];                                \
        copy(walk, (from)->srcBuffer, (from)->dstBuffer,                                           \
             (VkBufferCopy){region.srcOffset, region.dstOffset, region.size});                     \
    }

static void feed_back(sl_walk *walk, const sl_CmdBindTransformFeedbackBuffersEXT *bind) {
    for (uint32_t i = 0; i < bind->bindingCount; i++) {
        sl_walk_access_buffer(walk, SL_RESOURCE(walk->gpu, BUFFER, bind->pBuffers[i], SL_NOW),
                              SL_ACCESS_STORAGE, SL_ACCESS_WRITES);
    }
}

bool sl_walk_buffers(sl_walk *walk) {
    switch (walk->command->type->id) {
        SL_ON(CmdUpdateBuffer, write_buffer(walk, SL_WRITE_UPDATE, it->dstBuffer, it->dstOffset,
                                            (sl_bytes){it->pData, it->dataSize}, NULL));
        SL_ON(CmdFillBuffer, fill(walk, it));
        SL_ON(CmdCopyBuffer, COPY(it));
        SL_ON(CmdCopyBuffer2, COPY(it->pCopyBufferInfo));
        SL_ON(CmdCopyQueryPoolResults,
              sl_walk_overwrite(walk, it->dstBuffer, it->dstOffset, it->queryCount * it->stride));
        SL_ON(CmdBindTransformFeedbackBuffersEXT, feed_back(walk, it));
    default:
        return false;
    }
}
