#include "layer/commands/labels.h"

#include <stdlib.h>

sl_open_labels *sl_labels_on(sl_gpu *gpu, VkQueue queue) {
    sl_open_labels *labels = gpu->labels;
    while (labels && labels->queue != queue) {
        labels = labels->next;
    }
    if (!labels) {
        labels = sl_allocate(1, sizeof *labels);
        *labels = (sl_open_labels){.queue = queue, .arena = sl_arena_create(), .next = gpu->labels};
        gpu->labels = labels;
    }
    return labels;
}

static sl_strings copy_innermost(sl_arena *arena, sl_strings names) {
    sl_strings kept = {0};
    for (size_t i = names.count - SL_MIN(names.count, SL_LABEL_DEPTH_LIMIT); i < names.count; i++) {
        SL_PUSH(arena, &kept, sl_string_copy(arena, names.items[i]));
    }
    return kept;
}

void sl_labels_set(sl_open_labels *labels, sl_strings of_queue, sl_strings of_commands) {
    sl_arena *arena = sl_arena_create();
    labels->of_queue = copy_innermost(arena, of_queue);
    labels->of_commands = copy_innermost(arena, of_commands);
    sl_arena_destroy(labels->arena);
    labels->arena = arena;
}

void sl_labels_forget(sl_gpu *gpu) {
    while (gpu->labels) {
        sl_open_labels *labels = gpu->labels;
        gpu->labels = labels->next;
        sl_arena_destroy(labels->arena);
        free(labels);
    }
}

static VKAPI_ATTR void VKAPI_CALL begin_label(VkQueue queue, const VkDebugUtilsLabelEXT *info) {
    sl_gpu *gpu = sl_gpu_find(queue);
    if (sl_layer.launching || sl_follows_passes()) {
        sl_lock();
        sl_open_labels *labels = sl_labels_on(gpu, queue);
        SL_PUSH(labels->arena, &labels->of_queue, info->pLabelName ? info->pLabelName : "");
        sl_labels_set(labels, labels->of_queue, labels->of_commands);
        sl_unlock();
    }
    gpu->calls.QueueBeginDebugUtilsLabelEXT(queue, info);
}

static VKAPI_ATTR void VKAPI_CALL end_label(VkQueue queue) {
    sl_gpu *gpu = sl_gpu_find(queue);
    if (gpu->labels) {
        sl_lock();
        sl_strings *open = &sl_labels_on(gpu, queue)->of_queue;
        open->count -= open->count > 0;
        sl_unlock();
    }
    gpu->calls.QueueEndDebugUtilsLabelEXT(queue);
}

const sl_hook sl_label_hooks[] = {
    SL_HOOK(QueueBeginDebugUtilsLabelEXT, begin_label),
    SL_HOOK(QueueEndDebugUtilsLabelEXT, end_label),
    {0},
};
