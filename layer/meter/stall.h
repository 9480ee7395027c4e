/* A driver may put a thread to sleep inside a submit, when its queue is full or a semaphore's
 * signal is still held back. That is a wait for the GPU, though no call says so. */
#ifndef SL_LAYER_METER_STALL_H
#define SL_LAYER_METER_STALL_H

/* What the calling thread has had of the processor so far. */
typedef struct sl_thread_use {
    double seconds;
    long sleeps;
} sl_thread_use;

sl_thread_use sl_thread_use_now(void);

/* The part of `elapsed` seconds for which the thread has slept since `before`, or else 0. */
double sl_stall_since(sl_thread_use before, double elapsed);

#endif
