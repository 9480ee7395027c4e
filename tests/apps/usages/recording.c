/* How command buffers are recorded, reset and nested. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "usages/scenario.h"

enum {
    SECONDARIES = 4,
};

/* One secondary buffer of one draw, which pushes `pushed`. */
typedef struct part {
    const scene *scene;
    VkPipeline pipeline;
    const VkCommandBufferInheritanceRenderingInfo *rendering; /* in place of the render pass */
    VkCommandBuffer commands;
    uint32_t pushed;
    VkQueryPipelineStatisticFlags statistics; /* that the primary may be asking for */
} part;

/* Part i pushes i + 1. Each has its own pool, so that threads can record them. */
static void create_parts(const scene *s, VkPipeline pipeline, part parts[SECONDARIES]) {
    for (uint32_t i = 0; i < SECONDARIES; i++) {
        VkCommandPool pool = kit_pool(s->gpu, VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT);
        parts[i] = (part){s,     pipeline,
                          NULL,  kit_commands(s->gpu, pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY),
                          i + 1, 0};
    }
}

static void *record_part(void *argument) {
    const part *p = argument;
    VkCommandBufferInheritanceInfo inheritance = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
        .pNext = p->rendering,
        .renderPass = p->rendering ? VK_NULL_HANDLE : p->scene->target.pass,
        .pipelineStatistics = p->statistics,
    };
    const VkCommandBufferBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
        .pInheritanceInfo = &inheritance,
    };
    KIT_CHECK(vkBeginCommandBuffer(p->commands, &begin));
    kit_scribble(&inheritance, sizeof(inheritance));
    scene_bind(p->scene, p->commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
    scene_push(p->commands, p->scene->inputs.layout, p->pushed);
    scene_draw(p->commands, p->pipeline);
    kit_end(p->commands);
    return NULL;
}

static void execute_parts(VkCommandBuffer primary, const part parts[SECONDARIES]) {
    VkCommandBuffer buffers[SECONDARIES];
    for (uint32_t i = 0; i < SECONDARIES; i++) {
        buffers[i] = parts[i].commands;
    }
    vkCmdExecuteCommands(primary, SECONDARIES, buffers);
    kit_scribble(buffers, sizeof(buffers));
}

static void record_primary(scene *s, VkCommandBuffer primary, VkCommandBufferUsageFlags flags,
                           const part parts[SECONDARIES]) {
    scene_begin_again(s, primary, flags);
    kit_target_begin(&s->target, primary, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    execute_parts(primary, parts);
    scene_end(s, primary);
}

static VkCommandBuffer open_with_parts(scene *s, part parts[SECONDARIES]) {
    scene_open(s, &(kit_needs){0});
    create_parts(s, scene_pipeline(s), parts);
    for (uint32_t i = 0; i < SECONDARIES; i++) {
        record_part(&parts[i]);
    }
    return kit_commands(s->gpu, s->gpu->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
}

/* All recorded once. */
static void secondaries(scene *s) {
    part parts[SECONDARIES];
    VkCommandBuffer primary = open_with_parts(s, parts);
    record_primary(s, primary, 0, parts);
    scene_repeat(s, primary);
}

/* Recorded once, under a one-time primary that is recorded every frame. */
static void reused_secondaries(scene *s) {
    part parts[SECONDARIES];
    VkCommandBuffer primary = open_with_parts(s, parts);
    while (kit_next_frame(s->loop)) {
        record_primary(s, primary, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, parts);
        scene_frame(s, primary);
    }
}

static void dynamic_secondaries(scene *s) {
    part parts[SECONDARIES];
    create_parts(s, scene_open_for_dynamic_rendering(s), parts);
    VkFormat format = KIT_COLOR_FORMAT;
    const VkCommandBufferInheritanceRenderingInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
        .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &format,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
    };
    for (uint32_t i = 0; i < SECONDARIES; i++) {
        parts[i].rendering = &rendering;
        record_part(&parts[i]);
    }
    kit_scribble(&format, sizeof(format));
    VkCommandBuffer primary = kit_record(s->gpu, 0);
    scene_begin_rendering(s, primary, VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    execute_parts(primary, parts);
    scene_end_rendering(s, primary);
    scene_repeat(s, primary);
}

/* The primary's query is active in its secondaries. */
static void inherited_queries(scene *s) {
    const VkPhysicalDeviceFeatures features = {.pipelineStatisticsQuery = VK_TRUE,
                                               .inheritedQueries = VK_TRUE};
    const VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_PIPELINE_STATISTICS,
        .queryCount = 1,
        .pipelineStatistics = VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT};
    scene_open(s, &(kit_needs){.features = &features});
    part parts[SECONDARIES];
    create_parts(s, scene_pipeline(s), parts);
    for (uint32_t i = 0; i < SECONDARIES; i++) {
        parts[i].statistics = info.pipelineStatistics;
        record_part(&parts[i]);
    }
    VkQueryPool pool;
    KIT_CREATE(s->gpu, QueryPool, &info, &pool);
    VkCommandBuffer primary = kit_record(s->gpu, 0);
    vkCmdResetQueryPool(primary, pool, 0, 1);
    vkCmdBeginQuery(primary, pool, 0, 0);
    kit_target_begin(&s->target, primary, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    execute_parts(primary, parts);
    kit_target_end(&s->target, primary);
    vkCmdEndQuery(primary, pool, 0);
    kit_end(primary);
    while (kit_next_frame(s->loop)) {
        uint32_t vertices = 0;
        kit_submit(s->gpu, 1, &primary);
        KIT_CHECK(vkGetQueryPoolResults(s->gpu->device, pool, 0, 1, sizeof(vertices), &vertices,
                                        sizeof(vertices), VK_QUERY_RESULT_WAIT_BIT));
        snprintf(s->remark, sizeof(s->remark), "vertices %u", vertices);
        scene_show(s);
    }
}

/* Every frame, each secondary is recorded on a new thread. */
static void threads(scene *s) {
    part parts[SECONDARIES];
    VkCommandBuffer primary = open_with_parts(s, parts);
    while (kit_next_frame(s->loop)) {
        pthread_t workers[SECONDARIES];
        for (uint32_t i = 0; i < SECONDARIES; i++) {
            if (pthread_create(&workers[i], NULL, record_part, &parts[i]) != 0) {
                kit_exit(EXIT_FAILURE, "cannot start a thread");
            }
        }
        for (uint32_t i = 0; i < SECONDARIES; i++) {
            pthread_join(workers[i], NULL);
        }
        record_primary(s, primary, 0, parts);
        scene_frame(s, primary);
    }
}

static void record_again(scene *s, VkCommandBuffer commands, VkCommandBufferUsageFlags flags,
                         VkPipeline pipeline) {
    scene_begin_again(s, commands, flags);
    scene_begin_pass(s, commands);
    scene_draw(commands, pipeline);
    scene_end(s, commands);
}

/* Every frame has a pool of its own, which is destroyed with the buffer still in it. */
static void one_time_buffers(scene *s) {
    scene_open(s, &(kit_needs){0});
    VkPipeline pipeline = scene_pipeline(s);
    while (kit_next_frame(s->loop)) {
        VkCommandPool pool = kit_pool(s->gpu, VK_COMMAND_POOL_CREATE_TRANSIENT_BIT);
        VkCommandBuffer commands = kit_commands(s->gpu, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
        record_again(s, commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, pipeline);
        scene_frame(s, commands);
        KIT_DESTROY(s->gpu, pool);
    }
}

/* The pool is reset, and its buffer recorded again, every other frame. */
static void pool_resets(scene *s) {
    scene_open(s, &(kit_needs){0});
    VkPipeline pipeline = scene_pipeline(s);
    VkCommandPool pool = kit_pool(s->gpu, 0);
    VkCommandBuffer commands = kit_commands(s->gpu, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    while (kit_next_frame(s->loop)) {
        if (s->loop->begun % 2) {
            KIT_CHECK(vkResetCommandPool(s->gpu->device, pool,
                                         VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT));
            record_again(s, commands, 0, pipeline);
        }
        scene_frame(s, commands);
    }
}

typedef struct indirect_data {
    VkDrawIndirectCommand draw;
    float corners[3][2];
} indirect_data;

static VkPipeline pipeline_with_attribute(const scene *s) {
    VkVertexInputBindingDescription binding = {.stride = 2 * sizeof(float)};
    VkVertexInputAttributeDescription attribute = {.format = VK_FORMAT_R32G32_SFLOAT};
    kit_graphics described;
    scene_describe_with(s, &described, KIT_SHADER("attribute.vert"), KIT_SHADER("scene.frag"));
    described.vertex_input.vertexBindingDescriptionCount = 1;
    described.vertex_input.pVertexBindingDescriptions = &binding;
    described.vertex_input.vertexAttributeDescriptionCount = 1;
    described.vertex_input.pVertexAttributeDescriptions = &attribute;
    VkPipeline pipeline = kit_graphics_create(s->gpu, &described);
    kit_scribble(&binding, sizeof(binding));
    kit_scribble(&attribute, sizeof(attribute));
    return pipeline;
}

/* The vertices and the draw itself travel in the command buffer, by vkCmdUpdateBuffer. The first
 * ten columns are then cleared to (0, 0, 0, 255). */
static void indirect_draw(scene *s) {
    scene_open(s, &(kit_needs){0});
    indirect_data data = {{3, 1, 0, 0}, {{-1, -1}, {3, -1}, {-1, 3}}};
    const kit_buffer buffer =
        kit_buffer_create(s->gpu, sizeof(data),
                          VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                              VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    const kit_use drawing = {
        .stages = VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_VERTEX_INPUT_BIT,
        .access = VK_ACCESS_INDIRECT_COMMAND_READ_BIT | VK_ACCESS_VERTEX_ATTRIBUTE_READ_BIT,
    };
    VkCommandBuffer commands = kit_record(s->gpu, 0);
    kit_barrier(commands, drawing, kit_transfer_write);
    vkCmdUpdateBuffer(commands, buffer.handle, 0, sizeof(data), &data);
    kit_scribble(&data, sizeof(data));
    kit_barrier(commands, kit_transfer_write, drawing);

    scene_begin_pass(s, commands);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_with_attribute(s));
    vkCmdBindVertexBuffers(commands, 0, 1, &buffer.handle,
                           &(VkDeviceSize){offsetof(indirect_data, corners)});
    vkCmdDrawIndirect(commands, buffer.handle, 0, 1, 0);
    const VkClearAttachment black = {VK_IMAGE_ASPECT_COLOR_BIT, 0, {.color = {{0, 0, 0, 1}}}};
    const VkClearRect columns = {{.extent = {10, SCENE_HEIGHT}}, 0, 1};
    vkCmdClearAttachments(commands, 1, &black, 1, &columns);
    scene_end(s, commands);
    scene_repeat(s, commands);
}

/* Two draws in one command, from an array with gaps. */
static void multi_draw(scene *s) {
    const VkPhysicalDeviceMultiDrawFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTI_DRAW_FEATURES_EXT,
        .multiDraw = VK_TRUE,
    };
    scene_open(s, &(kit_needs){VK_API_VERSION_1_1, {"VK_EXT_multi_draw"}, .chain = &features});
    VkMultiDrawInfoEXT draws[] = {{0, 3}, {0, 0}, {0, 3}};
    VkCommandBuffer commands = scene_begin(s);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene_pipeline(s));
    KIT_FUNCTION(s->gpu, vkCmdDrawMultiEXT)(commands, 2, draws, 1, 0, 2 * sizeof(*draws));
    kit_scribble(draws, sizeof(draws));
    scene_end(s, commands);
    scene_repeat(s, commands);
}

const scenario recording_scenarios[] = {
    {"secondaries", secondaries},
    {"reused-secondaries", reused_secondaries},
    {"dynamic-secondaries", dynamic_secondaries},
    {"inherited-queries", inherited_queries},
    {"threads", threads},
    {"one-time-buffers", one_time_buffers},
    {"pool-resets", pool_resets},
    {"indirect-draw", indirect_draw},
    {"multi-draw", multi_draw},
    {0},
};
