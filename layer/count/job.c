#include "layer/count/job.h"

#include "base/clock.h"
#include "base/log.h"
#include "layer/commands/receipts.h"
#include "layer/support/notes.h"
#include "layer/timing/timer.h"

enum {
    NOTE_LIMIT = 64,
    EAGER_PIPELINE_LIMIT = 32,
};

/* In seconds. */
#define REPORT_INTERVAL 0.2
#define LAUNCH_PATIENCE 30.0 /* for the server's order, and for each pipeline */
#define FRAME_PATIENCE 1.0   /* for the frame under way when the job is stopped */
#define DEVICE_PATIENCE 20.0 /* for the work in flight then */
#define SEND_PATIENCE 3.0
#define QUIET_DEVICE 0.5 /* without a frame, while another device has all of its own */

void sl_job_note(const char *format, ...) {
    sl_job *job = sl_layer.job;
    if (!job || job->resting || job->notes.count == NOTE_LIMIT) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    job->has_news |= sl_notes_add(job->order_arena, &job->notes, NOTE_LIMIT, format, arguments);
    va_end(arguments);
    if (job->notes.count == NOTE_LIMIT) {
        job->notes.items[NOTE_LIMIT - 1] = "more ran uncounted than is listed here";
    }
}

/* Most pipelines are left until they are submitted. Those of a named shader are likely to be, and
 * an app that draws on demand has few frames to spare. */
static void request_named(const sl_job *job) {
    size_t requested = 0;
    SL_EACH (id, job->order.shaders) {
        sl_error unknown;
        const sl_known_shader *shader = sl_shader_find(*id, &unknown);
        for (const sl_pipeline_stage *user = shader ? shader->users : NULL;
             user && requested < EAGER_PIPELINE_LIMIT; user = user->next) {
            if (!user->pipeline->is_library && user->pipeline->count_state == SL_COUNT_UNASKED) {
                sl_job_request(user->pipeline);
                user->pipeline->awaited = true;
                requested++;
            }
        }
    }
}

static sl_job *create_job(void) {
    sl_arena *arena = sl_arena_create();
    sl_job *job = SL_NEW(arena, sl_job);
    *job = (sl_job){.arena = arena, .order_arena = sl_arena_create_in(arena)};
    return job;
}

/* All but the probes and the results' memory starts afresh. */
static void take_order(sl_job *job, const sl_app_count *order) {
    sl_arena *arena = job->order_arena;
    sl_arena_reset(arena);
    *job = (sl_job){.arena = job->arena,
                    .order_arena = arena,
                    .order = *order,
                    .launched = sl_layer.launching,
                    .probes = job->probes,
                    .queue = job->queue,
                    .results = job->results};
    job->order.shaders = sl_strings_copy(arena, order->shaders);
    job->order.pass = sl_string_copy(arena, order->pass);
    if (order->capture) {
        sl_capture_order *capture = SL_NEW(arena, sl_capture_order);
        sl_json_clone(arena, &sl_capture_order_type, order->capture, capture);
        job->order.capture = capture;
    }
    job->filter = (sl_pass_filter){.arena = arena, .label = job->order.pass};
    SL_EACH (result, job->results) {
        (*result)->ran = false;
    }
    for (const sl_probe *probe = job->probes; probe; probe = probe->hh.next) {
        if (probe->failure) {
            sl_job_note("%s", probe->failure);
        }
    }
}

bool sl_job_start(const sl_app_count *order, sl_error *error) {
    if (sl_layer.job && !sl_layer.job->resting) {
        return SL_FAIL(error, SL_ERROR_LIMIT, "the app is already being profiled");
    }
    if (sl_layer.exiting) {
        return SL_FAIL(error, SL_ERROR_CANCELLED, "the app is exiting");
    }
    if (!sl_layer.job || sl_layer.job->order.job != order->resumes) {
        sl_job_end();
        sl_layer.job = create_job();
    }
    take_order(sl_layer.job, order);
    sl_layer.counting = true;
    sl_layer.sizing = order->sizes;
    sl_layer.capturing = order->capture != NULL;
    sl_layer.narrowing = order->pass || order->draw;
    sl_layer.launching = false;
    for (sl_gpu *gpu = sl_layer.gpus; gpu; gpu = gpu->next) {
        sl_window_reopen(gpu);
    }
    request_named(sl_layer.job);
    sl_announce();
    return true;
}

void sl_job_stop(void) {
    sl_job *job = sl_layer.job;
    if (job && !job->stopping) {
        job->stopping = true;
        job->stopped_at = sl_clock_now();
    }
}

void sl_job_end(void) {
    sl_job *job = sl_layer.job;
    if (!job) {
        return;
    }
    /* Once the app is exiting its driver may be gone, and with it the need to free anything. */
    for (sl_gpu *gpu = sl_layer.gpus; gpu && !sl_layer.exiting; gpu = gpu->next) {
        for (sl_pipeline *pipeline = gpu->pipelines; pipeline; pipeline = pipeline->next) {
            sl_job_forget(pipeline);
        }
        sl_window_release(gpu);
        sl_gpu_trim(gpu);
    }
    if (!sl_layer.exiting) {
        sl_job_drop_probes();
        sl_arena_destroy(job->arena);
        sl_layer.job = NULL;
        sl_layer.counting = sl_layer.narrowing = sl_layer.sizing = sl_layer.capturing = false;
    }
    sl_announce();
}

void sl_job_release(uint32_t job) {
    if (sl_layer.job && sl_layer.job->order.job == job) {
        sl_layer.job->order.rests = false;
        if (sl_layer.job->resting) {
            sl_job_end();
        }
    }
}

static void rest(sl_job *job) {
    job->resting = job->stopping = true;
    job->launched = false;
    sl_layer.counting = sl_layer.narrowing = sl_layer.sizing = sl_layer.capturing = false;
    sl_job_tidy();
    sl_announce();
}

static bool has_gone_quiet(const sl_job *job, const sl_gpu *gpu, double now) {
    return !gpu->pipelines ||
           (now > SL_MAX(job->filled_at, gpu->window.last_active) + QUIET_DEVICE &&
            !gpu->receipts && !job->queue && !sl_layer.building);
}

/* Closes the windows that have nothing more to wait for, and says whether the job is done. */
static bool is_done(sl_job *job, double now) {
    bool done = job->stopping || job->filled_at != 0;
    for (sl_gpu *gpu = sl_layer.gpus; gpu; gpu = gpu->next) {
        sl_window *window = &gpu->window;
        if (job->stopping ? !window->ran || now > job->stopped_at + FRAME_PATIENCE
                          : job->filled_at != 0 && has_gone_quiet(job, gpu, now)) {
            sl_window_close(gpu);
        }
        sl_receipts_poll(gpu);
        done = done && window->closed && window->settled == window->frames;
    }
    if (!done && job->stopping && now > job->stopped_at + DEVICE_PATIENCE) {
        sl_job_note("the last frames are left out: the device did not finish them");
        return true;
    }
    return done;
}

static sl_bytes copy_bytes(sl_arena *arena, sl_bytes bytes) {
    return (sl_bytes){sl_arena_copy(arena, bytes.data, bytes.size), bytes.size};
}

sl_tally sl_tally_copy(sl_arena *arena, sl_tally tally) {
    sl_tally copy = {.id = sl_string_copy(arena, tally.id),
                     .device = tally.device,
                     .counters = copy_bytes(arena, tally.counters),
                     .hidden_counted = tally.hidden_counted,
                     .tripped_loop = tally.tripped_loop,
                     .width = tally.width,
                     .height = tally.height,
                     .driver = sl_driver_report_copy(arena, tally.driver)};
    SL_EACH (constant, tally.constants) {
        SL_PUSH(arena, &copy.constants, {constant->id, copy_bytes(arena, constant->value)});
    }
    return copy;
}

static sl_app_counters take_report(sl_arena *arena, const sl_job *job, bool done) {
    sl_app_counters report = {.job = job->order.job,
                              .frames = job->frames_of_past_gpus,
                              .frames_skipped = job->frames_skipped,
                              .draws = job->draws,
                              .done = done,
                              .notes = sl_strings_copy(arena, job->notes),
                              .search = sl_pass_filter_report(arena, &job->filter)};
    for (const sl_gpu *gpu = sl_layer.gpus; gpu; gpu = gpu->next) {
        report.frames = SL_MAX(report.frames, gpu->window.settled);
    }
    SL_EACH (result, job->results) {
        if ((*result)->ran) {
            SL_PUSH(arena, &report.tallies, sl_tally_copy(arena, (*result)->tally));
        }
    }
    return report;
}

bool sl_job_advance(sl_arena *arena, sl_app_counters *report) {
    sl_job *job = sl_layer.job;
    if (!job || job->resting) {
        return false;
    }
    double now = sl_clock_now();
    bool done = is_done(job, now);
    if (!done && !(job->has_news && now >= job->next_report)) {
        return false;
    }
    *report = take_report(arena, job, done);
    job->has_news = false;
    job->next_report = now + REPORT_INTERVAL;
    job->has_reported_frames = report->frames > 0;
    sl_layer.reporting = true;
    if (done && job->order.rests) {
        rest(job);
    } else if (done) {
        sl_job_end();
    }
    return true;
}

bool sl_job_cut_short(sl_arena *arena, sl_app_counters *report) {
    if (!sl_layer.job || !sl_layer.job->stopping || sl_layer.job->resting || sl_layer.exiting) {
        return false;
    }
    *report = take_report(arena, sl_layer.job, true);
    sl_job_end();
    return true;
}

void sl_job_reported(void) {
    sl_layer.reporting = false;
    sl_announce();
}

void sl_job_leave(sl_gpu *gpu) {
    sl_job *job = sl_layer.job;
    if (job) {
        job->frames_of_past_gpus = SL_MAX(job->frames_of_past_gpus, gpu->window.settled);
        job->next_report = 0;
        sl_wake_link();
    }
    sl_window_release(gpu);
    double deadline = sl_clock_now() + SEND_PATIENCE;
    while (!sl_layer.exiting &&
           (sl_layer.reporting || (sl_layer.job && sl_layer.job->has_news) || sl_timer_flush()) &&
           sl_wait(deadline)) {
    }
}

void sl_job_finish_for_exit(void) {
    bool in_flight = false;
    for (sl_gpu *gpu = sl_layer.gpus; gpu; gpu = gpu->next) {
        sl_window_close(gpu);
        in_flight |= gpu->receipts != NULL;
    }
    sl_job_release(sl_layer.job ? sl_layer.job->order.job : 0);
    sl_job_stop();
    sl_wake_link();
    double deadline = sl_clock_now() + SEND_PATIENCE + (in_flight ? DEVICE_PATIENCE : 0);
    while ((sl_layer.job || sl_layer.reporting || sl_timer_flush()) && sl_wait(deadline)) {
    }
}

static void lose_patience(void) {
    sl_log_warning("the server is not answering, so the app goes on without waiting for it");
    sl_layer.launching = false;
    if (sl_layer.job) {
        sl_layer.job->launched = false;
        sl_job_note("the app's first frames ran uncounted: their counters took too long to build");
    }
    sl_announce();
}

void sl_job_await_launch(void) {
    double deadline = sl_layer.launching ? sl_clock_now() + LAUNCH_PATIENCE : 0;
    while (sl_layer.launching && !sl_layer.exiting) {
        if (!sl_wait(deadline)) {
            lose_patience();
        }
    }
}

static bool is_worth_waiting_for(const sl_pipeline *pipeline) {
    return pipeline && sl_layer.job && sl_layer.job->launched && !sl_layer.exiting &&
           (pipeline->count_state == SL_COUNT_QUEUED || pipeline->count_state == SL_COUNT_BUILDING);
}

void sl_job_await(const sl_pipeline *pipeline) {
    double deadline = is_worth_waiting_for(pipeline) ? sl_clock_now() + LAUNCH_PATIENCE : 0;
    while (is_worth_waiting_for(pipeline)) {
        if (!sl_wait(deadline)) {
            lose_patience();
        }
    }
}
