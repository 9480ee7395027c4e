/* A call that blocks is a wait from its beginning to its end. A call that only asks is part of one
 * if a thread asks about the same thing again and again until it has happened. */
#include "layer/meter/waits.h"

#include "base/clock.h"
#include "layer/meter/frames.h"

enum {
    FEWEST_POLLS_IN_VAIN = 2, /* one is no more than a glance */
};

/* What a wait is for: all that is given here. */
typedef struct awaited {
    const VkFence *fences;
    const VkSemaphore *semaphores;
    const uint64_t *values;
    uint32_t count; /* of either */
    VkQueue queue;
    bool device;
} awaited;

static _Thread_local struct {
    uint64_t handle;
    uint64_t value; /* that the semaphore had */
    uint32_t in_vain;
    double began;
} polls;

void sl_meter_forget_polls(void) {
    polls.handle = 0;
}

static bool is_marked(const sl_last_work *last, uint64_t handle, uint64_t value) {
    for (size_t i = 0; i < last->mark_count; i++) {
        if (last->marks[i].handle == handle && last->marks[i].value <= value) {
            return true;
        }
    }
    return false;
}

static bool covers(const awaited *what, const sl_last_work *last) {
    bool found = last->queue && (what->device || what->queue == last->queue);
    for (uint32_t i = 0; i < what->count && !found; i++) {
        found = what->fences ? is_marked(last, (uint64_t)what->fences[i], 0)
                             : is_marked(last, (uint64_t)what->semaphores[i], what->values[i]);
    }
    return found;
}

/* Locked. */
static void open_wait(sl_meter *meter, sl_span_kind kind, const char *call, double began,
                      const awaited *what) {
    sl_meter_thread *thread = sl_meter_this_thread(meter);
    if (what && what->fences && what->count == 1 && what->fences[0] == meter->acquire_fence) {
        kind = SL_SPAN_ACQUIRE;
    }
    thread->is_waiting = true;
    thread->wait =
        (sl_host_span){.kind = kind, .call = call, .begin_ms = sl_meter_moment(meter, began)};
}

/* Locked. `what` has happened, unless it is NULL. */
static void close_wait(sl_meter *meter, double ended, const awaited *what) {
    sl_meter_thread *thread = sl_meter_this_thread(meter);
    if (!thread->is_waiting) {
        return;
    }
    thread->is_waiting = false;
    thread->wait.end_ms = sl_meter_moment(meter, ended);
    sl_meter_add_span(meter, thread, thread->wait);
    if (what && thread->drives && meter->open && covers(what, &meter->last_work)) {
        meter->open->frame.times.drained = true;
    }
}

static void begin(sl_gpu *gpu, sl_span_kind kind, const char *call, const awaited *what) {
    sl_meter_forget_polls();
    sl_lock();
    sl_meter *meter = sl_meter_for(gpu, false);
    if (meter) {
        open_wait(meter, kind, call, sl_clock_now(), what);
    }
    sl_unlock();
}

static VkResult end(sl_gpu *gpu, const awaited *what, VkResult result) {
    sl_lock();
    sl_meter *meter = sl_meter_for(gpu, false);
    if (meter) {
        close_wait(meter, sl_clock_now(), result == VK_SUCCESS ? what : NULL);
    }
    sl_unlock();
    return result;
}

static void note_poll(sl_gpu *gpu, const char *call, uint64_t handle, const awaited *what,
                      bool happened) {
    if (polls.handle != handle) {
        polls.handle = handle;
        polls.in_vain = 0;
        polls.began = sl_clock_now();
    }
    if (!happened) {
        polls.in_vain++;
        return;
    }
    sl_meter_forget_polls();
    if (polls.in_vain < FEWEST_POLLS_IN_VAIN) {
        return;
    }
    sl_lock();
    sl_meter *meter = sl_meter_for(gpu, false);
    if (meter) {
        open_wait(meter, SL_SPAN_WAIT, call, polls.began, what);
        close_wait(meter, sl_clock_now(), what);
    }
    sl_unlock();
}

/* Fences. */

static VKAPI_ATTR VkResult VKAPI_CALL wait_for_fences(VkDevice device, uint32_t count,
                                                      const VkFence *fences, VkBool32 all,
                                                      uint64_t timeout) {
    static const char call[] = "vkWaitForFences";
    sl_gpu *gpu = sl_gpu_find(device);
    PFN_vkWaitForFences next = gpu->calls.WaitForFences;
    if (!sl_meter_is_on()) {
        return next(device, count, fences, all, timeout);
    }
    awaited what = {.fences = fences, .count = all || count == 1 ? count : 0};
    if (timeout) {
        begin(gpu, SL_SPAN_WAIT, call, &what);
        return end(gpu, &what, next(device, count, fences, all, timeout));
    }
    VkResult result = next(device, count, fences, all, timeout);
    note_poll(gpu, call, count ? (uint64_t)fences[0] : 0, &what, result == VK_SUCCESS);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL get_fence_status(VkDevice device, VkFence fence) {
    sl_gpu *gpu = sl_gpu_find(device);
    VkResult result = gpu->calls.GetFenceStatus(device, fence);
    if (sl_meter_is_on()) {
        note_poll(gpu, "vkGetFenceStatus", (uint64_t)fence,
                  &(awaited){.fences = &fence, .count = 1}, result == VK_SUCCESS);
    }
    return result;
}

/* Timeline semaphores. */

static VkResult wait_with(PFN_vkWaitSemaphores next, VkDevice device,
                          const VkSemaphoreWaitInfo *info, uint64_t timeout) {
    static const char call[] = "vkWaitSemaphores";
    if (!sl_meter_is_on()) {
        return next(device, info, timeout);
    }
    sl_gpu *gpu = sl_gpu_find(device);
    uint32_t count = info->semaphoreCount;
    bool all = !(info->flags & VK_SEMAPHORE_WAIT_ANY_BIT) || count == 1;
    awaited what = {
        .semaphores = info->pSemaphores, .values = info->pValues, .count = all ? count : 0};
    if (timeout) {
        begin(gpu, SL_SPAN_WAIT, call, &what);
        return end(gpu, &what, next(device, info, timeout));
    }
    VkResult result = next(device, info, timeout);
    note_poll(gpu, call, count ? (uint64_t)info->pSemaphores[0] + info->pValues[0] : 0, &what,
              result == VK_SUCCESS);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL wait_semaphores(VkDevice device,
                                                      const VkSemaphoreWaitInfo *info,
                                                      uint64_t timeout) {
    return wait_with(sl_gpu_find(device)->calls.WaitSemaphores, device, info, timeout);
}

static VKAPI_ATTR VkResult VKAPI_CALL wait_semaphores_khr(VkDevice device,
                                                          const VkSemaphoreWaitInfo *info,
                                                          uint64_t timeout) {
    return wait_with(sl_gpu_find(device)->calls.WaitSemaphoresKHR, device, info, timeout);
}

/* The value that the app hopes for is unknown, so any change is taken for it. */
static VkResult read_with(PFN_vkGetSemaphoreCounterValue next, VkDevice device,
                          VkSemaphore semaphore, uint64_t *value) {
    VkResult result = next(device, semaphore, value);
    if (sl_meter_is_on() && result == VK_SUCCESS) {
        bool changed = polls.handle == (uint64_t)semaphore && polls.value != *value;
        polls.value = *value;
        note_poll(sl_gpu_find(device), "vkGetSemaphoreCounterValue", (uint64_t)semaphore,
                  &(awaited){.semaphores = &semaphore, .values = value, .count = 1}, changed);
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL read_semaphore(VkDevice device, VkSemaphore semaphore,
                                                     uint64_t *value) {
    return read_with(sl_gpu_find(device)->calls.GetSemaphoreCounterValue, device, semaphore, value);
}

static VKAPI_ATTR VkResult VKAPI_CALL read_semaphore_khr(VkDevice device, VkSemaphore semaphore,
                                                         uint64_t *value) {
    return read_with(sl_gpu_find(device)->calls.GetSemaphoreCounterValueKHR, device, semaphore,
                     value);
}

/* Idling and queries. */

static VKAPI_ATTR VkResult VKAPI_CALL wait_for_queue(VkQueue queue) {
    sl_gpu *gpu = sl_gpu_find(queue);
    if (!sl_meter_is_on()) {
        return gpu->calls.QueueWaitIdle(queue);
    }
    begin(gpu, SL_SPAN_WAIT, "vkQueueWaitIdle", NULL);
    return end(gpu, &(awaited){.queue = queue}, gpu->calls.QueueWaitIdle(queue));
}

static VKAPI_ATTR VkResult VKAPI_CALL wait_for_device(VkDevice device) {
    sl_gpu *gpu = sl_gpu_find(device);
    if (!sl_meter_is_on()) {
        return gpu->calls.DeviceWaitIdle(device);
    }
    begin(gpu, SL_SPAN_WAIT, "vkDeviceWaitIdle", NULL);
    return end(gpu, &(awaited){.device = true}, gpu->calls.DeviceWaitIdle(device));
}

static VKAPI_ATTR VkResult VKAPI_CALL get_query_results(VkDevice device, VkQueryPool pool,
                                                        uint32_t first, uint32_t count, size_t size,
                                                        void *data, VkDeviceSize stride,
                                                        VkQueryResultFlags flags) {
    static const char call[] = "vkGetQueryPoolResults";
    sl_gpu *gpu = sl_gpu_find(device);
    bool metered = sl_meter_is_on();
    bool blocks = flags & VK_QUERY_RESULT_WAIT_BIT;
    if (metered && blocks) {
        begin(gpu, SL_SPAN_WAIT, call, NULL);
    }
    VkResult result =
        gpu->calls.GetQueryPoolResults(device, pool, first, count, size, data, stride, flags);
    if (metered && !blocks) {
        note_poll(gpu, call, (uint64_t)pool + first, NULL, result == VK_SUCCESS);
    }
    return metered && blocks ? end(gpu, NULL, result) : result;
}

/* The display. */

/* An app may go on to wait for the image's fence, which is to wait for the display still. */
static void begin_acquire(sl_gpu *gpu, VkFence fence) {
    sl_meter_forget_polls();
    sl_lock();
    sl_meter *meter = sl_meter_for(gpu, false);
    if (meter) {
        open_wait(meter, SL_SPAN_ACQUIRE, "vkAcquireNextImageKHR", sl_clock_now(), NULL);
        sl_meter_this_thread(meter)->drives = true;
        meter->acquire_fence = fence;
    }
    sl_unlock();
}

static VKAPI_ATTR VkResult VKAPI_CALL acquire(VkDevice device, VkSwapchainKHR swapchain,
                                              uint64_t timeout, VkSemaphore semaphore,
                                              VkFence fence, uint32_t *index) {
    sl_gpu *gpu = sl_gpu_find(device);
    PFN_vkAcquireNextImageKHR next = gpu->calls.AcquireNextImageKHR;
    if (!sl_meter_is_on()) {
        return next(device, swapchain, timeout, semaphore, fence, index);
    }
    begin_acquire(gpu, fence);
    return end(gpu, NULL, next(device, swapchain, timeout, semaphore, fence, index));
}

static VKAPI_ATTR VkResult VKAPI_CALL acquire2(VkDevice device,
                                               const VkAcquireNextImageInfoKHR *info,
                                               uint32_t *index) {
    sl_gpu *gpu = sl_gpu_find(device);
    if (!sl_meter_is_on()) {
        return gpu->calls.AcquireNextImage2KHR(device, info, index);
    }
    begin_acquire(gpu, info->fence);
    return end(gpu, NULL, gpu->calls.AcquireNextImage2KHR(device, info, index));
}

static VKAPI_ATTR VkResult VKAPI_CALL wait_for_present(VkDevice device, VkSwapchainKHR swapchain,
                                                       uint64_t id, uint64_t timeout) {
    sl_gpu *gpu = sl_gpu_find(device);
    if (!sl_meter_is_on()) {
        return gpu->calls.WaitForPresentKHR(device, swapchain, id, timeout);
    }
    begin(gpu, SL_SPAN_PRESENT, "vkWaitForPresentKHR", NULL);
    return end(gpu, NULL, gpu->calls.WaitForPresentKHR(device, swapchain, id, timeout));
}

void sl_meter_present_begin(sl_gpu *gpu, double began) {
    sl_meter_forget_polls();
    sl_lock();
    sl_meter *meter = sl_meter_for(gpu, true);
    double now = sl_clock_now();
    if (meter) {
        open_wait(meter, SL_SPAN_PRESENT, "vkQueuePresentKHR", now, NULL);
        sl_meter_this_thread(meter)->drives = true;
    }
    if (meter && meter->open) {
        SL_PUSH(meter->open->shared.arena, &meter->open->own_work,
                {sl_meter_moment(meter, began), sl_meter_moment(meter, now)});
    }
    sl_unlock();
}

void sl_meter_present_end(sl_gpu *gpu) {
    sl_meter *meter = sl_meter_for(gpu, true);
    if (!meter) {
        return;
    }
    double now = sl_clock_now();
    close_wait(meter, now, NULL);
    if (meter->open) {
        meter->open->frame.times.presented = true;
        meter->open->frame.times.vsync = gpu->vsync;
    }
    sl_meter_turn(meter, now);
}

const sl_hook sl_wait_hooks[] = {
    SL_HOOK(WaitForFences, wait_for_fences),
    SL_HOOK(GetFenceStatus, get_fence_status),
    SL_HOOK(WaitSemaphores, wait_semaphores),
    SL_HOOK(WaitSemaphoresKHR, wait_semaphores_khr),
    SL_HOOK(GetSemaphoreCounterValue, read_semaphore),
    SL_HOOK(GetSemaphoreCounterValueKHR, read_semaphore_khr),
    SL_HOOK(QueueWaitIdle, wait_for_queue),
    SL_HOOK(DeviceWaitIdle, wait_for_device),
    SL_HOOK(GetQueryPoolResults, get_query_results),
    SL_HOOK(AcquireNextImageKHR, acquire),
    SL_HOOK(AcquireNextImage2KHR, acquire2),
    SL_HOOK(WaitForPresentKHR, wait_for_present),
    {0},
};
