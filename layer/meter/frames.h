/* What the meter's files share: the meter itself, and a frame while it is being put together.
 * Everything here is locked, and moments are in milliseconds from the meter's `origin`. */
#ifndef SL_LAYER_METER_FRAMES_H
#define SL_LAYER_METER_FRAMES_H

#include "layer/meter/clock.h"
#include "layer/meter/meter.h"

typedef struct sl_interval {
    double begin, end;
} sl_interval;

typedef struct sl_gathered_frame {
    sl_shared shared;
    sl_metered_frame frame;
    double end_ms;
    SL_ARRAY(sl_interval) own_work; /* of the layer, on the app's threads */
    uint32_t receipts;              /* that have yet to come back */
    bool runs_shaders;
    bool spoiled;
    bool cut_short; /* no other frame follows, so it ends with the last thing in it */
    struct sl_gathered_frame *prev, *next;
} sl_gathered_frame;

typedef struct sl_meter_thread {
    uint32_t id;
    const char *name;
    bool drives; /* as protocol/meter.h has it */
    bool is_waiting;
    sl_host_span wait;
} sl_meter_thread;

typedef struct sl_meter_queue {
    VkQueue handle;
    const char *name;
    sl_clock_tie tie;
} sl_meter_queue;

enum {
    SL_MARK_LIMIT = 16,
};

/* A fence, or a timeline semaphore from a value on. */
typedef struct sl_mark {
    uint64_t handle;
    uint64_t value;
} sl_mark;

/* The last submission that ran a shader, and all that is signalled only after it. */
typedef struct sl_last_work {
    VkQueue queue;
    sl_mark marks[SL_MARK_LIMIT];
    size_t mark_count;
} sl_last_work;

struct sl_meter {
    sl_shared shared;
    sl_app_meter order;
    sl_gpu *gpu; /* NULL until one is chosen, and after it has gone */
    const char *device;
    bool calibrated;
    double origin; /* when the first frame began, as sl_clock_now has it; 0 before */

    sl_gathered_frame *open;   /* under way on the host, or NULL */
    sl_gathered_frame *closed; /* oldest first, until they are reported */
    uint32_t frames_skipped;
    uint32_t frames_kept;  /* that have been closed */
    uint32_t frames_ahead; /* passed over, since they were recorded before the order */
    double last_active;

    SL_ARRAY(sl_meter_thread *) threads;
    SL_ARRAY(sl_meter_queue *) queues;
    sl_last_work last_work;
    VkFence acquire_fence;

    sl_strings notes;
    bool stopping;
    double stop_by;
    uint32_t reported_skips;
    double next_report;
};

/* The meter, if there is one for this device. A device that `works` may be chosen here. */
sl_meter *sl_meter_for(sl_gpu *gpu, bool works);

/* Ends the frame under way, if any, and begins the next. */
void sl_meter_turn(sl_meter *meter, double now);

/* Tells the user, once. */
void sl_meter_note(sl_meter *meter, const char *format, ...) SL_PRINTF(2);

static inline double sl_meter_moment(const sl_meter *meter, double time) {
    return 1000 * (time - meter->origin);
}

/* The calling thread's entry. */
sl_meter_thread *sl_meter_this_thread(sl_meter *meter);

/* Adds as much of a thread's call as lies in the frame under way. */
void sl_meter_add_span(sl_meter *meter, const sl_meter_thread *thread, sl_host_span span);

/* Works out the times of a frame whose receipts have all come back. */
void sl_meter_sum_up(const sl_meter *meter, sl_gathered_frame *gathered);

#endif
