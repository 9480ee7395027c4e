/* The commands that bind and push descriptor sets. */
#include "layer/capture/walk.h"

#include "layer/support/hash.h"

enum {
    ANY_LAYOUT = 1, /* for the compatibility of one that is unknown */
};

/* A command's bind points and layout. */
typedef struct target {
    VkShaderStageFlags stages;
    VkPipelineLayout handle;
} target;

static target at_point(VkPipelineBindPoint point, VkPipelineLayout handle) {
    static const VkShaderStageFlags stages[SL_WORK_KINDS] = {
        VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_STAGE_COMPUTE_BIT, VK_SHADER_STAGE_RAYGEN_BIT_KHR};
    sl_work_kind work;
    return (target){sl_work_of(point, &work) ? stages[work] : 0, handle};
}

static bool reaches(target where, sl_work_kind work) {
    static const VkShaderStageFlags stages[SL_WORK_KINDS] = {
        VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT,
        VK_SHADER_STAGE_COMPUTE_BIT,
        VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR |
            VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
            VK_SHADER_STAGE_INTERSECTION_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR};
    return where.stages & stages[work];
}

/* The app may have destroyed it since. It is then most likely that of the pipeline. */
static const sl_layout *layout_of(const sl_walk *walk, target where, sl_work_kind work) {
    const sl_layout *layout = SL_FIND(&walk->gpu->objects, SL_OBJECT_PIPELINE_LAYOUT, where.handle);
    const sl_program *program = walk->bound.points[work].program;
    return layout || !program ? layout : program->layout;
}

static sl_captured_slot slot_of(sl_work_kind work, uint32_t index) {
    return (sl_captured_slot){SL_SLOT_DESCRIPTOR_SET, work, index};
}

static bool layouts_agree(uint64_t bound, uint64_t next) {
    return bound <= ANY_LAYOUT || next == ANY_LAYOUT || bound == next;
}

/* Makes room for a set, and takes away those that Vulkan says its layout disturbs. */
static sl_bound_set *claim(sl_walk *walk, target where, sl_work_kind work, uint32_t index) {
    const sl_layout *layout = layout_of(walk, where, work);
    sl_bound_point *point = &walk->bound.points[work];
    sl_bound_set *sets = point->sets;
    uint64_t compatibility = layout ? sl_layout_compatibility(layout, index + 1) : ANY_LAYOUT;
    bool displaces = !layouts_agree(sets[index].compatibility, compatibility);
    for (uint32_t i = 0; layout && i < SL_SET_LIMIT; i++) {
        if (sets[i].compatibility &&
            (i < index
                 ? !layouts_agree(sets[i].compatibility, sl_layout_compatibility(layout, i + 1))
                 : displaces)) {
            sets[i] = (sl_bound_set){0};
            if (i != index) {
                sl_walk_unset(walk, slot_of(work, i));
            }
        }
    }
    sets[index].compatibility = compatibility;
    point->scanned_passes = 0;
    return &sets[index];
}

static void set_opaque(sl_walk *walk, sl_bound_set *bound, sl_captured_slot slot, uint64_t identity,
                       sl_cause cause) {
    *bound = (sl_bound_set){.compatibility = bound->compatibility};
    sl_captured_value value = sl_value_of(sl_key_of_pair(identity, bound->compatibility), identity);
    value.opaque = true;
    sl_walk_set(walk, slot, value, cause);
}

/* Binding. */

static void bind_set(sl_walk *walk, sl_bound_set *bound, sl_captured_slot slot,
                     const sl_descriptor_set *set, sl_numbers *offsets) {
    const uint32_t *first_offset = offsets->items;
    size_t offsets_before = offsets->count;
    uint32_t first_binding = (uint32_t)walk->capture->bindings.count;
    uint64_t contents = sl_walk_describe_set(walk, set, offsets);
    uint64_t identity = sl_key_of_pair(set->handle, bound->compatibility);
    if (offsets->count < offsets_before) {
        identity =
            sl_hash(identity, first_offset, (offsets_before - offsets->count) * sizeof(uint32_t));
    }
    sl_captured_value value = sl_value_of(identity, contents);
    value.name = sl_footage_text(walk->footage, set->name);
    value.set = sl_number(&walk->draft->sets, set->handle);
    value.bindings.first = first_binding;
    *bound = (sl_bound_set){.compatibility = bound->compatibility, .set = set};
    sl_walk_set(walk, slot, value, SL_CAUSE_COMMAND);
}

static void bind_sets(sl_walk *walk, target where, sl_rows indices, const VkDescriptorSet *handles,
                      sl_numbers all_offsets) {
    for (sl_work_kind work = 0; work <= SL_WORK_TRACE; work++) {
        sl_numbers offsets = all_offsets;
        for (uint32_t i = 0;
             reaches(where, work) && i < indices.count && indices.first + i < SL_SET_LIMIT; i++) {
            sl_captured_slot slot = slot_of(work, indices.first + i);
            sl_bound_set *bound = claim(walk, where, work, slot.index);
            const sl_descriptor_set *set = sl_descriptor_set_find(walk->gpu, handles[i]);
            if (!handles[i]) {
                *bound = (sl_bound_set){0};
                sl_walk_unset(walk, slot);
            } else if (set && !set->opaque) {
                bind_set(walk, bound, slot, set, &offsets);
            } else {
                uint64_t identity = (uint64_t)handles[i];
                SL_EACH (offset, all_offsets) {
                    identity = sl_key_of_pair(identity, *offset);
                }
                set_opaque(walk, bound, slot, identity, SL_CAUSE_COMMAND);
            }
        }
    }
}

/* Pushing. */

/* NULL if its layout is unknown. Descriptors that were pushed earlier stay. */
static sl_descriptor_set *pushed_set(sl_walk *walk, target where, sl_captured_slot slot) {
    const sl_layout *layout = layout_of(walk, where, slot.work);
    sl_bound_set *bound = claim(walk, where, slot.work, slot.index);
    sl_layout *own =
        layout && slot.index < layout->sets.count ? layout->sets.items[slot.index] : NULL;
    if (!bound->pushed && own) {
        bound->pushed = sl_descriptor_set_for_pushing(walk->arena, own);
    }
    bound->set = bound->pushed;
    return bound->pushed;
}

typedef struct push {
    uint32_t count;
    const VkWriteDescriptorSet *writes;
    const sl_update_template *entries; /* or else these, with: */
    const void *data;
} push;

static void push_set(sl_walk *walk, target where, uint32_t index, push pushed) {
    for (sl_work_kind work = 0; work <= SL_WORK_TRACE && index < SL_SET_LIMIT; work++) {
        if (!reaches(where, work)) {
            continue;
        }
        sl_captured_slot slot = slot_of(work, index);
        sl_bound_set *bound = &walk->bound.points[work].sets[index];
        sl_set_update update = {.gpu = walk->gpu, .set = pushed_set(walk, where, slot)};
        if (!update.set) {
            set_opaque(walk, bound, slot, walk->draft->commands, SL_CAUSE_PUSH);
            continue;
        }
        for (uint32_t i = 0; i < pushed.count; i++) {
            sl_set_write(&update, &pushed.writes[i]);
        }
        if (pushed.entries) {
            sl_set_write_template(&update, pushed.entries, pushed.data);
        }
        uint64_t identity = bound->compatibility;
        for (uint32_t i = 0; i < update.set->count; i++) {
            sl_descriptor each = sl_descriptor_at(update.set, i);
            identity = sl_hash(identity, (uint64_t[]){each.handle, each.offset, each.range},
                               3 * sizeof(uint64_t));
        }
        uint32_t first_binding = (uint32_t)walk->capture->bindings.count;
        sl_captured_value value =
            sl_value_of(identity, sl_walk_describe_set(walk, update.set, &(sl_numbers){0}));
        value.bindings.first = first_binding;
        sl_walk_set(walk, slot, value, SL_CAUSE_PUSH);
    }
}

static void push_template(sl_walk *walk, VkDescriptorUpdateTemplate handle, VkPipelineLayout layout,
                          uint32_t index, const void *data) {
    const sl_update_template *entries =
        SL_FIND(&walk->gpu->objects, SL_OBJECT_UPDATE_TEMPLATE, handle);
    if (entries) {
        push_set(walk, at_point(entries->point, layout), index,
                 (push){.entries = entries, .data = data});
    } else {
        walk->capture->has_gaps = true;
        sl_footage_note(walk->footage, "some pushed descriptors are left out, as the app has "
                                       "destroyed their template");
    }
}

/* Descriptor buffers. What is in them is the driver's secret. */

static void bind_descriptor_buffers(sl_walk *walk, const sl_CmdBindDescriptorBuffersEXT *bind) {
    walk->bound.descriptor_buffers = 0;
    for (uint32_t i = 0; i < bind->bufferCount; i++) {
        walk->bound.descriptor_buffers =
            sl_key_of_pair(walk->bound.descriptor_buffers, bind->pBindingInfos[i].address);
    }
}

static void set_offsets(sl_walk *walk, target where, sl_rows indices, const uint32_t *buffers,
                        const VkDeviceSize *offsets) {
    for (sl_work_kind work = 0; work <= SL_WORK_TRACE; work++) {
        for (uint32_t i = 0;
             reaches(where, work) && i < indices.count && indices.first + i < SL_SET_LIMIT; i++) {
            sl_captured_slot slot = slot_of(work, indices.first + i);
            uint64_t place =
                sl_key_of_pair(walk->bound.descriptor_buffers + buffers[i], offsets[i]);
            set_opaque(walk, claim(walk, where, work, slot.index), slot, place, SL_CAUSE_COMMAND);
        }
    }
}

/* The two generations of these commands agree in the names of what is read here. */
#define BIND_SETS(where, from)                                                                     \
    bind_sets(walk, (where), (sl_rows){(from)->firstSet, (from)->descriptorSetCount},              \
              (from)->pDescriptorSets,                                                             \
              (sl_numbers){(uint32_t *)(from)->pDynamicOffsets, (from)->dynamicOffsetCount, 0})
#define PUSH_SET(where, from)                                                                      \
    push_set(walk, (where), (from)->set,                                                           \
             (push){.count = (from)->descriptorWriteCount, .writes = (from)->pDescriptorWrites})
#define PUSH_TEMPLATE(from)                                                                        \
    push_template(walk, (from)->descriptorUpdateTemplate, (from)->layout, (from)->set,             \
                  (from)->pData)
#define SET_OFFSETS(where, from)                                                                   \
    set_offsets(walk, (where), (sl_rows){(from)->firstSet, (from)->setCount},                      \
                (from)->pBufferIndices, (from)->pOffsets)
#define AT_POINT at_point(it->pipelineBindPoint, it->layout)
#define AT_STAGES(from) ((target){(from)->stageFlags, (from)->layout})

bool sl_walk_sets(sl_walk *walk) {
    switch (walk->command->type->id) {
        SL_ON(CmdBindDescriptorSets, BIND_SETS(AT_POINT, it));
        SL_ON(CmdPushDescriptorSetKHR, PUSH_SET(AT_POINT, it));
        SL_ON(CmdPushDescriptorSetWithTemplateKHR, PUSH_TEMPLATE(it));
        SL_ON(CmdBindDescriptorBuffersEXT, bind_descriptor_buffers(walk, it));
        SL_ON(CmdSetDescriptorBufferOffsetsEXT, SET_OFFSETS(AT_POINT, it));
#ifdef VK_KHR_maintenance6
        SL_ON(CmdBindDescriptorSets2KHR,
              BIND_SETS(AT_STAGES(it->pBindDescriptorSetsInfo), it->pBindDescriptorSetsInfo));
        SL_ON(CmdPushDescriptorSet2KHR,
              PUSH_SET(AT_STAGES(it->pPushDescriptorSetInfo), it->pPushDescriptorSetInfo));
        SL_ON(CmdPushDescriptorSetWithTemplate2KHR,
              PUSH_TEMPLATE(it->pPushDescriptorSetWithTemplateInfo));
        SL_ON(CmdSetDescriptorBufferOffsets2EXT,
              SET_OFFSETS(AT_STAGES(it->pSetDescriptorBufferOffsetsInfo),
                          it->pSetDescriptorBufferOffsetsInfo));
#endif
    default:
        return false;
    }
}
