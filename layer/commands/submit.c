/* Where it is decided what runs: each command buffer is submitted as the app recorded it if that is
 * what is wanted now, and otherwise as a copy. */
#include "base/clock.h"
#include "layer/capture/capture.h"
#include "layer/commands/labels.h"
#include "layer/commands/receipts.h"
#include "layer/count/job.h"
#include "layer/count/narrow.h"
#include "layer/count/sizes.h"
#include "layer/hud/hud.h"
#include "layer/meter/waits.h"
#include "layer/meter/work.h"
#include "layer/pipelines/versions.h"
#include "layer/timing/timer.h"

typedef struct submission {
    sl_arena *arena;
    sl_gpu *gpu;
    VkQueue queue;
    SL_ARRAY(VkCommandBuffer *) places; /* of the command buffers, in copies of the app's structs */
    sl_batches batches;
    sl_receipt *receipt;
    sl_metered_work *metered; /* or NULL */
    bool counts_all;          /* of the job's pipelines, wherever they are bound */
} submission;

static submission start(VkQueue queue) {
    return (submission){.arena = sl_arena_create(), .gpu = sl_gpu_find(queue), .queue = queue};
}

static sl_receipt *receipt_of(submission *work) {
    if (!work->receipt) {
        work->receipt = sl_receipt_create(work->gpu, work->queue);
    }
    return work->receipt;
}

/* Notes that a pipeline is about to run, as this version or with NULL as the app made it. */
static void account_for(submission *work, const sl_pipeline *pipeline, const sl_version *version) {
    for (size_t i = 0; pipeline && i < pipeline->stages.count; i++) {
        sl_known_shader *shader = pipeline->stages.items[i].shader;
        sl_choice choice = version ? version->choices.items[i] : (sl_choice){0};
        if (shader->undrawn && choice.edit == shader->edit && receipt_of(work)) {
            work->receipt->shows_guards |= choice.guard != NULL;
            shader->undrawn = false;
            shader->drawn_receipt = work->gpu->receipts_issued;
            shader->drawn_on_gpu = work->gpu->description.id;
            shader->drawn_in_frame = work->gpu->frames;
        }
        if (!choice.counters || !choice.counters->result || !sl_window_needs_copies(work->gpu)) {
            continue;
        }
        if (receipt_of(work)) {
            sl_receipt_add(work->receipt, choice.counters);
        } else {
            sl_job_note("some counts are missing: the driver failed to copy them out");
        }
    }
}

static sl_version *version_for(const submission *work, const sl_pipeline *pipeline) {
    if (!pipeline) {
        return NULL;
    }
    if (work->receipt && work->receipt->readings) {
        return sl_timer_version(work->receipt, pipeline);
    }
    return work->counts_all && pipeline->counted ? pipeline->counted : pipeline->edited;
}

/* NULL if the driver fails. */
static VkCommandBuffer copy_of(submission *work, const sl_workload *workload, sl_versions wanted) {
    sl_receipt *receipt = receipt_of(work);
    VkCommandBuffer handle = NULL;
    if (receipt && workload->insertions.count) {
        handle = sl_replay_once(receipt->arena, workload, wanted);
        if (!handle) {
            sl_receipt_abandon_queries(receipt);
        }
    } else if (receipt) {
        const sl_copy_of_commands *copy = sl_hold(receipt->arena, sl_replay_copy(workload, wanted));
        handle = copy ? copy->handle : NULL;
    }
    if (!handle) {
        sl_job_note("a command buffer ran uncounted: the driver failed to record it again");
    }
    return handle;
}

/* Returns the command buffer to submit. */
static VkCommandBuffer resolve(submission *work, const sl_workload *workload) {
    sl_versions wanted = {0};
    bool stale = workload->insertions.count;
    SL_EACH (binding, workload->bindings) {
        sl_version *version = version_for(work, binding->pipeline);
        SL_PUSH(work->arena, &wanted, version);
        stale |= version != binding->version;
    }
    VkCommandBuffer copy = stale && !workload->refusal ? copy_of(work, workload, wanted) : NULL;
    if (!copy) {
        sl_replay_drop(workload->recording);
    }
    for (size_t i = 0; workload->recording->runs_shaders && i < wanted.count; i++) {
        const sl_binding *binding = &workload->bindings.items[i];
        account_for(work, binding->pipeline, copy ? wanted.items[i] : binding->version);
    }
    for (size_t i = 0; copy && i < workload->inserted.count; i++) {
        const sl_binding *binding = &workload->inserted.items[i];
        account_for(work, binding->pipeline, binding->version);
    }
    return copy ? copy : workload->recording->handle;
}

static sl_workloads gather(const submission *work) {
    sl_workloads workloads = {0};
    SL_EACH (place, work->places) {
        SL_PUSH(work->arena, &workloads,
                sl_workload_gather(work->arena, sl_recording_find(**place)));
    }
    return workloads;
}

/* The frame of the window in which the submission is counted, or 0. */
static uint32_t admit_to_count(submission *work, sl_workloads workloads, sl_passes passes) {
    bool narrowed = sl_layer.narrowing && !work->gpu->window.closed;
    sl_workloads counted =
        narrowed ? sl_narrow_workloads(work->arena, workloads, passes) : workloads;
    uint32_t frame = sl_window_admit(work->gpu, work->queue, counted.items, counted.count);
    if (frame && narrowed && sl_layer.narrowing) {
        sl_narrow_insert(work->arena, passes);
    }
    if (frame) {
        sl_sizes_note(passes);
    }
    work->counts_all = frame && !narrowed;
    return frame;
}

static void substitute(submission *work) {
    sl_workloads workloads = gather(work);
    if (!workloads.count) {
        return;
    }
    bool followed = sl_follows_passes(); /* admitting may let go of the lock */
    sl_passes passes =
        followed ? sl_passes_find(work->arena, work->gpu, work->queue, workloads) : (sl_passes){0};
    uint32_t frame = admit_to_count(work, workloads, passes);
    if (followed) {
        work->receipt = sl_timer_admit(work->arena, work->queue, workloads, passes);
    }
    if (work->metered && !frame && !work->receipt) {
        work->receipt = sl_meter_stamp(work->metered, workloads, passes);
    }
    if (followed && sl_layer.capturing) {
        sl_capture_submit(work->arena, work->gpu, work->queue, workloads, passes,
                          frame ? receipt_of(work) : NULL);
    }
    for (size_t i = 0; i < workloads.count; i++) {
        *work->places.items[i] = resolve(work, &workloads.items[i]);
    }
    if (work->receipt) {
        work->receipt->frame = frame;
        sl_receipt_seal(work->receipt, workloads.items[0].recording->family);
    }
}

static void end_frame(sl_gpu *gpu) {
    gpu->frames++;
    gpu->frame_ended_at = sl_clock_now();
    gpu->frame_has_work = false;
    memset(gpu->frame_passes, 0, sizeof gpu->frame_passes);
    sl_window_end_frame(gpu);
    if (sl_layer.watching_frames) {
        sl_wake_link();
    }
}

/* So that a swap can say which pipelines it may not reach. */
static void note_reuse(sl_recording *recording, const char *outer_refusal) {
    if (!recording || (recording->submissions == 2 && !outer_refusal)) {
        return;
    }
    bool reused = recording->submissions > 0;
    recording->submissions = reused ? 2 : 1;
    const char *refusal = reused && recording->refusal ? recording->refusal : outer_refusal;
    for (size_t i = 0; refusal && i < recording->bindings.count; i++) {
        sl_pipeline *pipeline = recording->bindings.items[i].pipeline;
        if (pipeline) {
            pipeline->unreachable = refusal;
        }
    }
    SL_EACH (secondary, recording->secondaries) {
        note_reuse(sl_recording_find(*secondary), refusal);
    }
}

static void prepare(submission *work) {
    sl_gpu *gpu = work->gpu;
    bool runs_shaders = false;
    sl_lock();
    SL_EACH (place, work->places) {
        sl_recording *recording = sl_recording_find(**place);
        runs_shaders |= recording->runs_shaders;
        note_reuse(recording, NULL);
    }
    sl_receipts_poll(gpu);
    if (runs_shaders) {
        sl_job_await_launch();
    }
    if (sl_meter_is_on()) {
        work->metered = sl_meter_admit(work->arena, gpu, work->queue, work->batches, runs_shaders);
    }
    if (runs_shaders) {
        if (sl_layer.edited || sl_layer.counting || sl_follows_passes() || gpu->counts_at_bind ||
            work->metered) {
            substitute(work);
        }
        gpu->frame_has_work = true;
        if (!gpu->presents) {
            end_frame(gpu);
        }
    } else if (work->metered || (sl_layer.capturing && work->places.count)) {
        substitute(work); /* for its copies and clears, which take time and fill images */
    } else if (sl_follows_passes()) {
        sl_passes_find(work->arena, gpu, work->queue, gather(work)); /* for its labels */
    }
    if (gpu->labels && !sl_follows_passes() && !sl_layer.launching) {
        sl_labels_forget(gpu);
    }
    if (work->metered) {
        sl_meter_bracket(work->metered);
    }
    sl_unlock();
}

static VkResult finish(const submission *work, VkResult result) {
    if (work->metered) {
        sl_meter_returned(work->metered);
    }
    if (work->receipt) {
        sl_receipt_submit(work->receipt, result);
    }
    if (work->metered) {
        sl_meter_submitted(work->metered);
    }
    sl_arena_destroy(work->arena);
    return result;
}

#define COPY_ARRAY(arena, items, count) sl_arena_copy((arena), (items), (count) * sizeof *(items))

static VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count,
                                             const VkSubmitInfo *infos, VkFence fence) {
    submission work = start(queue);
    VkSubmitInfo *batches = COPY_ARRAY(work.arena, infos, count);
    for (VkSubmitInfo *batch = batches; batch < batches + count; batch++) {
        VkCommandBuffer *buffers =
            COPY_ARRAY(work.arena, batch->pCommandBuffers, batch->commandBufferCount);
        batch->pCommandBuffers = buffers;
        for (uint32_t i = 0; i < batch->commandBufferCount; i++) {
            SL_PUSH(work.arena, &work.places, &buffers[i]);
        }
    }
    work.batches = (sl_batches){.infos = batches, .count = count, .fence = fence};
    prepare(&work);
    return finish(&work, work.gpu->calls.QueueSubmit(queue, count, batches, fence));
}

static VkResult submit2_with(PFN_vkQueueSubmit2 next, VkQueue queue, uint32_t count,
                             const VkSubmitInfo2 *infos, VkFence fence) {
    submission work = start(queue);
    VkSubmitInfo2 *batches = COPY_ARRAY(work.arena, infos, count);
    for (VkSubmitInfo2 *batch = batches; batch < batches + count; batch++) {
        VkCommandBufferSubmitInfo *buffers =
            COPY_ARRAY(work.arena, batch->pCommandBufferInfos, batch->commandBufferInfoCount);
        batch->pCommandBufferInfos = buffers;
        for (uint32_t i = 0; i < batch->commandBufferInfoCount; i++) {
            SL_PUSH(work.arena, &work.places, &buffers[i].commandBuffer);
        }
    }
    work.batches = (sl_batches){.infos2 = batches, .count = count, .fence = fence};
    prepare(&work);
    return finish(&work, next(queue, count, batches, fence));
}

static VKAPI_ATTR VkResult VKAPI_CALL submit2(VkQueue queue, uint32_t count,
                                              const VkSubmitInfo2 *infos, VkFence fence) {
    return submit2_with(sl_gpu_find(queue)->calls.QueueSubmit2, queue, count, infos, fence);
}

static VKAPI_ATTR VkResult VKAPI_CALL submit2_khr(VkQueue queue, uint32_t count,
                                                  const VkSubmitInfo2 *infos, VkFence fence) {
    return submit2_with(sl_gpu_find(queue)->calls.QueueSubmit2KHR, queue, count, infos, fence);
}

static VKAPI_ATTR VkResult VKAPI_CALL present(VkQueue queue, const VkPresentInfoKHR *info) {
    sl_gpu *gpu = sl_gpu_find(queue);
    bool metered = sl_meter_is_on();
    double began = metered ? sl_clock_now() : 0;
    sl_arena *arena = sl_layer.has_hud ? sl_arena_create() : NULL;
    sl_hud_drawing drawing = arena ? sl_hud_record(arena, gpu, queue, info) : (sl_hud_drawing){0};
    if (metered) {
        sl_meter_present_begin(gpu, began);
    }
    VkResult result = gpu->calls.QueuePresentKHR(queue, sl_hud_submit(arena, drawing, info));
    sl_arena_destroy(arena);
    sl_lock();
    if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY) {
        sl_hud_give_up(gpu);
    }
    gpu->presents = true;
    sl_capture_present(gpu, info);
    end_frame(gpu);
    sl_meter_present_end(gpu);
    sl_receipts_poll(gpu);
    sl_unlock();
    return result;
}

/* The lock keeps our fence polls out. A validation layer below that sees a fence signalled, before
 * it has recorded the signal which let the work start, stalls the app and reports an error. */
static VkResult signal_with(PFN_vkSignalSemaphore next, VkDevice device,
                            const VkSemaphoreSignalInfo *info) {
    sl_lock();
    VkResult result = next(device, info);
    sl_unlock();
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL signal_semaphore(VkDevice device,
                                                       const VkSemaphoreSignalInfo *info) {
    return signal_with(sl_gpu_find(device)->calls.SignalSemaphore, device, info);
}

static VKAPI_ATTR VkResult VKAPI_CALL signal_semaphore_khr(VkDevice device,
                                                           const VkSemaphoreSignalInfo *info) {
    return signal_with(sl_gpu_find(device)->calls.SignalSemaphoreKHR, device, info);
}

const sl_hook sl_submit_hooks[] = {
    SL_HOOK(QueueSubmit, submit),
    SL_HOOK(QueueSubmit2, submit2),
    SL_HOOK(QueueSubmit2KHR, submit2_khr),
    SL_HOOK(QueuePresentKHR, present),
    SL_HOOK(SignalSemaphore, signal_semaphore),
    SL_HOOK(SignalSemaphoreKHR, signal_semaphore_khr),
    {0},
};
