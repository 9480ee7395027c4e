#include "server/jobs/monitor/samples.h"

#include <stdio.h>

enum {
    PLAIN_FRAMES = 3, /* the fewest with a median that one hitch does not move */
};

/* Of the app's time, for plain frames and again for those with passes. */
static const double share = 0.0075;

/* In seconds. */
static const double shortest_rest_of_passes = 1;
static const double longest_rest_of_times = 20; /* so that one stall does not blank the panel */
static const double order_patience = 1;
static const double recent_time = 1.5; /* after which a sample is no longer joined by the next */
static const double credit = 10; /* how far ahead of its share it samples when it has nothing */

static const double change_of_pace = 1.5; /* a ratio of frame rates, at which old times are void */

static void drop_passes(sl_samples *samples) {
    sl_arena_destroy(samples->passes_arena);
    samples->passes_arena = NULL;
    samples->passes = NULL;
}

/* What the layer does on the app's threads is measured, and the least of it is what it takes when
 * nothing intervenes. Its few commands cost the GPU no more than that again. */
static double take_times(sl_samples *samples, const sl_metered *metered) {
    double least_ms = INFINITY;
    size_t count = 0;
    SL_EACH (frame, metered->frames) {
        if (!frame->has_passes) {
            samples->recent[samples->frames++ % SL_RECENT_FRAMES].times = frame->times;
            least_ms = fmin(least_ms, frame->times.layer_ms);
            count++;
        }
    }
    return count ? 2 * least_ms * (double)count / 1000 : 0;
}

/* Keeping commands and holding passes apart show only in how much longer the frame takes. Beyond a
 * frame's worth, that is the app's own doing. */
static double cost_of_passes(const sl_frame_times *with, const sl_frame_times *without) {
    double longer = fmax(with->cpu_ms - without->cpu_ms, with->gpu_ms - without->gpu_ms);
    return (with->layer_ms + fmin(fmax(longer, 0), without->frame_ms)) / 1000;
}

static void take(sl_samples *samples, const sl_metered *metered, sl_arena *arena) {
    double now = sl_clock_now();
    if (now > samples->taken_at + recent_time) {
        samples->frames = 0;
    }
    samples->taken_at = now;
    samples->fps = 0;
    samples->times_paid_at =
        fmin(fmax(samples->times_paid_at, now) + take_times(samples, metered) / share,
             now + longest_rest_of_times);
    snprintf(samples->note, sizeof samples->note, "%s",
             metered->notes.count ? metered->notes.items[0] : "");
    const sl_metered_frame *passes = sl_metered_typical_passes(metered);
    if (passes) {
        sl_frame_times typical = sl_metered_typical(metered);
        double rest =
            fmax(cost_of_passes(&passes->times, &typical) / share, shortest_rest_of_passes);
        samples->passes_paid_at = fmax(samples->passes_paid_at, now) + rest;
        drop_passes(samples);
        samples->passes_arena = sl_arena_create();
        sl_arena_hold(samples->passes_arena, arena);
        samples->passes = passes;
    }
}

static void finish(sl_samples *samples) {
    sl_metering *metering = samples->under_way;
    bool is_whole = metering->done;
    metering->interrupted = true;
    const sl_metered *metered = sl_metering_finish(metering, 0, 0);
    if (is_whole && metered->frames.count) {
        take(samples, metered, metering->arena);
    }
    samples->under_way = NULL;
    sl_arena_destroy(metering->arena);
}

static bool is_due(double paid_at, bool has_any, double now) {
    return now >= paid_at - (has_any ? 0 : credit);
}

static void order(sl_samples *samples, bool with_passes) {
    sl_context context = {.server = samples->app->session->server, .arena = sl_arena_create()};
    sl_app_meter wanted = {
        .pass_frames = with_passes, .plain_frames = PLAIN_FRAMES, .holds_launch = true};
    samples->under_way = sl_metering_create(&context, samples->app, wanted);
    sl_error ignored;
    if (!sl_metering_send(samples->under_way, sl_clock_now() + order_patience, &ignored)) {
        finish(samples);
    }
}

static bool is_outgrown(const sl_samples *samples, double fps, double now) {
    double ratio = fps / samples->fps;
    return samples->frames && now > samples->taken_at + recent_time &&
           (ratio > change_of_pace || ratio < 1 / change_of_pace);
}

void sl_samples_advance(sl_samples *samples, double fps) {
    sl_app *app = samples->app;
    if (samples->edits != app->edits) {
        sl_samples_forget(samples);
        *samples = (sl_samples){.app = app, .edits = app->edits}; /* the user waits to see it */
    }
    if (samples->under_way && (samples->under_way->done || app->metering != samples->under_way)) {
        finish(samples);
    }
    double now = sl_clock_now();
    samples->fps = samples->fps > 0 ? samples->fps : fps;
    if (is_outgrown(samples, fps, now)) {
        samples->frames = 0;
        drop_passes(samples);
    }
    if (!app->metering && !app->busy.held && is_due(samples->times_paid_at, samples->frames, now)) {
        order(samples, is_due(samples->passes_paid_at, samples->passes, now));
    }
}

void sl_samples_pause(sl_samples *samples) {
    if (samples->under_way) {
        finish(samples);
    }
}

bool sl_samples_times(sl_samples *samples, sl_frame_times *times) {
    size_t count = SL_MIN(samples->frames, SL_RECENT_FRAMES);
    *times = sl_metered_typical(&(sl_metered){.frames = {samples->recent, count, 0}});
    return count;
}

void sl_samples_forget(sl_samples *samples) {
    sl_samples_pause(samples);
    drop_passes(samples);
    samples->frames = 0;
}
