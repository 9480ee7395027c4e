#include "layer/meter/batches.h"

#include <string.h>

static uint32_t buffer_count(sl_batches batches, uint32_t index) {
    return batches.infos ? batches.infos[index].commandBufferCount
                         : batches.infos2[index].commandBufferInfoCount;
}

bool sl_batch_can_be_bracketed(sl_batches batches, uint32_t index) {
    if (!buffer_count(batches, index)) {
        return false;
    }
    if (batches.infos2) {
        return !(batches.infos2[index].flags & VK_SUBMIT_PROTECTED_BIT);
    }
    const void *chain = batches.infos[index].pNext;
    const VkProtectedSubmitInfo *protection =
        sl_chain_find(chain, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    return !(protection && protection->protectedSubmit) &&
           !sl_chain_find(chain, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
}

static void *surround(sl_arena *arena, const void *items, size_t count, size_t size,
                      const void *before, const void *after) {
    char *all = sl_arena_allocate(arena, count + 2, size);
    memcpy(all, before, size);
    memcpy(all + size, items, count * size);
    memcpy(all + (count + 1) * size, after, size);
    return all;
}

void sl_batch_bracket(sl_arena *arena, sl_batches batches, uint32_t index, VkCommandBuffer before,
                      VkCommandBuffer after) {
    if (batches.infos) {
        VkSubmitInfo *batch = &batches.infos[index];
        batch->pCommandBuffers = surround(arena, batch->pCommandBuffers, batch->commandBufferCount,
                                          sizeof(VkCommandBuffer), &before, &after);
        batch->commandBufferCount += 2;
        return;
    }
    VkSubmitInfo2 *batch = &batches.infos2[index];
    const VkStructureType type = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO;
    VkCommandBufferSubmitInfo ends[] = {{.sType = type, .commandBuffer = before},
                                        {.sType = type, .commandBuffer = after}};
    batch->pCommandBufferInfos =
        surround(arena, batch->pCommandBufferInfos, batch->commandBufferInfoCount, sizeof *ends,
                 &ends[0], &ends[1]);
    batch->commandBufferInfoCount += 2;
}

static void mark(sl_last_work *last, uint64_t handle, uint64_t value) {
    if (handle && last->mark_count < SL_MARK_LIMIT) {
        last->marks[last->mark_count++] = (sl_mark){handle, value};
    }
}

/* Binary semaphores are marked too, in vain: the host cannot wait for one. */
static void mark_signals(sl_last_work *last, sl_batches batches, uint32_t index) {
    if (batches.infos2) {
        const VkSubmitInfo2 *batch = &batches.infos2[index];
        for (uint32_t i = 0; i < batch->signalSemaphoreInfoCount; i++) {
            const VkSemaphoreSubmitInfo *signal = &batch->pSignalSemaphoreInfos[i];
            mark(last, (uint64_t)signal->semaphore, signal->value);
        }
        return;
    }
    const VkSubmitInfo *batch = &batches.infos[index];
    const VkTimelineSemaphoreSubmitInfo *timeline =
        sl_chain_find(batch->pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    uint32_t count = timeline && timeline->pSignalSemaphoreValues
                         ? SL_MIN(timeline->signalSemaphoreValueCount, batch->signalSemaphoreCount)
                         : 0;
    for (uint32_t i = 0; i < count; i++) {
        mark(last, (uint64_t)batch->pSignalSemaphores[i], timeline->pSignalSemaphoreValues[i]);
    }
}

void sl_last_work_follow(sl_last_work *last, VkQueue queue, sl_batches batches, bool runs_shaders) {
    uint32_t first = 0;
    if (runs_shaders) {
        *last = (sl_last_work){.queue = queue};
        for (uint32_t i = 0; i < batches.count; i++) {
            first = buffer_count(batches, i) ? i : first;
        }
    }
    if (queue == last->queue) {
        mark(last, (uint64_t)batches.fence, 0);
        for (uint32_t i = first; i < batches.count; i++) {
            mark_signals(last, batches, i);
        }
    }
}
