#include "compiler/interface.h"

/* Vulkan 1.0 has these without any feature. */
static const uint32_t universal_capabilities[] = {
    SpvCapabilityMatrix,
    SpvCapabilityShader,
    SpvCapabilityInputAttachment,
    SpvCapabilitySampled1D,
    SpvCapabilityImage1D,
    SpvCapabilitySampledBuffer,
    SpvCapabilityImageBuffer,
    SpvCapabilityImageQuery,
    SpvCapabilityDerivativeControl,
    SpvCapabilityStorageImageExtendedFormats,
};

static const sl_enumerant *find_enumerant(const sl_enumerant *table, uint32_t value) {
    while (table->name && table->value != value) {
        table++;
    }
    return table->name ? table : NULL;
}

const char *sl_enumerant_name(sl_arena *arena, const sl_enumerant *table, uint32_t value) {
    const sl_enumerant *found = find_enumerant(table, value);
    return found ? found->name : sl_format(arena, "%u", value);
}

bool sl_numbers_contain(sl_numbers numbers, uint32_t number) {
    SL_EACH (item, numbers) {
        if (*item == number) {
            return true;
        }
    }
    return false;
}

static bool implies(uint32_t declared, uint32_t wanted) {
    const sl_enumerant *row = find_enumerant(sl_capabilities, declared);
    return declared == wanted || (row && row->implies != declared && implies(row->implies, wanted));
}

bool sl_interface_has_capability(const sl_interface *interface, uint32_t capability) {
    bool has = false;
    for (size_t i = 0; i < SL_COUNT(universal_capabilities); i++) {
        has |= universal_capabilities[i] == capability;
    }
    SL_EACH (declared, interface->reflection.capabilities) {
        has |= implies(*declared, capability);
    }
    return has;
}

/* A decoration of a variable, or of a member of its block. */
typedef struct decoration {
    uint32_t member; /* UINT32_MAX for the variable */
    uint32_t kind;
    uint32_t value;
} decoration;
typedef SL_ARRAY(decoration) decorations;

static decorations *read_decorations(sl_arena *arena, sl_spirv spirv) {
    uint32_t bound = spirv.words[SL_HEADER_BOUND];
    decorations *by_id = SL_NEW_ARRAY(arena, decorations, bound);
    SL_EACH_OP (op, spirv) {
        uint32_t id = sl_op_word(op, 1);
        if (op.code == SpvOpDecorate && id < bound) {
            SL_PUSH(arena, &by_id[id], {UINT32_MAX, sl_op_word(op, 2), sl_op_word(op, 3)});
        } else if (op.code == SpvOpMemberDecorate && id < bound) {
            SL_PUSH(arena, &by_id[id], {sl_op_word(op, 2), sl_op_word(op, 3), sl_op_word(op, 4)});
        }

        /* A block's decorations pass through arrays and pointers to its variable. */
        uint32_t from = op.code == SpvOpVariable ? id : sl_op_word(op, 2);
        from = op.code == SpvOpTypePointer ? sl_op_word(op, 3) : from;
        uint32_t to = op.code == SpvOpVariable ? sl_op_word(op, 2) : id;
        bool passes = op.code == SpvOpTypeArray ||
                      (op.code == SpvOpTypePointer && sl_op_word(op, 2) == SpvStorageClassOutput) ||
                      op.code == SpvOpVariable;
        for (size_t i = 0;
             passes && from < bound && to < bound && from != to && i < by_id[from].count; i++) {
            SL_PUSH(arena, &by_id[to], by_id[from].items[i]);
        }
    }
    return by_id;
}

static const decoration *find_decoration(decorations all, uint32_t member, uint32_t kind) {
    SL_EACH (item, all) {
        if (item->member == member && item->kind == kind) {
            return item;
        }
    }
    return NULL;
}

/* A member has the variable's value unless it has its own. */
static uint32_t inherited(decorations all, uint32_t member, uint32_t kind) {
    const decoration *found = find_decoration(all, member, kind);
    found = found ? found : find_decoration(all, UINT32_MAX, kind);
    return found ? found->value : 0;
}

static const char *output_name(sl_arena *arena, decorations all, uint32_t member) {
    const decoration *builtin = find_decoration(all, member, SpvDecorationBuiltIn);
    if (builtin) {
        return sl_enumerant_name(arena, sl_builtins, builtin->value);
    }
    return sl_format(arena, "location %u.%u", inherited(all, member, SpvDecorationLocation),
                     inherited(all, member, SpvDecorationComponent));
}

static void read_output(sl_arena *arena, decorations all, sl_interface *interface) {
    SL_EACH (item, all) {
        if (item->kind == SpvDecorationInvariant) {
            sl_strings_add(arena, &interface->invariants, output_name(arena, all, item->member));
        } else if (item->kind == SpvDecorationStream && item->value) {
            sl_strings_add(arena, &interface->feedback,
                           sl_format(arena, "%s in stream %u",
                                     output_name(arena, all, item->member), item->value));
        } else if (item->kind == SpvDecorationOffset) {
            sl_strings_add(arena, &interface->feedback,
                           sl_format(arena, "%s at offset %u of feedback buffer %u with stride %u",
                                     output_name(arena, all, item->member), item->value,
                                     inherited(all, item->member, SpvDecorationXfbBuffer),
                                     inherited(all, item->member, SpvDecorationXfbStride)));
        }
    }
}

bool sl_interface_read(sl_arena *arena, const sl_shader *shader, sl_interface *interface,
                       sl_error *error) {
    *interface = (sl_interface){.shader = *shader};
    sl_op entry;
    if (!sl_binary_entry(shader, &entry, error) ||
        !sl_reflect(arena, *shader, (sl_constants){0}, &interface->reflection, error)) {
        return false;
    }
    const decorations *by_id = read_decorations(arena, shader->spirv);
    SL_EACH_OP (op, shader->spirv) {
        uint32_t second = sl_op_word(op, 2);
        if (op.code == SpvOpMemoryModel) {
            interface->memory_model = second;
        } else if (op.code == SpvOpSource) {
            interface->source_language = sl_op_word(op, 1);
        } else if (op.code == SpvOpExecutionMode && op.count > 2 && op.words[1] == entry.words[2]) {
            SL_PUSH(arena, &interface->modes, op);
        } else if (op.code == SpvOpVariable && sl_op_word(op, 3) == SpvStorageClassOutput &&
                   second < shader->spirv.words[SL_HEADER_BOUND] &&
                   sl_op_holds(entry, sl_first_variable(entry), second)) {
            read_output(arena, by_id[second], interface);
        }
    }
    return true;
}

const char *sl_slot_type_name(sl_arena *arena, const sl_varying_slot *slot) {
    sl_data_type type = {.kind = slot->kind, .bits = slot->bits, .rows = slot->count, .columns = 1};
    return sl_data_type_name(arena, &type);
}
