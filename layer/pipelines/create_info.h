/* Copies of pipelines' create-infos. Vulkan lets many of their pointers hold garbage, depending on
 * the rest of the pipeline; those are never read, and the copy has NULL or blanks. */
#ifndef SL_LAYER_PIPELINES_CREATE_INFO_H
#define SL_LAYER_PIPELINES_CREATE_INFO_H

#include "layer/support/copy.h"

/* What fixed-function state may do. Dynamic state is taken at its worst. */
typedef struct sl_traits {
    bool discards_primitives;
    bool tests_depth_stencil;
    bool writes_depth_stencil;
    bool needs_late_writes; /* alpha-to-coverage, or the shader may read the depth attachment */
} sl_traits;

/* Each copy is ready for creating the pipeline again on its own: it has no base pipeline, no
 * feedback, no flag that forbids compiling and no inline code. Both set the copier's `prune`.
 *
 * `traits` comes with those of the linked libraries, and gets this create-info's added. */
VkGraphicsPipelineCreateInfo *sl_copy_graphics_info(sl_copier *copier,
                                                    const VkGraphicsPipelineCreateInfo *info,
                                                    sl_traits *traits);
VkComputePipelineCreateInfo *sl_copy_compute_info(sl_copier *copier,
                                                  const VkComputePipelineCreateInfo *info);

#ifdef VK_EXT_shader_object
/* The copy has no code either, and is not linked to other shaders. */
VkShaderCreateInfoEXT *sl_copy_shader_info(sl_copier *copier, const VkShaderCreateInfoEXT *info);
#endif

/* By rising ID. Their values point into `info`, which may be NULL. */
sl_constants sl_constants_list(sl_arena *arena, const VkSpecializationInfo *info);

/* The flags, wherever the create-info has them. */
uint64_t sl_pipeline_flags(const void *chain, VkPipelineCreateFlags flags);
void sl_pipeline_add_flags(const void *copied_chain, VkPipelineCreateFlags *flags,
                           VkPipelineCreateFlags added);

#endif
