#include "layer/meter/work.h"

#include "base/clock.h"
#include "layer/capture/capture.h"
#include "layer/meter/batches.h"
#include "layer/meter/stall.h"
#include "layer/meter/waits.h"
#include "layer/pipelines/shaders.h"

#include <string.h>

enum {
    FRAMES_RECORDED_AHEAD = 4, /* the most that are passed over for want of their commands */
};

struct sl_metered_work {
    sl_arena *arena;
    sl_meter *meter;
    sl_gathered_frame *frame;
    sl_gpu *gpu;
    sl_meter_queue *queue;
    sl_batches batches;
    bool runs_shaders;
    const sl_receipt *receipt;
    SL_ARRAY(VkCommandBuffer) brackets; /* two for each batch that can have them */
    double began, called, returned;
    sl_thread_use use_when_called;
    double stalled; /* seconds of the driver's call */
};

/* What a receipt brings back: a pair of timestamps for each of `passes`, and then for each batch.
 */
struct sl_meter_readings {
    sl_meter *meter;
    sl_gathered_frame *frame;
    sl_meter_queue *queue;
    sl_numbers passes; /* of the frame's */
    double submitted;
};

static sl_meter_queue *queue_of(sl_meter *meter, VkQueue handle) {
    SL_EACH (queue, meter->queues) {
        if ((*queue)->handle == handle) {
            return *queue;
        }
    }
    sl_arena *arena = meter->shared.arena;
    sl_meter_queue *queue = SL_NEW(arena, sl_meter_queue);
    queue->handle = handle;
    queue->name = sl_format(arena, "queue %zu", meter->queues.count + 1);
    SL_PUSH(arena, &meter->queues, queue);
    return queue;
}

sl_metered_work *sl_meter_admit(sl_arena *arena, sl_gpu *gpu, VkQueue queue, sl_batches batches,
                                bool runs_shaders) {
    sl_meter *meter = sl_meter_for(gpu, runs_shaders);
    if (!meter) {
        return NULL;
    }
    double now = meter->last_active = sl_clock_now();
    sl_meter_forget_polls();
    sl_meter_this_thread(meter)->drives = true;
    if (runs_shaders &&
        (!gpu->presents || (!gpu->frames && !gpu->frame_has_work && !meter->open))) {
        sl_meter_turn(meter, now);
    }
    sl_last_work_follow(&meter->last_work, queue, batches, runs_shaders);
    if (batches.fence == meter->acquire_fence) {
        meter->acquire_fence = VK_NULL_HANDLE;
    }
    if ((sl_layer.job && !gpu->window.closed && !sl_capture_is_pausing(gpu)) || sl_layer.timing) {
        sl_meter_spoil(gpu);
    }
    if (!meter->open || meter->open->spoiled) {
        return NULL;
    }
    meter->open->runs_shaders |= runs_shaders;
    sl_metered_work *work = SL_NEW(arena, sl_metered_work);
    *work = (sl_metered_work){.arena = arena,
                              .meter = meter,
                              .frame = sl_hold(arena, meter->open),
                              .gpu = gpu,
                              .queue = queue_of(meter, queue),
                              .batches = batches,
                              .runs_shaders = runs_shaders,
                              .began = now};
    return work;
}

/* Passes. */

static int compare_shaders(const void *a, const void *b) {
    return strcmp(((const sl_shader_draws *)a)->id, ((const sl_shader_draws *)b)->id);
}

static void list_shaders(const sl_metered_work *work, const sl_pass *pass, sl_metered_pass *entry) {
    SL_ARRAY(sl_shader_draws) all = {0};
    SL_EACH (use, pass->uses) {
        const sl_pipeline *pipeline = use->binding->pipeline;
        for (size_t i = 0; pipeline && i < pipeline->stages.count; i++) {
            const sl_pipeline_stage *stage = &pipeline->stages.items[i];
            if (!stage->is_sibling) {
                SL_PUSH(work->arena, &all, {stage->shader->id.text, use->draws});
            }
        }
    }
    SL_SORT(all, compare_shaders);
    sl_arena *arena = work->frame->shared.arena;
    sl_shader_draws *last = NULL;
    SL_EACH (each, all) {
        if (!last || strcmp(last->id, each->id) != 0) {
            last = SL_APPEND(arena, &entry->shaders);
            last->id = sl_string_copy(arena, each->id);
        }
        last->draws += each->draws;
    }
}

/* Enters them all in the frame, and returns those that can be timed. */
static sl_passes enter_passes(const sl_metered_work *work, sl_passes passes, sl_numbers *numbers) {
    sl_arena *arena = work->frame->shared.arena;
    sl_metered_frame *frame = &work->frame->frame;
    sl_passes timed = {0};
    SL_EACH (pass, passes) {
        const char *obstacle = sl_stamps_obstacle(work->gpu, *pass);
        if (!obstacle) {
            SL_PUSH(work->arena, &timed, *pass);
            SL_PUSH(arena, numbers, (uint32_t)frame->passes.count);
        }
        sl_metered_pass *entry = SL_APPEND(arena, &frame->passes);
        *entry = (sl_metered_pass){.name = sl_string_copy(arena, (*pass)->name),
                                   .queue = work->queue->name,
                                   .untimed =
                                       obstacle ? obstacle : "the driver failed to take timestamps",
                                   .draws = (*pass)->draws};
        list_shaders(work, *pass, entry);
    }
    return timed;
}

/* The commands of one-time buffers are kept only from the order on, so a few frames later may do
 * better. False if this one is passed over. */
static bool accept_refusals(const sl_metered_work *work, sl_workloads workloads) {
    sl_meter *meter = work->meter;
    SL_EACH (workload, workloads) {
        if (!workload->refusal || !workload->recording->runs_shaders) {
            continue;
        }
        if (meter->frames_ahead < FRAMES_RECORDED_AHEAD) {
            meter->frames_ahead++;
            work->frame->spoiled = true;
            return false;
        }
        sl_meter_note(meter, "the passes of a command buffer are not timed, because of %s",
                      workload->refusal);
    }
    return true;
}

/* Batches. */

static void lose_gpu_time(sl_meter *meter, sl_gathered_frame *frame, const char *reason) {
    frame->frame.times.gpu_timed = false;
    sl_meter_note(meter, "GPU time is unknown: %s", reason);
}

static uint32_t count_brackets(const sl_metered_work *work, uint32_t family) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < work->batches.count; i++) {
        count += sl_batch_can_be_bracketed(work->batches, i);
    }
    const char *obstacle = work->gpu->unsupported ? "the layer leaves this device alone"
                           : !work->gpu->timestamp_bits.items[family] ? "a queue has no timestamps"
                           : !count ? "the app's submissions are protected or name a device group"
                                    : NULL;
    if (obstacle && work->runs_shaders) {
        lose_gpu_time(work->meter, work->frame, obstacle);
    }
    return obstacle ? 0 : count;
}

static bool record_bracket(sl_metered_work *work, sl_receipt *receipt, const sl_stamps *stamps,
                           uint32_t family, uint32_t pair, sl_stamp_side side) {
    const sl_device_calls *calls = &work->gpu->calls;
    VkCommandBuffer commands = sl_gpu_begin_commands(receipt->arena, work->gpu, family);
    if (!commands) {
        return false;
    }
    sl_stamps_record(stamps, calls, commands, pair, side);
    SL_PUSH(work->arena, &work->brackets, commands);
    return calls->EndCommandBuffer(commands) == VK_SUCCESS;
}

static sl_stamps *make_stamps(sl_metered_work *work, sl_receipt *receipt, uint32_t family,
                              sl_passes timed, uint32_t batch_count) {
    sl_stamps *stamps =
        sl_stamps_create(receipt->arena, work->gpu, family, timed.count + batch_count);
    for (uint32_t pair = (uint32_t)timed.count; stamps && pair < stamps->pair_count; pair++) {
        if (!record_bracket(work, receipt, stamps, family, pair, SL_STAMP_BEGIN) ||
            !record_bracket(work, receipt, stamps, family, pair, SL_STAMP_END)) {
            return NULL;
        }
    }
    if (stamps) {
        sl_stamps_insert(stamps, work->arena, timed);
    }
    return stamps;
}

sl_receipt *sl_meter_stamp(sl_metered_work *work, sl_workloads workloads, sl_passes passes) {
    sl_gathered_frame *frame = work->frame;
    bool has_passes = frame->frame.has_passes;
    if (frame->spoiled || (has_passes && !accept_refusals(work, workloads))) {
        return NULL;
    }
    sl_meter_readings readings = {work->meter, frame, work->queue, .submitted = work->began};
    sl_passes timed = has_passes ? enter_passes(work, passes, &readings.passes) : (sl_passes){0};
    uint32_t family = workloads.items[0].recording->family;
    uint32_t batch_count = count_brackets(work, family);
    sl_receipt *receipt = batch_count ? sl_receipt_create(work->gpu, work->queue->handle) : NULL;
    if (!receipt) {
        frame->frame.times.gpu_timed &= !batch_count;
        return NULL;
    }
    sl_hold(receipt->arena, frame);
    frame->receipts++;
    receipt->meter_readings = sl_arena_copy(receipt->arena, &readings, sizeof readings);
    receipt->stamps = make_stamps(work, receipt, family, timed, batch_count);
    work->receipt = receipt;
    return receipt;
}

void sl_meter_bracket(sl_metered_work *work) {
    const VkCommandBuffer *next = work->brackets.items;
    bool stamped = work->receipt && work->receipt->stamps;
    for (uint32_t i = 0; stamped && i < work->batches.count; i++) {
        if (sl_batch_can_be_bracketed(work->batches, i)) {
            sl_batch_bracket(work->arena, work->batches, i, next[0], next[1]);
            next += 2;
        }
    }
    work->use_when_called = sl_thread_use_now();
    work->called = sl_clock_now();
    if (work->receipt) {
        work->receipt->meter_readings->submitted = work->called;
    }
}

void sl_meter_returned(sl_metered_work *work) {
    work->returned = sl_clock_now();
    work->stalled = sl_stall_since(work->use_when_called, work->returned - work->called);
}

void sl_meter_submitted(const sl_metered_work *work) {
    sl_lock();
    sl_meter *meter = work->meter;
    sl_gathered_frame *open = meter == sl_layer.meter ? meter->open : NULL;
    if (open) {
        double called = sl_meter_moment(meter, work->called);
        double returned = sl_meter_moment(meter, work->returned);
        const char *call = work->batches.infos2 ? "vkQueueSubmit2" : "vkQueueSubmit";
        double asleep = sl_meter_moment(meter, work->returned - work->stalled);
        sl_meter_thread *thread = sl_meter_this_thread(meter);
        sl_meter_add_span(
            meter, thread,
            (sl_host_span){SL_SPAN_SUBMIT, call, .begin_ms = called, .end_ms = asleep});
        if (work->stalled > 0) {
            sl_meter_add_span(
                meter, thread,
                (sl_host_span){SL_SPAN_STALL, call, .begin_ms = asleep, .end_ms = returned});
        }
        SL_PUSH(open->shared.arena, &open->own_work, {sl_meter_moment(meter, work->began), called});
        SL_PUSH(open->shared.arena, &open->own_work,
                {returned, sl_meter_moment(meter, sl_clock_now())});
    }
    sl_unlock();
}

/* Results. */

/* False if the device's clock has run back. */
static bool place(const sl_receipt *receipt, uint32_t pair, double *begin_ms, double *end_ms) {
    const sl_meter_readings *readings = receipt->meter_readings;
    double length = sl_stamps_milliseconds(receipt->stamps, pair);
    if (isnan(length)) {
        return false;
    }
    uint64_t ticks = sl_stamps_ticks(receipt->stamps, pair, SL_STAMP_BEGIN);
    *begin_ms = sl_meter_moment(readings->meter,
                                sl_clock_time_of(&readings->queue->tie, receipt->stamps, ticks));
    *end_ms = *begin_ms + length;
    return true;
}

void sl_meter_absorb(const sl_receipt *receipt) {
    static const char runs_back[] = "the device's timestamps run back";
    const sl_meter_readings *readings = receipt->meter_readings;
    if (!readings || readings->meter != sl_layer.meter) {
        return;
    }
    sl_meter *meter = readings->meter;
    sl_gathered_frame *frame = readings->frame;
    const sl_stamps *stamps = receipt->stamps;
    frame->receipts--;
    if (!stamps) {
        lose_gpu_time(meter, frame, "the driver failed to take timestamps");
        return;
    }
    uint32_t pass_count = (uint32_t)readings->passes.count;
    if (!sl_clock_calibrate(&readings->queue->tie, receipt->gpu)) {
        meter->calibrated = false;
        sl_clock_bound(&readings->queue->tie, stamps,
                       sl_stamps_ticks(stamps, pass_count, SL_STAMP_BEGIN), readings->submitted);
    }
    for (uint32_t pair = 0; pair < pass_count; pair++) {
        sl_metered_pass *pass = &frame->frame.passes.items[readings->passes.items[pair]];
        pass->untimed = place(receipt, pair, &pass->begin_ms, &pass->end_ms) ? NULL : runs_back;
    }
    for (uint32_t pair = pass_count; pair < stamps->pair_count; pair++) {
        sl_queue_span batch = {.queue = readings->queue->name};
        if (place(receipt, pair, &batch.begin_ms, &batch.end_ms)) {
            SL_PUSH(frame->shared.arena, &frame->frame.batches, batch);
        } else {
            lose_gpu_time(meter, frame, runs_back);
        }
    }
}
