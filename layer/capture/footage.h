/* A capture while it is being made, and until it has been sent. Its rows hold copies, so the app
 * can destroy what they describe. Everything here is locked. */
#ifndef SL_LAYER_CAPTURE_FOOTAGE_H
#define SL_LAYER_CAPTURE_FOOTAGE_H

#include "layer/capture/history.h"

typedef struct sl_program sl_program;

/* What is needed only until the frame ends. Each numbering gives the rows of a table. */
typedef struct sl_draft {
    sl_arena *arena;
    sl_history *history;
    sl_numbering buffers, images, shaders, pipelines, texts, slots, values, accesses;
    sl_numbering sets, queues;
    SL_ARRAY(sl_image_history *) image_histories;
    SL_ARRAY(uint64_t) shader_inputs; /* a bit for each location */
    SL_ARRAY(sl_program *) programs;  /* by pipeline */
    sl_numbers slot_values;
    uint32_t commands;        /* so far */
    uint32_t command_buffers; /* likewise, the primaries */
    size_t bytes_read;        /* weighed by how slow their memory is */
} sl_draft;

struct sl_footage {
    sl_shared shared;
    uint32_t job;
    sl_capture capture;
    sl_draft *draft;  /* NULL once the frame has ended */
    uint32_t pending; /* submissions whose queries have yet to come back */
    bool wanted;      /* the frame has ended, and is to be sent */
    sl_footage *next;
};

sl_footage *sl_footage_create(const sl_gpu *gpu, sl_history *history);

/* Lets go of the draft. */
void sl_footage_end(sl_footage *footage);

/* Tells the user, once. */
void sl_footage_note(sl_footage *footage, const char *format, ...) SL_PRINTF(2);

/* Whether it has reached the size that can be sent and reported. If so, it has a note. */
bool sl_footage_is_full(sl_footage *footage);

/* These give a row, which they add if need be, or SL_NO_ROW for NULL. All but the first need the
 * resources' lock, and mark the row as used. */
uint32_t sl_footage_text(sl_footage *footage, const char *text);
uint32_t sl_footage_buffer(sl_footage *footage, const sl_gpu *gpu, const sl_buffer *buffer);
uint32_t sl_footage_image(sl_footage *footage, const sl_gpu *gpu, const sl_image *image);

/* With the resources' lock, at the frame's end: adds those that it has not used. */
void sl_footage_list_resources(sl_footage *footage, const sl_gpu *gpu);

#endif
