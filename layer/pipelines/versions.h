/* A version is a pipeline of the layer's that runs in place of one of the app's. It is planned
 * under the lock, built without it, and then never changes. Whatever names it holds a reference, so
 * it is destroyed once no recorded or pending command buffer does. */
#ifndef SL_LAYER_PIPELINES_VERSIONS_H
#define SL_LAYER_PIPELINES_VERSIONS_H

#include "layer/pipelines/shaders.h"

/* What one stage runs. */
typedef struct sl_choice {
    const sl_replacement *replacement; /* NULL for the app's own code */
    sl_edit *edit;                     /* that the replacement is, or was made from */
    bool early;                        /* run its `early_spirv` */
    sl_guard *guard;                   /* NULL if the replacement reports no loops */
    sl_counter_set *counters;
} sl_choice;

struct sl_version {
    sl_shared shared;
    uint64_t handle;
    VkPipelineCreateFlags flags; /* to build it with, beside the app's */
    SL_ARRAY(sl_choice) choices; /* one for each of the pipeline's stages */
};

/* A change that is not in place yet. */
typedef struct sl_proposal {
    const sl_known_shader *shader;
    sl_edit *edit; /* NULL for the original */
} sl_proposal;

/* Locked. Plans the pipeline with the edits in place and the proposal, which may be NULL. */
sl_version *sl_version_plan(const sl_pipeline *pipeline, const sl_proposal *proposal,
                            sl_error *error);

/* Locked. Has a stage of a plan run a replacement that the plan holds. `may_discard_early` is
 * whether it is safe for occlusion queries to count fragments that the shader then discards. */
bool sl_version_choose(sl_version *plan, const sl_pipeline_stage *stage,
                       const sl_replacement *replacement, bool may_discard_early, sl_error *error);

/* Whether it replaces nothing, so that the app's pipeline will do. */
bool sl_version_is_empty(const sl_version *plan);

bool sl_version_build(sl_version *plan, const sl_pipeline *pipeline, sl_error *error);

/* Gives a pipeline the edits that are in place, if it lacks any. One that cannot have them keeps
 * its own shaders, with a warning the first time. */
void sl_version_catch_up(sl_pipeline *pipeline);

/* Locked. Whether the edit was checked against this use of its shader, or needs no check. */
bool sl_edit_fits(const sl_edit *edit, const sl_pipeline_stage *stage);

/* Fills in `use_keys`. */
void sl_edit_index_uses(sl_edit *edit);

#endif
