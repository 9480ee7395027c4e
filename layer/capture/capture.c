#include "layer/capture/capture.h"

#include "layer/capture/walk.h"
#include "layer/count/job.h"

#include <utlist.h>

static const sl_capture_order *order_for(const sl_gpu *gpu) {
    return sl_layer.job && !gpu->window.closed ? sl_layer.job->order.capture : NULL;
}

bool sl_capture_is_pausing(const sl_gpu *gpu) {
    const sl_capture_order *order = order_for(gpu);
    return order &&
           gpu->window.skip > (gpu->window.pauses == order->pauses.count ? order->watch_frames : 0);
}

/* Walking. */

/* NULL if the frame is not followed. Until the walk ends, it has the resources' lock. */
static sl_walk *begin_walk(sl_gpu *gpu) {
    if (!gpu->history) {
        return NULL;
    }
    gpu->footage = gpu->footage ? gpu->footage : sl_footage_create(gpu, gpu->history);
    sl_arena *arena = sl_arena_create();
    sl_walk *walk = SL_NEW(arena, sl_walk);
    walk->arena = arena;
    walk->gpu = gpu;
    walk->footage = gpu->footage;
    walk->capture = &gpu->footage->capture;
    walk->draft = gpu->footage->draft;
    sl_resources_lock(gpu);
    return walk;
}

static void end_walk(sl_walk *walk) {
    const sl_gpu *gpu = walk->gpu;
    sl_arena_destroy(walk->arena);
    sl_resources_unlock(gpu);
}

void sl_capture_submit(sl_arena *scratch, sl_gpu *gpu, VkQueue queue, sl_workloads workloads,
                       sl_passes passes, sl_receipt *receipt) {
    sl_walk *walk = begin_walk(gpu);
    if (!walk) {
        return;
    }
    sl_queries *queries = receipt ? sl_queries_create(receipt, gpu->footage) : NULL;
    walk->queries = queries;
    walk->wanted_pass = sl_layer.job->order.pass;
    walk->queue = sl_number(&walk->draft->queues, (uintptr_t)queue);
    walk->passes_ahead = passes;
    sl_walk_submission(walk, workloads);
    end_walk(walk);
    if (queries && sl_queries_insert(queries, scratch)) {
        receipt->queries = queries;
        gpu->footage->pending++;
    }
}

void sl_capture_present(sl_gpu *gpu, const VkPresentInfoKHR *info) {
    sl_walk *walk = begin_walk(gpu);
    if (walk) {
        walk->capture->presents = true;
        sl_walk_present(walk, info);
        end_walk(walk);
    }
}

/* From frame to frame. */

static void send_if_complete(sl_footage *footage) {
    if (footage->wanted && !footage->pending) {
        sl_retain(footage); /* apart, since the macro repeats its arguments */
        LL_APPEND(sl_layer.footage, footage);
        sl_wake_link();
    }
}

static void end_footage(sl_gpu *gpu, bool counted) {
    sl_footage *footage = gpu->footage;
    if (counted) {
        sl_resources_lock(gpu);
        sl_footage_list_resources(footage, gpu);
        sl_resources_unlock(gpu);
        footage->job = sl_layer.job->order.job;
    }
    if (counted && gpu->presents && !footage->capture.presents) {
        footage->capture.has_gaps = true;
        sl_footage_note(footage, "the frame may not be whole, as it was never presented");
    }
    sl_footage_end(footage);
    footage->wanted = counted;
    send_if_complete(footage);
    sl_release(footage);
    gpu->footage = NULL;
}

void sl_capture_turn(sl_gpu *gpu, bool counted) {
    bool follows = order_for(gpu) && !sl_capture_is_pausing(gpu);
    if (gpu->footage) {
        end_footage(gpu, counted);
    }
    if (gpu->history && follows) {
        gpu->history->frame++;
    } else if (follows) {
        gpu->history = sl_history_create(gpu->resources->moment);
        gpu->resources->logging = true;
    } else if (gpu->history) {
        sl_arena_destroy(gpu->history->arena);
        gpu->history = NULL;
        sl_resources_lock(gpu)->logging = false;
        sl_resources_clear_log(gpu->resources);
        sl_resources_unlock(gpu);
    }
}

void sl_capture_absorb(const sl_receipt *receipt) {
    if (receipt->queries) {
        sl_footage *footage = sl_queries_absorb(receipt->queries);
        footage->pending--;
        send_if_complete(footage);
    }
}

bool sl_capture_take(sl_arena *arena, sl_app_captured *captured) {
    sl_footage *footage = sl_hand_over(arena, sl_layer.footage);
    if (footage) {
        sl_layer.footage = footage->next;
        sl_layer.reporting = true;
        *captured = (sl_app_captured){footage->job, sl_capture_pack(&footage->capture)};
    }
    return footage;
}
