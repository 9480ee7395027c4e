/* A stage's inputs and outputs, and the locations that they take. */
#include "compiler/reflect/module.h"

/* Adds the slots of a type from `place` on, and returns the location after them. */
static uint32_t add_slots(sl_reflect_module *module, sl_varying *varying, const sl_data_type *type,
                          sl_varying_slot place) {
    sl_arena *arena = module->arena;
    const char *name = place.name;
    module->too_large |= varying->slots.count > SL_SLOT_LIMIT || type->length > SL_SLOT_LIMIT;
    if (module->too_large) {
        return 0;
    }
    if (type->kind == SL_DATA_STRUCT) {
        for (size_t i = 0; i < type->members.count; i++) {
            const sl_data_member *member = &type->members.items[i];
            sl_varying_slot inner = {
                .name = *name ? sl_format(arena, "%s.%s", name, member->name) : member->name,
                .location = member->located ? member->location : place.location,
                .component = member->component,
                .qualifiers = place.qualifiers | member->qualifiers,
            };
            place.location = add_slots(module, varying, member->type, inner);
        }
    } else if (type->kind == SL_DATA_ARRAY) {
        for (uint32_t i = 0; i < type->length; i++) {
            place.name = sl_format(arena, "%s[%u]", name, i);
            place.location = add_slots(module, varying, type->element, place);
        }
    } else {
        place.kind = type->kind;
        place.bits = type->bits;
        place.count = type->rows;
        for (uint32_t i = 0; i < type->columns; i++) {
            place.name = type->columns > 1 ? sl_format(arena, "%s[%u]", name, i) : name;
            SL_PUSH(arena, &varying->slots, place);
            place.location += type->bits * type->rows > 128 ? 2 : 1;
        }
    }
    return place.location;
}

/* Lists the varying's slots, and sets its location to that of the first. */
static void list_slots(sl_reflect_module *module, sl_varying *varying) {
    add_slots(module, varying, varying->type,
              (sl_varying_slot){.name = varying->name,
                                .location = varying->location,
                                .component = varying->component,
                                .qualifiers = varying->qualifiers});
    if (varying->slots.count) {
        varying->location = varying->slots.items[0].location;
    }
}

static int compare_varyings(const void *left, const void *right) {
    const sl_varying *a = left, *b = right;
    int order = sl_compare_numbers(&a->location, &b->location);
    order = order ? order : sl_compare_numbers(&a->index, &b->index);
    return order ? order : sl_compare_numbers(&a->component, &b->component);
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
    sl_resource_list found = sl_reflect_list(resources, input ? SPVC_RESOURCE_TYPE_STAGE_INPUT
                                                              : SPVC_RESOURCE_TYPE_STAGE_OUTPUT);
    SL_EACH (resource, found) {
        sl_varying varying = {
            .name = sl_reflect_name(module, resource->id),
            .location = sl_reflect_decoration(module, resource->id, SpvDecorationLocation),
            .component = sl_reflect_decoration(module, resource->id, SpvDecorationComponent),
            .index = sl_reflect_decoration(module, resource->id, SpvDecorationIndex),
            .qualifiers = sl_reflect_qualifiers(module, resource->id),
            .used = sl_reflect_id_at(module, resource->id)->used,
            .type =
                sl_reflect_type(module, sl_op_word(sl_reflect_held_type(module, resource->id), 1)),
        };
        if (is_arrayed(module->shader.stage, input, &varying)) {
            varying.type = varying.type->element;
        }
        list_slots(module, &varying);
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

void sl_reflect_varyings(sl_reflect_module *module, spvc_resources resources,
                         sl_reflection *reflection) {
    reflection->inputs = describe_varyings(module, resources, true);
    reflection->outputs = describe_varyings(module, resources, false);
    reflection->builtin_inputs = used_builtins(module, resources, true);
    reflection->builtin_outputs = used_builtins(module, resources, false);
}
