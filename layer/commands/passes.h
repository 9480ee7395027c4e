/* The passes of a submission, read from its kept commands when it is made. Recording knows nothing
 * of them, so they cost nothing while nobody asks. Everything here is locked.
 *
 * A pass is a render pass instance, with all its subpasses and however often it is suspended; or
 * else dispatches that follow each other with the same shaders, and nothing but state between. */
#ifndef SL_LAYER_COMMANDS_PASSES_H
#define SL_LAYER_COMMANDS_PASSES_H

#include "layer/commands/replay.h"

typedef struct sl_position {
    sl_workload *workload;
    sl_moment moment;
} sl_position;

/* Consecutive draws or dispatches of a pass with one pipeline or shader object. */
typedef struct sl_pass_use {
    const sl_binding *binding;
    sl_slot slot;
    sl_position position; /* just before the first, where the slot can be bound again */
    bool inherited;       /* an earlier pass has used it, and it has not been bound since */
    bool feeds_back;      /* transform feedback begins, in which the slot cannot be bound */
    uint32_t draws;
    SL_ARRAY(sl_moment) moments; /* just before each, while a job is narrowed */
} sl_pass_use;

typedef struct sl_pass {
    sl_pass_kind kind;

    /* The labels around it, the outermost first, with "/" between them. Then its own name if it has
     * one, or else its kind and number if the labels do not tell it from others. */
    const char *name;

    /* Both lie outside every render pass instance. `end` has no workload if a part of the pass is
     * in a command buffer whose commands are not kept. */
    sl_position begin, end;

    uint32_t draws;
    SL_ARRAY(sl_pass_use) uses;
    VkRect2D area; /* of a render pass */
} sl_pass;
typedef SL_ARRAY(sl_pass *) sl_passes;

/* In the order in which they run. Labels and numbers carry on from the last call, so it needs to
 * see every submission of a frame. */
sl_passes sl_passes_find(sl_arena *arena, sl_gpu *gpu, VkQueue queue, sl_workloads workloads);

#endif
