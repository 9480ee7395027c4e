/* Descriptors and push constants. */
#include "compiler/reflect/module.h"

static const struct {
    spvc_resource_type resource;
    sl_descriptor_kind kind;
} descriptor_kinds[] = {
    {SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS, SL_DESCRIPTOR_SAMPLER},
    {SPVC_RESOURCE_TYPE_SAMPLED_IMAGE, SL_DESCRIPTOR_COMBINED_IMAGE_SAMPLER},
    {SPVC_RESOURCE_TYPE_SEPARATE_IMAGE, SL_DESCRIPTOR_SAMPLED_IMAGE},
    {SPVC_RESOURCE_TYPE_STORAGE_IMAGE, SL_DESCRIPTOR_STORAGE_IMAGE},
    {SPVC_RESOURCE_TYPE_UNIFORM_BUFFER, SL_DESCRIPTOR_UNIFORM_BUFFER},
    {SPVC_RESOURCE_TYPE_STORAGE_BUFFER, SL_DESCRIPTOR_STORAGE_BUFFER},
    {SPVC_RESOURCE_TYPE_SUBPASS_INPUT, SL_DESCRIPTOR_INPUT_ATTACHMENT},
    {SPVC_RESOURCE_TYPE_ACCELERATION_STRUCTURE, SL_DESCRIPTOR_ACCELERATION_STRUCTURE},
};

static sl_image_type describe_image(sl_reflect_module *module, sl_op image) {
    const sl_data_type *sampled = sl_reflect_type(module, sl_op_word(image, 2));
    return (sl_image_type){
        .dimension = sl_op_word(image, 3),
        .depth = sl_op_word(image, 4) == 1,
        .arrayed = sl_op_word(image, 5),
        .multisampled = sl_op_word(image, 6),
        .format = sl_op_word(image, 8),
        .sampled = sampled->kind,
        .bits = sampled->bits,
    };
}

static sl_descriptor describe_descriptor(sl_reflect_module *module, uint32_t id,
                                         sl_descriptor_kind kind) {
    const sl_reflect_id *variable = sl_reflect_id_at(module, id);
    sl_descriptor descriptor = {
        .name = sl_reflect_name(module, id),
        .set = sl_reflect_decoration(module, id, SpvDecorationDescriptorSet),
        .binding = sl_reflect_decoration(module, id, SpvDecorationBinding),
        .attachment = sl_reflect_decoration(module, id, SpvDecorationInputAttachmentIndex),
        .kind = kind,
        .count = 1,
        .used = variable->used,
        .written = variable->accesses & SL_ACCESS_WRITTEN,
        .compared = variable->accesses & SL_ACCESS_COMPARED,
        .measured = variable->accesses & SL_ACCESS_MEASURED,
        .samples_integers = variable->accesses & SL_ACCESS_INTEGER,
    };
    sl_op type = sl_reflect_held_type(module, id);
    while (type.code == SpvOpTypeArray || type.code == SpvOpTypeRuntimeArray) {
        uint32_t length = sl_reflect_type(module, sl_op_word(type, 1))->length;
        module->too_large |= __builtin_mul_overflow(descriptor.count, length, &descriptor.count);
        descriptor.array = true;
        type = module->too_large ? (sl_op){0} : sl_reflect_definition(module, sl_op_word(type, 2));
    }
    if (type.code == SpvOpTypeSampledImage) {
        type = sl_reflect_definition(module, sl_op_word(type, 2));
    }
    if (type.code == SpvOpTypeStruct) {
        descriptor.block = sl_reflect_type(module, sl_op_word(type, 1));
    } else if (type.code == SpvOpTypeImage) {
        descriptor.image = describe_image(module, type);
    }
    if (descriptor.image.dimension == SpvDimBuffer) {
        descriptor.kind = kind == SL_DESCRIPTOR_STORAGE_IMAGE ? SL_DESCRIPTOR_STORAGE_TEXEL_BUFFER
                                                              : SL_DESCRIPTOR_UNIFORM_TEXEL_BUFFER;
    }
    return descriptor;
}

static int compare_descriptors(const void *left, const void *right) {
    const sl_descriptor *a = left, *b = right;
    int order = a->set != b->set ? sl_compare_numbers(&a->set, &b->set)
                                 : sl_compare_numbers(&a->binding, &b->binding);
    return order ? order : (int)a->kind - (int)b->kind;
}

static void add_descriptors(sl_reflect_module *module, spvc_resources resources,
                            sl_reflection *reflection) {
    for (size_t i = 0; i < SL_COUNT(descriptor_kinds); i++) {
        sl_resource_list found = sl_reflect_list(resources, descriptor_kinds[i].resource);
        SL_EACH (resource, found) {
            SL_PUSH(module->arena, &reflection->descriptors,
                    describe_descriptor(module, resource->id, descriptor_kinds[i].kind));
        }
    }
    SL_SORT(reflection->descriptors, compare_descriptors);
}

static sl_push_constants describe_push_constants(sl_reflect_module *module, uint32_t id) {
    sl_push_constants push = {
        .name = sl_reflect_name(module, id),
        .block = sl_reflect_type(module, sl_op_word(sl_reflect_held_type(module, id), 1)),
        .used = sl_reflect_id_at(module, id)->used,
    };
    const spvc_buffer_range *ranges = NULL;
    size_t count = 0;
    spvc_compiler_get_active_buffer_ranges(module->cross, id, &ranges, &count);
    push.used_start = push.used ? UINT32_MAX : 0;
    for (size_t index = 0; push.used && index < push.block->members.count; index++) {
        /* A block that is loaded whole has no ranges. */
        bool read = count == 0;
        for (size_t i = 0; i < count; i++) {
            read |= ranges[i].index == index;
        }
        const sl_data_member *member = &push.block->members.items[index];
        if (read) {
            push.used_start = SL_MIN(push.used_start, member->offset);
            push.used_end = SL_MAX(push.used_end, member->offset + member->type->size);
        }
    }
    push.used_start = SL_MIN(push.used_start, push.used_end);
    return push;
}

void sl_reflect_resources(sl_reflect_module *module, spvc_resources resources,
                          sl_reflection *reflection) {
    add_descriptors(module, resources, reflection);
    reflection->push_constants.name = "";
    /* An entry point uses at most one of the module's blocks. */
    sl_resource_list blocks = sl_reflect_list(resources, SPVC_RESOURCE_TYPE_PUSH_CONSTANT);
    SL_EACH (block, blocks) {
        if (!reflection->push_constants.used) {
            reflection->push_constants = describe_push_constants(module, block->id);
        }
    }
}
