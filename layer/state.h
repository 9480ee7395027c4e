/* What the layer knows about the whole process, and the one lock that guards it.
 *
 * Besides the app's threads there are two: the link talks to the server, and the builder creates
 * pipelines. Neither holds the lock while it does so, and recording a command does not take it.
 * Functions say "Locked" when the caller must hold it. */
#ifndef SL_LAYER_STATE_H
#define SL_LAYER_STATE_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct sl_footage sl_footage;
typedef struct sl_gpu sl_gpu;
typedef struct sl_job sl_job;
typedef struct sl_known_shader sl_known_shader;
typedef struct sl_meter sl_meter;
typedef struct sl_pipeline sl_pipeline;
typedef struct sl_recording sl_recording;
typedef struct sl_swap sl_swap;
typedef struct sl_timer sl_timer;
typedef struct sl_version sl_version;

typedef struct sl_layer_state {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool started;
    int wake_event; /* an eventfd that the link polls; valid once started */
    int socket;     /* for a forked child to close; -1 without a connection */

    sl_gpu *gpus;
    uint32_t last_gpu_id;
    sl_known_shader *shaders; /* by ID */
    bool inventory_changed;   /* since the server last asked */

    sl_swap *waiting_swaps;
    sl_swap *finished_swaps;
    bool watching_frames; /* the link wants to be woken when a frame ends */
    uint32_t last_edit_number;
    sl_job *job;
    sl_footage *footage; /* a list of the captured frames that are ready to be sent */
    sl_timer *timer;
    sl_meter *meter;
    bool reporting; /* the link has taken a report of counters or times, and not yet sent it */

    /* Read without the lock. While none holds, a one-time command buffer needs no copy. */
    atomic_bool launching; /* the server has yet to say whether it counts from the start */
    atomic_bool counting;
    atomic_bool narrowing; /* it counts in some passes only */
    atomic_bool sizing;    /* the job wants the sizes of its passes */
    atomic_bool capturing;
    atomic_bool timing;
    atomic_bool metering_passes;
    atomic_bool edited; /* ever */

    /* Also read without the lock. */
    atomic_bool metering;
    atomic_bool has_hud; /* ever */

    bool building; /* the builder may be inside the driver */
    bool exiting;  /* the driver may be gone, so the layer's threads stay out of it */
} sl_layer_state;

extern sl_layer_state sl_layer;

/* Whether a job may be under way by the time a command buffer is submitted. A launch's job begins
 * before the launch ends, hence the order. */
static inline bool sl_may_count(void) {
    return sl_layer.launching || sl_layer.counting;
}

void sl_lock(void);
void sl_unlock(void);

/* False if the deadline came first. */
bool sl_lock_by(double deadline);

/* Locked. Lets go of the lock until the next sl_announce; false if the deadline came first. */
bool sl_wait(double deadline);

/* Wakes every thread in sl_wait. */
void sl_announce(void);

/* Locked. Makes the link look for something to send. */
void sl_wake_link(void);

#endif
