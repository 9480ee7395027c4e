#include "layer/meter/meter.h"

#include "base/clock.h"
#include "layer/meter/frames.h"
#include "layer/support/notes.h"

#include <utlist.h>

enum {
    NOTE_LIMIT = 16,
};

/* In seconds. */
#define REPORT_INTERVAL 0.1
#define STOP_PATIENCE 0.5 /* for the frames in flight */
#define EXIT_PATIENCE 3.0
#define LONE_FRAME_PATIENCE 1.0 /* before an app's only submission is taken for all there is */

static uint32_t frames_wanted(const sl_meter *meter) {
    return meter->order.pass_frames + meter->order.plain_frames;
}

static bool wants_frames(const sl_meter *meter) {
    return !meter->stopping && meter->frames_kept < frames_wanted(meter);
}

/* The hooks go quiet as soon as the last frame is on its way. */
static void publish_needs(const sl_meter *meter) {
    sl_layer.metering = meter && wants_frames(meter);
    sl_layer.metering_passes =
        sl_layer.metering && meter && meter->frames_kept < meter->order.pass_frames;
}

void sl_meter_note(sl_meter *meter, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    sl_notes_add(meter->shared.arena, &meter->notes, NOTE_LIMIT, format, arguments);
    va_end(arguments);
}

/* Frames. */

static bool any_device_presents(void) {
    const sl_gpu *gpu = sl_layer.gpus;
    while (gpu && !gpu->presents) {
        gpu = gpu->next;
    }
    return gpu;
}

sl_meter *sl_meter_for(sl_gpu *gpu, bool works) {
    sl_meter *meter = sl_layer.meter;
    if (!meter || !wants_frames(meter)) {
        return NULL;
    }
    if (!meter->gpu && works && (gpu->presents || !any_device_presents())) {
        meter->gpu = gpu;
        meter->device = sl_string_copy(meter->shared.arena, gpu->description.name);
        meter->calibrated = gpu->calibrates;
    }
    return meter->gpu == gpu ? meter : NULL;
}

static void cut_waits(sl_meter *meter, double moment) {
    SL_EACH (thread, meter->threads) {
        if ((*thread)->is_waiting) {
            sl_host_span part = (*thread)->wait;
            part.end_ms = moment;
            sl_meter_add_span(meter, *thread, part);
        }
    }
}

static void close_frame(sl_meter *meter, double now) {
    sl_gathered_frame *frame = meter->open;
    frame->end_ms = sl_meter_moment(meter, now);
    cut_waits(meter, frame->end_ms);
    meter->open = NULL;
    if (frame->spoiled) {
        sl_release(frame);
        return;
    }
    DL_APPEND(meter->closed, frame);
    meter->frames_kept++;
    publish_needs(meter);
    if (!wants_frames(meter)) {
        sl_wake_link();
    }
}

/* A wait that is under way keeps its place in time. */
static void move_origin(sl_meter *meter, double now) {
    SL_EACH (thread, meter->threads) {
        (*thread)->wait.begin_ms -= sl_meter_moment(meter, now);
    }
    meter->origin = now;
}

void sl_meter_turn(sl_meter *meter, double now) {
    meter->last_active = now;
    if (meter->open) {
        now = SL_MAX(now, meter->origin + meter->open->frame.begin_ms / 1000);
        close_frame(meter, now);
    }
    if (meter->frames_skipped < meter->order.skip_frames) {
        meter->frames_skipped++;
        return;
    }
    if (!wants_frames(meter)) {
        return;
    }
    if (!meter->frames_kept) {
        move_origin(meter, now);
    }
    meter->open = SL_SHARED_NEW(sl_gathered_frame);
    sl_hold(meter->open->shared.arena, meter); /* for the names of threads and queues */
    meter->open->frame =
        (sl_metered_frame){.number = meter->gpu->frames,
                           .begin_ms = sl_meter_moment(meter, now),
                           .times.gpu_timed = true,
                           .has_passes = meter->frames_kept < meter->order.pass_frames};
}

void sl_meter_spoil(const sl_gpu *gpu) {
    sl_meter *meter = sl_layer.meter;
    if (meter && meter->gpu == gpu && meter->open) {
        meter->open->spoiled = true;
    }
}

/* The frame under way will have no end. It is kept if it `is_whole`, or the only one. */
static void cut_short(sl_meter *meter, bool is_whole) {
    sl_gathered_frame *frame = meter->open;
    if (frame) {
        frame->cut_short = true;
        frame->spoiled |= !frame->runs_shaders || (meter->frames_kept && !is_whole);
        close_frame(meter, sl_clock_now());
    }
}

/* Life. */

bool sl_meter_start(const sl_app_meter *order, sl_error *error) {
    if (sl_layer.exiting) {
        return SL_FAIL(error, SL_ERROR_CANCELLED, "the app is exiting");
    }
    sl_meter_end();
    sl_meter *meter = sl_layer.meter = SL_SHARED_NEW(sl_meter);
    meter->order = *order;
    meter->order.pass_frames = SL_MIN(order->pass_frames, SL_METERED_FRAME_LIMIT);
    meter->order.plain_frames = SL_MIN(order->plain_frames, SL_METERED_FRAME_LIMIT);
    meter->origin = sl_clock_now();
    publish_needs(meter);
    if (!order->holds_launch) {
        sl_layer.launching = false;
        sl_announce();
    }
    return true;
}

static void stop(sl_meter *meter, bool is_final, double patience) {
    cut_short(meter, is_final && meter->gpu && !meter->gpu->presents);
    meter->stopping = true;
    meter->stop_by = sl_clock_now() + patience;
    publish_needs(meter);
    sl_wake_link();
}

void sl_meter_stop(uint32_t job) {
    if (sl_layer.meter && sl_layer.meter->order.job == job) {
        stop(sl_layer.meter, false, STOP_PATIENCE);
    }
}

void sl_meter_end(void) {
    sl_meter *meter = sl_layer.meter;
    if (!meter) {
        return;
    }
    sl_release(meter->open);
    while (meter->closed) {
        sl_gathered_frame *frame = meter->closed;
        DL_DELETE(meter->closed, frame);
        sl_release(frame);
    }
    sl_layer.meter = NULL;
    sl_release(meter);
    publish_needs(NULL);
    sl_announce();
}

static void await_last_report(void) {
    double deadline = sl_clock_now() + EXIT_PATIENCE;
    while (!sl_layer.exiting &&
           ((sl_layer.meter && sl_layer.meter->stopping) || sl_layer.reporting) &&
           sl_wait(deadline)) {
    }
}

void sl_meter_leave(const sl_gpu *gpu) {
    sl_meter *meter = sl_layer.meter;
    if (!meter || meter->gpu != gpu) {
        return;
    }
    cut_short(meter, !gpu->presents);
    meter->gpu = NULL;
    meter->queues.count = 0;
    if (meter->frames_kept) {
        stop(meter, true, 0);
        await_last_report();
    }
}

void sl_meter_finish_for_exit(void) {
    if (sl_layer.meter) {
        stop(sl_layer.meter, true, EXIT_PATIENCE - STOP_PATIENCE);
        await_last_report();
    }
}

/* Reports. */

static bool has_lone_frame(const sl_meter *meter, double now) {
    const sl_gathered_frame *open = meter->open;
    return open && !meter->frames_kept && !meter->gpu->presents && !open->spoiled &&
           !open->receipts && now > meter->last_active + LONE_FRAME_PATIENCE;
}

static bool is_done(const sl_meter *meter, double now) {
    bool in_flight = false;
    for (const sl_gathered_frame *frame = meter->closed; frame; frame = frame->next) {
        in_flight |= frame->receipts > 0;
    }
    return !wants_frames(meter) && (!in_flight || (meter->stopping && now > meter->stop_by));
}

static sl_metered_frames take_frames(sl_arena *arena, sl_meter *meter) {
    sl_metered_frames frames = {0};
    while (meter->closed && !meter->closed->receipts) {
        sl_gathered_frame *frame = sl_hand_over(arena, meter->closed);
        DL_DELETE(meter->closed, frame);
        sl_meter_sum_up(meter, frame);
        SL_PUSH(arena, &frames, frame->frame);
    }
    return frames;
}

bool sl_meter_advance(sl_arena *arena, sl_app_metered *report) {
    sl_meter *meter = sl_layer.meter;
    if (!meter) {
        return false;
    }
    double now = sl_clock_now();
    if (has_lone_frame(meter, now)) {
        cut_short(meter, true);
    }
    bool done = is_done(meter, now);
    bool has_news = (meter->closed && !meter->closed->receipts) ||
                    meter->frames_skipped != meter->reported_skips;
    if (!done && !(has_news && now >= meter->next_report)) {
        return false;
    }
    sl_hold(arena, meter);
    *report = (sl_app_metered){.job = meter->order.job,
                               .done = done,
                               .frames_skipped = meter->frames_skipped,
                               .metered = {.device = meter->device,
                                           .frames = take_frames(arena, meter),
                                           .calibrated = meter->calibrated,
                                           .notes = sl_strings_copy(arena, meter->notes)}};
    meter->reported_skips = meter->frames_skipped;
    meter->next_report = now + REPORT_INTERVAL;
    sl_layer.reporting = true;
    if (done) {
        sl_meter_end();
    }
    return true;
}
