#include "frame/world.h"

#include <string.h>

#include "kit/inputs.h"

#define UNIFORM VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
#define STORAGE VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
#define TEXTURE VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER

typedef struct technique {
    const char *name;
    const char *fragment; /* NULL for depth only */
    bool two_sided, blended;
} technique;

void world_name(const world *w, VkObjectType type, uint64_t handle, const char *name) {
    const VkDebugUtilsObjectNameInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
        .objectType = type,
        .objectHandle = handle,
        .pObjectName = name,
    };
    KIT_CHECK(KIT_FUNCTION(w->gpu, vkSetDebugUtilsObjectNameEXT)(w->gpu->device, &info));
}

kit_buffer world_buffer(const world *w, const char *name, VkDeviceSize size,
                        VkBufferUsageFlags usage) {
    const kit_buffer buffer = kit_buffer_create(w->gpu, size, usage);
    world_name(w, VK_OBJECT_TYPE_BUFFER, (uint64_t)buffer.handle, name);
    return buffer;
}

static void create_layout(world *w) {
    static const VkDescriptorSetLayoutBinding bindings[SETS][2] = {
        [SET_FRAME] = {{0, UNIFORM, 1, VK_SHADER_STAGE_ALL, NULL},
                       {1, STORAGE, 1, VK_SHADER_STAGE_ALL, NULL}},
        [SET_TEXTURE] = {{0, TEXTURE, 1, VK_SHADER_STAGE_FRAGMENT_BIT, NULL}},
        [SET_MATERIAL] = {{0, UNIFORM, 1, VK_SHADER_STAGE_FRAGMENT_BIT, NULL}},
    };
    for (uint32_t i = 0; i < SETS; i++) {
        const VkDescriptorSetLayoutCreateInfo info = {
            .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
            .bindingCount = i == SET_FRAME ? 2 : 1,
            .pBindings = bindings[i],
        };
        KIT_CREATE(w->gpu, DescriptorSetLayout, &info, &w->set_layouts[i]);
    }
    w->layout = kit_layout(w->gpu, SETS, w->set_layouts);
}

static void describe_buffer(const world *w, VkDescriptorSet set, VkDescriptorType type,
                            const kit_buffer *buffer) {
    const VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = set,
        .dstBinding = type == STORAGE,
        .descriptorCount = 1,
        .descriptorType = type,
        .pBufferInfo = &(VkDescriptorBufferInfo){buffer->handle, 0, VK_WHOLE_SIZE},
    };
    vkUpdateDescriptorSets(w->gpu->device, 1, &write, 0, NULL);
}

static VkDescriptorSet create_set(const world *w, uint32_t slot, const char *name) {
    VkDescriptorSet set = kit_set(w->gpu, w->set_layouts[slot]);
    world_name(w, VK_OBJECT_TYPE_DESCRIPTOR_SET, (uint64_t)set, name);
    return set;
}

static VkDescriptorSet texture_set(const world *w, const char *name, const kit_image *image) {
    const VkDescriptorImageInfo texture = {
        kit_sampler(w->gpu, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE), image->view,
        VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
    const VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = create_set(w, SET_TEXTURE, name),
        .descriptorCount = 1,
        .descriptorType = TEXTURE,
        .pImageInfo = &texture,
    };
    vkUpdateDescriptorSets(w->gpu->device, 1, &write, 0, NULL);
    return write.dstSet;
}

static void create_materials(world *w) {
    static const struct {
        const char *name;
        float albedo[4];
    } materials[MATERIALS] = {
        [GRASS] = {"grass", {0.2F, 0.6F, 0.1F, 1}},
        [STONE] = {"stone", {0.5F, 0.45F, 0.4F, 1}},
        [METAL] = {"metal", {0.8F, 0.5F, 0.1F, 1}},
        [GLASS] = {"glass", {0.3F, 0.6F, 0.9F, 0.4F}},
    };
    for (uint32_t i = 0; i < MATERIALS; i++) {
        const kit_buffer buffer = world_buffer(w, materials[i].name, sizeof(materials[i].albedo),
                                               VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
        memcpy(buffer.data, materials[i].albedo, buffer.size);
        w->materials[i] = create_set(w, SET_MATERIAL, materials[i].name);
        describe_buffer(w, w->materials[i], UNIFORM, &buffer);
    }
}

static void create_flight(const world *w, flight *f) {
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    KIT_CREATE(w->gpu, Fence, &fence, &f->done);
    f->commands = kit_commands(w->gpu, w->gpu->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    f->sun = world_buffer(w, "sun", sizeof(float[4]), VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
    f->pixels = world_buffer(w, "readback", (VkDeviceSize)w->size.width * w->size.height * 4,
                             VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    f->set = create_set(w, SET_FRAME, "frame");
    describe_buffer(w, f->set, UNIFORM, &f->sun);
    describe_buffer(w, f->set, STORAGE, &w->sway);
}

static void begin_pipeline(const world *w, kit_graphics *graphics, const stage *in,
                           const char *vertex, const char *fragment) {
    const kit_target target = {.size = w->size, .has_depth = in != &w->tone_map, .pass = in->pass};
    kit_graphics_init(graphics, &target, w->layout);
    kit_graphics_add_dynamic(graphics, VK_DYNAMIC_STATE_VIEWPORT);
    kit_graphics_add_dynamic(graphics, VK_DYNAMIC_STATE_SCISSOR);
    kit_graphics_add_stage(graphics, VK_SHADER_STAGE_VERTEX_BIT, kit_module(w->gpu, vertex));
    if (fragment) {
        kit_graphics_add_stage(graphics, VK_SHADER_STAGE_FRAGMENT_BIT,
                               kit_module(w->gpu, fragment));
    }
    graphics->blend.attachmentCount = fragment != NULL;
}

static VkPipeline named(const world *w, VkPipeline pipeline, const char *name) {
    world_name(w, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, name);
    return pipeline;
}

static VkPipeline mesh_pipeline(const world *w, technique t) {
    static const VkVertexInputBindingDescription binding = {.stride = sizeof(float[3])};
    static const VkVertexInputAttributeDescription position = {.format =
                                                                   VK_FORMAT_R32G32B32_SFLOAT};
    kit_graphics graphics;
    begin_pipeline(w, &graphics, t.fragment ? &w->scene : &w->shadows, KIT_SHADER("world.vert"),
                   t.fragment);
    graphics.vertex_input.vertexBindingDescriptionCount = 1;
    graphics.vertex_input.pVertexBindingDescriptions = &binding;
    graphics.vertex_input.vertexAttributeDescriptionCount = 1;
    graphics.vertex_input.pVertexAttributeDescriptions = &position;
    graphics.rasterization.cullMode = t.two_sided ? VK_CULL_MODE_NONE : VK_CULL_MODE_BACK_BIT;
    graphics.depth.depthWriteEnable = !t.blended;
    graphics.blend_attachment.blendEnable = t.blended;
    graphics.blend_attachment.srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA;
    graphics.blend_attachment.dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA;
    return named(w, kit_graphics_create(w->gpu, &graphics), t.name);
}

static void create_pipelines(world *w) {
    const char *lit = KIT_SHADER("world_lit.frag");
    const char *shiny = KIT_SHADER("world_shiny.frag");
    w->shadowing = mesh_pipeline(w, (technique){.name = "shadow caster"});
    w->terrain = mesh_pipeline(w, (technique){"terrain", lit, .two_sided = w->wastes[NO_CULLING]});
    w->lit = mesh_pipeline(w, (technique){.name = "lit", .fragment = lit});
    w->shiny = mesh_pipeline(w, (technique){.name = "shiny", .fragment = shiny});
    w->glass = mesh_pipeline(w, (technique){"glass", shiny, .two_sided = true, .blended = true});

    kit_graphics graphics;
    begin_pipeline(w, &graphics, &w->tone_map, KIT_SHADER("fullscreen.vert"),
                   KIT_SHADER("world_tone.frag"));
    w->toning = named(w, kit_graphics_create(w->gpu, &graphics), "tone map");

    VkComputePipelineCreateInfo sway =
        kit_compute_info(kit_module(w->gpu, KIT_SHADER("world_sway.comp")), w->layout);
    w->swaying = named(w, kit_compute_create(w->gpu, &sway), "sway");
}

void world_create(world *w) {
    w->gpu = kit_gpu_create(&(kit_needs){.version = VK_API_VERSION_1_1, .debug_utils = true});
    world_create_meshes(w);
    world_create_passes(w);
    create_layout(w);
    create_materials(w);
    create_pipelines(w);
    w->sway = world_buffer(w, "instance offsets", sizeof(float[MOST_INSTANCES][4]),
                           VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    w->shadow_set = texture_set(w, "shadows", &w->shadow_map);
    w->radiance_set = texture_set(w, "radiance", &w->radiance);
    for (uint32_t i = 0; i < FRAMES_IN_FLIGHT; i++) {
        create_flight(w, &w->flights[i]);
    }
}
