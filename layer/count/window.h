/* Which of a device's frames a job counts, and their totals. Everything here is locked, and does
 * nothing without a job.
 *
 * Whether a submission is counted is decided as it is made. A frame in which something cannot be
 * counted yet is spoiled, and the window starts again after it.
 *
 * Counters on the device only ever rise, and every counted submission is followed by a copy of
 * them. Of the copies that several queues make, the one that starts last has seen all the work, so
 * the greatest value of each counter is its total; no queue has to wait for another. */
#ifndef SL_LAYER_COUNT_WINDOW_H
#define SL_LAYER_COUNT_WINDOW_H

#include "layer/memory.h"
#include "protocol/app.h"

#include <uthash.h>

struct sl_receipt;
struct sl_workload;

/* A tally as the job reports it. It outlives its counters and their device. */
typedef struct sl_result {
    sl_tally tally;
    uint64_t *totals; /* what `tally.counters` points to */
    bool ran;
} sl_result;

/* The counters of one shader on one device with one set of specialisation values. */
typedef struct sl_counter_set {
    sl_shared shared;
    uint64_t key;
    sl_block block;
    size_t size;
    size_t maxima_size;     /* at the end: they have no base */
    uint64_t *seen;         /* the greatest values so far */
    uint64_t *base;         /* those from before the window */
    bool unsettled;         /* `seen` has news for the result */
    sl_result *result;      /* NULL once the job or the device has ended */
    struct sl_guard *guard; /* of every version that counts here, or NULL */
    const struct sl_receipt *joining;
    UT_hash_handle hh;
} sl_counter_set;

typedef struct sl_window {
    uint32_t skip; /* frames still to let pass */
    uint32_t skipped;
    uint32_t frames;   /* that have ended inside it */
    uint32_t settled;  /* that the results cover */
    uint32_t horizon;  /* the last frame of which `seen` may hold a part */
    uint32_t patience; /* how many more frames may be spoiled by something new */
    bool closed;
    double last_active;

    /* Of a capture. */
    uint32_t pauses; /* that have begun */
    bool renews;     /* it is full, and starts again with the next frame that it counts */

    /* Of the frame under way. */
    bool ran;       /* a shader of the job */
    uint32_t draws; /* among which the order's `draw` chooses */
    bool spoiled;
    bool tried_patience;

    sl_counter_set *sets; /* by key */
} sl_window;

/* For a new job, or a new device. */
void sl_window_open(sl_gpu *gpu);

/* For a job that has rested. The counters carry on from where they are. */
void sl_window_reopen(sl_gpu *gpu);

/* Counts nothing further. A frame under way that has run a shader of the job ends here. */
void sl_window_close(sl_gpu *gpu);

/* The device is lost, and with it the frames that the results do not cover yet. */
void sl_window_abandon(sl_gpu *gpu);

/* Lets go of the counters. */
void sl_window_release(sl_gpu *gpu);

/* Lets go of one shader's. */
void sl_window_release_shader(sl_gpu *gpu, const char *id);

/* Whether a submission that runs counters is to be followed by a copy of them. */
bool sl_window_needs_copies(const sl_gpu *gpu);

/* The frame of the window, from 1, in which this submission is counted; 0 if it is not. Under a
 * launch it waits for the counted versions. */
uint32_t sl_window_admit(sl_gpu *gpu, VkQueue queue, const struct sl_workload *workloads,
                         size_t count);

/* The counted version for a command buffer that may never be replayed, or NULL. It may wait too. */
sl_version *sl_window_version_at_bind(sl_pipeline *pipeline);

/* Whether frame after frame has brought something new. */
bool sl_window_is_restless(const sl_gpu *gpu);

void sl_window_end_frame(sl_gpu *gpu);

/* Takes in a completed receipt. */
void sl_window_absorb(const struct sl_receipt *receipt);

/* Updates the results, if what has been absorbed is a whole number of frames. */
void sl_window_settle(sl_gpu *gpu);

#endif
