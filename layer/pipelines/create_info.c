#include "layer/pipelines/create_info.h"

enum {
    VERTEX_INPUT = VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT,
    PRE_RASTERIZATION = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT,
    FRAGMENT_SHADER = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT,
    FRAGMENT_OUTPUT = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT,
    ALL_SUBSETS = VERTEX_INPUT | PRE_RASTERIZATION | FRAGMENT_SHADER | FRAGMENT_OUTPUT,

    FIRST_TIME_FLAGS = VK_PIPELINE_CREATE_DERIVATIVE_BIT |
                       VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
                       VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT,
};

/* Newer than the oldest supported headers. */
#define DYNAMIC_STATE_ATTACHMENT_FEEDBACK_LOOP_ENABLE ((VkDynamicState)1000524000)

/* What decides which parts of a graphics create-info count. */
typedef struct outline {
    const VkGraphicsPipelineCreateInfo *info;
    uint32_t subsets;
    VkShaderStageFlags stages;
    bool rasterizes;
    sl_subpass attachments;
} outline;

static int compare_constants(const void *a, const void *b) {
    uint32_t first = ((const sl_constant *)a)->id;
    uint32_t second = ((const sl_constant *)b)->id;
    return (first > second) - (first < second);
}

/* The values point into `info`. */
sl_constants sl_constants_list(sl_arena *arena, const VkSpecializationInfo *info) {
    sl_constants constants = {0};
    for (uint32_t i = 0; info && i < info->mapEntryCount; i++) {
        VkSpecializationMapEntry entry = info->pMapEntries[i];
        SL_PUSH(
            arena, &constants,
            {entry.constantID, {(const unsigned char *)info->pData + entry.offset, entry.size}});
    }
    SL_SORT(constants, compare_constants);
    return constants;
}

void sl_pipeline_add_flags(const void *copied_chain, VkPipelineCreateFlags *flags,
                           VkPipelineCreateFlags added) {
#ifdef VK_KHR_maintenance5
    VkPipelineCreateFlags2CreateInfoKHR *wide =
        (VkPipelineCreateFlags2CreateInfoKHR *)sl_chain_find(
            copied_chain, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
    if (wide) {
        wide->flags |= added;
    }
#endif
    (void)copied_chain;
    *flags |= added;
}

uint64_t sl_pipeline_flags(const void *chain, VkPipelineCreateFlags flags) {
#ifdef VK_KHR_maintenance5
    const VkPipelineCreateFlags2CreateInfoKHR *wide =
        sl_chain_find(chain, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
    if (wide) {
        return wide->flags;
    }
#endif
    (void)chain;
    return flags;
}

static bool is_dynamic(const outline *pipeline, VkDynamicState state) {
    const VkPipelineDynamicStateCreateInfo *dynamic = pipeline->info->pDynamicState;
    for (uint32_t i = 0; dynamic && i < dynamic->dynamicStateCount; i++) {
        if (dynamic->pDynamicStates[i] == state) {
            return true;
        }
    }
    return false;
}

static uint32_t find_subsets(const VkGraphicsPipelineCreateInfo *info) {
    const VkGraphicsPipelineLibraryCreateInfoEXT *own =
        sl_chain_find(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    const VkPipelineLibraryCreateInfoKHR *linked =
        sl_chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    if (own) {
        return own->flags;
    }
    bool is_library =
        sl_pipeline_flags(info->pNext, info->flags) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    return is_library || (linked && linked->libraryCount) ? 0 : ALL_SUBSETS;
}

static sl_subpass find_attachments(sl_copier *copier, const outline *pipeline) {
    const VkGraphicsPipelineCreateInfo *info = pipeline->info;
    if (!(pipeline->subsets & (FRAGMENT_SHADER | FRAGMENT_OUTPUT))) {
        return (sl_subpass){0};
    }
    if (info->renderPass) {
        sl_render_pass *pass = SL_FIND(copier->objects, SL_OBJECT_RENDER_PASS, info->renderPass);
        if (pass && info->subpass < pass->subpasses.count) {
            return pass->subpasses.items[info->subpass];
        }
        copier->obstacle = "a render pass of unknown origin";
        return (sl_subpass){0};
    }
    if (!(pipeline->subsets & FRAGMENT_OUTPUT)) {
        return (sl_subpass){.has_depth_stencil = true}; /* the formats come with another library */
    }
    const VkPipelineRenderingCreateInfo *formats =
        sl_chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    return (sl_subpass){
        .has_color = formats && formats->colorAttachmentCount,
        .has_depth_stencil =
            formats && (formats->depthAttachmentFormat || formats->stencilAttachmentFormat),
    };
}

static outline draw_outline(sl_copier *copier, const VkGraphicsPipelineCreateInfo *info,
                            sl_traits *traits) {
    outline pipeline = {.info = info, .subsets = find_subsets(info)};
    if (pipeline.subsets & (PRE_RASTERIZATION | FRAGMENT_SHADER)) {
        for (uint32_t i = 0; i < info->stageCount; i++) {
            pipeline.stages |= info->pStages[i].stage;
        }
    }
    if (pipeline.subsets & PRE_RASTERIZATION) {
        traits->discards_primitives =
            !is_dynamic(&pipeline, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE) &&
            info->pRasterizationState && info->pRasterizationState->rasterizerDiscardEnable;
    }
    pipeline.rasterizes = !traits->discards_primitives;
    if (pipeline.rasterizes) {
        pipeline.attachments = find_attachments(copier, &pipeline);
    }
    return pipeline;
}

#define KEEP_IF(condition, pointer) ((pointer) = (condition) ? (pointer) : NULL)

static void prune_graphics_info(const outline *pipeline, VkGraphicsPipelineCreateInfo *info) {
    uint32_t has = pipeline->subsets;
    bool takes_vertices =
        (has & VERTEX_INPUT) && !(pipeline->stages & VK_SHADER_STAGE_MESH_BIT_EXT);
    bool shades = has & (PRE_RASTERIZATION | FRAGMENT_SHADER);
    info->stageCount = shades ? info->stageCount : 0;
    KEEP_IF(takes_vertices && !is_dynamic(pipeline, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT),
            info->pVertexInputState);
    KEEP_IF(takes_vertices, info->pInputAssemblyState);
    KEEP_IF(pipeline->stages & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, info->pTessellationState);
    KEEP_IF(has & PRE_RASTERIZATION, info->pRasterizationState);
    KEEP_IF((has & PRE_RASTERIZATION) && pipeline->rasterizes, info->pViewportState);
    KEEP_IF((has & (FRAGMENT_SHADER | FRAGMENT_OUTPUT)) && pipeline->rasterizes,
            info->pMultisampleState);
    KEEP_IF((has & FRAGMENT_SHADER) && pipeline->attachments.has_depth_stencil,
            info->pDepthStencilState);
    KEEP_IF((has & FRAGMENT_OUTPUT) && pipeline->attachments.has_color, info->pColorBlendState);
    info->flags &= ~(VkPipelineCreateFlags)FIRST_TIME_FLAGS;
    info->basePipelineHandle = VK_NULL_HANDLE;
    info->basePipelineIndex = -1;
}

static void prune_viewports(const outline *pipeline, VkPipelineViewportStateCreateInfo *state) {
    KEEP_IF(!is_dynamic(pipeline, VK_DYNAMIC_STATE_VIEWPORT) &&
                !is_dynamic(pipeline, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT),
            state->pViewports);
    KEEP_IF(!is_dynamic(pipeline, VK_DYNAMIC_STATE_SCISSOR) &&
                !is_dynamic(pipeline, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT),
            state->pScissors);
}

/* Older drivers and layers read the attachments even when they are dynamic, so blanks stand in. */
static void prune_blending(const outline *pipeline, VkPipelineColorBlendStateCreateInfo *state) {
    static const VkPipelineColorBlendAttachmentState blanks[32];
    if (is_dynamic(pipeline, VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT) &&
        is_dynamic(pipeline, VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT) &&
        is_dynamic(pipeline, VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT)) {
        state->attachmentCount = SL_MIN(state->attachmentCount, SL_COUNT(blanks));
        state->pAttachments = blanks;
    }
}

static void prune_sample_locations(const outline *pipeline,
                                   VkPipelineSampleLocationsStateCreateInfoEXT *state) {
    bool enabled = state->sampleLocationsEnable ||
                   is_dynamic(pipeline, VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_ENABLE_EXT);
    if (!enabled || is_dynamic(pipeline, VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_EXT)) {
        state->sampleLocationsInfo =
            (VkSampleLocationsInfoEXT){.sType = VK_STRUCTURE_TYPE_SAMPLE_LOCATIONS_INFO_EXT};
    }
}

/* Arrays that a dynamic state replaces. */
#define DYNAMIC_ARRAY(structure_type, type, member, state)                                         \
    {                                                                                              \
        VK_STRUCTURE_TYPE_PIPELINE_##structure_type, VK_DYNAMIC_STATE_##state,                     \
            offsetof(type, member)                                                                 \
    }
static const struct {
    VkStructureType holder;
    VkDynamicState state;
    size_t offset;
} dynamic_arrays[] = {
    DYNAMIC_ARRAY(MULTISAMPLE_STATE_CREATE_INFO, VkPipelineMultisampleStateCreateInfo, pSampleMask,
                  SAMPLE_MASK_EXT),
    DYNAMIC_ARRAY(DISCARD_RECTANGLE_STATE_CREATE_INFO_EXT,
                  VkPipelineDiscardRectangleStateCreateInfoEXT, pDiscardRectangles,
                  DISCARD_RECTANGLE_EXT),
    DYNAMIC_ARRAY(VIEWPORT_W_SCALING_STATE_CREATE_INFO_NV,
                  VkPipelineViewportWScalingStateCreateInfoNV, pViewportWScalings,
                  VIEWPORT_W_SCALING_NV),
    DYNAMIC_ARRAY(VIEWPORT_EXCLUSIVE_SCISSOR_STATE_CREATE_INFO_NV,
                  VkPipelineViewportExclusiveScissorStateCreateInfoNV, pExclusiveScissors,
                  EXCLUSIVE_SCISSOR_NV),
    DYNAMIC_ARRAY(VIEWPORT_SHADING_RATE_IMAGE_STATE_CREATE_INFO_NV,
                  VkPipelineViewportShadingRateImageStateCreateInfoNV, pShadingRatePalettes,
                  VIEWPORT_SHADING_RATE_PALETTE_NV),
    DYNAMIC_ARRAY(COVERAGE_MODULATION_STATE_CREATE_INFO_NV,
                  VkPipelineCoverageModulationStateCreateInfoNV, pCoverageModulationTable,
                  COVERAGE_MODULATION_TABLE_NV),
};

static void prune_dynamic_arrays(const outline *pipeline, VkBaseOutStructure *copy) {
    for (size_t i = 0; i < SL_COUNT(dynamic_arrays); i++) {
        if (dynamic_arrays[i].holder == copy->sType &&
            is_dynamic(pipeline, dynamic_arrays[i].state)) {
            *(const void **)((char *)copy + dynamic_arrays[i].offset) = NULL;
        }
    }
}

static bool prune_any_pipeline(void *context, VkBaseOutStructure *copy) {
    (void)context;
    switch (copy->sType) {
#ifdef VK_KHR_maintenance5
    case VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR:
        ((VkPipelineCreateFlags2CreateInfoKHR *)copy)->flags &= ~(uint64_t)FIRST_TIME_FLAGS;
        return true;
#endif
#ifdef VK_KHR_pipeline_binary
    case VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR:
#endif
    case VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO:
    case VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO:
    case VK_STRUCTURE_TYPE_SHADER_MODULE_VALIDATION_CACHE_CREATE_INFO_EXT:
    case VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT:
        return false;
    default:
        return true;
    }
}

static bool prune_graphics(void *context, VkBaseOutStructure *copy) {
    const outline *pipeline = context;
    bool has_formats = !pipeline->info->renderPass && (pipeline->subsets & FRAGMENT_OUTPUT) &&
                       pipeline->rasterizes;
    switch (copy->sType) {
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO:
        prune_graphics_info(pipeline, (VkGraphicsPipelineCreateInfo *)copy);
        return true;
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO:
        prune_viewports(pipeline, (VkPipelineViewportStateCreateInfo *)copy);
        return true;
    case VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO:
        prune_blending(pipeline, (VkPipelineColorBlendStateCreateInfo *)copy);
        return true;
    case VK_STRUCTURE_TYPE_PIPELINE_SAMPLE_LOCATIONS_STATE_CREATE_INFO_EXT:
        prune_sample_locations(pipeline, (VkPipelineSampleLocationsStateCreateInfoEXT *)copy);
        return true;
    case VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO:
        ((VkPipelineRenderingCreateInfo *)copy)->colorAttachmentCount *= has_formats;
        return !pipeline->info->renderPass;
    case VK_STRUCTURE_TYPE_ATTACHMENT_SAMPLE_COUNT_INFO_AMD:
        return has_formats;
    case VK_STRUCTURE_TYPE_PIPELINE_DISCARD_RECTANGLE_STATE_CREATE_INFO_EXT:
        prune_dynamic_arrays(pipeline, copy);
        return pipeline->subsets & PRE_RASTERIZATION;
    default:
        prune_dynamic_arrays(pipeline, copy);
        return prune_any_pipeline(NULL, copy);
    }
}

static bool face_writes_stencil(const outline *pipeline, VkStencilOpState face) {
    bool changes = face.failOp != VK_STENCIL_OP_KEEP || face.passOp != VK_STENCIL_OP_KEEP ||
                   face.depthFailOp != VK_STENCIL_OP_KEEP;
    return (changes || is_dynamic(pipeline, VK_DYNAMIC_STATE_STENCIL_OP)) &&
           (face.writeMask || is_dynamic(pipeline, VK_DYNAMIC_STATE_STENCIL_WRITE_MASK));
}

static void add_depth_traits(const outline *pipeline,
                             const VkPipelineDepthStencilStateCreateInfo *state,
                             sl_traits *traits) {
    bool depth = state->depthTestEnable || is_dynamic(pipeline, VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE);
    bool stencil =
        state->stencilTestEnable || is_dynamic(pipeline, VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE);
    bool bounds = state->depthBoundsTestEnable ||
                  is_dynamic(pipeline, VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE);
    bool writes_depth =
        state->depthWriteEnable || is_dynamic(pipeline, VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE);
    bool writes_stencil =
        face_writes_stencil(pipeline, state->front) || face_writes_stencil(pipeline, state->back);
    traits->tests_depth_stencil |= depth || stencil || bounds;
    traits->writes_depth_stencil |= (depth && writes_depth) || (stencil && writes_stencil);
    traits->needs_late_writes |= state->flags != 0; /* access in rasterization order */
}

static void add_traits(const outline *pipeline, const VkGraphicsPipelineCreateInfo *pruned,
                       sl_traits *traits) {
    if ((pipeline->subsets & FRAGMENT_SHADER) && pipeline->attachments.has_depth_stencil) {
        static const VkPipelineDepthStencilStateCreateInfo all_dynamic = {0};
        const VkPipelineDepthStencilStateCreateInfo *state = pruned->pDepthStencilState;
        add_depth_traits(pipeline, state ? state : &all_dynamic, traits);
    }
    traits->needs_late_writes |=
        (pruned->pMultisampleState && pruned->pMultisampleState->alphaToCoverageEnable) ||
        is_dynamic(pipeline, VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT) ||
        is_dynamic(pipeline, DYNAMIC_STATE_ATTACHMENT_FEEDBACK_LOOP_ENABLE) ||
        (sl_pipeline_flags(pruned->pNext, pruned->flags) &
         VK_PIPELINE_CREATE_DEPTH_STENCIL_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT);
}

VkGraphicsPipelineCreateInfo *sl_copy_graphics_info(sl_copier *copier,
                                                    const VkGraphicsPipelineCreateInfo *info,
                                                    sl_traits *traits) {
    outline pipeline = draw_outline(copier, info, traits);
    copier->prune = prune_graphics;
    copier->context = &pipeline;
    VkGraphicsPipelineCreateInfo *copy =
        sl_copy(copier, &sl_schema_VkGraphicsPipelineCreateInfo, info);
    copier->context = NULL;
    add_traits(&pipeline, copy, traits);
    return copy;
}

VkComputePipelineCreateInfo *sl_copy_compute_info(sl_copier *copier,
                                                  const VkComputePipelineCreateInfo *info) {
    VkComputePipelineCreateInfo alone = *info;
    alone.flags &= ~(VkPipelineCreateFlags)FIRST_TIME_FLAGS;
    alone.basePipelineHandle = VK_NULL_HANDLE;
    alone.basePipelineIndex = -1;
    copier->prune = prune_any_pipeline;
    return sl_copy(copier, &sl_schema_VkComputePipelineCreateInfo, &alone);
}

#ifdef VK_EXT_shader_object
VkShaderCreateInfoEXT *sl_copy_shader_info(sl_copier *copier, const VkShaderCreateInfoEXT *info) {
    VkShaderCreateInfoEXT alone = *info;
    alone.flags &= ~(VkShaderCreateFlagsEXT)VK_SHADER_CREATE_LINK_STAGE_BIT_EXT;
    alone.codeSize = 0;
    copier->prune = prune_any_pipeline;
    return sl_copy(copier, &sl_schema_VkShaderCreateInfoEXT, &alone);
}
#endif
