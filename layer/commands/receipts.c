#include "layer/commands/receipts.h"

#include "layer/capture/capture.h"
#include "layer/capture/queries.h"
#include "layer/count/job.h"
#include "layer/meter/work.h"
#include "layer/timing/stamps.h"
#include "layer/timing/timer.h"

#include <utlist.h>

sl_receipt *sl_receipt_create(sl_gpu *gpu, VkQueue queue) {
    VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence = VK_NULL_HANDLE;
    if (gpu->calls.CreateFence(gpu->handle, &info, NULL, &fence) != VK_SUCCESS) {
        return NULL;
    }
    sl_arena *arena = sl_arena_create();
    SL_OWN(arena, gpu, gpu->calls.DestroyFence, fence);
    gpu->receipts_issued++;
    sl_receipt *receipt = SL_NEW(arena, sl_receipt);
    *receipt = (sl_receipt){.arena = arena, .gpu = gpu, .queue = queue, .fence = fence};
    return receipt;
}

void sl_receipt_add(sl_receipt *receipt, sl_counter_set *set) {
    if (set->joining != receipt) {
        set->joining = receipt;
        SL_PUSH(receipt->arena, &receipt->samples, {.set = sl_hold(receipt->arena, set)});
    }
}

static void record_barrier(const sl_receipt *receipt, VkPipelineStageFlags from,
                           VkAccessFlags written, VkPipelineStageFlags to, VkAccessFlags accessed) {
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, written, accessed};
    receipt->gpu->calls.CmdPipelineBarrier(receipt->commands, from, to, 0, 1, &barrier, 0, NULL, 0,
                                           NULL);
}

static bool record_copies(sl_receipt *receipt, uint32_t family) {
    sl_gpu *gpu = receipt->gpu;
    SL_EACH (sample, receipt->samples) {
        sl_error error;
        if (!sl_block_allocate(gpu, SL_HEAP_READBACK, sample->set->size, &sample->copy, &error)) {
            return false;
        }
        sl_hand_over(receipt->arena, sample->copy.slab);
    }
    receipt->commands = sl_gpu_begin_commands(receipt->arena, gpu, family);
    if (!receipt->commands) {
        return false;
    }
    /* Mesa 22's lavapipe skips a barrier that opens a command buffer, so something goes before. */
    if (receipt->samples.count) {
        const sl_block *first = &receipt->samples.items[0].copy;
        gpu->calls.CmdFillBuffer(receipt->commands, first->buffer, first->offset, sizeof(uint32_t),
                                 0);
    }
    record_barrier(receipt, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
                   VK_PIPELINE_STAGE_TRANSFER_BIT,
                   VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
    SL_EACH (sample, receipt->samples) {
        const sl_block *counters = &sample->set->block;
        VkBufferCopy region = {counters->offset, sample->copy.offset, sample->set->size};
        gpu->calls.CmdCopyBuffer(receipt->commands, counters->buffer, sample->copy.buffer, 1,
                                 &region);
    }
    if (receipt->stamps) {
        sl_stamps_record_copy(receipt->stamps, &gpu->calls, receipt->commands);
    }
    if (receipt->queries) {
        sl_queries_record_copy(receipt->queries, receipt->commands);
    }
    /* For the host to read the copies and guards, and to keep the next frame's counts out. */
    record_barrier(receipt, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
                   VK_PIPELINE_STAGE_HOST_BIT | VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                   VK_ACCESS_HOST_READ_BIT);
    return gpu->calls.EndCommandBuffer(receipt->commands) == VK_SUCCESS;
}

/* Work on two queues may overlap, and then the earlier receipt may show some of the later one's. */
static void widen_horizons(const sl_receipt *later) {
    for (sl_receipt *earlier = later->gpu->receipts; earlier; earlier = earlier->next) {
        if (earlier->queue == later->queue || earlier->horizon >= later->frame) {
            continue;
        }
        bool shares = false;
        SL_EACH (sample, earlier->samples) {
            shares |= sample->set->joining == later;
        }
        if (shares && sl_receipt_is_pending(earlier)) {
            earlier->horizon = later->frame;
        }
    }
}

void sl_receipt_abandon_queries(sl_receipt *receipt) {
    if (receipt->stamps) {
        receipt->stamps->abandoned = true;
    }
    receipt->stamps = NULL;
    sl_queries_abandon(receipt->queries);
}

static void lose_samples(sl_receipt *receipt) {
    if (receipt->samples.count) {
        sl_job_note("some counts are missing: the driver failed to copy them out");
    }
    receipt->samples.count = 0;
    sl_receipt_abandon_queries(receipt);
    receipt->commands = NULL;
}

void sl_receipt_seal(sl_receipt *receipt, uint32_t family) {
    receipt->horizon = receipt->frame;
    widen_horizons(receipt);
    SL_EACH (sample, receipt->samples) {
        sample->set->joining = NULL;
    }
    if ((receipt->samples.count || receipt->stamps || receipt->queries || receipt->shows_guards) &&
        !record_copies(receipt, family)) {
        lose_samples(receipt);
    }
    DL_APPEND(receipt->gpu->receipts, receipt);
}

void sl_receipt_submit(sl_receipt *receipt, VkResult result) {
    /* The copy would wait for ever for queries that were never submitted. */
    bool in_vain = (receipt->stamps || receipt->queries) && result != VK_SUCCESS;
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .commandBufferCount = receipt->commands && !in_vain ? 1 : 0,
                         .pCommandBuffers = &receipt->commands};
    VkResult failure =
        result == VK_ERROR_DEVICE_LOST
            ? result
            : receipt->gpu->calls.QueueSubmit(receipt->queue, 1, &info, receipt->fence);
    sl_lock();
    if (result != VK_SUCCESS && result != VK_ERROR_DEVICE_LOST && receipt->frame) {
        sl_job_note("a submission of the app's failed, so its frame's counts are too low");
    }
    if (in_vain) {
        lose_samples(receipt);
    }
    receipt->submitted = true;
    receipt->failure = failure;
    sl_unlock();
}

bool sl_receipt_submit_in(sl_receipt *receipt, VkSubmitInfo batch) {
    batch.commandBufferCount = receipt->commands ? 1 : 0;
    batch.pCommandBuffers = &receipt->commands;
    VkResult result = receipt->gpu->calls.QueueSubmit(receipt->queue, 1, &batch, receipt->fence);
    sl_lock();
    receipt->submitted = true;
    receipt->failure = result;
    sl_unlock();
    return result == VK_SUCCESS;
}

static VkResult status_of(const sl_receipt *receipt) {
    if (!receipt->submitted) {
        return VK_NOT_READY;
    }
    return receipt->failure
               ? receipt->failure
               : receipt->gpu->calls.GetFenceStatus(receipt->gpu->handle, receipt->fence);
}

bool sl_receipt_is_pending(const sl_receipt *receipt) {
    return status_of(receipt) == VK_NOT_READY;
}

static void destroy_arena(void *arena) {
    sl_arena_destroy(arena);
}

void sl_receipts_poll(sl_gpu *gpu) {
    VkResult status = VK_SUCCESS;
    sl_window_settle(gpu);
    sl_timer_settle(gpu);
    while (gpu->receipts && (status = status_of(gpu->receipts)) != VK_NOT_READY) {
        sl_receipt *receipt = gpu->receipts;
        DL_DELETE(gpu->receipts, receipt);
        gpu->receipts_completed++;
        if (status == VK_SUCCESS) {
            sl_window_absorb(receipt);
            sl_timer_absorb(receipt);
            sl_meter_absorb(receipt);
            sl_capture_absorb(receipt);
            sl_arena_destroy(receipt->arena);
        } else {
            if (status == VK_ERROR_DEVICE_LOST) {
                sl_window_abandon(gpu);
                receipt->samples.count = 0;
            }
            /* There is no telling when the device is done with it. */
            lose_samples(receipt);
            sl_timer_absorb(receipt);
            sl_meter_absorb(receipt);
            sl_capture_absorb(receipt);
            sl_arena_defer(gpu->arena, destroy_arena, receipt->arena);
        }
        sl_window_settle(gpu);
        sl_timer_settle(gpu);
    }
}

void sl_receipts_finish(sl_gpu *gpu) {
    for (sl_receipt *receipt = gpu->receipts; receipt; receipt = receipt->next) {
        receipt->failure = sl_receipt_is_pending(receipt) ? VK_ERROR_UNKNOWN : receipt->failure;
        receipt->submitted = true;
    }
    sl_receipts_poll(gpu);
}
