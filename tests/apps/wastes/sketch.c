#include "wastes/sketch.h"

#include <string.h>

static const VkExtent2D size = {32, 32};
static const VkFormat format = KIT_COLOR_FORMAT;
static const kit_use anything = {VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                 VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                 VK_IMAGE_LAYOUT_GENERAL};

/* Lavapipe 22.3 crashes on a set with a descriptor that was never written, even if it is unused. */
static sketch_layout create_layout(const sketch *s, bool has_texture) {
    const VkDescriptorSetLayoutBinding bindings[] = {kit_bindings[KIT_UNIFORMS],
                                                     kit_bindings[KIT_TEXTURE]};
    const VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = has_texture ? 2 : 1,
        .pBindings = bindings,
    };
    sketch_layout layout;
    KIT_CREATE(s->gpu, DescriptorSetLayout, &info, &layout.of_set);
    layout.of_pipeline = kit_layout(s->gpu, 1, &layout.of_set);
    return layout;
}

static VkPipeline create_brush(const sketch *s, sketch_layout layout, const char *fragment,
                               bool blends) {
    const VkPipelineRenderingCreateInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
        .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &format,
    };
    const VkVertexInputBindingDescription binding = {.stride = sizeof(float[2])};
    const VkVertexInputAttributeDescription position = {.format = VK_FORMAT_R32G32_SFLOAT};
    kit_graphics graphics;
    kit_graphics_init(&graphics, &(kit_target){.size = size}, layout.of_pipeline);
    kit_graphics_add_stage(&graphics, VK_SHADER_STAGE_VERTEX_BIT,
                           kit_module(s->gpu, KIT_SHADER("speck.vert")));
    kit_graphics_add_stage(&graphics, VK_SHADER_STAGE_FRAGMENT_BIT, kit_module(s->gpu, fragment));
    kit_graphics_add_dynamic(&graphics, VK_DYNAMIC_STATE_VIEWPORT);
    graphics.info.pNext = &rendering;
    graphics.vertex_input.vertexBindingDescriptionCount = 1;
    graphics.vertex_input.pVertexBindingDescriptions = &binding;
    graphics.vertex_input.vertexAttributeDescriptionCount = 1;
    graphics.vertex_input.pVertexAttributeDescriptions = &position;
    graphics.blend_attachment.blendEnable = blends;
    graphics.blend_attachment.srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA;
    graphics.blend_attachment.dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA;
    return kit_graphics_create(s->gpu, &graphics);
}

void sketch_describe(const sketch *s, VkDescriptorSet set, const kit_buffer *uniforms) {
    VkWriteDescriptorSet writes[KIT_BINDINGS];
    const kit_descriptors descriptors = {.uniforms = {uniforms->handle, 0, VK_WHOLE_SIZE}};
    kit_describe_writes(set, &descriptors, writes);
    vkUpdateDescriptorSets(s->gpu->device, 1, &writes[KIT_UNIFORMS], 0, NULL);
}

static VkDescriptorSet create_set(const sketch *s, sketch_layout layout,
                                  const kit_buffer *uniforms) {
    VkDescriptorSet set = kit_set(s->gpu, layout.of_set);
    sketch_describe(s, set, uniforms);
    return set;
}

static kit_buffer create_tint(const sketch *s, float red) {
    const float tint[] = {red, 1 - red, 0, 0.5F};
    const kit_buffer buffer =
        kit_buffer_create(s->gpu, sizeof(tint),
                          VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    memcpy(buffer.data, tint, sizeof(tint));
    return buffer;
}

static void create_flight(const sketch *s, sketch_flight *f, VkSampler sampler) {
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO,
                                     .flags = VK_FENCE_CREATE_SIGNALED_BIT};
    KIT_CREATE(s->gpu, Fence, &fence, &f->done);
    f->commands = kit_commands(s->gpu, s->gpu->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    f->red = create_tint(s, 1);
    f->also_red = create_tint(s, 1);
    f->green = create_tint(s, 0);
    f->red_set = create_set(s, s->plain, &f->red);
    f->twin_set = create_set(s, s->plain, &f->red);
    f->also_red_set = create_set(s, s->plain, &f->also_red);
    f->green_set = create_set(s, s->plain, &f->green);
    for (uint32_t i = 0; i < 2; i++) {
        f->secondaries[i] = kit_commands(s->gpu, s->gpu->pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
        f->echo_sets[i] = create_set(s, s->echo, &f->red);
        VkWriteDescriptorSet writes[KIT_BINDINGS];
        const kit_descriptors descriptors = {
            .texture = {sampler, s->scraps[i].view, anything.layout}};
        kit_describe_writes(f->echo_sets[i], &descriptors, writes);
        vkUpdateDescriptorSets(s->gpu->device, 1, &writes[KIT_TEXTURE], 0, NULL);
    }
}

static void create_vertices(sketch *s) {
    s->vertices = kit_buffer_create(s->gpu, sizeof(float[SKETCH_TRIANGLES][3][2]),
                                    VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    float(*corners)[2] = s->vertices.data;
    for (uint32_t i = 0; i < 3 * SKETCH_TRIANGLES; i++) {
        const uint32_t triangle = i / 3;
        const uint32_t row = triangle / 32;
        corners[i][0] = (float)(triangle % 32 + (i % 3 == 1 ? 2 : 0)) / 16 - 1;
        corners[i][1] = (float)(row + (i % 3 == 2 ? 2 : 0)) / 16 - 1;
    }
}

/* Each is cleared once, so that a first frame has something to load. */
static void create_images(sketch *s) {
    const VkImageUsageFlags usage =
        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    kit_image *images[] = {&s->picture, &s->scraps[0], &s->scraps[1]};
    s->commands = kit_record(s->gpu, 0);
    for (uint32_t i = 0; i < KIT_COUNT(images); i++) {
        *images[i] = kit_image_create(
            s->gpu, size, format,
            usage | (i ? VK_IMAGE_USAGE_SAMPLED_BIT : VK_IMAGE_USAGE_TRANSFER_SRC_BIT));
        sketch_discard(s, images[i]);
        vkCmdClearColorImage(s->commands, images[i]->handle, anything.layout,
                             &(VkClearColorValue){0}, 1,
                             &(VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1});
    }
    kit_end(s->commands);
    kit_submit(s->gpu, 1, &s->commands);
}

void sketch_open(sketch *s) {
    s->gpu = kit_gpu_create(&(kit_needs){.version = VK_API_VERSION_1_3, .every_feature = true});
    create_images(s);
    create_vertices(s);
    const VkQueryPoolCreateInfo queries = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                           .queryType = VK_QUERY_TYPE_OCCLUSION,
                                           .queryCount = 16 * SKETCH_FLIGHTS};
    KIT_CREATE(s->gpu, QueryPool, &queries, &s->queries);
    s->plain = create_layout(s, false);
    s->echo = create_layout(s, true);
    s->brushes[TINTED] = create_brush(s, s->plain, KIT_SHADER("speck_tint.frag"), false);
    s->brushes[FLAT] = create_brush(s, s->plain, KIT_SHADER("flat.frag"), false);
    s->brushes[BLENDED] = create_brush(s, s->plain, KIT_SHADER("speck_tint.frag"), true);
    s->brushes[ECHO] = create_brush(s, s->echo, KIT_SHADER("speck_echo.frag"), false);
    s->brushes[DEAF] = create_brush(s, s->echo, KIT_SHADER("speck_tint.frag"), false);
    VkSampler sampler = kit_sampler(s->gpu, VK_SAMPLER_ADDRESS_MODE_REPEAT);
    for (uint32_t i = 0; i < SKETCH_FLIGHTS; i++) {
        create_flight(s, &s->flights[i], sampler);
    }
}

void sketch_barrier(const sketch *s) {
    kit_barrier(s->commands, anything, anything);
}

void sketch_discard(const sketch *s, const kit_image *image) {
    const kit_use nothing = {anything.stages, anything.access, VK_IMAGE_LAYOUT_UNDEFINED};
    kit_image_barrier(s->commands, image, nothing, anything);
}

void sketch_begin(const sketch *s, const kit_image *image, VkAttachmentLoadOp load,
                  VkRenderingFlags flags) {
    const VkRenderingAttachmentInfo colour = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = image->view,
        .imageLayout = anything.layout,
        .loadOp = load,
        .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
    };
    const VkRenderingInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
        .flags = flags,
        .renderArea.extent = size,
        .layerCount = 1,
        .colorAttachmentCount = 1,
        .pColorAttachments = &colour,
    };
    sketch_barrier(s);
    vkCmdBeginRendering(s->commands, &info);
    if (!flags) {
        sketch_prepare(s);
    }
}

void sketch_prepare(const sketch *s) {
    sketch_set_viewport(s);
    sketch_shift(s, 0);
    vkCmdBindVertexBuffers(s->commands, 0, 1, &s->vertices.handle, &(VkDeviceSize){0});
}

void sketch_end(const sketch *s) {
    vkCmdEndRendering(s->commands);
}

void sketch_set_viewport(const sketch *s) {
    vkCmdSetViewport(s->commands, 0, 1,
                     &(VkViewport){0, 0, (float)size.width, (float)size.height, 0, 1});
}

void sketch_use(const sketch *s, brush b) {
    vkCmdBindPipeline(s->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, s->brushes[b]);
}

void sketch_bind(const sketch *s, VkDescriptorSet set) {
    const bool echoes = set == s->own->echo_sets[0] || set == s->own->echo_sets[1];
    vkCmdBindDescriptorSets(s->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                            (echoes ? s->echo : s->plain).of_pipeline, 0, 1, &set, 0, NULL);
}

void sketch_shift(const sketch *s, uint32_t steps) {
    const float shift = (float)steps / 16;
    vkCmdPushConstants(s->commands, s->plain.of_pipeline, VK_SHADER_STAGE_ALL, 0, sizeof(shift),
                       &shift);
}

void sketch_draw(const sketch *s, uint32_t triangle) {
    vkCmdDraw(s->commands, 3, 1, 3 * triangle, 0);
}
