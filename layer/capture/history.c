#include "layer/capture/history.h"

#include "layer/capture/tables.h"

#include <string.h>

enum {
    PAGE_SIZE = 64,       /* a bit of a word for each byte */
    PAGE_LIMIT = 1 << 18, /* 16 MiB of bytes */
};

typedef struct sl_page_of_bytes {
    uint64_t known;
    uint32_t era;
    unsigned char bytes[PAGE_SIZE];
} page;

struct sl_bound_range {
    uint64_t contents;
    uint64_t earlier; /* in a frame before `frame`; 0 if there was none */
    uint32_t frame;
};

sl_history *sl_history_create(uint64_t since) {
    sl_arena *arena = sl_arena_create();
    sl_history *history = SL_NEW(arena, sl_history);
    *history = (sl_history){.arena = arena,
                            .since = since,
                            .buffer_numbers.arena = arena,
                            .image_numbers.arena = arena,
                            .page_numbers.arena = arena,
                            .range_numbers.arena = arena};
    return history;
}

void sl_history_lose_track(sl_history *history, uint64_t moment) {
    history->since = moment;
    history->first_whole_frame = history->frame + 1;
    history->era++;
    SL_EACH (image, history->images) {
        (*image)->empty = 0;
    }
}

/* Buffers. */

sl_buffer_history *sl_history_of_buffer(sl_history *history, const sl_buffer *buffer) {
    uint32_t number = sl_number(&history->buffer_numbers, buffer->resource.birth);
    if (number == history->buffers.count) {
        SL_PUSH(history->arena, &history->buffers, SL_NEW(history->arena, sl_buffer_history));
    }
    return history->buffers.items[number];
}

/* The part of a range that lies in one page. */
typedef struct piece {
    page *page; /* NULL if nothing is known of it */
    size_t start;
    size_t size;
    uint64_t mask;
} piece;

static piece piece_at(sl_history *history, const sl_buffer *buffer, VkDeviceSize offset,
                      size_t size, bool adds) {
    piece found = {.start = offset % PAGE_SIZE};
    found.size = SL_MIN(size, PAGE_SIZE - found.start);
    found.mask = (UINT64_MAX >> (PAGE_SIZE - found.size)) << found.start;
    uint64_t key = sl_key_of_pair(buffer->resource.birth, offset / PAGE_SIZE);
    uint32_t number = adds && history->pages.count < PAGE_LIMIT
                          ? sl_number(&history->page_numbers, key)
                          : sl_number_find(&history->page_numbers, key);
    if (number == history->pages.count) {
        SL_PUSH(history->arena, &history->pages, SL_NEW(history->arena, page));
    }
    found.page = number == SL_NO_ROW ? NULL : history->pages.items[number];
    uint32_t era = history->era + sl_history_of_buffer(history, buffer)->era;
    if (found.page && found.page->era != era) {
        *found.page = (page){.era = era};
    }
    return found;
}

static bool is_known(piece part) {
    return part.page && (part.page->known & part.mask) == part.mask;
}

sl_answer sl_history_compare(sl_history *history, const sl_buffer *buffer, VkDeviceSize offset,
                             sl_bytes bytes) {
    for (size_t done = 0; bytes.data && done < bytes.size;) {
        piece part = piece_at(history, buffer, offset + done, bytes.size - done, false);
        if (!is_known(part)) {
            return SL_ANSWER_UNKNOWN;
        }
        if (memcmp(part.page->bytes + part.start, bytes.data + done, part.size) != 0) {
            return SL_ANSWER_NO;
        }
        done += part.size;
    }
    return bytes.data ? SL_ANSWER_YES : SL_ANSWER_UNKNOWN;
}

void sl_history_write(sl_history *history, const sl_buffer *buffer, VkDeviceSize offset,
                      sl_bytes bytes) {
    sl_buffer_history *past = sl_history_of_buffer(history, buffer);
    past->writes++;
    past->era += !bytes.data;
    for (size_t done = 0; bytes.data && done < bytes.size;) {
        piece part = piece_at(history, buffer, offset + done, bytes.size - done, true);
        if (part.page) {
            memcpy(part.page->bytes + part.start, bytes.data + done, part.size);
            part.page->known |= part.mask;
        }
        done += part.size;
    }
}

bool sl_history_read(sl_history *history, const sl_buffer *buffer, VkDeviceSize offset,
                     unsigned char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        piece part = piece_at(history, buffer, offset + done, size - done, false);
        if (!is_known(part)) {
            return false;
        }
        memcpy(bytes + done, part.page->bytes + part.start, part.size);
        done += part.size;
    }
    return true;
}

sl_answer sl_history_bind(sl_history *history, const sl_buffer *buffer, VkDeviceSize offset,
                          VkDeviceSize size, uint64_t contents) {
    uint64_t key = sl_key_of_pair(buffer->resource.birth, sl_key_of_pair(offset, size));
    uint32_t number = sl_number(&history->range_numbers, key);
    if (number == history->ranges.count) {
        SL_APPEND(history->arena, &history->ranges);
    }
    struct sl_bound_range *range = &history->ranges.items[number];
    range->earlier = range->frame == history->frame ? range->earlier : range->contents;
    range->contents = contents;
    range->frame = history->frame;
    if (!range->earlier || !contents) {
        return SL_ANSWER_UNKNOWN;
    }
    return range->earlier == contents ? SL_ANSWER_NO : SL_ANSWER_YES;
}

/* Images. */

sl_image_history *sl_history_of_image(sl_history *history, const sl_image *image) {
    uint32_t number = sl_number(&history->image_numbers, image->resource.birth);
    if (number == history->images.count) {
        SL_PUSH(history->arena, &history->images, SL_NEW(history->arena, sl_image_history));
        bool is_new = image->resource.birth > history->since &&
                      image->info.initialLayout == VK_IMAGE_LAYOUT_UNDEFINED;
        history->images.items[number]->empty = is_new ? UINT32_MAX : 0;
    }
    sl_image_history *past = history->images.items[number];
    past->replaced = past->frame == history->frame ? past->replaced : 0;
    past->frame = history->frame;
    return past;
}

void sl_history_note(sl_history *history, const sl_image *image, sl_subresource part,
                     sl_image_event event) {
    sl_image_history *past = sl_history_of_image(history, image);
    bool is_all = part.levels >= image->info.mipLevels && part.layers >= image->info.arrayLayers;
    if (event == SL_IMAGE_READ) {
        past->carried |= (part.aspects & ~(past->replaced | past->empty)) != 0;
    } else if (event == SL_IMAGE_EMPTIED) {
        past->empty |= is_all ? part.aspects : 0;
    } else {
        past->empty &= ~part.aspects;
        past->written = true;
    }
    past->replaced |= is_all && event >= SL_IMAGE_REPLACED ? part.aspects : 0;
}

sl_answer sl_history_is_filled(sl_history *history, const sl_image *image) {
    const sl_image_history *past = sl_history_of_image(history, image);
    if (!(sl_format_describe(image->info.format).aspects & ~past->empty)) {
        return SL_ANSWER_NO;
    }
    return past->written ? SL_ANSWER_YES : SL_ANSWER_UNKNOWN;
}
