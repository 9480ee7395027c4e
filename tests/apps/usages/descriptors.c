/* Ways of binding descriptors. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "usages/scenario.h"

enum {
    SETS_READ = 8, /* by sets.frag */
    MAX_SETS = 32,
};

/* Fills every slot that the device has. The uniform buffer of set i counts from i + 1. */
static VkPipeline bind_every_set(const scene *s, VkCommandBuffer commands) {
    const uint32_t slots = s->gpu->properties.limits.maxBoundDescriptorSets;
    if (slots < SETS_READ || slots > MAX_SETS) {
        kit_exit(KIT_EXIT_UNSUPPORTED, "the driver has %u descriptor set slots", slots);
    }
    VkDescriptorSetLayout layouts[MAX_SETS];
    VkDescriptorSet sets[MAX_SETS];
    for (uint32_t i = 0; i < slots; i++) {
        kit_descriptors descriptors = s->inputs.descriptors;
        descriptors.uniforms.buffer = kit_uniforms(s->gpu, i + 1, 0).handle;
        layouts[i] = s->inputs.set_layout;
        sets[i] = kit_set(s->gpu, layouts[i]);
        kit_write_set(s->gpu, sets[i], &descriptors);
    }
    kit_graphics described;
    scene_describe_with(s, &described, KIT_SHADER("scene.vert"), KIT_SHADER("sets.frag"));
    described.info.layout = kit_layout(s->gpu, slots, layouts);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, described.info.layout, 0,
                            slots, sets, 0, NULL);
    kit_scribble(sets, sizeof(sets));
    return kit_graphics_create(s->gpu, &described);
}

static void every_set(scene *s) {
    scene_open(s, &(kit_needs){0});
    VkCommandBuffer commands = scene_begin(s);
    scene_draw(commands, bind_every_set(s, commands));
    scene_end(s, commands);
    scene_repeat(s, commands);
}

/* The sets stay bound across a draw whose pipeline has only the first. */
static void extra_sets(scene *s) {
    scene_open(s, &(kit_needs){0});
    VkCommandBuffer commands = scene_begin(s);
    VkPipeline reading_all = bind_every_set(s, commands);
    scene_draw(commands, scene_pipeline(s));
    scene_draw(commands, reading_all);
    scene_end(s, commands);
    scene_repeat(s, commands);
}

/* Leaves the scene with a layout for pushed descriptors, and a buffer ready for them. */
static VkCommandBuffer begin_pushing(scene *s) {
    scene_open(s, &(kit_needs){VK_API_VERSION_1_1, .extensions = {"VK_KHR_push_descriptor"}});
    s->inputs.set_layout = kit_set_layout(
        s->gpu, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR, kit_bindings);
    s->inputs.layout = kit_layout(s->gpu, 1, &s->inputs.set_layout);
    VkCommandBuffer commands = kit_record(s->gpu, 0);
    kit_target_begin(&s->target, commands, VK_SUBPASS_CONTENTS_INLINE);
    scene_push(commands, s->inputs.layout, SCENE_PUSHED);
    return commands;
}

static void poison_writes(VkWriteDescriptorSet writes[KIT_BINDINGS]) {
    for (uint32_t i = 0; i < KIT_BINDINGS; i++) {
        writes[i].pTexelBufferView = GARBAGE;
        if (i == KIT_TEXTURE) {
            writes[i].pBufferInfo = GARBAGE;
        } else {
            writes[i].pImageInfo = GARBAGE;
        }
    }
}

static void push_writes(scene *s, bool poisoned) {
    VkCommandBuffer commands = begin_pushing(s);
    kit_descriptors descriptors = s->inputs.descriptors;
    VkWriteDescriptorSet writes[KIT_BINDINGS];
    kit_describe_writes(poisoned ? (VkDescriptorSet)GARBAGE : VK_NULL_HANDLE, &descriptors, writes);
    if (poisoned) {
        poison_writes(writes);
    }
    KIT_FUNCTION(s->gpu, vkCmdPushDescriptorSetKHR)
    (commands, VK_PIPELINE_BIND_POINT_GRAPHICS, s->inputs.layout, 0, KIT_BINDINGS, writes);
    kit_scribble(writes, sizeof(writes));
    kit_scribble(&descriptors, sizeof(descriptors));
    scene_draw(commands, scene_pipeline(s));
    scene_end(s, commands);
    scene_repeat(s, commands);
}

static void push_descriptors(scene *s) {
    push_writes(s, false);
}

static void garbage_in_pushed_writes(scene *s) {
    push_writes(s, true);
}

/* The template and its layout are destroyed once the buffer is recorded. */
static void push_template(scene *s) {
    VkCommandBuffer commands = begin_pushing(s);
    const size_t offsets[] = {offsetof(kit_descriptors, uniforms),
                              offsetof(kit_descriptors, storage),
                              offsetof(kit_descriptors, texture)};
    VkDescriptorUpdateTemplateEntry entries[KIT_BINDINGS];
    for (uint32_t i = 0; i < KIT_BINDINGS; i++) {
        /* With one descriptor in an entry, any stride will do. */
        entries[i] = (VkDescriptorUpdateTemplateEntry){
            i, 0, 1, kit_bindings[i].descriptorType, offsets[i], .stride = i ? 1U << 20 : 0};
    }
    const VkDescriptorUpdateTemplateCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
        .descriptorUpdateEntryCount = KIT_BINDINGS,
        .pDescriptorUpdateEntries = entries,
        .templateType = VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR,
        .pipelineBindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS,
        .pipelineLayout = s->inputs.layout,
    };
    VkDescriptorUpdateTemplate template;
    KIT_CREATE(s->gpu, DescriptorUpdateTemplate, &info, &template);
    kit_scribble(entries, sizeof(entries));

    kit_descriptors descriptors = s->inputs.descriptors;
    KIT_FUNCTION(s->gpu, vkCmdPushDescriptorSetWithTemplateKHR)
    (commands, template, s->inputs.layout, 0, &descriptors);
    kit_scribble(&descriptors, sizeof(descriptors));
    scene_draw(commands, scene_pipeline(s));
    scene_end(s, commands);
    KIT_DESTROY(s->gpu, template);
    KIT_DESTROY(s->gpu, s->inputs.layout);
    scene_repeat(s, commands);
}

/* In the immutable samplers of buffers, and in the arrays that a write's type does not select. */
static void garbage_in_descriptors(scene *s) {
    scene_open(s, &(kit_needs){0});
    VkDescriptorSetLayoutBinding bindings[KIT_BINDINGS];
    memcpy(bindings, kit_bindings, sizeof(bindings));
    bindings[KIT_UNIFORMS].pImmutableSamplers = bindings[KIT_STORAGE].pImmutableSamplers = GARBAGE;
    s->inputs.set_layout = kit_set_layout(s->gpu, 0, bindings);
    s->inputs.layout = kit_layout(s->gpu, 1, &s->inputs.set_layout);
    s->inputs.set = kit_set(s->gpu, s->inputs.set_layout);
    VkWriteDescriptorSet writes[KIT_BINDINGS];
    kit_describe_writes(s->inputs.set, &s->inputs.descriptors, writes);
    poison_writes(writes);
    vkUpdateDescriptorSets(s->gpu->device, KIT_BINDINGS, writes, 0, NULL);
    scene_repeat(s, scene_record(s, scene_pipeline(s)));
}

typedef struct mapper {
    VkDevice device;
    VkDeviceMemory memory;
    atomic_bool is_done;
} mapper;

static void *map_and_unmap(void *argument) {
    mapper *m = argument;
    while (!m->is_done) {
        void *data;
        vkUnmapMemory(m->device, m->memory);
        sched_yield();
        KIT_CHECK(vkMapMemory(m->device, m->memory, 0, VK_WHOLE_SIZE, 0, &data));
        sched_yield();
    }
    return NULL;
}

/* Another thread maps and unmaps the uniform buffer all the time. */
static void brief_mappings(scene *s) {
    scene_open(s, &(kit_needs){0});
    mapper m = {.device = s->gpu->device, .memory = s->inputs.uniforms.memory};
    pthread_t thread;
    if (pthread_create(&thread, NULL, map_and_unmap, &m) != 0) {
        kit_exit(EXIT_FAILURE, "cannot start a thread");
    }
    scene_repeat(s, scene_record(s, scene_pipeline(s)));
    m.is_done = true;
    pthread_join(thread, NULL);
}

const scenario descriptor_scenarios[] = {
    {"every-set", every_set},
    {"extra-sets", extra_sets},
    {"push-descriptors", push_descriptors},
    {"push-template", push_template},
    {"brief-mappings", brief_mappings},
    {"garbage-in-pushed-writes", garbage_in_pushed_writes},
    {"garbage-in-descriptors", garbage_in_descriptors},
    {0},
};
