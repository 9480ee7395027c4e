/* The capture's shaders and pipelines, each described when the frame first binds it. */
#include "layer/capture/walk.h"

#include "layer/capture/reach.h"
#include "layer/pipelines/shaders.h"

bool sl_program_is_dynamic(const sl_program *program, VkDynamicState state) {
    SL_EACH (dynamic, program->dynamic_states) {
        if (*dynamic == (uint32_t)state) {
            return true;
        }
    }
    return program->is_objects || !program->known;
}

bool sl_topology_has_triangles(VkPrimitiveTopology topology) {
    return (topology >= VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST &&
            topology <= VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN) ||
           topology == VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY ||
           topology == VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY;
}

/* Shaders. */

static uint32_t add_shader(sl_walk *walk, const sl_known_shader *shader) {
    sl_arena *arena = walk->footage->shared.arena;
    uint32_t row = sl_number(&walk->draft->shaders, sl_key_of_text(shader->id.text));
    if (row < walk->capture->shaders.count) {
        return row;
    }
    const sl_replacement *edit = shader->edit ? &shader->edit->swap.replacement : NULL;
    sl_shader runs = {edit ? edit->spirv : shader->code->spirv, edit ? edit->entry : shader->entry,
                      shader->stage};
    sl_captured_shader described = {.id = sl_string_copy(arena, shader->id.text),
                                    .stage = shader->stage,
                                    .name = sl_string_copy(arena, shader->code->name)};
    SL_PUSH(walk->draft->arena, &walk->draft->shader_inputs,
            sl_reach_find(arena, runs, &described));
    SL_ADD_ROW(walk, shaders, described);
    walk->draft->history->uses_addresses |= described.addresses;
    return row;
}

static void add_stage(sl_walk *walk, const sl_pipeline_stage *stage, sl_program *program) {
    sl_arena *arena = walk->footage->shared.arena;
    sl_captured_stage added = {add_shader(walk, stage->shader),
                               sl_constants_list(arena, stage->constants)};
    SL_EACH (constant, added.constants) {
        constant->value.data = sl_arena_copy(arena, constant->value.data, constant->value.size);
    }
    SL_PUSH(arena, &walk->capture->pipelines.items[program->row].stages, added);
    SL_EACH (binding, walk->capture->shaders.items[added.shader].bindings) {
        SL_PUSH(walk->draft->arena, &program->bindings, *binding);
    }
    if (stage->shader->stage == SL_STAGE_VERTEX) {
        program->inputs = walk->draft->shader_inputs.items[added.shader];
    }
    program->layout = program->layout ? program->layout : stage->layout;
}

/* Fixed-function state. The copy of a create-info has only the parts that count. */

static uint32_t flags_of(const VkGraphicsPipelineCreateInfo *info) {
    const VkPipelineRasterizationStateCreateInfo *raster = info->pRasterizationState;
    const VkPipelineDepthStencilStateCreateInfo *depth = info->pDepthStencilState;
    const VkPipelineColorBlendStateCreateInfo *color = info->pColorBlendState;
    uint32_t flags = 0;
    if (info->pInputAssemblyState &&
        sl_topology_has_triangles(info->pInputAssemblyState->topology)) {
        flags |= SL_DRAW_TRIANGLES;
    }
    flags |= raster && raster->cullMode ? SL_DRAW_CULLS : 0;
    flags |= raster && raster->rasterizerDiscardEnable ? SL_DRAW_NO_RASTER : 0;
    flags |= depth && depth->depthTestEnable ? SL_DRAW_TESTS_DEPTH : 0;
    flags |= depth && depth->depthWriteEnable ? SL_DRAW_WRITES_DEPTH : 0;
    flags |= depth && depth->stencilTestEnable ? SL_DRAW_TESTS_STENCIL : 0;
    if (info->pMultisampleState && info->pMultisampleState->alphaToCoverageEnable) {
        flags |= SL_DRAW_COVERS_BY_ALPHA;
    }
    for (uint32_t i = 0; color && color->pAttachments && i < color->attachmentCount; i++) {
        flags |= color->pAttachments[i].blendEnable ? SL_DRAW_BLENDS : 0;
    }
    return flags;
}

static void add_state(sl_arena *arena, const sl_pipeline *pipeline, sl_program *program) {
    const VkGraphicsPipelineCreateInfo *info = pipeline->info;
    program->fixed_flags |= flags_of(info);
    program->viewports = info->pViewportState ? info->pViewportState : program->viewports;
    for (uint32_t i = 0; info->pDynamicState && i < info->pDynamicState->dynamicStateCount; i++) {
        SL_PUSH(arena, &program->dynamic_states, info->pDynamicState->pDynamicStates[i]);
    }
    SL_EACH (library, pipeline->libraries) {
        add_state(arena, *library, program);
    }
}

static void find_vertex_bindings(const VkPipelineVertexInputStateCreateInfo *input,
                                 sl_program *program) {
    program->has_vertex_input = input != NULL;
    for (uint32_t i = 0; input && i < input->vertexAttributeDescriptionCount; i++) {
        VkVertexInputAttributeDescription attribute = input->pVertexAttributeDescriptions[i];
        if (attribute.binding < SL_VERTEX_BINDING_LIMIT &&
            (attribute.location >= SL_LOCATION_LIMIT ||
             program->inputs >> attribute.location & 1)) {
            program->vertex_bindings |= 1u << attribute.binding;
        }
    }
}

static void find_dynamic_flags(sl_program *program) {
    static const struct {
        VkDynamicState state;
        uint32_t flag;
    } deciders[] = {
        {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, SL_DRAW_TRIANGLES},
        {VK_DYNAMIC_STATE_CULL_MODE, SL_DRAW_CULLS},
        {VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE, SL_DRAW_NO_RASTER},
        {VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE, SL_DRAW_TESTS_DEPTH},
        {VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE, SL_DRAW_WRITES_DEPTH},
        {VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, SL_DRAW_TESTS_STENCIL},
        {VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT, SL_DRAW_BLENDS},
        {VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT, SL_DRAW_COVERS_BY_ALPHA},
    };
    for (size_t i = 0; i < SL_COUNT(deciders); i++) {
        program->dynamic_flags |=
            sl_program_is_dynamic(program, deciders[i].state) ? deciders[i].flag : 0;
    }
}

/* Pipelines. */

/* The draft holds it, so that no other can take its address or its handle within the frame. */
static void add_part(sl_walk *walk, sl_pipeline *pipeline, sl_program *program) {
    sl_captured_pipeline *row = &walk->capture->pipelines.items[program->row];
    sl_hold(walk->draft->arena, pipeline);
    row->name = row->name ? row->name : sl_string_copy(walk->footage->shared.arena, pipeline->name);
    program->is_objects = pipeline->kind == SL_PIPELINE_SHADER_OBJECT;
    SL_EACH (stage, pipeline->stages) {
        if (!stage->is_sibling) {
            add_stage(walk, stage, program);
        }
    }
    if (pipeline->kind == SL_PIPELINE_GRAPHICS) {
        add_state(walk->draft->arena, pipeline, program);
        find_vertex_bindings(pipeline->vertex_input, program);
    }
}

const sl_program *sl_walk_program(sl_walk *walk, const sl_binding *const *parts, size_t count) {
    sl_draft *draft = walk->draft;
    uint64_t key = 0;
    for (size_t i = 0; i < count; i++) {
        key =
            parts[i] ? sl_key_of_pair(key ^ (uintptr_t)parts[i]->pipeline, parts[i]->handle) : key;
    }
    uint32_t row = sl_number(&draft->pipelines, key);
    if (row < draft->programs.count) {
        return draft->programs.items[row];
    }
    sl_program *program = SL_NEW(draft->arena, sl_program);
    *program = (sl_program){.row = row, .known = key != 0};
    SL_PUSH(draft->arena, &draft->programs, program);
    SL_ADD_ROW(walk, pipelines, {0});
    for (size_t i = 0; i < count; i++) {
        sl_pipeline *pipeline = parts[i] ? parts[i]->pipeline : NULL;
        program->known &= !parts[i] || (pipeline && !pipeline->unsupported);
        if (pipeline) {
            add_part(walk, pipeline, program);
        }
    }
    walk->capture->pipelines.items[row].known = program->known;
    find_dynamic_flags(program);
    return program;
}
