/* Where a frame's time goes: the app's waits, the GPU's work, and which of them limits it. All of
 * it is measured. */
#ifndef SL_PROTOCOL_METER_H
#define SL_PROTOCOL_METER_H

#include "protocol/common.h"

enum {
    SL_METERED_FRAME_LIMIT = 1000,
};

/* A frame runs from the return of one present to that of the next. On a device without a swapchain
 * it runs from one submission that draws or dispatches to the next.
 *
 * Waits are those of the threads that drive frames: the main thread, and any that submits, acquires
 * or presents. A thread that does nothing but wait for fences holds nobody up. */
typedef struct sl_frame_times {
    double frame_ms;

    /* What is left of the frame while none of those threads waits in Vulkan and the layer is not at
     * work. It is elapsed time, so a sleep or a lock of the app's own is part of it. */
    double cpu_ms;

    /* How long any queue was running the frame's submissions, wherever in time that was. */
    double gpu_ms;
    bool gpu_timed; /* false if a queue has no timestamps; `gpu_ms` is then 0 */

    double gpu_wait_ms;     /* on fences, timeline semaphores, idling and queries; polling too */
    double display_wait_ms; /* in acquire and present */
    double layer_ms;        /* the layer's own work in submit and present, which metering adds to */

    /* The CPU waited for the last drawing or dispatching that it had submitted, and so left the GPU
     * nothing to go on with. It follows from what was waited for, and not from how long. */
    bool drained;

    bool presented;
    bool vsync; /* in a present mode that waits for the display, on a device that is no CPU */
} sl_frame_times;

typedef enum sl_limit {
    SL_LIMIT_UNKNOWN,
    SL_LIMIT_CPU,
    SL_LIMIT_GPU,
    SL_LIMIT_DISPLAY,
} sl_limit;

/* "unknown", "cpu", "gpu", "display" */
extern const char *const sl_limit_names[];

/* What would have to get faster for the frame to. */
sl_limit sl_limit_of(const sl_frame_times *times);

/* Moments are in milliseconds on the host's clock, from the beginning of the first frame. */

typedef enum sl_span_kind {
    SL_SPAN_SUBMIT,
    SL_SPAN_WAIT,
    SL_SPAN_ACQUIRE,
    SL_SPAN_PRESENT,
    SL_SPAN_STALL, /* the part of a submit that the driver slept through, put at its end */
} sl_span_kind;

/* A thread inside a Vulkan call, or polling with one. A span that outlasts its frame is cut. */
typedef struct sl_host_span {
    sl_span_kind kind;
    const char *call; /* "vkWaitForFences" */
    uint32_t thread;  /* the kernel's ID */
    const char *thread_name;
    double begin_ms;
    double end_ms;
} sl_host_span;

/* A queue at work on one batch of a submission. */
typedef struct sl_queue_span {
    const char *queue; /* "queue 1", in the order in which they were met */
    double begin_ms;
    double end_ms;
} sl_queue_span;

typedef struct sl_shader_draws {
    const char *id;
    uint32_t draws;
} sl_shader_draws;

typedef struct sl_metered_pass {
    const char *name; /* as layer/commands/passes.h gives it */
    const char *queue;
    double begin_ms;
    double end_ms;
    const char *untimed; /* why it has neither, or NULL */
    uint32_t draws;      /* draw or dispatch commands */
    SL_ARRAY(sl_shader_draws) shaders;
} sl_metered_pass;

typedef struct sl_metered_frame {
    uint64_t number; /* how many frames of its device had ended before it */
    double begin_ms;
    sl_frame_times times;
    SL_ARRAY(sl_host_span) spans;
    SL_ARRAY(sl_queue_span) batches;

    /* Passes are timed one at a time, from copies of the command buffers, which slows a frame. */
    bool has_passes;
    SL_ARRAY(sl_metered_pass) passes; /* in the order of submission */
} sl_metered_frame;
typedef SL_ARRAY(sl_metered_frame) sl_metered_frames;

/* The frames of one device: the first to run a shader, or one that presents if there is any. */
typedef struct sl_metered {
    const char *device;
    sl_metered_frames frames;

    /* The device has tied its clock to the host's. Otherwise the GPU's moments are as early as they
     * can have been, and approximate; its durations are exact either way. */
    bool calibrated;
    sl_strings notes; /* for the user: what is missing, and why */
} sl_metered;

/* Leaves out, with a note, each frame with a time below 0 or beyond a day. The reports add up and
 * scale the rest without looking. */
void sl_metered_drop_impossible(sl_arena *arena, sl_metered *metered);

/* The median of each time, over the frames without passes if there are any. `drained` holds if it
 * does in nine frames of ten, and in two at least. All is zero without frames. */
sl_frame_times sl_metered_typical(const sl_metered *metered);

/* Of the frames with passes, the one whose GPU time is the median; NULL if there is none. */
const sl_metered_frame *sl_metered_typical_passes(const sl_metered *metered);

typedef struct sl_app_meter {
    uint32_t job;
    uint32_t skip_frames;
    uint32_t pass_frames;  /* first so many with their passes, */
    uint32_t plain_frames; /* and then so many without */
    bool holds_launch;     /* a launched app goes on waiting, for another order that follows */
} sl_app_meter;

/* To the app: sl_app_meter -> nothing, at once. It replaces any earlier such order, and app/stop
 * ends it. Frames that are counted, timed or captured are passed over. */
extern const sl_method sl_method_app_meter;

typedef struct sl_app_metered {
    uint32_t job;
    bool done;
    uint32_t frames_skipped;
    sl_metered metered; /* the frames since the last of these */
} sl_app_metered;

/* From the app, a notification: sl_app_metered. */
extern const sl_method sl_method_app_metered;

extern const sl_type sl_limit_type, sl_frame_times_type, sl_metered_type;

#endif
