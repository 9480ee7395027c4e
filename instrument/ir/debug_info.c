#include "instrument/ir/debug_info.h"

enum {
    FIRST_ARGUMENT = 2, /* of an OpExtInst, after the set and the function */
};

static const char *set_name(const sl_module *module, const sl_instruction *import) {
    return import->opcode == SpvOpExtInstImport ? sl_operand_string(module, import, 0, NULL) : "";
}

static bool is_debug_set(const char *name) {
    return sl_starts_with(name, "NonSemantic.Shader.DebugInfo.") ||
           sl_string_equal(name, "OpenCL.DebugInfo.100") || sl_string_equal(name, "DebugInfo");
}

int sl_debug_function(const sl_module *module, const sl_instruction *instruction) {
    if (instruction->opcode == SL_OP_EXT_INST_WITH_FORWARD_REFS) {
        return SL_OTHER_DEBUG;
    }
    if (instruction->opcode != SpvOpExtInst) {
        return SL_NOT_DEBUG;
    }
    const char *name = set_name(module, sl_definition(module, instruction->operands[0]));
    if (!is_debug_set(name)) {
        return SL_NOT_DEBUG;
    }
    return sl_starts_with(name, "NonSemantic.") ? (int)(instruction->operands[1] & 0xffff)
                                                : SL_OTHER_DEBUG;
}

uint32_t sl_debug_argument(const sl_instruction *instruction, uint32_t index) {
    return sl_operand(instruction, FIRST_ARGUMENT + index);
}

uint32_t sl_debug_number(const sl_module *module, const sl_instruction *instruction,
                         uint32_t index) {
    return sl_operand(sl_definition(module, sl_debug_argument(instruction, index)), 0);
}

const char *sl_debug_string(const sl_module *module, uint32_t id) {
    const sl_instruction *string = sl_definition(module, id);
    return string->opcode == SpvOpString ? sl_operand_string(module, string, 0, NULL) : "";
}

/* Another non-semantic set, such as DebugPrintf, keeps the strings and the extension. */
bool sl_debug_strip(sl_module *module) {
    for (sl_section section = SL_SECTION_GLOBALS; section <= SL_SECTION_FUNCTIONS; section++) {
        SL_EACH_INSTRUCTION(each, module, section) {
            if (each->opcode == SpvOpLine || each->opcode == SpvOpNoLine ||
                sl_debug_function(module, each) != SL_NOT_DEBUG) {
                sl_remove(module, each);
            }
        }
    }
    bool stripped_set = false;
    bool non_semantic_left = false;
    SL_EACH_INSTRUCTION(each, module, SL_SECTION_IMPORTS) {
        if (is_debug_set(set_name(module, each))) {
            sl_remove(module, each);
            stripped_set = true;
        } else {
            non_semantic_left |= sl_starts_with(set_name(module, each), "NonSemantic.");
        }
    }
    SL_EACH_INSTRUCTION(each, module, SL_SECTION_SOURCES) {
        if (each->opcode != SpvOpString || !non_semantic_left) {
            sl_remove(module, each);
        }
    }
    SL_EACH_INSTRUCTION(each, module, SL_SECTION_EXTENSIONS) {
        const char *name = sl_operand_string(module, each, 0, NULL);
        if (sl_string_equal(name, "SPV_KHR_relaxed_extended_instruction") ||
            (sl_string_equal(name, "SPV_KHR_non_semantic_info") && !non_semantic_left)) {
            sl_remove(module, each);
        }
    }
    return stripped_set;
}
