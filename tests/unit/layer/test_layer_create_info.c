#include "layer/pipelines/create_info.h"
#include "tests/unit/unit.h"

#define POISON ((void *)0xbad0)
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

/* A complete pipeline for dynamic rendering, with colour and depth. */
typedef struct example {
    VkPipelineShaderStageCreateInfo stages[2];
    VkPipelineVertexInputStateCreateInfo vertex_input;
    VkPipelineInputAssemblyStateCreateInfo assembly;
    VkViewport viewport;
    VkRect2D scissor;
    VkPipelineViewportStateCreateInfo viewports;
    VkPipelineRasterizationStateCreateInfo rasterization;
    VkPipelineMultisampleStateCreateInfo multisample;
    VkPipelineDepthStencilStateCreateInfo depth;
    VkPipelineColorBlendAttachmentState attachment;
    VkPipelineColorBlendStateCreateInfo blend;
    VkDynamicState states[8];
    VkPipelineDynamicStateCreateInfo dynamic;
    VkFormat format;
    VkPipelineRenderingCreateInfo rendering;
    VkGraphicsPipelineLibraryCreateInfoEXT library;
    VkGraphicsPipelineCreateInfo info;

    sl_copier copier;
    sl_traits traits;
} example;

static example *make_example(sl_arena *arena) {
    example *e = SL_NEW(arena, example);
    *e = (example){
        .stages = {{TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_VERTEX_BIT,
                    .pName = "main"},
                   {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_FRAGMENT_BIT,
                    .pName = "main"}},
        .vertex_input = {TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)},
        .assembly = {TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO)},
        .viewport = {.width = 37},
        .viewports = {TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), .viewportCount = 1,
                      .pViewports = &e->viewport, .scissorCount = 1, .pScissors = &e->scissor},
        .rasterization = {TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO)},
        .multisample = {TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
        .depth = {TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO)},
        .blend = {TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO), .attachmentCount = 1,
                  .pAttachments = &e->attachment},
        .dynamic = {TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO), .pDynamicStates = e->states},
        .format = VK_FORMAT_R8G8B8A8_UNORM,
        .rendering = {TYPE(PIPELINE_RENDERING_CREATE_INFO), .colorAttachmentCount = 1,
                      .pColorAttachmentFormats = &e->format,
                      .depthAttachmentFormat = VK_FORMAT_D32_SFLOAT},
        .library = {TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT)},
        .info = {TYPE(GRAPHICS_PIPELINE_CREATE_INFO), .pNext = &e->rendering, .stageCount = 2,
                 .pStages = e->stages, .pVertexInputState = &e->vertex_input,
                 .pInputAssemblyState = &e->assembly, .pTessellationState = POISON,
                 .pViewportState = &e->viewports, .pRasterizationState = &e->rasterization,
                 .pMultisampleState = &e->multisample, .pDepthStencilState = &e->depth,
                 .pColorBlendState = &e->blend, .pDynamicState = &e->dynamic},
        .copier = {.arena = arena, .objects = SL_NEW(arena, sl_objects)},
    };
    return e;
}

static void make_dynamic(example *e, VkDynamicState state) {
    e->states[e->dynamic.dynamicStateCount++] = state;
}

static void make_library(example *e, VkGraphicsPipelineLibraryFlagsEXT subsets) {
    e->library.flags = subsets;
    e->rendering.pNext = &e->library;
    e->info.flags |= VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
}

static const VkGraphicsPipelineCreateInfo *copy(example *e) {
    e->traits = (sl_traits){0};
    const VkGraphicsPipelineCreateInfo *copied =
        sl_copy_graphics_info(&e->copier, &e->info, &e->traits);
    REQUIRE(!e->copier.obstacle, "%s", e->copier.obstacle);
    return copied;
}

static void a_copy_needs_nothing_of_the_original(void **state) {
    example *e = make_example(*state);
    uint32_t value = 77;
    VkSpecializationMapEntry entry = {.constantID = 3, .size = sizeof value};
    VkSpecializationInfo constants = {1, &entry, sizeof value, &value};
    e->stages[1].pSpecializationInfo = &constants;
    const VkGraphicsPipelineCreateInfo *copied = copy(e);
    memset(e, 0xEE, sizeof *e);
    memset(&constants, 0xEE, sizeof constants);
    value = entry.constantID = 0;

    assert_null(copied->pTessellationState);
    assert_string_equal(copied->pStages[1].pName, "main");
    assert_int_equal(copied->pStages[1].pSpecializationInfo->pMapEntries->constantID, 3);
    assert_int_equal(*(const uint32_t *)copied->pStages[1].pSpecializationInfo->pData, 77);
    assert_int_equal(copied->pViewportState->pViewports->width, 37);
    const VkPipelineRenderingCreateInfo *rendering = copied->pNext;
    assert_int_equal(*rendering->pColorAttachmentFormats, VK_FORMAT_R8G8B8A8_UNORM);
}

static void state_under_rasterizer_discard_is_not_read(void **state) {
    example *e = make_example(*state);
    e->rasterization.rasterizerDiscardEnable = VK_TRUE;
    e->info.pViewportState = POISON;
    e->info.pMultisampleState = POISON;
    e->info.pDepthStencilState = POISON;
    e->info.pColorBlendState = POISON;
    e->rendering.pColorAttachmentFormats = POISON;
    const VkGraphicsPipelineCreateInfo *copied = copy(e);
    assert_null(copied->pViewportState);
    assert_null(copied->pMultisampleState);
    assert_null(copied->pDepthStencilState);
    assert_null(copied->pColorBlendState);
}

static void dynamic_rasterizer_discard_keeps_the_state(void **state) {
    example *e = make_example(*state);
    e->rasterization.rasterizerDiscardEnable = VK_TRUE;
    make_dynamic(e, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE);
    assert_non_null(copy(e)->pColorBlendState);
}

static void dynamic_state_is_not_read(void **state) {
    example *e = make_example(*state);
    make_dynamic(e, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT);
    make_dynamic(e, VK_DYNAMIC_STATE_VIEWPORT);
    make_dynamic(e, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT);
    make_dynamic(e, VK_DYNAMIC_STATE_SAMPLE_MASK_EXT);
    make_dynamic(e, VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT);
    make_dynamic(e, VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT);
    e->info.pVertexInputState = POISON;
    e->viewports.pViewports = POISON;
    e->viewports.pScissors = POISON;
    e->multisample.pSampleMask = POISON;
    e->attachment.colorWriteMask = 5;
    assert_int_equal(copy(e)->pColorBlendState->pAttachments->colorWriteMask, 5);

    make_dynamic(e, VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT);
    e->blend.pAttachments = POISON;
    const VkGraphicsPipelineCreateInfo *copied = copy(e);
    assert_null(copied->pVertexInputState);
    assert_null(copied->pViewportState->pViewports);
    assert_int_equal(copied->pViewportState->viewportCount, 1);
    assert_null(copied->pMultisampleState->pSampleMask);
    assert_int_equal(copied->pColorBlendState->pAttachments->colorWriteMask, 0);
}

static void a_mesh_pipeline_has_no_vertex_input(void **state) {
    example *e = make_example(*state);
    e->stages[0].stage = VK_SHADER_STAGE_MESH_BIT_EXT;
    e->info.pVertexInputState = POISON;
    e->info.pInputAssemblyState = POISON;
    assert_null(copy(e)->pInputAssemblyState);
}

static void state_for_absent_attachments_is_not_read(void **state) {
    example *e = make_example(*state);
    e->info.pNext = NULL;
    e->info.pDepthStencilState = POISON;
    e->info.pColorBlendState = POISON;
    assert_null(copy(e)->pDepthStencilState);
}

static void a_render_pass_decides_and_is_held(void **state) {
    sl_arena *arena = sl_arena_create();
    example *e = make_example(*state);
    e->copier.arena = arena;
    sl_render_pass *pass = SL_SHARED_NEW(sl_render_pass);
    SL_PUSH(pass->shared.arena, &pass->subpasses, {.has_depth_stencil = true});
    SL_PUSH(pass->shared.arena, &pass->subpasses, {.has_color = true});
    sl_map *passes = &e->copier.objects->of_kind[SL_OBJECT_RENDER_PASS];
    sl_map_insert(passes, 5, pass);
    e->info.renderPass = (VkRenderPass)5;
    e->info.subpass = 1;
    e->info.pDepthStencilState = POISON;
    e->rendering.pColorAttachmentFormats = POISON;

    const VkGraphicsPipelineCreateInfo *copied = copy(e);
    assert_null(copied->pNext);
    assert_non_null(copied->pColorBlendState);
    assert_int_equal(pass->shared.references, 2);
    sl_arena_destroy(arena);
    assert_int_equal(pass->shared.references, 1);
    sl_map_clear(passes, sl_release);
}

static void state_outside_a_library_is_not_read(void **state) {
    example *input = make_example(*state);
    make_library(input, VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT);
    input->info.pStages = POISON;
    input->info.pViewportState = POISON;
    input->info.pRasterizationState = POISON;
    input->info.pMultisampleState = POISON;
    input->info.pDepthStencilState = POISON;
    input->info.pColorBlendState = POISON;
    input->rendering.pColorAttachmentFormats = POISON;
    assert_int_equal(copy(input)->stageCount, 0);
    assert_non_null(copy(input)->pVertexInputState);

    example *fragment = make_example(*state);
    make_library(fragment, VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT);
    fragment->info.stageCount = 1;
    fragment->info.pStages = &fragment->stages[1];
    fragment->info.pVertexInputState = POISON;
    fragment->info.pInputAssemblyState = POISON;
    fragment->info.pViewportState = POISON;
    fragment->info.pRasterizationState = POISON;
    fragment->info.pColorBlendState = POISON;
    fragment->rendering.depthAttachmentFormat = VK_FORMAT_UNDEFINED;
    fragment->rendering.pColorAttachmentFormats = POISON;
    assert_non_null(copy(fragment)->pDepthStencilState);
}

static void what_belongs_to_the_first_creation_is_left_out(void **state) {
    example *e = make_example(*state);
    VkPipelineCreationFeedbackCreateInfo feedback = {TYPE(PIPELINE_CREATION_FEEDBACK_CREATE_INFO),
                                                     .pPipelineCreationFeedback = POISON};
    VkShaderModuleCreateInfo code = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = 4,
                                     .pCode = POISON};
    e->rendering.pNext = &feedback;
    e->stages[0].pNext = &code;
    e->info.flags = VK_PIPELINE_CREATE_DERIVATIVE_BIT |
                    VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT |
                    VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    e->info.basePipelineHandle = (VkPipeline)9;
    const VkGraphicsPipelineCreateInfo *copied = copy(e);
    assert_int_equal(copied->flags, VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT);
    assert_false(copied->basePipelineHandle);
    assert_null(((const VkBaseInStructure *)copied->pNext)->pNext);
    assert_null(copied->pStages[0].pNext);
}

static void an_unknown_struct_is_an_obstacle(void **state) {
    VkBaseInStructure future = {.sType = (VkStructureType)1000999000};
    VkComputePipelineCreateInfo info = {
        TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .pNext = &future, .pName = "main"}};
    sl_copier copier = {.arena = *state};
    assert_null(sl_copy_compute_info(&copier, &info)->stage.pNext);
    REQUIRE(copier.obstacle, "it was taken for a whole copy");
    assert_contains(copier.obstacle, "newer");
}

static void traits_take_dynamic_state_at_its_worst(void **state) {
    example *e = make_example(*state);
    e->depth.depthWriteEnable = VK_TRUE;
    copy(e);
    assert_false(e->traits.tests_depth_stencil || e->traits.writes_depth_stencil);

    e->depth = (VkPipelineDepthStencilStateCreateInfo){
        TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO), .depthTestEnable = VK_TRUE,
        .stencilTestEnable = VK_TRUE, .back = {.passOp = VK_STENCIL_OP_REPLACE}};
    copy(e);
    assert_true(e->traits.tests_depth_stencil);
    assert_false(e->traits.writes_depth_stencil || e->traits.needs_late_writes);

    make_dynamic(e, VK_DYNAMIC_STATE_STENCIL_WRITE_MASK);
    make_dynamic(e, VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT);
    copy(e);
    assert_true(e->traits.writes_depth_stencil && e->traits.needs_late_writes);
}

static void a_dynamic_feedback_loop_needs_late_writes(void **state) {
    example *e = make_example(*state);
    make_dynamic(e, (VkDynamicState)1000524000); /* ATTACHMENT_FEEDBACK_LOOP_ENABLE_EXT */
    copy(e);
    assert_true(e->traits.needs_late_writes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_copy_needs_nothing_of_the_original),
        TEST(state_under_rasterizer_discard_is_not_read),
        TEST(dynamic_rasterizer_discard_keeps_the_state),
        TEST(dynamic_state_is_not_read),
        TEST(a_mesh_pipeline_has_no_vertex_input),
        TEST(state_for_absent_attachments_is_not_read),
        TEST(a_render_pass_decides_and_is_held),
        TEST(state_outside_a_library_is_not_read),
        TEST(what_belongs_to_the_first_creation_is_left_out),
        TEST(an_unknown_struct_is_an_obstacle),
        TEST(traits_take_dynamic_state_at_its_worst),
        TEST(a_dynamic_feedback_loop_needs_late_writes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
