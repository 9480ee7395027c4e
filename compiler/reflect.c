#include "compiler/reflect_module.h"

typedef struct resource_list {
    const spvc_reflected_resource *items;
    size_t count;
} resource_list;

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

static resource_list list(spvc_resources resources, spvc_resource_type type) {
    resource_list found = {0};
    spvc_resources_get_resource_list_for_type(resources, type, &found.items, &found.count);
    return found;
}

static const char *name_of(const sl_reflect_module *module, uint32_t id) {
    return sl_string_copy(module->arena, spvc_compiler_get_name(module->cross, id));
}

static uint32_t decoration(const sl_reflect_module *module, uint32_t id, SpvDecoration which) {
    return spvc_compiler_get_decoration(module->cross, id, which);
}

/* The type that a variable holds. */
static sl_op held_type(const sl_reflect_module *module, uint32_t variable) {
    uint32_t pointer = sl_op_word(sl_reflect_definition(module, variable), 1);
    return sl_reflect_definition(module, sl_op_word(sl_reflect_definition(module, pointer), 3));
}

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
        .name = name_of(module, id),
        .set = decoration(module, id, SpvDecorationDescriptorSet),
        .binding = decoration(module, id, SpvDecorationBinding),
        .attachment = decoration(module, id, SpvDecorationInputAttachmentIndex),
        .kind = kind,
        .count = 1,
        .used = variable->used,
        .written = variable->accesses & SL_ACCESS_WRITTEN,
        .compared = variable->accesses & SL_ACCESS_COMPARED,
        .measured = variable->accesses & SL_ACCESS_MEASURED,
        .samples_integers = variable->accesses & SL_ACCESS_INTEGER,
    };
    sl_op type = held_type(module, id);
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

static int compare_pairs(uint32_t a_high, uint32_t a_low, uint32_t b_high, uint32_t b_low) {
    uint64_t a = (uint64_t)a_high << 32 | a_low;
    uint64_t b = (uint64_t)b_high << 32 | b_low;
    return (a > b) - (a < b);
}

static int compare_descriptors(const void *left, const void *right) {
    const sl_descriptor *a = left, *b = right;
    int order = compare_pairs(a->set, a->binding, b->set, b->binding);
    return order ? order : (int)a->kind - (int)b->kind;
}

static int compare_varyings(const void *left, const void *right) {
    const sl_varying *a = left, *b = right;
    return compare_pairs(a->location, a->index << 2 | a->component, b->location,
                         b->index << 2 | b->component);
}

static void add_descriptors(sl_reflect_module *module, spvc_resources resources,
                            sl_reflection *reflection) {
    for (size_t i = 0; i < SL_COUNT(descriptor_kinds); i++) {
        resource_list found = list(resources, descriptor_kinds[i].resource);
        SL_EACH (resource, found) {
            SL_PUSH(module->arena, &reflection->descriptors,
                    describe_descriptor(module, resource->id, descriptor_kinds[i].kind));
        }
    }
    SL_SORT(reflection->descriptors, compare_descriptors);
}

static sl_push_constants describe_push_constants(sl_reflect_module *module, uint32_t id) {
    sl_push_constants push = {
        .name = name_of(module, id),
        .block = sl_reflect_type(module, sl_op_word(held_type(module, id), 1)),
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

/* Whether the stage has one of the variable for each vertex or primitive. */
static bool is_arrayed(sl_stage stage, bool input, const sl_varying *varying) {
    if (varying->type->kind != SL_DATA_ARRAY) {
        return false;
    }
    uint32_t qualifiers = varying->qualifiers;
    for (size_t i = 0; i < varying->type->element->members.count; i++) {
        qualifiers |= varying->type->element->members.items[i].qualifiers;
    }
    switch (stage) {
    case SL_STAGE_TESSELLATION_CONTROL:
        return !(qualifiers & SL_QUALIFIER_PATCH);
    case SL_STAGE_TESSELLATION_EVALUATION:
    case SL_STAGE_GEOMETRY:
        return input && !(qualifiers & SL_QUALIFIER_PATCH);
    case SL_STAGE_MESH:
        return !input;
    default:
        return qualifiers & SL_QUALIFIER_PER_VERTEX;
    }
}

static sl_varyings describe_varyings(sl_reflect_module *module, spvc_resources resources,
                                     bool input) {
    sl_varyings varyings = {0};
    resource_list found =
        list(resources, input ? SPVC_RESOURCE_TYPE_STAGE_INPUT : SPVC_RESOURCE_TYPE_STAGE_OUTPUT);
    SL_EACH (resource, found) {
        sl_varying varying = {
            .name = name_of(module, resource->id),
            .location = decoration(module, resource->id, SpvDecorationLocation),
            .component = decoration(module, resource->id, SpvDecorationComponent),
            .index = decoration(module, resource->id, SpvDecorationIndex),
            .qualifiers = sl_reflect_qualifiers(module, resource->id),
            .used = sl_reflect_id_at(module, resource->id)->used,
            .type = sl_reflect_type(module, sl_op_word(held_type(module, resource->id), 1)),
        };
        if (is_arrayed(module->shader.stage, input, &varying)) {
            varying.type = varying.type->element;
        }
        sl_reflect_slots(module, &varying);
        SL_PUSH(module->arena, &varyings, varying);
    }
    SL_SORT(varyings, compare_varyings);
    return varyings;
}

static sl_numbers used_builtins(const sl_reflect_module *module, spvc_resources resources,
                                bool input) {
    const spvc_reflected_builtin_resource *builtins = NULL;
    size_t count = 0;
    spvc_resources_get_builtin_resource_list_for_type(
        resources,
        input ? SPVC_BUILTIN_RESOURCE_TYPE_STAGE_INPUT : SPVC_BUILTIN_RESOURCE_TYPE_STAGE_OUTPUT,
        &builtins, &count);
    sl_numbers used = {0};
    for (size_t i = 0; i < count; i++) {
        if (spvc_compiler_has_active_builtin(module->cross, builtins[i].builtin,
                                             input ? SpvStorageClassInput
                                                   : SpvStorageClassOutput)) {
            SL_PUSH(module->arena, &used, builtins[i].builtin);
        }
    }
    return used;
}

static void add_specialisation(sl_reflect_module *module, sl_op op, sl_reflection *reflection) {
    uint32_t id = sl_op_word(op, 2);
    if (!spvc_compiler_has_decoration(module->cross, id, SpvDecorationSpecId)) {
        return;
    }
    sl_specialisation constant = {
        .id = decoration(module, id, SpvDecorationSpecId),
        .name = name_of(module, id),
        .type = sl_reflect_type(module, sl_op_word(op, 1)),
        .value = op.code == SpvOpSpecConstantTrue
                     ? 1
                     : sl_op_word(op, 3) | (uint64_t)sl_op_word(op, 4) << 32,
    };
    SL_PUSH(module->arena, &reflection->specialisations, constant);
}

/* From the three operands that start at a word, which are literals or else constants. */
static void set_workgroup_size(const sl_reflect_module *module, sl_op op, bool literal,
                               sl_reflection *reflection) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t word = sl_op_word(op, 3 + axis);
        reflection->workgroup_size[axis] =
            literal ? word : (uint32_t)sl_reflect_id_at(module, word)->value;
    }
}

/* Without any padding, and at most UINT32_MAX. */
static uint64_t packed_size(const sl_data_type *type) {
    uint64_t size = (uint64_t)type->bits / 8 * type->rows * type->columns;
    if (type->kind == SL_DATA_ARRAY) {
        size = type->length * packed_size(type->element);
    }
    for (size_t i = 0; i < type->members.count && size < UINT32_MAX; i++) {
        size += packed_size(type->members.items[i].type);
    }
    return SL_MIN(size, UINT32_MAX);
}

static void add_shared_variable(sl_reflect_module *module, uint32_t id, sl_reflection *reflection) {
    const sl_data_type *type = sl_reflect_type(module, sl_op_word(held_type(module, id), 1));
    /* Blocks in workgroup memory all start at its first byte. */
    uint64_t size = type->block ? SL_MAX(reflection->shared_size, type->size)
                                : reflection->shared_size + packed_size(type);
    reflection->shared_size = (uint32_t)SL_MIN(size, UINT32_MAX);
}

/* The order of a module makes the WorkgroupSize constant override the execution mode, as it must.
 */
static void add_declaration(sl_reflect_module *module, sl_op op, uint32_t function,
                            sl_reflection *reflection) {
    uint32_t second = sl_op_word(op, 2);
    switch (op.code) {
    case SpvOpCapability:
        SL_PUSH(module->arena, &reflection->capabilities, sl_op_word(op, 1));
        break;
    case SpvOpExtension:
        SL_PUSH(module->arena, &reflection->extensions,
                sl_string_copy(module->arena, sl_op_string(op, 1)));
        break;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        if (sl_op_word(op, 1) == function &&
            (second == SpvExecutionModeLocalSize || second == SpvExecutionModeLocalSizeId)) {
            set_workgroup_size(module, op, second == SpvExecutionModeLocalSize, reflection);
        }
        break;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        if (decoration(module, second, SpvDecorationBuiltIn) == SpvBuiltInWorkgroupSize) {
            set_workgroup_size(module, op, false, reflection);
        }
        break;
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
    case SpvOpSpecConstant:
        add_specialisation(module, op, reflection);
        break;
    case SpvOpVariable:
        if (sl_op_word(op, 3) == SpvStorageClassWorkgroup) {
            add_shared_variable(module, second, reflection);
        }
        break;
    default:
        break;
    }
}

static bool mark_used_variables(sl_reflect_module *module) {
    spvc_set active;
    spvc_resources resources;
    if (spvc_compiler_get_active_interface_variables(module->cross, &active) != SPVC_SUCCESS ||
        spvc_compiler_create_shader_resources_for_active_variables(module->cross, &resources,
                                                                   active) != SPVC_SUCCESS) {
        return false;
    }
    for (spvc_resource_type type = SPVC_RESOURCE_TYPE_UNIFORM_BUFFER;
         type <= SPVC_RESOURCE_TYPE_ACCELERATION_STRUCTURE; type++) {
        resource_list found = list(resources, type);
        SL_EACH (resource, found) {
            sl_reflect_id_at(module, resource->id)->used = true;
        }
    }
    spvc_compiler_update_active_builtins(module->cross);
    return true;
}

static bool open_module(spvc_context context, sl_reflect_module *module, sl_op entry,
                        spvc_resources *resources) {
    sl_spirv spirv = module->shader.spirv;
    spvc_parsed_ir parsed;
    return spvc_context_parse_spirv(context, spirv.words, spirv.count, &parsed) == SPVC_SUCCESS &&
           spvc_context_create_compiler(context, SPVC_BACKEND_NONE, parsed,
                                        SPVC_CAPTURE_MODE_TAKE_OWNERSHIP,
                                        &module->cross) == SPVC_SUCCESS &&
           spvc_compiler_set_entry_point(module->cross, sl_op_string(entry, 3),
                                         sl_op_word(entry, 1)) == SPVC_SUCCESS &&
           spvc_compiler_create_shader_resources(module->cross, resources) == SPVC_SUCCESS &&
           mark_used_variables(module);
}

static void describe_entry(sl_reflect_module *module, spvc_resources resources, sl_op entry,
                           sl_reflection *reflection) {
    *reflection = (sl_reflection){
        .push_constants.name = "",
        .inputs = describe_varyings(module, resources, true),
        .outputs = describe_varyings(module, resources, false),
        .builtin_inputs = used_builtins(module, resources, true),
        .builtin_outputs = used_builtins(module, resources, false),
    };
    add_descriptors(module, resources, reflection);
    /* An entry point uses at most one of the module's blocks. */
    resource_list blocks = list(resources, SPVC_RESOURCE_TYPE_PUSH_CONSTANT);
    SL_EACH (block, blocks) {
        if (!reflection->push_constants.used) {
            reflection->push_constants = describe_push_constants(module, block->id);
        }
    }
    SL_EACH_OP (op, module->shader.spirv) {
        add_declaration(module, op, sl_op_word(entry, 2), reflection);
    }
}

bool sl_reflect(sl_arena *arena, sl_shader shader, sl_constants constants,
                sl_reflection *reflection, sl_error *error) {
    sl_op entry;
    if (!sl_binary_check(shader.spirv, error)) {
        return false;
    }
    if (!sl_binary_entry(&shader, &entry, error)) {
        error->code = SL_ERROR_SPIRV;
        return false;
    }
    sl_reflect_module module = {
        .arena = arena, .shader = shader, .bound = shader.spirv.words[SL_HEADER_BOUND]};
    spvc_context context;
    if (spvc_context_create(&context) != SPVC_SUCCESS) {
        return SL_FAIL(error, SL_ERROR_INTERNAL, "cannot start SPIRV-Cross");
    }
    sl_arena *scratch = sl_arena_create();
    module.ids = SL_NEW_ARRAY(scratch, sl_reflect_id, (size_t)module.bound + 1);
    spvc_resources resources;
    bool opened = open_module(context, &module, entry, &resources);
    if (opened) {
        sl_reflect_scan(&module, constants);
        describe_entry(&module, resources, entry, reflection);
    } else {
        sl_error_set(error, SL_ERROR_SPIRV, "cannot read the shader's interface: %s",
                     spvc_context_get_last_error_string(context));
    }
    sl_arena_destroy(scratch);
    spvc_context_destroy(context);
    if (module.too_large) {
        return SL_FAIL(error, SL_ERROR_LIMIT,
                       "a type in the shader's interface is too large or too deeply nested");
    }
    return opened;
}
