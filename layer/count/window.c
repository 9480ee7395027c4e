#include "layer/count/window.h"

#include "base/clock.h"
#include "layer/capture/capture.h"
#include "layer/commands/receipts.h"
#include "layer/commands/replay.h"
#include "layer/count/job.h"
#include "layer/pipelines/guards.h"

enum {
    /* More than an app has frames in flight. One that spoils this many does so every frame. */
    PATIENCE_FRAMES = 16,
};

static size_t counter_count(const sl_counter_set *set) {
    return set->size / sizeof(uint64_t);
}

static void rebase(sl_counter_set *set) {
    memcpy(set->base, set->seen, set->size - set->maxima_size);
}

static void disown_receipts(const sl_gpu *gpu) {
    for (sl_receipt *receipt = gpu->receipts; receipt; receipt = receipt->next) {
        receipt->frame = 0;
    }
}

void sl_window_open(sl_gpu *gpu) {
    if (sl_layer.job) {
        disown_receipts(gpu);
        gpu->window = (sl_window){.skip = sl_layer.job->order.skip_frames,
                                  .patience = PATIENCE_FRAMES,
                                  .closed = sl_layer.job->stopping,
                                  .last_active = sl_clock_now(),
                                  .spoiled = gpu->frame_has_work};
        sl_capture_turn(gpu, false);
    }
}

void sl_window_release(sl_gpu *gpu) {
    sl_counter_set *set = gpu->window.sets;
    HASH_CLEAR(hh, gpu->window.sets);
    while (set) {
        sl_counter_set *next = set->hh.next;
        set->result = NULL;
        sl_release(set);
        set = next;
    }
    gpu->window = (sl_window){.closed = true};
    sl_capture_turn(gpu, false);
}

void sl_window_release_shader(sl_gpu *gpu, const char *id) {
    sl_counter_set *set, *next;
    HASH_ITER (hh, gpu->window.sets, set, next) {
        if (sl_string_equal(set->result->tally.id, id)) {
            HASH_DEL(gpu->window.sets, set);
            set->result->ran = false;
            set->result = NULL;
            sl_release(set);
        }
    }
}

/* A buffer that got its counters at bind goes on counting while the job rests. */
bool sl_window_needs_copies(const sl_gpu *gpu) {
    return !gpu->window.closed || (sl_layer.job && sl_layer.job->order.rests);
}

static void restart(sl_gpu *gpu) {
    sl_window *window = &gpu->window;
    disown_receipts(gpu);
    for (sl_counter_set *set = window->sets; set; set = set->hh.next) {
        rebase(set);
        set->unsettled = false;
        set->result->ran = false;
    }
    window->frames = window->settled = window->horizon = 0;
}

void sl_window_reopen(sl_gpu *gpu) {
    sl_counter_set *sets = gpu->window.sets;
    sl_window_open(gpu);
    gpu->window.sets = sets;
    restart(gpu);
}

/* Has a full window wait for a later frame, if the order wants another captured. */
static bool begin_pause(sl_window *window) {
    const sl_capture_order *capture = sl_layer.job->order.capture;
    window->renews = capture && window->pauses < capture->pauses.count;
    if (window->renews) {
        window->skip = capture->pauses.items[window->pauses++];
    }
    return window->renews;
}

void sl_window_end_frame(sl_gpu *gpu) {
    sl_job *job = sl_layer.job;
    sl_window *window = &gpu->window;
    if (!job || window->closed) {
        return;
    }
    if (window->skip || window->ran || window->frames) {
        window->last_active = sl_clock_now();
    }
    bool counted = false;
    if (window->skip) {
        window->skip--;
        window->skipped++;
        job->frames_skipped = SL_MAX(job->frames_skipped, window->skipped);
        job->has_news = true;
    } else if (window->spoiled) {
        restart(gpu);
    } else if (window->ran || (window->frames && !window->renews)) {
        window->frames++;
        counted = true;
    }
    window->patience -= window->tried_patience && window->patience;
    window->draws = 0;
    window->ran = window->spoiled = window->tried_patience = false;
    bool full = counted && window->frames == job->order.frames && !begin_pause(window);
    window->closed = full || job->stopping;
    if (full && job->filled_at == 0) {
        job->filled_at = sl_clock_now();
    }
    sl_capture_turn(gpu, counted);
}

void sl_window_close(sl_gpu *gpu) {
    if (gpu->window.ran) {
        sl_window_end_frame(gpu);
    }
    gpu->window.closed = true;
    sl_capture_turn(gpu, false);
}

void sl_window_abandon(sl_gpu *gpu) {
    sl_window *window = &gpu->window;
    if (!window->closed || window->settled < window->frames) {
        sl_job_note("the device was lost, so its last frames are left out");
    }
    window->frames = window->settled;
    window->ran = false;
    window->closed = true;
}

/* A launch has one chance at each frame, and an endless job would lose all that it has. */
static bool may_restart(const sl_window *window) {
    const sl_job *job = sl_layer.job;
    return !job->launched && !job->stopping && (job->order.frames || window->frames == 0);
}

/* Spoils the frame for a cause that may pass. False if it is no use hoping. */
static bool try_next_frame(sl_window *window) {
    bool hopeful = may_restart(window) && window->patience;
    window->spoiled |= hopeful;
    window->tried_patience |= hopeful;
    return hopeful;
}

static void request(sl_pipeline *pipeline) {
    if (pipeline->count_state == SL_COUNT_UNASKED) {
        sl_window *window = &pipeline->gpu->window;
        sl_job_request(pipeline);
        pipeline->awaited = window->patience > 0;
        window->tried_patience |= pipeline->count_state != SL_COUNT_SETTLED;
    }
}

static bool is_open(const sl_gpu *gpu) {
    return sl_layer.job && !gpu->window.closed;
}

bool sl_window_is_restless(const sl_gpu *gpu) {
    return is_open(gpu) && !sl_layer.job->launched && gpu->window.patience <= PATIENCE_FRAMES / 2;
}

sl_version *sl_window_version_at_bind(sl_pipeline *pipeline) {
    sl_job_await_launch();
    if (!is_open(pipeline->gpu) || sl_layer.narrowing || !sl_job_wants(pipeline)) {
        return NULL;
    }
    request(pipeline);
    sl_job_await(pipeline);
    return pipeline->counted;
}

/* Returns whether the workload runs a shader of the job. */
static bool request_all(const sl_workload *workload) {
    bool wanted = false;
    SL_EACH (binding, workload->bindings) {
        if (sl_job_wants(binding->pipeline)) {
            wanted = true;
            if (binding->pipeline) {
                request(binding->pipeline);
            }
        }
    }
    return wanted;
}

static void check_binding(sl_window *window, const sl_binding *binding, const char *refusal) {
    const sl_pipeline *pipeline = binding->pipeline;
    if (!pipeline) {
        sl_job_note(
            "a pipeline ran uncounted: the app made it in a way that Shadeline does not know");
    } else if (pipeline->count_state != SL_COUNT_SETTLED) {
        if (pipeline->awaited && may_restart(window)) {
            window->spoiled = true;
        } else {
            sl_job_note("a new pipeline ran uncounted until its counters were ready");
        }
    } else if (pipeline->counted && pipeline->counted != binding->version && refusal &&
               !try_next_frame(window)) {
        sl_job_note("a command buffer ran uncounted: it cannot be replayed, because of %s",
                    refusal);
    }
}

/* Counted work from before the window must not overlap it, and only its own queue keeps it apart.
 */
static void check_other_queues(sl_gpu *gpu, VkQueue queue) {
    for (const sl_receipt *receipt = gpu->receipts; receipt; receipt = receipt->next) {
        if (receipt->frame == 0 && receipt->samples.count && receipt->queue != queue &&
            sl_receipt_is_pending(receipt) && !try_next_frame(&gpu->window)) {
            sl_job_note("the first frame's counts are approximate: another queue was still running "
                        "the frame before");
        }
    }
}

uint32_t sl_window_admit(sl_gpu *gpu, VkQueue queue, const sl_workload *workloads, size_t count) {
    sl_window *window = &gpu->window;
    bool wanted = false;
    for (size_t i = 0; i < count && is_open(gpu); i++) {
        wanted |= request_all(&workloads[i]);
    }
    if (!wanted || window->skip) {
        return 0;
    }
    for (size_t i = 0; i < count; i++) {
        SL_EACH (binding, workloads[i].bindings) {
            sl_job_await(binding->pipeline);
        }
    }
    if (!is_open(gpu)) {
        return 0;
    }
    if (window->renews) {
        window->renews = false;
        restart(gpu);
    }
    window->ran = true;
    for (size_t i = 0; i < count; i++) {
        SL_EACH (binding, workloads[i].bindings) {
            if (workloads[i].recording->runs_shaders && sl_job_wants(binding->pipeline)) {
                check_binding(window, binding, workloads[i].refusal);
            }
        }
    }
    if (!window->spoiled) {
        check_other_queues(gpu, queue);
    }
    return window->spoiled ? 0 : window->frames + 1;
}

void sl_window_absorb(const sl_receipt *receipt) {
    SL_EACH (sample, receipt->samples) {
        sl_counter_set *set = sample->set;
        const uint64_t *copied = sample->copy.host;
        for (size_t i = 0; i < counter_count(set); i++) {
            uint64_t value = copied[i];
            set->seen[i] = SL_MAX(set->seen[i], value);
        }
        if (receipt->frame) {
            set->unsettled = true;
        } else {
            rebase(set);
        }
    }
    sl_window *window = &receipt->gpu->window;
    window->horizon = SL_MAX(window->horizon, receipt->frame ? receipt->horizon : 0);
}

void sl_window_settle(sl_gpu *gpu) {
    sl_window *window = &gpu->window;
    if (!sl_layer.job || window->settled == window->frames) {
        return;
    }
    const sl_receipt *next = gpu->receipts;
    while (next && next->frame == 0) {
        next = next->next;
    }
    uint32_t whole = next ? SL_MIN(window->frames, next->frame - 1) : window->frames;
    if (whole <= window->settled || whole < window->horizon) {
        return;
    }
    for (sl_counter_set *set = window->sets; set; set = set->hh.next) {
        for (size_t i = 0; set->unsettled && i < counter_count(set); i++) {
            set->result->totals[i] = set->seen[i] - set->base[i];
        }
        set->result->tally.tripped_loop = sl_guard_read(set->guard);
        set->result->ran |= set->unsettled;
        set->unsettled = false;
    }
    window->settled = whole;
    sl_layer.job->has_news = true;
    if (!sl_layer.job->has_reported_frames) {
        sl_layer.job->next_report = 0;
        sl_wake_link();
    }
}
