/* The app's pipelines. A shader object is treated as a pipeline of one stage. */
#ifndef SL_LAYER_PIPELINES_PIPELINES_H
#define SL_LAYER_PIPELINES_PIPELINES_H

#include "layer/gpu.h"
#include "layer/pipelines/create_info.h"

typedef struct sl_pipeline_stage {
    sl_pipeline *pipeline;
    sl_known_shader *shader;
    const VkSpecializationInfo *constants;
    const sl_layout *layout; /* NULL if it is of unknown origin */
    uint64_t use_key;

    /* Another shader object, linked to this one. Linked objects can only be bound together, so when
     * one is replaced the others need unlinked versions too. */
    bool is_sibling;

    struct sl_pipeline_stage *prev, *next; /* among the shader's users */
} sl_pipeline_stage;

typedef enum sl_pipeline_kind {
    SL_PIPELINE_GRAPHICS,
    SL_PIPELINE_COMPUTE,
    SL_PIPELINE_RAY_TRACING,
    SL_PIPELINE_SHADER_OBJECT,
} sl_pipeline_kind;

typedef enum sl_count_state {
    SL_COUNT_UNASKED,
    SL_COUNT_QUEUED,
    SL_COUNT_BUILDING,
    SL_COUNT_SETTLED, /* `counted` is all there will be: perhaps NULL */
} sl_count_state;

struct sl_pipeline {
    /* Fixed at creation. */
    sl_shared shared;
    sl_gpu *gpu;
    sl_pipeline_kind kind;
    uint64_t handle;
    const void *info; /* the create-info of its kind */
    bool is_library;
    const char *unsupported; /* why it cannot be created again, or NULL */
    sl_traits traits;
    const VkPipelineVertexInputStateCreateInfo *vertex_input; /* NULL if it is dynamic */
    SL_ARRAY(sl_pipeline *) libraries;
    SL_ARRAY(sl_pipeline_stage) stages; /* those of `info`, then each library's in turn */

    /* Changed under the lock. NULL while it has no edited stage. */
    _Atomic(sl_version *) edited;

    /* Under the lock. */
    bool withdrawn; /* the app has destroyed it */
    const char *name;
    const char *unreachable; /* the refusal of a command buffer that binds it and is reused */
    sl_version *counted;
    sl_count_state count_state;
    uint32_t times_forgotten; /* so that a build can tell that it is no longer wanted */
    bool awaited;             /* frames are not counted until it has settled */
    sl_pipeline *prev, *next; /* on its device */
    sl_pipeline *prev_queued, *next_queued; /* for the builder */
};

/* Locked. Takes it out of every list, and lets go of its versions. */
void sl_pipeline_withdraw(sl_pipeline *pipeline);

/* Locked, while the arena's end is not. Until then the pipeline and its device stay alive, for work
 * that is done without the lock. */
void sl_pipeline_borrow(sl_arena *arena, sl_pipeline *pipeline);

#endif
