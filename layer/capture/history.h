/* What the frames that have been watched, one after another, tell of a device's buffers and images.
 * A resource goes by its birth, so this outlives any of them. */
#ifndef SL_LAYER_CAPTURE_HISTORY_H
#define SL_LAYER_CAPTURE_HISTORY_H

#include "layer/capture/resources.h"
#include "protocol/numbering.h"

typedef struct sl_buffer_history {
    uint32_t era;        /* what was known of its bytes in an earlier one is void */
    uint32_t writes;     /* of any kind */
    bool device_written; /* so what the host sees at submit need not be what a draw will */
} sl_buffer_history;

/* Each mask has the aspects of which it is true for the whole image. */
typedef struct sl_image_history {
    VkImageAspectFlags empty;
    VkImageAspectFlags replaced; /* in `frame` */
    uint32_t frame;
    bool written;
    bool carried;
} sl_image_history;

typedef struct sl_history {
    sl_arena *arena;
    uint64_t since;             /* the moment of the device's resources at which it began */
    uint32_t frame;             /* how many have ended since */
    uint32_t first_whole_frame; /* from which on none has had a gap */
    uint32_t era;               /* adds to each buffer's */
    bool uses_addresses;        /* a shader can reach buffers by them */

    sl_numbering buffer_numbers, image_numbers, page_numbers, range_numbers;
    SL_ARRAY(sl_buffer_history *) buffers;
    SL_ARRAY(sl_image_history *) images;
    SL_ARRAY(struct sl_page_of_bytes *) pages;
    SL_ARRAY(struct sl_bound_range) ranges;
} sl_history;

/* It lives in its own arena. */
sl_history *sl_history_create(uint64_t since);

/* Commands have run that were not seen, so that any resource may hold anything. */
void sl_history_lose_track(sl_history *history, uint64_t moment);

sl_buffer_history *sl_history_of_buffer(sl_history *history, const sl_buffer *buffer);

/* The bytes of buffers, as far as writes have shown them. */

/* Whether these are what the range is known to hold. */
sl_answer sl_history_compare(sl_history *history, const sl_buffer *buffer, VkDeviceSize offset,
                             sl_bytes bytes);

/* With NULL for the data, all of the buffer becomes unknown. */
void sl_history_write(sl_history *history, const sl_buffer *buffer, VkDeviceSize offset,
                      sl_bytes bytes);

/* False unless every byte is known. */
bool sl_history_read(sl_history *history, const sl_buffer *buffer, VkDeviceSize offset,
                     unsigned char *bytes, size_t size);

/* Notes that a range is bound with these contents. Says whether they differ from those that it had
 * in the last earlier frame to bind it. */
sl_answer sl_history_bind(sl_history *history, const sl_buffer *buffer, VkDeviceSize offset,
                          VkDeviceSize size, uint64_t contents);

/* Images. */

typedef enum sl_image_event {
    SL_IMAGE_READ,
    SL_IMAGE_WRITTEN,  /* in part */
    SL_IMAGE_REPLACED, /* every texel of the subresource */
    SL_IMAGE_EMPTIED,  /* likewise, with nothing */
} sl_image_event;

void sl_history_note(sl_history *history, const sl_image *image, sl_subresource part,
                     sl_image_event event);

sl_answer sl_history_is_filled(sl_history *history, const sl_image *image);

sl_image_history *sl_history_of_image(sl_history *history, const sl_image *image);

#endif
