/* Opens a module, and describes what its entry point declares besides resources and varyings. */
#include "compiler/reflect/module.h"

#include "compiler/validate.h"
#include "compiler/writer.h"

static void add_specialisation(sl_reflect_module *module, sl_op op, sl_reflection *reflection) {
    uint32_t id = sl_op_word(op, 2);
    if (!spvc_compiler_has_decoration(module->cross, id, SpvDecorationSpecId)) {
        return;
    }
    sl_specialisation constant = {
        .id = sl_reflect_decoration(module, id, SpvDecorationSpecId),
        .name = sl_reflect_name(module, id),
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
    const sl_data_type *type =
        sl_reflect_type(module, sl_op_word(sl_reflect_held_type(module, id), 1));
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
        if (sl_reflect_decoration(module, second, SpvDecorationBuiltIn) ==
            SpvBuiltInWorkgroupSize) {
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
        sl_resource_list found = sl_reflect_list(resources, type);
        SL_EACH (resource, found) {
            sl_reflect_id_at(module, resource->id)->used = true;
        }
    }
    spvc_compiler_update_active_builtins(module->cross);
    return true;
}

/* SPIRV-Cross spells out each element of a null array, and fails if its length is specialised. No
 * interface depends on such a value, so it is given as undefined. */
static sl_spirv without_null_aggregates(sl_arena *arena, sl_spirv spirv) {
    uint32_t bound = spirv.words[SL_HEADER_BOUND];
    uint32_t *words = sl_arena_copy(arena, spirv.words, spirv.count * sizeof *words);
    bool *is_aggregate = SL_NEW_ARRAY(arena, bool, bound + 1);
    SL_EACH_OP (op, spirv) {
        uint32_t type = SL_MIN(sl_op_word(op, 1), bound);
        is_aggregate[type] |= op.code == SpvOpTypeArray || op.code == SpvOpTypeStruct;
        if (op.code == SpvOpConstantNull && is_aggregate[type]) {
            words[op.words - spirv.words] = op.count << SpvWordCountShift | SpvOpUndef;
        }
    }
    return (sl_spirv){words, spirv.count};
}

static bool open_module(spvc_context context, sl_reflect_module *module, sl_spirv spirv,
                        sl_op entry, spvc_resources *resources) {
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
    *reflection = (sl_reflection){0};
    sl_reflect_varyings(module, resources, reflection);
    sl_reflect_resources(module, resources, reflection);
    SL_EACH_OP (op, module->shader.spirv) {
        add_declaration(module, op, sl_op_word(entry, 2), reflection);
    }
}

bool sl_reflect(sl_arena *arena, sl_shader shader, sl_constants constants,
                sl_reflection *reflection, sl_error *error) {
    sl_op entry;
    if (!sl_binary_entry(&shader, &entry, error)) {
        error->code = error->code == SL_ERROR_NOT_FOUND ? SL_ERROR_SPIRV : error->code;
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
    sl_spirv readable =
        without_null_aggregates(scratch, sl_without_aliases(scratch, shader.spirv, entry));
    bool opened = open_module(context, &module, readable, entry, &resources);
    if (opened) {
        sl_reflect_scan(&module, constants);
        describe_entry(&module, resources, entry, reflection);
    } else {
        bool is_valid = sl_validate(shader.spirv, NULL, error);
        sl_error_set(error, is_valid ? SL_ERROR_UNSUPPORTED : SL_ERROR_SPIRV,
                     "cannot read the shader's interface: %s",
                     spvc_context_get_last_error_string(context));
    }
    sl_arena_destroy(scratch);
    spvc_context_destroy(context);
    if (module.too_large) {
        return SL_FAIL(error, SL_ERROR_LIMIT,
                       "a type in the shader's interface is too large or too deeply nested: the "
                       "limits are 4 GiB, %d levels and %d locations",
                       SL_TYPE_NESTING_LIMIT, SL_SLOT_LIMIT);
    }
    return opened;
}
