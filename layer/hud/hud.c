/* The copy goes between the app's work and its present: it waits for the present's semaphores, and
 * the present for one of ours. It is a receipt's submission, on the same queue and thread, so all
 * that it uses lives until it has completed and the host never waits for it. */
#include "layer/hud/screens.h"

#include "base/clock.h"
#include "layer/commands/receipts.h"
#include "layer/support/copy.h"

#include <utlist.h>

#define SHELF_LIFE 3.0 /* of figures, in seconds: the server sends four a second */

static struct {
    sl_arena *arena;
    const sl_figures *figures; /* NULL without a server */
    double fresh_until;
    uint64_t edition;
} shown = {.edition = 1};

void sl_hud_show(sl_arena *arena, const sl_figures *figures) {
    sl_arena_destroy(shown.arena);
    shown.arena = arena;
    shown.figures = figures;
    shown.fresh_until = sl_clock_now() + SHELF_LIFE;
    shown.edition++;
}

static bool refresh(sl_gpu *gpu, sl_screen *screen) {
    if (shown.figures && sl_clock_now() > shown.fresh_until) {
        sl_hud_show(NULL, NULL);
    }
    if (screen->edition == shown.edition) {
        return true;
    }
    sl_release(screen->picture.slab);
    screen->picture = (sl_block){0};
    sl_panel *panel = screen->panel;
    size_t size = (size_t)panel->width * (size_t)panel->height * screen->palette.pixel_size;
    sl_error error;
    if (!sl_block_allocate(gpu, SL_HEAP_UPLOAD, size, &screen->picture, &error)) {
        sl_hud_excuse("the device has no memory left for it");
        return false;
    }
    sl_panel_draw(panel, shown.figures);
    sl_palette_apply(&screen->palette, panel, screen->picture.host);
    screen->edition = shown.edition;
    return true;
}

static void record_copy(const sl_receipt *receipt, const sl_screen *screen, uint32_t index) {
    const sl_device_calls *calls = &receipt->gpu->calls;
    const sl_panel *panel = screen->panel;
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                    .oldLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
                                    .newLayout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                                    .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .image = screen->images[index],
                                    .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    VkBufferImageCopy region = {
        .bufferOffset = screen->picture.offset,
        .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
        .imageOffset = {panel->inset, panel->inset, 0},
        .imageExtent = {(uint32_t)panel->width, (uint32_t)panel->height, 1}};
    calls->CmdPipelineBarrier(receipt->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                              VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    calls->CmdCopyBufferToImage(receipt->commands, screen->picture.buffer, barrier.image,
                                barrier.newLayout, 1, &region);
    barrier.srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT;
    barrier.dstAccessMask = 0;
    barrier.oldLayout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    barrier.newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR;
    calls->CmdPipelineBarrier(receipt->commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                              VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0, 0, NULL, 0, NULL, 1,
                              &barrier);
}

static void end_use(void *data) {
    sl_screen_use *use = data;
    DL_DELETE(use->screen->uses, use);
}

static void begin_use(const sl_receipt *receipt, sl_screen *screen) {
    sl_screen_use *use = SL_NEW(receipt->arena, sl_screen_use);
    *use = (sl_screen_use){.screen = sl_hold(receipt->arena, screen), .receipt = receipt};
    sl_hold(receipt->arena, screen->picture.slab);
    DL_APPEND(screen->uses, use);
    sl_arena_defer(receipt->arena, end_use, use);
}

typedef struct target {
    sl_screen *screen;
    uint32_t index;
} target;
typedef SL_ARRAY(target) targets;

static targets find_targets(sl_arena *arena, sl_gpu *gpu, const VkPresentInfoKHR *info) {
    targets found = {0};
    for (uint32_t i = 0; i < info->swapchainCount; i++) {
        sl_screen *screen = sl_screen_find(gpu, info->pSwapchains[i]);
        if (screen && !screen->is_broken && info->pImageIndices[i] < screen->image_count &&
            refresh(gpu, screen)) {
            SL_PUSH(arena, &found, {screen, info->pImageIndices[i]});
        }
    }
    return found;
}

/* NULL if there is nothing to draw with. */
static sl_receipt *record(sl_gpu *gpu, VkQueue handle, targets wanted) {
    sl_hud_queue *queue = sl_hud_queue_find(gpu, handle);
    if (!queue || !sl_gpu_family_is_general(gpu, queue->family)) {
        sl_hud_excuse("the queue that presents can neither draw nor compute");
        return NULL;
    }
    sl_receipt *receipt = sl_receipt_create(gpu, handle);
    if (!receipt) {
        return NULL;
    }
    receipt->commands = sl_gpu_begin_commands(receipt->arena, gpu, queue->family);
    for (size_t i = 0; receipt->commands && i < wanted.count; i++) {
        begin_use(receipt, wanted.items[i].screen);
        record_copy(receipt, wanted.items[i].screen, wanted.items[i].index);
    }
    if (!receipt->commands || gpu->calls.EndCommandBuffer(receipt->commands) != VK_SUCCESS) {
        receipt->commands = NULL;
    }
    sl_hand_over(receipt->arena, queue->presented);
    queue->presented = sl_retain(wanted.items[0].screen);
    sl_receipt_seal(receipt, queue->family);
    return receipt;
}

/* The app may promise that only parts of the images have changed, which no longer holds. */
static const void *without_regions(sl_arena *arena, const VkBaseInStructure *chain) {
    if (!sl_chain_find(chain, VK_STRUCTURE_TYPE_PRESENT_REGIONS_KHR)) {
        return chain;
    }
    if (chain->sType == VK_STRUCTURE_TYPE_PRESENT_REGIONS_KHR) {
        return chain->pNext;
    }
    const sl_schema *schema = sl_schema_find(chain->sType);
    if (!schema) {
        return chain;
    }
    VkBaseInStructure *copy = sl_arena_copy(arena, chain, schema->size);
    copy->pNext = without_regions(arena, chain->pNext);
    return copy;
}

sl_hud_drawing sl_hud_record(sl_arena *arena, sl_gpu *gpu, VkQueue queue,
                             const VkPresentInfoKHR *info) {
    sl_lock();
    targets wanted = find_targets(arena, gpu, info);
    sl_receipt *receipt = wanted.count ? record(gpu, queue, wanted) : NULL;
    sl_unlock();
    return (sl_hud_drawing){receipt,
                            receipt ? &wanted.items[0].screen->drawn[wanted.items[0].index] : NULL};
}

const VkPresentInfoKHR *sl_hud_submit(sl_arena *arena, sl_hud_drawing drawing,
                                      const VkPresentInfoKHR *info) {
    if (!drawing.receipt) {
        return info;
    }
    VkPipelineStageFlags *stages =
        SL_NEW_ARRAY(arena, VkPipelineStageFlags, info->waitSemaphoreCount);
    for (uint32_t i = 0; i < info->waitSemaphoreCount; i++) {
        stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    }
    VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .waitSemaphoreCount = info->waitSemaphoreCount,
                          .pWaitSemaphores = info->pWaitSemaphores,
                          .pWaitDstStageMask = stages,
                          .signalSemaphoreCount = 1,
                          .pSignalSemaphores = drawing.drawn};
    if (!sl_receipt_submit_in(drawing.receipt, batch)) {
        return info;
    }
    VkPresentInfoKHR *changed = sl_arena_copy(arena, info, sizeof *info);
    changed->pNext = without_regions(arena, info->pNext);
    changed->waitSemaphoreCount = 1;
    changed->pWaitSemaphores = batch.pSignalSemaphores;
    return changed;
}
