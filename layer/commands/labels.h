/* The debug labels that are open on each queue. Those of command buffers may end in a later buffer
 * than they begin in, and so outlast a submission. They are followed only while passes are, and
 * everything here is locked. */
#ifndef SL_LAYER_COMMANDS_LABELS_H
#define SL_LAYER_COMMANDS_LABELS_H

#include "layer/gpu.h"

enum {
    SL_LABEL_DEPTH_LIMIT = 32, /* against an app that never ends its labels */
};

struct sl_open_labels {
    VkQueue queue;
    sl_arena *arena;
    sl_strings of_queue; /* the outermost first */
    sl_strings of_commands;
    sl_open_labels *next;
};

/* Whether anything needs to know which passes are submitted. */
static inline bool sl_follows_passes(void) {
    return sl_layer.timing || sl_layer.metering_passes || sl_layer.narrowing || sl_layer.sizing ||
           sl_layer.capturing;
}

sl_open_labels *sl_labels_on(sl_gpu *gpu, VkQueue queue);

/* Replaces both lists with copies of these. */
void sl_labels_set(sl_open_labels *labels, sl_strings of_queue, sl_strings of_commands);

void sl_labels_forget(sl_gpu *gpu);

#endif
