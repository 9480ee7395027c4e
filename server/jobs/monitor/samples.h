/* A monitored app's times, from a few metered frames now and then. Metering claims nothing: a job
 * that needs the app takes the order's place, or has its frames passed over. */
#ifndef SL_SERVER_JOBS_MONITOR_SAMPLES_H
#define SL_SERVER_JOBS_MONITOR_SAMPLES_H

#include "server/jobs/meter.h"

enum {
    SL_RECENT_FRAMES = 9,
};

/* Start with a zeroed one that has an app. */
typedef struct sl_samples {
    sl_app *app;
    sl_metering *under_way; /* in an arena of its own, or NULL */
    uint64_t edits;         /* of the app, that the rest has seen */

    /* When the samples so far will have been paid for. */
    double times_paid_at;
    double passes_paid_at;

    sl_metered_frame recent[SL_RECENT_FRAMES]; /* only their times */
    size_t frames;                             /* that have entered it */
    double taken_at;
    double fps; /* then */

    sl_arena *passes_arena;
    const sl_metered_frame *passes; /* the latest frame with them, or NULL */
    char note[256];                 /* the layer's first, or empty */
} sl_samples;

/* Takes in a sample that is complete, drops those that the app has outgrown, and orders the next if
 * it is due and the app is free. */
void sl_samples_advance(sl_samples *samples, double fps);

/* Gives up the sample under way, if any. */
void sl_samples_pause(sl_samples *samples);

/* False if there are none. */
bool sl_samples_times(sl_samples *samples, sl_frame_times *times);

/* Also frees what it holds. */
void sl_samples_forget(sl_samples *samples);

#endif
